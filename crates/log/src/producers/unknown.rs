//! Lines that have the shape of an error and a wording that no producer knows.

use super::runtime::loader::frames;
use super::runtime::statement;
use super::{Found, sentence};
use crate::line::{Line, occurrences};
use crate::window::Window;
use crate::{Event, SourceKind, Standing, path};

const PASTE_LINES: u64 = 50;
const LINES_OF_A_FRAME: usize = 4;
const TIDYING: &[&str] = &["rm:", "ls:", "find:", "rmdir:", "du:", "df:", "grep:", "which:"];

/// What wrappers say around any failure.
const ECHOES: &[&str] = &[
    "subprocess-",
    "subprocess.",
    "subprocess returned",
    "subprocess failed",
    "a subprocess",
    "returned non-zero",
    "failed with exit",
    "exit code",
    "exit status",
    "see above",
    "(above)",
    "build failed",
    "failed to build",
    "failed building",
    "could not build wheels",
    "error compiling objects",
    "too many errors",
    "failed to download distributions",
    "metadata-generation",
    "legacy-install",
    "aborting due to",
    "error limit",
    "dependencies of derivation",
    "did not exit",
    "configuring incomplete",
    "errors occurred",
    "for more details",
    "failed (",
    "error building",
    "failed to compile",
    "phase)",
    "failed to install",
    "failed to prepare",
    "error installing",
    "build did not complete",
    "aborted due to errors",
    "failed-wheel-build",
    "cannot create report",
    "build of target",
    "recipe failed",
    "originates from",
    "problem processing arguments",
    "process completed",
    "errors while running",
    "errors were encountered",
    "build stopped",
    "installation failed",
    "exited with",
    "pip's dependency resolver",
    "(ignored)",
    "error: command failed",
    "lto-wrapper failed",
    " returned 1 exit",
    "function failed: do_",
    "logfile of failure",
    ": package was not installed",
    "installation request failed",
    "failed with: build_failed",
    "childfailederror",
];

fn is_echo(line: &Line) -> bool {
    // Where the error follows on the same line, it is the message.
    let announces_one = line.after("the following error").is_some_and(|rest| !rest.contains(": "));
    announces_one || line.has_any(ECHOES)
}

pub fn read(line: &Line, window: &Window) -> Option<Found> {
    // Clean-up rules expect these, and a step that does fail by one still has it as its last words.
    if line.starts_any(TIDYING) && line.has("no such file") {
        return None;
    }
    if is_handled_lookup(line, window) {
        return None;
    }
    if let Some(event) = statement::read(line, window) {
        let quote = if let Event::Other { message } = &event { Some(message.clone()) } else { None };
        return Some(Found { quote, related: raised_through(line, window), ..event.into() });
    }
    let message = if line.has("panicked at") { Some(panic_message(line, window)) } else { error_message(line) };
    let message = message.or_else(|| continued_below(line, window)).or_else(|| ending_a_traceback(line, window));
    let message = message.or_else(|| of_onnx_runtime(line, window)).or_else(|| of_uv(line, window));
    let standing = if message.is_some() { Standing::Fatal } else { Standing::Doubtful };
    let Some(message) = message.or_else(|| sounds_fatal(line).then(|| line.shown.clone())) else {
        return hint(line, window);
    };
    let is_heading = message.ends_with(':') || line.has(" validation error");
    let listed = window.ahead(usize::from(is_heading)).next();
    let message = listed.map_or(message.clone(), |next| format!("{message} {}", next.shown));
    // A script's own sentence about a dependency; what its words mean is only a guess.
    let said = Line::of_text(
        message
            .split_once(": ")
            .filter(|(head, _)| !head.starts_with("ERROR "))
            .map_or(&*message, |(_, rest)| rest)
            .to_owned(),
        line.number,
    );
    let stated = || {
        let event = sentence::read(&said.from(0), window)?;
        let module = match &event {
            Event::PackageNotFound { name, .. } | Event::NeedUnmet { name: Some(name), .. } => {
                sentence::in_python(name, line)
            }
            _ => None,
        };
        module.or_else(|| outside_configure(event))
    };
    let guess = absent_file(line).or_else(stated);
    // The words of these are the code's own names.
    let is_slip = line.starts_any(&["typeerror", "keyerror", "nameerror", "attributeerror"]);
    let topic = || sentence::topics::read(&Line::of_text(message.clone(), line.number)).filter(|_| !is_slip);
    let guess = guess.filter(|event| !bounds_a_value(event, line)).or_else(topic);
    Some(guess.map_or_else(
        || Found {
            standing,
            related: raised_through(line, window),
            ..Event::Other { message: message.clone() }.into()
        },
        |event| Found { standing: Standing::Doubtful, quote: Some(message.clone()), ..event.into() },
    ))
}

