mod lost_target;
mod unsearched;

use buildwhy_knowledge::{Library, LibraryKind, library_for_header, library_for_link_name, library_for_package, tool};
use buildwhy_model::words::{distinct, listed, quoted, shorten};
use buildwhy_model::{
    BuildSystem, CauseId, Change, Environment, Event, Finder, Finding, Fix, Platform, Remedy, Setting, Vendor, Wanted,
    Wrapper, path,
};

use crate::Case;
use crate::advice::undecided;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, grouped, is_vague};
use crate::causes::device::claims_compiler;
use crate::causes::fallback::demand;
use crate::toolkit::{in_wheels, is_off_path, vendor_of};

pub const CAUSE: Cause = Cause {
    explanation: "CMake, Meson, pkg-config or a configure script looked for a dependency and did not find it. Often \
        only the run-time package is installed, or the dependency sits under a prefix that is not searched. Install \
        its development package, or name its prefix in CMAKE_PREFIX_PATH or PKG_CONFIG_PATH.",
    diagnose,
};

const LONGEST_MESSAGE: usize = 260;
const MOST_OTHERS: usize = 6;

fn diagnose(case: &Case) -> Vec<Finding> {
    // One dependency is often sought twice, through pkg-config and then by a script or Find module.
    let groups = grouped(case, |clue| match clue.event {
        _ if claims_compiler(case, clue) => None,
        Event::PackageNotFound { name, finder } => {
            Some(library(name, *finder).map_or(bare_name(name, *finder), |library| library.name).to_lowercase())
        }
        Event::NeedUnmet { message, name } => Some(name.as_ref().unwrap_or(message).to_lowercase()),
        _ => None,
    });
    let findings = groups.into_iter().filter_map(|(_, clues)| {
        let finding = match clues[0].event {
            Event::PackageNotFound { name, finder } => not_found(case.environment(), name, *finder),
            Event::NeedUnmet { name: Some(name), .. } if library_of_script(name).is_some() => {
                not_found(case.environment(), name, Finder::Script)
            }
            Event::NeedUnmet { message, name } => {
                demand::read(case.environment(), clues[0]).unwrap_or_else(|| unknown_need(message, name.as_deref()))
            }
            _ => return None,
        };
        let finding = with_others(finding, case.environment(), &clues[0].entry.related);
        Some(finding.causing(around(case, &clues, Reach::SOON_AFTER, is_vague)).explaining(clues))
    });
    findings.chain(build_dependencies(case)).chain(not_in_repositories(case)).collect()
}

/// Adds what else the same check lacked: further variables of CMake's list, or pkg-config itself.
fn with_others(mut finding: Finding, environment: &Environment, related: &[String]) -> Finding {
    let is_on_windows = environment.platform == Some(Platform::Windows);
    let is_other = |name: &&String| !(finding.culprits.contains(*name) || is_on_windows && *name == "pkg-config");
    let others: Vec<&String> = related.iter().filter(is_other).collect();
    if others.is_empty() {
        return finding;
    }
    finding.notes.push(format!("The build did not find {} either.", listed(&others)));
    let mut at = finding.fixes.iter().position(|fix| matches!(fix.remedy, Remedy::Install { .. }));
    for name in others.iter().take(MOST_OTHERS) {
        let Some(fix) = install(name, Finder::CMakeVariable, library(name, Finder::CMakeVariable)) else { continue };
        match at.map(|at| &mut finding.fixes[at]) {
            Some(first) if first.remedies().any(|remedy| *remedy == fix.remedy) => {}
            Some(first) => {
                first.summary = format!("{} {}", first.summary, fix.summary);
                first.also.push(fix.remedy);
            }
            None => {
                finding.fixes.insert(0, fix);
                at = Some(0);
            }
        }
    }
    finding.culprits(others)
}

pub(super) fn prove(case: &Case) -> Vec<Finding> {
    [unsearched::prove(case), lost_target::prove(case)].concat()
}

/// `Foo` for `Foo::bar` and `FOO_LIBRARY`.
fn bare_name(name: &str, finder: Finder) -> &str {
    const ROLES: &[&str] = &["_LIBRAR", "_INCLUDE", "_LIB", "_DIR", "_EXECUTABLE", "_ROOT", "_HOME", "_PATH", "_SDK"];
    match finder {
        Finder::CMakeTarget | Finder::CMakeCommand => name.split("::").next().unwrap_or(name),
        Finder::CMakeVariable | Finder::RootVariable => {
            let name = name.trim_start_matches('_');
            ROLES.iter().find_map(|role| name.split_once(role)).map_or(name, |(bare, _)| bare)
        }
        _ => name,
    }
}

