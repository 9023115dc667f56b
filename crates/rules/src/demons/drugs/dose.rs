//! Taking a dose, and its wearing off (DOL-11, DOL-13, DOL-14).

use std::time::Duration;

use domesday_schema::GameTime;
use domesday_schema::pb::Timer;
use domesday_schema::pb::demons::{ActiveDose, Dose, Dosed, Edge, Pool, Score, Shift};

use super::{ITEM, detox};
use crate::character::inventory;
use crate::demons::pool::{self, Counts};
use crate::demons::{Demons, checks, ring};
use crate::refusal::ensure;
use crate::{Decision, Plan, Scene, Turn};

pub(in crate::demons) const TIMER: &str = "Comedown";
pub(in crate::demons) const LASTS: Duration = Duration::from_mins(10);

pub(in crate::demons) fn dose<'a>(command: &'a Dose, scene: &Scene<'a>) -> Decision<'a> {
    let character = scene.active_in::<Demons>(&command.character)?;
    let (before, count) = (pool::of(character), command.count.unwrap_or(1));
    ensure!(count > 0, "DOL-11", "0 doses do nothing", "give --count 1 or more");
    inventory::require("DOL-11", character, ITEM, count)?;
    let at_work = before.doses.len() as u32 + count;
    ensure!(at_work <= pool::MOST, "DOL-11", "at most 100 doses can be at work", "`wait` until some wear off");
    ring::require(character, command.ward.into())?;

    let relief = count.min(before.unrelieved());
    let is_massive = before.corrupted() > 0 && count > relief;
    let dosed = Dosed { relief, opium: count - relief, massive: if is_massive { at_work } else { 0 } };
    let rule = match dosed {
        Dosed { massive: 1.., .. } => "DOL-14",
        Dosed { relief: 1.., .. } => "DOL-13",
        _ => "DOL-11",
    };
    Ok(Plan::on(character, move |turn| {
        turn.lose("DOL-11", ITEM, count);
        turn.emit(rule, dosed);
        let until = turn.now() + LASTS;
        pool::change(turn, rule, Shift::Dosed, |pool| {
            (0..count).for_each(|_| take(pool, until));
            count
        });
        schedule(turn);
        detox::schedule(turn);
        if is_massive {
            ring::warded(turn, command.ward, |turn| risk(turn, at_work, command.edge.unwrap_or_default()));
        }
    }))
}

/// DOL-13: a dose turns back a corrupted MD, an unspent one first. Only with none left does it give an OD.
pub(in crate::demons) fn take(pool: &mut Pool, until: GameTime) {
    let relief = pool.unrelieved() > 0;
    let spent = relief && pool.corrupted_unspent == 0;
    if relief {
        *(if spent { &mut pool.corrupted_spent } else { &mut pool.corrupted_unspent }) -= 1;
    }
    pool.doses.push(ActiveDose { until: until.0, relief, spent });
}

/// DOL-14: a massive dose needs a Save at -1 for each dose at work.
fn risk(turn: &mut Turn<'_>, doses: u32, edge: Edge) {
    if !checks::passes(turn, "DOL-14", Score::Save, Edge { modifier: edge.modifier - doses.cast_signed(), ..edge }) {
        let damage = turn.total("DOL-14", "the massive dose", (doses, 8));
        turn.damage("DOL-14", damage, "");
        super::corrupt(turn, "DOL-14", u32::MAX);
    }
}

/// Ends the doses whose time is up.
pub(in crate::demons) fn wear_off(turn: &mut Turn<'_>) {
    let now = turn.now();
    pool::change(turn, "DOL-11", Shift::WornOff, |pool| pool::end_doses(pool, now));
    schedule(turn);
}

fn schedule(turn: &mut Turn<'_>) {
    let first = pool::of(turn.sheet()).doses.iter().map(|dose| dose.until).min();
    if let Some(due) = first.filter(|&due| turn.sheet().timer(TIMER).is_none_or(|timer| timer.due != due)) {
        turn.set_timer("DOL-11", Timer { name: TIMER.to_owned(), due, expiry: true, ..Default::default() });
    }
}
