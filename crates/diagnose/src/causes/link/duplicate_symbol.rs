use std::path::PathBuf;

use buildwhy_evidence::link::duplicates::{Clash, Holder, WhyDuplicated};
use buildwhy_formats::demangle::{qualified_name, readable};
use buildwhy_model::path::{self, file_name};
use buildwhy_model::words::{counted, distinct, listed, shorten};
use buildwhy_model::{
    CauseId, Change, Environment, Event, Evidence, Finding, Fix, Language, ObjectRef, Remedy, SourceChange,
};
use buildwhy_project::project::Place;

use super::shared::{BUILD_EDIT, SOURCE_EDIT, at, by_step, quote, rebuild, takes_flags};
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::gathered;

pub const CAUSE: Cause = Cause {
    explanation: "Two linked objects define the same symbol. Usually a header holds a definition that is not inline, \
        or one source file is built into two of the inputs. Keep one definition, and leave only a \
        declaration in the header.",
    diagnose,
};

const MOST_SHOWN: usize = 4;
const LONGEST_NAME: usize = 80;
/// The change of GCC 10's and Clang 11's default that breaks such code.
const TRANSITION: &str = "-fno-common";

fn diagnose<'a>(case: &Case<'a>) -> Vec<Finding> {
    let detail = |event: &'a Event| match event {
        Event::DuplicateSymbol { symbol, objects, sections } => Some((readable(&symbol.name), objects, sections)),
        _ => None,
    };
    let Some((duplicates, clues)) = gathered(case, detail) else { return Vec::new() };
    let (names, objects) = (distinct(duplicates.iter().map(|(name, ..)| qualified_name(name))), duplicates[0].1);
    let places = match objects.len() {
        0 | 1 => String::new(),
        _ => format!(", in {}", listed(objects.iter().map(ObjectRef::to_string))),
    };
    let summary = format!("{} {} defined twice{places}.", listed(&names), if names.len() > 1 { "are" } else { "is" });
    let finding = Finding::likely(CauseId::DuplicateSymbol, summary)
        .culprits(names.iter().take(MOST_SHOWN).map(String::as_str).chain(objects.iter().map(ObjectRef::file_name)));
    let is_cxx = |object: &ObjectRef| [".cpp.", ".cc.", ".cxx.", ".cu."].iter().any(|end| object.file.contains(end));
    let may_be_c = !duplicates[0].0.contains(['(', ':']) && names[0] != "main" && !objects.iter().any(is_cxx);
    // A variable without a value lies in .bss, and a function in .text.
    let all_lie_in = |section: &str| duplicates.iter().all(|(.., sections)| sections.iter().any(|it| it == section));
    let finding = if may_be_c && all_lie_in(".bss") {
        common_variables(finding, names, Vec::new(), None, case.environment())
    } else if names == ["main"] && !objects.iter().any(|object| path::is_archive(&object.file)) {
        let advice = "Link each source that has a main into a program of its own; a `*.c` or a glob may have taken \
            both.";
        finding.fix(Fix::new(advice).by(BUILD_EDIT))
    } else if objects.len() > 1 && objects.iter().all(|object| path::is_archive(&object.file)) {
        let archives = listed(objects.iter().map(ObjectRef::file_name));
        let advice = format!("Link only one of {archives}, or build the shared code once, as a library for both.");
        finding.fix(Fix::new(advice).by(BUILD_EDIT))
    } else {
        let once = format!(
            "Define {} once. In a header, make a function `inline` or `static` and a variable `extern`; do not \
             #include a source file, or list one twice.",
            names[0]
        );
        let may_be_variable = may_be_c && !all_lie_in(".text") && !all_lie_in(".data");
        finding.fix(Fix::new(once).by(SOURCE_EDIT)).fixes(may_be_variable.then(|| merge_everywhere(case.environment())))
    };
    vec![finding.explaining(clues)]
}

/// `object` is one of those that clash, where the files are at hand.
fn common_variables(
    finding: Finding,
    symbols: Vec<String>,
    sources: Vec<PathBuf>,
    object: Option<PathBuf>,
    environment: &Environment,
) -> Finding {
    let advice = format!(
        "Declare {} `extern` wherever several sources see it, and keep one definition. Compilers merged such copies \
         until GCC 10 and Clang 11.",
        listed(&symbols)
    );
    let edit = object.map(|object| {
        Fix::workaround("Add -fcommon to the project's C flags. The copies are merged again, and real clashes too.")
            .by(Change::CompileAllWith { object, flags: vec!["-fcommon".to_owned()] })
    });
    finding
        .transition(TRANSITION)
        .fix(Fix::new(advice).by(SourceChange::SingleDefinition { symbols, sources }))
        .fixes(edit)
        .fix(merge_everywhere(environment))
}

fn merge_everywhere(environment: &Environment) -> Fix {
    let fix = Fix::workaround("Compile C with -fcommon, which merges a variable's copies and hides real clashes too.");
    match takes_flags(environment) {
        true => fix.by(Remedy::compile_flags(Some(Language::C), ["-fcommon"])).by_any(rebuild(environment)),
        false => fix.by(BUILD_EDIT),
    }
}

