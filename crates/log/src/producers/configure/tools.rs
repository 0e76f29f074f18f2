//! Programs, modules and macros that a build runs and does not find.

use crate::command::tool_name;
use crate::pattern::Match;
use crate::{BuildFileProblem, Event, Garbling, ToolKind, path};

rows!(pub static WORDINGS: Event = |m| {
    "failed to execute command: no such" => started_above(m),
    "$'\\r': command not found" | "^: command not found" | "^: not found" | "^: no such file" | "^': no such file"
        | "{..}^m: bad interpreter" | "\\r': no such file" | "^: invalid option"
        | "syntax error near unexpected token '$'{..}\\r"
        => Event::CommandGarbled { sign: Garbling::LineEndings, word: None },
    // A setup script may try `python -m pip` to get a module, and then stops at the module.
    "no module named {}"
        => (m.line.has_any(&["error:", "exception:"])
            || m.line.has("python") && !m.window.ahead(30).any(|line| line.has("error: no module named")))
        .then(|| tool(m.get(0), ToolKind::PythonModule)),
    "distributionnotfound: the {} dist" | "packagenotfounderror: no package metadata was found for {}"
        | "backendunavailable: cannot import {}"
        => tool(m.get(0).split(['<', '>', '=', '~', '!', '[']).next()?, ToolKind::PythonModule),
    "error: [errno 2] no such file or directory"
        => (m.line.lower.ends_with("directory")
            && m.window.raw_behind().take(4).any(|raw| raw.has("_execute_child") || raw.has("child_exception")))
        .then(|| tool("", ToolKind::UnnamedProgram)),
    "error: python{} is missing modules: {}" => tool(m.get(1), ToolKind::PythonModule),
    "can't locate {}.pm in @inc" => tool(&m.get(0).replace('/', "::"), ToolKind::PerlModule),
    "possibly undefined macro: {}" | "error: undefined or overquoted macro: {}" | "error: macro {} is not defined"
        => tool(m.get(0), ToolKind::M4Macro),
    "is used but {} is undefined" | "used but {} is undefined" => tool(m.get(0), ToolKind::M4Macro),
    "syntax error near unexpected token" => unexpanded_macro(m).or_else(|| unnamed_macro(m)),
    "syntax error: word unexpected (expecting" | "syntax error: newline unexpected (expecting" => unnamed_macro(m),

    "{} is not recognized as an internal or external" | "the term {} is not recognized" | "{} 不是内部或外部命令"
        | "der befehl {} ist entweder falsch" | "{} n'est pas reconnu en tant" | "{} no se reconoce como un"
        | "{} não é reconhecido como" | "{} не является внутренней"
        => match m.get(0) {
            split
                if path::is_absolute(split)
                    && !path::file_name(split).contains('.')
                    && split.ends_with("Program") =>
            {
                Event::CommandGarbled { sign: Garbling::SplitPath, word: Some(split.to_owned()) }
            }
            name => program(name),
        },
    "exec: {}: file does not exist"
        => m.get(0)
            .ends_with("Program")
            .then(|| Event::CommandGarbled { sign: Garbling::SplitPath, word: Some(m.get(0).replace("\\\\", "\\")) }),
    "error: {} is not installed" => crate::producers::sentence::in_python(m.get(0), m.line),
    "command not found: {}" | "{}: command not found" | "{} : commande introuvable" | "{}: kommando nicht gefunden"
        | "{}: befehl nicht gefunden" | "{}: 未找到命令" | "{}: orden no encontrada" | "{}: comando não encontrado"
        | "{}: команда не найдена" | "{}: comando non trovato" | "env: {}: no such file" | "can't exec {}: no such"
        | "error: program {} not found" | "error: program(s) [{}" | "unable to execute {}: no such"
        | "error: command {} failed: none"
        | "error: command {} failed: no such" | "error: linker {} not found" | "failed to find tool. is {} installed"
        | "failed to find tool {}" | "is {} not installed?" | "exec: {}: executable file not found"
        | "{} must be installed to build" | "{} is required to load c++ extensions" | "{} is missing on your system"
        | "{} could not be found in your" | "cannot run program {}" | "error: could not find {} executable"
        | "failed to spawn {}" | "{}: cannot exec: no such" | "failed to run {}: no such"
        | "error: {} executable not found" | "error: can't find {} compiler" | "{} not found or too old"
        | "error: could not find {}. if" | "could not find '{}'. if" | "failed in {} command{..}kind: notfound"
        | "failed to execute {}{..}kind: notfound" | "failed to run {}{..}kind: notfound"
        | "could not run {}{..}kind: notfound" | "unable to run {}{..}kind: notfound"
        | "could not run {}{..}os error 2" | "error: cannot find {} executable" | "error: spawn {} enoent"
        | "the {} command could not be found" | "{}: program not found" | "error: {} is not installed"
        | "you must have {} installed{..}error" => program(m.get(0)),
    "createprocess(null, {} {..}failed" | "^command '{}' not found" | "fish: unknown command: {}"
        | "xargs: {}: no such file" | "unable to spawn process {} (no such" | "unable to find utility {}"
        | "could not find compiler {} in path" | "cannot run {}: no such" | "cannot execute {}: no such"
        | "failed to execute {}: no such" | "could not execute {}: no such" | "execvp: {}: no such"
        | "failed to run command {}: no such" | "execvp({}) failed" | "unable to run {}: no such"
        | "error: spawnsync {} enoent" | "no such file or directory - {}{..}enoent" | "error: tool {} requires xcode"
        => program(m.get(0)),
    "rc pass 1: command{..}failed" | "mt: command{..}failed"
        => program(if m.line.has("rc pass") { "rc" } else { "mt" }),
    "^createprocess failed"
        => m.window.behind(1).find_map(|line| Some(program(crate::Command::parse(&line.shown)?.words.first()?))),
    "error running link command: no such"
        => match m.window.raw_behind().take(4).any(|raw| raw.has("static library")) {
            true => program("ar"),
            false => Event::Other {
                message: "CMake cannot start the first program of this target's link.txt: no such file.".into(),
            },
        },
    "pkg-config script could not be found" | "pkg-config binary for {..}not found" | "error: pkg-config not found"
        => program("pkg-config"),
    "error: could not detect ninja" => program("ninja"),
    "the {} binary could not be located" | "error: {} was not found in path" | "unable to find {} in path"
        | "{} not found in path" | "{} not found on path" | "could not find {} in path" => program(m.get(0)),
    "the rust package manager, is not installed" => program("cargo"),
    "could not find any python installation" | "can't find python executable" => program("python"),
    "error: invalid command 'bdist_wheel'" => tool("wheel", ToolKind::PythonModule),
    "error: not found: {}" => program(m.get(0)),
    "error: [winerror 2]"
        => m.window
            .behind(8)
            .find_map(|line| Some(program(line.after("error checking compiler version for ")?.split(':').next()?))),
    "error: [winerror 2]"
        => (!m.line.has(": '")).then(|| last_started(m).map_or(tool("", ToolKind::UnnamedProgram), |it| program(&it))),
    // A script for bash, run by a plainer shell.
    "+={..}: not found" | "[[: not found" => Event::BuildFileRefused(BuildFileProblem::NeedsBash),
    "make{..}invalid line type" | "make{..}missing dependency operator"
        => Event::BuildFileRefused(BuildFileProblem::NeedsGnuMake),
    // With the compiler's variable empty, Make takes the first flag's dash for its own prefix.
    "sh: i/{..}: no such file"
        => Event::CommandGarbled {
            sign: Garbling::MissingArgument,
            word: Some(format!("the compiler before -I/{}", m.get(0))),
        },
    "sh: {}: no such file or directory" | "sh: no such file or directory: {}"
        => was_just_seen(m)
            .then(|| Event::LoaderRefused { file: m.optional(0), reason: crate::Refusal::NoInterpreter }),
    "sh: {}: no such file or directory" | "sh: no such file or directory: {}"
        => is_installed_program(m.get(0)).then(|| program(m.get(0))),
    "{}: bad interpreter" => program(m.get(0)),
    "{}: not found"
        => (m.line.has("sh: ") || m.line.text.split(": ").nth(1).is_some_and(|line| line.parse::<u32>().is_ok()))
            .then(|| program(m.get(0))),
    "make: {}: no such file or directory" | "make[{}]: {}: no such file or directory"
        | "make.exe: {}: no such file or directory" | "^{..}: line {}: {}: no such file or directory"
        => [2, 1, 0]
            .into_iter()
            .find_map(|hole| m.optional(hole))
            .filter(|name| is_exec_failure(m, name))
            .map(|name| program(&name)),
    "error: [errno 2] no such file or directory: {}" => is_program(m).then(|| program(m.get(0))),
    "xcrun: error: invalid active developer path" => program("xcrun"),
});

