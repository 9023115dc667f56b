//! Reads batches in order and checks each one.

use std::ops::Range;

use super::Journal;
use super::format::{Frame, HEADER_LEN, Header};
use crate::error::{At, Error};

const READ_AHEAD: usize = 128 << 10;

pub(crate) struct Reader<'a> {
    journal: &'a Journal,
    /// Where the next batch starts.
    pub offset: u64,
    end: u64,
    buffer: Vec<u8>,
    buffered_from: u64,
}

impl<'a> Reader<'a> {
    pub fn new(journal: &'a Journal, range: Range<u64>) -> Self {
        Self { journal, offset: range.start, end: range.end, buffer: Vec::new(), buffered_from: range.start }
    }

    /// The next batch, or `None` where no whole one starts.
    pub fn next_whole(&mut self) -> Result<Option<Frame<'_>>, Error> {
        let offset = self.offset;
        let Some(header) = self.fill(HEADER_LEN)?.and_then(|at| Header::decode(&self.buffer[at], offset)) else {
            return Ok(None);
        };
        let Some(at) = self.fill(HEADER_LEN + header.body_len)? else { return Ok(None) };
        let body = &self.buffer[at][HEADER_LEN..];
        if crc32fast::hash(body) != header.checksum {
            return Ok(None);
        }
        self.offset = header.end();
        Ok(Some(Frame { header, body }))
    }

    /// The next batch, where one is known to have been synced.
    pub fn next_synced(&mut self) -> Result<Frame<'_>, Error> {
        let (journal, offset) = (self.journal, self.offset);
        self.next_whole()?.ok_or_else(|| journal.damaged(offset, "a synced batch fails its checksum"))
    }

    /// Where the next `len` bytes are in the buffer, unless the range ends before them.
    fn fill(&mut self, len: usize) -> Result<Option<Range<usize>>, Error> {
        let left = self.end.saturating_sub(self.offset);
        if len as u64 > left {
            return Ok(None);
        }
        let start = (self.offset - self.buffered_from) as usize;
        if start + len <= self.buffer.len() {
            return Ok(Some(start..start + len));
        }
        self.buffer.resize(left.min(len.max(READ_AHEAD) as u64) as usize, 0);
        self.journal.file.read_at(&mut self.buffer, self.offset).at(&self.journal.path)?;
        self.buffered_from = self.offset;
        Ok(Some(0..len))
    }
}

/// The first offset in `range` at which a batch's header stands.
pub(crate) fn find_header(journal: &Journal, range: Range<u64>) -> Result<Option<u64>, Error> {
    let mut reader = Reader::new(journal, range);
    while let Some(at) = reader.fill(HEADER_LEN)? {
        if Header::decode(&reader.buffer[at], reader.offset).is_some() {
            return Ok(Some(reader.offset));
        }
        reader.offset += 1;
    }
    Ok(None)
}
