//! Errors about what a dependency declares.

use buildwhy_knowledge::{self as knowledge, ApiChange, Library, LibraryKind};
use buildwhy_model::{Clue, CodeProblem, Environment, Vendor, Version, Wrapper, path};
use buildwhy_project::tree::is_vendored;

use super::shapes::{
    NameShape, is_arduinos, is_foreign, is_in_path, is_installed, is_toolchain_header, own_folder, published_crate,
    shadowed_header,
};
use super::{Complaint, Reading, problem_of};
use crate::advice::is_at_hand;
use crate::causes::compile::api_mismatch::installed_version;

/// More than one release of a library usually adds or removes.
const MANY_NAMES: usize = 8;

/// The kernel makes warnings about its interfaces fatal, and has its own headers for the C library's names.
pub(super) fn in_kernel_module<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    let is_kernels = |file: &str| {
        path::is_of_kernel_module(file) || file.contains("linux-headers") || file.starts_with("./include/linux/")
    };
    let is_module = complaint.case.environment().under(Wrapper::KernelModule) || complaint.files().any(is_kernels);
    let is_about_interfaces = match complaint.problem {
        CodeProblem::NeedsStandard { .. } | CodeProblem::NeedsOlderStandard { .. } => false,
        _ => complaint.stated().is_none(),
    };
    (is_module && is_about_interfaces).then(|| known_change(complaint).unwrap_or(Reading::KernelApi))
}

/// Compilers search /usr/local/include before the system's headers.
pub(super) fn stray<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    const LOCAL: &str = "/usr/local/include/";
    let is_twice = matches!(complaint.problem, CodeProblem::Conflict { .. })
        && complaint.files().any(|file| file.starts_with("/usr/include/") && !is_toolchain_header(file));
    // No library of the distribution needs a header from there.
    let is_packaged = |file: &str| file.starts_with("/usr/include/") && !is_toolchain_header(file);
    let is_third_party =
        |file: &str| knowledge::library_for_header(file).is_some_and(|library| library.kind == LibraryKind::General);
    let is_noted = matches!(complaint.problem, CodeProblem::BadCall { .. })
        && complaint.clue.file().is_some_and(|file| is_packaged(file) && is_third_party(file));
    let is_stray =
        |header: &str| is_twice || is_noted || !header.contains('/') && knowledge::is_c_library_header(header);
    complaint.files().find(|file| file.strip_prefix(LOCAL).is_some_and(is_stray)).map(Reading::Stray)
}

pub(super) fn shadowed<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    let is_missing = complaint.is_absent() || matches!(complaint.problem, CodeProblem::NoMember { .. });
    let header = shadowed_header(complaint.clue, is_missing)?;
    knowledge::api_change(complaint.name).is_none().then_some(Reading::Shadowed(header))
}

/// The name without a type before it, and the class that lacks it, if any, without its arguments.
fn name_and_owner<'a>(complaint: &Complaint<'a, '_>) -> Option<(&'a str, &'a str)> {
    let name = complaint.name.rsplit(' ').next().filter(|name| !name.is_empty())?;
    match complaint.problem {
        CodeProblem::NoMember { owner, .. } => Some((name, owner.split('<').next()?)),
        _ => Some((name, "")),
    }
}

pub(super) fn known_change<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    let (name, owner) = name_and_owner(complaint)?;
    // The usual aliases. The standard library's filesystem never had a name that Boost has removed.
    let owner = if matches!(owner, "fs" | "bfs") { "boost::filesystem" } else { owner };
    let change = knowledge::api_change(&format!("{owner}::{name}")).or_else(|| knowledge::api_change(name))?;
    // A name that the code only misuses is declared, so the release is new enough to have it.
    use CodeProblem::{BadCall, Conflict, Other};
    let is_declared = matches!(complaint.problem, BadCall { .. } | Conflict { .. } | Other { .. });
    ((change.removed || !is_declared) && may_apply(change, complaint.case.environment()))
        .then_some(Reading::KnownApiChange(change))
}

