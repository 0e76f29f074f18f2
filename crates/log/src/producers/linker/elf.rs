//! Symbols, relocations and libraries as GNU ld, gold, lld and mold report them. Structure comes
//! first, because it survives translation.

use super::{noted_objects, object, symbol};
use crate::line::{Line, bare, first_quoted};
use crate::pattern::first_name;
use crate::producers::sentence::topics;
use crate::producers::{Found, State, known_wording, translations};
use crate::window::Window;
use crate::{Event, Linker, Location, ObjectRef, PicOutput, Standing, Vendor, path};

pub fn read(message: &Line, linker: Option<Linker>, window: &Window, state: &mut State) -> Option<Found> {
    let is_placed = message.has_any(&["(.text", "(.data", "(.rodata", "(.init", "(.eh_frame", "(.bss", "(.hip"])
        && message.has("+0x");
    let is_linker = linker.is_some() || is_placed;
    if let Some(event) = relocation(message, is_linker, window).or_else(|| indirect_library(message)) {
        return Some(event.into());
    }
    if let Some(found) = duplicate(message, is_linker, window) {
        return Some(found.into());
    }
    if let Some(found) = undefined(message, linker, is_placed, window, state) {
        return Some(found);
    }
    linker?;
    if let Some(event) = missing_library(message) {
        return Some(event.into());
    }
    if message.has_any(translations::INCOMPATIBLE) {
        let event = Event::WrongArchitecture { file: Some(object(&message.text)?.file), found: None, wanted: None };
        return Some(Found { standing: Standing::Warning, ..event.into() });
    }
    if let Some(event) = known_wording(&window.line(), window) {
        return Some(event.into());
    }
    let is_context = message.text.trim_end().ends_with(':')
        || message.has_any(translations::WARNING)
        || message.has_any(&[
            "note:",
            "dwarf error",
            "in function",
            "more undefined",
            "no version information",
            "lto-wrapper",
            "final link failed: bad value",
            "failed to set dynamic section",
        ]);
    let by_topic = || topics::read(message).map(|event| Found { standing: Standing::Doubtful, ..event.into() });
    (!is_context && !message.is_blank())
        .then(|| by_topic().unwrap_or_else(|| Event::Other { message: window.line().shown.clone() }.into()))
}

fn relocation(message: &Line, is_linker: bool, window: &Window) -> Option<Event> {
    if !message.text.contains("R_") && !message.has_any(&["reloc", "gotpcrel"]) {
        return None;
    }
    let is_name =
        |word: &&str| word.starts_with("R_") && word.len() > 6 && word.bytes().all(|byte| !byte.is_ascii_lowercase());
    let name = message.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').find(is_name);
    let asks_for_pic = |line: &Line| line.has_any(&["-fpic", "-fpie"]);
    let is_pic = asks_for_pic(message)
        || (name.is_some() && window.ahead(1).any(|next| asks_for_pic(&next) && !next.has("r_") && !next.is_command()));
    let owner = || {
        let before = name.and_then(|name| message.text.split(name).next()).unwrap_or(&message.text);
        let noted = || noted_objects(window).into_iter().rfind(|found| !path::is_shared_library(&found.file));
        object(before).or_else(noted).or_else(|| {
            window.behind(1).find_map(|previous| object(&previous.text).filter(|_| previous.text.ends_with(':')))
        })
    };
    if (is_pic && (name.is_some() || is_linker && message.has("reloc")))
        || (name.is_some() && message.has_any(&["can not be used", "cannot be used"]))
    {
        let output = if message.has("pie") {
            Some(PicOutput::Pie)
        } else {
            message.has("shared").then_some(PicOutput::SharedLibrary)
        };
        return Some(Event::NotPositionIndependent {
            object: owner(),
            relocation: Some(name.unwrap_or("an absolute relocation").to_owned()),
            output,
        });
    }
    let overflows =
        message.has_any(&["truncated to fit", "out of range", "relocation overflow", "failed to convert gotpcrel"]);
    let is_translated = name.is_some() && message.has("+0x") && !message.has("relocation");
    if is_translated || (overflows && (name.is_some() || message.has("reloc") || message.has("gotpcrel"))) {
        let against = message.after(" against ").unwrap_or(&message.text);
        let symbol = first_quoted(against).filter(|name| !name.starts_with('.')).map(str::to_owned);
        return Some(Event::RelocationOverflow {
            relocation: name.unwrap_or("a relocation").to_owned(),
            symbol,
            object: owner(),
        });
    }
    None
}

fn indirect_library(message: &Line) -> Option<Event> {
    let library = message.text.contains("DSO").then(|| object(&message.text))??;
    Some(Event::SymbolInIndirectLibrary { library: library.file })
}

