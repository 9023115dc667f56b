//! The seams through which a benchmark or a simulator changes the world under the store.

use std::fs::File;

use crate::{JournalFile, Table};

/// Takes the folder's journal file and gives what the store should use for it.
pub type WrapJournal = Box<dyn FnOnce(File) -> Box<dyn JournalFile> + Send + Sync>;

/// How to open a store. A server uses the defaults.
pub struct Options {
    /// Wraps or replaces the journal's file.
    pub journal: Option<WrapJournal>,
    /// Stands in for sled.
    pub table: Option<Box<dyn Table>>,
    /// With `false` the store starts no thread, and nothing is written until [`Store::step`](crate::Store::step).
    pub threads: bool,
    /// How many bytes gather in memory before sled is given them. If sled lags, memory keeps up to 16 times this.
    pub gather_bytes: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { journal: None, table: None, threads: true, gather_bytes: 2 << 20 }
    }
}
