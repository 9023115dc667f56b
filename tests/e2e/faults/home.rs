//! A client's own files, under a crash in the middle of a write and under several processes at once.

use std::time::Instant;

use super::*;
use crate::harness::Game;

fn seat_file(person: &Person, name: &str) -> PathBuf {
    files(&person.home).into_iter().find(|file| file.ends_with(name)).unwrap()
}

/// The seat still plays and verifies, and accuses the host of nothing.
fn assert_sound(person: &Person) {
    for line in ["roll d12", "verify"] {
        let ran = person.run(line);
        assert!(ran.code == 0 && !ran.err.contains("did not send"), "{line}: {ran:?}");
    }
}

#[test]
fn processes_that_share_a_home_each_write_once() {
    let game = Game::new();
    std::thread::scope(|scope| {
        for line in ["roll d6", "roll d6", "roll d8", "verify"] {
            scope.spawn(|| (0..4).for_each(|_| drop(game.gm.ok(line))));
        }
    });
    assert_eq!(game.gm.objects("log --kind roll").len(), 12);
    assert_sound(&game.gm);
}

#[test]
fn a_client_can_be_killed_at_any_moment() {
    let (game, mut dice, began) = (Game::new(), SeededDice::new([3; 32]), Instant::now());
    game.gm.ok("roll d4");
    let whole = began.elapsed();
    for round in 0..10 {
        kill_after(&game.gm, &format!("roll 'd6 for round {round}'"), up_to(whole, &mut dice));
        kill_after(&game.gm, "verify", up_to(whole, &mut dice));
    }
    assert_sound(&game.gm);
}

#[test]
fn a_power_cut_may_tear_whatever_the_client_had_not_synced() {
    let game = Game::new();
    assert_sound(&game.gm);
    let old_turn = fs::read(seat_file(&game.gm, "turn")).unwrap();
    let tear = |name: &str, change: &dyn Fn(&mut Vec<u8>)| {
        game.gm.ok("roll d20");
        edit(&seat_file(&game.gm, name), change);
        assert_sound(&game.gm);
    };
    tear("turn", &|turn| turn.truncate(20));
    tear("turn", &|turn| turn[24..].fill(0));
    tear("turn", &|turn| turn.clone_from(&old_turn));
    tear("sent", &|sent| sent.truncate(sent.len() - 7));
    for lost in [8, 32, 40] {
        tear("sent", &|sent| sent.iter_mut().rev().take(lost).for_each(|byte| *byte = 0));
    }
    tear("copy/data", &|data| data.extend([0xa5; 99]));
    tear("copy/index", &|index| index.extend([0xa5; 17]));
}