fn duplicate(message: &Line, is_linker: bool, window: &Window) -> Option<Event> {
    // Apple's linker ends with a count of them.
    if message.has_any(&["duplicate symbols", "duplicate symbol for architecture"]) {
        return None;
    }
    let (name, mut objects) = if let Some(rest) = message.after("duplicate symbol: ") {
        // mold lists the two files first.
        let fields: Vec<&str> = rest.split(": ").collect();
        let (name, files) = fields.split_last()?;
        (*name, files.iter().filter_map(|file| object(file)).chain(noted_objects(window)).collect::<Vec<_>>())
    } else if let Some(rest) = message.after("duplicate symbol ") {
        let name = first_name(rest);
        (name.strip_prefix('_').unwrap_or(name), window.ahead(2).filter_map(|line| object(&line.text)).collect())
    } else {
        // The tables' words are in lower case, which `has` knows only for ASCII.
        if message.text.is_ascii()
            && !message.has("multiple definition of")
            && !message.has_any(translations::DUPLICATE)
        {
            return None;
        }
        let (said, first_seen) = message.text.split_once("; ").unwrap_or((&message.text, ""));
        let phrase = said.rsplit("): ").next().unwrap_or(said);
        let without_name = phrase.replace(first_quoted(phrase).unwrap_or("\n"), "").to_lowercase();
        let is_phrase = |words: &[&str]| {
            without_name
                .split(": ")
                .filter(|field| !field.contains('/'))
                .any(|field| words.iter().any(|word| field.contains(word)))
        };
        let is_plain = message.has("multiple definition of");
        let is_numbered = crate::producers::compiler::location(said).is_some() && !message.has("error");
        if !is_plain
            && !((is_linker || is_numbered && first_quoted(phrase).is_some()) && is_phrase(translations::DUPLICATE))
        {
            return None;
        }
        let neighbours = window
            .behind(1)
            .chain(window.ahead(1))
            .filter_map(|line| object(&line.text).filter(|_| !line.is_command()));
        let named = said.split(" in '").chain([first_seen]).filter_map(object);
        (symbol_in(phrase).filter(|name| name.contains(char::is_alphabetic))?, named.chain(neighbours).collect())
    };
    objects.dedup();
    objects.truncate(2);
    let sections = message.text.split("(.").skip(1).filter_map(|rest| rest.split(['.', '+', ')', '[', '$']).next());
    Some(Event::DuplicateSymbol {
        symbol: symbol(name),
        objects,
        sections: sections.map(|it| format!(".{it}")).collect(),
    })
}

/// The quoted name, or in languages that leave it bare, the one word in Latin letters.
fn symbol_in(phrase: &str) -> Option<&str> {
    let eaten_backtick = || {
        phrase
            .split_once("reference to")
            .or_else(|| phrase.split_once("definition of"))
            .map(|(_, rest)| rest.trim_start_matches(" symbol").trim().trim_matches('\''))
    };
    let bare_word = || {
        phrase
            .rsplit(": ")
            .next()?
            .split(' ')
            .filter(|word| word.is_ascii() && !word.is_empty())
            .max_by_key(|word| word.len())
    };
    let opened = phrase.split_once("to'").map(|(_, rest)| rest.split('\'').next().unwrap_or(rest));
    opened.or_else(|| first_quoted(phrase)).or_else(eaten_backtick).or_else(bare_word).filter(|name| !name.is_empty())
}

