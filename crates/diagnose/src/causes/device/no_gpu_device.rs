mod machine;

use buildwhy_model::words::listed;
use buildwhy_model::{CauseId, Environment, Event, Finding, Fix, NoGpuSign, Remedy, Vendor, Wrapper};
pub(super) use machine::*;

use super::{doctor, may_be_linux, pass_into_container, wrong_gpu_backend};
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};
use crate::toolkit::WITHOUT_NVIDIA;

pub const CAUSE: Cause = Cause {
    explanation: "The GPU runtime started and found no device. The kernel driver is not loaded, the device was not \
        passed into the container, a *_VISIBLE_DEVICES variable hides it, or this release does not support \
        it. `buildwhy doctor` on that machine tells these apart.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let absent = gathered(case, |event| match event {
        Event::NoGpu { vendor, sign } => Some((*vendor, sign)),
        _ => None,
    });
    let Some((signs, clues)) = absent else { return Vec::new() };
    let environment = case.environment();
    let named = signs.iter().find_map(|(vendor, _)| *vendor);
    let Some(sign) = signs.iter().map(|(_, sign)| *sign).max_by_key(|sign| depth(sign)) else { return Vec::new() };
    let device_files = signs.iter().filter_map(|(_, sign)| match sign {
        NoGpuSign::DeviceFileAbsent(file) | NoGpuSign::DeviceFileUnusable(file) => Some(file),
        _ => None,
    });
    let follows = |event: &Event| is_vague(event) || *event == Event::NoOpenClPlatform;
    let mut finding = match (named, environment.vendor) {
        (Some(Vendor::Nvidia), Some(Vendor::Amd)) if *sign == NoGpuSign::DriverNotLoaded => {
            wrong_gpu_backend::cuda_build_on_amd()
        }
        // HIP's ports of CUDA programs keep CUDA's name in their messages.
        (_, Some(Vendor::Amd)) => no_gpu(environment, Some(Vendor::Amd), sign).culprits(device_files),
        (named, seen) => no_gpu(environment, named.or(seen), sign).culprits(device_files),
    };
    let told = told_by(&clues[0].entry.quote.to_ascii_lowercase()).filter(|_| *sign == NoGpuSign::NoneCounted);
    finding.fixes.splice(..0, told.filter(|_| environment.vendor != Some(Vendor::Amd)).map(Fix::new));
    vec![finding.causing(around(case, &clues, Reach::ADJACENT, follows)).explaining(clues)]
}

/// What NVIDIA's own words add to a count of none.
fn told_by(quote: &str) -> Option<&'static str> {
    match quote.trim() {
        // nvidia-smi says so, and has reached the driver.
        "no devices were found" => Some(
            "The driver is loaded, and has started no GPU: `sudo dmesg | grep NVRM` says why. An RTX 50 or another \
             Blackwell needs the driver's open kernel modules; in a virtual machine, check the passthrough.",
        ),
        _ if quote.contains("cuda error: initialization error") => Some(
            "A process that is forked after CUDA has started cannot use it: start workers with `spawn`, or keep the \
             GPU out of them (in a DataLoader, num_workers=0). If nothing forks, see that `nvidia-smi` lists the GPU, \
             and reboot.",
        ),
        _ => None,
    }
}

/// A deeper sign explains the shallower ones.
fn depth(sign: &NoGpuSign) -> u8 {
    match sign {
        NoGpuSign::NoneCounted => 0,
        NoGpuSign::EmptyOpenClPlatform => 1,
        NoGpuSign::DeviceFileUnusable(_) => 2,
        NoGpuSign::DeviceFileAbsent(_) => 3,
        NoGpuSign::DriverNotLoaded => 4,
        NoGpuSign::Unsupported(None) => 5,
        NoGpuSign::Unsupported(Some(_)) => 6,
    }
}

