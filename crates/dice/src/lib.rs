//! Seeded dice, dice notation and exact odds. Nothing here touches a disk, a clock or the system's entropy.

mod expression;
pub mod luck;
mod notation;
mod odds;
mod pool;
mod roll;
mod seeded;

pub use expression::Expression;
pub use notation::NotationError;
pub use odds::{Distribution, Outcome, Probability, TooLarge};
pub use roll::{Die, Rolled, RolledDie, RolledTerm};
pub use seeded::SeededDice;
