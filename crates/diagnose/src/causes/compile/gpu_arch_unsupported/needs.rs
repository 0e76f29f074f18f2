//! Code that needs more than one of the build's GPU targets has.

use buildwhy_evidence::gpu::{target_name, vendor_of_target};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Clue, Event, Finding, Fix, TargetProblem, Vendor};

use super::super::reading::{self, LedBy, Reading};
use super::{leaving_out, rejections, targets_in_command};
use crate::Case;
use crate::causes::device::targets::Choice;
use crate::causes::device::toolkits;

const MOST_NAMES: usize = 4;

/// NVIDIA's targets only ever gain features, which is not so of AMD's.
pub(super) fn sm_number(target: &str) -> Option<u32> {
    target.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
}

/// The targets that failed: those that the compiler names, or else those of the command below the `floor`.
fn failed_targets(clues: &[Clue], floor: Option<&str>) -> Vec<String> {
    let named = distinct(clues.iter().filter_map(|clue| clue.step.gpu_target.clone()).filter(|name| name != "host"));
    let is_below =
        |target: &String| sm_number(target).zip(floor.and_then(sm_number)).is_none_or(|(sm, least)| sm < least);
    if named.is_empty() { targets_in_command(clues[0]).into_iter().filter(is_below).collect() } else { named }
}

pub(super) fn refused_by_code(case: &Case) -> Option<Finding> {
    let (clues, named) = rejections(case, TargetProblem::UnsupportedByCode);
    let (first, named) = (*clues.first()?, named.first().copied());
    // ptxas names the least target that has an instruction.
    let used = targets_in_command(first);
    let floor = named.filter(|name| name.starts_with("sm_") && !used.is_empty() && !used.iter().any(|own| own == name));
    let failed = failed_targets(&clues, floor);
    let subject = if failed.is_empty() { "one of the GPU targets".to_owned() } else { listed(&failed) };
    let aside = named.filter(|name| !failed.iter().any(|target| target == name));
    let aside = aside.map(|target| format!(" (the message names {target})")).unwrap_or_default();
    let finding = Finding::likely(CauseId::GpuArchUnsupported, format!("The code does not support {subject}{aside}."))
        .culprits(failed.iter().map(String::as_str).chain(named))
        .explaining(clues)
        .causing(case.beside(first).filter(|clue| matches!(clue.event, Event::Code(_) | Event::ToolCrashed { .. })));
    Some(with_fixes(finding, case, first, &failed, floor.or(named).and_then(target_name), floor))
}

pub(super) fn intrinsic(case: &Case) -> Option<Finding> {
    let floor_of = |reading: &Reading| if let Reading::GpuFeature { floor } = reading { Some(*floor) } else { None };
    let (floor, leads) = reading::grouped(case, |lead| floor_of(&lead.reading)).into_iter().next()?;
    let clues: Vec<Clue> = leads.iter().map(|lead| lead.clue).collect();
    let failed = failed_targets(&clues, floor);
    let need = match floor {
        Some(floor) if floor.starts_with("gfx") => format!("only some GPU targets have, such as {floor}"),
        Some(floor) => format!("needs {floor} or later"),
        None => "only some GPU targets have".to_owned(),
    };
    let used = if failed.is_empty() { "an older or other one".to_owned() } else { listed(&failed) };
    let summary = format!("The code uses {}, which {need}; the build targets {used}.", leads[0].name);
    let finding = Finding::likely(CauseId::GpuArchUnsupported, summary)
        .culprits(reading::names(&leads).into_iter().take(MOST_NAMES).chain(failed.iter().map(String::as_str)))
        .led_by(&leads);
    Some(with_fixes(finding, case, clues[0], &failed, floor.map(str::to_owned), floor))
}

/// `hint` is any target that the error names, and `floor` one that has what the code needs.
fn with_fixes(
    finding: Finding,
    case: &Case,
    clue: Clue,
    failed: &[String],
    hint: Option<String>,
    floor: Option<&str>,
) -> Finding {
    let vendor = failed.first().or(hint.as_ref()).map(|target| vendor_of_target(target));
    let vendor = vendor.or(reading::gpu_compiler(case, clue)).unwrap_or(Vendor::Nvidia);
    let (setup, used) = (toolkits::setup(case, clue), targets_in_command(clue));
    let choice = Choice { environment: case.environment(), setup: &setup, clue, vendor };
    let is_open = choice.asked().is_none() && choice.own().is_empty() && used.iter().all(|own| failed.contains(own));
    // PTX for the least NVIDIA target runs on every later GPU, while an AMD target is one GPU's.
    let least: Vec<String> =
        floor.filter(|floor| is_open && sm_number(floor).is_some()).map(str::to_owned).into_iter().collect();
    let finding = finding.fixes(choice.fixes(&least, failed, ", the oldest that the code supports"));
    leaving_out(finding, case, choice, failed, &used)
        .fix(Fix::new("If your own GPU is the one, turn that component off or use a release that supports it."))
}
