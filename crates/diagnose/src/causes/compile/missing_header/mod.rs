mod home;
mod name;
mod prefix;

use std::path::PathBuf;

use buildwhy_knowledge::{self as knowledge, ApiChange, Library};
use buildwhy_model::words::{distinct, listed, quoted};
use buildwhy_model::{
    BuildSystem, CauseId, Change, Clue, CodeEdit, Confidence, Environment, Event, Evidence, Finding, Fix, Flags,
    Platform, Remedy, SourceChange, Wanted, Wrapper, path,
};
use buildwhy_project::project::Place;
use buildwhy_project::tree::is_vendored;
use home::{Found, HeaderHome, Home, Owner};
use name::{
    is_generated, is_installed_already, is_made_here, is_own_include, is_searchable, library_of, stem, usual_folder,
};
use prefix::{Installed, UnderPrefix};

use super::reading::shapes::{is_installed, is_toolchain_header};
use super::{MAX_QUESTIONS, api_mismatch, reading, repair};
use crate::Case;
use crate::advice::undecided;
use crate::causes::Cause;
use crate::causes::configure::step_name::StepName;

pub const CAUSE: Cause = Cause {
    explanation: "An #include names a file that is in none of the compiler's search folders. A dependency's \
        development package is not installed, or its include folder is not given to this target. Install \
        the package, or link the target that carries the folder.",
    diagnose,
};

const MOST_FINDINGS: usize = 20;

#[derive(Clone, Copy)]
struct Absent<'a> {
    clue: Clue<'a>,
    header: &'a str,
}

fn diagnose(case: &Case) -> Vec<Finding> {
    let absent: Vec<Absent> = case.clues().filter_map(absent).collect();
    let mut findings = Vec::new();
    let mut unfound = absent.clone();
    for header in distinct(absent.iter().map(|absent| absent.header))
        .into_iter()
        .filter(|header| is_searchable(header))
        .take(MAX_QUESTIONS)
    {
        let clues: Vec<Clue> =
            absent.iter().filter(|absent| absent.header == header).map(|absent| absent.clue).collect();
        if let Some(finding) = located(case, clues[0], header) {
            findings.push(finding.causing(consequences(case, clues[0])).explaining(clues));
            unfound.retain(|absent| absent.header != header);
        }
    }
    let key = |header| library_of(case.environment(), header).map_or(header, |library| library.name);
    for wanted in distinct(unfound.iter().map(|absent| key(absent.header))).into_iter().take(MOST_FINDINGS) {
        let of_one_library: Vec<Absent> =
            unfound.iter().copied().filter(|absent| key(absent.header) == wanted).collect();
        findings.push(not_found(case, &of_one_library));
    }
    findings
}

fn absent(clue: Clue) -> Option<Absent> {
    let Event::HeaderNotFound { header } = clue.event else { return None };
    let is_claimed = super::missing_cxx_stdlib::claims(clue, header) || super::language_standard::claims(clue, header);
    (!is_claimed).then_some(Absent { clue, header })
}

fn consequences<'a>(case: &Case<'a>, first: Clue<'a>) -> impl Iterator<Item = Clue<'a>> {
    case.beside(first).filter(move |clue| matches!(clue.event, Event::Code(_)) && clue.entry.line > first.entry.line)
}

fn proven(header: &str, summary: String) -> Finding {
    Finding::proven(CauseId::MissingHeader, summary).culprit(header)
}

fn at(place: Option<&Place>) -> String {
    place.map_or(String::new(), |place| format!(" ({place})"))
}

