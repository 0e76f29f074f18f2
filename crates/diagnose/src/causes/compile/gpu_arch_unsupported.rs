mod misspelt;
mod needs;
mod predicted;
mod refused;

use buildwhy_evidence::gpu::target_name;
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{
    BuildSystem, CauseId, Change, Clue, Confidence, Environment, Event, Finding, Fix, Order, Remedy, TargetProblem,
    Vendor,
};
pub(crate) use predicted::predict;
pub(in crate::causes) use refused::{cuda_lacks_gpu, rocm_lacks_gpu};

use super::origin::{Origin, What, is_target};
use crate::Case;
use crate::causes::Cause;
use crate::causes::device::targets::Choice;
use crate::causes::device::toolkits::{self, vendor_named_in};

pub const CAUSE: Cause = Cause {
    explanation: "The GPU compiler or the code cannot build for a requested gfx or sm target, or no target was \
        given. The toolkit may be older than the GPU, may have dropped it, or the code may use an \
        operation that the GPU lacks. Name only the targets that you need, under the name that the project reads, \
        and use a toolkit that supports them.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    if let Some(finding) = misspelt::diagnose(case) {
        return vec![finding];
    }
    let findings = [refused::diagnose(case), none_given(case), needs::refused_by_code(case), needs::intrinsic(case)];
    findings.into_iter().chain([needs::key_absent(case)]).flatten().collect()
}

/// The errors with this problem, and the targets that they name.
fn rejections<'a>(case: &Case<'a>, wanted: TargetProblem) -> (Vec<Clue<'a>>, Vec<&'a str>) {
    let (mut clues, mut names) = (Vec::new(), Vec::new());
    for clue in case.clues() {
        if let Event::GpuTargetRejected { target, reason } = clue.event
            && *reason == wanted
        {
            clues.push(clue);
            names.extend(target.as_deref());
        }
    }
    (clues, distinct(names))
}

/// The targets on the step's command line.
fn targets_in_command(clue: Clue) -> Vec<String> {
    let named = clue.command().map(|command| command.gpu_targets()).unwrap_or_default();
    distinct(named.into_iter().filter_map(target_name))
}

/// Takes targets out of the build file that lists them, or else out of the `option` that holds the list.
fn drop_from(source: &str, targets: &[String], option: Option<Remedy>) -> Vec<Fix> {
    let names = listed(targets);
    let edit = Fix::workaround(format!("Remove {names} from {source}; the build then has no code for it."))
        .by(Change::DropGpuTargets { targets: targets.to_vec() });
    let by_option = Fix::workaround(format!("Without an edit, configure a list that lacks {names}, and so its code."));
    [edit].into_iter().chain(option.map(|option| by_option.by(option))).collect()
}

/// Names the line or option that asks for the target of this error, and takes `bad` out of it. That edit is left out
/// where it would leave no target, not all that the user asked for, or nothing that this machine's GPU runs.
fn located(finding: Finding, case: &Case, choice: Choice, bad: &[String], used: &[String]) -> Finding {
    let Event::GpuTargetRejected { target: Some(target), .. } = choice.clue.event else { return finding };
    let origin = Origin::of(case, choice.clue, What::GpuTarget(target.clone()));
    let Some((source, origin)) = origin.and_then(|origin| Some((origin.source()?, origin))) else { return finding };
    let is_bad = |item: &str| bad.iter().any(|target| is_target(item, target));
    let leaves_some = origin.option.as_ref().is_none_or(|(_, value)| !value.split([';', ' ']).all(is_bad));
    let is_kept = |target: &String| used.contains(target) && !bad.contains(target);
    let keeps_asked = choice.asked().is_none_or(|(_, list)| list.targets.iter().all(is_kept));
    let option = origin.option_with(|item| (!is_bad(item)).then(|| item.to_owned()));
    let is_served = |gpu: &String| used.iter().any(|target| is_kept(target) && runs_on(target, gpu));
    let has_no_ptx = has_no_ptx(choice.clue);
    let serves_own = !has_no_ptx || choice.own().iter().all(is_served);
    let edit = (leaves_some && keeps_asked && serves_own && !bad.is_empty()).then(|| drop_from(&source, bad, option));
    let finding = origin.prove(finding, "").fixes(edit.unwrap_or_default());
    match has_no_ptx {
        true => finding.note("This build makes no PTX, so it runs only on the generations of GPU that its list names."),
        false => finding,
    }
}

