//! An error in a project's tests, examples or benchmarks does not stop someone who only wants the program.

use buildwhy_model::{Finding, Remedy, Stage};

use super::chief_entry;
use crate::Case;
use crate::advice::is_for_end_user;

/// How the folders of each part are named.
const PARTS: [(&str, &[&str]); 3] = [
    ("tests", &["test", "tests", "unittest", "unittests", "testsuite"]),
    ("examples", &["example", "examples", "samples", "demos"]),
    ("benchmarks", &["bench", "benchmark", "benchmarks"]),
];

/// Adds the way round to a first fix that the reader must carry out by hand.
pub fn offer_to_skip(case: &Case, finding: &mut Finding) {
    let environment = case.environment();
    if !matches!(finding.cause.stage(), Stage::Compile | Stage::Link) || !is_for_end_user(environment) {
        return;
    }
    let target = chief_entry(case, finding).and_then(|entry| case.log.steps[entry.step].target.as_deref());
    let Some((part, _)) = target.and_then(|target| PARTS.iter().find(|(_, names)| is_in(target, names))) else {
        return;
    };
    let Some(fix) = finding.fixes.first_mut() else { return };
    if matches!(fix.remedy, Remedy::Manual | Remedy::SourceEdit { .. } | Remedy::BuildEdit { .. }) {
        fix.summary +=
            &format!(" This step builds {part}: if you do not need them, turn the project's option for them off.");
    }
}

/// The folders above the build tree say nothing of the project, so only a relative path counts.
fn is_in(target: &str, names: &[&str]) -> bool {
    !buildwhy_model::path::is_absolute(target)
        && target.split(['/', '\\']).rev().skip(1).any(|folder| names.contains(&folder))
}
