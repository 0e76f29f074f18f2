use std::cmp::Reverse;

use buildwhy_evidence::link::site::Part;
use buildwhy_evidence::link::undefined::Gap;
use buildwhy_knowledge as knowledge;
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Environment, Evidence, Finding, Fix, Order, Remedy, Version, Versioned, Wrapper, path};

use super::shared::replacement;
use super::undefined::{self, Reading};
use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "A binary needs a symbol version, such as GLIBC_2.34 or GLIBCXX_3.4.30, that the library which was \
        picked lacks. The binary was built against a newer release, or an older copy comes first on the \
        search path. Have the newer library found, or rebuild against the older one.",
    diagnose,
};

const MOST_NAMED: usize = 4;

fn diagnose(case: &Case) -> Vec<Finding> {
    [older_library(case), newer_runtime(case), crate::causes::load::version_finding(case)]
        .into_iter()
        .flatten()
        .collect()
}

fn older_library(case: &Case) -> Option<Finding> {
    let mut symbols = undefined::read_as(case, &[Reading::Versioned]);
    // The newest version is the one to meet.
    symbols.order_by(|each| {
        Reverse(each.symbol.version.as_ref().and_then(|name| Version::parse(name.rsplit('_').next()?)))
    });
    let versions = distinct(symbols.iter().filter_map(|each| each.symbol.version.as_deref()));
    let (newest, referrer) = (*versions.first()?, symbols[0].referrer.map(|referrer| referrer.file_name()));
    let user = referrer.unwrap_or("The code");
    let release = knowledge::release_for_symbol_version(newest).map(|release| format!(", from {release}"));
    let summary = match path::is_shared_library(newest) {
        // Some libraries give all their symbols one version, their own name.
        true => format!(
            "{user} needs {} from {newest}, and the linker finds an older copy of that, or none.",
            undefined::names(&symbols)
        ),
        false => format!(
            "{user} needs {}{}, and the library that the linker picked does not have it.",
            listed(&versions),
            release.unwrap_or_default()
        ),
    };
    let finding = Finding::likely(CauseId::SymbolVersion, summary)
        .culprits(versions.iter().take(MOST_NAMED).copied().chain(referrer))
        .explaining(undefined::clues(&symbols))
        .fixes(fixes(newest, user, case.environment()));
    // Distributions version every symbol of other libraries, so the whole of one may be what lacks.
    let is_runtime = ["GLIBC", "CXXABI", "GCC_", "GOMP", "hip_", "ROCR"].iter().any(|start| newest.starts_with(start));
    let settle = format!("`ldd` on {user} shows which copy it wants; that may be absent, or not linked at all.");
    Some(if is_runtime { finding } else { finding.doubted(settle) })
}

/// Objects and archives ask for no version, so only the name tells that they were built against a later runtime.
fn newer_runtime(case: &Case) -> Option<Finding> {
    let symbols = undefined::read_as(case, &[Reading::NewerRuntime]);
    let first = symbols.first()?;
    let change = knowledge::api_change(&first.name)?;
    let user = first.referrer.map_or("The code", |referrer| referrer.file_name());
    let summary = format!(
        "{user} needs {}, which came with {} {}; it was compiled against that, and is linked against an older one.",
        undefined::names(&symbols),
        change.project,
        change.version
    );
    let cause = if change.project == "MSVC" { CauseId::ToolchainMismatch } else { CauseId::SymbolVersion };
    let finding = Finding::possible(
        cause,
        summary,
        "-Wl,--trace (MSVC: /VERBOSE:LIB) shows which copy of the runtime the linker took.",
    )
    .culprits(symbols.iter().map(|each| each.name.as_str()))
    .explaining(undefined::clues(&symbols))
    .fix(Fix::new(change.advice))
    .fix(Fix::new("Compile and link with one toolchain and sysroot; conda's compilers bring older ones of their own."));
    Some(finding)
}

/// The library is older than the one that `user` was built against: it moves up, or `user` is rebuilt.
fn fixes(version: &str, user: &str, environment: &Environment) -> Vec<Fix> {
    let rebuild = Fix::new(format!("Rebuild {user} on this system, or use a build made for an older one."));
    let first = match version.split('_').next().unwrap_or("") {
        "GLIBC" if environment.under(Wrapper::Conda) => Fix::new(format!(
            "conda's compilers link against a glibc of their own: install sysroot_linux-64 from conda-forge, in a \
             release that has {version}. For a library of the system, use the system's compiler."
        )),
        "GLIBC" => {
            return vec![rebuild, Fix::new("Build on a newer distribution. Do not replace the system's glibc.")];
        }
        "GLIBCXX" | "CXXABI" if environment.under(Wrapper::Conda) => Fix::new(
            "Build with conda's compiler (the cxx-compiler package), which matches the environment's libstdc++.",
        ),
        "GLIBCXX" | "CXXABI" => {
            let release = knowledge::release_for_symbol_version(version).and_then(|name| name.strip_prefix("GCC "));
            let gcc = release.map_or(format!("the GCC that built {user}"), |release| format!("GCC {release}"));
            let newer = release.map(|release| format!(">={release}"));
            Fix::new(format!(
                "Link with {gcc} or later, as both CC and CXX; if that is so already, take conda's or a module's lib \
                 folder, with its older libstdc++, out of -L and LIBRARY_PATH. Red Hat's toolsets keep the system's, \
                 so with one of those rebuild {user} here."
            ))
            .by_any(newer.map(|constraint| Remedy::Version {
                name: "gcc".into(),
                constraint,
                of: Versioned::System,
            }))
        }
        "ROCR" | "hip" | "amd" => Fix::new(
            "An older ROCm library is found first, often the distribution's in /usr/lib. Put the lib folder of one \
             ROCm release first, with -Wl,-rpath-link or LD_LIBRARY_PATH.",
        ),
        _ if crate::toolkit::is_version_of_cuda(version) => Fix::new(format!(
            "Use a CUDA at least as new as the one that {user} was built with, minor release included. Put its lib \
             folder first in LD_LIBRARY_PATH, which the linker searches for {version}, and take other toolkits out."
        )),
        _ => Fix::new(format!(
            "Link a release of the library that has {version}, as {user} was built against, and let no other copy, \
             such as conda's, Anaconda's or one in /usr/local/lib, be found first."
        )),
    };
    vec![first, rebuild]
}

pub(super) fn proven(
    gap: &Gap,
    version: &str,
    used: &Part,
    other: &Option<Part>,
    environment: &Environment,
) -> Finding {
    let user = gap.user.name();
    let summary = format!(
        "{user} needs {} at version {version}, which {} lacks: it was built against another release.",
        gap.symbol(),
        used.shown
    );
    Finding::proven(CauseId::SymbolVersion, summary)
        .culprits([used.shown.as_str(), version, user])
        .evidence(other.iter().map(|other| Evidence::file(&other.shown, None, format!("has {version}"))))
        .fixes(other.iter().map(|other| {
            Fix::new(format!("Link {} in its place.", other.shown)).by(replacement(&gap.output, used, other))
        }))
        .fixes(fixes(version, user, environment))
}
