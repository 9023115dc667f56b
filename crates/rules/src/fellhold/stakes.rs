//! What a wizard who weighs the odds wants to know.

use domesday_schema::pb;
use domesday_schema::pb::fellhold::{self as fel, Fate, change, outcome};

use crate::Stakes;

pub(super) fn weigh(event: &pb::Event, stakes: &mut Stakes) {
    match (event.change(), event.outcome()) {
        (Some(pb::change::Kind::Fellhold(fel::Change { kind: Some(change::Kind::Corruption(changed)) })), _) => {
            stakes.note_if(changed.by > 0, "corruption");
            stakes.add("corruption gained", changed.by.max(0));
        }
        (_, Some(pb::outcome::Kind::Fellhold(fel::Outcome { kind: Some(outcome) }))) => weigh_outcome(outcome, stakes),
        (_, Some(pb::outcome::Kind::Row(found))) => stakes.note(match found.table.strip_prefix("fellhold-") {
            Some("chaos") => "Chaos Reigns",
            Some("horror") => "That Which Should Not Be",
            Some("overload") => "Overload",
            Some("taint") => "a Taint",
            Some("minor") => "a Minor Corruption",
            Some("major") => "a Major Corruption",
            Some("malignancy") => "an Utter Malignancy",
            _ => return,
        }),
        _ => {}
    }
}

fn weigh_outcome(outcome: &outcome::Kind, stakes: &mut Stakes) {
    match outcome {
        outcome::Kind::Cast(cast) => {
            stakes.note_if(matches!(cast.fate(), Fate::Worked | Fate::Greater), "the spell goes off");
            stakes.note_if(cast.fate() == Fate::Collapsed, "the spell collapses");
            stakes.add("Doom points spent", cast.points);
        }
        outcome::Kind::HexUsed(used) => stakes.note_if(used.loss > 0, "the hex loses Integrity"),
        outcome::Kind::HexMade(made) => stakes.add("Integrity", made.integrity),
        outcome::Kind::Saved(save) => stakes.note(if save.passed { "a save passes" } else { "a save fails" }),
        _ => {}
    }
}
