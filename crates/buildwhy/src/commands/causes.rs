//! `buildwhy causes`, and the reference page that has the same text.

use std::process::ExitCode;

use anyhow::anyhow;
use buildwhy_model::{CauseId, Stage};
use buildwhy_report::{SCHEMA, json, terminal};
use serde::Serialize;

use crate::output::PlainOutputArgs;

const LONGEST_ID: usize = 64;
const PAGE_INTRODUCTION: &str = "# Causes\n\nEvery finding has one of these ids. \
    They are stable, so scripts may rely on them. `buildwhy causes ID` prints the same text, and \
    `buildwhy causes --format markdown` writes this page.\n";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

#[derive(clap::Args)]
pub struct Args {
    /// The cause to explain, such as `non-pic-object`
    id: Option<String>,
    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    output: PlainOutputArgs,
    /// Changes nothing: this report leaves nothing out
    #[arg(short, long, hide = true)]
    verbose: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Catalogue {
    schema: u32,
    causes: Vec<Described>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Described {
    id: CauseId,
    #[cfg_attr(test, schemars(with = "String"))]
    stage: Stage,
    title: &'static str,
    explanation: &'static str,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let chosen = args.id.as_deref().map(find).transpose()?;
    let sink = args.output.sink();
    let text = match (args.format, chosen) {
        (Format::Text, None) => list(),
        (Format::Text, Some(id)) => {
            let lines =
                terminal::wrap(buildwhy_diagnose::causes::explanation(id), sink.screen(clap::ColorChoice::Never).width);
            format!("{id}: {}\n\n{}\n", id.title(), lines.join("\n"))
        }
        (Format::Markdown, None) => page(),
        (Format::Markdown, Some(id)) => section(id),
        (Format::Json, _) => {
            let describe = |&id: &CauseId| Described {
                id,
                stage: id.stage(),
                title: id.title(),
                explanation: buildwhy_diagnose::causes::explanation(id),
            };
            let ids = if chosen.is_some() { chosen.as_slice() } else { CauseId::ALL };
            json::render(&Catalogue { schema: SCHEMA, causes: ids.iter().map(describe).collect() })?
        }
    };
    sink.write(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn find(typed: &str) -> anyhow::Result<CauseId> {
    let typed: String = typed.chars().take(LONGEST_ID).collect();
    let id = typed.to_ascii_lowercase().replace('_', "-");
    id.parse().map_err(|_| {
        let holds_it = |known: &CauseId| id.len() > 2 && known.as_str().contains(&id);
        let distance = |known: &CauseId| strsim::osa_distance(known.as_str(), &id);
        let nearest = CauseId::ALL
            .iter()
            .copied()
            .filter(|known| holds_it(known) || distance(known) <= id.len() / 3)
            .min_by_key(distance);
        match nearest {
            Some(nearest) => anyhow!("there is no cause `{typed}`; did you mean `{nearest}`?"),
            None => anyhow!("there is no cause `{typed}`; `buildwhy causes` lists them"),
        }
    })
}

fn stages() -> impl Iterator<Item = (&'static str, &'static [CauseId])> {
    CauseId::ALL.chunk_by(|a, b| a.stage() == b.stage()).map(|ids| (ids[0].stage().heading(), ids))
}

fn list() -> String {
    let width = CauseId::ALL.iter().map(|id| id.as_str().len()).max().unwrap_or(0);
    let row = |id: &CauseId| format!("  {id:width$}  {}\n", id.title());
    let groups: String =
        stages().map(|(heading, ids)| format!("{heading}\n{}\n", ids.iter().map(row).collect::<String>())).collect();
    groups + "`buildwhy causes ID` explains one.\n"
}

fn page() -> String {
    let group = |(heading, ids): (&str, &[CauseId])| {
        format!("\n## {heading}\n\n{}", ids.iter().copied().map(section).collect::<Vec<_>>().join("\n"))
    };
    PAGE_INTRODUCTION.to_owned() + &stages().map(group).collect::<String>()
}

fn section(id: CauseId) -> String {
    let (first, rest) = id.title().split_at(1);
    let explanation = buildwhy_diagnose::causes::explanation(id).replace('<', r"\<").replace('*', r"\*");
    format!("### {id}\n\n**{}{rest}.** {explanation}\n", first.to_uppercase())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_page_is_current() {
        let committed = include_str!("../../../../docs/causes.md").replace("\r\n", "\n");
        assert!(committed == super::page(), "run `cargo run -- causes --format markdown -o docs/causes.md`");
    }
}
