//! Most advice is written for Linux. This keeps its paths and tools from a reader on Windows.

use buildwhy_model::{Fix, Remedy, Setting};

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
/// The longer before the shorter.
const EQUIVALENTS: &[(&str, &str)] = &[
    ("`rocminfo | grep gfx`", "`hipInfo`"),
    ("`rocminfo`", "`hipInfo`"),
    ("/usr/local/cuda/lib64/stubs", "%CUDA_PATH%\\lib\\x64"),
    ("/usr/local/cuda/lib64", "%CUDA_PATH%\\lib\\x64"),
    ("/usr/local/cuda/bin/nvcc", "%CUDA_PATH%\\bin\\nvcc.exe"),
    ("/usr/local/cuda/bin", "%CUDA_PATH%\\bin"),
    ("/usr/local/cuda", "%CUDA_PATH%"),
    ("/opt/rocm/bin/amdclang", "%HIP_PATH%\\bin\\clang"),
    ("/opt/rocm/llvm/bin", "%HIP_PATH%\\bin"),
    ("/opt/rocm", "%HIP_PATH%"),
    ("`sudo nvidia-smi", "`nvidia-smi"),
    ("`grep -rlw ", "`findstr /s /m "),
    ("`dmesg`", "the Event Viewer"),
    ("`ldd`", "`buildwhy inspect`"),
    ("~/.R/Makevars", "~/.R/Makevars.win"),
    (" (/usr/local)", ""),
    (" (ulimit -v)", ""),
    (", and lift any `ulimit -v`", ""),
    ("inodes (`df -i`) and ", ""),
    ("old .so files", "old .pyd files"),
];

pub fn reword(fix: &mut Fix) {
    let minds_the_system = ["Windows", "Linux", "WSL"].iter().any(|name| fix.summary.contains(name));
    if !minds_the_system {
        fix.summary = translated(&fix.summary);
        if fix.summary.contains(LIBRARY_PATH) {
            fix.summary += " On Windows, it is the folders in PATH that count.";
        }
    }
    let mut remedies = vec![std::mem::take(&mut fix.remedy)];
    remedies.append(&mut fix.also);
    for mut remedy in remedies {
        if !without_linux_paths(&mut remedy, &mut fix.summary) {
            continue;
        }
        if fix.remedy == Remedy::Manual { fix.remedy = remedy } else { fix.also.push(remedy) }
    }
}

fn translated(text: &str) -> String {
    EQUIVALENTS.iter().fold(text.to_owned(), |text, (linux, windows)| text.replace(linux, windows))
}

/// Only the reader's shell knows where the toolkit is, so such settings become words. Returns whether any remain.
fn without_linux_paths(remedy: &mut Remedy, summary: &mut String) -> bool {
    let mut keeps = |verb: &str, value: &str| {
        let is_linuxs = value.starts_with("/usr/local/cuda") || value.starts_with("/opt/rocm");
        if is_linuxs {
            *summary += &format!(" {verb} {}.", translated(value).replace('/', "\\"));
        }
        !is_linuxs
    };
    match remedy {
        Remedy::Variable { set, prepend } => {
            let mut keeps = |name: &str, verb: String, value: &str| name != LIBRARY_PATH && keeps(&verb, value);
            set.retain(|name, value| keeps(name, format!("Set {name} to"), value.as_deref().unwrap_or("")));
            prepend.retain(|name, folder| keeps(name, format!("Begin {name} with"), folder));
            !set.is_empty() || !prepend.is_empty()
        }
        Remedy::Option { settings } => {
            settings.retain(|setting| match setting {
                Setting::Named { name, value } => keeps(&format!("Set the option {name} to"), value),
                Setting::Compiler { program, .. } => keeps("Name the compiler", program),
                Setting::Prefix { folder } => keeps("Have the build search", folder),
                _ => true,
            });
            !settings.is_empty()
        }
        Remedy::Command { run } => !run.iter().any(|words| words.first().is_some_and(|word| word == "sudo")),
        _ => true,
    }
}
