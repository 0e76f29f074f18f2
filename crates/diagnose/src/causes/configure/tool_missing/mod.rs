mod python;

use buildwhy_knowledge::{library_for_header, m4_macro, perl_module, tool};
use buildwhy_model::words::quoted;
use buildwhy_model::{
    CauseId, Environment, Event, Finding, Fix, Order, Remedy, SourceKind, ToolKind, Wanted, Wrapper, path,
};

use super::no_package::not_to_install;
use super::stale_build_dir::{after_upgrade, autoreconf, is_in_throwaway_environment};
use super::{at_hand, compiler_broken, package_not_found};
use crate::Case;
use crate::advice::undecided;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, grouped, is_collateral};

pub const CAUSE: Cause = Cause {
    explanation: "The build runs a program, or loads a Python, Perl or m4 module, that is not installed or not on \
        PATH. Under pip the module may be installed and still hidden, since pip builds in an empty environment. \
        Install it where the build will see it.",
    diagnose,
};

/// The start of a CMake command's name, and the call that defines it.
const CMAKE_COMMANDS: &[(&str, &str)] = &[
    ("fetchcontent_", "include(FetchContent)"),
    ("externalproject_", "include(ExternalProject)"),
    ("pkg_", "find_package(PkgConfig REQUIRED)"),
    ("gtest_", "include(GoogleTest)"),
    ("catch_discover", "include(Catch)"),
    ("cmake_dependent_option", "include(CMakeDependentOption)"),
    ("find_dependency", "include(CMakeFindDependencyMacro)"),
    ("find_package_handle_", "include(FindPackageHandleStandardArgs)"),
    ("configure_package_config", "include(CMakePackageConfigHelpers)"),
    ("write_basic_package", "include(CMakePackageConfigHelpers)"),
    ("check_cxx_compiler_flag", "include(CheckCXXCompilerFlag)"),
    ("check_c_compiler_flag", "include(CheckCCompilerFlag)"),
    ("check_cxx_source_compiles", "include(CheckCXXSourceCompiles)"),
    ("check_c_source_compiles", "include(CheckCSourceCompiles)"),
    ("check_symbol_exists", "include(CheckSymbolExists)"),
    ("check_function_exists", "include(CheckFunctionExists)"),
    ("cuda_add_", "find_package(CUDA REQUIRED)"),
    ("hip_add_", "find_package(HIP MODULE REQUIRED)"),
    ("rocm_", "find_package(ROCmCMakeBuildTools REQUIRED)"),
    ("pybind11_", "find_package(pybind11 REQUIRED)"),
    ("protobuf_generate", "find_package(Protobuf REQUIRED)"),
    ("ament_", "find_package(ament_cmake REQUIRED)"),
    ("catkin_", "find_package(catkin REQUIRED)"),
];

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = grouped(case, |clue| match clue.event {
        Event::ToolNotFound { name, kind } if !is_in_throwaway_environment(name) => Some((name.as_str(), *kind)),
        _ => None,
    });
    let findings = groups.into_iter().map(|((name, kind), clues)| {
        let finding = match kind {
            ToolKind::UnnamedProgram => unnamed_program(),
            // A setup.py imports it, so the distribution's is of no use to it.
            ToolKind::Program if name == "cython" && case.environment().under(Wrapper::Pip) => {
                python::module(case.environment(), "Cython")
            }
            ToolKind::Program => after_upgrade(case, program(case, name), name),
            ToolKind::PythonModule => python::module(case.environment(), name),
            ToolKind::PerlModule => perl(name),
            ToolKind::UnnamedMacro => unnamed_macro(case),
            ToolKind::M4Macro => autoconf_macro(case, name),
            ToolKind::CMakeCommand => cmake_command(name),
        };
        let consequences = around(case, &clues, Reach::SOON_AFTER, |event| follows(name, event));
        finding.explaining(clues).causing(consequences)
    });
    findings.collect()
}

