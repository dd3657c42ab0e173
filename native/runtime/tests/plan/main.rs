//! The planner's decisions, for devices that are only described.

mod case;
mod launches;
mod pieces;
mod ranges;
#[path = "../seeded/mod.rs"]
mod seeded;
mod ways;
