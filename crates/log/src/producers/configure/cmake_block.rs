//! CMake's errors and warnings, which are blocks of re-wrapped text under a heading.

use super::cmake::{WORDINGS, broken};
use super::packages;
use crate::line::Line;
use crate::producers::unknown::is_paste;
use crate::producers::{Found, Outcome, Said, Verdict, compiler, known_wording};
use crate::window::Window;
use crate::{BuildFileProblem, Event, Finder, Location, Standing, path};

wordings!(static OWN: Event = [WORDINGS]);

const MAX_BLOCK_LINES: usize = 60;
const LINES_OF_AN_ERROR: usize = 20;
const ERROR_HEADINGS: &[&str] = &["CMake Error at ", "CMake Error in ", "CMake Error:", "CMake error :"];
/// These commands complain about their own arguments, not about a dependency.
const BUILT_IN: &[&str] = &[
    "(string)",
    "(list)",
    "(if)",
    "(elseif)",
    "(math)",
    "(set_",
    "(get_",
    "(target_",
    "(install)",
    "(add_",
    "(export)",
    "(foreach)",
];

pub fn read(line: &Line, window: &Window) -> Option<Said> {
    if line.has("variables were not used by the project") {
        Some(unused_options(line, window))
    } else if ERROR_HEADINGS.iter().any(|heading| line.shows(heading)) {
        Some(error(line, window))
    } else {
        line.starts_any(&["cmake warning", "cmake deprecation warning"]).then(|| warning(line, window))
    }
}

fn warning(heading: &Line, window: &Window) -> Said {
    let body = body(heading, window);
    let whole = heading.joined(&body);
    // In a paste that shows nothing else, the optional package was wanted.
    let wanted = is_paste(window).then(|| OWN.read(&whole, window)).flatten();
    match wanted {
        Some(event @ (Event::PackageNotFound { .. } | Event::VersionRejected { .. })) => Said::Event(Found {
            is_hint: true,
            further_lines: body.len(),
            quote: Some(whole.shown.clone()),
            ..event.into()
        }),
        _ => Said::Nothing { further_lines: if whole.has("were not used") { 0 } else { body.len() } },
    }
}

fn error(heading: &Line, window: &Window) -> Said {
    let body = body(heading, window);
    // What follows these words is another program's output, to be read line by line.
    let quoting = body.iter().position(|line| line.has_any(&["following output", "the output was", "output:"]));
    let own = &body[..quoting.map_or(body.len(), |at| at + 1)];
    let whole = heading.joined(own);
    // An error in a toolchain file ends project() before it has looked for these.
    let is_unsought = whole.has_any(&["cmake_make_program is not set", "not set, after enablelanguage"]);
    if is_unsought && window.raw_behind().take(LINES_OF_AN_ERROR).any(|raw| raw.has("CMake Error at")) {
        return Said::Nothing { further_lines: own.len() };
    }
    let opening = heading.after("cmake error:").or(heading.after("cmake error :")).or(heading.after("):"));
    let message = Line::of_text(opening.unwrap_or("").to_owned(), heading.number).joined(own).from(0);
    let at = heading.after("cmake error at ").and_then(compiler::location);
    let known = OWN.read(&whole, window).or_else(|| known_wording(&message, window));
    // Scripts that only pass on the failure of a command they ran.
    let passes_on = message.starts_any(&["error generating", "command failed", "build step for", "cmake step for"]);
    let further_lines = if known.is_some() { own.len() } else { 0 };
    let found = match known {
        Some(event) => in_installed_config(&event, at.as_ref()).unwrap_or(event).into(),
        None if passes_on => {
            return Said::Verdict(Verdict {
                outcome: Outcome::StepFailed,
                target: None,
                gpu_target: None,
                status: None,
            });
        }
        None if heading.has_any(BUILT_IN) => wrong_arguments(message).into(),
        None => super::read_own_words(&message, window, at.as_ref().and_then(|at| sought_by(&at.file, &message))),
    };
    let related = if heading.has("set to notfound") { unset_variables(own) } else { found.related };
    Said::Event(Found { at, related, is_decisive: true, quote: Some(whole.shown.clone()), further_lines, ..found })
}

