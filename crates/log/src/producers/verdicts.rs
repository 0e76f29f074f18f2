//! The lines in which build tools and wrappers say that something failed or passed.

use super::Said;
use crate::line::{Line, occurrences};
use crate::pattern::first_name;
use crate::window::Window;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// A step failed, and its output follows.
    Announced,
    StepFailed,
    Ignored,
    BuildFailed,
    JobFailed,
    PhasePassed,
    BuildPassed,
    /// A CI service starts its next step, and did not fail the last one.
    JobStepPassed,
    /// It starts a step that cleans up or shows logs after a failed one.
    JobStepAfterFailure,
}

pub struct Verdict {
    pub outcome: Outcome,
    pub target: Option<String>,
    pub gpu_target: Option<String>,
    /// The failed command's exit status.
    pub status: Option<u32>,
}

impl From<Outcome> for Option<Verdict> {
    fn from(outcome: Outcome) -> Self {
        Some(Verdict { outcome, target: None, gpu_target: None, status: None })
    }
}

fn on(outcome: Outcome, target: &str) -> Verdict {
    Verdict {
        outcome,
        target: Some(target.to_owned()).filter(|target| !target.is_empty()),
        gpu_target: None,
        status: None,
    }
}

wordings!(static VERDICTS: Verdict = |m| {
    "^failed: [code={}] {}" => Verdict { status: m.get(0).parse().ok(), ..on(Outcome::Announced, m.get(1)) },
    "^failed: build did not" => Outcome::BuildFailed,
    "^failed: {}" => (m.line.text.starts_with("FAILED") && !m.line.has("(")).then(|| on(Outcome::Announced, m.get(0))),
    "error {} (ignored)" => Outcome::Ignored,
    // Make 4.0 says so of the errors that it ignores too.
    "recipe for target {} failed"
        => on(if is_ignored(m.window) { Outcome::Ignored } else { Outcome::StepFailed }, m.get(0)),
    "generated when compiling for {}"
        => m.line.has("error").then(|| Verdict {
            outcome: Outcome::StepFailed,
            target: None,
            gpu_target: m.optional(0),
            status: None,
        }),
    "error generated." | "errors generated." | "detected in the compilation of" | "compilation terminated"
        | "collect2: error" | "collect2.exe: error" | "ld returned {} exit status" | "linker command failed"
        | "command failed with exit code {} (use -v" | "all warnings being treated as errors"
        | "some warnings being treated as errors" | "too many errors emitted" | "symbol(s) not found" | "error lnk1120"
        | "nmake : fatal error" | "error: command {} failed" | "error: command {}: failed"
        => (!m.line.has_any(&["signal", "no such file", "vfork", "cannot find the file"]))
            .then_some(Outcome::StepFailed)
            .and_then(Into::into),
    "build stopped: subcommand failed" | "build stopped: cannot make progress"
        | "configuring incomplete, errors occurred" | "generate step failed" | "subprocess-exited-with-error"
        | "error: could not compile" | "failed to run custom build command" | "error: linking with {} failed"
        | "error compiling objects for extension" | "returned non-zero exit status" | "error: builder for"
        | "^failed   <<<" | "did not complete successfully" | "^build failed" | "error building extension"
        | "initialization failed. see root cause above"
        => Outcome::BuildFailed,
    "failed building wheel for {}" | "^failed to build {}" | "^failed to download and build {}"
        => (m.get(0) != "these").then(|| on(Outcome::BuildFailed, m.get(0))),
    "^error: exception({..}) config(" => Outcome::JobFailed,
    "traceback (most recent call last)" => is_cut_short(m.window).then_some(Outcome::BuildFailed).and_then(Into::into),
    "bad exit status from {} (%{})" => on(Outcome::JobFailed, &format!("%{}", m.get(1))),
    "{} failed 'build {..}' at " | "process completed with exit code" | "error: job failed" | "dpkg-buildpackage: error"
        | "^error: failed to solve" | "^status: failed" | "bad exit status from" | "failure occurred in"
        | "error: {} failed ({} phase)" | "^finished: failure" | "your build exited with 1" | "^bash exited with code"
        | "^cmd.exe exited with code" | "^exited with code exit status" | "^error: script returned exit code"
        => Outcome::JobFailed,
    "build files have been written to" | "^config.status: creating" | "^build targets in project"
        | "^successfully built" | "^successfully installed" | "100% tests passed" | "^finished {} profile"
        | "^finished release" => Outcome::PhasePassed,
    // pytest counts failures before the passes, and errors after them.
    "== {} passed in" | "== {} passed, " => (!m.line.has("error")).then(|| on(Outcome::PhasePassed, "")),
    // mock's root.log says so of every command, those that clean up included.
    "child return code was: 0"
        => memchr::memmem::find(m.window.raw, b"util.py").is_none().then(|| on(Outcome::BuildPassed, "")),
    "^build succeeded" | "^status: successful" | "build completed successfully" | "^job succeeded"
        | "^==> finished making" | "^finished: success" | "your build exited with 0" | "^>>> completed installing"
        | "^executing(%clean)" => Outcome::BuildPassed,
});

