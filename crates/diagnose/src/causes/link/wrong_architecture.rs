use buildwhy_evidence::link;
use buildwhy_evidence::link::search::{Misfit, WhatMisfits};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Change, Clue, Event, Evidence, Finding, Fix, Platform, Remedy, Standing, path};
use rustc_hash::FxHashSet;

use super::shared::{at, by_step, flag_evidence, item, quote};
use super::undefined::skips_input;
use crate::Case;
use crate::causes::Cause;
use crate::predict::Configured;
use crate::predict::compiler::{Driver, TRIAL_LINK};

pub const CAUSE: Cause = Cause {
    explanation: "An object or library was built for another processor, word size or operating system than the \
        program. It is typical of cross builds, and of machines that hold libraries for two architectures. \
        Use the library made for the target, or build for the library's architecture.",
    diagnose,
};

/// Someone who brings so little has picked the lines that matter.
const PASTE_LINES: u64 = 60;

fn diagnose(case: &Case) -> Vec<Finding> {
    let foreign = case.all_clues().filter(|clue| {
        matches!(clue.event, Event::WrongArchitecture { .. }) && clue.entry.standing > Standing::Survived
    });
    let with_effects = foreign.map(|clue| (clue, effects(case, clue)));
    let (clues, effects): (Vec<Clue>, Vec<Vec<Clue>>) =
        with_effects.filter(|(clue, effects)| is_cause(case, *clue, effects)).unzip();
    let Some(Event::WrongArchitecture { found, wanted, .. }) = clues.first().map(|clue| clue.event) else {
        return Vec::new();
    };
    let files = distinct(clues.iter().filter_map(|clue| file_of(*clue)).map(path::file_name));
    let subject = if files.is_empty() { "A file".to_owned() } else { listed(&files) };
    let wanted_name = wanted.as_deref().unwrap_or("this target");
    let summary = format!(
        "{subject} is built for {}, not for {wanted_name}.",
        found.as_deref().unwrap_or("another CPU, word size or system")
    );
    let how = match case.environment().platform {
        Some(Platform::MacOs) if files.iter().any(|file| path::is_object(file)) => {
            " Give every compile the same -arch (in CMake, CMAKE_OSX_ARCHITECTURES), and remove the old objects."
        }
        Some(Platform::MacOs) => {
            " On Apple silicon, keep the terminal, Python and Homebrew all native or all under Rosetta."
        }
        Some(Platform::Windows) => " Use the developer prompt, platform and library folders of one architecture.",
        _ => " Remove objects left from a build for another target.",
    };
    let finding = Finding::likely(CauseId::WrongArchitecture, summary)
        .culprits(files.iter().copied().chain(found.as_deref()))
        .explaining(clues.iter().copied())
        .causing(effects.into_iter().flatten());
    let is_only_warned = clues.iter().all(|clue| clue.entry.standing == Standing::Warning && !clue.step.failed)
        && finding.explains.len() == clues.len();
    let finding = if is_only_warned {
        finding.doubted("The linker only warns of it; it matters if symbols are then undefined.")
    } else {
        finding
    };
    let what = if files.is_empty() { "the program, library or container image" } else { &subject };
    // An object of the build's own is most likely left from an earlier one.
    let is_own = !files.is_empty() && files.iter().all(|file| path::is_object(file) && !file.contains("crt"));
    // A container runtime words it so, of the first program of an image.
    let image = clues[0].entry.quote.starts_with("exec /").then(|| {
        Fix::new(
            "Pull or build the container image for this machine's CPU (--platform), or install QEMU's binfmt handlers \
             to run it as it is. If that program is a script, give it a #! line.",
        )
    });
    // Where both word sizes are installed, the other one's folder has been named.
    let is_systems = file_of(clues[0]).is_some_and(path::is_system_library);
    let other_folder = (is_systems && clues[0].entry.quote.contains("wrong ELF class")).then(|| {
        Fix::new(
            "That is the system's copy for the other word size. Have the program load the one in its own folder \
             (lib64 or x86_64-linux-gnu for 64 bits): correct the path that it names, or its search path. If there is \
             none, install that library for the program's word size.",
        )
    });
    vec![finding.fixes(image).fixes(other_folder).fix(
        Fix::new(format!("Rebuild or fetch {what} for {wanted_name}.{how}")).by_any(is_own.then_some(Remedy::Clean)),
    )]
}

fn file_of<'a>(clue: Clue<'a>) -> Option<&'a str> {
    if let Event::WrongArchitecture { file, .. } = clue.event { file.as_deref() } else { None }
}

fn effects<'a>(case: &Case<'a>, clue: Clue<'a>) -> Vec<Clue<'a>> {
    let follows = |other: &Clue| match other.event {
        Event::UndefinedSymbol { .. } => skips_input(&clue),
        Event::LibraryNotFound { name, .. } => file_of(clue).is_some_and(|file| {
            path::link_name(file) == name.strip_prefix("-l").unwrap_or_else(|| path::link_name(name))
        }),
        _ => false,
    };
    case.beside(clue).filter(follows).collect()
}

/// A linker also calls a file incompatible when it is merely too old to read it.
fn is_cause(case: &Case, clue: Clue, effects: &[Clue]) -> bool {
    let matters = clue.entry.standing > Standing::Warning
        || !effects.is_empty()
        || (skips_input(&clue) && (clue.step.failed || case.clues().next().is_none() && case.log.lines < PASTE_LINES));
    matters && !case.beside(clue).any(|other| matches!(other.event, Event::UnreadableObject { .. }))
}

