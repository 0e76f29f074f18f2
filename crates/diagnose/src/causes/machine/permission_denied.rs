use buildwhy_knowledge::tool;
use buildwhy_model::words::{listed, quoted};
use buildwhy_model::{BuildSystem, CauseId, Environment, Event, Finding, Fix, Platform, Remedy, Wrapper, path};

use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_collateral};

pub const CAUSE: Cause = Cause {
    explanation: "The build may not write, read or run a file. It installs into a system folder, meets files left by \
        an earlier run as root, or runs a script that lost its executable bit. Use a folder that you own, or mend the \
        file's owner or mode.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let denied = gathered(case, |event| match event {
        Event::PermissionDenied { path } => Some(path.as_deref()),
        _ => None,
    });
    let Some((files, clues)) = denied else { return Vec::new() };
    if clues[0].entry.quote.contains("docker.sock") {
        let join = "Join the group docker (`sudo usermod -aG docker $USER`), which gives root's powers, and log in \
            again; or run docker with sudo.";
        let finding =
            Finding::likely(CauseId::PermissionDenied, "This user may not open the socket of Docker's daemon.");
        return vec![finding.culprit("docker.sock").fix(Fix::new(join)).explaining(clues)];
    }
    let files: Vec<&str> = files.into_iter().flatten().collect();
    let all = if files.is_empty() { "a file that it needs".into() } else { listed(&files) };
    let finding = Finding::likely(CauseId::PermissionDenied, format!("The build may not write, read or run {all}."))
        .culprits(&files);
    let finding = match clues[0].step.runs_tests() {
        true => finding.doubted("Tests that pass print this too, having asked for it.").fix(Fix::new(
            "Find the test that failed, in the runner's summary or its log, and run it alone. Change permissions only \
             if this message comes from that test.",
        )),
        false if files.is_empty() => {
            finding.doubted("The message names no file: `strace -f -Z` shows what was refused.")
        }
        false => finding,
    };
    let finding = finding.fixes(fixes(case.environment(), files.first().copied()));
    vec![finding.causing(around(case, &clues, Reach::ADJACENT, is_collateral)).explaining(clues)]
}

fn fixes(environment: &Environment, file: Option<&str>) -> Vec<Fix> {
    let file = file.unwrap_or_default();
    if environment.platform == Some(Platform::Windows) || path::has_extension(file, &["exe", "dll"]) {
        return vec![
            Fix::new("Close the program that has the file open, often the last build's own output or a virus scanner."),
            Fix::new("Build and install in a folder that you own."),
        ];
    }
    if environment.under(Wrapper::Nix) {
        return vec![Fix::new(
            "Write only below $out and the build folder: copy store files before changing them, and set HOME=$TMPDIR \
             for tools that want a home.",
        )];
    }
    // A search of PATH that finds no program reports the last thing that it could not run or enter.
    if tool(file).is_some() {
        return vec![Fix::new(format!(
            "Run `type -a {file}`. If that finds none, install {file}: the refusal comes from a folder in PATH that \
             you may not enter. Otherwise take out of PATH the folder (often `.`) that holds a directory or a file of \
             that name which cannot be run."
        ))];
    }
    if file.starts_with("/.") && !file.starts_with("/..") || file.starts_with("/nonexistent") {
        return vec![Fix::new(
            "This user has no home folder, as in a container started with --user: set HOME to a folder that it may \
             write.",
        )];
    }
    let is_system = ["/usr/", "/opt/", "/etc/", "/lib", "/Library/"].iter().any(|root| file.starts_with(root));
    let install = Fix::new(match environment.build_system {
        _ if file.contains("-packages") => "Install into a virtual environment (`python3 -m venv .venv`).",
        Some(BuildSystem::CMake) => {
            "Set CMAKE_INSTALL_PREFIX to a folder that you own, or run only the install step with sudo."
        }
        _ => "Install under a --prefix that you own, or run only the install step with sudo.",
    });
    let shown_by =
        if !file.contains(['/', '.']) { String::new() } else { format!(" (`namei -l -- {}`)", quoted(file)) };
    let owner = Fix::new(format!(
        "Check the owner and mode of the file and its folders{shown_by}: an earlier run as root leaves files that you \
         cannot replace, and a script needs chmod +x."
    ));
    // A log must not make anything outside the project executable.
    let is_projects = !file.is_empty() && !path::is_absolute(file) && !file.contains("..");
    let executable = Fix::new("If the build runs it, make it executable (chmod +x), on a file system without noexec.")
        .by_any(is_projects.then(|| Remedy::command(["chmod", "+x", "--", file])));
    let is_script = path::has_extension(file, &["sh", "py", "pl", "guess", "sub"])
        || file.starts_with("./") && !path::file_name(file).contains('.');
    match () {
        () if is_system => vec![install, owner],
        () if is_script => vec![executable, owner],
        () if path::file_name(file).contains('.') => vec![owner],
        () => vec![owner, executable],
    }
}
