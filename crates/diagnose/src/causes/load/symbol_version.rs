//! A loaded library that lacks a symbol version. The linker's messages about versions are the link family's.

use buildwhy_evidence::load::{OldVersion, symbol_version};
use buildwhy_knowledge::release_for_symbol_version;
use buildwhy_model::path::{file_name, is_system_library};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{
    CauseId, Confidence, Environment, Event, Evidence, Finding, Fix, Order, Remedy, Versioned, Wrapper,
};

use super::consequences::consequences;
use super::origin::Origin;
use super::search_path::{LIBRARY_PATH, route, unshadow};
use crate::Case;
use crate::causes::clues::gathered;

struct Need<'a> {
    user: Option<&'a str>,
    /// The newest first.
    versions: Vec<&'a str>,
    /// The library that the loader picked.
    picked: &'a str,
    callers: &'a [String],
}

pub(crate) fn diagnose(case: &Case) -> Option<Finding> {
    let (mut needs, clues) = gathered(case, |event| match event {
        Event::VersionNotFound { version, library, required_by } => Some((version.as_str(), library, required_by)),
        _ => None,
    })?;
    // A newer C++ library does not help where the C library is too old as well.
    needs.order_by(|need| std::cmp::Reverse((need.0.starts_with("GLIBC_"), symbol_version(need.0).1)));
    let (_, picked, user) = needs[0];
    let versions = distinct(needs.iter().filter(|need| need.1 == picked).map(|need| need.0));
    let need = Need { user: user.as_deref(), versions, picked, callers: &clues[0].entry.related };
    let age = if need.version() == "GLIBC_PRIVATE" { "of another build" } else { "older" };
    let finding = need.finding(Confidence::Likely, &format!(", which is {age} and does not have it."));
    let finding = finding.culprits(needs.iter().map(|need| need.0)).fixes(need.fixes(case.environment(), false));
    Some(finding.causing(consequences(case, &clues)).explaining(clues))
}

pub(super) fn shown(old: &OldVersion, environment: &Environment) -> Finding {
    let versions = old.versions.iter().map(String::as_str).collect();
    let need = Need { user: Some(old.user.text()), versions, picked: &old.library.shown, callers: &[] };
    let found = old.shadow.as_ref().map_or(format!("found through {}", old.rule), route);
    let has = old.newest.as_ref().map_or("lacks it".into(), |newest| format!("has {newest} as its newest"));
    let better = old.shadow.as_ref().map(|shadow| format!(" {} has it.", shadow.better.shown)).unwrap_or_default();
    need.finding(Confidence::Proven, &format!(", {found}, which {has}.{better}"))
        .evidence([Evidence::file(&old.user.shown, None, format!("needs {}", listed(&old.versions)))])
        .fixes(old.shadow.as_ref().map_or_else(|| need.fixes(environment, true), unshadow))
}

