//! Restores a tool's own lines, where a terminal cut them up or a wrapper ran them together.

use crate::line::{Line, decode, occurrences};
use crate::window::{Raw, Window};

/// Text that was copied from a terminal is never longer than this.
const COPIED_LINES: u64 = 500;
const MAX_PIECES: usize = 8;
const MAX_PARTS: usize = 40;

/// A line that was cut anywhere, even inside a word, as it was written, and how many further lines it takes.
pub fn rejoined(line: &Line, window: &Window) -> Option<(Line, usize)> {
    from_spack(line, window).or_else(|| from_error_list(line)).or_else(|| from_terminal(window))
}

/// Spack numbers the lines that it quotes, and indents the rest of a long one.
fn from_spack(line: &Line, window: &Window) -> Option<(Line, usize)> {
    let numbered = window.raw.trim_ascii_start();
    let numbered = numbered.strip_prefix(b">> ").unwrap_or(numbered);
    let digits = numbered.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 || !numbered[digits..].starts_with(b"    ") {
        return None;
    }
    let margin = window.raw.len() - numbered[digits..].trim_ascii_start().len();
    let is_rest = |raw: &Raw| raw.bytes.len() > margin && raw.bytes[..margin].iter().all(|byte| *byte == b' ');
    let rest: Vec<Raw> = window.raw_ahead().take(MAX_PIECES).take_while(is_rest).collect();
    let whole = rest.iter().fold(line.shown.clone(), |whole, raw| whole + &decode(&raw.bytes[margin..]));
    (!rest.is_empty()).then(|| (Line::of_text(whole, line.number), rest.len()))
}

/// A console breaks lines at its width, which no line then passes.
fn from_terminal(window: &Window) -> Option<(Line, usize)> {
    if window.number > COPIED_LINES {
        return None;
    }
    let columns = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count();
    let nearby = || window.raw_behind().take(MAX_PIECES).chain(window.raw_ahead().take(MAX_PIECES));
    let previous = window.raw_behind().next().map_or(0, |raw| columns(raw.bytes));
    let width = [columns(window.raw), previous].into_iter().find(|width| matches!(width, 79 | 80 | 119 | 120))?;
    // Lines that start alike have a prefix, or are messages of one length.
    let starts_alike = |raw: Raw| raw.bytes.len() > 5 && raw.bytes.get(..5) == window.raw.get(..5);
    if nearby().any(|raw| columns(raw.bytes) > width)
        || window.raw_ahead().take(1).chain(window.raw_behind().take(1)).any(starts_alike)
    {
        return None;
    }
    let mut pieces: Vec<&[u8]> =
        window.raw_behind().take(MAX_PIECES).map(|raw| raw.bytes).take_while(|bytes| columns(bytes) == width).collect();
    pieces.reverse();
    pieces.push(window.raw);
    // A line that is as wide as a console by chance ends as messages do.
    if pieces.iter().any(|piece| columns(piece) == width && matches!(piece.last(), Some(b'\'' | b')' | b']'))) {
        return None;
    }
    let own = pieces.len();
    for raw in window.raw_ahead().take(MAX_PIECES) {
        if pieces.last().is_some_and(|last| columns(last) < width) {
            break;
        }
        if stands_alone(&raw) {
            return None;
        }
        pieces.push(raw.bytes);
    }
    let is_one_line = !pieces.windows(2).any(|pair| opens_a_message(pair[0], pair[1]));
    is_one_line.then(|| (Line::new(&pieces.concat(), window.number), pieces.len() - own))
}

/// Inside a line, these words follow a space or a colon.
fn opens_a_message(before: &[u8], piece: &[u8]) -> bool {
    const OPENINGS: &str = "error: |ERROR: |fatal error: |warning: |nvcc fatal|nvcc error|ptxas |nvlink |CMake Error|\
        configure: |/usr/bin/ld: |collect2: |make: |make[|gmake: |gmake[|ninja: |FAILED: |Traceback (";
    let follows_a_file = before.ends_with(b".dll") && piece.first().is_some_and(u8::is_ascii_alphabetic);
    let is_opening = OPENINGS.split('|').any(|start| piece.starts_with(start.as_bytes()));
    follows_a_file || is_opening && !matches!(before.last(), Some(b' ' | b':'))
}

