//! Adds batches to the journal, and takes back one that failed.

use std::io;

use bytes::Bytes;

use super::Journal;
use super::format::{HEADER_LEN, Header, SEAL_AT, encode_batch, encode_seal};
use crate::Append;
use crate::error::{At, Error};

/// The file grows by an eighth, up to this many zeros, so that most syncs have no new size to record.
pub(super) const MAX_GROWTH: u64 = 256 << 10;

pub(crate) struct Writer {
    /// The end of the last synced batch.
    end: u64,
    /// The file's size. All between `end` and here is zeros.
    size: u64,
    /// A failed batch may still lie past `end`.
    dirty: bool,
}

impl Writer {
    pub(super) fn new(end: u64, size: u64) -> Self {
        Self { end, size, dirty: false }
    }

    /// Writes and syncs one batch, and returns its header and body.
    pub fn commit(&mut self, journal: &Journal, appends: &[Append]) -> Result<(Header, Bytes), Error> {
        // Until a failed batch is cut off, a restart could find it whole. So nobody is told that it was not written.
        let in_doubt = |error: io::Error| Error::InDoubt { path: journal.path.clone(), message: error.to_string() };
        self.roll_back(journal).map_err(in_doubt)?;
        let (header, bytes) = encode_batch(appends, self.end);
        if let Err(error) = self.write(journal, &bytes) {
            self.dirty = true;
            self.roll_back(journal).map_err(in_doubt)?;
            return Err(error).at(&journal.path);
        }
        self.end = header.end();
        Ok((header, Bytes::from(bytes).slice(HEADER_LEN..)))
    }

    /// Records that all batches so far are whole, so that a later fault in one is damage and never a torn write.
    pub fn seal(&mut self, journal: &Journal) -> Result<(), Error> {
        self.roll_back(journal)
            .and_then(|()| journal.file.write_at(&encode_seal(self.end), SEAL_AT))
            .and_then(|()| journal.file.sync())
            .at(&journal.path)
    }

    fn write(&mut self, journal: &Journal, batch: &[u8]) -> io::Result<()> {
        journal.file.write_at(batch, self.end)?;
        let end = self.end + batch.len() as u64;
        if end > self.size {
            let growth = (end / 8).min(MAX_GROWTH);
            journal.file.write_at(&vec![0; growth as usize], end)?;
            self.size = end + growth;
        }
        journal.file.sync()
    }

    /// After a failed sync the kernel may call pages clean that it never wrote, so trying it again proves nothing.
    /// Cutting the file drops them.
    fn roll_back(&mut self, journal: &Journal) -> io::Result<()> {
        if self.dirty {
            journal.file.set_len(self.end)?;
            journal.file.sync()?;
            *self = Self::new(self.end, self.end);
        }
        Ok(())
    }
}
