//! Good targets in a form that their setting does not take: `8.6` for CMake, or a list with the wrong separator.

use buildwhy_evidence::gpu::{Spelling, TargetList, target_name};
use buildwhy_evidence::host::{Given, GpuSetup, Way};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Clue, Event, Finding, Fix, Remedy, TargetProblem};

use super::targets_in_command;
use crate::Case;
use crate::causes::device::targets::Choice;
use crate::causes::device::toolkits::{self, change, is_cmake};

/// The targets that an error holds in a place or form in which no compiler takes them.
fn stray_targets(event: &Event) -> Option<TargetList> {
    match event {
        Event::GpuTargetRejected { target: Some(word), reason: TargetProblem::UnknownToCompiler } => {
            let is_proper =
                target_name(word).is_some_and(|name| *word == name || *word == name.replace("sm", "compute"));
            let word = word.trim_start_matches("compute_");
            // PyTorch refuses a target in its own dotted form because it does not know it.
            let is_pytorchs =
                word.contains('.') && matches!(event, Event::GpuTargetRejected { target: Some(t), .. } if t == word);
            TargetList::read("ARCH", word).filter(|list| list.targets.len() > 1 || !is_proper && !is_pytorchs)
        }
        Event::SourceNotFound { path: word, .. }
        | Event::ToolNotFound { name: word, .. }
        | Event::LibraryNotFound { name: word, .. }
        | Event::CommandGarbled { word: Some(word), .. }
            if !word.contains('/') =>
        {
            TargetList::read("", word)
        }
        _ => None,
    }
}

pub(super) fn diagnose(case: &Case) -> Option<Finding> {
    let is_about_targets =
        |clue: &Clue| matches!(clue.event, Event::GpuTargetRejected { .. }) || stray_targets(clue.event).is_some();
    let clues: Vec<Clue> = case.clues().filter(is_about_targets).collect();
    let setup = toolkits::setup(case, *clues.first()?);
    let finding = setup
        .given
        .iter()
        .find_map(|given| in_setting(case, &setup, given))
        .or_else(|| in_log(case, &setup, &clues))?;
    // What is left of a command that a shell cut at a semicolon fails in many ways.
    let finding = finding.causing(case.beside(clues[0]));
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues))
}

fn in_setting(case: &Case, setup: &GpuSetup, given: &Given) -> Option<Finding> {
    let (list, name, value) = (given.targets()?, &given.name, &given.value);
    let projects = setup.target_settings.iter().find(|setting| setting.name == *name && setting.place.is_some());
    let has_stray = case.clues().any(|clue| stray_targets(clue.event).is_some());
    let usual = Spelling { separator: if given.way == Way::Argument { ' ' } else { ';' }, ..list.spelling.clone() };
    let projects = projects.map(|setting| Spelling { separator: usual.separator, ..setting.list.spelling.clone() });
    let wanted = Spelling::demanded_by(name).or(projects.or(Some(usual)).filter(|_| has_stray))?;
    let bare = ["-real", "-virtual", "+PTX"].iter().fold(value.clone(), |rest, end| rest.replace(end, ""));
    // PyTorch takes spaces too.
    let bare = if name.contains("TORCH") { bare.replace(' ', ";") } else { bare };
    let mut values = vec![wanted.write(&list.targets)];
    if Spelling::demanded_by(name).is_none() {
        values.extend([';', ' ', ','].map(|separator| Spelling { separator, ..wanted.clone() }.write(&list.targets)));
    }
    values.retain(|new| new != bare.trim_matches([';', ' ']));
    let values = distinct(values);
    let summary = format!("{name} is \"{value}\", a form that the build does not take for {}.", listed(&list.targets));
    let fixes = values.iter().map(|new| {
        let fix = Fix::new(format!("Write it as \"{new}\".")).by(change(given, new));
        // The cache keeps the old value, also under other names.
        fix.by_any(is_cmake(case.environment()).then_some(Remedy::Clean))
    });
    let finding = Finding::proven(CauseId::GpuArchUnsupported, summary).culprit(name).culprits(&list.targets);
    (!values.is_empty()).then(|| finding.fixes(fixes))
}

fn in_log(case: &Case, setup: &GpuSetup, clues: &[Clue]) -> Option<Finding> {
    let strays: Vec<TargetList> = clues.iter().filter_map(|clue| stray_targets(clue.event)).collect();
    let (vendor, clue) = (strays.first()?.vendor, clues[0]);
    if let Event::ToolNotFound { name, .. } = clue.event
        && clue.command().is_none()
    {
        let summary = format!("A shell took {name} for a command, at a semicolon in the list of GPU targets.");
        let fix = Fix::new("Put the whole list in double quotes, as in -DGPU_TARGETS=\"gfx1030;gfx1100\".");
        return Some(Finding::likely(CauseId::GpuArchUnsupported, summary).culprit(name).fix(fix));
    }
    if let Some(family) = strays[0].targets.iter().find(|target| target.ends_with('x')) {
        let summary = format!("{family} names a family of GPUs, and the compiler takes only its members.");
        let choice = Choice { environment: case.environment(), setup, clue, vendor };
        return Some(Finding::likely(CauseId::GpuArchUnsupported, summary).culprit(family).fix(choice.name_your_own()));
    }
    let named = strays.into_iter().flat_map(|list| list.targets);
    let targets = distinct(targets_in_command(clue).into_iter().chain(named));
    let (problem, rest) = match clue.event {
        Event::GpuTargetRejected { .. } if targets.len() == 1 => ("is spelt in a form that it does not take", ""),
        _ => ("has the wrong separator", ", with semicolons between them in CMake and one flag each on a command line"),
    };
    let summary = format!("The list of GPU targets that reaches the compiler ({}) {problem}.", listed(&targets));
    let choice = Choice { environment: case.environment(), setup, clue, vendor };
    let finding = Finding::likely(CauseId::GpuArchUnsupported, summary).culprits(&targets);
    Some(finding.fixes(choice.fixes(&targets, &targets, rest)))
}
