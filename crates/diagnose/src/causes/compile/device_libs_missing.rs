use buildwhy_evidence::host::{DeviceLibraries, GpuSetup, Install};
use buildwhy_model::{
    CauseId, Clue, Environment, Event, Evidence, Finding, Fix, Language, Platform, Remedy, ToolkitPart, Unreadable,
    Vendor, Wanted, Wrapper, path,
};

use crate::Case;
use crate::causes::Cause;
use crate::causes::device::gpu_compiler;
use crate::causes::device::toolkits::{self, libraries_of, use_clang, use_libraries, with_compiler};

pub const CAUSE: Cause = Cause {
    explanation: "The GPU compiler cannot find its device libraries, its runtime headers or its install root. They \
        are packaged apart from the compiler, and it looks for them only beside itself and in a few fixed \
        places. Install them, or name the root with --rocm-path or --cuda-path.",
    diagnose,
};

const PACKAGE: &str = "ROCm device libraries";
const MOST_FOLDERS: usize = 2;

fn diagnose(case: &Case) -> Vec<Finding> {
    not_found(case).into_iter().chain(of_another_clang(case)).chain(gpu_compiler::diagnose(case)).collect()
}

fn not_found(case: &Case) -> Option<Finding> {
    let clues: Vec<_> = case.clues().filter(|clue| matches!(clue.event, Event::ToolkitPartNotFound { .. })).collect();
    let Event::ToolkitPartNotFound { part, vendor } = clues.first()?.event else { return None };
    let (environment, clue) = (case.environment(), clues[0]);
    let setup = toolkits::setup(case, clue);
    // A root that does not exist is the deeper fault.
    if setup.dangling.iter().any(|name| name == "ROCM_PATH") && with_compiler(&setup, Vendor::Amd).next().is_some() {
        return None;
    }
    let (what, fixes) = match (vendor, part) {
        (Vendor::Amd, ToolkitPart::DeviceLibraries) => {
            ("ROCm device library", find_libraries(environment, &setup, clue))
        }
        (Vendor::Amd, ToolkitPart::Root) => ("ROCm root", find_rocm(environment, clue)),
        (Vendor::Amd, ToolkitPart::Runtime) => ("HIP runtime", find_rocm(environment, clue)),
        (Vendor::Nvidia, ToolkitPart::DeviceLibraries) => ("CUDA libdevice", find_libdevice(environment, clue)),
        (Vendor::Nvidia, _) => ("CUDA toolkit (CUDA_HOME)", find_cuda(environment)),
    };
    let installed =
        setup.device_libraries.first().filter(|_| (*vendor, *part) == (Vendor::Amd, ToolkitPart::DeviceLibraries));
    let finding = match installed {
        Some(found) => Finding::proven(
            CauseId::DeviceLibsMissing,
            format!("The compiler does not find the {what}, and the machine has one in {}.", found.folder),
        ),
        None => Finding::likely(CauseId::DeviceLibsMissing, format!("The build does not find the {what}.")),
    };
    let follows = |clue: &Clue| matches!(clue.event, Event::Code(_) | Event::HeaderNotFound { .. });
    let finding = finding.culprit(what).causing(case.beside(clue).filter(follows));
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues).fixes(fixes))
}

/// The ROCm that the log shows: the one that the compiler lies in, or else the one that it names.
fn rocm_root<'a>(environment: &'a Environment, clue: Clue<'a>) -> Option<&'a str> {
    let program = clue.command().and_then(|command| command.words.first());
    let of_compiler = program.filter(|program| program.to_ascii_lowercase().contains("rocm")).map(|program| {
        let mut folder = path::parent(program);
        while matches!(path::file_name(folder), "bin" | "llvm" | "lib") {
            folder = path::parent(folder);
        }
        folder
    });
    of_compiler.filter(|root| path::is_absolute(root)).or_else(|| environment.fact("rocm")?.place.as_deref())
}

fn hip_language(environment: &Environment, clue: Clue) -> Language {
    let configures_it = toolkits::is_cmake(environment) && clue.command().is_none();
    if configures_it || toolkits::is_hip_language(environment, clue) { Language::Hip } else { Language::Cxx }
}

fn find_libraries(environment: &Environment, setup: &GpuSetup, clue: Clue) -> Vec<Fix> {
    if !setup.device_libraries.is_empty() {
        return installed_libraries(environment, setup, clue);
    }
    let folder = rocm_root(environment, clue).filter(|root| !setup.is_known && *root != "/usr").map(|root| {
        let below = if root.contains("_rocm_sdk_") { "/lib/llvm/amdgcn/bitcode" } else { "/amdgcn/bitcode" };
        if root.contains('\\') { root.to_owned() + &below.replace('/', "\\") } else { format!("{root}{below}") }
    });
    let name = Fix::new(
        "Name the folder that holds ockl.bc (amdgcn/bitcode in ROCm, or lib/llvm/amdgcn/bitcode) in \
         HIP_DEVICE_LIB_PATH, or with --rocm-device-lib-path. If there is no such file, install rocm-device-libs.",
    );
    let name = name.by_any(folder.map(|folder| Remedy::variable("HIP_DEVICE_LIB_PATH", folder)));
    if environment.platform == Some(Platform::Windows) {
        return vec![name, Fix::new("See that HIP_PATH names the HIP SDK that the compiler comes from.")];
    }
    let mut fixes = vec![name, install_libraries()];
    if setup.is_known {
        fixes.reverse();
    }
    fixes
}

