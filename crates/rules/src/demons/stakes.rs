//! What a player who weighs the odds wants to know.

use domesday_schema::pb::demons::{Fizzle, Shift, change, outcome};
use domesday_schema::pb::{self, Event};

use super::checks::Degree;
use super::decipher;
use crate::Stakes;

pub(super) fn note(event: &Event, stakes: &mut Stakes) {
    if let Some(pb::change::Kind::Demons(pb::demons::Change { kind: Some(change) })) = event.change() {
        note_change(change, stakes);
    } else if let Some(pb::outcome::Kind::Demons(pb::demons::Outcome { kind: Some(outcome) })) = event.outcome() {
        note_outcome(outcome, &event.rule, stakes);
    }
}

fn note_change(change: &change::Kind, stakes: &mut Stakes) {
    use change::Kind;
    match change {
        Kind::Pool(changed) => match changed.shift() {
            Shift::Spent => stakes.add("dice spent", changed.count),
            Shift::Restored => stakes.add("MD restored", changed.count),
            Shift::Corrupted => {
                stakes.note("deeper addiction");
                stakes.add("MD corrupted", changed.count);
            }
            _ => {}
        },
        Kind::Corruption(changed) if changed.by > 0 => {
            stakes.note("corruption");
            stakes.add("CD gained", changed.by);
        }
        Kind::Bane(changed) => stakes.add("Bane Points", changed.added),
        Kind::Language(_) => stakes.note("a language is learned"),
        Kind::Calamity(_) => stakes.note("a Calamity"),
        _ => {}
    }
}

fn note_outcome(outcome: &outcome::Kind, rule: &str, stakes: &mut Stakes) {
    use outcome::Kind;
    const GOES_OFF: &str = "the spell goes off";
    match outcome {
        Kind::Cast(cast) if cast.fizzle() == Fizzle::Unspecified => {
            stakes.note(GOES_OFF);
            stakes.add("sum", cast.sum);
        }
        Kind::Cast(_) | Kind::Fizzle(_) => {
            stakes.withdraw(GOES_OFF);
            stakes.withdraw("sum");
            stakes.note("the spell fizzles");
        }
        Kind::Matched(matched) if matched.mishap => {
            stakes.note("a Mishap");
            stakes.note(format!("Mishap {}", matched.face));
        }
        Kind::Matched(_) => stakes.note("a triple or worse"),
        Kind::Counter(countered) => stakes.note_if(countered.left == 0, "the target is countered"),
        Kind::Check(checked) if rule == "DOL-01" => {
            stakes.note(if checked.degree > 0 { "success" } else { "failure" });
            stakes.note_if(checked.degree == Degree::FUMBLE.0, "a fumble");
        }
        Kind::Check(checked) if rule == "DOL-14" => stakes.note_if(checked.degree < 0, "an overdose"),
        Kind::Decipher(tried) => stakes.note_if(tried.roll == decipher::MADNESS, "madness"),
        Kind::Script(found) => stakes.note_if(found.drakon, "Drakon Logos"),
        Kind::Study(studied) => stakes.note_if(studied.learned, "something is learned"),
        Kind::DetoxDay(day) => stakes.note_if(!day.restored, "withdrawal"),
        _ => {}
    }
}
