//! Turns the rules that a log matched into findings, in place of the general readings of the same lines.

use std::cmp::Reverse;

use buildwhy_model::words::listed;
use buildwhy_model::{
    Clue, Condition, Confidence, Environment, Event, Finding, Fix, Installer, Order, Remedy, RuleMatch, Setting,
    Standing, Vendor, Versioned, Wrapper,
};
use rustc_hash::FxHashSet;

use crate::Case;
use crate::rank::chief_index;

/// Wrappers pass a failure on, in words of their own, within this many lines.
const ECHO_LINES: u64 = 40;
/// Tracebacks and the other ranks' output stand between an error and its echo.
const LINES_TO_FIRST_ERROR: u64 = 200;
/// One message may take this many lines, of which a rule knows a later one.
const LINES_OF_A_MESSAGE: u64 = 3;

/// A match that the environment does not rule out.
struct Candidate<'a> {
    rule: &'a RuleMatch,
    /// Its conditions that the environment leaves open.
    open: Vec<&'a Condition>,
    fixes: Vec<Fix>,
}

pub(crate) fn apply(case: &Case, mut findings: Vec<Finding>) -> Vec<Finding> {
    if case.log.matches.is_empty() {
        return findings;
    }
    let clues: Vec<Clue> = case.all_clues().collect();
    let mut known: Vec<(&RuleMatch, Finding)> = Vec::new();
    let winners = winners(case);
    let claimed: FxHashSet<usize> = winners.iter().map(|winner| winner.rule.entry).collect();
    for candidate in &winners {
        let clue = clues[candidate.rule.entry];
        let followers = case.clues().filter(|other| follows(clue, *other) && !claimed.contains(&other.index));
        let same =
            known.iter().position(|(rule, _)| rule.id == candidate.rule.id && rule.names == candidate.rule.names);
        let finding = same.map_or_else(|| finding_of(case, candidate), |index| known.remove(index).1);
        known.push((candidate.rule, finding.explaining([clue]).causing(followers)));
    }
    let mut unproven = Vec::new();
    for (_, mut finding) in known {
        let is_same_error = |other: &Finding| other.explains.iter().any(|entry| finding.explains[0] == *entry);
        let is_proof = |other: &&mut Finding| other.confidence == Confidence::Proven && is_same_error(other);
        match findings.iter_mut().find(is_proof) {
            Some(proof) => lend_fixes(finding, proof),
            None => {
                replace_readings(case, &mut finding, &mut findings);
                unproven.push(finding);
            }
        }
    }
    findings.extend(unproven);
    findings
}

/// The best rule for each error that has one, in the order of the log.
fn winners<'a>(case: &Case<'a>) -> Vec<Candidate<'a>> {
    let environment = case.environment();
    let candidate = |rule: &'a RuleMatch| {
        let fits = rule.fixes.iter().filter(|(applies, _)| applies.open_conditions(environment) == Some(Vec::new()));
        let fixes: Vec<Fix> = fits.map(|(_, fix)| for_this_set_up(fix.clone(), environment)).collect();
        let open = rule.applies.open_conditions(environment)?;
        let least = if rule.is_aside { Standing::Warning } else { Standing::Doubtful };
        let applies = case.log.entries[rule.entry].standing >= least && !(rule.is_echo && follows_an_error(case, rule));
        (applies && !fixes.is_empty()).then_some(Candidate { rule, open, fixes })
    };
    let mut candidates: Vec<Candidate> = case.log.matches.iter().filter_map(candidate).collect();
    candidates.order_by(|Candidate { rule, open, .. }| {
        (rule.entry, Reverse((open.is_empty(), rule.is_added, rule.specificity)))
    });
    candidates.dedup_by_key(|candidate| candidate.rule.entry);
    candidates
}

fn follows_an_error(case: &Case, rule: &RuleMatch) -> bool {
    let line = case.log.entries[rule.entry].line;
    let is_before = |clue: Clue| clue.entry.line < line && line <= clue.entry.line + LINES_TO_FIRST_ERROR;
    case.clues().any(is_before)
}

/// In a rule's remedy, a toolkit's usual root stands for the toolkit wherever it is.
fn for_this_set_up(mut fix: Fix, environment: &Environment) -> Fix {
    for vendor in [Vendor::Amd, Vendor::Nvidia] {
        if let Some(root) = root_on_machine(environment, vendor) {
            move_root(&mut fix, vendor.usual_root(), root);
        }
    }
    pinned_where_it_builds(fix, environment)
}

/// A distribution's toolkit and a wheel's have no root with the vendor's layout.
fn root_on_machine(environment: &Environment, vendor: Vendor) -> Option<&str> {
    let fact = environment.toolkit(vendor)?;
    let has_root = !matches!(fact.installed_by?, Installer::Distribution | Installer::Wheel);
    fact.place.as_deref().filter(|_| has_root && environment.invocation.is_some())
}

