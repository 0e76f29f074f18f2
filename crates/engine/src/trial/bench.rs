//! Sets up a view, and runs attempts in it within the time allowed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use buildwhy_model::CauseId;
use buildwhy_model::words::{distinct, listed};
use buildwhy_project::project::shown;

use super::attempt::{FirstStep, Reply, Request, Run};
use super::failure::Failure;
use super::folders::{Configured, Generator, Roots, real};
use super::mentions::{self, Mentions};
use super::progress::Progress;
use super::recipe::Recipe;
use super::scratch::{self, Scratch};
use super::start::Start;
use super::survey::Survey;
use super::task::Task;
use super::view::{Layer, Method, View};
use crate::process::{self, Mode};

const LARGEST_COPY: u64 = 8 << 30;
const TEMPORARY_FOLDERS: &[&str] = &["/tmp", "/var/tmp", "/dev/shm"];

/// Why no more can be tried.
pub enum Stop {
    /// A sentence for the reader.
    Untried(String),
    OutOfTime,
    Interrupted(i32),
    Trouble(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Trouble(error.into())
    }
}

/// A finished run, whose files stay for as long as it is held.
pub struct Attempt {
    pub run: Run,
    /// How long the way from the user's state to its end took.
    pub time: Duration,
    layer: Layer,
    folder: PathBuf,
}

impl Attempt {
    pub fn failure(&self) -> Option<&Failure> {
        self.run.failure.as_ref()
    }

    pub fn has_passed(&self) -> bool {
        self.run.failure.is_none()
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        scratch::remove(&self.folder);
    }
}

#[derive(Clone)]
pub struct Plan<'a> {
    pub label: &'a str,
    pub recipe: &'a Recipe,
    /// Goes on from what this attempt left, without the setup. Such a pass proves nothing yet.
    pub parent: Option<&'a Attempt>,
    pub start: Option<Start>,
    pub first_step: Option<FirstStep>,
    pub keep_going: bool,
    pub awaited: &'a [PathBuf],
    pub time_limit: Duration,
}

impl<'a> Plan<'a> {
    /// Exactly what the user would do, from the user's state.
    pub fn new(label: &'a str, recipe: &'a Recipe) -> Self {
        let (parent, start, first_step, keep_going, awaited) = Default::default();
        Self { label, recipe, parent, start, first_step, keep_going, awaited, time_limit: Duration::MAX }
    }
}

pub struct Bench {
    pub task: Task,
    mentions: Mentions,
    view: View,
    survey: Survey,
    /// What a copy at other paths needs before it can stand for the user's state.
    moving_in: Option<Start>,
    began: Instant,
    most_time: Duration,
    layers: usize,
    progress: Progress,
    notes: Vec<String>,
    _scratch: Scratch,
}

impl Bench {
    pub fn new(mut task: Task, most_time: Duration) -> anyhow::Result<Self> {
        let began = Instant::now();
        task.build_dir = task.build_dir.map(|folder| real(&task.folder.join(folder)));
        let mentions = mentions::read(&task);
        let mut roots = Roots::find(&task.folder, task.build_dir.as_deref(), &mentions.paths, task.path_in("HOME"));
        let survey = Survey::widening(&mut roots);
        let scratch = Scratch::outside(&roots, task.path_in("TMPDIR").unwrap_or_else(|| "/tmp".into()))?;
        let in_variables = task.variables.values().flat_map(std::env::split_paths).filter(|path| path.is_absolute());
        let places = mentions.paths.iter().map(|mention| mention.path.clone()).chain(in_variables);
        let places = places.chain(TEMPORARY_FOLDERS.iter().map(PathBuf::from)).chain([task.folder.clone()]);
        let view = View {
            method: Method::Overlay,
            scratch: scratch.path.clone(),
            roots,
            places: distinct(places.map(|path| real(&path)).filter(|path| path.is_dir())),
            has_foreign_files: survey.has_foreign_files,
            configured: survey.configured.clone(),
        };
        let (moving_in, layers, notes, progress) = (None, 0, Vec::new(), Progress::new());
        Ok(Self {
            task,
            mentions,
            view,
            survey,
            moving_in,
            began,
            most_time,
            layers,
            progress,
            notes,
            _scratch: scratch,
        })
    }

    pub fn method(&self) -> Method {
        self.view.method
    }

    pub fn roots(&self) -> &Roots {
        &self.view.roots
    }

    pub fn scratch(&self) -> &Path {
        &self.view.scratch
    }

    /// The build folders of the user's state.
    pub fn configured(&self) -> &[Configured] {
        &self.view.configured
    }