fn tool(name: &str, kind: ToolKind) -> Event {
    Event::ToolNotFound { name: name.to_owned(), kind }
}

fn program(name: &str) -> Event {
    // Rust prints a whole command, with each word in quotes.
    let name = name.split_once("' '").map_or(name, |(first, _)| first.trim_start_matches('\''));
    if name.starts_with('-') || ["$<", "%{", "${", "$("].iter().any(|syntax| name.contains(syntax)) {
        return Event::CommandGarbled { sign: Garbling::Unexpanded, word: Some(name.to_owned()) };
    }
    // With `$MAKE` empty, the shell runs the target.
    if matches!(name, "all" | "clean" | "distclean") {
        let word = Some(format!("the program before `{name}`"));
        return Event::CommandGarbled { sign: Garbling::MissingArgument, word };
    }
    if matches!(path::file_name(name), "configure" | "autogen.sh" | "bootstrap") && name.contains('/') {
        return Event::SourceNotFound { path: name.to_owned(), kind: crate::SourceKind::File };
    }
    tool(name, ToolKind::Program)
}

/// The shell says "no such file" of a program whose ELF interpreter is what is missing.
fn was_just_seen(found: &Match) -> bool {
    let name = path::file_name(found.get(0));
    found
        .window
        .raw_behind()
        .take(12)
        .any(|raw| raw.has(name) && (raw.has("chmod ") || raw.has("ELF ") || raw.has("rwx")))
}

