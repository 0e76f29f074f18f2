//! Puts lines to the rules, and ties what they match to the log's entries.

use std::collections::HashSet;

use buildwhy_rules::{Hit, Matcher, Rules, Subject};

use crate::line::Line;
use crate::producers::{Found, Said};
use crate::window::{Raw, Window, first_of_runs};
use crate::{Event, Log, Standing};

/// The most lines of one message that are joined.
const LONGEST_BLOCK: usize = 60;
const MOST_RAISED: usize = 1000;

pub struct Known {
    matcher: Matcher<Place>,
    /// Lines that are worded as warnings, and that are failures only if a rule holds to the end.
    raised_warnings: HashSet<u64>,
}

/// Entries are merged and dropped as the log goes on, so a match finds its own at the end.
struct Place {
    line: u64,
    event: Event,
}

impl Known {
    pub fn new(rules: Rules) -> Self {
        Self { matcher: Matcher::new(rules), raised_warnings: HashSet::default() }
    }

    pub fn next_anchor(&mut self, text: &[u8], from: usize, to: usize) -> Option<usize> {
        self.matcher.next_anchor(text, from..to)
    }

    /// Puts a line to the rules, with what the producers made of it. A rule's message is an error: where they saw
    /// none, it is returned; where they were unsure, their reading is replaced.
    pub fn read(&mut self, line: &Line, window: &Window, said: &mut Option<Said>) -> Option<Found> {
        let (further_lines, quote) = match said {
            Some(Said::Event(found)) => (found.further_lines, found.quote.as_deref()),
            Some(Said::Nothing { further_lines }) => (*further_lines, None),
            _ => (0, None),
        };
        let surroundings = |lines| {
            // One of Ninja's commands tells as much as a run of them.
            let behind = first_of_runs(window.raw_behind().take(lines), Raw::is_counted_command);
            let ahead = first_of_runs(window.raw_ahead().take(lines), Raw::is_counted_command);
            behind.chain(ahead).map(|raw| subject(&raw.line()).into_owned()).collect()
        };
        let whole = match (further_lines, quote) {
            (0, Some(quote)) => Some(Line::of_text(quote.to_owned(), line.number)),
            (0, None) => None,
            _ => {
                let block = window.ahead(further_lines.min(LONGEST_BLOCK)).filter(|line| !line.is_excerpt());
                Some(line.joined(&block.collect::<Vec<_>>()))
            }
        };
        let mut hits =
            whole.as_ref().map_or(Vec::new(), |whole| self.matcher.read(&subject(whole), line.number, &surroundings));
        if hits.is_empty() && further_lines == 0 {
            hits = self.matcher.read(&subject(line), line.number, &surroundings);
        }
        if hits.is_empty() {
            return None;
        }
        let message = whole.map_or_else(|| line.shown.clone(), |whole| whole.shown.clone());
        let unknown = |standing| Found {
            standing,
            quote: Some(message.clone()),
            ..Event::Other { message: message.clone() }.into()
        };
        match said {
            Some(Said::Event(found)) => {
                hits.retain(|hit| hit.takes_warnings || found.standing != Standing::Warning);
                let standing = standing_of(&hits)?;
                if found.is_hint || found.standing == Standing::Doubtful {
                    let (is_decisive, at) = (found.is_decisive, found.at.take());
                    *found = Found { further_lines, is_decisive, at, ..unknown(standing) };
                }
                // An error after which a rule knows that the program goes on is no failure.
                found.standing = standing;
                self.keep(hits, line, &found.event);
                None
            }
            _ if is_not_a_message(line, window) => None,
            _ => {
                hits.retain(|hit| hit.takes_warnings || !is_warning(line));
                let found = unknown(standing_of(&hits)?);
                if is_warning(line) && self.raised_warnings.len() < MOST_RAISED {
                    self.raised_warnings.insert(line.number);
                }
                self.keep(hits, line, &found.event);
                Some(found)
            }
        }
    }

    fn keep(&mut self, hits: Vec<Hit>, line: &Line, event: &Event) {
        hits.into_iter().for_each(|hit| self.matcher.keep(hit, Place { line: line.number, event: event.clone() }));
    }

    pub fn finish(mut self, mut log: Log) -> Log {
        let work_limits = std::mem::take(&mut self.matcher.limits);
        let entry_at = |place: &Place| {
            log.entries.iter().rposition(|entry| entry.line <= place.line && entry.event == place.event)
        };
        let matches = self.matcher.finish(entry_at);
        let matched: HashSet<usize> = matches.iter().map(|found| found.entry).collect();
        for (index, entry) in log.entries.iter_mut().enumerate() {
            if self.raised_warnings.contains(&entry.line) && !matched.contains(&index) {
                entry.standing = entry.standing.min(Standing::Warning);
            }
        }
        Log { matches, work_limits, ..log }
    }
}

fn subject(line: &Line) -> Subject<'_> {
    Subject::new(&line.text, &line.lower)
}

/// The rule that knows most of the line, or else of those near it, says whether the program goes on after it.
fn standing_of(hits: &[Hit]) -> Option<Standing> {
    let closest = hits.iter().max_by_key(|hit| (hit.size, hit.is_placed, !hit.is_aside))?;
    Some(if closest.is_aside { Standing::Warning } else { Standing::Fatal })
}

fn is_warning(line: &Line) -> bool {
    let is_remark =
        line.starts_any(&["note:", "hint:", "info:"]) || line.has_any(&["warning", "warn]", "=warn ", ": note: "]);
    is_remark && !line.has("error:")
}

/// A command, or the source code that holds a message: an excerpt, or a statement or string of a traceback.
fn is_not_a_message(line: &Line, window: &Window) -> bool {
    let is_string =
        line.indent > 0 && line.starts_any(&["'", "f'"]) && line.text.trim_end_matches([',', ')']).ends_with('\'');
    line.is_excerpt() || line.is_command() || is_string || crate::producers::is_quoted_source(line, window)
}
