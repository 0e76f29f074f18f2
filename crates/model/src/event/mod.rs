//! What a producer said, without its wording or language.

mod configure;
mod detail;

pub use configure::*;
pub use detail::*;

use crate::Vendor;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    // Configure
    PackageNotFound {
        name: String,
        finder: Finder,
    },
    CompilerUnusable {
        language: Option<String>,
        compiler: Option<String>,
        problem: CompilerProblem,
    },
    ToolNotFound {
        name: String,
        kind: ToolKind,
    },
    /// A script's own sentence that something is absent, where no table knows the name.
    NeedUnmet {
        message: String,
        /// Only where the sentence leaves no doubt about it.
        name: Option<String>,
    },
    /// Packages that a recipe asks for, by the distribution's own names.
    BuildDependenciesUnmet {
        names: Vec<String>,
    },
    /// A package manager was asked for a name that its repositories lack.
    NotInRepositories {
        name: String,
    },
    /// `wanted` is a bare version, or a condition such as `>=3.20`.
    VersionRejected {
        subject: String,
        found: Option<String>,
        wanted: Option<String>,
    },
    /// The message gives no number, and only an older or a newer release prints it.
    VersionSkew {
        subject: String,
        skew: Skew,
    },
    /// CMake 4 refuses the project's `cmake_minimum_required`.
    OldCMakeProject,
    /// The project sets a policy to OLD that this CMake no longer has, or relies on its old behaviour.
    OldCMakePolicy {
        policy: String,
        is_set_to_old: bool,
    },
    /// Python code uses a name or keyword that the installed release of `package` lacks.
    PythonApiMissing {
        package: String,
        name: String,
    },
    /// Make wants to regenerate Autotools' files with a release that is not installed.
    AutotoolsOutdated {
        program: String,
    },
    /// The CUDA toolkit differs from the one that PyTorch was built with.
    TorchCudaMismatch {
        toolkit: String,
        torch: String,
    },
    OptionUnused {
        names: Vec<String>,
    },
    OptionRenamed {
        old: String,
        new: String,
    },
    OptionInvalid {
        name: Option<String>,
        value: String,
        choices: Vec<String>,
    },
    /// An installed package's config names a `file` that does not exist.
    PackageConfigBroken {
        package: String,
        file: String,
    },
    Unsatisfiable {
        requirement: String,
        reason: Unsatisfied,
    },
    PatchRejected {
        patch: Option<String>,
        file: Option<String>,
        problem: PatchProblem,
    },
    PlatformUnsupported {
        platform: Option<String>,
        problem: PlatformProblem,
    },
    BuildFileRefused(BuildFileProblem),
    /// Ninja has no rule for a library that the build itself should make.
    UndeclaredOutput {
        file: String,
        needed_by: String,
    },
    /// The build folder was made for another source, place, generator or tool.
    StaleState {
        what: String,
        reason: Staleness,
    },
    SourceNotFound {
        path: String,
        kind: SourceKind,
    },

    // Compile
    HeaderNotFound {
        header: String,
    },
    Code(CodeProblem),
    FlagRejected {
        flag: String,
        tool: Option<String>,
    },
    /// A rejected flag for which the tool offers a spelling that differs by a slip of the pen.
    FlagMisspelt {
        flag: String,
        spelling: String,
        tool: Option<String>,
    },
    CommandGarbled {
        sign: Garbling,
        word: Option<String>,
    },
    GpuTargetRejected {
        target: Option<String>,
        reason: TargetProblem,
    },
    /// The GPU compiler's own check refused the host compiler or C++ library.
    HostCompilerRejected {
        compiler: String,
        newest: Option<String>,
    },
    ToolkitPartNotFound {
        part: ToolkitPart,
        vendor: Vendor,
    },
    ToolCrashed {
        tool: Option<String>,
        /// Tells one crash from another.
        detail: String,
        /// It is worded as only GCC words a crash.
        is_gccs: bool,
    },

    // Link
    UndefinedSymbol {
        symbol: Symbol,
        referrer: Option<ObjectRef>,
    },
    /// "DSO missing from command line": only a dependency of a linked library has the symbol.
    SymbolInIndirectLibrary {
        library: String,
    },
    /// A GPU kernel calls a device function of another translation unit.
    UndefinedDeviceSymbol {
        symbol: Symbol,
        vendor: Vendor,
    },
    DuplicateSymbol {
        symbol: Symbol,
        objects: Vec<ObjectRef>,
        /// Those of the definitions, as `.bss`, where the linker names them.
        sections: Vec<String>,
    },
    NotPositionIndependent {
        object: Option<ObjectRef>,
        /// `None` where Meson refuses an archive before any linker has seen it.
        relocation: Option<String>,
        output: Option<PicOutput>,
    },
    /// `name` is `-lfoo`, `-framework Foo` or a file.
    LibraryNotFound {
        name: String,
        /// Make or Ninja missed it, before any linker ran.
        is_prerequisite: bool,
    },
    /// A shared library on the link line needs one that the linker cannot find.
    DependencyNotFound {
        library: String,
        needed_by: String,
    },
    WrongArchitecture {
        file: Option<String>,
        found: Option<String>,
        wanted: Option<String>,
    },
    RelocationOverflow {
        relocation: String,
        symbol: Option<String>,
        object: Option<ObjectRef>,
    },
    UnreadableObject {
        file: Option<String>,
        reason: Unreadable,
    },
    /// MSVC's `detect_mismatch`: objects disagree on a setting such as `RuntimeLibrary`.
    SettingMismatch {
        setting: String,
        values: Vec<String>,
        object: Option<ObjectRef>,
    },
    /// A version script names a symbol that nothing defines.
    ListedSymbolUndefined {
        symbol: String,
    },
    /// A `.symver` directive names a version that the link lacks, or has lost its function.
    SymbolVersionUnbound {
        symbol: String,
        version: Option<String>,
        /// The assembler said so, while it worked for link-time optimisation.
        is_under_lto: bool,
    },
    /// A static link is given a shared library.
    SharedInStaticLink {
        file: String,
    },

    // Load
    /// With `or_dependency`, the loader does not say whether the file or one of its needs is absent.
    SharedLibraryNotFound {
        library: String,
        program: Option<String>,
        or_dependency: bool,
    },
    SymbolNotFoundAtLoad {
        symbol: Symbol,
        library: Option<String>,
        program: Option<String>,
    },
    VersionNotFound {
        version: String,
        library: String,
        required_by: Option<String>,
    },
    /// A program looked a name up in a library that did load (`dlsym`, a Python module's entry point).
    ExportNotFound {
        symbol: String,
        library: Option<String>,
    },
    NotLoadable {
        file: String,
    },
    LoaderRefused {
        file: Option<String>,
        reason: Refusal,
    },
    RuntimeLoadedTwice {
        runtime: String,
        copies: Vec<String>,
    },

    // Device
    NoGpu {
        vendor: Option<Vendor>,
        sign: NoGpuSign,
    },
    GpuAccessDenied {
        device: String,
    },
    /// The user is known to be in the group that owns the GPU's device files.
    InGpuGroup,
    GpuCodeMissing {
        target: Option<String>,
        library: Option<String>,
        available: Vec<String>,
    },
    DriverMismatch {
        vendor: Vendor,
        sign: DriverSign,
    },
    NoOpenClPlatform,
    WrongBackend {
        package: Option<String>,
        wanted: Option<Vendor>,
    },
    /// NVIDIA's assembly, in code that is compiled for an AMD GPU.
    InlinePtx,
    GpuOutOfMemory,
    GpuFault {
        kind: String,
    },
    /// The build ran a test program to list its tests, and the program failed.
    TestDiscoveryFailed {
        program: String,
    },
    /// The build asked the machine which GPU to compile for.
    GpuDetectionFailed {
        detector: String,
    },

    // Test and package
    TestFailed {
        name: String,
    },
    PackagingRefused {
        files: Vec<String>,
        problem: PackagingProblem,
    },

    // Machine
    /// With `is_silence`, the limit is on the time without output.
    TimedOut {
        limit: Option<String>,
        is_silence: bool,
    },
    Killed {
        program: Option<String>,
    },
    OutOfMemory {
        program: Option<String>,
    },
    DiskFull {
        path: Option<String>,
    },
    PermissionDenied {
        path: Option<String>,
    },
    DownloadFailed {
        source: Option<String>,
        reason: DownloadProblem,
    },
    TooLong {
        what: Overlong,
    },

    /// An error that fits nothing above.
    Other {
        message: String,
    },
}

impl Event {
    pub fn library_not_found(name: impl Into<String>) -> Self {
        Self::LibraryNotFound { name: name.into(), is_prerequisite: false }
    }
}
