//! What the link causes have in common: finding the failed links, pointing at places, and typing remedies.

use buildwhy_evidence::link::pool::link_name;
use buildwhy_evidence::link::site::{FailedStep, Flag, Part};
use buildwhy_model::{BuildSystem, Change, Clue, Environment, Event, Evidence, Flags, LinkItem, Platform, Remedy};
use buildwhy_project::project::Place;

use crate::Case;
pub use crate::advice::at;

/// Modelling a link takes a while, and a fault that fails hundreds of links shows in the first few.
const MOST_STEPS: usize = 6;

/// An edit that the summary describes, and that no editor here can make.
pub const BUILD_EDIT: Remedy = Remedy::BuildEdit { change: None };
pub const SOURCE_EDIT: Remedy = Remedy::SourceEdit { change: None };

/// The errors that `pick` accepts, with what it takes from them, step by step.
pub fn by_step<'a, T>(
    case: &Case<'a>,
    pick: impl Fn(&'a Event) -> Option<T>,
) -> Vec<(FailedStep<'a>, Vec<Clue<'a>>, Vec<T>)> {
    let mut steps: Vec<(FailedStep, Vec<Clue>, Vec<T>)> = Vec::new();
    for (clue, picked) in case.clues().filter_map(|clue| Some((clue, pick(clue.event)?))) {
        let position =
            steps.iter().position(|(_, clues, _)| clues[0].entry.step == clue.entry.step).unwrap_or(steps.len());
        steps.extend(
            (position == steps.len() && position < MOST_STEPS).then(|| (FailedStep(clue.step), Vec::new(), Vec::new())),
        );
        if let Some((_, clues, picks)) = steps.get_mut(position) {
            clues.push(clue);
            picks.push(picked);
        }
    }
    steps
}

pub fn quote(place: &Option<Place>) -> Option<Evidence> {
    place.clone().map(Evidence::from)
}

/// Where a flag is set or, failing that, that the command has it.
pub fn flag_evidence(flag: &Flag, effect: &str) -> Evidence {
    match &flag.place {
        Some(place) => place.saying(format!("{} is set here, and {effect}", flag.word)),
        None => Evidence::fact(format!("{} is on the command line, and {effect}", flag.word)),
    }
}

pub fn item(library: &Part) -> LinkItem {
    LinkItem { name: link_name(&library.path).to_owned(), path: Some(library.path.clone()) }
}

pub fn system(environment: &Environment) -> Option<BuildSystem> {
    environment.tree.as_ref().map(|tree| tree.system).or(environment.build_system)
}

/// Whether a way is known to give this build flags without editing it.
pub fn takes_flags(environment: &Environment) -> bool {
    let is_known = match system(environment) {
        Some(BuildSystem::MsBuild | BuildSystem::Bazel) => false,
        Some(_) => true,
        None => environment.invocation.is_some(),
    };
    is_known && environment.platform != Some(Platform::Windows)
}

/// The flags from outside where the build takes them, and else in its files.
pub fn flags(environment: &Environment, compile: &[&str], link: &[&str]) -> Remedy {
    let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
    let flags = Flags { compile: owned(compile), link: owned(link), ..Flags::default() };
    if takes_flags(environment) { flags.into() } else { BUILD_EDIT }
}

/// Make keeps an output whatever flags change, so it must be told to start again.
pub fn rebuild(environment: &Environment) -> Option<Remedy> {
    matches!(system(environment), Some(BuildSystem::Make | BuildSystem::Autotools)).then_some(Remedy::Clean)
}

/// Links `other` in place of `used`.
pub fn replacement(output: &Part, used: &Part, other: &Part) -> Change {
    Change::ReplaceLibraries { output: output.path.clone(), old: vec![used.path.clone()], new: item(other) }
}