// Lines that hold the cause itself when a known wording matches them, and are only a verdict otherwise.
wordings!(static VAGUE: Verdict = |m| {
    "installation request failed" | "failed: error executing command" | "finished with status 'error'"
        | "legacy-install-failure" | "encountered error while" | "build backend returned an error" | "failed with code"
        | "failed with return code" | "compilation aborted" | "failed to build '" | "caused by: failed to"
        | "failed (exit code" | "错误{..}msb3721" | "错误{..}msb6006" | "fehler{..}msb3721" | "fehler{..}msb6006"
        | "^failed to compile" | "^compilation failed" | "^make failed" | "^cmake failed" | "^configure failed"
        => (!m.line.has("warning")).then_some(Outcome::BuildFailed).and_then(Into::into),
    "error: {..} failed: (exit" | "error: {..} failed (exit" => Outcome::BuildFailed,
    "(converted from warning) installation of package {} had non-zero exit status" => Outcome::BuildFailed,
    "error msb{}" | "error: compilation failed for package" | "error: building {} failed" | "command exited with status"
        | "did not run successfully" | "returned a non-zero code" | "gyp err! build error" | "gyp err! configure error"
        | "returned exit code" | "cmake build failed" | "error! bad return status" | "dpkg: error processing"
        | "-- failed." | "build: {..} failed," | "failed to build wheel" | "error: build failed" | "command errored out"
        | "error: failed to build" | "returned error exit status" | "failed with exit code" | "failed with exit status"
        | "installation of package {} had non-zero exit status" | "ninja: error: rebuilding"
        | "error: lazy loading failed for package" | "error occurred in cc-rs: command did not"
        => (!m.line.has_any(&[" 0 failed", "warning"])).then_some(Outcome::BuildFailed).and_then(Into::into),
});

/// How CI services, rpmbuild and Portage start a step, which they do only while all goes well.
const NEXT_STEP: &[&str] = &[
    "##[group]run ",
    "##[section]starting: ",
    "post job cleanup",
    "executing(%prep)",
    "executing(%build)",
    "executing(%install)",
    "executing(%check)",
    ">>> source configured",
    ">>> source compiled",
];
/// What a CI service may print between its error for one step and the start of the next.
const LINES_AFTER_A_STEP: usize = 12;

pub fn read(line: &Line, window: &Window) -> Option<Said> {
    if let Some(folder) = line.after("entering directory").filter(|_| line.has("make")) {
        return Some(Said::Directory(first_name(folder).to_owned()));
    }
    if line.starts_any(NEXT_STEP) {
        let has_failed = window.raw_behind().take(LINES_AFTER_A_STEP).any(|raw| raw.has("##[error]"));
        let outcome = if has_failed { Outcome::JobStepAfterFailure } else { Outcome::JobStepPassed };
        return Some(Said::Verdict(on(outcome, "")));
    }
    let verdict = make_error(line).or_else(|| VERDICTS.read(line, window))?;
    // pip ends a successful retry with this line; its earlier attempts then no longer count.
    let outcome = if line.starts("successfully installed") { Outcome::BuildPassed } else { verdict.outcome };
    Some(Said::Verdict(Verdict { outcome, ..verdict }))
}

pub fn read_vague(line: &Line, window: &Window) -> Option<Said> {
    VAGUE.read(line, window).map(Said::Verdict)
}

/// Whether it is one of the commonest verdicts, with nothing beside it.
pub fn stands_alone(line: &Line) -> bool {
    const AFTER_FIRST_WORD: &[&str] = &[
        "error generated.",
        "errors generated.",
        "terminated.",
        "error: ld returned 1 exit status",
        "error: linker command failed with exit code 1 (use -v to see invocation)",
        "build stopped: subcommand failed.",
        "configuring incomplete, errors occurred!",
    ];
    let said = line.lower.split_once(' ').map_or("", |(_, rest)| rest);
    let is_makes =
        said.starts_with("*** [") && said.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("] error ");
    AFTER_FIRST_WORD.contains(&said) || is_makes && occurrences(said.as_bytes(), ": ").nth(1).is_none()
}

fn is_ignored(window: &Window) -> bool {
    window.raw_behind().take(2).chain(window.raw_ahead().take(1)).any(|raw| raw.has(" (ignored)"))
}

/// A Python traceback that ends before its exception.
fn is_cut_short(window: &Window) -> bool {
    const ENDINGS: [&str; 5] = ["Error", "Exception", "Interrupt", "error:", "StopIteration"];
    !window.raw_ahead().take(200).any(|raw| ENDINGS.iter().any(|ending| raw.has(ending)))
}

/// `make[2]: *** [Makefile:12: target] Error 1`, in any language.
fn make_error(line: &Line) -> Option<Verdict> {
    let (place, status) = line.after("*** [").or_else(|| line.after("**\\* ["))?.rsplit_once(']')?;
    let reason = status.to_ascii_lowercase();
    let was_stopped = ["killed", "segmentation", "deleting", "argument list"].iter().any(|word| reason.contains(word));
    let target = occurrences(place.as_bytes(), ": ").last().map_or(place, |colon| &place[colon + 2..]);
    let status = status.rsplit(' ').next().and_then(|number| number.parse().ok());
    (!was_stopped).then(|| Verdict { status, ..on(Outcome::StepFailed, target) })
}

#[cfg(test)]
pub fn patterns() -> impl Iterator<Item = &'static crate::pattern::Pattern> {
    VERDICTS.patterns().chain(VAGUE.patterns())
}
