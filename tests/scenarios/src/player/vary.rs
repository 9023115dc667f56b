//! Changing a command's fields, knowing only their descriptors.

use domesday_rules::Campaign;
use domesday_schema::pb::Character;
use domesday_schema::reflect;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, ReflectMessage, Value};

use super::RandomPlayer;
use super::scripts::REPERTOIRE;

const EDGES: [i64; 16] = [-1_000_000, -1, 0, 1, 2, 3, 7, 9, 10, 20, 24, 99, 100, 999, 1000, 1_000_000];
const ODD_WORDS: [&str; 13] = [
    "",
    "0",
    "-1",
    "1000000",
    "1000d1000000",
    "100d2!",
    "1 round",
    "10 years",
    "day 1000000",
    "23:59:59",
    "1000000000 gp",
    "yes",
    "Ṏdd {1} \"name\", =1",
];

impl RandomPlayer {
    /// Puts the cast's names in place of the script's, and moves cited entries on by `shift`.
    pub(super) fn recast(&self, message: &mut DynamicMessage, shift: u64) {
        // The player is the only member.
        message.clear_field_by_name("owner");
        message.fields_mut().for_each(|(_, value)| self.recast_value(value, shift));
    }

    fn recast_value(&self, value: &mut Value, shift: u64) {
        match value {
            Value::Message(nested) => self.recast(nested, shift),
            Value::List(members) => members.iter_mut().for_each(|member| self.recast_value(member, shift)),
            Value::U64(entry) => *entry = entry.wrapping_add(shift),
            Value::String(text) => {
                self.cast.get(&text.to_lowercase()).into_iter().for_each(|name| text.clone_from(name))
            }
            _ => {}
        }
    }

    /// Changes one field, at any depth. The kind of command stays.
    pub(super) fn vary(&mut self, message: &mut DynamicMessage, sheet: &Character, campaign: &Campaign) {
        let (kinds, mut fields): (Vec<_>, Vec<_>) =
            message.descriptor().fields().partition(domesday_schema::reflect::is_kind);
        let kind = kinds.into_iter().find(|kind| message.has_field(kind));
        if let Some(kind) = kind.filter(|_| fields.is_empty() || !self.one_in(8)) {
            fields = vec![kind];
        }
        let Some(field) = self.pick(&fields) else { return };
        let fresh = self.value(field, sheet, campaign);
        match (message.get_field_mut(field), fresh) {
            (Value::Message(nested), _) => self.vary(nested, sheet, campaign),
            (Value::List(members), fresh) => match (self.chance.roll(4), members.last_mut(), fresh) {
                (1, Some(Value::Message(last)), _) => self.vary(last, sheet, campaign),
                (2, _, Some(fresh)) if self.extremes && self.one_in(10) => members.resize(1000, fresh),
                (2 | 3, _, Some(fresh)) => members.push(fresh),
                _ => drop(members.pop()),
            },
            (value, Some(fresh)) => *value = fresh,
            (_, None) => message.clear_field(field),
        }
    }

    /// A value that some scenario gives the field, or one made up for its type.
    fn value(&mut self, field: &FieldDescriptor, sheet: &Character, campaign: &Campaign) -> Option<Value> {
        let seen = REPERTOIRE.values.get(field.full_name()).and_then(|seen| self.pick(seen)).cloned();
        let wild = self.extremes && self.one_in(2);
        Some(match field.kind() {
            Kind::Bool => Value::Bool(self.one_in(2)),
            Kind::Enum(kind) => Value::EnumNumber(self.pick(&kind.values().collect::<Vec<_>>())?.number()),
            Kind::Uint64 => Value::U64(campaign.size().saturating_sub(self.chance.roll(5).into())),
            Kind::Uint32 if wild => Value::U32(self.edge(field).unsigned_abs()),
            Kind::Sint32 if wild => Value::I32(self.edge(field)),
            Kind::String if field.name() == "character" => Value::String(sheet.name.clone()),
            Kind::String if wild => Value::String(self.name_or_oddity(sheet, campaign)),
            _ => return seen,
        })
    }

    /// What someone might type as the new value of a sheet's field.
    pub(super) fn any_word(&mut self, field: &FieldDescriptor, sheet: &Character, campaign: &Campaign) -> String {
        match field.kind() {
            Kind::String => self.name_or_oddity(sheet, campaign),
            Kind::Sint64 if self.one_in(2) => format!("{} gp", self.edge(field)),
            Kind::Uint64 if self.one_in(2) => format!("day {}", self.edge(field)),
            Kind::Bool | Kind::Enum(_) => {
                self.value(field, sheet, campaign).map(|value| reflect::text(field, &value)).unwrap_or_default()
            }
            _ => self.edge(field).to_string(),
        }
    }

    fn edge(&mut self, field: &FieldDescriptor) -> i32 {
        let max = i64::from(reflect::max(field));
        self.pick(&EDGES).map_or(0, |edge| (*edge).clamp(-max, max) as i32)
    }

    fn name_or_oddity(&mut self, sheet: &Character, campaign: &Campaign) -> String {
        let names: Vec<&str> = match self.chance.roll(8) {
            1 | 2 => sheet.spells.iter().map(|spell| spell.name.as_str()).collect(),
            3 => sheet.items.iter().map(|item| item.name.as_str()).collect(),
            4 => sheet.conditions.iter().map(|condition| condition.name.as_str()).collect(),
            5 => campaign.characters().map(|character| character.name.as_str()).collect(),
            6 => campaign.table_names().collect(),
            _ => ODD_WORDS.to_vec(),
        };
        self.pick(&names).copied().unwrap_or_default().to_owned()
    }
}