/// Without a generator, its output is missing; without pkg-config, every package is.
fn follows(tool: &str, event: &Event) -> bool {
    let is_pkg_config = matches!(path::file_name(tool), "pkg-config" | "pkgconf" | "PkgConfig");
    match event {
        Event::HeaderNotFound { header } => {
            is_pkg_config || path::is_header(header) && library_for_header(header).is_none()
        }
        Event::PackageNotFound { .. } => is_pkg_config,
        Event::SourceNotFound { kind, .. } => !matches!(kind, SourceKind::Project | SourceKind::WorkingFolder),
        _ => is_collateral(event),
    }
}

fn missing(name: &str, summary: String) -> Finding {
    Finding::likely(CauseId::ToolMissing, summary).culprit(name)
}

fn install(name: &str) -> Fix {
    Fix::new(format!("Install {name}.")).by(Wanted::Tool(name.to_owned()))
}

fn unnamed_program() -> Finding {
    let summary = "The build starts a program that cannot be found, and the message does not name it. For an \
        extension module it is usually the compiler: cl.exe or nvcc on Windows (WinError 2).";
    let settle = "Read the last subprocess call in the traceback: its first argument is the program.";
    let fix = "Put that program on PATH; for cl or link, build from Visual Studio's x64 Native Tools Command Prompt.";
    Finding::possible(CauseId::ToolMissing, summary, settle).culprit("an unnamed program").fix(Fix::new(fix))
}

fn program(case: &Case, given: &str) -> Finding {
    let (environment, name) = (case.environment(), path::file_name(given));
    if let Some(target) = name.strip_prefix("rust-std-") {
        let summary = format!("Rust's standard library for the target {target} is not installed.");
        return missing(target, summary).fix(Fix::new(format!("Add it with `rustup target add {target}`.")));
    }
    let finding = match name == given {
        true => missing(name, format!("The build runs {name}, which is not installed or not on PATH.")),
        false => missing(name, format!("The build runs {given}, and there is no {name} at that path.")),
    };
    if let Some(fix) = not_to_install(environment, given) {
        return finding.fix(fix);
    }
    let is_script = path::has_extension(name, &["sh", "py", "pl"]) && !given.contains("/bin/");
    if tool(name).is_none() && name != given && (is_script || !path::is_absolute(given)) {
        return own_program(environment, given);
    }
    let library = package_not_found::library_of_script(name);
    let finding = match tool(without_digits(name)).or(tool(name)).is_some() || library.is_some() {
        true => finding,
        false => undecided(finding, environment, "Read the line that runs it: buildwhy knows no program of that name."),
    };
    let obtain = match (tool(name), library) {
        (Some(_), _) if name == "cc1plus" => {
            Fix::new("Install g++, in the same release as the gcc that ran.").by(Wanted::Tool(name.to_owned()))
        }
        (Some(_), _) => install(name),
        (None, Some(library)) => Fix::new(format!("Install the development files of {}, for {name}.", library.name))
            .by(Wanted::Library(library.name.to_owned())),
        (None, None) => Fix::new(unlisted_program(name)).by(Wanted::File(format!("bin/{name}"))),
    };
    let elsewhere = match name == given {
        true => format!("If {name} is installed, put its folder on the PATH that the build sees."),
        false if given.starts_with("/opt/rocm") => format!(
            "If ROCm is installed elsewhere, name its root in ROCM_PATH, or correct the setting that names {given}. If \
             not, install ROCm with its compiler, which PyTorch's wheels do not bring."
        ),
        false if given.starts_with("/usr/local/cuda") => format!(
            "If CUDA is installed elsewhere, name its root in CUDA_HOME, or correct the setting that names {given}. If \
             not, install the CUDA toolkit; the driver, PyTorch's wheels and runtime images have no compiler."
        ),
        false => recorded_path(environment, given)
            .unwrap_or_else(|| format!("If {name} is installed elsewhere, correct the setting that names {given}.")),
    };
    let stand_ins = compiler_broken::stand_ins(case, None, Some(given));
    let mut fixes: Vec<Fix> =
        (name == given).then(|| off_path(case, name)).flatten().into_iter().chain(stand_ins).collect();
    let mut ways = vec![obtain];
    // A package would not put it at a path of the build's own choosing.
    let is_own_path = name != given && !["/usr/bin", "/bin"].contains(&path::parent(given));
    if !environment.under(Wrapper::Nix) {
        ways.insert(if is_own_path { 0 } else { ways.len() }, Fix::new(elsewhere));
    }
    fixes.extend(ways);
    fixes.order_by(|fix| fix.workaround);
    finding.fixes(fixes)
}