/// The finding for a header that the tree or a prefix has.
fn located(case: &Case, clue: Clue, header: &str) -> Option<Finding> {
    let home = case.world.ask(&HeaderHome { step: StepName::of(clue.step, clue.file()), header: header.to_owned() });
    let is_outside = home.as_ref().is_none_or(|home| matches!(home.found, Found::InFolders { is_installed: true, .. }));
    let is_cross = case.environment().cross_target.is_some() || clue.command().is_some_and(prefix::is_cross);
    let installed = is_outside.then(|| case.world.ask(&UnderPrefix { header, is_cross })).flatten();
    let Some(home) = home else { return installed.map(|installed| under_prefix(case, header, &installed)) };
    let finding = in_tree(clue, header, home)?;
    // An edit of the include path alone would leave the linker without the prefix's libraries.
    Some(finding.fixes(installed.as_ref().map(name_the_prefix)))
}

fn under_prefix(case: &Case, header: &str, installed: &Installed) -> Finding {
    let Installed { include, pointer, .. } = installed;
    let pointed = pointer
        .as_ref()
        .map(|name| format!(" {name} points there, and the compiler does not read it."))
        .unwrap_or_default();
    let library = library_of(case.environment(), header).filter(|_| installed.libraries.is_some());
    proven(header, format!("{header} is in {include}, which is not on the include path.{pointed}"))
        .culprit(include)
        .evidence([Evidence::file(format!("{include}/{header}"), None, "the header is here")])
        .fix(name_the_prefix(installed))
        .fixes(library.map(|library| install(case.environment(), header, library)))
}

fn name_the_prefix(Installed { include, libraries, .. }: &Installed) -> Fix {
    let link = libraries.iter().flat_map(|folder| [format!("-L{folder}"), format!("-Wl,-rpath,{folder}")]).collect();
    let also = libraries
        .as_ref()
        .map(|folder| format!(", and link and run with the libraries in {folder}"))
        .unwrap_or_default();
    Fix::new(format!("Compile with -I{include}{also}.")).by(Flags {
        compile: vec![format!("-I{include}")],
        link,
        ..Flags::default()
    })
}

fn in_tree(clue: Clue, header: &str, home: Home) -> Option<Finding> {
    let Home { object, target, place, .. } = &home;
    Some(match &home.found {
        Found::Generated { path, file, maker } => {
            let maker = maker.as_deref().unwrap_or("another step");
            let fix = format!(
                "Make {target} wait for it: list {file} among its sources or prerequisites, or make it depend on \
                 {maker}{}.",
                at(place.as_ref())
            );
            proven(
                header,
                format!(
                    "{header} is generated by {maker}, and {target} was compiled before that had run: the two race."
                ),
            )
            .fix(Fix::new(fix).by(Change::WaitFor { object: object.clone(), header: path.clone() }))
        }
        Found::InOtherCase(file) => {
            let spelling =
                file.get(file.len().checked_sub(header.len())?..).filter(|end| end.eq_ignore_ascii_case(header));
            let fix = Fix::new(format!("Spell the #include as the file is named: {}.", path::file_name(file)));
            proven(
                header,
                format!("{header} is spelt in other letter case than {file}, which matters on this file system."),
            )
            .fix(fix.by(renaming(clue, header, spelling)))
        }
        Found::InFolders { folders, owner, is_installed } => {
            let (first, others) = folders.split_first()?;
            let library = knowledge::library_for_header(header).filter(|_| *is_installed && home.is_cmake);
            let finding = off_the_path(header, &home, first, owner.as_ref(), library);
            if others.is_empty() {
                return Some(finding);
            }
            let note =
                format!("There is also a file of that name in {}.", listed(others.iter().map(|(_, shown)| shown)));
            Finding { confidence: Confidence::Likely, ..finding }.note(note)
        }
    })
}

fn renaming(clue: Clue, old: &str, new: Option<&str>) -> Remedy {
    let edit = new.map(|new| CodeEdit::RenameHeader { old: old.to_owned(), new: new.to_owned() });
    let repair = edit.and_then(|edit| repair::at(clue, edit));
    Remedy::SourceEdit { change: repair.map(|repair| SourceChange::Repairs(vec![repair])) }
}

