use std::path::Path;

use buildwhy_evidence::host::{Host, Install, NvidiaDriver, release_of_library};
use buildwhy_evidence::load::{folder_of, name_of, real};
use buildwhy_knowledge::{cuda_release, cuda_releases};
use buildwhy_model::{
    CauseId, Confidence, DriverSign, Environment, Event, Evidence, Finding, Fix, NoGpuSign, Remedy, Vendor, Version,
    Versioned,
};

use super::targets::{own_targets, setting};
use super::toolkits::other_release;
use super::{may_be_linux, pass_into_container};
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "The GPU's kernel driver and its user-space libraries are of releases that do not work together. \
        The driver is older than the toolkit, or it was updated while the old module stayed loaded. Update \
        the driver and reboot, or use an older toolkit.",
    diagnose,
};

const REBOOT: &str = "Reboot, so that the module of the updated driver loads.";

fn diagnose(case: &Case) -> Vec<Finding> {
    let mismatches = gathered(case, |event| match event {
        Event::DriverMismatch { vendor, sign } => Some((*vendor, *sign)),
        _ => None,
    });
    let Some((signs, clues)) = mismatches else { return Vec::new() };
    let follows = |event: &Event| is_vague(event) || matches!(event, Event::NoGpu { sign: NoGpuSign::NoneCounted, .. });
    // HIP's ports of CUDA programs keep CUDA's name in their messages.
    let finding = match (signs[0], case.environment().vendor) {
        ((Vendor::Amd, _), _) => amd(),
        ((Vendor::Nvidia, DriverSign::TooOld), Some(Vendor::Amd)) => super::wrong_gpu_backend::cuda_build_on_amd(),
        ((Vendor::Nvidia, _), _) if is_about_stub(&clues[0].entry.quote.to_ascii_lowercase()) => stub(),
        ((Vendor::Nvidia, sign), _) => nvidia(case.environment(), sign).culprit("NVIDIA driver"),
    };
    vec![finding.causing(around(case, &clues, Reach::NEARBY, follows)).explaining(clues)]
}

fn amd() -> Finding {
    let summary = "The amdgpu driver and the ROCm libraries are of releases that do not work together.";
    Finding::likely(CauseId::DriverMismatch, summary).culprit("amdgpu driver").fixes([
        Fix::new(
            "Update the driver to the one that ships with this ROCm, or use a newer kernel, and reboot. A container \
             uses its host's driver.",
        ),
        Fix::new("Where the driver cannot change, use an older ROCm, of the driver's own release."),
    ])
}

fn is_about_stub(quote: &str) -> bool {
    quote.contains("stub library") || quote.contains("stub_library")
}

fn stub() -> Finding {
    let summary = "The program has loaded the toolkit's stub of libcuda, which is only for linking, and no driver.";
    let fix = "Take the toolkit's stubs folder out of LD_LIBRARY_PATH, the run path and /etc/ld.so.conf.d. If \
        libcuda.so.1 is then not found, install the driver, or start the container with `--gpus all`.";
    Finding::likely(CauseId::DriverMismatch, summary).culprits(["stubs", "NVIDIA driver"]).fix(Fix::new(fix))
}

/// `branch` is the least one that will do.
fn update_driver(branch: Option<u32>) -> Fix {
    let Some(branch) = branch else { return Fix::new("Update the NVIDIA driver, and reboot.") };
    let version =
        Remedy::Version { name: "nvidia-driver".into(), constraint: format!(">={branch}"), of: Versioned::System };
    Fix::new(format!("Update the NVIDIA driver to {branch} or later, and reboot.")).by(version)
}

fn nvidia(environment: &Environment, sign: DriverSign) -> Finding {
    let likely = |summary: &str| Finding::likely(CauseId::DriverMismatch, summary);
    let release = environment.version("cuda").and_then(|version| cuda_release(version.as_str()));
    let update = update_driver(release.and_then(|release| release.driver_branch()));
    let update_or = |other: &str| Fix { summary: format!("{} {other}", update.summary), ..update.clone() };
    let is_linux = may_be_linux(environment);
    match sign {
        DriverSign::TooOld => likely(
            "The NVIDIA driver is older than the CUDA runtime that the program uses, or no driver is visible to it, or \
             only the toolkit's stub of one.",
        )
        .fix(update_or(
            "Or take a build of the program for a CUDA no newer than the one that `nvidia-smi` shows. If that command \
             fails there, no driver is visible: a container needs `--gpus all`, and a machine without an NVIDIA GPU \
             the ROCm or CPU build.",
        ))
        .fixes(is_linux.then(|| pass_into_container(Some(Vendor::Nvidia))))
        .notes(
            is_linux.then(|| "A stubs folder of the toolkit on LD_LIBRARY_PATH hides the real libcuda.so.1.".into()),
        ),
        DriverSign::KernelAndLibrary => likely(
            "The loaded NVIDIA kernel module and the driver's libraries are of different releases, as after an update \
             without a reboot.",
        )
        .fix(Fix::new(REBOOT))
        .fixes(is_linux.then(|| {
            Fix::new(
                "If it stays, remove the second copy of the driver, or a cuda/compat or stubs folder from the library \
                 path; `buildwhy doctor` shows which.",
            )
        })),
        DriverSign::PtxTooNew => likely(
            "The NVIDIA driver cannot compile the program's PTX, which comes from a newer CUDA toolkit than the driver \
             knows.",
        )
        .fix(update_or(
            "`nvidia-smi` must then show at least the CUDA that built the program, minor release included. Where the \
             driver cannot change, build with a toolkit no newer than it shows (CUDA_HOME), or take a build for that \
             CUDA.",
        ))
        .fix(without_ptx(&own_targets(environment))),
    }
}

