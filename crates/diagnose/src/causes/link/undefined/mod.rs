//! Sorts undefined symbols by what the log says about them. Seven causes print the same message.

mod line;

use buildwhy_formats::demangle::{qualified_name, readable};
use buildwhy_knowledge::{self as knowledge, LibraryKind, SymbolOwner};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{Clue, Event, Linker, ObjectRef, Platform, Standing, Symbol, Vendor, path};

use self::line::LinkLine;
use crate::Case;
use crate::causes::clues::join;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// The linker passed over an input, and said so.
    InputSkipped,
    DeviceCode,
    Versioned,
    /// Only a later C or C++ runtime has it.
    NewerRuntime,
    StringAbi,
    CNameMangled,
    /// A function of MSVC's C runtime DLL, in a link against the static runtime.
    ImportedCRuntime,
    /// Its library is on the link line, and lacks it.
    OtherRelease,
    TooEarly,
    OffTheLine,
    Unowned,
}

#[derive(Clone)]
pub struct Undefined<'a> {
    pub clue: Clue<'a>,
    pub symbol: &'a Symbol,
    pub referrer: Option<&'a ObjectRef>,
    pub readable: String,
    /// Without parameters and template arguments.
    pub name: String,
    pub owner: Option<SymbolOwner>,
    /// Where its owner stands on the link line.
    pub place: Option<usize>,
    pub reading: Reading,
}

pub fn read_as<'a>(case: &Case<'a>, wanted: &[Reading]) -> Vec<Undefined<'a>> {
    let all = case.readings.undefined.get_or_init(|| read_all(case));
    all.iter().filter(|each| wanted.contains(&each.reading)).cloned().collect()
}

fn read_all<'a>(case: &Case<'a>) -> Vec<Undefined<'a>> {
    let mut all: Vec<Undefined> = case.clues().filter_map(|clue| describe(case, clue)).collect();
    for step in all.chunk_by_mut(|a, b| a.clue.entry.step == b.clue.entry.step) {
        share_owners(step);
        let beside: Vec<Clue> =
            case.beside(step[0].clue).filter(|clue| !matches!(clue.event, Event::UndefinedSymbol { .. })).collect();
        // One plain symbol, without a string or template arguments, shows that the whole library is missing.
        let wholly_missing =
            distinct(step.iter().filter(|each| !has_string_abi(each) && !is_instantiation(each)).map(library_name));
        // A library that lacks only names which came or went with a release is linked, in another release.
        let unchanged =
            distinct(step.iter().filter(|each| knowledge::api_change(&each.name).is_none()).map(library_name));
        let line = LinkLine::of(step[0].clue.step);
        for each in step {
            each.place = line.as_ref().and_then(|line| place_of_owner(each, line));
            each.reading = reading(each, line.as_ref(), &beside, wholly_missing.contains(&library_name(each)));
            if each.reading == Reading::OffTheLine
                && each.owner.is_some()
                && line.is_none()
                && (!unchanged.contains(&library_name(each)) || is_between_toolkit_libraries(each))
            {
                each.reading = Reading::OtherRelease;
            }
        }
    }
    all
}

/// A vendor's shared library brings the others that it needs, so the one that it got lacks the name.
fn is_between_toolkit_libraries(each: &Undefined) -> bool {
    let shared = each.referrer.filter(|referrer| path::is_shared_library(&referrer.file));
    let user = shared.and_then(|referrer| knowledge::library_for_link_name(path::link_name(&referrer.file)));
    user.zip(each.owner).is_some_and(|(user, owner)| {
        matches!(user.kind, LibraryKind::Rocm | LibraryKind::Cuda) && user.kind == owner.library.kind
    })
}

/// The tables list some of a library's names; others with the same prefix, missed in the same link, are its too.
fn share_owners(step: &mut [Undefined]) {
    let prefix = |each: &Undefined| {
        each.name.split_once('_').map(|(prefix, _)| prefix.to_owned()).filter(|prefix| prefix.len() > 1)
    };
    let known = distinct(step.iter().filter_map(|each| Some((prefix(each)?, each.owner?.link))));
    for (wanted, link) in known {
        let owner = step.iter().filter_map(|each| each.owner).find(|owner| owner.link == link);
        step.iter_mut()
            .filter(|each| each.owner.is_none() && prefix(each).as_ref() == Some(&wanted))
            .for_each(|each| each.owner = owner);
    }
}

