//! Finds a step's command and target in the lines around its errors.

use memchr::memmem::Finder;

use crate::line::Line;
use crate::producers::{Found, complains, guess};
use crate::window::{Raw, Window};
use crate::{Command, Event, Step, path};

const MAX_LINES_TO_COMMAND: usize = 100;
const MAX_WRAPPED_LINES: usize = 40;
const MAX_USAGE_LINES: usize = 15;
const PROBE_MARKS: &[&str] = &[
    "conftest",
    "cmTC_",
    "CMakeTmp",
    "CMakeScratch",
    "TryCompile",
    "meson-private",
    "CompilerId",
    "ffconf.",
    "flag_check",
    "_configtest",
];

pub fn names_probe(text: &str) -> bool {
    // Meson keeps its custom steps in the same folder, and pytest's set-up file has Autoconf's name.
    PROBE_MARKS.iter().any(|mark| text.contains(mark)) && !text.contains("meson_exe_") && !text.contains("conftest.py")
}

pub fn link_command(step: &mut Step, window: &Window) -> Option<Command> {
    let compiles = Finder::new(" -c ");
    for (distance, raw) in window.raw_behind_in_step().take(MAX_LINES_TO_COMMAND).enumerate() {
        if compiles.find(raw.bytes).is_some() {
            continue;
        }
        if raw.has("Linking ") {
            let line = raw.line();
            let target = line
                .words()
                .next_back()
                .filter(|_| line.has_any(&[" executable ", " library ", " module ", " target "]));
            step.target = step.target.take().or(target.map(str::to_owned));
            return None;
        }
        // An earlier step's end: its command is not this step's.
        if raw.has(": *** ") || raw.has("returned 1 exit") {
            return None;
        }
        if distance < MAX_WRAPPED_LINES || raw.has(" -o ") {
            let line = raw.line();
            let is_bare_link_line =
                distance < 4 && line.shown.starts_with('-') && line.shown.matches(" -l").count() > 1;
            if line.is_command() || line.starts("lc_all=") {
                let wrapped = window.behind(distance.min(MAX_WRAPPED_LINES)).collect::<Vec<_>>();
                return parse(&line, wrapped.into_iter().rev()).filter(Command::links);
            } else if is_bare_link_line && !window.behind(MAX_WRAPPED_LINES).any(|line| line.is_command()) {
                return parse(&Line::of_text(format!("ld {}", line.shown), line.number), std::iter::empty());
            }
        }
    }
    None
}

/// In a parallel Make build, the link shown last before an error can be another than the one that Make then blames.
pub fn correct_link_step(step: &mut Step, blamed: &str, window: &Window) {
    let name = path::file_name(blamed);
    // A GPU compiler links each source's device code as it compiles.
    if path::is_object(name) && step.linker.is_none() {
        (step.target, step.command) = (Some(blamed.to_owned()), step.command.take().filter(|command| !command.links()));
        return;
    }
    if path::is_object(name) || step.target.as_deref().is_none_or(|target| path::file_name(target) == name) {
        return;
    }
    let is_blamed = |output: Option<&str>| output.is_some_and(|output| path::file_name(output) == name);
    let mentions = window.raw_behind().take(2 * MAX_LINES_TO_COMMAND).filter(|raw| raw.has(name) && !raw.has(" -c "));
    for line in mentions.take(20).map(Raw::line) {
        let command = line.is_command().then(|| parse(&line, std::iter::empty())).flatten();
        let command = command.filter(|command| command.links() && is_blamed(command.output()));
        if command.is_some() || line.has("linking ") && is_blamed(line.words().next_back()) {
            (step.target, step.command) = (Some(blamed.to_owned()), command);
            return;
        }
    }
}

pub fn compile_command(found: &Found, window: &Window) -> Option<Command> {
    let files = found.at.iter().map(|at| &at.file).chain(&found.related);
    let source = files.filter(|file| path::is_source(file)).map(|file| path::file_name(file)).next();
    let reach = if source.is_some() { MAX_LINES_TO_COMMAND } else { 6 };
    let names_source = Finder::new(source.unwrap_or_default());
    let candidates = window.raw_behind_in_step().take(reach).filter(|raw| names_source.find(raw.bytes).is_some());
    // Ninja repeats a failed command without its count, so a counted one is the error's only if it names the source.
    let fits = |line: &Line| line.is_command() && (source.is_some() || line.after_progress().is_none());
    let line = candidates.take(20).map(Raw::line).find(fits)?;
    parse(&line, std::iter::empty()).filter(Command::is_toolchain)
}

/// A command that a program quotes after its error, as in "failed to execute: ...".
pub fn quoted_command(window: &Window) -> Option<Command> {
    let distance = window.ahead(6).position(|line| line.has_any(&["can't execute", "failed to execute"]))?;
    let mut lines = window.ahead(distance + MAX_WRAPPED_LINES).skip(distance).peekable();
    let first = lines.next()?;
    let start = first.shown.find("execute")? + "execute".len();
    let mut opening = Line::of_text(first.shown[start..].trim_start_matches([':', ' ']).to_owned(), first.number);
    if let Some(program) = lines.next_if(|_| opening.shown.ends_with(';')) {
        opening = opening.joined([&program]);
    }
    parse(&opening, lines)
}

