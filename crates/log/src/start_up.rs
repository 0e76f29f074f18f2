//! Programs try many optional parts as they start, and say which they miss. This finds the ones that they outlived.

use crate::line::{Line, occurrences, without_folders};
use crate::producers::complains;
use crate::steps::Steps;
use crate::window::{Raw, Window};
use crate::{Entry, Event, Standing, path};

/// How a message, or the line after it, says that the program does without.
const SHRUGS: &str = "warn|plugin|optional|falling back|fall back|fallback|skipping|ignoring|ignore above|continuing|\
    will be disabled|will not be available|custom node|not a git repository";
/// How an exception sounds that may come of any missed part.
const AFTERMATH: &str = "cuda|gpu|cpu|hip|rocm|nccl|device|driver|blas|dnn|kernel|backend|provider|plugin|extension|\
    librar|operator|_opnamespace|c++|native|codec|available|installed|supported|enabled|loaded|compiled|implemented|\
    index out of range|by zero|assertionerror";
/// What Python code meets after an import that it let fail.
const UNSET_NAMES: &str = "nonetype|not defined|referenced before|local variable|error: module '";
/// How one sounds that may only pass on a failure.
const PASSES_ON: &str = "fail|could not|couldn't|unable|find|found|no such|exist|exit|return|command|build|compil|\
    install|import|.so|version|invalid literal|unpack|above|died|terminated|pipe|eof|connection|timed out|timeout";
/// They only describe the machine, and scripts call them to see whether they are there.
const QUERIES: &[&str] = &[
    "nvidia-smi",
    "rocm-smi",
    "amd-smi",
    "rocminfo",
    "lspci",
    "lscpu",
    "lsb_release",
    "sysctl",
    "lsmod",
    "modinfo",
    "lshw",
    "dmidecode",
];
/// As ComfyUI, Uvicorn, Gradio and llama.cpp say it.
const READY: [&str; 4] =
    ["To see the GUI go to", "Application startup complete", "Running on local URL", "server is listening on"];
/// Bounds on the work for one log.
const MOST_LINES: usize = 400;
const MOST_ENTRIES: usize = 100;

/// `end` is an empty line after the last.
pub fn excuse(steps: &mut Steps, end: &Window) {
    for entry in steps.groups.iter_mut().flat_map(|group| &mut group.entries) {
        if glog_level(&entry.quote) == Some(b'W') && missed_part(&entry.event).is_some() {
            entry.standing = entry.standing.min(Standing::Doubtful);
        }
    }
    before_ready(steps, end);
    before_kernel(steps);
    before_exception(steps, end);
}

/// A server that fails after it has said that it is ready was not stopped by what came before. A GPU that it did
/// without may still be why.
fn before_ready(steps: &mut Steps, end: &Window) {
    let entries = steps.groups.iter().flat_map(|group| &group.entries);
    let fatal = entries.filter(|entry| entry.standing == Standing::Fatal).map(|entry| entry.line);
    let Some((first, last)) = fatal.clone().min().zip(fatal.max()).filter(|(first, last)| first < last) else { return };
    let lines = between(first, last, end);
    let Some(ready) = lines.iter().find(|raw| READY.iter().any(|words| raw.has(words))) else { return };
    for entry in outside_targets(steps).filter(|entry| entry.line < ready.number && !is_about_gpu(&entry.event)) {
        entry.standing = entry.standing.min(Standing::Warning);
    }
}

/// What was said by no step that makes a target.
fn outside_targets(steps: &mut Steps) -> impl Iterator<Item = &mut Entry> {
    steps.groups.iter_mut().filter(|group| group.step.target.is_none()).flat_map(|group| &mut group.entries)
}

fn is_about_gpu(event: &Event) -> bool {
    use Event::*;
    matches!(event, NoGpu { .. } | DriverMismatch { .. } | WrongBackend { .. } | GpuAccessDenied { .. })
}

/// A program that goes on to fail in a GPU kernel was not stopped by what it missed.
fn before_kernel(steps: &mut Steps) {
    let is_in_kernel = |entry: &&Entry| {
        let kind = matches!(entry.event, Event::GpuOutOfMemory | Event::GpuCodeMissing { .. } | Event::GpuFault { .. });
        kind && entry.standing == Standing::Fatal
    };
    let entries = steps.groups.iter().flat_map(|group| &group.entries);
    let Some(kernel) = entries.filter(is_in_kernel).map(|entry| entry.line).min() else { return };
    for entry in outside_targets(steps).filter(|entry| entry.line < kernel && missed_part(&entry.event).is_some()) {
        entry.standing = entry.standing.min(Standing::Doubtful);
    }
}

/// Nor was one that goes on to die of an exception about something else.
fn before_exception(steps: &mut Steps, end: &Window) {
    let Some((last_group, exception)) = first_uncaught(steps, end) else { return };
    let (line, said) = (exception.line, words_of(exception));
    if said.has_one_of(AFTERMATH) {
        return;
    }
    // Nearest first, so that the start of a long log is what is left unread.
    let mut room = MOST_ENTRIES;
    for (index, group) in steps.groups[..=last_group].iter_mut().enumerate().rev() {
        if index < last_group && group.step.target.is_some() {
            continue;
        }
        let mut is_excused = false;
        for entry in group.entries.iter_mut().filter(|it| it.line < line && it.standing > Standing::Warning) {
            let Some(left) = room.checked_sub(1) else { return };
            room = left;
            if is_outlived(entry, &said, line, end) {
                (entry.standing, is_excused) = (Standing::Warning, true);
            }
        }
        group.step.failed &= !is_excused || group.entries.iter().any(|entry| entry.standing > Standing::Warning);
    }
}

