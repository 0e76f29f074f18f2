use buildwhy_evidence::gpu::{Carried, Coverage, Target, override_version, target_name, vendor_of_target};
use buildwhy_evidence::host::{Gpu, Host, Install, overriding_target};
use buildwhy_evidence::load::Setting;
use buildwhy_evidence::python::{Backend, Distribution};
use buildwhy_knowledge::{AmdTarget, amd_target, amd_targets, nvidia_target, oldest_torch_rocm};
use buildwhy_model::words::{counted, distinct, listed};
use buildwhy_model::{
    CauseId, Confidence, Environment, Event, Evidence, Finding, Fix, Installer, Platform, Remedy, Vendor, Version,
    Wanted, Wrapper, path,
};

use super::status::Status;
use super::targets::own_targets;
use super::{driver_mismatch, wrong_gpu_backend};
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{after_failed_start, gathered};
use crate::causes::python::wheels;

pub const CAUSE: Cause = Cause {
    explanation: "GPU code is compiled for a list of targets, and this GPU is not on the list of the program or of \
        one of its libraries. The GPU in use may be an integrated one that you did not mean. Rebuild for \
        this target, install a build that has it, or select the other GPU.",
    diagnose,
};

pub(super) const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";
/// From this ROCm on, AMD's wheels keep each GPU's kernels in a package of their own.
const SPLIT_WHEELS: &str = ">=7.13";
/// A GPU that ROCm took up this lately is better served by its own kernels than by an older GPU's.
const RECENT_ROCM: &str = ">=6.3";
/// That of Ryzen 7000 and 9000, which nobody means to compute on.
const DESKTOP_CPUS_GPU: &str = "gfx1036";
const RTX_50: u32 = 120;
const GTX_10: u32 = 61;
const JETSON_ORIN: u32 = 87;

/// What a log or a binary shows of the missing code.
#[derive(Default)]
struct Lack<'a> {
    /// The file or library; unknown where the log does not name it.
    holder: Option<&'a str>,
    target: Option<&'a str>,
    vendor: Option<Vendor>,
    /// The targets that it has, where they are known.
    available: Option<Vec<String>>,
    is_pytorchs: bool,
    /// The wheel whose extra holds the kernels: `torch` or `rocm`, with its release.
    split_wheel: Option<(&'a str, Option<&'a str>)>,
    /// Windows has no HSA runtime to read the override.
    is_on_windows: bool,
}

