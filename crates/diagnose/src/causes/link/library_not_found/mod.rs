mod dependency;
mod prediction;
mod proof;

use buildwhy_knowledge::{self as knowledge, Library};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{
    CauseId, Clue, Command, Environment, Event, Finding, Fix, Platform, Remedy, Vendor, Wanted, path,
};
pub(super) use dependency::lost_dependency;
pub(super) use prediction::predict;
pub(super) use proof::prove;

use super::shared::{BUILD_EDIT, flags};
use crate::Case;
use crate::causes::Cause;
use crate::causes::compile::malformed_command::is_garbled_library;
use crate::causes::configure::stale_build_dir::after_upgrade;
use crate::toolkit::{is_off_path, vendor_of};

pub const CAUSE: Cause = Cause {
    explanation: "The link line names a library or startup file that is in none of the linker's search folders. The \
        unversioned name that -l needs comes with the development package, not the run-time one. Install \
        that package, or add the folder with -L.",
    diagnose,
};

const MOST_INSTALLS: usize = 3;
const WITHOUT_APPLES_SDK: &str = "Point the compiler at Apple's SDK: set SDKROOT to what `xcrun --show-sdk-path` \
    prints, after `xcode-select --install`. Install a GCC from Homebrew again, since it records the SDK of its day.";

fn diagnose(case: &Case) -> Vec<Finding> {
    let absent: Vec<(Clue, &str)> = case
        .clues()
        .filter_map(|clue| {
            if let Event::LibraryNotFound { name, .. } = clue.event { Some((clue, name.as_str())) } else { None }
        })
        .collect();
    // An empty `-l` and the C++ library have causes of their own.
    let absent: Vec<_> = absent
        .into_iter()
        .filter(|(_, name)| !is_garbled_library(name) && !matches!(stem(name), "stdc++" | "c++"))
        .collect();
    let is_object = |name: &str| path::is_object(name) && !path::file_name(name).contains("crt");
    let (objects, libraries): (Vec<_>, Vec<_>) = absent.into_iter().partition(|(_, name)| is_object(name));
    let unbuilt = (!objects.is_empty()).then(|| {
        let names = listed(objects.iter().map(|(_, name)| path::file_name(name)));
        Finding::possible(
            CauseId::MissingSource,
            format!("The link needs {names}, which no step produced."),
            "Look further up for a failed compile of it, or for a rule that writes it elsewhere.",
        )
        .culprits(objects.iter().map(|(_, name)| path::file_name(name)))
        .explaining(objects.iter().map(|(clue, _)| *clue))
        .fix(Fix::new(format!("Mend the step that should make {names}, then build again.")))
    });
    let others = [dependency::in_log(case), shared_in_static_link(case), unbuilt];
    [named_on_the_line(case, &libraries)].into_iter().chain(others).flatten().collect()
}

fn stem(name: &str) -> &str {
    name.strip_prefix("-l:")
        .map(path::link_name)
        .or_else(|| name.strip_prefix("-l"))
        .or_else(|| name.strip_prefix("-framework "))
        .unwrap_or_else(|| path::link_name(name))
}

fn named_on_the_line(case: &Case, absent: &[(Clue, &str)]) -> Option<Finding> {
    let &(first, name) = absent.first()?;
    let names =
        distinct(absent.iter().map(|(_, name)| if name.starts_with('-') { name } else { path::file_name(name) }));
    let libraries = distinct(
        absent.iter().filter_map(|(_, name)| knowledge::library_for_link_name(stem(name))).map(|library| library.name),
    );
    let of = if libraries.is_empty() { String::new() } else { format!(" ({})", listed(&libraries)) };
    let is_prerequisite = matches!(first.event, Event::LibraryNotFound { is_prerequisite: true, .. });
    let is_in_tree = !path::is_absolute(name) && (libraries.is_empty() || name.contains('/'));
    // The linker searches no folder for an input that is given by its path.
    let is_by_path = is_prerequisite || !name.starts_with('-') && name.contains('/');
    let unmade = (is_in_tree && is_by_path).then(|| {
        Fix::new(format!(
            "Build {name} first, from the library or submodule that it comes from, and read the errors of that step. \
             If an earlier run stopped halfway, clean the whole tree; if the file has landed elsewhere, as in lib64, \
             correct its path."
        ))
    });
    let finding = Finding::likely(
        CauseId::LibraryNotFound,
        format!("The link asks for {}{of}, which the linker does not find.", listed(&names)),
    )
    .fixes(unmade)
    .culprits(names.iter().chain(&libraries))
    .explaining(absent.iter().map(|(clue, _)| *clue));
    let known = libraries.iter().take(MOST_INSTALLS).filter_map(|name| knowledge::library_named(name));
    let fixes = remedies(name, known.collect(), first.command(), case.environment());
    Some(after_upgrade(case, finding.fixes(fixes), name))
}

