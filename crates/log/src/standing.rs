//! Decides which errors stopped the build and which it survived.

use crate::steps::{Group, Stage, Steps};
use crate::window::Window;
use crate::{CodeProblem, CompilerProblem, Entry, Event, Standing, path, start_up};

/// A build that prints this many more lines after an error has gone on.
const WENT_ON: u64 = 150;
/// How close a probe must be to "the compiler does not work" to be the reason for it.
const NEAR: u64 = 60;
const RIGHT_AFTER: u64 = 5;
const PASTED_PROBE: u64 = 30;

pub fn weigh(steps: &mut Steps, end: &Window) {
    let failed_compiler_tests: Vec<u64> = (steps.groups.iter().flat_map(|group| &group.entries))
        .filter(|entry| matches!(entry.event, Event::CompilerUnusable { problem: CompilerProblem::FailsTest, .. }))
        .map(|entry| entry.line)
        .collect();
    for group in &mut steps.groups {
        let is_near = |line: &u64| {
            (line.saturating_sub(NEAR)..=line + CompilerProblem::QUOTED_OUTPUT).contains(&group.first_line)
        };
        group.is_probe &= !group.is_compiler_test && !failed_compiler_tests.iter().any(is_near);
    }
    blame_last_probe(steps);
    keep_pasted_probe(steps, end);
    start_up::excuse(steps, end);
    let lines = end.number - 1;
    let course = Course::of(steps, lines);
    let ceilings: Vec<Standing> = steps.groups.iter().map(|group| course.ceiling(group)).collect();
    for (group, ceiling) in steps.groups.iter_mut().zip(ceilings) {
        group.step.failed &= ceiling > Standing::Survived;
        for entry in group.entries.iter_mut().filter(|entry| !outlasts_verdicts(&entry.event)) {
            let is_provoked = group.step.runs_tests() && is_provoked_by_tests(&entry.event);
            entry.standing = entry.standing.min(if is_provoked { ceiling.min(Standing::Doubtful) } else { ceiling });
        }
    }
}

/// An option that did nothing stays that way, however well the rest went, and a watchdog speaks after the job's end.
fn outlasts_verdicts(event: &Event) -> bool {
    matches!(event, Event::OptionUnused { .. } | Event::TimedOut { .. })
}

/// Tests that pass print these too, having asked for them.
fn is_provoked_by_tests(event: &Event) -> bool {
    matches!(event, Event::PermissionDenied { .. } | Event::DownloadFailed { .. } | Event::SourceNotFound { .. })
}

/// A script that gives up in its own words right after a probe has failed does so because of that probe.
fn blame_last_probe(steps: &mut Steps) {
    let Some(at) = steps.groups.iter().rposition(|group| group.is_probe && !group.entries.is_empty()) else { return };
    let gives_up = |entry: &Entry| {
        let is_own_words = matches!(entry.event, Event::Other { .. } | Event::NeedUnmet { .. });
        is_own_words && entry.standing == Standing::Fatal && entry.line <= steps.groups[at].last_line + RIGHT_AFTER
    };
    if steps.groups.get(at + 1).is_some_and(|next| next.step.failed && next.entries.iter().any(gives_up)) {
        (steps.groups[at].is_probe, steps.groups[at].is_blamed) = (false, true);
    }
}

/// Someone who brings one probe of config.log, and nothing else, has picked the one that mattered.
fn keep_pasted_probe(steps: &mut Steps, end: &Window) {
    // A probe is written to fail for want of something, and not in a header or for its own old syntax.
    let is_unintended = |entry: &Entry| {
        matches!(entry.event, Event::Code(CodeProblem::LaxC { name: None, .. }))
            || matches!(entry.event, Event::Code(_)) && entry.at.as_ref().is_some_and(|at| path::is_header(&at.file))
    };
    let has_outcome = steps.last_phase_passed.or(steps.last_build_passed).or(steps.last_failure).is_some();
    if let [group] = &mut steps.groups[..]
        && group.is_probe
        && end.number <= PASTED_PROBE
        && !has_outcome
        && group.entries.iter().all(is_unintended)
    {
        group.is_probe = false;
        group.entries.iter_mut().for_each(|entry| entry.standing = entry.standing.min(Standing::Doubtful));
    }
}

/// How the build went, as line numbers.
struct Course<'a> {
    steps: &'a Steps,
    /// Where the job failed with an error before it, or else the end of the log.
    end: u64,
    /// The last failed step that shows an error.
    last_explained: Option<u64>,
    /// The last error of a known kind in a failed step, or close to the end.
    last_known: Option<u64>,
    timeout: Option<u64>,
}