fn library(name: &str, finder: Finder) -> Option<&'static Library> {
    let bare = bare_name(name, finder);
    // `roc::rocblas` and `CUDA_cublas_LIBRARY` name the library last.
    let component = match finder {
        Finder::CMakeTarget => {
            name.strip_prefix("roc::").or(name.strip_prefix("CUDA::")).or(name.strip_prefix("hip::"))
        }
        _ => bare.strip_prefix("CUDA_"),
    };
    // A CMake package that only begins as a library's files do is another project's, built on that library.
    let is_its_own =
        |library: &&Library| finder != Finder::CMake || !bare.contains('_') || library.links.contains(&bare);
    let linked = |name| library_for_link_name(name).filter(is_its_own);
    let known = |name| library_for_package(name).or_else(|| linked(name)).or_else(|| library_for_header(name));
    // `Qt6::Svg` is in the package Qt6Svg, and `X11_Xss_LIB` is libXss.
    let of_family = match finder {
        Finder::CMakeTarget if is_family(bare) => library_for_package(&name.replace("::", "")),
        Finder::CMakeVariable => bare.strip_prefix("X11_").and_then(library_for_link_name),
        _ => None,
    };
    of_family
        .or_else(|| component.and_then(library_for_package))
        // `roc::rocprim_hip` is a second target of rocprim.
        .or_else(|| library_for_package(component?.split_once('_')?.0))
        .or_else(|| known(bare))
        .or_else(|| library_of_script(bare))
        // `OPENSSL_CRYPTO_LIBRARY` is a part of OpenSSL.
        .or_else(|| library_for_package(bare.split_once('_').filter(|_| finder == Finder::CMakeVariable)?.0))
}

/// A variable's first word mostly names the dependency, as in `G2O_CORE_LIBRARY`.
fn sought_by(variable: &str) -> String {
    let word = variable.trim_start_matches("HAVE_").split('_').find(|word| !word.is_empty()).unwrap_or(variable);
    format!(
        "Install the development files of what the find_library or find_path for {variable} seeks (by its name, a \
         part of {}), and configure in an empty folder. ",
        word.to_lowercase()
    )
}

/// Packages whose every module is a component, and is installed apart.
fn is_family(package: &str) -> bool {
    ["Qt5", "Qt6", "KF5", "KF6"].contains(&package)
}

/// A script such as gsl-config comes with its library's development files.
pub(super) fn library_of_script(name: &str) -> Option<&'static Library> {
    name.strip_suffix("-config").filter(|_| tool(name).is_none()).and_then(library_for_package)
}

