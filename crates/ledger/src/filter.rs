//! Choosing entries by character, kind or words. It sees only what its reader has, so it can leak nothing sealed.

use domesday_rules::{Campaign, Refusal, names};
use domesday_schema::pb::{self, event};
use domesday_schema::{CharacterId, reflect};

use crate::Entry;
use crate::account::Account;

/// Which entries are wanted.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    character: Option<CharacterId>,
    kinds: Vec<String>,
    search: String,
}

impl Filter {
    /// Reads a filter. An unknown character or kind is refused with the nearest ones.
    pub fn new(filter: &pb::EntryFilter, campaign: &Campaign) -> Result<Self, Refusal> {
        let character = (!filter.character.is_empty()).then(|| campaign.find(&filter.character)).transpose()?;
        Ok(Self {
            character: character.map(pb::Character::id),
            kinds: if filter.kind.is_empty() { Vec::new() } else { kinds(&filter.kind)? },
            search: filter.search.to_lowercase(),
        })
    }

    /// Whether it lets every entry through.
    pub fn is_open(&self) -> bool {
        self.character.is_none() && self.kinds.is_empty() && self.search.is_empty()
    }

    /// Whether the entry is wanted.
    pub fn admits(&self, entry: &Entry, campaign: &Campaign) -> bool {
        let events = entry.events().iter().filter_map(|event| event.kind.as_ref().map(event::Kind::name));
        let mut kinds = events.chain(entry.command().map(pb::command::Kind::name));
        self.character.is_none_or(|wanted| entry.touched().any(|id| id == wanted))
            && (self.kinds.is_empty() || kinds.any(|kind| self.kinds.iter().any(|wanted| wanted == kind)))
            && (self.search.is_empty() || self.finds(&Account::of(entry, campaign)))
    }

    fn finds(&self, account: &Account<'_>) -> bool {
        let lines = account.lines.iter().flat_map(|line| [line.event.rule.as_str(), &line.text]);
        let mut texts = [account.author]
            .into_iter()
            .chain(account.command.as_deref())
            .chain(account.prose.iter().copied())
            .chain(lines);
        texts.any(|text| text.to_lowercase().contains(&self.search))
    }
}

/// The names of commands and events that `wanted` means: "detox" is the command and each `detox_day` too.
fn kinds(wanted: &str) -> Result<Vec<String>, Refusal> {
    let unions =
        reflect::pool().all_messages().filter_map(|message| message.oneofs().find(|oneof| oneof.name() == "kind"));
    let mut known: Vec<String> =
        unions.flat_map(|oneof| oneof.fields().map(|field| field.name().to_owned()).collect::<Vec<_>>()).collect();
    known.sort();
    known.dedup();
    let kind = names::find("ALL-08", "kind of entry", &wanted.trim().replace([' ', '-'], "_"), &known, |kind| kind)?;
    let prefix = format!("{kind}_");
    Ok(known.iter().filter(|other| *other == kind || other.starts_with(&prefix)).cloned().collect())
}
