//! The magic systems: what each must provide, and the closed list of them.

use domesday_schema::pb::{self, Character};

use crate::glance::{Glance, Omen};
use crate::words::Section;
use crate::{Campaign, Cited, Decision, Refusal, Scene, Stakes, Turn};

/// The messages of one system. `systems!` writes this.
pub(crate) trait Messages {
    const ID: SystemId;
    type Sheet;
    type Command;
    type Change;
    type Outcome;

    /// The system's part of a sheet, if the character is of this system.
    fn part(character: &Character) -> Option<&Self::Sheet>;
    fn part_mut(character: &mut Character) -> Option<&mut Self::Sheet>;
}

/// One magic system. The methods with a body are hooks, which the shared rules call on the turn's subject.
pub(crate) trait System: Messages {
    /// What `--system` calls it.
    const NAME: &str;
    /// What its authors call it.
    const TITLE: &str;
    /// Its page under `docs/rules/`.
    const PAGE: &str;
    /// Its random tables: each one's name, and its TOML file.
    const TABLES: &[(&str, &str)] = &[];

    fn decide<'a>(command: &'a Self::Command, scene: &Scene<'a>) -> Decision<'a>;
    /// What a change does to a sheet. It never panics, and once released it never changes.
    fn apply(sheet: &mut Self::Sheet, change: &Self::Change);

    /// A change as a sentence about `who`, with no full stop.
    fn tell_change(change: &Self::Change, who: &str, campaign: &Campaign) -> String;
    /// An outcome as a sentence about `who`, with no full stop.
    fn tell_outcome(outcome: &Self::Outcome, who: &str, campaign: &Campaign) -> String;
    /// The system's own sections of the sheet.
    fn show(character: &Character, campaign: &Campaign) -> Vec<Section>;
    /// The numbers that its casters live by, and the commands that they give most.
    fn glance(character: &Character) -> Glance;
    /// What makes an event worth a second look, if anything. It sees the events of every system.
    fn omen(event: &pb::Event) -> Option<Omen>;
    /// What the sheet says beside a spell's name.
    fn show_spell(_spell: &pb::Spell) -> Vec<String> {
        Vec::new()
    }
    /// What the sheet says beside the name of one of this system's items, whoever carries it.
    fn show_item(_item: &pb::Item) -> Vec<String> {
        Vec::new()
    }
    /// Notes what a player who weighs the odds would want to know of an event. It sees the events of every system.
    fn stakes(_event: &pb::Event, _stakes: &mut Stakes) {}