fn not_found(environment: &Environment, name: &str, finder: Finder) -> Finding {
    let (library, bare) = (library(name, finder), bare_name(name, finder));
    let package = library.and_then(|library| library.cmake_package).unwrap_or(bare);
    let define = (finder == Finder::CMakeTarget).then(|| {
        let call = match name.split_once("::").filter(|_| is_family(bare)) {
            Some((_, module)) => format!(
                "Install that module if it is absent, and call `find_package({bare} REQUIRED COMPONENTS {module})` \
                 before {name} is used."
            ),
            None if name == "CUDA::nvToolsExt" => {
                "Update the project, or link CUDA::nvtx3 in its place: CUDA 12.9 dropped that library, and every CUDA \
                 12 lacks it on Windows. With an older CUDA, call `find_package(CUDAToolkit REQUIRED)` first."
                    .to_owned()
            }
            None => format!(
                "Call `find_package({package} REQUIRED)` before {name} is used, in that folder or one above it, \
                 with any component that it needs. If the project does, the installed {package} lacks that part: \
                 install it, or the release that the project names."
            ),
        };
        Fix::new(call).by(Change::FindPackage { target: name.to_owned() })
    });
    let finding = Finding::likely(CauseId::PackageNotFound, summary(name, finder))
        .culprit(if finder == Finder::CMakeCommand { bare } else { name })
        .fixes(define);
    if is_ros_package(environment, name, library) {
        let source = "Source the ROS environment in this shell (setup.bash in your release's folder under /opt/ros).";
        let rosdep = "install the workspace's dependencies with `rosdep install --from-paths src --ignore-src -y`.";
        return finding.fix(Fix::new(format!("{source} If that is done, {rosdep}")));
    }
    // A distribution's libtorch is seldom for the GPU, and no Python environment sees it.
    if library.is_some_and(|it| it.name == "PyTorch")
        && environment.invocation.is_none()
        && !super::is_packaged(environment)
    {
        let fix = "Install PyTorch for your GPU in the Python that the build uses, or unpack LibTorch, and name its \
            folder (`torch.utils.cmake_prefix_path`) in CMAKE_PREFIX_PATH.";
        return finding.fix(Fix::new(fix));
    }
    let is_nvidias = library.is_some_and(|library| library.kind == LibraryKind::Cuda);
    let on_amd = (is_nvidias && environment.vendor == Some(Vendor::Amd)).then(|| {
        Fix::new("This log shows ROCm: for an AMD GPU, turn the project's CUDA option off and its HIP option on.")
    });
    let mut fixes: Vec<Fix> = install(name, finder, library).into_iter().collect();
    if !environment.under(Wrapper::Nix) || fixes.is_empty() {
        let (advice, remedy) = point_at(environment, name, finder, library);
        // A build that asks where something is has not looked for it.
        let comes_first = finder == Finder::RootVariable || library.is_some_and(|it| is_off_path(environment, it));
        // A log cannot tell the two apart, and many who ask have installed it.
        let follows_install = !comes_first && !fixes.is_empty() && environment.invocation.is_none();
        let point = Fix { follows_install, ..Fix::new(advice).by_any(remedy) };
        fixes.insert(if comes_first { 0 } else { fixes.len() }, point);
    }
    let finding = match finder {
        Finder::Script if library.is_none() => finding.doubted(
            "Read the check's own error (config.log, for a configure script): it also fails where the library is \
             there and lacks another.",
        ),
        Finder::CMake if library.is_none() && tool(bare).is_none() && !super::is_packaged(environment) => {
            undecided(finding, environment, "Configure with --debug-find, which lists each place that CMake tries.")
        }
        _ => finding,
    };
    finding.fixes(on_amd).fixes(fixes)
}

fn summary(name: &str, finder: Finder) -> String {
    match finder {
        Finder::CMake => {
            format!("CMake cannot find the package {name}, or a part of it: that is not installed, or not searched.")
        }
        Finder::CMakeVariable => {
            format!("CMake's search for {name} found nothing, and the project uses the result all the same.")
        }
        Finder::CMakeTarget => {
            format!("The project links the target {name}, which no find_package has defined at that point.")
        }
        Finder::PkgConfig => {
            format!(
                "pkg-config cannot find {name}: its development package is not installed, or its .pc file is \
                not searched."
            )
        }
        Finder::CMakeCommand => format!(
            "The project calls {}, and CMake has not found or loaded the package {} that defines it.",
            name.rsplit("::").next().unwrap_or(name),
            bare_name(name, finder)
        ),
        Finder::RootVariable => {
            format!("The build asks for {name} to name where a dependency is installed, and it names no usable place.")
        }
        Finder::Script => {
            format!("The build's checks cannot find {name}: it is not installed, or not where they look.")
        }
    }
}

/// Only what a table knows, or the very file that the finder looks for.
fn install(name: &str, finder: Finder, library: Option<&Library>) -> Option<Fix> {
    let bare = bare_name(name, finder);
    let file = match finder {
        Finder::PkgConfig => Some(format!("pkgconfig/{name}.pc")),
        _ if path::is_header(name) => Some(format!("include/{name}")),
        _ if is_data_file(name) => Some(name.to_owned()),
        Finder::CMake => Some(format!("{name}Config.cmake")),
        _ => None,
    };
    Some(match (library, tool(bare)) {
        _ if finder != Finder::PkgConfig && is_cuda_toolkit(bare) => {
            Fix::new("Install the CUDA toolkit, which is found by its nvcc.").by(Wanted::Tool("nvcc".into()))
        }
        (Some(library), _) => {
            let fix = Fix::new(format!("Install the development files of {}.", library.name));
            fix.by(Wanted::Library(library.name.to_owned()))
        }
        (None, Some(tool)) if finder != Finder::PkgConfig => {
            Fix::new(format!("Install {}.", tool.name)).by(Wanted::Tool(tool.name.to_owned()))
        }
        _ => Fix::new(format!("Install what provides {name}.")).by(Wanted::File(file?)),
    })
}