/// For a library that is not known to be on the machine. `known` are the absent libraries that the tables have.
fn remedies(name: &str, mut known: Vec<&Library>, command: Option<&Command>, environment: &Environment) -> Vec<Fix> {
    let stem = stem(name);
    if let Some(advice) = of_windows(name, known.first().copied()).or_else(|| of_torch(stem)) {
        return vec![Fix::new(advice)];
    }
    // The toolkit's other parts lie beside those that show it to be off the path.
    if known.iter().any(|library| is_off_path(environment, library)) {
        known.retain(|library| is_off_path(environment, library) || vendor_of(library).is_none());
    }
    if environment.platform == Some(Platform::MacOs) && matches!(name, "-lc" | "-lm" | "-lpthread" | "-ldl") {
        return vec![Fix::new(WITHOUT_APPLES_SDK)];
    }
    if stem == "cuda" {
        return vec![dependency::toolkit_stub("libcuda.so", &[], environment)];
    }
    if path::is_absolute(name) && name.ends_with(".so") && ["dl", "pthread", "rt", "util"].contains(&stem) {
        let advice = format!(
            "Since glibc 2.34 there is no lib{stem}.so, so that path comes from an older system. Configure in an empty \
             folder; if it comes back, a prebuilt package's CMake file has it: write {stem} there in its place."
        );
        return vec![Fix::new(advice).by(Remedy::Clean)];
    }
    if let Some(vendor) =
        known.first().and_then(|library| vendor_of(library)).filter(|_| path::parent(name) == "/lib64")
    {
        let (variable, root) = (if vendor == Vendor::Amd { "ROCM_PATH" } else { "CUDA_HOME" }, vendor.usual_root());
        let advice = format!(
            "That path is what an empty {variable} leaves of the toolkit's lib64: set it, and configure in an empty \
             folder."
        );
        return vec![Fix::new(advice).by(Remedy::variable(variable, root)).by(Remedy::Clean)];
    }
    let is_windows_own = known.first().is_some_and(|library| library.kind == knowledge::LibraryKind::WindowsSystem);
    if is_windows_own && name.starts_with("-l") && environment.platform != Some(Platform::Windows) {
        let advice = format!(
            "{stem} is a library of Windows, and no package has it for another system: link it only there (in CMake, \
             under `if(WIN32)`). To build for Windows, use MinGW-w64's compiler."
        );
        return vec![Fix::new(advice).by(BUILD_EDIT)];
    }
    let is_mingw = command.and_then(|it| it.words.first()).is_some_and(|program| program.contains("mingw"));
    let is_linux = !is_mingw && !matches!(environment.platform, Some(Platform::Windows | Platform::MacOs));
    if let Some(library) = known.first().filter(|it| it.foreign_links.contains(&stem.to_lowercase().as_str()))
        && is_linux
        && name.starts_with("-l")
    {
        let advice = format!("{stem} is its name on another system. On Linux, write -l{} instead.", library.links[0]);
        let install = Fix::new(format!("If that is not found either, install {}.", library.name));
        return vec![Fix::new(advice).by(BUILD_EDIT), install.by(Wanted::Library(library.name.into()))];
    }
    if is_windows_own && name.ends_with(".lib") || matches!(stem, "ucrt" | "ucrtd") {
        return vec![Fix::new(
            "It comes with the Windows SDK: add that in the Visual Studio Installer, and build from a Developer \
             Command Prompt.",
        )];
    }
    if stem.starts_with("python3") && name.ends_with(".lib") {
        return vec![Fix::new(
            "It is in the libs folder of Python's own install, which a virtual environment and an embedded Python \
             lack: add that folder to the LIB variable.",
        )];
    }
    let is_pythons = stem.strip_prefix("python").is_some_and(|rest| rest.is_empty() || rest.starts_with(['2', '3']));
    if is_pythons && name.starts_with("-l") && command.is_none_or(|command| !command.has("-static")) {
        return of_python(stem);
    }
    if command.is_some_and(|command| command.has("-static")) && name.starts_with("-l") {
        return link_statically(stem).into();
    }
    let install = (!known.is_empty()).then(|| {
        let names = listed(known.iter().map(|library| library.name));
        let wanted = known.iter().map(|library| Wanted::Library(library.name.into()));
        let if_installed = match environment.platform {
            _ if stem == "gfortran" => {
                " If gfortran is installed, link with it: another release of gcc, or Clang, does not search its folder."
            }
            Some(Platform::MacOs) => " Apple's linker does not search Homebrew: add -L$(brew --prefix)/lib too.",
            _ => "",
        };
        wanted.fold(Fix::new(format!("Install the development files of {names}.{if_installed}")), Fix::by)
    });
    let mut fixes = Vec::from_iter(misspelling(name));
    let is_own_matter = !fixes.is_empty();
    fixes.extend(install);
    fixes.extend(other_place(stem, command, environment));
    if known.is_empty() && name.starts_with("/usr/lib") && path::has_extension(name, &["so", "a"]) {
        let file = path::file_name(name);
        fixes.push(Fix::new(format!("Install the development package that has {file}.")).by(Wanted::File(file.into())));
    }
    if path::is_absolute(name) {
        let advice = format!(
            "{name} was recorded when the build was configured, or by a package's CMake file. Configure afresh, so \
             that it is looked up again."
        );
        // No search path helps an input that is named by its path, and a toolkit's path has its release in it.
        match known.first().and_then(|library| vendor_of(library)).filter(|_| !name.starts_with("/usr/lib")) {
            Some(vendor) => {
                let advice = format!(
                    "{advice} If the same path comes back, install that part of {} there, or link the path to the \
                     release that you have.",
                    vendor.toolkit()
                );
                fixes.insert(0, Fix::new(advice).by(Remedy::Clean));
            }
            None => fixes.push(Fix::new(advice).by(Remedy::Clean)),
        }
    } else if environment.platform == Some(Platform::Windows) {
        fixes.push(Fix::new(
            "If this build makes it, mend the earlier error of that project, or build it first, in the same \
             configuration. If it is installed, add its folder to the LIB variable, or pass it with /LIBPATH.",
        ));
    } else if !is_own_matter {
        if let Some(plain) = name.strip_prefix("-llib").filter(|plain| plain.starts_with(char::is_alphanumeric)) {
            fixes.push(Fix::new(format!("If the file is lib{plain}.so, write -l{plain}: the linker adds \"lib\".")));
        }
        if known.is_empty() && name.starts_with("-l") {
            let ending = if environment.platform == Some(Platform::MacOs) { "dylib" } else { "so" };
            let file = name.strip_prefix("-l:").map_or(format!("lib{stem}.{ending}"), str::to_owned);
            let advice = format!(
                "If {file} is a dependency's, install its development package, and pass its folder with -L unless that \
                 is a default one. If this project makes it or bundles it, build that part first."
            );
            fixes.push(Fix::new(advice).by(Wanted::File(file)));
        }
        fixes.push(Fix::new(
            "If it is installed outside the default folders, or this project builds it, pass its folder with -L. If \
             only a versioned file is there, the symlink without the version is missing.",
        ));
    }
    fixes
}

