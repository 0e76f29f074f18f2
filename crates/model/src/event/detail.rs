//! The parts that events are made of.

use std::fmt;

use crate::{CodeEdit, path};

/// A symbol as a linker or loader printed it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// Mangled or demangled as printed, without version, `__imp_` or Mach-O's underscore.
    pub name: String,
    pub version: Option<String>,
    /// It was declared `dllimport`.
    pub imported: bool,
}

/// A file on a link line, or a member of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectRef {
    pub file: String,
    pub member: Option<String>,
}

impl ObjectRef {
    pub fn file_name(&self) -> &str {
        path::file_name(&self.file)
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.member {
            Some(member) => write!(f, "{}({})", self.file_name(), path::file_name(member)),
            None => f.write_str(self.file_name()),
        }
    }
}

/// A compiler's complaint about the code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CodeProblem {
    /// `header` is the one that the compiler suggests.
    Undeclared {
        name: String,
        header: Option<String>,
    },
    NoMember {
        owner: String,
        member: String,
    },
    /// A call that fits no declaration.
    BadCall {
        name: String,
    },
    IncompleteType {
        name: String,
    },
    /// Two declarations of one name disagree.
    Conflict {
        name: String,
    },
    /// Old C that newer compilers reject; `warning` is the diagnostic's flag without `-W`.
    LaxC {
        warning: String,
        name: Option<String>,
        /// The one that the compiler suggests for `name`.
        header: Option<String>,
        /// The build's own `-Werror` makes it an error, and not the compiler's default.
        is_asked_for: bool,
    },
    /// `standard` as `-std=` spells it.
    NeedsStandard {
        standard: String,
    },
    /// Code that a newer default standard broke; `standard` is the last that accepts it.
    NeedsOlderStandard {
        standard: String,
        construct: Construct,
    },
    WarningMadeFatal {
        warning: Option<String>,
    },
    /// An intrinsic or instruction that the target lacks.
    NeedsCpuFeature {
        name: String,
        feature: Option<String>,
    },
    /// A program died of an instruction that nothing names.
    IllegalInstruction,
    /// The message says what to edit. With `warning`, it is an error only through `-Werror`.
    Mendable {
        message: String,
        edit: CodeEdit,
        warning: Option<String>,
    },
    Other {
        message: String,
        /// The identifiers in its quotes.
        names: Vec<String>,
        /// The flag under which the compiler would only warn, as `-fpermissive`.
        lenience: Option<String>,
    },
}

/// What old code does that a newer standard forbids.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Construct {
    /// It uses as a name what has become a keyword or a standard macro.
    Keyword(String),
    /// It declares a function, or a pointer to one, with `()` and passes it arguments.
    EmptyParameters(Option<String>),
    /// One of its names clashes with a new one of the standard library.
    TakenName(String),
    /// It uses a part of the standard library that was removed.
    RemovedName(String),
    FalseAsPointer,
    Register,
    ThrowList,
    Narrowing,
    /// `"%"PRIu64`
    MacroAfterLiteral,
    TemplateIdAsConstructor,
    MutableComparator,
    Char8,
    LiteralAsMutable,
    ArgumentMismatch,
    BozConstant,
    DeletedFortran,
    Unnamed,
}

impl CodeProblem {
    pub fn other(message: impl Into<String>) -> Self {
        Self::Other { message: message.into(), names: Vec::new(), lenience: None }
    }

    /// The name that it is about.
    pub fn name(&self) -> Option<&str> {
        use CodeProblem::*;
        match self {
            Undeclared { name, .. } | BadCall { name } | IncompleteType { name } | Conflict { name } => Some(name),
            NeedsCpuFeature { name, .. } | NoMember { member: name, .. } => Some(name),
            LaxC { name, .. } => name.as_deref(),
            NeedsOlderStandard { construct, .. } => construct.name(),
            Mendable { edit: CodeEdit::MarkInline { function: name } | CodeEdit::MarkUnused { name }, .. } => {
                Some(name)
            }
            NeedsStandard { .. } | WarningMadeFatal { .. } | IllegalInstruction | Mendable { .. } | Other { .. } => {
                None
            }
        }
    }
}

impl Construct {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Keyword(name) | Self::TakenName(name) | Self::RemovedName(name) => Some(name),
            Self::EmptyParameters(function) => function.as_deref(),
            Self::Register => Some("register"),
            Self::Char8 => Some("char8_t"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finder {
    CMake,
    /// A `find_library` or `find_path` result was used although it is `-NOTFOUND`.
    CMakeVariable,
    /// An imported target was linked without the `find_package` that defines it.
    CMakeTarget,
    PkgConfig,
    /// A package's command, written `Package::command`, was called without loading the package.
    CMakeCommand,
    /// A script wants this variable to say where the dependency is.
    RootVariable,
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompilerProblem {
    NotFound,
    FailsTest,
    /// hipcc where CMake wants clang itself.
    Wrapper,
    /// Visual Studio lacks CUDA's build integration.
    NoToolset,
    /// CMake's generator is unknown, or does not take this language or platform.
    WrongGenerator,
}

impl CompilerProblem {
    /// In lines. CMake quotes the compiler's output below its verdict, and nvcc -v prints pages before its error.
    pub const QUOTED_OUTPUT: u64 = 300;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ToolKind {
    Program,
    PythonModule,
    PerlModule,
    M4Macro,
    CMakeCommand,
    /// The message does not name these two.
    UnnamedProgram,
    UnnamedMacro,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Staleness {
    Moved,
    OtherGenerator,
    OldOutput,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceKind {
    File,
    /// A file that a rule of Make or Ninja lists, and that no rule makes.
    Prerequisite,
    /// A name that Make is asked to make, and that is no file's.
    Goal,
    /// A file that an installed Python package opens as it runs.
    Input,
    /// A folder that a script changes to.
    WorkingFolder,
    /// A folder that should hold a project and does not, as an uninitialised submodule.
    Project,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Garbling {
    /// `-o` and `-c` with several inputs.
    SeveralInputs,
    BinaryAsSource,
    StandardInput,
    MissingArgument,
    NoInput,
    /// A path with a space, split in two.
    SplitPath,
    /// Build-system syntax reached the command unevaluated.
    Unexpanded,
    /// A script with Windows line endings.
    LineEndings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetProblem {
    UnknownToCompiler,
    NoneGiven,
    /// The code uses something that this target lacks, or refuses the target.
    UnsupportedByCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ToolkitPart {
    DeviceLibraries,
    Runtime,
    Root,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PicOutput {
    Pie,
    SharedLibrary,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unreadable {
    /// Bitcode, LTO bytecode or PTX from another release.
    Version {
        producer: Option<String>,
        reader: Option<String>,
    },
    /// An LTO object, and no plugin to read it.
    NoPlugin,
    /// A section, relocation or compression that this linker predates.
    Feature(String),
    NoIndex,
    UnknownFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    ExecutableStack,
    StaticTls,
    CannotMap,
    NoInterpreter,
    CodeSignature,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NoGpuSign {
    /// The runtime counts no device, and says no more.
    NoneCounted,
    DriverNotLoaded,
    DeviceFileAbsent(String),
    /// The device file opens with an error other than absence or permission.
    DeviceFileUnusable(String),
    Unsupported(Option<String>),
    /// An OpenCL platform loaded and lists no device.
    EmptyOpenClPlatform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DriverSign {
    TooOld,
    /// The loaded kernel module and the driver's libraries are of different releases.
    KernelAndLibrary,
    PtxTooNew,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DownloadProblem {
    Unreachable,
    Gone,
    Certificate,
    Checksum,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overlong {
    CommandLine,
    Path,
}