fn move_root(fix: &mut Fix, usual: &str, root: &str) {
    let mut paths: Vec<&mut String> = Vec::new();
    for remedy in std::iter::once(&mut fix.remedy).chain(&mut fix.also) {
        match remedy {
            Remedy::Variable { set, prepend } => paths.extend(set.values_mut().flatten().chain(prepend.values_mut())),
            Remedy::Option { settings } => paths.extend(settings.iter_mut().filter_map(|setting| match setting {
                Setting::Named { value: path, .. }
                | Setting::Compiler { program: path, .. }
                | Setting::Prefix { folder: path } => Some(path),
                _ => None,
            })),
            _ => {}
        }
    }
    for path in paths {
        if let Some(rest) = path.strip_prefix(usual).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            *path = format!("{root}{rest}");
        }
    }
}

/// Without an isolated build, a package's build requirements are those of the user's own environment. uv's paths,
/// which would show one, are often cut from a paste.
fn pinned_where_it_builds(mut fix: Fix, environment: &Environment) -> Fix {
    for remedy in std::iter::once(&mut fix.remedy).chain(&mut fix.also) {
        if let Remedy::Version { of: of @ Versioned::PythonBuild, .. } = remedy
            && !environment.under(Wrapper::IsolatedBuild)
            && !(environment.under(Wrapper::Uv) && environment.invocation.is_none())
        {
            *of = Versioned::Python;
        }
    }
    fix
}

fn finding_of(case: &Case, candidate: &Candidate) -> Finding {
    let mut finding = candidate.rule.finding.clone().fixes(candidate.fixes.iter().cloned());
    for condition in &candidate.rule.applies.when {
        if let Condition::Version { name, .. } = condition
            && let Some(version) = case.environment().version(name)
        {
            finding = finding.because(format!("this build has {name} {version}"));
        }
    }
    if candidate.open.is_empty() {
        return finding;
    }
    let doubt = format!("Check {}: the log does not show it.", listed(candidate.open.iter().map(|open| asked(open))));
    let settle = finding.settle.take().map_or(doubt.clone(), |own| format!("{doubt} {own}"));
    finding.doubted(settle)
}

fn asked(condition: &Condition) -> String {
    match condition {
        Condition::Version { name, constraints } => format!("that {name} is {}", constraints.join(" or ")),
        Condition::Cpu(cpus) => format!("that the CPU is {}", cpus.join(" or ")),
        Condition::Platform(_) => "that the operating system fits".into(),
        Condition::Vendor(_) => "that the GPU's vendor fits".into(),
        Condition::BuildSystem(_) | Condition::Wrapper(_) | Condition::Project(_) => "how it is built".into(),
    }
}

/// The later errors of its step, and what wrappers go on to say about it.
fn follows(cause: Clue, other: Clue) -> bool {
    let distance = other.entry.line.abs_diff(cause.entry.line);
    let is_echo = matches!(other.event, Event::Other { .. }) && distance <= ECHO_LINES && other.step.target.is_none();
    let is_later_in_step = other.entry.step == cause.entry.step && other.index > cause.index;
    cause.entry.standing > Standing::Warning && other.index != cause.index && (is_echo || is_later_in_step)
}

/// What the files show stands. The rule's fixes come after its fixes, unless those are all left to a person.
fn lend_fixes(rule: Finding, proof: &mut Finding) {
    let is_concrete = |fix: &Fix| !fix.workaround && fix.remedy != Remedy::Manual;
    let place = proof.fixes.iter().rposition(is_concrete).map_or(0, |last| last + 1);
    let is_new = |fix: &Fix| fix.remedy == Remedy::Manual || proof.fixes.iter().all(|own| own.remedy != fix.remedy);
    let fixes: Vec<Fix> = rule.fixes.into_iter().filter(is_new).collect();
    proof.fixes.splice(place..place, fixes);
    proof.fixes.order_by(|fix| fix.workaround);
    proof.notes.push(rule.summary);
    proof.source = proof.source.take().or(rule.source);
}

/// Takes over the findings that are chiefly about this one's errors, and those errors from the others.
fn replace_readings(case: &Case, known: &mut Finding, findings: &mut Vec<Finding>) {
    let own: FxHashSet<usize> = known.explains.iter().copied().collect();
    let (matched, is_sure) = (known.explains[0], known.confidence == Confidence::Likely);
    findings.retain_mut(|other| {
        if other.confidence == Confidence::Proven {
            return true;
        }
        let is_replaced = chief_index(case, other).is_some_and(|chief| {
            let (reading, rule) = (case.log.entries[chief].line, case.log.entries[matched].line);
            let is_same_message = other.explains.contains(&matched) && reading.abs_diff(rule) <= LINES_OF_A_MESSAGE;
            own.contains(&chief) || is_sure && is_same_message
        });
        other.explains.retain(|entry| !own.contains(entry));
        if is_replaced {
            known.explains.append(&mut other.explains);
            take_source_edit(known, other);
        }
        !is_replaced
    });
}

/// A rule can only describe an edit to the sources. The reading that it replaces may know how to make it.
fn take_source_edit(known: &mut Finding, replaced: &Finding) {
    let described = known.fixes.iter_mut().find(|fix| fix.remedy == Remedy::SourceEdit { change: None });
    let made = replaced.fixes.iter().find(|fix| matches!(fix.remedy, Remedy::SourceEdit { change: Some(_) }));
    if let Some((described, made)) = described.zip(made) {
        described.remedy = made.remedy.clone();
    }
}
