//! What is known without a disk: each stream's length, and the durable records and caches that sled has yet to take.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::{Bound, Range};

use bytes::Bytes;

use crate::journal::{FIRST_BATCH, Frame, Position};
use crate::record::Page;
use crate::{Record, StreamId};

/// One record in this many has its batch's offset remembered, for reading from the journal.
const SIGNPOST_EVERY: u64 = 256;

/// New cache values are dropped while this much waits for sled.
const MAX_CACHE_BYTES: u64 = 64 << 20;

/// About what memory spends on keeping track of one record or cache value.
const OVERHEAD: u64 = 96;

#[derive(Default)]
struct Stream {
    len: u64,
    /// The last records, with no gap.
    recent: VecDeque<Record>,
    signposts: Vec<u64>,
}

pub(crate) struct Memory {
    streams: HashMap<StreamId, Stream>,
    /// The batch offset and the stream of every recent record, oldest first.
    arrivals: VecDeque<(u64, StreamId)>,
    /// The most of the journal's end that is held.
    pub window: u64,
    caches: BTreeMap<Vec<u8>, Bytes>,
    cache_bytes: u64,
    /// The end of the last durable batch.
    pub tip: Position,
    /// sled has every batch before this offset.
    shelved: u64,
    pub closed: bool,
}

/// The part of a stream that has left memory.
pub(crate) struct Older {
    /// It ends before this index.
    pub end: u64,
    /// The wanted record is in these bytes of the journal.
    pub journal: Range<u64>,
}

impl Memory {
    pub fn new(window: u64) -> Self {
        Self {
            streams: HashMap::new(),
            arrivals: VecDeque::new(),
            window,
            caches: BTreeMap::new(),
            cache_bytes: 0,
            tip: Position::START,
            shelved: FIRST_BATCH,
            closed: false,
        }
    }

    /// Counts a durable batch, and holds its records if given the `buffer` that its body is in. Once one batch is
    /// held, all later ones must be. `None` means that the batch does not continue its streams.
    pub fn admit(&mut self, frame: Frame, buffer: Option<&Bytes>) -> Option<()> {
        let offset = frame.header.offset;
        for record in frame.records() {
            let (id, index, record) = record?;
            let stream = self.streams.entry(id).or_default();
            if index != stream.len {
                return None;
            }
            stream.len += 1;
            if index % SIGNPOST_EVERY == 0 {
                stream.signposts.push(offset);
            }
            if let Some(buffer) = buffer {
                stream.recent.push_back(record.share(buffer));
                self.arrivals.push_back((offset, id));
            }
        }
        self.tip = self.tip.after(frame.header);
        self.release_before(self.tip.offset.saturating_sub(self.window));
        Some(())
    }

    pub fn set_shelved(&mut self, offset: u64) {
        self.shelved = offset;
        self.release_before(offset);
    }

    fn release_before(&mut self, offset: u64) {
        while let Some((_, id)) = self.arrivals.pop_front_if(|(batch, _)| *batch < offset) {
            let recent = &mut self.streams.get_mut(&id).expect("streams are never removed").recent;
            recent.pop_front();
            if recent.len() <= recent.capacity() / 4 {
                recent.shrink_to(recent.len() * 2);
            }
        }
    }

    /// How many bytes sled has yet to take.
    pub fn backlog(&self) -> u64 {
        self.tip.offset - self.shelved + self.cache_bytes
    }

    pub fn len(&self, stream: StreamId) -> u64 {
        self.streams.get(&stream).map_or(0, |stream| stream.len)
    }

    pub fn lengths(&self) -> impl Iterator<Item = (StreamId, u64)> {
        self.streams.iter().map(|(&id, stream)| (id, stream.len))
    }

    /// Finishes `page`, unless the record that it needs next has left memory.
    pub fn read(&self, stream: StreamId, page: &mut Page) -> Option<Older> {
        let stream = self.streams.get(&stream)?;
        let end = stream.len - stream.recent.len() as u64;
        if let Some(index) = page.wants_below(end) {
            return Some(Older { end, journal: stream.signposts[(index / SIGNPOST_EVERY) as usize]..self.tip.offset });
        }
        while let Some(index) = page.wants_below(stream.len) {
            page.push(stream.recent[(index - end) as usize].clone());
        }
        None
    }

    pub fn put_cache(&mut self, key: Vec<u8>, value: Bytes) {
        self.remove_cache(&key);
        if self.cache_bytes < MAX_CACHE_BYTES {
            self.cache_bytes += cache_cost(&key, &value);
            self.caches.insert(key, value);
        }
    }

    pub fn cache_floor(&self, low: &[u8], high: &[u8]) -> Option<(Vec<u8>, Bytes)> {
        let (key, value) = self.caches.range::<[u8], _>((Bound::Included(low), Bound::Included(high))).next_back()?;
        Some((key.clone(), value.clone()))
    }

    pub fn caches(&self) -> Vec<(Vec<u8>, Bytes)> {
        self.caches.iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Lets go of values that sled has taken, except where one has been replaced since.
    pub fn release_caches(&mut self, taken: &[(Vec<u8>, Bytes)]) {
        for (key, value) in taken {
            if self.caches.get(key).is_some_and(|held| std::ptr::eq::<[u8]>(&**held, &**value)) {
                self.remove_cache(key);
            }
        }
    }

    pub fn clear_caches(&mut self) {
        self.caches.clear();
        self.cache_bytes = 0;
    }

    fn remove_cache(&mut self, key: &[u8]) {
        if let Some(value) = self.caches.remove(key) {
            self.cache_bytes -= cache_cost(key, &value);
        }
    }
}

fn cache_cost(key: &[u8], value: &[u8]) -> u64 {
    (key.len() + value.len()) as u64 + OVERHEAD
}
