//! One parser for each program that writes into logs. Each turns wording into an [`Event`].

mod advice;
mod compiler;
mod configure;
mod damaged;
mod finish;
mod linker;
mod runtime;
mod sentence;
mod translations;
mod unknown;
mod verdicts;

pub use advice::read as read_advice;
pub use damaged::read;
pub use unknown::{complains, guess};
pub use verdicts::{Outcome, Verdict};

use crate::line::Line;
use crate::window::{Raw, Window};
use crate::{CodeProblem, Event, Linker, Location, ObjectRef, Standing, Unsatisfied, Vendor};

// Wordings that mean the same whoever quotes them, the most telling first.
wordings!(static ANYWHERE: Event = [
    finish::WORDINGS,
    runtime::system::RESOURCES,
    runtime::loader::WORDINGS,
    runtime::gpu::WORDINGS,
    compiler::gpu::WORDINGS,
    compiler::driver::WORDINGS,
    runtime::network::WORDINGS,
    configure::requirements::WORDINGS,
    configure::versions::WORDINGS,
    configure::tools::WORDINGS,
    configure::cmake::WORDINGS,
    configure::options::WORDINGS,
    configure::compilers::WORDINGS,
    configure::packages::WORDINGS,
    runtime::system::FILES,
]);

pub enum Said {
    Event(Found),
    Verdict(Verdict),
    /// Make entered a folder.
    Directory(String),
    Nothing {
        further_lines: usize,
    },
}

pub struct Found {
    pub event: Event,
    pub at: Option<Location>,
    pub related: Vec<String>,
    pub standing: Standing,
    /// The message is itself the verdict that configuring failed.
    pub is_decisive: bool,
    /// It counts only if the log shows nothing else.
    pub is_hint: bool,
    pub linker: Option<Linker>,
    /// Whose GPU compiler words it so.
    pub vendor: Option<Vendor>,
    /// The message, when it spans lines.
    pub quote: Option<String>,
    pub further_lines: usize,
}

impl From<Event> for Found {
    fn from(event: Event) -> Self {
        Self {
            event,
            at: None,
            related: Vec::new(),
            standing: Standing::Fatal,
            is_decisive: false,
            is_hint: false,
            linker: None,
            vendor: None,
            quote: None,
            further_lines: 0,
        }
    }
}

/// What one line leaves for the next.
#[derive(Default)]
pub struct State {
    /// The object that GNU ld last named, and the last line that was about it.
    referrer: Option<(ObjectRef, u64)>,
}

const PIP_RETRIES: usize = 5;

/// Lines that stand beside a failure of any kind, and sound like its cause.
const CHATTER: &[&str] = &[
    // Spack, of each package that a failure kept it from.
    ": package was not installed",
    // The debugger that a crash handler starts.
    "ptrace: operation not permitted",
    "create gpu coredump",
    // hipify's count.
    "number of unsupported cuda function calls",
    // Optional parts, as NCCL, ComfyUI, vLLM and others try them.
    "nccl info net/plugin",
    "'unavailable_reason'",
    "amdgpu version file missing",
    "failed to allocate pinned memory",
    " of pinned memory: ",
    "cannot use fa version",
    "cuda platform is not available because",
    "exception happens when checking cuda platform",
    "unable to initialize backend 'tpu'",
    "target cuda rtl -->",
    // PyTorch's report on a machine, of what that lacks.
    ": could not collect",
    // amdgpu at nearly every boot, ROCm's installer, apt and pip; all go on.
    "smu driver if version not matched",
    "not found, but that is ok",
    "download is performed unsandboxed",
    "defaulting to user installation",
];

