//! CMake, Meson, autotools, pkg-config and the scripts around them.

pub mod cmake;
pub mod cmake_block;
pub mod compilers;
pub mod failed_check;
pub mod options;
pub mod packages;
pub mod requirements;
pub mod tools;
pub mod versions;

use super::{Found, compiler, known_wording, sentence};
use crate::line::{Line, first_quoted};
use crate::window::Window;
use crate::{BuildFileProblem, CompilerProblem, Event, Location, Standing};

/// A configure step's running commentary, in which "not found" and "failed" are routine.
pub fn is_status(line: &Line) -> bool {
    const ROUTINE: &[&str] = &[
        "--",
        "checking ",
        "run-time dependency",
        "build-time dependency",
        "dependency ",
        "program ",
        "has header",
        "library ",
        "compiler for",
        "did not find",
        "found cmake",
        "header '",
        "configure: warning",
        "requirement already",
    ];
    line.starts_any(ROUTINE) && !line.has_any(&["error:", "not loaded"])
}

/// All that is left of CMake's compiler test in a paste that stops before the error.
pub fn read_broken_compiler(line: &Line) -> Option<Found> {
    let (language, rest) = line.after("check for working ")?.split_once(" compiler: ")?;
    let compiler = rest.strip_suffix("- broken")?.trim_end_matches([' ', '-']);
    let event = cmake::compiler_problem(Some(language), Some(compiler), CompilerProblem::FailsTest);
    Some(Found { standing: Standing::Doubtful, ..event.into() })
}

/// In a paste that shows nothing else, Meson's remark on a dependency of another release is the error.
pub fn read_refused(line: &Line, window: &Window) -> Option<Found> {
    let (name, rest) = line.after("dependency ")?.split_once(" found: NO found ")?;
    let (found, wanted) = rest.split_once(" but need: ").filter(|_| super::unknown::is_paste(window))?;
    let event = versions::rejected(name, Some(found.to_owned()), first_quoted(wanted).map(str::to_owned));
    Some(Found { is_hint: true, standing: Standing::Doubtful, ..event.into() })
}

/// A Makefile's `$(error ...)`: `Makefile:16: *** text.  Stop.`
fn read_makefile_error(line: &Line, window: &Window) -> Option<Found> {
    let (place, text) = line.around(": *** ")?;
    let (file, number) = place.rsplit(' ').next()?.rsplit_once(':')?;
    // A program's logger gives a place in the same form.
    (!crate::path::is_source(file)).then_some(())?;
    let at = Location { file: file.to_owned(), line: Some(number.parse().ok()?) };
    let message = Line::of_text(text.trim_end_matches("Stop.").trim().to_owned(), line.number);
    let found = match unreadable_makefile(&message).or_else(|| known_wording(&message, window)) {
        // A kernel module's own checks are about the kernel's interfaces.
        _ if crate::path::is_of_kernel_module(&at.file) => versions::other_release("the Linux kernel").into(),
        Some(event) => event.into(),
        None if message.has("missing '") => Event::Other { message: message.text.clone() }.into(),
        None => read_own_words(&message, window, None),
    };
    Some(Found { at: Some(at), is_decisive: true, ..found })
}

fn unreadable_makefile(message: &Line) -> Option<Event> {
    Some(Event::BuildFileRefused(match message {
        _ if message.has("did you mean tab") => BuildFileProblem::SpacesForTab,
        _ if message.starts("missing separator") => BuildFileProblem::MissingSeparator,
        _ if message.has("target pattern") => BuildFileProblem::ColonInPath,
        _ => return None,
    }))
}

/// An error that a project's author worded. `sought` is what the file that raised it is known to look for.
fn read_own_words(message: &Line, window: &Window, sought: Option<Event>) -> Found {
    let stated = sentence::read(message, window);
    let checked = sought.map(|event| Found { standing: Standing::Doubtful, ..event.into() });
    let checked = checked.or_else(|| failed_check::just_before(window));
    match (stated, checked) {
        // The check gives the name, and the message bears it out.
        (None | Some(Event::NeedUnmet { .. }), Some(checked)) if names(message, &checked.event) => {
            let related = failed_check::absent_finder(window).into_iter().collect();
            Found { standing: Standing::Fatal, related, ..checked }
        }
        (Some(Event::NeedUnmet { name: None, .. }) | None, Some(checked)) => checked,
        (Some(stated @ (Event::PackageNotFound { .. } | Event::NeedUnmet { .. })), _) => {
            Found { related: failed_check::absent_finder(window).into_iter().collect(), ..stated.into() }
        }
        (Some(stated), _) => stated.into(),
        (None, None) => match sentence::topics::read_in_build(message) {
            Some(event) => Found { standing: Standing::Doubtful, ..event.into() },
            None => Event::Other { message: message.text.clone() }.into(),
        },
    }
}

fn names(message: &Line, checked: &Event) -> bool {
    const SHORTEST_NAME: usize = 3;
    let (Event::PackageNotFound { name, .. } | Event::ToolNotFound { name, .. }) = checked else { return false };
    name.len() >= SHORTEST_NAME && message.has(name.trim_end_matches(".h").to_ascii_lowercase().as_str())
}

/// The last words of Meson or of a configure script.
pub fn read_script_error(line: &Line, window: &Window) -> Option<Found> {
    let is_meson = line.shows("ERROR: ") && line.has_any(&["meson.build", "meson_options.txt"]);
    let is_autoconf = line.starts("configure") && line.has(": error: ");
    if let Some(found) = read_makefile_error(line, window) {
        return Some(found);
    }
    if line.has("extconf.rb failed") {
        return failed_check::just_before(window).map(|found| Found { is_decisive: true, ..found });
    }
    if !(is_meson || is_autoconf) || line.has(": error: in '") {
        return None;
    }
    let message = line.from(line.lower.find("error: ")? + "error: ".len());
    let is_unfinished = message.is_blank() || message.text.ends_with([':', ',']);
    let rest: Vec<Line> = window.ahead(if is_unfinished { 3 } else { 0 }).collect();
    let message = message.joined(&rest);
    let mut whole = line.joined(&rest);
    // An older Meson puts two spaces there, which no wording has.
    if whole.shows("ERROR:  ") {
        whole = Line::of_text(whole.shown.replacen("ERROR:  ", "ERROR: ", 1), line.number);
    }
    let known = known_wording(&whole, window);
    let found = known.map_or_else(|| read_own_words(&message, window, None), Found::from);
    Some(Found { at: compiler::location(&line.text), is_decisive: true, further_lines: rest.len(), ..found })
}
