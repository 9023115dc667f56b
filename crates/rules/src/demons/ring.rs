//! The Talismanic Ring (DOL-46).

use domesday_schema::pb::Character;
use domesday_schema::pb::demons::{RingInvoked, WardChanged};

use super::sheet;
use crate::character::inventory;
use crate::refusal::ensure;
use crate::{Refusal, Turn, time};

/// Whoever carries an item of this name wears the ring.
pub(super) const ITEM: &str = "Talismanic Ring";

fn used_today(wearer: &Character) -> u32 {
    sheet(wearer).ring.filter(|ring| wearer.clock < ring.until).map_or(0, |ring| ring.used)
}

pub(super) fn uses_left(wearer: &Character) -> u32 {
    if wearer.item(ITEM).is_some() { sheet(wearer).templates.saturating_sub(used_today(wearer)) } else { 0 }
}

/// Refuses a ward for Saves on days to come unless the character has a ring.
pub(super) fn require_worn(wearer: &Character, wanted: bool) -> Result<(), Refusal> {
    if wanted { inventory::require("DOL-46", wearer, ITEM, 1) } else { Ok(()) }
}

/// Refuses unless the ring can be invoked this many more times today.
pub(super) fn require(wearer: &Character, uses: u32) -> Result<(), Refusal> {
    require_worn(wearer, uses > 0)?;
    let (name, left) = (&wearer.name, uses_left(wearer));
    ensure!(
        uses <= left,
        "DOL-46",
        "{name}'s ring has {left} left today, and this needs {uses}",
        "it works once a day for each magic template"
    );
    Ok(())
}

pub(super) fn invoke(turn: &mut Turn<'_>) {
    let until = time::next_day(turn.now(), turn.settings()).0;
    turn.emit("DOL-46", RingInvoked { used: used_today(turn.sheet()) + 1, until });
}

/// Does something with the ward ready for each Save, if it was `asked` for.
///
/// The request is on the sheet because a Save may come from a timer, or in the entry that answers a choice.
pub(super) fn warded(turn: &mut Turn<'_>, asked: bool, act: impl FnOnce(&mut Turn<'_>)) {
    if asked {
        turn.emit("DOL-46", WardChanged { asked });
    }
    act(turn);
    drop_ward(turn);
}

/// Forgets a request for the ward, unless its action still waits on a choice.
pub(super) fn drop_ward(turn: &mut Turn<'_>) {
    if sheet(turn.sheet()).ward && turn.sheet().choice.is_none() {
        turn.emit("DOL-46", WardChanged { asked: false });
    }
}

/// What the ring adds to the TN of the Save that is about to be rolled.
pub(super) fn ward(turn: &mut Turn<'_>) -> u32 {
    if !sheet(turn.sheet()).ward || uses_left(turn.sheet()) == 0 {
        return 0;
    }
    invoke(turn);
    turn.total("DOL-46", "the ring", (1, 6))
}
