//! Diagnostics that point into a source file: gcc, clang, gfortran, MSVC, nvcc and assemblers.

mod code;
mod dialect;
pub mod driver;
mod environment;
pub mod gpu;
pub mod others;
mod topics;

use super::{Found, Said, known_wording, translations};
use crate::line::{Line, first_quoted, occurrences};
use crate::window::Window;
use crate::{CodeProblem, Event, Location, Standing, Vendor, path};

const MAX_RELATED: usize = 12;

// The most telling first.
wordings!(static ABOUT_SET_UP: Event = [super::runtime::system::RESOURCES, gpu::IN_SOURCE, environment::WORDINGS]);
wordings!(static ABOUT_CODE: CodeProblem = [code::CPU_FEATURES, code::DISGUISED, dialect::WORDINGS, code::PROBLEMS]);

pub fn read(line: &Line, window: &Window) -> Option<Said> {
    let Some((head, start)) = split_at_severity(line) else {
        let is_remark =
            line.has_any(&[": warning:", ": warning c", ": warning #", "): warning", ": note:", ": remark:"]);
        return match suggested_include(line) {
            Some(found) => Some(Said::Event(found)),
            None => (is_remark && location(&line.text).is_some()).then_some(Said::Nothing { further_lines: 0 }),
        };
    };
    // gold puts "error" between an object and its message.
    let has_column = head.rsplit(':').take(2).all(|field| field.parse::<u32>().is_ok());
    // A logger puts the place that logs in brackets.
    let is_logged =
        head.rsplit_once(']').is_some_and(|(tag, after)| location(tag).is_some() && location(after).is_none());
    // A C++ exception names the place that threw it, and OpenCV's go on with a negative number.
    let is_thrown = head.starts_with("what():") || line.text[start..].starts_with(" (-");
    if is_logged
        || is_from_a_library(&line.lower[head.len()..start])
        || (is_thrown || head.split(':').next().is_some_and(path::is_object)) && !has_column
    {
        return None;
    }
    let at = location(head).or_else(|| wrapped_location(head, window)).or_else(|| fortran_location(head, window));
    let at = at.or_else(|| bare_location(head, &line.text[start..], window)).or_else(|| file_alone(head));
    if at.as_ref().is_some_and(|at| is_build_script(&at.file)) {
        return None;
    }
    // What a driver says without a place is about its command line, whichever warning it counts as.
    if at.is_none()
        && driver::speaker(line).is_some()
        && let Some(event @ (Event::FlagRejected { .. } | Event::FlagMisspelt { .. })) = known_wording(line, window)
    {
        return Some(Said::Event(event.into()));
    }
    let (message, further_lines) = whole_message(line, start, at.is_some(), window);
    let is_compiler = at.is_some()
        || head.starts_with("cc1")
        || head.starts_with("f951")
        || head.starts_with("<")
        || message.has(" at (1)")
        || message.starts_any(&["c1", "c2", "c3", "c4"])
        || line.text.starts_with("error: ") && code::is_in_compilers_words(&message);
    let event = match &at {
        Some(at) if path::is_library(&at.file) || path::is_object(&at.file) => driver::binary_as_source(&at.file),
        _ => match classify(&message, window) {
            // A driver opens no headers; it was given this word as an input.
            Some(Event::HeaderNotFound { .. }) if !is_compiler && driver::speaker(line).is_some() => return None,
            // Any other program that misses a file has no include path either.
            Some(Event::HeaderNotFound { header }) if !is_compiler && !head.is_empty() && header.contains('(') => {
                return None;
            }
            // Where a compiler has the header, Node.js has the error's code, and setuptools a source.
            Some(Event::HeaderNotFound { header }) if header == "ENOENT" || header.ends_with(".pyx") => return None,
            Some(event)
                if is_compiler
                    || !matches!(event, Event::Code(CodeProblem::BadCall { .. } | CodeProblem::Conflict { .. })) =>
            {
                event
            }
            _ if !is_compiler => return None,
            _ => known_wording(line, window)
                .filter(is_told_by_compilers)
                .or_else(|| version_check(&message, window))
                .or_else(|| forewarning(at.as_ref()?, window))
                .or_else(|| untagged_warning(&message, window))
                .unwrap_or_else(|| translated_or_other(&message)),
        },
    };
    let event = match promoted_warning(&line.lower[head.len()..start]) {
        // Other compilers with that front end write places in another way.
        Some(warning) if head.ends_with(')') && matches!(event, Event::Code(CodeProblem::Other { .. })) => {
            Event::Code(CodeProblem::WarningMadeFatal { warning: Some(warning) })
        }
        _ => event,
    };
    let guess = matches!(event, Event::Code(CodeProblem::Other { lenience: None, .. }))
        .then(|| topics::read(&message, window))
        .flatten();
    let standing = if guess.is_some() { Standing::Doubtful } else { Standing::Fatal };
    let event = guess.unwrap_or(event);
    let quote = (further_lines > 0).then(|| format!("{}{}", &line.text[..start], message.text));
    let related = if at.is_some() { related_files(window) } else { Vec::new() };
    // nvcc's front end writes places as MSVC does, and its messages have no C code.
    let vendor = (head.ends_with(')')
        && line.text[head.len()..].starts_with(": error: ")
        && !head.contains('\\')
        && !head.contains(','))
    .then_some(Vendor::Nvidia);
    Some(Said::Event(Found { at, related, quote, further_lines, vendor, standing, ..event.into() }))
}