fn without_ptx(targets: &[String]) -> Fix {
    Fix::new("Compile for this GPU's own target (CMAKE_CUDA_ARCHITECTURES, or -arch), so that no PTX is needed.")
        .by_any(setting(targets))
}

/// A binary whose only code for the GPU is PTX that the driver cannot read.
pub(super) fn ptx_too_new(name: &str, gpu: &str, (major, minor): (u16, u16)) -> Finding {
    let ptx = format!("{major}.{minor}");
    let summary = format!("{name} has only PTX for {gpu}, and its PTX version {ptx} is too new for this driver.");
    let branch = cuda_releases().iter().find(|release| release.ptx == ptx).and_then(|release| release.driver_branch());
    Finding::proven(CauseId::DriverMismatch, summary).fixes([without_ptx(&[gpu.to_owned()]), update_driver(branch)])
}

/// Any driver of a major release runs the machine code of all its minor releases.
pub(super) fn too_old_for(host: &Host, install: &Install) -> Option<Finding> {
    let (driver, major) = (host.nvidia.release()?, install.version.as_ref()?.major());
    let first = cuda_releases().iter().find(|release| release.version.starts_with(&format!("{major}.")))?;
    let branch = first.driver_branch().filter(|branch| driver.major() < *branch)?;
    let summary = format!("{} needs NVIDIA driver {branch} or later, and the driver is {driver}.", install.title());
    let older = host.nvidia.cuda().map(|release| {
        Fix::new(format!("Use CUDA {} or earlier.", release.version))
            .by(other_release(Vendor::Nvidia, format!("<={}", release.version)))
    });
    let finding = Finding::proven(CauseId::DriverMismatch, summary).culprits([driver.as_str(), &install.title()]);
    Some(finding.fix(update_driver(Some(branch))).fixes(older))
}

/// Takes a library's folder out of `LD_LIBRARY_PATH`, if that is how programs come to it.
pub(super) fn off_library_path(host: &Host, library: &Path) -> Option<Remedy> {
    let list = host.machine.variable("LD_LIBRARY_PATH").present()?;
    let holds_it = |folder: &&str| real(host.machine, Path::new(folder)) == real(host.machine, folder_of(library));
    let (dropped, kept): (Vec<&str>, Vec<&str>) = list.split(':').partition(holds_it);
    dropped.first()?;
    Some(match kept.join(":") {
        rest if rest.is_empty() => Remedy::unset_variable("LD_LIBRARY_PATH"),
        rest => Remedy::variable("LD_LIBRARY_PATH", rest),
    })
}

/// One of the driver's libraries, as programs get it, against the loaded module.
pub(super) fn of_library(host: &Host, library: &Path, kernel: &Version) -> Option<Finding> {
    let file = library.display().to_string();
    let is_in = |folder: &str| library.iter().any(|part| part.to_string_lossy().starts_with(folder));
    let take_out = |summary: &str| Fix::new(summary).by_any(off_library_path(host, library));
    if is_in("stubs") {
        let summary =
            format!("Programs load {file}. That is the toolkit's stub for linking, and not the driver's library.");
        let fix =
            "Take the stubs folder out of LD_LIBRARY_PATH and ld.so.conf, and remove any libcuda.so.1 link to it.";
        return Some(Finding::proven(CauseId::DriverMismatch, summary).culprit(&file).fix(take_out(fix)));
    }
    let release = release_of_library(library).filter(|release| release != kernel)?;
    let summary =
        format!("The loaded NVIDIA kernel module is {kernel}, and programs load the library of {release}, {file}.");
    let finding = Finding::proven(CauseId::DriverMismatch, summary)
        .culprits([name_of(library), kernel.as_str()])
        .evidence([Evidence::file(NvidiaDriver::VERSION_FILE, None, kernel.as_str())]);
    match (is_in("compat"), release < *kernel) {
        // A newer forward-compatibility library is meant to run on an older module.
        (true, false) => None,
        (true, true) => Some(
            Finding { confidence: Confidence::Likely, ..finding }
                .fix(take_out("Take the compat folder out of the library path; the driver is newer.")),
        ),
        (false, false) => Some(finding.fix(Fix::new(REBOOT))),
        (false, true) => {
            Some(finding.fix(take_out(&format!("Put the libraries of {release} away, and use those of {kernel}."))))
        }
    }
}

/// The module is loaded, and the loader misses its library; `missed` is the loader's own account.
pub(super) fn library_not_found(missed: Finding, kernel: &Version) -> Finding {
    let summary = format!("The NVIDIA driver {kernel} is loaded, but programs do not find its library, libcuda.so.1.");
    let search_paths = missed.fixes.into_iter().filter(|fix| matches!(fix.remedy, Remedy::Variable { .. }));
    let install = Fix::new(format!("Install the libraries of driver {kernel}; a container gets them with --gpus all."));
    Finding::proven(missed.cause, summary).culprit("libcuda.so.1").fixes(search_paths).fix(install)
}