impl Lack<'_> {
    fn finding(&self, confidence: Confidence) -> Finding {
        let holder = self.holder.unwrap_or("The program or one of its libraries");
        let gpu = self.target.map_or("the GPU in use".into(), |target| format!("this GPU ({target})"));
        let has = match self.available.as_deref() {
            Some([]) => "; it has none at all".to_owned(),
            Some(targets) => format!("; it has only {}", listed(targets)),
            None => String::new(),
        };
        let names = self.holder.into_iter().chain(self.target).collect::<Vec<_>>();
        Finding::new(CauseId::GpuCodeMissing, confidence, format!("{holder} has no code for {gpu}{has}."))
            .culprits(if names.is_empty() { vec!["GPU target"] } else { names })
            .fixes(self.device_extra())
            .fix(self.rebuild())
            .fixes(self.pose())
            .notes(self.target.and_then(cuda_releases_for))
    }

    fn device_extra(&self) -> Option<Fix> {
        let ((wheel, release), processor) = (self.split_wheel?, amd_target(self.target?)?.name);
        let extra = format!("{wheel}[device-{processor}]");
        let requirement = release.map_or(extra.clone(), |release| format!("{extra}=={release}"));
        let summary =
            format!("These wheels keep each GPU's kernels apart: install {extra}, from the index they came from.");
        Some(Fix::new(summary).by(Wanted::Python(requirement)))
    }

    /// Few who meet this in PyTorch or a vendor's library can rebuild it.
    fn for_prebuilt(&self) -> Option<Fix> {
        self.device_extra().is_none().then_some(())?;
        let is_torch = self.is_pytorchs || self.holder == Some("PyTorch");
        let is_prebuilt = is_torch || self.holder.is_some();
        let own = if is_prebuilt { "" } else { " If you compiled the program, name that target in GPU_TARGETS." };
        match (self.vendor?, self.target) {
            (Vendor::Nvidia, target) => is_torch.then(|| other_cuda_wheel(target))?,
            (Vendor::Amd, _) if is_torch && self.holder.is_some_and(|name| name.starts_with("hipBLASLt")) => Some(
                Fix::new("Have PyTorch multiply with rocBLAS. If it stays, take the newest PyTorch for this GPU.")
                    .by(Remedy::variable("TORCH_BLAS_PREFER_HIPBLASLT", "0")),
            ),
            (Vendor::Amd, Some(DESKTOP_CPUS_GPU)) => Some(Fix::new(format!(
                "{DESKTOP_CPUS_GPU} is the CPU's small display GPU: hide it, by giving the card's index (mostly 0) in \
                 HIP_VISIBLE_DEVICES. If there is no card, set {OVERRIDE}=10.3.0."
            ))),
            (Vendor::Amd, Some(target)) if is_prebuilt => self.for_known_gpu(target),
            (Vendor::Amd, Some(target)) => {
                let twin = *twins(amd_target(target)?).first().filter(|_| !self.is_on_windows)?;
                let (rebuild, version) = (self.rebuild().summary, override_version(twin)?);
                Some(Fix::new(format!(
                    "{rebuild} A ready build that has {twin} mostly runs with {OVERRIDE}={version}."
                )))
            }
            (Vendor::Amd, None) if self.is_on_windows => Some(Fix::new(format!(
                "If the CPU has graphics too, give the card's index (mostly 1) in HIP_VISIBLE_DEVICES. Else install \
                 the build or AMD's wheels for the target that `hipInfo` shows.{own}"
            ))),
            (Vendor::Amd, None) => Some(Fix::new(format!(
                "Go by `rocminfo | grep gfx`.{own} A ready build for gfx115x or gfx12xx must be on ROCm 7.2 or later; \
                 for gfx103x set {OVERRIDE}=10.3.0, for gfx110x 11.0.0, and for gfx90c 9.0.0. If an integrated GPU is \
                 listed beside the card, choose the card with HIP_VISIBLE_DEVICES."
            ))),
        }
    }

    fn for_known_gpu(&self, target: &str) -> Option<Fix> {
        let is_recent = |since: &&str| Version::parse(since).is_some_and(|since| since.is(RECENT_ROCM));
        let folder = self.kernel_folder(target);
        if let Some(since) = oldest_torch_rocm(target).filter(is_recent) {
            let if_so = folder.map(|advice| format!(" If it is such a build: {advice}")).unwrap_or_default();
            let summary = format!("Move to a build of the program on ROCm {since} or later, which has {target}.");
            return Some(Fix::new(summary + &if_so));
        }
        self.pose().or(folder.map(Fix::new))
    }

    /// A library that lists no kernels at all has not found their folder.
    fn kernel_folder(&self, target: &str) -> Option<String> {
        let library = self.holder?.strip_suffix("'s TensileLibrary").filter(|_| self.available.is_none())?;
        Some(format!(
            "{library} reads its kernels from {}/library beside itself. Copy or install that folder with the files \
             for {target}, or name it in {}_TENSILE_LIBPATH.",
            library.to_lowercase(),
            library.to_uppercase()
        ))
    }

    fn rebuild(&self) -> Fix {
        let holder = self.holder.unwrap_or(if self.is_pytorchs { "PyTorch or the extension" } else { "the program" });
        let names = match (self.vendor, self.is_pytorchs) {
            (Some(Vendor::Amd), true) => "PYTORCH_ROCM_ARCH",
            (Some(Vendor::Amd), false) => "GPU_TARGETS or CMAKE_HIP_ARCHITECTURES (by hand, --offload-arch)",
            (Some(Vendor::Nvidia), true) => "TORCH_CUDA_ARCH_LIST",
            (Some(Vendor::Nvidia), false) => "CMAKE_CUDA_ARCHITECTURES (by hand, -arch)",
            (None, _) => "the list of GPU architectures",
        };
        let gpu = self.target.unwrap_or("this GPU");
        let query = match self.vendor {
            _ if self.target.is_some() => String::new(),
            Some(vendor) if !self.is_on_windows => format!(" {} shows the target.", super::targets::query(vendor)),
            _ => String::new(),
        };
        Fix::new(format!("Install a build of {holder} that includes {gpu}, or rebuild it with that in {names}.{query}"))
    }

    fn pose(&self) -> Option<Fix> {
        if self.is_on_windows || self.vendor == Some(Vendor::Nvidia) {
            return None;
        }
        let Some(target) = self.target else {
            return Some(Fix::workaround(format!(
                "An AMD GPU can pose as another of its own family, unsupported: {OVERRIDE}=10.3.0 for RDNA 2, or \
                 11.0.0 for RDNA 3."
            )));
        };
        let (gpu, usual) = (Target::parse(target)?, twins(amd_target(target)?));
        let twins: Vec<&str> = match &self.available {
            Some(targets) => {
                let held = targets.iter().filter_map(|name| amd_target(name)).map(|known| known.name);
                let first = usual.iter().copied().filter(|twin| held.clone().any(|name| name == *twin));
                first.chain(held.clone().filter(|name| gpu.can_pose_as(name))).take(1).collect()
            }
            None => usual,
        };
        let (closest, version) = (twins.first()?, override_version(twins.first()?)?);
        let fallback = twins.get(1).and_then(|twin| {
            Some(format!(" If there is no code for that either, try {} ({twin}).", override_version(twin)?))
        });
        let summary = format!("Have the GPU pose as the compatible {closest}; AMD does not support this.");
        Some(Fix::workaround(summary + &fallback.unwrap_or_default()).by(Remedy::variable(OVERRIDE, version)))
    }
}

