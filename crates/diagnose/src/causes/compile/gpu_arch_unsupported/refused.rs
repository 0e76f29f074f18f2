//! A target that the compiler does not know: it is newer than the toolkit, or was dropped.

use buildwhy_evidence::gpu::{Target, target_name, vendor_of_target};
use buildwhy_evidence::host::{Family, GpuSetup, Install};
use buildwhy_knowledge::{AmdTarget, NvidiaTarget, amd_target, nvidia_target, nvidia_targets};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Finding, Fix, Language, TargetProblem, Vendor, Version};

use super::{leaving_out, rejections, targets_in_command};
use crate::Case;
use crate::advice::is_at_hand;
use crate::causes::device::targets::Choice;
use crate::causes::device::toolkits::{self, libraries_of, other_release, use_clang, use_toolkit, with_compiler};

/// Why a target is refused, and the ways to keep it.
#[derive(Default)]
struct Reason {
    /// Follows a colon.
    words: String,
    /// Those that the machine has what they need for.
    at_hand: Vec<Fix>,
    other_release: Option<Fix>,
    /// The target is an old one, which most people who meet this do not need.
    was_dropped: bool,
}

fn nvidia(target: &str) -> Option<&'static NvidiaTarget> {
    nvidia_target(super::needs::sm_number(target)?)
}

fn compiles_for(release: &Version, gpu: &NvidiaTarget) -> bool {
    release.is(&format!(">={}", gpu.cuda_since)) && gpu.cuda_until.is_none_or(|last| release.is(&format!("<={last}")))
}

fn clang_knows(major: u32, gpu: &AmdTarget) -> bool {
    gpu.llvm_since.is_none_or(|first| major >= first) && gpu.llvm_until.is_none_or(|last| major <= last)
}

pub(super) fn diagnose(case: &Case) -> Option<Finding> {
    let (clues, named) = rejections(case, TargetProblem::UnknownToCompiler);
    let (clue, environment) = (*clues.first()?, case.environment());
    let mut bad = distinct(named.iter().map(|name| target_name(name).unwrap_or_else(|| (*name).to_owned())));
    let first = bad.first()?.clone();
    let vendor =
        target_name(&first).map(|name| vendor_of_target(&name)).or(environment.vendor).unwrap_or(Vendor::Nvidia);
    let setup = toolkits::setup(case, clue);
    let choice = Choice { environment, setup: &setup, clue, vendor };
    let release = toolkits::release_in_use(case, &setup, vendor);
    let mut used = targets_in_command(clue);
    if used.is_empty() {
        let lists = setup.target_settings.iter().map(|setting| &setting.list.targets);
        used = lists.into_iter().find(|targets| targets.contains(&first)).cloned().unwrap_or_default();
    }
    // nvcc stops at the first target that it does not know.
    if let Some(release) = &release {
        bad.extend(used.iter().filter(|target| nvidia(target).is_some_and(|gpu| !compiles_for(release, gpu))).cloned());
        bad = distinct(bad);
    }
    let reason = match (nvidia(&first), amd_target(&first)) {
        (Some(_), _) if clue.entry.mentions("HIP") || clue.entry.quote.contains("target ID") => for_hip(choice),
        (Some(gpu), _)
            if first.ends_with('f')
                && !release.as_ref().is_some_and(|it| it.is(">=12.9"))
                && gpu.cuda_since == "12.8" =>
        {
            of_a_family()
        }
        (Some(gpu), _) => in_cuda(choice, gpu, release.as_ref(), &used),
        (None, Some(gpu)) if clue.entry.quote.contains("device library") => {
            without_bitcode(in_rocm(case, choice, gpu, &first))
        }
        (None, Some(gpu)) => in_rocm(case, choice, gpu, &first),
        (None, None) => unlisted(choice, &first),
    };
    let why = if reason.words.is_empty() { String::new() } else { format!(": {}", reason.words) };
    let summary = format!("The compiler does not accept the GPU target {}{why}.", listed(&named));
    let finding = Finding::likely(CauseId::GpuArchUnsupported, summary)
        .culprits(&named)
        .causing(toolkits::consequences(case, &clues))
        .explaining(clues);
    let (before, after) = if reason.was_dropped { (None, reason.other_release) } else { (reason.other_release, None) };
    // Where the old target was the only one, the oldest that is left serves most GPUs.
    let oldest = release.iter().find_map(|release| nvidia_targets().iter().find(|gpu| compiles_for(release, gpu)));
    if reason.was_dropped && setup.is_known && used.iter().all(|target| bad.contains(target)) {
        used.extend(oldest.map(|gpu| format!("sm_{}", gpu.sm)));
    }
    // A log does not tell whether the target is the user's own GPU or one of the project's list.
    let otherwise = match (&before, &after) {
        _ if is_at_hand(environment) || !reason.at_hand.is_empty() || !choice.own().is_empty() => None,
        (Some(_), _) => Some(format!("If you have no such GPU, name only your own in {}.", choice.place())),
        (_, keep) => keep.as_ref().map(|keep| keep.summary.clone()),
    };
    let mut finding = leaving_out(finding.fixes(reason.at_hand).fixes(before), case, choice, &bad, &used).fixes(after);
    if let Some((fix, sentence)) = finding.fixes.first_mut().zip(otherwise) {
        fix.summary = format!("{} {sentence}", fix.summary);
    }
    Some(finding)
}

