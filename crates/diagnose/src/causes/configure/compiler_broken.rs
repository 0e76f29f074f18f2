use buildwhy_model::{
    BuildSystem, CauseId, CompilerProblem, Environment, Event, Finding, Fix, Language, Platform, Setting, Vendor,
    Wanted, Wrapper, path,
};

use super::at_hand::{self, without_release};
use crate::Case;
use crate::advice::take_a_wheel;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, grouped, says_little};

pub const CAUSE: Cause = Cause {
    explanation: "The compiler is not installed, is of the wrong kind, or cannot build the small test program that \
        configuring starts with. The usual reasons are a CC, CXX or CMAKE_<LANG>_COMPILER that names the wrong file, \
        and a toolkit that is not on PATH. Install or name the right compiler, then configure afresh, because the old \
        choice is cached.",
    diagnose,
};

const INSTALL_MSVC: &str = "Install Visual Studio Build Tools with \"Desktop development with C++\", and build from \
    its x64 Native Tools Command Prompt.";

const MOST_RELEASES: usize = 3;

/// A language's compilers.
struct Family {
    language: Language,
    /// As CMake, configure scripts and the variables name the language; the first is for the reader.
    names: &'static [&'static str],
    /// The usual one first.
    programs: &'static [&'static str],
}

const FAMILIES: &[Family] = &[
    Family { language: Language::C, names: &["C", "CC"], programs: &["gcc", "cc", "clang"] },
    Family { language: Language::Cxx, names: &["C++", "CXX"], programs: &["g++", "c++", "clang++"] },
    Family { language: Language::Fortran, names: &["Fortran", "FC"], programs: &["gfortran", "flang"] },
    Family { language: Language::Cuda, names: &["CUDA", "CUDACXX"], programs: &["nvcc"] },
    Family { language: Language::Hip, names: &["HIP", "HIPCXX"], programs: &["amdclang++"] },
];

impl Family {
    fn of(language: Option<&str>, compiler: Option<&str>) -> Option<&'static Self> {
        let program = compiler.map(|name| without_release(path::file_name(name)));
        let last_part = program.and_then(|program| program.rsplit('-').next());
        let by_name = FAMILIES.iter().find(|family| language.is_some_and(|name| family.names.contains(&name)));
        by_name.or_else(|| FAMILIES.iter().find(|family| last_part.is_some_and(|name| family.programs.contains(&name))))
    }
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = grouped(case, |clue| match clue.event {
        Event::CompilerUnusable { problem, .. } => Some(*problem),
        _ => None,
    });
    let findings = groups.into_iter().filter_map(|(problem, clues)| {
        let is_symptom = match problem {
            // What CMake says after it has missed a compiler at a given path follows from that.
            CompilerProblem::NotFound => {
                !matches!(clues[0].event, Event::CompilerUnusable { compiler: Some(it), .. } if path::is_absolute(it))
            }
            CompilerProblem::FailsTest => true,
            _ => false,
        };
        let reach = Reach { after: CompilerProblem::QUOTED_OUTPUT, ..Reach::NEARBY };
        if is_symptom && !around(case, &clues, reach, is_deeper).is_empty() {
            return None;
        }
        let named = clues.iter().filter_map(|clue| match clue.event {
            Event::CompilerUnusable { language, compiler, .. } => Some((language.as_deref(), compiler.as_deref())),
            _ => None,
        });
        let language = named.clone().find_map(|(language, _)| language);
        let compiler = named.clone().find_map(|(_, compiler)| compiler);
        let finding = match problem {
            CompilerProblem::NotFound => absent(case, language, compiler),
            CompilerProblem::FailsTest => failing(case, language, compiler),
            // The GPU causes know the toolkits that could take its place.
            CompilerProblem::Wrapper => return None,
            CompilerProblem::WrongGenerator => wrong_generator(language, compiler),
            CompilerProblem::NoToolset => no_toolset(),
        };
        Some(finding.causing(around(case, &clues, Reach::NEARBY, says_little)).explaining(clues))
    });
    findings.collect()
}

fn is_deeper(event: &Event) -> bool {
    !says_little(event)
        && !matches!(event, Event::CompilerUnusable { .. } | Event::OptionUnused { .. } | Event::InGpuGroup)
}

fn broken(language: Option<&str>, compiler: Option<&str>, what: &str) -> Finding {
    let language = Family::of(language, None).map(|family| family.names[0]).or(language);
    let role = language.map_or("compiler".into(), |language| format!("{language} compiler"));
    let subject = compiler.map_or(role.clone(), |compiler| format!("{role} {compiler}"));
    Finding::likely(CauseId::CompilerBroken, format!("The {subject} {what}."))
        .culprit(compiler.map_or(role.as_str(), path::file_name))
}

