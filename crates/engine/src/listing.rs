//! Pages of entries. A page is a range of indexes, so entries that arrive later never shift it.

use domesday_ledger::{Archive, Entry, Filter};
use domesday_schema::pb;
use prost::Message;

use crate::{Error, Reader};

/// A filter looks at no more entries than this for one page, so that no call runs long.
const SCAN: u64 = 50_000;
/// Going backwards, entries are read this many at a time.
const STEP: u64 = 64;

/// Some entries, and where to go on from.
#[derive(Default)]
pub struct Page {
    /// The entries, in the order asked for.
    pub entries: Vec<pb::Entry>,
    /// The index that the next page starts at, unless this is the last.
    pub next: Option<u64>,
}

impl Reader<'_> {
    /// Up to `count` entries that the filter admits, from `start` forwards or backwards. The page ends once it
    /// weighs `max_bytes`.
    pub fn list(
        &self,
        start: Option<u64>,
        newest_first: bool,
        count: usize,
        filter: &Filter,
        max_bytes: usize,
    ) -> Result<Page, Error> {
        let last = self.ledger().size() - 1;
        let first = if newest_first { start.unwrap_or(last).min(last) } else { start.unwrap_or(0) };
        let mut page = Page { entries: Vec::new(), next: (first <= last).then_some(first) };
        let mut bytes = 0;
        while let Some(next) = page.next.filter(|next| next.abs_diff(first) < SCAN) {
            let wanted = if filter.is_open() { (count - page.entries.len()) as u64 } else { SCAN };
            for (index, stored) in if newest_first {
                self.back_from(next)?
            } else {
                (next..).zip(self.entries(next..next + wanted)?).collect()
            } {
                if page.entries.len() == count || bytes >= max_bytes {
                    return Ok(page);
                }
                page.next = if newest_first { index.checked_sub(1) } else { (index < last).then_some(index + 1) };
                if filter.is_open() || filter.admits(&Entry::read(index, stored.clone())?, self.campaign()) {
                    bytes += stored.encoded_len();
                    page.entries.push(stored);
                }
            }
            if page.entries.len() == count || bytes >= max_bytes {
                break;
            }
        }
        Ok(page)
    }

    /// Entry `last` and some before it, newest first.
    fn back_from(&self, last: u64) -> Result<Vec<(u64, pb::Entry)>, Error> {
        let mut start = (last + 1).saturating_sub(STEP);
        loop {
            let mut entries: Vec<_> = (start..).zip(self.entries(start..last + 1)?).collect();
            start += entries.len().max(1) as u64;
            if start > last {
                entries.reverse();
                return Ok(entries);
            }
        }
    }
}