fn for_hip(choice: Choice) -> Reason {
    let at_hand = vec![Choice { vendor: Vendor::Amd, ..choice }.name_your_own()];
    Reason { words: "it is NVIDIA's, and this compiles HIP for AMD's GPUs".into(), at_hand, ..Reason::default() }
}

/// The compiler knows the target, and the device libraries that it finds are older than that.
fn without_bitcode(reason: Reason) -> Reason {
    let fix = Fix::new(
        "Compile with the hipcc or clang++ of a ROCm that has this GPU, by its full path, so that it takes its own \
         device libraries, and unset a HIP_DEVICE_LIB_PATH that names older ones. If you have none, install a newer \
         ROCm.",
    );
    let words = "the device libraries that it finds have no file for it".into();
    Reason { words, other_release: Some(fix), ..reason }
}

fn of_a_family() -> Reason {
    let fix = Fix::new("Build with CUDA 12.9 or later, or write the target with an `a` in place of its `f`.")
        .by(other_release(Vendor::Nvidia, ">=12.9".to_owned()));
    Reason { words: "targets that end in f came with CUDA 12.9".into(), other_release: Some(fix), ..Reason::default() }
}

/// A number among NVIDIA's that is no GPU's was worked out wrongly, as from CUDA's version or from `__CUDA_ARCH__`.
fn unlisted(choice: Choice, target: &str) -> Reason {
    const OLDEST_LISTED: u32 = 30;
    let number = super::needs::sm_number(target).filter(|number| *number > OLDEST_LISTED);
    let meant = number.filter(|number| number % 10 == 0).and_then(|number| nvidia_target(number / 10));
    let is_skipped = number.is_some_and(|number| nvidia_targets().iter().any(|gpu| gpu.sm > number));
    let (words, at_hand) = match meant {
        Some(gpu) => {
            let fix = Fix::new(format!("Write sm_{} in place of {target} in {}.", gpu.sm, choice.place()));
            (format!("it is __CUDA_ARCH__'s number for sm_{}", gpu.sm), vec![fix])
        }
        None if is_skipped => ("no GPU has that number".into(), vec![choice.name_your_own()]),
        None => ("buildwhy's tables do not have it either".into(), Vec::new()),
    };
    Reason { words, at_hand, ..Reason::default() }
}

