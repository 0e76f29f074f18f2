//! One run of the user's command in a view. This is all that the process started for it does.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use anyhow::ensure;
use buildwhy_log::{Rules, Scanner};
use buildwhy_model::Log;
use buildwhy_project::tree::Tree;
use buildwhy_project::world::World;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Fault, faults};
use super::start::Start;
use super::task::{Variables, as_text};
use super::view::{Layer, Method, Relocation, View, stand_ins};
use super::{leads, patch, scratch, setup};
use crate::diagnosis::Diagnoser;
use crate::machine::Live;
use crate::process::{self, Mode};

/// Holds the request's file when `fix` calls itself.
pub const REQUEST_VARIABLE: &str = "BUILDWHY_TRIAL_REQUEST";
const MOST_TREES: usize = 12;

/// Paths in a request and in its reply are the user's, wherever the view puts them.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub view: View,
    pub layer: Layer,
    pub parent: Option<Layer>,
    pub folder: PathBuf,
    pub build_dir: Option<PathBuf>,
    pub starts: Vec<Start>,
    /// The patched files, with their new text.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub setup: Vec<String>,
    /// The lines of the setup that write the build's own scripts.
    pub generators: Vec<String>,
    pub first_step: Option<FirstStep>,
    pub command: Vec<OsString>,
    pub keep_going: bool,
    pub awaited: Vec<PathBuf>,
    /// The binaries of the user's state.
    pub watched: Vec<PathBuf>,
    pub time_limit: Duration,
}

/// A command that makes only the outputs which failed. If it has these faults again, no more is run.
#[derive(Clone, Serialize, Deserialize)]
pub struct FirstStep {
    pub command: Vec<OsString>,
    pub faults: BTreeSet<Fault>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Nothing ran.
    NoView(String),
    NoRoom,
    Trouble(String),
    Ran(Box<Run>),
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// `None` when the command passed.
    pub failure: Option<Failure>,
    /// The watched files that it wrote or removed.
    pub remade: Vec<PathBuf>,
    /// It ran one of the user's `configure` scripts again, which keeps nothing from the time before.
    pub ran_configure: bool,
    /// The lines of the setup that failed, each with the last line that it printed.
    pub failed_setup: Vec<(String, String)>,
}

/// Answers the request in this file with a line on standard output, which needs no room on a disk.
pub fn serve(file: &Path, mut variables: Variables, rules: Rules) -> anyhow::Result<()> {
    let request: Request = serde_json::from_slice(&fs::read(file)?)?;
    variables.remove(OsStr::new(REQUEST_VARIABLE));
    let mut reply = match request.view.enter(request.layer, request.parent) {
        Ok(()) => match process::without_survivors(|| Worker::new(&request, variables, rules).attempt()) {
            Ok(run) => Reply::Ran(Box::new(run)),
            Err(error) => Reply::Trouble(format!("{error:#}")),
        },
        Err(error) => Reply::NoView(format!("{error:#}")),
    };
    if !matches!(&reply, Reply::Ran(run) if run.failure.is_none()) && scratch::is_full(&request.view.scratch) {
        reply = Reply::NoRoom;
    }
    let line = request.view.relocation().text_outside(serde_json::to_vec(&reply)?);
    Ok(std::io::stdout().write_all(&[b"\n", &line[..], b"\n"].concat())?)
}

struct Worker<'a> {
    request: &'a Request,
    relocation: Relocation<'a>,
    folder: PathBuf,
    /// As the user has them, which is how a diagnosis must see them.
    variables: Variables,
    /// With what a trial adds.
    trial_variables: Variables,
    deadline: Instant,
    rules: Rules,
}

impl<'a> Worker<'a> {
    fn new(request: &'a Request, mut variables: Variables, rules: Rules) -> Self {
        let relocation = request.view.relocation();
        let folder = relocation.under_prefix(&request.folder);
        if relocation.prefix().is_some() {
            variables.values_mut().for_each(|value| *value = relocation.word_inside(value));
            variables.insert("PWD".into(), folder.clone().into());
            variables.remove(OsStr::new("OLDPWD"));
        }
        let (trial_variables, deadline) = (variables.clone(), Instant::now() + request.time_limit);
        Self { request, relocation, folder, variables, trial_variables, deadline, rules }
    }

    fn attempt(mut self) -> anyhow::Result<Run> {
        let request = self.request;
        let mut commands = Vec::new();
        for start in &request.starts {
            commands.extend(start.prepare(&self.relocation, &self.folder)?);
        }
        fs::create_dir_all(&self.folder)?;
        std::env::set_current_dir(&self.folder)?;
        stand_ins::install(&request.view, &mut self.trial_variables, request.keep_going)?;
        self.keep_build_folders();
        self.write_files()?;
        let (watched, awaited) = (self.times(&request.watched), self.times(&request.awaited));
        let statuses: Vec<_> = request.view.configured.iter().map(|tree| tree.build.join("config.status")).collect();
        let (configured, mut failed_setup) = (self.times(&statuses), Vec::new());
        let mut log = self.first_failure(commands, &mut failed_setup)?;
        let client = stand_ins::called(&request.view);
        log = log.or_else(|| client.as_ref().map(|_| Log::default()));
        let made_awaited = self.times(&request.awaited).iter().zip(&awaited).any(|(now, before)| now > before);
        let changes = self.times(&request.watched).into_iter().zip(watched).map(|(now, before)| now != before);
        let remade = request.watched.iter().zip(changes).filter(|(_, has_changed)| *has_changed);
        let remade = remade.map(|(path, _)| path.clone()).collect();
        let ran_configure = self.times(&statuses) != configured;
        let failure = log.map(|log| self.examine(&log)).transpose()?;
        let failure = failure.map(|failure| Failure { made_awaited, client, ..failure });
        request.view.leave(request.layer)?;
        Ok(Run { failure, remade, ran_configure, failed_setup })
    }

