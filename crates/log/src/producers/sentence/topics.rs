//! The last resort for an error in unknown words: what its vocabulary says that it is about.

use crate::line::{Line, first_quoted, without_folders};
use crate::producers::compiler::driver::crashed;
use crate::producers::runtime::gpu::{gfx, vendor_in};
use crate::{DownloadProblem, DriverSign, Event, NoGpuSign, SourceKind, Symbol, Unreadable, Vendor, path};

const ABSENT: &str = "not found|no such|not exist|n't exist|missing|not find|n't find|unable to find|\
    failed to find|not locate|not be found|not installed";
const UNFIT: &str = "mismatch|incompatible|not compatible|unsupported|not supported|not support|n't support|\
    not match|n't match|too old|invalid";
const FAILED: &str = "fail|unable|cannot|can't|could not|couldn't|timed out|error while|error during";
const GPU: &str = "gpu|cuda| hip |(hip)|[hip]| hip_|hipget|hipinit|rocm|hsa|nvidia|nvml|opencl|sycl|vulkan|kfd";

/// A topic fits when the message has a word from each of its lists.
struct Topic {
    lists: &'static [&'static str],
    event: fn(&Line) -> Option<Event>,
}

const TOPICS: &[Topic] = &[
    Topic {
        lists: &[
            "symbol|global|function",
            "multiply defined|already defined|duplicate|defined more than once|multiple def",
        ],
        event: duplicate,
    },
    Topic {
        lists: &["bitcode|lto |llvm ir|ptx ", "version|invalid|malformed|incompatible"],
        event: |line| {
            Some(Event::UnreadableObject {
                file: file_in(line),
                reason: Unreadable::Version { producer: None, reader: None },
            })
        },
    },
    Topic {
        lists: &[
            "code object|code_object|fatbin|fat binary|kernel image|device image|device code|cubin|hsaco|tensile| isa ",
            " no |not |n't |missing|invalid|incompat|mismatch|unsupp|load|unable",
        ],
        // These work while the code is built.
        event: |line| {
            no_kernels(line).filter(|_| !line.has_any(&["fatbinary", "nvlink", "ccache", "bundler", "--gpu-targets"]))
        },
    },
    Topic { lists: &["gfx1|gfx8|gfx9", UNFIT], event: |line| no_kernels(line).filter(|_| !line.has("invalid choice")) },
    Topic {
        lists: &["driver", GPU, "version|update|upgrade|too old|mismatch|newer"],
        event: |line| {
            Some(Event::DriverMismatch { vendor: vendor_in(line).unwrap_or(Vendor::Nvidia), sign: DriverSign::TooOld })
        },
    },
    Topic {
        lists: &[
            GPU,
            "built|compiled|build",
            "ed without|lt without|not built|not compiled|not enabled|cpu-only|cpu only",
        ],
        event: |_| Some(Event::WrongBackend { package: None, wanted: None }),
    },
    Topic { lists: &["opencl|clget", "platform"], event: |_| Some(Event::NoOpenClPlatform) },
    Topic {
        lists: &[GPU, "detection|autodetect|auto-detect|detect the arch|determine the gpu", FAILED],
        event: |_| Some(Event::GpuDetectionFailed { detector: "its GPU detection".into() }),
    },
    Topic {
        lists: &[
            GPU,
            "device| gpu | gpus|agent|driver",
            " no |not found|not available|unavailable|not detect|enumerat| count |devicecount|device_count",
        ],
        event: |line| no_gpu(line).filter(|_| counts_none(line)),
    },
    Topic {
        lists: &[GPU, "init(|init |init:|initialize |initialize:|initializing|initialization|initialis"],
        event: |line| no_gpu(line).filter(|_| starts_the_runtime(line)),
    },
    Topic {
        lists: &["blas_status|dnn_status|miopenstatus|sparse_status|fft_", "arch_mismatch|unknownerror"],
        event: no_kernels,
    },
    Topic {
        lists: &["blas_status|dnn_status|solver_status|sparse_status", "alloc_failed|not_initialized"],
        event: |_| Some(Event::GpuOutOfMemory),
    },
    Topic {
        lists: &["blas_status|dnn_status|miopenstatus|solver_status|sparse_status"],
        event: |_| Some(Event::GpuFault { kind: "a library's error".into() }),
    },
    Topic {
        lists: &[
            GPU,
            " fault | fault:| fault.| faulted|segfault|_fault| hang | hung|launch fail|execution_failed|illegal",
        ],
        event: |_| Some(Event::GpuFault { kind: "an exception".into() }),
    },
    Topic {
        lists: &["download| clone | cloning ", FAILED],
        // In capitals it is part of an option's name.
        event: |line| (!line.shows("DOWNLOAD_")).then(|| download(line)),
    },
    Topic {
        lists: &["fetch|retriev|connect|proxy|network", FAILED],
        event: |line| line.has("://").then(|| download(line)),
    },
    Topic {
        lists: &["checksum|sha256|sha512|md5", "mismatch|not match|n't match|wrong|differ|expected"],
        event: |line| Some(Event::DownloadFailed { source: file_in(line), reason: DownloadProblem::Checksum }),
    },
    Topic {
        lists: &[
            "memory",
            "out of m|out of gpu|out of device|out of host|out of shared|out of video|not enough|\
            insufficient|cannot allocate|unable to allocate|failed to allocate",
        ],
        event: |line| {
            let is_on_gpu = line.has_any(&["gpu", "device memory", "vram", "cuda", "hipmalloc", "rocm"]);
            Some(if is_on_gpu { Event::GpuOutOfMemory } else { Event::OutOfMemory { program: None } })
        },
    },
    Topic {
        lists: &[" disk |free space", " full |not enough|insufficient|out of"],
        event: |_| Some(Event::DiskFull { path: None }),
    },
    Topic {
        lists: &["not writable|not writeable|access denied|must be root|not executable"],
        event: |line| Some(Event::PermissionDenied { path: file_in(line) }),
    },
    Topic {
        lists: &["load|dlopen", FAILED],
        event: |line| {
            line.words().find(|word| path::is_shared_library(word)).map(|library| Event::SharedLibraryNotFound {
                library: library.to_owned(),
                program: None,
                or_dependency: true,
            })
        },
    },
    Topic {
        lists: &[
            "option|flag|switch|argument",
            "unknown|unrecogni|unsupported|invalid|illegal|not supported|not allowed|bad ",
        ],
        event: flag,
    },
    Topic {
        lists: &["enoent|cannot find the file specified|cannot find the path specified"],
        event: |line| {
            let path = file_in(line).filter(|_| !line.has("spawn"))?;
            Some(Event::SourceNotFound { path, kind: SourceKind::File })
        },
    },
    Topic {
        lists: &["ptxas", "number of parameters|known instruction|unknown symbol|parsing error|unknown modifier"],
        event: |_| {
            Some(Event::UnreadableObject {
                file: None,
                reason: Unreadable::Version { producer: None, reader: Some("ptxas".into()) },
            })
        },
    },
    Topic {
        lists: &[
            "architecture|machine type|elf class|32-bit|64-bit",
            "wrong|mismatch|incompatible|not match|n't match",
        ],
        event: |line| Some(Event::WrongArchitecture { file: file_in(line), found: None, wanted: None }),
    },
    Topic {
        lists: &[" open| read| stat | copy| access| file| director", ABSENT],
        event: |line| Some(Event::SourceNotFound { path: file_in(line)?, kind: SourceKind::File }),
    },
    Topic { lists: &["llvm error|unreachable executed"], event: |line| Some(crashed(None, line)) },
];

