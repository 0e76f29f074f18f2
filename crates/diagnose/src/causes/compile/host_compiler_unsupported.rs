use buildwhy_evidence::host::{Compiler, Family, GlibcClash, GpuSetup, Install, NvccLimits};
use buildwhy_knowledge::{GLIBC_MATH_CLASHES, GlibcMathClash, cuda_release, cuda_releases};
use buildwhy_model::{
    CauseId, Clue, CodeProblem, Confidence, Environment, Event, Evidence, Finding, Fix, Language, Order, Platform,
    Remedy, Setting, Vendor, Version, Wanted, Wrapper, path,
};

use super::missing_cxx_stdlib::use_gcc_install;
use super::reading::{self, LedBy, Reading};
use crate::Case;
use crate::causes::Cause;
use crate::causes::device::toolkits::{self, compiler, other_release, use_toolkit, with_compiler};

pub const CAUSE: Cause = Cause {
    explanation: "The GPU compiler reads the host's C and C++ headers, and cannot work with this release of them. \
        Each CUDA or ROCm release supports the compilers and C libraries of its own time. Point it at an \
        older host compiler, or update the toolkit.",
    diagnose,
};

const MOST_COMPILERS: usize = 2;
const OLDER_MSVC: &str = "Select an older MSVC toolset from an x64 prompt: under Visual Studio 2022 that of 2019 \
    (`vcvarsall.bat x64 -vcvars_ver=14.29`), and under 2026 that of 2022 (14.44). The Visual Studio Installer has them \
    under Individual components.";
const MSVC_OF_2022: &str = "Build with Visual Studio 2022 or its Build Tools, from their x64 prompt and in an empty \
    folder. Under 2026, add the toolset 14.44 in the Visual Studio Installer, and select it with `vcvarsall.bat x64 \
    -vcvars_ver=14.44`.";

fn diagnose(case: &Case) -> Vec<Finding> {
    [refused(case), clashing_header(case), absent(case)].into_iter().flatten().collect()
}

/// What nvcc accepts: by its own message, by the toolkit on the machine, or by the release in the log.
fn limits(case: &Case, setup: &GpuSetup, stated_gcc: Option<u32>) -> NvccLimits {
    let release = toolkits::release_in_use(case, setup, Vendor::Nvidia);
    let release = release.and_then(|release| cuda_release(release.as_str()));
    let own = with_compiler(setup, Vendor::Nvidia).next().map(|toolkit| toolkit.limits.clone()).unwrap_or_default();
    NvccLimits {
        gcc: stated_gcc.or(own.gcc).or(release.map(|release| release.max_gcc)),
        clang: own.clang.or(release.map(|release| release.max_clang)),
        ..own
    }
}

fn host_compiler(program: &str) -> Setting {
    Setting::CudaHostCompiler { program: program.to_owned() }
}

/// Gives nvcc an installed compiler, alone or with the rest of the build.
fn use_installed(environment: &Environment, setup: &GpuSetup, found: &Compiler) -> Vec<Fix> {
    let name = format!("{} {} ({})", found.family.name(), found.major, found.cxx);
    let alone = Fix::new(format!("Give nvcc {name} as its host compiler.")).by(host_compiler(&found.cxx));
    let why = match &setup.host_compiler_override {
        Some(place) => format!(": {place} gives nvcc the C++ compiler, whatever host compiler is named"),
        None => ", so that one C++ library serves it all".to_owned(),
    };
    let whole = Fix::new(format!("Build everything with {name}{why}."))
        .by(compiler(Language::Cxx, &found.cxx))
        .by_any(found.c.as_ref().map(|program| compiler(Language::C, program)))
        .by(host_compiler(&found.cxx));
    // PyTorch gives nvcc the compiler in CC.
    let follows_build = setup.host_compiler_override.is_some() || environment.under(Wrapper::PyTorch);
    let is_nvcc_alone = environment
        .invocation
        .as_ref()
        .is_some_and(|known| known.words.first().is_some_and(|word| word.ends_with("nvcc")));
    match (is_nvcc_alone, follows_build) {
        (true, _) => vec![alone],
        (false, true) => vec![whole, alone],
        (false, false) => vec![alone, whole],
    }
}