pub(super) fn absent(case: &Case, language: Option<&str>, compiler: Option<&str>) -> Finding {
    let environment = case.environment();
    let variable = language.map(|language| format!("CMAKE_{}_COMPILER", language.replace("C++", "CXX")));
    let (other_kinds, installed): (Vec<Fix>, Vec<Fix>) =
        stand_ins(case, language, compiler).into_iter().partition(|fix| fix.workaround);
    let name_it =
        Fix::new("If it is installed, put its folder on PATH or name it by its full path, and configure afresh.");
    let is_by_path = compiler.is_some_and(path::is_absolute) && environment.invocation.is_none();
    let correct = is_by_path.then(|| {
        let setting = variable.as_deref().unwrap_or("CC or CXX");
        Fix::new(format!(
            "If that compiler is installed elsewhere, or in another release, correct {setting}, or the variable that \
             gives this path, and configure in an empty folder. If not, install it."
        ))
    });
    broken(language, compiler, "was not found: it is not installed, or not on PATH")
        .fixes(correct)
        .culprits(variable.filter(|_| environment.build_system == Some(BuildSystem::CMake)))
        .fixes(installed)
        .fixes(obtain(environment, language, compiler))
        .fixes(usual_place(environment, language))
        .fix(name_it)
        .fixes(take_a_wheel(environment))
        .fixes(other_kinds)
}

/// The installed compilers that can take an absent one's place. A cross compiler has only its own releases.
pub(super) fn stand_ins(case: &Case, language: Option<&str>, compiler: Option<&str>) -> Vec<Fix> {
    let Some(family) = Family::of(language, compiler) else { return Vec::new() };
    let own = compiler.map(|name| without_release(path::file_name(name)));
    let is_cross = own.is_some_and(|name| name.contains('-'));
    let others = family.programs.iter().copied().filter(|name| !is_cross && Some(*name) != own);
    let mut fixes = Vec::new();
    for name in own.into_iter().chain(others) {
        let programs = at_hand::programs(case, name).into_iter().filter(|program| Some(program.word()) != compiler);
        for program in programs.take(MOST_RELEASES) {
            let summary = format!("Use {}, which is installed, as the {} compiler", program.word(), family.names[0]);
            let fix = match own.filter(|own| *own != name) {
                Some(own) => Fix::workaround(format!("{summary}; that gives up {own}.")),
                None => Fix::new(format!("{summary}.")),
            };
            fixes.push(fix.by(Setting::Compiler { language: family.language, program: program.word().to_owned() }));
        }
    }
    fixes
}

fn obtain(environment: &Environment, language: Option<&str>, compiler: Option<&str>) -> Vec<Fix> {
    let is_microsofts = compiler.is_some_and(|name| name.contains("Visual") || name == "MSBuild" || name == "cl");
    let usual = match language.unwrap_or("C") {
        "HIP" => Some("hipcc"),
        "ASM_NASM" => Some("nasm"),
        "Rust" => Some("rustc"),
        _ => {
            Family::of(language, compiler).or(Family::of(language.or(Some("C")), None)).map(|family| family.programs[0])
        }
    };
    let is_native = matches!(usual, Some("gcc" | "g++"));
    // The system's Clang is not ROCm's.
    let named = compiler.filter(|path| !path.starts_with("/opt/rocm")).map(path::file_name);
    let named = named.filter(|name| buildwhy_knowledge::tool(name).is_some());
    let tool = |name: &str| Wanted::Tool(name.to_owned());
    // A Python package that misses the C compiler mostly misses the C++ one next.
    let install = match usual == Some("gcc") && environment.under(Wrapper::WheelBuild) {
        true => Some(Fix::new("Install the C and C++ compilers.").by(tool("gcc")).by(tool("g++"))),
        false => named.or(usual).map(|name| Fix::new(format!("Install {name}.")).by(tool(name))),
    };
    match environment.platform {
        _ if is_microsofts => vec![Fix::new(INSTALL_MSVC)],
        Some(Platform::Windows) if is_native => vec![Fix::new(INSTALL_MSVC)],
        Some(Platform::MacOs) if is_native => vec![Fix::new("Install Apple's tools with `xcode-select --install`.")],
        None if is_native => install.into_iter().chain([Fix::new(format!("On Windows: {INSTALL_MSVC}"))]).collect(),
        _ => install.into_iter().collect(),
    }
}

