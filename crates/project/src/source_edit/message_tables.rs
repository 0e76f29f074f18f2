//! Replaces the C library's arrays of messages by the functions that give the same texts.

use std::rc::Rc;

use buildwhy_model::words::is_word_character;

use super::edits::Edits;
use super::files::{Files, Source};
use super::include;
use super::lexer::Token;
use super::outline::{Declaration, is_keyword};

const TABLES: &[(&str, &str)] = &[("sys_errlist", "strerror"), ("sys_siglist", "strsignal")];
const LENGTH: &str = "sys_nerr";

pub fn use_functions(files: &Files) -> Edits {
    let names = TABLES.iter().map(|(table, _)| *table).chain([LENGTH]);
    names.flat_map(|name| files.mentioning(name)).map(|source| in_file(&source)).collect()
}

fn in_file(source: &Rc<Source>) -> Edits {
    // A stand-in for strerror would then call itself.
    let is_function = |name: &str| TABLES.iter().any(|(_, function)| *function == name);
    if source.outline().functions.iter().any(|function| is_function(source.at(function.name))) {
        return Edits::default();
    }
    let (mut removals, mut calls, mut bounds) = (Edits::default(), Edits::default(), Edits::default());
    let mut declared = Vec::new();
    for start in source.positions_of("extern") {
        let Some(end) = (start..source.lexed.code.len()).find(|&at| source.at(at) == ";") else { continue };
        let names = Declaration::parse(source, start..end).map(|it| it.declarators).unwrap_or_default();
        if !names.is_empty() && names.iter().all(|declarator| is_gone(source.at(declarator.name))) {
            removals = removals.and(Edits::remove(source, source.span(start..end + 1)));
        }
        declared.push(source.span(start..end));
    }
    for run in source.token_runs() {
        for at in 1..run.len() {
            let is_declared = is_keyword(source.text(&run[at - 1]))
                || declared.iter().any(|statement| statement.contains(&run[at].span.start));
            if is_gone(source.text(&run[at])) && !is_declared {
                calls.extend(as_call(source, &run[at..]));
                bounds.extend(unbounded(source, run, at));
            }
        }
    }
    let with = |edits: Edits, header: &str| match edits.is_empty() || include::has(source, header) {
        true => edits,
        false => edits.and(include::add(source, &format!("<{header}>"))),
    };
    removals.and(with(calls, "string.h")).and(with(bounds, "limits.h"))
}

fn is_gone(name: &str) -> bool {
    name == LENGTH || TABLES.iter().any(|(table, _)| *table == name)
}

fn as_call(source: &Rc<Source>, tokens: &[Token]) -> Option<Edits> {
    let [name, open, rest @ ..] = tokens else { return None };
    let (_, function) = TABLES.iter().find(|(table, _)| *table == source.text(name) && source.text(open) == "[")?;
    let mut depth = 1;
    let close = rest.iter().find(|token| {
        depth += i32::from(source.text(token) == "[") - i32::from(source.text(token) == "]");
        depth == 0
    })?;
    let opening = Edits::replace(source, name.span.start..open.span.end, format!("{function}("));
    Some(opening.and(Edits::replace(source, close.span.clone(), ")")))
}

/// strerror takes any number, so a check against the array's length always holds. A loop's bound must stay.
fn unbounded(source: &Rc<Source>, run: &[Token], at: usize) -> Option<Edits> {
    let is_compared = match source.text(&run[at - 1]) {
        "=" => at > 1 && matches!(source.text(&run[at - 2]), "<" | ">"),
        sign => matches!(sign, "<" | ">"),
    };
    let line = &source.file.text[source.file.line_at(run[at].span.start)];
    let is_loop = line.split(|c| !is_word_character(c)).any(|word| matches!(word, "for" | "while"));
    let is_check = source.text(&run[at]) == LENGTH && is_compared && !is_loop;
    is_check.then(|| Edits::replace(source, run[at].span.clone(), "INT_MAX"))
}
