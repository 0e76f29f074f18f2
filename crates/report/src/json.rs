//! JSON that is safe to print.

use std::fmt::Write;

use serde::Serialize;

use crate::safe;

pub fn render(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(printable(serde_json::to_string_pretty(value)? + "\n"))
}

/// Escapes whatever could steer a terminal or a CI runner, so that a program loses nothing.
pub(crate) fn printable(json: String) -> String {
    const BLOCK: usize = 64;
    let mut escaped = String::new();
    let mut copied = 0;
    // serde_json has already escaped the characters below the space.
    let is_start = |byte: u8| (byte == b'#') | (byte == 0x7F) | (byte >= 0xC0);
    // Whole blocks are tested without branching, so that the compiler can vectorise it.
    let blocks = json.as_bytes().chunks(BLOCK).zip((0..).step_by(BLOCK));
    let blocks = blocks.filter(|(block, _)| block.iter().fold(false, |any, byte| any | is_start(*byte)));
    let starts = blocks.flat_map(|(block, start)| (start..).zip(block)).filter(|(_, byte)| is_start(**byte));
    let characters = starts.filter_map(|(at, _)| Some((at, json[at..].chars().next()?)));
    for (at, c) in characters.filter(|&(_, c)| c == '#' || safe::is_steering(c)) {
        if c != '#' || json[at..].starts_with("##[") || json[at..].starts_with("##vso[") {
            let _ = write!(escaped, "{}\\u{:04x}", &json[copied..at], u32::from(c));
            copied = at + c.len_utf8();
        }
    }
    if copied == 0 {
        return json;
    }
    escaped + &json[copied..]
}
