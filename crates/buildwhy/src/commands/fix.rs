//! `buildwhy fix`.

mod text;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use buildwhy_engine::process;
use buildwhy_engine::trial::{self, Allowed, Conclusion, Method, Options, Outcome, PatchFormat, Solution, Stop, Task};
use buildwhy_report::Report;
use serde::Serialize;

use crate::evidence::RuleArgs;
use crate::output::{self, Extra, Format, OutputArgs, Sink};

const AFTER_HELP: &str = "\
CMD runs several times. Where Linux namespaces are allowed, all that it writes is private; the network is not.

Exit status: 0 CMD passes unchanged (with the patch, if there is one), 1 it does not, 2 buildwhy could not do its job.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The failing command, with its arguments
    #[arg(value_name = "CMD", trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    #[arg(required_unless_present = "build_dir")]
    command: Vec<OsString>,
    /// The build tree; without CMD, its ordinary build command is run
    #[arg(short = 'B', long, value_name = "DIR")]
    build_dir: Option<PathBuf>,
    /// Write the patch to the project's files, if it makes CMD pass
    #[arg(long)]
    apply: bool,
    /// What else may count as fixed, or be tried
    #[arg(long, value_enum, value_name = "WHAT", value_delimiter = ',')]
    allow: Vec<Allow>,
    /// Give the patch a message; as text, it alone is printed, and the report goes to standard error
    #[arg(long, value_enum, value_name = "FORMAT")]
    patch_format: Option<Message>,
    /// Give up after this many remedies
    #[arg(long, value_name = "COUNT", default_value_t = 32)]
    max_trials: u8,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    max_time: u32,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Allow {
    /// A patch to the sources counts as fixed, and --apply writes it
    Source,
    /// The same for a patch that gives something up
    Workaround,
    /// Trials may have a package manager install into the private view
    Install,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Message {
    /// For `git am`
    Git,
    /// For debian/patches
    Dep3,
}

/// What `fix` adds to the JSON report.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fields {
    outcome: Outcome,
    /// One unified diff for `patch -p1` in the current folder.
    patch: Option<String>,
    /// Whatever was seen to pass.
    solution: Option<Solution>,
    /// A second solution: a command beside a patch, or a patch beside a command.
    alternative: Option<Solution>,
    /// Without a solution, what got furthest. The command still fails with it.
    furthest: Option<Solution>,
    /// Whether the patch was written to the project's files.
    applied: bool,
    /// How many of the findings, from the first, the patch cures.
    cured: usize,
    trials: Vec<trial::Trial>,
    /// How the user's files were kept from the command; null if it never ran to its end.
    view: Option<Method>,
    /// Where the command's writes were private.
    private_folders: Vec<PathBuf>,
}

impl Args {
    fn task(&self) -> anyhow::Result<Task> {
        let folder = std::env::current_dir().context("cannot find the current folder")?;
        let usual = self.build_dir.as_deref().filter(|build| self.command.is_empty() || !build.is_dir());
        let command = usual.map_or_else(|| Ok(self.command.clone()), |build| trial::usual_command(&folder, build))?;
        let (variables, build_dir) = (std::env::vars_os().collect(), self.build_dir.clone());
        let worker = [std::env::current_exe()?.into()].into_iter().chain(std::env::args_os().skip(1)).collect();
        Ok(Task { command, folder, variables, build_dir, worker })
    }

    fn options(&self) -> Options {
        let [source, workaround, install] =
            [Allow::Source, Allow::Workaround, Allow::Install].map(|word| self.allow.contains(&word));
        let (most_trials, most_time) = (self.max_trials.into(), Duration::from_secs(self.max_time.into()));
        Options { allowed: Allowed { source, workaround, install }, most_trials, most_time }
    }

    fn patch_format(&self) -> Option<PatchFormat> {
        self.patch_format.map(|message| match message {
            Message::Git => PatchFormat::Git,
            Message::Dep3 => PatchFormat::Dep3,
        })
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let rules = args.rules.load()?;
    if let Some(request) = std::env::var_os(trial::REQUEST_VARIABLE) {
        return trial::serve(request.as_ref(), std::env::vars_os().collect(), rules).map(|()| ExitCode::SUCCESS);
    }
    let task = args.task()?;
    let conclusion = match trial::fix(task.clone(), &args.options()) {
        Ok(conclusion) => conclusion,
        Err(Stop::Untried(reason)) => anyhow::bail!(reason),
        Err(Stop::OutOfTime) => anyhow::bail!("the time ended before anything was known"),
        Err(Stop::Trouble(error)) => return Err(error),
        Err(Stop::Interrupted(signal)) => return Ok(process::end_by(signal)),
    };
    let outcome = conclusion.outcome;
    // A clean-up is spelled from the files that it removes, so everything is put into words before it runs.
    let [if_applied, otherwise] = [true, false].map(|applied| text::summary(&conclusion, &task, applied));
    let to_apply = conclusion.patch.clone().filter(|_| args.apply && outcome == Outcome::Fixed);
    let for_packagers = conclusion.patch_for_packagers().and_then(|way| way.diff(&task, args.patch_format()));
    let (report, mut fields) = parts(conclusion, &task, args.patch_format());
    let applying = to_apply.map(|way| way.apply(&task));
    fields.applied = matches!(applying, Some(Ok(())));
    let extra = Extra { below: if fields.applied { if_applied } else { otherwise }, fields, above: String::new() };
    if args.patch_format.is_some() && args.output.format == Format::Text {
        OutputArgs { output: None, ..args.output.clone() }.write_to_stderr(&report)?;
        Sink::Stderr.write(&buildwhy_report::safe::lines(&extra.below).map(|line| line + "\n").collect::<String>())?;
        Sink::Stdout.unless(args.output.output.as_deref()).write(&for_packagers.unwrap_or_default())?;
    } else {
        args.output.write_with(&report, &extra)?;
    }
    if let Some(Err(error)) = applying {
        output::complain(&error);
        return Ok(ExitCode::from(crate::TROUBLE));
    }
    Ok(ExitCode::from(u8::from(!matches!(outcome, Outcome::Fixed | Outcome::NotReproduced))))
}

fn parts(conclusion: Conclusion, task: &Task, format: Option<PatchFormat>) -> (Report, Fields) {
    let Conclusion { outcome, mut findings, cured, environment, notes, trials, view, private_folders, .. } = conclusion;
    // The one patch that was tried stands for them all.
    findings.iter_mut().flat_map(|finding| &mut finding.fixes).for_each(|fix| fix.patch = None);
    let fields = Fields {
        outcome,
        patch: conclusion.patch.and_then(|way| way.diff(task, format)),
        solution: conclusion.solution.map(|way| way.solution(task, format)),
        alternative: conclusion.alternative.map(|way| way.solution(task, format)),
        furthest: conclusion.furthest.map(|(way, _)| way.solution(task, format)),
        applied: false,
        cured,
        trials,
        view,
        private_folders,
    };
    (Report { environment, ..Report::new(findings, notes) }, fields)
}
