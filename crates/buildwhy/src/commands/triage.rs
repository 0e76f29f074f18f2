//! `buildwhy triage`.

use std::path::PathBuf;
use std::process::ExitCode;

use buildwhy_engine::diagnosis::Diagnoser;
use buildwhy_engine::triage::{self, saved};
use buildwhy_report::triage::{Changes, html, markdown, terminal};

use crate::evidence::RuleArgs;
use crate::output::{Sink, refuse_an_input};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
}

#[derive(clap::Args)]
pub struct Args {
    /// Logs, plain or compressed; packs; saved JSON results; or folders of these
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show what is new, gone and changed since this saved JSON result
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// When to use colour; `auto` heeds NO_COLOR
    #[arg(long, value_enum, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    /// Show every group, with the evidence in each log
    #[arg(short, long)]
    verbose: bool,
    /// Changes nothing: triage never reads this machine's build trees
    #[arg(long, hide = true)]
    log_only: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let diagnoser = Diagnoser { rules: args.rules.load()?, ..Diagnoser::default() };
    let Args { output, color, verbose, .. } = args;
    // Saved results may be merged into one of themselves; a log would be lost.
    let logs = args.paths.iter().filter(|path| path.extension().is_none_or(|extension| extension != "json"));
    output.as_deref().map(|file| refuse_an_input(file, logs)).transpose()?;
    let baseline = args.baseline.as_deref().map(saved::read_baseline).transpose()?;
    let own_files: Vec<_> = output.iter().chain(&args.baseline).map(PathBuf::as_path).collect();
    let mut result = triage::run(&args.paths, &own_files, &diagnoser)?;
    result.changes = baseline.map(|baseline| Changes::between(&baseline, &result));
    let sink = Sink::Stdout.unless(output.as_deref());
    sink.write(&match args.format {
        Format::Text => terminal::render(&result, sink.screen(color), verbose),
        Format::Json => result.to_json()?,
        Format::Markdown => markdown::render(&result, verbose),
        Format::Html => html::render(&result)?,
    })?;
    Ok(ExitCode::SUCCESS)
}
