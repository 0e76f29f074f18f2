//! What compiler drivers say about their command line and their subprocesses.

use crate::command::tool_name;
use crate::line::{Line, first_quoted};
use crate::pattern::Match;
use crate::producers::configure::cmake::compiler_problem;
use crate::producers::translations;
use crate::{CodeProblem, Event, Garbling, SourceKind, ToolKind, path};

rows!(pub static WORDINGS: Event = |m| {
    "cannot specify {} when generating multiple output files" | "cannot specify {} with {..} with multiple files"
        | "single input file is required for a non-link phase" | "error d8036"
        => garbled(Garbling::SeveralInputs, None),
    "required when input is from standard input" => garbled(Garbling::StandardInput, None),
    "argument to {} is missing" | "missing argument to {}" | "missing filename after {}" | "missing path after {}"
        | "error d8004{..}" | "fatal{..}argument expected after {}"
        => garbled(Garbling::MissingArgument, first_quoted(&m.line.text)),
    "error: no such sysroot directory: '-{..}" => garbled(Garbling::MissingArgument, Some("-isysroot")),
    // The flag that it took for the folder leaves its own value behind as an input.
    "error: no such file or directory: {}"
        => m.window.ahead(1).any(|next| next.has("no such sysroot directory: '-"))
            .then(|| garbled(Garbling::MissingArgument, Some("-isysroot"))),
    "error: macro name{..}" | "error: no macro name given" => garbled(Garbling::MissingArgument, Some("-D")),
    "error: no input files" | "fatal   : no input files specified" | "error d8003" => garbled(Garbling::NoInput, None),
    "cannot open output file :" | "error: cannot open output file  " => garbled(Garbling::MissingArgument, Some("-o")),
    "error: {}: linker input file unused because linking not done" | "error: language {} not recognized"
        | "error: language not recognized: {}" => garbled(Garbling::Unexpanded, Some(m.get(0))),
    "fatal   : don't know what to do with ''" => garbled(Garbling::MissingArgument, None),
    "fatal   : don't know what to do with {}" => garbled(Garbling::Unexpanded, Some(m.get(0))),
    // A shell falls back to reading a program that the kernel cannot run as a script.
    "^{}: 1: {..}syntax error: {..}unexpected" => run_as_script(m.get(0)),
    "syntax error: '(' unexpected" | "syntax error near unexpected token '('" | "error: {..}bad $-escape"
        => garbled(Garbling::Unexpanded, None),

    "unrecognized command-line option {}" | "unrecognized command line option {}" | "unknown argument: {}"
        | "unknown argument {}" | "unsupported option {}" | "unknown option: {}" | "unknown options: {}"
        | "unknown option {}" | "unrecognized option {}" | "unrecognized option: {}" | "unrecognised option {}"
        | "{}: unknown option" | "unknown command line argument {}" | "unknown command line option: {}"
        | "invalid numeric argument {}" | "unknown switch: {}" | "unknown warning option {}" | "invalid option {}"
        | "invalid argument {} not allowed" | "unrecognized argument in option {}"
        | "error: the clang compiler does not support {}" | "error: invalid linker name in argument {}"
        | "error: {}: no option" | "error: command-line option {} is valid for" => rejected(m, m.get(0)),
    "invalid value {} in {}" | "invalid integral value {} in {}" => rejected(m, m.get(1)),
    "unsupported argument {} to option {}" | "error: bad value {} for {} switch" | "error: bad value ({}) for {} switch"
        | "unknown value {} for {}" | "value {} is not defined for option {}"
        => rejected(m, &format!("-{}={}", m.get(1).trim_matches(['-', '=']), m.get(0).trim_matches('\''))),
    "error: invalid feature modifier {} in {}" => rejected(m, m.get(1)),
    // nvcc reads -Ofast as the level "fast".
    "fatal   : 'fast': expected a number" => rejected(m, "-Ofast"),
    "unknown architecture {}" | "error: {} and {} are incompatible"
        => speaker(m.line).map(|tool| Event::FlagRejected { flag: m.own(0), tool: Some(tool) }),
    "error: unknown target triple {}"
        => (!m.get(0).starts_with("unknown")).then(|| Event::FlagRejected { flag: m.own(0), tool: speaker(m.line) }),
    "invalid arch name {}"
        | "error: unknown arch name {}" | "error: the option {} cannot be specified on this target"
        | "error: option {} cannot be specified on this target" | "error: invalid feature modifier {} in"
        | "error: invalid feature modifier in {}" | "error: unknown abi name {}"
        => Event::FlagRejected { flag: m.own(0), tool: speaker(m.line) },
    "error d8016 : {}" | "error d8016: {}" | "fatal   : redefinition of argument {}"
        | "fatal   : incompatible redefinition for option {}" | "fatal   : {}: expected a number"
        | "error: cannot specify {} with {}"
        => Event::FlagRejected { flag: m.own(0), tool: speaker(m.line) },
    "unknown target cpu {}" => rejected(m, &format!("-march={}", m.get(0))),
    "unrecognised emulation mode: {}" | "unknown emulation: {}" => rejected(m, &format!("-m {}", m.get(0))),
    "invalid -march= option: {}"
        => Event::FlagRejected { flag: format!("-march={}", m.get(0)), tool: Some("as".into()) },
    "-error-unknown switch: {}" | "error: unrecognized arguments: {}" | ":: unrecognized option: {}"
        | "invalid flag in #cgo {}: {}" | "error: unexpected argument {} found" | "no such option: {}"
        | "error: option {} not recognized" => rejected_by_other_tool(m),
    "error: {..}" => complained_about(m).and_then(|flag| rejected(m, flag)),
    "erreur: {..}" | "fehler: {..}" | "error: {..}" | "ошибка: {..}" | "错误: {..}"
        => rejected(m, first_quoted(m.get(0)).filter(|_| m.line.has_any(translations::UNRECOGNISED))?),

    "cannot execute {}: execvp: no such" | "cannot execute {}: posix_spawnp: no such"
        | "cannot execute {}: spawn: no such"
        | "error trying to exec {}: execvp" | "executable {} doesn't exist! error"
        | "unable to execute command: executable {} doesn't exist" | "cannot find compiler {} in path"
        | "collect2: fatal error: cannot find {}" => absent(path::file_name(m.get(0)).to_owned()),
    "error: unknown hip_platform = {}" | "error: unknown hip_platform {}" | "invalid hip_platform"
        | "unexpected hip_platform{..}error" | "error{..}unexpected hip_platform"
        => Event::WrongBackend { package: Some("HIP_PLATFORM".into()), wanted: None },
    "execvp({}, {..}): no such file" => absent(format!("the program given to execvp({})", m.get(0))),
    "failed to preprocess host compiler properties" | "failed to run host compiler"
        => compiler_problem(Some("CUDA host"), None, crate::CompilerProblem::FailsTest),
    // In `llvm-link: No such file or directory: 'x.bc'` the tool is the one that speaks.
    "^{}: no such file or directory"
        => tool_name(m.get(0)).filter(|_| !m.line.has("directory: '")).map(|_| absent(m.own(0))),
    "erreur: {}: " | "erreur : {} : " | "fehler: {}: " | "ошибка: {}: " | "错误: {}: " | "エラー: {}: "
        | "error: {}: no existe" => path::is_source(m.get(0)).then(|| missing_input(m)).flatten(),
    "error: {}.specs: no such file" => Event::library_not_found(format!("{}.specs", m.get(0))),
    "error: no such file or directory: {}" | "error: {}: no such file or directory"
        | "error: {}: linker input file not found" | "fatal   : could not open input file {}" => missing_input(m),

    "error in {}: double free" | "error in {}: corrupted" | "error in {}: free()"
        => tool_name(m.get(0)).map(|_| crashed(m.optional(0), m.line)),
    "error: only one offload target is supported" | "error: mixed cuda and hip compilation"
        => Event::FlagRejected { flag: "several --offload targets".into(), tool: speaker(m.line) },
    "c1047 the object or library file {}" => from_other_release(m.optional(0)),
    "{} died due to signal" | "{} died with status" | "{} exited with code -107374" => crashed(m.optional(0), m.line),
    "please submit a bug report" | "please attach the following files to the bug" | "error: rustc interrupted by sig"
        | "llvm{..}: assertion '{..}failed" | "please submit a full bug report"
        | "frontend command failed due to signal" | "frontend command failed with exit code"
        | "unable to execute command: segmentation fault" | "unable to execute command: aborted"
        | "unable to execute command: bus error" | "unable to execute command: illegal instruction"
        | "internal compiler error" | "error in backend" | "linker command failed due to signal"
        | "ld terminated with signal" | "llvm error: cannot select" | "fatal   : internal error" | "error lnk1000"
        | "ld: assertion failed" | "internal error, aborting at" | ": internal error in " | "^stack dump:"
        | "error: broken module found" | "error: broken function found" | "error d8040"
        | "the compiler unexpectedly panicked" | "segmentation fault{..}cicc" | "error   : {} died"
        | "llvm error: {..}register" | "error msb6006: {} exited with code -" => crashed(speaker(m.line), m.line),
    "warnings being treated as errors" | "fatal warning(s) induced error" | "treating warnings as errors"
        | "warnings are treated as errors" | "warning, treated as error" | "error lnk1218"
        => Event::Code(CodeProblem::WarningMadeFatal { warning: None }),
});

