//! The operating system's refusals, whichever program passes them on.

use crate::line::{Line, first_quoted};
use crate::pattern::Match;
use crate::producers::compiler::driver::{crashed, speaker};
use crate::{Event, Overlong, SourceKind, path};

/// With the build folder before it, a relative path of this length may pass the limit of Windows.
const LONG_NAME: usize = 150;

rows!(pub static RESOURCES: Event = |m| {
    "internal error: writing file" | "no space left on device" | "disk quota exceeded"
        | "is not enough space on the disk" | "ran out of disk space" | "error: enospc"
        // inotify gives the same error for its limit on watches.
        => (!m.line.has("file watchers"))
            .then(|| Event::DiskFull { path: named_path(m.line).filter(|path| path.contains(['/', '\\', '.'])) }),
    // Python names a file only where that, and not the command, is too long.
    "filename or extension is too long: '" | "error: {..}filename longer than 260 characters"
        => Event::TooLong { what: Overlong::Path },
    "ninja: error: mkdir({..}): no such file" | "opening dependency file {..}: no such file"
        => repeats_a_drive(m.get(0)).then_some(Event::TooLong { what: Overlong::Path }),
    "ninja: error: writefile({..}): unable to create file. no such"
        => (m.get(0).len() > LONG_NAME).then_some(Event::TooLong { what: Overlong::Path }),
    "argument list too long" | "command line is too long" | "input line is too long"
        | "filename or extension is too long" => Event::TooLong { what: Overlong::CommandLine },
    "file name too long" | "filename too long" | "or both are too long" | "path is too long" | "path too long"
        | "exceeds the os max path limit{..}must be" => Event::TooLong { what: Overlong::Path },
    "killed signal terminated program {}" | "已杀死 signal terminated program {}" | "getötet signal terminated program {}"
        | "internal compiler error: killed (program {})" | "{} died due to signal 9" | "{} terminated with signal 9"
        => Event::Killed { program: m.optional(0) },
    "out of memory: killed process {} ({})" => Event::OutOfMemory { program: m.optional(1) },
    "killed process {..}({})" => Event::Killed { program: m.optional(1) },
    "unable to execute command: killed" | "signal: 9, sigkill" | "sigkill(-9)"
        | "] killed" | "] error 137" | "exit code 137"
        | "exit code: 137" | "failed: (killed)" | "[code=137] failed" | "server terminated abruptly" | "oomkilled"
        | "invoked oom-killer" | "died with <signals.sigkill" | "exited with code 137" | "exit status 137"
        | ": signal: killed"
        => Event::Killed { program: speaker(m.line) },
    "^killed{..}" | "{} killed  {..}"
        => (m.line.lower == "killed" || m.line.has(": line ")).then(|| Event::Killed { program: killed_program(m) }),
    "virtual memory exhausted" | "out of memory allocating" | "memory exhausted" | "out of heap space"
        | "llvm error: out of memory" | "error: out of memory" | "memory allocation failure"
        | "paging file is too small" | "error: allocation failed" | "ld: {..}cannot allocate memory"
        | "fork: cannot allocate memory" | "error c1060" | "error c1076" | "error c3859"
        | "link failed: cannot allocate memory" | "memory allocation of {} bytes failed" | "java.lang.outofmemoryerror"
        | "javascript heap out of memory" | "^memoryerror" | "error: [errno 12]" | "fatal{..}out of memory"
        | "lto1: out of memory" | "nvlink fatal   : out of"
        => (!m.line.has_any(&["cuda error", "hip error", "rocm error"]))
            .then(|| out_of_memory(m.line, speaker(m.line))),
    "instance of 'std::bad_alloc'" | "what(): std::bad_alloc" | "what():  std::bad_alloc"
        => out_of_memory(m.line, None),
});

/// GPU libraries report through the language's own exceptions.
fn out_of_memory(line: &Line, program: Option<String>) -> Event {
    let is_on_gpu = line.has_any(&["cudaerror", "hiperror", "cupy.cuda.", "cuda runtime error", "hip runtime error"]);
    if is_on_gpu { Event::GpuOutOfMemory } else { Event::OutOfMemory { program } }
}

