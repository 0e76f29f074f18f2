//! Code that needs more than one of the build's GPU targets has.

use buildwhy_evidence::gpu::{target_name, vendor_of_target};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Clue, Event, Finding, Fix, TargetProblem, Vendor};

use super::super::reading::{self, LedBy, Reading};
use super::{leaving_out, rejections, targets_in_command};
use crate::Case;
use crate::advice::is_at_hand;
use crate::causes::device::targets::Choice;
use crate::causes::device::toolkits;
use crate::causes::load::origin::python_packages;

const MOST_NAMES: usize = 4;
const AMDS_BACK_END: [&str; 3] = ["Illegal instruction detected", "not supported on this GPU", "dpp_ctrl"];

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

/// Whether Python code says so, and no compiler.
fn is_raised(clue: Clue) -> bool {
    let exceptions = ["RuntimeError", "ValueError", "AssertionError", "NotImplementedError", "KeyError"];
    clue.file().is_none() && exceptions.iter().any(|name| clue.entry.mentions(name))
}

/// A package's own list of GPUs, which no toolkit or compiler flag lengthens.
fn off_a_list(clue: Clue, target: Option<&str>) -> Finding {
    let package = python_packages(&clue.entry.related).first().copied();
    let (name, gpu) = (package.unwrap_or("this package"), target.unwrap_or("this GPU"));
    let summary = format!("The GPUs that {name} supports do not include {gpu}.");
    let update = format!(
        "Update {name} to a newer release that supports {gpu}. If there is none, turn it off or uninstall it, and \
         have the program use another backend."
    );
    let narrow = "If that is not the GPU that you mean to use, name only yours in the package's list of targets \
        (PYTORCH_ROCM_ARCH, GPU_ARCHS, TORCH_CUDA_ARCH_LIST), and hide the others from it.";
    Finding::likely(CauseId::GpuArchUnsupported, summary)
        .culprits(target.into_iter().chain(package))
        .fixes([Fix::new(update), Fix::new(narrow)])
}

/// A table by GPU target that has no row for this one.
pub(super) fn key_absent(case: &Case) -> Option<Finding> {
    case.clues().find_map(|clue| {
        let Event::Other { message } = clue.event else { return None };
        let key = message.strip_prefix("KeyError: '")?.strip_suffix('\'')?;
        (key.starts_with(['g', 's']) && target_name(key).is_some())
            .then(|| off_a_list(clue, Some(key)).explaining([clue]))
    })
}

pub(super) fn refused_by_code(case: &Case) -> Option<Finding> {
    let (clues, named) = rejections(case, TargetProblem::UnsupportedByCode);
    let (first, named) = (*clues.first()?, named.first().copied());
    if is_raised(first) {
        return Some(off_a_list(first, named).explaining(clues));
    }
    // ptxas names the least target that has an instruction.
    let used = targets_in_command(first);
    let is_least =
        |name: &&str| first.entry.mentions("higher") || !used.is_empty() && used.iter().all(|own| own != name);
    let floor = named.filter(|name| name.starts_with("sm_")).filter(is_least);
    let failed = failed_targets(&clues, floor);
    let subject = if failed.is_empty() { "one of the GPU targets".to_owned() } else { listed(&failed) };
    let aside = named.filter(|name| !failed.iter().any(|target| target == name));
    let verb = if floor.is_some() { "it needs at least" } else { "the message names" };
    let aside = aside.map(|target| format!(" ({verb} {target})")).unwrap_or_default();
    let finding = Finding::likely(CauseId::GpuArchUnsupported, format!("The code does not support {subject}{aside}."))
        .culprits(failed.iter().map(String::as_str).chain(named))
        .explaining(clues)
        .causing(case.beside(first).filter(|clue| matches!(clue.event, Event::Code(_) | Event::ToolCrashed { .. })));
    let is_amds = AMDS_BACK_END.iter().any(|words| first.entry.quote.contains(words));
    let vendor = floor.or(named).and_then(target_name).map(|it| vendor_of_target(&it));
    Some(with_fixes(finding, case, first, &failed, vendor.or(is_amds.then_some(Vendor::Amd)), floor))
}

