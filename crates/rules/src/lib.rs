//! The rules. Nothing here touches a disk, a clock or the network, so the server and every auditor get one answer.
//!
//! [`decide`] checks a command against a [`Scene`] and gives a [`Plan`] or a [`Refusal`]. Only a plan gets dice, and a
//! plan cannot fail, so no refusal depends on a die. Its events go to [`Campaign::apply`], the one way that state moves.

mod campaign;
mod character;
pub mod correction;
mod decide;
pub mod glance;
mod limits;
pub mod names;
pub mod pages;
mod refusal;
mod rolling;
mod scene;
mod stakes;
mod story;
mod system;
pub mod tables;
pub mod time;
mod turn;
pub mod words;

mod demons;
mod fellhold;
mod ffa2;
mod magic_user;
mod theurgy;

pub use campaign::{Actor, Campaign, FIXES, MemberId, REVISION, SeatId, UNDO_REACH};
pub use character::money;
pub use decide::{Decision, Plan, Played, decide};
pub use limits::MAX_COMMAND_BYTES;
pub use refusal::{Cause, Refusal};
pub use rolling::{Dice, Reading, Request, TableDice};
pub use scene::{Cited, History, Scene};
pub use stakes::Stakes;
pub use system::SystemId;
pub use turn::Turn;

/// A rule's id, such as `"DOL-15"`. `docs/rules/` explains each.
pub type Rule = &'static str;
