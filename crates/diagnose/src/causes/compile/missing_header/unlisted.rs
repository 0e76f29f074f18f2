//! Advice for a missing header that no library of the tables has.

use buildwhy_knowledge as knowledge;
use buildwhy_model::words::quoted;
use buildwhy_model::{Clue, Environment, Fix, Platform, Remedy, Wanted, Wrapper, path};

use super::name::{Guess, guess};
use crate::advice::for_kernel_module;
use crate::causes::compile::reading;

/// How to learn whose header it is.
pub(super) fn whose(header: &str) -> String {
    let name = path::file_name(header);
    match name.strip_suffix(".mod") {
        Some(module) => format!("Search the sources for `module {module}`: without one, it is a dependency's."),
        None => format!("Search the project for {name}, in any letter case: without one, it is a dependency's."),
    }
}

/// By what its name suggests.
pub(super) fn of_unknown(environment: &Environment, clue: Clue, header: &str) -> Vec<Fix> {
    if let Some(module) = header.strip_suffix(".mod") {
        return of_fortran(header, module);
    }
    if clue.file().is_some_and(reading::shapes::is_arduinos) {
        return vec![of_sketch(header)];
    }
    if header.ends_with(".H") && clue.step.target.as_deref().is_some_and(|target| target.starts_with("Make/")) {
        return vec![Fix::new(
            "OpenFOAM's headers differ between its releases and its forks: build with the very one that the project \
             names, after sourcing its etc/bashrc. If you do, add the header's folder to Make/options.",
        )];
    }
    if environment.under(Wrapper::KernelModule) {
        let why = "The kernel drops and moves its headers, and from 6.15 ignores EXTRA_CFLAGS: write ccflags-y.";
        return vec![Fix::new(format!("{} {why}", for_kernel_module().summary))];
    }
    let holder = Wanted::File(format!("include/{header}"));
    if knowledge::is_c_library_header(header) {
        return of_c_library(environment, holder);
    }
    let name = path::file_name(header);
    let own = |advice: String| Fix::new(advice).by(Remedy::BuildEdit { change: None });
    let install = Fix::new(format!("If {header} is a dependency's, install the package that has it."));
    let first = match guess(clue, header) {
        Some(Guess::AskedForIn(folder)) => own(format!(
            "A library's installed header asks for it. If {name} is in or below {folder}, add its folder with -I \
             (`pkg-config --cflags` gives that). If not, install the dependency that has it; or, if it is that \
             library's own, a release of the library that does not leave it out."
        )),
        Some(Guess::Ros(package)) => own(format!(
            "ROS generates it from a message of {package}. If that package is in the workspace, build it first (with \
             catkin, add `add_dependencies(TARGET {package}_generate_messages_cpp)`). If not, install or clone it, \
             and name it in find_package."
        )),
        Some(Guess::OfRosPackage(package)) => own(format!(
            "It seems to be of the ROS package {package}: install that (ros-$ROS_DISTRO-{}), and name it in \
             find_package and package.xml. If it is in the workspace, build it first.",
            package.replace('_', "-")
        )),
        Some(Guess::Generated) => own(format!(
            "{name} is usually generated: run the project's configure or generator step first, with its tools \
             installed, and read any error of that step. If one job (-j1) passes, a prerequisite is missing."
        )),
        Some(Guess::Hipified) => own(format!(
            "PyTorch's hipify writes {name} from its twin without _hip. Build from a fresh clone, since an earlier run \
             leaves converted files behind. If it stays, update the project, or add that folder to include_dirs."
        )),
        Some(Guess::ForCxx) => {
            return vec![own(format!(
                "<{header}> is C++, and this file is compiled as C: name it .cpp, or give -x c++."
            ))];
        }
        Some(Guess::Msvcs) => {
            return vec![Fix::new(
                "It comes with MSVC: build from an x64 Native Tools Command Prompt, which names its headers. If it \
                 stays, add \"Desktop development with C++\" in the Visual Studio Installer.",
            )];
        }
        Some(Guess::Bundled) => {
            Fix::new("It lies in bundled code: fetch the git submodules, which generated source archives leave out.")
                .by(Remedy::command(["git", "submodule", "update", "--init", "--recursive"]))
        }
        Some(Guess::Own) => own(format!(
            "{name} seems to be the project's own: match the letter case of its name, and add its folder with -I. If \
             the project lacks it, update the checkout and its git submodules."
        )),
        None => {
            let include = format!("If {name} is on this machine, add its folder to this target's include path.");
            return vec![Fix::new(search_for(environment, name)).by(holder), own(include)];
        }
    };
    vec![first, install.by(holder)]
}

fn search_for(environment: &Environment, name: &str) -> String {
    let search = if environment.platform == Some(Platform::Windows) { "dir /s /b" } else { "find . -iname" };
    let (first, if_own) = match environment.under(Wrapper::WheelBuild) {
        true => {
            ("Run", "take another release, since this one's archive lacks it, or a checkout with its git submodules")
        }
        false => (
            "Fetch any git submodules (`git submodule update --init --recursive`; a ZIP lacks them). Then run",
            "update the checkout, and run any step that generates it",
        ),
    };
    format!(
        "{first} `{search} {}` in the project: if it is there, add its folder with -I. If not, install the package \
         that has it. If none does, it is the project's own: {if_own}.",
        quoted(name)
    )
}

fn of_sketch(header: &str) -> Fix {
    Fix::new(match header {
        "Arduino.h" => {
            "It comes with the board package: remove that in the Boards Manager, and install it again.".into()
        }
        _ => format!(
            "Install the library that has {header} with Arduino's Library Manager, or copy it into the sketchbook's \
             libraries folder, and restart the IDE. If it is installed, match the letter case of its name, and select \
             the board that the sketch is for."
        ),
    })
}

fn of_fortran(file: &str, module: &str) -> Vec<Fix> {
    let order = format!(
        "If the project has it, compile the source of the Fortran module {module} first: mend any earlier error, and \
         make this object depend on that one's. If a library has it, give the folder of {file} with -I."
    );
    let install = format!("If {module} is a dependency's module, install the package that has it.");
    vec![Fix::new(order).by(Remedy::BuildEdit { change: None }), Fix::new(install).by(Wanted::File(file.to_owned()))]
}

fn of_c_library(environment: &Environment, holder: Wanted) -> Vec<Fix> {
    match environment.platform {
        Some(Platform::Windows) => {
            vec![Fix::new(
                "If it is a header of standard C, build from a Developer Command Prompt. Microsoft's C library lacks \
                 those of POSIX, such as unistd.h: take a release that supports Windows, or use MinGW or WSL.",
            )]
        }
        Some(Platform::MacOs) => {
            vec![Fix::new("Install Apple's SDK with `xcode-select --install`, or correct -isysroot.")]
        }
        _ => vec![
            Fix::new("It belongs to the C library: install its headers (libc6-dev, glibc-devel or musl-dev).")
                .by(holder),
            Fix::new(
                "If they are installed, check --sysroot, and drop any `-isystem /usr/include`, which breaks \
                 #include_next.",
            ),
        ],
    }
}