fn in_cuda(choice: Choice, gpu: &NvidiaTarget, release: Option<&Version>, used: &[String]) -> Reason {
    let name = format!("sm_{}", gpu.sm);
    let wanted: Vec<_> = used.iter().filter_map(|target| nvidia(target)).chain([gpu]).collect();
    let fitting = with_compiler(choice.setup, Vendor::Nvidia).skip(1).filter(|toolkit| {
        toolkit.version.as_ref().is_some_and(|release| wanted.iter().all(|gpu| compiles_for(release, gpu)))
    });
    // An older toolkit is no answer to an old GPU in the project's default list, which nobody here has asked for.
    let needed = choice.asked().map_or_else(|| choice.own(), |(_, list)| list.targets);
    let is_wanted = needed.iter().any(|target| nvidia(target) == Some(gpu))
        || needed.is_empty() && (gpu.cuda_until.is_none() || used.len() <= 1);
    let why = format!(", which has {name}");
    let switch = |toolkit| use_toolkit(choice.environment, choice.setup, toolkit, &why);
    let mut at_hand: Vec<Fix> = fitting.take(1).filter(|_| is_wanted).flat_map(switch).collect();
    let this = release.map(|release| format!(", and this is {release}")).unwrap_or_default();
    let is_too_old = |release: &Version| release.is(&format!("<{}", gpu.cuda_since));
    match gpu.cuda_until {
        _ if release.is_some_and(|release| compiles_for(release, gpu)) => Reason {
            words: format!("CUDA {} has it, so an older nvcc or a check in the project refuses it", gpu.cuda_since),
            other_release: Some(Fix::new(
                "See that no older nvcc comes first on PATH; if the project or PyTorch keeps a list of GPUs, use a \
                 newer release of it.",
            )),
            at_hand,
            was_dropped: false,
        },
        Some(last) if !release.is_some_and(is_too_old) => {
            let renamed = gpu.renamed.map(|sm| format!("sm_{sm}"));
            let rest = format!(", the name that CUDA after {last} gives {name}");
            at_hand.extend(choice.fixes(renamed.as_slice(), std::slice::from_ref(&name), &rest));
            let keep = Fix::new(format!("To keep {} GPUs, build with CUDA {last} or earlier.", gpu.family));
            Reason {
                words: format!("CUDA supports it only up to {last}{this}"),
                other_release: Some(keep.by(other_release(Vendor::Nvidia, format!("<={last}")))),
                at_hand,
                was_dropped: true,
            }
        }
        _ => Reason {
            words: format!("it needs CUDA {} or later{this}", gpu.cuda_since),
            other_release: Some(newer_cuda(gpu)),
            at_hand,
            was_dropped: false,
        },
    }
}

fn newer_cuda(gpu: &NvidiaTarget) -> Fix {
    let since = gpu.cuda_since;
    Fix::new(format!(
        "Build with CUDA {since} or later, with its nvcc first on PATH, in an empty build folder: CMake \
        keeps the nvcc that it first found."
    ))
    .by(other_release(Vendor::Nvidia, format!(">={since}")))
}

fn newer_rocm(gpu: &AmdTarget) -> Fix {
    let clang = gpu.llvm_since.map(|major| format!(" (Clang {major} or later)")).unwrap_or_default();
    let release = gpu.rocm_since.map_or("a newer ROCm".to_owned(), |release| format!("ROCm {release} or later"));
    Fix::new(format!("Build with {release}{clang}, and see that no older clang comes first."))
        .by_any(gpu.rocm_since.map(|release| other_release(Vendor::Amd, format!(">={release}"))))
}

