//! The libraries on this machine that define what the link lacks.

use buildwhy_evidence::link::folders::parent;
use buildwhy_evidence::link::undefined::{Gap, Library, NotLinked, Role};
use buildwhy_knowledge::library_for_link_name;
use buildwhy_model::words::{counted, listed};
use buildwhy_model::{Change, Confidence, Environment, Evidence, Finding, Order};

use super::{Absent, Belief, Edit, Facts};
use crate::causes::link::shared::{flag_evidence, quote};

const MOST_LISTED: usize = 6;

pub fn proven(gap: &Gap, found: &NotLinked, environment: &Environment) -> Finding {
    let user = &gap.user;
    let added: Vec<_> = found.libraries.iter().filter(|library| library.role != Role::Repeated).collect();
    let mut chief: Vec<_> = added.iter().filter(|library| library.role != Role::Secondary).collect();
    chief.order_by(|library| library.example == "main");
    let libraries = found.libraries.iter().map(|library| library.item.clone()).collect();
    let change = Change::Link { output: gap.output.path.clone(), user: user.path.clone(), libraries };
    let facts = Facts {
        absent: added.iter().map(|library| absent(library)).collect(),
        symbols: Some(gap.symbols()),
        user: Some(user.to_string()),
        after: (!user.is_built_here).then(|| user.name().to_owned()),
        output: Some(gap.output.name().to_owned()),
        belief: match (&found.flag, chief.first().map(|library| &library.role)) {
            (Some(flag), _) => Belief::Flag(flag.word.clone(), flag.output.clone()),
            (_, Some(Role::Indirect(through))) => Belief::Indirect(through.clone()),
            _ if user.member.is_some() && !user.is_built_here => Belief::Archive,
            _ => Belief::None,
        },
        edit: Some(Edit { owner: gap.owner().to_owned(), place: found.place.clone(), change: Some(change) }),
        driver: Some(found.driver.clone()),
        is_msvc: gap.linker.contains("link"),
        ..Facts::default()
    };
    let finding = facts
        .finding(Confidence::Proven, environment)
        .culprits(chief.into_iter().chain(&added).map(|library| library.file.name()))
        .evidence(added.iter().take(MOST_LISTED).map(|library| defines(library)))
        .evidence(found.flag.iter().map(|flag| flag_evidence(flag, "makes the code call the runtime")))
        .evidence(quote(&found.place));
    match (found.is_guess, listed(&found.rivals)) {
        (false, _) => finding,
        (true, rivals) if rivals.is_empty() => finding.doubted(format!(
            "Check that {} is the library meant: only the symbol's name ties it to this project.",
            listed(facts.titles())
        )),
        (true, rivals) => finding.doubted(format!("{rivals} defines it too. See which library's header declares it.")),
    }
}

fn absent(library: &Library) -> Absent {
    let file = &library.file;
    // A flag from outside reaches commands in any folder, so its folder must be absolute.
    let folder = match file.is_built_here {
        true => buildwhy_model::path::parent(&file.shown).to_owned(),
        false => parent(&file.path).display().to_string(),
    };
    let search = (!library.is_in_search && !folder.is_empty()).then(|| format!("-L{folder}"));
    let name = if file.name().ends_with(".lib") { file.name().to_owned() } else { format!("-l{}", library.item.name) };
    Absent {
        title: file.name().to_owned(),
        flags: search.into_iter().chain([name]).collect(),
        targets: Vec::from_iter(file.target.clone().or_else(|| library.cmake_target.clone())),
        known: library_for_link_name(&library.item.name).filter(|_| !file.is_built_here),
        is_built_here: file.is_built_here,
        is_secondary: library.role == Role::Secondary,
    }
}

fn defines(library: &Library) -> Evidence {
    let more =
        if library.count > 1 { format!(" and {}", counted(library.count - 1, "more symbol")) } else { String::new() };
    let text = match library.role {
        Role::NotBuiltYet => format!("is not built yet; its source defines {}{more}", library.example),
        Role::Secondary => format!("defines {}{more}, which the added archives need", library.example),
        _ => format!("defines {}{more}", library.example),
    };
    Evidence::file(&library.file.shown, None, text)
}
