mod predict;

use buildwhy_model::command::tool_name;
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{
    CauseId, Change, Clue, Environment, Event, Finding, Fix, Flags, Garbling, Remedy, Versioned, Wrapper, path,
};
pub(crate) use predict::{by_driver, predict};

use super::MAX_QUESTIONS;
use super::origin::{Origin, What};
use crate::Case;
use crate::causes::Cause;
use crate::causes::device::claims_compiler;

pub const CAUSE: Cause = Cause {
    explanation: "The compiler, assembler or linker does not know one of its flags. The flag is misspelt, or meant for \
        another tool, another processor or a newer release, and often arrives through CFLAGS, CXXFLAGS or \
        LDFLAGS. Correct it, give it only to the tools that take it, or use the tool it was meant for.",
    diagnose,
};

/// Flags that only choose messages or tune the optimiser, by their start. Without any other, a program may mean
/// something else, or be less protected.
const HARMLESS: &[&str] = &[
    "-W",
    "-Qunused-",
    "-pipe",
    "-fdiagnostics-",
    "-fcolor-diagnostics",
    "-fno-color-diagnostics",
    "-fansi-escape-",
    "-ferror-limit",
    "-fmax-errors",
    "-fmessage-length",
    "-fmacro-backtrace-",
    "-ftemplate-backtrace-",
    "-ftime-",
    "-fcaret-diagnostics",
    "-fanalyzer",
    "-fopt-info",
    "-mtune",
    "-m386",
    "-m486",
    "-mpentium",
    "-maccumulate-outgoing-args",
    "-falign-",
    "-malign-loops",
    "-malign-jumps",
    "-malign-functions",
    "-fipa-",
    "-ftree-",
    "-fgraphite",
    "-floop-",
    "-fgcse",
    "-fsched",
    "-finline-",
    "-fexpensive-optimizations",
    "-fforce-addr",
    "-fforce-mem",
    "-fstrength-reduce",
    "-frerun-",
    "-frename-registers",
    "-fweb",
    "-ftracer",
    "-fpeel-loops",
    "-funswitch-loops",
    "-funroll-",
    "-fprefetch-",
    "-fivopts",
    "-fmodulo-sched",
    "-fconserve-",
    "-fvar-tracking",
    "-fno-var-tracking",
    "-fdevirtualize",
    "-fvect-cost-model",
    "-fno-tree-",
    "-fno-ipa-",
];
/// How argparse, clap and optparse refuse an option.
const OF_COMMAND_LINES: &[&str] = &["unrecognized arguments: ", "unexpected argument ", "no such option: "];
const HANDED_ON: &[&str] = &["-Wl,", "-Wa,", "-Wp,"];
const FOR_HIP: &[&str] =
    &["--offload-arch", "--hip-", "--rocm-", "-amdgpu", "--amdgpu", "-mllvm", "-fgpu-rdc", "--cuda-gpu-arch", "-xhip"];
const FOR_CPU: &[&str] =
    &["-march", "-mcpu", "-mtune", "-mavx", "-msse", "-mfpu", "-mf16c", "-mfma", "-mamx", "-m32", "-m64"];
const FOR_NVCC: &[&str] = &["-gencode", "--generate-code", "-Xcompiler", "-Xptxas", "-Xcudafe", "--expt-", "-ccbin"];
/// The first GCC that takes a C++ standard by its final name.
const FIRST_GCC_WITH: &[(&str, &str)] =
    &[("++11", "4.7"), ("++14", "4.9"), ("++17", "5"), ("++20", "10"), ("++23", "11")];
/// A slip of the pen changes at most one letter in this many.
const LETTERS_PER_SLIP: usize = 6;

struct Refusal<'a> {
    flag: &'a str,
    /// What was meant, by the compiler's word.
    spelling: Option<&'a str>,
    origin: Option<Origin>,
}

impl<'a> Refusal<'a> {
    fn new(flag: &'a str, offered: Option<&'a str>, origin: Option<Origin>) -> Self {
        let digits = |word: &str| word.matches(|c: char| c.is_ascii_digit()).collect::<String>();
        let is_slip = |offered: &&str| {
            strsim::damerau_levenshtein(flag, offered) <= flag.len().div_ceil(LETTERS_PER_SLIP)
                && digits(flag) == digits(offered)
                && !flag.starts_with("-std")
                && !starts_with_any(flag, FOR_NVCC)
                // One letter makes another flag of a short one.
                && offered.len() > "-Wl".len()
        };
        Self { flag, spelling: offered.filter(is_slip), origin }
    }

    /// The word of the command that holds the flag, as `-Wl,--flag`.
    fn word(&self) -> &str {
        self.origin.as_ref().and_then(|origin| origin.word.as_deref()).unwrap_or(self.flag)
    }
}