/// Code catches a failed lookup to raise an error that says more.
fn is_handled_lookup(line: &Line, window: &Window) -> bool {
    line.starts("keyerror: ") && window.raw_ahead().take(2).any(|raw| raw.has("During handling of the above"))
}

/// "requires alpha >= 0.5", where a program checks its arguments.
fn bounds_a_value(event: &Event, line: &Line) -> bool {
    let Event::VersionRejected { subject, wanted, .. } = event else { return false };
    let is_release = sentence::is_versioned(subject)
        || wanted.as_ref().is_some_and(|wanted| wanted.matches('.').count() > 1)
        || line.has_any(&["version", "install", "upgrade", "newer", "later", "torch"]);
    line.starts_any(&["valueerror", "assertionerror", "typeerror"]) && !is_release
}

/// Someone who brings only a few lines has picked the error, even if it does not call itself one.
fn hint(line: &Line, window: &Window) -> Option<Found> {
    // An exception in a wrapper's words is still the only error that a paste may have.
    let is_raised = line.text.starts_with("RuntimeError: ") && !line.has_any(&["exit", "see above"]);
    if !is_paste(window) || !complains(line) && !is_raised {
        return None;
    }
    // Loggers and CI mark an error in ways that cleaning takes off.
    let is_tagged = window.raw.starts_with(b"[F ")
        || ["[ERROR] ", "[FATAL] ", "[error]", " - ERROR - "]
            .iter()
            .any(|tag| occurrences(window.raw, tag).next().is_some());
    let is_called_an_error = is_tagged
        || is_raised
        || (line.has_any(&[" error: ", " fatal: "]) || line.starts("caused by: ")) && !line.has("0 error");
    let quoted = || is_called_an_error.then(|| Event::Other { message: line.shown.clone() });
    Some(Found { is_hint: true, standing: Standing::Doubtful, ..guess(line, window).or_else(quoted)?.into() })
}

pub fn is_paste(window: &Window) -> bool {
    window.number <= PASTE_LINES && window.raw_ahead().nth(PASTE_LINES as usize).is_none()
}

/// Whether a line without the shape of an error has the words of one.
pub fn complains(line: &Line) -> bool {
    const COMPLAINTS: &[&str] = &[
        "error",
        "exception",
        "unrecogni",
        "illegal",
        "fail",
        "cannot",
        "can't",
        "unable",
        " not ",
        "invalid",
        "unknown",
        "unsupp",
        "incompat",
        "missing",
        "require",
        "bad ",
        "must be",
        "only support",
    ];
    let is_remark = line.has_any(&["warn", "note:", "info", "optional", "?", "skipping", "falling back", "disabl"])
        || line.starts("#");
    line.text.len() <= 400 && line.has_any(COMPLAINTS) && !is_echo(line) && !is_remark
}

/// What such a line seems to be about.
pub fn guess(line: &Line, window: &Window) -> Option<Event> {
    let is_stated = line.has_any(&[
        "not found",
        "not find",
        "unable to find",
        "not be found",
        "not installed",
        "not exist",
        "is required",
        "install",
        "too old",
        "version",
        "unsupported",
        "unknown",
    ]);
    let stated = || is_stated.then(|| sentence::read(line, window)).flatten().and_then(outside_configure);
    stated().or_else(|| sentence::topics::read(line))
}

