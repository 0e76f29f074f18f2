//! The set-up that a build ran in, as the log, the tree and the machine tell it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::Version;

/// Bounds the facts of one environment.
const MOST_FACTS: usize = 400;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// The system, compilers, toolkits and packages, the most trusted first for each name.
    pub facts: Vec<Fact>,
    pub platform: Option<Platform>,
    /// The CPU that the build ran on, as `x86_64`.
    pub cpu: Option<String>,
    /// The triple of a cross build, as `aarch64-linux-gnu`.
    pub cross_target: Option<String>,
    pub build_system: Option<BuildSystem>,
    pub vendor: Option<Vendor>,
    /// A packaging tool or environment that the build ran under.
    pub wrappers: BTreeSet<Wrapper>,
    /// What is being built, in lower case.
    pub project: Option<String>,
    /// The build trees that the log names.
    pub build_dirs: Vec<String>,
    /// Names given with `-D` to CMake or Meson, anywhere in the log.
    pub options: BTreeSet<String>,
    /// Variables that a `set -x` trace shows being assigned, latest last.
    pub variables: Vec<(String, String)>,
    /// GPUs that the machine has, as targets (`gfx1032`) or product names.
    pub gpus: Vec<String>,
    /// The command that failed, where buildwhy ran it.
    pub invocation: Option<Invocation>,
    /// The build tree, where it is at hand.
    pub tree: Option<BuildTree>,
}

/// One part of the set-up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fact {
    /// In lower case: a distribution's id, `gcc`, `clang`, `cmake`, `cuda`, `rocm`, `python`, `torch` and so on.
    pub name: String,
    pub version: Option<Version>,
    pub source: Source,
    /// Its program or install prefix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub installed_by: Option<Installer>,
    /// The words of the log, or the file, that show it.
    pub evidence: String,
    /// The line of the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Log,
    Machine,
}

/// How a toolkit or tool came onto the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Installer {
    Distribution,
    Vendor,
    Conda,
    Wheel,
    Spack,
    Nix,
}

/// A command as its user typed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    pub words: Vec<String>,
    pub folder: String,
    /// Those of its variables that steer builds.
    pub variables: BTreeMap<String, String>,
}

/// What a remedy must know of a build tree. Its folders are as seen from the user's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildTree {
    pub system: BuildSystem,
    pub folder: String,
    pub source: String,
    /// Configuring has passed.
    pub is_generated: bool,
    /// The CMake that made it, where that is not the system's.
    pub program: Option<String>,
    /// The compilers, flags and prefixes that its cache or Makefile holds.
    pub settings: BTreeMap<String, String>,
    /// The variables that several lines of its Makefile build up.
    pub composed: Vec<String>,
}

impl Fact {
    pub fn new(name: impl Into<String>, version: Option<Version>, source: Source, evidence: impl Into<String>) -> Self {
        let (name, evidence) = (name.into(), evidence.into());
        Self { name, version, source, place: None, installed_by: None, evidence, line: None }
    }
}

impl Environment {
    pub fn under(&self, wrapper: Wrapper) -> bool {
        self.wrappers.contains(&wrapper)
    }

    pub fn fact(&self, name: &str) -> Option<&Fact> {
        self.facts.iter().find(|fact| fact.name == name)
    }

    pub fn toolkit(&self, vendor: Vendor) -> Option<&Fact> {
        self.fact(if vendor == Vendor::Amd { "rocm" } else { "cuda" })
    }

    /// The root that is known, or else the vendor's usual one.
    pub fn toolkit_root(&self, vendor: Vendor) -> &str {
        self.toolkit(vendor).and_then(|fact| fact.place.as_deref()).unwrap_or(vendor.usual_root())
    }

    /// The most trusted version of this part.
    pub fn version(&self, name: &str) -> Option<&Version> {
        self.facts.iter().filter(|fact| fact.name == name).find_map(|fact| fact.version.as_ref())
    }

    /// Every version of this part that was seen.
    pub fn versions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Version> {
        self.facts.iter().filter(move |fact| fact.name == name).filter_map(|fact| fact.version.as_ref())
    }

