//! The wordings of CMake's own errors.

use super::packages;
use super::versions::{self, at_least, rejected, too_old};
use crate::line::{Line, first_quoted};
use crate::pattern::Match;
use crate::{CompilerProblem, Event, Finder, SourceKind, Staleness, ToolKind};

rows!(pub static WORDINGS: Event = |m| {
    "error running test executable{..}path: {}" => Event::TestDiscoveryFailed { program: m.own(1) },
    "error running test executable {}" | "error listing tests from executable {}"
        => Event::TestDiscoveryFailed { program: m.own(0) },
    "compatibility with cmake < 3.5 has been removed" => Event::OldCMakeProject,
    "policy {} may not be set to old behavior" => Event::OldCMakePolicy { policy: m.own(0), is_set_to_old: true },
    "the location property may not be read from target" => relies_on("CMP0026"),
    "error{..}the target name {} is reserved" => relies_on("CMP0037"),
    "command should not be called; see {}" => relies_on(m.get(0)),
    "by not providing 'find{}.cmake'{..}cmake did not" => policy_removing(m.get(0)).map(relies_on),
    "cmake {} or higher is required.{..}running version {}" => rejected("CMake", m.optional(2), at_least(m.get(0))),
    "could not find {}: found unsuitable version{..}(found {..}-notfound" => packages::missing(m.get(0), Finder::CMake),
    "could not find {}: found unsuitable version {}, required range is '{..}...{..}'"
        => rejected(m.get(0), m.optional(1), Some(format!(">={},<={}", m.get(2), m.get(3)).replace("=<", ""))),
    "could not find {}: found unsuitable version {}, but required is {..}("
        | "could not find {}: found unsuitable version {}, but required is {..}"
        => rejected(m.get(0), m.optional(1), Some(condition(m.get(2)))),
    "configuration file for package {} that is compatible with requested version {}"
        | "configuration file for package {} that exactly matches requested version {}"
        => rejected(
            m.get(0),
            m.line.after(", version: ").and_then(|rest| rest.split(' ').next()).map(str::to_owned),
            m.optional(1),
        ),
    "policy {} is not known to this version of cmake" | "_standard is set to invalid value"
        | "does not recognize sub-command" | "could not read presets{..}unrecognized 'version'"
        | "generator expression is only suitable" | "expression requires one or zero parameters"
        | "_standard property on target {} contained an invalid" | "is imported but not globally visible"
        | "did not evaluate to a known generator expression" => too_old("CMake"),
    "compiler feature {} is not known to" | "requires the language dialect {}" => too_old("the compiler"),
    "error{..}findcuda says cuda version is {} {..}headers say the version is {}"
        => rejected("CUDA", m.optional(3), m.optional(1)),
    "found two conflicting cuda installs" => rejected("CUDA", None, None),
    "error{..}no known features for {} compiler" => compiler_problem(None, None, CompilerProblem::FailsTest),

    "cmakecache.txt directory {..} is different than" | "does not match the source {..} used to generate cache"
        => stale("CMakeCache.txt", Staleness::Moved),
    "does not match the generator used previously" | "does not match the platform used previously"
        | "does not match the toolset used previously" => stale("CMakeCache.txt", Staleness::OtherGenerator),
    "running {} '--version' failed with" | "running {} '-?' failed with"
        => if m.get(0).contains("build-env") || m.get(0).contains("builds-v0") {
            stale(m.get(0), Staleness::OldOutput)
        } else {
            program(m.get(0))
        },

    "cannot find source file: {}" => Event::SourceNotFound { path: m.own(0), kind: SourceKind::File },
    "source directory {..} does not appear to contain cmakelists"
        | "source directory {..} does not contain a cmakelists" | "source directory {..} does not exist"
        | "given source {..} which is not an existing directory"
        => Event::SourceNotFound { path: m.get(0).trim_matches('\'').to_owned(), kind: SourceKind::Project },
    "failed to open for reading (no such file or directory): {}" | "file {} cannot be read"
        | "cmake error: file {} does not exist" => Event::SourceNotFound { path: m.own(0), kind: SourceKind::File },
    "could not find {} file: find{}"
        => first_release_finding(m.get(1)).map(|release| rejected("CMake", None, at_least(release))),
    "could not find {} file: {}"
        => matches!(m.get(0), "load" | "requested" | "toolchain")
            .then(|| Event::SourceNotFound { path: m.own(1), kind: SourceKind::File }),

    "is set to the hipcc wrapper: {..} this is not supported"
        => compiler_problem(Some("HIP"), Some("hipcc"), CompilerProblem::Wrapper),
    "could not create named generator {..}" | "generator {..} does not support platform spec"
        | "generator {..} does not support toolset spec"
        => compiler_problem(None, Some(m.get(0)), CompilerProblem::WrongGenerator),
    "error evaluating generator expression: {..} $<link_only:...> may only be used for linking"
        => Event::CommandGarbled { sign: crate::Garbling::Unexpanded, word: m.optional(0) },
    "error{..}no cmake script provided"
        => Event::CommandGarbled { sign: crate::Garbling::MissingArgument, word: Some("cmake -P".into()) },
    "error: parse error in command line argument: {}"
        => Event::CommandGarbled { sign: crate::Garbling::MissingArgument, word: m.optional(0) },
    "cmake error: unknown argument {}" => Event::FlagRejected { flag: m.own(0), tool: Some("cmake".into()) },
    "no cuda toolset found" => compiler_problem(Some("CUDA"), None, CompilerProblem::NoToolset),
    "no cmake_{}_compiler could be found" | "cmake_{}_compiler not set, after enablelanguage"
        => compiler_problem(Some(m.get(0)), None, CompilerProblem::NotFound),
    "the cmake_{}_compiler: {..} is not a full path" | "could not find compiler set in environment variable {}: {}"
        | "could not find the compiler specified in the environment variable {}: {}"
        => compiler_problem(Some(m.get(0)), Some(m.get(1)), CompilerProblem::NotFound),
    "the {} compiler {..} is not able to compile"
        => compiler_problem(Some(m.get(0)), Some(m.get(1).trim_matches('\'')), CompilerProblem::FailsTest),
    "compiling the {} compiler identification source file{..}_compiler-notfound"
        => compiler_problem(Some(m.get(0)), None, CompilerProblem::NotFound),
    "compiling the {} compiler identification source file"
        => compiler_problem(Some(m.get(0)), None, CompilerProblem::FailsTest),
    "could not find any instance of visual studio"
        => compiler_problem(None, Some("Visual Studio"), CompilerProblem::NotFound),
    "unable to find a build program corresponding to {}"
        => program(if m.get(0).contains("Ninja") { "ninja" } else { "make" }),
    "failed to run msbuild command" => compiler_problem(None, Some("MSBuild"), CompilerProblem::NotFound),
    "failed to find nvcc" | "could not find nvcc" | "could not find 'nvcc'" => program("nvcc"),
    "specify cuda_toolkit_root_dir{..}error" | "error{..}specify cuda_toolkit_root_dir"
        | "cannot find the cuda libraries" => packages::missing("CUDA", Finder::CMake),
    "unknown cmake command {}"
        => first_release_with(m.get(0)).map(|release| rejected("CMake", None, at_least(release))),
    "unknown cmake command {}"
        => module_of(m.get(0))
            .map(|package| packages::missing(&format!("{package}::{}", m.get(0)), Finder::CMakeCommand)),
    "no sources given to target: {}{..}error" | "error{..}no sources given to target: {}"
        => Event::SourceNotFound { path: m.line.words().next_back()?.to_owned(), kind: SourceKind::File },
    "imported target {} includes non-existent path {}"
        | "imported target {} references the file {} but this file does not exist" => broken(m.get(0), m.get(1)),
    "project {} specifies {} as an include dir, which is not found" => broken(m.get(0), m.get(1)),
    "file or directory {} referenced by variable {} does not exist" => broken(m.get(1).split('_').next()?, m.get(0)),
    "unknown cmake command {}" => Event::ToolNotFound { name: m.own(0), kind: ToolKind::CMakeCommand },

    "could not find openssl, try to set the path" => packages::missing("OpenSSL", Finder::CMake),
    "could not find {} (missing: {..})" => separate_part(m.get(0), m.get(1)),
    "could not find {} (missing: {..})"
        => (m.get(0).starts_with("Python") && !m.get(1).contains("EXECUTABLE"))
            .then(|| Event::PackageNotFound { name: m.own(0), finder: Finder::CMake }),
    "called with non-existent target {}" | "error{..}target {} not found"
        => m.line
            .words()
            .rfind(|word| word.contains("::"))
            .map(|name| Event::PackageNotFound { name: name.to_owned(), finder: Finder::CMakeTarget }),
    "by not providing 'find{}.cmake'{..}cmake did not"
        => first_release_finding(m.get(0)).map(|release| rejected("CMake", None, at_least(release))),
    // No program brings such a file by being on PATH.
    "could not find a package configuration file provided by {}"
        | "configuration file provided by {}, but cmake did not"
        | "by not providing 'find{}.cmake' in cmake_module_path"
        => Event::PackageNotFound { name: m.own(0), finder: Finder::CMake },
    "failed to find required qt component {}" | "failed to find qt component {}"
        => packages::missing(&format!("Qt6{}", m.get(0)), Finder::CMake),
    "could not be found because dependency {} could not be found" => packages::missing(m.get(0), Finder::CMake),
    "could not find {} (missing" | "failed to find required {} component"
        | "set {}_found to false so package{..}not found" | "package {} is considered to be not found"
        | "no 'find{}.cmake' found in cmake_module_path" => packages::missing(m.get(0), Finder::CMake),
    "error{..} (missing: {}"
        => (!m.get(1).starts_with("CMAKE_")).then(|| packages::missing(m.get(1), Finder::CMakeVariable)),
    "(find_program): could not find {} using the following" => program(first_name_tried(m).unwrap_or(m.get(0))),
    "could not find {} using the following"
        => packages::missing(first_name_tried(m).unwrap_or(m.get(0)), Finder::CMake),
    "required package was not found" | "required packages were not found" | "none of the required {} found"
        => unmet_module(m),
    "set to notfound{..}cmake files: {}"
        => Event::PackageNotFound { name: crate::path::file_name(m.get(1)).into(), finder: Finder::CMakeVariable },
    "links to: {} but the target was not found" | "links to target {} but the target was not found"
        | "contains: {} but the target was not found"
        => Event::PackageNotFound { name: m.own(0), finder: Finder::CMakeTarget },
});

