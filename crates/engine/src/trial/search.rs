//! The loop: try the best remedy, look at what fails next, and go back when that leads nowhere.

use std::collections::HashSet;
use std::ffi::OsString;
use std::rc::Rc;
use std::time::{Duration, Instant};

use buildwhy_project::project::relative;
use serde::Serialize;

use super::attempt::FirstStep;
use super::bench::{Attempt, Bench, Plan, Stop, client_note};
use super::conclusion::{Conclusion, Results};
use super::confirm::{Confirmer, Proof};
use super::failure::{Failure, Phase, Verdict};
use super::frontier::{Frontier, Goal, Grade, Move, Node, Route, Taken};
use super::patch::digest;
use super::recipe::{Recipe, Refresh};
use super::start::Start;
use super::step::{self, Step};
use super::task::Options;
use super::{leftovers, origin};

/// A failure that takes longer to reach is not reached anew for every edit.
const SLOW: Duration = Duration::from_secs(20);
/// With more objects, a changed flag is first tried on those that failed.
const MANY_OBJECTS: usize = 100;
/// A build that passes this quickly is also tried with the other kind of solution.
const CHEAP: Duration = Duration::from_secs(3);
const TRIALS_FOR_THE_OTHER_KIND: usize = 2;
/// The share of the budget after which workarounds no longer wait.
const HURRY: f64 = 0.66;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Trial {
    /// The remedy that was tried.
    pub summary: String,
    pub result: Verdict,
    /// Whether it is part of the patch or of the solution.
    pub kept: bool,
    pub seconds: f64,
}

struct Search<'a> {
    bench: &'a mut Bench,
    options: &'a Options,
    confirmer: Confirmer,
    frontier: Frontier,
    /// Recipes that were tried, and failures that were expanded.
    seen: HashSet<u64>,
    results: Results,
    passing_time: Duration,
}

/// What came of a move.
struct Tried {
    recipe: Recipe,
    attempt: Rc<Attempt>,
    verdict: Verdict,
}

pub fn search(bench: &mut Bench, first: Rc<Attempt>, options: &Options) -> Result<Conclusion, Stop> {
    let prefers_command = first.failure().is_some_and(|failure| origin::prefers_command(failure, &bench.task.folder));
    let mut search = Search {
        bench,
        options,
        confirmer: Confirmer::new(&first),
        frontier: Frontier { moves: Vec::new(), allowed: options.allowed, prefers_command },
        seen: HashSet::from([Recipe::default().identity()]),
        results: Results::new(&first, prefers_command),
        passing_time: Duration::MAX,
    };
    match search.run(first) {
        Ok(()) => {}
        Err(Stop::OutOfTime) => search.bench.note("The time ran out; --max-time allows more.".to_owned()),
        Err(Stop::Untried(reason)) => search.bench.note(reason),
        Err(other) => return Err(other),
    }
    Ok(search.results.conclude(search.bench, options.allowed))
}

