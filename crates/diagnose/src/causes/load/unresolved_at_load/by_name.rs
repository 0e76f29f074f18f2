//! What an unresolved symbol's name alone tells: whose it is, and which side is behind.

use buildwhy_formats::demangle::{qualified_name, readable};
use buildwhy_knowledge::{
    ApiChange, LibraryKind, SymbolOwner, api_change, library_for_cxx_symbol, library_for_link_name, library_for_symbol,
};
use buildwhy_model::words::shorten;
use buildwhy_model::{CauseId, Environment, Finding, Fix, Platform, Remedy, Versioned, Wanted, path};

use crate::causes::load::origin::Origin;
use crate::causes::load::search_path::LIBRARY_PATH;

const LONGEST_NAME: usize = 100;
/// Where a distribution's packages put their binaries.
const SYSTEM_FOLDERS: [&str; 5] = ["/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib", "/bin/"];
/// Extensions of PyTorch that pip knows by the name of their folder. Another's may be an unrelated package's.
const NAMED_AS_IMPORTED: [&str; 7] =
    ["torchvision", "torchaudio", "vllm", "xformers", "flash_attn", "mamba_ssm", "causal_conv1d"];

pub(super) struct Gap<'a> {
    /// As the loader prints it.
    symbol: &'a str,
    /// Demangled, with its arguments.
    full: String,
    name: String,
    version: Option<&'a str>,
    /// The binary that needs it.
    file: Option<&'a str>,
    origin: Origin<'a>,
}

/// How PyTorch's names begin where a paste has cut them, so that they do not demangle.
const CUT_TORCH_NAMES: &[&str] = &["_ZN3c10", "_ZNK3c10", "_ZN2at", "_ZNK2at", "_ZN5torch"];

/// Where programs keep the modules that they compile at first use.
const CACHES: [&str; 4] = ["/torch_extensions/", "/aiter/jit/", "/.cache/flashinfer/", "/.triton/cache/"];

/// The end of the summary, and the fixes.
type Reading = (String, Vec<Fix>);

impl<'a> Gap<'a> {
    pub fn new(symbol: &'a str, version: Option<&'a str>, file: Option<&'a str>, callers: &'a [String]) -> Self {
        let full = readable(symbol);
        Self { symbol, name: qualified_name(&full), full, version, file, origin: Origin::of(file, callers) }
    }

    pub fn finding(&self, environment: &Environment) -> Finding {
        let (rest, mut fixes) = self.read(environment);
        if let Some(file) = self.file.filter(|file| CACHES.iter().any(|cache| file.contains(cache))) {
            let again = format!(
                "Delete {file} and its build folder, so that it is compiled again for what is installed now. If it \
                 stays, a source file is left out of it, or its package does not fit the installed torch: update that \
                 package."
            );
            fixes.insert(0, Fix::new(again));
        }
        let user = self.file.map(path::file_name);
        let who = match (user, self.origin.is_package()) {
            (Some(user), true) if !user.starts_with(self.origin.name()) => format!("{user} of {}", self.origin.name()),
            (user, _) => user.unwrap_or("The program").to_owned(),
        };
        let what = if self.name.is_empty() { "a function".to_owned() } else { shorten(&self.name, LONGEST_NAME) };
        let finding = Finding::likely(CauseId::UnresolvedAtLoad, format!("{who} needs {what}{rest}"));
        // People search for the name as the loader printed it.
        finding.culprit(&self.name).culprits(user).culprit(self.symbol).fixes(fixes)
    }