fn no_gpu(environment: &Environment, vendor: Option<Vendor>, sign: &NoGpuSign) -> Finding {
    let likely = |summary: String| Finding::likely(CauseId::NoGpuDevice, summary);
    let (runtime, module, hiders) = match vendor {
        Some(Vendor::Amd) => ("ROCm", "amdgpu", "HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES"),
        Some(Vendor::Nvidia) => ("CUDA", "nvidia", "CUDA_VISIBLE_DEVICES"),
        None => ("The GPU runtime", "GPU", "the *_VISIBLE_DEVICES variables"),
    };
    let mut reach = vec![load_driver(environment, vendor)];
    reach.extend(may_be_linux(environment).then(|| pass_into_container(vendor)));
    if environment.under(Wrapper::Docker) {
        reach.reverse();
    }
    match sign {
        NoGpuSign::NoneCounted => likely(format!(
            "{runtime} sees no GPU: the driver is not loaded, the device is not passed into the container, or it is \
             hidden or unsupported."
        ))
        .doubted("The vendor's own tool, run in the same place, tells these apart.")
        .culprit(format!("{module} device"))
        .fixes(commonest(environment, vendor))
        .fixes(reach)
        .fix(Fix::new(format!("Unset {hiders}, and check that this release supports the GPU.")))
        .fixes(doctor(environment)),
        NoGpuSign::DriverNotLoaded => {
            let also = if vendor == Some(Vendor::Amd) { " (ROCk)" } else { "" };
            likely(format!("The {module} kernel driver{also} is not loaded, so there is no GPU to use."))
                .culprit(format!("{module} driver"))
                .fixes(reach)
        }
        NoGpuSign::DeviceFileAbsent(file) => likely(format!(
            "{file} does not exist: the {module} driver is not loaded, or it was not passed into this container."
        ))
        .fixes(reach),
        NoGpuSign::DeviceFileUnusable(file) => likely(format!(
            "{file} exists, but the driver has no GPU behind it: it does not support this one, or failed to start it."
        ))
        .fix(read_kernel_log()),
        NoGpuSign::Unsupported(gpu) => unsupported(environment, runtime, gpu.as_deref()),
        NoGpuSign::EmptyOpenClPlatform => empty_platform(environment),
    }
}

/// A runtime that only counts no device mostly has its driver.
fn commonest(environment: &Environment, vendor: Option<Vendor>) -> Option<Fix> {
    (!environment.under(Wrapper::Docker) && !environment.under(Wrapper::Wsl)).then_some(())?;
    Some(Fix::new(match (vendor, may_be_linux(environment)) {
        (Some(Vendor::Amd), true) => {
            "Run `rocminfo` in the same place. If it lists no GPU, run `sudo usermod -aG render,video $USER` and log \
             in again (a container needs `--device /dev/kfd --device /dev/dri` and those groups). If it does, unset \
             HIP_VISIBLE_DEVICES, and take a build for a ROCm that supports this GPU. On Windows, update the \
             Adrenalin driver; without an AMD GPU, take the CUDA or CPU build."
        }
        (Some(Vendor::Amd), false) => {
            "Install the Adrenalin driver that this ROCm names, and unset HIP_VISIBLE_DEVICES, or, if the CPU has \
             graphics too, give the card's index there. If HIP 7 sees no RX 6000, use HIP SDK 6.4."
        }
        (Some(Vendor::Nvidia), _) => {
            return Some(Fix::new(format!(
                "Run `nvidia-smi` in the same place. If it lists the GPU, unset or correct CUDA_VISIBLE_DEVICES; if \
                 not, install the driver and reboot, or start the container with `--gpus all`. {WITHOUT_NVIDIA}"
            )));
        }
        (None, _) => {
            "Run `nvidia-smi` or `rocminfo` in the same place. If it lists the GPU, this build of the program is for \
             the CPU or another vendor: install the one for your GPU. If not, install the driver and reboot, or pass \
             the GPU into the container."
        }
    }))
}

fn read_kernel_log() -> Fix {
    Fix::new(
        "Read why in the kernel log (`sudo dmesg | grep -iE 'kfd|amdgpu|nvrm'`). A new GPU mostly needs a newer kernel \
         and firmware.",
    )
}