/// PyTorch's wheels for CUDA 12.8 gained Blackwell, and went on to drop what is older than Turing.
fn other_cuda_wheel(target: Option<&str>) -> Option<Fix> {
    let number = target.and_then(|name| name.strip_prefix("sm_")?.parse::<u32>().ok());
    // PyTorch has no wheels for CUDA 12.9 any more.
    let needs_13 =
        number.and_then(nvidia_target).and_then(|it| Version::parse(it.cuda_since)).is_some_and(|it| it.is(">=12.9"));
    let index = wheels::index_of(&if needs_13 { "cu130".into() } else { wheels::label_for(number.unwrap_or(RTX_50))? });
    let again = format!("install torch and its companions again with --index-url {index}");
    Some(Fix::new(match number {
        Some(JETSON_ORIN) => "A Jetson needs the PyTorch that is built for its JetPack: take that from NVIDIA.".into(),
        Some(_) if needs_13 => format!("This GPU needs torch 2.9 or later for CUDA 13: {again}."),
        Some(100..) => format!("This GPU needs torch 2.7 or later for CUDA 12.8 or later: {again}."),
        Some(50..75) => format!("The wheels for CUDA 12.8 and later have dropped this GPU: {again}."),
        Some(..50) => "No current wheel has this GPU: use an old PyTorch for CUDA 10, or build it from source.".into(),
        Some(_) => format!("This PyTorch is older than the GPU: {again}."),
        None => format!(
            "Take the PyTorch for this GPU: for an RTX 50, {again}; for a GTX 10 or older, with {}. If the error \
             comes from an extension, rebuild that with the GPU in TORCH_CUDA_ARCH_LIST.",
            wheels::label_for(GTX_10)?
        ),
    }))
}

/// The targets whose code this one runs, the closest first.
fn twins(target: &AmdTarget) -> Vec<&'static str> {
    let Some(usual) = target.runs_as else { return Vec::new() };
    let is_sibling = |other: &&AmdTarget| other.family == target.family && other.runs_as == Some(usual);
    let is_from_older_family = amd_target(usual).is_some_and(|usual| usual.family != target.family);
    let eldest =
        amd_targets().iter().find(is_sibling).filter(|eldest| is_from_older_family && eldest.name != target.name);
    eldest.map(|eldest| eldest.name).into_iter().chain([usual]).collect()
}

