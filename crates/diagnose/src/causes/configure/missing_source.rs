use buildwhy_model::words::{listed, quoted};
use buildwhy_model::{
    BuildSystem, CauseId, Clue, Environment, Event, Finding, Fix, Garbling, Remedy, SourceKind, Wanted, Wrapper, path,
};
use buildwhy_project::tree::is_vendored;

use super::stale_build_dir::{afresh, after_upgrade, autoreconf};
use crate::Case;
use crate::advice::{is_for_end_user, undecided};
use crate::causes::Cause;
use crate::causes::clues::{Reach, around, gathered, is_vague};
use crate::causes::compile::missing_header::is_generated;

pub const CAUSE: Cause = Cause {
    explanation: "The build names a file or folder of the project that does not exist. Git submodules are empty after \
        a plain clone and in generated source archives; otherwise the file was renamed, or the step that generates it \
        has not run. Fetch the submodules, or correct the name in the build file.",
    diagnose,
};

/// What Makefiles include for the choices of whoever builds.
const SETTINGS_FILES: &[&str] =
    &["Makefile.config", "Makefile.conf", "config.mk", "config.mak", "make.inc", "make.sys"];
const BUILD_FILES: &[&str] = &["CMakeLists.txt", "Makefile", "makefile", "build.ninja", "meson.build", "setup.py"];
/// What `autoreconf` writes, and a git checkout lacks.
const GENERATED_BY_AUTOTOOLS: &[&str] =
    &["configure", "Makefile.in", "install-sh", "config.guess", "config.sub", "ltmain.sh", "compile", "missing"];

