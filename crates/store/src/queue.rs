//! Appends that wait for the next batch.

use std::collections::HashMap;
use std::mem;

use crate::{Append, Error, Receipt, StreamId, journal};

/// The most that a record's two parts may hold together.
pub const MAX_RECORD_BYTES: usize = 16 << 20;

/// The most that may wait for the disk, past which an append fails with [`Error::Busy`]. A bulk load awaits a
/// receipt every few megabytes.
pub const MAX_QUEUED_BYTES: usize = 32 << 20;

/// Appends that are written and synced together.
pub(crate) struct Batch {
    pub appends: Vec<Append>,
    pub receipt: Receipt,
}

pub(crate) struct Queue {
    /// Each stream's length once all that is queued or being written is durable.
    next: HashMap<StreamId, u64>,
    waiting: Option<Batch>,
    bytes: usize,
    pub closed: bool,
}

impl Queue {
    pub fn new(lengths: impl Iterator<Item = (StreamId, u64)>) -> Self {
        Self { next: lengths.collect(), waiting: None, bytes: 0, closed: false }
    }

    pub fn push(&mut self, append: Append) -> Result<Receipt, Error> {
        if self.closed {
            return Err(Error::Closed);
        }
        if append.record.size() > MAX_RECORD_BYTES {
            return Err(Error::TooLarge { bytes: append.record.size(), limit: MAX_RECORD_BYTES });
        }
        let expected = self.next.get(&append.stream).copied().unwrap_or(0);
        if append.index != expected {
            return Err(Error::OutOfOrder { index: append.index, expected });
        }
        let bytes = self.bytes + journal::encoded_len(&append);
        if bytes > MAX_QUEUED_BYTES {
            return Err(Error::Busy);
        }
        self.bytes = bytes;
        self.next.insert(append.stream, expected + 1);
        let batch = self.waiting.get_or_insert_with(|| Batch { appends: Vec::new(), receipt: Receipt::pending() });
        batch.appends.push(append);
        Ok(batch.receipt.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_none()
    }

    pub fn take(&mut self) -> Option<Batch> {
        self.bytes = 0;
        mem::take(&mut self.waiting)
    }

    /// Fails `batch` and all that queued behind it, which may have been decided on top of it.
    pub fn fail(&mut self, batch: Batch, error: &Error) {
        // Latest first: each stream ends at its lowest failed index, and a writer that watches only its latest
        // receipt never sees that one pending while an earlier one has failed.
        for batch in self.take().into_iter().chain([batch]) {
            self.next.extend(batch.appends.iter().rev().map(|append| (append.stream, append.index)));
            batch.receipt.settle(Err(error.clone()));
        }
    }
}