/// Programs check their calls with macros that print the place, and then "CUDA error" or the like.
fn is_from_a_library(severity: &str) -> bool {
    const STARTS: [&str; 9] = ["cu", "hip", "roc", "hsa", "miopen", "nccl", "rccl", "opencl", "mpi"];
    STARTS.iter().any(|start| severity.trim_start_matches([':', ' ']).starts_with(start))
}

fn untagged_warning(message: &Line, window: &Window) -> Option<Event> {
    // Clang shows an #error as its bare text, in quotation marks if it has any.
    let warning = code::ONLY_WARNINGS.read(message, window).filter(|_| !message.starts_any(&["#error", "'this "]))?;
    Some(Event::Code(CodeProblem::WarningMadeFatal { warning: Some(warning.to_owned()) }))
}

/// `#940` for "error #940-D": nvcc's front end numbers only what may be a warning.
fn promoted_warning(severity: &str) -> Option<String> {
    let (number, _) = severity.split_once('#')?.1.split_once("-d")?;
    number.parse::<u32>().ok().map(|number| format!("#{number}"))
}

/// A warning about the same lines of the same file, which says more than the error does.
fn forewarning(at: &Location, window: &Window) -> Option<Event> {
    let is_about_it = |line: &Line| {
        location(&line.text).is_some_and(|other| {
            other.file == at.file && other.line.zip(at.line).is_some_and(|(a, b)| a.abs_diff(b) <= 3)
        })
    };
    let mut warnings = window
        .raw_behind()
        .take(8)
        .filter(|raw| raw.has(&at.file) && !raw.has("error"))
        .map(|raw| raw.line())
        .filter(is_about_it);
    warnings.find_map(|line| dialect::FOREWARNINGS.read(&line, window)).map(Event::Code)
}

/// A compiler's message inside someone's sentence, or pasted without its place and severity.
pub fn read_quoted(line: &Line, window: &Window) -> Option<Found> {
    let start = occurrences(line.lower.as_bytes(), "error: ")
        .next()
        .map(|at| at + "error: ".len())
        .or(line.starts("'").then_some(0))?;
    let is_exception = line.text[..start].ends_with("Error: ");
    let message = line.from(start);
    let event = classify(&message, window).filter(|event| match event {
        Event::Code(problem) => !matches!(problem, CodeProblem::BadCall { .. } | CodeProblem::Conflict { .. }),
        Event::HeaderNotFound { header } => path::is_header(header),
        _ => false,
    });
    event
        .filter(|_| !is_exception && !line.has("warning:"))
        .map(|event| Found { standing: Standing::Doubtful, ..event.into() })
}

