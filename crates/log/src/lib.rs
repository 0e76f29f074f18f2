//! Turns the bytes of a build log into typed events and failed steps.
//!
//! `scanner` finds lines by their `anchors`; `reader` hands each to the `producers`, which know the
//! wordings, and to the rules of `known` problems; `steps` groups the events, and `standing` decides
//! which of them stopped the build.

#[macro_use]
mod pattern;

mod anchors;
mod flood;
mod glean;
mod known;
mod line;
mod lookback;
mod producers;
mod progress;
mod reader;
mod scanner;
mod standing;
mod start_up;
mod steps;
mod utf16;
mod window;

use buildwhy_model::*;
pub use buildwhy_rules::{BadRules, Rules};
pub use line::decode as decode_line;
pub use scanner::Scanner;
pub use utf16::detect as detect_utf16;

/// Reads a log that is already in memory.
pub fn scan(bytes: &[u8]) -> Log {
    let mut scanner = Scanner::new();
    scanner.feed(bytes);
    scanner.finish()
}