/// Each has a line of its own, above those of the targets that use it.
fn unset_variables(body: &[Line]) -> Vec<String> {
    let names = body.iter().map(|line| line.text.trim_end_matches(" (ADVANCED)"));
    names.filter(|name| name.contains('_') && !name.contains([' ', '/'])).map(str::to_owned).collect()
}

fn wrong_arguments(message: Line) -> Event {
    match message.has_any(&["number of arguments", "needs at least", "requires at least", "given arguments"]) {
        true => Event::BuildFileRefused(BuildFileProblem::EmptyArgument),
        false => Event::Other { message: message.text.clone() },
    }
}

/// A file that an installed package's config includes is that package's to supply.
fn in_installed_config(event: &Event, at: Option<&Location>) -> Option<Event> {
    let config = &at?.file;
    // Several packages may share a target's namespace; each has its own folder.
    if let Event::PackageConfigBroken { file, .. } = event {
        let folder = path::parent(config);
        return (path::file_name(path::parent(folder)) == "cmake").then(|| broken(path::file_name(folder), file));
    }
    let Event::SourceNotFound { path: file, .. } = event else { return None };
    let is_installed = ["/lib", "/share/"].iter().any(|folder| config.contains(folder));
    let package = ["Config.cmake", "-config.cmake"].iter().find_map(|end| path::file_name(config).strip_suffix(end))?;
    is_installed.then(|| broken(package, file))
}

/// A Find module that gives up has not found its package, or the one that its message begins with.
fn sought_by(file: &str, message: &Line) -> Option<Event> {
    let own = path::file_name(file).strip_prefix("Find")?.strip_suffix(".cmake")?;
    let named = message.words().nth(1).map(crate::line::bare).filter(|_| message.starts("package "));
    let is_name = |word: &&str| word.contains(['_', '-']) || buildwhy_knowledge::library_for_package(word).is_some();
    let package = named.filter(is_name).unwrap_or(own);
    // It has found something, and refuses it.
    if message.has_any(&["-bit", "mismatch", "too old"]) {
        return None;
    }
    // Some projects keep all their searches in one such file.
    (!package.starts_with("Package") && package != "Dependencies").then(|| packages::missing(package, Finder::CMake))
}

/// Pastes lose indentation and blank lines, so a block's end is told by several signs.
fn body(heading: &Line, window: &Window) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for line in window.ahead(MAX_BLOCK_LINES) {
        let is_indented = lines.iter().find(|line| !line.is_blank()).is_some_and(|first| first.indent > heading.indent);
        let is_one_liner =
            !heading.text.trim_end_matches('*').ends_with(':') && !heading.has_any(&["notfound", "generator"]);
        let has_left = !line.is_blank() && line.indent <= heading.indent && (is_indented || is_one_liner);
        let is_gap = line.is_blank() && lines.len() > 1 && lines.last().is_some_and(Line::is_blank);
        if has_left
            || is_gap
            || line.starts_any(&["call stack", "-- ", "cmake error", "cmake warning", "make", "ninja:"])
            || line.after_progress().is_some()
        {
            break;
        }
        lines.push(line);
    }
    lines
}

fn unused_options(line: &Line, window: &Window) -> Said {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let listed = window
        .ahead(MAX_BLOCK_LINES)
        .skip_while(Line::is_blank)
        .take_while(|line| is_name(&line.text))
        .map(|line| line.text.clone());
    let names: Vec<String> =
        line.after("project:").filter(|name| is_name(name)).map(str::to_owned).into_iter().chain(listed).collect();
    let quote = Some(format!("{} {}", line.shown, names.join(", ")));
    Said::Event(Found { standing: Standing::Warning, quote, ..Event::OptionUnused { names }.into() })
}
