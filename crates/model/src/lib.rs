//! The types that every layer shares: what a log said, the set-up it came from, and what to do about it.

mod action;
mod cause;
mod change;
pub mod command;
mod environment;
mod event;
mod finding;
mod log;
pub mod machine;
mod order;
pub mod path;
mod remedy;
mod rule;
mod source_change;
mod version;
pub mod words;

pub use action::Action;
pub use cause::*;
pub use change::*;
pub use command::Command;
pub use environment::*;
pub use event::*;
pub use finding::{Confidence, Evidence, Finding, Fix};
pub use log::*;
pub use order::Order;
pub use remedy::*;
pub use rule::*;
pub use source_change::*;
pub use version::{Constraint, Version};
