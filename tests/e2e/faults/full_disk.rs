//! A disk with no room left.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use domesday_store::JournalFile;

use crate::harness::{Local, Person};

/// While it is full, half of each write lands.
struct Cramped(File, Arc<AtomicBool>);

impl JournalFile for Cramped {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.0.read_at(buffer, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        if self.1.load(Relaxed) {
            self.0.write_at(&bytes[..bytes.len() / 2], offset).and(Err(ErrorKind::StorageFull.into()))
        } else {
            self.0.write_at(bytes, offset)
        }
    }

    fn sync(&self) -> io::Result<()> {
        self.0.sync()
    }

    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn set_len(&self, size: u64) -> io::Result<()> {
        self.0.set_len(size)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn writes_are_refused_by_name_reads_go_on_and_play_resumes() {
    let full = Arc::new(AtomicBool::new(false));
    let switch = Arc::clone(&full);
    let local =
        Local::with(|config| config.store.journal = Some(Box::new(|file| Box::new(Cramped(file, switch))))).await;
    let gm = Person { home: local.home("GM").path().to_owned() };
    gm.ok("campaign create 'Salt Marsh'");
    gm.ok("character create Morwen --system demons");
    let reads = || ["log", "sheet Morwen", "verify --json"].map(|line| gm.ok(line));
    let before = reads();

    full.store(true, Relaxed);
    for line in ["roll d6", "damage Morwen 1", "campaign create Fen"] {
        assert!(gm.fails(line).contains("the server's disk is full"), "{line}");
    }
    assert_eq!(reads(), before);
    gm.ok("backup elsewhere");

    full.store(false, Relaxed);
    assert_eq!(gm.json("roll d8")["index"], 2);
    gm.ok("verify");
}