/// The one part that a Find module lacks, where that is installed apart from its package.
fn separate_part(package: &str, missing: &str) -> Option<Event> {
    let first = missing.split_whitespace().next()?;
    let own = first.strip_suffix("_EXECUTABLE").and_then(|name| name.rsplit('_').next()).map(str::to_ascii_lowercase);
    match package {
        "Doxygen" => (first == "dot").then(|| program(first)),
        "X11" | "OpenGL" => buildwhy_knowledge::library_for_link_name(first)
            .map(|_| Event::PackageNotFound { name: first.to_owned(), finder: Finder::Script }),
        _ => own.filter(|name| packages::is_program(name) && !missing.contains("_LIBRAR")).map(|name| program(&name)),
    }
}

/// CMake's own commands that old releases lack.
fn first_release_with(command: &str) -> Option<&'static str> {
    Some(match command.to_ascii_lowercase().as_str() {
        "target_include_directories" | "target_compile_definitions" => "2.8.11",
        "target_compile_options" | "add_compile_options" | "cmake_host_system_information" => "2.8.12",
        "target_compile_features" | "target_sources" => "3.1",
        "continue" => "3.2",
        "include_guard" => "3.10",
        "add_compile_definitions" => "3.12",
        "add_link_options" | "target_link_options" | "target_link_directories" => "3.13",
        "target_precompile_headers" => "3.16",
        "cmake_language" => "3.18",
        "cmake_path" => "3.20",
        "block" => "3.25",
        _ => return None,
    })
}