/// Shapes that programs also use for errors that they survive.
fn sounds_fatal(line: &Line) -> bool {
    let is_attributed = [" error: ", " error : ", " fatal   : "]
        .iter()
        .find(|severity| line.has(severity))
        .and_then(|severity| line.lower.split_once(severity))
        .is_some_and(|(who, what)| who.split(' ').count() <= 2 && !who.contains("dwarf") && !what.trim().is_empty());
    let is_glog_fatal = line.text.starts_with('F') && line.text.get(1..5).is_some_and(|day| day.parse::<u16>().is_ok());
    let has_shape = is_attributed
        || is_glog_fatal
        || line.starts_any(&["error! ", "fatal ", "error - ", "error : ", "the runner has received a shutdown signal"])
        || line.text.starts_with("E: ")
        || line.text.starts_with("ERROR ")
        || [": fatal error", ": rocm error", ": cuda error"].iter().any(|end| line.lower.ends_with(end))
        || line.starts("gpuassert: ")
        || line.has(": error loading model: ")
        || line.has("] check failed: ")
        || line.has_any(&[
            "terminating due to uncaught exception",
            "terminating with uncaught exception",
            ": [emerg] ",
        ])
        || line.starts("patch: **** ")
        || line.text.starts_with("Error in ") && line.has(") : ");
    has_shape && !is_echo(line) && !line.has("warning")
}

/// An exception whose text starts on the next line.
fn continued_below(line: &Line, window: &Window) -> Option<String> {
    let name = line
        .shown
        .strip_suffix(':')
        .filter(|name| !name.contains(' ') && (name.ends_with("Error") || name.ends_with("Exception")))?;
    (!is_echo(line)).then_some(())?;
    Some(format!("{name}: {}", window.ahead(3).find(|next| next.text.contains(char::is_alphabetic))?.shown))
}

/// An exception need have no text, nor a name that ends in "Error".
fn ending_a_traceback(line: &Line, window: &Window) -> Option<String> {
    let name = line.text.split(": ").next()?;
    let is_class = (name.contains(['.', 'E']) || name == "StopIteration")
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    (is_class && !is_echo(line) && follows_a_frame(line, window)).then(|| line.shown.clone())
}

/// Its exceptions are called Fail or InvalidArgument, and their text starts with a tag.
fn of_onnx_runtime(line: &Line, window: &Window) -> Option<String> {
    let is_tagged = occurrences(window.raw, "[ONNXRuntimeError] : ").next().is_some();
    (is_tagged && !line.has_any(&["warn", "[w:"])).then(|| line.shown.trim_start_matches([':', ' ']).to_owned())
}

/// uv ends a chain of causes with the deepest, which need not call itself an error.
fn of_uv(line: &Line, window: &Window) -> Option<String> {
    let is_cause = |raw: &[u8]| raw.starts_with(b"  cause: ") || raw.starts_with(b"  Caused by: ");
    let is_deepest = window.raw.trim_ascii_start().starts_with("╰─▶".as_bytes())
        || is_cause(window.raw) && !window.raw_ahead().next().is_some_and(|next| is_cause(next.bytes));
    (is_deepest && !is_echo(line) && !line.starts("call to ")).then(|| line.shown.clone())
}

fn follows_a_frame(line: &Line, window: &Window) -> bool {
    let frame = window.raw_behind().take(LINES_OF_A_FRAME).find(|raw| raw.has("File \""));
    frame.is_some_and(|frame| frame.line().indent >= line.indent)
}

fn raised_through(line: &Line, window: &Window) -> Vec<String> {
    if follows_a_frame(line, window) { frames(window) } else { Vec::new() }
}

/// "FILE: No such file or directory", from any program that needed to read it.
fn absent_file(line: &Line) -> Option<Event> {
    let before = &line.text[..line.lower.find(": no such file or directory").or(line.lower.find("file: [errno 2]"))?];
    // Where the file comes after the reason, what stands before it is the program that speaks.
    let after = line.after("no such file or directory: ").map(crate::pattern::first_name);
    let file = after.unwrap_or(crate::pattern::last_name(before));
    if !file.contains(['.', '/']) || file.contains(".rs:") {
        return None;
    }
    Some(match file {
        _ if line.has_any(&["not create", "n't create", "for writing", "output file"]) && file.contains('/') => {
            Event::SourceNotFound { path: path::parent(file).to_owned(), kind: SourceKind::File }
        }
        _ if path::is_header(file) => Event::HeaderNotFound { header: file.to_owned() },
        _ if path::is_library(file) || path::has_extension(file, &["la"]) => Event::library_not_found(file),
        _ if line.has("perl script") || file.contains("/bin/") => {
            Event::ToolNotFound { name: file.to_owned(), kind: crate::ToolKind::Program }
        }
        _ => Event::SourceNotFound { path: file.to_owned(), kind: SourceKind::File },
    })
}

