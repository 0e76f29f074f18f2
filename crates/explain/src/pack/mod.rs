//! A failure and its evidence in one zip, to be explained on another machine. See docs/pack.md.

pub mod excerpt;
pub mod redact;
mod replay;

pub use buildwhy_archive::pack::{Manifest, Member, Pack, VERSION, write};
pub use replay::{diagnose, explain, keep_counts};
