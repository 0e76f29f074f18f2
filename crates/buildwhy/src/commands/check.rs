//! `buildwhy check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use buildwhy_diagnose::check;
use buildwhy_engine::machine::Live;
use buildwhy_model::machine::Machine;
use buildwhy_model::words::counted;
use buildwhy_project::tree::Tree;
use buildwhy_project::world::Scene;
use buildwhy_report::Report;

use crate::output::{Extra, OutputArgs, status_of};

#[derive(clap::Args)]
pub struct Args {
    /// A folder that CMake (for Ninja or Make) or Meson has configured
    #[arg(value_name = "BUILD_DIR")]
    build_dir: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Checked {
    /// How many steps a default build has.
    steps: usize,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(!cfg!(windows), "check does not work on Windows yet");
    // This environment need not be the one that the tree was configured in.
    let machine = Live::of_this_process().for_saved_log().trusting_the_tree();
    let folder = args.build_dir.display();
    ensure!(machine.is_dir(&args.build_dir), "{folder} is not a folder");
    let tree = Tree::open(&machine, &args.build_dir).with_context(|| {
        format!("{folder} is not a build folder of CMake or Meson; name the one that you configured")
    })?;
    ensure!(
        !tree.jobs.is_empty(),
        "{folder} has no build steps that can be read: configuring did not finish, or its generator is neither Ninja \
         nor Make"
    );
    let scene = Scene::new(&machine, Some(&tree));
    let report = Report::new(check::failures(&scene), scene.notes());
    let steps = tree.jobs.iter().filter(|job| job.by_default).count();
    let outcome = if report.findings.is_empty() { ", and predicted no failure" } else { "" };
    let below = format!("Checked {}{outcome}.\n", counted(steps, "build step"));
    args.output.write_with(&report, &Extra { fields: Checked { steps }, above: String::new(), below })?;
    Ok(status_of(&report))
}
