mod library;
mod other_owner;

use buildwhy_knowledge::{ApiChange, Library, library_for_header};
use buildwhy_model::{CauseId, CodeProblem, Environment, Finding, Fix, Remedy, Version, Versioned, Wrapper, path};

use self::library::{between_libraries, declare_own, of_boost, of_library, toolkit_of, unincluded, unported};
use self::other_owner::{
    disagreement, moved, of_bundled, of_compiler, of_crate, of_nvcc, of_type, of_unknown_owner, shadowed, stray,
};
use super::language_standard::{Selector, old_c};
use super::reading::shapes::{is_arduinos, is_condas, is_installed, is_toolchain_header, own_folder, published_crate};
use super::reading::{self, Lead, LedBy, Reading};
use super::repair;
use crate::Case;
use crate::advice::{for_kernel_module, is_at_hand, regenerate_with_cython, take_a_wheel};
use crate::causes::Cause;
use crate::causes::fallback::demand;

pub const CAUSE: Cause = Cause {
    explanation: "The code uses a name or signature that the installed release of a dependency does not have. The \
        dependency removed or changed it, or has not gained it yet. Use releases of the two that were made \
        for each other, or port the code.",
    diagnose,
};

/// Leaves room among the culprits for the dependency.
const MOST_NAMES: usize = 6;
const LONGEST_MESSAGE: usize = 200;
/// Packages are built against whichever release of these the user runs, which is mostly a later one than their own.
const RUNTIMES: &[&str] = &["Python", "NumPy", "Node.js", "Ruby", "Perl", "OpenFOAM"];
pub(super) const FOR_A_SKETCH: &str = "Select the board that the sketch is for, and install the versions of its \
    libraries (Library Manager) and of the board package (Boards Manager) that it names. If it names none, update the \
    sketch and its libraries; if an update of the board package brought this on, go back to the one before.";

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = reading::grouped(case, |lead| match lead.reading {
        Reading::KnownApiChange(change) => Some(change.project),
        Reading::LibraryApi(library) => Some(family(library)),
        Reading::KernelApi | Reading::Foreign(_) | Reading::UnknownApi => Some(""),
        Reading::Shadowed(_) | Reading::Stray(_) => Some(""),
        _ => None,
    });
    let complete = |(project, leads): &(&str, Vec<Lead>)| {
        if let Some(demand) = demand::read(case.environment(), leads[0].clue) {
            return demand.led_by(leads);
        }
        with_newer_standard(finding(case, leads), case, &leads[0])
            .fixes(take_a_wheel(case.environment()))
            .fixes(lenience(case, leads))
            .culprits(reading::names(leads).into_iter().take(MOST_NAMES).chain([*project]))
            .led_by(leads)
    };
    groups.iter().map(complete).collect()
}

fn finding(case: &Case, leads: &[Lead]) -> Finding {
    let (lead, place) = (&leads[0], reading::place(leads[0].clue));
    match &lead.reading {
        Reading::KnownApiChange(change) => {
            let port = repair::porting(lead.name)
                .map_or_else(|| repair::fix(change.advice, leads), |edit| Fix::new(change.advice).by(edit));
            changed(CauseId::ApiMismatch, &format!("{place} uses {}", lead.name), change, port, case.environment())
                .culprits(lead.clue.file().and_then(published_crate))
        }
        Reading::LibraryApi(library) => unported(case, library, lead)
            .or_else(|| unincluded(lead))
            .or_else(|| moved(lead, &place))
            .or_else(|| of_boost(lead, &place))
            .or_else(|| between_libraries(lead, family(library)))
            .unwrap_or_else(|| of_library(case.environment(), library, leads).fixes(declare_own(leads))),
        Reading::Shadowed(header) => shadowed(header, &place, lead.name),
        Reading::Stray(file) => stray(file, &place),
        Reading::UnknownApi => of_nvcc(lead, &place)
            .or_else(|| of_compiler(case.environment(), lead, &place))
            .unwrap_or_else(|| of_unknown_owner(leads, &place, declaring_toolkit(case, lead, lead.name))),
        Reading::Foreign(file) if published_crate(file).is_some() => of_crate(lead, file),
        Reading::Foreign(owner) if !owner.contains(['/', '\\', '.']) => {
            moved(lead, &place).unwrap_or_else(|| of_type(lead, owner, &place, declaring_toolkit(case, lead, owner)))
        }
        Reading::Foreign(file) if !is_installed(file) => of_bundled(lead, file, &place),
        Reading::Foreign(header) => {
            let library = library_for_header(header).map(|it| toolkit_of(it).unwrap_or(family(it)));
            let library = library.or(own_folder(header));
            let dependency = library.map_or(format!("the library of {}", path::file_name(header)), str::to_owned);
            let without_conda = is_condas(header).then(|| {
                Fix::new(
                    "That header is conda's. Unless you mean to build against it, run `conda deactivate`, take conda \
                     off PATH, and build in an empty folder against the system's copy.",
                )
            });
            let finding = disagreement(lead, header).culprits(library).fixes(without_conda);
            // A toolkit's headers also clash with each other and with the host's.
            let is_projects = case.environment().vendor.is_none() || !lead.clue.file().is_some_and(is_installed);
            finding.fixes(declared_twice(lead, header).filter(|_| is_projects)).fix(match_releases(&dependency, lead))
        }
        _ => disagreement(lead, "kernel headers").fix(for_kernel_module()),
    }
}

