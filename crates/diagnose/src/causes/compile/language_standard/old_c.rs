//! Habits of C before C99, which compilers only warned of until GCC 14 and clang 16.

use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, CodeProblem, Finding, Fix, Order};

use super::select::Selector;
use crate::Case;
use crate::advice::is_at_hand;
use crate::causes::compile::reading::{self, Lead, Reading, omits_type};
use crate::causes::compile::repair;

pub const UNDECLARED: &str = "implicit-function-declaration";

/// The warnings of old C in these steps.
fn warnings<'l>(leads: &'l [Lead]) -> Vec<&'l str> {
    distinct(leads.iter().flat_map(Lead::problems).filter_map(|problem| match problem {
        CodeProblem::LaxC { warning, .. } => Some(warning.as_str()),
        _ => None,
    }))
}

/// No C ever allowed these, and they often mean that a pointer is cut short.
fn is_about_conversion(warning: &str) -> bool {
    warning == "int-conversion" || warning.starts_with("incompatible")
}

pub fn is_asked_for(lead: &Lead) -> bool {
    matches!(reading::problem_of(lead.clue), Some(CodeProblem::LaxC { is_asked_for: true, .. }))
}

pub fn finding(case: &Case, leads: &[Lead]) -> Option<Finding> {
    let lead = leads.first()?;
    let Reading::LaxC(warning) = lead.reading else { return None };
    let (place, selector) = (reading::place(lead.clue), Selector::new(case, lead));
    let is_untyped = reading::problem_of(lead.clue).is_some_and(omits_type);
    let (habit, cure, transition) = match warning {
        _ if is_untyped => (
            "leaves out a type, as old C may".to_owned(),
            format!("Write the missing types in {place}."),
            "implicit int",
        ),
        UNDECLARED => {
            let names = listed(undeclared(leads));
            let cure = format!("Declare {names}: include the header that has it, or add a prototype.");
            (format!("calls {names} with no declaration"), cure, "implicit declarations")
        }
        _ if is_about_conversion(warning) => (
            "mixes types that do not convert".to_owned(),
            format!("Make the types in {place} agree; a cast is right only where the conversion is meant."),
            "pointer conversions",
        ),
        _ => (
            "has a return statement that does not fit its function's type".to_owned(),
            format!("Return a value in {place} where the function has a type, and none where it is void."),
            "return mismatches",
        ),
    };
    let why =
        if is_asked_for(lead) { "this build's -Werror makes an error" } else { "newer compilers reject by default" };
    let finding = Finding::likely(CauseId::LanguageStandard, format!("{place} {habit} (-W{warning}), which {why}."))
        .culprits([lead.name, warning]);
    let cure = match is_at_hand(case.environment()) {
        true => cure + &repair::or_from_outside(case.environment(), "CFLAGS", &format!("-Wno-error={warning}")),
        false => {
            format!("{cure} If the code is not yours, take its latest release, or add -Wno-error={warning} to CFLAGS.")
        }
    };
    let mut fixes = as_c89(&selector, leads);
    fixes.insert(if is_untyped { fixes.len() } else { 0 }, repair::fix(cure, leads));
    fixes.extend(lenience(&selector, leads));
    fixes.order_by(|fix| fix.workaround);
    let finding = if is_asked_for(lead) { finding } else { finding.transition(transition) }.fixes(fixes);
    Some(match is_untyped || reading::is_about_return(warning) {
        true => finding,
        false => finding.doubted(
            "If the function or type is a dependency's, the installed release may have changed it; see what its \
             header declares.",
        ),
    })
}

fn undeclared<'l>(leads: &'l [Lead]) -> impl Iterator<Item = &'l str> {
    leads.iter().flat_map(Lead::problems).filter_map(|problem| match problem {
        CodeProblem::LaxC { warning, name, .. } if warning == UNDECLARED => name.as_deref(),
        _ => None,
    })
}

/// C89 has implicit types and declarations. Wrong conversions it would only hide.
pub fn as_c89(selector: &Selector, leads: &[Lead]) -> Vec<Fix> {
    let warnings = warnings(leads);
    let is_later_c = leads.iter().any(|lead| is_asked_for(lead) || asks_for_later_c(lead));
    // clang refuses a wrong `return` under every standard.
    let is_clang =
        |lead: &Lead| lead.compile.command.as_ref().is_some_and(|command| command.program().contains("clang"));
    let stays = |warning: &&str| {
        is_about_conversion(warning)
            || *warning == "return-type"
            || reading::is_about_return(warning) && leads.iter().any(is_clang)
    };
    if is_later_c || warnings.iter().all(stays) {
        return Vec::new();
    }
    let hides = warnings.iter().any(|warning| is_about_conversion(warning));
    let remark = match hides {
        true => ", if the code is as old as that; its wrong conversions then stay",
        false => ", if the code is as old as that",
    };
    selector.standard("gnu89", remark).into_iter().map(|fix| Fix { workaround: hides, ..fix }).collect()
}

pub fn lenience(selector: &Selector, leads: &[Lead]) -> Vec<Fix> {
    let flags: Vec<String> = warnings(leads).iter().map(|warning| format!("-Wno-error={warning}")).collect();
    match flags.is_empty() {
        true => Vec::new(),
        false => selector.lenience(&flags, "the compiler then only warns, and the program may misbehave"),
    }
}

/// `gnu17` does not count: it is what a build gets to keep C23 away.
fn asks_for_later_c(lead: &Lead) -> bool {
    lead.compile.standard().is_some_and(|used| used != "gnu17")
}