impl Need<'_> {
    fn version(&self) -> &str {
        self.versions.first().copied().unwrap_or_default()
    }

    fn finding(&self, confidence: Confidence, about_library: &str) -> Finding {
        let (user, version, picked) = (self.user.map(file_name), self.version(), self.picked);
        let from = release_for_symbol_version(version).map(|release| format!(", from {release}")).unwrap_or_default();
        let who = user.unwrap_or("The program");
        let summary = format!("{who} needs {version}{from}, and the loader picks {picked}{about_library}");
        let library = if confidence == Confidence::Proven { picked } else { file_name(picked) };
        Finding::new(CauseId::SymbolVersion, confidence, summary).culprits([version, library]).culprits(user)
    }

    /// With `was_searched`, the machine is known to have no newer copy.
    fn fixes(&self, environment: &Environment, was_searched: bool) -> Vec<Fix> {
        let (version, picked, library) = (self.version(), self.picked, file_name(self.picked));
        let origin = Origin::of(self.user, self.callers);
        let holder = Origin::of(Some(picked), &[]);
        let owner = holder.name();
        let release = release_for_symbol_version(version).unwrap_or(version);
        let is_systems = is_system_library(picked) || !picked.contains('/');
        let rebuild = origin.rebuild(&format!("this system's {library}"));
        // The loader gives a copy's path as it composed it, so one without a folder is in the working folder.
        if picked.trim_start_matches("./") == library && self.user.is_some_and(|user| user.starts_with('/')) {
            let fix = format!(
                "That {library} lies in the working folder. Take `.` and empty entries (a colon at either end, or two \
                 in a row) out of {LIBRARY_PATH}."
            );
            return vec![Fix::new(fix), rebuild];
        }
        if version == "GLIBC_PRIVATE" {
            let is_stray = |file: &&str| file.starts_with('/') && !is_system_library(file);
            let part = Some(picked).filter(is_stray).or(self.user.filter(is_stray)).unwrap_or("any copy of one");
            return vec![Fix::new(format!(
                "The libraries of glibc work only with those of their own build. Keep {part} out of the search, in \
                 {LIBRARY_PATH} or beside the program, so that the system's is loaded. A program that itself needs \
                 GLIBC_PRIVATE must be rebuilt here."
            ))];
        }
        match symbol_version(version).0 {
            "GLIBC_" => vec![
                match origin {
                    Origin::Python(package) => Fix::new(format!(
                        "Take a release of {package} whose wheel was built for an older glibc, mostly an earlier one, \
                         or rebuild it from source with pip's --no-binary and --no-cache-dir."
                    )),
                    _ => {
                        let fix = origin.rebuild("this system's glibc or an older one");
                        Fix {
                            summary: format!(
                                "{} Or run it in a container or on a distribution with {release} or later.",
                                fix.summary
                            ),
                            ..fix
                        }
                    }
                },
                Fix::new(format!(
                    "Run it on a distribution, or in a container, with {release} or later. Do not replace the \
                     system's glibc."
                )),
            ],
            "GLIBCXX_" | "CXXABI_"
                if picked.contains("conda") || picked.contains("forge") || picked.contains("mamba") =>
            {
                vec![update_in_conda(release), use_system_copy(picked), rebuild]
            }
            "GLIBCXX_" | "CXXABI_" if environment.under(Wrapper::Conda) && is_systems => vec![
                Fix::new(
                    "The system's copy was loaded first: put the conda environment's lib folder in LD_LIBRARY_PATH.",
                )
                .by_any(self.user.and_then(conda_library_folder).map(|it| Remedy::search_path(LIBRARY_PATH, it))),
                update_in_conda(release),
                rebuild,
            ],
            "GLIBCXX_" | "CXXABI_" if is_systems => vec![
                Fix::new(format!(
                    "Load the libstdc++.so.6 of {release} or later: put the lib64 folder of the compiler that built \
                     {0} in LD_LIBRARY_PATH, or update the system's. If {0} came prebuilt and your distribution has \
                     none that new, build it from source here, or take a build for an older system.",
                    origin.name()
                )),
                rebuild,
            ],
            "GLIBCXX_" | "CXXABI_" if !was_searched => vec![use_system_copy(picked), rebuild],
            // A wheel loads its own copy, whatever the search path holds.
            _ if !was_searched && matches!(holder, Origin::Python(_)) => vec![
                Fix::new(format!(
                    "That copy comes with {owner}: update {owner}, or take a build of {} that is made for the \
                     installed one.",
                    origin.name()
                )),
                rebuild,
            ],
            _ if version == library && crate::toolkit::is_version_of_cuda(version) && !was_searched => vec![
                origin.rebuild_because(&format!("{picked} is only a link to another release."), "your CUDA"),
                Fix::new(format!("Install the CUDA release that has {version}, in place of that link.")),
            ],
            _ if is_systems || was_searched => {
                vec![
                    Fix::new(format!("Move up to a {library} that has {version}, and have that one found first.")),
                    rebuild,
                ]
            }
            _ => vec![
                Fix::new(format!(
                    "If the system has a newer {library}, keep {picked} out of the search: take its folder out of \
                     LD_LIBRARY_PATH, or name the newer one in LD_PRELOAD. Else update it to one with {version}."
                )),
                rebuild,
            ],
        }
    }
}

/// conda numbers its C++ library as GCC is numbered.
fn update_in_conda(release: &str) -> Fix {
    let major = release.strip_prefix("GCC ").and_then(buildwhy_model::Version::parse).map(|version| version.major());
    let newer = major.map(|major| Remedy::Version {
        name: "libstdcxx-ng".into(),
        constraint: format!(">={major}"),
        of: Versioned::System,
    });
    Fix::new(format!(
        "Update the environment's C++ library, libstdcxx-ng from conda-forge, to that of {release} or later."
    ))
    .by_any(newer)
}

fn use_system_copy(picked: &str) -> Fix {
    Fix::new(format!(
        "If the system's libstdc++.so.6 is newer, name it in LD_PRELOAD, or replace {picked} with a symlink to it."
    ))
}

/// `ENV/lib` for a file below `ENV/lib/python3.12`.
fn conda_library_folder(file: &str) -> Option<String> {
    file.split_once("/lib/python").map(|(prefix, _)| format!("{prefix}/lib"))
}