/// The ways to a host compiler that nvcc accepts, the best first.
fn accepted_compilers(environment: &Environment, setup: &GpuSetup, limits: &NvccLimits) -> Vec<Fix> {
    let mut accepted: Vec<_> = setup.compilers.iter().filter(|own| limits.accepts(own.family, own.major)).collect();
    accepted.order_by(|found| found.family != Family::Gcc);
    let has_gcc = accepted.first().is_some_and(|found| found.family == Family::Gcc);
    let installed =
        accepted.into_iter().take(MOST_COMPILERS).flat_map(|found| use_installed(environment, setup, found));
    let other = match limits.gcc {
        _ if has_gcc => None,
        // Before GCC 5 a release had two numbers, so there is no g++-4.
        Some(major @ 5..) => {
            let program = format!("g++-{major}");
            let rest = format!("-ccbin, or CUDAHOSTCXX for CMake; PyTorch extensions take CC=gcc-{major}");
            let fix = Fix::new(format!(
                "Install {program} if it is absent, or else an older one, and make it nvcc's host compiler ({rest})."
            ));
            Some(fix.by(host_compiler(&program)).by_any(setup.is_known.then_some(Wanted::Tool(program))))
        }
        _ => Some(Fix::new(
            "Give nvcc an older GCC with -ccbin (CUDAHOSTCXX for CMake); the toolkit's crt/host_config.h names the \
             newest that it takes.",
        )),
    };
    installed.chain(other).collect()
}

/// A toolkit that takes this compiler: one on the machine, or else the first release that does.
fn newer_toolkit(environment: &Environment, setup: &GpuSetup, family: Family, major: Option<u32>) -> Vec<Fix> {
    let Some(major) = major else { return vec![Fix::new("Move to a newer CUDA toolkit.")] };
    let name = format!("{} {major}", family.name());
    let mut others = with_compiler(setup, Vendor::Nvidia).skip(1);
    if let Some(toolkit) = others.find(|toolkit| toolkit.limits.accepts(family, major)) {
        return use_toolkit(environment, setup, toolkit, &format!(", which accepts {name}"));
    }
    let limit = |release: &&buildwhy_knowledge::CudaRelease| match family {
        Family::Gcc => release.max_gcc >= major,
        Family::Clang => release.max_clang >= major,
    };
    let first = cuda_releases().iter().find(limit).map(|release| {
        Fix::new(format!("Move to CUDA {} or later, which accepts {name}.", release.version))
            .by(other_release(Vendor::Nvidia, format!(">={}", release.version)))
    });
    first.into_iter().collect()
}

fn refused(case: &Case) -> Option<Finding> {
    let clues: Vec<_> = case.clues().filter(|clue| matches!(clue.event, Event::HostCompilerRejected { .. })).collect();
    let Event::HostCompilerRejected { compiler, newest } = clues.first()?.event else { return None };
    let (environment, setup) = (case.environment(), toolkits::setup(case, clues[0]));
    let newest = newest.as_deref().and_then(Version::leading);
    let family = [Family::Gcc, Family::Clang].into_iter().find(|family| family.name().eq_ignore_ascii_case(compiler));
    let limits = limits(case, &setup, newest.as_ref().filter(|_| family == Some(Family::Gcc)).map(Version::major));
    let release = toolkits::release_in_use(case, &setup, Vendor::Nvidia);
    let fixes = match family {
        Some(family) => {
            let seen = environment.versions(if family == Family::Gcc { "gcc" } else { "clang" }).map(Version::major);
            let major = seen.into_iter().find(|major| !limits.accepts(family, *major));
            let older = accepted_compilers(environment, &setup, &limits);
            older.into_iter().chain(newer_toolkit(environment, &setup, family, major)).collect()
        }
        // From 12.4 on, nvcc takes every toolset of Visual Studio 2022.
        None if release.as_ref().is_some_and(|release| release.is(">=12.4")) => {
            vec![Fix::new(MSVC_OF_2022), Fix::new("Move to a newer CUDA toolkit.")]
        }
        None => vec![Fix::new(OLDER_MSVC), Fix::new("Move to a newer CUDA toolkit.")],
    };
    let toolkit = release.map_or("This CUDA toolkit".to_owned(), |release| format!("CUDA {release}"));
    let limit = newest.map(|newest| format!("; it takes up to {newest}")).unwrap_or_default();
    let confidence = if limits.header.is_some() { Confidence::Proven } else { Confidence::Likely };
    let summary = format!("{toolkit} does not support the {compiler} in use{limit}.");
    let unchecked = Fix::workaround(
        "Skip nvcc's check with -allow-unsupported-compiler; the build may then fail elsewhere or be wrong.",
    );
    let finding = Finding::new(CauseId::HostCompilerUnsupported, confidence, summary)
        .culprit(compiler)
        .culprits(clues[0].file().map(path::file_name))
        .explaining(clues.iter().copied())
        .evidence(setup.host_compiler_override.clone().map(Evidence::from))
        .causing(case.beside(clues[0]).filter(|clue| matches!(clue.event, Event::Code(_))))
        .causing(toolkits::consequences(case, &clues))
        .fixes(fixes);
    Some(finding.fix(unchecked.by(Remedy::compile_flags(Some(Language::Cuda), ["-allow-unsupported-compiler"]))))
}