/// Of GObject's introspection, or of TeX.
fn is_data_file(name: &str) -> bool {
    path::has_extension(name, &["gir", "sty", "cls"])
}

fn is_cuda_toolkit(name: &str) -> bool {
    ["cuda", "cudatoolkit", "cuda_toolkit"].contains(&name.to_ascii_lowercase().as_str())
}

fn is_ros_package(environment: &Environment, name: &str, library: Option<&Library>) -> bool {
    ["ament_", "catkin", "rclcpp", "rosidl_", "roscpp"].iter().any(|start| name.starts_with(start))
        || environment.under(Wrapper::Colcon) && library.is_none()
}

/// How to name a copy that is installed where the build does not look.
fn point_at(
    environment: &Environment,
    name: &str,
    finder: Finder,
    library: Option<&Library>,
) -> (String, Option<Remedy>) {
    let is_cmake = !matches!(finder, Finder::PkgConfig | Finder::Script | Finder::RootVariable)
        || environment.build_system == Some(BuildSystem::CMake);
    // With the machine at hand, the proof has looked.
    if let Some(vendor) = library.and_then(vendor_of).filter(|_| environment.invocation.is_none()) {
        return toolkit_root(environment, vendor, is_cmake, name, finder);
    }
    let package = library.and_then(|library| library.cmake_package).unwrap_or(name);
    let how = match finder {
        Finder::RootVariable => return (format!("Set {name} to the folder in which it is installed."), None),
        _ if is_data_file(name) => "add its folder to the search path of the tool that reads it".into(),
        Finder::PkgConfig => format!("add the folder of {name}.pc to PKG_CONFIG_PATH"),
        Finder::CMakeVariable => format!("give its path in -D{name}, or its prefix in CMAKE_PREFIX_PATH"),
        _ if is_cmake && name == "Torch" => {
            "put the folder that `torch.utils.cmake_prefix_path` gives in CMAKE_PREFIX_PATH".into()
        }
        Finder::CMake if library.is_none() && environment.platform != Some(Platform::Windows) => format!(
            "look for its file with `find . /usr /opt -iname {}`: add a Config file's prefix to CMAKE_PREFIX_PATH, and \
             a Find module's folder to CMAKE_MODULE_PATH",
            quoted(&format!("*{name}*.cmake"))
        ),
        Finder::CMake if package != name && package.eq_ignore_ascii_case(name) => {
            format!("write find_package({package}), in that letter case, or add its prefix to CMAKE_PREFIX_PATH")
        }
        _ if is_cmake => "add its install prefix to CMAKE_PREFIX_PATH".into(),
        _ => "give its folders in PKG_CONFIG_PATH, or in CPPFLAGS (-I) and LDFLAGS (-L)".into(),
    };
    let provide = match finder {
        _ if library.is_some() || path::is_header(name) || is_data_file(name) => String::new(),
        Finder::Script if tool(name).is_none() => {
            format!("Provide {name} as the project's instructions say; buildwhy knows no package of that name. ")
        }
        Finder::CMakeVariable if tool(bare_name(name, finder)).is_none() => sought_by(name),
        _ => String::new(),
    };
    (format!("{provide}If it is installed already, {how}."), None)
}

