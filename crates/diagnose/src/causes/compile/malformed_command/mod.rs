mod copied;
pub(crate) mod words;

use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Clue, Command, Event, Evidence, Finding, Fix, Garbling, Remedy, path};
pub(crate) use words::predict;

use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The build system wrote a command that does not mean what its author intended. An empty variable, \
        an unquoted space or an unevaluated expression turns flags into files or the reverse. Mend the \
        build file or setting that produced the stray words.",
    diagnose,
};

const LEAK: &str = "The usual source is a CMake generator expression: code that copies a target's flags as text \
    (get_target_property on hip::device, say) passes its link items on unevaluated.";

/// No library has such a name: build-file syntax, a path or a variable's value ended up after `-l`.
pub(in crate::causes) fn is_garbled_library(name: &str) -> bool {
    let written = name.strip_prefix("-l").unwrap_or("x");
    name.contains("$<")
        || written.is_empty()
        || written.starts_with('-')
        || written.contains(['=', '$', '{', ';', ',', '@', '\\'])
        || matches!(written, "TRUE" | "FALSE" | "ON" | "OFF" | "optimized" | "debug" | "PRIVATE" | "PUBLIC")
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let in_tree = if case.world.is_empty() { Vec::new() } else { words::prove(case) };
    in_tree.into_iter().chain(copied::prove(case)).chain(in_log(case)).collect()
}

fn in_log(case: &Case) -> Option<Finding> {
    let is_garbled = |clue: &Clue| match clue.event {
        Event::LibraryNotFound { name, .. } => is_garbled_library(name),
        // The value of a flag that the compiler does not know is left over as a word of its own.
        Event::CommandGarbled { sign: Garbling::SplitPath, .. } => {
            !case.beside(*clue).any(|other| matches!(other.event, Event::FlagRejected { .. }))
        }
        event => matches!(event, Event::CommandGarbled { .. }),
    };
    let clues: Vec<Clue> = case.clues().filter(is_garbled).collect();
    let first = *clues.first()?;
    let (sign, word) = match first.event {
        Event::CommandGarbled { sign, word } => (*sign, word.as_deref()),
        Event::LibraryNotFound { name, .. } => (
            if name.starts_with("-l-") || name == "-l" { Garbling::MissingArgument } else { Garbling::Unexpanded },
            Some(name.as_str()),
        ),
        _ => return None,
    };
    let line = first
        .command()
        .filter(|command| command.line > 0)
        .map(|command| Evidence::log(command.line, command.words.join(" ")));
    let finding = finding(sign, word, first.command()).explaining(clues.iter().copied()).evidence(line);
    let follows =
        |clue: &Clue| matches!(clue.event, Event::Code(_) | Event::SourceNotFound { .. } | Event::FlagRejected { .. });
    Some(finding.causing(case.beside(first).filter(follows)))
}

fn likely(summary: impl AsRef<str>) -> Finding {
    Finding::likely(CauseId::MalformedCommand, summary)
}

fn edit(summary: impl Into<String>) -> Fix {
    Fix::new(summary).by(Remedy::BuildEdit { change: None })
}

fn finding(sign: Garbling, word: Option<&str>, command: Option<&Command>) -> Finding {
    let shown = word.unwrap_or("an argument");
    match sign {
        Garbling::SeveralInputs | Garbling::BinaryAsSource => stray_inputs(word, command),
        Garbling::StandardInput => stray_dash(command),
        Garbling::MissingArgument | Garbling::NoInput => likely(match word {
            Some(word) => format!("The command has a flag without its value ({word}), as when a variable is empty."),
            None => "The command lacks its input or a flag's value, as when a variable is empty.".to_owned(),
        })
        .culprits(word)
        .fix(edit(
            "Show the full command (make V=1, or cmake --build -v), and set or drop the variable behind the gap.",
        )),
        Garbling::SplitPath => split_path(shown).culprits(word),
        Garbling::LineEndings => line_endings(word),
        Garbling::Unexpanded if is_flag(shown) => likely(format!("The flag {shown} stands where no flag belongs."))
            .culprit(shown)
            .fix(edit(format!(
                "See the full command (make V=1). If it starts with {shown}, the compiler's variable (CC, CXX) is \
                 empty, or a line break or `;` cuts the flags off; otherwise correct the quoting around it."
            )))
            .doubted("The full command shows what stands before it."),
        Garbling::Unexpanded if shown.contains("%{") => {
            likely(format!("The macro in {shown} is not defined, so it reached the command as it was written."))
                .culprit(shown)
                .fix(edit(
                    "Define that macro in the spec file, or write its value in its place. If the spec file does not \
                     use it, the packaging tool's own macros do: take another release of that tool.",
                ))
        }
        Garbling::Unexpanded => {
            let advice =
                "Find it in the build files, and correct the typo or quoting, or pass it where it is evaluated.";
            let is_leak = shown.contains("$<") || shown.contains("SHELL:");
            likely(format!("The command has a word that was not meant for it, or was left unevaluated: {shown}."))
                .culprits(word)
                .fix(edit(if is_leak { format!("{advice} {LEAK}") } else { advice.to_owned() }))
        }
    }
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("-l") && !word.contains('$')
}