/// Python and R build extensions with the tools that they were built with themselves, on whatever machine that was.
fn recorded_path(environment: &Environment, given: &str) -> Option<String> {
    let name = path::file_name(given);
    let variable = match without_digits(name).rsplit('-').next()? {
        "gcc" | "cc" | "clang" => "CC",
        "g++" | "c++" | "clang++" => "CXX",
        "gfortran" => "FC",
        "ar" => "AR",
        _ => return None,
    };
    Some(match () {
        () if environment.under(Wrapper::R) => format!(
            "That path comes from ~/.R/Makevars, or else from R's own etc/Makeconf: in ~/.R/Makevars, set {variable} \
             to a {name} that you have, after installing one if need be."
        ),
        () if environment.under(Wrapper::Pip) && environment.vendor.is_none() => format!(
            "That path comes from {variable}, or else from the build of this Python: set {variable} to a {name} that \
             you have, after installing one if need be."
        ),
        () => return None,
    })
}

/// A shell says "not found" of a script whose interpreter is what is missing.
fn own_program(environment: &Environment, given: &str) -> Finding {
    let fix = format!(
        "Run `head -1 {}` in the step's folder. If the file is there, install the interpreter that this line names, or \
         remove a carriage return from its end. If not, check the working folder, the git submodules, the step that \
         should create it, and that the project's path has no space.",
        quoted(given)
    );
    let finding = missing(path::file_name(given), format!("The build cannot start {given}, a program of the project."));
    undecided(finding, environment, "See whether the file is there.").fix(Fix::new(fix))
}

/// `gcc` for `gcc-12`, and `cmake` for `cmake3`.
fn without_digits(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-')
}

fn unlisted_program(name: &str) -> String {
    let plain = without_digits(name);
    match tool(plain) {
        _ if name == "cc1" => {
            "cc1 is a part of GCC, which gcc finds from its own place: install GCC again, whole, and \
            run the gcc in that install, not a copy."
                .to_owned()
        }
        Some(_) if plain == "python" => format!(
            "Install that release beside the system's Python (uv and conda can fetch it), or write python3 for {name} \
             if the project takes your release."
        ),
        Some(_) => format!(
            "A setting asks for exactly {name}: change it to the {plain} that you have (CC, CXX or FC, a build file, \
             or R's ~/.R/Makevars), or install that release."
        ),
        None => format!(
            "Install the program {name}, if a package has it or the project's instructions name it; if the project \
             makes it, build that part first. Otherwise the word is no program: a typo, an empty variable or a space \
             in a path has put it at the start of a command."
        ),
    }
}

fn off_path(case: &Case, name: &str) -> Option<Fix> {
    let copy = at_hand::programs(case, name).into_iter().find(|copy| copy.name() == name && !copy.is_on_path)?;
    let folder = path::parent(&copy.file);
    Some(
        Fix::new(format!("{name} is installed in {folder}: put that on PATH.")).by(Remedy::search_path("PATH", folder)),
    )
}

fn perl(name: &str) -> Finding {
    let module = name.trim_end_matches(".pm").replace('/', "::");
    let wanted = match perl_module(name) {
        Some(tool) => Wanted::Tool(tool.name.to_owned()),
        None => Wanted::File(format!("{}.pm", module.replace("::", "/"))),
    };
    missing(&module, format!("The build needs the Perl module {module}, which is not installed."))
        .fix(Fix::new(format!("Install the Perl module {module}.")).by(wanted))
        .fix(Fix::new("If it is installed, or is the project's own, put its folder in PERL5LIB."))
}

