//! The parts of the events that configuring, testing and packaging give.

/// The side on which a version is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Skew {
    TooOld,
    TooNew,
}

/// Why a package manager found nothing to install.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unsatisfied {
    /// The index has no release that fits; `offered` is the newest that it has.
    NoRelease {
        offered: Option<String>,
        /// What a release that was passed over asks of Python.
        python: Option<String>,
    },
    /// The requirement excludes these others.
    Conflict { with: Vec<String> },
    /// The wheel was made for another Python or platform.
    ForeignWheel,
    /// A system package needs it, and the repositories cannot supply it.
    Uninstallable,
    /// Another installed package owns one of its files.
    SharedFile { owner: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PatchProblem {
    Mismatch,
    AlreadyApplied,
    NoSuchFile,
    LineEndings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlatformProblem {
    /// `config.guess` or `config.sub` does not know it.
    OldConfigScripts,
    /// The packaging recipe leaves it out.
    Excluded,
    NotPorted,
    /// It is the operating system that is refused.
    OtherSystem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuildFileProblem {
    /// Make met a line that is no rule, assignment or directive of its own.
    MissingSeparator,
    SpacesForTab,
    /// BSD make met GNU make's syntax.
    NeedsGnuMake,
    /// A script for bash was run by a plainer shell.
    NeedsBash,
    /// A CMake command lacks an argument, as it does when a variable is empty.
    EmptyArgument,
    ColonInPath,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PackagingProblem {
    /// The recipe lists a file that was not installed.
    ListedAbsent,
    /// A file was installed that the recipe does not list.
    Unlisted,
    RunPath,
    /// A library's symbols differ from those that the package records.
    Symbols,
    NoDebugSources,
    /// A wheel needs a newer C library than its tag allows.
    WheelTag,
}

/// What an error message tells its reader to do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Advice {
    /// The sentence, in the log's words.
    pub words: String,
    /// The option or variable that it says to set.
    pub setting: Option<AdvisedSetting>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AdvisedSetting {
    /// `-DNAME=value`.
    Option {
        name: String,
        value: String,
    },
    Variable {
        name: String,
        value: String,
    },
    /// A word such as `--disable-docs`.
    Argument(String),
}
