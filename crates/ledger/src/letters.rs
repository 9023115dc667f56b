//! The runs of three letters in a block's words, so that a search for text can pass over it unread.

use std::ops::Range;

use bytes::Bytes;
use domesday_proof::{Hash, sha256};
use domesday_rules::Campaign;
use domesday_schema::CharacterId;
use prost::Message;

use crate::account::Account;
use crate::archive::{BLOCK, block_around};
use crate::marks::Places;
use crate::{Archive, Cache, CacheKind, Entry, Error, walk};

/// One bit for each run. A cache has these for the open parts, then for the sealed ones, and then its edition.
const RUN_BYTES: usize = 26 * 26 * 26 / 8;

/// The runs that a block must have for its words to hold some text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Letters {
    runs: Vec<usize>,
    edition: Edition,
}

/// Words depend on the release and on the settings. The letters of another edition are never used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edition(Hash);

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
        Self { runs: unnamed.flat_map(runs).collect(), edition: Edition::of(campaign) }
    }

    /// Where the text could be in the whole block that holds this entry. `read` counts the entries that it takes.
    pub fn places_around(
        &self,
        archive: &(impl Archive + ?Sized),
        index: u64,
        campaign: &Campaign,
        read: &mut u64,
    ) -> Result<Places, Error> {
        if self.runs.is_empty() {
            return Ok(Places { open: true, sealed: true });
        }
        let letters = self.edition.letters(archive, block_around(index), campaign, read)?;
        let could_be_in = |bits: &[u8]| self.runs.iter().all(|run| bits[run / 8] >> (run % 8) & 1 == 1);
        Ok(Places { open: could_be_in(&letters), sealed: could_be_in(&letters[RUN_BYTES..]) })
    }
}

impl Edition {
    /// That of the campaign as it stands.
    pub fn of(campaign: &Campaign) -> Self {
        Self(sha256(&[env!("CARGO_PKG_VERSION").as_bytes(), &campaign.settings().encode_to_vec()].concat()))
    }

    /// A whole block's letters, which are cached if they were not. Putting a block into words costs more than writing
    /// it did, so the write path leaves this to a quiet moment or to the first search.
    pub fn letters(
        &self,
        archive: &(impl Archive + ?Sized),
        block: Range<u64>,
        campaign: &Campaign,
        read: &mut u64,
    ) -> Result<Bytes, Error> {
        let cached = archive.cached_at(CacheKind::Letters, block.end);
        if let Some(value) = cached.filter(|value| value.get(2 * RUN_BYTES..) == Some(&self.0)) {
            return Ok(value);
        }
        let (mut open, mut sealed) = ([0; RUN_BYTES], [0; RUN_BYTES]);
        let note = |bits: &mut [u8], entry: &Entry| {
            for text in Account::of(entry, campaign).texts().map(str::to_lowercase) {
                words(&text).flat_map(runs).for_each(|run| bits[run / 8] |= 1 << (run % 8));
            }
        };
        walk(archive, block.clone(), |index, stored| {
            let entry = Entry::read(index, stored)?;
            if entry.is_sealed() {
                note(&mut sealed, &entry);
            }
            note(&mut open, &entry.withheld());
            Ok::<_, Error>(())
        })?;
        *read += BLOCK;
        let value = Bytes::from([&open[..], &sealed, &self.0].concat());
        archive.keep(Cache { kind: CacheKind::Letters, size: block.end, value: value.clone() });
        Ok(value)
    }
}