fn in_rocm(case: &Case, choice: Choice, gpu: &AmdTarget, target: &str) -> Reason {
    let (environment, setup) = (case.environment(), choice.setup);
    let in_use = setup.clang.as_ref().or_else(|| with_compiler(setup, Vendor::Amd).next()?.clang.as_ref());
    let major = in_use.map(|clang| clang.major).or(environment.version("clang").map(Version::major));
    let language = if toolkits::is_hip_language(environment, choice.clue) { Language::Hip } else { Language::Cxx };
    let at_hand = other_clangs(setup, gpu, in_use.map(|clang| clang.prefix.as_str()), language);
    let this = major.map(|major| format!(", and this is Clang {major}")).unwrap_or_default();
    let is_too_old = major.zip(gpu.llvm_since).is_some_and(|(major, first)| major < first);
    if let Some((last, successor)) = gpu.llvm_until.zip(gpu.successor).filter(|_| !is_too_old) {
        let fix = Fix::new(format!("Remove {target} from {}: {successor} took its place.", choice.place()));
        let words = format!("Clang dropped it after {last}{this}");
        return Reason {
            words,
            at_hand: at_hand.into_iter().chain([fix]).collect(),
            other_release: None,
            was_dropped: true,
        };
    }
    if let Some((processor, features)) = target.split_once(':').filter(|_| !is_too_old) {
        let rest = format!(", without :{features}");
        return Reason {
            words: "that GPU lacks the feature, or the compiler is older than this syntax".into(),
            at_hand: choice.fixes(&[processor.to_owned()], &[target.to_owned()], &rest),
            other_release: Some(Fix::new("Build with a newer ROCm.")),
            was_dropped: false,
        };
    }
    let words = match (gpu.llvm_since, major) {
        (_, Some(major)) if clang_knows(major, gpu) => {
            format!("Clang {major} knows it, so its device libraries or the project's own list lack it")
        }
        (Some(first), _) => format!("it came with Clang {first}{this}"),
        (None, _) => String::new(),
    };
    Reason { words, at_hand, other_release: Some(newer_rocm(gpu)), was_dropped: false }
}

/// The machine's other Clangs that know the target and have device libraries for it.
fn other_clangs(setup: &GpuSetup, gpu: &AmdTarget, in_use: Option<&str>, language: Language) -> Vec<Fix> {
    let fitting = setup.compilers.iter().filter(|clang| {
        clang.family == Family::Clang
            && Some(clang.prefix.as_str()) != in_use
            && clang_knows(clang.major, gpu)
            && libraries_of(setup, clang).is_some_and(|found| found.targets.iter().any(|name| name == gpu.name))
    });
    let switch = |clang: &buildwhy_evidence::host::Compiler| {
        let fix = Fix::new(format!("Compile HIP with {}, which knows {}.", clang.cxx, gpu.name));
        use_clang(fix, setup, clang, language)
    };
    fitting.take(2).map(switch).collect()
}

/// For `doctor`: an install that cannot compile for the machine's GPU.
pub fn cuda_lacks_gpu(install: &Install, target: &Target) -> Option<Finding> {
    let (gpu, release) = (nvidia(&target.to_string())?, install.version.as_ref()?);
    let finding = |summary: String| Finding::likely(CauseId::GpuArchUnsupported, summary).culprit(target.to_string());
    let title = install.title();
    match gpu.cuda_until.filter(|last| release.is(&format!(">{last}"))) {
        _ if compiles_for(release, gpu) || gpu.renamed.is_some() => None,
        Some(last) => {
            let fix = Fix::new(format!("Install CUDA {last} or earlier."));
            let summary = format!("{title} no longer compiles for the GPU: {target} was last in CUDA {last}.");
            Some(finding(summary).fix(fix.by(other_release(Vendor::Nvidia, format!("<={last}")))))
        }
        None => Some(
            finding(format!("{title} is older than the GPU: {target} came with CUDA {}.", gpu.cuda_since))
                .doubted("Code for an earlier GPU still runs if it includes PTX; building for this GPU fails.")
                .fix(newer_cuda(gpu)),
        ),
    }
}

pub fn rocm_lacks_gpu(install: &Install, target: &Target) -> Option<Finding> {
    let gpu = amd_target(target.processor()?)?;
    let since = gpu.rocm_since.filter(|since| install.version.as_ref().is_some_and(|v| v.is(&format!("<{since}"))))?;
    let summary = format!("{} is older than the GPU: {target} needs ROCm {since} or later.", install.title());
    Some(Finding::likely(CauseId::GpuArchUnsupported, summary).culprit(target.to_string()).fix(newer_rocm(gpu)))
}