fn toolkit_root(
    environment: &Environment,
    vendor: Vendor,
    is_cmake: bool,
    name: &str,
    finder: Finder,
) -> (String, Option<Remedy>) {
    let on_windows = (environment.platform == Some(Platform::Windows)).then_some(match vendor {
        Vendor::Amd => {
            "Name the HIP SDK's folder (HIP_PATH) in CMAKE_PREFIX_PATH, and configure with -G Ninja and that SDK's \
             clang and clang++. Install the SDK first if it is absent."
        }
        Vendor::Nvidia => {
            "Install the CUDA toolkit if it is absent, and name its folder (CUDA_PATH) in CUDAToolkit_ROOT."
        }
    });
    if let Some(advice) = in_wheels(environment, vendor).or(on_windows) {
        return (advice.to_owned(), None);
    }
    let root = environment.toolkit_root(vendor);
    let remedy = match (vendor, is_cmake) {
        (_, false) if finder == Finder::RootVariable => Remedy::variable(name, root),
        _ if finder == Finder::RootVariable => Remedy::option(name, root),
        (Vendor::Amd, false) => Remedy::variable("ROCM_PATH", root),
        (Vendor::Nvidia, false) => Remedy::variable("CUDA_HOME", root),
        (Vendor::Amd, true) => Setting::Prefix { folder: root.to_owned() }.into(),
        // FindCUDA has a setting of its own.
        (Vendor::Nvidia, true) if name == "CUDA" && finder == Finder::CMake => {
            Remedy::option("CUDA_TOOLKIT_ROOT_DIR", root)
        }
        // CMake's CUDA language does not look for its compiler in that root.
        (Vendor::Nvidia, true) => Remedy::Option {
            settings: vec![
                Setting::Named { name: "CUDAToolkit_ROOT".into(), value: root.to_owned() },
                Setting::Named { name: "CMAKE_CUDA_COMPILER".into(), value: format!("{root}/bin/nvcc") },
            ],
        },
    };
    let is_unsure = vendor == Vendor::Nvidia && environment.platform.is_none() && root == vendor.usual_root();
    let other = if is_unsure { " (on Arch and Gentoo, /opt/cuda)" } else { "" };
    (format!("Name the toolkit's folder, {root}{other}; if there is none, install the toolkit first."), Some(remedy))
}

fn unknown_need(message: &str, name: Option<&str>) -> Finding {
    let what = name.unwrap_or("something that it needs");
    let summary = format!("The project's own check does not find {what}.");
    let settle = "Read the check that printed it: it shows which file or program it looks for, and where.";
    let fix = format!(
        "Provide {} as the project's instructions say; buildwhy does not know which package that is.",
        name.unwrap_or("what the message names")
    );
    Finding::possible(CauseId::PackageNotFound, summary, settle)
        .in_the_logs_words(&shorten(message, LONGEST_MESSAGE))
        .culprits(name)
        .fix(Fix::new(fix))
}

fn build_dependencies(case: &Case) -> Option<Finding> {
    let (lists, clues) = gathered(case, |event| match event {
        Event::BuildDependenciesUnmet { names } => Some(names),
        _ => None,
    })?;
    let names = distinct(lists.into_iter().flatten().cloned());
    let all = listed(&names);
    let summary = format!(
        "The package's build dependencies are not all installed, in the versions that it \
        asks for: {all}."
    );
    let finding = Finding::likely(CauseId::PackageNotFound, summary)
        .culprits(&names)
        .fix(Fix::new(format!("Install {all}.")).by(Wanted::Packages(names.clone())));
    Some(finding.causing(around(case, &clues, Reach::ADJACENT, is_vague)).explaining(clues))
}

fn not_in_repositories(case: &Case) -> Option<Finding> {
    let (names, clues) = gathered(case, |event| match event {
        Event::NotInRepositories { name } => Some(name),
        _ => None,
    })?;
    let all = listed(&names);
    let summary = format!(
        "The package manager's repositories have no {all}, or none in the version that \
        is asked for."
    );
    let refresh = match names[0].as_str() {
        name if name.starts_with("linux-headers") && name.contains("microsoft") => {
            "WSL uses Windows' GPU driver and needs no kernel module: install only the toolkit.".to_owned()
        }
        name if name.starts_with("python3.") => {
            "Refresh the package lists. A distribution has few releases of Python: \
            ask for its own (python3 in place of the number), or fetch that one with uv or conda."
                .to_owned()
        }
        name if ["cuda-", "libcudnn", "nvidia-container"].iter().any(|start| name.starts_with(start)) => format!(
            "Add NVIDIA's repository for this system, and refresh the package lists. If {all} is still absent, that \
             release was not made for this system: take one that the repository lists."
        ),
        _ => format!("Refresh the package lists, and enable the repository or channel that has {all} for this system."),
    };
    let rename = "If it was renamed or dropped, ask for its successor, or build and publish it first.";
    let finding =
        Finding::likely(CauseId::PackageNotFound, summary).culprits(names).fixes([Fix::new(refresh), Fix::new(rename)]);
    Some(finding.causing(around(case, &clues, Reach::SOON_AFTER, is_vague)).explaining(clues))
}
