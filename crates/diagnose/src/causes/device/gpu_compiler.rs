//! A GPU build that calls the wrong kind of compiler, or misses a toolkit that the machine has.

use buildwhy_evidence::host::{GpuSetup, Toolkit, Way};
use buildwhy_model::command::tool_name;
use buildwhy_model::words::listed;
use buildwhy_model::{
    CauseId, Clue, CodeProblem, CompilerProblem, Confidence, Environment, Event, Evidence, Finding, Fix, Installer,
    Language, Platform, Remedy, Setting, ToolkitPart, Vendor, Wanted, path,
};

use super::toolkits::{self, compiler, use_clang, use_toolkit, vendor_named_in, with_compiler};
use crate::Case;

const HIP_LANGUAGE_PACKAGE: &str = "hip-lang";
const HIP_FLAGS: [&str; 7] =
    ["--offload-arch", "--amdgpu-target", "--cuda-gpu-arch=gfx", "--hip-", "--rocm-", "-fgpu-rdc", "-fno-gpu-rdc"];
/// Only a GPU compiler declares these.
const KERNEL_NAMES: [&str; 7] =
    ["threadIdx", "blockIdx", "blockDim", "gridDim", "__syncthreads", "hipThreadIdx_x", "hipLaunchKernelGGL"];
/// These CMakes are known to look for the package in `lib/cmake` alone.
const LOOKS_ONLY_IN_LIB: &str = "<=3.25";
const MOST_TOOLKITS: usize = 2;

pub fn diagnose(case: &Case) -> Vec<Finding> {
    let in_kernels =
        |case: &Case| super::run_time_compile::diagnose(case).or_else(|| super::toolkit_header::diagnose(case));
    let readers = [hipcc_as_hip_compiler, no_hip_language, hip_given_to_gcc, not_reached, in_kernels];
    readers.iter().filter_map(|read| read(case)).collect()
}

/// Whether this file explains the error from the log alone, so that no other cause should.
pub fn claims(case: &Case, clue: Clue) -> bool {
    is_wrapper(clue) || lacks_hip_language(clue) || is_hip_for_gcc(case, clue)
}

fn is_wrapper(clue: Clue) -> bool {
    matches!(clue.event, Event::CompilerUnusable { problem: CompilerProblem::Wrapper, .. })
}

fn lacks_hip_language(clue: Clue) -> bool {
    matches!(clue.event, Event::PackageNotFound { name, .. } if name == HIP_LANGUAGE_PACKAGE)
}

fn is_gcc(program: &str) -> bool {
    matches!(tool_name(program), Some("cc" | "c++" | "gcc" | "g++"))
}

fn is_hip_for_gcc(case: &Case, clue: Clue) -> bool {
    let program = clue.command().map(|command| command.program());
    match clue.event {
        Event::FlagRejected { flag, tool } => {
            let is_hips = flag == "-x hip" || HIP_FLAGS.iter().any(|start| flag.starts_with(start));
            is_hips && tool.as_deref().or(program).is_some_and(is_gcc)
        }
        Event::Code(CodeProblem::Undeclared { name, .. }) => {
            KERNEL_NAMES.contains(&name.as_str())
                && program.is_some_and(is_gcc)
                && (case.environment().vendor == Some(Vendor::Amd) || name.starts_with("hip"))
        }
        _ => false,
    }
}

/// Proven where the machine has what the fixes name.
fn confidence(setup: &GpuSetup) -> Confidence {
    if with_compiler(setup, Vendor::Amd).next().is_some() { Confidence::Proven } else { Confidence::Likely }
}

fn hipcc(setup: &GpuSetup) -> &str {
    let first = with_compiler(setup, Vendor::Amd).next();
    first.filter(|rocm| !rocm.is_on_path).and_then(|rocm| rocm.compiler.as_deref()).unwrap_or("hipcc")
}

/// Many projects skip CMake's HIP language when their C++ compiler is hipcc.
fn hipcc_as_cxx(setup: &GpuSetup) -> Fix {
    let summary = match &setup.accepts_hipcc {
        Some(place) => format!("Make hipcc the C++ compiler, which {place} allows for, and name no HIP compiler."),
        None => "If the project allows for it, make hipcc the C++ compiler, and name no HIP compiler.".to_owned(),
    };
    let named = setup.given.iter().filter(|given| ["CMAKE_HIP_COMPILER", "HIPCXX"].contains(&given.name.as_str()));
    let unset = named.map(|given| match given.way {
        Way::Variable => Remedy::unset_variable(&given.name),
        _ => Setting::Unset { name: given.name.clone() }.into(),
    });
    unset.fold(Fix::new(summary).by(compiler(Language::Cxx, hipcc(setup))), Fix::by)
}