/// The tables' packages of GPU toolkits are Linux's.
fn of_windows(name: &str, library: Option<&Library>) -> Option<String> {
    name.ends_with(".lib").then_some(())?;
    Some(match (stem(name), library?.kind) {
        ("aio" | "cufile" | "nccl" | "rccl", _) => format!(
            "{name} is of a library that only Linux has: turn off the part that needs it (in DeepSpeed, \
             DS_BUILD_OPS=0), or build under WSL."
        ),
        ("cudnn" | "nvinfer", _) => {
            format!("{name} is a download of its own from NVIDIA: add its lib folder to the LIB variable.")
        }
        (_, knowledge::LibraryKind::Cuda) => {
            format!(r"{name} comes with the CUDA toolkit: add its lib\x64 folder to the LIB variable.")
        }
        (_, knowledge::LibraryKind::Rocm) => {
            format!("{name} comes with AMD's HIP SDK or its ROCm wheels: add their lib folder to the LIB variable.")
        }
        _ => return None,
    })
}

/// Builds take PyTorch's libraries from its wheel, which no distribution's package replaces.
fn of_torch(stem: &str) -> Option<String> {
    let build = match stem {
        "c10_cuda" | "torch_cuda" => "CUDA",
        "c10_hip" | "torch_hip" => "ROCm",
        "torch" | "torch_cpu" | "torch_python" | "c10" => {
            return Some(
                "Give the linker the lib folder of the PyTorch that you build for: site-packages/torch/lib, \
                or libtorch/lib. With pip, install torch first, and pass --no-build-isolation."
                    .into(),
            );
        }
        _ => return None,
    };
    Some(format!(
        "Only a {build} build of PyTorch has {stem}. Install that, and build against it, with pip's \
         --no-build-isolation; or turn the project's {build} code off. If torch/lib has the file, give the linker \
         that folder."
    ))
}