/// Whether the installed release, where it is known, lies on the side of the change that lacks the name.
pub fn may_apply(change: &ApiChange, environment: &Environment) -> bool {
    // ROCm has its own Thrust and CUB, whose releases are not CUDA's.
    if change.project == "CUDA" && environment.vendor == Some(Vendor::Amd) {
        return false;
    }
    let installed = installed_version(environment, change.project);
    let lacks = |installed: &Version| installed.is(&format!(">={}", change.version)) == change.removed;
    // One log often builds for several Pythons.
    installed.is_none_or(lacks) || change.project == "Python" && environment.versions("python").any(lacks)
}

pub(super) fn known_library<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    let (name, owner) = name_and_owner(complaint)?;
    let library = knowledge::library_for_identifier(if owner.is_empty() { name } else { owner })
        .or_else(|| knowledge::library_for_identifier(&format!("{owner}::{name}")))
        .filter(|library| library.kind != LibraryKind::CompilerRuntime)?;
    // C libraries hide their structs; a C++ class that is only declared lacks its header.
    let is_class = complaint.name.starts_with("class ") || library.name.starts_with("Qt ");
    let is_only_declared = matches!(complaint.problem, CodeProblem::IncompleteType { .. }) && is_class;
    Some(match () {
        () if is_being_built(library, complaint) => Reading::Own,
        () if is_only_declared => Reading::LibraryInclude(library),
        () => Reading::LibraryApi(library),
    })
}

/// Whether the library is the project itself: the environment says so, or its headers lie in a source tree of its name.
fn is_being_built(library: &Library, complaint: &Complaint) -> bool {
    let is_its_name = |name: &str| name.eq_ignore_ascii_case(library.name);
    let is_its_own =
        |file: &String| !is_installed(file) && !is_vendored(file) && file.split(['/', '\\']).any(is_its_name);
    let mut headers = complaint.clue.entry.related.iter().filter(|file| path::is_header(file));
    // PyTorch's tree goes by other names, and its wheel has only the headers.
    let is_torchs = |file: &str| {
        let file = file.replace('\\', "/");
        !is_installed(&file) && (file.contains("aten/src/") || file.contains("/torch/csrc/")) && path::is_source(&file)
    };
    if library.name == "PyTorch" && complaint.files().any(is_torchs) {
        return true;
    }
    complaint.case.environment().project.as_deref().is_some_and(is_its_name)
        || !complaint.files().any(is_installed) && headers.any(is_its_own)
}

/// Whether a name in a message is surely a known dependency's. A plain word, such as `read`, may be anyone's.
pub(super) fn is_library_type(name: &str) -> bool {
    let is_third_party = |library: &Library| library.kind != LibraryKind::CompilerRuntime;
    NameShape::of(name) > NameShape::Short
        && name.contains(|c: char| !c.is_ascii_lowercase())
        && knowledge::library_for_identifier(name).is_some_and(is_third_party)
}

/// GPU libraries rename whole families of names from one release to the next.
pub(super) fn is_unincluded(library: &Library, errors: &[Clue]) -> bool {
    let is_its = |problem: &&CodeProblem| match problem {
        CodeProblem::Undeclared { name, .. } => knowledge::library_for_identifier(name) == Some(library),
        _ => false,
    };
    let mut undeclared = errors.iter().filter_map(|clue| problem_of(*clue)).filter(is_its);
    !matches!(library.kind, LibraryKind::Rocm | LibraryKind::Cuda) && undeclared.nth(MANY_NAMES - 1).is_some()
}