    pub fn read(&self, environment: &Environment) -> Reading {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| self.name.starts_with(prefix));
        let is_cxx = self.full != self.symbol || self.full.contains('(');
        let owner = if is_cxx { library_for_cxx_symbol(&self.name) } else { library_for_symbol(&self.name) };
        let is_dll = self.name.is_empty()
            || self.file.is_some_and(|it| path::has_extension(it, &["dll", "pyd", "exe"]) || it.contains("(0xC"));
        if let Some(release) = self.release_in_name(owner.as_ref()) {
            return release;
        }
        match (api_change(&self.name), owner) {
            _ if is_dll => self.of_dll(),
            _ if environment.platform == Some(Platform::Alpine) && is_only_glibcs(&self.name) => (
                ", which only glibc has: it was built for glibc, and this system has musl.".into(),
                vec![Fix::new(format!(
                    "Take the musl (Alpine) build of {}, or compile it on this system. Or use an image with glibc, \
                     such as Debian's.",
                    self.origin.name()
                ))],
            ),
            (Some(change), Some(owner)) if owner.link == "cuda" && !change.removed => of_driver(change.version),
            // dlsym names the library that it searched.
            (None, _) if self.file.is_some_and(|file| path::link_name(file) == "cuda") && starts(&["cu"]) => (
                " for a program that looked it up there: this NVIDIA driver is older than that function.".into(),
                vec![Fix::new(
                    "Update the NVIDIA driver, or take a build of the program for the CUDA that `nvidia-smi` shows.",
                )],
            ),
            (Some(change), _) => self.changed(change),
            _ if starts(&["c10::", "at::", "torch::", "caffe2::", "aoti_torch_", "torch_library_"])
                || starts(CUT_TORCH_NAMES) =>
            {
                match self.origin {
                    Origin::Python("torch") => self.older_copy(Some("libtorch"), ""),
                    _ => self.of_torch(environment),
                }
            }
            _ if starts(&["__cudaRegisterLinkedBinary", "__fatbinwrap", "__hip_fatbin", "__hip_gpubin_handle"]) => (
                ", which only a device link makes: its relocatable GPU code was linked without one.".into(),
                vec![Fix::new(
                    "Delete its build folder, and build it again with a device link: `nvcc -dlink` (dlink=True in \
                     PyTorch's CUDAExtension), or for HIP -fgpu-rdc --hip-link. Or compile without -rdc=true and \
                     -fgpu-rdc.",
                )],
            ),
            _ if starts(&["THP"]) => (
                " from PyTorch's Python library, which is not loaded yet.".into(),
                vec![
                    Fix::new("Run `import torch` before importing the extension.")
                        .by(Remedy::SourceEdit { change: None }),
                    Fix::new("Link the extension with -ltorch_python, as torch.utils.cpp_extension does."),
                ],
            ),
            _ if starts(&["Py", "_Py"]) => self.of_python(),
            _ if starts(&["v8::", "node::"]) => (
                ", which this Node.js lacks: it was built for another release of Node.js or Electron.".into(),
                vec![self.origin.rebuild("the Node.js that runs it")],
            ),
            _ if self.version.is_some_and(|version| version.contains("_PRIVATE_API")) => (
                " of Qt's private interface, which changes with every release of Qt.".into(),
                vec![self.origin.rebuild("the installed Qt"), Fix::new("Keep any second Qt out of LD_LIBRARY_PATH.")],
            ),
            (None, owner) if self.version.is_some() => {
                // Qt and others define some of the compiler's own names under their versions.
                let owner = owner.filter(|owner| owner.library.kind != LibraryKind::CompilerRuntime);
                self.older_copy(owner.map(|owner| owner.library.name), "")
            }
            (None, Some(_)) if environment.platform == Some(Platform::MacOs) && starts(&["std::"]) => (
                ", which the libc++ of this macOS lacks: it was built with the headers of a later one.".into(),
                vec![self.origin.rebuild("the SDK of this macOS"), Fix::new("Run it on a later macOS.")],
            ),
            (None, Some(owner)) if self.is_sibling(&owner) => self.older_copy(Some(owner.library.name), ""),
            (None, Some(_)) if self.needs_new_string_abi() => self.older_cxx_library(),
            (None, Some(owner)) => self.not_linked(&owner),
            (None, None) => self.within_a_release().unwrap_or_else(|| self.unknown()),
        }
    }

    fn user(&self) -> &str {
        self.file.map_or("the program", path::file_name)
    }

    fn is_of_distribution(&self) -> bool {
        let is_in_system = |file: &str| SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder));
        !self.origin.is_package() && self.file.is_some_and(is_in_system)
    }

    /// The linker refuses a program that has a gap, so this one was linked with a copy that had the symbol.
    fn is_program(&self) -> bool {
        let is_module = |name: &str| name.contains(".so") || path::has_extension(name, &["dylib", "node", "bundle"]);
        self.file.is_some_and(|file| !is_module(path::file_name(file)))
    }

    fn needs_new_string_abi(&self) -> bool {
        self.origin.is_package() && self.name.starts_with("std::") && self.symbol.contains("cxx11")
    }

    fn older_cxx_library(&self) -> Reading {
        let update = Fix::new(
            "Update the libstdc++ that is loaded; in a conda environment that is its own (libstdcxx-ng, once libgcc).",
        );
        let link =
            Fix::new(format!("If `ldd` on {} shows no libstdc++, rebuild it with g++ as its linker.", self.user()));
        (", which libstdc++ has from GCC 5 on: an older copy is loaded, or none.".into(), vec![update, link])
    }

    /// NVIDIA's and ICU's names end in the release that they come from: `_12_4`, `_74`.
    fn release_in_name(&self, owner: Option<&SymbolOwner>) -> Option<Reading> {
        let scope = self.name.split("::").next()?;
        let (rest, last) = scope.rsplit_once('_').filter(|(_, last)| last.parse::<u8>().is_ok())?;
        let before = rest.rsplit_once('_').map(|(_, before)| before).filter(|before| before.parse::<u8>().is_ok());
        match (owner.map(|owner| owner.library), before) {
            (_, Some(major)) if self.name.starts_with("__nv") => {
                Some(self.older_copy(None, &format!(" (from CUDA {major}.{last})")))
            }
            (Some(library), None) if library.name == "ICU" => Some((
                format!(" from ICU {last}, and another release of ICU is loaded, or none."),
                vec![self.origin.rebuild("the installed ICU"), Fix::new(format!("Have ICU {last} linked and loaded."))],
            )),
            _ => None,
        }
    }

    fn changed(&self, change: &ApiChange) -> Reading {
        let (verb, age) = if change.removed { ("removed", "newer") } else { ("added", "older") };
        let (project, version) = (change.project, change.version);
        let advice = Fix::new(change.advice);
        let fixes = match change.removed {
            true => {
                vec![advice, Fix::new(format!("Move {} up to a release for {project} {version}.", self.origin.name()))]
            }
            false if project == "glibc" => vec![
                Fix::new(format!(
                    "Take a build of {} for your system, mostly an earlier release, or compile it here.",
                    self.origin.name()
                )),
                Fix::new(format!("Run it on a distribution or image with glibc {version} or later; never swap glibc.")),
            ],
            false if project == "Python" => vec![
                self.origin.rebuild("the Python that imports it"),
                Fix::new(format!("Run it with the Python that it was built for, which is {version} or later.")),
            ],
            false => {
                let update = format!(
                    "Have {project} {version} or later loaded: update it, also where a wheel or a conda environment \
                     has its own, and take older copies out of LD_LIBRARY_PATH. Or take a build of {} for the release \
                     that you have.",
                    self.origin.name()
                );
                vec![Fix::new(update), advice]
            }
        };
        (format!(", which {project} {version} {verb}: the copy that was loaded is {age} than it was built for."), fixes)
    }

    fn of_torch(&self, environment: &Environment) -> Reading {
        let user = self.origin.name();
        let torch = environment.version("torch").map_or("PyTorch".to_owned(), |version| format!("PyTorch {version}"));
        let is_known = matches!(self.origin, Origin::Python(name) if NAMED_AS_IMPORTED.contains(&name));
        let order = if self.origin.is_package() { "" } else { " Check that `import torch` comes before its import." };
        let rebuild = match is_known {
            true => Fix::new(format!("Have {user} and the PyTorch that it was built for installed together."))
                .by(Wanted::PythonRebuilt(user.replace('_', "-"))),
            false => Fix::new(format!(
                "Take the build of {user} for the installed {torch}, or rebuild it against that, with pip's \
                 --no-binary, --no-build-isolation and --no-cache-dir.{order}"
            )),
        };
        let back = |release: &str| format!("Install the PyTorch release that {user} was built for{release}.");
        // PyTorch 2.2 made c10::optional another name of std::optional, which changed these symbols.
        if self.full.contains("c10::optional<") && !environment.has("torch", "<2.2") {
            let older = Remedy::Version { name: "torch".into(), constraint: "<2.2".into(), of: Versioned::Python };
            let rest = format!(", as PyTorch spelt it up to 2.1: {user} is older than the installed {torch}.");
            return (rest, vec![rebuild, Fix::new(back(", 2.1 or older")).by(older)]);
        }
        let abi = match (self.full.contains("__cxx11"), self.full.contains("std::string")) {
            (true, _) => ", or the old C++ ABI where it has the new one",
            (_, true) => ", or the new C++ ABI where it has the old one",
            _ => "",
        };
        (
            format!(", which the installed {torch} lacks: that has another release than it was built against{abi}."),
            vec![rebuild, Fix::new(back(", which its requirements or its wheel's name give"))],
        )
    }

    fn of_python(&self) -> Reading {
        let rebuild = self.origin.rebuild("the Python that imports it");
        let embed = Fix::new(
            "If a program embeds Python, link it with the flags of `python3-config --embed --ldflags`; if it opens \
             libpython itself, it must pass RTLD_GLOBAL.",
        );
        // The standard library's own modules always fit their interpreter.
        match self.file.is_some_and(|file| file.contains("/lib-dynload/")) {
            true => (", and its own Python's symbols are not visible to it.".into(), vec![embed]),
            false => {
                (", which this Python lacks: it was built for another Python version.".into(), vec![rebuild, embed])
            }
        }
    }

    fn of_dll(&self) -> Reading {
        if let Origin::R(package) = self.origin {
            let rest = format!(
                " that is not there: the DLL of {package} was built for a later R, or against other releases of the \
                 packages that it links."
            );
            let upgrade = format!(
                "Upgrade R to the latest release of its series, and install {package} again in a fresh session."
            );
            return (rest, vec![Fix::new(upgrade), self.origin.rebuild("the installed R and packages")]);
        }
        let is_module = !self.user().contains("(0xC") && !path::has_extension(self.user(), &["exe", "dll", "node"]);
        let order = match is_module || matches!(self.origin, Origin::Python(_)) {
            true => "Reinstall the package and those that it needs together, from one source (pip or conda, not both).",
            false => "Put the matching DLLs beside the program, or their folder first on PATH.",
        };
        (
            " that the DLL which Windows found for it lacks: that DLL is of another release.".into(),
            vec![
                Fix::new(format!("{order} `buildwhy inspect` on the file names the DLL and the function.")),
                self.origin.rebuild("the DLLs that are installed"),
            ],
        )
    }

    /// A library keeps its versioned symbols, so the copy that lacks one is the older side.
    fn older_copy(&self, library: Option<&str>, from: &str) -> Reading {
        let named = self.version.filter(|version| path::is_shared_library(version));
        let by_version = format!("library with version {}", self.version.unwrap_or("unknown"));
        let library = named.or(library).unwrap_or(&by_version);
        let (user, is_wheel) = (self.user(), matches!(self.origin, Origin::Python(_)));
        let first = match is_wheel {
            true => Fix::new(format!(
                "Clear LD_LIBRARY_PATH, through which another {library} hides the one that was installed for {user}. \
                 If it stays, the installed one is too old: update it, or take the build of {} for your \
                 release.",
                self.origin.name()
            ))
            .by(Remedy::unset_variable(LIBRARY_PATH)),
            false => Fix::new(format!(
                "Have the {library} that {user} was built against found first; `buildwhy inspect` on it shows which \
                 copy comes instead, often one from LD_LIBRARY_PATH, conda or /usr/local/lib. After an install from \
                 source, run `sudo ldconfig`."
            )),
        };
        let update = Fix::new(format!("Move {library} up to the release that {user} was built against{from}."));
        let rest = format!("{from}, which the loaded copy of {library} lacks: that is from an older or another build.");
        (rest, vec![first, update, self.origin.rebuild(&format!("the installed {library}"))])
    }

    /// Vendors link their own libraries fully, so a gap between two of them is a difference of release.
    fn is_sibling(&self, owner: &SymbolOwner) -> bool {
        let is_gpu = matches!(owner.library.kind, LibraryKind::Rocm | LibraryKind::Cuda);
        library_for_link_name(path::link_name(self.user())).is_some_and(|other| {
            other.name == owner.library.name || is_gpu && (other.kind == owner.library.kind || other.name == "PyTorch")
        })
    }

    fn not_linked(&self, owner: &SymbolOwner) -> Reading {
        let (user, library) = (self.user(), owner.library.name);
        let flag = owner.library.flag.map_or(format!("-l{}", owner.link), str::to_owned);
        let target = owner.cmake_target.map_or(String::new(), |target| format!(" (in CMake, {target})"));
        let link = Fix::new(format!(
            "Link {user} itself against {library}, with {flag}{target}; -Wl,--no-undefined shows such gaps at \
             link time."
        ));
        let other = Fix::new(format!(
            "If `buildwhy inspect` on it shows {library} loaded, that copy is not the one that it was built against: \
             have the right one found first, or rebuild {} against this one.",
            self.origin.name()
        ));
        // ROCm's libraries and Python's own modules are linked fully, and take the rest from the system.
        let is_linked_fully = |file: &str| file.starts_with("/opt/rocm") || file.contains("/lib-dynload/");
        let is_released = self.is_of_distribution() || self.file.is_some_and(is_linked_fully);
        let link = link.by(Remedy::BuildEdit { change: None });
        // Whoever installs a wheel did not link it. An egg was built on the spot.
        let is_wheel = matches!(self.origin, Origin::Python(_)) && self.file.is_none_or(|file| !file.contains(".egg/"));
        let fixes = match (is_released || self.is_program(), is_wheel) {
            (true, _) => {
                vec![
                    Fix::new(format!(
                        "Update {library}, and keep older copies of it out of LD_LIBRARY_PATH and /usr/local/lib."
                    )),
                    other,
                ]
            }
            (_, true) => {
                let reason = format!("Keep other copies of {library} out of LD_LIBRARY_PATH and LD_PRELOAD.");
                let wheel = self.origin.rebuild_because(&reason, &format!("the installed {library}"));
                let summary = format!("{} If you did compile it, link it with {flag}.", wheel.summary);
                vec![Fix { summary, ..wheel }, other, link]
            }
            _ => vec![link, other],
        };
        (
            format!(
                " from {library}, and no loaded library defines it: it was linked without that, or against another \
                 release."
            ),
            fixes,
        )
    }

    /// A vendor's library, or one of PyTorch's own, takes what it needs from the others of its release.
    fn within_a_release(&self) -> Option<Reading> {
        let (file, user) = (self.file?, self.user());
        let kind = library_for_link_name(path::link_name(user)).map(|library| library.kind);
        let (whole, again) = match kind {
            _ if file.contains("/torch/lib/") => (
                "PyTorch",
                "uninstall torch until pip finds none, and install it again (from source, in an empty build folder)",
            ),
            Some(LibraryKind::Rocm) => ("ROCm", "update or rebuild all of ROCm's libraries together"),
            Some(LibraryKind::Cuda) => ("CUDA", "install all of CUDA's libraries from one release"),
            _ => return None,
        };
        let rest = format!(", and no loaded library defines it: parts of different builds of {whole} are loaded.");
        let fix = format!("Take every other {whole} out of LD_LIBRARY_PATH. If it stays, {again}.");
        Some((rest, vec![Fix::new(fix), self.origin.rebuild("the libraries that are loaded")]))
    }

    fn unknown(&self) -> Reading {
        if self.is_program() || self.is_of_distribution() {
            return self.other_release();
        }
        let stale = self.origin.rebuild_because(
            "If a library that it uses was updated, or has a second copy, the two no longer fit; `buildwhy inspect` on \
             it shows which are loaded.",
            "the libraries that are loaded",
        );
        let link = Fix::new(format!(
            "Link {} with whatever defines {}; -Wl,--no-undefined makes such a gap fail at link time.",
            self.user(),
            shorten(&self.name, LONGEST_NAME)
        ));
        let rest = ", and no loaded library defines it: a library or source file was left out of its link, or another \
            release of a library is loaded.";
        (rest.into(), vec![stale, link.by(Remedy::BuildEdit { change: None })])
    }

    fn other_release(&self) -> Reading {
        let user = self.user();
        let find = Fix::new(format!(
            "Look for a second copy of its libraries; `buildwhy inspect` on {user} shows which are loaded. If you \
             installed {user} from source, run `sudo ldconfig`, and put its lib folder in LD_LIBRARY_PATH or uninstall \
             the distribution's copy. If it is a package, remove the old copy from /usr/local/lib; if there is none, \
             update or reinstall it together with its libraries."
        ));
        let rest = ", and no loaded library defines it: a library is loaded in another release than it was built with.";
        (rest.into(), vec![find, self.origin.rebuild("the libraries that are loaded")])
    }
}

/// libcuda comes with the driver, whatever toolkit is installed.
fn of_driver(version: &str) -> Reading {
    let update = format!(
        "Update the NVIDIA driver, if `nvidia-smi` shows a CUDA version below {version}. If not, the binary was \
         linked without -lcuda: rebuild it with that."
    );
    (format!(", which NVIDIA's driver has from CUDA {version} on."), vec![Fix::new(update)])
}

/// What glibc's headers put in place of a standard call, and its commonest extensions.
fn is_only_glibcs(name: &str) -> bool {
    const NAMES: &str = "backtrace backtrace_symbols gnu_get_libc_version getcontext makecontext malloc_trim mallinfo \
        fcntl64 __register_atfork __strdup __libc_single_threaded";
    name.starts_with("__") && name.ends_with("_chk")
        || name.starts_with("__isoc23_")
        || NAMES.split(' ').any(|it| it == name)
}
