use buildwhy_evidence::gpu::Target;
use buildwhy_evidence::host::{Given, Gpu, Host, Install, maker};
use buildwhy_model::{CauseId, Clue, CodeProblem, Event, Evidence, Finding, Fix, NoGpuSign, Platform, Remedy, Vendor};

use super::gpu_compiler::as_hip_compiler;
use super::toolkits::{self, change};
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "The package or build is for another vendor's GPU, or for none. Default wheels and default build \
        options usually mean CUDA or CPU only. Install or configure the variant for the GPU that you have.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    stated(case).into_iter().chain(ptx_under_hip(case)).chain(hipcc_told_nvidia(case)).collect()
}

/// hipcc calls nvcc because a variable says so, on a machine that has only ROCm.
fn hipcc_told_nvidia(case: &Case) -> Option<Finding> {
    let misses_nvcc = |event: &Event| matches!(event, Event::ToolNotFound { name, .. } if name.ends_with("nvcc"));
    let (_, clues) = gathered(case, |event| misses_nvcc(event).then_some(()))?;
    let setup = toolkits::setup(case, clues[0]);
    let given = setup.given.iter().find(|given| given.name == "HIP_PLATFORM" && given.value.starts_with("nv"))?;
    toolkits::with_compiler(&setup, Vendor::Nvidia).next().is_none().then_some(())?;
    let summary = format!("HIP_PLATFORM is {}, so hipcc calls nvcc, and this machine has no CUDA.", given.value);
    let finding = Finding::proven(CauseId::WrongGpuBackend, summary).culprit("HIP_PLATFORM");
    let finding = finding.fix(for_amd(case, Some(given)));
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues))
}

fn for_amd(case: &Case, given: Option<&Given>) -> Fix {
    Fix::new("To build for AMD GPUs, set HIP_PLATFORM to amd; the old values hcc and rocclr are gone.")
        .by(given.map_or(Remedy::variable("HIP_PLATFORM", "amd"), |given| change(given, "amd")))
        .by_any(toolkits::is_cmake(case.environment()).then_some(Remedy::Clean))
}

fn stated(case: &Case) -> Vec<Finding> {
    let wrong = gathered(case, |event| match event {
        Event::WrongBackend { package, wanted } => Some((package.as_deref(), *wanted)),
        _ => None,
    });
    let Some((reports, clues)) = wrong else { return Vec::new() };
    let package = reports.iter().find_map(|(package, _)| *package);
    if let Some(setting) = package.filter(|name| name.contains("HIP_PLATFORM")) {
        // Without a platform, HIP's headers declare next to nothing.
        let follows = case.clues().filter(|clue| matches!(clue.event, Event::Code(_)) && clue.index > clues[0].index);
        return vec![no_hip_platform(case, clues[0], setting).causing(follows).explaining(clues)];
    }
    let name = package.unwrap_or("The program");
    let summary = format!("{name} was built for another kind of GPU than this machine's, or without GPU support.");
    let vendor = reports.iter().find_map(|(_, wanted)| *wanted).or(case.environment().vendor);
    let follows = |event: &Event| is_vague(event) || matches!(event, Event::NoGpu { sign: NoGpuSign::NoneCounted, .. });
    let finding = Finding::likely(CauseId::WrongGpuBackend, summary)
        .culprit(package.unwrap_or("GPU backend"))
        .fix(match case.environment().platform {
            Some(Platform::MacOs) => {
                Fix::new("macOS has neither CUDA nor ROCm: have the program use \"mps\" or \"cpu\".")
            }
            _ => replace(package.unwrap_or("it"), vendor),
        })
        .note("A later install of something that depends on it can bring the default build back.");
    vec![finding.causing(around(case, &clues, Reach::NEARBY, follows)).explaining(clues)]
}

fn ptx_under_hip(case: &Case) -> Option<Finding> {
    let (_, clues) = gathered(case, |event| (*event == Event::InlinePtx).then_some(()))?;
    let summary = "The code has inline PTX, which is NVIDIA's assembly, and HIP compiles it for an AMD GPU.";
    let port = "Take the project's ROCm branch, fork or newest release, or turn off the part that has these kernels. \
        In your own code, put the `asm` under `#ifndef __HIP_PLATFORM_AMD__`, with plain C++ for the other case.";
    Some(Finding::likely(CauseId::WrongGpuBackend, summary).culprit("inline PTX").fix(Fix::new(port)).explaining(clues))
}

