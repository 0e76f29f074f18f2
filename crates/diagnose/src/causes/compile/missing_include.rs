use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Clue, CodeProblem, Finding, Fix, Language, Platform, Remedy, Vendor, path};

use super::language_standard::{Selector, first_gcc, old_c};
use super::reading::shapes::is_posix;
use super::reading::{self, Lead, LedBy, Reading};
use super::repair;
use crate::Case;
use crate::advice::is_at_hand;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The code uses a standard name without including the header that declares it. It used to compile \
        because another header included that one, or because old C needed no declaration. Add the #include.",
    diagnose,
};

const CXX17: u16 = 2017;
/// POSIX functions that neither Microsoft's headers nor MinGW's declare.
const NOT_ON_WINDOWS: &[&str] =
    &["setenv", "unsetenv", "fork", "realpath", "sigaction", "sysconf", "getuid", "readlink", "symlink", "fsync"];

/// Of the names in the tables, those that glibc 2.36 hides from C in its default mode.
const GNU_ONLY: &str = "asprintf vasprintf strcasestr memmem memrchr mempcpy strchrnul strptime dladdr wcwidth \
    sched_getaffinity posix_openpt grantpt ptsname";

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = reading::grouped(case, |lead| {
        if let Reading::Include { header } = &lead.reading { Some(header.clone()) } else { None }
    });
    groups.iter().map(|(header, leads)| of_standard(case, header, leads)).chain(of_a_library(case)).collect()
}

fn of_standard(case: &Case, header: &str, leads: &[Lead]) -> Finding {
    let lead = &leads[0];
    let selector = Selector::new(case, lead);
    let lacking: Vec<(&str, &str)> = leads.iter().flat_map(lacking).collect();
    let headers = distinct([header].into_iter().chain(lacking.iter().map(|(_, header)| *header)));
    let lines = listed(headers.iter().map(|header| format!("`#include <{header}>`")));
    let files = listed(lacking.iter().map(|(file, _)| file));
    let summary = format!("{} uses {} without including <{header}>.", reading::place(lead.clue), lead.name);
    let variable = match lead.compile.language {
        Some(Language::C) => "CFLAGS",
        // nvcc does not read CXXFLAGS.
        Some(Language::Cuda) if case.environment().vendor != Some(Vendor::Amd) => "NVCC_APPEND_FLAGS",
        _ => "CXXFLAGS",
    };
    let outside = repair::or_from_outside(case.environment(), variable, &format!("-include {header}"));
    let gnu = (GNU_ONLY.split(' ').any(|name| name == lead.name) && !is_at_hand(case.environment())).then(|| {
        let advice =
            format!("glibc declares {} only under _GNU_SOURCE: define that, and include <{header}>.", lead.name);
        Fix::new(advice).by(Remedy::compile_flags(lead.compile.language, ["-D_GNU_SOURCE"]))
    });
    let mut finding = Finding::likely(CauseId::MissingInclude, summary)
        .culprits([header].into_iter().chain(reading::names(leads)))
        .led_by(leads)
        .fixes(gnu)
        .fix(repair::fix(format!("Add {lines} to {files}.{outside}"), leads));
    if case.environment().platform == Some(Platform::Windows) && NOT_ON_WINDOWS.contains(&lead.name) {
        let fix = "Use a release that supports Windows, or build under WSL or Cygwin. Otherwise replace the call.";
        let summary = format!("{} uses {}, which Windows' C library lacks.", reading::place(lead.clue), lead.name);
        let finding = Finding::likely(CauseId::UnsupportedPlatform, summary).culprit(lead.name);
        return finding.led_by(leads).fix(Fix::new(fix));
    }
    // GCC names the header of each name that its library has.
    let is_unnoted = matches!(reading::problem_of(lead.clue), Some(CodeProblem::Undeclared { header: None, .. }));
    if is_unnoted && buildwhy_knowledge::standard_name(lead.name).is_some_and(|known| known.since > CXX17) {
        let upgrade = format!(
            "If <{header}> is included, this C++ library does not have {} yet: use a newer compiler{}.",
            lead.name,
            first_gcc(lead.name)
        );
        finding = finding.fix(Fix::new(upgrade)).doubted(format!("See whether the file includes <{header}>."));
    }
    if is_posix(lead.name, header) && lead.compile.is_c() && !lead.compile.uses_default() {
        let summary = "If it is included, a strict -std hides the name: use -std=gnu11, or define _GNU_SOURCE.";
        finding = finding
            .fix(Fix::new(summary).by(Remedy::compile_flags(lead.compile.language, ["-D_GNU_SOURCE"])))
            .doubted(format!("See whether the file includes <{header}>, and which -std it is compiled with."));
    }
    if matches!(reading::problem_of(lead.clue), Some(CodeProblem::LaxC { .. })) {
        let finding = if old_c::is_asked_for(lead) { finding } else { finding.transition("implicit declarations") };
        return finding.fixes(old_c::as_c89(&selector, leads)).fixes(old_c::lenience(&selector, leads));
    }
    if header == "cstdint" {
        finding = finding.transition("<cstdint>");
    }
    if lead.compile.command.is_none() && case.environment().platform == Some(Platform::Windows) {
        return finding.fix(Fix::workaround(format!(
            "Give every file the header: /FI{header} for MSVC, `-include {header}` for GCC and Clang."
        )));
    }
    // MSVC has /FI for this.
    let is_msvc = lead.compile.command.as_ref().is_some_and(|command| command.program().eq_ignore_ascii_case("cl.exe"));
    let forced =
        headers.iter().map(|header| if is_msvc { format!("/FI{header}") } else { format!("--include={header}") });
    finding.fixes(
        selector.lenience(&forced.collect::<Vec<_>>(), "every file then gets the header, and the sources stay wrong"),
    )
}

/// Each file of a step with a standard header that it lacks.
fn lacking<'a>(lead: &Lead<'a>) -> Vec<(&'a str, &'a str)> {
    let of_error = |clue: &Clue<'a>| {
        let header = reading::header_for(reading::problem_of(*clue)?, &lead.compile)?;
        Some((clue.file().map_or("the source", path::file_name), header))
    };
    lead.errors.iter().filter_map(of_error).collect()
}

fn of_a_library(case: &Case) -> Option<Finding> {
    let groups = reading::grouped(case, |lead| {
        if let Reading::LibraryInclude(library) = lead.reading { Some(library.name) } else { None }
    });
    let (library, leads) = groups.into_iter().next()?;
    let summary = format!(
        "{} uses {} of {library} without including its header.",
        reading::place(leads[0].clue),
        listed(reading::names(&leads))
    );
    let settle = format!("If the file does include it, the installed {library} is a very different version.");
    let finding = Finding::possible(CauseId::MissingInclude, summary, settle)
        .culprits([library].into_iter().chain(reading::names(&leads)))
        .fix(repair::fix(
            format!("Add the #include for {} of {library}, and check that no #if leaves it out.", leads[0].name),
            &[],
        ));
    Some(finding.led_by(&leads))
}