fn garbled(sign: Garbling, word: Option<&str>) -> Event {
    Event::CommandGarbled { sign, word: word.map(str::to_owned) }
}

pub fn crashed(tool: Option<String>, line: &Line) -> Event {
    Event::ToolCrashed { tool, detail: line.text.clone(), is_gccs: line.shows("internal compiler error") }
}

fn absent(name: String) -> Event {
    Event::ToolNotFound { name, kind: ToolKind::Program }
}

fn from_other_release(file: Option<String>) -> Event {
    Event::UnreadableObject { file, reason: crate::Unreadable::Version { producer: None, reader: None } }
}

fn run_as_script(file: &str) -> Option<Event> {
    (!file.ends_with("sh")).then(|| Event::WrongArchitecture { file: Some(file.to_owned()), found: None, wanted: None })
}

fn rejected_by_other_tool(found: &Match) -> Event {
    let tool = found.line.text.split_once(": error").map(|(who, _)| path::file_name(who).to_owned());
    Event::FlagRejected { flag: found.optional(1).unwrap_or_else(|| found.own(0)), tool }
}

pub fn binary_as_source(file: &str) -> Event {
    garbled(Garbling::BinaryAsSource, Some(file))
}

/// The program whose name opens the line.
pub fn speaker(line: &Line) -> Option<String> {
    let first = line.text.split(": ").next()?.split(' ').next()?;
    let is_program = tool_name(first).is_some()
        || ["cc1", "f951", "ptxas", "nvlink", "lto1", "as"].iter().any(|name| path::file_name(first).starts_with(name));
    is_program.then(|| path::file_name(first).to_owned())
}

