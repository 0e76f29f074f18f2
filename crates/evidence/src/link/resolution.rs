//! Symbol resolution, by the rules of each linker.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use buildwhy_formats::binary::{Binding, Lto, Object, Shared, Symbol};
use buildwhy_model::{Linker, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{Contents, Files, Index, Key, Slot, key};
use super::inputs::{Input, Inputs};
use super::line::{Line, Mode};

const MOST_USERS: usize = 8;

/// Something that the linker loaded: an object, an archive's member or a shared library.
#[derive(Clone)]
pub struct Unit {
    /// Index into the inputs' files.
    pub input: usize,
    pub member: Option<(Slot, String)>,
    /// Kept for shared libraries only.
    pub library: Option<Rc<Object>>,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// The first unit that defines it.
    pub definer: Option<usize>,
    pub is_strong: bool,
    pub is_versioned: bool,
    /// The first few units that need it.
    pub users: Vec<usize>,
    pub used_by_object: bool,
}

#[derive(Clone)]
struct OpenArchive {
    input: usize,
    index: Rc<Index>,
    /// How much of `wanted` it has been asked for.
    asked: usize,
}

#[derive(Clone)]
pub struct Resolution<'a> {
    pub files: &'a Files<'a>,
    pub line: &'a Line,
    pub inputs: Inputs,
    pub units: Vec<Unit>,
    /// Units whose LTO code this linker cannot read, with the names that they would define.
    pub opaque: Vec<(Unit, Rc<Object>)>,
    /// Each symbol that is defined again, with the first unit and the later one.
    pub duplicates: Vec<(String, usize, usize)>,
    pub unreadable: Vec<PathBuf>,
    /// Some code is compiled only during the link, or is gone, so its references are unknown.
    pub has_unseen_code: bool,
    pub(super) symbols: FxHashMap<Key, State>,
    /// Every name that was undefined when it was first needed, in that order.
    pub(super) wanted: Vec<(Key, Rc<Symbol>)>,
    /// The references that unseen code is taken to make.
    assumed: Vec<String>,
    archives: Vec<OpenArchive>,
    extracted: FxHashSet<(PathBuf, Slot)>,
    /// `--as-needed` libraries that nothing has needed yet.
    unneeded: Vec<(usize, Rc<Object>)>,
    loaded_inputs: usize,
}

impl<'a> Resolution<'a> {
    pub fn run(files: &'a Files<'a>, line: &'a Line, assumed: Vec<String>) -> Self {
        let mut model = Self {
            files,
            line,
            inputs: Inputs::of(files, line),
            units: Vec::new(),
            opaque: Vec::new(),
            duplicates: Vec::new(),
            unreadable: Vec::new(),
            has_unseen_code: false,
            symbols: FxHashMap::default(),
            wanted: Vec::new(),
            assumed,
            archives: Vec::new(),
            extracted: FxHashSet::default(),
            unneeded: Vec::new(),
            loaded_inputs: 0,
        };
        let needs_main = !line.shared && !line.is_msvc() && !line.driver.was_asked && !line.driver.after.is_empty();
        for name in line.roots.iter().map(String::as_str).chain(needs_main.then_some("main")) {
            model.wanted.push((key(name), Rc::new(reference(name))));
            model.symbols.entry(key(name)).or_default().used_by_object = true;
        }
        model.load_inputs();
        model
    }

    /// Goes on as if this library stood at the end of the line.
    pub fn append(&mut self, library: &Path) {
        let word = library.to_string_lossy();
        self.inputs.add(self.files, self.line, &word, &word, Mode::default());
        self.load_inputs();
    }

    pub fn input_of(&self, unit: usize) -> &Input {
        &self.inputs.files[self.units[unit].input]
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.is_met(key(name))
    }

    pub fn is_used(&self, name: &str) -> bool {
        self.symbols.get(&key(name)).is_some_and(|state| state.used_by_object)
    }

    /// Whether every file of the line was found and read.
    pub fn is_complete(&self) -> bool {
        self.unreadable.is_empty() && self.inputs.not_found.is_empty()
    }