/// Whether this line begins as lines do, so that it is no rest of the one before.
fn stands_alone(raw: &Raw) -> bool {
    let line = raw.line();
    begins_afresh(&line) || raw.bytes.starts_with(b"  ") || line.is_command()
}

/// Whether it starts with a tool's name, a count or the gutter of an excerpt, as no wrapped rest of a message does.
pub fn begins_afresh(line: &Line) -> bool {
    let speaker = line.text.split_once(' ').and_then(|(word, _)| word.strip_suffix(':'));
    line.starts_any(&["make:", "make[", "ninja:", "collect2:", "compilation terminated"])
        || speaker.is_some_and(|speaker| crate::command::tool_name(speaker).is_some())
        || line.is_excerpt()
        || line.after_progress().is_some()
}

/// The line before and the lines after, as far as each was too full for the next one's first word.
pub fn wrapped_around(line: &Line, window: &Window) -> Option<(Option<Line>, Vec<Line>)> {
    let is_text = |line: &Line| {
        !line.is_blank()
            && line.shown.len() <= 132
            && !line.is_command()
            && !crate::producers::configure::is_status(line)
            && !line.has_any(&["warning", "note:", " generated when compiling"])
            && !line.starts("#")
    };
    if window.number > COPIED_LINES || !is_text(line) {
        return None;
    }
    let runs_into = |first: &Line, next: &Line| {
        first.indent + first.shown.len() + next.shown.split(' ').next().map_or(0, str::len) >= 68
            && !begins_afresh(next)
            && is_text(first)
            && is_text(next)
    };
    let mut after: Vec<Line> = Vec::new();
    for next in window.ahead(3) {
        if !runs_into(after.last().unwrap_or(line), &next) {
            break;
        }
        after.push(next);
    }
    Some((window.behind(1).find(|before| runs_into(before, line)), after))
}

/// Whether the `\n` between these is an escape, and not part of `C:\new` or `..\new`.
fn is_line_break(before: &[u8], after: &[u8]) -> bool {
    match before {
        _ if matches!(after, [b'\'' | b' ', ..]) => true,
        [.., start, _, b':'] => start.is_ascii_alphanumeric(),
        [.., last, b'.'] => last.is_ascii_alphanumeric(),
        _ => false,
    }
}

/// A row of Visual Studio's error list about the project, as MSBuild would have printed it.
fn from_error_list(line: &Line) -> Option<(Line, usize)> {
    let (code, rest) = line.shown.split_once('\t')?.1.split_once('\t').filter(|(code, _)| code.starts_with("MSB"))?;
    let is_error = line.starts_any(super::super::translations::ERROR);
    is_error
        .then(|| (Line::of_text(format!("error {code}: {}", rest.split('\t').next().unwrap_or(rest)), line.number), 0))
}

/// The lines inside a line: those of a quoted string, or a message that follows others without a break.
pub fn embedded(line: &Line) -> Vec<Line> {
    const OPENINGS: &[&str] = &[
        ": fatal error",
        ": error: ",
        ": error C",
        ": error LNK",
        "ld: ",
        "nvcc fatal",
        "configure: error",
        "Error: ",
        "CMake Error",
        "error: ",
        "ERROR: ",
        ": error while",
        ":(.text",
        "Undefined symbols",
        "nvlink ",
    ];
    let part = |text: &str| Line::new(text.replace("\\'", "'").replace("\\\"", "\"").as_bytes(), line.number);
    if line.text.len() < 80 {
        return Vec::new();
    }
    if occurrences(line.text.as_bytes(), "\\n")
        .any(|at| is_line_break(&line.text.as_bytes()[..at], &line.text.as_bytes()[at + 2..]))
    {
        return line.shown.split("\\n").take(MAX_PARTS).map(part).collect();
    }
    let word_start = |at: usize| line.text[..at].trim_end().rfind(' ').map_or(0, |space| space + 1);
    let starts =
        OPENINGS.iter().filter_map(|opening| line.around(opening).map(|(before, _)| word_start(before.len() + 1)));
    let is_run_together =
        |start: &usize| line.text[..*start].split(' ').count() > 4 && !line.lower[..*start].contains("warning");
    let mut starts: Vec<usize> = starts.filter(is_run_together).collect();
    starts.sort_unstable();
    starts.dedup();
    starts.into_iter().map(|start| part(&line.text[start..])).collect()
}