fn replace(package: &str, vendor: Option<Vendor>) -> Fix {
    let backend = vendor.map_or("ROCm or CUDA", Vendor::toolkit);
    if !package.to_ascii_lowercase().contains("torch") {
        return Fix::new(format!(
            "Install the {backend} build of {package}, or build it from source with that backend turned on."
        ));
    }
    let label = vendor.map_or("+rocm or +cu", |vendor| if vendor == Vendor::Amd { "+rocm" } else { "+cu" });
    Fix::new(format!(
        "Uninstall it, and install PyTorch's {backend} build from that build's own package index (--index-url); its \
         version ends in {label}. `buildwhy doctor` gives the line for that machine."
    ))
}

/// HIP's headers or its CMake package were not told the vendor, or were told a name that is gone.
fn no_hip_platform(case: &Case, clue: Clue, setting: &str) -> Finding {
    let setup = toolkits::setup(case, clue);
    let summary = format!("HIP is not told which vendor to build for, or is told wrongly ({setting}).");
    let finding = Finding::likely(CauseId::WrongGpuBackend, summary).culprit(setting);
    let given = setup.given.iter().find(|given| given.name == "HIP_PLATFORM");
    let platform = for_amd(case, given);
    if !setting.starts_with("__") {
        return finding.fix(platform);
    }
    let define = Fix::new(
        "Where another compiler than hipcc includes HIP's headers, define __HIP_PLATFORM_AMD__ (in CMake, link \
         hip::host); ROCm 6 dropped __HIP_PLATFORM_HCC__.",
    );
    let mut fixes = as_hip_compiler(&setup, false);
    let is_kernel =
        |clue: Clue| matches!(clue.event, Event::Code(CodeProblem::Undeclared { name, .. }) if name == "__global__");
    // The macro serves host code alone.
    let place = if case.clues().any(is_kernel) { fixes.len() } else { 0 };
    fixes.insert(place, define.by(Remedy::compile_flags(None, ["-D__HIP_PLATFORM_AMD__"])));
    finding.fixes(given.filter(|given| given.value != "amd").map(|_| platform)).fixes(fixes)
}

pub(super) fn cuda_build_on_amd() -> Finding {
    Finding::possible(
        CauseId::WrongGpuBackend,
        "The program looks for an NVIDIA driver, and the log shows an AMD GPU: it is the CUDA build.",
        "If this machine has an NVIDIA GPU too, its driver is not loaded.",
    )
    .culprit("CUDA build")
    .fix(Fix::new("Uninstall it and install the ROCm build; for PyTorch, with the --index-url of the ROCm wheels."))
}

pub(super) fn of_binary(name: &str, gpu: &Target) -> Finding {
    let built = if gpu.vendor() == Vendor::Amd { "CUDA" } else { "HIP" };
    Finding::proven(CauseId::WrongGpuBackend, format!("{name} is a {built} build, which cannot run on {gpu}."))
        .fix(replace(name, Some(gpu.vendor())))
}

/// A program asked for a GPU of the maker `wanted`, and the machine has only this one.
pub(super) fn of_program(wanted: &str, gpu: &Gpu) -> Finding {
    let summary = format!("The program wants an {wanted} GPU, and this machine's is {}.", gpu.describe());
    let fix = Fix::new(format!("Get or make the program's build for {} GPUs.", maker(gpu.vendor)));
    Finding::proven(CauseId::WrongGpuBackend, summary).culprit(gpu.name()).fix(fix)
}

/// PyTorch for one vendor, on a machine whose only real GPUs are the other's.
pub(super) fn of_pytorch(host: &Host, installs: &[Install]) -> Option<Finding> {
    let torch = installs.iter().find(|install| install.torch.is_some() && install.is_default)?;
    let other = host.gpus.iter().find(|gpu| !gpu.integrated).filter(|_| !host.has_gpu_of(torch.vendor));
    let gpu = other.filter(|gpu| gpu.can_compute())?;
    let (root, toolkit) = (torch.root.display(), torch.toolkit());
    let summary = format!("PyTorch in {root} is built for {toolkit}, and this machine's GPU is {}.", gpu.name());
    let finding = Finding::proven(CauseId::WrongGpuBackend, summary)
        .culprit("torch")
        .evidence([Evidence::file(format!("{root}/version.py"), None, format!("names {toolkit}"))])
        .fix(replace("torch", Some(gpu.vendor)));
    let is_set_up = installs.iter().any(|install| install.vendor == gpu.vendor);
    Some(if is_set_up { finding } else { finding.doubted("It matters only if PyTorch should use this GPU.") })
}
