//! A client for Domesday that checks what the server says.
//!
//! A [`Home`] holds a device's seats. A [`Client`] reads one campaign and keeps its latest signed checkpoint, so that
//! any change to history shows. A [`Seat`] gives commands with verified dice. A [`LocalCopy`] is the whole ledger on
//! this machine, replayed.

mod address;
mod checkpoint;
mod client;
mod connection;
mod copy;
mod enrol;
mod error;
mod files;
mod home;
mod link;
mod moving;
mod seat;
mod turn;
mod update;
mod watch;

pub use address::{Address, Pin};
pub use checkpoint::Signed;
pub use client::Client;
pub use copy::LocalCopy;
pub use error::Error;
pub use home::{Home, Host, Membership};
pub use link::Link;
pub use seat::{Notice, Outcome, Seat};
pub use watch::Watcher;