fn classify(message: &Line, window: &Window) -> Option<Event> {
    ABOUT_SET_UP.read(message, window).or_else(|| ABOUT_CODE.read(message, window).map(Event::Code))
}

/// A header's own `#error` or static assertion about a version.
fn version_check(message: &Line, window: &Window) -> Option<Event> {
    let is_check = message.has_any(&["#error", "static assert", "static_assert", "c1189"])
        || message.starts("'") && message.text.ends_with('\'') && message.text.matches('\'').count() == 2;
    // clang spells out the condition, whose numbers are no versions.
    let is_check = is_check && (!message.has("due to requirement") || message.has("version"));
    let is_refusal = |event: &Event| matches!(event, Event::VersionRejected { .. } | Event::GpuTargetRejected { .. });
    let names_a_target = message.has_any(&["'gfx", " gfx", "'sm_", " sm_"]);
    (is_check || names_a_target).then(|| super::sentence::read(message, window)).flatten().filter(is_refusal)
}

/// A message about the code can quote anything; only some general wordings are meant as such.
fn is_told_by_compilers(event: &Event) -> bool {
    use Event::*;
    matches!(
        event,
        FlagRejected { .. }
            | FlagMisspelt { .. }
            | GpuTargetRejected { .. }
            | PermissionDenied { .. }
            | ToolCrashed { .. }
            | CommandGarbled { .. }
            | SourceNotFound { .. }
            | ToolNotFound { .. }
            | VersionRejected { .. }
            | VersionSkew { .. }
            | TooLong { .. }
    )
}

/// What stands before the word "error", and where the message starts after it.
fn split_at_severity(line: &Line) -> Option<(&str, usize)> {
    if !line.has_any(translations::ERROR) && !line.has("sorry, unimplemented") {
        return None;
    }
    let mut start = 0;
    for field in line.lower.split(':').take(8) {
        let words = field.trim();
        // "fatal error", "error C2065", "error #20", "erreur fatale"; a severity has few words.
        let is_severity = words == "sorry, unimplemented"
            || words.split(' ').count() <= 3
                && !words.contains(['/', '\\', '\'', '.', '='])
                && words.split(' ').any(|word| {
                    translations::ERROR
                        .iter()
                        .any(|error| word == *error || (!error.is_ascii() && word.ends_with(error)))
                });
        let end = start + field.len();
        if is_severity && end < line.lower.len() {
            let code = words
                .rsplit(' ')
                .next()
                .filter(|last| last.len() == 5 && last.starts_with('c') && last[1..].parse::<u32>().is_ok());
            let message = if words.contains("internal") {
                start
            } else {
                code.map_or(end + 1, |code| start + field.rfind(code).unwrap_or(0))
            };
            return Some((line.text[..start].trim_end_matches([':', ' ']), message));
        }
        start = end + 1;
    }
    // Visual Studio's error list has tabs for colons.
    let (first, rest) = line.lower.split_once('\t')?;
    let is_listed = translations::ERROR.contains(&first.trim()) && rest.starts_with('c');
    is_listed.then_some(("", first.len() + 1))
}

/// `"file", line 12`, as nvc++ and other EDG front ends write it.
fn spelt_out_location(text: &str) -> Option<Location> {
    let (file, rest) = text.strip_prefix('\'')?.split_once("', line ")?;
    let line = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    (path::is_source(file) || path::is_header(file)).then(|| Location { file: file.to_owned(), line })
}