/// A GPU toolkit is more often off PATH than absent, where the machine cannot be asked.
fn usual_place(environment: &Environment, language: Option<&str>) -> Option<Fix> {
    let language = Family::of(language, None)?.language;
    let (root, inside) = match language {
        Language::Cuda => (environment.toolkit_root(Vendor::Nvidia), "bin/nvcc"),
        Language::Hip => (environment.toolkit_root(Vendor::Amd), "llvm/bin/clang++"),
        _ => return None,
    };
    let setting = Setting::Compiler { language, program: format!("{root}/{inside}") };
    let is_unseen = environment.invocation.is_none() && environment.platform != Some(Platform::Windows);
    is_unseen.then(|| Fix::new(format!("If the toolkit is installed in {root}, name its compiler.")).by(setting))
}

fn failing(case: &Case, language: Option<&str>, compiler: Option<&str>) -> Finding {
    let environment = case.environment();
    let file = match environment.build_system {
        Some(BuildSystem::CMake) => "CMakeFiles/CMakeConfigureLog.yaml (CMakeError.log before CMake 3.26)",
        Some(BuildSystem::Meson) => "meson-logs/meson-log.txt",
        _ => "config.log",
    };
    let place = if environment.under(Wrapper::Spack) { "the stage folder" } else { "the build folder" };
    let is_clang_for_cxx = |compiler: &str| compiler.contains("clang++") || compiler.contains("hipcc");
    let usual = match (environment.platform, Family::of(language, compiler).map(|family| family.language)) {
        (_, Some(Language::Fortran)) => "",
        (_, Some(Language::Cuda)) => " Most often the host's GCC or Visual Studio is newer than this CUDA accepts.",
        (Some(Platform::MacOs), _) => " Most often Apple's tools need installing again (`xcode-select --install`).",
        (Some(Platform::Windows), _) => " Most often the Windows SDK is missing, or this is no Developer Prompt.",
        (_, language) if language == Some(Language::Hip) || compiler.is_some_and(is_clang_for_cxx) => {
            " Most often Clang takes the newest GCC in /usr/lib/gcc, and that lacks its C++ library: install \
             libstdc++-12-dev on Ubuntu 22.04, libstdc++-14-dev on 24.04."
        }
        _ => " Most often the toolchain is incomplete (build-essential, libc6-dev), or CC or CFLAGS is set wrongly.",
    };
    let offer = if environment.invocation.is_none() { "; `buildwhy run` reads it for you" } else { "" };
    let read = format!("Read the compiler's own error in {file} in {place}{offer}.{usual}");
    let check = "Check CC, CXX, CFLAGS and LDFLAGS for a flag, library or path that this compiler cannot use, and \
        that the C library's development files are installed.";
    broken(language, compiler, "cannot build or run the small test program that configuring starts with")
        .fixes([Fix::new(read), Fix::new(check)])
}

fn wrong_generator(language: Option<&str>, generator: Option<&str>) -> Finding {
    let why = language.map(|language| format!(": it has no {language} support")).unwrap_or_default();
    let summary =
        format!("CMake cannot use the generator {} for this build{why}.", generator.unwrap_or("that was chosen"));
    let choose = "Choose a generator that `cmake --help` lists, such as `-G Ninja` (on Windows, from a Developer \
        Command Prompt), in a new build folder. Only Visual Studio's take -A and -T.";
    let install = "For a Visual Studio generator, install that Visual Studio with its C++ tools, and upgrade CMake to \
        a release that knows it.";
    Finding::likely(CauseId::CompilerBroken, summary)
        .culprits(generator.into_iter().chain(["generator"]))
        .fixes([choose, install].map(Fix::new))
}

fn no_toolset() -> Finding {
    let summary = "Visual Studio has no CUDA toolset: CUDA's build integration was not installed into this copy of it.";
    let copy = "Copy the files of CUDA's extras\\visual_studio_integration\\MSBuildExtensions into Visual Studio's \
        MSBuild\\Microsoft\\VC\\v170\\BuildCustomizations (v160 for 2019), or run CUDA's installer again with Visual \
        Studio Integration.";
    let name = "Name the toolkit with `-T cuda=\"%CUDA_PATH%\"`, or use `-G Ninja` from a Developer Command Prompt, \
        which needs no toolset.";
    Finding::likely(CauseId::CompilerBroken, summary).culprit("CUDA toolset").fixes([copy, name].map(Fix::new))
}