    /// The names that a file's loaded parts needed before anything defined them.
    pub fn references_of<'s>(&'s self, file: &'s Path) -> impl Iterator<Item = &'s str> {
        let is_its = move |key: &Key| self.symbols[key].users.iter().any(|&unit| self.input_of(unit).path == file);
        self.wanted.iter().filter(move |(key, _)| is_its(key)).map(|(_, symbol)| symbol.name.as_str())
    }

    pub fn libraries(&self) -> impl Iterator<Item = (usize, &Shared)> {
        self.units.iter().enumerate().filter_map(|(index, unit)| Some((index, unit.library.as_ref()?.shared.as_ref()?)))
    }

    /// The name under which other libraries need this one.
    pub(super) fn soname<'s>(&'s self, input: usize, shared: &'s Shared) -> &'s str {
        shared.soname.as_deref().unwrap_or_else(|| super::folders::name(&self.inputs.files[input].path))
    }

    fn is_met(&self, key: Key) -> bool {
        self.symbols.get(&key).is_some_and(|state| state.definer.is_some())
    }

    fn load_inputs(&mut self) {
        while let Some(input) = self.inputs.files.get(self.loaded_inputs).cloned() {
            let position = self.loaded_inputs;
            self.loaded_inputs += 1;
            self.load_input(position, &input);
            let group_goes_on =
                self.inputs.files.get(position + 1).is_some_and(|next| next.mode.group == input.mode.group);
            // mold reads every file before it takes a member.
            if self.line.linker != Linker::Mold || self.loaded_inputs == self.inputs.files.len() {
                self.search();
            }
            if self.line.order_matters() && !(input.mode.group.is_some() && group_goes_on) {
                self.archives.clear();
                self.unneeded.clear();
            }
        }
    }

    fn load_input(&mut self, position: usize, input: &Input) {
        let unit = Unit { input: position, member: None, library: None };
        match (!path::is_source(&input.word)).then(|| self.files.contents(&input.path)).flatten() {
            None => self.load_unseen(unit),
            Some(Contents::Object(object)) if object.shared.is_some() => {
                if input.mode.as_needed && matches!(self.line.linker, Linker::Gnu | Linker::Mold) {
                    self.unneeded.push((position, object));
                } else {
                    self.load(unit, &object);
                }
            }
            Some(Contents::Object(object)) => self.load(unit, &object),
            Some(Contents::Archive(_)) if input.mode.whole_archive => {
                let mut members = Vec::new();
                self.files.each_member(&input.path, |slot, name, bytes| {
                    members.push((slot, name.to_owned(), Object::parse(bytes)))
                });
                members.into_iter().for_each(|(slot, name, object)| self.load_member(position, slot, name, object));
            }
            Some(Contents::Archive(index)) if index.is_rebuilt && self.line.order_matters() => {}
            Some(Contents::Archive(index)) => self.archives.push(OpenArchive { input: position, index, asked: 0 }),
            Some(Contents::Script(_) | Contents::Unreadable) => self.unreadable.push(input.path.clone()),
        }
    }

