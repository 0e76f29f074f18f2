use buildwhy_knowledge::python_module;
use buildwhy_model::{CauseId, Environment, Event, Finding, Fix, Unsatisfied, Version};

use super::is_packaged;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "A package manager found no set of packages that meets every requirement: two of them exclude each \
        other, or no release fits this Python, system or index. Loosen the requirement that the message names, or use \
        the Python or the index that it was made for.",
    diagnose,
};

/// Pure Python, and asked for by builds from source.
const BUILD_TOOLS: [&str; 6] = ["setuptools", "wheel", "flit_core", "flit-core", "hatchling", "poetry-core"];

fn diagnose(case: &Case) -> Vec<Finding> {
    let first = case.clues().find_map(|clue| match clue.event {
        Event::Unsatisfiable { requirement, reason } => Some((clue, requirement, reason)),
        _ => None,
    });
    let Some((clue, requirement, reason)) = first else { return Vec::new() };
    let (summary, fixes) = match reason {
        Unsatisfied::NoRelease { offered, python } => {
            let age =
                if python.as_ref().is_some_and(|python| python.starts_with('<')) { "an older" } else { "a newer" };
            let (summary, mut fixes) = no_release(case.environment(), requirement, offered.as_deref(), age);
            let other_python = python.as_ref().map(|python| {
                format!("Use a Python that is {python}, in a new environment: pip passed over a release that needs it.")
            });
            // With releases on offer, moving the pin is less work.
            let place = usize::from(offered.is_some());
            fixes.splice(place..place, other_python);
            (summary, fixes)
        }
        Unsatisfied::Conflict { with } => conflict(requirement, with),
        Unsatisfied::ForeignWheel => (
            format!("{requirement} was built for another Python, system or CPU, as the end of its name says."),
            vec![
                "Take the wheel whose tags are among those that `pip debug --verbose` lists, or use the Python that \
                this one names."
                    .into(),
            ],
        ),
        Unsatisfied::Uninstallable => (
            format!(
                "A package needs {requirement}, and the repositories have none that can be installed \
                with the rest."
            ),
            vec![format!(
                "Take {requirement} and what needs it from repositories made for this release of the system, \
                and drop the others."
            )],
        ),
        Unsatisfied::SharedFile { owner } => (
            format!("{requirement} cannot be installed: the installed package {owner} owns the same file."),
            vec![format!("Upgrade or remove {owner} in the same step, so that both come from one release.")],
        ),
    };
    let owner = if let Unsatisfied::SharedFile { owner } = reason { Some(owner) } else { None };
    let finding = Finding::likely(CauseId::UnsatisfiableRequirements, summary)
        .culprits([requirement].into_iter().chain(owner))
        .fixes(fixes.into_iter().map(Fix::new));
    let others = case.clues().filter(|clue| matches!(clue.event, Event::Unsatisfiable { .. }));
    vec![finding.explaining([clue]).causing(others).causing(around(case, &[clue], Reach::SOON_AFTER, is_vague))]
}

/// `age` says which Python a later release than those on offer needs.
fn no_release(environment: &Environment, requirement: &str, offered: Option<&str>, age: &str) -> (String, Vec<String>) {
    let name = requirement.split(['<', '>', '=', '!', '~', '[', ' ']).next().unwrap_or(requirement);
    if is_packaged(environment) {
        let summary = format!("{requirement} is not installed, and a package build cannot fetch it.");
        return (summary, vec![format!("Add the distribution's package of {name} to the build requirements.")]);
    }
    let pin = requirement.split_once("==").map(|(_, pin)| pin);
    let is_ahead = |newest| Some(Version::parse(pin?)?.compare(&Version::parse(newest)?).is_gt());
    let distribution = python_module(name).and_then(|module| module.pip);
    if let Some(distribution) = distribution.filter(|it| {
        offered.is_none() && requirement == name && !it.replace('-', "_").eq_ignore_ascii_case(&name.replace('-', "_"))
    }) {
        let summary = format!("{name} is the name that code imports, and the index has it as {distribution}.");
        return (summary, vec![format!("Ask for {distribution} in its place.")]);
    }
    if BUILD_TOOLS.contains(&name) && offered.is_none() {
        let summary = format!("The index in use does not offer {name}, which PyPI has for every system.");
        let advice = format!(
            "If you named an index, install {name} from PyPI first, and pass --no-build-isolation. If not, pip cannot \
             reach PyPI: check the network, and `pip config list`."
        );
        return (summary, vec![advice]);
    }
    let python =
        environment.version("python").map_or("this Python".into(), |found| format!("Python {}", found.truncated(2)));
    let index = format!(
        "If {name} comes from an index of its own, as builds for a GPU do, name that \
        with --index-url."
    );
    let (summary, advice) = match offered {
        Some(newest) => (
            format!(
                "No release that meets {requirement} is on offer for {python} on this system; the newest that is, is \
                 {newest}."
            ),
            match is_ahead(newest) {
                _ if pin.is_some_and(|pin| pin.contains(".dev")) => format!(
                    "Nightly builds are deleted after a while: ask for a release on offer, such as {name}=={newest}, \
                     and drop the pins of the packages that go with it."
                ),
                Some(true) => format!(
                    "Ask for {name}=={newest}, or an older release of what requires it. For {requirement} itself, use \
                     {age} Python or system, or the index for a newer CUDA or ROCm if you named one."
                ),
                _ => format!(
                    "Use a Python that {requirement} has wheels for, mostly an older one, or ask for a release on \
                     offer, such as {name}=={newest}. If another package requires it, take another release of that."
                ),
            },
        ),
        None => (
            format!("The index has no release of {requirement} for {python} on this system."),
            match requirement.contains("==") {
                true => format!(
                    "Ask for a release of {name} that the index has (`pip index versions` lists them), or use a Python \
                     and system that the pinned one has wheels for."
                ),
                false => format!(
                    "Use a Python and system that {name} has wheels for; the newest Python often has none yet. Check \
                     the name too."
                ),
            },
        ),
    };
    // The default index refuses a version with a label, as in 2.8.0+cu128.
    let needs_index = requirement.contains('+') && !requirement.contains(".dev");
    (summary, if needs_index { vec![index, advice] } else { vec![advice, index] })
}

fn conflict(requirement: &str, reasons: &[String]) -> (String, Vec<String>) {
    let subject =
        if requirement.is_empty() { "The requirements".into() } else { format!("The requirements on {requirement}") };
    let why = if reasons.is_empty() { ".".into() } else { format!(": {}.", reasons.join("; ").trim_end_matches('.')) };
    let loosen = "Drop or loosen your own pin among them, so that the package with the narrower need \
        chooses the version.";
    let says = |words| reasons.iter().any(|reason| reason.contains(words));
    let loosen = match () {
        () if says("not found in the package registry") => "Check that package's name, and name the index that has it.",
        () if says("does not satisfy Python") => {
            "Use the Python that it asks for (uv's --python); in your own project, raise requires-python to it."
        }
        () => loosen,
    };
    let apart = "If both pins belong to packages, upgrade the older one, or install them in separate environments.";
    (format!("{subject} cannot all be met{why}"), vec![loosen.into(), apart.into()])
}