fn off_the_path(
    header: &str,
    home: &Home,
    found: &(PathBuf, String),
    owner: Option<&Owner>,
    library: Option<&Library>,
) -> Finding {
    let (Home { object, target, place, .. }, (directory, folder)) = (home, found);
    let own_line = at(place.as_ref());
    let package = library.and_then(|library| library.cmake_package.zip(library.cmake_targets.first()));
    let (blame, remedy) = match (owner, package) {
        (Some(Owner { target: owner, through: Some((user, place)), .. }), _) => (
            format!(" A header of {user} includes it, and {user} does not pass {owner} on."),
            format!(
                "Link {user} to {owner} as PUBLIC{}, with {folder} among the public folders of {owner}.",
                at(place.as_ref())
            ),
        ),
        (Some(Owner { target: owner, is_linked: true, place, .. }), _) => (
            format!(" {target} links {owner}, but the folder is not passed on to it."),
            format!(
                "Export {folder} from {owner}{}: make the folder, and each link on the way to {target}, PUBLIC.",
                at(place.as_ref())
            ),
        ),
        (Some(Owner { target: owner, .. }), _) => (
            format!(" It belongs to {owner}."),
            format!("Link {target} to {owner}{own_line}, which should export {folder}."),
        ),
        (_, Some((package, imported))) => (
            String::new(),
            format!(
                "Call find_package({package}) and link {target} to {imported}{own_line}, which brings {folder} along."
            ),
        ),
        _ => (String::new(), format!("Add {folder} to the include folders of {target}{own_line}.")),
    };
    let change =
        Change::IncludeDirectory { object: object.clone(), header: header.to_owned(), directory: directory.clone() };
    proven(header, format!("{header} is in {folder}, which is not on the include path of {target}.{blame}"))
        .culprit(folder)
        .evidence(owner.and_then(|owner| owner.place.clone()).into_iter().chain(place.clone()).map(Evidence::from))
        .fix(Fix::new(remedy).by(change))
}

fn not_found(case: &Case, absent: &[Absent]) -> Finding {
    let (Absent { clue, header }, environment) = (absent[0], case.environment());
    let headers = distinct(absent.iter().map(|absent| absent.header));
    let library = library_of(environment, header).filter(|_| !is_made_here(clue, header));
    let finding = match knowledge::api_change(header).filter(|change| reading::may_apply(change, environment)) {
        Some(change) if change.removed => of_other_release(clue, header, change, environment),
        added if library.is_some_and(|library| is_own_include(clue, header, library)) => {
            let upgrade = added.map(|change| of_other_release(clue, header, change, environment));
            let summary = format!("The toolkit's own {} includes {header}, which it lacks.", reading::place(clue));
            let settle = format!("Look for {header} in the toolkit's include folder; if it is there, -I lacks that.");
            Finding::possible(CauseId::MissingHeader, summary, settle)
                .fixes(upgrade.into_iter().flat_map(|finding| finding.fixes).take(1))
                .fix(Fix::new("Install the toolkit again, all of one release, and a newer one if you can."))
        }
        // Without the library at all, its newer headers are missing too.
        added => {
            let of = library.map(|library| format!(", from {},", library.name)).unwrap_or_default();
            let summary =
                format!("{}{of} is not on the include path; {} needs it.", listed(&headers), reading::place(clue));
            let upgrade = added.map(|change| of_other_release(clue, header, change, environment));
            let (note, upgrades) = upgrade.map(|finding| (finding.summary, finding.fixes)).unzip();
            let fixes = library
                .map_or_else(|| of_unknown(environment, clue, header), |it| of_library(environment, clue, header, it));
            let fixes = upgrades.into_iter().flatten().take(1).chain(fixes);
            let finding = Finding::likely(CauseId::MissingHeader, summary).fixes(fixes).notes(note);
            let is_known = library.is_some() || added.is_some() || knowledge::is_c_library_header(header);
            if is_known { finding } else { undecided(finding, environment, &whose(header)) }
        }
    };
    finding
        .culprits(headers.iter().copied().chain(library.map(|library| library.name)))
        .explaining(absent.iter().map(|absent| absent.clue))
        .causing(consequences(case, clue))
}

