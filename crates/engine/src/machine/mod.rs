//! The machine that buildwhy runs on, as the core sees it.

mod probe;
#[cfg(windows)]
mod registry;
pub mod rooted;
mod trust;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use buildwhy_model::machine::{Answer, Bytes, FileKind, Machine, Metadata, Probe, ProbeResult, by_name};

/// Larger files are mapped, so that only the pages which a parser touches are read.
const MAP_FROM: u64 = 128 * 1024;

/// This machine, as a process in one folder and with one set of variables sees it.
#[derive(Clone, Default)]
pub struct Live {
    folder: PathBuf,
    variables: BTreeMap<String, String>,
    /// Whether the failed command ran here and now, with these variables.
    saw_it_run: bool,
    command: Option<Vec<String>>,
    /// Whether the compilers that a build tree names may be run.
    trusts_the_tree: bool,
    probes: Arc<probe::Prober>,
}

impl Live {
    pub fn new(folder: PathBuf, variables: BTreeMap<String, String>) -> Self {
        Self { folder, variables, saw_it_run: true, ..Self::default() }
    }

    /// With this process's own folder and variables. Only a front should call it.
    pub fn of_this_process() -> Self {
        let text = |text: OsString| text.to_string_lossy().into_owned();
        let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect();
        Self::new(std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/")), variables)
    }

    /// For a log that may come from another machine.
    pub fn for_saved_log(self) -> Self {
        Self { saw_it_run: false, ..self }
    }

    /// For a user who has asked for the tree to be built or checked, and so for its compilers to be run.
    pub fn trusting_the_tree(self) -> Self {
        Self { trusts_the_tree: true, ..self }
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// After this command has failed here.
    pub fn after(self, command: &[impl AsRef<OsStr>]) -> Self {
        let words = command.iter().map(|word| word.as_ref().to_string_lossy().into_owned());
        Self { command: Some(words.collect()), ..self.trusting_the_tree() }
    }
}

impl Machine for Live {
    fn read(&self, path: &Path) -> Answer<Bytes> {
        answer(read_regular_file(path))
    }

    fn metadata(&self, path: &Path) -> Answer<Metadata> {
        answer(fs::metadata(path).map(|metadata| describe(&metadata)))
    }

    fn list(&self, path: &Path) -> Answer<Vec<(String, FileKind)>> {
        answer(fs::read_dir(path).map(|entries| {
            let named =
                |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, kind_of(entry.file_type().ok()?)));
            by_name(entries.flatten().filter_map(named).collect())
        }))
    }

    fn real_path(&self, path: &Path) -> Answer<PathBuf> {
        answer(dunce::canonicalize(path))
    }

    #[cfg(unix)]
    fn may_use(&self, path: &Path) -> Answer<bool> {
        use rustix::fs::Access;
        match rustix::fs::access(path, Access::READ_OK | Access::WRITE_OK) {
            Err(rustix::io::Errno::ACCESS | rustix::io::Errno::PERM) => Answer::Present(false),
            other => answer(other.map(|()| true).map_err(io::Error::from)),
        }
    }

    #[cfg(not(unix))]
    fn may_use(&self, _path: &Path) -> Answer<bool> {
        Answer::Unknown
    }

    fn variable(&self, name: &str) -> Answer<String> {
        match self.variables.get(name) {
            _ if !self.saw_it_run => Answer::Unknown,
            Some(value) => Answer::Present(value.clone()),
            None => Answer::Absent,
        }
    }

    fn current_dir(&self) -> PathBuf {
        self.folder.clone()
    }

    fn command(&self) -> Option<&[String]> {
        self.command.as_deref()
    }

    #[cfg(windows)]
    fn display_adapters(&self) -> Vec<buildwhy_model::machine::DisplayAdapter> {
        registry::display_adapters().unwrap_or_default()
    }

    fn saw_it_run(&self) -> bool {
        self.saw_it_run
    }

    fn probe(&self, probe: &Probe) -> Answer<ProbeResult> {
        let may_run = self.trusts_the_tree || trust::only_asks_for_defaults(probe);
        if may_run { self.probes.run(probe, &self.variables) } else { Answer::Unknown }
    }
}

fn answer<T>(result: io::Result<T>) -> Answer<T> {
    match result {
        Ok(value) => Answer::Present(value),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Answer::Absent,
        Err(_) => Answer::Unknown,
    }
}

fn read_regular_file(path: &Path) -> io::Result<Bytes> {
    // Opening a FIFO would block, and opening a device can have effects.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let file = File::open(path)?;
    if metadata.len() >= MAP_FROM {
        return map(&file);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    // Files in /proc and /sys misstate their size.
    file.take(32 * MAP_FROM).read_to_end(&mut bytes)?;
    Ok(Bytes(Arc::new(bytes)))
}

#[allow(unsafe_code)]
fn map(file: &File) -> io::Result<Bytes> {
    #[cfg(unix)]
    refuse_on_truncation();
    // SAFETY: the bytes only reach parsers that check every offset, and a file that shrinks under
    // the mapping ends the process through `refuse_on_truncation`.
    Ok(Bytes(Arc::new(unsafe { memmap2::Mmap::map(file) }?)))
}

/// Turns the SIGBUS that a truncated mapping raises into a clear error.
#[cfg(unix)]
#[allow(unsafe_code)]
fn refuse_on_truncation() {
    extern "C" fn refuse(_signal: libc::c_int) {
        const MESSAGE: &[u8] =
            b"buildwhy: a file changed while it was being read; try again once the build has stopped\n";
        // SAFETY: `write` and `_exit` are async-signal-safe, and the buffer is static.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(crate::TROUBLE.into());
        }
    }
    static INSTALLED: std::sync::Once = std::sync::Once::new();
    // SAFETY: the handler has the signature that `signal` expects.
    INSTALLED.call_once(|| unsafe {
        libc::signal(libc::SIGBUS, refuse as *const () as libc::sighandler_t);
    });
}

fn kind_of(file_type: fs::FileType) -> FileKind {
    if file_type.is_file() {
        FileKind::File
    } else if file_type.is_dir() {
        FileKind::Directory
    } else if file_type.is_symlink() {
        FileKind::Link
    } else {
        FileKind::Special
    }
}

fn describe(metadata: &fs::Metadata) -> Metadata {
    #[cfg(unix)]
    let (mode, owner, group) = {
        use std::os::unix::fs::MetadataExt;
        (metadata.mode(), metadata.uid(), metadata.gid())
    };
    #[cfg(not(unix))]
    let (mode, owner, group) = (0, 0, 0);
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let modified = modified.map_or(0, |age| age.as_nanos());
    Metadata { kind: kind_of(metadata.file_type()), size: metadata.len(), mode, owner, group, modified }
}
