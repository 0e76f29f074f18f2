//! What reading a log yields.

use crate::{Advice, Command, Environment, Event, Linker, RuleMatch, WorkLimit};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    /// In the order of the log. An index into this list identifies an entry.
    pub entries: Vec<Entry>,
    pub steps: Vec<Step>,
    /// The known problems whose messages are among the entries.
    pub matches: Vec<RuleMatch>,
    /// The compiler, archiver and linker commands shortly before the first link error.
    pub commands: Vec<Command>,
    pub environment: Environment,
    pub lines: u64,
    /// The log begins before the failed step did, so what that step printed is all there.
    pub shows_start: bool,
    /// Lines that came in a flood of like ones, and were only counted.
    pub unread_lines: u64,
    /// Where rules that the user added were given up.
    pub work_limits: Vec<WorkLimit>,
}

impl Log {
    /// A log of one event that was seen in files rather than in text.
    pub fn of_event(event: Event, command: Option<Command>, environment: Environment) -> Self {
        let step = Step { command, failed: true, ..Step::default() };
        Self { entries: vec![Entry::new(event, 0, String::new())], steps: vec![step], environment, ..Self::default() }
    }
}

/// One event and where the log shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub event: Event,
    /// Counted from 1; 0 for an event that no text shows.
    pub line: u64,
    /// The line as evidence for the reader. Causes quote it and never parse it.
    pub quote: String,
    /// The place in a source or build file that the message names.
    pub at: Option<Location>,
    /// Files named by the message's notes and include chain.
    pub related: Vec<String>,
    /// Index into [`Log::steps`].
    pub step: usize,
    /// Further lines that said the same, or that came after the step's limit of events.
    pub repeats: u64,
    pub standing: Standing,
    /// What the message itself tells its reader to do.
    pub advice: Option<Box<Advice>>,
}

impl Entry {
    pub fn new(event: Event, line: u64, quote: String) -> Self {
        Self {
            event,
            line,
            quote,
            at: None,
            related: Vec::new(),
            step: 0,
            repeats: 0,
            standing: Standing::Fatal,
            advice: None,
        }
    }

    /// Whether the line has this word, in any letter case. For names that come from the machine, which no producer
    /// can know to look for.
    pub fn mentions(&self, name: &str) -> bool {
        self.quote.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case(name))
    }
}

/// Whether an event stopped anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The build went on after it: a probe, a retry, an optional part.
    Survived,
    /// A warning that can explain an error.
    Warning,
    /// An error that stands too far from the log's failure to be sure of.
    Doubtful,
    Fatal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: String,
    pub line: Option<u64>,
}

/// One command's run of errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// What it was making, as the build tool names it.
    pub target: Option<String>,
    pub command: Option<Command>,
    /// The folder that Make or Ninja last said it had entered.
    pub directory: Option<String>,
    pub linker: Option<Linker>,
    /// The GPU target that the compiler was working on.
    pub gpu_target: Option<String>,
    /// A build tool or compiler driver reported the step as failed.
    pub failed: bool,
    /// The line that reported it, with its text.
    pub verdict: Option<(u64, String)>,
}

impl Step {
    pub fn runs_tests(&self) -> bool {
        matches!(self.target.as_deref(), Some("%check" | "check" | "check-TESTS" | "test" | "override_dh_auto_test"))
    }
}

/// An entry of the log, with its step.
#[derive(Clone, Copy)]
pub struct Clue<'a> {
    pub index: usize,
    pub entry: &'a Entry,
    pub event: &'a Event,
    pub step: &'a Step,
}

impl<'a> Clue<'a> {
    pub fn command(&self) -> Option<&'a Command> {
        self.step.command.as_ref()
    }

    /// The source or build file that the message points into.
    pub fn file(&self) -> Option<&'a str> {
        self.entry.at.as_ref().map(|at| at.file.as_str())
    }
}