/// Newer Rust puts the message on the next line.
fn panic_message(line: &Line, window: &Window) -> String {
    let next = window
        .ahead(2)
        .find(|next| !next.is_blank())
        .filter(|_| line.text.ends_with("at '") || line.text.ends_with(':') && !line.has("at '"));
    next.map_or_else(
        || line.shown.clone(),
        |next| format!("panic in {}: {}", crate_in(line).unwrap_or("Rust code"), next.shown),
    )
}

/// The folder of the build script that panicked.
fn crate_in(line: &Line) -> Option<&str> {
    let script = line.words().find(|word| word.contains("build.rs"))?;
    Some(path::file_name(path::parent(script))).filter(|name| !name.is_empty())
}

/// Any program can say that something is absent, so here a name must be known or be a file's.
fn outside_configure(event: Event) -> Option<Event> {
    Some(match event {
        Event::NeedUnmet { .. } => return None,
        Event::PackageNotFound { name, .. } if path::is_header(&name) => Event::HeaderNotFound { header: name },
        Event::PackageNotFound { name, .. } if path::is_shared_library(&name) => {
            Event::SharedLibraryNotFound { library: name, program: None, or_dependency: false }
        }
        Event::PackageNotFound { name, .. } if name.contains(['/', '\\']) => {
            Event::SourceNotFound { path: name, kind: SourceKind::File }
        }
        other => other,
    })
}

/// As Python prints an exception of a package: `loom.errors.Snag`.
fn is_qualified_class(head: &str) -> bool {
    let Some((module, class)) = head.rsplit_once('.') else { return false };
    let is_camel = class.starts_with(char::is_uppercase) && class.chars().all(|c| c.is_ascii_alphabetic());
    let is_of_errors = ["exception", "error"].iter().any(|word| module.contains(word))
        || class.ends_with("NotFound")
        || class.starts_with("Invalid");
    is_camel && is_of_errors && module.chars().all(|c| c.is_ascii_lowercase() || "._".contains(c))
}

/// The compiler gives a column, which tests and loggers do not.
fn is_go_place(head: &str) -> bool {
    let numbers = head.rsplit_once(".go:").and_then(|(_, numbers)| numbers.split_once(':'));
    numbers.is_some_and(|(line, column)| line.parse::<u32>().is_ok() && column.parse::<u32>().is_ok())
}

fn error_message(line: &Line) -> Option<String> {
    if line.has_any(&["encountered an error in", "failed to execute goal"])
        || line.starts_any(&["nvc-error-", "nvc++-error-", "nvcc-error-", "nvfortran-error-"])
        || line.starts("ptxas") && line.has_any(&["; error", "ptxas error "])
    {
        return Some(line.shown.clone());
    }
    let message = line.shown.trim_start_matches(['*', '=', '>', ' ']);
    let first = message.split_once(':')?;
    let (head, rest) = if first.1.starts_with(' ') || first.1.is_empty() { first } else { message.split_once(": ")? };
    let is_severity = |word: &str| {
        ["error", "fatal", "fatal error", "llvm error", "what()"]
            .iter()
            .any(|name| word.trim().eq_ignore_ascii_case(name))
    };
    let is_exception = !head.contains(' ') && ["Error", "Exception", ".error"].iter().any(|end| head.ends_with(end))
        || is_qualified_class(head) && !head.ends_with("Warning");
    let is_tool_error = !head.contains(' ') && rest.split_once(':').is_some_and(|(second, _)| is_severity(second));
    let is_labelled = head.split(' ').count() == 2 && head.ends_with(" Error");
    let is_crash = line.shows(": ERROR: ")
        || line.has(": no such file or directory") && !line.has("warning")
        || line.has(".rb:") && line.shown.ends_with("Error)")
        || line.has("assertion failed")
        || line.has("assertion '")
        || line.shows("_ASSERT(") && line.lower.ends_with(") failed")
        || line.has(".go:") && (line.has(": undefined: ") || is_go_place(head))
        || line.has(": line ") && line.has("syntax error");
    let is_error = is_severity(head) || is_exception || is_tool_error || is_labelled || is_crash;
    (is_error && !rest.trim().is_empty() && !is_echo(line)).then(|| message.to_owned())
}