/// SSH and the GPU runtimes refuse in the same words.
const NOT_OF_FILES: &[&str] = &["(publickey", "not permitted when", "hip error", "cuda error"];

rows!(pub static FILES: Event = |m| {
    "file install cannot copy file {} to {}" | "file install cannot make directory {}"
        | "file install cannot set permissions on {}" | "file cannot create directory: {}"
        => Event::PermissionDenied { path: m.optional(1).or_else(|| m.optional(0)) },
    "permission denied" | "read-only file system" | "access is denied" | "* access denied:" | "operation not permitted"
        | "unable to open database file" | "cannot create directory{..}administrative privileges"
        | "attempt to write a readonly database{..}error" | "keine berechtigung" | "permission non accordée"
        | "permiso denegado" | "权限不够" | "тказано в доступе" | "fatal: detected dubious ownership" | "error: eacces"
        | "error: [winerror 5]" | "error: [winerror 32]" | "cannot access the file{..}used by another process"
        => (!m.line.has_any(NOT_OF_FILES)).then(|| Event::PermissionDenied {
            path: if m.line.has("database") {
                Some("the SQLite database file".into())
            } else {
                named_path(m.line)
                    .or_else(|| m.window.behind(3).find_map(|line| first_quoted(&line.text).map(str::to_owned)))
            },
        }),
    "error: {}, needed by {}, missing and no known rule"
        => (path::is_library(m.get(0)) && !path::is_absolute(m.get(0)) && !m.get(0).starts_with(".."))
            .then(|| Event::UndeclaredOutput { file: m.own(0), needed_by: m.own(1) }),
    "no rule to make target {}" | "error: {}, needed by {}, missing and no known rule"
        | "fatal error u1073: don't know how to make {}" | "missing input file {}"
        | ": *** keine regel vorhanden, um das ziel {}" | ": *** aucune règle pour fabriquer la cible {}"
        | ": *** 没有规则可制作目标{}"
        => split_module_path(m).or_else(|| folder_without_rules(m)).unwrap_or_else(|| without_rule(m)),
    "unable to open module file {}" | "unable to open include file: {}" => Event::HeaderNotFound { header: m.own(0) },
    "^unreachable executed at" => crashed(Some("LLVM".into()), m.line),
    "{} failed. {..}kind: notfound" | "^make: {}: datei oder verzeichnis nicht gefunden"
        | "^make: {}: kommando nicht gefunden" | "^make: {}: commande introuvable" | "^make: {}: 未找到命令"
        => m.optional(0)
            .filter(|name| !name.contains("akefile"))
            .map(|name| Event::ToolNotFound { name, kind: crate::ToolKind::Program }),
    "shared library with base name {} not found"
        => Event::SharedLibraryNotFound { library: format!("lib{}.so", m.get(0)), program: None, or_dependency: false },
    "^fatal error: reading module {}"
        => Event::UnreadableObject {
            file: Some(format!("{}.mod", m.get(0))),
            reason: crate::Unreadable::Version { producer: None, reader: Some("gfortran".into()) },
        },
    "contains no program {}" => Event::ToolNotFound { name: m.own(0), kind: crate::ToolKind::Program },
    ": *** {}: no such file or directory" => Event::SourceNotFound { path: m.own(0), kind: SourceKind::Project },
    "cannot read spec file {}" => path::is_absolute(m.get(0)).then(|| missing_input(m.get(0))),
    "cannot read spec file {}" => Event::library_not_found(m.own(0)),
    "error: could not load cache" => missing_input("CMakeCache.txt"),
    ": *** no targets specified and no makefile found" => missing_input("Makefile"),
    "error: [errno 2] no such file or directory: {}"
        | "error: [winerror 3] the system cannot find the path specified: {}"
        => is_past_windows_limit(m.get(0)).then_some(Event::TooLong { what: Overlong::Path }),
    "filenotfounderror: [errno 2] no such file or directory: {}" => opened_by_package(m),
    "error: loading {}: no such file" | "error: loading {}: the system cannot find"
        | "can't open file {}: [errno 2] no such" | "error: cannot find input file: {}"
        | "error: required file {} not found" | "error occurred: [errno 2] no such file or directory: {}"
        | "error: [errno 2] no such file or directory: {}"
        => (!m.get(0).starts_with("/sys/") && !m.get(0).starts_with("/dev/")).then(|| missing_input(m.get(0))),
    // Whatever kind of file it is, no linker is looking for it.
    "cannot stat {}: no such file" | "file install cannot find {}"
        => Event::SourceNotFound { path: m.own(0), kind: SourceKind::File },
    "can't cd to {}" | "cd: {}: no such file" | "cd: no such file or directory: {}"
        => Event::SourceNotFound { path: m.own(0), kind: SourceKind::WorkingFolder },
    "sh: {}: no such file" | "error: {} doesn't match any files" | "error: couldn't read {}: no such"
        | "input file cannot be found: {}" | "sh: {}: can't open {}" | "sh: {}: cannot open {}: no such"
        => missing_input(&m.optional(1).unwrap_or_else(|| m.own(0))),
    "error msb1009" | "error msb1003" | "error msb3202"
        => missing_input(
            &m.window
                .ahead(1)
                .find_map(|line| line.after("switch:").map(str::to_owned))
                .unwrap_or("the project file".into()),
        ),
    "cannot find the library {}" | "error: {} is not a valid libtool archive" | "sdk does not contain {}"
        | "^cannot find -l{}"
        => Event::library_not_found(if m.line.has("find -l") { format!("-l{}", m.get(0)) } else { m.own(0) }),
    "^illegal instruction" | "] illegal instruction" | "sigill: illegal instruction"
        | "fatal python error: illegal instruction" | "signal 4: sigill"
        => Event::Code(crate::CodeProblem::IllegalInstruction),
    "llvm::crashrecoverycontext::runsafely"
        => Event::ToolCrashed { tool: Some("clang".into()), detail: "a backtrace".into(), is_gccs: false },
    "^segmentation fault" | "] segmentation fault"
        => is_making_an_object(m).then(|| crashed(None, m.line)),
});