    /// Whether this part's version is known, and meets a condition such as `">=15"`.
    pub fn has(&self, name: &str, constraint: &str) -> bool {
        self.version(name).is_some_and(|version| version.is(constraint))
    }

    /// Adds a fact that outranks the others of its name.
    pub fn learn_first(&mut self, fact: Fact) {
        let (name, version) = (fact.name.clone(), fact.version.clone());
        self.learn(fact);
        let is_it = |known: &Fact| {
            let versions = known.version.as_ref().zip(version.as_ref());
            known.name == name && versions.is_some_and(|(known, new)| known.compare(new).is_eq())
        };
        let first = self.facts.iter().position(|known| known.name == name);
        if let Some((first, own)) = first.zip(self.facts.iter().position(is_it)) {
            self.facts[first..=own].rotate_right(1);
        }
    }

    /// Adds a fact. One that agrees with a known fact only fills in what that lacks.
    pub fn learn(&mut self, fact: Fact) {
        let agrees = |known: &&mut Fact| {
            let has_same_place = known.place.as_ref().zip(fact.place.as_ref()).is_none_or(|(known, new)| known == new);
            let versions = known.version.as_ref().zip(fact.version.as_ref());
            known.name == fact.name && versions.map_or(has_same_place, |(known, new)| known.compare(new).is_eq())
        };
        let has_room = self.facts.len() < MOST_FACTS;
        let Some(known) = self.facts.iter_mut().find(agrees) else {
            return self.facts.extend(has_room.then_some(fact));
        };
        let detail = |fact: &Fact| fact.version.as_ref().map(|version| version.as_str().len());
        let (place, installed_by) =
            (known.place.take().or(fact.place.clone()), known.installed_by.or(fact.installed_by));
        if detail(&fact) > detail(known) {
            *known = fact;
        }
        (known.place, known.installed_by) = (place, installed_by);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Platform {
    Debian,
    Fedora,
    Arch,
    Gentoo,
    Alpine,
    Suse,
    MacOs,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BuildSystem {
    Make,
    Setuptools,
    Cargo,
    MsBuild,
    Autotools,
    Bazel,
    Meson,
    CMake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Wrapper {
    Nix,
    Conda,
    Spack,
    Vcpkg,
    Pip,
    /// Always with `Pip`, whose interface it has.
    Uv,
    /// pip or uv building in a throwaway environment.
    IsolatedBuild,
    /// pip or uv building a wheel, where `Pip` alone may be a program that merely uses an installed one.
    WheelBuild,
    Cargo,
    Rpmbuild,
    Dpkg,
    Makepkg,
    Portage,
    Docker,
    Colcon,
    PyTorch,
    Wsl,
    /// Linux's own build system, on a module.
    KernelModule,
    /// A portable program's own Python on Windows, which is not on PATH.
    EmbeddedPython,
    NodeGyp,
    /// R installing a package from source.
    R,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Vendor {
    Amd,
    Nvidia,
}

impl Vendor {
    pub fn toolkit(self) -> &'static str {
        if self == Self::Amd { "ROCm" } else { "CUDA" }
    }

    /// Where its own packages put the toolkit on Linux.
    pub fn usual_root(self) -> &'static str {
        if self == Self::Amd { "/opt/rocm" } else { "/usr/local/cuda" }
    }

    /// The folder of that toolkit that holds its libraries.
    pub fn library_folder(self) -> &'static str {
        if self == Self::Amd { "lib" } else { "lib64" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linker {
    Gnu,
    Gold,
    Lld,
    Mold,
    LldLink,
    Msvc,
    Apple,
    Nvlink,
}

impl Linker {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gnu => "GNU ld",
            Self::Gold => "gold",
            Self::Lld => "lld",
            Self::Mold => "mold",
            Self::LldLink => "lld-link",
            Self::Msvc => "link.exe",
            Self::Apple => "Apple's ld",
            Self::Nvlink => "nvlink",
        }
    }
}
