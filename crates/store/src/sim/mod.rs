//! A seeded disk that fails as real ones do, under the real store.
//!
//! ```
//! use domesday_store::{Store, sim::Disk};
//!
//! let (folder, disk) = (tempfile::tempdir().unwrap(), Disk::new(7));
//! let store = Store::open(folder.path(), disk.options()).unwrap();
//! // Append, and call `store.step()` to commit.
//! disk.power_cut();
//! drop(store);
//! let store = Store::open(folder.path(), disk.options()).unwrap();
//! ```
//!
//! The journal and sled are simulated. The lock, the format and the secrets stay in a real folder, one for each disk.

mod file;
mod table;

use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::Options;

/// A machine's disk, which outlives the stores that are opened on it.
#[derive(Clone)]
pub struct Disk(Arc<Mutex<State>>);

/// What goes wrong until it is changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// The chance in 100 that a write, a sync or a cut of the journal fails.
    pub journal_errors: u64,
    /// The chance in 100 that a read or a write of the table fails.
    pub table_errors: u64,
    /// Neither the journal nor the table can grow.
    pub full: bool,
    /// A sync does nothing, which shows whether a test can see a loss.
    pub skip_syncs: bool,
}

struct State {
    chance: Chance,
    faults: Faults,
    /// Counts stops. Handles from before the last one are dead.
    life: u64,
    /// How many more changes to the journal are made before the power fails.
    fuse: Option<u64>,
    file: file::Contents,
    table: table::Contents,
}

struct Chance(ChaCha8Rng);

impl Chance {
    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn percent(&mut self, chance: u64) -> bool {
        chance > 0 && self.0.next_u64() % 100 < chance
    }
}

impl Disk {
    /// An empty disk whose every choice follows from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(State {
            chance: Chance(ChaCha8Rng::seed_from_u64(seed)),
            faults: Faults::default(),
            life: 0,
            fuse: None,
            file: file::Contents::default(),
            table: table::Contents::default(),
        })))
    }

    /// Options for a store on this disk: no threads, and so little gathering that a short run reaches the table.
    pub fn options(&self) -> Options {
        let handle = Handle { disk: self.clone(), life: self.0.lock().life };
        let table = Box::new(handle.clone());
        Options {
            journal: Some(Box::new(|_| Box::new(handle))),
            table: Some(table),
            threads: false,
            gather_bytes: 2048,
        }
    }

    /// Replaces the faults.
    pub fn set_faults(&self, faults: Faults) {
        self.0.lock().faults = faults;
    }

    /// Loses, tears or reorders what was not synced. The open store can no longer reach the disk.
    pub fn power_cut(&self) {
        self.0.lock().power_cut();
    }

    /// Lets `calls` more writes, syncs or cuts of the journal through, and cuts the power in place of the next.
    /// A commit is a write, at times a second that grows the file, and a sync.
    pub fn power_cut_after(&self, calls: u64) {
        self.0.lock().fuse = Some(calls);
    }

    /// Takes back [`Disk::power_cut_after`].
    pub fn cancel_power_cut(&self) {
        self.0.lock().fuse = None;
    }

    /// The worst power cut: nothing that was not synced is left.
    pub fn lose_unsynced(&self) {
        let mut state = self.0.lock();
        state.file.forget_unsynced();
        state.power_cut();
    }

    /// Kills the process. What it wrote to the journal stays in the page cache, synced or not.
    pub fn kill(&self) {
        self.0.lock().kill();
    }

    /// How many power cuts and kills there have been.
    pub fn stops(&self) -> u64 {
        self.0.lock().life
    }

    /// Flips a bit in one of the table's values, or drops one.
    pub fn damage_table(&self) {
        let state = &mut *self.0.lock();
        state.table.damage(&mut state.chance);
    }
}

impl State {
    fn kill(&mut self) {
        self.life += 1;
        self.fuse = None;
        self.table.lose_latest(&mut self.chance);
    }

    fn power_cut(&mut self) {
        self.kill();
        self.file.lose_power(&mut self.chance);
    }
}

/// One process's way to the disk, as both its journal file and its table.
#[derive(Clone)]
struct Handle {
    disk: Disk,
    life: u64,
}

impl Handle {
    fn state(&self) -> io::Result<MutexGuard<'_, State>> {
        Some(self.disk.0.lock()).filter(|state| state.life == self.life).ok_or_else(stopped)
    }
}

fn stopped() -> io::Error {
    io::Error::other("the simulated machine has stopped")
}

fn injected() -> io::Error {
    io::Error::other("a simulated fault")
}
