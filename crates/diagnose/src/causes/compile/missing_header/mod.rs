mod home;
mod name;
mod prefix;
mod unlisted;
mod wording;

use buildwhy_model::words::distinct;
use buildwhy_model::{Clue, Event, Finding};
use home::{Found, HeaderHome};
pub(crate) use name::is_generated;
use name::{is_searchable, library_of};
use prefix::UnderPrefix;
use wording::{in_tree, name_the_prefix, not_found, under_prefix};

use super::MAX_QUESTIONS;
use crate::Case;
use crate::causes::Cause;
use crate::causes::configure::step_name::StepName;

pub const CAUSE: Cause = Cause {
    explanation: "An #include names a file that is in none of the compiler's search folders. A dependency's \
        development package is not installed, or its include folder is not given to this target. Install \
        the package, or link the target that carries the folder.",
    diagnose,
};

const MOST_FINDINGS: usize = 20;

#[derive(Clone, Copy)]
struct Absent<'a> {
    clue: Clue<'a>,
    header: &'a str,
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let absent: Vec<Absent> = case.clues().filter_map(absent).collect();
    let mut findings = Vec::new();
    let mut unfound = absent.clone();
    for header in distinct(absent.iter().map(|absent| absent.header))
        .into_iter()
        .filter(|header| is_searchable(header))
        .take(MAX_QUESTIONS)
    {
        let clues: Vec<Clue> =
            absent.iter().filter(|absent| absent.header == header).map(|absent| absent.clue).collect();
        if let Some(finding) = located(case, clues[0], header) {
            findings.push(finding.causing(consequences(case, clues[0])).explaining(clues));
            unfound.retain(|absent| absent.header != header);
        }
    }
    let key = |header| library_of(case.environment(), header).map_or(header, |library| library.name);
    for wanted in distinct(unfound.iter().map(|absent| key(absent.header))).into_iter().take(MOST_FINDINGS) {
        let of_one_library: Vec<Absent> =
            unfound.iter().copied().filter(|absent| key(absent.header) == wanted).collect();
        findings
            .push(not_found(case.environment(), &of_one_library).causing(consequences(case, of_one_library[0].clue)));
    }
    findings
}

fn absent(clue: Clue) -> Option<Absent> {
    let Event::HeaderNotFound { header } = clue.event else { return None };
    let is_claimed = super::missing_cxx_stdlib::claims(clue, header) || super::language_standard::claims(clue, header);
    (!is_claimed).then_some(Absent { clue, header })
}

fn consequences<'a>(case: &Case<'a>, first: Clue<'a>) -> impl Iterator<Item = Clue<'a>> {
    case.beside(first).filter(move |clue| matches!(clue.event, Event::Code(_)) && clue.entry.line > first.entry.line)
}

/// The finding for a header that the tree or a prefix has.
fn located(case: &Case, clue: Clue, header: &str) -> Option<Finding> {
    let home = case.world.ask(&HeaderHome { step: StepName::of(clue.step, clue.file()), header: header.to_owned() });
    let is_outside = home.as_ref().is_none_or(|home| matches!(home.found, Found::InFolders { is_installed: true, .. }));
    let is_cross = case.environment().cross_target.is_some() || clue.command().is_some_and(prefix::is_cross);
    let installed = is_outside.then(|| case.world.ask(&UnderPrefix { header, is_cross })).flatten();
    let Some(home) = home else {
        return installed.map(|installed| under_prefix(case.environment(), header, &installed));
    };
    let finding = in_tree(clue, header, home)?;
    // An edit of the include path alone would leave the linker without the prefix's libraries.
    Some(finding.fixes(installed.as_ref().map(name_the_prefix)))
}