fn words_of(entry: &Entry) -> Line {
    Line::of_text(without_folders(&entry.quote), entry.line)
}

/// With the index of its group.
fn first_uncaught<'a>(steps: &'a Steps, end: &Window) -> Option<(usize, &'a Entry)> {
    let mut room = MOST_ENTRIES;
    for (index, group) in steps.groups.iter().enumerate() {
        for entry in group.entries.iter().filter(|it| it.standing > Standing::Warning && is_exception(&it.quote)) {
            room = room.checked_sub(1)?;
            if !is_shrugged_off(entry, end) {
                return Some((index, entry));
            }
        }
    }
    None
}

fn is_outlived(entry: &Entry, exception: &Line, exception_line: u64, end: &Window) -> bool {
    let part = missed_part(&entry.event);
    let is_other = matches!(entry.event, Event::Other { .. } | Event::PythonApiMissing { .. });
    let is_named = |name: &str| name.len() > 2 && exception.has(&name.to_ascii_lowercase());
    if !(part.is_some() || is_about_gpu(&entry.event) || is_other) || part.is_some_and(is_named) {
        return false;
    }
    // What logs through glog is no Python code.
    if glog_level(&entry.quote).is_none() && exception.has_one_of(UNSET_NAMES) {
        return false;
    }
    if is_shrugged_off(entry, end) {
        return true;
    }
    if is_exception(&entry.quote) || exception.has_one_of(PASSES_ON) {
        return false;
    }
    let is_query = part.is_some_and(|name| QUERIES.contains(&name));
    is_query
        || glog_level(&entry.quote) == Some(b'E')
        || !is_other && went_on(&between(entry.line, exception_line, end))
}

/// The name of the library or program, or nothing for a symbol.
fn missed_part(event: &Event) -> Option<&str> {
    match event {
        Event::SharedLibraryNotFound { library: name, .. } | Event::LibraryNotFound { name, .. } => {
            Some(path::link_name(path::file_name(name)))
        }
        Event::ToolNotFound { name, .. } => Some(path::file_name(name)),
        Event::UndefinedSymbol { .. } | Event::SymbolNotFoundAtLoad { .. } | Event::VersionNotFound { .. } => Some(""),
        _ => None,
    }
}

fn is_exception(quote: &str) -> bool {
    let head = occurrences(quote.as_bytes(), ": ").next().map_or(quote, |end| &quote[..end]);
    let is_class = head.len() > "Error".len() && (head.ends_with("Error") || head.ends_with("Exception"));
    let is_usage = head.ends_with(".py") && quote.contains(".py: error: ");
    is_class && !head.contains(' ')
        || is_usage
        || head == "what()"
        || quote.starts_with("panic in ")
        || head.starts_with("onnxruntime.")
}

/// What an exception's own text proposes does not show that it was caught; what its catcher then says does.
fn is_shrugged_off(entry: &Entry, end: &Window) -> bool {
    const LINES_TO_REMARK: u64 = 3;
    if !is_exception(&entry.quote) {
        return matches!(glog_level(&entry.quote), Some(b'W' | b'I')) || words_of(entry).has_one_of(SHRUGS);
    }
    let lines = between(entry.line, entry.line + LINES_TO_REMARK, end);
    let remark = lines.iter().map(|raw| raw.line()).find(|line| !line.is_blank());
    remark.is_some_and(|line| line.has_one_of(SHRUGS) && line.has_any(&["import", "load"]) && !line.has("warn"))
}

/// "W file.cc:12] ..." and "W0301 12:00:00 ...] ...".
fn glog_level(quote: &str) -> Option<u8> {
    match quote.as_bytes() {
        [level, b' ' | b'0' | b'1', ..] if quote.contains("] ") => Some(*level),
        _ => None,
    }
}

/// The lines after `first` and before `last`, as far as they are still in sight.
fn between<'a>(first: u64, last: u64, end: &Window<'a>) -> Vec<Raw<'a>> {
    let behind = end.raw_behind().skip_while(|raw| raw.number >= last).take_while(|raw| raw.number > first);
    let mut lines: Vec<Raw> = behind.take(MOST_LINES).collect();
    lines.reverse();
    lines
}

/// Whether the program printed ordinary output before its traceback. A setup.py always does.
fn went_on(lines: &[Raw]) -> bool {
    let is_traceback = |raw: &Raw| raw.has("Traceback (") || raw.has("File \"") || raw.has("terminate called");
    let is_ordinary = |line: Line| line.text.contains(char::is_alphabetic) && !complains(&line) && !line.has("error");
    let is_build = lines.iter().any(|raw| raw.has("setup.py") || raw.has("setuptools") || raw.has("cpp_extension"));
    !is_build && lines.iter().take_while(|raw| !is_traceback(raw)).any(|raw| is_ordinary(raw.line()))
}
