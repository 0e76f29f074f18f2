//! Edits of a word or two.

use std::rc::Rc;

use buildwhy_model::words::is_word_character;

use super::declare;
use super::edits::Edits;
use super::files::{Files, Source};
use super::lexer::{Kind, Token};
use super::outline::{is_macro_like, partner, split};

/// Functions whose format is this argument, counted from 0.
const FORMAT_POSITIONS: &[(&[&str], usize)] = &[
    (&["printf", "warn", "warnx", "printw"], 0),
    (&["fprintf", "sprintf", "dprintf", "asprintf", "syslog", "err", "errx", "wprintw"], 1),
    (&["snprintf", "error", "mvprintw"], 2),
    (&["mvwprintw"], 3),
];

/// Each token of the code and the macros, with those after it.
fn tails(source: &Source) -> impl Iterator<Item = &[Token]> {
    source.token_runs().flat_map(|run| (0..run.len()).map(move |at| &run[at..]))
}

pub fn drop_register(source: &Rc<Source>) -> Edits {
    // `register int r asm("r9")` names a machine register, and is still allowed.
    let is_pinned = |tail: &[Token]| {
        let mut words =
            tail.iter().map(|token| source.text(token)).take_while(|word| !matches!(*word, ";" | "=" | ")"));
        words.any(|word| word.trim_matches('_') == "asm")
    };
    let keywords = tails(source).filter(|tail| source.text(&tail[0]) == "register" && !is_pinned(tail));
    let is_defined = |tail: &&[Token]| source.file.text[..tail[0].span.start].trim_end().ends_with("define");
    keywords.filter(|tail| !is_defined(tail)).map(|tail| Edits::remove(source, tail[0].span.clone())).collect()
}

/// `throw(A, B)` after a function's parameters. `noexcept(false)` says the same, even of a destructor.
pub fn drop_throw_lists(source: &Rc<Source>) -> Edits {
    let list = |at: usize| {
        let close = partner(source, at + 1).filter(|&close| source.at(at + 1) == "(" && close > at + 2)?;
        let parameters =
            partner(source, if source.before(at) == "const" { at.checked_sub(2)? } else { at.checked_sub(1)? })?;
        let is_statement = parameters >= at || matches!(source.before(parameters), "if" | "while" | "for");
        (!is_statement).then(|| Edits::replace(source, source.span(at..close + 1), "noexcept(false)"))
    };
    source.positions_of("throw").filter_map(list).collect()
}

/// Replaces a name, with its scopes if `old` has any.
pub fn rename(source: &Rc<Source>, old: &str, new: &str) -> Edits {
    let text = &source.file.text;
    let is_name = |tail: &&[Token]| {
        let (start, rest) = (tail[0].span.start, &text[tail[0].span.start..]);
        let is_member = text[..start].ends_with('.') || text[..start].ends_with("->");
        let is_whole = rest.strip_prefix(old).is_some_and(|after| !after.starts_with(is_word_character));
        tail[0].kind == Kind::Word && is_whole && !is_member
    };
    let starts = tails(source).filter(is_name).map(|tail| tail[0].span.start);
    starts.map(|start| Edits::replace(source, start..start + old.len(), new)).collect()
}

pub fn rename_own(files: &Files, user: &Rc<Source>, name: &str) -> Option<Edits> {
    let definition = declare::definition(files, user, name)?;
    let new = format!("own_{name}");
    // A definition under #if stands in for the library's, and the calls are meant for either.
    let is_stand_in = definition.source.lexed.code[definition.function.name].is_conditional;
    (!is_stand_in && files.mentioning(&new).is_empty()).then_some(())?;
    let is_static = definition.function.is_static(&definition.source);
    let users = if is_static { vec![definition.source] } else { files.mentioning(name) };
    Some(users.iter().map(|user| rename(user, name, &new)).collect())
}

fn only(mut positions: impl Iterator<Item = usize>) -> Option<usize> {
    positions.next().filter(|_| positions.next().is_none())
}