/// In GPU code, the reserved names and the atomics are the toolkit's.
fn declaring_toolkit(case: &Case, lead: &Lead, name: &str) -> Option<&'static str> {
    let is_its = name.starts_with("__") || name.starts_with("atomic");
    reading::gpu_compiler(case, lead.clue)
        .filter(|_| is_its && lead.clue.step.gpu_target.is_some())
        .map(|vendor| vendor.toolkit())
}

/// An installed C++ header that misses its own names has mostly left them out for want of a later standard.
fn with_newer_standard(mut finding: Finding, case: &Case, lead: &Lead) -> Finding {
    const CXX17: u16 = 2017;
    let Some(file) = lead.clue.file().filter(|file| is_installed(file) && !is_toolchain_header(file)) else {
        return finding;
    };
    let is_its_own = match lead.reading {
        Reading::Foreign(header) => header == file && path::has_extension(file, &["hpp", "hh", "hxx"]),
        Reading::LibraryApi(library) => library_for_header(file) == Some(library) && !lead.compile.is_c(),
        _ => false,
    };
    let may_be_old = lead.compile.cxx_year().is_none_or(|year| year < CXX17);
    if is_its_own && may_be_old && is_absent(lead) && case.environment().vendor.is_none() {
        let remark = " in place of any older -std, which the library's own header may need. If the build does so \
                      already, install one whole copy of the library, in the version that the project names";
        finding.fixes.splice(0..0, Selector::new(case, lead).standard("c++17", remark));
    }
    finding
}

/// Nothing can stand in for a name that a release removed. Any other may only have lost its declaration.
fn lenience(case: &Case, leads: &[Lead]) -> Vec<Fix> {
    match leads[0].reading {
        Reading::KnownApiChange(_) | Reading::KernelApi if is_absent(&leads[0]) => Vec::new(),
        _ => old_c::lenience(&Selector::new(case, &leads[0]), leads),
    }
}

/// The tables cannot tell Qt 5's names from Qt 6's.
fn family(library: &Library) -> &'static str {
    if library.name.starts_with("Qt ") { "Qt" } else { library.name }
}

/// A project of the tables, as the environment and the package managers name it.
fn package_name(project: &str) -> String {
    match project {
        "PyTorch" => "torch".to_owned(),
        "Protocol Buffers" => "protobuf".to_owned(),
        _ => project.to_lowercase(),
    }
}

pub(super) fn installed_version<'e>(environment: &'e Environment, project: &str) -> Option<&'e Version> {
    environment.version(&package_name(project))
}

fn is_absent(lead: &Lead) -> bool {
    use CodeProblem::*;
    matches!(reading::problem_of(lead.clue), Some(Undeclared { .. } | NoMember { .. } | LaxC { name: Some(_), .. }))
}

