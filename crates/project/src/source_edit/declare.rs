//! Declarations of C functions, written from their definitions.

use std::rc::Rc;

use super::edits::Edits;
use super::files::{Files, Source};
use super::include;
use super::outline::{Declaration, Function, is_keyword};
use crate::tree::shared_depth;

/// Where a missing declaration comes from. A header is tidier, and may bring in what clashes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preference {
    Header,
    Local,
}

pub struct Definition {
    pub source: Rc<Source>,
    pub function: Function,
}

fn defined_in(source: &Rc<Source>, name: &str) -> Option<Definition> {
    let function = source.outline().functions.iter().find(|function| source.at(function.name) == name)?;
    Some(Definition { source: Rc::clone(source), function: function.clone() })
}

/// The definition that a call in `user` means: its own, or else the nearest, if the nearest ones agree.
pub fn definition(files: &Files, user: &Rc<Source>, name: &str) -> Option<Definition> {
    if let Some(own) = defined_in(user, name) {
        return Some(own);
    }
    let sources = files.mentioning(name);
    let mut all: Vec<_> =
        sources.iter().filter(|source| source.is_c()).filter_map(|source| defined_in(source, name)).collect();
    all.retain(|found| !found.function.is_static(&found.source));
    let nearness = |found: &Definition| shared_depth(found.source.folder(), user.folder());
    let nearest = all.iter().map(nearness).max()?;
    all.retain(|found| nearness(found) == nearest);
    let first = all.pop()?;
    all.iter().all(|other| other.prototype() == first.prototype()).then_some(first)
}

impl Definition {
    fn prototype(&self) -> String {
        self.function.prototype(&self.source)
    }
}

/// Whether a file declares or defines the name at its top level, or as a macro.
pub fn declares(source: &Source, name: &str) -> bool {
    let is_macro = source.token_runs().skip(1).any(|run| run.get(1).is_some_and(|token| source.text(token) == name));
    is_macro || source.positions_of(name).any(|at| source.lexed.code[at].depth == 0)
}

pub fn declare(files: &Files, user: &Rc<Source>, name: &str, preference: Preference) -> Option<Edits> {
    let definition = definition(files, user, name);
    let mentions = files.mentioning(name);
    let headers: Vec<_> = mentions.iter().filter(|file| file.is_header() && declares(file, name)).collect();
    let is_own = definition.as_ref().is_some_and(|found| Rc::ptr_eq(&found.source, user));
    if (preference == Preference::Header && !is_own || definition.is_none())
        && let Some(edits) = headers.iter().find_map(|header| include_own(files, user, header))
    {
        return Some(edits);
    }
    let definition = definition?;
    let prototype = definition.prototype();
    if is_own || !headers.is_empty() {
        return before_first_use(user, name, &prototype);
    }
    if preference == Preference::Header
        && let Some(edits) = in_shared_header(files, user, &definition)
    {
        return Some(edits);
    }
    // No header has it, so the neighbours that call it are in the same trouble.
    let is_alike = |other: &&Rc<Source>| other.is_c() && other.folder() == user.folder() && !declares(other, name);
    let callers = mentions.iter().filter(is_alike).chain([user]);
    Some(callers.filter_map(|caller| before_first_use(caller, name, &prototype)).collect())
}

fn include_own(files: &Files, user: &Rc<Source>, header: &Source) -> Option<Edits> {
    let way = files.search_path(user).into_iter().find_map(|folder| header.file.path.strip_prefix(folder).ok())?;
    let name = way.to_str()?.replace('\\', "/");
    (!include::has(user, &name)).then(|| include::add(user, &format!("\"{name}\"")))
}

/// Adds the prototype to a header that the caller and the definition both include.
fn in_shared_header(files: &Files, user: &Source, definition: &Definition) -> Option<Edits> {
    let theirs = files.included_by(&definition.source);
    let mut shared = files.included_by(user);
    shared.retain(|header| theirs.iter().any(|other| Rc::ptr_eq(other, header)));
    let last_prototype = |header: &Rc<Source>| {
        let is_prototype = |tokens: &&std::ops::Range<usize>| {
            header.before(tokens.end) == ")" && !header.lexed.code[tokens.end].is_conditional
        };
        let prototypes = header.outline().declarations.iter().filter(is_prototype);
        let is_its_own = header.file.path.file_stem() == definition.source.file.path.file_stem();
        Some(((is_its_own, prototypes.clone().count()), prototypes.clone().next_back()?.end, Rc::clone(header)))
    };
    let (_, semicolon, header) = shared.iter().filter_map(last_prototype).max_by_key(|(fitness, ..)| *fitness)?;
    Some(Edits::line_after(&header, header.start(semicolon), &definition.prototype()))
}

