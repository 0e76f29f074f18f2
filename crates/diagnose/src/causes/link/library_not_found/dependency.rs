//! A shared library on the link line needs another, which the linker does not find.

use std::path::Path;

use buildwhy_evidence::link::folders::parent;
use buildwhy_evidence::link::site::Part;
use buildwhy_evidence::link::undefined::Gap;
use buildwhy_knowledge::library_for_link_name;
use buildwhy_model::{
    CauseId, Change, Clue, Environment, Event, Evidence, Finding, Fix, Installer, Remedy, Wanted, path,
};

use crate::Case;
use crate::advice::is_at_hand;
use crate::causes::link::shared::{flags, item};
use crate::causes::link::undefined::{self, Reading};

/// They come with NVIDIA's driver, and the toolkit has a stub of each for machines without one.
const DRIVER_LIBRARIES: [&str; 2] = ["cuda", "nvidia-ml"];

pub(super) fn in_log(case: &Case) -> Option<Finding> {
    let symbols = undefined::read_as(case, &[Reading::InputSkipped]);
    // A paste may leave the undefined symbols out.
    let is_all_there_is = |clue: &Clue| clue.step.failed && case.clues().next().is_none();
    let in_failed_link =
        |clue: &Clue| symbols.iter().any(|symbol| symbol.clue.entry.step == clue.entry.step) || is_all_there_is(clue);
    let is_warning = |clue: &Clue| matches!(clue.event, Event::DependencyNotFound { .. });
    let warnings: Vec<Clue> = case.all_clues().filter(is_warning).filter(in_failed_link).collect();
    let Event::DependencyNotFound { library, needed_by } = warnings.first()?.event else { return None };
    let user = path::file_name(needed_by);
    let follows = |clue: &Clue| warnings.iter().any(|warning| warning.entry.step == clue.entry.step);
    let elsewhere = format!(
        "If {library} is on this machine, pass its folder to -Wl,-rpath-link; -L does not serve a library's own needs. \
         If it is not, install it, or rebuild {user} against the release that is."
    );
    let finding = Finding::likely(CauseId::LibraryNotFound, summary(user, library, "its symbols"))
        .culprits([library, user])
        .explaining(warnings.iter().copied())
        .causing(undefined::clues(&symbols).filter(follows))
        .fixes((!is_drivers(library)).then(|| Fix::new(elsewhere)));
    Some(finding.fixes(when_absent(user, library, case.environment())))
}

fn summary(user: &str, library: &str, symbols: &str) -> String {
    format!("{user} needs {library}, which the linker does not find; that leaves {symbols} undefined.")
}

fn is_drivers(library: &str) -> bool {
    DRIVER_LIBRARIES.contains(&path::link_name(library))
}

fn when_absent(user: &str, library: &str, environment: &Environment) -> Vec<Fix> {
    if is_drivers(library) {
        return vec![toolkit_stub(library, &[&format!("-l{}", path::link_name(library))], environment)];
    }
    let wanted = match library_for_link_name(path::link_name(library)) {
        Some(known) if !library.contains(".so.") => Wanted::Runtime(known.name.to_owned()),
        // Only a package with this very file is of the right release.
        _ => Wanted::File(library.to_owned()),
    };
    vec![
        Fix::new(format!("Install {library}, the release that {user} was built against.")).by(wanted),
        Fix::new(format!("If this system has another release of it, rebuild {user} here, against that one.")),
    ]
}

pub(super) fn toolkit_libraries(environment: &Environment) -> String {
    let toolkit = environment.fact("cuda");
    let place = toolkit.and_then(|fact| fact.place.as_deref()).map(|place| place.trim_end_matches("/bin/nvcc"));
    let folder = if toolkit.is_some_and(|it| it.installed_by == Some(Installer::Conda)) { "lib" } else { "lib64" };
    format!(
        "{}/{folder}",
        place.filter(|place| *place != "/usr").unwrap_or(buildwhy_model::Vendor::Nvidia.usual_root())
    )
}

/// `more` is what the link line lacks beside the stubs' folder.
pub(super) fn toolkit_stub(library: &str, more: &[&str], environment: &Environment) -> Fix {
    let folder = format!("{}/stubs", toolkit_libraries(environment));
    let flag = format!("-L{folder}");
    let words = [&[flag.as_str()], more].concat();
    let advice = format!(
        "{library} comes with NVIDIA's driver. To link without one, use the toolkit's stub: {}. Keep the stubs out of \
         LD_LIBRARY_PATH.",
        words.join(" ")
    );
    // Few Makefiles for nvcc read LDFLAGS, and every compiler driver reads this.
    let is_for_any_build = more.is_empty() && !is_at_hand(environment);
    Fix::new(advice).by(match is_for_any_build {
        true => Remedy::search_path("LIBRARY_PATH", folder),
        false => flags(environment, &[], &words),
    })
}

pub fn lost_dependency(
    gap: &Gap,
    name: &str,
    [found, other_release]: [&Option<Part>; 2],
    environment: &Environment,
) -> Finding {
    let user = gap.user.name();
    let finding = Finding::proven(CauseId::LibraryNotFound, summary(user, name, &gap.symbols())).culprits([name, user]);
    match (found, other_release) {
        (Some(found), _) => finding.evidence([seen(found, name)]).fixes(when_found(gap, found, name, environment)),
        (None, Some(other)) => {
            let rebuild = format!("Rebuild {user} against {}, or use a build of it for this system.", other.name());
            finding
                .evidence([Evidence::file(&other.shown, None, "is another release, and the only one here")])
                .fix(Fix::new(rebuild))
                .fixes(when_absent(user, name, environment).into_iter().take(1))
        }
        (None, None) => finding.because(format!("{name} is in none of the folders searched")).fixes(when_absent(
            user,
            name,
            environment,
        )),
    }
}

fn is_stub(file: &Path) -> bool {
    parent(file).ends_with("stubs")
}

fn seen(found: &Part, name: &str) -> Evidence {
    let text = match is_stub(&found.path) {
        true => format!("is the toolkit's stub for {name}, which the linker does not find under that name"),
        false => "defines it; -L does not apply to a library's own dependencies".to_owned(),
    };
    Evidence::file(&found.shown, None, text)
}

fn when_found(gap: &Gap, found: &Part, name: &str, environment: &Environment) -> Vec<Fix> {
    let (output, file) = (&gap.output, found.path.display().to_string());
    // A stub must go on the failed link itself: its user has it already.
    let user = if is_stub(&found.path) { &output.path } else { &gap.user.path };
    let change = Change::Link { output: output.path.clone(), user: user.clone(), libraries: vec![item(found)] };
    let edit = Fix::new(format!("Link {} to {} too.", output.label(), found.shown)).by(change);
    let (word, remark) = match is_stub(&found.path) {
        true => (file, format!("The program still loads the driver's own {name} when it runs.")),
        false => (format!("-Wl,-rpath-link,{}", path::parent(&file)), "The loader must find it there too.".to_owned()),
    };
    vec![edit, Fix::new(format!("Pass {word} to the links. {remark}")).by(flags(environment, &[], &[&word]))]
}