/// `file:12:3` or `file(12,3)` at the start of the text.
pub fn location(text: &str) -> Option<Location> {
    if let Some(at) = spelt_out_location(text) {
        return Some(at);
    }
    let bytes = text.as_bytes();
    let end =
        (1..bytes.len().min(1024)).find(|&at| matches!(bytes[at - 1], b':' | b'(') && bytes[at].is_ascii_digit())?;
    let digits = text[end..].split(|c: char| !c.is_ascii_digit()).next()?;
    let file = text[..end - 1].rsplit(": ").next()?.trim();
    // Prose or an unknown prefix may stand before a path that has no spaces of its own.
    let file = file.rsplit_once(' ').filter(|_| !path::is_absolute(file)).map_or(file, |(_, last)| last);
    let is_file = file.contains(['.', '/', '\\', '<', '}']) && file.contains(|c: char| c.is_ascii_alphabetic());
    is_file.then(|| Location { file: file.trim_start_matches('\'').to_owned(), line: digits.parse().ok() })
}

/// A paste may keep the file and drop its line.
fn file_alone(head: &str) -> Option<Location> {
    let is_code = !head.contains([' ', '(']) && (path::is_source(head) || path::is_header(head));
    is_code.then(|| Location { file: head.to_owned(), line: None })
}

/// Arduino's tools name a sketch without its extension. Without a column, only a quoted name tells it from a script.
fn bare_location(head: &str, message: &str, window: &Window) -> Option<Location> {
    const REACH: usize = 20;
    let (file, numbers) = head.split_once(':')?;
    let (line, column) = numbers.split_once(':').map_or((numbers, None), |(line, column)| (line, Some(column)));
    let is_name = file.starts_with(|c: char| c.is_ascii_alphabetic())
        && file.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        && !matches!(file, "configure" | "Makefile" | "Dockerfile" | "Kconfig" | "WORKSPACE");
    let is_code = column.map_or_else(|| message.trim_start().starts_with('\''), |column| column.parse::<u32>().is_ok());
    // A paste may cut a standard header's path down to its name, which is in lower case.
    let is_sketch = || {
        file.contains(char::is_uppercase)
            || window.raw_behind().take(REACH).any(|raw| raw.has(".ino"))
            || window.raw_ahead().take(REACH).any(|raw| raw.bytes.starts_with(b"exit status 1"))
    };
    (is_name && is_code && is_sketch()).then_some(Location { file: file.to_owned(), line: Some(line.parse().ok()?) })
}

/// The line was wrapped between the place and the word "error".
fn wrapped_location(head: &str, window: &Window) -> Option<Location> {
    let previous = window.behind(usize::from(head.is_empty())).next()?;
    location(&previous.text)
        .filter(|_| previous.text.trim_end_matches(" fatal").ends_with(':') && !previous.has(": in "))
}

/// gfortran puts the place, an excerpt and then the message on lines of their own.
fn fortran_location(head: &str, window: &Window) -> Option<Location> {
    let is_fortran = |at: &Location| {
        path::has_extension(&at.file, &["f", "for", "f77", "f90", "f95", "f03"]) || window.raw.ends_with(b" at (1)")
    };
    let placed = window
        .raw_behind()
        .take(if head.is_empty() { 8 } else { 0 })
        .filter(|raw| raw.bytes.trim_ascii_end().ends_with(b":"));
    placed.filter_map(|raw| location(&raw.line().text)).find(is_fortran)
}

fn is_build_script(file: &str) -> bool {
    path::has_extension(
        file.trim_end_matches('\''),
        &[
            "lua", "build", "ac", "am", "in", "m4", "bazel", "bzl", "targets", "props", "xml", "rst", "md", "spec",
            "vcxproj", "csproj", "proj", "py", "rs", "go", "txt", "ninja", "sh", "cmake", "mk",
        ],
    ) || path::file_name(file) == "BUILD"
}