/// A part of the library that stands too early may bring the defining part along.
fn place_of_owner(each: &Undefined, line: &LinkLine) -> Option<usize> {
    let owner = each.owner?;
    let mut parts = owner.library.links.iter().filter_map(|link| line.library(link));
    line.library(owner.link).or_else(|| parts.find(|place| line.is_too_early(*place, each.referrer, false)))
}

/// Groups symbols in the order of their first appearance.
pub fn grouped<'a, K: PartialEq>(
    symbols: Vec<Undefined<'a>>,
    key: impl Fn(&Undefined<'a>) -> K,
) -> Vec<Vec<Undefined<'a>>> {
    let mut groups: Vec<(K, Vec<Undefined>)> = Vec::new();
    for symbol in symbols {
        let key = key(&symbol);
        join(&mut groups, key, symbol);
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

pub fn library_name(symbol: &Undefined) -> Option<&'static str> {
    symbol.owner.map(|owner| owner.library.name)
}

pub fn names(symbols: &[Undefined]) -> String {
    listed(symbols.iter().map(|each| &each.name))
}

pub fn clues<'a, 's>(symbols: &'s [Undefined<'a>]) -> impl Iterator<Item = Clue<'a>> + 's {
    symbols.iter().map(|each| each.clue)
}

/// Whether the linker said that it passed over an input for good.
pub fn skips_input(clue: &Clue) -> bool {
    match clue.event {
        // "Skipping incompatible" is routine where 32-bit and 64-bit libraries lie side by side.
        Event::WrongArchitecture { wanted, .. } => wanted.is_some() || clue.entry.standing > Standing::Warning,
        Event::UnreadableObject { .. } => true,
        _ => false,
    }
}

fn describe<'a>(case: &Case, clue: Clue<'a>) -> Option<Undefined<'a>> {
    let Event::UndefinedSymbol { symbol, referrer } = clue.event else { return None };
    let readable = readable(&symbol.name);
    let name = qualified_name(&readable);
    let environment = case.environment();
    let is_windows = symbol.imported
        || environment.platform == Some(Platform::Windows)
        || matches!(clue.step.linker, Some(Linker::Msvc | Linker::LldLink));
    let is_apple = environment.platform == Some(Platform::MacOs) || clue.step.linker == Some(Linker::Apple);
    let owner = if readable.contains('(') {
        knowledge::library_for_cxx_symbol(&name)
    } else if is_windows {
        knowledge::library_for_windows_symbol(&name)
    } else {
        knowledge::library_for_symbol(&name)
    };
    let owner = owner.filter(|owner| owner.library.kind != LibraryKind::AppleFramework || is_apple).map(|owner| {
        let twin = knowledge::rocm_twin(owner.library).filter(|_| environment.vendor == Some(Vendor::Amd));
        let on_rocm = twin.and_then(|library| {
            Some(SymbolOwner {
                library,
                link: library.links.first()?,
                cmake_target: library.cmake_targets.first().copied(),
            })
        });
        let shows_qt6 = || clue.command().is_some_and(|command| command.words.iter().any(|word| word.contains("Qt6")));
        on_rocm.or_else(|| owner.in_qt6().filter(|_| shows_qt6())).unwrap_or(owner)
    });
    Some(Undefined {
        clue,
        symbol,
        referrer: referrer.as_ref(),
        readable,
        name,
        owner,
        place: None,
        reading: Reading::Unowned,
    })
}

