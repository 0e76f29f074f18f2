use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Change, CodeEdit, CodeProblem, Finding, Fix, Flags, Remedy, path};

use super::language_standard::Selector;
use super::origin::{Origin, What};
use super::reading::shapes::{is_installed, is_toolchain_header};
use super::reading::{self, Lead, LedBy, Reading};
use super::repair;
use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The build turns warnings into errors, and this compiler warns where the project's own did not. \
        Mend the code that it warns about, or stop making that one warning fatal.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = reading::grouped(case, |lead| matches!(lead.reading, Reading::Warning).then_some(()));
    groups.iter().map(|((), leads)| finding(case, leads)).collect()
}

fn warning_of(problem: &CodeProblem) -> Option<&str> {
    match problem {
        CodeProblem::WarningMadeFatal { warning } | CodeProblem::Mendable { warning, .. } => warning.as_deref(),
        CodeProblem::LaxC { warning, .. } => Some(warning),
        _ => None,
    }
}

fn is_msvc(warning: &str) -> bool {
    warning.starts_with("C4")
}

fn finding(case: &Case, leads: &[Lead]) -> Finding {
    let lead = &leads[0];
    let warnings = distinct(leads.iter().flat_map(Lead::problems).filter_map(warning_of));
    if let Some(numbers) = warnings.iter().map(|warning| warning.strip_prefix('#')).collect::<Option<Vec<_>>>()
        && !numbers.is_empty()
    {
        return of_nvcc(leads, &numbers);
    }
    let spelt = warnings.iter().map(|warning| format!("{}{warning}", if is_msvc(warning) { "" } else { "-W" }));
    let place = reading::place(lead.clue);
    let which = match warnings.len() {
        0 => format!("A warning in {place} is"),
        1 => format!("The warning {} in {place} is", listed(spelt)),
        _ => format!("The warnings {}, the first in {place}, are", listed(spelt)),
    };
    let summary = format!("{which} fatal, because this build treats warnings as errors.");
    let origin = Origin::of(case, lead.clue, What::Fatality(warnings.first().map(|warning| (*warning).to_owned())));
    let finding = Finding::likely(CauseId::WarningAsError, summary)
        .culprits(warnings.iter().copied().chain(lead.clue.file().map(path::file_name)).chain(reading::names(leads)))
        .led_by(leads)
        .fix(mend(leads, &warnings, &place))
        .fixes(demote(case, lead, &warnings))
        .fixes(drop_werror(lead, origin.as_ref()));
    origin.iter().fold(finding, |finding, origin| origin.prove(finding, ""))
}

fn of_nvcc(leads: &[Lead], numbers: &[&str]) -> Finding {
    let (place, flag) = (reading::place(leads[0].clue), format!("--diag-suppress={}", numbers.join(",")));
    let summary = format!(
        "nvcc's warning {} in {place} is fatal, because this build treats warnings as errors.",
        listed(numbers)
    );
    let suppress = Fix::new(format!("Give nvcc {flag}, or turn off the project's switch for fatal warnings."));
    Finding::likely(CauseId::WarningAsError, summary)
        .culprits(numbers.iter().copied().chain(leads[0].clue.file().map(path::file_name)))
        .led_by(leads)
        .fix(suppress.by(Remedy::variable("NVCC_APPEND_FLAGS", flag)))
        .fix(repair::fix(format!("Mend {place}, or take a release of the code that has."), leads))
}

fn mend(leads: &[Lead], warnings: &[&str], place: &str) -> Fix {
    // Only the complaint that it is ignored without -Wformat comes with no place in the source.
    if leads[0].clue.file().is_none() && warnings == ["format-security"] {
        let flags = Flags { compile: vec!["-Wformat".into()], remove: vec!["-Wno-format".into()], ..Flags::default() };
        let summary =
            "The flags ask for -Werror=format-security and turn -Wformat off: remove -Wno-format, or add -Wformat.";
        return Fix::new(summary).by(flags);
    }
    let summary = match reading::problem_of(leads[0].clue) {
        Some(CodeProblem::Mendable { edit: CodeEdit::MarkUnused { name }, .. }) => {
            format!("Remove {name} from {place}, or mark it __attribute__((unused)).")
        }
        Some(CodeProblem::Mendable { edit: CodeEdit::LiteralFormat, .. }) => {
            format!("Print the text through a \"%s\" format in {place}.")
        }
        Some(CodeProblem::Mendable { edit: CodeEdit::VoidParameters, .. }) => {
            format!("Write the parameters, or (void), into the empty lists of {place}.")
        }
        _ => format!(
            "{}. To build it as it is, {}.",
            match leads[0].clue.file().is_some_and(|file| is_installed(file) || is_toolchain_header(file)) {
                true =>
                    format!("{place} is an installed header, and not to be edited: take the project's latest release"),
                false =>
                    format!("Newer compilers warn about more: mend {place}, or take a release of the code that has"),
            },
            match warnings {
                [] => "turn off the project's switch for fatal warnings".to_owned(),
                _ => format!("add {}", warnings.iter().map(|warning| not_fatal(warning)).collect::<Vec<_>>().join(" ")),
            }
        ),
    };
    repair::fix(summary, leads)
}

fn not_fatal(warning: &str) -> String {
    match is_msvc(warning) {
        true => format!("/wd{}", &warning[1..]),
        false => format!("-Wno-error={}", warning.trim_end_matches('=')),
    }
}

/// Only the warnings that the log shows stop being fatal.
fn demote(case: &Case, lead: &Lead, warnings: &[&str]) -> Vec<Fix> {
    let flags: Vec<String> = warnings.iter().map(|warning| not_fatal(warning)).collect();
    match flags.is_empty() {
        true => Vec::new(),
        false => Selector::new(case, lead).lenience(&flags, "what it warns of stays, and no longer stops the build"),
    }
}

fn drop_werror(lead: &Lead, origin: Option<&Origin>) -> Vec<Fix> {
    let loss = "no warning then stops the build";
    let Some((origin, word)) = origin.and_then(|origin| Some((origin, origin.word.as_ref()?))) else {
        let flag = if lead.compile.has_flag(|word| word == "/WX") == Some(true) { "/WX" } else { "-Werror" };
        let summary = format!("Turn off the project's switch for fatal warnings, such as {flag}; {loss}.");
        return vec![Fix::workaround(summary).by(Remedy::BuildEdit { change: None })];
    };
    let source = origin.source().unwrap_or_else(|| "the build files".to_owned());
    let fix = || Fix::workaround(format!("Remove {word} from {source}; {loss}."));
    let option = origin.option_with(|item| match item {
        "true" | "ON" => Some("false".to_owned()),
        _ => (item != word).then(|| item.to_owned()),
    });
    let edit = Change::DropFlag { output: origin.output.clone(), flag: word.clone() };
    [fix().by(edit)].into_iter().chain(option.map(|option| fix().by(option))).collect()
}