fn install_libraries() -> Fix {
    Fix::new("Install rocm-device-libs of the compiler's own release.").by(Wanted::Library(PACKAGE.into()))
}

/// Bitcode suits only the Clang that made it, or a later one. So first come this Clang's own libraries, then the Clang
/// that the installed ones are for, then any others.
fn installed_libraries(environment: &Environment, setup: &GpuSetup, clue: Clue) -> Vec<Fix> {
    let language = hip_language(environment, clue);
    let by_variable = |found: &DeviceLibraries| {
        let fix = Fix::new(format!("Tell the compiler that its device libraries are in {}.", found.folder));
        let fix = use_libraries(setup, found).into_iter().fold(fix, Fix::by);
        // CMake remembers a compiler that it could not identify.
        fix.by_any((toolkits::is_cmake(environment) && clue.command().is_none()).then_some(Remedy::Clean))
    };
    let by_flag = |found: &DeviceLibraries| {
        let flag = format!("--rocm-device-lib-path={}", found.folder);
        Fix::new(format!("Compile with {flag}.")).by(Remedy::compile_flags(Some(language), [flag]))
    };
    let own = setup.clang.as_ref().and_then(|clang| libraries_of(setup, clang));
    let mut fixes: Vec<Fix> = own.iter().flat_map(|own| [by_variable(own), by_flag(own)]).collect();
    let paired = with_compiler(setup, Vendor::Amd).filter_map(|rocm| rocm.clang.as_ref());
    for clang in paired.filter(|clang| setup.clang.as_ref().is_none_or(|own| own.prefix != clang.prefix)).take(1) {
        let fix = Fix::new(format!("Compile HIP with {}, which the installed device libraries are for.", clang.cxx));
        fixes.push(use_clang(fix, setup, clang, language));
    }
    for found in setup.device_libraries.iter().filter(|found| Some(*found) != own).take(MOST_FOLDERS) {
        fixes.push(by_variable(found));
        // Libraries without a file for any code object version are from before version 5.
        let newest = found.code_object_versions.iter().max().copied().unwrap_or(4);
        let flag = format!("-mcode-object-version={newest}");
        let fix = Fix::new(format!("Use the libraries in {}, with {flag}, the newest that they serve.", found.folder));
        fixes.push(
            use_libraries(setup, found)
                .into_iter()
                .fold(fix, Fix::by)
                .by(Remedy::compile_flags(Some(language), [flag])),
        );
    }
    fixes
}

/// The compiler was given device libraries whose bitcode is newer than it.
fn of_another_clang(case: &Case) -> Option<Finding> {
    let is_newer_bitcode = |clue: &Clue| match clue.event {
        Event::UnreadableObject { file, reason: Unreadable::Version { .. } } => {
            clue.step.gpu_target.is_some() || file.as_ref().is_some_and(|file| file.ends_with(".bc"))
        }
        _ => false,
    };
    let clues: Vec<Clue> = case.clues().filter(is_newer_bitcode).collect();
    let (environment, setup) = (case.environment(), toolkits::setup(case, *clues.first()?));
    let clang = setup.clang.as_ref().or_else(|| with_compiler(&setup, Vendor::Amd).next()?.clang.as_ref())?;
    let own = libraries_of(&setup, clang);
    let (given, used) = setup.given.iter().find_map(|given| {
        let mut others = setup.device_libraries.iter().filter(|found| Some(*found) != own);
        Some((given, others.find(|found| given.value.contains(&found.folder) || given.value == found.prefix)?))
    })?;
    let summary = format!("{} names device libraries that a later LLVM than Clang {} made.", given.name, clang.major);
    let back = own.map(|own| {
        let fix = Fix::new(format!("Use that Clang's own libraries, in {}.", own.folder));
        use_libraries(&setup, own).into_iter().fold(fix, Fix::by).by(Remedy::Clean)
    });
    let maker = setup.compilers.iter().find(|other| libraries_of(&setup, other) == Some(used)).map(|other| {
        let fix = Fix::new(format!("Compile HIP with {}, which those libraries are for.", other.cxx));
        use_clang(fix, &setup, other, hip_language(environment, clues[0]))
    });
    let finding = Finding::proven(CauseId::ToolchainMismatch, summary).culprits([&given.name, &used.folder]);
    Some(finding.causing(toolkits::consequences(case, &clues)).explaining(clues).fixes(back).fixes(maker))
}