fn reading(each: &Undefined, line: Option<&LinkLine>, beside: &[Clue], is_wholly_missing: bool) -> Reading {
    const DEVICE_GLUE: &[&str] = &["__hip_fatbin", "__hip_gpubin_handle", "__cudaRegisterLinkedBinary", "__fatbinwrap"];
    const RUNTIMES: &[&str] = &["glibc", "libstdc++ of GCC", "MSVC"];
    let is_for_shared_library = each.referrer.is_some_and(|referrer| path::is_shared_library(&referrer.file));
    let lacks_dependency =
        is_for_shared_library && beside.iter().any(|clue| matches!(clue.event, Event::DependencyNotFound { .. }));
    if lacks_dependency || beside.iter().any(skips_input) {
        return Reading::InputSkipped;
    }
    if DEVICE_GLUE.iter().any(|glue| each.name.starts_with(glue)) {
        return Reading::DeviceCode;
    }
    if beside.iter().any(|clue| matches!(clue.event, Event::SymbolInIndirectLibrary { .. })) {
        return Reading::OffTheLine;
    }
    if each.symbol.version.is_some() {
        return Reading::Versioned;
    }
    if knowledge::api_change(&each.name).is_some_and(|change| !change.removed && RUNTIMES.contains(&change.project)) {
        return Reading::NewerRuntime;
    }
    if each.symbol.imported && each.clue.step.linker == Some(Linker::Msvc) && is_c_runtime(&each.name) {
        return Reading::ImportedCRuntime;
    }
    let Some(owner) = each.owner else { return unowned_reading(each, line) };
    // The build is that library's own.
    if each.referrer.is_some_and(|referrer| {
        !path::is_absolute(&referrer.file)
            && path::is_shared_library(&referrer.file)
            && path::link_name(&referrer.file) == owner.link
    }) {
        return Reading::Unowned;
    }
    let (place, links_cxx) = (each.place, line.is_some_and(|line| line.links_cxx));
    if line.zip(place).is_some_and(|(line, place)| line.is_too_early(place, each.referrer, true)) {
        Reading::TooEarly
    } else if has_string_abi(each)
        && !is_wholly_missing
        && owner.library.name != "libc++"
        && (line.is_none() || place.is_some() || links_cxx && owner.link == "stdc++")
    {
        Reading::StringAbi
    } else if place.is_some()
        || line.is_none() && !is_wholly_missing && is_instantiation(each)
        || (links_cxx && owner.link == "stdc++")
    {
        Reading::OtherRelease
    } else {
        Reading::OffTheLine
    }
}

fn unowned_reading(each: &Undefined, line: Option<&LinkLine>) -> Reading {
    let c_owner = each.readable.contains('(').then(|| knowledge::library_for_symbol(&each.name)).flatten();
    let is_early =
        |line: &LinkLine| line.first_library.is_some_and(|place| line.is_too_early(place, each.referrer, false));
    let is_from_object = each.referrer.is_none_or(|referrer| path::is_object(&referrer.file));
    let is_installed = |referrer: &ObjectRef| {
        path::is_library(&referrer.file)
            && ["/usr/", "/opt/", "/lib"].iter().any(|root| {
                referrer.file.trim_start_matches('/').starts_with(&root[1..]) && referrer.file.starts_with('/')
            })
    };
    if c_owner.is_some_and(|owner| owner.library.kind != LibraryKind::CompilerRuntime)
        && !each.name.contains("::")
        && each.referrer.is_none_or(|referrer| !path::is_shared_library(&referrer.file))
        && !has_string_abi(each)
    {
        Reading::CNameMangled
    } else if is_from_object && line.is_some_and(is_early) {
        Reading::TooEarly
    } else if each.symbol.imported || each.referrer.is_some_and(is_installed) {
        Reading::OffTheLine
    } else {
        Reading::Unowned
    }
}

/// A template with arguments that the library may never have been built for.
fn is_instantiation(each: &Undefined) -> bool {
    !each.name.starts_with("std::")
        && each.readable.split('(').next().is_some_and(|name| name.contains('<') && name.contains('>'))
}

fn is_c_runtime(name: &str) -> bool {
    knowledge::standard_name(name.trim_start_matches('_')).is_some_and(|known| {
        ["string", "stdio", "stdlib", "errno", "ctype"].iter().any(|header| known.header.contains(header))
    })
}

/// MSVC, which writes "class" before each type, has had one string all along.
fn has_string_abi(each: &Undefined) -> bool {
    const MARKS: [&str; 5] =
        ["std::__cxx11::", "[abi:cxx11]", "std::string", "std::__1::basic_string", "std::basic_string<"];
    MARKS.iter().any(|mark| each.readable.contains(mark)) && !each.readable.contains("class std::")
}
