//! nvcc, ptxas, hipcc and clang's GPU modes, and the checks in the toolkits' headers.

use crate::line::Line;
use crate::{CodeProblem, Event, Symbol, TargetProblem, ToolkitPart, Unreadable, Vendor};

const TORCH_DETECTOR: &str = "_get_cuda_arch_flags";

rows!(pub static WORDINGS: Event = |m| {
    "invalid target id '';" | "invalid target id 'gfx000'"
        => Event::GpuTargetRejected { target: None, reason: TargetProblem::NoneGiven },
    "unsupported gpu architecture {}" | "unsupported cuda gpu architecture: {}" | "unsupported hip gpu architecture: {}"
        | "invalid target id {}" | "invalid target id: {}" | "value {} is not defined for option 'gpu-"
        | "unknown cuda arch ({})" | "unknown arch name {}"
        | "unsupported gpu target: {}" | "error: unsupported amdgpu target {}" | "sm arch ({}) not found in"
        | "unknown gpu architecture {}" | "unknown cuda architecture name {}" | "unsupported .target {}"
        | "error: gpu arch {} is supported by cuda" | "invalid or unsupported offload target: {}"
        | "cannot find rocm device library for {};" | "cannot find rocm device library for {}. "
        => (m.get(0) != "ABI").then(|| refused(m)),
    "nvcc cannot target gpu arch {}" => unknown(&format!("sm_{}", m.get(0).trim_end_matches('.'))),
    "gpu archs of [{..}] is invalid" | "unsupported rocm architectures: {}" | "invalid gpu_targets: {}"
        | "unsupported cuda architecture ({})" | "unsupported cuda arch: {}" => unknown(m.get(0).trim_matches('\'')),
    "^cmake_cuda_architectures:" => refused_by_cmake(m).map(|value| unknown(&format!("compute_{value}"))),
    "language hip not recognized" => Event::FlagRejected { flag: "-x hip".into(), tool: Some("gcc".into()) },
    "with compute capability below {} are not supported" | "no supported rocm arch"
        | "none of the detected rocm architectures{..}supported" | "no supported cuda arch"
        => target(None, TargetProblem::UnsupportedByCode),
    "nvlink error   : uncompress failed" => too_new("device code compressed by a newer CUDA toolkit"),
    "cuda toolkit {..}directory {..}does not exist" | "cannot find cuda_home" | "cuda_home does not exist"
        | "could not find cuda installation" | "cuda_path is not set" => part(ToolkitPart::Root, Vendor::Nvidia),
    "unsupported code object version" | "invalid code object version" | "incompatible code object version"
        | "code object version{..}not supported" => too_new("a newer code object version"),
    // CPUs and models are refused in these words too.
    "{} is not a recognized processor" | "unsupported architecture: {}" | "unknown processor {}"
        => ["gfx", "sm_", "compute_"].iter().any(|start| m.get(0).starts_with(start)).then(|| refused(m)),
    "hip_architectures is empty" | "cuda_architectures is empty" | "cuda_architectures must be non-empty"
        | "cuda_architectures must be valid" | "failed to detect a default cuda architecture"
        | "failed to find a default hip architecture" | "error: no gpu arch specified" | "no amdgpu targets specified"
        | "pytorch_rocm_arch must be" | "gpu_targets is empty" | "amdgpu_targets is empty"
        => target(empty_setting(m.line), TargetProblem::NoneGiven),
    "requires .target {} or higher" | "not supported on .target {}" | "uses too much shared data"
        => target(m.optional(0).as_deref(), TargetProblem::UnsupportedByCode),
    "error: illegal instruction detected" | "error: instruction not supported on this gpu" | "error: invalid dpp_ctrl"
        => target(named_target(m).as_deref(), TargetProblem::UnsupportedByCode),
    "cannot determine amdgcn architecture" => detection("amdgpu-arch"),
    "cannot determine amdgpu architecture" | "cannot determine nvptx{..} architecture"
        | "cannot determine gpu architecture" | "cannot determine cuda architecture"
        | "cannot determine hip architecture" | "failed to get device count{..}offload-arch"
        => detection("--offload-arch=native"),
    "cuda_architectures is set to 'native', but no gpu" => detection("CUDA_ARCHITECTURES=native"),
    "hip_architectures is set to 'native', but no gpu" => detection("HIP_ARCHITECTURES=native"),
    "indexerror: list index out of range"
        => m.window.raw_behind().take(4).any(|raw| raw.has(TORCH_DETECTOR)).then(|| detection(TORCH_DETECTOR)),

    "cannot find rocm device library" => part(ToolkitPart::DeviceLibraries, Vendor::Amd),
    "cannot find hip runtime" => part(ToolkitPart::Runtime, Vendor::Amd),
    "does not contain the hip runtime cmake package"
        => Event::PackageNotFound { name: "hip-lang".into(), finder: crate::Finder::CMake },
    "failed to find rocm root" | "rocm_home environment variable is not set" | "rocm_path is not set"
        | "cannot find rocm installation" => part(ToolkitPart::Root, Vendor::Amd),
    "cannot find libdevice" | "can't find libdevice" | "libdevice not found" | "path to libdevice library not specified"
        => part(ToolkitPart::DeviceLibraries, Vendor::Nvidia),
    "cannot find cuda installation" | "cuda_home environment variable is not set"
        | "cuda_home is not set" | "failed to extract nvcc implicit link line"
        => part(ToolkitPart::Root, Vendor::Nvidia),

    "unsupported gnu version{..}" | "unsupported clang version{..}" | "unsupported microsoft visual studio version{..}"
        | "error stl1002{..}" | "host compiler targets unsupported os{..}"
        | "the version ({..}) of the host compiler ({..}) is not supported"
        | "is greater than the maximum required version by cuda" => host_compiler(m.line),
    "unresolved extern function {}" => Event::UndefinedDeviceSymbol {
        symbol: Symbol { name: m.own(0), ..Symbol::default() },
        vendor: Vendor::Nvidia,
    },
    "requires ptx isa .version {} or later" => newer_cuda(m.get(0)),
    // The driver calls its own assembler's input so.
    "ptxas application ptx input{..}unsupported .version"
        => Event::DriverMismatch { vendor: Vendor::Nvidia, sign: crate::DriverSign::PtxTooNew },
    "unsupported .version {}; current version is {}" => Event::UnreadableObject {
        file: None,
        reason: Unreadable::Version {
            producer: Some(format!("a compiler for PTX {}", m.get(0))),
            reader: Some(format!("ptxas for PTX {}", m.get(1))),
        },
    },
});

