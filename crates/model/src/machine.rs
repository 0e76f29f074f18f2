//! Read-only access to files and the environment. The outermost crate implements it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<T> {
    Present(T),
    Absent,
    /// It may exist, and cannot be read.
    Unknown,
}

impl<T> Answer<T> {
    pub fn present(self) -> Option<T> {
        match self {
            Self::Present(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// A file's contents, read or mapped.
#[derive(Clone)]
pub struct Bytes(pub Arc<dyn AsRef<[u8]> + Send + Sync>);

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    /// Only in listings; [`Machine::metadata`] follows links.
    Link,
    /// A device, socket or FIFO.
    Special,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata {
    pub kind: FileKind,
    pub size: u64,
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    /// Nanoseconds since 1970.
    pub modified: u128,
}

/// A tiny job for a compiler that a build tree is configured with. Never built from a log's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    pub words: Vec<String>,
    /// Its standard input.
    pub input: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeResult {
    pub succeeded: bool,
    /// Standard output, then standard error.
    pub output: String,
}

/// A graphics driver as Windows' registry records it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisplayAdapter {
    pub name: String,
    /// As `pci\ven_10de&dev_2684`.
    pub device_id: String,
    pub driver_version: String,
}

/// Sorts a folder for [`Machine::list`]. A system's libraries are thousands, and this crate is optimised.
pub fn by_name(mut entries: Vec<(String, FileKind)>) -> Vec<(String, FileKind)> {
    entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    entries
}

pub trait Machine: Sync {
    /// Regular files only: a FIFO or device is unknown.
    fn read(&self, path: &Path) -> Answer<Bytes>;
    fn metadata(&self, path: &Path) -> Answer<Metadata>;
    /// Names in a folder, sorted.
    fn list(&self, path: &Path) -> Answer<Vec<(String, FileKind)>>;
    /// The path with every link resolved.
    fn real_path(&self, path: &Path) -> Answer<PathBuf>;
    /// Whether this user may open the file for reading and writing.
    fn may_use(&self, path: &Path) -> Answer<bool>;
    /// A variable of the environment that the failed command had.
    fn variable(&self, name: &str) -> Answer<String>;
    fn current_dir(&self) -> PathBuf;
    /// Whether the failed command ran on this machine. A saved log may come from another, so its
    /// paths prove nothing here unless a build tree matches it.
    fn saw_it_run(&self) -> bool;
    /// The command that failed, where it ran on this machine.
    fn command(&self) -> Option<&[String]> {
        None
    }
    /// Only Windows has any.
    fn display_adapters(&self) -> Vec<DisplayAdapter> {
        Vec::new()
    }
    /// Runs in a scratch folder, with a time limit; results are cached.
    fn probe(&self, probe: &Probe) -> Answer<ProbeResult>;

    fn text(&self, path: &Path) -> Option<String> {
        self.read(path).present().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The names in a folder; none if it cannot be listed.
    fn names_in(&self, folder: &Path) -> Vec<String> {
        self.list(folder).present().unwrap_or_default().into_iter().map(|(name, _)| name).collect()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).present().is_some_and(|metadata| metadata.kind == FileKind::File)
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.metadata(path).present().is_some_and(|metadata| metadata.kind == FileKind::Directory)
    }
}