fn unnamed_macro(case: &Case) -> Finding {
    let summary = "The shell cannot read configure, most often since an m4 macro was left unexpanded in it: the \
        package with that macro was not there when configure was made.";
    let settle = "Read that line of configure: PKG_ macros come with pkg-config, AX_ ones with autoconf-archive, and \
        LT_ ones with libtool.";
    let usual = ["PKG_CHECK_MODULES", "AX_PTHREAD", "LT_INIT"].into_iter().filter_map(m4_macro);
    let fix = Fix::new("Install pkg-config, autoconf-archive and libtool, and generate the configure script again.");
    let fix = usual.fold(fix, |fix, tool| fix.by(Wanted::Tool(tool.name.to_owned())));
    Finding::possible(CauseId::ToolMissing, summary, settle).culprit("an m4 macro").fix(fix.by(autoreconf(case)))
}

fn autoconf_macro(case: &Case, name: &str) -> Finding {
    const OWN: &str = "AC_MSG_ERROR AC_MSG_FAILURE AC_MSG_WARN AC_MSG_NOTICE AC_MSG_RESULT AC_MSG_CHECKING AC_DEFINE \
        AC_DEFINE_UNQUOTED AC_SUBST AS_IF AC_CHECK_LIB AC_CHECK_HEADER AC_CHECK_HEADERS AC_SEARCH_LIBS";
    let is_autoconfs_own = OWN.split_whitespace().any(|own| own == name);
    // Autoconf blames one of its own macros when that is an argument of the undefined one.
    let sources = match name {
        _ if is_autoconfs_own => vec!["PKG_CHECK_MODULES", "AX_PTHREAD"],
        "pkgconfigdir" => vec!["PKG_INSTALLDIR"],
        _ => vec![name],
    };
    let summary = match is_autoconfs_own {
        true => {
            format!("{name} was left unexpanded, because the macro around it was not defined when configure was made.")
        }
        false => format!("{name} is undefined: the package with its m4 macro was not there when configure was made."),
    };
    let regenerate = autoreconf(case);
    let supply = |tool: &buildwhy_knowledge::Tool| {
        let fix = Fix::new(format!("Install {}, and generate the configure script again.", tool.name));
        fix.by(Wanted::Tool(tool.name.to_owned())).by(regenerate.clone())
    };
    let known: Vec<Fix> = sources.into_iter().filter_map(m4_macro).map(supply).collect();
    let unknown = format!(
        "Install the development package of the library that {name} is named after, or else autoconf-archive, and \
         run `autoreconf -fi`."
    );
    let finding = match known.is_empty() {
        true => missing(name, summary).fix(Fix::new(unknown)).doubted("A misspelt macro reads the same."),
        false => missing(name, summary),
    };
    finding
        .fixes(known)
        .fix(Fix::new("If it is installed already, generate the configure script again.").by(regenerate))
}

fn cmake_command(name: &str) -> Finding {
    let lower = name.to_ascii_lowercase();
    let summary = format!("CMake does not know the command {name}: the module that defines it was not loaded.");
    let Some((_, call)) = CMAKE_COMMANDS.iter().find(|(start, _)| lower.starts_with(start)) else {
        let check = format!(
            "Check the spelling of {name}, the include() or find_package() that defines it, and that this \
                CMake is new enough."
        );
        return missing(name, summary)
            .doubted(format!("Search the project for `macro({name}` and `function({name}`."))
            .fix(Fix::new("Configure the project's top folder, not a subfolder, with its submodules fetched."))
            .fix(Fix::new(check));
    };
    let fix = Fix::new(format!("Call `{call}` before it, and check that the package is found."));
    missing(name, summary).fix(fix.by(Remedy::BuildEdit { change: None }))
}
