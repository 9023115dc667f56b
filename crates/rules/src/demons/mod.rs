//! Demons of Light: Magic Dice, the corruption that comes of asking too much of them, and Strange Drugs.

mod calamity;
mod casting;
mod checks;
mod corruption;
mod creation;
mod drugs;
mod languages;
mod learning;
mod pool;
mod ring;
mod staff;
mod stakes;
mod words;

use std::sync::LazyLock;

use domesday_schema::pb::demons::{Sheet, Spell, change, command};
use domesday_schema::pb::{self, Character};
use domesday_schema::same_name;

use crate::system::{Messages, System};
use crate::words::Section;
use crate::{Campaign, Cited, Decision, Scene, Stakes, Turn};

pub(crate) struct Demons;

/// The system's part of a sheet. A character of another system, who can use scrolls and wands, has an empty one.
fn sheet(character: &Character) -> &Sheet {
    static EMPTY: LazyLock<Sheet> = LazyLock::new(Sheet::default);
    Demons::part(character).unwrap_or_else(|| &EMPTY)
}

/// Whether the character has no sheet of this system, and so no CD, no Bane Score and no choices.
fn is_outsider(character: &Character) -> bool {
    Demons::part(character).is_none()
}

fn settings(turn: &Turn<'_>) -> pb::demons::Settings {
    turn.settings().demons.unwrap_or_default()
}

/// What the system knows about a spell.
fn lore(spell: &pb::Spell) -> &Spell {
    static PLAIN: LazyLock<Spell> = LazyLock::new(Spell::default);
    if let Some(pb::spell::System::Demons(own)) = &spell.system { own } else { &PLAIN }
}

/// What the system knows about an item, if it is one of its own.
fn magic(item: &pb::Item) -> Option<&pb::demons::Item> {
    if let Some(pb::item::System::Demons(own)) = &item.system { Some(own) } else { None }
}

impl System for Demons {
    const NAME: &str = "demons";
    const TITLE: &str = "Demons of Light";
    const PAGE: &str = include_str!("../../pages/demons.md");
    const TABLES: &[(&str, &str)] = &[
        (casting::MISHAPS, include_str!("tables/mishaps.toml")),
        (calamity::TABLE, include_str!("tables/calamities.toml")),
    ];

    fn decide<'a>(command: &'a command::Kind, scene: &Scene<'a>) -> Decision<'a> {
        use command::Kind;
        match command {
            Kind::Create(command) => creation::create(command, scene),
            Kind::Learn(command) => learning::learn(command, scene),
            Kind::Cast(command) => casting::cast(command, scene),
            Kind::Dose(command) => drugs::dose::dose(command, scene),
            Kind::Detox(command) => drugs::detox::detox(command, scene),
            Kind::Cure(command) => drugs::detox::cure(command, scene),
            Kind::Check(command) => checks::check(command, scene),
            Kind::Save(command) => checks::save(command, scene),
            Kind::Cleanse(command) => corruption::cleanse(command, scene),
            Kind::Nemesis(command) => calamity::nemesis(command, scene),
        }
    }

    fn apply(sheet: &mut Sheet, change: &Self::Change) {
        use change::Kind;
        let Some(change) = &change.kind else { return };
        match change {
            Kind::Pool(changed) => sheet.pool.clone_from(&changed.pool),
            Kind::Corruption(changed) => sheet.corruption = changed.corruption,
            Kind::Bane(changed) => sheet.bane = changed.bane,
            Kind::Calamity(struck) => sheet.calamities = struck.number,
            Kind::Survived(_) => sheet.survivor = true,
            Kind::Ring(invoked) => sheet.ring = Some(*invoked),
            Kind::Ward(changed) => sheet.ward = changed.asked,
            Kind::Deciphering(now) => sheet.deciphering = Some(*now),
        }
    }

    fn tell_change(change: &Self::Change, who: &str, _campaign: &Campaign) -> String {
        change.kind.as_ref().map(|change| words::changes::tell(change, who)).unwrap_or_default()
    }

    fn tell_outcome(outcome: &Self::Outcome, who: &str, _campaign: &Campaign) -> String {
        outcome.kind.as_ref().map(|outcome| words::outcomes::tell(outcome, who)).unwrap_or_default()
    }

    fn show(character: &Character, _campaign: &Campaign) -> Vec<Section> {
        words::sheet::sections(character)
    }

    fn show_spell(spell: &pb::Spell) -> Vec<String> {
        words::sheet::spell(lore(spell))
    }

    fn show_item(item: &pb::Item) -> Vec<String> {
        magic(item).map(words::sheet::item).unwrap_or_default()
    }

    fn stakes(event: &pb::Event, stakes: &mut Stakes) {
        stakes::note(event, stakes);
    }

    fn default_settings(settings: &mut pb::Settings) {
        settings.demons = Some(pb::demons::Settings { opium_returns: Some(false), calamity_resets_bane: Some(false) });
    }

    fn per_slot(item: &str) -> Option<u32> {
        same_name(item, drugs::ITEM).then_some(drugs::PER_SLOT)
    }

    fn choose<'a>(character: &'a Character, answer: &'a str, cited: Cited, _scene: &Scene<'a>) -> Decision<'a> {
        casting::resume(character, answer, &cited)
    }

    fn fall_due(turn: &mut Turn<'_>, timer: &pb::Timer) {
        match timer.name.as_str() {
            drugs::dose::TIMER => drugs::dose::wear_off(turn),
            drugs::detox::TIMER => drugs::detox::end_day(turn),
            _ => {}
        }
    }

    fn rested(turn: &mut Turn<'_>) {
        pool::refresh(turn, "DOL-06");
        staff::unlock_spells(turn);
    }

    fn revived(turn: &mut Turn<'_>) {
        ring::drop_ward(turn);
        drugs::dose::wear_off(turn);
        drugs::detox::schedule(turn);
    }
}

/// This system's outcomes among an entry's events.
fn outcomes(cited: &Cited) -> impl Iterator<Item = &pb::demons::outcome::Kind> {
    cited.events.iter().filter_map(|event| match event.outcome() {
        Some(pb::outcome::Kind::Demons(own)) => own.kind.as_ref(),
        _ => None,
    })
}