pub fn read(message: &Line) -> Option<Event> {
    let said = Line::of_text(format!(" {} ", without_folders(&message.lower)), message.number);
    said.prepare();
    let fits = |topic: &&Topic| topic.lists.iter().all(|list| said.has_one_of(list));
    TOPICS.iter().filter(fits).find_map(|topic| (topic.event)(message))
}

/// For a check that is made while configuring or compiling, when no kernel has run.
pub fn read_in_build(message: &Line) -> Option<Event> {
    use Event::*;
    read(message).filter(|event| !matches!(event, GpuCodeMissing { .. } | GpuFault { .. }))
}

fn file_in(line: &Line) -> Option<String> {
    let is_file = |word: &&str| {
        !word.contains("://")
            && (word.contains(['/', '\\']) || path::is_library(word) || path::is_source(word) || path::is_header(word))
    };
    // Only its quotation marks keep a path with spaces whole.
    let quoted = first_quoted(&line.text).filter(|text| path::is_absolute(text));
    quoted.or_else(|| line.words().rfind(is_file)).map(str::to_owned)
}

fn flag_in(line: &Line) -> Option<String> {
    let is_flag = |word: &&str| word.starts_with('-') && word.contains(|c: char| c.is_ascii_alphabetic());
    line.words().find(is_flag).map(str::to_owned)
}

