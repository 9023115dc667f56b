//! A flipped bit in the journal, and each way back from it.

use serde_json::{Value, json};

use super::*;
use crate::harness::Game;

/// A stopped server with three rolls, of which the second is damaged, and the log as it was.
fn damaged() -> (Game, Vec<Value>) {
    let mut game = Game::new();
    for purpose in ["first", "second", "third"] {
        game.gm.ok(&format!("roll 'd20 for the {purpose} door'"));
    }
    let log = game.gm.objects("log");
    game.gm.ok("export copy.domesday");
    assert!(game.gm.fails("data check data").contains("in use"));
    game.kill();
    // The check ends with a clean stop, which gives sled every entry.
    let checked = game.gm.json("data check data");
    assert_eq!((&checked["entries"], &checked["state"]), (&json!(4), &json!("sound")));
    flip_in(&game.path("data/journal"), "second door");
    (game, log)
}

fn salvage(game: &mut Game) -> Value {
    fs::rename(game.path("data"), game.path("broken")).unwrap();
    let journal = fs::read(game.path("broken/journal")).unwrap();
    let found = game.gm.objects("data salvage broken --to data").remove(0);
    assert!(fs::read(game.path("broken/journal")).unwrap() == journal);
    game.start();
    found
}

#[test]
fn sled_gives_back_what_the_journal_lost() {
    let (mut game, log) = damaged();
    for line in ["serve --data data --listen 127.0.0.1:0", "data check data"] {
        let error = game.gm.fails(line);
        assert!(error.contains("is damaged at byte") && error.contains("data salvage"), "{error}");
    }
    assert_eq!(salvage(&mut game), json!({ "from_journal": 3, "from_sled": 1, "stranded": 0 }));
    assert_eq!(game.gm.objects("log")[..4], log);
    game.gm.ok("roll d6");
    game.gm.ok("verify");
}

#[test]
fn sled_gives_back_a_whole_journal() {
    let (mut game, log) = damaged();
    fs::remove_file(game.path("data/journal")).unwrap();
    assert!(game.gm.fails("data check data").contains("missing or cut short"));
    assert_eq!(salvage(&mut game), json!({ "from_journal": 0, "from_sled": 4, "stranded": 0 }));
    assert_eq!(game.gm.objects("log")[..4], log);
}

#[test]
fn a_players_copy_gives_back_what_both_lost() {
    let (mut game, log) = damaged();
    fs::remove_dir_all(game.path("data/sled")).unwrap();
    assert_eq!(salvage(&mut game), json!({ "from_journal": 2, "from_sled": 0, "stranded": 1 }));
    assert!(game.gm.fails("verify").contains("without entries 2 to 3"));

    game.kill();
    fs::remove_dir_all(game.path("data")).unwrap();
    game.start();
    game.gm.ok("import copy.domesday");
    assert_eq!(game.gm.objects("log")[..4], log);
    game.gm.ok("roll d6");
    game.gm.ok("verify");
}

#[test]
fn a_damaged_signing_key_is_named_and_signs_no_new_entry() {
    let mut game = Game::new();
    game.kill();
    edit(&game.path("data/signing.key.secret"), |key| key[0] ^= 1);
    let checked = game.gm.run("data check data");
    assert!(checked.code == 1 && checked.out.contains("signing.key.secret"), "{checked:?}");
    game.start();
    game.gm.fails("roll d6");
    game.kill();
    edit(&game.path("data/signing.key.secret"), |key| key[0] ^= 1);
    assert_eq!(game.gm.json("data check data")["entries"], 1);
    assert!(game.gm.fails("data check nowhere").contains("not a Domesday data folder"));
    assert!(!game.path("nowhere").exists());
}