fn of_other_release(clue: Clue, header: &str, change: &ApiChange, environment: &Environment) -> Finding {
    let port = Fix::new(change.advice).by(renaming(clue, header, repair::successor(change, header).as_deref()));
    let what = format!("{} includes {header}", reading::place(clue));
    api_mismatch::changed(CauseId::MissingHeader, &what, change, port, environment)
}

fn install(environment: &Environment, header: &str, library: &Library) -> Fix {
    let python = environment.version("python").filter(|_| header == "Python.h" && !environment.under(Wrapper::Conda));
    let which = python.map(|version| format!(", those of Python {}", version.truncated(2))).unwrap_or_default();
    Fix::new(format!("Install {}'s development files{which}.", library.name))
        .by(Wanted::Library(library.name.to_owned()))
}

fn of_library(environment: &Environment, clue: Clue, header: &str, library: &Library) -> Vec<Fix> {
    let name = library.name;
    let point_at_it = match (library.cmake_package, library.cmake_targets.first(), library.pkg_config.first()) {
        (Some(package), Some(target), _) if environment.build_system == Some(BuildSystem::CMake) => {
            format!("call `find_package({package} REQUIRED)` and link the failing target to {target}")
        }
        (_, _, Some(module)) if environment.platform != Some(Platform::Windows) => {
            format!("compile with the output of `pkg-config --cflags {module}`")
        }
        _ => "add its include folder to the compiler's flags".to_owned(),
    };
    let edit = Fix::new(format!("If {name} is installed, {point_at_it}.")).by(Remedy::BuildEdit { change: None });
    if name == "PyTorch" {
        let release = "The headers come with torch itself, in torch/include. If that lacks this one, install the \
            release of torch that the project names, in the environment that builds. If not, add it and its \
            torch/csrc/api/include with -I.";
        return vec![Fix::new(release), edit];
    }
    let install = install(environment, header, library);
    if is_installed_already(clue, library) {
        let summary = format!(
            "{name} is installed, since its own header asks for this one. If another of its folders has the file, \
             {point_at_it}. If none has, this copy is incomplete or mixes two releases: remove it, and install all \
             of one."
        );
        let folder = usual_folder(environment, header, library);
        let flag = folder.filter(|it| clue.file().is_some_and(|file| file.starts_with(it))).map(|it| format!("-I{it}"));
        let flag = flag.map(|flag| Fix::new(format!("Compile with {flag}.")).by(Remedy::compile_flags(None, [flag])));
        return flag.into_iter().chain([Fix { summary, ..edit }, install]).collect();
    }
    let Some(folder) = usual_folder(environment, header, library) else {
        // A log cannot tell the two apart, and many who ask have installed it.
        return vec![install, Fix { follows_install: environment.invocation.is_none(), ..edit }];
    };
    let elsewhere = match library.pkg_config.first() {
        Some(module) if environment.platform.is_none() && folder.starts_with("/usr/include/") => {
            format!(" (on a Mac, where `pkg-config --cflags {module}` says)")
        }
        _ => String::new(),
    };
    let include = format!("If {name} is installed, its headers are in {folder}{elsewhere}: add that with -I.");
    let include = Fix::new(include).by(Remedy::compile_flags(None, [format!("-I{folder}")]));
    // The install alone does not bring such a header into reach.
    vec![install, Fix { follows_install: true, ..include }, edit]
}

/// How to learn whose header it is.
fn whose(header: &str) -> String {
    let name = path::file_name(header);
    match name.strip_suffix(".mod") {
        Some(module) => format!("Search the sources for `module {module}`: without one, it is a dependency's."),
        None => format!("Search the project for {name}, in any letter case: without one, it is a dependency's."),
    }
}

