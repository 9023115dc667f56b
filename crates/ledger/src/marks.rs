//! What a block of entries holds, in brief, so that a search can pass over it unread.
//!
//! Sealed parts are summed up apart, for a reader who may see all of them. How quickly a search ends then says nothing
//! of a part that its asker may not read.

use domesday_schema::pb::{self, Header, event};
use prost::Message;

use crate::archive::block_around;
use crate::{Archive, CacheKind, Entry};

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
    #[prost(string, repeated, tag = "4")]
    pub sealed_kinds: Vec<String>,
}

/// Where in a block something could be.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    pub open: bool,
    pub sealed: bool,
}

/// [`Marks`] in the making. This is on the write path, so it copies no name of an open kind.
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
        for kind in entry.sealed.iter().flat_map(kinds_in) {
            if !self.marks.sealed_kinds.iter().any(|known| known == kind) {
                self.marks.sealed_kinds.push(kind.to_owned());
            }
        }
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