/// Every CMake looks for the package in this folder; only later ones also in a distribution's.
fn has_package_in_lib(rocm: &Toolkit) -> bool {
    rocm.hip_language_package == Some(format!("{}/lib/cmake/{HIP_LANGUAGE_PACKAGE}", rocm.root))
}

/// The ways to get CMake's HIP language going.
pub fn hip_language_fixes(environment: &Environment, setup: &GpuSetup) -> Vec<Fix> {
    let rocm = with_compiler(setup, Vendor::Amd).next();
    let clang = match rocm.and_then(|rocm| rocm.clang.as_ref()) {
        Some(clang) => {
            let fix = Fix::new(format!("Make {}, the Clang that hipcc calls, the HIP compiler.", clang.cxx));
            use_clang(fix, setup, clang, Language::Hip)
        }
        None => {
            let fix = Fix::new("Make ROCm's clang++ the HIP compiler: the one that `hipcc --version` reports.");
            let root = environment.fact("rocm").and_then(|rocm| rocm.place.as_deref());
            let usual = root.filter(|root| *root != "/usr" && environment.platform != Some(Platform::Windows));
            fix.by_any(usual.map(|root| compiler(Language::Hip, &format!("{root}/llvm/bin/clang++"))))
        }
    };
    let mut fixes = vec![clang, hipcc_as_cxx(setup)];
    if setup.accepts_hipcc.is_some() && !rocm.is_some_and(has_package_in_lib) {
        fixes.reverse();
    }
    fixes
}

fn hipcc_as_hip_compiler(case: &Case) -> Option<Finding> {
    let clues: Vec<Clue> = case.clues().filter(|clue| is_wrapper(*clue)).collect();
    let setup = toolkits::setup(case, *clues.first()?);
    let summary = "The HIP compiler is set to the hipcc wrapper, and CMake's HIP language needs Clang itself.";
    let finding = Finding::new(CauseId::CompilerBroken, confidence(&setup), summary)
        .culprits(["hipcc", "CMAKE_HIP_COMPILER"])
        .fixes(hip_language_fixes(case.environment(), &setup));
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues))
}

fn no_hip_language(case: &Case) -> Option<Finding> {
    let clues: Vec<Clue> = case.clues().filter(|clue| lacks_hip_language(*clue)).collect();
    let (environment, setup) = (case.environment(), toolkits::setup(case, *clues.first()?));
    let holder = setup.toolkits.iter().find_map(|rocm| Some((rocm, rocm.hip_language_package.as_ref()?)));
    let is_wheel = environment.fact("rocm").is_some_and(|rocm| rocm.installed_by == Some(Installer::Wheel));
    let lead = "CMake's HIP language does not find its package, hip-lang, in the ROCm that its compiler reports";
    let finding = match holder {
        Some((rocm, package)) => Finding::proven(CauseId::PackageNotFound, format!("{lead}. It is in {package}."))
            .fixes(setup.accepts_hipcc.is_some().then(|| hipcc_as_cxx(&setup)))
            .fixes(point_at_package(environment, &setup, rocm, package)),
        None if is_wheel => {
            let summary = format!("{lead}: the _rocm_sdk_core wheel has no CMake files.");
            let fix = Fix::new(
                "Install rocm[devel], run `rocm-sdk init`, and set HIP_PATH and ROCM_PATH to the _rocm_sdk_devel \
                 folder that `rocm-sdk path --root` prints.",
            );
            Finding::likely(CauseId::PackageNotFound, summary).fix(fix.by(Wanted::Library("HIP".into())))
        }
        None => Finding::likely(CauseId::PackageNotFound, format!("{lead}."))
            .fix(Fix::new("Install HIP's development files, which hold hip-lang.").by(Wanted::Library("HIP".into())))
            .fix(Fix::new(
                "If they are installed, use a newer CMake: older ones look only in lib/cmake, where distributions do \
                 not put them.",
            ))
            .fix(hipcc_as_cxx(&setup)),
    };
    let finding = finding.culprit(HIP_LANGUAGE_PACKAGE);
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues))
}

