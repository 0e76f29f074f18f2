//! The libraries that the tables, or the linker itself, give for the undefined symbols.

use buildwhy_knowledge::{self as knowledge, Library};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{BuildSystem, Clue, Confidence, Event, Finding, Fix, Linker, Remedy, Vendor, Wrapper, path};

use super::{Absent, Belief, Doubt, Facts};
use crate::Case;
use crate::causes::link::missing_definition::{crate_under_lto, turns_on_lto};
use crate::causes::link::shared::BUILD_EDIT;
use crate::causes::link::undefined::{self, Reading, Undefined};
use crate::toolkit::vendor_of;

/// How many symbols or parts of a library stand among the culprits.
const MOST_NAMED: usize = 3;

pub(super) fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = undefined::grouped(undefined::read_as(case, &[Reading::OffTheLine]), undefined::library_name);
    let of_group = |symbols: &Vec<Undefined>| {
        let mut finding = match (case.beside(symbols[0].clue).find_map(indirect_library), symbols[0].owner) {
            // A shared library exports what it took from this archive, and is not the place to get it.
            (Some(_), Some(owner)) if owner.link == "stdc++fs" => known(case, owner.library, symbols),
            (Some(file), _) => indirect(case, file, facts_of(symbols)),
            (None, Some(owner)) => known(case, owner.library, symbols),
            (None, None) => unknown(case, symbols),
        };
        if case.environment().under(Wrapper::Cargo) && turns_on_lto(case.environment()) {
            finding.fixes.insert(0, crate_under_lto());
            finding = finding.because("This builder turns on LTO, which hides the C code that a crate bundles.");
        }
        finding.culprits(symbols.iter().map(|symbol| &symbol.name)).explaining(undefined::clues(symbols))
    };
    let alone = case.clues().find_map(indirect_library).filter(|_| groups.is_empty());
    groups.iter().map(of_group).chain(alone.map(|file| indirect(case, file, Facts::default()))).collect()
}

fn indirect_library(clue: Clue<'_>) -> Option<&str> {
    if let Event::SymbolInIndirectLibrary { library } = clue.event { Some(library) } else { None }
}

fn facts_of(symbols: &[Undefined]) -> Facts {
    let first = &symbols[0];
    let library = first.referrer.filter(|referrer| path::is_library(&referrer.file));
    let is_prebuilt = library.is_some_and(|user| path::is_archive(&user.file) && path::is_absolute(&user.file));
    Facts {
        symbols: Some(undefined::names(symbols)),
        user: first.referrer.map(|referrer| referrer.file_name().to_owned()),
        after: library.map(|library| library.file_name().to_owned()),
        belief: if is_prebuilt { Belief::Archive } else { Belief::None },
        is_msvc: matches!(first.clue.step.linker, Some(Linker::Msvc | Linker::LldLink)),
        is_imported: first.symbol.imported,
        ..Facts::default()
    }
}

fn indirect(case: &Case, file: &str, facts: Facts) -> Finding {
    let (name, link) = (path::file_name(file), path::link_name(file));
    let absent = match knowledge::library_for_link_name(link) {
        Some(library) => Absent::of_table(library, &[link], library.cmake_targets.get(..1).unwrap_or_default(), false),
        None => Absent { flags: vec![format!("-l{link}")], ..Absent::default() },
    };
    let absent = vec![Absent { title: name.to_owned(), ..absent }];
    Facts { absent, belief: Belief::Indirect("another library".into()), ..facts }
        .finding(Confidence::Likely, case.environment())
        .culprit(name)
        .explaining(case.clues().filter(|clue| indirect_library(*clue) == Some(file)))
}