fn diagnose(case: &Case) -> Vec<Finding> {
    let missing = gathered(case, |event| match event {
        Event::SourceNotFound { path, kind } if !is_kernel_file(path) => {
            Some((path.trim_end_matches(['/', '\\']), *kind))
        }
        _ => None,
    });
    let Some((sources, clues)) = missing else { return Vec::new() };
    let (first, kind) = sources[0];

    let all = listed(sources.iter().map(|(path, _)| path));
    let likely = |summary: String| Finding::likely(CauseId::MissingSource, summary);
    if let Some(folder) = spaced_folder(case, clues[0], first) {
        let summary = format!("The path {folder} was cut at its space, and {first} is a piece of it.");
        let fix = Fix::new("Move the project to a path without spaces, or quote that path in the build files.");
        let finding = Finding::likely(CauseId::MalformedCommand, summary).culprit(folder).fix(fix);
        return vec![finding.causing(around(case, &clues, Reach::SOON_AFTER, is_vague)).explaining(clues)];
    }
    let finding = match kind {
        SourceKind::Project | SourceKind::WorkingFolder if first.contains("/lib/modules/") => {
            let fix = "Install the headers of exactly that kernel (linux-headers or kernel-devel). After a kernel \
                update, reboot first.";
            likely(format!("{first} does not exist: the headers of that kernel are not installed.")).fix(Fix::new(fix))
        }
        SourceKind::Project if first == "a submodule" => {
            likely("The project's git submodules have not been fetched.".into()).fix(submodules())
        }
        SourceKind::File if is_named_by_command(clues[0]) => {
            let fix = "Run the command from the folder that has that file, or give its whole path. If this release of \
                       the project has none, follow its own instructions.";
            likely(format!("The command names {first}, which is not there.")).fixes([Fix::new(fix), submodules()])
        }
        SourceKind::Project if BUILD_FILES.contains(&first) => {
            likely(format!("The folder that the command runs in, or names, has no {first}."))
                .fixes([right_folder(), submodules()])
        }
        SourceKind::WorkingFolder if !is_vendored(&format!("{first}/")) => {
            let fix = "Correct the folder's name in the script, to what the archive or clone really makes, or mend \
                       the earlier step that should make it.";
            likely(format!("A script changes to the folder {first}, which does not exist."))
                .fixes([Fix::new(fix), submodules()])
        }
        SourceKind::Project | SourceKind::WorkingFolder => {
            let finding = likely(format!("{all} should hold a project, but is absent or has no build file."));
            if is_vendored(&format!("{first}/")) {
                finding.fixes([submodules(), right_folder()])
            } else {
                let summary = "Fetch the git submodules, in a clone: source archives leave them out. If `git submodule \
                    status` lists none that holds this folder, the build file names one that this commit or branch \
                    lacks: take the release or branch that the instructions name, or drop that line.";
                let fix = Fix { summary: summary.to_owned(), ..submodules() };
                undecided(finding, case.environment(), "See whether .gitmodules lists it, or a folder above it.")
                    .fixes([fix, right_folder()])
            }
        }
        SourceKind::File | SourceKind::Input if is_in_python_package(first) => {
            let fix = "Install that package again (pip's --force-reinstall --no-deps). If the file is still absent, \
                       this release was published without it: take another, or install from the project's checkout.";
            likely(format!("An installed Python package lacks {first}.")).fix(Fix::new(fix))
        }
        SourceKind::Input => {
            let fix = format!(
                "Run `ls -ld {}` where the program starts. If you gave that path, correct it, or make or download \
                 what it names. If the library chose it, read the output above for the step that should have made it.",
                quoted(first)
            );
            likely(format!("An installed Python package opens {first}, which is not there."))
                .doubted("The traceback's first frames show who chose that path.")
                .fix(Fix::new(fix))
        }
        SourceKind::Goal => {
            let fix = "Run make in the folder where configuring wrote the Makefile, after it has succeeded. If this \
                       is that folder, see whether configuring left the target out for want of a dependency or an \
                       option, and whether the folder is an empty git submodule. Otherwise the project has no such \
                       target: see its instructions.";
            likely(format!("There is no Makefile here with the target {first}."))
                .doubted("List the targets that there are, with `make help` or `make -qp`.")
                .fixes([Fix::new(fix), submodules()])
        }
        SourceKind::Prerequisite if path::is_header(first) && path::is_absolute(first) => {
            let fix = "Delete the objects and their dependency files (*.d), or build in an empty folder.";
            likely(format!("An earlier build recorded {first} as a prerequisite, and that file is gone."))
                .fix(Fix::new(fix).by(Remedy::Clean))
                .fixes(fixes_for_file(case, first, clues[0].file()).into_iter().take(1))
        }
        SourceKind::Prerequisite if path::is_header(first) && clues[0].entry.quote.contains(".o'") => {
            let fix = match is_generated(first) {
                true => {
                    "That header is usually generated: run the project's configure or generator step first. If you \
                     have, start again in a fresh checkout."
                }
                false => {
                    "If this tree was built before an update, its dependency files are stale: clean it (`make \
                     distclean`, or a fresh checkout), and build again."
                }
            };
            likely(format!("An object depends on {first}, which is not there."))
                .fix(Fix::new(fix))
                .fixes(fixes_for_file(case, first, clues[0].file()))
        }
        SourceKind::File | SourceKind::Prerequisite => {
            let finding = likely(format!("The build needs {all}, which is not there."));
            after_upgrade(case, finding.fixes(fixes_for_file(case, first, clues[0].file())), first)
        }
    };
    let finding = finding.culprits(sources.iter().map(|(path, _)| path::file_name(path)));
    let finding = match case.beside(clues[0]).any(|clue| clue.entry.line < clues[0].entry.line) {
        true => finding.doubted("The error just before it may be why the file was not made; mend that one first."),
        false if is_in_python_package(first) => finding,
        false if matches!(kind, SourceKind::File | SourceKind::Prerequisite) && !is_checked_in(first) => finding
            .doubted(
                "Look above for the step that should have made it: that may have failed without \
                stopping the build.",
            ),
        false if super::is_packaged(case.environment()) && !first.contains("/lib/modules/") => finding.doubted(
            "The recipe may have removed it as bundled code, or the project may have none for this CPU or release.",
        ),
        false => finding,
    };
    let follows =
        |event: &Event| is_vague(event) || matches!(event, Event::CommandGarbled { sign: Garbling::NoInput, .. });
    vec![finding.causing(around(case, &clues, Reach::SOON_AFTER, follows)).explaining(clues)]
}