    /// Fills in the default of each of its settings.
    fn default_settings(_settings: &mut pb::Settings) {}
    /// Refuses settings that its rules cannot work with.
    fn check_settings(_settings: &pb::Settings) -> Result<(), Refusal> {
        Ok(())
    }
    /// Refuses a sheet that its rules cannot work with, such as one with more dice spent than owned. A correction
    /// must pass this, and so must every sheet that its own rules leave. It sees characters of every system, since
    /// anyone may carry its items.
    fn check_sheet(_character: &Character, _campaign: &Campaign) -> Result<(), Refusal> {
        Ok(())
    }
    /// For a number that players know by `name` and that the sheet holds in parts: its value, and the label of the
    /// part that a correction of it changes.
    fn total(_character: &Character, _name: &str) -> Option<(u32, &'static str)> {
        None
    }
    /// How many of the ordinary item of this name share a slot, where the system says.
    fn per_slot(_item: &str) -> Option<u32> {
        None
    }
    /// Why the character can do nothing else just now.
    fn busy(_character: &Character) -> Option<Refusal> {
        None
    }
    /// Carries on from a choice that the `cited` entry left pending. The choice is closed before the plan runs.
    fn choose<'a>(_character: &'a Character, _answer: &'a str, _cited: Cited, _scene: &Scene<'a>) -> Decision<'a> {
        Err(Refusal::by("ALL-07", "this system offers no choices", "ask the GM to correct the sheet"))
    }
    /// One of the system's timers fell due.
    fn fall_due(_turn: &mut Turn<'_>, _timer: &pb::Timer) {}
    /// The character gained a condition.
    fn afflicted(_turn: &mut Turn<'_>, _condition: &pb::Condition) {}
    /// A condition ran out or was ended.
    fn condition_ended(_turn: &mut Turn<'_>, _condition: &pb::Condition) {}
    /// The character took damage, from any cause.
    fn damaged(_turn: &mut Turn<'_>, _amount: u32, _kind: &str) {}
    /// Whether a night's rest that is about to begin will do any good.
    fn sleeps(_turn: &mut Turn<'_>) -> bool {
        true
    }
    /// A night's rest ended.
    fn rested(_turn: &mut Turn<'_>) {}
    /// The character is back in play, without the timers that leaving it stopped.
    fn revived(_turn: &mut Turn<'_>) {}
    /// The GM corrected the living character's sheet, which may now call for a timer.
    fn corrected(_turn: &mut Turn<'_>) {}

    /// The system's part of a sheet that [`System::check`] has passed.
    fn of(character: &Character) -> &Self::Sheet {
        Self::part(character).expect("deciders and hooks get characters of their own system")
    }

    /// Refuses a character of another system.
    fn check(character: &Character) -> Result<&Character, Refusal> {
        let own = SystemId::of(character);
        if own == Self::ID {
            return Ok(character);
        }
        let message = format!("{} follows {}, and this command is for {}", character.name, own.title(), Self::TITLE);
        Err(Refusal::by("ALL-01", message, "the command's --help shows what each system takes"))
    }
}

/// Declares the systems: each is a type in the folder of its name, and a message in the proto file of its name.
macro_rules! systems {
    ($($name:ident in $folder:ident),+ $(,)?) => {
        $(use crate::$folder::$name;)+

        /// One of the magic systems.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum SystemId { $($name),+ }

        $(impl Messages for $name {
            const ID: SystemId = SystemId::$name;
            type Sheet = pb::$folder::Sheet;
            type Command = pb::$folder::command::Kind;
            type Change = pb::$folder::Change;
            type Outcome = pb::$folder::Outcome;

            fn part(character: &Character) -> Option<&Self::Sheet> {
                if let Some(pb::character::System::$name(sheet)) = &character.system { Some(sheet) } else { None }
            }

            fn part_mut(character: &mut Character) -> Option<&mut Self::Sheet> {
                if let Some(pb::character::System::$name(sheet)) = &mut character.system { Some(sheet) } else { None }
            }
        })+

        /// `each!(id, S => expression)` evaluates the expression with `S` as the type of the system `id`.
        macro_rules! each {
            ($id:expr, $alias:ident => $body:expr) => {
                match $id { $(SystemId::$name => { type $alias = $name; $body })+ }
            };
        }

        impl SystemId {
            /// Every system.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// The system's part of a sheet, with nothing in it.
            pub fn blank(self) -> pb::character::System {
                match self { $(Self::$name => pb::character::System::$name(Default::default())),+ }
            }

            /// The character's system. A sheet that names none can only come from a forged ledger.
            pub fn of(character: &Character) -> Self {
                match character.system { $(Some(pb::character::System::$name(_)) => Self::$name,)+ None => Self::ALL[0] }
            }
        }

        pub(crate) fn decide<'a>(kind: &'a pb::command::Kind, scene: &Scene<'a>) -> Decision<'a> {
            match kind {
                $(pb::command::Kind::$name(pb::$folder::Command { kind: Some(command) }) => $name::decide(command, scene),)+
                _ => Err(Refusal::invalid("ALL-08", "the command is empty, or from a newer release", "set one kind of command")),
            }
        }

        pub(crate) fn apply(character: &mut Character, change: &pb::change::Kind) {
            match change {
                $(pb::change::Kind::$name(change) => $name::part_mut(character).map_or((), |sheet| $name::apply(sheet, change)),)+
                _ => {}
            }
        }

        pub(crate) fn tell_change(change: &pb::change::Kind, who: &str, campaign: &Campaign) -> String {
            match change { $(pb::change::Kind::$name(change) => $name::tell_change(change, who, campaign),)+ _ => String::new() }
        }

        pub(crate) fn tell_outcome(outcome: &pb::outcome::Kind, who: &str, campaign: &Campaign) -> String {
            match outcome { $(pb::outcome::Kind::$name(outcome) => $name::tell_outcome(outcome, who, campaign),)+ _ => String::new() }
        }

        pub(crate) fn show_spell(spell: &pb::Spell) -> Vec<String> {
            match spell.system { $(Some(pb::spell::System::$name(_)) => $name::show_spell(spell),)+ None => Vec::new() }
        }

        pub(crate) fn show_item(item: &pb::Item) -> Vec<String> {
            match item.system { $(Some(pb::item::System::$name(_)) => $name::show_item(item),)+ None => Vec::new() }
        }
    };
}

systems! {
    Demons in demons,
    MagicUser in magic_user,
    Theurgy in theurgy,
    Ffa2 in ffa2,
    Fellhold in fellhold,
}

/// Passes each of these calls on to the system's own type.
macro_rules! forward {
    ($(fn $method:ident $(<$life:lifetime>)? ($($argument:ident: $type:ty),*) $(-> $result:ty)?;)+) => {
        $(pub(crate) fn $method $(<$life>)? (self, $($argument: $type),*) $(-> $result)? {
            each!(self, S => S::$method($($argument),*))
        })+
    };
}

impl SystemId {
    /// What `--system` calls it.
    pub fn name(self) -> &'static str {
        each!(self, S => S::NAME)
    }

    /// What its authors call it.
    pub fn title(self) -> &'static str {
        each!(self, S => S::TITLE)
    }

    pub(crate) fn page(self) -> &'static str {
        each!(self, S => S::PAGE)
    }

    pub(crate) fn tables(self) -> &'static [(&'static str, &'static str)] {
        each!(self, S => S::TABLES)
    }

    forward! {
        fn show(character: &Character, campaign: &Campaign) -> Vec<Section>;
        fn glance(character: &Character) -> Glance;
        fn omen(event: &pb::Event) -> Option<Omen>;
        fn stakes(event: &pb::Event, stakes: &mut Stakes);
        fn default_settings(settings: &mut pb::Settings);
        fn check_settings(settings: &pb::Settings) -> Result<(), Refusal>;
        fn check_sheet(character: &Character, campaign: &Campaign) -> Result<(), Refusal>;
        fn total(character: &Character, name: &str) -> Option<(u32, &'static str)>;
        fn per_slot(item: &str) -> Option<u32>;
        fn busy(character: &Character) -> Option<Refusal>;
        fn choose<'a>(character: &'a Character, answer: &'a str, cited: Cited, scene: &Scene<'a>) -> Decision<'a>;
        fn fall_due(turn: &mut Turn<'_>, timer: &pb::Timer);
        fn afflicted(turn: &mut Turn<'_>, condition: &pb::Condition);
        fn condition_ended(turn: &mut Turn<'_>, condition: &pb::Condition);
        fn damaged(turn: &mut Turn<'_>, amount: u32, kind: &str);
        fn sleeps(turn: &mut Turn<'_>) -> bool;
        fn rested(turn: &mut Turn<'_>);
        fn revived(turn: &mut Turn<'_>);
        fn corrected(turn: &mut Turn<'_>);
    }
}

impl Turn<'_> {
    /// The subject's system.
    pub(crate) fn system(&self) -> SystemId {
        SystemId::of(self.sheet())
    }
}
