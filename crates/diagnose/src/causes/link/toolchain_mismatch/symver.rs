//! `.symver` directives that lose their function or their version.

use buildwhy_evidence::link::site::WhatIsMade;
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Change, Clue, Event, Finding, Fix};

use super::without_lto;
use crate::Case;
use crate::causes::clues::{gathered, is_vague};
use crate::causes::link::shared::{BUILD_EDIT, SOURCE_EDIT};

pub(super) fn diagnose<'a>(case: &Case<'a>) -> Option<Finding> {
    let unbound = |event: &'a Event| match event {
        Event::SymbolVersionUnbound { symbol, version, .. } => Some((symbol.as_str(), version.as_deref())),
        _ => None,
    };
    let (symbols, clues) = gathered(case, unbound)?;
    let names = distinct(symbols.iter().map(|(name, _)| *name));
    let finding = match symbols[0].1 {
        Some(version) => without_version(&names, version),
        None => without_function(case, clues[0], &names),
    };
    let consequences = case.beside(clues[0]).filter(|clue| is_vague(clue.event));
    Some(finding.culprits(names).explaining(clues.iter().copied()).causing(consequences))
}

fn without_version(names: &[&str], version: &str) -> Finding {
    let summary = format!("{} is given the version {version}, which no version script declares.", listed(names));
    let advice = format!(
        "Pass the library's version script to this link with -Wl,--version-script, and see that it declares {version}. \
         An archive that is linked into another library brings no script along."
    );
    Finding::likely(CauseId::SymbolVersion, summary).culprit(version).fix(Fix::new(advice).by(BUILD_EDIT))
}

fn without_function(case: &Case, clue: Clue, names: &[&str]) -> Finding {
    // Only with LTO does the assembler run during a link.
    let is_lto = clue.command().is_some_and(|command| command.words.iter().any(|word| word.starts_with("-flto")))
        || matches!(clue.event, Event::SymbolVersionUnbound { is_under_lto: true, .. });
    let names = listed(names);
    if !is_lto {
        let summary =
            format!("A .symver directive makes {names} the default version of a function that its source lacks.");
        let advice = "Put the directive in the source that defines the function, under the same conditions.";
        return Finding::likely(CauseId::SourceError, summary).fix(Fix::new(advice).by(SOURCE_EDIT));
    }
    let summary = format!(
        "LTO does not see into the top-level asm with the .symver directive for {names}, and has parted the function \
         from it."
    );
    let step = buildwhy_evidence::link::site::FailedStep(clue.step);
    let for_this_library = case.world.ask(&WhatIsMade { step }).map(|output| {
        let advice = format!("Compile the sources of {} with -fno-lto: they were not written for LTO.", output.label());
        let change = Change::AddFlags { output: output.path, compile: vec!["-fno-lto".into()], link: Vec::new() };
        Fix::workaround(format!("{advice} This gives up link-time optimisation for them.")).by(change)
    });
    let attribute = "Version the function with `__attribute__((symver(\"name@@VERSION\")))`, which GCC has since \
        release 10 and keeps under LTO.";
    Finding::likely(CauseId::ToolchainMismatch, summary)
        .transition("LTO")
        .culprits([".symver", "-flto"])
        .fix(Fix::new(attribute).by(SOURCE_EDIT))
        .fixes(for_this_library)
        .fix(without_lto(case.environment()))
}