/// `what` says who uses the name or header. `port` is the fix that adapts the code.
pub(super) fn changed(
    cause: CauseId,
    what: &str,
    change: &ApiChange,
    mut port: Fix,
    environment: &Environment,
) -> Finding {
    let ApiChange { project, version, .. } = change;
    let installed =
        installed_version(environment, project).map(|found| format!("; this build has {found}")).unwrap_or_default();
    let of = match *project {
        "PyTorch" | "NumPy" | "MKL" if environment.under(Wrapper::IsolatedBuild) => Versioned::PythonBuild,
        "PyTorch" | "NumPy" | "MKL" => Versioned::Python,
        _ => Versioned::System,
    };
    let other_release = |relation: &str| Remedy::Version {
        name: package_name(project),
        constraint: format!("{relation}{version}"),
        of,
    };
    if !change.removed {
        return Finding::likely(cause, format!("{what}, which was only added in {project} {version}{installed}."))
            .fix(Fix::new(change.advice).by(other_release(">=")))
            .fix(Fix::new(format!("Use an older release of this code, from before it needed {project} {version}.")));
    }
    // Most who paste a log only build the code, and its authors have mostly met the change by then.
    if !is_at_hand(environment) && !change.advice.contains("release") {
        port.summary += " If the code is not yours, first try its latest release or commit.";
    }
    let finding =
        Finding::likely(cause, format!("{what}, which was removed or changed in {project} {version}{installed}."))
            .transition(format!("{project} {version}"))
            .fix(port)
            .fix(Fix::new(format!("Update this code to a release that supports {project} {version}.")))
            .fixes(regenerate_with_cython(environment).filter(|_| *project == "Python"));
    // Nobody can go back to an older C or C++ library, and a kernel is not a package to build against.
    let can_go_back = !matches!(*project, "glibc" | "libstdc++ of GCC" | "Linux");
    finding.fixes(
        can_go_back
            .then(|| Fix::new(format!("Build against a {project} older than {version}.")).by(other_release("<"))),
    )
}

/// A name that no table lists may be newer than the dependency, or dropped from it. Either way the side that is behind
/// must move up, and the code is the cheaper one to try. Code whose call no longer fits is mostly behind.
fn align(dependency: &str, may_be_ahead: bool) -> [Fix; 2] {
    let [first, second] = match may_be_ahead {
        true => [
            format!(
                "Update this code and its submodules to the latest release, in case {dependency} has dropped the \
                 name. If the code is up to date, it needs a newer {dependency}: install the version that its \
                 instructions name, with no older copy of the headers first on the include path."
            ),
            format!(
                "If both are the latest, {dependency} has dropped the name and the code has not followed: go back to \
                 the older version that the code was written for."
            ),
        ],
        false => [
            format!(
                "Update this code to its latest release or commit, for this version of {dependency}. If it stays, \
                 go back to the older version that the code was written for."
            ),
            format!("If the code is the newer of the two, upgrade to a newer {dependency}."),
        ],
    };
    [Fix::new(first), Fix::new(second)]
}

/// Where neither the dependency nor its release is known, only the odds tell which side is behind.
fn match_releases(dependency: &str, lead: &Lead) -> Fix {
    if lead.clue.file().is_some_and(is_arduinos) {
        return Fix::new(FOR_A_SKETCH);
    }
    let usual = match is_absent(lead) {
        true => "Where a name is absent, that is more often a newer version than an older one.",
        false => "Where a call no longer fits, that is more often an older version than a newer one.",
    };
    Fix::new(format!(
        "Update this code and its git submodules, and install the version of {dependency} that its instructions \
         name. {usual}"
    ))
}

/// Projects declare what a header lacks, until a later release of that header has it too.
fn declared_twice(lead: &Lead, header: &str) -> Option<Fix> {
    matches!(reading::problem_of(lead.clue), Some(CodeProblem::Conflict { .. })).then(|| {
        Fix::new(format!(
            "Update this code to a release that knows that {} declares {}. Otherwise drop or rename the other \
             declaration, which the error's note shows; if that is a library's too, upgrade the older of the two.",
            path::file_name(header),
            lead.name
        ))
    })
}
