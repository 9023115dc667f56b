//! What a seat keeps between commands: its counter, its commitment and its one pending command.
//!
//! The file's lock is the seat's. The file is rewritten in place before each command and seldom synced, because a sync
//! would double the cost of a write. One that is lost or torn is read as empty, and the seat's latest entry restores
//! it: the nonce follows from the commitment, so the host gains nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use domesday_ledger::Entry;
use domesday_proof::{Hash, sha256};
use domesday_schema::pb;
use prost::Message;

use crate::connection::PATIENCE;
use crate::error::At;
use crate::{Client, Error, files};

const CHECKSUM: usize = 8;
/// An index and a hash.
const SENT_RECORD: usize = 40;
/// No entry has this leaf. It marks one that this device knows to be wrong, and is not what a power cut leaves.
pub(crate) const DISOWNED: Hash = [0xff; 32];

#[derive(Clone, Message)]
pub(crate) struct Turn {
    #[prost(uint32, tag = "1")]
    seat: u32,
    /// The counter of the seat's next entry.
    #[prost(uint64, tag = "2")]
    pub counter: u64,
    /// From the seat's latest entry. Empty if that is not known.
    #[prost(bytes = "bytes", tag = "3")]
    pub commitment: bytes::Bytes,
    /// The index of the seat's latest entry.
    #[prost(uint64, tag = "4")]
    pub latest: u64,
    /// That entry's leaf, until a checkpoint has been seen to hold it.
    #[prost(bytes = "vec", tag = "5")]
    unconfirmed: Vec<u8>,
    /// A command that was sent and has had no answer.
    #[prost(message, optional, tag = "7")]
    pub pending: Option<pb::Command>,
    /// The host has refused a command under this commitment, and so knows its nonce.
    #[prost(bool, tag = "8")]
    pub refused: bool,
}

impl Turn {
    /// The turn as it was last saved.
    pub fn read(folder: &Path, seat: u32) -> Result<Self, Error> {
        let bytes = files::read(&folder.join("turn"))?.unwrap_or_default();
        let turn = bytes.split_first_chunk::<CHECKSUM>().and_then(|(checksum, rest)| {
            let turn = Turn::decode_length_delimited(rest).ok()?;
            (sha256(&turn.encode_length_delimited_to_vec()).starts_with(checksum) && turn.seat == seat).then_some(turn)
        });
        Ok(turn.unwrap_or(Turn { seat, ..Default::default() }))
    }

    /// Whether an entry of the seat's cannot be this device's, even with the right nonce: a host that has seen one can
    /// put any command to it.
    pub fn disowns(&self, entry: &Entry) -> bool {
        let (counter, pending) = (entry.header.counter, self.pending.as_ref());
        match entry.whole() {
            _ if self.commitment.is_empty() || counter < self.counter => false,
            None => counter > self.counter || !pending.is_some_and(|pending| pending.blind),
            Some(part) => {
                counter == self.counter && (self.refused || pending.is_some()) && part.command.as_deref() != pending
            }
        }
    }
}

/// A seat's turn, under its lock.
pub(crate) struct TurnFile {
    pub turn: Turn,
    file: File,
    folder: PathBuf,
    /// Records for the `sent` file that are not in it yet.
    unrecorded: Vec<u8>,
}

impl TurnFile {
    pub async fn lock(folder: &Path, seat: u32) -> Result<Self, Error> {
        let path = folder.join("turn");
        let file = files::lock(&path, PATIENCE).await?;
        Ok(Self { turn: Turn::read(folder, seat)?, file, folder: folder.to_owned(), unrecorded: Vec::new() })
    }

    pub fn save(&self) -> Result<(), Error> {
        let body = self.turn.encode_length_delimited_to_vec();
        self.file.write_all_at(&[&sha256(&body)[..CHECKSUM], &body].concat(), 0).at(&self.folder)
    }

