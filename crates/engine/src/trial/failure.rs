//! What a failed attempt tells, and whether the next one got further.

use std::collections::BTreeSet;
use std::path::PathBuf;

use buildwhy_model::{CauseId, Entry, Event, Log, Stage, Standing};
use buildwhy_project::tree::{JobKind, System, Tree};
use buildwhy_report::Report;
use serde::{Deserialize, Serialize};

use super::folders::Configured;
use super::leads::Lead;
use super::patch::digest;

/// How the names of files and folders begin that differ in every run.
const TEMPORARY: &[&str] = &["pip-", "tmp", ".tmp", "cmTC_", "TryCompile-", ".mesonpy-", "build-via-sdist-"];

/// An error, the same in every run that has it.
pub type Fault = u64;

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub report: Report,
    /// Each finding's `folders` and `quote_start`, which its own JSON leaves out.
    pub left_out: Vec<(Vec<String>, Option<usize>)>,
    pub faults: BTreeSet<Fault>,
    pub phase: Phase,
    /// Best first.
    pub leads: Vec<Lead>,
    pub layout: Option<Layout>,
    /// An awaited output was written.
    pub made_awaited: bool,
    /// The same error could not come from a race or from chance.
    pub is_certain: bool,
    /// The command called this client of a daemon, which was not run.
    pub client: Option<String>,
}

/// Where the build stopped.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Configure,
    Compile,
    /// Linking or loading, where what earlier runs compiled matters.
    Link,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The command passed.
    Passed,
    /// The fault was gone, and another showed.
    Advanced,
    /// The errors changed, with no sign that the failed step now passes.
    Unclear,
    Failed,
}

/// What a build from scratch needs to know of the tree.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub source: PathBuf,
    pub build: PathBuf,
    /// `None` for Make, which does not notice a changed flag.
    pub configured: Option<Configured>,
    /// The program that can make any one of its outputs.
    pub ninja: Option<String>,
    pub objects: usize,
    /// The cache entries that the project, not the user, declared.
    pub cached: Vec<String>,
}

impl Layout {
    pub fn of(tree: &Tree) -> Self {
        let declared =
            tree.cache.iter().filter(|(_, entry)| !["UNINITIALIZED", "INTERNAL", "STATIC"].contains(&&*entry.kind));
        let ninja = tree.setting("CMAKE_MAKE_PROGRAM").unwrap_or("ninja");
        Self {
            source: tree.source_dir.clone(),
            build: tree.build_dir.clone(),
            configured: Configured::at(&tree.build_dir).filter(|_| tree.system != System::Make),
            ninja: tree.build_dir.join("build.ninja").is_file().then(|| ninja.to_owned()),
            objects: tree.jobs.iter().filter(|job| job.kind == JobKind::Compile).count(),
            cached: declared.map(|(name, _)| name.clone()).collect(),
        }
    }
}

impl Failure {
    /// Without leads.
    pub fn new(log: &Log, report: Report, tree: Option<&Tree>) -> Self {
        let is_in_the_code = |entry: &Entry| {
            matches!(entry.event, Event::Code(_) | Event::FlagRejected { .. } | Event::GpuTargetRejected { .. })
                || is_of_a_link(&entry.event)
        };
        let has_failed_to_configure = tree.is_some_and(|tree| tree.system != System::Make && tree.jobs.is_empty());
        let cause = report.findings.first().map(|finding| finding.cause);
        let phase = match cause.map(CauseId::stage) {
            _ if has_failed_to_configure => Phase::Configure,
            _ if errors(log).any(|entry| is_of_a_link(&entry.event)) => Phase::Link,
            _ if errors(log).any(is_in_the_code) => Phase::Compile,
            Some(Stage::Configure) if cause != Some(CauseId::BuildRace) => Phase::Configure,
            Some(Stage::Compile) => Phase::Compile,
            Some(Stage::Link | Stage::Load) => Phase::Link,
            _ => Phase::Unknown,
        };
        let is_certain = has_failed_to_configure || errors(log).next().is_some() && errors(log).all(is_in_the_code);
        let left_out = report.findings.iter().map(|finding| (finding.folders.clone(), finding.quote_start)).collect();
        let (faults, layout) = (faults(log), tree.map(Layout::of));
        Self {
            report,
            left_out,
            faults,
            phase,
            leads: Vec::new(),
            layout,
            made_awaited: false,
            is_certain,
            client: None,
        }
    }

    /// After it has come from another process.
    pub fn restore_folders(&mut self) {
        for (finding, left_out) in self.report.findings.iter_mut().zip(std::mem::take(&mut self.left_out)) {
            (finding.folders, finding.quote_start) = left_out;
        }
    }

    pub fn cause(&self) -> Option<CauseId> {
        self.report.findings.first().map(|finding| finding.cause)
    }

    /// A parallel build may stop at another instance of the same fault.
    pub fn is_like(&self, other: &Self) -> bool {
        !self.faults.is_disjoint(&other.faults) || self.cause() == other.cause()
    }

    pub fn configured(&self) -> Option<&Configured> {
        self.layout.as_ref()?.configured.as_ref()
    }

    /// Judges what came of a remedy for the `aimed_at` faults of this failure.
    pub fn judge(&self, aimed_at: &BTreeSet<Fault>, after: Option<&Self>) -> Verdict {
        let Some(after) = after else { return Verdict::Passed };
        let mut aimed_at: BTreeSet<Fault> = aimed_at.intersection(&self.faults).copied().collect();
        if aimed_at.is_empty() {
            aimed_at.clone_from(&self.faults);
        }
        let has_fewer = !after.faults.is_empty() && after.faults.is_subset(&self.faults);
        let is_further = matches!(
            (self.phase, after.phase),
            (Phase::Configure, Phase::Compile | Phase::Link) | (Phase::Compile, Phase::Link)
        );
        if aimed_at.is_subset(&after.faults) && !after.made_awaited {
            Verdict::Failed
        } else if after.made_awaited || is_further || has_fewer && !aimed_at.is_disjoint(&after.faults) {
            Verdict::Advanced
        } else {
            // The remedy may have broken something earlier, or a parallel build met another fault first.
            Verdict::Unclear
        }
    }
}

fn is_of_a_link(event: &Event) -> bool {
    matches!(
        event,
        Event::UndefinedSymbol { .. } | Event::DuplicateSymbol { .. } | Event::NotPositionIndependent { .. }
    )
}

fn errors(log: &Log) -> impl Iterator<Item = &Entry> {
    log.entries.iter().filter(|entry| entry.standing >= Standing::Doubtful)
}

pub fn faults(log: &Log) -> BTreeSet<Fault> {
    errors(log).map(|entry| fault(log, entry)).collect()
}

pub fn fault(log: &Log, entry: &Entry) -> Fault {
    let what = match &entry.event {
        // The objects in these may be the compiler's temporary files.
        Event::UndefinedSymbol { symbol, .. } => format!("undefined {symbol:?}"),
        Event::DuplicateSymbol { symbol, .. } => format!("duplicate {symbol:?}"),
        other => format!("{other:?}"),
    };
    let target = log.steps.get(entry.step).and_then(|step| step.target.as_deref()).unwrap_or_default();
    let file = entry.at.as_ref().map_or("", |at| &at.file);
    let parts = [target, file, &what].into_iter().flat_map(|text| text.split(['/', ' ', '"']));
    digest(parts.filter(|part| !is_temporary(part)).collect::<Vec<_>>())
}

/// Whether a tool chose this name for one run.
pub fn is_temporary(name: &str) -> bool {
    name != "tmp" && TEMPORARY.iter().any(|start| name.starts_with(start))
}
