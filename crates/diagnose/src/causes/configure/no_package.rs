//! Commands that are not found, and that installing a package of their name would not bring.

use buildwhy_model::{Environment, Fix, Platform, Vendor, path};

use super::is_packaged;
use crate::toolkit::WITHOUT_NVIDIA;

/// The advice for a program that no package would supply.
pub fn not_to_install(environment: &Environment, given: &str) -> Option<Fix> {
    const MICROSOFTS: &[&str] = &["cl", "link", "nmake", "rc", "msbuild", "lib"];
    const OF_UNIX: &[&str] = &[".", "source", "rm", "cp", "mv", "cat", "sed", "grep", "sh", "uname", "which", "chmod"];
    let name = path::file_name(given).trim_end_matches(".exe");
    let is_windows = environment.platform == Some(Platform::Windows);
    // cmd ends the command's name at the equals sign.
    let is_variable = given.contains('=') || given.contains('_') && !given.contains(char::is_lowercase);
    Some(Fix::new(if let Some(variable) = name.strip_suffix("-NOTFOUND") {
        format!(
            "CMake found no program for {variable}, and this is its placeholder. Install that program, or name it with \
             -D{variable}=PATH, and configure in an empty folder."
        )
    } else if name == "nvcc" && environment.vendor == Some(Vendor::Amd) {
        "This log shows ROCm, which has no nvcc: select the project's HIP backend, or a ROCm build of PyTorch, \
         instead of installing CUDA."
            .to_owned()
    } else if is_windows && MICROSOFTS.contains(&name) {
        "Build from Visual Studio's x64 Native Tools Command Prompt; install its \"Desktop development with C++\" \
         tools if there is none."
            .to_owned()
    } else if is_windows && (is_variable || given == "export") {
        "That is how a Unix shell sets a variable. Set it on a line of its own, with `set \"NAME=value\"` in cmd or \
         `$env:NAME=\"value\"` in PowerShell, and then run the rest of the command."
            .to_owned()
    } else if is_windows && OF_UNIX.contains(&given) {
        "The command is written for a Unix shell: follow the project's instructions for Windows, or run it in Git \
         Bash, MSYS2 or WSL. A virtual environment is activated by its Scripts\\activate."
            .to_owned()
    } else {
        return by_name(given).filter(|_| !is_packaged(environment)).or_else(|| of_shell(given)).map(Fix::new);
    }))
}

fn by_name(given: &str) -> Option<String> {
    let advice = match given {
        "sudo" => "As root, as in most containers, leave sudo out; if a script has it, install sudo first.",
        "conda" => "Source etc/profile.d/conda.sh in conda's folder, or install Miniforge if there is none.",
        "nvidia-smi" => &format!(
            "nvidia-smi comes with NVIDIA's driver. In a container, start it with `--gpus all`; in WSL, put \
             /usr/lib/wsl/lib in PATH; elsewhere install the driver. {WITHOUT_NVIDIA}"
        ),
        _ if given.ends_with("bin/activate") => {
            "Create the virtual environment first (`python3 -m venv FOLDER`), or run from the folder that holds it. On \
             Windows, the script is in Scripts, not bin."
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

fn of_shell(given: &str) -> Option<String> {
    const FUNCTIONS: &[&str] = &["error", "warn", "warning", "die", "fail", "fatal", "log", "msg", "usage"];
    Some(if FUNCTIONS.contains(&given) {
        format!(
            "{given} is most likely a shell function that the script has not loaded, and with which it reports \
             another fault: read that line of the script."
        )
    } else if given.get(1..2) == Some(":") && !given.contains(['/', '\\']) {
        "A POSIX shell has dropped the backslashes of a Windows path: write it with forward slashes. In MSYS2, take \
         CMake, Ninja and the compiler all from one MinGW environment (mingw-w64-* packages)."
            .to_owned()
    } else if ["source", "pushd", "popd", "shopt", "declare"].contains(&given) {
        "This is part of another shell's language: run the script with bash (in a Makefile, SHELL := /bin/bash)."
            .to_owned()
    } else {
        return None;
    })
}
