//! Compilers that are absent or fail their first test, as every tool but CMake says it.

use super::cmake::compiler_problem;
use crate::line::{Line, first_quoted};
use crate::pattern::{Match, last_name};
use crate::{CompilerProblem, Event, path};

/// How far above its verdict a configure script names the compiler that it chose.
const LINES_TO_CHOICE: usize = 12;

rows!(pub static WORDINGS: Event = |m| {
    "error: unknown compiler(s): {..}" => absent(None, first_quoted(m.get(0))),
    "error: no acceptable {} compiler found" => absent(Some(m.get(0)), None),
    "no xcode or clt version" | "error{..}requires xcode, but active" => absent(None, Some("Xcode")),
    "configuration file {} could not be found for installation"
        | "could not set up the environment for microsoft visual studio" | "unable to find a compatible visual studio"
        | "error: could not find{..}vswhere" | "unable to find a valid visual studio" | "error: could not parse vswhere"
        | "could not find visual studio" | "could not find any visual studio installation" | "error msb3428"
        | "error msb4019{..}microsoft.cpp" | "error msb4278" | "error msb8003" | "error msb8007" | "error trk0005"
        => absent(None, Some("Visual Studio")),
    "microsoft visual c++ {..}is required" | "unable to find vcvarsall.bat"
        => absent(None, Some("Microsoft Visual C++")),
    "error msb8020: the build tools for {..} cannot be found" => absent(None, Some(m.get(0))),
    "error msb4019{..}buildcustomizations\\cuda" => compiler_problem(Some("CUDA"), None, CompilerProblem::NoToolset),
    "language not currently supported by {}"
        => compiler_problem(
            m.line.text.split(" language").next().map(last_name),
            Some(m.get(0)),
            CompilerProblem::WrongGenerator,
        ),

    "error: unable to determine dynamic linker" | "error: unknown linker(s)" => failing(None, Some("(its linker)")),
    "error: {} preprocessor {} fails sanity check" => failing(Some(m.get(0)), Some(m.get(1))),
    "error: executables created by {} compiler {..} are not runnable" => failing(None, Some(m.get(1))),
    "cannot compute suffix of object files" | "cannot compute suffix of executables"
        | "unable to detect linker for compiler" | "c compiler test failed" | "no working c compiler found"
        | "could not find a working compiler"
        => failing(None, checked_compiler(m).as_deref()),
    "error: compiler {..} cannot compile programs" | "error: compiler {..} can not compile programs"
        | "{} is unable to create an executable file" => failing(None, Some(m.get(0))),
    "{} compiler cannot create executables" | "cannot run {} compiled programs"
        => failing(Some(m.get(0)), checked_compiler(m).as_deref()),
});

fn absent(language: Option<&str>, compiler: Option<&str>) -> Event {
    compiler_problem(language, compiler, CompilerProblem::NotFound)
}

fn failing(language: Option<&str>, compiler: Option<&str>) -> Event {
    compiler_problem(language, compiler, CompilerProblem::FailsTest)
}

fn checked_compiler(found: &Match) -> Option<String> {
    let named = |line: Line| {
        let (_, answer) = line.after("checking for")?.split_once("... ")?;
        crate::command::tool_name(answer).map(|_| path::file_name(answer).to_owned())
    };
    found.window.behind(LINES_TO_CHOICE).find_map(named)
}
