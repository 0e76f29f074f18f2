use buildwhy_model::words::{listed, shorten};
use buildwhy_model::{CauseId, Clue, Environment, Event, Finding, Fix, Order, Remedy, Standing, path};

use super::{crash, demand};
use crate::Case;
use crate::advice::{is_at_hand, is_for_end_user, is_packaged};
use crate::causes::Cause;
use crate::causes::clues::grouped;
use crate::causes::configure::missing_source::is_kernel_file;
use crate::causes::device::kernel_library;
use crate::causes::load::origin::python_packages;
use crate::causes::python::skew;

pub const CAUSE: Cause = Cause {
    explanation: "A script, generator or test that the build runs failed with an error that fits no known cause. The \
        report quotes its first real message, since the lines after it only pass the failure on. Start from that \
        message, and run the step by itself. For a program that crashed, the report says how to get a backtrace.",
    diagnose,
};

/// Unknown errors after the first few are nearly always echoes.
const MOST_STEPS: usize = 3;
/// The one that raised it, and its caller.
const MOST_PACKAGES: usize = 2;
const MOST_SUBJECTS: usize = 2;
const LONGEST_MESSAGE: usize = 260;
const LONGEST_TARGET: usize = 80;

fn diagnose(case: &Case) -> Vec<Finding> {
    let is_unknown = |event: &Event| match event {
        Event::SourceNotFound { path, .. } => is_kernel_file(path),
        _ => matches!(event, Event::Other { .. } | Event::TestDiscoveryFailed { .. }),
    };
    let mut steps = grouped(case, |clue| is_unknown(clue.event).then_some(clue.entry.step));
    steps.order_by(|(_, clues)| clues.iter().all(|clue| clue.entry.standing < Standing::Fatal));
    let (mut findings, mut firsts) = (Vec::<Finding>::new(), Vec::new());
    for (_, clues) in steps {
        // Only a step with a command of its own is known to have failed independently.
        let is_echo = |first: &Clue| is_same_error(*first, clues[0]) || clues[0].command().is_none();
        match firsts.iter().position(is_echo) {
            Some(first) => findings[first].explains.extend(clues.iter().map(|clue| clue.index)),
            None => {
                firsts.push(clues[0]);
                let (environment, chief) = (case.environment(), clues[0]);
                let finding = demand::read(environment, chief)
                    .or_else(|| skew::read(chief))
                    .or_else(|| kernel_library::read(chief))
                    .or_else(|| crash::read(environment, chief))
                    .unwrap_or_else(|| failed(environment, chief));
                findings.push(finding.notes(outlived(case, chief)).explaining(clues));
            }
        }
    }
    findings.truncate(MOST_STEPS);
    findings
}

/// A part that the program missed earlier is not to blame, but the reader will wonder.
fn outlived(case: &Case, error: Clue) -> Option<String> {
    let is_missed = |clue: &Clue| {
        use Event::*;
        let kind = matches!(clue.event, SharedLibraryNotFound { .. } | ToolNotFound { .. } | NoGpu { .. });
        kind && clue.entry.standing == Standing::Warning && clue.entry.line < error.entry.line
    };
    let missed = case.all_clues().find(is_missed)?.entry;
    let quote = shorten(&missed.quote, LONGEST_MESSAGE);
    Some(format!("It went on after line {}, which matters only if it needs that part here: {quote}", missed.line))
}

/// The same message from the same Python package, or else for the same file.
fn is_same_error<'a>(one: Clue<'a>, other: Clue<'a>) -> bool {
    let whose = |clue: Clue<'a>| {
        let package = python_packages(&clue.entry.related).first().copied();
        package.or(clue.step.target.as_deref().map(path::file_name))
    };
    one.event == other.event && whose(one) == whose(other)
}

