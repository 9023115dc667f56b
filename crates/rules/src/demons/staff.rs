//! Staves (DOL-33), and what they do outside a cast.

use domesday_schema::pb::Character;
use domesday_schema::pb::demons::{Staff, StaffWorked};

use super::pool::{self, Counts};
use super::{learning, lore, magic, sheet};
use crate::{Rule, Turn};

/// The kind of staff in the character's hand.
pub(super) fn wielded(character: &Character) -> Staff {
    character.item(&sheet(character).staff).and_then(magic).map_or(Staff::Unspecified, |item| item.staff())
}

/// A kind's name and its rule.
pub(super) fn about(staff: Staff) -> (&'static str, Rule) {
    match staff {
        Staff::Unspecified => ("Plain", "DOL-33"),
        Staff::Cascade => ("Cascade", "DOL-34"),
        Staff::Chanters => ("Chanter's", "DOL-35"),
        Staff::Flux => ("Flux", "DOL-36"),
        Staff::Fulminant => ("Fulminant", "DOL-37"),
        Staff::ArchMage => ("Arch-Mage", "DOL-38"),
        Staff::Maledict => ("Maledict", "DOL-39"),
        Staff::Power => ("Power", "DOL-40"),
        Staff::Resonant => ("Resonant", "DOL-41"),
        Staff::Apprentice => ("Apprentice", "DOL-42"),
        Staff::Spellburn => ("Spellburn", "DOL-43"),
        Staff::Vancian => ("Vancian", "DOL-44"),
        Staff::Warding => ("Warding", "DOL-45"),
    }
}

/// Records what a staff did, if it did anything, and gives that amount.
pub(super) fn work(turn: &mut Turn<'_>, staff: Staff, amount: u32) -> u32 {
    if amount > 0 {
        turn.emit(about(staff).1, StaffWorked { staff: staff.into(), amount });
    }
    amount
}

/// DOL-45: what a Warding staff adds to a Save.
pub(super) fn warding(turn: &mut Turn<'_>) -> u32 {
    match wielded(turn.sheet()) {
        Staff::Warding => work(turn, Staff::Warding, pool::of(turn.sheet()).ready()),
        _ => 0,
    }
}

/// DOL-44: a rest frees the spells that a Vancian staff locked.
pub(super) fn unlock_spells(turn: &mut Turn<'_>) {
    let locked = turn.sheet().spells.iter().filter(|spell| lore(spell).locked);
    for name in locked.map(|spell| spell.name.clone()).collect::<Vec<_>>() {
        learning::alter(turn, "DOL-44", &name, |spell| spell.locked = false);
    }
}