fn stray_inputs(word: Option<&str>, command: Option<&Command>) -> Finding {
    let inputs: Vec<&str> = command.into_iter().flat_map(|command| command.inputs()).map(|(_, word)| word).collect();
    let binaries = inputs.iter().copied().filter(|word| path::is_library(word) || path::is_object(word));
    let binaries = distinct(binaries.chain(word).map(path::file_name));
    if binaries.is_empty() {
        return likely("The compile command has several inputs for one output; a stray word is taken for a file.")
            .culprits(inputs)
            .fix(edit(
                "Look in the command for a flag that lost its name, an unquoted space, or a library among the \
                 compile flags.",
            ));
    }
    // Build systems compile and link in steps of their own.
    let is_by_hand = command.map_or(word.is_some_and(path::is_object), |command| !command.has("-c"));
    let has_bare = inputs.iter().any(|word| *word == "-l" || word.starts_with("-l-"));
    let bare = if has_bare { ", and has -l flags without a name" } else { "" };
    let language = command.and_then(|command| command.values("-x").last());
    let language = language.map(|language| format!(" under -x {language}")).unwrap_or_default();
    likely(format!("The command hands {} to the compiler as a source file{language}{bare}.", listed(&binaries)))
        .culprits(binaries)
        .fixes(is_by_hand.then(|| edit("Put `-x none` before the objects and libraries, or put them before the -x.")))
        .fix(edit(format!(
            "Keep link items out of the compile flags. {LEAK} Evaluate or drop them there, or update the component \
             that does it."
        )))
        .fixes(
            (!is_by_hand)
                .then(|| edit("In a command that compiles and links at once, put `-x none` before the libraries.")),
        )
        .fix(Fix::workaround(
            "Putting -isystem before the archive, or filtering out *.a, only hides it: the other leaked words stay.",
        ))
}

fn stray_dash(command: Option<&Command>) -> Finding {
    let odd = command.and_then(|command| command.arguments().iter().find(|word| word.len() > 1 && word.ends_with('-')));
    let odd = odd.map(|word| path::file_name(word));
    let from = odd.map(|word| format!(", from {word}")).unwrap_or_default();
    likely(format!("The compiler was told to read standard input by a stray \"-\"{from}.")).culprits(odd).fix(edit(
        "Find where that word is put together: a variable or version suffix in it is empty, and a wrapper such as \
         hipcc splits it off.",
    ))
}

fn split_path(word: &str) -> Finding {
    // A flag is only taken for a file when a blank before it is part of its word.
    if word.starts_with('-') {
        return likely(format!("The flag {word} is quoted wrongly, so it is taken for a file.")).fix(edit(format!(
            "Remove the quotes around {word} in the build files or in CFLAGS, and any blank inside them."
        )));
    }
    let is_program_files = word.ends_with("Program");
    let more = match () {
        () if is_program_files => ", such as its short form C:\\PROGRA~1",
        () if word.contains(['/', '\\']) => "",
        () => {
            ". If none has a space, look for the word in the output of `env`: unset a variable that holds it, such \
            as ARCH, since Make takes those over"
        }
    };
    let finding = likely(format!("The command was split at a space, leaving {word} as a word of its own."))
        .fix(edit(format!("Quote the path or the flag, or use a folder without spaces in its name{more}.")));
    match is_program_files {
        true => finding,
        false => finding
            .doubted(format!("See the full command: if {word} stands there on purpose, it is a file that is missing.")),
    }
}

fn line_endings(script: Option<&str>) -> Finding {
    let script = script.unwrap_or("the script");
    likely(
        "A script has Windows line endings (CRLF), so the shell takes a carriage return (\\r) for part of each \
        command.",
    )
    .culprit("CRLF line endings")
    .fix(
        Fix::new(format!("Convert {script}, or the file that it is generated from, with dos2unix."))
            .by(Remedy::SourceEdit { change: None }),
    )
    .fix(Fix::new("If git converted it, set core.autocrlf to false and check the files out again."))
}