fn starts_with_any(flag: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| flag.starts_with(start))
}

/// The flag, the spelling that the tool offers, and the tool.
fn rejection<'a>(clue: Clue<'a>) -> Option<(&'a str, Option<&'a str>, Option<&'a str>)> {
    match clue.event {
        Event::FlagRejected { flag, tool } => Some((flag, None, tool.as_deref())),
        Event::FlagMisspelt { flag, spelling, tool } => Some((flag, Some(spelling), tool.as_deref())),
        _ => None,
    }
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let clues: Vec<Clue> =
        case.clues().filter(|clue| rejection(*clue).is_some() && !claims_compiler(case, *clue)).collect();
    let Some((first, (.., tool))) = clues.first().and_then(|clue| Some((*clue, rejection(*clue)?))) else {
        return Vec::new();
    };
    let is_for_a_program = OF_COMMAND_LINES.iter().any(|words| first.entry.quote.contains(words));
    let unnamed = if is_for_a_program { "The program" } else { "The compiler" };
    let tool = tool.or_else(|| first.command().map(|command| command.program())).unwrap_or(unnamed);
    let is_for_a_program = is_for_a_program || path::has_extension(tool, &["py", "sh"]);
    let mut refusals: Vec<Refusal> = Vec::new();
    for (clue, (flag, offered, _)) in clues.iter().filter_map(|clue| Some((*clue, rejection(*clue)?))) {
        if refusals.len() < MAX_QUESTIONS && refusals.iter().all(|known| known.flag != flag) {
            refusals.push(Refusal::new(flag, offered, Origin::of(case, clue, What::Flag(flag.to_owned()))));
        }
    }
    // The value of a flag that the compiler does not know is left over as a word of its own.
    let left_over = case
        .beside(first)
        .filter(|other| matches!(other.event, Event::CommandGarbled { sign: Garbling::SplitPath, .. }));
    let finding = match is_for_a_program && case.environment().invocation.is_none() {
        true => of_program(tool, &refusals),
        false if first.entry.quote.contains("for target 'amdgcn") => only_for_host(refusals[0].flag),
        false => run_together(&refusals[0]).unwrap_or_else(|| word(tool, &refusals, case.environment())),
    };
    vec![finding.explaining(clues.iter().copied()).causing(left_over)]
}

/// Good flags that reach the compiler as one word. With the build files at hand, they get a patch elsewhere.
fn run_together(refusal: &Refusal) -> Option<Finding> {
    const STARTS: &[&str] = &["-O", "-W", "-D", "-I", "-L", "-std=", "-march=", "-pthread", "-fPIC", "-fopenmp"];
    let flag = Some(refusal.flag).filter(|flag| flag.starts_with('-') && refusal.origin.is_none())?;
    let (summary, fix) = if flag.contains(" -") || flag.contains(";-") {
        let fix = "Write them as separate words, without the quotes. In CMake, add_compile_options takes a list, and \
                   CMAKE_<LANG>_FLAGS one string with spaces.";
        (format!("Several flags are quoted as one word: {flag}."), fix.to_owned())
    } else {
        let at = STARTS.iter().filter_map(|start| flag[1..].find(start)).min()? + 1;
        let (first, second) = flag.split_at(at);
        (first.len() > 1 && !first.ends_with([',', '=', '-'])).then_some(())?;
        (
            format!("{flag} is two flags that lost the space between them."),
            format!("Write {first} {second}: put a space before what is appended to the flags."),
        )
    };
    let fix = Fix::new(fix).by(Remedy::BuildEdit { change: None });
    Some(Finding::likely(CauseId::MalformedCommand, summary).culprit(flag).fix(fix))
}

/// A HIP compiler passes each flag to the compiles for the CPU and for the GPUs.
fn only_for_host(flag: &str) -> Finding {
    let summary = format!("{flag} is for the CPU, and reaches the compile for AMD's GPUs too.");
    let fix = format!("Write `-Xarch_host {flag}` in the flags of the HIP sources, or take {flag} out of them.");
    let fix = Fix::new(fix).by(Remedy::BuildEdit { change: None });
    Finding::likely(CauseId::UnsupportedFlag, summary).culprit(flag).fix(fix)
}

/// No build file or CFLAGS has the options of a program that compiles nothing.
fn of_program(tool: &str, refusals: &[Refusal]) -> Finding {
    let flags = listed(refusals.iter().map(|refusal| refusal.flag));
    let fix = format!(
        "Take {flags} out of the command, or write what --help now lists for it. If a script passes it, use the \
         releases of the programs that the script was written for, mostly newer ones, or update the script."
    );
    Finding::likely(CauseId::UnsupportedFlag, format!("{tool} does not know {flags}, at least in this release."))
        .culprits([refusals[0].flag, tool])
        .fix(Fix::new(fix))
}

