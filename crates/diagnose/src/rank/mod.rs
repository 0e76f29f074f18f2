//! Turns every cause's findings into the report's list. It knows causes only by their [`Role`].

mod completion;
mod folding;
mod optional_part;
mod own_advice;
mod setting_read;
#[cfg(test)]
mod tests;
mod weight;

use std::cmp::Reverse;

use buildwhy_model::words::counted;
use buildwhy_model::{BuildFileProblem, Confidence, Entry, Event, Finding, Order, Role, Standing, path};
pub(crate) use completion::with_quote;
pub(crate) use setting_read::project_reads;
use weight::Weight;

use crate::Case;

/// More root causes than this in one log are noise to whoever reads the report.
const MAX_FINDINGS: usize = 20;

pub(crate) fn rank(case: &Case, findings: Vec<Finding>) -> Vec<Finding> {
    let mut roots = folding::fold(case, findings);
    folding::drop_needless_fallbacks(case, &mut roots);
    let mut roots: Vec<Finding> = roots.into_iter().map(|finding| completion::complete(case, finding)).collect();
    roots.order_by(|finding| Precedence::of(case, finding));
    roots.iter_mut().skip(1).for_each(|finding| doubt_lost_output(case, finding));
    cut(&mut roots);
    roots
}

/// What puts a finding before another, the weightiest consideration first. Less comes earlier.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    is_aftermath: bool,
    weight: Reverse<Weight>,
    is_fallback: bool,
    is_unproven: bool,
    role: Role,
    lacks_only_outputs: bool,
    first_error: u64,
}

impl Precedence {
    fn of(case: &Case, finding: &Finding) -> Self {
        let errors = entries(case, finding).filter(|entry| entry.standing >= Standing::Doubtful);
        Self {
            is_aftermath: is_aftermath(case, finding),
            weight: Reverse(Weight::for_order(case, finding)),
            is_fallback: is_fallback(case, finding),
            is_unproven: finding.confidence != Confidence::Proven,
            role: shown_role(finding).min(Role::Unknown),
            lacks_only_outputs: entries(case, finding).all(|entry| lacks_an_output(&entry.event)),
            first_error: errors.map(|entry| entry.line).min().unwrap_or(u64::MAX),
        }
    }
}

fn entries<'a>(case: &'a Case, finding: &'a Finding) -> impl Iterator<Item = &'a Entry> + use<'a> {
    let log = case.log;
    finding.explains.iter().map(move |&index| &log.entries[index])
}

/// The entry that the finding quotes first; its consequences may stand earlier in the log.
pub(crate) fn chief_index(case: &Case, finding: &Finding) -> Option<usize> {
    let quoted = finding.evidence.iter().find(|evidence| evidence.is_from_log()).and_then(|evidence| evidence.line);
    finding.explains.iter().copied().find(|&index| quoted.is_none_or(|line| line == case.log.entries[index].line))
}

fn chief_entry<'a>(case: &Case<'a>, finding: &Finding) -> Option<&'a Entry> {
    chief_index(case, finding).map(|index| &case.log.entries[index])
}

/// It only quotes an unknown error, or guesses at its words, and so never outweighs a known one.
fn is_fallback(case: &Case, finding: &Finding) -> bool {
    let is_guess = finding.confidence == Confidence::Possible
        && !finding.explains.is_empty()
        && entries(case, finding).all(|entry| matches!(entry.event, Event::Other { .. }));
    (is_guess || finding.cause.role() >= Role::Unknown) && finding.source.is_none()
}

/// A fault of the set-up goes before those of the build only when files show it.
fn shown_role(finding: &Finding) -> Role {
    match finding.cause.role() {
        Role::SetUp if finding.confidence != Confidence::Proven => Role::Fault,
        role => role,
    }
}

/// A library, object or generated build file of the build's own is missing when the step that makes it has failed.
/// So is the text that a program should have given to CMake.
fn lacks_an_output(event: &Event) -> bool {
    if *event == Event::BuildFileRefused(BuildFileProblem::EmptyArgument) {
        return true;
    }
    let (Event::LibraryNotFound { name: file, .. } | Event::SourceNotFound { path: file, .. }) = event else {
        return false;
    };
    (path::is_library(file) || path::is_object(file)) && !path::is_absolute(file)
        || matches!(file.as_str(), "Makefile" | "build.ninja")
}

/// Whether it only misses what a step should have made, just after an error of any kind.
fn is_aftermath(case: &Case, finding: &Finding) -> bool {
    const NEAR: u64 = 60;
    let Some(first) = entries(case, finding).next() else { return false };
    let is_just_before = |entry: &Entry| entry.line < first.line && first.line <= entry.line + NEAR;
    finding.confidence != Confidence::Proven
        && entries(case, finding).all(|entry| lacks_an_output(&entry.event))
        && case.log.entries.iter().any(|entry| entry.standing == Standing::Fatal && is_just_before(entry))
}

fn doubt_lost_output(case: &Case, finding: &mut Finding) {
    let is_lost = !finding.explains.is_empty() && entries(case, finding).all(|entry| lacks_an_output(&entry.event));
    if is_lost && finding.confidence == Confidence::Likely {
        finding.confidence = Confidence::Possible;
        finding.settle = Some("Mend the first failure: it may be why this was not made.".into());
    }
}

/// The first finding says what was cut, since every report shows that one in full.
fn cut(roots: &mut Vec<Finding>) {
    let left_out = roots.len().saturating_sub(MAX_FINDINGS);
    roots.truncate(MAX_FINDINGS);
    if let Some(first) = roots.first_mut().filter(|_| left_out > 0) {
        let others = counted(left_out, "further finding");
        first.notes.push(format!("The list is cut after {MAX_FINDINGS}, which leaves out at least {others}."));
    }
}