// Messages that come with a place in a source file.
rows!(pub static IN_SOURCE: Event = |m| {
    "unsupported gnu version" | "unsupported clang version" | "unsupported microsoft visual studio" | "stl1002"
        | "stl1001" | "libc++ is not supported on x86" => host_compiler(m.line),
    "unsupported architecture" | "unsupported gpu" | "unsupported arch" | "architecture not supported"
        | "architecture is not supported" | "not supported on this gpu" | "illegal instruction detected"
        | "invalid dpp_ctrl" | "target must match options" | "amdgcn_target directive" | "requires sm_"
        | "requires compute capability" | "only supported for sm_" | "unsupported amdgpu"
        | "need to define (only) one gpu target" => (!m.line.has("arch") || is_device_code(m))
            .then(|| target(named_target(m).as_deref(), TargetProblem::UnsupportedByCode)),
    "asm operand type size(8) does not match{..}constraint 'r'"
        | "first parameter of allocation function must be of type" => Event::WrongArchitecture {
            file: Some("The host compiler".into()),
            found: Some("32-bit x86".into()),
            wanted: Some("x64".into()),
        },
    "must define exactly one of __hip_platform"
        => Event::WrongBackend { package: Some("__HIP_PLATFORM_AMD__".into()), wanted: None },
    "invalid output constraint '=f'" | "invalid output constraint '=l'" | "invalid output constraint '=h'"
        | "invalid input constraint 'l'" | "invalid input constraint 'f'"
        => is_device_code(m).then_some(Event::InlinePtx),
    "'__builtin_amdgcn_{..}' needs target feature"
        => Event::Code(CodeProblem::Undeclared { name: format!("__builtin_amdgcn_{}", m.get(0)), header: None }),
});