/// The library's name has Python's minor version in it, and only a distribution's lies in a default folder.
fn of_python(stem: &str) -> Vec<Fix> {
    let ask = "link with the output of `python3-config --ldflags --embed` (before Python 3.8, without --embed)";
    let install = |summary: String| Fix::new(summary).by(Wanted::Library("Python".into()));
    match stem {
        "python" | "python2" | "python3" => vec![
            Fix::new(format!("Debian and Ubuntu have no lib{stem}.so, only names with the minor version: {ask}."))
                .by(BUILD_EDIT),
            install("If there is no python3-config, install the development files of Python.".into()),
        ],
        _ => vec![
            Fix::new(format!(
                "Install the development files of exactly that Python, {stem}. If it is not the distribution's, pass \
                 its lib folder with -L. To use the installed Python instead, {ask}."
            ))
            .by(Wanted::File(format!("lib{stem}.so"))),
        ],
    }
}

fn link_statically(stem: &str) -> [Fix; 2] {
    let file = format!("lib{stem}.a");
    [
        Fix::new(format!("With -static the linker takes only archives: install {file}.")).by(Wanted::File(file)),
        Fix::workaround("Drop -static. The program then needs its shared libraries wherever it runs.").by(BUILD_EDIT),
    ]
}

fn misspelling(name: &str) -> Option<Fix> {
    if ["crtbegin", "crtend"].iter().any(|start| path::file_name(name).starts_with(start)) {
        return Some(Fix::new(
            "It comes with GCC's libgcc: install GCC for this target (gcc-multilib for -m32), or tell Clang where that \
             is, with --gcc-install-dir.",
        ));
    }
    if path::file_name(name).contains("crt") && path::is_object(name) {
        return Some(Fix::new(
            "Install the C library's development files for this target (libc6-dev, glibc-devel or musl-dev; \
             gcc-multilib for -m32), or correct --sysroot.",
        ));
    }
    if matches!(name, "nano.specs" | "nosys.specs") {
        return Some(Fix::new(
            "It comes with newlib: install that for this target (libnewlib-arm-none-eabi, or arm-none-eabi-newlib), \
             and compile with the cross compiler.",
        ));
    }
    if matches!(name, "-lc" | "-lm" | "-lpthread" | "-ldl" | "-lrt") {
        return Some(Fix::new(
            "These come with the C library. For a -static link, install its archives (Fedora, CentOS: glibc-static \
             and libstdc++-static), or drop -static. Otherwise correct the -L or --sysroot that should lead to the C \
             library. Windows has none of them.",
        ));
    }
    let written = name.strip_prefix("-l")?;
    let plain = path::link_name(written);
    let advice = if written.contains("::") {
        format!("{written} is a CMake target that was passed on as text: call the find_package that defines it.")
    } else if plain != written && !written.starts_with(':') && is_misspelt(written, plain) {
        format!("Write -l{plain}: the linker adds \"lib\" and the extension itself.")
    } else {
        format!("Write -l{}: two letters are swapped.", unswapped(written)?)
    };
    Some(Fix::new(advice).by(BUILD_EDIT))
}

