//! What linkers read: objects, shared libraries, archives and linker scripts.

mod archive;
mod bitcode;
mod coff;
mod elf;
mod exports;
mod members;
mod pic;
mod script;

pub use archive::{Archive, Member};
pub use exports::{Wanted, each_export};
pub use members::{Key, Members, Slot, key_of};
pub use pic::{Obstacle, Reach, pic_obstacles};
pub use script::{Script, ScriptInput};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Elf,
    Coff,
    Bitcode,
    Archive,
    /// Perhaps a linker script.
    Other,
}

pub fn kind(bytes: &[u8]) -> Kind {
    match bytes {
        [0x7f, b'E', b'L', b'F', ..] => Kind::Elf,
        [b'B', b'C', 0xc0, 0xde, ..] => Kind::Bitcode,
        _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => Kind::Archive,
        _ if coff::is_coff(bytes) => Kind::Coff,
        _ => Kind::Other,
    }
}

/// Two files can be linked together only if theirs are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture {
    pub cpu: &'static str,
    pub windows: bool,
}

impl std::fmt::Display for Architecture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.cpu, if self.windows { " (Windows)" } else { "" })
    }
}

/// Reads only headers. An archive has the architecture of its first member that has one.
pub fn architecture(bytes: &[u8]) -> Option<Architecture> {
    let of_object = |bytes: &[u8]| match kind(bytes) {
        Kind::Elf => elf::architecture(bytes),
        Kind::Coff => coff::architecture(bytes),
        _ => None,
    };
    match Archive::parse(bytes) {
        Some(archive) => archive.members().take(8).find_map(|member| of_object(member.bytes?)),
        None => of_object(bytes),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Strong,
    /// A definition that may be repeated: weak, common or COMDAT.
    Weak,
    /// Defined for its own file alone.
    Local,
    Undefined,
    WeakUndefined,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub version: Option<String>,
    pub binding: Binding,
    /// It cannot be seen from outside the shared library or program that holds it.
    pub hidden: bool,
    /// Only a reference that names the version finds it: `name@VERSION`, not `name@@VERSION`.
    pub old_version: bool,
}

impl Symbol {
    fn new(name: &[u8], binding: Binding) -> Self {
        Self { name: text(name), version: None, binding, hidden: false, old_version: false }
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.binding, Binding::Strong | Binding::Weak)
    }
}

/// Code that only a linker with the right plugin or back end can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lto {
    /// GCC's bytecode with no machine code beside it.
    Gcc,
    Llvm {
        version: Option<String>,
    },
}

/// An object file or a shared library, as a linker sees it.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub architecture: Option<Architecture>,
    /// For a shared library, its dynamic symbols.
    pub symbols: Vec<Symbol>,
    pub lto: Option<Lto>,
    pub shared: Option<Shared>,
    /// The libraries that a COFF object asks for with `/DEFAULTLIB`.
    pub default_libraries: Vec<String>,
    /// The global variables of an ELF object that have no value but zero.
    pub zero_filled: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Shared {
    pub soname: Option<String>,
    pub needed: Vec<String>,
    pub run_paths: Vec<String>,
    /// Each symbol version that it needs, with the library that should have it.
    pub needed_versions: Vec<(String, String)>,
}

impl Object {
    /// `None` for a damaged file, or one of another kind.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        match kind(bytes) {
            Kind::Elf => elf::parse(bytes),
            Kind::Coff => coff::parse(bytes),
            Kind::Bitcode => Some(bitcode::parse(bytes)),
            Kind::Archive | Kind::Other => None,
        }
    }
}

/// The names that a shared library defines and does not export, unless it is stripped.
pub fn unexported(bytes: &[u8]) -> Vec<String> {
    elf::unexported(bytes).unwrap_or_default()
}

/// Symbols may share one long name, so a small file could otherwise expand without bound.
const MAX_NAME_LENGTH: usize = 16 * 1024;

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_LENGTH)]).into_owned()
}
