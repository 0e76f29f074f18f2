//! Errors about the language's standard and its library.

use buildwhy_knowledge::{self as knowledge, StandardName};
use buildwhy_model::{CodeProblem, Construct, Environment};

use super::shapes::{is_installed, is_posix, is_toolchain_header};
use super::{Compile, Complaint, Reading, year_of};

const CXX11: u16 = 2011;
const CXX14: u16 = 2014;
const CXX17: u16 = 2017;
const C23: u16 = 2023;
/// The years between two C++ standards.
const CYCLE: u16 = 3;

/// The standard that the message itself asks for, unless the set-up shows that it is in use.
pub(super) fn stated<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    match complaint.problem {
        CodeProblem::NeedsStandard { standard } => Some(newer(standard, true)),
        CodeProblem::NeedsOlderStandard { standard, construct } => {
            let is_in_use = is_no_newer_than(standard, complaint.compile, complaint.case.environment());
            let older = Reading::OlderStandard { standard: standard.clone(), construct: construct.clone() };
            Some(if is_in_use { Reading::Own } else { older })
        }
        _ => None,
    }
}

fn is_no_newer_than(standard: &str, compile: &Compile, environment: &Environment) -> bool {
    let Some(wanted) = year_of(standard) else { return false };
    if let Some(used) = compile.standard().and_then(year_of) {
        return used <= wanted || !standard.contains("++") && used < C23;
    }
    let is_older_gcc = environment.versions("gcc").max().is_some_and(|newest| newest.is("<15"));
    !standard.contains("++") && is_older_gcc
}

fn newer<'a>(standard: &str, is_shown: bool) -> Reading<'a> {
    Reading::NewerStandard { standard: standard.to_owned(), is_shown }
}

/// The name as the tables have it: `std::stringstream` for "const std::__cxx11::basic_stringstream<char> text".
fn plain(name: &str) -> String {
    let mut words = name.split('<').next().unwrap_or(name).split(' ');
    let word = words.clone().find(|word| word.starts_with("std::")).or(words.next_back()).unwrap_or(name);
    word.replace("__cxx11::", "").replace("__1::", "").replace("basic_", "").replace("ranges::views", "views")
}

fn suggested(problem: &CodeProblem) -> Option<&str> {
    match problem {
        CodeProblem::Undeclared { header, .. } | CodeProblem::LaxC { header, .. } => header.as_deref(),
        _ => None,
    }
}

/// The standard header that would declare what the error misses.
pub fn header_for<'p>(problem: &'p CodeProblem, compile: &Compile) -> Option<&'p str> {
    use CodeProblem::*;
    let (Undeclared { name, .. } | IncompleteType { name } | LaxC { name: Some(name), .. }) = problem else {
        return None;
    };
    let is_c = compile.is_c() || matches!(problem, LaxC { .. });
    let known = knowledge::standard_name(&plain(name));
    suggested(problem).or(known.map(|known| known.c_header.filter(|_| is_c).unwrap_or(known.header)))
}

/// A standard name that is not declared: its header is not included, or this standard lacks it.
pub(super) fn by_name<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    let Complaint { problem, compile, .. } = complaint;
    // A standard header that declares nothing, not even `std`, is one of a later standard.
    if complaint.is_absent() && complaint.name == "std" && compile.cxx_year().is_some_and(|year| year < CXX17) {
        return Some(newer("c++17", true));
    }
    let name = plain(complaint.name);
    let in_std = || knowledge::standard_name(&format!("std::{name}")).filter(|known| known.removed.is_some());
    let known = knowledge::standard_name(&name).or_else(in_std).filter(|_| complaint.is_absent());
    let by_standard = known.and_then(|known| in_c(complaint, &name, known).or_else(|| in_cxx(complaint, &name, known)));
    // The compiler's own headers include what they need.
    let header = header_for(problem, compile).filter(|_| !complaint.clue.file().is_some_and(is_toolchain_header));
    by_standard.or_else(|| Some(Reading::Include { header: header?.to_owned() }))
}

fn in_c<'a>(complaint: &Complaint, name: &str, known: &StandardName) -> Option<Reading<'a>> {
    match complaint.compile.standard()? {
        // What C++11 took over from C came with C99.
        "c89" | "c90" if known.since >= CXX11 => Some(newer("c99", true)),
        strict @ ("c89" | "c90" | "c99" | "c11" | "c17" | "c18")
            if suggested(complaint.problem).is_none() && is_posix(name, known.header) =>
        {
            Some(newer(&strict.replace('c', "gnu"), true))
        }
        _ => None,
    }
}

fn in_cxx<'a>(complaint: &Complaint, name: &str, known: &StandardName) -> Option<Reading<'a>> {
    if complaint.compile.is_c() || matches!(complaint.problem, CodeProblem::LaxC { .. }) {
        return None;
    }
    let (year, is_suggested) = (complaint.compile.cxx_year(), suggested(complaint.problem).is_some());
    let is_gone = |removed: &u16| year.is_none_or(|year| year >= *removed) && !is_suggested;
    if let Some(removed) = known.removed.filter(is_gone) {
        let standard = format!("c++{}", (removed - CYCLE) % 100);
        return Some(Reading::OlderStandard { standard, construct: Construct::RemovedName(name.to_owned()) });
    }
    // An installed header includes what it needs, and nearly any header brings the traits, so there even C++14 is in
    // doubt.
    let is_included = complaint.clue.file().is_some_and(is_installed) || known.header == "type_traits";
    let oldest_in_doubt = if is_included { CXX14 } else { CXX17 };
    let is_too_new = year.map_or(known.since >= oldest_in_doubt && !is_suggested, |year| year < known.since);
    is_too_new.then(|| newer(&format!("c++{}", known.since % 100), year.is_some()))
}