/// For a header that no library of the tables has, by what its name suggests.
fn of_unknown(environment: &Environment, clue: Clue, header: &str) -> Vec<Fix> {
    if let Some(module) = header.strip_suffix(".mod") {
        return of_fortran(header, module);
    }
    let holder = Wanted::File(format!("include/{header}"));
    if knowledge::is_c_library_header(header) {
        return of_c_library(environment, holder);
    }
    let name = path::file_name(header);
    let own = |advice: String| Fix::new(advice).by(Remedy::BuildEdit { change: None });
    let install = Fix::new(format!("If {header} is a dependency's, install the package that has it."));
    let includer = clue.file().filter(|file| is_installed(file) && path::is_header(file) && !is_toolchain_header(file));
    let first = if let Some(folder) = includer.map(path::parent) {
        own(format!(
            "A library's installed header asks for it. If {name} is in or below {folder}, add its folder with -I \
             (`pkg-config --cflags` gives that). If not, install the dependency that has it; or, if it is that \
             library's own, a release of the library that does not leave it out."
        ))
    } else if is_generated(header) {
        own(format!(
            "{name} is usually generated: run the project's configure or generator step first, with its tools \
             installed, and read any error of that step. If one job (-j1) passes, a prerequisite is missing."
        ))
    } else if is_vendored(header) {
        Fix::new("It lies in bundled code: fetch the git submodules, which generated source archives leave out.")
            .by(Remedy::command(["git", "submodule", "update", "--init", "--recursive"]))
    } else if header.starts_with("../") || clue.file().is_some_and(|file| stem(file).eq_ignore_ascii_case(stem(name))) {
        own(format!(
            "{name} seems to be the project's own: match the letter case of its name, and add its folder with -I. If \
             the project lacks it, update the checkout and its git submodules."
        ))
    } else {
        let search = if environment.platform == Some(Platform::Windows) { "dir /s /b" } else { "find . -iname" };
        let if_own = match environment.under(Wrapper::WheelBuild) {
            true => "take another release, since this one's archive lacks it, or a checkout with its git submodules",
            false => {
                "update the checkout (`git pull`, `git submodule update --init --recursive`), and run any step \
                that generates it"
            }
        };
        let either = format!(
            "Run `{search} {}` in the project: if it is there, add its folder with -I. If not, install the package \
             that has it. If none does, it is the project's own: {if_own}.",
            quoted(name)
        );
        let include = format!("If {name} is on this machine, add its folder to this target's include path.");
        return vec![Fix::new(either).by(holder), own(include)];
    };
    vec![first, install.by(holder)]
}

fn of_fortran(file: &str, module: &str) -> Vec<Fix> {
    let order = format!(
        "If the project has it, compile the source of the Fortran module {module} first: mend any earlier error, and \
         make this object depend on that one's. If a library has it, give the folder of {file} with -I."
    );
    let install = format!("If {module} is a dependency's module, install the package that has it.");
    vec![Fix::new(order).by(Remedy::BuildEdit { change: None }), Fix::new(install).by(Wanted::File(file.to_owned()))]
}

fn of_c_library(environment: &Environment, holder: Wanted) -> Vec<Fix> {
    match environment.platform {
        Some(Platform::Windows) => {
            vec![Fix::new("Build from a Developer Command Prompt, which names the C library's headers.")]
        }
        Some(Platform::MacOs) => {
            vec![Fix::new("Install Apple's SDK with `xcode-select --install`, or correct -isysroot.")]
        }
        _ => vec![
            Fix::new("It belongs to the C library: install its headers (libc6-dev, glibc-devel or musl-dev).")
                .by(holder),
            Fix::new(
                "If they are installed, check --sysroot, and drop any `-isystem /usr/include`, which breaks \
                 #include_next.",
            ),
        ],
    }
}