    pub fn is_configured(&self, file: &Path) -> bool {
        self.configured().iter().any(|tree| file.starts_with(&tree.build))
    }

    /// The objects, libraries and programs of the user's state.
    pub fn leftovers(&self) -> &BTreeSet<PathBuf> {
        &self.survey.binaries
    }

    /// From 0 to 1.
    pub fn share_of_time_used(&self) -> f64 {
        self.began.elapsed().div_duration_f64(self.most_time)
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn into_notes(mut self) -> Vec<String> {
        if self.method() == Method::Copy && Survey::of(self.roots()).fingerprint != self.survey.fingerprint {
            self.note("Files in the trees changed while this ran: something outside the copy wrote them.".into());
        }
        self.notes
    }

    /// Runs the command as it is, in the best view that this machine allows.
    pub fn reproduce(&mut self) -> Result<Rc<Attempt>, Stop> {
        let mut reasons = Vec::new();
        for method in [Method::Overlay, Method::MountedCopy, Method::Copy] {
            self.view.method = method;
            let first = match self.obstacle() {
                Some(reason) => Err(reason),
                None => self.first_attempt(&reasons)?,
            };
            match first {
                Ok(first) => return self.unless_delegated(first),
                Err(reason) => reasons.push(reason),
            }
        }
        Err(Stop::Untried(format!("The command was not run: {}.", distinct(reasons).join(", and "))))
    }

    fn unless_delegated(&self, first: Rc<Attempt>) -> Result<Rc<Attempt>, Stop> {
        match first.failure().and_then(|failure| failure.client.as_ref()) {
            Some(client) => Err(Stop::Untried(client_note(client))),
            None => Ok(first),
        }
    }

    /// Why a view of copies cannot be used.
    fn obstacle(&self) -> Option<String> {
        match self.method() {
            Method::Overlay => None,
            _ if self.roots().iter().next().is_none() => Some("no tree to copy is at hand; name one with -B".into()),
            _ if self.survey.bytes > LARGEST_COPY => {
                Some(format!("the trees are too large to copy (over {} GiB)", LARGEST_COPY >> 30))
            }
            Method::MountedCopy => None,
            Method::Copy => self.way_back(),
        }
    }

    /// How a command in a copy at other paths could still reach the user's trees.
    fn way_back(&self) -> Option<String> {
        if let Some(client) = &self.mentions.client {
            return Some(format!("{} would work on the real files", client.display()));
        }
        let is_rewritten = |path: &Path| self.roots().iter().any(|root| path.starts_with(root));
        let named = self.mentions.paths.iter().map(|mention| (&mention.path, mention.from_home));
        let mut paths = named.chain(self.configured().iter().map(|tree| (&tree.source, false)));
        let (path, _) =
            paths.find(|(path, from_home)| self.roots().hold(path) && (*from_home || !is_rewritten(path)))?;
        Some(format!("in a copy, the command would still reach {}", path.display()))
    }

    /// The inner error says why this view cannot be made.
    fn first_attempt(&mut self, refusals: &[String]) -> Result<Result<Rc<Attempt>, String>, Stop> {
        let recipe = Recipe::default();
        let plan = Plan::new("reproducing the failure", &recipe);
        if self.method() != Method::Copy {
            return self.try_to_run(plan);
        }
        let trees = listed(self.roots().iter().map(|root| root.display().to_string()));
        let warning = format!(
            "Warning: {}, so only {trees} will be copied. Whatever the command writes anywhere else is real, each \
             time that it runs: other folders, installs, virtual environments and caches. It can also reach daemons.",
            refusals.first().map_or("this system has no namespaces", String::as_str)
        );
        self.progress.say(&warning);
        self.note(warning);
        let trees = self.trees_to_move();
        // Meson does not record the environment that it was set up in, so the command's own set-up is truer.
        if let [tree] = trees.as_slice()
            && tree.generator == Generator::Meson
        {
            self.moving_in = Some(Start::Wiped(tree.clone()));
            let first = self.try_to_run(plan.clone())?;
            if !first.as_ref().is_ok_and(|first| first.failure().is_some_and(|it| it.configured().is_none())) {
                return Ok(first);
            }
        }
        self.moving_in = Some(Start::Reconfigured(trees));
        self.try_to_run(plan)
    }

    /// The build folders that must be configured again at their new path.
    fn trees_to_move(&self) -> Vec<Configured> {
        let all = self.configured();
        let is_named = |build: &Path| {
            let mut named = self.mentions.paths.iter().map(|mention| &mention.path).chain([&self.task.folder]);
            named.any(|path| path.starts_with(build)) || self.task.build_dir.as_deref() == Some(build)
        };
        let is_inner = |build: &Path| {
            all.iter().any(|tree| tree.is_apart() && tree.build != build && build.starts_with(&tree.build))
        };
        let mut trees: Vec<_> = all.iter().filter(|tree| tree.is_apart() && !is_inner(&tree.build)).cloned().collect();
        if trees.iter().any(|tree| is_named(&tree.build)) {
            trees.retain(|tree| is_named(&tree.build));
        }
        trees
    }

    pub fn run(&mut self, plan: Plan) -> Result<Rc<Attempt>, Stop> {
        self.try_to_run(plan)?.map_err(|reason| anyhow!("the private view broke down: {reason}").into())
    }

    fn try_to_run(&mut self, plan: Plan) -> Result<Result<Rc<Attempt>, String>, Stop> {
        self.layers += 1;
        let is_from_the_start = plan.parent.is_none();
        let request = Request {
            view: self.view.clone(),
            layer: self.layers,
            parent: plan.parent.map(|parent| parent.layer),
            folder: self.task.folder.clone(),
            build_dir: self.task.build_dir.clone(),
            starts: self.moving_in.iter().filter(|_| is_from_the_start).cloned().chain(plan.start).collect(),
            files: plan.recipe.patch.0.iter().map(|file| (file.path.clone(), file.after.clone())).collect(),
            setup: if is_from_the_start { plan.recipe.lines(&self.task.folder) } else { Vec::new() },
            generators: plan.recipe.generators.clone(),
            first_step: plan.first_step,
            command: plan.recipe.command(&self.task),
            keep_going: plan.keep_going,
            awaited: plan.awaited.to_vec(),
            watched: self.leftovers().iter().cloned().collect(),
            time_limit: self.most_time.saturating_sub(self.began.elapsed()).min(plan.time_limit),
        };
        let (_shown, began) = (self.progress.during(plan.label), Instant::now());
        let (reply, folder) = (self.ask(&request, plan.recipe), self.view.folder_of(request.layer));
        if !matches!(reply, Ok(Reply::Ran(_))) {
            scratch::remove(&folder);
        }
        let mut run = match reply? {
            Reply::NoView(reason) => return Ok(Err(reason)),
            Reply::NoRoom => return Err(self.no_room()),
            Reply::Trouble(error) => return Err(anyhow!(error).into()),
            Reply::Ran(run) => *run,
        };
        run.failure.iter_mut().for_each(Failure::restore_folders);
        if run.failure.as_ref().is_some_and(|failure| failure.cause() == Some(CauseId::DiskFull)) {
            self.note(format!("All that a trial writes goes to TMPDIR ({}), which ran out of space.", self.place()));
        }
        let time = began.elapsed() + plan.parent.map_or(Duration::ZERO, |parent| parent.time);
        Ok(Ok(Rc::new(Attempt { run, time, layer: request.layer, folder })))
    }

    fn ask(&self, request: &Request, recipe: &Recipe) -> Result<Reply, Stop> {
        let (file, deadline) = (self.view.scratch.join("request.json"), Instant::now() + request.time_limit);
        match fs::write(&file, serde_json::to_vec(request)?) {
            Err(_) if scratch::is_full(self.scratch()) => return Ok(Reply::NoRoom),
            written => written?,
        }
        let mut worker = process::command(&self.task.worker)?;
        worker.current_dir(&self.task.folder);
        worker.env_clear().envs(recipe.all_variables(&self.task)).env(super::REQUEST_VARIABLE, &file);
        let mut said = Vec::new();
        let ending = process::run(worker, Mode::Silent { deadline }, &mut |bytes| said.extend_from_slice(bytes))?;
        let last_line = said.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        match ending.interrupted {
            Some(signal) => Err(Stop::Interrupted(signal)),
            None if ending.timed_out || Instant::now() >= deadline => Err(Stop::OutOfTime),
            None if ending.status.success() => Ok(serde_json::from_slice(last_line)?),
            None => Err(anyhow!("a trial {}: {}", ending.describe(), String::from_utf8_lossy(&said).trim()).into()),
        }
    }

    fn no_room(&self) -> Stop {
        Stop::Untried(format!("TMPDIR ({}) has no space left for a trial. Set it to a larger disk.", self.place()))
    }

    fn place(&self) -> String {
        shown(self.scratch().parent().unwrap_or(self.scratch()), &self.task.folder)
    }
}

pub fn client_note(client: &str) -> String {
    format!(
        "The command calls {client}, which was not run: its daemon would work on the real files. \
         Run buildwhy inside the container."
    )
}