/// CMake's own Find modules that old releases lack, for packages that bring no configuration file.
fn first_release_finding(package: &str) -> Option<&'static str> {
    Some(match package {
        "OpenACC" => "3.10",
        "Iconv" => "3.11",
        "Python" | "Python2" | "Python3" => "3.12",
        "Fontconfig" | "SQLite3" => "3.14",
        "CUDAToolkit" => "3.17",
        _ => return None,
    })
}

/// Commands that a toolkit's package defines.
fn module_of(command: &str) -> Option<&'static str> {
    let packages = [
        ("hip_", "HIP"),
        ("cuda_", "CUDA"),
        ("rocm_", "ROCmCMakeBuildTools"),
        ("qt5_", "Qt5"),
        ("qt_", "Qt6"),
        ("pybind11_", "pybind11"),
    ];
    packages
        .into_iter()
        .find(|(prefix, _)| command.to_ascii_lowercase().starts_with(prefix))
        .map(|(_, package)| package)
}

fn first_name_tried<'a>(found: &'a Match) -> Option<&'a str> {
    let names = found.line.after("following names:").or_else(|| found.line.after("following files:"))?;
    names.split([',', ' ']).next().filter(|name| !name.is_empty())
}

wordings!(static MODULE_PROBLEMS: Event = [versions::WORDINGS, packages::WORDINGS]);