/// Reads a line as it stands.
fn read_line(line: &Line, window: &Window, state: &mut State) -> Option<Said> {
    line.prepare();
    if line.is_excerpt() || line.is_command() || is_quoted_source(line, window) {
        return None;
    }
    if let Some(said) = configure::cmake_block::read(line, window) {
        return Some(said);
    }
    if line.has("configuring incomplete")
        && let Some(found) = configure::failed_check::at_the_end(window)
    {
        return Some(Said::Event(found));
    }
    if let Some(event) = finish::failed_test(line, window) {
        return Some(Said::Event(event.into()));
    }
    if let Some(said) = verdicts::read(line, window) {
        return Some(error_in_verdict(&said, line, window, state).unwrap_or(said));
    }
    if line.has_any(CHATTER) || is_unlisted_source(line) {
        return None;
    }
    if configure::is_status(line) {
        return configure::read_broken_compiler(line)
            .or_else(|| configure::read_refused(line, window))
            .map(Said::Event);
    }
    if let Some(found) = linker::read(line, window, state) {
        return Some(Said::Event(found));
    }
    if let Some(said) = compiler::read(line, window) {
        return Some(said);
    }
    let found = configure::read_script_error(line, window).or_else(|| read_anywhere(line, window));
    found
        .map(Said::Event)
        .or_else(|| compiler::others::read(line, window).map(Said::Event))
        .or_else(|| compiler::read_quoted(line, window).map(Said::Event))
        .or_else(|| runtime::crash::read(line, window).map(Said::Event))
        .or_else(|| verdicts::read_vague(line, window))
        .or_else(|| unknown::read(line, window).map(Said::Event))
}

/// gdb says so, with a full stop, of each source that it would list.
fn is_unlisted_source(line: &Line) -> bool {
    let file =
        line.text.strip_suffix(": No such file or directory.").and_then(|start| start.rsplit([' ', '\t']).next());
    file.is_some_and(|file| crate::path::has_extension(file, &["c", "cc", "cpp", "S", "s", "h"]))
        && !line.has_any(&["error", "***"])
}

/// Pastes and wrappers join an error and the verdict on it into one line.
fn error_in_verdict(said: &Said, line: &Line, window: &Window, state: &mut State) -> Option<Said> {
    let Said::Verdict(Verdict { outcome: Outcome::StepFailed | Outcome::BuildFailed | Outcome::JobFailed, .. }) = said
    else {
        return None;
    };
    if verdicts::stands_alone(line) {
        return None;
    }
    let in_source = || {
        if let Some(Said::Event(found)) = compiler::read(line, window) {
            Some(found).filter(|found| found.at.is_some())
        } else {
            None
        }
    };
    let found = linker::read(line, window, state)
        .or_else(|| known_wording(line, window).map(Found::from))
        .or_else(in_source)?;
    let is_vague = matches!(
        found.event,
        Event::Other { .. } | Event::Code(CodeProblem::WarningMadeFatal { warning: None } | CodeProblem::Other { .. })
    );
    (!is_vague).then_some(Said::Event(Found { is_decisive: true, ..found }))
}

fn known_wording(line: &Line, window: &Window) -> Option<Event> {
    ANYWHERE.read(line, window)
}

fn read_anywhere(line: &Line, window: &Window) -> Option<Found> {
    let found = known_wording(line, window).map(Found::from).or_else(|| read_wrapped(line, window))?;
    let found = runtime::loader::with_callers(found, line, window);
    let is_warning = line.has_any(&["warning", "warn]", "warn ", ": note: "]) && !line.has_any(&["error:", "as error"])
        || line.starts_any(&["note:", "hint:", "info:"])
        || line.lower.ends_with("): ignored.");
    // Frameworks report a missing GPU as a warning and go on without it.
    let is_about_gpu = matches!(
        found.event,
        Event::NoGpu { .. }
            | Event::DriverMismatch { .. }
            | Event::WrongBackend { .. }
            | Event::GpuCodeMissing { .. }
            | Event::GpuAccessDenied { .. }
    );
    // pip only warns of an index that it cannot reach, and then finds no release.
    let is_lost_index = matches!(found.event, Event::DownloadFailed { .. })
        && window.raw_ahead().take(PIP_RETRIES + 1).any(|raw| raw.has("(from versions: none)"));
    let is_aside = (is_warning && !is_about_gpu && !is_lost_index) || found.event == Event::InGpuGroup;
    let is_decisive = found.is_decisive || !is_aside && ends_the_job(&found.event);
    let standing = match () {
        () if is_aside => Standing::Warning,
        () if !is_decisive && (installer_goes_on(window) || takes_a_default(&found.event, window)) => {
            Standing::Survived
        }
        () => Standing::Fatal,
    };
    Some(Found { standing, is_decisive, ..found })
}

