//! "Could not find Foo", in its many forms. A name is taken only where the sentence leaves no doubt about it.

use buildwhy_knowledge::{library_for_link_name, library_for_package, python_module, tool};

use super::is_telling;
use crate::line::{Line, bare, first_quoted};
use crate::producers::configure::cmake::compiler_problem;
use crate::producers::configure::packages::{is_program, missing};
use crate::{CompilerProblem, Event, Finder, NoGpuSign, SourceKind, ToolKind, path};

wordings!(pub static SHAPES: Event = |m| {
    "^--with-{..}" | "^--enable-{..}"
        => m.line
            .has_any(&["not available", "not found", "failed", "missing"])
            .then(|| absent(m.get(0).split([' ', '=']).next()?, m.line))
            .flatten(),
    "pkg-config package for {}" | "pkg-config file for {}" | "pkg-config module for {}" => absent(m.get(0), m.line),
    "not determine {} version" | "unable to determine {} version" | "failed to determine {} version"
        => is_known(m.get(0)).then(|| absent(m.get(0), m.line)).flatten(),
    "{..} not found at {}" => absent(m.get(1), m.line),
    "missing dependencies: {..}" | "not find {..}" | "can't find {..}" | "couldn't find {..}" | "unable to find {..}"
        | "failed to find {..}" | "unable to locate {..}" | "not locate {..}" | "can't locate {..}"
        | "couldn't locate {..}" | "failed to locate {..}" | "not detect {..}" | "unable to detect {..}"
        | "failed to detect {..}" | "no usable {..}" | "no acceptable {..}" | "no suitable {..}" | "no working {..}"
        | "no valid {..}" => absent(first_clause(m.get(0)), m.line),
    "{..} not be found: {..}" | "{..} not found: {..}" | "{..} not exist: {..}"
        => absent(&format!("{} {}", last_clause(m.get(0)), first_clause(m.get(1))), m.line),
    "{..} not found" | "{..} not be found" | "{..} cannot be found" | "{..} not installed" | "{..} is missing"
        | "{..} are missing" | "{..} missing or" | "{..} missing," | "{..} missing." | "{..} missing!"
        | "{..} not available" | "{..} unavailable" | "{..} must be installed" | "{..} not usable" | "{..} is unusable"
        | "{..} not detected" | "{..} not be located" | "{..} not present" | "{..} wasn't found" | "{..} not in path"
        | "{..} is required" | "{..} are required" | "{..} is needed" | "{..} are needed" | "{..} required to"
        | "{..} required for" | "{..} required but" => absent(last_clause(m.get(0)), m.line),
    "not import {..}" | "unable to import {..}" | "failed to import {..}" | "can't import {..}"
        => only_name(first_clause(m.get(0)))
            .filter(|_| !m.get(0).starts_with("name ") && !m.line.has("this object's requirements"))
            .map(|name| absent_tool(name, ToolKind::PythonModule)),
    "no {..} found" | "no {..} detected" | "no {..} available" | "test for {..} failed" => absent(m.get(0), m.line),
    "{..} missing" => m.line.lower.ends_with(" missing").then(|| absent(last_clause(m.get(0)), m.line)).flatten(),
    "please install {..}" | "must install {..}" | "need to install {..}" | "you need {..}" | "you must have {..}"
        | "build without {..}" | "compile without {..}" | "make sure {..} is installed" | "make sure {..} are installed"
        | "ensure {..} is installed"
        => (!asks_for_a_release(first_clause(m.get(0)))).then(|| absent(first_clause(m.get(0)), m.line)).flatten(),
    "{} is not set" | "{} not set" | "{} is not defined" | "{} not defined" | "{} must be set" | "{} must be defined"
        | "{} environment variable" | "please set {}" | "specify {}" | "set the {}" | "define {}"
        => unset_root(m.get(0)),
    "{..} does not exist" | "{..} doesn't exist"
        => words_of(m.get(0)).next_back().filter(|word| word.contains(['/', '\\', '.'])).map(absent_file),
    // These words have many other uses, so only a lone name counts.
    " requires {..}" | " needs {..}" | "{..} required" | "^missing {..}"
        => only_name(first_clause(m.get(0)))
            .filter(|_| !asks_for_a_state(m.get(0)))
            .and_then(|_| absent(first_clause(m.get(0)), m.line)),
});

const CLAUSE_ENDS: &[&str] = &[". ", "! ", ", ", "; ", " - ", " -- ", " but ", " because ", " and ", " ("];
/// What is absent in these is no dependency.
const OTHER_THINGS: &str = "function symbol section parentheses image attribute key argument arguments separator \
    operand value field column method user rule element node entry token profile names";
