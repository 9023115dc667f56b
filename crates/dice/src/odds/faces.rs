//! One die of a pool after its rerolls: the ways to show each face, and what that face scores.

use crate::pool::Pool;

/// Neighbouring faces that the pool cannot tell apart.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub score: i64,
    pub explodes: bool,
    pub ways: u64,
}

/// From the lowest face to the highest. Their ways add up to [`ways_per_die`].
pub(super) fn faces(pool: &Pool) -> Vec<Face> {
    let rerolled = u64::from(pool.firing_count(&pool.reroll_once));
    let standing = ways_per_die(pool) / u64::from(pool.remaining_count());
    let mut faces: Vec<Face> = Vec::new();
    for face in pool.shape.faces().filter(|&face| !pool.reroll_always.fires(face)) {
        // Any face can follow a reroll, and one that is not rerolled can also stand from the first throw.
        let ways = rerolled + if pool.reroll_once.fires(face) { 0 } else { standing };
        let (score, explodes) = (pool.score(pool.value(face)), pool.explode.fires(face));
        match faces.last_mut() {
            Some(last) if (last.score, last.explodes) == (score, explodes) => last.ways += ways,
            _ => faces.push(Face { score, explodes, ways }),
        }
    }
    faces
}

/// With `ro` every die is counted as two throws, whether or not the second is used.
pub(super) fn ways_per_die(pool: &Pool) -> u64 {
    u64::from(pool.remaining_count()).pow(if pool.reroll_once.is_empty() { 1 } else { 2 })
}

/// How much each die lengthens a count of ways.
pub(super) fn bits_per_die(pool: &Pool) -> f64 {
    libm::log2(ways_per_die(pool) as f64)
}