/// Puts a line above the first function that uses the name, and above that function's comment.
fn before_first_use(source: &Rc<Source>, name: &str, line: &str) -> Option<Edits> {
    let functions = &source.outline().functions;
    let uses = |function: &&Function| function.body.clone().any(|at| source.at(at) == name);
    // A use may hide in a macro, and one under #if may not be the first that is compiled.
    let first = functions.iter().find(uses).or(functions.first().filter(|_| source.file.text.contains(name)))?;
    let is_plain =
        |function: &&Function| function.start <= first.start && !source.lexed.code[function.start].is_conditional;
    let start = functions.iter().rfind(is_plain).unwrap_or(first).start;
    let offset = source.start(start);
    let after_code = start.checked_sub(1).map(|last| source.lexed.code[last].span.end);
    let after_directive = source.lexed.directives.iter().map(|line| line.span.end).rfind(|end| *end < offset);
    Some(match after_code.max(after_directive).filter(|end| source.file.line_at(*end).end <= offset) {
        Some(end) => Edits::line_after(source, end, line),
        None => Edits::insert(source, offset, format!("{line}\n")),
    })
}

/// Where a file declares `name()`, at its top level or in a block.
fn empty_declarations<'s>(source: &'s Source, name: &'s str) -> impl Iterator<Item = usize> + 's {
    source.positions_of(name).filter(|&at| {
        let is_declared = source.lexed.code[at].depth == 0
            || statement_start(source, at).is_some_and(|start| is_keyword(source.at(start)));
        let is_in_value = statement_start(source, at).is_some_and(|start| (start..at).any(|at| source.at(at) == "="));
        [1, 2].map(|ahead| source.at(at + ahead)) == ["(", ")"]
            && matches!(source.at(at + 3), ";" | ",")
            && is_declared
            && !is_in_value
    })
}

fn statement_start(source: &Source, index: usize) -> Option<usize> {
    (0..=index).rfind(|&at| matches!(source.before(at), "" | ";" | "{" | "}"))
}

pub fn prototype(files: &Files, user: &Rc<Source>, name: &str) -> Option<Edits> {
    let Definition { source, function } = definition(files, user, name)?;
    let parameters = function.parameter_list(&source);
    let users = if function.is_static(&source) { vec![Rc::clone(&source)] } else { files.mentioning(name) };
    let has_its_own = |user: &Rc<Source>| !Rc::ptr_eq(user, &source) && defined_in(user, name).is_some();
    let complete = |user: &Rc<Source>| -> Edits {
        empty_declarations(user, name)
            .map(|at| Edits::replace(user, user.span(at + 1..at + 3), format!("({parameters})")))
            .collect()
    };
    Some(users.iter().filter(|user| !has_its_own(user)).map(complete).collect())
}

/// Replaces `char *malloc();` by the header that declares it.
pub fn use_system(files: &Files, source: &Rc<Source>, name: &str, header: &str) -> Option<Edits> {
    if definition(files, source, name).is_some() {
        return None;
    }
    let remove = |at: usize| {
        let start = statement_start(source, at)?;
        let end = (at..source.lexed.code.len()).find(|&later| source.at(later) == ";")?;
        let declaration = Declaration::parse(source, start..end).filter(|_| is_keyword(source.at(start)))?;
        let position = declaration.declarators.iter().position(|declarator| declarator.name == at)?;
        let own = &declaration.declarators[position].tokens;
        Some(match (position, declaration.declarators.get(1)) {
            (_, None) => Edits::remove(source, source.span(start..end + 1)),
            (0, Some(next)) => Edits::replace(source, source.start(own.start)..source.start(next.tokens.start), ""),
            _ => Edits::replace(source, source.span(own.start - 1..own.end), ""),
        })
    };
    let removals: Edits = source.positions_of(name).filter(|&at| source.at(at + 1) == "(").filter_map(remove).collect();
    let include = (!include::has(source, header)).then(|| include::add(source, &format!("<{header}>")));
    (!removals.is_empty()).then(|| removals.and(include.unwrap_or_default()))
}