/// Where no table knows the name, its spelling and the error's place may still point away from the project.
pub(super) fn by_shape<'a>(complaint: &Complaint<'a, '_>) -> Option<Reading<'a>> {
    use CodeProblem::*;
    let file = complaint.clue.file().unwrap_or_default();
    let installed = complaint.files().find(|file| is_installed(file) && !is_toolchain_header(file));
    match complaint.problem {
        // Vendored code compiled once, against other releases of what surrounds it.
        NoMember { .. } | BadCall { .. } if is_vendored(file) && own_folder(file).is_some() => {
            Some(Reading::Foreign(file))
        }
        _ if published_crate(file).is_some() => Some(Reading::Foreign(file)),
        Conflict { .. } if clashes_with_c_library(complaint.clue) => None,
        Undeclared { .. } | LaxC { .. } if complaint.name.starts_with("__builtin_") => Some(Reading::UnknownApi),
        _ if installed.is_some() => installed.map(Reading::Foreign),
        NoMember { owner, .. } if is_foreign(owner, file) || is_c_struct(owner, file) => Some(Reading::Foreign(owner)),
        NoMember { owner, .. } if is_unplaced(complaint) && is_others_class(owner, file) => {
            Some(Reading::Foreign(owner))
        }
        BadCall { .. } if is_unplaced(complaint) && !is_in_path(complaint.name, file) => Some(Reading::UnknownApi),
        Undeclared { .. } | BadCall { .. } | IncompleteType { .. } | NoMember { .. } => {
            seems_imported(complaint, file).then_some(Reading::UnknownApi)
        }
        _ => None,
    }
}

/// Code with such long, prefixed names is too recent to have called them undeclared, so a header has lost or not yet
/// gained this one. With the build at hand, the repairs of old C can be tried.
pub(super) fn calls_another_library(complaint: &Complaint) -> bool {
    let is_call =
        matches!(complaint.problem, CodeProblem::LaxC { warning, .. } if warning.contains("function-declaration"));
    is_call && complaint.name.trim_matches('_').matches('_').count() >= 3 && !is_at_hand(complaint.case.environment())
}

/// Whether the project's own file disagrees with a header of the C library, which only ever gains names.
pub fn clashes_with_c_library(clue: Clue) -> bool {
    !clue.file().is_some_and(is_installed) && noted_c_header(clue).is_some()
}

/// The header of the C library that an error's notes point to, as an `#include` names it.
pub fn noted_c_header<'a>(clue: Clue<'a>) -> Option<&'a str> {
    clue.entry.related.iter().find_map(|file| {
        let (_, name) = file.rsplit_once("include/")?;
        // Debian keeps a part of them in a folder for each processor.
        let name = name.split_once('/').filter(|(folder, _)| folder.contains("-linux-")).map_or(name, |(_, rest)| rest);
        knowledge::is_c_library_header(name).then_some(name)
    })
}

/// A project's classes are capitalised more often than the structs of C libraries and GPU toolkits.
fn is_c_struct(owner: &str, file: &str) -> bool {
    !owner.contains("::") && owner.starts_with(|c: char| c.is_ascii_lowercase() || c == '_') && !is_in_path(owner, file)
}

/// A telling name whose declaration nothing places in the project, in a build of which only the log is known.
fn is_unplaced(complaint: &Complaint) -> bool {
    NameShape::of(complaint.name) >= NameShape::Long
        && complaint.clue.entry.related.is_empty()
        && !is_at_hand(complaint.case.environment())
}

fn is_others_class(owner: &str, file: &str) -> bool {
    !owner.contains("::") && NameShape::of(owner) == NameShape::Exported && !is_in_path(owner, file)
}

/// A slip in one's own code is mostly about a short name. Released code has compiled before, so there any
/// longer name that fails is likely another's.
fn seems_imported(complaint: &Complaint, file: &str) -> bool {
    let mut wrappers = complaint.case.environment().wrappers.iter();
    let is_released = wrappers.any(|wrapper| !matches!(wrapper, Wrapper::Wsl | Wrapper::Docker)) || is_arduinos(file);
    let least = if is_released { NameShape::Long } else { NameShape::Exported };
    is_foreign(complaint.name, file) || NameShape::of(complaint.name) >= least && !is_in_path(complaint.name, file)
}