/// Whatever a compiler driver says about a quoted flag, it did not take it.
fn complained_about<'a>(found: &'a Match) -> Option<&'a str> {
    speaker(found.line)
        .filter(|_| !found.line.has_any(&["no such file", "failed", "cannot find", "unable to find", "can't find"]))?;
    let message = Some(found.get(0)).filter(|message| !message.starts_with("'-W"))?.split(" [-W").next()?;
    // What follows these words is a flag that it wants.
    let message = ["; specify", "; consider", "; use ", "; pass "]
        .iter()
        .fold(message, |message, lead| message.split(lead).next().unwrap_or(message));
    first_quoted(message)
        .filter(|flag| flag.starts_with('-'))
        .or_else(|| message.split(' ').next().filter(|word| word.starts_with('-')).map(crate::line::bare))
}

fn rejected(found: &Match, flag: &str) -> Option<Event> {
    let tool = speaker(found.line);
    // Configure scripts try these to learn a compiler's version.
    let is_version_probe = matches!(flag, "-V" | "-qversion" | "-version");
    let is_flag = flag.starts_with(['-', '/']) || (tool.is_some() && !flag.is_empty());
    let is_compiler =
        tool.is_some() || found.line.starts_any(&["error: unknown", "error: unsupported", "error: invalid", "cl "]);
    if flag.contains("$<") || flag.contains("SHELL:") {
        return Some(garbled(Garbling::Unexpanded, Some(flag)));
    }
    if is_compiler && flag.ends_with('=') && !found.line.has_any(&["unrecogni", "unknown", "unsupported option"]) {
        return Some(garbled(Garbling::MissingArgument, Some(flag)));
    }
    (is_flag && is_compiler && !is_version_probe).then(|| flag_event(found.line, flag, tool))
}

/// Compilers offer their nearest flag however far it is. Another number or a longer name means another flag.
pub fn flag_event(line: &Line, flag: &str, tool: Option<String>) -> Event {
    const MOST_SLIPPED: usize = 3;
    let digits = |word: &str| word.matches(|c: char| c.is_ascii_digit()).collect::<String>();
    let is_slip = |offered: &&str| {
        offered.starts_with('-')
            && !["-std", "-march", "-mcpu", "-mtune"].iter().any(|choice| offered.starts_with(choice))
            && offered.len().abs_diff(flag.len()) <= MOST_SLIPPED
            && digits(offered) == digits(flag)
            && offered.contains("no-") == flag.contains("no-")
            && !offered.ends_with('=')
    };
    let offered = line.after("did you mean").and_then(first_quoted);
    // Two flags that lost the space between them, as `-fcommon-fPIC`.
    let parted = offered.and_then(|first| {
        let second = flag.strip_prefix(first)?;
        ["-f", "-W", "-O", "-D", "-I"]
            .iter()
            .any(|start| second.starts_with(start))
            .then(|| format!("{first} {second}"))
    });
    match parted.or(offered.filter(is_slip).map(str::to_owned)) {
        Some(spelling) => Event::FlagMisspelt { flag: flag.to_owned(), spelling, tool },
        // nvcc up to 10 leaves the dash out of its message.
        None if tool.as_deref() == Some("nvcc") && flag.starts_with(char::is_alphabetic) => {
            Event::FlagRejected { flag: format!("-{flag}"), tool }
        }
        None => Event::FlagRejected { flag: flag.to_owned(), tool },
    }
}

fn missing_input(found: &Match) -> Option<Event> {
    let name = found.get(0);
    speaker(found.line)?;
    Some(if name.contains("$<") || name.contains("${") || name.contains("SHELL:") || name.ends_with("NOTFOUND") {
        garbled(Garbling::Unexpanded, Some(name))
    } else if path::is_library(name) {
        Event::library_not_found(name)
    } else if path::is_source(name) || path::is_object(name) || path::is_header(name) {
        Event::SourceNotFound { path: name.to_owned(), kind: SourceKind::File }
    } else if name.starts_with('/') && !name[1..].contains('/') {
        // MSVC's way to spell a flag, given to gcc or clang.
        Event::FlagRejected { flag: name.to_owned(), tool: speaker(found.line) }
    } else {
        garbled(Garbling::SplitPath, Some(name))
    })
}
