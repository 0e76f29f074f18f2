//! Searches for what makes a failing command pass, by trying remedies in a private view of the machine.
//!
//! Each attempt is a process of its own, which enters the view, edits, builds and diagnoses there.
//! This process never enters a view, so what it reads is always the user's own state.

mod asked;
mod attempt;
mod bench;
mod conclusion;
mod confirm;
mod corrections;
mod failure;
mod folders;
mod frontier;
mod leads;
mod leftovers;
mod mentions;
mod message;
mod origin;
mod patch;
mod progress;
mod recipe;
mod scratch;
mod search;
mod setup;
mod start;
mod step;
mod survey;
mod task;
mod untried;
mod view;

pub use attempt::{REQUEST_VARIABLE, serve};
pub use bench::Stop;
pub use conclusion::{Conclusion, Outcome, Solution, Way};
pub use failure::Verdict;
pub use folders::usual_command;
pub use message::PatchFormat;
pub use search::Trial;
pub use task::{Allowed, Options, Task};
pub use view::Method;

/// Changes nothing: only [`Way::apply`] does.
pub fn fix(task: Task, options: &Options) -> Result<Conclusion, Stop> {
    if cfg!(windows) {
        return Err(anyhow::anyhow!("`fix` does not work on Windows yet; `buildwhy run` explains the failure").into());
    }
    let mut bench = bench::Bench::new(task, options.most_time)?;
    let mut conclusion = match bench.reproduce() {
        Ok(first) => search::search(&mut bench, first, options)?,
        Err(Stop::Untried(reason)) => untried::untried(&bench, reason),
        Err(Stop::OutOfTime) => {
            untried::untried(&bench, "The command did not end in time; --max-time allows more.".into())
        }
        Err(other) => return Err(other),
    };
    conclusion.notes.extend(bench.into_notes());
    Ok(conclusion)
}