/// Parses a command, taking in the following lines while they read like its wrapped arguments.
fn parse(line: &Line, following: impl Iterator<Item = Line>) -> Option<Command> {
    let is_argument = |word: &str| path::is_library(word) || path::is_object(word) || path::is_source(word);
    let continues = |next: &Line| {
        let first = next.shown.split(' ').next().unwrap_or("");
        next.is_blank()
            || (first.starts_with('-') && !first.starts_with("--") || first.starts_with("--") && first.len() > 3)
            || (is_argument(first) && !next.shown.contains(": "))
    };
    let wrapped: Vec<Line> = following.take_while(continues).collect();
    let whole = line.joined(&wrapped);
    let text = whole.after_progress().unwrap_or(&whole.shown).trim_start_matches(['+', '$', ' ']).replace(" \\ ", " ");
    Command::parse(&text).map(|command| Command { line: line.number, ..command })
}

/// The command that Ninja prints after `FAILED:`, and the first line of that command's output.
pub fn announced_output(window: &Window) -> (Option<Command>, Option<Line>) {
    let mut lines = window.ahead(4).filter(|line| !line.is_blank());
    let Some(first) = lines.next().filter(|line| line.is_command() || !line.shown.contains(": ")) else {
        return (None, None);
    };
    let command = parse(&first, window.ahead(MAX_WRAPPED_LINES).filter(|line| line.number > first.number));
    (command, lines.next().filter(could_be_an_error))
}

/// The line before a verdict, if it could be the failed command's own message.
pub fn last_words(window: &Window) -> Option<Line> {
    window.behind(3).find(|line| !line.is_blank()).filter(|line| could_be_an_error(line) && line.shown.contains(": "))
}

/// A line shortly before a verdict whose words tell what went wrong.
pub fn telling_words(window: &Window) -> Option<(Event, Line)> {
    // A usage text stands between a complaint about the arguments and the verdict.
    let has_usage = window.raw_behind().take(MAX_USAGE_LINES).any(|raw| raw.has("sage:"));
    let lines = window.behind(if has_usage { MAX_USAGE_LINES } else { 3 });
    lines.filter(|line| could_be_an_error(line) && complains(line)).find_map(|line| Some((guess(&line, window)?, line)))
}

/// A program that prints its usage has refused its arguments, and says why just above.
pub fn complaint_before_usage(window: &Window) -> Option<Line> {
    let usage = window.raw_behind().take(MAX_USAGE_LINES).position(|raw| raw.has("sage:"))?;
    window.behind(usage + 3).skip(usage + 1).find(|line| could_be_an_error(line) && complains(line))
}

fn could_be_an_error(line: &Line) -> bool {
    let is_routine = line.after_progress().is_some()
        || line.is_command()
        || line.is_excerpt()
        || line.starts_any(&["-", "ninja:", "make", "gmake", "in file included"]);
    let is_prose = line.shown.ends_with(':') || line.has_any(&["warning", "note:", " -o ", "recipe for target"]);
    !is_routine && !is_prose && (line.shown.contains(": ") || complains(line))
}

/// The commands in sight before a link error, from which a plain Make build's graph is drawn.
pub fn toolchain_commands(window: &Window, directory: Option<String>) -> Vec<Command> {
    let generated = |raw: &Raw| raw.has("CMakeFiles/");
    let mut lines: Vec<Raw> = window
        .raw_behind()
        .take_while(|raw| !generated(raw))
        .filter(|raw| raw.has(".o") || raw.has(" -o ") || raw.has("ing directory"))
        .collect();
    lines.reverse();
    let moves = lines.iter().any(|raw| raw.has("Entering directory"));
    let mut directories: Vec<String> = directory.into_iter().filter(|_| !moves).collect();
    let mut commands = Vec::new();
    for line in lines.into_iter().map(Raw::line) {
        if let Some(folder) = line.after("entering directory") {
            directories.push(folder.trim_matches('\'').to_owned());
        } else if line.has("leaving directory") {
            directories.pop();
        } else {
            let is_archiver = |command: &Command| command.program() == "ar" || command.program().contains("-ar");
            for command in Command::parse_all(&line.shown)
                .into_iter()
                .filter(|command| command.is_toolchain() || is_archiver(command))
            {
                let directory = command.directory.clone().or_else(|| directories.last().cloned());
                commands.push(Command { line: line.number, directory, ..command });
            }
        }
    }
    commands
}

/// CMake's first tests of a compiler, unlike its feature tests, are not meant to fail.
pub fn names_compiler_test(text: &str) -> bool {
    let is_test_source =
        text.split("/test").skip(1).any(|rest| rest.split('.').next().is_some_and(|name| name.ends_with("Compiler")));
    text.contains("CompilerABI.") || is_test_source
}