pub(super) fn prove(case: &Case) -> Vec<Finding> {
    let is_sign = |event: &Event| matches!(event, Event::LibraryNotFound { .. } | Event::WrongArchitecture { .. });
    let mut findings = Vec::new();
    for (step, clues, _) in by_step(case, |event| is_sign(event).then_some(())) {
        let misfits = case.world.ask(&WhatMisfits { step }).unwrap_or_default();
        let is_about_misfit = |clue: &Clue| match clue.event {
            Event::LibraryNotFound { name, .. } => misfits.iter().any(|misfit| misfit.word == *name),
            event => matches!(event, Event::WrongArchitecture { .. }),
        };
        if !misfits.is_empty() && clues.iter().any(is_about_misfit) {
            findings.push(proven(&misfits).explaining(case.beside(clues[0]).filter(is_about_misfit)));
        }
    }
    findings
}

fn proven(misfits: &[Misfit]) -> Finding {
    let Misfit { file, found, wanted, place, other, flag, output, .. } = &misfits[0];
    let names: Vec<_> =
        misfits.iter().filter(|misfit| misfit.found == *found).map(|misfit| misfit.file.title()).collect();
    let summary = format!(
        "{} {} for {found}, and the link is for {wanted}.",
        listed(&names),
        if names.len() == 1 { "is" } else { "are" }
    );
    let use_other = other.iter().map(|other| {
        let change =
            Change::ReplaceLibraries { output: output.clone(), old: vec![file.path.clone()], new: item(other) };
        Fix::new(format!("Link {}, which is for {wanted}{}.", other.shown, at(place.as_ref()))).by(change)
    });
    let rebuild = match flag {
        // Only the project knows whether that part was meant for the other architecture.
        Some(flag) => Fix::workaround(format!(
            "Remove {}{}, which gives up the build for {found}; or pass it to every compile and to the link.",
            flag.word,
            at(flag.place.as_ref())
        ))
        .by(Change::DropFlag { output: flag.output.clone(), flag: flag.word.clone() }),
        None if file.is_built_here => {
            Fix::new(format!("Clean the build, so that {} is compiled again for {wanted}.", file.name()))
                .by(Remedy::Clean)
        }
        None => Fix::new(format!("Install or build {} for {wanted}.", file.name())),
    };
    Finding::proven(CauseId::WrongArchitecture, summary)
        .culprits(names)
        .evidence([Evidence::file(&file.shown, None, format!("is for {found}"))])
        .evidence(flag.iter().map(|flag| flag_evidence(flag, "selects that architecture")))
        .evidence(quote(place))
        .fixes(use_other)
        .fix(rebuild)
}

pub(super) fn predict(configured: &Configured) -> Vec<Finding> {
    let (mut examined, mut findings) = (FxHashSet::default(), Vec::new());
    for link in configured.links() {
        let Some(driver) = Driver::of(link).filter(|driver| !driver.is_nvcc() && !driver.is_fortran()) else {
            continue;
        };
        let searched = link.command.values("-L").flat_map(|folder| {
            link.command.values("-l").flat_map(move |name| {
                ["so", "a"].map(|end| (link.resolve(&format!("{folder}/lib{name}.{end}")), Some((folder, name))))
            })
        });
        for (file, search) in link.inputs.iter().map(|file| (file.clone(), None)).chain(searched) {
            if configured.tree.job_making(&file).is_some() || !examined.insert((driver.clone(), file.clone())) {
                continue;
            }
            let Some(found) = link::architecture(configured.machine, &file) else { continue };
            let Some(wanted) = cpu_of(configured, &driver).filter(|wanted| found.split(' ').next() != Some(wanted))
            else {
                continue;
            };
            // The linker passes over a file that a search found, if a later folder has a better one.
            let flags: Vec<String> = match search {
                Some((_, name)) => link
                    .command
                    .values("-L")
                    .map(|folder| format!("-L{}", link.resolve(folder).display()))
                    .chain([format!("-l{name}")])
                    .collect(),
                None => vec!["-Wl,--whole-archive".into(), file.display().to_string(), "-Wl,--no-whole-archive".into()],
            };
            if configured
                .compilers
                .refusal(&driver, TRIAL_LINK, &flags.iter().map(String::as_str).collect::<Vec<_>>())
                .is_some()
            {
                findings.push(proven(&[Misfit {
                    output: link.output.clone(),
                    place: configured.project.library(link.target.as_deref(), &file.to_string_lossy()),
                    file: link::site::Site::new(configured.scene, link).part(&file, None),
                    word: file.display().to_string(),
                    found,
                    wanted: wanted.to_owned(),
                    other: None,
                    flag: None,
                }]));
            }
        }
    }
    findings
}

/// The CPU that a driver builds for, as [`link::architecture`] names it.
fn cpu_of(configured: &Configured, driver: &Driver) -> Option<&'static str> {
    let macros = configured.compilers.macros(driver, &[])?;
    let cpus = [("__x86_64__ ", "x86-64"), ("__i386__ ", "i386"), ("__aarch64__ ", "aarch64"), ("__arm__ ", "arm")];
    cpus.into_iter().find(|(name, _)| macros.contains(name)).map(|(_, cpu)| cpu)
}