/// The known library whose name is `written` with two neighbouring letters swapped. Short names collide by chance.
fn unswapped(written: &str) -> Option<String> {
    let is_known = |name: &str| knowledge::library_for_link_name(name).is_some_and(|it| it.links.contains(&name));
    if written.len() < 6 || knowledge::library_for_link_name(written).is_some() {
        return None;
    }
    let swapped = |at: usize| {
        let mut letters = written.as_bytes().to_vec();
        letters.swap(at - 1, at);
        String::from_utf8(letters).ok()
    };
    (1..written.len()).filter_map(swapped).find(|name| is_known(name))
}

/// A project may well call its own library lib_core, whose file is then liblib_core.a.
fn is_misspelt(written: &str, plain: &str) -> bool {
    path::is_library(written) || knowledge::library_for_link_name(plain).is_some()
}

/// Libraries that are often installed, under another name or in a folder of their own.
fn other_place(stem: &str, command: Option<&Command>, environment: &Environment) -> Option<Fix> {
    let is_apple = environment.platform == Some(Platform::MacOs) || command.is_some_and(|it| it.has("-isysroot"));
    let is_windows = environment.platform == Some(Platform::Windows);
    Some(match stem {
        "cudart" | "cudart_static" | "cudadevrt" if !is_windows => {
            let flag = format!("-L{}", dependency::toolkit_libraries(environment));
            Fix::new(format!("Add the CUDA toolkit's folder, {flag}.")).by(flags(environment, &[], &[&flag]))
        }
        "hdf5" | "hdf5_hl" if matches!(environment.platform, None | Some(Platform::Debian)) => {
            Fix::new("Debian and Ubuntu call it hdf5_serial (and hdf5_serial_hl): link that.").by(BUILD_EDIT)
        }
        "boost_python" | "boost_python3" => {
            Fix::new("Its name ends in Python's version, as in boost_python311: link the installed one.").by(BUILD_EDIT)
        }
        "ssl" | "crypto" if is_apple => Fix::new("Homebrew keeps it apart: pass -L$(brew --prefix openssl)/lib."),
        "System" => Fix::new(WITHOUT_APPLES_SDK),
        _ => return None,
    })
}

fn shared_in_static_link(case: &Case) -> Option<Finding> {
    let (clue, file) = case.clues().find_map(|clue| match clue.event {
        Event::SharedInStaticLink { file } => Some((clue, file)),
        _ => None,
    })?;
    let (name, stem) = (path::file_name(file), path::link_name(file));
    let advice = format!(
        "Link the archive lib{stem}.a in its place: write -l{stem}, which -static turns into that. CMake's \
         find_library prefers the shared one, unless CMAKE_FIND_LIBRARY_SUFFIXES is .a."
    );
    let finding = Finding::likely(CauseId::LibraryNotFound, format!("A static link cannot take the shared {name}."))
        .culprit(name)
        .explaining([clue])
        .fix(Fix::new(advice).by(BUILD_EDIT));
    Some(finding.fixes(link_statically(stem)))
}
