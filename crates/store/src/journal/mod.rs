//! The append-only file of checksummed batches, which is the truth about every stream.

mod file;
mod format;
mod reader;
mod recovery;
mod writer;

use std::path::PathBuf;

pub use file::JournalFile;
pub(crate) use format::{FIRST_BATCH, Frame, Position, encoded_len, first_page};
pub(crate) use reader::{Reader, find_header};
pub(crate) use recovery::recover;
pub(crate) use writer::Writer;

use crate::Error;

/// The journal's file, shared by its one writer and any number of readers.
pub(crate) struct Journal {
    pub file: Box<dyn JournalFile>,
    pub path: PathBuf,
}

impl Journal {
    pub fn damaged(&self, offset: u64, problem: &'static str) -> Error {
        Error::Damaged { path: self.path.clone(), offset, problem }
    }
}