fn undefined(
    message: &Line,
    linker: Option<Linker>,
    is_placed: bool,
    window: &Window,
    state: &mut State,
) -> Option<Found> {
    let by_lld = [
        "undefined symbol: ",
        "undefined hidden symbol: ",
        "undefined protected symbol: ",
        "undefined reference due to --no-allow-shlib-undefined: ",
        "undefined reference: ",
    ];
    if let Some(name) = by_lld
        .iter()
        .find_map(|phrase| message.after(phrase))
        .filter(|_| linker.is_some() || message.starts("error: undefined"))
    {
        let (name, inline_note) = name.split_once(">>>").unwrap_or((name, ""));
        let (name, inline_object) = name
            .split_once(": ")
            .filter(|(file, _)| object(file).is_some())
            .map_or((name, None), |(file, name)| (name, object(file)));
        let referrer =
            inline_object.or_else(|| object(inline_note)).or_else(|| noted_objects(window).into_iter().next());
        let is_device = window.raw_ahead().take(40).any(|raw| raw.has("amdgcn-link command failed"))
            || window.raw_ahead().take(2).any(|raw| raw.has(">>>") && raw.has("-gfx") && raw.has("/tmp/"));
        let symbol = symbol(name);
        return Some(
            if is_device {
                Event::UndefinedDeviceSymbol { symbol, vendor: Vendor::Amd }
            } else {
                Event::UndefinedSymbol { symbol, referrer }
            }
            .into(),
        );
    }
    let is_english = message.has_any(&["undefined reference to", "undefined references to"]);
    let is_numbered =
        || crate::producers::compiler::location(&message.text).is_some() || object(&message.text).is_some();
    let is_translated = message.has_any(translations::UNDEFINED)
        && !message.has("undefined")
        && (linker.is_some()
            || is_placed
            || is_numbered() && (!message.has("error") || object(&message.text).is_some()));
    let is_hidden = message.has("hidden symbol '") && message.has_any(&["isn't defined", "referenced by dso"]);
    let is_unknown_language = is_placed
        && !message.text.is_ascii()
        && !message.has_any(translations::WARNING)
        && !message.text.ends_with(':');
    if !(is_english || is_translated || is_hidden || is_unknown_language) {
        return None;
    }
    let split = message
        .lower
        .find("undefined reference")
        .or_else(|| message.text.rfind("): ").filter(|_| is_placed))
        .unwrap_or(0);
    let (place, phrase) = message.text.split_at(split);
    let mut name = symbol_in(phrase)?.to_owned();
    // A terminal wraps long names anywhere, even inside a word.
    if phrase.matches('\'').count() == 1 && !phrase.ends_with('\'') {
        name.extend(
            window
                .ahead(1)
                .filter_map(|next| next.text.strip_suffix('\'').filter(|rest| !rest.contains(": ")).map(str::to_owned)),
        );
    }
    // gold gives the version apart.
    if let Some(version) = message.after("', version '") {
        name = format!("{}@{}", name.split("', version").next()?, version.trim_end_matches('\''));
    }
    // GNU ld words it so only when an indirect library has the symbol, so its version is not what lacks.
    if message.has("reference to symbol") {
        name.truncate(name.find('@').unwrap_or(name.len()));
    }
    if linker == Some(Linker::Nvlink) {
        return Some(Event::UndefinedDeviceSymbol { symbol: symbol(&name), vendor: Vendor::Nvidia }.into());
    }
    let place = if split == 0 { phrase.split('\'').next().unwrap_or("") } else { place };
    let referrer = referrer(place, message.number, window, state);
    let source = place
        .split(":(")
        .next()
        .filter(|file| path::is_source(file))
        .map(|file| Location { file: file.to_owned(), line: None });
    let at = source.or_else(|| crate::producers::compiler::location(place));
    Some(Found { at, ..Event::UndefinedSymbol { symbol: symbol(&name), referrer }.into() })
}

/// GNU ld names the object once, in the "in function" line above its references.
fn referrer(place: &str, number: u64, window: &Window, state: &mut State) -> Option<ObjectRef> {
    let heading = || {
        window
            .behind(1)
            .filter(|line| !line.is_command() && !line.has("+0x"))
            .find_map(|line| object(&line.text).filter(|_| line.text.contains('\'')))
    };
    let earlier = state.referrer.take().filter(|(_, line)| number.abs_diff(*line) <= 2).map(|(object, _)| object);
    let found = object(place).or_else(heading).or(earlier)?;
    state.referrer = Some((found.clone(), number));
    Some(found)
}

fn missing_library(message: &Line) -> Option<Event> {
    if let Some((library, rest)) = message.text.split_once(", ").filter(|_| message.has("-rpath-link")) {
        let needed_by = object(rest).map_or_else(String::new, |found| found.file);
        return Some(Event::DependencyNotFound { library: object(library)?.file, needed_by });
    }
    if let Some(name) = ["framework not found ", "framework '"].iter().find_map(|phrase| message.after(phrase)) {
        return Some(Event::library_not_found(format!("-framework {}", first_name(name))));
    }
    if let Some(name) = ["library not found: ", "library '"]
        .iter()
        .find_map(|phrase| message.after(phrase))
        .filter(|_| message.has("not found"))
    {
        return Some(Event::library_not_found(format!("-l{}", first_name(name))));
    }
    let is_absent = message.has_any(translations::NOT_FOUND)
        || message.has_any(&["library not found", "file not found", "no such file", "could not open"]);
    let is_input = |word: &&str| word.starts_with("-l") || path::is_library(word) || path::is_object(word);
    let name = message
        .text
        .split([' ', '\''])
        .map(bare)
        .find(is_input)
        .filter(|_| is_absent && !message.has("output file"))?;
    Some(Event::library_not_found(name))
}