pub(super) fn intrinsic(case: &Case) -> Option<Finding> {
    let floor_of = |reading: &Reading| if let Reading::GpuFeature { floor } = reading { Some(*floor) } else { None };
    let (floor, leads) = reading::grouped(case, |lead| floor_of(&lead.reading)).into_iter().next()?;
    let clues: Vec<Clue> = leads.iter().map(|lead| lead.clue).collect();
    let (name, quote) = (leads[0].name, &clues[0].entry.quote);
    let is_amds = name.starts_with("__builtin_amdgcn_");
    // Clang declares these for all of AMD's targets, and then says which feature one lacks.
    let feature = quote.split_once("needs target feature ").map(|(_, feature)| feature.trim());
    if is_amds && feature.is_none() {
        return Some(unknown_builtin(name).led_by(&leads));
    }
    let failed = failed_targets(&clues, floor);
    let need = match floor {
        Some(floor) if floor.starts_with("gfx") => format!("only some GPU targets have, such as {floor}"),
        Some(floor) => format!("needs {floor} or later"),
        None => "only some GPU targets have".to_owned(),
    };
    let used = if failed.is_empty() { "an older or other one".to_owned() } else { listed(&failed) };
    let summary = format!("The code uses {name}, which {need}; the build targets {used}.");
    let finding = Finding::likely(CauseId::GpuArchUnsupported, summary)
        .culprits(reading::names(&leads).into_iter().take(MOST_NAMES).chain(failed.iter().map(String::as_str)))
        .culprits(feature)
        .led_by(&leads);
    let vendor = floor.map(vendor_of_target).or(is_amds.then_some(Vendor::Amd));
    Some(with_fixes(finding, case, clues[0], &failed, vendor, floor))
}

fn unknown_builtin(name: &str) -> Finding {
    let summary = format!("This compiler does not know {name}, a built-in function of Clang for AMD's GPUs.");
    let fix = format!(
        "Compile that file as HIP, with hipcc or ROCm's clang++. If it is, build with a newer ROCm, whose Clang has \
         {name}, or take a release of the code for your ROCm."
    );
    Finding::likely(CauseId::ApiMismatch, summary).culprits([name, "ROCm"]).fix(Fix::new(fix))
}

/// `hint` is the vendor that the error points to, and `floor` a target that has what the code needs.
fn with_fixes(
    finding: Finding,
    case: &Case,
    clue: Clue,
    failed: &[String],
    hint: Option<Vendor>,
    floor: Option<&str>,
) -> Finding {
    let vendor = failed.first().map(|target| vendor_of_target(target)).or(hint);
    let vendor = vendor.or(reading::gpu_compiler(case, clue)).unwrap_or(Vendor::Nvidia);
    let (setup, used) = (toolkits::setup(case, clue), targets_in_command(clue));
    let choice = Choice { environment: case.environment(), setup: &setup, clue, vendor };
    let is_open = choice.asked().is_none() && choice.own().is_empty() && used.iter().all(|own| failed.contains(own));
    // PTX for the least NVIDIA target runs on every later GPU, while an AMD target is one GPU's.
    let least: Vec<String> =
        floor.filter(|floor| is_open && sm_number(floor).is_some()).map(str::to_owned).into_iter().collect();
    // The least target may be one that the toolkit has dropped, and only a build at hand shows that.
    let own_first = least.first().filter(|_| !is_at_hand(case.environment())).map(|floor| {
        Fix::new(format!(
            "{} It must be {floor} or later. An older GPU cannot run this code: turn that part off, or take a release \
             that supports yours.",
            choice.name_your_own().summary
        ))
    });
    let finding = finding.fixes(own_first).fixes(choice.fixes(&least, failed, ", the oldest that the code supports"));
    // Most builds for AMD's GPUs name one target, the user's own.
    let may_be_own = vendor == Vendor::Amd && used.len() <= 1 && !is_at_hand(case.environment());
    let finding = finding.fixes(may_be_own.then(|| {
        Fix::new(
            "Compile only for your own GPU, whose target `rocminfo` shows. If the build does, this code is written \
             for other GPUs: update the project, or turn off the part that has this file.",
        )
    }));
    leaving_out(finding, case, choice, failed, &used)
        .fix(Fix::new("If your own GPU is the one, turn that component off or use a release that supports it."))
}