fn cuda_releases_for(target: &str) -> Option<String> {
    let known = nvidia_target(target.strip_prefix("sm_")?.parse().ok()?)?;
    Some(match known.cuda_until {
        Some(last) => format!("CUDA {last} is the last release that compiles for {target}."),
        None => format!("{target} needs a build made with CUDA {} or later.", known.cuda_since),
    })
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let missing = gathered(case, |event| match event {
        Event::GpuCodeMissing { target, library, available } => {
            Some((target.as_deref(), library.as_deref(), available))
        }
        _ => None,
    });
    let Some((misses, clues)) = missing else { return Vec::new() };
    let environment = case.environment();
    let only_gpu = <[String; 1]>::try_from(own_targets(environment)).ok().map(|[only]| only);
    let beside_card = integrated_beside_card(environment);
    let of_set_up = only_gpu.or(beside_card.as_ref().map(|(integrated, _)| integrated.clone()));
    let target = misses.iter().find_map(|miss| target_name(miss.0?)).or(of_set_up);
    let available = distinct(misses.iter().flat_map(|miss| miss.2).cloned());
    let vendor = target.as_ref().or(available.first()).map(|name| vendor_of_target(name)).or(environment.vendor);
    let lack = Lack {
        holder: misses.iter().find_map(|miss| miss.1).map(path::file_name),
        target: target.as_deref(),
        vendor,
        available: Some(available).filter(|targets| !targets.is_empty()),
        is_pytorchs: environment.under(Wrapper::PyTorch),
        split_wheel: split_wheel(environment, &clues[0].entry.quote),
        is_on_windows: environment.platform == Some(Platform::Windows),
    };
    let may_be_integrated = lack.target.and_then(amd_target).is_none_or(|known| known.integrated);
    let other_gpu = (may_be_integrated && vendor != Some(Vendor::Nvidia)).then(|| {
        Fix::new("If that is an integrated GPU and you meant the card, give the card's index in HIP_VISIBLE_DEVICES.")
    });
    let mut finding = lack.finding(Confidence::Likely);
    if lack.holder.is_none() {
        finding = Status::name_in(finding, clues[0]);
    }
    let choose = beside_card.filter(|(integrated, _)| lack.target == Some(integrated)).map(|(integrated, card)| {
        Fix::new(format!("Hide the integrated {integrated}, so that only the card is used."))
            .by(Remedy::variable("HIP_VISIBLE_DEVICES", card.to_string()))
    });
    finding.fixes.extend(other_gpu.filter(|_| choose.is_none()));
    if let Some(first) = choose.or_else(|| lack.for_prebuilt()) {
        finding.fixes.retain(|fix| *fix != first);
        finding.fixes.insert(0, first);
    }
    let finding = with_other_causes(finding, vendor, &clues[0].entry.quote);
    vec![finding.causing(after_failed_start(case, &clues)).explaining(clues)]
}

/// The runtime also says these of code that is there, and that it cannot load.
fn with_other_causes(mut finding: Finding, vendor: Option<Vendor>, error: &str) -> Finding {
    let is_unreadable = error.contains("kernel image is invalid") || error.contains("_INVALID_IMAGE");
    if !is_unreadable && !error.contains("shared object initialization failed") {
        return finding;
    }
    if is_unreadable && vendor == Some(Vendor::Nvidia) {
        let driver = "Update the NVIDIA driver, or take a build for an older CUDA: an old driver cannot read a newer \
            toolkit's code.";
        finding.fixes.insert(0, Fix::new(driver));
    }
    finding.doubted("`buildwhy inspect` on the program's GPU library shows whether it has code for this GPU.")
}

