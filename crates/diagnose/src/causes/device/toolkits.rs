//! Fixes that point a build at a GPU toolkit or compiler of the machine.

use buildwhy_evidence::host::{Compiler, DeviceLibraries, Given, GpuSetup, Toolkit, Way, WhatIsSetUp};
use buildwhy_model::command::tool_name;
use buildwhy_model::{
    BuildSystem, Clue, Environment, Event, Fix, Language, Remedy, Setting, Vendor, Version, Versioned, path,
};

use crate::Case;
use crate::causes::clues::{Reach, around, is_collateral, says_little};

/// What the failed step had to work with; empty where the machine is not at hand.
pub fn setup(case: &Case, clue: Clue) -> GpuSetup {
    let command = clue.command().filter(|command| command.is_toolchain());
    let compiler = command.and_then(|command| command.words.first().cloned());
    case.world.ask(&WhatIsSetUp { compiler, directory: clue.step.directory.clone() }).unwrap_or_default()
}

/// What follows from a GPU compiler's error: the failed compiler test that quotes it, and vague errors beside it.
pub fn consequences<'a>(case: &Case<'a>, clues: &[Clue]) -> Vec<Clue<'a>> {
    // CMake prints all of nvcc's sub-commands between its verdict and the error.
    const COMPILER_TEST: Reach = Reach { before: 300, after: 40 };
    let tests = around(case, clues, COMPILER_TEST, |event| matches!(event, Event::CompilerUnusable { .. }));
    // A failed test stays a finding of its own unless all that it accounts for is taken too.
    let echoes = around(case, &tests, Reach::NEARBY, says_little);
    [tests, echoes, around(case, clues, Reach::ADJACENT, is_collateral)].concat()
}

/// Those that have a compiler, the one in use first.
pub fn with_compiler(setup: &GpuSetup, vendor: Vendor) -> impl Iterator<Item = &Toolkit> {
    setup.toolkits.iter().filter(move |toolkit| toolkit.vendor == vendor && toolkit.compiler.is_some())
}

/// The release that the failed build used, as `12.4`.
pub fn release_in_use(case: &Case, setup: &GpuSetup, vendor: Vendor) -> Option<Version> {
    let on_machine = with_compiler(setup, vendor).next().and_then(|toolkit| toolkit.version.as_ref());
    let release = on_machine.or_else(|| case.environment().version(&vendor.toolkit().to_lowercase()))?;
    release.minor().map(|_| release.truncated(2))
}

/// Another release of a toolkit, which the reader has to get.
pub fn other_release(vendor: Vendor, constraint: impl Into<String>) -> Remedy {
    Remedy::Version { name: vendor.toolkit().to_lowercase(), constraint: constraint.into(), of: Versioned::System }
}

pub fn is_cmake(environment: &Environment) -> bool {
    environment.build_system == Some(BuildSystem::CMake)
}

/// Whether the step belongs to CMake's HIP language, whose rule ends in `-x hip -c SOURCE`. Other builds give HIP
/// sources to their C++ compiler.
pub fn is_hip_language(environment: &Environment, clue: Clue) -> bool {
    let is_cached = environment.tree.as_ref().is_some_and(|tree| tree.settings.contains_key("CMAKE_HIP_COMPILER"));
    let is_cmakes_object = clue.step.target.as_deref().and_then(path::cmake_target).is_some();
    match clue.command().filter(|command| command.is_toolchain()) {
        Some(command) => {
            (is_cmake(environment) || is_cmakes_object)
                && command.words.windows(3).any(|words| words == ["-x", "hip", "-c"])
        }
        None => is_cached || is_cmakes_object && clue.step.target.as_ref().is_some_and(|name| name.contains(".hip.o")),
    }
}

/// Gives a setting another value, in the way that the user gave it.
pub fn change(given: &Given, value: impl Into<String>) -> Remedy {
    match given.way {
        Way::Variable => Remedy::variable(&given.name, value),
        Way::Define | Way::Argument => Remedy::option(&given.name, value),
    }
}

pub fn compiler(language: Language, program: &str) -> Setting {
    Setting::Compiler { language, program: program.to_owned() }
}

/// The vendor that a setting's name or a path is about.
pub fn vendor_named_in(text: &str) -> Option<Vendor> {
    let lower = text.to_ascii_lowercase();
    let mut words = lower.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .rfind(|word| ["cuda", "nvcc", "hip", "rocm"].iter().any(|start| word.starts_with(start)))
        .map(|word| if word.starts_with("cuda") || word == "nvcc" { Vendor::Nvidia } else { Vendor::Amd })
}

/// What stands in `toolkit` for a path that was meant to lead into such a toolkit.
fn counterpart(toolkit: &Toolkit, old: &str) -> Option<String> {
    let name = path::file_name(old.trim_end_matches('/'));
    let clang = toolkit.clang.as_ref();
    match tool_name(name) {
        Some("nvcc" | "hipcc") => toolkit.compiler.clone(),
        Some("clang++") => clang.map(|clang| clang.cxx.clone()),
        Some("clang") => clang?.c.clone(),
        Some(_) => None,
        None if name == "bin" && old.contains("llvm") => Some(path::parent(&clang?.cxx).to_owned()),
        None if ["bin", "include", "lib", "lib64"].contains(&name) => Some(format!("{}/{name}", toolkit.root)),
        None => (name != "bitcode").then(|| toolkit.root.clone()),
    }
}

