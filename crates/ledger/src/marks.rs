//! What a block of entries holds, in brief, so that a search can pass over it unread.
//!
//! Only open parts are summed up. How quickly a search ends then says nothing of a part that its asker may not read.

use domesday_proof::sha256;
use domesday_rules::Campaign;
use domesday_schema::CharacterId;
use domesday_schema::pb::{self, Header, event};
use prost::Message;

use crate::account::Account;
use crate::archive::{BLOCK, block_around};
use crate::{Archive, Cache, CacheKind, Entry, Error, walk};

/// The characters and kinds in one block.
#[derive(Clone, Message)]
pub(crate) struct Marks {
    #[prost(uint32, repeated, tag = "1")]
    pub characters: Vec<u32>,
    #[prost(string, repeated, tag = "2")]
    pub kinds: Vec<String>,
    /// Enough of the header of each sealed entry to tell who may read it.
    #[prost(message, repeated, tag = "3")]
    pub sealed: Vec<Header>,
}

/// [`Marks`] in the making. This is on the write path, so it copies no name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marking {
    marks: Marks,
    kinds: Vec<&'static str>,
}

/// The kinds of a part's events and of its command.
pub(crate) fn kinds_in(part: &pb::Part) -> impl Iterator<Item = &'static str> {
    let events = part.events.iter().filter_map(|event| event.kind.as_ref().map(event::Kind::name));
    events.chain(part.command.iter().filter_map(|command| Some(command.kind.as_ref()?.name())))
}

impl Marking {
    pub fn add(&mut self, entry: &Entry) {
        for id in entry.touched() {
            if let Err(place) = self.marks.characters.binary_search(&id.0) {
                self.marks.characters.insert(place, id.0);
            }
        }
        for kind in kinds_in(&entry.open) {
            if !self.kinds.iter().any(|known| std::ptr::eq(*known, kind)) {
                self.kinds.push(kind);
            }
        }
        let Header { index, seat, audience, .. } = entry.header;
        self.marks.sealed.extend(entry.is_sealed().then(|| Header { index, seat, audience, ..Default::default() }));
    }

    pub fn encode(&self) -> Vec<u8> {
        Marks { kinds: self.kinds.iter().map(|&kind| kind.to_owned()).collect(), ..self.marks.clone() }.encode_to_vec()
    }
}

impl Marks {
    /// The marks of the block that holds this entry, if they are cached.
    pub fn around(archive: &(impl Archive + ?Sized), index: u64) -> Option<Self> {
        Self::decode(archive.cached_at(CacheKind::Marks, block_around(index).end)?).ok()
    }
}

/// One bit for each run of three letters.
const RUN_BYTES: usize = 26 * 26 * 26 / 8;

/// The runs of three letters that a block must have for its words to hold some text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Letters {
    runs: Vec<usize>,
    /// Words depend on the release and on the settings.
    edition: [u8; 32],
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_lowercase())
}

fn runs(word: &str) -> impl Iterator<Item = usize> {
    word.as_bytes().windows(3).map(|run| run.iter().fold(0, |number, letter| number * 26 + usize::from(letter - b'a')))
}

impl Letters {
    /// `text` is in lower case. A word that could be part of a name asks for nothing, since names can be corrected.
    pub fn of(text: &str, campaign: &Campaign) -> Self {
        let members = campaign.members().iter().map(|member| &member.name);
        let characters = (1..).map_while(|id| Some(&campaign.character(CharacterId(id))?.name));
        let names: Vec<_> = members.chain(characters).map(|name| name.to_lowercase()).collect();
        let unnamed = words(text).filter(|word| !names.iter().any(|name| name.contains(word)));
        let edition = sha256(&[env!("CARGO_PKG_VERSION").as_bytes(), &campaign.settings().encode_to_vec()].concat());
        Self { runs: unnamed.flat_map(runs).collect(), edition }
    }

    /// Whether the whole block that holds this entry could hold the text. Putting a block into words costs more than
    /// writing it did, so the first search does that and caches its letters. `read` counts the entries that it takes.
    pub fn could_be_around(
        &self,
        archive: &(impl Archive + ?Sized),
        index: u64,
        campaign: &Campaign,
        read: &mut u64,
    ) -> Result<bool, Error> {
        if self.runs.is_empty() {
            return Ok(true);
        }
        let block = block_around(index);
        let cached = archive.cached_at(CacheKind::Letters, block.end);
        let value = match cached.filter(|value| value.get(RUN_BYTES..) == Some(&self.edition)) {
            Some(value) => value,
            None => {
                let mut bits = vec![0; RUN_BYTES];
                walk(archive, block.clone(), |index, stored| {
                    let entry = Entry::read(index, stored)?.withheld();
                    for text in Account::of(&entry, campaign).texts().map(str::to_lowercase) {
                        words(&text).flat_map(runs).for_each(|run| bits[run / 8] |= 1 << (run % 8));
                    }
                    Ok::<_, Error>(())
                })?;
                *read += BLOCK;
                let value = bytes::Bytes::from([&bits[..], &self.edition].concat());
                archive.keep(Cache { kind: CacheKind::Letters, size: block.end, value: value.clone() });
                value
            }
        };
        Ok(self.runs.iter().all(|run| value[run / 8] >> (run % 8) & 1 == 1))
    }
}