/// The tools that say these give up there and then.
fn ends_the_job(event: &Event) -> bool {
    match event {
        Event::Unsatisfiable { reason, .. } => !matches!(reason, Unsatisfied::NoRelease { .. }),
        _ => matches!(
            event,
            Event::PackagingRefused { .. } | Event::TimedOut { .. } | Event::BuildDependenciesUnmet { .. }
        ),
    }
}

/// A package's scripts may fail while a build root is filled, and the package manager goes on to the next.
fn installer_goes_on(window: &Window) -> bool {
    const PROGRESS: &[&str] = &["] installing ", "Setting up ", "  Installing  ", "Processing triggers for "];
    let is_progress = |raw: Raw| PROGRESS.iter().any(|mark| raw.has(mark));
    window.raw_ahead().take(3).any(is_progress) && window.raw_behind().take(3).any(is_progress)
}

/// hipcc looks for nvcc to tell which vendor it compiles for.
fn takes_a_default(event: &Event, window: &Window) -> bool {
    matches!(event, Event::ToolNotFound { .. }) && window.raw_ahead().take(2).any(|raw| raw.has("Defaulting to "))
}

/// A message that a terminal or mail program wrapped.
fn read_wrapped(line: &Line, window: &Window) -> Option<Found> {
    const MAX_WIDTH: usize = 200;
    if line.text.len() > MAX_WIDTH {
        return None;
    }
    let next: Vec<Line> = window
        .raw_ahead()
        .take(2)
        .take_while(|raw| raw.bytes.len() < 2 * MAX_WIDTH)
        .map(|raw| raw.line())
        .take_while(|line| !line.is_blank() && !line.is_command() && !configure::is_status(line))
        .take_while(|line| !damaged::begins_afresh(line))
        .collect();
    next.first()?;
    let whole = line.joined(&next);
    let event = known_wording(&whole, window)?;
    let stands_alone = known_wording(&next[0].joined(&next[1..]), window).is_some();
    (!stands_alone).then(|| Found { quote: Some(whole.shown.clone()), ..event.into() })
}

/// Source code that a traceback or an older compiler shows, strings and all.
pub fn is_quoted_source(line: &Line, window: &Window) -> bool {
    let is_statement = line.starts_any(&[
        "+ ",
        "++ ",
        "raise ",
        "throw ",
        "print(",
        "printf(",
        "fprintf(",
        "echo ",
        "#include",
        "#error",
        "#define",
        "#if",
        "# error",
        "return ",
        "assert ",
        "std::cerr <<",
        "std::cout <<",
    ]);
    let has_caret_below = || window.raw_ahead().next().is_some_and(|raw| raw.has("^") && raw.line().is_caret());
    (is_statement && !line.has(": error"))
        || line.starts("file '")
        || (has_caret_below() && !line.has_any(&["error:", "error #", "error c"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scanner_can_reach_every_wording() {
        let unreachable: Vec<_> = (ANYWHERE.patterns().chain(verdicts::patterns()))
            .map(|pattern| pattern.text)
            .filter(|text| {
                crate::anchors::find(text.replace(['{', '}'], " ").to_ascii_uppercase().as_bytes(), 0, text.len())
                    .is_none()
            })
            .collect();
        assert!(unreachable.is_empty(), "no anchor in {unreachable:#?}");
    }
}
