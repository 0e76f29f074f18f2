//! Ways to give one process its own version of the machine's files.

#[cfg(unix)]
mod copy;
#[cfg(target_os = "linux")]
mod cover;
#[cfg(unix)]
mod mirror;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod namespace;
mod relocation;
pub mod stand_ins;

use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub use namespace::add_files;
pub use relocation::Relocation;
use serde::{Deserialize, Serialize};

use super::folders::{Configured, Roots};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Every writable file system has an overlay, in a mount namespace.
    Overlay,
    /// Copies of the trees are mounted at the same paths, and all else is read-only.
    MountedCopy,
    /// Copies of the trees at other paths, configured afresh. Nothing else is protected.
    Copy,
}

/// What one attempt wrote.
pub type Layer = usize;

#[derive(Clone, Serialize, Deserialize)]
pub struct View {
    pub method: Method,
    pub scratch: PathBuf,
    pub roots: Roots,
    /// Other folders that the command is likely to write in.
    pub places: Vec<PathBuf>,
    /// Some file in the trees has another owner or group than ours.
    pub has_foreign_files: bool,
    pub configured: Vec<Configured>,
}

impl View {
    pub fn folder_of(&self, layer: Layer) -> PathBuf {
        self.scratch.join(layer.to_string())
    }

    /// A folder that is the same in every attempt, as seen from outside.
    fn common(&self) -> PathBuf {
        self.scratch.join("common")
    }

    /// The same from inside, where a namespace hides the layers behind it.
    pub fn common_inside(&self) -> PathBuf {
        if self.method == Method::Copy { self.common() } else { self.scratch.clone() }
    }

    /// How the user's paths are spelled inside the view.
    pub fn relocation(&self) -> Relocation<'_> {
        let prefix = (self.method == Method::Copy).then(|| self.scratch.join("live"));
        Relocation::new(Some(&self.roots).filter(|_| self.method != Method::Overlay), prefix)
    }

    /// Makes this process, which must have one thread, see the user's files, or else what `parent` left.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn enter(&self, layer: Layer, parent: Option<Layer>) -> anyhow::Result<()> {
        std::fs::create_dir_all(self.common().join("tmp"))?;
        match self.method {
            #[cfg(target_os = "linux")]
            Method::Overlay | Method::MountedCopy => namespace::enter(self, layer, parent),
            #[cfg(unix)]
            Method::Copy => mirror::create(self, parent),
            #[allow(unreachable_patterns)]
            _ => anyhow::bail!("this system has no such view"),
        }
    }

    /// Keeps what was written, for attempts that go on from this one.
    pub fn leave(&self, layer: Layer) -> std::io::Result<()> {
        self.relocation().prefix().map_or(Ok(()), |live| std::fs::rename(live, self.folder_of(layer)))
    }
}