pub fn insert(source: &Rc<Source>, line: u64, text: &str, code: &str) -> Option<Edits> {
    let first = code.split(|c| !is_word_character(c)).next()?;
    let is_bare = |at: usize| !matches!(source.before(at), "." | ">" | ":" | "typename");
    let is_alike = |at: usize| !code.contains("::") || matches!(source.at(at + 1), ":" | "<");
    let at = only(source.on_line(line).filter(|&at| source.at(at) == first && is_bare(at) && is_alike(at)))?;
    Some(Edits::insert(source, source.start(at), text))
}

pub fn mark_inline(source: &Rc<Source>, line: u64, function: &str) -> Option<Edits> {
    let own = source.on_line(line);
    let name = only(own.clone().filter(|&at| source.at(at) == function && source.at(at + 1) == "("))?;
    // The type may have the line above to itself.
    let start = if name > own.start { own.start } else { source.on_line(line.checked_sub(1)?).start };
    let is_definition = source.at(partner(source, name + 1)? + 1) != ";";
    let is_plain = (start..name).all(|at| !matches!(source.at(at), "inline" | "template" | ";" | "}" | "="));
    (is_definition && is_plain && start < name).then(|| Edits::insert(source, source.start(start), "inline "))
}

pub fn mark_unused(source: &Rc<Source>, line: u64, name: &str) -> Option<Edits> {
    let is_declared = |&at: &usize| {
        source.at(at) == name
            && (at > 0 && source.is_word(at - 1) || matches!(source.before(at), "*" | "&" | "," | ">"))
    };
    let at = source.on_line(line).find(is_declared)?;
    // Between a pointer's star and its name, the attribute would be the pointer type's.
    let first = (0..=at).rfind(|&first| !matches!(source.before(first), "*" | "&"))?;
    let ends_here = matches!(source.at(at + 1), ";" | "," | "=" | ")");
    Some(match ends_here {
        true => Edits::insert(source, source.lexed.code[at].span.end, " __attribute__((unused))"),
        false => Edits::insert(source, source.start(first), "__attribute__((unused)) "),
    })
}

/// `printf(text)` becomes `printf("%s", text)`.
pub fn literal_format(source: &Rc<Source>, line: u64) -> Option<Edits> {
    let format_of = |at: usize| {
        let (_, position) = FORMAT_POSITIONS.iter().find(|(names, _)| names.contains(&source.at(at)))?;
        let close = partner(source, at + 1).filter(|_| source.at(at + 1) == "(")?;
        let arguments = split(source, at + 2..close, ",");
        let format = arguments.last().filter(|_| arguments.len() == position + 1)?;
        // A string in it may have `%%`, which means something else as an argument.
        let has_literal =
            format.clone().any(|at| source.lexed.code[at].kind == Kind::Text && source.at(at).contains('%'));
        (!has_literal && source.lexed.code[format.start].kind != Kind::Text).then_some(format.start)
    };
    let format = only(source.on_line(line).filter_map(format_of))?;
    Some(Edits::insert(source, source.start(format), "\"%s\", "))
}

/// `"%"PRIu64` becomes `"%" PRIu64`.
pub fn space_after_literals(source: &Rc<Source>) -> Edits {
    let gap = |tail: &[Token]| {
        let [literal, word, ..] = tail else { return None };
        let name = source.text(word);
        let is_macro = is_macro_like(name) && !name.starts_with('_')
            || ["PRI", "SCN", "__"].iter().any(|start| name.starts_with(start));
        let is_joined = literal.kind == Kind::Text && word.kind == Kind::Word && literal.span.end == word.span.start;
        (is_joined && is_macro).then(|| Edits::insert(source, word.span.start, " "))
    };
    tails(source).filter_map(gap).collect()
}

/// `Box<T>(int)` becomes `Box(int)`.
pub fn plain_constructor_name(source: &Rc<Source>, line: u64) -> Option<Edits> {
    let arguments = |at: usize| {
        let close = partner(source, at).filter(|&close| source.at(at) == "<" && source.at(close + 1) == "(")?;
        Some(Edits::replace(source, source.span(at..close + 1), ""))
    };
    source.on_line(line).find_map(arguments)
}
