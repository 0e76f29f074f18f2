use buildwhy_model::{CauseId, Event, Finding, Fix, PlatformProblem};

use super::is_packaged;
use super::stale_build_dir::autoreconf;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "The project has no code or no settings for this CPU architecture or operating system, or its \
        config.guess is too old to know it. Update the files that detect the platform, use a release that has been \
        ported, or build on a platform that it supports.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let refused = gathered(case, |event| match event {
        Event::PlatformUnsupported { platform, problem } => Some((platform.as_deref(), *problem)),
        _ => None,
    });
    let Some((refusals, clues)) = refused else { return Vec::new() };
    let environment = case.environment();
    let named = refusals.iter().find_map(|(platform, _)| *platform);
    let cpu = environment.cross_target.as_deref().or(environment.cpu.as_deref());
    let platform = named.or(cpu.filter(|_| refusals[0].1 != PlatformProblem::OtherSystem));
    let shown = platform.unwrap_or("this CPU architecture or system");
    let (summary, fixes) = match refusals[0].1 {
        PlatformProblem::OldConfigScripts => (
            format!("The project's config.guess and config.sub do not know {shown}; they are usually older than it."),
            vec![
                Fix::new("Replace config.guess and config.sub with current copies.").by(autoreconf(case)),
                Fix::new(
                    "Copy both files from the installed Automake; if you gave --host or --build, check \
                    its spelling.",
                ),
            ],
        ),
        PlatformProblem::Excluded => (
            format!("The package's recipe leaves out {shown}."),
            vec![Fix::new(format!(
                "Add {shown} to the recipe's architectures if the code supports it, or build on one that is listed."
            ))],
        ),
        PlatformProblem::OtherSystem => (
            format!("The project, or this part of it, refuses {}.", named.unwrap_or("every system but Linux")),
            vec![Fix::new(
                "Use Linux: WSL 2 on Windows, or a container. If it is only an optional part or dependency that \
                 refuses, leave that out.",
            )],
        ),
        PlatformProblem::NotPorted => {
            let newer = format!(
                "Use a newer release of the project, or of the code that it bundles, that has been \
                    ported to {shown}."
            );
            let last = match is_packaged(environment) {
                true => "Add a branch for it where the message is raised, or exclude this architecture in the recipe.",
                false => {
                    "Add a branch for it where the message is raised, or build on a platform that the \
                    project supports."
                }
            };
            (format!("The project refuses {shown} as an unsupported platform."), vec![Fix::new(newer), Fix::new(last)])
        }
    };
    // Code that has no branch for the CPU goes on to miss what that branch would define.
    let follows = |event: &Event| is_vague(event) || matches!(event, Event::Code(_));
    let finding = Finding::likely(CauseId::UnsupportedPlatform, summary).culprits(platform).fixes(fixes);
    let in_same_step =
        case.beside(clues[0]).filter(|clue| clue.entry.line > clues[0].entry.line && follows(clue.event));
    vec![finding.causing(in_same_step).causing(around(case, &clues, Reach::SOON_AFTER, follows)).explaining(clues)]
}