const PROGRAM_NOUNS: &str = "executable program binary tool utility command interpreter assembler linker";

/// "Foo < 2" and "a recent version of Foo", which may well be installed.
fn asks_for_a_release(phrase: &str) -> bool {
    phrase.contains('<') || says(phrase, "recent newer older") && says(phrase, "version")
}

/// What follows "needs" in "needs to be followed by" and "needs foo to be enabled".
fn asks_for_a_state(rest: &str) -> bool {
    let is_installed = [" be installed", " be present", " be available"].iter().any(|state| rest.contains(state));
    rest.starts_with("to ") || rest.contains(" to be ") && !is_installed || rest.starts_with("either ")
}

fn first_clause(text: &str) -> &str {
    let ends = CLAUSE_ENDS.iter().chain(&[" in ", " to ", " on ", " at ", " for ", " or "]);
    ends.filter_map(|end| text.find(end)).min().map_or(text, |end| &text[..end])
}

/// "Foo was requested, but it was" has its name in an earlier clause.
fn last_clause(text: &str) -> &str {
    let starts = CLAUSE_ENDS.iter().chain(&[": "]).filter_map(|end| text.rfind(end).map(|at| at + end.len()));
    let has_name = |start: &usize| words_of(&text[*start..]).any(is_telling);
    &text[starts.filter(has_name).max().unwrap_or(0)..]
}

fn words_of(phrase: &str) -> impl DoubleEndedIterator<Item = &str> {
    phrase.split([' ', '\'', '>']).map(bare).filter(|word| !word.is_empty())
}

fn says(phrase: &str, nouns: &str) -> bool {
    words_of(phrase).any(|word| nouns.split(' ').any(|noun| noun.eq_ignore_ascii_case(word)))
}

/// The phrase's one word that is no filler, or its one quoted word.
fn only_name(phrase: &str) -> Option<&str> {
    let mut names = words_of(phrase).filter(|word| is_telling(word));
    let quoted = first_quoted(phrase).filter(|name| !name.contains(' ') && is_telling(name));
    quoted.or(names.next().filter(|_| names.next().is_none()))
}

pub fn is_known(name: &str) -> bool {
    // M and Z are sizes far more often than libm and libz.
    if name.len() == 1 && !matches!(name, "C" | "R") {
        return false;
    }
    is_program(&name.to_ascii_lowercase())
        || library_for_package(name).is_some()
        || name.starts_with("lib") && library_for_link_name(name).is_some()
        || tool(name).is_some_and(|tool| tool.name.eq_ignore_ascii_case(name))
}

fn absent(phrase: &str, message: &Line) -> Option<Event> {
    let is_option = words_of(phrase).next_back().is_some_and(|noun| says(noun, "option options"));
    // These are everyday words too.
    if matches!(phrase, "make" | "node") && message.has("install") {
        return Some(absent_tool(phrase, ToolKind::Program));
    }
    let is_turned_off = message.has(", but ") && message.text.trim_end_matches('.').ends_with(" is OFF");
    if is_option || is_turned_off || says(phrase, OTHER_THINGS) {
        return None;
    }
    let is_about_a_gpu = says(phrase, "gpu gpus") || says(phrase, "device devices") && says(phrase, "cuda hip rocm");
    if is_about_a_gpu && !says(phrase, "library libraries libs support") {
        return Some(Event::NoGpu { vendor: None, sign: NoGpuSign::NoneCounted });
    }
    let is_program = says(phrase, PROGRAM_NOUNS)
        || message.has_any(&[" in path", "your path", " on path", " in $path", "in the path"]);
    let unnamed = || Event::NeedUnmet { message: message.shown.clone(), name: None };
    let found = by_file_name(phrase, is_program)
        .or_else(|| compiler(phrase))
        .or_else(|| script_module(phrase))
        .or_else(|| Some(by_name(only_name(phrase)?, phrase, is_program, message)))
        .or_else(|| (says(phrase, "gnu") && says(phrase, "make")).then(|| absent_tool("make", ToolKind::Program)));
    Some(found.unwrap_or_else(unnamed))
}

fn by_file_name(phrase: &str, is_program: bool) -> Option<Event> {
    let is_path = |word: &str| path::is_absolute(word) || word.contains(['/', '\\']) && word.contains('.');
    let is_file =
        |word: &&str| path::is_header(word) || path::is_library(word) || path::is_source(word) || is_path(word);
    let named_a_file = || only_name(phrase).filter(|name| name.contains(['.', '/']) && says(phrase, "file directory"));
    // Only its quotation marks keep a path with spaces whole.
    let quoted = first_quoted(phrase).filter(|text| path::is_absolute(text));
    let file =
        quoted.or_else(|| words_of(phrase).find(is_file)).or_else(named_a_file).filter(|file| !file.contains("://"))?;
    Some(match file {
        _ if path::is_header(file) || path::is_library(file) => missing(file, Finder::Script),
        _ if is_program || file.contains("/bin/") => absent_tool(file, ToolKind::Program),
        _ => absent_file(file),
    })
}