pub(super) fn prove<'a>(case: &Case<'a>) -> Vec<Finding> {
    let name = |event: &'a Event| match event {
        Event::DuplicateSymbol { symbol, .. } => Some(symbol.name.as_str()),
        _ => None,
    };
    let mut findings = Vec::new();
    for (step, clues, symbols) in by_step(case, name) {
        let clashes = case.world.ask(&WhyDuplicated { step, symbols: symbols.clone() }).unwrap_or_default();
        // One edit mends all of the link's variables.
        let common: Vec<_> = clashes.iter().filter(|clash| clash.is_c_variable).collect();
        let names = common.iter().flat_map(|clash| &clash.asked).filter_map(|&index| symbols.get(index));
        let names = distinct(names.map(|name| (*name).to_owned()));
        let sources = distinct(common.iter().flat_map(|it| &it.holders).filter_map(|holder| holder.source.clone()));
        for clash in clashes.iter().filter(|clash| !clash.holders.is_empty()) {
            let mut finding = clash.header.as_ref().map_or_else(|| in_inputs(clash), |header| in_header(clash, header));
            if clash.is_c_variable {
                finding.fixes.retain(|fix| fix.change().is_some());
                let object = Some(clash.holders[0].file.path.clone());
                finding = common_variables(finding, names.clone(), sources.clone(), object, case.environment());
            } else if clash.header.is_some() && !clash.example.contains(['(', ':']) {
                finding = finding.fix(as_old_inline(clash));
            }
            let explained = clash.asked.iter().filter_map(|&index| clues.get(index).copied());
            findings.push(finding.culprit(&clash.example).explaining(explained));
        }
    }
    findings
}

fn in_header(clash: &Clash, header: &Place) -> Finding {
    let (symbol, count, file) = (shorten(&clash.example, LONGEST_NAME), clash.holders.len(), &header.path);
    let summary =
        format!("The header {file} defines {symbol}, so each of the {count} sources that include it has one.");
    let advice = format!("Move the definition ({header}) into one source, or mark it inline (static inline in C).");
    Finding::proven(CauseId::DuplicateSymbol, summary)
        .culprit(file_name(file))
        .evidence([header.clone().into()])
        .fix(Fix::new(advice).by(SOURCE_EDIT))
}

fn as_old_inline(clash: &Clash) -> Fix {
    let (object, flags) = (clash.holders[0].file.path.clone(), vec!["-fgnu89-inline".to_owned()]);
    Fix::new("If it is a C function marked `extern inline`, add -fgnu89-inline, under which that emits no code.")
        .by(Change::CompileAllWith { object, flags })
}

fn in_inputs(clash: &Clash) -> Finding {
    let more = if clash.asked.len() > 1 {
        format!(" and {}", counted(clash.asked.len() - 1, "more symbol"))
    } else {
        String::new()
    };
    let (symbols, output) = (format!("{}{more}", shorten(&clash.example, LONGEST_NAME)), clash.output.name());
    let title = |holder: &Holder| holder.file.source.clone().unwrap_or_else(|| holder.file.shown.clone());
    let titles = distinct(clash.holders.iter().map(title));
    let places = distinct(clash.holders.iter().filter_map(|holder| holder.listed.clone()));
    let place = at(places.last());
    let is_glob = clash.holders.iter().any(Holder::is_globbed);
    let (summary, advice) = match &titles[..] {
        [only] => {
            let through = listed(clash.holders.iter().map(|holder| holder.file.label()));
            (
                format!(
                    "{only} reaches the link of {output} twice, through {through}, and defines {symbols} each time."
                ),
                format!("Compile {only} in one target only{place}."),
            )
        }
        _ if clash.example == "main" && clash.holders.iter().all(|holder| holder.is_needed) => (
            format!("{} each define main, and all go into {output}.", listed(&titles)),
            format!("Make each of them a program of its own{place}."),
        ),
        _ => {
            let how = if is_glob { "; a glob picks them up" } else { "" };
            let advice = if is_glob {
                "narrow the glob, or filter the other out of its result"
            } else {
                "drop the other, or rename the symbol if both are needed"
            };
            (
                format!("{} each define {symbols}, and all go into {output}{how}.", listed(&titles)),
                format!("Keep only one of {}: {advice}{place}.", listed(titles.iter().map(|title| file_name(title)))),
            )
        }
    };
    let spare = distinct(clash.holders.iter().filter(|it| !it.is_needed).filter_map(|it| it.source.clone()));
    let fix = match spare.is_empty() {
        true => Fix::new(advice),
        false => Fix::new(advice).by(Change::DropDuplicateSource { output: clash.output.path.clone(), sources: spare }),
    };
    let defines = |holder: &Holder| {
        quote(&holder.definition)
            .unwrap_or_else(|| Evidence::file(&holder.file.shown, None, format!("{} defines it", holder.file)))
    };
    Finding::proven(CauseId::DuplicateSymbol, summary)
        .culprits(titles.iter().map(|title| file_name(title)))
        .evidence(clash.holders.iter().take(MOST_SHOWN).map(defines))
        .evidence(places.into_iter().take(MOST_SHOWN).map(Evidence::from))
        .fix(fix)
}
