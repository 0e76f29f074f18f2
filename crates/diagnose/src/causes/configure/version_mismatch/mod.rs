mod cmake;
mod gpu;
mod python;

use buildwhy_knowledge::{LibraryKind, library_for_package, python_module, tool};
use buildwhy_model::{
    CauseId, Constraint, Environment, Event, Finding, Fix, Language, Remedy, Setting, Skew, Version, Versioned, Wanted,
    Wrapper,
};

use super::{at_hand, is_packaged};
use crate::Case;
use crate::advice::{for_kernel_module, is_at_hand};
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, grouped, is_vague};
use crate::rank::with_quote;

pub const CAUSE: Cause = Cause {
    explanation: "A tool or dependency was found, and the build refuses its version. The system's copy may be older \
        than the project, or an older copy may come first on the search path. Install a version in the accepted range \
        and make it the one that is found, or build a release of the project that fits.",
    diagnose,
};

/// A tool or library whose version the build refuses.
struct Refused<'a> {
    subject: &'a str,
    found: Option<&'a str>,
    /// A bare version, or a condition.
    wanted: Option<&'a str>,
    skew: Option<Skew>,
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = grouped(case, |clue| match clue.event {
        Event::VersionRejected { subject, .. } | Event::VersionSkew { subject, .. } => Some(subject.to_lowercase()),
        Event::PythonApiMissing { package, .. } => Some(package.clone()),
        Event::OldCMakeProject => Some("cmake_minimum_required".into()),
        Event::OldCMakePolicy { policy, .. } => Some(policy.clone()),
        Event::TorchCudaMismatch { .. } => Some("pytorch's cuda".into()),
        _ => None,
    });
    let environment = case.environment();
    let findings = groups.into_iter().map(|(subject, clues)| {
        let finding = match clues[0].event {
            Event::VersionRejected { subject, found, wanted } => {
                Refused::new(environment, subject, found.as_deref(), wanted.as_deref(), None).finding(case)
            }
            Event::VersionSkew { subject, skew } => {
                Refused::new(environment, subject, None, None, Some(*skew)).finding(case)
            }
            Event::PythonApiMissing { package, name } => python::name_missing(environment, package, name, clues[0]),
            Event::TorchCudaMismatch { toolkit, torch } => gpu::torch_and_toolkit(environment, toolkit, torch),
            Event::OldCMakePolicy { policy, is_set_to_old } => {
                cmake::old_policy(environment, policy, *is_set_to_old, clues[0].file())
            }
            _ => cmake::old_minimum(environment, clues[0].file()),
        };
        // Without the found version, the message itself is what shows the skew.
        let is_unnumbered = matches!(clues[0].event, Event::VersionRejected { found: None, .. });
        let finding = if is_unnumbered { with_quote(finding, &clues[0].entry.quote) } else { finding };
        let follows = |event: &Event| match event {
            Event::PackageNotFound { name, .. } => name.eq_ignore_ascii_case(&subject),
            _ => is_vague(event),
        };
        finding.causing(around(case, &clues, Reach::ADJACENT, follows)).explaining(clues)
    });
    findings.chain(gpu::miopen_against_other_hip(case)).collect()
}

impl<'a> Refused<'a> {
    fn new(
        environment: &'a Environment,
        subject: &'a str,
        found: Option<&'a str>,
        wanted: Option<&'a str>,
        skew: Option<Skew>,
    ) -> Self {
        let subject = match subject.to_lowercase().as_str() {
            "python" | "python3" | "pythoninterp" => "Python",
            "cudatoolkit" => "CUDA",
            "pytorch" | "torch" => "torch",
            _ => subject,
        };
        let condition = wanted.and_then(|wanted| wanted.parse::<Constraint>().ok());
        // A copy that meets the condition is not the one that the build found.
        let is_refused = |version: &&Version| condition.as_ref().is_none_or(|condition| !condition.allows(version));
        let found = found.or(environment.version(&subject.to_lowercase()).filter(is_refused).map(Version::as_str));
        Self { subject, found, wanted, skew: skew.or_else(|| side(found, wanted?)) }
    }