    /// Takes members and `--as-needed` libraries until none is wanted.
    fn search(&mut self) {
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.units.len()) != known {
            for position in 0..self.archives.len() {
                self.search_archive(position);
            }
            for (input, library) in std::mem::take(&mut self.unneeded) {
                if self.needs(input, &library) {
                    self.load(Unit { input, member: None, library: None }, &library);
                } else {
                    self.unneeded.push((input, library));
                }
            }
        }
    }

    fn search_archive(&mut self, position: usize) {
        let OpenArchive { input, index, mut asked } = self.archives[position].clone();
        while let Some(&(key, _)) = self.wanted.get(asked) {
            asked += 1;
            let Some(slot) = index.members.defining(key).filter(|_| !self.is_met(key)) else { continue };
            let path = self.inputs.files[input].path.clone();
            if self.extracted.insert((path.clone(), slot)) {
                let member = self.files.member(&path, slot, |name, bytes| (name.to_owned(), Object::parse(bytes)));
                let (name, object) = member.unwrap_or_default();
                self.load_member(input, slot, name, object);
            }
        }
        self.archives[position].asked = asked;
    }

    /// Whether an `--as-needed` library is kept. Only GNU ld keeps one for another library's sake.
    fn needs(&self, input: usize, library: &Object) -> bool {
        let name = library.shared.as_ref().map(|shared| self.soname(input, shared));
        let is_implied =
            self.libraries().any(|(_, shared)| shared.needed.iter().any(|needed| Some(needed.as_str()) == name));
        let states = definition_keys(library).filter_map(|(key, _)| self.symbols.get(&key));
        states
            .filter(|state| state.definer.is_none())
            .any(|state| state.used_by_object || !is_implied && self.line.linker == Linker::Gnu)
    }

    fn load_member(&mut self, input: usize, slot: Slot, name: String, object: Option<Object>) {
        match object {
            Some(object) => self.load(Unit { input, member: Some((slot, name)), library: None }, &Rc::new(object)),
            None => self.unreadable.push(self.inputs.files[input].path.clone()),
        }
    }

    fn load_unseen(&mut self, unit: Unit) {
        self.has_unseen_code = true;
        let mut symbols: Vec<_> = self.assumed.drain(..).map(|name| reference(&name)).collect();
        if !symbols.iter().any(|symbol| symbol.name == "main") && self.is_used("main") {
            symbols.push(Symbol { binding: Binding::Weak, ..reference("main") });
        }
        self.load(unit, &Rc::new(Object { symbols, ..Object::default() }));
    }

    fn load(&mut self, mut unit: Unit, object: &Rc<Object>) {
        if object.lto.as_ref().is_some_and(|lto| !self.reads(lto)) {
            return self.opaque.push((unit, object.clone()));
        }
        let (index, is_library) = (self.units.len(), object.shared.is_some());
        unit.library = is_library.then(|| object.clone());
        self.units.push(unit.clone());
        for (key, symbol) in definition_keys(object) {
            let state = self.symbols.entry(key).or_default();
            let is_strong = symbol.binding == Binding::Strong && !is_library;
            if let Some(first) = state.definer.filter(|_| state.is_strong && is_strong) {
                self.duplicates.push((symbol.name.clone(), first, index));
            } else if state.definer.is_none() || is_strong {
                (state.definer, state.is_strong, state.is_versioned) =
                    (Some(index), is_strong, symbol.version.is_some());
            }
        }
        for symbol in object.symbols.iter().filter(|symbol| symbol.binding == Binding::Undefined) {
            let key = reference_key(symbol);
            let state = self.symbols.entry(key).or_default();
            if state.definer.is_none() && state.users.is_empty() && !state.used_by_object {
                self.wanted.push((key, Rc::new(symbol.clone())));
            }
            if state.definer.is_none() && (state.users.len() < MOST_USERS || !state.used_by_object && !is_library) {
                state.users.push(index);
            }
            state.used_by_object |= !is_library;
        }
        for name in &object.default_libraries {
            let word = format!("-l{name}");
            if !self.inputs.files.iter().any(|input| input.word == word) {
                self.inputs.add(self.files, self.line, &word, &word, Mode { implicit: true, ..Mode::default() });
            }
        }
        // The calls that code generation adds, as to `sqrt`, are in no LTO symbol table.
        if object.lto.is_some() && (!self.has_unseen_code || !self.assumed.is_empty()) {
            self.load_unseen(unit);
        }
    }

    fn reads(&self, lto: &Lto) -> bool {
        let (linker, driver) = (self.line.linker, &self.line.driver);
        match lto {
            Lto::Gcc => driver.has_gcc_plugin && linker != Linker::Lld,
            Lto::Llvm { .. } => matches!(linker, Linker::Lld | Linker::LldLink) || driver.is_clang && driver.uses_lto,
        }
    }
}

fn reference(name: &str) -> Symbol {
    Symbol { name: name.to_owned(), version: None, binding: Binding::Undefined, hidden: false, old_version: false }
}

pub(super) fn reference_key(symbol: &Symbol) -> Key {
    key(&symbol.name) ^ symbol.version.as_ref().map_or(0, |version| key(version).rotate_left(1))
}

/// A versioned definition answers both to its version and, unless it is an old one, to its name.
pub(super) fn definition_keys(object: &Object) -> impl Iterator<Item = (Key, &Symbol)> {
    object.symbols.iter().filter(|symbol| symbol.is_definition()).flat_map(|symbol| {
        let versioned = symbol.version.is_some().then(|| reference_key(symbol));
        [(!symbol.old_version).then(|| key(&symbol.name)), versioned]
            .into_iter()
            .flatten()
            .map(move |key| (key, symbol))
    })
}
