use buildwhy_model::{BuildSystem, CauseId, DownloadProblem, Environment, Event, Finding, Fix};

use crate::Case;
use crate::advice::is_packaged;
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};

pub const CAUSE: Cause = Cause {
    explanation: "The build fetches something, and the fetch failed. The network may be closed, as it is in packaging \
        sandboxes, or the address, certificate or checksum may no longer be right. Restore access, or supply the \
        file beforehand.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let failed = gathered(case, |event| match event {
        Event::DownloadFailed { source, reason } => Some((source.as_deref().map(without_secrets), *reason)),
        _ => None,
    });
    let Some((downloads, clues)) = failed else { return Vec::new() };
    // What pip cannot fetch in a package build belongs among the build requirements, as its last error shows.
    if is_packaged(case.environment()) && clues.iter().all(|clue| clue.entry.quote.contains("Retrying (Retry(")) {
        return Vec::new();
    }
    let sources: Vec<&str> = downloads.iter().filter_map(|(source, _)| source.as_deref()).collect();
    let reason = downloads.iter().map(|(_, reason)| *reason).find(|reason| *reason != DownloadProblem::Unknown);
    let broke_off = ["RPC failed", "early EOF", "Read timed out"].iter().any(|it| clues[0].entry.quote.contains(it));
    let (why, fix) = match reason.unwrap_or(DownloadProblem::Unknown) {
        DownloadProblem::Unreachable if broke_off => (
            ": the transfer broke off",
            "Try again, on a steadier network or through a mirror or proxy. For git, fetch less with --depth 1, \
                 or set http.version to HTTP/1.1; for pip, raise --timeout.",
        ),
        DownloadProblem::Unreachable => (
            ": the server cannot be reached",
            "Check the network, DNS and https_proxy where the build runs, then try again.",
        ),
        DownloadProblem::Gone => (
            ": the server does not have it, or refuses it",
            "Update the address or revision, or use a newer release of the project; a private source \
             needs credentials.",
        ),
        DownloadProblem::Certificate => (
            ": the server's certificate is not trusted",
            "Install or update ca-certificates, and check the clock. Behind a proxy, add its certificate to them; pip \
             and Node.js need its file named in PIP_CERT and NODE_EXTRA_CA_CERTS.",
        ),
        DownloadProblem::Checksum => (
            ": what came does not match the recorded checksum",
            "Delete the cached file and fetch it again. If it still differs, update the project: hosts make their \
             archives anew at times. Change the recorded checksum yourself only once you know why it differs.",
        ),
        DownloadProblem::Unknown => (
            "",
            "Try the address by hand from where the build runs. If the server no longer has the file, update the \
             project or the package manager that names it. If it comes, build again.",
        ),
    };
    let environment = case.environment();
    let is_sandboxed = is_packaged(environment);
    let mut fixes = vec![Fix::new(fix), supply(environment, is_sandboxed)];
    if is_sandboxed && matches!(reason, None | Some(DownloadProblem::Unreachable)) {
        fixes.reverse();
    }
    let summary = format!("The build could not download {}{why}.", sources.first().unwrap_or(&"a file"));
    let follows = |event: &Event| {
        is_vague(event)
            || matches!(
                event,
                Event::SourceNotFound { .. } | Event::Unsatisfiable { .. } | Event::NotInRepositories { .. }
            )
    };
    let finding = Finding::likely(CauseId::DownloadFailed, summary).culprits(sources).fixes(fixes);
    vec![finding.causing(around(case, &clues, Reach::SOON_AFTER, follows)).explaining(clues)]
}

/// Drops an address's user, password and query, which often hold tokens.
fn without_secrets(address: &str) -> String {
    let address = address.split('?').next().unwrap_or(address);
    let Some((scheme, rest)) = address.split_once("://") else { return address.to_owned() };
    let authority = rest.split('/').next().unwrap_or(rest);
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

fn supply(environment: &Environment, is_sandboxed: bool) -> Fix {
    let how = match environment.build_system {
        Some(BuildSystem::CMake) => {
            "name its folder with -DFETCHCONTENT_SOURCE_DIR_<NAME>, or have the project use the system's copy"
        }
        Some(BuildSystem::Meson) => {
            "put it in subprojects/packagecache, or install the system's copy and set --wrap-mode=nodownload"
        }
        Some(BuildSystem::Bazel) => "name its folder with --distdir",
        Some(BuildSystem::Cargo) => "build offline after `cargo vendor`",
        _ => "put it where the build expects it",
    };
    match is_sandboxed {
        true => {
            Fix::new(format!("Package builds usually have no network: list it among the package's sources, and {how}."))
        }
        false => Fix::new(format!("Fetch it beforehand, and {how}.")),
    }
}