fn find_rocm(environment: &Environment, clue: Clue) -> Vec<Fix> {
    let is_windows = environment.platform == Some(Platform::Windows);
    let root = rocm_root(environment, clue).or((!is_windows).then_some(Vendor::Amd.usual_root()));
    let usual = if rocm_root(environment, clue).is_none() && !is_windows { ", usually /opt/rocm," } else { "" };
    let name = Fix::new(format!("Name ROCm's root{usual} in ROCM_PATH and HIP_PATH, or with --rocm-path."));
    let variables = root.iter().flat_map(|root| ["ROCM_PATH", "HIP_PATH"].map(|name| Remedy::variable(name, *root)));
    let install = Fix::new("Install HIP's development files.").by(Wanted::Library("HIP".into()));
    let is_absent = environment.invocation.is_some() && environment.fact("rocm").is_none();
    if is_absent { vec![install] } else { vec![variables.fold(name, Fix::by), install] }
}

fn cuda_root(environment: &Environment) -> Option<&str> {
    environment.fact("cuda")?.place.as_deref()
}

fn find_libdevice(environment: &Environment, clue: Clue) -> Vec<Fix> {
    let root = cuda_root(environment);
    let for_clang = Fix::new("For Clang, name the toolkit that holds nvvm/libdevice with --cuda-path.")
        .by_any(root.map(|root| Remedy::compile_flags(Some(Language::Cxx), [format!("--cuda-path={root}")])));
    let for_xla = Fix::new("For TensorFlow and JAX, name the toolkit in XLA_FLAGS, with --xla_gpu_cuda_data_dir.")
        .by_any(root.map(|root| Remedy::variable("XLA_FLAGS", format!("--xla_gpu_cuda_data_dir={root}"))));
    let is_compiling =
        clue.command().is_some_and(|command| command.is_toolchain()) || clue.entry.quote.contains("--cuda-path");
    if is_compiling { vec![for_clang] } else { vec![for_xla, for_clang] }
}

fn find_cuda(environment: &Environment) -> Vec<Fix> {
    let is_windows = environment.platform == Some(Platform::Windows);
    let is_absent = environment.invocation.is_some() && cuda_root(environment).is_none();
    let root = cuda_root(environment).or((!is_windows).then_some(Vendor::Nvidia.usual_root()));
    let is_gpu_unknown = environment.invocation.is_none() && environment.gpus.is_empty();
    let or_other = if is_gpu_unknown { format!(" {}", crate::toolkit::WITHOUT_NVIDIA) } else { String::new() };
    let name = Fix::new(format!(
        "If the CUDA toolkit is installed, name its root, the folder above bin/nvcc, in CUDA_HOME.{or_other}"
    ))
    .by_any(root.map(|root| Remedy::variable("CUDA_HOME", root)));
    let install = Fix::new("Install the CUDA toolkit, which has nvcc and is more than the driver or a runtime image.");
    let install = install.by_any((!is_windows).then(|| Wanted::Tool("nvcc".into())));
    // PyTorch hides CUDA_HOME from extensions unless it is a CUDA build itself.
    let torch = environment.under(Wrapper::PyTorch).then(|| match environment.vendor {
        Some(Vendor::Amd) => Fix::new("On an AMD GPU, install PyTorch's ROCm build: extensions then compile with HIP."),
        _ => Fix::new("If CUDA_HOME is set, PyTorch may be a CPU build: `torch.version.cuda` is then None."),
    });
    match environment.vendor {
        Some(Vendor::Amd) if torch.is_some() => torch.into_iter().collect(),
        _ => (!is_absent).then_some(name).into_iter().chain([install]).chain(torch).collect(),
    }
}

/// For `doctor`: a HIP compiler without its libraries.
pub fn none_in(install: &Install) -> Finding {
    let summary = format!("{} has a HIP compiler and no device libraries (amdgcn/bitcode/ocml.bc).", install.title());
    Finding::likely(CauseId::DeviceLibsMissing, summary)
        .culprits(["rocm-device-libs", "amdgcn/bitcode"])
        .fixes([install_libraries(), Fix::new("If they lie elsewhere, name their folder in HIP_DEVICE_LIB_PATH.")])
}

/// For `doctor`: a variable that names a ROCm which is gone.
pub fn stale_variable(name: &str, value: &str, install: &Install) -> Finding {
    let summary = format!("{name} is {value}, which does not exist. The machine has {}.", install.title());
    let fix =
        Fix::new(format!("Point {name} at that install.")).by(Remedy::variable(name, install.root.to_string_lossy()));
    let finding = Finding::proven(CauseId::DeviceLibsMissing, summary).culprits([name, value]);
    finding.evidence([Evidence::file(value, None, "does not exist")]).fix(fix)
}