    /// The log that tells why the command does not pass.
    fn first_failure(
        &self,
        preparations: Vec<Command>,
        failed_setup: &mut Vec<(String, String)>,
    ) -> anyhow::Result<Option<Log>> {
        for command in preparations {
            if let Some(log) = self.run(command, &mut |_| {})? {
                return Ok(Some(log));
            }
        }
        // As when the lines are pasted, one that fails does not stop the next.
        let mut of_generator = None;
        for line in &self.request.setup {
            let inside = self.relocation.word_inside(line.as_ref());
            let mut said = setup::LastLine::default();
            let mut log = None;
            let mut run = |command| {
                log = self.run(command, &mut |bytes| said.push(bytes))?;
                Ok(log.is_none())
            };
            if !setup::run(&inside.to_string_lossy(), &self.request.view, &mut run)? {
                failed_setup.push((line.clone(), said.0));
                of_generator = of_generator.or(log.filter(|_| self.request.generators.contains(line)));
            }
        }
        if let Some(step) = &self.request.first_step
            && let Some(log) = self.run(process::command(&self.inside(&step.command))?, &mut |_| {})?
            && step.faults.is_subset(&faults(&log))
        {
            return Ok(Some(log));
        }
        let log = self.run(process::command(&self.inside(&self.request.command))?, &mut |_| {})?;
        // What a half-made script says is only a consequence.
        Ok(log.map(|log| of_generator.unwrap_or(log)))
    }

    /// The log, if it fails.
    fn run(&self, mut command: Command, sink: &mut dyn FnMut(&[u8])) -> anyhow::Result<Option<Log>> {
        command.env_clear().envs(&self.trial_variables).current_dir(&self.folder);
        let (ending, log) = process::scan_with(
            Scanner::with_rules(self.rules.clone()),
            command,
            Mode::Silent { deadline: self.deadline },
            sink,
        )?;
        ensure!(ending.interrupted.is_none() && !ending.timed_out, "the trial was stopped");
        Ok((!ending.status.success()).then_some(log))
    }

    fn inside(&self, words: &[OsString]) -> Vec<OsString> {
        words.iter().map(|word| self.relocation.word_inside(word)).collect()
    }

    fn times(&self, files: &[PathBuf]) -> Vec<Option<SystemTime>> {
        let time =
            |path: &PathBuf| self.relocation.inside(path).metadata().ok().filter(|it| it.is_file())?.modified().ok();
        files.iter().map(time).collect()
    }

    fn write_files(&self) -> anyhow::Result<()> {
        for (original, text) in &self.request.files {
            let (path, text) = (self.relocation.inside(original), self.relocation.text_inside(text.clone()));
            ensure!(self.relocation.is_private(&path), "{} lies outside the private view", original.display());
            // An edit that the parent's layer holds must not look new.
            if fs::read(&path).ok().as_ref() != Some(&text) {
                patch::replace(&path, &text)?;
            }
        }
        Ok(())
    }

    /// Python's installers build in folders that they remove, which would leave no tree to prove from.
    fn keep_build_folders(&mut self) {
        let (view, variables) = (&self.request.view, &mut self.trial_variables);
        let mut temporary = self.folder.join(variables.get(OsStr::new("TMPDIR")).cloned().unwrap_or("/tmp".into()));
        // Without an overlay, the user's temporary folder is read-only or real.
        if view.method != Method::Overlay || tempfile::tempfile_in(&temporary).is_err() {
            temporary = view.common_inside().join("tmp");
            variables.insert("TMPDIR".into(), temporary.clone().into());
            // For the probes of the diagnosis.
            let _ = tempfile::env::override_temp_dir(&temporary);
        }
        let own = |name: &str| temporary.join(format!("tmp-{name}-{}", self.request.layer)).into_os_string();
        variables.insert("PIP_NO_CLEAN".into(), "1".into());
        // uv builds in its cache, and with this variable in one that it removes.
        if variables.remove(OsStr::new("UV_NO_CACHE")).is_some() {
            variables.insert("UV_CACHE_DIR".into(), own("uv"));
        }
        if !fs::read_to_string("pyproject.toml").is_ok_and(|text| text.contains("build-dir")) {
            variables.entry("SKBUILD_BUILD_DIR".into()).or_insert_with(|| own("scikit-build"));
        }
    }

    fn examine(&self, log: &Log) -> anyhow::Result<Failure> {
        let command = self.inside(&self.request.command);
        let machine = Live::new(self.folder.clone(), as_text(&self.variables)).after(&command);
        let named = self.request.build_dir.as_ref().map(|folder| self.relocation.inside(folder));
        // A command that changes folder leaves no trace of it in the log.
        let surveyed = || {
            let folders = self.request.view.configured.iter().map(|tree| self.relocation.inside(&tree.build));
            let mut folders = folders.take(if Tree::find(&machine, log, None).is_none() { MOST_TREES } else { 0 });
            folders.find(|folder| Tree::find(&machine, log, Some(folder)).is_some())
        };
        let build_dir = named.filter(|folder| folder.is_dir()).or_else(surveyed);
        Diagnoser { build_dir, ..Diagnoser::default() }.with_scene(&machine, log, |scene| {
            let mut report = buildwhy_explain::report(log, &World::Live(scene));
            report.notes.extend(scene.notes());
            let leads = leads::leads(scene, log, &report.findings, &self.relocation);
            Failure { leads, ..Failure::new(log, report, scene.tree) }
        })
    }
}
