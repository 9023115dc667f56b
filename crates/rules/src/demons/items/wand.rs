//! Charging a wand (DOL-32).

use domesday_schema::pb::demons::{ChargeWand, Shape};

use crate::demons::{Demons, pool};
use crate::refusal::ensure;
use crate::{Decision, Plan, Scene};

pub(in crate::demons) fn charge<'a>(command: &'a ChargeWand, scene: &Scene<'a>) -> Decision<'a> {
    let caster = scene.active_in::<Demons>(&command.character)?;
    scene.forbid(caster, "no casting", "charge a wand")?;
    let (name, wand) = super::carried("DOL-32", caster, &command.item, Shape::Wand)?;
    let (dice, room) = (command.dice.unwrap_or(1), wand.capacity.saturating_sub(wand.charges));
    ensure!((1..=room).contains(&dice), "DOL-32", "{name} has room for {room} more", "burn from 1 up to that many");
    pool::require("DOL-32", &caster.name, pool::of(caster), dice)?;
    Ok(Plan::on(caster, move |turn| {
        pool::spend(turn, "DOL-32", dice, 0);
        super::alter(turn, "DOL-32", name, |wand| wand.charges += dice);
    }))
}