    /// Notes a command that is about to be sent, and gives the one that was pending.
    pub fn intend(&mut self, command: &pb::Command) -> Result<Option<pb::Command>, Error> {
        let earlier = self.turn.pending.replace(command.clone());
        self.save()?;
        // In these cases the older note, which a power cut could bring back, would disown this command's entry.
        if self.turn.refused || command.blind || earlier.as_ref().is_some_and(|earlier| earlier != command) {
            self.file.sync_data().at(&self.folder)?;
        }
        Ok(earlier)
    }

    /// Starts the seat afresh from the entry that opened it.
    pub fn begin(&mut self, entry: &Entry) -> Result<(), Error> {
        self.advance(entry);
        self.save()
    }

    /// Takes the next commitment from the seat's latest entry, the only place that one ever comes from.
    pub fn advance(&mut self, entry: &Entry) {
        let turn = &mut self.turn;
        (turn.counter, turn.latest, turn.pending) = (entry.header.counter.saturating_add(1), entry.index(), None);
        (turn.commitment, turn.refused) = (entry.header.next_commitment.clone(), false);
        entry.leaf()[..].clone_into(&mut turn.unconfirmed);
    }

    /// Notes what the entry at `index` must be, for every later audit.
    pub fn record(&mut self, index: u64, leaf: Hash) {
        self.unrecorded.extend(index.to_be_bytes().into_iter().chain(leaf));
    }

    /// Notes the command that a blind entry must turn out to hold.
    pub fn record_blind(&self, index: u64, command: &pb::Command) -> Result<(), Error> {
        append(&self.folder.join("blind"), &[&index.to_be_bytes()[..], &digest(command)].concat())
    }

    /// Takes a checkpoint that holds the seat's latest entry.
    pub async fn confirm(&mut self, client: &Client) -> Result<(), Error> {
        let leaf = Hash::try_from(&self.turn.unconfirmed[..]).ok().map(|leaf| (self.turn.latest, leaf));
        self.flush()?;
        client.checkpoint_with(leaf.as_slice()).await?;
        self.turn.unconfirmed.clear();
        self.save()
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if !self.unrecorded.is_empty() {
            append(&self.folder.join("sent"), &std::mem::take(&mut self.unrecorded))?;
        }
        self.save()
    }
}

fn append(path: &Path, records: &[u8]) -> Result<(), Error> {
    let file = files::open(path)?;
    let whole_records = file.metadata().at(path)?.len() / SENT_RECORD as u64;
    file.write_all_at(records, whole_records * SENT_RECORD as u64).at(path)
}

impl Drop for TurnFile {
    fn drop(&mut self) {
        // Whatever is not kept here is recovered from the seat's latest entry.
        let _ = self.flush();
    }
}

/// The leaf that each entry from this device had when the server answered. A power cut may have lost the last few, or
/// left zeros at either end of one: a sector ends at a multiple of eight bytes. Entry 0 is never among them.
pub(crate) fn sent(folder: &Path) -> Result<BTreeMap<u64, Hash>, Error> {
    records(&folder.join("sent"))
}

/// The [`digest`] of each blind command from this device.
pub(crate) fn blind(folder: &Path) -> Result<BTreeMap<u64, Hash>, Error> {
    records(&folder.join("blind"))
}

pub(crate) fn digest(command: &pb::Command) -> Hash {
    sha256(&command.encode_to_vec())
}

fn records(path: &Path) -> Result<BTreeMap<u64, Hash>, Error> {
    let bytes = files::read(path)?.unwrap_or_default();
    let record = |record: &[u8; SENT_RECORD]| Some((u64::from_be_bytes(*record.first_chunk()?), *record.last_chunk()?));
    Ok(bytes
        .as_chunks()
        .0
        .iter()
        .filter_map(record)
        .filter(|(index, leaf): &(u64, Hash)| *index > 0 && !leaf.ends_with(&[0; 8]))
        .collect())
}
