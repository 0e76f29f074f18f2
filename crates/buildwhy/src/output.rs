//! Where a report goes, and in which format.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::AutoStream;
use anyhow::Context;
use buildwhy_report::terminal::{self, Screen};
use buildwhy_report::{Folders, Page, Report, github, json, markdown, safe, sarif};
use clap::ColorChoice;
use same_file::Handle;
use serde::Serialize;

/// The width of text that goes to a file or pipe.
const USUAL_WIDTH: usize = 100;
const WIDTHS: std::ops::RangeInclusive<usize> = 40..=140;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Github,
}

#[derive(Clone, clap::Args)]
pub struct OutputArgs {
    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// When to use colour; `auto` heeds NO_COLOR
    #[arg(long, value_enum, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Show all the evidence
    #[arg(short, long)]
    pub verbose: bool,
}

// For the commands that print no findings.
#[derive(clap::Args)]
pub struct PlainOutputArgs {
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Changes nothing: this report has no colour
    #[arg(long, value_enum, value_name = "WHEN", hide = true)]
    color: Option<ColorChoice>,
}

impl PlainOutputArgs {
    pub fn sink(&self) -> Sink<'_> {
        Sink::Stdout.unless(self.output.as_deref())
    }
}

/// What a command adds to the findings: fields in JSON, and plain text around them elsewhere.
/// With such text, "No failure found." is left to the command. A diff in it is coloured.
pub struct Extra<T> {
    pub fields: T,
    pub above: String,
    pub below: String,
}

const NO_EXTRA: Extra<()> = Extra { fields: (), above: String::new(), below: String::new() };

#[derive(Clone, Copy)]
pub enum Sink<'a> {
    Stdout,
    Stderr,
    File(&'a Path),
}

impl OutputArgs {
    pub fn write(&self, report: &Report) -> anyhow::Result<()> {
        self.write_with(report, &NO_EXTRA)
    }

    pub fn write_with<T: Serialize>(&self, report: &Report, extra: &Extra<T>) -> anyhow::Result<()> {
        self.write_to(Sink::Stdout, report, extra)
    }

    /// For a command whose standard output belongs to a child. `-o` still wins.
    pub fn write_to_stderr(&self, report: &Report) -> anyhow::Result<()> {
        self.write_to(Sink::Stderr, report, &NO_EXTRA)
    }

    fn write_to<T: Serialize>(&self, usual: Sink, report: &Report, extra: &Extra<T>) -> anyhow::Result<()> {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            report: &'a Report,
            #[serde(flatten)]
            fields: &'a T,
        }
        let sink = usual.unless(self.output.as_deref());
        let page = Page { report, above: &extra.above, below: &extra.below, verbose: self.verbose };
        let text = match self.format {
            Format::Text => terminal::render(&page, sink.screen(self.color)),
            Format::Json => json::render(&Both { report, fields: &extra.fields })?,
            Format::Markdown => markdown::render(&page),
            Format::Sarif => {
                json::render(&sarif::document(report, &folders(), buildwhy_diagnose::causes::explanation))?
            }
            Format::Github => {
                add_to_step_summary(&markdown::render(&page))?;
                let text = terminal::render(&page, sink.screen(self.color));
                text + &github::annotations(report, &folders())
            }
        };
        sink.write(&text)
    }
}

impl<'a> Sink<'a> {
    /// This sink, unless `-o` names another.
    pub fn unless(self, output: Option<&'a Path>) -> Self {
        match output {
            Some(path) if path == Path::new("-") => Self::Stdout,
            Some(path) => Self::File(path),
            None => self,
        }
    }

    pub fn screen(self, choice: ColorChoice) -> Screen {
        let (size, detected) = match self {
            Self::Stdout => (terminal_size::terminal_size_of(io::stdout()), AutoStream::choice(&io::stdout())),
            Self::Stderr => (terminal_size::terminal_size_of(io::stderr()), AutoStream::choice(&io::stderr())),
            Self::File(_) => (None, anstream::ColorChoice::Never),
        };
        let asked = || std::env::var("COLUMNS").ok()?.parse().ok();
        let width = size.map(|(columns, _)| usize::from(columns.0)).or_else(asked).unwrap_or(USUAL_WIDTH);
        let color = match choice {
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            other => other == ColorChoice::Always,
        };
        Screen { width: width.clamp(*WIDTHS.start(), *WIDTHS.end()), color }
    }

    /// A reader that has gone away, as `head` does, is no error.
    pub fn write(self, text: &str) -> anyhow::Result<()> {
        let send = |stream: &mut dyn Write| stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
        let (result, name) = match self {
            Self::Stdout => (send(&mut AutoStream::always(io::stdout().lock())), "to standard output".into()),
            Self::Stderr => (send(&mut AutoStream::always(io::stderr().lock())), "to standard error".into()),
            Self::File(path) => (fs::write(path, text), path.display().to_string()),
        };
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.with_context(|| format!("cannot write {name}")),
        }
    }
}

/// Fails if writing `output` would destroy one of the inputs; `-` among them is standard input.
pub fn refuse_an_input(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> anyhow::Result<()> {
    // Opening a FIFO to compare it would block.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(target) = handle(output) else { return Ok(()) };
    let of_input = |input: &Path| if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) };
    let is_input = inputs.into_iter().any(|input| of_input(input.as_ref()).as_ref() == Some(&target));
    anyhow::ensure!(!is_input, "-o {} would overwrite an input: it is the log itself", output.display());
    Ok(())
}

/// `print!`, without its panic on a closed pipe or a full disk.
pub fn print(text: &str) -> anyhow::Result<()> {
    Sink::Stdout.write(text)
}

pub fn status_of(report: &Report) -> ExitCode {
    ExitCode::from(u8::from(!report.findings.is_empty()))
}

pub fn complain(error: &anyhow::Error) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "buildwhy: {}", safe::inert(&safe::line(&format!("{error:#}"))));
}

fn folders() -> Folders {
    let current = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
    let workspace = std::env::var("GITHUB_WORKSPACE").ok().filter(|root| Path::new(&current).starts_with(root));
    Folders { root: workspace.unwrap_or_else(|| current.clone()), current, exists: |path| Path::new(path).is_file() }
}

fn add_to_step_summary(markdown: &str) -> anyhow::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "\n{markdown}"))
        .with_context(|| format!("cannot write the step summary {}", path.display()))
}