/// Whether nvcc is asked for machine code alone.
fn has_no_ptx(clue: Clue) -> bool {
    let words = clue.command().into_iter().flat_map(|command| &command.words);
    let codes: Vec<&str> = words.filter_map(|word| Some(word.split_once(",code=")?.1)).collect();
    !codes.is_empty() && codes.iter().all(|code| !code.contains("compute_"))
}

/// NVIDIA's machine code also runs on the later GPUs of its major number.
fn runs_on(target: &str, gpu: &str) -> bool {
    needs::sm_number(target)
        .zip(needs::sm_number(gpu))
        .is_some_and(|(target, gpu)| target / 10 == gpu / 10 && target <= gpu)
}

/// Adds the fixes that take `bad` targets out of a build that compiles for `used`. A target that the user asked for is
/// never taken out for them.
fn leaving_out(finding: Finding, case: &Case, choice: Choice, bad: &[String], used: &[String]) -> Finding {
    let finding = located(finding, case, choice, bad, used);
    let (names, rest): (String, Vec<String>) =
        (listed(bad), used.iter().filter(|target| !bad.contains(target)).cloned().collect());
    let remove = format!(
        "Remove {names} from {}, or from wherever the build files name it, if you have no such GPU.",
        choice.place()
    );
    match choice.asked() {
        Some((_, list)) if list.targets.iter().any(|target| bad.contains(target)) => {
            finding.fix(Fix::workaround(remove))
        }
        Some((given, list)) => {
            let (name, value) = (&given.name, &given.value);
            let summary = format!("{} {name}={value} was given, and did not decide the targets.", finding.summary);
            let fixes = choice.fixes(&list.targets, bad, "").into_iter().chain(finding.fixes.clone()).collect();
            Finding { confidence: Confidence::Proven, fixes, ..finding }.reworded(&summary).culprit(name)
        }
        None => {
            let own = Some(choice.own()).filter(|own| own.iter().all(|target| !bad.contains(target)));
            let for_own = choice.fixes(&own.unwrap_or_default(), bad, ", which this machine has");
            let without = choice.fixes(&rest, bad, &format!("; that is, remove {names} and give up those GPUs"));
            let without = without.into_iter().map(|fix| Fix { workaround: true, ..fix });
            let by_hand =
                rest.is_empty().then(|| if bad.is_empty() { choice.name_your_own() } else { Fix::workaround(remove) });
            let mut finding = finding.fixes(for_own).fixes(without).fixes(by_hand);
            finding.fixes.order_by(|fix| fix.workaround);
            finding
        }
    }
}

fn none_given(case: &Case) -> Option<Finding> {
    let (clues, settings) = rejections(case, TargetProblem::NoneGiven);
    let (clue, setting, environment) = (*clues.first()?, settings.first().copied(), case.environment());
    let empty = setting.map(|name| format!(": {name} is empty")).unwrap_or_default();
    let summary = format!("No GPU target was given, and none could be detected{empty}.");
    let finding = Finding::likely(CauseId::GpuArchUnsupported, summary)
        .culprit(setting.unwrap_or("GPU architecture"))
        .explaining(clues);
    let vendor = setting.and_then(vendor_named_in).or(environment.vendor).unwrap_or(Vendor::Nvidia);
    let setup = toolkits::setup(case, clue);
    // Only CMake's own languages have a setting of this name.
    let cmakes = Environment {
        build_system: setting.map(|_| BuildSystem::CMake).or(environment.build_system),
        options: setting.iter().map(|name| format!("CMAKE_{}", name.trim_start_matches("CMAKE_"))).collect(),
        ..environment.clone()
    };
    let choice = Choice { environment: &cmakes, setup: &setup, clue, vendor };
    // CMake also says this when the compiler itself does not run.
    let compiler = match toolkits::with_compiler(&setup, vendor).next() {
        Some(_) if vendor == Vendor::Amd => {
            crate::causes::device::gpu_compiler::hip_language_fixes(environment, &setup)
        }
        Some(cuda) if !cuda.is_on_path => toolkits::use_toolkit(environment, &setup, cuda, ""),
        _ => vec![Fix::new("If a target is given, see that the GPU compiler runs: name it by its full path.")],
    };
    Some(finding.fixes(choice.first_targets()).fixes(compiler))
}