/// The target of an integrated GPU that the program lists beside a card, and the card's index.
fn integrated_beside_card(environment: &Environment) -> Option<(String, usize)> {
    let targets = own_targets(environment);
    let place =
        |integrated| targets.iter().position(|name| amd_target(name).is_some_and(|it| it.integrated == integrated));
    Some((targets[place(true)?].clone(), place(false)?))
}

fn split_wheel<'a>(environment: &'a Environment, error: &str) -> Option<(&'static str, Option<&'a str>)> {
    let is_split = |torch: &&Version| {
        let rocm = torch.label().and_then(|label| Version::parse(label.strip_prefix("rocm")?));
        rocm.is_some_and(|release| release.is(SPLIT_WHEELS))
    };
    if let Some(torch) = environment.version("torch").filter(is_split) {
        return Some(("torch", Some(torch.as_str())));
    }
    // Before the split, this folder's name ended in a family of GPUs.
    if error.split(['/', '\\']).any(|folder| folder == "_rocm_sdk_libraries") {
        return Some(("rocm", None));
    }
    let is_wheel = environment.fact("rocm")?.installed_by == Some(Installer::Wheel);
    (is_wheel && environment.has("rocm", SPLIT_WHEELS)).then_some(("rocm", None))
}

/// `None` where the code serves the GPU, or may. `file` is the binary's path for a reader.
pub(crate) fn in_binary(file: &str, carried: &Carried, gpu: &Target, coverage: Coverage) -> Option<Finding> {
    let is_in_wheel = carried.folder.as_ref().is_some_and(|folder| folder.iter().any(|part| part == "site-packages"));
    let wheel = if file.contains("torch") { "torch" } else { "rocm" };
    in_file(file, carried, gpu, coverage, (carried.is_packed && is_in_wheel).then_some((wheel, None)))
}

fn in_file(
    file: &str,
    carried: &Carried,
    gpu: &Target,
    coverage: Coverage,
    split_wheel: Option<(&str, Option<&str>)>,
) -> Option<Finding> {
    let (name, target, targets) = (path::file_name(file), gpu.to_string(), carried.targets());
    let lack = Lack {
        holder: Some(name),
        target: Some(&target),
        vendor: Some(gpu.vendor()),
        available: Some(targets.clone()),
        is_pytorchs: name.contains("torch"),
        split_wheel,
        is_on_windows: path::has_extension(name, &["dll", "exe", "pyd"]),
    };
    let finding = match coverage {
        Coverage::Unknown | Coverage::Full => return None,
        Coverage::Lacking => lack.finding(Confidence::Proven),
        Coverage::Partial(count) => Finding::possible(
            CauseId::GpuCodeMissing,
            format!(
                "{name} has no code for {gpu} in {count} of its {}.",
                counted(carried.unit_count(), "translation unit")
            ),
            "That is harmless if those units hold kernels which the program picks only on other GPUs.",
        )
        .fix(lack.rebuild()),
        Coverage::PtxTooNew(version) => driver_mismatch::ptx_too_new(name, &target, version),
        Coverage::OtherVendor => wrong_gpu_backend::of_binary(name, gpu),
    };
    let place = carried.folder.as_ref().map_or(file.to_owned(), |folder| folder.display().to_string());
    let evidence = Evidence::file(place, None, format!("has code for: {}", targets.join(" ")));
    Some(finding.culprits([name, &target]).evidence([evidence]))
}

/// For `doctor`: PyTorch's CUDA library against one GPU.
pub(super) fn in_pytorch(file: &str, carried: &Carried, gpu: &Target, coverage: Coverage) -> Option<Finding> {
    let fixes = vec![Fix::new(format!("Install a PyTorch build that has code for {gpu}."))];
    in_file(file, carried, gpu, coverage, None).map(|finding| Finding { fixes, ..finding })
}

/// One of PyTorch's own wheels, whose targets follow from its toolkit.
pub(crate) fn in_torchs_wheel(torch: &Distribution, backend: &Backend, target: &str) -> Finding {
    let summary =
        format!("torch {} is built for {backend}, and has no code for this machine's {target}.", torch.version);
    Finding::proven(CauseId::GpuCodeMissing, summary).culprits(["torch", target])
}