fn compiler(phrase: &str) -> Option<Event> {
    if !says(phrase, "compiler compilers") || first_quoted(phrase).is_some() || says(phrase, "support") {
        return None;
    }
    let language = ["C++", "CXX", "C", "Fortran", "CUDA", "HIP"].into_iter().find(|language| says(phrase, language));
    let language = language.or(says(phrase, "F77 F90 FC").then_some("Fortran"));
    let is_plain = language.is_some() || !words_of(phrase).any(is_telling);
    is_plain.then(|| compiler_problem(language, None, CompilerProblem::NotFound))
}

/// "The Python module mako".
fn script_module(phrase: &str) -> Option<Event> {
    if !says(phrase, "module modules package") || !says(phrase, "python python3 perl") {
        return None;
    }
    let mut names = words_of(phrase).filter(|word| is_telling(word) && !says(word, "python python3 perl"));
    let name = names.next().filter(|_| names.next().is_none())?;
    Some(absent_tool(name, if says(phrase, "perl") { ToolKind::PerlModule } else { ToolKind::PythonModule }))
}

fn by_name(name: &str, phrase: &str, is_program: bool, message: &Line) -> Event {
    let unnamed = Event::NeedUnmet { message: message.shown.clone(), name: None };
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase());
    match is_known(name) {
        true if says(name, "python python3 perl") && says(phrase, "packages modules dependencies") => unnamed,
        // Names take no article, and seldom end as verbs do.
        false if is_plain && (name.ends_with("ed") || !is_program && has_article(phrase, name)) => unnamed,
        true if is_program && tool(name).is_some() => absent_tool(name, ToolKind::Program),
        true if says(phrase, "header headers library libraries development") => {
            Event::PackageNotFound { name: name.to_owned(), finder: Finder::Script }
        }
        true if name.eq_ignore_ascii_case("clang") => absent_tool("clang", ToolKind::Program),
        true => missing(name, Finder::Script),
        false if name.contains('-') && tool(name).is_some() => absent_tool(name, ToolKind::Program),
        // Programs have names in lower case; "Configured binary" names none.
        false if is_program && name.starts_with(|c: char| c.is_ascii_lowercase()) => {
            absent_tool(name, ToolKind::Program)
        }
        false => {
            unset_root(name).unwrap_or(Event::NeedUnmet { message: message.shown.clone(), name: Some(name.to_owned()) })
        }
    }
}

fn has_article(phrase: &str, name: &str) -> bool {
    phrase.strip_suffix(name).is_some_and(|before| says(before, "a an the one"))
}

/// What a Python exception misses is mostly a module or a program, and seldom a library's development files.
pub fn in_python(name: &str, line: &Line) -> Option<Event> {
    let is_import = line.starts_any(&["importerror: ", "modulenotfounderror: "]);
    (is_import || line.starts_any(&["runtimeerror: ", "exception: ", "assertionerror: ", "oserror: "])).then_some(())?;
    let module = name.to_ascii_lowercase().replace("pytorch", "torch");
    if name == "ffmpeg" {
        return Some(absent_tool(name, ToolKind::Program));
    }
    let is_native = tool(name).is_some() || module != "torch" && library_for_package(name).is_some();
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    // Many modules have everyday names, as datasets and wheel do.
    let is_a_need = is_import || module == "torch" || line.has_any(&["install", "require"]);
    let is_module = python_module(&module).is_some() && is_a_need || is_import && is_plain && !line.has(" on ");
    (is_module && !is_native).then(|| absent_tool(&module, ToolKind::PythonModule))
}

fn absent_tool(name: &str, kind: ToolKind) -> Event {
    Event::ToolNotFound { name: name.to_owned(), kind }
}

fn absent_file(file: &str) -> Event {
    Event::SourceNotFound { path: file.to_owned(), kind: SourceKind::File }
}

/// A variable that should say where a dependency is installed.
fn unset_root(variable: &str) -> Option<Event> {
    const ROLES: &[&str] = &["_ROOT", "_DIR", "_HOME", "_PATH", "_PREFIX", "_SDK", "_LIBRARY"];
    let variable = variable.trim_start_matches("-D").trim_start_matches('$').split('=').next()?;
    (ROLES.iter().any(|role| variable.contains(role)) && !variable.starts_with("CMAKE_"))
        .then(|| Event::PackageNotFound { name: variable.to_owned(), finder: Finder::RootVariable })
}
