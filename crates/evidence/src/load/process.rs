//! The objects that one program would have in memory, and what they lack.

use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use buildwhy_formats::load::{Arch, Import, Links, SymbolName, VersionNeed};
use serde::{Deserialize, Serialize};

use super::system::System;
use super::{Image, Unloadable, name_of};

/// The rule of the search that found a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The name has a slash.
    Path,
    Preload,
    Rpath,
    LibraryPath,
    Runpath,
    Cache,
    Default,
    Interpreter,
    /// `import torch` has loaded it before the extension.
    Torch,
    /// Windows: the folder of the program, or of the DLL that was opened.
    Beside,
    /// Windows: a folder that a Python package adds to the search.
    AddedFolder,
    /// Windows: part of Python, or in its folder.
    Python,
    /// Windows: a name that the system maps to one of its own DLLs.
    ApiSet,
    /// Windows: always taken from the system, whatever else has its name.
    KnownDll,
    /// Windows: one of the system's own DLLs, or a file in its folders.
    System,
    /// A run path leads to it within its wheel.
    Bundled,
    /// Taken to be installed, where the machine that will load it is not at hand.
    Assumed,
    CurrentFolder,
    /// Windows: the `PATH` variable.
    SearchPath,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Path => "its path",
            Self::Preload => "LD_PRELOAD",
            Self::Rpath => "RPATH",
            Self::LibraryPath => "LD_LIBRARY_PATH",
            Self::Runpath => "RUNPATH",
            Self::Cache => "ld.so.cache",
            Self::Default => "a default folder",
            Self::Interpreter => "the interpreter",
            Self::Torch => "import torch",
            Self::Beside => "the folder that loading starts from",
            Self::AddedFolder => "a folder that its package adds",
            Self::Python => "Python",
            Self::ApiSet => "an API set",
            Self::KnownDll => "the known DLLs",
            Self::System => "Windows",
            Self::Bundled => "bundled",
            Self::Assumed => "assumed to be installed",
            Self::CurrentFolder => "the current folder",
            Self::SearchPath => "PATH",
        })
    }
}

#[derive(Clone)]
pub struct Object {
    /// The name that first asked for it.
    pub name: String,
    /// Where it was found; `$ORIGIN` is this file's folder.
    pub path: PathBuf,
    pub real_path: PathBuf,
    /// `None` for a program that is known only from its link command.
    pub image: Option<Rc<Image>>,
    pub links: Links,
    /// The object that first asked for it.
    pub parent: Option<usize>,
    pub rule: Rule,
    pub needs: Vec<Need>,
}

/// An index into a process's objects or misses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Loaded(usize),
    Missed(usize),
}

/// A library that did not load.
#[derive(Clone, Debug)]
pub struct Miss {
    pub name: String,
    pub requester: usize,
    /// The folders that were tried, without the cache.
    pub searched: Vec<(PathBuf, Rule)>,
    /// The first file of that name that is for another CPU.
    pub foreign: Option<(PathBuf, Arch)>,
    /// A file of that name that is no library, which ends the search.
    pub refused: Option<(PathBuf, Rule, Unloadable)>,
}

#[derive(Clone)]
pub struct Process {
    /// In load order, which is the order of symbol look-up. The first is the program.
    pub objects: Vec<Object>,
    pub misses: Vec<Miss>,
    pub(super) system: Rc<System>,
    pub(super) library_path: Vec<PathBuf>,
    /// What `import torch` has loaded. A name finds these, and their symbols are not global.
    pub(super) resident: Rc<[Object]>,
}

impl Object {
    pub fn file_name(&self) -> &str {
        name_of(&self.path)
    }

    pub fn defines(&self, symbol: &SymbolName) -> bool {
        self.image.as_ref().is_some_and(|image| image.defines(symbol))
    }

    pub fn opens_plugins(&self) -> bool {
        self.image.iter().flat_map(|image| image.imports()).any(|import| import.symbol.name == "dlopen")
    }

    pub fn answers_to(&self, name: &str) -> bool {
        (self.parent.is_some() && self.name == name) || self.links.soname.as_deref() == Some(name)
    }
}

impl Process {
    pub fn arch(&self) -> Arch {
        self.system.arch
    }

    /// The second number of the loader's release: 36 for glibc 2.36.
    pub fn glibc_release(&self) -> Option<u32> {
        self.system.release
    }

    pub fn has_interpreter(&self) -> bool {
        self.system.interpreter.is_some()
    }

    pub fn default_folders(&self) -> &[PathBuf] {
        &self.system.default_folders
    }

    pub fn is_program(&self) -> bool {
        self.objects[0].image.as_ref().is_none_or(|image| image.is_program())
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.objects.iter().position(|object| object.answers_to(name))
    }

    pub fn holding(&self, real_path: &Path) -> Option<usize> {
        self.objects.iter().position(|object| object.real_path == real_path)
    }

    /// An object, then the one that asked for it, and so on up to the program.
    pub fn lineage(&self, start: usize) -> impl Iterator<Item = &Object> {
        std::iter::successors(Some(start), |&index| self.objects[index].parent).map(|index| &self.objects[index])
    }

    /// What an object imports and no other defines.
    pub fn unresolved(&self, index: usize) -> Vec<Import<'_>> {
        let mut imports = self.objects[index].image.as_ref().map(|image| image.imports()).unwrap_or_default();
        imports.retain(|import| !self.is_defined(&import.symbol, index));
        imports
    }

    pub fn is_defined(&self, symbol: &SymbolName, for_object: usize) -> bool {
        self.objects.iter().enumerate().any(|(index, object)| index != for_object && object.defines(symbol))
    }

    /// The versions that an object needs, each with the loaded library that lacks it. A library
    /// without any versions only draws a warning from the loader.
    pub fn missing_versions(&self, index: usize) -> Vec<(&VersionNeed, usize)> {
        let needs = self.objects[index].image.iter().flat_map(|image| image.needed_versions());
        let lacking = |need: &VersionNeed| {
            let library = self.named(&need.library)?;
            let mut versions = self.objects[library].image.as_ref()?.defined_versions().peekable();
            (versions.peek().is_some() && versions.all(|version| version != need.version)).then_some(library)
        };
        needs.filter(|need| !need.weak).filter_map(|need| Some((need, lacking(need)?))).collect()
    }
}
