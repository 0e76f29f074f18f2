//! `buildwhy provides`.

mod query;
mod records;
mod search;
mod tables;

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use buildwhy_engine::machine::Live;
use buildwhy_evidence::packages::System;
use buildwhy_model::machine::Machine;
use buildwhy_project::world::{Scene, World};
use buildwhy_report::{json, safe};
use serde::Serialize;

use self::query::Query;
use crate::output::PlainOutputArgs;

const LONGEST_NAME: usize = 4096;
const USUALLY_SHOWN: usize = 6;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// A symbol (mangled or not), header, library (`-lz`, `libz.so.1`, `zlib`), program, or .pc, .cmake or .bc file
    #[arg(allow_hyphen_values = true)]
    name: String,
    /// Search this install prefix or folder too, and first; may be repeated
    #[arg(long, value_name = "DIR")]
    prefix: Vec<PathBuf>,
    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    output: PlainOutputArgs,
    /// Show every provider, and its package on every distribution
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Provision {
    schema: u32,
    /// The likeliest first.
    providers: Vec<Provider>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Provider {
    /// Null when it is not on this machine.
    path: Option<String>,
    /// The library's name in the tables.
    library: Option<&'static str>,
    /// The definition that matched, readable.
    symbol: Option<String>,
    /// What the compiler or linker needs in order to use it.
    flags: Vec<String>,
    /// Only the file that programs load is here, and not the one that `-l` finds.
    runtime_only: bool,
    cmake_package: Option<&'static str>,
    cmake_target: Option<&'static str>,
    pkg_config: Option<&'static str>,
    /// The package for this machine's distribution.
    package: Option<String>,
    /// Where that package would put the file, by the package manager's index.
    package_path: Option<String>,
    packages: std::collections::BTreeMap<&'static str, &'static str>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (name, machine) = (args.name.trim(), Live::of_this_process());
    ensure!(!name.is_empty(), "give the name of a symbol, header, library or program");
    ensure!(name.len() <= LONGEST_NAME, "the name is longer than {LONGEST_NAME} bytes");
    ensure!(
        !name.starts_with('-') || name.starts_with("-l"),
        "{} is neither an option nor a -l flag",
        safe::line(name)
    );
    let prefixes: Vec<_> =
        args.prefix.iter().map(|prefix| buildwhy_project::tree::resolve(&machine.current_dir(), prefix)).collect();
    for prefix in &prefixes {
        ensure!(machine.is_dir(prefix), "{} is not a folder", prefix.display());
    }
    let folders = search::Folders::new(&machine, &prefixes);
    let (readings, manager) = (Query::readings(name), System::read(&machine).manager);
    let answer = |(position, query)| {
        let providers = tables::describe(manager.as_ref(), query, search::find(&machine, &folders, query));
        (!providers.is_empty()).then(|| (&readings[position..=position], providers))
    };
    let (readings, mut providers) = readings.iter().enumerate().find_map(answer).unwrap_or((&readings, Vec::new()));
    if let Some(manager) = &manager {
        let scene = Scene::new(&machine, None);
        records::Records { world: &World::Live(&scene), manager }.complete(readings, &mut providers);
    }
    let status = ExitCode::from(u8::from(providers.is_empty()));
    args.output.sink().write(&match args.format {
        Format::Text => render(name, &providers, args.verbose),
        Format::Json => json::render(&Provision { schema: 1, providers })?,
    })?;
    Ok(status)
}

fn render(name: &str, providers: &[Provider], verbose: bool) -> String {
    if providers.is_empty() {
        return format!(
            "Nothing on this machine, in its package index or in the tables supplies {}. \
             --prefix DIR searches further.\n",
            safe::line(name)
        );
    }
    let shown = if verbose { providers.len() } else { USUALLY_SHOWN };
    let mut text = String::new();
    let mut told = Vec::new();
    for provider in providers.iter().take(shown) {
        let title = match (&provider.path, provider.library) {
            (Some(path), _) if provider.runtime_only => {
                format!("{path} (for running only; linking needs the development package)")
            }
            (Some(path), _) => path.clone(),
            (None, library) => {
                format!("{} (not found on this machine)", library.or(provider.package_path.as_deref()).unwrap_or(name))
            }
        };
        let mut rows = vec![
            ("defines", provider.symbol.clone().filter(|symbol| symbol != name)),
            ("flags", Some(provider.flags.join(" ")).filter(|flags| !flags.is_empty())),
        ];
        // What the tables say stands under the first file of each library.
        let known = (provider.library, provider.cmake_target, &provider.package);
        if !told.contains(&known) {
            told.push(known);
            let find = provider.cmake_package.map(|package| format!("find_package({package})"));
            let cmake: Vec<_> = find.into_iter().chain(provider.cmake_target.map(str::to_owned)).collect();
            let everywhere: Vec<_> =
                provider.packages.iter().map(|(distro, package)| format!("{package} ({distro})")).collect();
            let package = provider.package.clone().filter(|_| !verbose || everywhere.is_empty());
            let package = package.unwrap_or_else(|| everywhere.join(", "));
            rows.extend([
                ("CMake", Some(cmake.join(", "))),
                ("pkg-config", provider.pkg_config.map(str::to_owned)),
                ("package", Some(package)),
            ]);
        }
        let _ = writeln!(text, "{}", safe::line(&title));
        for (label, value) in
            rows.iter().filter_map(|(label, value)| Some((label, value.as_ref().filter(|value| !value.is_empty())?)))
        {
            let _ = writeln!(text, "  {label:<11} {}", safe::line(value));
        }
    }
    if providers.len() > shown {
        let _ = writeln!(text, "and {} more; -v shows all", providers.len() - shown);
    }
    text
}
