//! The sentences in which authors of build scripts say what is wrong. No list of them can be complete,
//! so they are read by their shape, and only inside a message that is known to be an error.

mod absence;
mod bounds;
pub mod topics;
mod version;

pub use absence::in_python;
pub use version::is_versioned;

use super::configure::options;
use crate::line::Line;
use crate::window::Window;
use crate::{Event, PlatformProblem, SourceKind, TargetProblem};

/// Words that are never the name of what a sentence is about.
const FILLER: &str = "* a about above an and any appropriate are as assembler at available be been binary build \
    building but by cannot check cmake's command compatible compile compiler compiling configure correct could \
    current currently default dependencies dependency detected dev devel development directory does either \
    encountered environment equal error exact executable expected fatal file files first folder following for found \
    framework from functional gnu greater has have header headers higher host if in include includes install \
    installation installed interpreter is it its later least less lib libraries library libs linker location lower \
    make mandatory minimum mismatch missing module modules more must necessary need needed needs neither newer no not \
    of old older on one only option or order our package packages path please prerequisite problem program proper \
    recent release requested require required requires root runtime shared so some sorry specified static suitable \
    support supported sure system target than that the them then these this those threaded to too tool toolkit tools \
    unable unsupported usable use used using utility valid variable version versions was we were which will with \
    working you your";

const CPUS: &[&str] = &[
    "aarch64",
    "arm64",
    "armv7l",
    "armhf",
    "i386",
    "i686",
    "loongarch64",
    "mips64",
    "ppc64",
    "ppc64le",
    "riscv",
    "riscv64",
    "s390x",
    "sparc64",
    "x86_64",
];

wordings!(static OTHERS: Event = |m| {
    "submodule"
        => Event::SourceNotFound {
            path: m.line.words().find(|word| is_folder(word)).unwrap_or("a submodule").to_owned(),
            kind: SourceKind::Project,
        },
    "unsupported" | "not supported" | "not support" | "invalid" | "unknown" | "only support" | "requires" | "required"
        | "no supported" => gpu_target(m.line),
    "^{} is not supported" | "not support {}" | "unsupported platform: {}" | "unsupported os: {}"
        | "unsupported operating system: {}" => other_system(m.get(0), m.line),
    "only supports linux" | "only linux is supported" | "only supported on linux"
        => Event::PlatformUnsupported { platform: None, problem: PlatformProblem::OtherSystem },
    "unsupported" | "not supported" | "not yet supported" | "unknown" | "unrecogni" | "no support" | "not ported"
        | "please port" | "no target arch" | "not implemented for" => platform(m.line),
});

pub fn read(message: &Line, window: &Window) -> Option<Event> {
    (OTHERS.read(message, window).or_else(|| options::read_sentence(message)))
        .or_else(|| version::SHAPES.read(message, window))
        .or_else(|| absence::SHAPES.read(message, window))
}

fn is_folder(word: &str) -> bool {
    word.contains('/') && !word.ends_with("/git")
}

fn is_telling(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_alphabetic())
        && !word.starts_with(|c: char| c.is_ascii_digit() || "-#[".contains(c))
        && !FILLER.as_bytes().split(|byte| *byte == b' ').any(|filler| filler.eq_ignore_ascii_case(word.as_bytes()))
}

fn gpu_target(message: &Line) -> Option<Event> {
    let is_target = |word: &&str| {
        let number = ["gfx", "sm_", "compute_"].iter().find_map(|start| word.strip_prefix(start));
        number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
    };
    let target = message.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').find(is_target);
    let is_about_targets = message.has_any(&[
        "compute capabilit",
        "device capability",
        "gpu arch",
        "gpus or newer",
        "cuda arch",
        "gpu target",
    ]);
    let is_unset = target.is_none() && message.has_any(&[" none ", "not set", "be set", "be defined"]);
    let is_about_more = message.has_any(&["not found", "invalid choice"]);
    ((target.is_some() || is_about_targets) && !is_about_more).then(|| Event::GpuTargetRejected {
        target: target.map(str::to_owned),
        reason: if is_unset { TargetProblem::NoneGiven } else { TargetProblem::UnsupportedByCode },
    })
}

fn other_system(name: &str, message: &Line) -> Option<Event> {
    let system = match name.to_ascii_lowercase().as_str() {
        "windows" | "win32" => "Windows",
        "macos" | "darwin" => "macOS",
        _ => return None,
    };
    // With a number, it is one release of the system that is refused.
    let is_whole = !message.after(&name.to_ascii_lowercase())?.starts_with(|c: char| c.is_ascii_digit());
    is_whole
        .then(|| Event::PlatformUnsupported { platform: Some(system.into()), problem: PlatformProblem::OtherSystem })
}

/// A refusal of the CPU or the operating system as a whole, not of one of its features.
fn platform(message: &Line) -> Option<Event> {
    const REFUSALS: [&str; 5] = ["port", "unknown", "unrecogni", "no target arch", "not implemented"];
    const NOUNS: &[&str] = &["architecture", "arch", "cpu", "processor", "platform", "os"];
    const OTHER_SUBJECTS: &[&str] = &[
        "gpu",
        "cuda",
        "hip",
        "opencl",
        "model",
        "forcausallm",
        "forconditionalgeneration",
        "instruction",
        "feature",
        "sse",
        "avx",
        "neon",
        " on this",
        "option",
        // NVIDIA's HPC compilers, of a -tp or -march.
        "-error-",
    ];
    // A path or a toolchain's name holds a CPU whatever has failed, and a triple may say "unknown".
    let is_incidental = |word: &&str| word.contains('/') || word.contains("-unknown-");
    let prose = message.lower.split(' ').filter(|word| !is_incidental(word)).collect::<Vec<_>>().join(" ");
    let is_refusal = REFUSALS.iter().any(|refusal| prose.contains(refusal));
    let mut words = prose.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let cpu = words.clone().find(|word| CPUS.contains(word));
    let is_about_it = cpu.is_some() || words.any(|word| NOUNS.contains(&word)) || message.has("operating system");
    (is_refusal && is_about_it && !message.has_any(OTHER_SUBJECTS))
        .then(|| Event::PlatformUnsupported { platform: cpu.map(str::to_owned), problem: PlatformProblem::NotPorted })
}