/// Windows says that a file does not exist when its path has more than 259 characters.
fn is_past_windows_limit(file: &str) -> bool {
    const MAX_PATH: usize = 260;
    file.get(1..3) == Some(":\\") && file.replace("\\\\", "\\").chars().count() >= MAX_PATH
}

/// For a source outside the project, CMake puts its whole path, from `C_` on, below the folder of the objects.
fn repeats_a_drive(file: &str) -> bool {
    let is_drive = |folder: &str| matches!(folder.as_bytes(), [letter, b'_'] if letter.is_ascii_uppercase());
    file.split(['/', '\\']).skip_while(|folder| !folder.ends_with(".dir")).nth(1).is_some_and(is_drive)
}

/// Every Makefile has these targets, so the folder has none.
fn folder_without_rules(found: &Match) -> Option<Event> {
    let is_usual = matches!(found.get(0), "all" | "install" | "clean") && !found.line.has("needed by");
    let folder = found
        .window
        .behind(usize::from(is_usual))
        .find_map(|line| Some(first_quoted(line.after("entering directory")?)?.to_owned()))?;
    Some(Event::SourceNotFound { path: folder, kind: SourceKind::Project })
}

/// The kernel's build takes a module's folder unquoted, so what follows a space in it becomes a target.
fn split_module_path(found: &Match) -> Option<Event> {
    let target = found.get(0);
    let is_folder = target.contains('/')
        && !target.starts_with(['/', '.'])
        && !path::has_extension(target, &["o", "c", "h", "ko", "mod", "pem", "tbl", "lds"]);
    let is_in_kernel = found.window.raw_behind().take(2).any(|raw| raw.has("/usr/src/") || raw.has("/lib/modules/"));
    (is_folder && is_in_kernel && !found.line.has("needed by"))
        .then(|| Event::CommandGarbled { sign: crate::Garbling::SplitPath, word: Some(target.to_owned()) })
}