fn is_device_code(found: &crate::pattern::Match) -> bool {
    let window = found.window;
    window.line().has_any(&["rocm", "/roc", "hip", "cuda", ".cu", "gpu", "gfx", "sm_"])
        || window.raw_ahead().take(30).any(|raw| raw.has("compiling for gfx"))
}

/// In the message, or in the line of assembly under it.
fn named_target(found: &crate::pattern::Match) -> Option<String> {
    let lines = [Line::of_text(found.line.lower.clone(), 0)].into_iter().chain(found.window.ahead(1));
    lines.into_iter().find_map(|line| crate::producers::runtime::gpu::gfx(&line))
}

fn empty_setting(line: &Line) -> Option<&str> {
    let implied = [("default hip", "CMAKE_HIP_ARCHITECTURES"), ("default cuda", "CMAKE_CUDA_ARCHITECTURES")];
    let named = line.words().find(|word| word.ends_with("_ARCHITECTURES"));
    named.or_else(|| implied.into_iter().find(|(words, _)| line.has(words)).map(|(_, setting)| setting))
}

fn target(name: Option<&str>, reason: TargetProblem) -> Event {
    Event::GpuTargetRejected { target: name.map(str::to_owned), reason }
}

/// The value that CMake would have put after `compute_`. It prints that in a paragraph of its own.
fn refused_by_cmake(found: &crate::pattern::Match) -> Option<String> {
    const PARAGRAPHS: usize = 6;
    let lines: Vec<_> = found.window.raw_ahead().take(PARAGRAPHS).collect();
    let verdict = lines.iter().position(|raw| raw.has("is not one of the following"))?;
    let raw = lines.get(verdict.checked_sub(2)?)?;
    // Cleaning takes a lone `8.6` for a container build's time stamp.
    let uncleaned = || String::from_utf8_lossy(raw.bytes).split_whitespace().next_back().map(str::to_owned);
    Some(raw.line().text.trim().to_owned()).filter(|value| !value.is_empty()).or_else(uncleaned)
}

/// No compiler raises an exception: that is a package's own list of AMD targets, which a newer ROCm does not lengthen.
fn refused(found: &crate::pattern::Match) -> Event {
    let is_raised = found.line.has_any(&["runtimeerror", "valueerror", "assertionerror", "notimplementederror"]);
    match found.get(0) {
        name if is_raised && name.starts_with("gfx") => target(Some(name), TargetProblem::UnsupportedByCode),
        name => unknown(name),
    }
}

fn unknown(name: &str) -> Event {
    match name.trim_start_matches("compute_") {
        // A build that could not resolve the word passes it on as a target.
        "native" => detection("-arch=native"),
        "" => target(None, TargetProblem::NoneGiven),
        _ => target(Some(name), TargetProblem::UnknownToCompiler),
    }
}

fn detection(detector: &str) -> Event {
    Event::GpuDetectionFailed { detector: detector.to_owned() }
}

fn too_new(feature: &str) -> Event {
    Event::UnreadableObject { file: None, reason: Unreadable::Feature(feature.to_owned()) }
}

/// The first toolkit that writes this version of PTX.
fn newer_cuda(ptx: &str) -> Option<Event> {
    let number = |version: &str| version.parse::<f32>().ok();
    let first = buildwhy_knowledge::cuda_releases().iter().find(|release| number(release.ptx) >= number(ptx))?;
    number(ptx).map(|_| Event::VersionRejected {
        subject: "CUDA".into(),
        found: None,
        wanted: Some(first.version.into()),
    })
}

fn part(part: ToolkitPart, vendor: Vendor) -> Event {
    Event::ToolkitPartNotFound { part, vendor }
}

fn host_compiler(line: &Line) -> Event {
    let compiler = if line.has_any(&["visual studio", "stl100", "unsupported os"]) {
        "Visual Studio"
    } else if line.has_any(&["clang", "libc++"]) {
        "clang"
    } else {
        "GCC"
    };
    let newest = line.after("later than ").and_then(|rest| rest.split(' ').next());
    Event::HostCompilerRejected { compiler: compiler.to_owned(), newest: newest.map(str::to_owned) }
}