/// A path of this build of which `missing` is the part before or after a space.
fn spaced_folder<'a>(case: &'a Case, clue: Clue<'a>, missing: &str) -> Option<&'a str> {
    let is_piece = |known: &&str| match path::is_absolute(missing) {
        true => known.strip_prefix(missing).is_some_and(|rest| rest.starts_with(' ')),
        false => known.rsplit_once(' ').is_some_and(|(_, tail)| tail.contains('/') && missing.starts_with(tail)),
    };
    let folders = case.environment().build_dirs.iter().map(String::as_str);
    clue.step.directory.as_deref().into_iter().chain(clue.file()).chain(folders).find(is_piece)
}

/// Python's script, or pip's list of requirements.
fn is_named_by_command(clue: Clue) -> bool {
    ["t open file", "open requirements file"].iter().any(|words| clue.entry.quote.contains(words))
}

fn is_in_python_package(file: &str) -> bool {
    file.contains("site-packages") || file.contains("dist-packages")
}

/// No system has these folders at its top.
fn lacks_its_root(file: &str) -> bool {
    const INNER: &str = "scripts tools cmake share include conf config make mk common components external";
    let top = file.strip_prefix('/').and_then(|rest| rest.split_once('/'));
    top.is_some_and(|(top, _)| INNER.split(' ').any(|inner| inner == top))
}

/// Any other file is as often the output of an earlier step.
fn is_checked_in(file: &str) -> bool {
    let name = path::file_name(file);
    path::is_source(name)
        || is_vendored(file) && !file.contains("/build/")
        || path::has_extension(name, &["cmake", "mk", "in", "py", "pyx", "rs", "sh", "txt"]) && name != "CMakeCache.txt"
        || ["VERSION", "README", "LICENSE"].iter().any(|start| name.starts_with(start))
        || GENERATED_BY_AUTOTOOLS.contains(&name)
}