fn word(tool: &str, refusals: &[Refusal], environment: &Environment) -> Finding {
    let flags: Vec<&str> = refusals.iter().map(|refusal| refusal.flag).collect();
    let first = &refusals[0];
    let summary = match first.spelling {
        Some(spelling) => format!("{tool} does not know {}, which is a misspelling of {spelling}.", first.flag),
        None => format!("{tool} does not know {}, which is meant for another tool or release.", listed(&flags)),
    };
    let mut fixes = Vec::from_iter(other_tool(tool, &flags).filter(|_| first.spelling.is_none()));
    if tool.contains("lld") && first.flag.starts_with("--lto-") && first.origin.is_none() {
        let fix =
            "Clang writes that flag itself, for the lld of its own release: install that lld, and have it found first.";
        fixes.insert(0, Fix::new(fix));
    }
    if environment.under(Wrapper::KernelModule) {
        let kernels = "The flags are the kernel's: build the module with the compiler that built it, which \
            /proc/version names. Install that one, and give it as CC, or make it the default gcc.";
        fixes.insert(0, Fix::new(kernels));
    }
    let mut edits = changes(refusals, environment);
    if fixes.is_empty() && first.spelling.is_none() && first.origin.is_none() && environment.invocation.is_none() {
        edits[0].summary += " If a released project passes it, that expects newer tools, or the other of GCC and \
            Clang: take those for all languages, in an empty build folder.";
    }
    // Where nothing is lost and the place is known, that is the quickest way on.
    let position = if first.origin.is_some() && edits.iter().all(|fix| !fix.workaround) { 0 } else { fixes.len() };
    fixes.splice(position..position, edits);
    let finding = Finding::likely(CauseId::UnsupportedFlag, summary)
        .culprits(flags.iter().take(MAX_QUESTIONS - 1).copied().chain([tool]))
        .fixes(fixes);
    first.origin.iter().fold(finding, |finding, origin| origin.prove(finding, ""))
}

/// Respells or drops the flags: in the build files, in the option that holds them, or in the user's own command.
fn changes(refusals: &[Refusal], environment: &Environment) -> Vec<Fix> {
    let is_lost = |refusal: &Refusal| {
        let is_harmless = starts_with_any(refusal.word(), HARMLESS) && !starts_with_any(refusal.word(), HANDED_ON);
        refusal.spelling.is_none() && !is_harmless
    };
    let action = |refusal: &Refusal| match refusal.spelling {
        Some(spelling) => format!("spell {} as {spelling}", refusal.flag),
        None => format!("remove {}", refusal.word()),
    };
    let actions = listed(refusals.iter().map(action));
    let lost = listed(refusals.iter().filter(|refusal| is_lost(refusal)).map(|refusal| refusal.flag));
    let fix = |place: &str| match lost.is_empty() {
        true => Fix::new(format!("In {place}, {actions}.")),
        false => Fix::workaround(format!("In {place}, {actions}; the program then goes without what {lost} asks for.")),
    };
    let origin = refusals[0].origin.as_ref();
    let place = origin.and_then(Origin::source);
    let unknown = match environment.invocation {
        Some(_) => "the build files",
        None => "the build files, or in CFLAGS, CXXFLAGS or LDFLAGS if they have it",
    };
    let mut edit = fix(place.as_deref().unwrap_or(unknown));
    edit = refusals.iter().filter_map(build_edit).fold(edit, Fix::by);
    if edit.change().is_none() {
        edit = edit.by(Remedy::BuildEdit { change: None });
    }
    let respelt = |item: &str| match refusals.iter().find(|refusal| refusal.word() == item) {
        Some(refusal) => refusal.spelling.map(str::to_owned),
        None => Some(item.to_owned()),
    };
    let option = origin.and_then(|origin| origin.option_with(respelt)).map(|option| fix("that option").by(option));
    let own = is_users_own(refusals[0].word(), environment);
    let from_outside = (own != Some(false)).then(|| {
        let compile = distinct(refusals.iter().filter_map(|refusal| refusal.spelling.map(str::to_owned)));
        let remove = refusals.iter().map(|refusal| refusal.word().to_owned()).collect();
        fix("the command, or CFLAGS, CXXFLAGS or LDFLAGS").by(Flags { compile, remove, ..Flags::default() })
    });
    match own {
        Some(true) if place.is_none() => from_outside.into_iter().chain([edit]).collect(),
        _ => [edit].into_iter().chain(option).chain(from_outside).collect(),
    }
}

fn build_edit(refusal: &Refusal) -> Option<Change> {
    let (output, old) = (refusal.origin.as_ref()?.output.clone(), refusal.word().to_owned());
    Some(match refusal.spelling {
        Some(spelling) => Change::ReplaceFlag { output, new: old.replace(refusal.flag, spelling), old },
        None => Change::DropFlag { output, flag: old },
    })
}

