//! The scenarios as scripts to act out: the commands of play that each of their campaigns accepted.

use std::collections::HashMap;
use std::sync::LazyLock;

use domesday_rules::SystemId;
use domesday_schema::pb::{self, change, command::Kind};
use domesday_schema::reflect;
use prost_reflect::{DynamicMessage, Value};

use crate::{Table, files, run};

pub(super) static REPERTOIRE: LazyLock<Repertoire> = LazyLock::new(Repertoire::gather);

#[derive(Default)]
pub(super) struct Repertoire {
    pub scripts: Vec<Script>,
    /// The values that scenarios give each field, by its full name.
    pub values: HashMap<String, Vec<Value>>,
}

#[derive(Default)]
pub(super) struct Script {
    /// Its characters' names and systems.
    pub parts: Vec<(String, SystemId)>,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    pub command: pb::Command,
    /// Its entry's index in the scenario, from which the entries that it cites are counted back.
    pub index: u64,
    /// The system that the command belongs to, unless it is shared.
    pub system: Option<SystemId>,
    /// The character that it makes, in lower case.
    pub makes: Option<String>,
}

impl Script {
    /// Whether it has a part for one of these systems, or could be played by anyone.
    pub fn suits(&self, systems: &[SystemId]) -> bool {
        self.parts.iter().any(|(_, system)| systems.contains(system))
            || self.lines.iter().all(|line| line.system.is_none() || line.makes.is_some())
    }
}

impl Repertoire {
    fn gather() -> Self {
        let mut repertoire = Self::default();
        for file in files() {
            let mut latest = u64::MAX;
            // A scenario that goes wrong is played as far as it goes; its own test reports it.
            let _ = run(&file, |table| {
                let index = table.campaign.size() - 1;
                if index < latest {
                    repertoire.scripts.push(Script::default());
                }
                if std::mem::replace(&mut latest, index) != index {
                    repertoire.note(table, index);
                }
            });
        }
        repertoire.scripts.retain(|script| !script.lines.is_empty());
        repertoire
    }

    fn note(&mut self, table: &Table, index: u64) {
        let command = table.last_command().clone();
        let seating = matches!(
            command.kind,
            Some(Kind::Found(_) | Kind::Invite(_) | Kind::TakeSeat(_) | Kind::HandOver(_))
                | Some(Kind::SetRole(_) | Kind::RemoveMember(_) | Kind::RevokeSeat(_))
        );
        let Some(script) = self.scripts.last_mut().filter(|_| !seating) else { return };
        let made = table.entries[index as usize].events.iter().find_map(|event| match event.change() {
            Some(change::Kind::CharacterCreated(made)) => made.sheet.as_deref(),
            _ => None,
        });
        script.parts.extend(made.map(|sheet| (sheet.name.clone(), SystemId::of(sheet))));
        let fields = reflect::dynamic(&command);
        let system = SystemId::ALL.iter().find(|system| fields.has_field_by_name(&system.name().replace('-', "_")));
        let makes = made.map(|sheet| sheet.name.to_lowercase());
        script.lines.push(Line { command, index, system: system.copied(), makes });
        self.note_values(&fields);
    }

    fn note_values(&mut self, message: &DynamicMessage) {
        for (field, value) in message.fields() {
            for value in value.as_list().unwrap_or(std::slice::from_ref(value)) {
                let seen = self.values.entry(field.full_name().to_owned()).or_default();
                if value.as_message().is_none() || field.is_list() {
                    seen.push(value.clone());
                }
                value.as_message().into_iter().for_each(|nested| self.note_values(nested));
            }
        }
    }
}
