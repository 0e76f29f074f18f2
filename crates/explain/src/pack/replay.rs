//! Diagnoses a pack from its log and its recorded answers.

use buildwhy_log::Scanner;
use buildwhy_model::{Confidence, Finding};
use buildwhy_project::world::World;
use buildwhy_report::Report;

use super::{Pack, excerpt};

pub fn diagnose(pack: &Pack, world: &World, mut scanner: Scanner) -> Report {
    excerpt::feed(&mut scanner, &pack.log, &pack.manifest.gaps);
    if pack.manifest.command_failed {
        scanner.command_failed();
    }
    crate::report(&scanner.finish(), world)
}

/// Findings are worked out afresh wherever that loses nothing: this release may know better than
/// the one that wrote the pack, and the stored report is only its sender's word.
pub fn explain(pack: &Pack, log_only: bool, scanner: Scanner) -> Report {
    if log_only {
        return diagnose(pack, &World::Empty, scanner);
    }
    let mut notes = pack.notes();
    let writer = &pack.manifest.buildwhy;
    let mut stored = Vec::new();
    for item in pack.findings() {
        match item {
            Ok(finding) => stored.push(finding),
            Err(item) => notes.push(format!(
                "buildwhy {writer} also found a cause that this release does not know ({}): {}",
                item["cause"].as_str().unwrap_or_default(),
                item["summary"].as_str().unwrap_or_default()
            )),
        }
    }
    let as_stored = |mut finding: Finding| {
        let note = format!("As buildwhy {writer} stored it in the pack; it could not be worked out again here.");
        finding.notes.insert(0, note);
        finding
    };
    if !pack.manifest.replays {
        let environment = pack.facts();
        return Report { environment, ..Report::new(stored.into_iter().map(as_stored).collect(), notes) };
    }
    let Report { mut findings, environment, .. } = diagnose(pack, &World::Recorded(&pack.answers), scanner);
    keep_counts(&mut findings, &stored);
    for (place, old) in stored.into_iter().enumerate().filter(|(_, old)| old.confidence == Confidence::Proven) {
        let is_as_good = |new: &Finding| new.confidence == Confidence::Proven && has_patch(new) >= has_patch(&old);
        if !findings.iter().any(|new| is_about_the_same(new, &old) && is_as_good(new)) {
            findings.retain(|new| {
                !is_about_the_same(new, &old) || (new.confidence == Confidence::Proven && new.cause != old.cause)
            });
            findings.insert(place.min(findings.len()), as_stored(old));
        }
    }
    Report { environment, ..Report::new(findings, notes) }
}

/// The lines that were left out of a large log may have held repeats.
pub fn keep_counts(findings: &mut [Finding], counted: &[Finding]) {
    for (finding, old) in findings.iter_mut().zip(counted).filter(|(finding, old)| finding.cause == old.cause) {
        finding.errors = finding.errors.max(old.errors);
    }
}

fn has_patch(finding: &Finding) -> bool {
    finding.fixes.iter().any(|fix| fix.patch.is_some())
}

fn is_about_the_same(one: &Finding, other: &Finding) -> bool {
    let lines = |finding: &Finding| -> Vec<_> {
        finding.evidence.iter().filter(|evidence| evidence.is_from_log()).map(|quote| quote.line).collect()
    };
    let other_lines = lines(other);
    (one.cause == other.cause && one.culprits.first() == other.culprits.first())
        || lines(one).iter().any(|line| other_lines.contains(line))
}