/// Whether the failed command or its variables have the flag; unknown for a saved log.
fn is_users_own(flag: &str, environment: &Environment) -> Option<bool> {
    let invocation = environment.invocation.as_ref()?;
    Some(invocation.words.iter().chain(invocation.variables.values()).any(|text| text.contains(flag)))
}

/// The tool that the flags are meant for.
fn other_tool(tool: &str, flags: &[&str]) -> Option<Fix> {
    let (flag, kind) = (flags[0], tool_name(tool).unwrap_or(tool));
    let any_starts = |starts: &[&str]| flags.iter().any(|flag| starts_with_any(flag, starts));
    let edit = |summary: String| Fix::new(summary).by(Remedy::BuildEdit { change: None });
    Some(match kind {
        _ if any_starts(FOR_HIP) && !kind.contains("clang") && kind != "hipcc" => edit(
            "These are flags of ROCm's clang. Link hip::host, not hip::device, to targets that another compiler \
             builds, or compile them with amdclang++ or hipcc."
                .to_owned(),
        ),
        _ if any_starts(FOR_NVCC) && kind != "nvcc" => edit(
            "These are nvcc's flags. If this file is CUDA, have nvcc compile it; if not, give them only to CUDA \
             sources (in CMake, with `$<COMPILE_LANGUAGE:CUDA>`), and keep them out of CFLAGS and CXXFLAGS."
                .to_owned(),
        ),
        "nvcc" if flag.starts_with("-std=gnu++") => {
            edit(format!("Give nvcc {}: it has no GNU dialects.", flag.replace("gnu", "c")))
        }
        "nvcc" if flag.starts_with("-std") && !starts_with_any(flag, &["-std=c++1", "-std=c++2"]) => {
            edit(format!("Give {flag} only to the C or C++ sources that need it, and keep it out of nvcc's flags."))
        }
        "nvcc" if flag.starts_with("-std") && flag > "-std=c++20" => {
            edit("Compile the CUDA sources with -std=c++20, the latest that CUDA 12 takes.".to_owned())
        }
        "nvcc" if any_starts(&["-std"]) => {
            let release = if flag.ends_with("17") { "11" } else { "12" };
            Fix::new("Use a newer CUDA toolkit (C++17 needs 11, C++20 needs 12); check which nvcc comes first on PATH.")
                .by(Remedy::Version { name: "cuda".into(), constraint: format!(">={release}"), of: Versioned::System })
        }
        // nvcc splits what it hands on at each comma.
        "nvcc" if flag.starts_with("-Wl,") => edit(format!("Write it as -Xlinker={}.", &flag["-Wl,".len()..])),
        "cl" if any_starts(&["/W", "/f", "-W", "-f"]) => edit(
            "The build passes GCC's flags to MSVC. Build with MinGW or Clang, take a release that supports MSVC, or \
             give those flags only to other compilers."
                .to_owned(),
        ),
        "nvcc" if any_starts(&["-f", "-W", "-m", "-pthread", "-Ofast", "/"]) => edit(format!(
            "Hand it to the host compiler with -Xcompiler={flag}. In CMake, limit it to C++ with \
             `$<$<COMPILE_LANGUAGE:CXX>:{flag}>`."
        )),
        "nvcc" => Fix::new(format!(
            "If a released project passes {flag}, it expects another CUDA toolkit, mostly a newer one: install the one \
             that it names, and see that no other nvcc comes first on PATH. Otherwise remove the flag."
        )),
        "cc1" if flag.starts_with("-std=") && flag.contains("++") => {
            edit(format!("{flag} is for C++, and this file is C: move it from CFLAGS to CXXFLAGS."))
        }
        _ if any_starts(&["-std="]) => {
            let since = FIRST_GCC_WITH.iter().find(|(standard, _)| flag.ends_with(standard));
            let since = since.map(|(_, gcc)| format!(" GCC has it from {gcc} on.")).unwrap_or_default();
            Fix::new(format!(
                "Use a newer compiler: this one predates {flag}.{since} If you have one, name it in CC and CXX, and \
                 configure in an empty folder."
            ))
        }
        "clang" | "clang++" | "cc" | "c++" if flag == "-fopenmp" => edit(
            "Apple's clang has no OpenMP of its own: install libomp and use `-Xpreprocessor -fopenmp -lomp`, or \
             build with Homebrew's llvm or gcc."
                .to_owned(),
        ),
        _ if any_starts(FOR_CPU) => Fix::new(
            "Turn off the project's native or SIMD tuning, or remove the flag. If the code needs it, and it is for \
             this machine's CPU family (`uname -m`), use a newer compiler; if for another, take a release that \
             supports yours.",
        ),
        _ => return None,
    })
}