/// CMake and mail programs wrap messages; the rest of one starts in lower case or with a bracket.
fn whole_message(line: &Line, start: usize, is_placed: bool, window: &Window) -> (Line, usize) {
    let message = line.from(start);
    let is_cut_in_a_name = message.starts("'") && message.text.matches('\'').count() == 1;
    if let Some(next) = window.ahead(usize::from(is_cut_in_a_name)).find(|next| next.has("'")) {
        return (Line::of_text(message.text.clone() + &next.text, line.number), 1);
    }
    // clang wraps to the terminal's width, and indents the rest by six.
    let indented: Vec<Line> = window
        .ahead(if is_placed { 4 } else { 0 })
        .take_while(|next| next.indent == line.indent + 6 && !next.is_excerpt())
        .collect();
    let is_code = |count: usize| window.ahead(count + 1).last().is_some_and(|after| after.is_caret());
    let rest = &indented[..indented.len() - usize::from(!indented.is_empty() && is_code(indented.len()))];
    if !rest.is_empty()
        && (message.is_blank() || line.shown.len() <= 200 && !rest[0].text.ends_with([';', '{']))
        && !line.text[..start].contains("): ")
    {
        return (message.joined(rest).from(0), rest.len());
    }
    if let Some(next) =
        window.ahead(usize::from(message.is_blank() && is_placed)).find(|next| !next.is_blank() && !next.has("error"))
    {
        return (next, 1);
    }
    let continues = |next: &Line| {
        let is_sentence = next.text.starts_with(|c: char| c.is_ascii_lowercase() || c == '\'')
            && !next.has_any(&[": ", ";", " = ", "compilation terminated", "detected during"]);
        is_sentence && !next.is_command() && (next.indent <= line.indent + 2)
    };
    let could_be_wrapped = is_placed && (60..=100).contains(&(line.shown.len() + line.indent)) || message.is_blank();
    let next: Vec<Line> = window.ahead(if could_be_wrapped { 2 } else { 0 }).take_while(continues).collect();
    let is_excerpt = !next.is_empty() && window.ahead(next.len() + 1).any(|line| line.is_caret());
    if next.is_empty() || is_excerpt { (message, 0) } else { (message.joined(&next), next.len()) }
}

fn translated_or_other(message: &Line) -> Event {
    let (first, reason) = message.text.split_once(": ").map_or(("", ""), |(first, reason)| (first.trim(), reason));
    // MSVC numbers its warnings from 4000, and a few errors among them.
    if first.len() == 5 && first.starts_with("C4") && !matches!(first, "C4430" | "C4576" | "C4716") {
        return Event::Code(CodeProblem::WarningMadeFatal { warning: Some(first.to_owned()) });
    }
    let quoted = first_quoted(&message.text);
    // "FILE: REASON", where the reason is the C library's "no such file" in another language.
    let is_file = path::is_header(first)
        || !first.is_empty()
            && first.bytes().all(|byte| byte.is_ascii_lowercase() || b"_/".contains(&byte))
            && !reason.contains(['\'', ':']);
    if is_file && !first.contains([' ', '\'']) {
        return Event::HeaderNotFound { header: first.to_owned() };
    }
    match quoted {
        Some(name) if message.has_any(translations::UNDECLARED) => {
            Event::Code(CodeProblem::Undeclared { name: name.to_owned(), header: None })
        }
        _ => Event::Code(code::unclassified(message)),
    }
}

/// A paste that starts after the error may still hold gcc's note about it.
fn suggested_include(line: &Line) -> Option<Found> {
    let header = line.after("is defined in header '<")?.split('>').next()?.to_owned();
    let name = first_quoted(line.after("note:")?)?.to_owned();
    let at = location(&line.text);
    Some(Found { at, ..Event::Code(CodeProblem::Undeclared { name, header: Some(header) }).into() })
}

/// The include chain above an error, and the files that its notes point to.
fn related_files(window: &Window) -> Vec<String> {
    let is_chain = |line: &Line| {
        line.starts_any(&["in file included from", "from "]) || line.has_any(&[": in ", "required from", ": at "])
    };
    let chain = window.behind(MAX_RELATED).take_while(is_chain);
    let notes =
        window.raw_ahead().take(MAX_RELATED).take_while(|raw| !raw.has("error")).filter(|raw| raw.has("note: "));
    chain.chain(notes.map(|raw| raw.line())).filter_map(|line| location(&line.text)).map(|at| at.file).collect()
}