fn unsupported(environment: &Environment, runtime: &str, gpu: Option<&str>) -> Finding {
    let gpu = gpu.or(environment.gpus.first().map(String::as_str));
    let summary = format!("{runtime} or its kernel driver does not support {}.", gpu.unwrap_or("this GPU"));
    let wsl = "WSL supports fewer GPUs than Linux itself, and needs the Windows driver that fits the runtime.";
    Finding::likely(CauseId::NoGpuDevice, summary)
        .culprit(gpu.unwrap_or("unsupported GPU"))
        .fix(Fix::new(
            "Install a release that supports this GPU: a newer one for a new GPU, an older one for an old GPU. If you \
             have one, take any other's libraries out of LD_LIBRARY_PATH.",
        ))
        .fix(Fix::new("Use the program's Vulkan, OpenCL or CPU backend."))
        .notes(environment.under(Wrapper::Wsl).then(|| wsl.to_owned()))
}

fn load_module(module: &str) -> Fix {
    Fix::new(
        "Install and load the kernel driver. Secure Boot, a blacklist or a failed DKMS build after a kernel update can \
         keep it out.",
    )
    .by(Remedy::command(["sudo", "modprobe", module]))
}

fn load_driver(environment: &Environment, vendor: Option<Vendor>) -> Fix {
    match vendor.filter(|_| may_be_linux(environment)) {
        _ if environment.under(Wrapper::Wsl) => Fix::new(
            "WSL reaches the GPU through /dev/dxg: install the Windows driver and the runtime made for WSL, and no \
             Linux kernel driver.",
        ),
        Some(Vendor::Amd) => load_module("amdgpu"),
        // The usual builds of PyTorch and the like are for CUDA, whatever the machine has.
        Some(Vendor::Nvidia) if environment.gpus.is_empty() && environment.invocation.is_none() => {
            let load = load_module("nvidia");
            let other = "If `lspci` lists no NVIDIA GPU, install the program's ROCm or CPU build instead.";
            Fix { summary: format!("{} {other}", load.summary), ..load }
        }
        Some(Vendor::Nvidia) => load_module("nvidia"),
        None => Fix::new("Install the GPU's driver, and restart."),
    }
}

fn empty_platform(environment: &Environment) -> Finding {
    let although = match environment.gpus.as_slice() {
        [] => String::new(),
        gpus => format!(", although the machine has {}", listed(gpus)),
    };
    let summary = format!(
        "An OpenCL platform loads but lists no device{although}. Its compiler library may not load, its parts may be \
         of different releases, or the GPU may be hidden, unsupported or closed to this user."
    );
    let finding = |settle: &str| Finding::possible(CauseId::NoGpuDevice, &summary, settle).culprit("OpenCL");
    if !may_be_linux(environment) || environment.vendor == Some(Vendor::Nvidia) {
        let fix = Fix::new("Install the GPU vendor's current driver, and see that the program picks its platform.");
        return finding("Run `clinfo`, which lists each platform's devices.").fix(fix);
    }
    let settle = "Run `AMD_LOG_LEVEL=4 clinfo`, which says why AMD's driver skips a device, and `buildwhy doctor`. If \
        `sudo clinfo` lists the GPU, it is permissions.";
    let fixes = [
        "AMD's driver opens libamd_comgr at run time and drops every device without it: install it as a shared library \
         of the same release, and see that it loads (`LD_DEBUG=libs clinfo 2>&1 | grep -iE 'comgr|error'`).",
        "Check that you can open /dev/kfd and /dev/dri/renderD*, and that GPU_DEVICE_ORDINAL and ROCR_VISIBLE_DEVICES \
         are unset.",
        "Check that this release supports the GPU. Mesa's Rusticl lists none until RUSTICL_ENABLE names the driver.",
    ];
    finding(settle).culprits(&environment.gpus).fixes(fixes.map(Fix::new))
}