/// The host compiler that was named for nvcc is not installed, as after advice that was meant for another machine.
fn absent(case: &Case) -> Option<Finding> {
    let is_missing = |clue: &Clue| matches!(clue.event, Event::CompilerUnusable { .. } | Event::ToolNotFound { .. });
    let clues: Vec<Clue> = case.clues().filter(is_missing).collect();
    let environment = case.environment();
    // Most failures of this kind have nothing to do with CUDA.
    environment.fact("cuda")?;
    let setup = toolkits::setup(case, *clues.first()?);
    let is_installed = |name: &str| setup.compilers.iter().any(|found| path::file_name(&found.cxx) == name);
    let given = setup.given.iter().find(|given| {
        let is_unknown_name = given.value.starts_with("g++-") && !is_installed(&given.value);
        ["CUDAHOSTCXX", "CMAKE_CUDA_HOST_COMPILER"].contains(&given.name.as_str())
            && (setup.dangling.contains(&given.name) || is_unknown_name)
    })?;
    let summary = format!("{} names {} as nvcc's host compiler, which is not installed.", given.name, given.value);
    let finding = Finding::proven(CauseId::CompilerBroken, summary).culprits([&given.value, &given.name]);
    let fixes = accepted_compilers(environment, &setup, &limits(case, &setup, None));
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues).fixes(fixes))
}

/// For `doctor`: the GCC that a plain nvcc gets is too new for it.
pub fn gcc_too_new(
    install: &Install,
    limits: &NvccLimits,
    gcc: &Compiler,
    installed: Vec<Compiler>,
) -> Option<Finding> {
    let limit = limits.gcc.filter(|limit| gcc.major > *limit)?;
    let summary = format!("nvcc of {} accepts GCC up to {limit}, and gcc is GCC {}.", install.title(), gcc.major);
    let accepted = installed.iter().find(|found| found.family == Family::Gcc && found.major <= limit);
    let program = accepted.map_or(format!("g++-{limit}"), |found| found.cxx.clone());
    let verb = if accepted.is_some() { "Make" } else { "Install and make" };
    let fix = Fix::new(format!("{verb} {program} nvcc's host compiler."))
        .by(Remedy::variable("CUDAHOSTCXX", &program))
        .by(host_compiler(&program));
    let header = limits.header.iter().map(|header| Evidence::file(header, None, format!("refuses GCC after {limit}")));
    let newer = newer_toolkit(&Environment::default(), &GpuSetup::default(), Family::Gcc, Some(gcc.major));
    let finding = Finding::proven(CauseId::HostCompilerUnsupported, summary)
        .culprits([&format!("GCC {}", gcc.major), path::file_name(&gcc.cxx)]);
    Some(finding.evidence(header).fix(fix).fixes(newer))
}

fn glibc_finding(confidence: Confidence, toolkit: &str, function: &str, clash: &GlibcMathClash) -> Finding {
    let summary = format!(
        "glibc 2.{} and later declare {function} noexcept in mathcalls.h, and {toolkit} declares it otherwise.",
        clash.glibc_minor
    );
    let release = clash.mended_in;
    let newer = format!("Move to CUDA {release} or later, or build in a container with an older glibc.");
    Finding::new(CauseId::HostCompilerUnsupported, confidence, summary)
        .fix(Fix::new(newer + " Another GCC does not help.").by(other_release(Vendor::Nvidia, format!(">={release}"))))
        .fix(Fix::workaround(
            "Add `noexcept (true)` to those declarations in the toolkit's crt/math_functions.h; an update undoes that.",
        ))
}

/// Of the clashes over these functions, the one that CUDA mended last.
fn glibc_clash_over<'n>(names: &[&'n str]) -> Option<(&'n str, &'static GlibcMathClash)> {
    let mut clashes = GLIBC_MATH_CLASHES.iter().rev();
    clashes.find_map(|clash| Some((*names.iter().find(|name| clash.functions.contains(name))?, clash)))
}

/// For `doctor`: the toolkit's math header disagrees with this glibc.
pub fn glibc_too_new(install: &Install, found: &GlibcClash) -> Option<Finding> {
    let (function, clash) = glibc_clash_over(&[found.function])?;
    let evidence = Evidence::file(&found.header, Some(found.line), format!("declares {function} without noexcept"));
    let finding = glibc_finding(Confidence::Proven, &install.title(), function, clash);
    Some(finding.culprits(["glibc", "math_functions.h", function]).evidence([evidence]))
}

