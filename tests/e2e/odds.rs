//! `odds` and `luck`, as people use them.

use serde_json::{Value, json};

use crate::harness::{Game, Person};

/// A person with no server and no campaign.
fn alone(folder: &tempfile::TempDir) -> Person {
    Person { home: folder.path().join("home") }
}

#[test]
fn an_expression_needs_no_server() {
    let folder = tempfile::tempdir().unwrap();
    let outcomes =
        [(0, "1/4"), (1, "1/2"), (2, "1/4")].map(|(value, chance)| json!({ "value": value, "probability": chance }));
    let expected = json!({ "expression": "2d2 - 2", "min": 0, "max": 2, "mean": 1.0, "outcomes": outcomes });
    assert_eq!(alone(&folder).json("odds 2d2-2"), expected);
    assert_eq!(alone(&folder).json("odds -d4")["min"], -4);

    let shown = alone(&folder).ok("odds 4d6kh3");
    assert!(shown.contains("mean 12.24, standard deviation 2.85"), "{shown}");
    assert!(shown.lines().any(|line| line.split_whitespace().take(3).eq(["17", "4.17%", "5.79%"])), "{shown}");
    assert!(alone(&folder).ok("odds d10000").lines().count() <= 45);
    assert!(alone(&folder).fails("odds 2d6r1").contains("`ro1`"));
    assert_eq!(alone(&folder).run("odds").code, 2);
}

#[test]
fn a_large_expression_is_sampled() {
    let folder = tempfile::tempdir().unwrap();
    let odds = alone(&folder).json("odds 'd10000 * d10000 / 100000001'");
    assert_eq!(odds["outcomes"], json!([{ "value": 0, "probability": "38416/38416" }]));
    assert!(
        alone(&folder).ok("odds 'd10000 * d10000'").contains("sampled 38416 times: each chance is within 0.5 points")
    );
}

#[test]
fn the_odds_of_a_cast_write_nothing() {
    let game = Game::new();
    game.gm.ok("character create Morwen --system demons --md 3 --spell 'Grave Light'");
    let before = game.gm.ok("log");
    let shown = game.gm.ok("odds cast Morwen 'Grave Light' --dice 2");
    assert!(shown.contains("16.67%  a Mishap") && shown.contains("Exact."), "{shown}");
    let shown = game.gm.ok("odds cast Morwen 'Grave Light'");
    let mishaps = ["a", "Mishap", "-", "16.67%", "41.67%"];
    assert!(shown.lines().any(|line| line.split_whitespace().eq(mishaps)), "{shown}");
    assert_eq!(game.gm.json("odds cast Morwen Grave")["odds"][2]["invested"], 3);
    assert!(game.gm.ok("odds table roll demons-mishaps").contains("result"));
    assert!(game.gm.fails("odds cast Morwen Grave --dice 4").contains("DOL-04"));
    assert_eq!(game.gm.ok("log"), before);
}

#[test]
fn the_odds_against_a_sealed_cast_are_only_for_those_who_can_read_it() {
    let game = Game::new();
    let ann = game.seat("Ann");
    ann.ok("character create Ash --system magic-user");
    game.gm.ok("character create Lich --system magic-user --spell Doom");
    game.gm.ok("settings set --table-dice yes");
    let cast = game.gm.json("cast Lich Doom --secret --faces 5,1,1")["index"].clone();
    let counter = format!("odds counter Ash {cast}");
    assert!(ann.fails(&counter).contains(&format!("entry {cast} cannot be read here")));
    game.gm.ok(&counter);
    game.gm.ok(&format!("reveal {cast}"));
    assert!(ann.ok(&counter).contains("the spell is countered"));
}

/// Each kind of die that `luck` reports, with how many were rolled.
fn rolls(person: &Person, flags: &str) -> Vec<String> {
    let name = |die: &Value| {
        format!("{}d{}{}", die["rolls"], die["sides"], if die["table_dice"] == true { " table" } else { "" })
    };
    person.json(&format!("luck {flags}"))["dice"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn luck_counts_what_each_may_read() {
    let game = Game::new();
    let (gm, ann, bob) = (&game.gm, game.seat("Ann"), game.seat("Bob"));
    assert!(bob.ok("luck").contains("no rolls"));
    ann.ok("character create Ash --system theurgy");
    ann.ok("roll 2d4 --character Ash");
    gm.ok("undo");
    ann.ok("roll 3d6 --secret");
    let blind = ann.json("roll 4d8 --blind")["index"].clone();
    gm.ok("settings set --table-dice yes");
    bob.ok("roll 8d20 --faces 1,1,1,1,1,1,1,1");

    assert_eq!(rolls(gm, ""), ["2d4", "3d6", "4d8", "8d20 table"]);
    assert_eq!(rolls(&ann, ""), ["2d4", "3d6", "8d20 table"]);
    assert_eq!(rolls(&bob, "--player ann"), ["2d4"]);
    assert_eq!(rolls(gm, "--character Ash"), ["2d4"]);
    gm.ok(&format!("reveal {blind}"));
    assert_eq!(rolls(&bob, "--player Ann"), ["2d4", "4d8"]);
    assert_eq!(rolls(gm, "--player Ann"), ["2d4", "3d6", "4d8"]);

    assert!(ann.ok("luck --player Bob").contains("Unusual: the table d20."));
    assert!(ann.fails("luck --player Zed").contains("Zed"));
}
