use buildwhy_knowledge::{api_change, is_c_library_header, standard_name};
use buildwhy_model::words::{distinct, shorten};
use buildwhy_model::{CauseId, CodeEdit, CodeProblem, Environment, Finding, Fix, Language, Wrapper, path};

use super::api_mismatch::FOR_A_SKETCH;
use super::language_standard::{Selector, old_c};
use super::reading::shapes::{NameShape, is_arduinos, is_installed, is_toolchain_header, own_folder};
use super::reading::{self, Lead, LedBy, Reading};
use super::repair;
use crate::Case;
use crate::advice::is_at_hand;
use crate::causes::Cause;
use crate::causes::fallback::demand;

pub const CAUSE: Cause = Cause {
    explanation: "The compiler rejects the project's own code, and nothing points to a dependency or the toolchain. \
        Later errors often follow from the first. Mend the first one and build again.",
    diagnose,
};

const MOST_FILES: usize = 20;
/// In characters.
const LONGEST_MESSAGE: usize = 240;
const LONGEST_TYPE: usize = 120;

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = reading::grouped(case, |lead| matches!(lead.reading, Reading::Own).then(|| lead.clue.file()));
    groups.iter().take(MOST_FILES).filter_map(|(file, leads)| finding(case, *file, leads)).collect()
}

fn finding(case: &Case, file: Option<&str>, leads: &[Lead]) -> Option<Finding> {
    let lead = leads.first()?;
    if let Some(demand) = demand::read(case.environment(), lead.clue) {
        return Some(demand.led_by(leads));
    }
    let (place, problem) = (reading::place(lead.clue), reading::problem_of(lead.clue)?);
    let owner = file.filter(|file| !is_installed(file)).and_then(own_folder);
    let whose = owner.map(|owner| format!(", in the bundled {owner},")).unwrap_or_default();
    let summary = format!("{place}{whose} does not compile: {}.", complaint(problem, lead.name));
    let finding = Finding::likely(CauseId::SourceError, summary)
        .culprits([lead.name, file.map_or("", path::file_name)].into_iter().chain(owner))
        .culprits(reading::names(leads))
        .culprits(quoted_type(problem))
        .led_by(leads);
    if let CodeProblem::Mendable { edit, .. } = problem {
        return Some(finding.fix(repair::fix(format!("{} in {place}.", cure(edit)), leads)));
    }
    if file.is_some_and(|file| path::has_extension(file, &["pyx", "pxd", "pxi"])) && !is_at_hand(case.environment()) {
        return Some(of_cython(finding, case.environment(), repair::fix(format!("Correct {place}."), leads)));
    }
    if matches!(problem, CodeProblem::Conflict { .. }) && is_c_librarys(lead) {
        let summary = format!(
            "The C library declares {} too: drop the project's declaration, or rename the function if the project \
             defines its own.",
            lead.name
        );
        return Some(finding.fix(repair::fix(summary, leads)));
    }
    let selector = Selector::new(case, lead);
    let settle =
        "If this code builds elsewhere unchanged, compare the compiler, its flags and the dependencies' releases.";
    let summary = first_advice(lead, &place, owner);
    let finding = finding.doubted(settle).fix(repair::fix(summary, leads));
    Some(finding.fixes(as_older(case, lead, &selector)).fixes(lenience(&selector, leads)))
}

/// The first type or constant that a message of unknown wording quotes.
fn quoted_type(problem: &CodeProblem) -> Option<&str> {
    let CodeProblem::Other { names, .. } = problem else { return None };
    names.iter().map(String::as_str).find(|name| NameShape::of(name) == NameShape::Exported)
}

/// A paste may leave out the note that points to the header.
fn is_c_librarys(lead: &Lead) -> bool {
    let is_tabled = standard_name(lead.name).is_some_and(|known| is_c_library_header(known.header))
        || api_change(lead.name).is_some_and(|change| change.project == "glibc" && !change.removed);
    reading::clashes_with_c_library(lead.clue) || is_tabled && lead.clue.entry.related.is_empty()
}

/// Cython 3.0 and 3.1 refuse code that earlier releases took, and few packages set an upper bound.
fn of_cython(finding: Finding, environment: &Environment, correct: Fix) -> Finding {
    let older = Fix::new(
        "If the code is not yours, take its newest release, or build it with the Cython of its day: install \
         `cython<3` (for code of 2023 or later, `cython<3.1`), and give pip --no-build-isolation.",
    );
    let cause = if environment.under(Wrapper::Pip) { CauseId::VersionMismatch } else { finding.cause };
    let settle = "Compare the version of Cython with the one that the package was released with.";
    Finding { cause, ..finding }.doubted(settle).culprit("Cython").fixes([older, correct])
}

