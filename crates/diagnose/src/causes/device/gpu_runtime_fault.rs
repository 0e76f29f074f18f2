use buildwhy_model::{CauseId, Clue, Event, Finding, Fix, Remedy, Standing, Vendor};

use super::gpu_code_missing::OVERRIDE;
use super::may_be_linux;
use super::status::Status;
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, after_failed_start, gathered, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "The program loaded, found its GPU and ran a kernel, which then faulted or hung. \
        That is seldom a build or install problem. Kernels run asynchronously, so serialise them to find \
        the one at fault.",
    diagnose,
};

/// A status that is all that the log has to say. Any known error tells more.
fn bare_status(case: &Case) -> Option<Finding> {
    let says_no_more = |clue: Clue| match clue.event {
        Event::GpuFault { .. } => clue.entry.standing == Standing::Doubtful,
        event => is_vague(event),
    };
    let first = case.clues().next().filter(|_| case.clues().all(says_no_more))?;
    let is_near = |clue: &Clue| clue.entry.line <= first.entry.line + Reach::ADJACENT.after;
    let (clue, status) = case.clues().take_while(is_near).find_map(|clue| Some((clue, Status::of(clue)?)))?;
    Some(status.finding(clue).explaining([clue]).causing(after_failed_start(case, &[clue])))
}

fn diagnose(case: &Case) -> Vec<Finding> {
    if let Some(finding) = bare_status(case) {
        return vec![finding];
    }
    let faults = gathered(case, |event| match event {
        Event::GpuFault { kind } => Some(kind.as_str()),
        _ => None,
    });
    let Some((kinds, clues)) = faults else { return Vec::new() };
    let (environment, kind) = (case.environment(), kinds[0]);
    let summary = format!("The program reached the GPU, and a kernel failed there ({kind}).");
    // These only locate the fault. They are no remedy: a race may vanish under them, and stay in the program.
    let on_nvidia = Fix::new(
        "With CUDA, run it with CUDA_LAUNCH_BLOCKING=1, so that the error names the right kernel, and under \
         compute-sanitizer, which shows the bad access.",
    );
    let on_amd = Fix::new(
        "With ROCm, run it with AMD_SERIALIZE_KERNEL=3 and AMD_LOG_LEVEL=3: the last kernel named is at fault.",
    );
    let set_up = match environment.vendor == Some(Vendor::Amd) && may_be_linux(environment) {
        true => {
            " Update Linux and linux-firmware too, and unset an HSA_OVERRIDE_GFX_VERSION that is not of the GPU's own \
             family. On RDNA 3 or 4, booting with amdgpu.cwsr_enable=0 often ends it."
        }
        false => "",
    };
    let update = Fix::new(format!(
        "If the kernel is not your own, take a newer release of the program and of the GPU runtime, or rebuild the \
         kernel with a newer compiler: such faults are often known bugs of either. If an update brought it on, go \
         back one release.{set_up} If it is your own, look for an index past an array's end, or a pointer to the \
         host's or another GPU's memory."
    ));
    let is_posing = environment.variables.iter().any(|(name, _)| name == OVERRIDE)
        || environment.invocation.as_ref().is_some_and(|known| known.variables.contains_key(OVERRIDE));
    let unset = is_posing.then(|| {
        Fix::new(format!("Unset {OVERRIDE}: another GPU's code can fault on this one."))
            .by(Remedy::unset_variable(OVERRIDE))
    });
    let kernel_log = may_be_linux(environment).then(|| Fix::new("Look in dmesg for driver or firmware errors."));
    let fixes = match environment.vendor {
        Some(Vendor::Nvidia) => vec![update, on_nvidia],
        Some(Vendor::Amd) => vec![update, on_amd],
        None => vec![update, on_amd, on_nvidia],
    };
    let settle = "The log does not tell whose fault it is: see whether a small, known-good program runs on this GPU.";
    let finding = Finding::possible(CauseId::GpuRuntimeFault, summary, settle).culprit(kind).fixes(unset).fixes(fixes);
    let finding = Status::name_in(finding, clues[0]);
    vec![finding.fixes(kernel_log).causing(after_failed_start(case, &clues)).explaining(clues)]
}
