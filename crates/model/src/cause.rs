//! The ids of the causes. Released ids never change.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

macro_rules! causes {
    ($($stage:ident { $($variant:ident = $id:literal: $title:literal $(as $role:ident)?,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub enum CauseId {
            $($(#[serde(rename = $id)] $variant,)*)*
        }

        impl CauseId {
            /// In the order in which a build meets them.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn as_str(self) -> &'static str {
                match self { $($(Self::$variant => $id,)*)* }
            }

            pub fn stage(self) -> Stage {
                match self { $($(Self::$variant)|* => Stage::$stage,)* }
            }

            pub fn role(self) -> Role {
                match self { $($(Self::$variant => [$(Role::$role,)? Role::Fault][0],)*)* }
            }

            /// A few words for lists.
            pub fn title(self) -> &'static str {
                match self { $($(Self::$variant => $title,)*)* }
            }
        }
    };
}

causes! {
    Configure {
        PackageNotFound = "package-not-found": "a dependency was not found",
        CompilerBroken = "compiler-broken": "no working compiler",
        ToolMissing = "tool-missing": "a program or module is missing",
        VersionMismatch = "version-mismatch": "a version is too old or too new",
        UnusedOption = "unused-option": "an option did nothing" as SetUp,
        StaleBuildDir = "stale-build-dir": "the build folder is out of date" as SetUp,
        MissingSource = "missing-source": "a source file is not there",
        InvalidOption = "invalid-option": "an option has a value that is refused",
        BrokenPackageConfig = "broken-package-config": "an installed package's config is broken",
        UnsatisfiableRequirements = "unsatisfiable-requirements": "requirements cannot be met together",
        PatchRejected = "patch-rejected": "a patch does not apply",
        UnsupportedPlatform = "unsupported-platform": "this CPU or system is not supported",
        BuildFileError = "build-file-error": "an error in a build file",
        BuildRace = "build-race": "a step does not wait for its input",
    }
    Compile {
        MissingHeader = "missing-header": "a header was not found",
        MissingCxxStdlib = "missing-cxx-stdlib": "no C++ standard library",
        MissingInclude = "missing-include": "a standard header is not included",
        LanguageStandard = "language-standard": "another language standard is needed",
        ApiMismatch = "api-mismatch": "a dependency's interface differs",
        MalformedCommand = "malformed-command": "the command line is garbled",
        UnsupportedFlag = "unsupported-flag": "a flag was rejected",
        MissingCpuFeature = "missing-cpu-feature": "a CPU feature is not enabled",
        GpuArchUnsupported = "gpu-arch-unsupported": "the GPU target is not supported",
        HostCompilerUnsupported = "host-compiler-unsupported": "the host compiler does not fit",
        DeviceLibsMissing = "device-libs-missing": "the GPU toolkit is incomplete",
        WarningAsError = "warning-as-error": "a warning was made fatal",
        CompilerCrash = "compiler-crash": "the compiler crashed",
        SourceError = "source-error": "an error in the source",
    }
    Link {
        NonPicObject = "non-pic-object": "code was built without -fPIC",
        LibraryNotFound = "library-not-found": "a library to link was not found",
        LibraryNotLinked = "library-not-linked": "a library is not linked",
        LinkOrder = "link-order": "libraries are in the wrong order",
        MissingDefinition = "missing-definition": "a symbol is defined nowhere",
        AbiMismatch = "abi-mismatch": "the binary interfaces differ",
        SymbolVersion = "symbol-version": "a library is older than its user",
        DuplicateSymbol = "duplicate-symbol": "a symbol is defined twice",
        WrongArchitecture = "wrong-architecture": "a file is for another machine",
        RelocationOverflow = "relocation-overflow": "the output is too large",
        DeviceLink = "device-link": "device code was not linked",
        ToolchainMismatch = "toolchain-mismatch": "the linker cannot read an object",
    }
    Load {
        SharedLibraryNotFound = "shared-library-not-found": "a shared library was not found",
        UnresolvedAtLoad = "unresolved-at-load": "a symbol is missing at load",
        NotASharedObject = "not-a-shared-object": "the file is not a shared library",
        DuplicateRuntime = "duplicate-runtime": "a runtime is loaded twice",
        LoaderRefused = "loader-refused": "the loader refused a file",
    }
    Device {
        NoGpuDevice = "no-gpu-device": "no GPU is visible",
        GpuPermission = "gpu-permission": "no access to the GPU",
        GpuCodeMissing = "gpu-code-missing": "no kernels for this GPU",
        DriverMismatch = "driver-mismatch": "driver and runtime do not fit",
        OpenclNoPlatform = "opencl-no-platform": "no OpenCL driver loads",
        WrongGpuBackend = "wrong-gpu-backend": "built for another kind of GPU",
        GpuRuntimeFault = "gpu-runtime-fault": "a GPU kernel faulted",
        GpuNeededAtBuildTime = "gpu-needed-at-build-time": "the build wants a GPU",
    }
    Finish {
        TestFailed = "test-failed": "a test failed" as Symptom,
        PackagingError = "packaging-error": "the built files do not fit the package",
        FeatureLeftOut = "feature-left-out": "a part was left out of the build",
        KnownBug = "known-bug": "a known bug of this release",
    }
    Machine {
        MixedInstalls = "mixed-installs": "two installs are used together" as SetUp,
        OutOfMemory = "out-of-memory": "out of memory",
        DiskFull = "disk-full": "the disk is full",
        PermissionDenied = "permission-denied": "permission denied",
        DownloadFailed = "download-failed": "a download failed",
        CommandTooLong = "command-too-long": "a command or path is too long",
        Timeout = "timeout": "a time limit ended it",
    }
    Fallback {
        StepFailed = "step-failed": "a step failed with its own error" as Unknown,
        LogIncomplete = "log-incomplete": "the error is not in the log" as Unseen,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Configure,
    Compile,
    Link,
    Load,
    Device,
    Finish,
    Machine,
    Fallback,
}

/// How a cause relates to the others in one log. It is all that ranking knows of a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A fault of the set-up, from which faults of the build can follow.
    SetUp,
    /// What stopped a step.
    Fault,
    /// Names what failed but not why; a fault behind it says more.
    Symptom,
    /// Quotes an error that nothing explains.
    Unknown,
    /// Stands for an error that the log does not show.
    Unseen,
}

impl Stage {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Configure => "Configure",
            Self::Compile => "Compile",
            Self::Link => "Link",
            Self::Load => "Load",
            Self::Device => "Device",
            Self::Finish => "Test, package and use",
            Self::Machine => "Machine",
            Self::Fallback => "No deeper answer",
        }
    }
}

impl fmt::Display for CauseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownCause;

impl FromStr for CauseId {
    type Err = UnknownCause;

    fn from_str(id: &str) -> Result<Self, UnknownCause> {
        Self::ALL.iter().copied().find(|cause| cause.as_str() == id).ok_or(UnknownCause)
    }
}