/// CMake takes the root from this option before it asks the compiler. For a CMake that looks only in `lib/cmake`, a
/// folder with one link stands in for a distribution's root.
fn point_at_package(environment: &Environment, setup: &GpuSetup, rocm: &Toolkit, package: &str) -> Vec<Fix> {
    const ROOT: &str = "CMAKE_HIP_COMPILER_ROCM_ROOT";
    // The user's own Clang stays, if it has device libraries.
    let clang = setup.clang.as_ref().filter(|own| toolkits::libraries_of(setup, own).is_some()).or(rocm.clang.as_ref());
    let with_clang = |fix: Fix| clang.iter().fold(fix, |fix, clang| use_clang(fix, setup, clang, Language::Hip));
    let direct = Fix::new(format!("Name {} as the ROCm root.", rocm.root)).by(Remedy::option(ROOT, &rocm.root));
    let Some(invocation) = environment.invocation.as_ref().filter(|_| !has_package_in_lib(rocm)) else {
        return vec![with_clang(direct)];
    };
    let stand_in = format!("{}/rocm-root", invocation.folder);
    let linked = Fix::new("For a CMake that looks only in lib/cmake, make a ROCm root in which that is a link.")
        .by(Remedy::option(ROOT, &stand_in))
        .by(Remedy::search_path("CMAKE_PREFIX_PATH", &stand_in))
        .by(Remedy::command(["mkdir", "-p", "rocm-root/lib"]))
        .by(Remedy::command(["ln", "-sfn", path::parent(package), "rocm-root/lib/cmake"]));
    let newer = Fix::new("Use a newer CMake, which also looks where distributions put the package.");
    let mut fixes = vec![with_clang(linked), newer];
    if !environment.has("cmake", LOOKS_ONLY_IN_LIB) {
        fixes.insert(0, with_clang(direct));
    }
    fixes
}

fn hip_given_to_gcc(case: &Case) -> Option<Finding> {
    let clues: Vec<Clue> = case.clues().filter(|clue| is_hip_for_gcc(case, *clue)).collect();
    let (first, setup) = (*clues.first()?, toolkits::setup(case, *clues.first()?));
    let words: Vec<&str> = clues.iter().filter_map(|clue| refused_word(clue.event)).collect();
    let named = if let Event::FlagRejected { tool, .. } = first.event { tool.as_deref() } else { None };
    let program = named.or(first.command().map(|command| command.program())).unwrap_or("GCC");
    let summary = format!("The build gives HIP to {program}, which is GCC and does not know {}.", listed(&words));
    let is_flag = matches!(first.event, Event::FlagRejected { .. });
    let cause = if is_flag { CauseId::UnsupportedFlag } else { CauseId::CompilerBroken };
    let finding = Finding::new(cause, confidence(&setup), summary).culprits(words).culprit(program);
    let is_c = matches!(tool_name(program), Some("cc" | "gcc"));
    let finding =
        finding.fixes(as_hip_compiler(&setup, is_c)).fixes(toolkits::is_cmake(case.environment()).then(|| {
            Fix::new("If this target has no kernels, link it with hip::host: hip::device passes these flags on.")
                .by(Remedy::BuildEdit { change: None })
        }));
    let follows = |clue: &Clue| matches!(clue.event, Event::Code(_) | Event::FlagRejected { .. } | Event::Other { .. });
    let finding = finding.causing(case.beside(first).filter(follows));
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues))
}

fn refused_word(event: &Event) -> Option<&str> {
    match event {
        Event::FlagRejected { flag: word, .. } | Event::Code(CodeProblem::Undeclared { name: word, .. }) => Some(word),
        _ => None,
    }
}

/// Puts a HIP compiler in the place of the C++ compiler, and with `is_c` in that of the C compiler too.
pub fn as_hip_compiler(setup: &GpuSetup, is_c: bool) -> Vec<Fix> {
    let clang = with_compiler(setup, Vendor::Amd).next().and_then(|rocm| rocm.clang.as_ref());
    let usual = if setup.is_known { hipcc(setup) } else { "/opt/rocm/llvm/bin/clang" };
    let c_compiler = is_c.then(|| clang.and_then(|clang| clang.c.as_deref()).unwrap_or(usual));
    let c_compiler = c_compiler.map(|program| compiler(Language::C, program));
    let also = if is_c { ", and ROCm's Clang the C compiler" } else { "" };
    let is_absent = setup.is_known && with_compiler(setup, Vendor::Amd).next().is_none();
    let wrapper = Fix::new(format!("Make hipcc the C++ compiler{also}."))
        .by(compiler(Language::Cxx, hipcc(setup)))
        .by_any(c_compiler.clone())
        .by_any(is_absent.then(|| Wanted::Tool("hipcc".into())));
    let direct = clang.map(|clang| {
        use_clang(Fix::new(format!("Make {} the C++ compiler.", clang.cxx)), setup, clang, Language::Cxx)
            .by_any(c_compiler)
    });
    [wrapper].into_iter().chain(direct).collect()
}