fn fixes_for_file(case: &Case, file: &str, named_in: Option<&str>) -> Vec<Fix> {
    let correct = Fix::new(format!(
        "If an earlier step makes it, run that first and read its errors. Otherwise update the checkout, which may \
         have been published without it, or correct the name in {}, minding its case.",
        named_in.unwrap_or("the build file"),
    ));
    let correct = correct.by(Remedy::BuildEdit { change: None });
    let is_installed = ["/usr/", "/opt/", "/etc/"].iter().any(|root| file.starts_with(root))
        && (!file.contains("/src/") || file.starts_with("/usr/lib") || file.starts_with("/usr/local/lib"));
    let fixes = match () {
        () if file.ends_with("-NOTFOUND") => {
            let fix = format!(
                "{} is no file but CMake's word for a lookup that failed: install what it looked for, or correct the \
                 find_*() or get_target_property() that sets that variable.",
                path::file_name(file)
            );
            return vec![Fix::new(fix)];
        }
        () if file.contains("//") && !file.contains("://") && !path::is_absolute(file) => {
            let gap = "If a folder's name belongs between the two slashes, the variable for it is empty: set it, or \
                       correct the setting that it is made from.";
            vec![Fix::new(gap), correct]
        }
        () if lacks_its_root(file) => {
            let root = "The path should begin with a variable that names the root of an SDK or a dependency, and that \
                        is empty: see which one that line uses, and set it, or source the SDK's set-up script.";
            vec![Fix::new(root), correct]
        }
        () if is_installed || path::is_library(file) && path::is_absolute(file) => {
            let install = "Install what provides that file, mostly a development package, or correct the path that \
                           the build was given for it.";
            vec![Fix::new(install), afresh()]
        }
        // What is only installed is missed after the build, which a missing submodule would have stopped.
        () if named_in.is_some_and(|script| script.ends_with("cmake_install.cmake")) => {
            let fix = "Build every target before installing. If nothing makes the file, correct the install() rule \
                       that names it, or update the project.";
            vec![Fix::new(fix).by(Remedy::BuildEdit { change: None })]
        }
        () if file.contains("node_modules") => {
            return vec![Fix::new("Delete node_modules, and install again, with the packages' own scripts allowed.")];
        }
        () if is_vendored(file) && !file.contains("/build/") => vec![submodules(), correct],
        () if GENERATED_BY_AUTOTOOLS.contains(&path::file_name(file)) => {
            let generate = Fix::new(
                "A git checkout lacks the files that Autotools generate: make them, with ./autogen.sh if \
                    there is one.",
            );
            vec![generate.by(autoreconf(case)), right_folder()]
        }
        () if BUILD_FILES.contains(&file) => vec![right_folder()],
        () if SETTINGS_FILES.contains(&path::file_name(file)) => {
            let fix = "That file holds this machine's settings: run the project's configure script, or copy the \
                       template that it ships (such as a .example) to that name and adapt it.";
            vec![Fix::new(fix), correct]
        }
        // A folder with a src of its own is mostly another project.
        () if path::is_source(file) && !path::is_absolute(file) && file.contains("/src/") && !file.starts_with('.') => {
            vec![submodules(), correct, afresh()]
        }
        () if path::is_source(file) && file.contains('/') => vec![correct, submodules(), afresh()],
        // Projects share their build scripts as a submodule.
        () if path::has_extension(file, &["cmake", "mk"]) && file.contains('/') => vec![submodules(), correct],
        () if !path::is_object(file) && !file.contains("/build/") => vec![correct, submodules(), afresh()],
        () => vec![correct, afresh()],
    };
    let is_shipped = !is_installed && is_checked_in(file) && !BUILD_FILES.contains(&file) && !is_vendored(file);
    other_release(case.environment()).filter(|_| is_shipped).into_iter().chain(fixes).collect()
}

/// pip and Cargo mostly build what others have published, whose build files the user cannot correct.
fn other_release(environment: &Environment) -> Option<Fix> {
    let is_setup_py = environment.build_system.is_none_or(|system| system == BuildSystem::Setuptools);
    let is_pips = environment.under(Wrapper::WheelBuild) || environment.under(Wrapper::Pip) && is_setup_py;
    if !is_for_end_user(environment) || !is_pips && !environment.under(Wrapper::Cargo) {
        return None;
    }
    let fix = Fix::new(
        "If this is a published package, its archive lacks the file: take another release, the newest or else the one \
         before, or install from its git repository. In a git checkout, run `git submodule update --init --recursive`.",
    );
    Some(match environment.project.as_deref().filter(|name| !name.starts_with('-')) {
        Some(name) if is_pips => fix.by(Wanted::PythonAgain(name.to_owned())),
        Some(name) => fix.by(Remedy::command(["cargo", "update", "-p", name])),
        None => fix,
    })
}

fn submodules() -> Fix {
    Fix::new("If it is a git submodule, fetch it; generated source archives leave submodules out.")
        .by(Remedy::command(["git", "submodule", "update", "--init", "--recursive"]))
}

fn right_folder() -> Fix {
    Fix::new(
        "Check that the command runs in, or names, the folder with the project's top build file, and that \
        configuring succeeded.",
    )
}

/// No project supplies these, so the program that wanted one failed for a reason of its own.
pub(in crate::causes) fn is_kernel_file(path: &str) -> bool {
    ["/sys/", "/proc/", "/dev/"].iter().any(|root| path.starts_with(root)) && !path.starts_with("/dev/shm/")
}
