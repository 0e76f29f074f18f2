//! `buildwhy doctor`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use buildwhy_diagnose::Checkup;
use buildwhy_engine::machine::Live;
use buildwhy_engine::machine::rooted::Rooted;
use buildwhy_evidence::host::{Host, maker};
use buildwhy_evidence::load::Places;
use buildwhy_model::Installer;
use buildwhy_model::machine::Machine;
use buildwhy_project::world::{Scene, World};
use buildwhy_report::{Report, safe};
use serde::Serialize;

use crate::output::{Extra, OutputArgs, status_of};

#[derive(clap::Args)]
pub struct Args {
    /// Examine this image or container root in place of the machine
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

/// What `doctor` adds to the JSON report.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fields {
    gpus: Vec<GpuFacts>,
    installs: Vec<InstallFacts>,
    /// The lines of the text report. Their wording may change.
    survey: Vec<SurveyLine>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct GpuFacts {
    /// `AMD` or `NVIDIA`.
    vendor: &'static str,
    target: Option<String>,
    product: Option<String>,
    integrated: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct InstallFacts {
    /// `ROCm` or `CUDA`.
    toolkit: &'static str,
    version: Option<String>,
    path: PathBuf,
    kind: Installer,
    default: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SurveyLine {
    topic: &'static str,
    text: String,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let machine: Box<dyn Machine> = match args.root {
        Some(root) => {
            ensure!(root.is_dir(), "{} is not a folder", root.display());
            Box::new(Rooted::new(root))
        }
        None => {
            let is_known = cfg!(any(target_os = "linux", windows));
            ensure!(is_known, "doctor examines Linux and Windows machines; give --root for a Linux image");
            Box::new(Live::of_this_process())
        }
    };
    let (scene, host) = (Scene::new(&*machine, None), Host::read(&*machine));
    let mut checkup = Checkup::of(&host, &Places::new(&scene), false);
    let mut environment = host.system.environment();
    buildwhy_evidence::host::facts(&scene, &[]).facts.into_iter().for_each(|fact| environment.learn(fact));
    buildwhy_diagnose::resolve(&mut checkup.findings, &environment, &World::Live(&scene));
    let extra = Extra { fields: fields(&host, &checkup), above: screen(&checkup), below: String::new() };
    let report = Report { environment: environment.facts, ..Report::new(checkup.findings, scene.notes()) };
    args.output.write_with(&report, &extra)?;
    Ok(status_of(&report))
}

fn fields(host: &Host, checkup: &Checkup) -> Fields {
    let gpus = host.gpus.iter().map(|gpu| GpuFacts {
        vendor: maker(gpu.vendor),
        target: gpu.target.as_ref().map(ToString::to_string),
        product: gpu.product.clone(),
        integrated: gpu.integrated,
    });
    let installs = checkup.installs.iter().map(|install| InstallFacts {
        toolkit: install.toolkit(),
        version: install.version.as_ref().map(ToString::to_string),
        path: install.root.clone(),
        kind: install.installer,
        default: install.is_default,
    });
    let survey = checkup.lines.iter().map(|(topic, text)| SurveyLine { topic, text: text.clone() });
    Fields { gpus: gpus.collect(), installs: installs.collect(), survey: survey.collect() }
}

fn screen(checkup: &Checkup) -> String {
    let (mut text, mut previous) = (String::new(), "");
    for (topic, line) in &checkup.lines {
        let label = if std::mem::replace(&mut previous, topic) == *topic { "" } else { topic };
        text += &format!("{label:9} {}\n", safe::line(line));
    }
    if checkup.findings.is_empty() { text + "\nNo fault found.\n" } else { text }
}