/// Turns to `toolkit` the user's and the project's settings that lead to another one, or nowhere.
fn repointed(setup: &GpuSetup, toolkit: &Toolkit) -> Vec<Remedy> {
    let is_in_other = |value: &str| {
        let mut others = setup.toolkits.iter().filter(|other| other.vendor == toolkit.vendor);
        others.any(|other| other.root != toolkit.root && other.root != "/usr" && value.starts_with(&other.root))
    };
    let is_vendors = |name: &str, value: &str| vendor_named_in(name).or(vendor_named_in(value)) == Some(toolkit.vendor);
    let astray = setup.given.iter().filter(|given| {
        let is_dangling = setup.dangling.contains(&given.name) && is_vendors(&given.name, &given.value);
        is_dangling || is_in_other(&given.value) && !given.name.contains("PREFIX_PATH") && !given.name.contains("HOST")
    });
    let users = astray.filter_map(|given| Some(change(given, counterpart(toolkit, &given.value)?)));
    let defaults = setup.absent_paths.iter().filter(|default| {
        is_vendors(&default.name, &default.value) && setup.given.iter().all(|given| given.name != default.name)
    });
    let projects = defaults.filter_map(|old| Some(Remedy::option(&old.name, counterpart(toolkit, &old.value)?)));
    users.chain(projects).collect()
}

/// The ways to build with this toolkit, the narrowest first. `why` follows its name, as in ", which has sm_61".
pub fn use_toolkit(environment: &Environment, setup: &GpuSetup, toolkit: &Toolkit, why: &str) -> Vec<Fix> {
    let title = toolkit.title();
    let repointed = repointed(setup, toolkit);
    let start = |summary: String| repointed.iter().cloned().fold(Fix::new(summary), Fix::by);
    let mut fixes = Vec::new();
    if let (true, Vendor::Nvidia, Some(nvcc)) = (is_cmake(environment), toolkit.vendor, &toolkit.compiler) {
        let fix = start(format!("Build with the nvcc of {title}{why}.")).by(compiler(Language::Cuda, nvcc));
        fixes.push(fix.by(Remedy::option("CUDAToolkit_ROOT", &toolkit.root)));
    }
    let afresh = is_cmake(environment).then_some(Remedy::Clean);
    if !repointed.is_empty() {
        fixes.push(start(format!("Point the build's settings at {title}{why}.")).by_any(afresh.clone()));
    }
    let names: &[&str] = if toolkit.vendor == Vendor::Amd { &["ROCM_PATH"] } else { &["CUDA_HOME", "CUDA_PATH"] };
    let set = names.iter().map(|name| ((*name).to_owned(), Some(toolkit.root.clone()))).collect();
    let first_on_path = (!toolkit.is_on_path).then(|| ("PATH".to_owned(), format!("{}/bin", toolkit.root)));
    let variables = Remedy::Variable { set, prepend: first_on_path.into_iter().collect() };
    let afresh = (environment.build_system >= Some(BuildSystem::Meson)).then_some(Remedy::Clean);
    fixes.push(start(format!("Have builds find {title} first{why}.")).by(variables).by_any(afresh));
    fixes
}

/// The device libraries that were made for this Clang: those of its own prefix, or of the ROCm that calls it.
pub fn libraries_of<'s>(setup: &'s GpuSetup, clang: &Compiler) -> Option<&'s DeviceLibraries> {
    let calls_it = |toolkit: &&Toolkit| toolkit.clang.as_ref().is_some_and(|own| own.prefix == clang.prefix);
    let root = setup.toolkits.iter().find(calls_it).map(|toolkit| &toolkit.root);
    setup.device_libraries.iter().find(|found| found.folder.starts_with(&clang.prefix) || Some(&found.prefix) == root)
}

/// Names this folder of device libraries, also where the user's flags name another.
pub fn use_libraries(setup: &GpuSetup, libraries: &DeviceLibraries) -> Vec<Remedy> {
    let others = || setup.device_libraries.iter().filter(|other| other.folder != libraries.folder);
    let in_flags = setup.given.iter().filter(|given| given.name.contains("FLAGS")).filter_map(|given| {
        let other = others().find(|other| given.value.contains(&other.folder))?;
        Some(change(given, given.value.replace(&other.folder, &libraries.folder)))
    });
    let for_hipcc = setup.given.iter().filter(|given| given.name == "DEVICE_LIB_PATH");
    let mut remedies: Vec<Remedy> = in_flags.chain(for_hipcc.map(|given| change(given, &libraries.folder))).collect();
    if remedies.is_empty() {
        remedies.push(Remedy::variable("HIP_DEVICE_LIB_PATH", &libraries.folder));
    }
    remedies
}

/// Compiles HIP with this Clang as the compiler of `language`, and tells it what hipcc would have.
pub fn use_clang(fix: Fix, setup: &GpuSetup, clang: &Compiler, language: Language) -> Fix {
    let is_hip_compiler =
        |given: &&Given| matches!(tool_name(&given.value), Some("clang++" | "hipcc")) && given.way == Way::Argument;
    let fix = match setup.given.iter().find(is_hip_compiler) {
        Some(given) => fix.by(change(given, &clang.cxx)),
        None => fix.by(compiler(language, &clang.cxx)),
    };
    let rocm = setup.toolkits.iter().find(|toolkit| toolkit.vendor == Vendor::Amd);
    // AMD's own Clang finds the ROCm that it lies in.
    if rocm.is_some_and(|rocm| rocm.root != "/usr" && clang.prefix.starts_with(&rocm.root)) {
        return fix;
    }
    let libraries = libraries_of(setup, clang).map(|libraries| use_libraries(setup, libraries));
    let fix = libraries.into_iter().flatten().fold(fix, Fix::by);
    fix.by_any(rocm.map(|rocm| Remedy::variable("ROCM_PATH", &rocm.root)))
}
