//! Messages of tools that the tests cannot run, and damage that pastes do.
//!
//! In the files of `wordings/`, `=== CAUSE TEXT` opens a log whose first finding has that cause and names that text.
//! With ` => ADVICE` after it, the first fix must hold that too, or with ` => or: ADVICE` the second. The cause `quiet`
//! stands for no finding.

#![allow(clippy::disallowed_methods)] // The cases are files, so that adding one compiles nothing.

use std::fs;

use buildwhy_diagnose::diagnose;
use buildwhy_model::Finding;
use buildwhy_project::world::World;
use libtest_mimic::{Arguments, Failed, Trial};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

fn main() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wordings")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let (mut trials, mut all) = (Vec::new(), String::new());
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        for (number, (heading, log)) in (1..).zip(text.split("=== ").filter_map(|case| case.split_once('\n'))) {
            let name = format!("{}/{number} {heading}", file.file_stem().unwrap().display());
            let (heading, log) = (heading.to_owned(), log.to_owned());
            trials.push(Trial::test(name, move || check(&heading, &log)));
        }
        all += &text;
    }
    trials.push(Trial::test("damaged logs give well-formed findings", move || check_damaged(&all)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn findings(log: &str) -> Vec<Finding> {
    diagnose(&buildwhy_log::scan(log.as_bytes()), &World::Empty)
}

fn check(heading: &str, log: &str) -> Result<(), Failed> {
    let (wanted, advice) = heading.split_once(" => ").unwrap_or((heading, ""));
    let (cause, culprit) = wanted.split_once(' ').unwrap_or((wanted, ""));
    let Some(first) = findings(log).into_iter().next() else {
        return if cause == "quiet" { Ok(()) } else { Err("no finding".into()) };
    };
    let said = format!("{} {:?}", first.summary, first.culprits);
    let (place, advice) = advice.strip_prefix("or: ").map_or((0, advice), |advice| (1, advice));
    let fix = first.fixes.get(place).ok_or("too few fixes")?;
    let advised = format!("{} {}", fix.summary, fix.commands.join("; "));
    if first.cause.as_str() == cause && said.contains(culprit) && advised.contains(advice) {
        return Ok(());
    }
    Err(format!("{}: {said} => {advised}", first.cause).into())
}

fn check_damaged(text: &str) -> Result<(), Failed> {
    // PROPTEST_CASES and PROPTEST_RNG_SEED still override these.
    let seeded = ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() };
    let config = proptest::test_runner::contextualize_config(ProptestConfig { failure_persistence: None, ..seeded });
    let glue = prop::sample::select(vec!["", "\n", " ", "└", "'", ": "]);
    let cuts = prop::collection::vec((0..text.len(), 0..160_usize, glue), 1..8);
    let piece = |(start, length, glue): (usize, usize, &str)| {
        format!("{}{glue}", &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + length)])
    };
    Ok(TestRunner::new(config).run(&cuts, |cuts| {
        for finding in findings(&cuts.into_iter().map(piece).collect::<String>()) {
            prop_assert!(finding.summary.chars().count() <= 400 && finding.culprits.len() <= 8);
            prop_assert!(!finding.fixes.is_empty());
        }
        Ok(())
    })?)
}
