//! The commands and their help.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    causes, check, completions, doctor, explain, fix, inspect, manual, mcp, pack, provides, run, triage,
};

/// Names the root cause of a failed native or GPU build, and its fix.
#[derive(Parser)]
#[command(name = "buildwhy", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 nothing failed, 1 findings, 2 buildwhy could not do its job.")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    explain: explain::Args,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Explain a log or a pack (the default)
    Explain(explain::Args),
    /// Run a build or program, and explain it if it fails
    Run(run::Args),
    /// Find a command or patch that makes a build pass, without touching its tree
    Fix(fix::Args),
    /// Predict failures in a configured tree, before compiling
    Check(check::Args),
    /// Say who supplies a symbol, header or library
    Provides(provides::Args),
    /// Say whether a binary will load, and which GPUs it has code for
    Inspect(inspect::Args),
    /// Check this machine's ROCm, CUDA and OpenCL set-up
    Doctor(doctor::Args),
    /// Record a failure and its evidence, to be explained elsewhere
    Pack(pack::Args),
    /// Group many logs by root cause
    Triage(triage::Args),
    /// List the causes, or explain one
    Causes(causes::Args),
    /// Serve the commands to a coding agent, over standard input and output
    Mcp(mcp::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the man page
    Manual(manual::Args),
}

pub fn parse() -> Cli {
    Cli::parse_from(with_command_first(std::env::args_os().collect()))
}

/// Options may stand before the command, where clap would take the command for a log.
fn with_command_first(mut words: Vec<OsString>) -> Vec<OsString> {
    let starts_with_option = words.get(1).is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"));
    if !starts_with_option {
        return words;
    }
    let root = Cli::command();
    let takes_value = |word: &str| {
        let is_spelt_so = |option: &&clap::Arg| match word.strip_prefix("--") {
            Some(long) => option.get_long() == Some(long),
            None => option.get_short().is_some_and(|short| word.len() == 2 && word.ends_with(short)),
        };
        root.get_arguments().find(is_spelt_so).is_some_and(|option| option.get_action().takes_values())
    };
    let mut at = 1;
    while let Some(word) = words.get(at).and_then(|word| word.to_str()).filter(|word| *word != "--") {
        if !word.starts_with('-') {
            // A log may have a command's name.
            if root.find_subcommand(word).is_some() && !Path::new(word).is_file() {
                words[1..=at].rotate_right(1);
            }
            break;
        }
        at += 1 + usize::from(takes_value(word));
    }
    words
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command.unwrap_or(Command::Explain(self.explain)) {
            Command::Explain(args) => explain::run(args, Self::command),
            Command::Run(args) => run::run(args),
            Command::Fix(args) => fix::run(args),
            Command::Check(args) => check::run(args),
            Command::Provides(args) => provides::run(args),
            Command::Inspect(args) => inspect::run(args),
            Command::Doctor(args) => doctor::run(args),
            Command::Pack(args) => pack::run(args),
            Command::Triage(args) => triage::run(args),
            Command::Causes(args) => causes::run(args),
            Command::Mcp(args) => mcp::run(args),
            Command::Completions(args) => completions::run(args, Self::command()),
            Command::Manual(args) => manual::run(args, Self::command()),
        }
    }
}
