//! The engine of the web page. Its worker writes a file's bytes at [`buffer::room`], calls [`explain`], and reads JSON
//! back.

#![allow(unsafe_code)] // For the exported names; no pointer is followed here.

mod buffer;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use anyhow::ensure;
use buffer::BUFFER;
use buildwhy_explain::input::{self, Contents};
use buildwhy_explain::pack::{self, excerpt::Gap};
use buildwhy_log::Scanner;
use buildwhy_model::words::shorten;
use buildwhy_project::world::World;
use buildwhy_report::{Page, Report, markdown, safe};
use serde_json::{Value, json};

/// The text is kept, to show the lines around the evidence.
const MAX_TEXT: usize = 512 << 20;
const LINES_AROUND: u64 = 8;
const LONGEST_LINE: usize = 2000;

/// Replaces the buffer's contents with the answer, and returns its length.
#[unsafe(no_mangle)]
pub extern "C" fn explain() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let answer = answer(buffer).unwrap_or_else(|error| json!({"error": format!("{error:#}")}));
        *buffer = answer.to_string().into_bytes();
        buffer.len()
    })
}

fn answer(mut bytes: &[u8]) -> anyhow::Result<Value> {
    let mut text = Vec::new();
    let contents = input::read(&mut bytes, &mut |source| {
        source.take((MAX_TEXT + 1 - text.len()) as u64).read_to_end(&mut text).map(drop)
    })?;
    ensure!(text.len() <= MAX_TEXT, "it unpacks to more than {} MB; the buildwhy program can read it", MAX_TEXT >> 20);
    let (report, lines) = match contents {
        Contents::Pack(stored) => {
            let report = pack::explain(&stored, false, Scanner::new());
            let lines = lines_around(&report, stored.log.as_bytes(), &stored.manifest.gaps);
            (report, lines)
        }
        Contents::Log => {
            if let Some(encoding) = buildwhy_log::detect_utf16(&text) {
                text = encoding.decode(&text).0.into_owned().into_bytes();
            }
            let report = buildwhy_explain::report(&buildwhy_log::scan(&text), &World::Empty);
            let lines = lines_around(&report, &text, &[]);
            (report, lines)
        }
    };
    let titles: Vec<_> = report.findings.iter().map(|finding| finding.cause.title()).collect();
    let headlines: Vec<_> = report.findings.iter().map(|finding| finding.headline()).collect();
    let reply = markdown::render(&Page::of(&report));
    Ok(json!({"report": report, "titles": titles, "headlines": headlines, "lines": lines, "markdown": reply}))
}

/// By their numbers in the original log.
fn lines_around(report: &Report, text: &[u8], gaps: &[Gap]) -> BTreeMap<u64, String> {
    let evidence = report.findings.iter().flat_map(|finding| &finding.evidence);
    let quoted: BTreeSet<u64> = evidence.filter(|quote| quote.is_from_log()).filter_map(|quote| quote.line).collect();
    let (mut gaps, mut number, mut lines) = (gaps.iter().peekable(), 0, BTreeMap::new());
    for (stored, line) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        number += gaps.next_if(|gap| gap.line == stored).map_or(1, |gap| gap.left_out);
        if quoted.range(number.saturating_sub(LINES_AROUND)..=number + LINES_AROUND).next().is_some() {
            let line = pack::excerpt::plain(line);
            lines.insert(number, shorten(&safe::line(line.trim_end()), LONGEST_LINE));
        }
    }
    lines
}
