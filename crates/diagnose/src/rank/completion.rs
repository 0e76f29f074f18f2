//! Adds to a finding what every cause would: its step, its count of errors, and the log's own words.

use buildwhy_model::words::{counted, distinct, shorten};
use buildwhy_model::{Confidence, Entry, Finding, Stage, Step, path};

use super::weight::Weight;
use super::{chief_entry, entries, is_fallback, optional_part, own_advice};
use crate::{Case, published};

/// In characters; the first leaves room for the words that introduce a quote.
const MAX_SUMMARY: usize = 380;
const MAX_QUOTED: usize = 200;
const LEAST_QUOTED: usize = 40;
const LONGEST_PATH: usize = 40;
const LONGEST_TARGET: usize = 120;

pub fn complete(case: &Case, mut finding: Finding) -> Finding {
    finding.errors = errors(case, &finding);
    finding.step = finding.step.take().or_else(|| failed_steps(case, &finding));
    let file = chief_entry(case, &finding).and_then(|entry| entry.at.as_ref()).map_or("", |at| &at.file);
    published::add_advice(&mut finding, file, case.environment());
    optional_part::offer_to_skip(case, &mut finding);
    if finding.confidence == Confidence::Proven || finding.source.is_some() || finding.explains.is_empty() {
        return finding;
    }
    let is_guess = finding.confidence == Confidence::Likely && Weight::of(case, &finding) == Weight::Doubtful;
    if is_guess {
        finding = finding.doubted(
            "Run the failed step alone: either this wording is unfamiliar, or the log does not show that it \
                stopped the build.",
        );
    }
    own_advice::add(case, &mut finding);
    // A summary must be recognisable as being about the error that the reader saw.
    let quote = chief_entry(case, &finding).map_or("", |entry| &entry.quote);
    let is_unsure_reading = finding.confidence == Confidence::Possible && finding.cause.stage() == Stage::Configure;
    let is_named = finding.culprits.iter().any(|culprit| quote.contains(culprit));
    let needs_quote = !is_fallback(case, &finding) && (is_guess || is_unsure_reading || !is_named);
    if needs_quote { with_quote(finding, quote) } else { finding }
}

/// What the build survived is not counted, nor are the unknown errors of other steps, which may have any cause.
fn errors(case: &Case, finding: &Finding) -> u64 {
    let gravest = entries(case, finding).map(|entry| entry.standing).max();
    let step = chief_entry(case, finding).filter(|_| is_fallback(case, finding)).map(|chief| chief.step);
    let counts = |entry: &&Entry| Some(entry.standing) == gravest && step.is_none_or(|step| step == entry.step);
    entries(case, finding).filter(counts).map(|entry| 1 + entry.repeats).sum::<u64>().max(u64::from(step.is_some()))
}

/// Ends the summary with the log's own words, as far as they fit.
pub fn with_quote(finding: Finding, quote: &str) -> Finding {
    let room = MAX_SUMMARY.saturating_sub(finding.summary.chars().count()).min(MAX_QUOTED);
    let fits = room > LEAST_QUOTED && !quote.is_empty();
    if fits { finding.in_the_logs_words(&shorten(&without_places(quote), room)) } else { finding }
}

/// CMake's heading and long paths would fill a summary before the message starts.
fn without_places(quote: &str) -> String {
    let quote = quote.split_once("(message): ").map_or(quote, |(_, message)| message);
    let brief = |word: &str| match word.len() > LONGEST_PATH && !word.contains("://") {
        true => {
            let opening = &word[..word.len() - word.trim_start_matches(['(', '\'', '"', '[']).len()];
            format!("{opening}{}", shorten(path::file_name(&word[opening.len()..]), LONGEST_PATH))
        }
        false => word.to_owned(),
    };
    // A Windows path may have spaces, and then only its end is a word that is long.
    let is_spaced = |(head, _): &(&str, &str)| head.contains(":\\") && head.contains(' ') && !head.contains(": ");
    let quote = quote
        .split_once("): ")
        .filter(is_spaced)
        .and_then(|(head, _)| head.rfind('\\'))
        .map_or(quote, |at| &quote[at + 1..]);
    quote.split_whitespace().map(brief).collect::<Vec<_>>().join(" ")
}

fn failed_steps(case: &Case, finding: &Finding) -> Option<String> {
    let steps = distinct(entries(case, finding).filter_map(|entry| describe(&case.log.steps[entry.step])));
    match steps.as_slice() {
        [] => None,
        [only] => Some(only.clone()),
        [first, others @ ..] => Some(format!("{first}, and {}", counted(others.len(), "other"))),
    }
}

fn describe(step: &Step) -> Option<String> {
    let target = step.target.as_deref()?;
    let driver = step.command.as_ref().filter(|command| command.is_toolchain()).map(|command| command.program());
    let linker = step.linker.map(|linker| linker.name());
    let verb = match linker {
        Some(_) => "link ",
        None if path::is_object(target) => "compile ",
        None => "",
    };
    let tools = match (linker, driver) {
        (Some(linker), Some(driver)) => format!(" ({linker}, through {driver})"),
        (Some(tool), None) | (None, Some(tool)) => format!(" ({tool})"),
        (None, None) => String::new(),
    };
    Some(format!("{verb}{}{tools}", shorten(target, LONGEST_TARGET)))
}