    fn finding(&self, case: &Case) -> Finding {
        let subject = self.subject;
        let installed = self.found.map_or(subject.to_owned(), |found| format!("{subject} {found}"));
        let asked = self.wanted.map(|wanted| format!(", which needs version {}", in_words(wanted))).unwrap_or_default();
        let summary = match self.skew {
            _ if self.may_be_absent() => format!("{subject} is absent or too old for this build{asked}."),
            Some(Skew::TooOld) => format!("The version of {installed} is too old for this build{asked}."),
            Some(Skew::TooNew) => format!("The version of {installed} is too new for this build{asked}."),
            None => format!("The version of {installed} does not fit this build{asked}."),
        };
        let other_project = match self.skew {
            Some(Skew::TooOld) => {
                format!("Build an older release of the project, one that was made for this {subject}.")
            }
            Some(Skew::TooNew) => format!("Build a newer release of the project, one that supports this {subject}."),
            None => format!("Build the release of the project that was made for this {subject}."),
        };
        let finding = Finding::likely(CauseId::VersionMismatch, summary)
            .culprit(subject)
            .fixes((subject == "the Linux kernel").then(for_kernel_module))
            .fixes(self.other_compilers(case))
            .fixes(self.rebuild())
            .fixes(self.install(case.environment()))
            .fix(self.move_it(case.environment()))
            .fix(Fix::new(other_project));
        self.doubt().into_iter().fold(finding, Finding::doubted)
    }

    /// Scripts word a library that they do not find in the same way as one that is too old.
    fn may_be_absent(&self) -> bool {
        let subject = self.subject;
        let is_library = tool(subject).is_none() || library_for_package(subject).is_some();
        self.found.is_none()
            && self.wanted.is_some()
            && self.skew == Some(Skew::TooOld)
            && is_library
            && !subject.contains("compiler")
            && !["Python", "GCC", "Clang"].contains(&subject)
            && python_package(subject).is_none()
    }

    /// The distribution's release is mostly new enough.
    fn install(&self, environment: &Environment) -> Option<Fix> {
        let library = library_for_package(self.subject).filter(|library| library.kind == LibraryKind::General)?;
        let (name, wanted) = (library.name, in_words(self.wanted?));
        let advice = format!(
            "Install the development files of {name}. If you have them, they are too old: upgrade to version {wanted}."
        );
        (self.may_be_absent() && tool(self.subject).is_none() && !is_at_hand(environment))
            .then(|| Fix::new(advice).by(Wanted::Library(name.to_owned())))
    }

    fn doubt(&self) -> Option<String> {
        let subject = self.subject;
        let is_library = tool(subject).is_none() || library_for_package(subject).is_some();
        let is_known = tool(subject).is_some() || library_for_package(subject).is_some() || subject.contains(' ');
        match (self.found, self.wanted) {
            (None, Some(_)) if is_library && !subject.contains("compiler") && python_package(subject).is_none() => {
                Some(format!("The message names no version that was found: check that {subject} is installed at all."))
            }
            (_, None) if subject == "Meson" => Some(
                "A mistake in meson.build reads the same; compare `meson --version` with the project's \
                 meson_version."
                    .into(),
            ),
            (None, None) if !is_known && self.skew.is_none() => Some(
                "The message gives no versions: compare the installed one with what the project's \
                 documentation asks for."
                    .into(),
            ),
            _ => None,
        }
    }

    /// The condition that a cure must meet.
    fn condition(&self) -> Option<String> {
        match (self.wanted, self.found, self.skew) {
            (Some(wanted), ..) if Version::parse(wanted).is_none() => {
                wanted.parse::<Constraint>().ok().map(|_| wanted.replace(' ', ""))
            }
            (Some(wanted), _, Some(Skew::TooOld)) => Some(format!(">={wanted}")),
            (Some(wanted), ..) => Some(format!("=={wanted}.*").replace(".x.*", ".*")),
            (None, Some(found), Some(Skew::TooOld)) => Some(format!(">{found}")),
            (None, Some(found), Some(Skew::TooNew)) => Some(format!("<{}", Version::parse(found)?.major())),
            (None, ..) => None,
        }
    }