/// FindPkgConfig names the module in its error, and what is wrong with it only in the status lines above.
fn unmet_module(found: &Match) -> Event {
    const STATUS_LINES: usize = 10;
    let reason = |line: Line| MODULE_PROBLEMS.read(&line, found.window);
    let asked = |line: Line| line.has("checking for").then(|| first_quoted(&line.text).map(str::to_owned)).flatten();
    let listed = found.line.after("were not found: - ").map(str::to_owned);
    let name = listed.or_else(|| found.optional(0)).or_else(|| found.window.behind(STATUS_LINES).find_map(asked));
    let by_name = match name.as_deref().and_then(|name| name.split([' ', '>', '=', ';']).next()) {
        Some(name) => packages::missing(name, Finder::PkgConfig),
        None => Event::NeedUnmet { message: "A required pkg-config module was not found".into(), name: None },
    };
    let mut status = found.window.behind(STATUS_LINES).take_while(|line| !line.has("checking for"));
    status.find_map(reason).unwrap_or(by_name)
}

/// The policy under which CMake no longer has its own Find module for this package.
fn policy_removing(package: &str) -> Option<&'static str> {
    Some(match package {
        "Dart" => "CMP0145",
        "CUDA" => "CMP0146",
        "PythonInterp" | "PythonLibs" => "CMP0148",
        _ => return None,
    })
}

fn relies_on(policy: &str) -> Event {
    Event::OldCMakePolicy { policy: policy.to_owned(), is_set_to_old: false }
}

/// `>=3.1` for `at least '3.1'`.
fn condition(wanted: &str) -> String {
    wanted.replace("at least ", ">=").replace("exact version ", "==")
}

pub(super) fn broken(package: &str, file: &str) -> Event {
    Event::PackageConfigBroken { package: package.to_owned(), file: file.to_owned() }
}

fn stale(what: &str, reason: Staleness) -> Event {
    Event::StaleState { what: what.to_owned(), reason }
}

fn program(name: &str) -> Event {
    Event::ToolNotFound { name: name.to_owned(), kind: ToolKind::Program }
}

pub fn compiler_problem(language: Option<&str>, compiler: Option<&str>, problem: CompilerProblem) -> Event {
    Event::CompilerUnusable { language: language.map(str::to_owned), compiler: compiler.map(str::to_owned), problem }
}
