//! A pack's zip file. Nothing is extracted to disk.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek, Write};

use anyhow::{Context, ensure};
use buildwhy_model::{Fact, Finding};
use buildwhy_project::world::Recording;
use buildwhy_report::json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// First in the zip, so that even a truncated pack is known for one.
const MANIFEST: &str = "buildwhy-pack.json";
const LOG: &str = "build.log";
const ANSWERS: &str = "answers.json";
const REPORT: &str = "report.json";
const MAX_MEMBER_MIB: u64 = 16;
/// Where a zip's first header holds its file's name.
const FIRST_NAME_AT: usize = 30;
pub const MAX_LINES_LEFT_OUT: u64 = 100_000_000;

/// Goes up only when an older buildwhy would misread a pack.
pub const VERSION: u64 = 1;

pub struct Pack {
    pub manifest: Manifest,
    pub log: String,
    pub answers: Recording,
    /// The report as it was written. A newer buildwhy's may name causes that this one lacks.
    pub report: serde_json::Value,
}

/// The parts of the stored report. Each is read alone, so that one from a newer release spoils no other.
impl Pack {
    /// A finding that this release cannot read is given as it stands.
    pub fn findings(&self) -> Vec<Result<Finding, &serde_json::Value>> {
        self.items("findings").map(|item| Finding::deserialize(item).map_err(|_| item)).collect()
    }

    pub fn facts(&self) -> Vec<Fact> {
        self.items("environment").filter_map(|fact| Fact::deserialize(fact).ok()).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        self.items("notes").filter_map(|note| Some(note.as_str()?.to_owned())).collect()
    }

    fn items(&self, field: &str) -> impl Iterator<Item = &serde_json::Value> {
        self.report[field].as_array().into_iter().flatten()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: u64,
    /// The release that wrote it.
    pub buildwhy: String,
    /// Empty for a saved log.
    pub command: Vec<String>,
    pub command_failed: bool,
    pub environment: BTreeMap<String, String>,
    pub gaps: Vec<Gap>,
    /// Whether the log and the answers gave the report again when the pack was written.
    pub replays: bool,
}

/// A line of the stored log that stands for several.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Gap {
    /// Counted from 1.
    pub line: u64,
    pub left_out: u64,
}

/// A file that was written into a pack.
pub struct Member {
    pub name: &'static str,
    pub size: usize,
    pub holds: &'static str,
}

pub fn write(pack: &Pack) -> anyhow::Result<(Vec<u8>, Vec<Member>)> {
    let files = [
        (MANIFEST, &json::render(&pack.manifest)?, "the format's version, the command and its build variables"),
        (LOG, &pack.log, if pack.manifest.gaps.is_empty() { "the log" } else { "the parts of the log that matter" }),
        (ANSWERS, &json::render(&pack.answers)?, "what the diagnosis learnt from this machine's files"),
        (REPORT, &json::render(&pack.report)?, "the findings"),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text, _) in files {
        ensure!(text.len() as u64 <= MAX_MEMBER_MIB << 20, "{name} would pass {MAX_MEMBER_MIB} MiB; try --log-only");
        zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated))?;
        zip.write_all(text.as_bytes())?;
    }
    Ok((zip.finish()?.into_inner(), files.map(|(name, text, holds)| Member { name, size: text.len(), holds }).into()))
}

/// `None` for a zip that is no pack.
pub fn read(bytes: &[u8]) -> anyhow::Result<Option<Pack>> {
    const DAMAGED: &str = "the pack is damaged";
    let mut zip = match ZipArchive::new(Cursor::new(bytes)) {
        Ok(zip) if zip.index_for_name(MANIFEST).is_some() => zip,
        Err(error) if bytes.get(FIRST_NAME_AT..).is_some_and(|name| name.starts_with(MANIFEST.as_bytes())) => {
            return Err(error).context("the pack is cut short or damaged");
        }
        _ => return Ok(None),
    };
    let manifest: serde_json::Value = parse(&mut zip, MANIFEST).context(DAMAGED)?;
    let (version, writer) = (manifest["version"].as_u64().unwrap_or(0), manifest["buildwhy"].as_str().unwrap_or("?"));
    ensure!(
        version <= VERSION,
        "the pack has format {version}, from buildwhy {writer}, and this buildwhy reads format {VERSION}: \
         use a newer one"
    );
    let rest = || {
        let manifest: Manifest = serde_json::from_value(manifest).context(MANIFEST)?;
        check_gaps(&manifest.gaps)?;
        let log = String::from_utf8_lossy(&member(&mut zip, LOG)?).into_owned();
        anyhow::Ok(Pack { manifest, log, answers: parse(&mut zip, ANSWERS)?, report: parse(&mut zip, REPORT)? })
    };
    rest().context(DAMAGED).map(Some)
}

fn check_gaps(gaps: &[Gap]) -> anyhow::Result<()> {
    let total = gaps.iter().fold(0, |total: u64, gap| total.saturating_add(gap.left_out));
    ensure!(total <= MAX_LINES_LEFT_OUT, "its log leaves out more than {MAX_LINES_LEFT_OUT} lines");
    Ok(())
}

fn parse<T: DeserializeOwned>(zip: &mut ZipArchive<impl Read + Seek>, name: &'static str) -> anyhow::Result<T> {
    serde_json::from_slice(&member(zip, name)?).context(name)
}

fn member(zip: &mut ZipArchive<impl Read + Seek>, name: &'static str) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), MAX_MEMBER_MIB << 20);
    zip.by_name(name).context(name)?.take(limit + 1).read_to_end(&mut bytes).context(name)?;
    ensure!(bytes.len() as u64 <= limit, "{name} is larger than the limit of {MAX_MEMBER_MIB} MiB");
    Ok(bytes)
}