fn first_advice(lead: &Lead, place: &str, owner: Option<&str>) -> String {
    let file = lead.clue.file().unwrap_or_default();
    if path::has_extension(file, &["rs"]) {
        return format!(
            "If the code is not yours, build it with the dependencies that it was released with (`cargo install \
             --locked`, or its own Cargo.lock) and a current Rust (`rustup update`). Otherwise correct {place}."
        );
    }
    if is_arduinos(file) {
        return format!("{FOR_A_SKETCH} In code of your own, correct {place}.");
    }
    let problem = reading::problem_of(lead.clue);
    if is_toolchain_header(file) && problem.is_some_and(reading::is_misuse) {
        return format!(
            "{place} is in the C++ library, which refuses a type that the code gives it; newer ones refuse more. If \
             the code is not yours, take its latest release or commit, or the compiler that it names. Otherwise \
             follow the notes to the project's line, and correct that."
        );
    }
    // Only Clang reaches GCC's headers by that way.
    if file.contains("/../lib/gcc/") || file.contains("/../lib64/gcc/") {
        return format!(
            "{place} is in GCC's C++ library, which may be newer than this Clang can read: use a newer Clang, or \
             an older library (--gcc-install-dir, or -stdlib=libc++). If the notes lead to a line of the project, \
             update the project or correct that line."
        );
    }
    if is_toolchain_header(file) {
        return format!(
            "{place} is the compiler's own header, and not to be edited: take the project's latest release, and the \
             compiler that it names. If it stays, follow the notes to the project's line that leads there; if there \
             is none, look for a clashing macro, or for another toolchain's headers in -I."
        );
    }
    let as_it_is = match problem {
        Some(CodeProblem::Other { lenience: Some(flag), .. }) => format!(" With {flag} it compiles as it is."),
        _ => String::new(),
    };
    let update = match owner {
        Some(owner) => format!(
            "Update the project and its git submodules. If it stays, move the bundled {owner} to a newer release, or \
             build with the compiler that the project names"
        ),
        None => "If the code is not yours, take its latest release or commit, which may have mended this, with its \
                 git submodules updated and the compiler and dependencies' versions that it names"
            .to_owned(),
    };
    format!("{update}. Otherwise correct {place}; later errors may only follow from it.{as_it_is}")
}

fn complaint(problem: &CodeProblem, name: &str) -> String {
    use CodeProblem::*;
    match problem {
        Other { message, .. } | Mendable { message, .. } => {
            shorten(message.trim_end_matches(['.', ':']), LONGEST_MESSAGE)
        }
        NoMember { owner, .. } => format!("{} has no member {name}", shorten(owner, LONGEST_TYPE)),
        BadCall { .. } => format!("the call to {name} fits no declaration"),
        Conflict { .. } => format!("{name} is declared twice, differently"),
        IncompleteType { .. } => format!("{name} is declared but not defined here"),
        NeedsOlderStandard { .. } if name.is_empty() => "its declarations disagree".to_owned(),
        NeedsOlderStandard { .. } => format!("its use of {name} fits no declaration"),
        _ => format!("{name} is not declared"),
    }
}

fn cure(edit: &CodeEdit) -> String {
    match edit {
        CodeEdit::MarkInline { function } => {
            format!("An always_inline function must be `inline` or static: make {function} so")
        }
        CodeEdit::Insert { text, code } => format!("Write `{text}{code}`"),
        _ => "Make the edit that the compiler asks for".to_owned(),
    }
}

/// Code that names no standard was written for the default of its day, and a changed default can show as any error.
fn as_older(case: &Case, lead: &Lead, selector: &Selector) -> Vec<Fix> {
    let environment = case.environment();
    let earlier: &[&str] = match lead.compile.language.filter(|_| lead.compile.uses_default()) {
        Some(Language::C) if environment.has("gcc", ">=15") => &["gnu17"],
        Some(Language::Cxx) => &["gnu++14", "gnu++98"],
        _ => &[],
    };
    earlier
        .iter()
        .flat_map(|standard| selector.standard(standard, ", if the code built with older compilers"))
        .collect()
}

fn lenience(selector: &Selector, leads: &[Lead]) -> Vec<Fix> {
    let flags = distinct(leads.iter().flat_map(Lead::problems).filter_map(|problem| match problem {
        CodeProblem::Other { lenience, .. } => lenience.clone(),
        _ => None,
    }));
    match flags.is_empty() {
        true => old_c::lenience(selector, leads),
        false => selector.lenience(&flags, "the compiler then accepts it, and the fault stays"),
    }
}
