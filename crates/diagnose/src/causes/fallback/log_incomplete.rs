use buildwhy_model::words::shorten;
use buildwhy_model::{BuildSystem, CauseId, Environment, Evidence, Finding, Fix, Step, Wrapper, path};

use crate::Case;
use crate::advice::take_a_wheel;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The log shows that something failed, but not why. The error came before the part that was kept, \
        went to standard error or to another file, or was hidden by a wrapper. Capture the whole output and \
        explain that.",
    diagnose,
};

const LONGEST_TARGET: usize = 120;
/// All that many an R user keeps of a failure.
const R_VERDICTS: &[&str] = &["had non-zero exit status", "failed for package"];

/// The tools that keep a step's output to themselves, and how to get at it.
const HIDING: &[(Wrapper, &str)] = &[
    (Wrapper::Nix, "Nix shows only the last lines; pipe `nix log` for the failed derivation into buildwhy."),
    (Wrapper::Spack, "Explain the whole spack-build-out.txt in the stage folder."),
    (Wrapper::Vcpkg, "Explain the -out.log and -err.log files that vcpkg lists in its buildtrees folder."),
    (Wrapper::Portage, "Explain the package's whole temp/build.log."),
    (
        Wrapper::WheelBuild,
        "A package is compiled only where it has no prebuilt wheel for your Python, or your PyTorch if it extends \
         that: take its newest release (loosen any pin), or an older Python or PyTorch. To see the error itself, give \
         pip -v, and explain the whole output.",
    ),
    (Wrapper::Pip, "Have pip show the build's own output with -v, and put `buildwhy run --` before the command."),
    (
        Wrapper::NodeGyp,
        "Explain the lines above `gyp ERR!` too. A module that is compiled on install mostly has no binary for this \
         Node.js: take the module's newest release, or an older Node.js LTS release.",
    ),
    (
        Wrapper::R,
        "Explain the lines above R's ERROR too. On Windows and macOS, install.packages(type = \"binary\") needs no \
         compiler; binaries are made only for recent releases of R.",
    ),
    (Wrapper::Colcon, "Explain the package's log in log/latest_build."),
    (Wrapper::Cargo, "Explain the lines above cargo's last error too; `buildwhy run -- cargo build` keeps them all."),
    (Wrapper::Docker, "Explain the whole output; `docker build` prints each step in full with --progress=plain."),
];

fn diagnose(case: &Case) -> Vec<Finding> {
    let mut has_error = vec![false; case.log.steps.len()];
    case.clues().for_each(|clue| has_error[clue.entry.step] = true);
    let steps = case.log.steps.iter().zip(has_error);
    let silent: Vec<&Step> =
        steps.filter(|(step, has_error)| step.failed && !has_error).map(|(step, _)| step).collect();
    let Some(step) = silent.iter().find(|step| step.target.is_some()).or(silent.first()) else { return Vec::new() };
    let target = step.target.as_deref();
    let downloaded = target.map(path::file_name).and_then(|name| name.strip_suffix("-download"));
    let what = target.map_or("the build".into(), |target| format!("the step for {}", shorten(target, LONGEST_TARGET)));
    let environment = case.environment();
    let is_rs = step.verdict.as_ref().is_some_and(|(_, text)| R_VERDICTS.iter().any(|words| text.contains(words)));
    let is_around = |wrapper: Wrapper| environment.under(wrapper) || wrapper == Wrapper::R && is_rs;
    let hidden = HIDING.iter().find(|(wrapper, _)| is_around(*wrapper)).map(|(_, way)| Fix::new(*way));
    let is_packaged = environment.under(Wrapper::Rpmbuild) || environment.under(Wrapper::Dpkg);
    let is_whole = case.log.shows_start && (hidden.is_none() || is_packaged);
    let mut finding = match downloaded {
        Some(project) => download(project),
        None if is_whole && step.runs_tests() => unnamed_tests(&what),
        None if is_whole => without_a_word(&what),
        // A server says so of a worker, having printed that one's error first.
        None if step.verdict.as_ref().is_some_and(|(_, text)| text.contains("root cause above")) => further_up(),
        None => cut_short(environment, &what, hidden),
    };
    finding.step = target.map(|target| shorten(target, LONGEST_TARGET));
    let verdict = step.verdict.iter().map(|(line, text)| Evidence::log(*line, text));
    let built = environment.project.as_deref().filter(|_| !is_packaged);
    vec![finding.culprits(target.map(path::file_name)).culprits(built).evidence(verdict)]
}

fn download(project: &str) -> Finding {
    let summary = format!("CMake's step that downloads {project} failed; its own error is not in the log.");
    Finding::possible(CauseId::DownloadFailed, summary, format!("Read {project}-download-err.log in the stamp folder."))
        .culprit(project)
        .fix(Fix::new(format!("Check that the build may use the network, or have it use the system's {project}.")))
}

fn further_up() -> Finding {
    let look = "Explain the whole output, from the program's start: the cause is the worker's own traceback, above \
        this one. If it left none, it was killed or crashed: look in `dmesg` for a lack of memory or a GPU fault.";
    Finding::likely(CauseId::LogIncomplete, "A worker process failed, and this message only passes that on.")
        .fix(Fix::new(look))
}

fn unnamed_tests(what: &str) -> Finding {
    let summary = format!("The code was built, and {what} failed; buildwhy does not know this test runner's format.");
    let look = "Find the failed test in the runner's summary above this line, and run it alone with its output shown.";
    Finding::likely(CauseId::TestFailed, summary).fix(Fix::new(look))
}

/// A log that is whole lacks nothing, so capturing it again would not help.
fn without_a_word(what: &str) -> Finding {
    let summary = format!("The log shows that {what} failed, with no error message that buildwhy recognises.");
    let look = "Read what it printed last, if anything, then run its command alone, with no redirection that hides \
        errors (`make V=1` and `sh -x` show the command).";
    Finding::likely(CauseId::StepFailed, summary).fix(Fix::new(look))
}

fn cut_short(environment: &Environment, what: &str, hidden: Option<Fix>) -> Finding {
    let is_parallel = matches!(
        environment.build_system,
        Some(BuildSystem::CMake | BuildSystem::Meson | BuildSystem::Make | BuildSystem::Autotools)
    );
    let one_job = if is_parallel { " With -j1 the error comes last." } else { "" };
    let whole = format!(
        "Put `buildwhy run --` before the build command, or keep all of its output, standard error \
        too.{one_job}"
    );
    Finding::likely(
        CauseId::LogIncomplete,
        format!("The log shows that {what} failed, but the error itself is not in it."),
    )
    .fixes(hidden)
    .fixes(take_a_wheel(environment).filter(|_| !environment.under(Wrapper::WheelBuild)))
    .fix(Fix::new(whole))
    .note("In a parallel build the error can stand far above the last lines.")
}
