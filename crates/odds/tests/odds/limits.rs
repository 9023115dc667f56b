//! What is worked out, what is sampled and what is refused, and how long each takes.

use cpu_time::ThreadTime;
use domesday_odds::sample_expression;
use domesday_scenarios::Table;

use crate::{ask, assert_agree, figures, odds, sampling_error, table};

pub const SORCERER: [&str; 2] = [
    "character create Ilse --system ffa2 --mental 6 --skill Occultism=6 --effect Fire --max-essence 100",
    "learn Ilse Bolt --effect Fire --range Far",
];

fn party() -> Table {
    let others = [
        "character create Ash --system theurgy --md 9 --spell Bolt",
        "character create Morwen --system demons --md 4 --cd 2 --spell Fire",
        "character create Osric --system demons --md 6 --cd 3 --spell Fire",
        "character create Titan --system demons --md 100 --cd 500 --spell Fire",
        "character create Addict --system demons --md 9 --corrupted 8",
        "character create Merlin --system magic-user --limit 12 --spell Sleep",
        "character create Ysa --system fellhold --doom-points 0 --spell 'Storm, level=4'",
        "give Morwen 'Strange Drugs'",
        "dose Morwen",
        "give Osric 'Strange Drugs' --count 2",
        "dose Osric --count 2",
    ];
    table(&[&SORCERER[..], &others].concat())
}

#[test]
fn the_largest_usual_casts_are_exact() {
    assert_eq!(odds(&party(), "cast Morwen Fire --dice 4 --opium 1").samples, 0);
}

#[test]
fn what_is_too_large_is_sampled_and_says_so() {
    let sampled = odds(&party(), "roll 'd1000000 * d1000000 / 500000000001'");
    assert!(sampled.samples > 10_000 && sampled.margin < 0.01, "{sampled:?}");
    // The product of two uniform numbers is over a half with chance (1 − ln 2) / 2.
    let truth = [("total = 1".to_owned(), (1.0 - 2f64.ln()) / 2.0)].into();
    assert_agree(&truth, &figures(&sampled), sampling_error(sampled.samples), "a product");
}

#[test]
#[ignore = "prints processor times, which mean something only in a release build"]
fn timings() {
    let party = party();
    for line in [
        "cast Ash Bolt --dice 9",
        "cast Morwen Fire --dice 4 --opium 1",
        "cast Osric Fire --dice 6 --opium 2",
        "cast Ilse Bolt",
        "cast Ysa Storm",
        "cast Ash Bolt",
        "cast Osric Fire",
        "cast Merlin Sleep",
        "cast Titan Fire",
        "cast Titan Fire --dice 100",
        "detox Addict --days 3",
        "detox Addict --days 3000",
        "roll 1000d1000000!",
        "roll d100000",
        "roll 100d100",
    ] {
        let time = |_| (ThreadTime::now(), ask(&party, line));
        let runs = (0..3).map(time).map(|(start, answer)| (start.elapsed(), answer));
        let (time, answer) = runs.min_by_key(|&(time, _)| time).unwrap();
        let samples = answer.map(|answer| answer.odds.iter().map(|odds| odds.samples).collect::<Vec<_>>());
        println!("{line:40} {:6.1} ms  samples {:?}", time.as_secs_f64() * 1e3, samples.map_err(|it| it.message));
    }
    for text in ["30d6!kh3", "1000d6dl1", "1000d2!", "1000d1000000!", &vec!["d9/d7"; 160].join("+")] {
        let start = ThreadTime::now();
        let samples = sample_expression(&text.parse().unwrap()).samples;
        println!("{text:40.40} {:6.1} ms  samples {samples}", start.elapsed().as_secs_f64() * 1e3);
    }
}
