mod elsewhere;
mod linux;
mod macos;
mod soname;
mod windows;

use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Clue, Event, Finding, Fix, Platform, path};
pub(super) use elsewhere::shown;
pub(super) use windows::shown as dll_shown;
pub(crate) use windows::supplier_name;

use super::origin::{Origin, is_compiled_module, python_packages};

use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{after_failed_load, gathered};

pub const CAUSE: Cause = Cause {
    explanation: "The loader cannot find a library that the program needs. It is not installed, is installed in \
        another major version, or lies in a folder that the loader does not search; the linker's -L \
        folders are not remembered. Install it, or give the program a run path to its folder.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    not_found(case).into_iter().collect()
}

fn not_found(case: &Case) -> Option<Finding> {
    let (mut misses, clues) = gathered(case, |event| match event {
        Event::SharedLibraryNotFound { library, program, or_dependency } => {
            Some((library.as_str(), program.as_deref(), *or_dependency))
        }
        _ => None,
    })?;
    // A library that is said to need another was found itself, and so was one that only may be the absent one.
    let opened = misses.iter().find(|miss| miss.2).map(|miss| miss.0).filter(|file| path::is_absolute(file));
    let users: Vec<_> = misses.iter().filter_map(|miss| miss.1).map(path::file_name).collect();
    let is_root = |miss: &(&str, _, bool)| !miss.2 && !users.contains(&path::file_name(miss.0));
    if misses.iter().any(is_root) {
        misses.retain(is_root);
    }
    let (first, program, or_dependency) = misses[0];
    let (environment, callers) = (case.environment(), &clues[clues.len() - 1].entry.related);
    let origin = Origin::of(program.or(opened), callers);
    let names = distinct(misses.iter().map(|(library, ..)| path::file_name(library)));
    let all = listed(&names);
    let release = soname::release_of(names[0]).map(|release| format!(" (from {release})")).unwrap_or_default();
    let summary = match origin {
        _ if or_dependency => {
            format!("{all} does not load: it, or more often a library that it needs, cannot be found.")
        }
        Origin::Unknown => format!("The loader cannot find {all}{release}."),
        _ => format!("{} needs {all}{release}, which the loader cannot find.", origin.name()),
    };
    let is_windows = path::has_extension(first, &["dll", "pyd", "exe", "node"])
        || first.contains("(0xC")
        || or_dependency && environment.platform == Some(Platform::Windows);
    let fixes = if is_windows {
        windows::fixes(environment, first, or_dependency, callers)
    } else if first.starts_with('@') || path::has_extension(first, &["dylib"]) || first.contains(".framework/") {
        macos::fixes(environment, first, origin)
    } else if or_dependency && path::is_absolute(first) {
        let find = format!("`buildwhy inspect` on {first} names the library that is absent, and where it lies.");
        vec![Fix::new(find), origin.rebuild("the libraries that are installed")]
    } else {
        let is_at_hand = program.is_some_and(|program| program.contains('/') && !program.starts_with("/usr/bin"));
        linux::fixes(environment, &linux::Lack { names: &names, origin, callers, is_at_hand, was_searched: false })
    };
    let finding = Finding::likely(CauseId::SharedLibraryNotFound, summary).culprits(&names);
    let finding = finding.fixes(of_a_wheel(first, or_dependency, callers)).fixes(fixes);
    let finding = doubt(case, &clues).into_iter().fold(finding, Finding::doubted);
    Some(finding.causing(after_failed_load(case, &clues)).explaining(clues))
}

/// No search path and no system package brings a file that a wheel should have, or makes it fit.
fn of_a_wheel(library: &str, or_dependency: bool, callers: &[String]) -> Option<Fix> {
    let package = match Origin::of(Some(library), &[]) {
        Origin::Python(package) => package,
        _ if or_dependency && is_compiled_module(library) => {
            python_packages(callers).first().copied().unwrap_or(library)
        }
        _ => return None,
    };
    let fix = match or_dependency {
        _ if package == "torch" => return None,
        true => format!(
            "Install the build of {package} that is made for your Python, and for your PyTorch and its CUDA or ROCm if \
             it extends that; or compile it here, with pip's --no-build-isolation."
        ),
        false => format!(
            "That file should come with {package}: install that again, with pip's --force-reinstall, and run from \
             outside its source folder. If it is still absent, this release has no build for your system or toolkit: \
             take the newest, or build it from source."
        ),
    };
    Some(Fix::new(fix))
}

/// A program that opens a library itself often goes on without it, and may then crash for a reason of its own.
fn doubt(case: &Case, misses: &[Clue]) -> Option<&'static str> {
    let is_opened = |miss: &Clue| miss.entry.mentions("dlopen") || miss.entry.mentions("dlerror");
    let last = misses.last()?.entry.line;
    let crashes = case.all_clues().any(|clue| clue.entry.line > last && clue.entry.mentions("segmentation"));
    (crashes && misses.iter().all(is_opened)).then_some(
        "The program went on without that library, and crashed later. Run it under `gdb` and see whether the \
         backtrace leads there.",
    )
}