/// The toolkit that an error says is not there, and the cause that the error belongs to.
fn missed_toolkit(event: &Event) -> Option<(Vendor, CauseId)> {
    let of_program = |name: &str| match tool_name(name)? {
        "nvcc" | "hipcc" => vendor_named_in(path::file_name(name)),
        "clang" | "clang++" => vendor_named_in(name).filter(|vendor| *vendor == Vendor::Amd),
        _ => None,
    };
    match event {
        Event::CompilerUnusable { language, compiler, problem: CompilerProblem::NotFound } => {
            let language = language.as_deref().filter(|name| !name.contains("HOST"));
            let vendor = language.and_then(vendor_named_in).or_else(|| of_program(compiler.as_ref()?));
            Some((vendor?, CauseId::CompilerBroken))
        }
        Event::ToolNotFound { name, .. } => Some((of_program(name)?, CauseId::ToolMissing)),
        Event::PackageNotFound { name, .. } => {
            let is_toolkit = ["cuda", "cudatoolkit", "hip"].contains(&name.to_ascii_lowercase().as_str());
            Some((vendor_named_in(name).filter(|_| is_toolkit)?, CauseId::PackageNotFound))
        }
        Event::ToolkitPartNotFound { vendor, .. } => Some((*vendor, CauseId::DeviceLibsMissing)),
        _ => None,
    }
}

fn not_reached(case: &Case) -> Option<Finding> {
    let (first, (vendor, cause)) = case.clues().find_map(|clue| Some((clue, missed_toolkit(clue.event)?)))?;
    // CMake goes on to say that it has no HIP compiler.
    case.clues().all(|clue| !is_wrapper(clue)).then_some(())?;
    let (environment, setup) = (case.environment(), toolkits::setup(case, first));
    let best = with_compiler(&setup, vendor).next()?;
    let is_vendors = |name: &str, value: &str| vendor_named_in(name).or(vendor_named_in(value)) == Some(vendor);
    let users = setup.given.iter().filter(|given| setup.dangling.contains(&given.name));
    let users = users.map(|given| (&given.name, &given.value, None));
    let projects = setup.absent_paths.iter().map(|default| (&default.name, &default.value, Some(&default.place)));
    let astray = users.chain(projects).find(|(name, value, _)| is_vendors(name, value));
    let why = match astray {
        Some((name, value, _)) => format!(": {name} is {value}, which does not exist"),
        None if !best.is_on_path => ": its bin folder is not on PATH".to_owned(),
        None => String::new(),
    };
    // A package may be refused for a part or a version that this toolkit lacks too.
    if why.is_empty() && cause == CauseId::PackageNotFound {
        return None;
    }
    let is_about_libraries =
        matches!(first.event, Event::ToolkitPartNotFound { part: ToolkitPart::DeviceLibraries, .. });
    if is_about_libraries && !setup.dangling.iter().any(|name| name == "ROCM_PATH") {
        return None;
    }
    let wants_hip_language = vendor == Vendor::Amd
        && toolkits::is_cmake(environment)
        && match first.event {
            Event::CompilerUnusable { language, .. } => matches!(language.as_deref(), Some("HIP" | "HIPCXX")),
            event => matches!(event, Event::ToolkitPartNotFound { part: ToolkitPart::Root, .. }),
        };
    let mut fixes = if wants_hip_language { hip_language_fixes(environment, &setup) } else { Vec::new() };
    for toolkit in with_compiler(&setup, vendor).take(MOST_TOOLKITS) {
        if cause == CauseId::PackageNotFound && vendor == Vendor::Amd {
            let fix = Fix::new(format!("Look for packages in {}.", toolkit.title()));
            fixes.push(fix.by(Setting::Prefix { folder: toolkit.root.clone() }));
        }
        fixes.extend(use_toolkit(environment, &setup, toolkit, ""));
    }
    let clues: Vec<Clue> =
        case.clues().filter(|clue| missed_toolkit(clue.event).is_some_and(|missed| missed.0 == vendor)).collect();
    let finding = Finding::proven(cause, format!("The machine has {}, and the build misses it{why}.", best.title()))
        .culprits(best.compiler.as_deref().map(path::file_name))
        .culprits(astray.map(|(name, ..)| name))
        .causing(toolkits::consequences(case, &clues))
        .explaining(clues)
        .evidence(astray.and_then(|(.., place)| place.cloned()).map(Evidence::from))
        .evidence(best.compiler.iter().map(|program| Evidence::file(program, None, "is installed")));
    Some(finding.fixes(fixes))
}
