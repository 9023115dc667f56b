//! What a sorcerer's player wants at a glance.

use domesday_schema::pb::demons::{change, outcome};
use domesday_schema::pb::{self, Character};

use super::pool::{self, Counts};
use super::{corruption, drugs, sheet};
use crate::glance::{Glance, Omen, Shortcut, Vital};

pub(super) fn of(character: &Character) -> Glance {
    let pool = pool::of(character);
    let mut cast =
        Shortcut::cast(character).pick("dice", pool.ready().min(1)..=pool.ready()).pick("overchannel", 0..=3);
    if pool.opium() > 0 {
        cast = cast.pick("opium", 0..=pool.opium());
    }
    let dose = (character.count_of(drugs::ITEM) > 0).then(|| Shortcut::to("dose"));
    let detox = (pool.corrupted() > 0).then(|| Shortcut::to("detox").ask("days"));
    let always = [Shortcut::to("check"), Shortcut::to("save")];
    Glance {
        vitals: vec![
            Vital::store("Magic Dice", pool.ready(), pool.natural()),
            Vital::burden("Corruption Dice", corruption::dice(character)),
            Vital::burden("Bane", sheet(character).bane),
        ],
        shortcuts: [cast].into_iter().chain(dose).chain(detox).chain(always).collect(),
    }
}

pub(super) fn omen(event: &pb::Event) -> Option<Omen> {
    match (event.roll(), event.outcome(), event.change()) {
        // The rules under which `casting::roll` adds dice to a cast.
        (Some(_), ..) => {
            ["DOL-04", "DOL-05", "DOL-08", "DOL-09", "DOL-11", "DOL-37"].contains(&&*event.rule).then_some(Omen::Pool)
        }
        (_, Some(pb::outcome::Kind::Demons(own)), _) => match own.kind.as_ref()? {
            outcome::Kind::Matched(matched) => Some(Omen::Match(vec![matched.face])),
            _ => None,
        },
        (_, Some(pb::outcome::Kind::Row(_)), _) => {
            ["DOL-16", "DOL-17", "DOL-18", "DOL-19"].contains(&&*event.rule).then_some(Omen::Mishap)
        }
        (.., Some(pb::change::Kind::Demons(own))) => {
            matches!(own.kind, Some(change::Kind::Calamity(_))).then_some(Omen::Mishap)
        }
        _ => None,
    }
}