/// AMD's torch without this GPU's kernels. `packages` are the installed ones that have such an extra.
pub(crate) fn without_device_extra(torch: &Distribution, packages: Vec<&Distribution>, target: &str) -> Finding {
    let extras = packages.iter().map(|one| Wanted::Python(format!("{}[device-{target}]=={}", one.name, one.version)));
    let fix = extras.fold(Fix::new(format!("Install the device-{target} extra of the same release.")), Fix::by);
    let summary =
        format!("torch {} lacks its kernels for {target}, which come as the extra device-{target}.", torch.version);
    Finding::proven(CauseId::GpuCodeMissing, summary).culprits(["torch", target]).fix(fix)
}

/// For `doctor`: a ROCm library without code for `gpu`. `served` is the index of a visible GPU that it has code for.
pub(super) fn in_install(
    host: &Host,
    install: &Install,
    library: &str,
    carried: &Carried,
    gpu: &Gpu,
    served: Option<usize>,
) -> Option<Finding> {
    let target = host.seen_as(gpu)?;
    let is_split = carried.is_packed || install.version.as_ref().is_some_and(|release| release.is(SPLIT_WHEELS));
    let wheel = install.torch.as_deref().map_or(("rocm", None), |release| ("torch", Some(release)));
    let wheel = (is_split && install.installer == Installer::Wheel).then_some(wheel);
    let mut finding = in_file(library, carried, &target, Coverage::Lacking, wheel)?;
    if let Some(processor) = target.processor().filter(|_| install.root.starts_with("/opt/rocm") && is_split) {
        let release = install.version.as_ref().map(|release| release.truncated(2).to_string()).unwrap_or_default();
        let package = format!("amdrocm{release}-{processor}");
        let fix = Fix::new(format!("AMD packages each GPU's kernels apart: install {package}."));
        finding.fixes.insert(0, fix.by(Wanted::Packages(vec![package])));
    }
    let has_own_code = gpu.target.as_ref().is_some_and(|own| carried.coverage(own, None) == Coverage::Full);
    if let Some(setting) = host.override_for(gpu).filter(|_| has_own_code) {
        let fix = Fix::new(format!("Unset {}: there are kernels for {} itself.", setting.name, gpu.name()));
        finding.fixes = vec![fix.by(Remedy::unset_variable(&setting.name))];
    }
    let Some(index) = served else { return Some(finding) };
    let (kind, is_first) = (if gpu.integrated { "integrated " } else { "" }, index > 0);
    let rank = if is_first { "device 0, which programs use first" } else { "not device 0" };
    finding.summary += &format!(" The {kind}{target} GPU is {rank}.");
    let choose = Fix::new(format!("Choose the {} GPU.", host.visible(Vendor::Amd)[index].name()));
    finding.fixes.insert(0, choose.by(Remedy::variable("HIP_VISIBLE_DEVICES", index.to_string())));
    Some(if is_first { finding } else { finding.doubted("It matters only to programs that use every GPU.") })
}

/// For `doctor`: an override that names a GPU whose code this one is not known to run.
pub(super) fn wrong_override(gpu: &Gpu, setting: &Setting) -> Option<Finding> {
    let (own, posed, name) = (gpu.target.as_ref()?, overriding_target(setting)?, &setting.name);
    (posed != *own && !own.can_pose_as(posed.processor()?)).then_some(())?;
    let summary =
        format!("{name}={} passes the {own} GPU off as {posed}, whose code it is not known to run.", setting.value);
    let finding = Finding::likely(CauseId::GpuCodeMissing, summary)
        .culprits([name, &own.to_string()])
        .evidence([setting.evidence()])
        .fix(Fix::new(format!("Unset {name}, and use code for {own}.")).by(Remedy::unset_variable(name)));
    let major = |target: &Target| Some(Version::parse(&override_version(target.processor()?)?)?.major());
    Some(if major(&posed) == major(own) { finding.doubted("Run the program without the variable.") } else { finding })
}