impl Search<'_> {
    fn run(&mut self, first: Rc<Attempt>) -> Result<(), Stop> {
        if first.has_passed() {
            return Ok(());
        }
        self.begin(first)?;
        if self.results.solutions.is_empty() && !self.seek(Goal::Any, Grade::GivesUp, self.options.most_trials)? {
            if !self.frontier.moves.is_empty() {
                self.bench.note("The trials ran out; --max-trials allows more.".to_owned());
            }
            return self.confirmer.is_race(self.bench).map(drop);
        }
        let found = &self.results.solutions[0];
        let goal = if found.recipe.patch.is_empty() { Goal::Patch } else { Goal::Command };
        let worst = if found.is_workaround() { Grade::GivesUp } else { Grade::Cures };
        if self.frontier.prefers_command && goal == Goal::Command {
            self.seek(goal, worst, self.options.most_trials)?;
        } else if self.passing_time <= CHEAP && !found.steps.is_empty() {
            self.seek(goal, worst, self.results.trials.len() + TRIALS_FOR_THE_OTHER_KIND)?;
        }
        Ok(())
    }

    /// After a failed build, the next one says less. Then the failure is reached again without what that one left.
    fn begin(&mut self, mut attempt: Rc<Attempt>) -> Result<(), Stop> {
        let mut route = Route::default();
        if let Some(refresh) = leftovers::half_set_up(self.bench)
            && let again = self.confirmer.controls.refreshed(self.bench, &refresh)?
            // Otherwise that folder has nothing to do with this command.
            && !again.failure().is_some_and(|failure| self.results.began_like(failure))
        {
            (attempt, route.recipe.refresh) = (again, refresh);
        } else if self.lacks_edits(&attempt) {
            let again = self.confirmer.controls.aged(self.bench)?;
            if again.has_passed() {
                route.recipe.refresh = self.confirmer.controls.rebuild(self.bench)?;
                attempt = self.confirmer.controls.refreshed(self.bench, &route.recipe.refresh)?;
            } else if again.failure().zip(attempt.failure()).is_some_and(|(now, before)| now.is_like(before)) {
                attempt = again;
            }
        }
        if attempt.has_passed() {
            self.results.solutions.push(route);
        } else {
            self.results.first = Rc::clone(&attempt);
            self.expand(Node { route, attempt }, false);
        }
        Ok(())
    }

    /// Whether the log may lack the commands that made the files at fault.
    fn lacks_edits(&self, attempt: &Attempt) -> bool {
        let has_edit =
            |failure: &Failure| failure.leads.iter().any(|lead| !lead.edits.is_empty() && !lead.is_workaround);
        leftovers::may_hide(self.bench, attempt) && !attempt.failure().is_some_and(has_edit)
    }

    /// Whether a solution was found before the search had made this many trials.
    fn seek(&mut self, goal: Goal, worst: Grade, most_trials: usize) -> Result<bool, Stop> {
        while self.results.trials.len() < most_trials.min(self.options.most_trials) {
            let used = self.results.trials.len() as f64 / self.options.most_trials as f64;
            let is_in_a_hurry = used.max(self.bench.share_of_time_used()) > HURRY;
            let Some(next) = self.frontier.take(goal, worst, is_in_a_hurry) else { break };
            let recipe = next.from.route.recipe.then(&next.step);
            if self.seen.insert(recipe.identity()) && self.make(&next, recipe)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the move ends in a solution.
    fn make(&mut self, next: &Move, recipe: Recipe) -> Result<bool, Stop> {
        let Some(before) = next.from.attempt.failure() else { return Ok(false) };
        let (began, trial, step) = (Instant::now(), self.results.trials.len(), &next.step);
        let mut tried = self.try_move(next, before, recipe)?;
        let mut from_scratch = None;
        let mixes_flags =
            before.phase == Phase::Compile && !step.edits_sources && leftovers::may_hide(self.bench, &tried.attempt);
        if matches!(tried.verdict, Verdict::Advanced | Verdict::Unclear)
            && (mixes_flags || self.lacks_edits(&tried.attempt))
        {
            let (start, awaited) = (Some(leftovers::aged(self.bench)), &step.awaited);
            let again =
                self.bench.run(Plan { start, awaited, ..Plan::new("looking at it from scratch", &tried.recipe) })?;
            if again.has_passed() {
                // The new fault comes only from objects that were compiled without the remedy.
                let refresh = self.confirmer.controls.rebuild(self.bench)?;
                tried = self.refreshed(next, before, tried, &refresh)?;
            } else {
                from_scratch = Some(again);
            }
        }
        if tried.verdict == Verdict::Passed {
            self.passing_time = tried.attempt.time;
            match self.confirmer.confirm(self.bench, &tried.recipe, &tried.attempt)? {
                Proof::Holds => {}
                Proof::HoldsIncrementally => self.results.incremental.push(tried.recipe.identity()),
                Proof::FailsFromScratch(attempt) => {
                    let verdict = before.judge(&step.faults, attempt.failure());
                    tried = Tried { verdict, attempt, ..tried };
                }
                Proof::OnlyNeeds(refresh) => {
                    self.results.solutions.push(Route { recipe: Recipe::default().with(&refresh), ..Route::default() });
                    tried.verdict = Verdict::Failed;
                }
                Proof::Chance => tried.verdict = Verdict::Failed,
            }
        }
        let Tried { recipe, attempt, verdict } = tried;
        let seconds = (began.elapsed().as_secs_f64() * 10.0).round() / 10.0;
        self.results.trials.push(Trial { summary: step.summary.clone(), result: verdict, kept: false, seconds });
        let (earlier, has_cured) = (Rc::new(next.from.route.recipe.clone()), verdict != Verdict::Unclear);
        let mut route = Route { recipe, ..next.from.route.clone() };
        route.steps.push(Taken { step: Rc::clone(step), earlier, trial, has_cured });
        self.note_obstacles(&attempt);
        match verdict {
            Verdict::Failed => return Ok(self.results.solutions.last().is_some_and(|found| found.steps.is_empty())),
            Verdict::Passed => {
                self.results.solutions.push(route);
                return self.prune(&attempt).map(|()| true);
            }
            Verdict::Advanced => self.frontier.put_off(&next.from),
            Verdict::Unclear => {}
        }
        let attempt = from_scratch.unwrap_or(attempt);
        let is_backwards = before.phase != Phase::Configure
            && attempt.failure().is_some_and(|after| after.phase == Phase::Configure && verdict == Verdict::Unclear);
        self.expand(Node { route, attempt }, is_backwards);
        Ok(false)
    }

    fn note_obstacles(&mut self, attempt: &Attempt) {
        let Some(failure) = attempt.failure() else { return };
        failure.client.iter().for_each(|client| self.bench.note(client_note(client)));
        for (line, said) in &attempt.run.failed_setup {
            self.bench.note(format!("In a trial, `{line}` failed: {said}"));
        }
    }

    fn expand(&mut self, node: Node, is_put_off: bool) {
        let node = Rc::new(node);
        self.results.reached(&node, self.options.allowed);
        let (route, Some(failure)) = (&node.route, node.attempt.failure()) else { return };
        let kind = (route.grade(self.options.allowed), route.recipe.patch.is_empty(), route.recipe.has_action());
        if !self.seen.insert(digest((&failure.faults, kind))) {
            return;
        }
        for step in step::steps(self.bench, &route.recipe, failure, self.options.allowed) {
            self.frontier.moves.push(Move { from: Rc::clone(&node), step: Rc::new(step), is_put_off });
        }
    }

    fn try_move(&mut self, next: &Move, before: &Failure, recipe: Recipe) -> Result<Tried, Stop> {
        let (step, route) = (&next.step, &next.from.route);
        let label = format!(
            "trial {} of at most {}: {}",
            self.results.trials.len() + 1,
            self.options.most_trials,
            step.summary
        );
        // A fault that comes again in another file will be in more, so let the build show them all.
        let keep_going = step.edits_sources && route.steps.last().is_some_and(|last| last.step.edits_sources);
        let mut plan = Plan { awaited: &step.awaited, keep_going, ..Plan::new(&label, &recipe) };
        if self.is_worth_rehearsing(next, before, &recipe) {
            let (parent, start) = (Some(&*next.from.attempt), Some(Start::Without(step.stale_in_trial.clone())));
            let attempt =
                self.bench.run(Plan { parent, start, first_step: first_step(before, step), ..plan.clone() })?;
            if !attempt.has_passed() {
                return Ok(Tried { verdict: before.judge(&step.faults, attempt.failure()), attempt, recipe });
            }
            plan.label = "running it from your own state";
        }
        let attempt = self.bench.run(plan)?;
        let tried = Tried { verdict: before.judge(&step.faults, attempt.failure()), attempt, recipe };
        self.past_leftovers(next, before, tried)
    }

    /// Whether to go on from the failed attempt's files first. Only an edit that the build will notice can be.
    fn is_worth_rehearsing(&self, next: &Move, before: &Failure, recipe: &Recipe) -> bool {
        let is_noticed = before.phase == Phase::Compile || before.phase == Phase::Link && before.configured().is_some();
        let is_large = before.layout.as_ref().is_some_and(|it| it.ninja.is_some() && it.objects > MANY_OBJECTS);
        // The first remedy is usually right, and would have to be run from the user's state anyway.
        let is_slow = next.from.attempt.time > SLOW && !self.results.trials.is_empty();
        let edits_template = recipe.patch.0.iter().any(|file| file.path.extension().is_some_and(|end| end == "in"));
        next.step.is_edit_only()
            && is_noticed
            && (is_large || is_slow)
            && !edits_template
            && leftovers::reread(self.bench, before, recipe).is_none()
    }

    /// Tries again where a cached result or an old object may have hidden the remedy.
    fn past_leftovers(&mut self, next: &Move, before: &Failure, mut tried: Tried) -> Result<Tried, Stop> {
        let is_stuck = |tried: &Tried| {
            let is_back =
                |after: &Failure| next.from.route.steps.iter().any(|it| !it.step.faults.is_disjoint(&after.faults));
            let is_in_vain = tried.verdict == Verdict::Failed
                || tried.verdict == Verdict::Unclear && tried.attempt.failure().is_some_and(is_back);
            is_in_vain && !tried.attempt.run.ran_configure
        };
        if is_stuck(&tried)
            && let Some(refresh) = leftovers::reread(self.bench, before, &tried.recipe)
        {
            tried = self.refreshed(next, before, tried, &refresh)?;
        }
        let is_by_variables = !tried.recipe.variables.is_empty() && tried.recipe.command.is_none();
        if is_stuck(&tried)
            && is_by_variables
            && let Some(refresh) = leftovers::unconfigure(self.bench, before)
        {
            let control = self.confirmer.controls.refreshed(self.bench, &refresh)?;
            // Otherwise the folder holds choices that the command would not make again.
            if control.failure().is_some_and(|it| self.results.began_like(it)) {
                tried = self.refreshed(next, before, tried, &refresh)?;
            }
        }
        if matches!(tried.verdict, Verdict::Failed | Verdict::Unclear)
            && leftovers::may_hide(self.bench, &tried.attempt)
        {
            let refresh = self.confirmer.controls.rebuild(self.bench)?;
            tried = self.refreshed(next, before, tried, &refresh)?;
        }
        Ok(tried)
    }

    fn refreshed(&mut self, next: &Move, before: &Failure, tried: Tried, refresh: &Refresh) -> Result<Tried, Stop> {
        let recipe = tried.recipe.with(refresh);
        if recipe.refresh == tried.recipe.refresh {
            return Ok(tried);
        }
        let plan = Plan { awaited: &next.step.awaited, ..Plan::new("trying it again without old results", &recipe) };
        let attempt = self.bench.run(plan)?;
        Ok(Tried { verdict: before.judge(&next.step.faults, attempt.failure()), attempt, recipe })
    }

    /// Drops from the latest solution the steps that a later one made needless, and the lines that failed.
    fn prune(&mut self, passed: &Attempt) -> Result<(), Stop> {
        let Some(mut route) = self.results.solutions.last().cloned() else { return Ok(()) };
        if !passed.run.failed_setup.is_empty() {
            let mut recipe = route.recipe.clone();
            for lines in [&mut recipe.setup, &mut recipe.installs, &mut recipe.refresh.lines] {
                lines.retain(|line| passed.run.failed_setup.iter().all(|(failed, _)| failed != line));
            }
            self.keep_if_it_holds(&mut route, recipe, None)?;
        }
        for index in (0..route.steps.len().saturating_sub(1)).rev() {
            let taken = &route.steps[index];
            // A source edit cures only its own error, so it makes no cure needless.
            let may_be_needless = !taken.has_cured || route.steps[index + 1..].iter().any(|it| !it.step.edits_sources);
            let rest = route.recipe.without(&taken.step, &taken.earlier, &self.bench.task);
            if let Some(rest) = rest.filter(|_| may_be_needless && !taken.step.is_choice) {
                self.keep_if_it_holds(&mut route, rest, Some(index))?;
            }
        }
        Ok(())
    }

    fn keep_if_it_holds(&mut self, route: &mut Route, recipe: Recipe, dropped: Option<usize>) -> Result<(), Stop> {
        let attempt = self.bench.run(Plan::new("checking that every step is needed", &recipe))?;
        if !attempt.has_passed() {
            return Ok(());
        }
        match self.confirmer.confirm(self.bench, &recipe, &attempt)? {
            Proof::Holds => {}
            Proof::HoldsIncrementally => self.results.incremental.push(recipe.identity()),
            _ => return Ok(()),
        }
        route.recipe = recipe;
        if let Some(needless) = dropped.map(|index| route.steps.remove(index)).filter(|taken| taken.has_cured) {
            route.cured_in_passing.extend(needless.step.findings.iter().cloned());
        }
        self.results.solutions.pop();
        self.results.solutions.push(route.clone());
        Ok(())
    }
}

/// Ninja can be asked for the outputs that failed, before it builds all that an edit affects.
fn first_step(failure: &Failure, step: &Step) -> Option<FirstStep> {
    let layout = failure.layout.as_ref().filter(|_| !step.awaited.is_empty() && !step.faults.is_empty())?;
    let outputs = step.awaited.iter().map(|output| relative(output, &layout.build).into_os_string());
    let start: [OsString; 4] = [layout.ninja.as_ref()?.into(), "-C".into(), layout.build.clone().into(), "--".into()];
    Some(FirstStep { command: start.into_iter().chain(outputs).collect(), faults: step.faults.clone() })
}
