//! Inputs that a linker cannot read, or that are for another machine.

use super::object;
use crate::line::{Line, first_quoted};
use crate::pattern::Match;
use crate::window::Window;
use crate::{Event, Linker, Unreadable};

/// lto-wrapper speaks after the last of the assembler's errors.
const LINES_TO_LTO_VERDICT: usize = 60;

// Distinct enough to mean the same from any speaker.
wordings!(static ALWAYS: Event = |m| {
    "error: modpost: {} [{..}] undefined" => Event::UndefinedSymbol { symbol: super::symbol(m.get(0)), referrer: None },
    "external version name as default in symbol {}" => Event::SymbolVersionUnbound {
        symbol: super::symbol(m.get(0)).name,
        version: None,
        is_under_lto: m.window.raw_ahead().take(LINES_TO_LTO_VERDICT).any(|raw| raw.has("lto-wrapper")),
    },
    "linking globals named {}: symbol multiply"
        => Event::DuplicateSymbol { symbol: super::symbol(m.get(0)), objects: Vec::new(), sections: Vec::new() },
    "(producer: {} reader: {}" | "generated with lto version {} instead of the expected {}"
        | "abi version {} is incompatible with target abi version {}"
        => unreadable(m, Unreadable::Version { producer: m.optional(0), reader: m.optional(1) }),
    "failed to create lto module" | "invalid bitcode" | "unknown attribute kind" | "invalid attribute group entry"
        | "invalid abbrev" | "error: invalid record" | "error: malformed block" | "unknown bitcode"
        | "opaque pointers are only supported" | "generated with gcc compiler older than"
        | "incompatible abi version" | "was created by a different version of the compiler"
        => unreadable(m, Unreadable::Version { producer: None, reader: None }),
    "newer than toolkit ({} vs {})" => {
        let release = |number: u32| format!("{}.{}", number / 10, number % 10);
        let [producer, reader] = [0, 1].map(|hole| m.get(hole).parse().ok().map(release));
        unreadable(m, Unreadable::Version { producer, reader })
    },
    "newer than toolkit" | "could not find fatbin in"
        => unreadable(m, Unreadable::Version { producer: None, reader: Some("nvlink".into()) }),
    "plugin needed to handle lto object" | "error loading plugin" | "could not load plugin library"
        => unreadable(m, Unreadable::NoPlugin),
    "file not recognized: file format not recognized" => unreadable(m, Unreadable::UnknownFormat),
    "unknown type [{}] section {}" => unreadable(m, Unreadable::Feature(m.own(1))),
    "unable to initialize decompress status" | "unsupported compression type" | "is not built with zlib"
        | "unsupported tapi file type" | "compressed with zstd, but"
        => unreadable(m, Unreadable::Feature("compressed debug sections".into())),
    "unrecognized relocation ({})" | "unsupported reloc {}" | "unknown relocation ({})"
        => unreadable(m, Unreadable::Feature(format!("relocation type {}", m.get(0)))),
    "archive has no index" | "archive has no table of contents" => unreadable(m, Unreadable::NoIndex),

    "{} architecture of input file {} is incompatible with {} output"
        => foreign(m.optional(1), m.optional(0), m.optional(2)),
    "building for {} but attempting to link with file built for {}"
        | "building for {}, but linking in {..} built for {}" | "building for {..}, but linking {..} built for {}"
        => foreign(file(m), m.line.words().next_back().map(str::to_owned), m.optional(0)),
    "found architecture {}, required architecture {}" | "machine type {} conflicts with {}"
        => foreign(file(m), m.optional(0), m.optional(1)),
    "not the architecture being linked ({})" | "missing required architecture {}"
        => foreign(file(m), None, m.optional(0)),
    "file in wrong format" | "relocations in generic elf" | "incompatible target" | "incompatible file type"
        | "file class elfclass" | "uses vfp register arguments" | "soft-float modules with"
        | "compiled for a {} endian system" | "conflicting cpu architectures" | "abi is incompatible with that of"
        | "cannot link object files with different" => foreign(file(m), None, None),
});

wordings!(static FROM_LINKERS: Event = |m| {
    "read-only segment has dynamic relocations" | "illegal text-relocation" | "illegal text reloc"
        => Event::NotPositionIndependent {
            object: object(&m.line.text),
            relocation: Some("a relocation in code".into()),
            output: None,
        },
    "will not fit in region" | "overflowed by" | "branch out of range"
        | "b/bl out of range" | "output file too large" | "error: section larger than"
        => Event::RelocationOverflow { relocation: m.line.text.clone(), symbol: None, object: object(&m.line.text) },
    "to symbol {} failed: symbol not defined"
        => Event::ListedSymbolUndefined { symbol: m.own(0) },
    "version node not found for symbol {}" | "symbol {} has undefined version" => {
        let symbol = super::symbol(m.get(0));
        Event::SymbolVersionUnbound { symbol: symbol.name, version: symbol.version, is_under_lto: false }
    },
    "attempted static link of dynamic object {}" => Event::SharedInStaticLink { file: m.own(0) },
    "cannot export {}: symbol not defined"
        => Event::UndefinedSymbol { symbol: super::symbol(m.get(0)), referrer: None },
    "cannot find : " | "can't find : " | "cannot open : "
        => Event::CommandGarbled { sign: crate::Garbling::MissingArgument, word: Some("-Wl,".into()) },
    "file is empty" | "beyond end of file" => file(m).map(cut_short),
    "not a mach-o file" => unreadable(m, Unreadable::UnknownFormat),
    "is incompatible with {}" => foreign(file(m), None, m.optional(0)),
    "version definition index" => unreadable(m, Unreadable::Feature("a newer linker's symbol version table".into())),
    "file format not recognized" | "file not recognized" | "unknown file type" | "is neither et_rel nor llvm bitcode"
        | "not an elf file" | "invalid record"
        | "is not a mach-o" | "unknown directive" | "not an object or archive" | "corrupt" | "malformed"
        | "file truncated" | "invalid string offset" | "invalid sh_" | "invalid section" | "unknown section"
        | "unsupported elf" | "unknown load command" | "unknown object format"
        | "bad reloc symbol index" | "unsupported relocation" | "unknown relocation" | "invalid relocation"
        | "invalid symbol index" | "unknown architecture of input" | "local symbol at index" | "found local symbol"
        => unreadable(m, Unreadable::UnknownFormat),
});

pub fn read(message: &Line, linker: Option<Linker>, window: &Window) -> Option<Event> {
    ALWAYS.read(message, window).or_else(|| linker.and_then(|_| FROM_LINKERS.read(message, window)))
}

fn file(found: &Match) -> Option<String> {
    let text = &found.line.text;
    object(text)
        .map(|object| object.file)
        .or_else(|| super::noted_objects(found.window).into_iter().next().map(|object| object.file))
        .or_else(|| first_quoted(text).filter(|name| name.contains('/')).map(str::to_owned))
}

fn cut_short(file: String) -> Event {
    match crate::path::is_shared_library(&file) {
        true => Event::NotLoadable { file },
        false => Event::StaleState { what: file, reason: crate::Staleness::OldOutput },
    }
}

fn unreadable(found: &Match, reason: Unreadable) -> Event {
    Event::UnreadableObject { file: file(found), reason }
}

fn foreign(file: Option<String>, found: Option<String>, wanted: Option<String>) -> Event {
    Event::WrongArchitecture { file, found, wanted }
}
