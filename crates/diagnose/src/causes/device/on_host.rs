//! Device failures, from `doctor`'s checks and the GPU code of the failed program.

use buildwhy_evidence::gpu::{Carried, Coverage};
use buildwhy_evidence::host::{Host, maker};
use buildwhy_evidence::load::{FailedRun, Invocation, Places, Process, Source};
use buildwhy_model::{CauseId, Clue, Confidence, DriverSign, Event, Finding, Vendor};
use buildwhy_project::project::shown;
use buildwhy_project::world::{Question, Scene, recorded_as, restore_findings, store_findings};
use serde::Serialize;

use super::{Checkup, gpu_code_missing, no_gpu_device};
use crate::Case;
use crate::causes::load::{failed_run, quoting};

#[derive(Serialize)]
struct HostFaults {
    run: FailedRun,
    /// "AMD" or "NVIDIA", where the log tells.
    vendor: Option<&'static str>,
    lacks_code: bool,
}

/// The faults of a machine that can be behind a message.
fn causes_behind(event: &Event) -> &'static [CauseId] {
    use CauseId::*;
    match event {
        Event::NoGpu { .. } => &[NoGpuDevice, GpuPermission, DriverMismatch, WrongGpuBackend, MixedInstalls],
        Event::GpuAccessDenied { .. } => &[GpuPermission],
        Event::GpuCodeMissing { .. } => &[GpuCodeMissing],
        // CUDA also calls the driver too old where there is none.
        Event::DriverMismatch { sign: DriverSign::TooOld, .. } => &[DriverMismatch, NoGpuDevice],
        Event::DriverMismatch { .. } => &[DriverMismatch],
        Event::WrongBackend { .. } => &[WrongGpuBackend],
        _ => &[],
    }
}

pub(super) fn prove(case: &Case) -> Option<Finding> {
    // A build that needs a GPU is at fault whatever keeps the GPU from it.
    let is_build_step =
        |clue: Clue| matches!(clue.event, Event::TestDiscoveryFailed { .. } | Event::GpuDetectionFailed { .. });
    let first =
        case.clues().find(|clue| !causes_behind(clue.event).is_empty()).filter(|_| !case.clues().any(is_build_step))?;
    let vendor = match first.event {
        Event::NoGpu { vendor, .. } => *vendor,
        Event::DriverMismatch { vendor, .. } => Some(*vendor),
        _ => None,
    };
    let vendor = vendor.map(maker);
    let lacks_code = matches!(first.event, Event::GpuCodeMissing { .. } | Event::DriverMismatch { .. });
    let faults = case.world.ask(&HostFaults { run: failed_run(case, first, None, None), vendor, lacks_code })?;
    let wanted = causes_behind(first.event);
    let mut finding = faults
        .into_iter()
        .filter(|fault| wanted.contains(&fault.cause))
        .min_by_key(|f| f.confidence == Confidence::Possible)?;
    // Mixed runtimes are a fault, and may not be the one that hides the GPU.
    if finding.cause == CauseId::MixedInstalls {
        finding.confidence = finding.confidence.min(Confidence::Likely);
    }
    let cause = finding.cause;
    let is_test = |target: &str| ["test", "check", "run", "bench"].iter().any(|word| target.starts_with(word));
    if cause == CauseId::NoGpuDevice && first.step.target.as_deref().is_some_and(|target| !is_test(target)) {
        return None;
    }
    Some(quoting(finding, case.clues().filter(|clue| causes_behind(clue.event).contains(&cause))))
}

impl Question for HostFaults {
    recorded_as!("host-faults", store_findings, restore_findings);
    type Reply = Vec<Finding>;

    fn answer(&self, scene: &Scene) -> Option<Vec<Finding>> {
        let machine = Some(scene.machine).filter(|machine| machine.saw_it_run())?;
        let invocation = Invocation::read(machine);
        let mut host =
            Host::with_variables(machine, |name| invocation.values(machine, &self.run.traced, name).into_iter().next());
        let vendor = [Vendor::Amd, Vendor::Nvidia].into_iter().find(|&vendor| self.vendor == Some(maker(vendor)));
        let absent = no_gpu_device::none_on_bus(&host, vendor);
        host.gpus.retain(|gpu| vendor.is_none_or(|vendor| gpu.vendor == vendor));
        let in_program =
            self.lacks_code.then(|| self.run.find(scene, |places, process| missing_code(places, &process, &host)));
        let mut faults: Vec<_> = in_program.flatten().map(|found| found.0).into_iter().collect();
        faults.extend(Checkup::of(&host, &Places::new(scene), true).findings.into_iter().chain(absent));
        let from_script = host.variables.iter().filter(|setting| matches!(setting.source, Source::Script(_)));
        for setting in from_script {
            let resting = faults.iter_mut().filter(|fault| fault.culprits.contains(&setting.name));
            resting.for_each(|fault| fault.confidence = fault.confidence.min(Confidence::Likely));
        }
        Some(faults)
    }
}

/// The first object of a process that has no code for the first GPU.
fn missing_code(places: &Places, process: &Process, host: &Host) -> Option<Finding> {
    let (machine, targets) = (places.scene.machine, host.targets());
    process.objects.iter().find_map(|object| {
        let carried = Carried::read(machine, &object.path, object.image.as_ref()?.bytes());
        let gpu = targets.iter().find(|gpu| Some(gpu.vendor()) == carried.vendor())?;
        let coverage = carried.coverage(gpu, host.nvidia.newest_ptx());
        let is_by_design = object.parent.is_some() && matches!(coverage, Coverage::Partial(_));
        let file = shown(&object.path, &machine.current_dir());
        gpu_code_missing::in_binary(&file, &carried, gpu, coverage).filter(|_| !is_by_design)
    })
}