fn is_making_an_object(found: &Match) -> bool {
    let is_about_an_object = |line: Line| line.has_any(&[".o]", ".obj]", ".o' failed", ".o.cmake"]);
    found.window.ahead(3).chain([found.line.clone()]).any(is_about_an_object)
        || found.window.behind(2).any(|line| line.is_command())
}

/// The last frame of the traceback is an installed package's, and no tool's that builds others.
fn opened_by_package(found: &Match) -> Option<Event> {
    const BUILDERS: &[&str] = &["setuptools", "distutils", "pip/", "pip-", "build", "cpp_extension", "Cython"];
    let frame = found.window.raw_behind().take(3).find(|raw| raw.has("File \""))?;
    let is_packages = frame.has("-packages") && !BUILDERS.iter().any(|builder| frame.has(builder));
    let file = found.get(0);
    (is_packages && !path::is_library(file) && !file.starts_with("/sys/") && !file.starts_with("/dev/"))
        .then(|| Event::SourceNotFound { path: file.to_owned(), kind: SourceKind::Input })
}

fn without_rule(found: &Match) -> Event {
    // In every language, a comma comes before the target that needs it.
    let name = found.get(0);
    let is_goal = !found.line.has_any(&[",", "，"]) && !name.contains(['.', '/', '\\']) && !name.ends_with("akefile");
    match missing_input(found.get(0)) {
        Event::SourceNotFound { path, .. } if is_goal => Event::SourceNotFound { path, kind: SourceKind::Goal },
        event if !found.line.has("needed by") => event,
        Event::LibraryNotFound { name, .. } => Event::LibraryNotFound { name, is_prerequisite: true },
        Event::SourceNotFound { path, .. } => Event::SourceNotFound { path, kind: SourceKind::Prerequisite },
        event => event,
    }
}

fn missing_input(name: &str) -> Event {
    if name.ends_with("-NOTFOUND") {
        Event::PackageNotFound {
            name: name.trim_end_matches("-NOTFOUND").to_owned(),
            finder: crate::Finder::CMakeVariable,
        }
    } else if path::is_library(name) {
        Event::library_not_found(name)
    } else if name.starts_with('/') && path::parent(name).ends_with("/bin") && !path::file_name(name).contains('.') {
        Event::ToolNotFound { name: name.to_owned(), kind: crate::ToolKind::Program }
    } else {
        Event::SourceNotFound { path: name.to_owned(), kind: SourceKind::File }
    }
}

/// The last path before the error's text is the one that it is about.
fn named_path(line: &Line) -> Option<String> {
    let is_path =
        |word: &&str| word.contains(['/', '\\']) && !word.contains("://") && crate::command::tool_name(word).is_none();
    let quoted = first_quoted(&line.text);
    // After other words, only a name with a dot is a file's, and not the sentence's end.
    let before_reason = || {
        let field = line.text.rsplit(": ").nth(1)?;
        let name = crate::pattern::last_name(field);
        (!name.ends_with("Error")
            && !name.contains('[')
            && (name.contains('.') || !field.contains(' ') || field.contains(" open")))
        .then_some(name)
    };
    // In `/bin/sh: 1: g++: Permission denied`, the first path is only who speaks.
    let said = line.text.split_once(": ").map(|(_, said)| said).filter(|said| said.contains(": "));
    let is_said = |word: &&str| is_path(word) && said.is_none_or(|said| said.contains(*word));
    quoted
        .filter(is_path)
        .or_else(|| line.words().rfind(is_said))
        .or(quoted)
        .or_else(before_reason)
        // std::filesystem puts it in brackets.
        .map(|path| path.trim_matches(['[', ']']).to_owned())
}

fn killed_program(found: &Match) -> Option<String> {
    let named = found
        .line
        .after("killed")
        .and_then(|rest| rest.split(' ').next())
        .filter(|name| !name.is_empty())
        .map(str::to_owned);
    let previous = || {
        found
            .window
            .behind(1)
            .find(Line::is_command)
            .and_then(|line| crate::Command::parse(line.after_progress().unwrap_or(&line.shown)))
    };
    named.or_else(|| previous().map(|command| command.program().to_owned()))
}
