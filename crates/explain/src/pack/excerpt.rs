//! Cuts a large log down to the lines that its findings rest on, and keeps their numbers.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

pub use buildwhy_archive::pack::Gap;
use buildwhy_archive::pack::MAX_LINES_LEFT_OUT;
use buildwhy_log::{Scanner, decode_line};
use buildwhy_model::{Finding, Log};

const KIB: u64 = 1024;
/// A log up to this size is kept whole.
const WHOLE: u64 = 2048 * KIB;
const HEAD: u64 = 192 * KIB;
const TAIL: u64 = 192 * KIB;
/// The bytes that each ring of lines around the errors may take.
const RING: u64 = 400 * KIB;
const MAX_LINE: u64 = 256 * KIB;

/// The lines within some distance of others, as far as a budget allows.
struct Ring<'a> {
    centres: &'a BTreeSet<u64>,
    distance: u64,
    budget: u64,
}

impl Ring<'_> {
    fn takes(&mut self, number: u64, size: u64) -> bool {
        let near = number.saturating_sub(self.distance)..=number + self.distance;
        let takes = size <= self.budget && self.centres.range(near).next().is_some();
        self.budget -= if takes { size } else { 0 };
        takes
    }
}

/// The text to store, without terminal escapes.
pub fn take(mut file: impl Read + Seek, log: &Log, findings: &[Finding]) -> io::Result<(String, Vec<Gap>)> {
    let size = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let evidence = findings.iter().flat_map(|finding| &finding.evidence);
    let quoted = evidence.filter(|evidence| evidence.is_from_log()).filter_map(|quote| quote.line).collect();
    let verdicts = log.steps.iter().filter_map(|step| Some(step.verdict.as_ref()?.0));
    let events = log.entries.iter().map(|entry| entry.line).chain(verdicts).collect();
    let mut rings = [(&quoted, 2), (&events, 2), (&quoted, 40), (&events, 40)].map(|(centres, distance)| Ring {
        centres,
        distance,
        budget: RING,
    });
    let mut folder_budget = HEAD;

    let (mut reader, mut line) = (BufReader::with_capacity(64 * KIB as usize, file), Vec::new());
    let (mut text, mut gaps) = (String::new(), Vec::<Gap>::new());
    let (mut offset, mut stored, mut left_out) = (0, 0, 0);
    for number in 1.. {
        let length = read_line(&mut reader, &mut line, if size <= WHOLE { WHOLE } else { MAX_LINE })?;
        let cost = line.len() as u64;
        let mut is_kept = size <= WHOLE || offset < HEAD || offset + length + TAIL > size;
        is_kept = is_kept || rings.iter_mut().any(|ring| ring.takes(number, cost));
        if !is_kept && cost <= folder_budget && changes_folder(&line) {
            (is_kept, folder_budget) = (true, folder_budget - cost);
        }
        offset += length;
        if !is_kept {
            left_out += 1;
            continue;
        }
        if left_out > 0 {
            stored += 1;
            text += &format!("[lines left out of this pack: {left_out}]\n");
            gaps.push(Gap { line: stored, left_out: std::mem::take(&mut left_out) });
        }
        if length == 0 {
            break;
        }
        stored += 1;
        let bare = line.strip_suffix(b"\n").unwrap_or(&line);
        text += &plain(bare);
        text.push('\n');
    }
    let mut room = MAX_LINES_LEFT_OUT;
    for gap in &mut gaps {
        gap.left_out = gap.left_out.min(room);
        room -= gap.left_out;
    }
    Ok((text, gaps))
}

/// A line as text, without terminal escapes.
pub fn plain(line: &[u8]) -> String {
    anstream::adapter::strip_str(&decode_line(line)).collect()
}

/// Reads one line, and returns its whole length. A longer one than `limit` is cut between words,
/// since half of a secret would not be recognised.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>, limit: u64) -> io::Result<u64> {
    line.clear();
    let mut length = reader.by_ref().take(limit).read_until(b'\n', line)? as u64;
    if length == limit && !line.ends_with(b"\n") {
        length += reader.skip_until(b'\n')? as u64;
        line.truncate(line.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0));
    }
    Ok(length)
}

/// Make's and Ninja's "Entering directory", in any language: the tool's name, and a quoted absolute path.
fn changes_folder(line: &[u8]) -> bool {
    let is_tool = ["make", "gmake", "ninja: "].iter().any(|tool| line.starts_with(tool.as_bytes()));
    is_tool && line.contains(&b'/') && !line.contains(&b'*')
}

/// Scans stored text, with an empty line for each that was left out.
pub fn feed(scanner: &mut Scanner, text: &str, gaps: &[Gap]) {
    static EMPTY_LINES: [u8; 4096] = [b'\n'; 4096];
    let mut gaps = gaps.iter().peekable();
    let (mut fed, mut end) = (0, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        end += line.len();
        let Some(gap) = gaps.next_if(|gap| gap.line == number) else { continue };
        scanner.feed(&text.as_bytes()[fed..end - line.len()]);
        fed = end;
        for done in (0..gap.left_out as usize).step_by(EMPTY_LINES.len()) {
            scanner.feed(&EMPTY_LINES[..EMPTY_LINES.len().min(gap.left_out as usize - done)]);
        }
    }
    scanner.feed(&text.as_bytes()[fed..]);
}
