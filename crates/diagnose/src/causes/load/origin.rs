//! Whose a binary is, as its path tells, and so how to get one that fits.

use buildwhy_model::path::{file_name, parent};
use buildwhy_model::words::distinct;
use buildwhy_model::{Fix, Wanted};

/// What only runs other packages' code.
const RUNNERS: &[&str] = &["pip", "setuptools", "pkg_resources", "_pytest", "pluggy", "build", "pyproject_hooks"];

/// The installed packages that a traceback ends in, the innermost first. None if it ends in other code.
pub fn python_packages(frames: &[String]) -> Vec<&str> {
    let is_pythons_own =
        |file: &&String| (file.contains("/lib/python") || file.contains("\\Lib\\")) && !file.contains("-packages");
    let packages = frames.iter().filter(|file| !is_pythons_own(file)).map_while(|file| match Origin::package(file) {
        Some(Origin::Python(name)) if !RUNNERS.contains(&name) => Some(name),
        _ => None,
    });
    distinct(packages)
}

/// Whether a Python module is named as GPU extensions are by custom.
pub fn is_compiled_module(name: &str) -> bool {
    ["_cuda", "_kernel", "_kernels", "_ext", "_ops", "_C"].iter().any(|end| name.ends_with(end))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin<'a> {
    /// By the name that it is imported under, which need not be the one that pip knows.
    Python(&'a str),
    R(&'a str),
    Node(&'a str),
    Ruby(&'a str),
    Homebrew(&'a str),
    /// A file of no such package.
    File(&'a str),
    Unknown,
}

impl<'a> Origin<'a> {
    /// `file` is the binary that the message names, and `callers` the files that the failure came through.
    pub fn of(file: Option<&'a str>, callers: &'a [String]) -> Self {
        let package = file.and_then(Self::package);
        // PyTorch's `_ops.py` loads the extensions of other packages.
        let is_loader = |caller: &str| file_name(caller) == "_ops.py" && file_name(parent(caller)) == "torch";
        let through = || callers.iter().find_map(|caller| Self::package(caller).filter(|_| !is_loader(caller)));
        match (file, package) {
            // A module at the top of `site-packages` belongs to the package that imports it.
            (Some(file), Some(Self::Python(_))) if parent(file).ends_with("-packages") => through().or(package),
            (Some(file), None) => Some(Self::File(file_name(file))),
            (None, _) => {
                through().or(callers.first().filter(|it| !it.ends_with(".py")).map(|it| Self::File(file_name(it))))
            }
            _ => package,
        }
        .unwrap_or(Self::Unknown)
    }

    fn package(path: &'a str) -> Option<Self> {
        let mut parts = Vec::new();
        for part in path.split(['/', '\\']).filter(|part| !part.is_empty()) {
            if part == ".." { parts.truncate(parts.len().saturating_sub(1)) } else { parts.push(part) }
        }
        let after = |folders: &[&str]| parts.get(parts.iter().rposition(|part| folders.contains(part))? + 1).copied();
        if let Some(top) = after(&["site-packages", "dist-packages"]) {
            // NVIDIA's wheels share one folder, and each has its own below it.
            let top = if top == "nvidia" { after(&[top])? } else { top };
            // An egg's folder has its version after a dash.
            return top.split(['.', '-']).next().map(Self::Python);
        }
        if let Some(name) = after(&["node_modules"]) {
            return Some(Self::Node(if name.starts_with('@') { after(&[name])? } else { name }));
        }
        match parts[..] {
            [.., package, "libs", file] | [.., package, "libs", "x64", file]
                if file.strip_prefix(package).is_some_and(|end| matches!(end, ".so" | ".dll")) =>
            {
                Some(Self::R(package))
            }
            _ => gem(&parts).map(Self::Ruby).or(after(&["Cellar"]).map(Self::Homebrew)),
        }
    }

    pub fn is_package(self) -> bool {
        !matches!(self, Self::File(_) | Self::Unknown)
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Python(name)
            | Self::R(name)
            | Self::Node(name)
            | Self::Ruby(name)
            | Self::Homebrew(name)
            | Self::File(name) => name,
            Self::Unknown => "the program",
        }
    }

    /// Makes the binary fit what is installed, which `target` words: "the installed OpenSSL".
    pub fn rebuild(self, target: &str) -> Fix {
        self.rebuild_because("", target)
    }

    pub fn rebuild_because(self, reason: &str, target: &str) -> Fix {
        let fix = Fix::new(format!("{reason} {}", self.how_to_rebuild(target)).trim_start().to_owned());
        fix.by_any(match self {
            Self::Homebrew(name) => Some(Wanted::Formula(name.to_owned())),
            Self::Node(name) => Some(Wanted::NodeRebuilt(name.to_owned())),
            Self::Ruby(name) => Some(Wanted::GemRebuilt(name.to_owned())),
            _ => None,
        })
    }

    fn how_to_rebuild(self, target: &str) -> String {
        let name = self.name();
        match self {
            Self::Python(_) => format!(
                "Get a wheel of {name} that was built for {target}, trying its newest release first, or rebuild it \
                 from source with pip's --no-binary and --no-cache-dir."
            ),
            Self::R(_) => format!(
                "Rebuild {name} against {target}: reinstall it with install.packages(type = \"source\"), from a \
                 repository that serves no binaries."
            ),
            Self::Node(_) | Self::Ruby(_) => format!("Rebuild {name} against {target}."),
            Self::Homebrew(_) => format!("Get Homebrew's newest build of {name}, for {target}."),
            Self::File(_) | Self::Unknown => {
                format!("Rebuild {name} against {target}, or get a release of it that was built for that.")
            }
        }
    }
}

/// The gem whose folder holds the file.
pub fn gem_in(file: &str) -> Option<&str> {
    if let Some(Origin::Ruby(name)) = Origin::package(file) { Some(name) } else { None }
}

/// A gem's folder is `NAME-VERSION`, in `gems`; its compiled files have a copy in `extensions/PLATFORM/RUBY`.
fn gem<'a>(parts: &[&'a str]) -> Option<&'a str> {
    let below = &parts[parts.iter().rposition(|part| *part == "gems")? + 1..];
    let folder = *below.get(below.iter().position(|part| *part == "extensions").map_or(0, |at| at + 3))?;
    let is_version = |&(at, _): &(usize, &str)| folder[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    Some(folder.match_indices('-').find(is_version).map_or(folder, |(at, _)| &folder[..at]))
}
