//! A Python module that the build imports and does not find.

use buildwhy_knowledge::{api_change, python_module};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{Environment, Finding, Fix, Remedy, Setting, Vendor, Wanted, Wrapper};

use super::{install, missing};
use crate::advice::{is_at_hand, is_for_end_user, undecided};
use crate::causes::configure::is_packaged;
use crate::causes::load::origin::is_compiled_module;

pub(super) fn module(environment: &Environment, name: &str) -> Finding {
    let known = python_module(name);
    let top = name.split('.').next().unwrap_or(name);
    // A guessed name on a public index could be anyone's package.
    let distribution = known.and_then(|tool| tool.pip);
    if let Some(change) = api_change(name).filter(|change| change.removed) {
        let summary = format!("The Python module {name} is missing; {} {} removed it.", change.project, change.version);
        return missing(name, summary).fix(Fix::new(change.advice));
    }
    if let Some(change) = api_change(&format!("Python.{name}")) {
        let verb = if change.removed { "removed" } else { "added" };
        let summary = format!(
            "The module {name} of Python's own library is missing; Python {} {verb} \
            it.",
            change.version
        );
        return missing(name, summary).fix(Fix::new(change.advice));
    }
    // uv has built in an empty environment even where the paste shows none of its paths.
    let is_uvs_build = environment.under(Wrapper::Uv) && (name == "pip" || name == "torch" && !is_at_hand(environment));
    if environment.under(Wrapper::IsolatedBuild) || is_uvs_build {
        return hidden_by_isolation(environment, name, distribution);
    }
    let summary = format!("The Python module {name} is not installed for the interpreter that runs this step.");
    if name == "pip" && is_for_end_user(environment) {
        let fix = Fix::new("Give that interpreter a pip; for the distribution's own Python, install its pip package.");
        return missing(name, summary).fix(fix.by(Remedy::command(["python3", "-m", "ensurepip", "--upgrade"])));
    }
    // Python names the first part that it lacks.
    let is_top_found =
        known.is_none() || python_module(top).is_some_and(|it| it.pip.is_some()) && !is_packaged(environment);
    if top != name && is_top_found {
        let summary = format!("Python finds {top}, but that copy has no module {name}.");
        return part_of_package(environment, missing(name, summary), name, top);
    }
    let is_for_nvidia = known.is_some_and(|tool| tool.needs_nvidia) && !is_packaged(environment);
    if is_for_nvidia && environment.vendor == Some(Vendor::Amd) {
        let fix = format!(
            "Do not take {top} from PyPI, whose build is for NVIDIA's GPUs. Use the program's ROCm build or image, or \
             turn off the part that imports {top}; or install a ROCm build of it, where AMD or its project has one."
        );
        return missing(name, summary).fix(Fix::new(fix));
    }
    let or_rocm = match is_for_nvidia && environment.vendor.is_none() {
        true => " That build is for NVIDIA's GPUs: with AMD's, take the ROCm build of it or of the program.",
        false => "",
    };
    let from_system =
        known.filter(|_| is_packaged(environment) || distribution.is_none()).map(|tool| install(tool.name));
    let with_pip = distribution.filter(|_| !is_packaged(environment)).map(|distribution| {
        Fix::new(format!("Install {distribution} for that interpreter.{or_rocm}"))
            .by(Wanted::Python(distribution.to_owned()))
    });
    let by_hand = match is_packaged(environment) {
        true => format!("Add the package that provides the module {top} for this Python to the build requirements."),
        false if is_compiled_module(top) => format!(
            "By its name, {top} is a compiled extension. Fetch the git submodules, and install the folder whose \
             setup.py names it, with pip's --no-build-isolation; if there is none, install the package that the \
             project's requirements give for it."
        ),
        false => format!(
            "Install what provides {top} for that interpreter; the project's requirements give its name. If they have \
             none, it is the project's own: fetch the git submodules, build it, or put its folder in PYTHONPATH."
        ),
    };
    let finding = missing(name, summary).fixes(from_system).fixes(with_pip).fix(Fix::new(by_hand));
    match known.is_some() || is_packaged(environment) {
        true => finding,
        false => undecided(finding, environment, "Search the project and its requirements for that name."),
    }
}

/// Python has found a package of that name, though perhaps not the one that was meant.
fn part_of_package(environment: &Environment, finding: Finding, name: &str, top: &str) -> Finding {
    let rebuild = format!(
        "Build or reinstall {top}, and run from outside its source folder, which hides the installed copy. If a fresh \
         wheel lacks it too, take another release."
    );
    // By custom, the name of a compiled module starts with an underscore or says what it runs on.
    let part = &name[top.len()..];
    if ["._", "cuda", "_gpu", "_cpu", "_ext"].iter().any(|sign| part.contains(sign)) {
        let note = format!("{top} itself was found, so this part was not built, or belongs to another release of it.");
        return finding.fix(Fix::new(rebuild)).note(note);
    }
    let module = top.replace(|c: char| !c.is_alphanumeric() && c != '_', "");
    let which = format!(
        "Install the release of {top} that the importing code was written for, or update that code. If you have it, \
         `python3 -c 'import {module}; print({module}.__path__)'` shows whether Python loads a stranger's package of \
         that name, to uninstall, or a source folder that is not built."
    );
    undecided(finding, environment, "Another package of that name, another release and an unbuilt one all give this.")
        .fixes([Fix::new(which), Fix::new(rebuild)])
}

fn hidden_by_isolation(environment: &Environment, name: &str, distribution: Option<&str>) -> Finding {
    let summary = format!(
        "The build imports {name}, which is not in the empty environment that it is built in, even \
        if you have it installed."
    );
    let shown = distribution.unwrap_or(name);
    let in_own_environment = |needs: &[&str]| {
        let first = if needs.is_empty() { String::new() } else { format!("Install {} first. ", listed(needs)) };
        let fix = Fix::new(format!("{first}Build with --no-build-isolation, which lets the build see your {shown}."));
        let fix = fix.by(Setting::Argument { word: "--no-build-isolation".into() });
        needs.iter().fold(fix, |fix, need| fix.by(Wanted::Python((*need).to_owned())))
    };
    // Without isolation nothing installs the build backend either.
    let choices: Vec<Vec<&str>> = match environment.invocation {
        None => vec![distinct(distribution.into_iter().chain(["setuptools", "wheel"]))],
        Some(_) => vec![
            vec![],
            vec!["setuptools"],
            distribution.into_iter().collect(),
            distribution.into_iter().chain(["setuptools"]).collect(),
        ],
    };
    let declare = Fix::new(format!("In the project, add {shown} to `build-system.requires` in pyproject.toml."));
    missing(name, summary)
        .fixes(choices.iter().map(|needs| in_own_environment(needs)))
        .fix(declare.by(Remedy::BuildEdit { change: None }))
}