/// Make says the same of a file that it wanted to read; status 127 tells them apart.
fn is_exec_failure(found: &Match, name: &str) -> bool {
    is_installed_program(name)
        || found.window.raw_ahead().take(3).any(|raw| raw.has(" 127"))
        || !name.contains(['.', '/'])
}

fn is_installed_program(name: &str) -> bool {
    name.contains("/bin/") || tool_name(name).is_some() || super::packages::is_program(path::file_name(name))
}

/// The program of the last command shown before a traceback.
fn last_started(found: &Match) -> Option<String> {
    let line = found.window.behind(30).find(|line| line.is_command())?;
    Some(crate::Command::parse(&line.shown)?.program().to_owned())
}

fn is_program(found: &Match) -> bool {
    let name = found.get(0);
    name.contains("/bin/")
        || found.window.raw_behind().take(4).any(|raw| raw.has("_execute_child"))
        // Files that setup scripts read have names in capitals, as VERSION and README.
        || !name.contains(['.', '/', '\\']) && !name.starts_with(|c: char| c.is_ascii_uppercase())
}

/// A macro that autoconf did not know stays in the script, where the shell trips over it.
fn unexpanded_macro(found: &Match) -> Option<Event> {
    let shown = found.window.ahead(1).next()?;
    let name = crate::line::first_quoted(&shown.text)?.trim().split('(').next()?;
    let is_macro = name.contains('_')
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    is_macro.then(|| tool(name, ToolKind::M4Macro))
}

/// The same without the script's line, which dash never shows and pastes leave out.
fn unnamed_macro(found: &Match) -> Option<Event> {
    let is_echoed = found.window.ahead(1).any(|next| next.has("configure: line"));
    // The shell stops at the macro's first argument. A keyword or bracket there is a fault of the script's own.
    let is_argument = |token: &str| {
        let token = token.trim_matches(['\'', '`', ' ']);
        token.contains(char::is_alphanumeric) && !["fi", "then", "else", "elif", "do", "done", "esac"].contains(&token)
    };
    (found.line.has("configure: ") && !is_echoed && found.line.after("unexpected token").is_none_or(is_argument))
        .then(|| tool("", ToolKind::UnnamedMacro))
}

/// A build script prints `running: cd "folder" && "make" "-j8"` before it fails to start that.
fn started_above(found: &crate::pattern::Match) -> Option<Event> {
    let running = found.window.behind(6).find(|line| line.starts("running"))?;
    let command = running.text.rsplit("&& ").next()?.trim_start_matches("running: ");
    // Variables come first, as NAME='value'.
    let pieces: Vec<&str> = command.split('\'').collect();
    let program = pieces.chunks_exact(2).find(|pair| !pair[0].ends_with('='))?[1];
    Some(Event::ToolNotFound { name: program.to_owned(), kind: crate::ToolKind::Program })
}
