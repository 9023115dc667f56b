//! Seeded dice, dice notation and exact odds. Nothing here touches a disk, a clock or the system's entropy.

mod seeded;

pub use seeded::SeededDice;
