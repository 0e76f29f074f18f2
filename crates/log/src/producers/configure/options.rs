//! Options that a project does not know, has renamed, or refuses the value of.

use crate::line::{Line, bare, first_quoted};
use crate::producers::advice::is_setting_name;
use crate::{Event, words};

const MOST_CHOICES: usize = 40;

rows!(pub static WORDINGS: Event = |m| {
    "configure: error: unrecognized option: {}" | "configure: error: unrecognized options: {}" => unknown([m.get(0)]),
    "unknown option '--{..}'." => unknown([format!("--{}", m.get(0)).as_str()]),
    "error: unknown options: {}" | "error: unknown option: {}"
        => m.line.has("meson").then(|| unknown(m.get(0).split(", "))),

    // Older releases of Meson name an option by its description, or not at all.
    "error: value {} (of type {}) for {..}option {} is not one of the choices{..}: {..}"
        => invalid(m.optional(3), m.get(0), m.get(5)),
    "error: value {} for {..}option {} is not one of the choices{..}: {..}"
        => invalid(m.optional(2), m.get(0), m.get(4)),
    "error: value {} for option {} is not in allowed choices: {..}" => invalid(m.optional(1), m.get(0), m.get(2)),
    "error: options {} are not in allowed choices: {..}" => invalid(None, m.get(0), m.get(1)),
    "error: unknown option {} value {..}. possible values are {..}" => invalid(m.optional(0), m.get(1), m.get(2)),
    "error: option {} value {} is not boolean" => invalid(m.optional(0), m.get(1), "true, false"),
    "error: value {} is not boolean" => invalid(None, m.get(0), "true, false"),
    "error: value {} for option {} is {} than {} value {}" => invalid(m.optional(1), m.get(0), m.get(4)),
    "error: new value {} is {} than {} value {}" => invalid(None, m.get(0), m.get(3)),
    "error: bad value {} for {}" | "error: invalid value {} for {}"
        => m.get(1).starts_with("--").then(|| invalid(m.optional(1), m.get(0), "")),
});

fn unknown<'a>(names: impl IntoIterator<Item = &'a str>) -> Event {
    Event::OptionUnused { names: names.into_iter().map(str::to_owned).collect() }
}

fn invalid(name: Option<String>, value: &str, choices: &str) -> Event {
    let listed = choices.split([',', ' ', ';', '|', '[', ']', '{', '}']).map(bare);
    let choices = listed.filter(|choice| !["", "or", "and", "are", "is"].contains(choice));
    let choices = choices.map(str::to_owned).take(MOST_CHOICES).collect();
    Event::OptionInvalid { name: name.filter(|name| !name.contains(' ')), value: value.to_owned(), choices }
}

/// A project's own sentence about one of its options.
pub fn read_sentence(message: &Line) -> Option<Event> {
    let named = message.words().filter_map(|word| word.split('=').next()).filter(|word| is_setting_name(word));
    match words::distinct(named.map(|name| name.trim_start_matches("-D")))[..] {
        [first, second] => renamed(message, first, second),
        [only] => refused_value(message, only).or_else(|| removed(message, only)),
        _ => None,
    }
}

fn renamed(message: &Line, first: &str, second: &str) -> Option<Event> {
    let is_retired = message.has_any(&["deprecated", "removed", "no longer", "obsolete"]);
    let has_heir = message.has_any(&["use ", "instead", "in favo", " set "]);
    if !(is_retired && has_heir || message.has_any(&["renamed", "replaced", "superseded", "is now "])) {
        return None;
    }
    let is_new_first = message.after("instead of").is_some_and(|rest| rest.contains(second));
    let (old, new) = if is_new_first { (second, first) } else { (first, second) };
    Some(Event::OptionRenamed { old: old.to_owned(), new: new.to_owned() })
}

fn removed(message: &Line, name: &str) -> Option<Event> {
    let is_removed = message.has_any(&["has been removed", "was removed", "no longer supported", "no longer exists"]);
    (is_removed && (message.has("option") || name.starts_with("--"))).then(|| unknown([name]))
}

fn refused_value(message: &Line, name: &str) -> Option<Event> {
    const LISTS: &[&str] =
        &["one of", "values are", "values:", "options are", "choices are", "choices:", "choose from"];
    let (lead, choices) = LISTS.iter().find_map(|lead| Some((lead, message.after(lead)?)))?;
    let before = &message.text[..message.lower.find(lead)?];
    let after_name =
        before.split_once(name).and_then(|(_, rest)| rest.strip_prefix([':', '='])?.split_whitespace().next());
    let after_name = after_name.map(bare).filter(|word| !["Invalid", "Unknown", "Unsupported"].contains(word));
    let value = first_quoted(before).filter(|value| *value != name).or(after_name);
    let choices = choices.split(". ").next()?;
    let choices = choices.rsplit_once(": ").map_or(choices, |(_, list)| list);
    let choices = choices.split(" for ").next()?.split(" when ").next()?;
    let is_prose = choices.split(' ').any(|word| ["must", "the", "those", "these", "them", "please"].contains(&word));
    // GoogleTest lists the two values that differ.
    let is_prose = is_prose || message.has("expected equality");
    (!is_prose).then(|| invalid(Some(name.to_owned()), value.unwrap_or(""), choices))
}