    fn move_it(&self, environment: &Environment) -> Fix {
        let subject = self.subject;
        let target = self.wanted.map(in_words);
        let what = match (self.skew, target) {
            (_, Some(target)) if subject == "Python" && !is_packaged(environment) => format!("Use Python {target}"),
            (_, Some(target)) if subject == "CUDA" => format!("Install the CUDA toolkit {target}"),
            (_, Some(target)) if self.may_be_absent() => {
                format!("Install {subject} with its development files, or upgrade it, to version {target}")
            }
            (Some(Skew::TooOld), Some(target)) => format!("Upgrade {subject} to version {target}"),
            (Some(Skew::TooOld), None) => format!("Upgrade {subject} to a current release"),
            (Some(Skew::TooNew), Some(target)) => format!("Go back to an older {subject}, version {target}"),
            (Some(Skew::TooNew), None) => format!("Go back to an older {subject}"),
            (None, Some(target)) => format!("Use {subject} {target}"),
            (None, None) if self.found.is_some() => {
                format!("Update the project, or else use the {subject} that its instructions name, mostly an older one")
            }
            (None, None) => format!("Take every part of {subject} from the one release that the project was made for"),
        };
        let package = python_package(subject)
            .or(tool(subject).and_then(|tool| tool.pip).filter(|_| library_for_package(subject).is_none()));
        let (name, of) = match package.filter(|_| !is_packaged(environment)) {
            Some(name) if environment.under(Wrapper::IsolatedBuild) => (name.to_owned(), Versioned::PythonBuild),
            Some(name) => (name.to_owned(), Versioned::Python),
            None => (subject.to_lowercase(), Versioned::System),
        };
        let how = match subject.split(' ').next() {
            _ if environment.under(Wrapper::Nix) && self.skew == Some(Skew::TooOld) => {
                ", by updating the input that has it (`nix flake update`)"
            }
            Some("Rust" | "rustc") => ", with rustup (`rustup update`), since distributions lag",
            // Replacing the system's Python or compiler breaks the system.
            Some("Python") if !is_packaged(environment) => {
                ", in a new virtual environment (uv and conda can fetch one); leave the system's Python as it is"
            }
            Some("GCC" | "gcc" | "Clang" | "clang") if !is_packaged(environment) => {
                ": install it beside the present one, name it in CC and CXX, and configure in an empty folder"
            }
            Some("CUDA") if self.wanted.is_some() => {
                "; if you have it, the build finds another or none. Put its bin folder first in PATH, name it in \
                 CUDA_HOME, and configure in an empty folder"
            }
            _ if of == Versioned::System => ", and make it the copy that the build finds first",
            _ => "",
        };
        let remedy = self.condition().map(|constraint| Remedy::Version { name, constraint, of });
        Fix::new(format!("{what}{how}.")).by_any(remedy)
    }

    /// Where something was compiled or generated for another release, making it again is the cheaper side to move.
    fn rebuild(&self) -> Option<Fix> {
        Some(Fix::new(match self.subject {
            "NumPy" if self.wanted.is_none() && self.skew.is_none() => {
                "Rebuild the module against the installed NumPy."
            }
            "Node.js" if self.wanted.is_none() => {
                "Rebuild the module for the Node.js or Electron that loads it (`npm rebuild`)."
            }
            "Protobuf" | "protoc" if self.wanted.is_none() => {
                "Regenerate the .pb files with the protoc that belongs to the installed headers and library."
            }
            _ => return None,
        }))
    }

    /// The installed releases of GCC or Clang that meet the condition.
    fn other_compilers(&self, case: &Case) -> Vec<Fix> {
        let (c, cxx) = match self.subject.to_lowercase().as_str() {
            "gcc" | "g++" => ("gcc", "g++"),
            "clang" | "clang++" => ("clang", "clang++"),
            _ => return Vec::new(),
        };
        let Some(condition) = self.condition() else { return Vec::new() };
        let select = |program: at_hand::Program| {
            at_hand::release_in(program.name()).filter(|release| release.is(&condition))?;
            let compilers =
                [(Language::C, program.word().replacen(cxx, c, 1)), (Language::Cxx, program.word().to_owned())];
            let settings = compilers.map(|(language, program)| Setting::Compiler { language, program }).into();
            Some(
                Fix::new(format!("Build with {}, which is installed.", program.name())).by(Remedy::Option { settings }),
            )
        };
        at_hand::programs(case, cxx).into_iter().filter_map(select).collect()
    }
}

/// The side of the wanted versions on which the found one lies.
fn side(found: Option<&str>, wanted: &str) -> Option<Skew> {
    let bounds = wanted.split(',').map(str::trim);
    let Some(found) = found.and_then(Version::parse) else {
        return match bounds.map(|bound| bound.chars().next()).collect::<Vec<_>>()[..] {
            [Some('>')] => Some(Skew::TooOld),
            [Some('<')] => Some(Skew::TooNew),
            _ => None,
        };
    };
    let unmet = bounds.into_iter().find(|bound| !found.is(bound))?;
    let bound = Version::parse(unmet.trim_start_matches(['<', '>', '=', ' ']))?;
    Some(if unmet.starts_with('>') || found.compare(&bound).is_lt() { Skew::TooOld } else { Skew::TooNew })
}

/// "3.20 or newer" for `>=3.20`.
fn in_words(wanted: &str) -> String {
    let version = wanted.trim_start_matches(['<', '>', '=', ' ']);
    match wanted[..wanted.len() - version.len()].trim() {
        _ if wanted.contains(',') => wanted.to_owned(),
        ">=" => format!("{version} or newer"),
        "<=" => format!("{version} or older"),
        ">" => format!("above {version}"),
        "<" => format!("below {version}"),
        _ => version.to_owned(),
    }
}

/// The distribution, where the subject is a Python package and no C library or other program.
fn python_package(subject: &str) -> Option<&'static str> {
    python_module(subject)
        .or_else(|| python_module(&subject.to_lowercase()))?
        .pip
        .filter(|_| matches!(subject, "NumPy" | "torch") || library_for_package(subject).is_none())
        .filter(|name| tool(subject).is_none_or(|program| program.pip == Some(name)))
}