fn failed(environment: &Environment, clue: Clue) -> Finding {
    let message = match clue.event {
        Event::TestDiscoveryFailed { program } => return discovery(path::file_name(program)),
        Event::Other { message } if message.trim().is_empty() => shorten(&clue.entry.quote, LONGEST_MESSAGE),
        Event::Other { message } => shorten(message.trim(), LONGEST_MESSAGE),
        Event::SourceNotFound { path, .. } => format!("{path} does not exist."),
        _ => String::new(),
    };
    let target = clue.step.target.as_deref().map(|target| shorten(path::file_name(target), LONGEST_TARGET));
    let place = clue.entry.at.as_ref().map(|at| at.line.map_or(at.file.clone(), |line| format!("{}:{line}", at.file)));
    let packages = python_packages(&clue.entry.related);
    let built = environment.project.as_deref().filter(|_| !is_packaged(environment));
    let step = match (packages.first(), built, &target) {
        (Some(package), ..) => format!("The Python package {package}"),
        (_, Some(project), None) => format!("The build of {project}"),
        (_, _, Some(target)) => format!("The step for {target}"),
        _ => "A step".to_owned(),
    };
    let packages = &packages[..packages.len().min(MOST_PACKAGES)];
    // `error()` in a project's own files is worded "Problem encountered".
    let is_mesons = message.starts_with("Meson encountered")
        || clue.file().is_some_and(|file| file.ends_with("meson.build")) && !message.contains("Problem encountered");
    let newer_meson = (is_mesons && is_for_end_user(environment)).then(|| {
        Fix::new(
            "If the project builds for others, upgrade to a newer Meson (PyPI has the newest), and use an empty \
             build folder. Otherwise correct the line that the message names.",
        )
    });
    Finding::likely(CauseId::StepFailed, format!("{step} failed with an error of its own: {message}"))
        .fixes(newer_meson)
        .culprits(packages.iter().copied().chain(built))
        .culprits(clue.file().map(path::file_name))
        .culprits(target)
        .culprits(subjects(&message))
        .fix(Fix::new(first_step(environment, packages, place)))
}

/// What a message is about: the names that it quotes, and the files and options in it.
fn subjects(message: &str) -> impl Iterator<Item = &str> {
    const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];
    let is_plain = |name: &&str| {
        name.len() > 2
            && name.contains(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c))
    };
    let subject = |word| {
        let word: &str = str::trim_end_matches(word, [':', ',', '.', ';', ')']).trim_start_matches('(');
        let name = path::file_name(word.trim_matches(QUOTES));
        let is_quoted = word.starts_with(QUOTES) && word.ends_with(QUOTES);
        let is_file = path::is_library(name) || path::is_source(name) || path::is_header(name);
        (is_quoted || is_file || name.starts_with("--")).then_some(name)
    };
    message.split(' ').filter_map(subject).filter(is_plain).take(MOST_SUBJECTS)
}

/// What ends an unknown error in someone else's code is mostly another release of that code.
fn first_step(environment: &Environment, packages: &[&str], place: Option<String>) -> String {
    const UNKNOWN: &str = "it fits no cause that buildwhy knows";
    const EARLIER: &str = "or the one before the update that brought this on";
    let start = match place {
        Some(place) => format!("Start at {place}, where this error was raised; {UNKNOWN}."),
        None => format!("Start from this message, and run the step by itself; {UNKNOWN}."),
    };
    match packages.first() {
        _ if is_packaged(environment) => start,
        Some(package) => format!(
            "Unless the message blames what you pass in, install the releases of {} that the project's requirements \
             name. If you have those, try the newest {package}, {EARLIER}. That is a guess: {UNKNOWN}.",
            listed(packages)
        ),
        None if is_at_hand(environment) => start,
        None => {
            format!("{start} If the code that printed it is not yours, update it to its newest release, {EARLIER}.")
        }
    }
}

fn discovery(program: &str) -> Finding {
    let summary = format!("The build ran {program} to list its tests, and it failed or timed out.");
    Finding::likely(CauseId::StepFailed, summary)
        .culprit(program)
        .fix(
            Fix::new(
                "Add `DISCOVERY_MODE PRE_TEST` to gtest_discover_tests, so that the build finishes and keeps the \
                program; then run it to see its error.",
            )
            .by(Remedy::BuildEdit { change: None }),
        )
        .fix(Fix::new("If it is only slow to start, raise DISCOVERY_TIMEOUT."))
}
