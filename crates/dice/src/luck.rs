//! Whether dice have fallen as fair dice would.
//!
//! The test asks how much likelier the faces are under a fixed blend of loaded dice than under a fair die. For fair
//! dice that ratio averages exactly 1 after any number of rolls, so the chance that it ever reaches `1 / p` is at most
//! `p` (Ville's inequality). No approximation is made, and the p-value holds for few rolls and for a player who asks
//! again after every bad night, as a chi-squared test's would not.

use std::collections::BTreeMap;

use libm::{exp, expm1, lgamma, log};

/// The most often that fair dice get any verdict of [`Verdict::Unusual`] among the groups tested together.
pub const FALSE_ALARM_RATE: f64 = 0.01;

/// With fewer rolls than this for each face, finding nothing says little.
const TELLING_ROLLS_PER_FACE: u64 = 5;

/// How much more often than each of the others a loaded face comes up.
const FACE_LOADS: [f64; 10] = [0.05, 0.5, 0.8, 0.95, 1.05, 1.25, 2.0, 4.0, 20.0, 400.0];

/// How much a lean multiplies a face's chance from one end of the die to the other, as a natural logarithm.
const LEANS: [f64; 8] = [-8.0, -2.0, -0.5, -0.125, 0.125, 0.5, 2.0, 8.0];

/// The weight on each face of a Dirichlet prior, from a wildly uneven die to a slightly uneven one.
const EVENNESSES: [f64; 4] = [0.25, 2.0, 16.0, 128.0];

/// How often each face of one size of die has come up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaceCounts {
    sides: u32,
    seen: BTreeMap<u32, u64>,
}

/// A face that the die does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a d{sides} has no face {face}")]
pub struct NoSuchFace {
    sides: u32,
    face: u32,
}

/// What the test makes of one group of rolls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// At most this often would fair dice look so loaded in any of the groups tested together.
    pub p_value: f64,
    /// The p-value in plain words.
    pub verdict: Verdict,
}

/// The answer to "do these dice hate me?".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing was found, in fewer than five rolls for each face.
    TooFewToTell,
    /// Fair dice fall like this.
    NothingUnusual,
    /// The p-value is at most [`FALSE_ALARM_RATE`].
    Unusual,
}

/// Tests the groups together, allowing for their number (Bonferroni), and gives a finding for each in order.
pub fn assess(groups: &[FaceCounts]) -> Vec<Finding> {
    let tests = groups.iter().filter(|group| group.is_testable()).count() as f64;
    let finding = |group: &FaceCounts| {
        let p_value = if group.is_testable() { (tests / group.evidence()).min(1.0) } else { 1.0 };
        let verdict = if p_value <= FALSE_ALARM_RATE {
            Verdict::Unusual
        } else if group.rolls() < TELLING_ROLLS_PER_FACE * u64::from(group.sides) {
            Verdict::TooFewToTell
        } else {
            Verdict::NothingUnusual
        };
        Finding { p_value, verdict }
    };
    groups.iter().map(finding).collect()
}

impl FaceCounts {
    /// A die that has not been rolled.
    pub fn new(sides: u32) -> Self {
        Self { sides, seen: BTreeMap::new() }
    }

    /// Counts `times` more rolls of `face`, from 1 to `sides`. Dropped and rerolled dice must be counted too.
    pub fn add(&mut self, face: u32, times: u64) -> Result<(), NoSuchFace> {
        if !(1..=self.sides).contains(&face) {
            return Err(NoSuchFace { sides: self.sides, face });
        }
        *self.seen.entry(face).or_default() += times;
        Ok(())
    }

    /// How many sides the die has.
    pub fn sides(&self) -> u32 {
        self.sides
    }

    /// How many rolls were counted.
    pub fn rolls(&self) -> u64 {
        self.seen.values().sum()
    }

    /// How often `face` came up.
    pub fn seen(&self, face: u32) -> u64 {
        self.seen.get(&face).copied().unwrap_or(0)
    }

    /// How often a fair die would show each face, on average.
    pub fn expected(&self) -> f64 {
        self.rolls() as f64 / f64::from(self.sides)
    }

    fn is_testable(&self) -> bool {
        self.sides > 1 && self.rolls() > 0
    }

    /// The likelihood ratio of the blend to a fair die. It may overflow to infinity, which is a p-value of 0.
    fn evidence(&self) -> f64 {
        mean([
            mean(FACE_LOADS.map(|load| self.for_a_loaded_face(load))),
            mean(LEANS.map(|lean| self.for_a_lean(lean))),
            mean(EVENNESSES.map(|evenness| self.for_uneven_faces(evenness))),
        ])
    }

    /// One face, equally likely to be any, has `load` times the chance of each other face.
    fn for_a_loaded_face(&self, load: f64) -> f64 {
        let sides = f64::from(self.sides);
        let unloaded = self.rolls() as f64 * log(sides / (sides - 1.0 + load));
        let seen: f64 = self.seen.values().map(|&times| exp(unloaded + times as f64 * log(load))).sum();
        let never_seen = sides - self.seen.len() as f64;
        (seen + exp(unloaded + log(never_seen))) / sides
    }

    /// Each face's chance is a fixed multiple of the one below it, so that the die rolls high or low.
    fn for_a_lean(&self, lean: f64) -> f64 {
        let sides = f64::from(self.sides);
        let step = lean / sides;
        let lowest_face = log(sides * expm1(step) / expm1(lean));
        exp(self.seen.iter().map(|(&face, &times)| times as f64 * (lowest_face + step * f64::from(face - 1))).sum())
    }

    /// The faces have any chances at all, drawn from a symmetric Dirichlet distribution.
    fn for_uneven_faces(&self, evenness: f64) -> f64 {
        let (sides, rolls) = (f64::from(self.sides), self.rolls() as f64);
        let rising = |from: f64, steps: f64| lgamma(from + steps) - lgamma(from);
        let faces: f64 = self.seen.values().map(|&times| rising(evenness, times as f64)).sum();
        exp(faces - rising(sides * evenness, rolls) + rolls * log(sides))
    }
}

fn mean<const N: usize>(values: [f64; N]) -> f64 {
    values.iter().sum::<f64>() / N as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The false-alarm rate rests on this alone.
    #[test]
    fn over_every_way_for_fair_dice_to_fall_the_evidence_averages_one() {
        for (sides, rolls) in [(2, 10), (3, 6), (6, 4), (20, 2), (100, 1)] {
            let falls = u32::pow(sides, rolls);
            let evidence = |fall: u32| {
                let mut counts = FaceCounts::new(sides);
                (0..rolls).for_each(|roll| counts.add(fall / sides.pow(roll) % sides + 1, 1).unwrap());
                counts.evidence()
            };
            let average = (0..falls).map(evidence).sum::<f64>() / f64::from(falls);
            assert!((average - 1.0).abs() < 1e-9, "{rolls}d{sides}: {average}");
        }
    }
}
