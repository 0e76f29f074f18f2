use buildwhy_model::{CauseId, Confidence, Entry, Event, Finding, Fix, Log, Standing, Step};
use buildwhy_project::world::World;

use super::{MAX_FINDINGS, rank};
use crate::Case;

/// A log in which each entry is a failed step of its own, ten lines after the last.
fn log(standings: &[Standing]) -> Log {
    let entry = |(step, &standing): (usize, &Standing)| {
        let event = Event::Other { message: String::new() };
        Entry { step, standing, ..Entry::new(event, 10 * (step as u64 + 1), String::new()) }
    };
    let steps = vec![Step { failed: true, ..Step::default() }; standings.len()];
    Log { entries: standings.iter().enumerate().map(entry).collect(), steps, ..Log::default() }
}

fn finding(cause: CauseId, confidence: Confidence, explains: &[usize]) -> Finding {
    Finding { explains: explains.to_vec(), ..Finding::new(cause, confidence, cause.title()) }
}

fn likely(cause: CauseId, explains: &[usize]) -> Finding {
    finding(cause, Confidence::Likely, explains)
}

fn ranked(standings: &[Standing], findings: Vec<Finding>) -> Vec<Finding> {
    let log = log(standings);
    rank(
        &Case { log: &log, world: &World::Empty, environment: &log.environment, readings: &Default::default() },
        findings,
    )
}

fn causes(standings: &[Standing], findings: Vec<Finding>) -> Vec<CauseId> {
    ranked(standings, findings).iter().map(|finding| finding.cause).collect()
}

const TWO_ERRORS: &[Standing] = &[Standing::Fatal; 2];

#[test]
fn the_earlier_error_comes_first() {
    let findings = vec![likely(CauseId::DiskFull, &[1]), likely(CauseId::LinkOrder, &[0])];
    assert_eq!(causes(TWO_ERRORS, findings), [CauseId::LinkOrder, CauseId::DiskFull]);
}

#[test]
fn a_cause_absorbs_its_consequences() {
    let findings = vec![likely(CauseId::CompilerCrash, &[1]), likely(CauseId::DiskFull, &[0, 1])];
    assert_eq!(causes(TWO_ERRORS, findings), [CauseId::DiskFull]);
}

#[test]
fn a_proven_fault_of_the_set_up_goes_before_an_earlier_one_of_the_build() {
    let proven = |cause, entry| finding(cause, Confidence::Proven, &[entry]);
    let findings = vec![proven(CauseId::LinkOrder, 0), proven(CauseId::StaleBuildDir, 1)];
    assert_eq!(causes(TWO_ERRORS, findings), [CauseId::StaleBuildDir, CauseId::LinkOrder]);
}

#[test]
fn a_symptom_follows_a_later_fault() {
    let findings = vec![likely(CauseId::TestFailed, &[0]), likely(CauseId::DiskFull, &[1])];
    assert_eq!(causes(TWO_ERRORS, findings), [CauseId::DiskFull, CauseId::TestFailed]);
}

#[test]
fn a_rule_beats_a_generic_reading_of_its_line() {
    let findings = vec![likely(CauseId::ToolMissing, &[0]), likely(CauseId::KnownBug, &[0]).source("a guide")];
    assert_eq!(causes(&[Standing::Fatal], findings), [CauseId::KnownBug]);
}

#[test]
fn a_doubtful_error_is_only_possible_and_comes_last() {
    let findings = vec![likely(CauseId::DiskFull, &[0]), likely(CauseId::LinkOrder, &[1])];
    let findings = ranked(&[Standing::Doubtful, Standing::Fatal], findings);
    assert_eq!((findings[1].cause, findings[1].confidence), (CauseId::DiskFull, Confidence::Possible));
}

#[test]
fn an_unknown_error_after_a_known_one_is_its_echo() {
    let findings = vec![likely(CauseId::DiskFull, &[0]), likely(CauseId::StepFailed, &[1])];
    assert_eq!(causes(TWO_ERRORS, findings), [CauseId::DiskFull]);
}

#[test]
fn a_proof_inherits_only_the_kind_of_fix_that_it_lacks() {
    let proof = finding(CauseId::LinkOrder, Confidence::Proven, &[0]).fix(Fix::new("cure"));
    let guess = likely(CauseId::LinkOrder, &[0]).fixes([Fix::new("guess"), Fix::workaround("way around")]);
    let findings = ranked(&[Standing::Fatal], vec![guess, proof]);
    assert_eq!(findings[0].fixes.iter().map(|fix| &fix.summary).collect::<Vec<_>>(), ["cure", "way around"]);
}

#[test]
fn a_list_that_is_cut_keeps_the_earliest_and_says_so() {
    let findings = (0..MAX_FINDINGS + 3).rev().map(|entry| likely(CauseId::SourceError, &[entry])).collect();
    let findings = ranked(&[Standing::Fatal; MAX_FINDINGS + 3], findings);
    assert_eq!((findings.len(), &findings[0].explains[..]), (MAX_FINDINGS, &[0][..]));
    assert!(findings[0].notes[0].contains("3 further findings"));
}

#[test]
fn an_unknown_error_of_another_step_is_not_counted_as_this_ones() {
    let log = format!("KeyError: cog\n{}ValueError: too few teeth\n", "turning\n".repeat(20));
    let findings = crate::diagnose(&buildwhy_log::scan(log.as_bytes()), &buildwhy_project::world::World::Empty);
    assert_eq!(findings[0].errors, 1);
}
