//! What stands in for an error, where a failed step shows none that is known.

use super::quote_of;
use crate::line::Line;
use crate::producers::guess;
use crate::window::Window;
use crate::{Entry, Event, Log, Standing, Step, path};

/// How many lines from a failure a line that only sounds like an error may stand.
const HINT_REACH: u64 = 6;

/// A line that only sounds like an error counts where nothing else is known: alone, or close to a failure.
pub fn take_hint(log: &mut Log, hint: Entry, has_passed: bool) {
    if log.entries.iter().any(|entry| !matches!(entry.event, Event::Other { .. })) {
        return;
    }
    let by_error = log
        .entries
        .iter()
        .find(|entry| entry.standing >= Standing::Doubtful && entry.line.abs_diff(hint.line) < HINT_REACH);
    let is_near = |step: &Step| step.verdict.as_ref().is_some_and(|(line, _)| line.abs_diff(hint.line) < HINT_REACH);
    let step =
        by_error.map(|entry| entry.step).or_else(|| log.steps.iter().position(|step| step.failed && is_near(step)));
    if let Some(step) = step {
        let place = log.entries.partition_point(|entry| (entry.step, entry.line) < (step, hint.line));
        log.entries.insert(place, Entry { step, ..hint });
    } else if log.steps.is_empty() && !has_passed {
        (log.entries, log.steps) = (vec![hint], vec![Step::default()]);
    }
}

pub fn unrecognised(line: &Line, window: &Window) -> Entry {
    guessed(guess(line, window).unwrap_or_else(|| Event::Other { message: quote_of(&line.shown) }), line)
}

pub fn guessed(event: Event, line: &Line) -> Entry {
    Entry { standing: Standing::Doubtful, ..Entry::new(event, line.number, quote_of(&line.shown)) }
}

/// A shell gives 128 and the signal's number for a program that died.
pub fn by_exit_status(status: u32, target: Option<&str>) -> Option<Event> {
    match status {
        137 => Some(Event::Killed { program: None }),
        139 if target.is_some_and(path::is_object) => {
            Some(Event::ToolCrashed { tool: None, detail: String::new(), is_gccs: false })
        }
        _ => None,
    }
}
