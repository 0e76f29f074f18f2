//! Projects that were written for an older CMake.

use buildwhy_model::{CauseId, Change, Environment, Finding, Fix, Remedy, Versioned, Wrapper};

use crate::advice::is_for_end_user;

const MINIMUM_SETTING: &str = "CMAKE_POLICY_VERSION_MINIMUM";

/// A policy, what its old behaviour allowed, and what to write in its place.
const POLICIES: &[(&str, &str, &str)] = &[
    ("CMP0026", "reading a target's LOCATION property", "Use $<TARGET_FILE:target> in place of the LOCATION property"),
    ("CMP0037", "a target with a reserved name", "Give the target another name"),
    ("CMP0145", "the FindDart module", "Use include(CTest) in place of the Dart module"),
    ("CMP0146", "the FindCUDA module", "Use find_package(CUDAToolkit) and enable_language(CUDA) in its place"),
    ("CMP0148", "the FindPythonInterp and FindPythonLibs modules", "Use find_package(Python3) in their place"),
];
/// CMake 4 dropped the old behaviour of this policy and of those before it.
const LAST_REMOVED: &str = "CMP0065";

pub fn old_minimum(environment: &Environment, file: Option<&str>) -> Finding {
    let shown = file.unwrap_or("the project");
    let summary = format!(
        "CMake 4 dropped the behaviour of CMake < 3.5, which cmake_minimum_required or cmake_policy \
        in {shown} asks for."
    );
    let change = file.map(|file| Change::RaiseCMakeMinimum { file: file.into() });
    let raise =
        Fix::new(format!("Write `cmake_minimum_required(VERSION 3.10)` in {shown}, or update that dependency."));
    // The variable also reaches the nested builds that an option would not.
    let setting = match environment.under(Wrapper::Nix) {
        true => Remedy::option(MINIMUM_SETTING, "3.5"),
        false => Remedy::variable(MINIMUM_SETTING, "3.5"),
    };
    let assume = Fix::new(format!("Set {MINIMUM_SETTING} to 3.5, so that CMake takes that as the project's minimum."));
    let mut fixes = [raise.by(Remedy::BuildEdit { change }), assume.by(setting)];
    // Without the project at hand, nothing shows that the reader can edit it.
    if is_a_download(environment, shown) || is_for_end_user(environment) {
        fixes.reverse();
    }
    Finding::likely(CauseId::VersionMismatch, summary)
        .transition("CMake 4")
        .culprit("cmake_minimum_required")
        .fixes(fixes)
}

/// Nobody can edit what a package manager unpacks for one build, and nobody should what it has installed.
fn is_a_download(environment: &Environment, file: &str) -> bool {
    let fetchers = [Wrapper::Pip, Wrapper::Cargo, Wrapper::Vcpkg, Wrapper::Spack];
    fetchers.into_iter().any(|fetcher| environment.under(fetcher))
        || ["_deps/", "/lib/cmake/", "/lib64/cmake/"].iter().any(|folder| file.contains(folder))
}

pub fn old_policy(environment: &Environment, policy: &str, is_set_to_old: bool, file: Option<&str>) -> Finding {
    let shown = file.unwrap_or("the project");
    let known = POLICIES.iter().find(|(id, ..)| *id == policy);
    let summary = match known.filter(|_| !is_set_to_old) {
        Some((_, allowed, _)) => format!("{shown} relies on {allowed}, which policy {policy} has ended."),
        None if is_set_to_old => {
            format!("{shown} sets policy {policy} to OLD, and this CMake has only its NEW behaviour.")
        }
        None => format!("{shown} uses a command that policy {policy} has ended."),
    };
    let port =
        known.map_or(format!("Adapt the code as `cmake --help-policy {policy}` says"), |(.., port)| (*port).into());
    let port = match is_set_to_old {
        true => format!("Drop the line that sets {policy} to OLD. {port}."),
        false => format!("{port}, in {shown}."),
    };
    let change = file.map(|file| Change::AdoptPolicy { file: file.into(), policy: policy.to_owned() });
    let stay = match policy <= LAST_REMOVED {
        true => Fix::new("Build with CMake 3, which still has the old behaviour.").by(Remedy::Version {
            name: "cmake".into(),
            constraint: "<4".into(),
            of: Versioned::System,
        }),
        false => {
            Fix::new(format!("Write `cmake_policy(SET {policy} OLD)` before that line; no install brings it back."))
                .by(Remedy::BuildEdit { change: None })
        }
    };
    let mut fixes = [Fix::new(port).by(Remedy::BuildEdit { change }), stay];
    if is_set_to_old && is_for_end_user(environment) {
        fixes.reverse();
    }
    Finding::likely(CauseId::VersionMismatch, summary).transition("CMake 4").culprit(policy).fixes(fixes)
}