fn clashing_header(case: &Case) -> Option<Finding> {
    let is_known = |reading: &Reading| if let Reading::HostCompiler(known) = reading { Some(*known) } else { None };
    let (is_known, leads) =
        reading::grouped(case, |lead| is_known(&lead.reading)).into_iter().max_by_key(|group| group.0)?;
    let (clue, header, names) = (leads[0].clue, path::file_name(leads[0].clue.file()?), reading::names(&leads));
    let message = if let Event::Code(CodeProblem::Other { message, .. }) = clue.event { message.as_str() } else { "" };
    let quoted = message.split('\'').nth(1);
    let too_new = |compiler: &str| {
        let rest = "the host's compiler, C++ library or libc is newer than it";
        Finding::likely(CauseId::HostCompilerUnsupported, format!("{compiler} cannot compile {header}: {rest}."))
    };
    // Only nvcc stumbles over this one.
    let vendor = reading::gpu_compiler(case, clue).or((header == "std_function.h").then_some(Vendor::Nvidia));
    let finding = match (glibc_clash_over(&names), vendor) {
        (Some((function, clash)), _) => glibc_finding(Confidence::Likely, "this CUDA toolkit", function, clash),
        (None, Some(Vendor::Nvidia)) => too_new("nvcc").fixes(for_nvcc(case, clue)),
        (None, Some(Vendor::Amd)) => too_new("ROCm's Clang").fixes(for_hip(case, clue, quoted)),
        (None, None) => too_new("The GPU compiler").fix(Fix::new(
            "Move to a newer GPU toolkit, or give it an older GCC (Clang: --gcc-install-dir; nvcc: -ccbin).",
        )),
    };
    let finding = finding.culprits([header].into_iter().chain(names).chain(quoted)).led_by(&leads);
    let settle = "Compile a GPU source that only includes this header: if that works, the project's code or its -std \
        is at fault.";
    Some(if is_known { finding } else { finding.doubted(settle) })
}

fn for_nvcc(case: &Case, clue: Clue) -> Vec<Fix> {
    let (environment, setup) = (case.environment(), toolkits::setup(case, clue));
    if environment.platform == Some(Platform::Windows) {
        return vec![Fix::new(OLDER_MSVC), Fix::new("Move to a newer CUDA toolkit.")];
    }
    let mut limits = limits(case, &setup, None);
    // A release that passes nvcc's check can still have headers that it cannot read.
    if let Some(in_use) = environment.version("gcc").map(Version::major) {
        limits.gcc = Some(limits.gcc.unwrap_or(in_use).min(in_use.saturating_sub(1)));
    }
    let mut fixes = accepted_compilers(environment, &setup, &limits);
    match limits.gcc {
        // The GCC in use has passed the check in host_config.h, so that names no older one.
        None if !setup.is_known => {
            fixes[0] = Fix::new(
                "Move to a newer CUDA toolkit, and see that no older nvcc, such as the distribution's in /usr/bin, \
                 comes first on PATH. To keep this one, give it an older GCC with -ccbin (CUDAHOSTCXX for CMake).",
            )
        }
        _ => fixes.push(Fix::new("Move to a newer CUDA toolkit.")),
    }
    fixes
}

fn for_hip(case: &Case, clue: Clue, name: Option<&str>) -> Vec<Fix> {
    let (environment, setup) = (case.environment(), toolkits::setup(case, clue));
    let newer = Fix::new("Move to a newer ROCm, whose Clang knows this C++ library.");
    if environment.platform == Some(Platform::Windows) {
        return vec![Fix::new(OLDER_MSVC), newer];
    }
    let older = setup.gcc_installs.iter().skip(1).filter(|gcc| gcc.has_cxx_headers).take(MOST_COMPILERS);
    let mut fixes: Vec<Fix> = older.filter_map(|gcc| use_gcc_install(environment, &setup, clue, gcc)).collect();
    if fixes.is_empty() {
        fixes.push(Fix::new(
            "Install an older GCC with its C++ library, and name its folder under lib/gcc in --gcc-install-dir \
             (Clang 16 and later).",
        ));
    }
    let unchecked = name.filter(|name| name.starts_with("__glibcxx_assert")).map(|_| {
        let flags = ["-U_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_NO_ASSERTIONS"];
        let language = if toolkits::is_hip_language(environment, clue) { Language::Hip } else { Language::Cxx };
        Fix::workaround("Turn libstdc++'s assertions off, which device code cannot call; host code loses them too.")
            .by(Remedy::compile_flags(Some(language), flags))
    });
    fixes.into_iter().chain([newer]).chain(unchecked).collect()
}