fn flag(line: &Line) -> Option<Event> {
    let flag = flag_in(line).or_else(|| Some(format!("-{}", line.after("option -- ")?.trim_matches('\''))))?;
    let speaker = line
        .text
        .split_once(": ")
        .map(|(who, _)| path::file_name(who))
        .filter(|who| !who.contains(' ') && !who.to_lowercase().contains("error"));
    Some(Event::FlagRejected { flag, tool: Some(speaker?.to_owned()) })
}

fn duplicate(line: &Line) -> Option<Event> {
    let symbol = Symbol { name: first_quoted(&line.text)?.to_owned(), ..Symbol::default() };
    Some(Event::DuplicateSymbol { symbol, objects: Vec::new(), sections: Vec::new() })
}

fn no_gpu(line: &Line) -> Option<Event> {
    let is_about_more =
        line.has_any(&["no such file", " graph ", " the model", " operator", " kernel for", " kernel is", " tensor "])
            || line.has(" library")
            || line.has_any(&["backend selected", "backend enabled", "backend specified"]);
    (!is_about_more).then(|| Event::NoGpu { vendor: vendor_in(line), sign: NoGpuSign::NoneCounted })
}

fn is_device_or_runtime(word: &str) -> bool {
    const NAMES: [&str; 17] = [
        "gpu", "cuda", "hip", "rocm", "hsa", "amd", "nvidia", "nvml", "opencl", "sycl", "vulkan", "kfd", "device",
        "agent", "driver", "runtime", "backend",
    ];
    !word.ends_with("error") && word.split(['_', '-', '.', '/']).any(|part| NAMES.iter().any(|it| part.starts_with(it)))
}

fn words_of(line: &Line) -> Vec<&str> {
    line.lower.split([' ', ':', ',', '(', ')', '\'']).filter(|word| !word.is_empty()).collect()
}

/// Where "no" is all that says so, it must be said of a device.
fn counts_none(line: &Line) -> bool {
    const REACH: usize = 4;
    let words = words_of(line);
    let denies_one = |after: &[&str]| {
        let subject = after.iter().take(REACH).take_while(|word| !["for", "on", "in", "to"].contains(word));
        subject.copied().any(is_device_or_runtime)
    };
    let mut denials = words.split(|word| *word == "no").skip(1).peekable();
    denials.peek().is_none() || denials.any(denies_one)
}

/// Whether it is the runtime or a device that does not start, and not something that uses one.
fn starts_the_runtime(line: &Line) -> bool {
    const BETWEEN: [&str; 12] =
        ["the", "a", "of", "to", "be", "not", "could", "cannot", "unable", "failed", "error", "during"];
    const USERS: [&str; 5] = ["extension", "kernel", "kernels", "plugin", "stream"];
    let mut words = words_of(line);
    words.retain(|word| !BETWEEN.contains(word));
    let is_named = |at: usize| words.get(at).is_some_and(|word| is_device_or_runtime(word));
    // A word in brackets is the function that logs.
    (0..words.len()).filter(|&at| words[at].contains("init") && !words[at].starts_with('[')).any(|at| {
        let is_its_user = words.get(at + 2).is_some_and(|word| USERS.contains(word));
        is_named(at) || words[at] == "cuinit" || at > 0 && is_named(at - 1) || is_named(at + 1) && !is_its_user
    })
}

fn no_kernels(line: &Line) -> Option<Event> {
    Some(Event::GpuCodeMissing { target: gfx(line), library: None, available: Vec::new() })
}

fn download(line: &Line) -> Event {
    let source = line.words().find(|word| word.contains("://")).or_else(|| first_quoted(&line.text)).map(str::to_owned);
    Event::DownloadFailed { source, reason: DownloadProblem::Unknown }
}