fn known(case: &Case, library: &'static Library, symbols: &[Undefined]) -> Finding {
    let owners = || symbols.iter().filter_map(|symbol| symbol.owner);
    let mut links = distinct(owners().map(|owner| owner.link));
    let is_on_amd = case.environment().vendor == Some(Vendor::Amd);
    // RCCL has NCCL's names.
    let rccl = knowledge::library_for_link_name("rccl").filter(|_| is_on_amd && library.name == "NCCL");
    let library = rccl.unwrap_or(library);
    if rccl.is_some() {
        links = vec!["rccl"];
    }
    // LLVM's runtime has GCC's names too.
    if library.name == "OpenMP" && links.contains(&"omp") {
        links = vec!["omp"];
    }
    let (targets, mut facts) = (distinct(owners().filter_map(|owner| owner.cmake_target)), facts_of(symbols));
    facts.absent.push(Absent::of_table(library, &links, &targets, facts.is_msvc));

    let command = symbols[0].clue.command();
    let inputs = command.into_iter().flat_map(|command| command.inputs());
    let on_line = inputs.map(|(_, word)| word.strip_prefix("-l").unwrap_or_else(|| path::link_name(word)));
    let is_sibling = |link: &&str| knowledge::library_for_link_name(link).is_some_and(|it| it.name == library.name);
    let siblings = listed(on_line.filter(is_sibling));
    let unseen = "The log does not show the link line. If the library is on it, it is too early or another release.";
    let user = facts.user.as_deref().filter(|user| path::is_shared_library(user));
    let is_libgcc = library.name == "libgcc";
    // The driver always links libgcc, and a toolkit's shared libraries name all that they need.
    let is_linked = user.is_some() && is_libgcc
        || user.and_then(|user| knowledge::library_for_link_name(path::link_name(user))).and_then(vendor_of).is_some();
    // A system or a toolkit keeps its names, though a shared library may have been built for a later toolkit. Any
    // other library may well be linked, in a release that lacks them.
    let is_for_later = user.is_some() && (vendor_of(library).is_some() || is_libgcc);
    // Only a toolkit's C names are its interface.
    let is_internal = vendor_of(library).is_some() && symbols[0].name.contains("::");
    let is_stable = library.kind != knowledge::LibraryKind::General && !is_for_later && !is_internal;
    facts.doubt = match command {
        Some(command) if command.arguments().iter().any(|word| word.contains("pkg-config")) => Doubt::TooEarly,
        None if !is_stable && is_linked => Doubt::InstalledUser(facts.user.clone().unwrap_or_default()),
        None if !is_stable => Doubt::OtherRelease(library.name),
        _ => Doubt::None,
    };
    let mut finding = facts
        .finding(Confidence::Likely, case.environment())
        .culprit(library.name)
        .culprits(&facts.after)
        .culprits(links.iter().take(MOST_NAMED));
    if let Some(link) = finding.fixes.first_mut().filter(|_| links == ["omp"] && command.is_none()) {
        link.summary += " That takes Clang as the driver: with GCC, link Clang's runtime by name, -lomp.";
    }
    // The library's name has Python's minor version in it.
    if library.name == "Python" && !facts.is_msvc && case.environment().build_system < Some(BuildSystem::Meson) {
        let fix = "Put the output of `python3-config --embed --ldflags` on the link line, after the objects.";
        finding.fixes.insert(0, Fix::new(fix).by(BUILD_EDIT));
    }
    let is_cgos = |file: &str| file.contains(".cgo2.");
    if symbols[0].clue.file().is_some_and(is_cgos) || facts.user.as_deref().is_some_and(is_cgos) {
        let flags = facts.words().join(" ");
        let fix = Fix::new(format!("Give cgo's link {flags}; in the source, that is a line `#cgo LDFLAGS: {flags}`."));
        finding.fixes.insert(0, fix.by(Remedy::variable("CGO_LDFLAGS", flags)));
    }
    let finding = match command {
        Some(_) => finding,
        None if is_stable => finding.note(unseen),
        None => finding.doubted(unseen),
    };
    match siblings.is_empty() {
        true => finding,
        false => finding.because(format!("Other parts of {} are on the line ({siblings}).", library.name)),
    }
}

fn unknown(case: &Case, symbols: &[Undefined]) -> Finding {
    let mut facts = facts_of(symbols);
    let settle = format!(
        "`buildwhy provides {}` names the library; if that is on the line already, it is too early or another release.",
        buildwhy_model::words::quoted(&symbols[0].name)
    );
    let user = symbols[0].referrer.filter(|user| path::is_shared_library(&user.file) && path::is_absolute(&user.file));
    facts.doubt = user.map_or(Doubt::None, |user| Doubt::InstalledUser(user.file_name().to_owned()));
    let finding = facts.finding(Confidence::Possible, case.environment());
    finding.doubted(settle).culprits(symbols.iter().take(MOST_NAMED).map(|symbol| &symbol.name)).culprits(&facts.user)
}
