//! What `inspect` reports. These types are its JSON.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use buildwhy_evidence::load::Rule;
use buildwhy_model::Finding;
use serde::Serialize;

use super::gpu::Carried;

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inspection {
    pub path: String,
    /// What the file is, in a few words.
    pub kind: String,
    /// `null` where the file does not tell.
    pub position_independent: Option<bool>,
    /// Every library, direct or not, in the loader's order.
    pub libraries: Vec<Library>,
    /// The newest that it needs of each series of symbol versions, such as `GLIBC_2.34`.
    pub required_versions: Vec<String>,
    /// The symbols that need each of those versions.
    pub newest_symbols: BTreeMap<String, Vec<String>>,
    pub gpu_targets: Vec<String>,
    /// The programs and libraries in a wheel.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub binaries: Vec<String>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The files that may have GPU code, and whether each is the inspected one itself.
    #[serde(skip)]
    pub(super) carriers: Vec<(String, Carried, bool)>,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Library {
    pub name: String,
    /// `null` if it does not load, or is taken on trust.
    pub path: Option<PathBuf>,
    /// The rule of the loader's search that found it; `null` if it does not load.
    pub found_by: Option<Rule>,
    /// The position in `libraries` of the one that first asks for it; `null` for the file itself.
    pub needed_by: Option<usize>,
    pub gpu_targets: Vec<String>,
    /// Windows loads it at the first call into it, and not at start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub delayed: bool,
    /// What installs a well-known DLL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shipped_by: Option<String>,
}

impl Inspection {
    pub(super) fn of(path: &Path) -> Self {
        Self { path: path.to_string_lossy().into_owned(), kind: "GPU code".to_owned(), ..Self::default() }
    }

    /// Keeps a file's GPU code to be checked, and gives its targets.
    pub(super) fn carry(&mut self, file: String, carried: Carried, is_own: bool) -> Vec<String> {
        let targets = carried.targets();
        self.carriers.push((file, carried, is_own));
        targets
    }

    pub(super) fn require(&mut self, newest_symbols: BTreeMap<String, Vec<String>>) {
        self.required_versions = newest_symbols.keys().cloned().collect();
        self.newest_symbols = newest_symbols;
    }
}