impl<'a> Course<'a> {
    fn of(steps: &'a Steps, lines: u64) -> Self {
        let counted = || steps.groups.iter().filter(|group| !group.is_probe && !group.is_ignored && !group.is_outlived);
        let has_error = |group: &&Group| group.entries.iter().any(|entry| entry.standing >= Standing::Doubtful);
        let is_explained = |line: &u64| counted().filter(has_error).any(|group| group.first_line <= *line);
        let end = steps.first_job_failure.filter(is_explained).unwrap_or(lines + 1);
        let last = |fits: &dyn Fn(&Group) -> bool| {
            counted().filter(|group| group.first_line <= end && fits(group)).map(|group| group.first_line).max()
        };
        let fatal = |group: &'_ Group, kind: fn(&Event) -> bool| {
            group.entries.iter().any(|entry| entry.standing == Standing::Fatal && kind(&entry.event))
        };
        let is_last_words = |group: &Group| group.step.failed || group.last_line + NEAR >= end;
        let mut entries = steps.groups.iter().flat_map(|group| &group.entries);
        Self {
            steps,
            end,
            timeout: entries.find(|entry| matches!(entry.event, Event::TimedOut { .. })).map(|entry| entry.line),
            last_explained: last(&|group| group.step.failed && fatal(group, |_| true)),
            last_known: last(&|group| {
                is_last_words(group) && fatal(group, |event| !matches!(event, Event::Other { .. }))
            }),
        }
    }

    fn ceiling(&self, group: &Group) -> Standing {
        let steps = self.steps;
        let follows = |line: Option<u64>| line.is_some_and(|line| line > group.last_line);
        let follows_far = |line: Option<u64>| line.is_some_and(|line| line > group.last_line + WENT_ON);
        if group.is_outlived {
            return Standing::Survived;
        }
        // Whatever went wrong before a watchdog ended the job had not stopped it.
        let is_memory = group.entries.iter().any(|entry| matches!(entry.event, Event::OutOfMemory { .. }));
        if !is_memory && !group.is_probe && self.timeout.is_some_and(|line| line > group.last_line + NEAR) {
            return Standing::Survived;
        }
        // What Make ignored may still be why a later step fails without a word.
        if group.is_ignored && self.last_explained.is_none() && follows(steps.last_failure) {
            return Standing::Doubtful;
        }
        // A guess is not worth a word in a long log that tells of no failure.
        let is_guess = group.entries.iter().all(|entry| entry.standing <= Standing::Doubtful);
        if is_guess && steps.last_failure.is_none() && self.end > group.last_line + WENT_ON {
            return Standing::Survived;
        }
        let ended_well = !steps.job_failed && steps.last_build_passed > steps.last_failure;
        if group.is_probe || group.is_ignored || (ended_well && follows(steps.last_build_passed)) {
            return Standing::Survived;
        }
        let is_blamed = self.is_blamed(group);
        // What follows a failed job cleans up, or shows the logs of probes.
        if group.first_line > self.end {
            return if group.step.target.is_some() { Standing::Doubtful } else { Standing::Survived };
        }
        let something_passed = follows(steps.last_phase_passed) || follows(steps.last_build_passed);
        let explained_later = follows_far(self.last_explained) || follows_far(self.last_known);
        // A runner goes on after a failed test, and fails when all have run.
        let has_failed_test = group.entries.iter().any(|entry| matches!(entry.event, Event::TestFailed { .. }));
        if has_failed_test && follows(steps.last_failure) {
            return if something_passed && explained_later { Standing::Doubtful } else { Standing::Fatal };
        }
        // More errors alone do not show that the build went on.
        let is_built = matches!(group.stage, Stage::Compile | Stage::Link);
        if is_built && steps.last_failure.is_none() && !something_passed && self.last_known.is_some() {
            return Standing::Fatal;
        }
        if is_blamed && group.step.failed {
            // A download or a script that was tried again.
            let went_on = something_passed || group.stage == Stage::Other && follows_far(self.last_known);
            return if went_on && explained_later { Standing::Doubtful } else { Standing::Fatal };
        }
        let is_outrun = follows_far(self.last_known) || group.stage == Stage::Other && explained_later;
        // A long log that tells of no failure has one only at its very end.
        let reach = if steps.last_failure.is_none() && self.end > 3 * WENT_ON { NEAR } else { WENT_ON };
        let is_left_behind = self.end > group.last_line + reach
            && (group.stage == Stage::Other || explained_later || !follows(steps.last_failure));
        if !is_blamed && (is_outrun || something_passed && !group.step.failed) {
            Standing::Survived
        } else if !is_blamed && (is_left_behind || !is_built && self.is_superseded(group)) {
            Standing::Doubtful
        } else {
            Standing::Fatal
        }
    }

    /// A script that went on to a step which failed for a known reason of its own was not stopped by this.
    fn is_superseded(&self, group: &Group) -> bool {
        let is_known = |entry: &Entry| entry.standing == Standing::Fatal && !matches!(entry.event, Event::Other { .. });
        let mut later = self.steps.groups.iter().filter(|other| other.first_line > group.last_line + RIGHT_AFTER);
        later.any(|other| {
            other.is_blamed && !other.is_probe && other.first_line <= self.end && other.entries.iter().any(is_known)
        })
    }

    /// Build tools blame each step that fails, so an error that they pass over is a script's own probe. In
    /// a parallel build the blame can come after other steps' errors, or after pages of notes.
    fn is_blamed(&self, group: &Group) -> bool {
        let is_next = |other: &&Group| other.is_blamed && !other.is_probe && other.first_line > group.first_line;
        let is_its_object = |next: &Group| {
            let mut files =
                group.entries.iter().flat_map(|entry| entry.at.iter().map(|at| &at.file).chain(&entry.related));
            next.step.target.as_deref().is_some_and(|target| files.any(|file| stem(file) == stem(target)))
        };
        let is_for_it = |next: &Group| next.first_line <= group.last_line + WENT_ON || is_its_object(next);
        let is_built = matches!(group.stage, Stage::Compile | Stage::Link);
        group.is_blamed || is_built && self.steps.groups.iter().find(is_next).is_some_and(is_for_it)
    }
}

fn stem(file: &str) -> &str {
    path::file_name(file).split('.').next().unwrap_or(file)
}
