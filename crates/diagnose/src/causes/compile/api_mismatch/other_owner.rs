//! Names whose owner is the compiler, a header outside the tables, or unknown.

use buildwhy_model::words::{listed, shorten};
use buildwhy_model::{CauseId, CodeProblem, Environment, Finding, Fix, Platform, Remedy, path};

use super::{LONGEST_MESSAGE, is_absent, match_releases};
use crate::causes::compile::reading::shapes::{is_toolchain_header, own_folder, published_crate};
use crate::causes::compile::reading::{self, Lead};
use crate::causes::compile::repair;

/// Names with two underscores are the compiler's, and nvcc declares each only from some release and GPU target on.
pub(super) fn of_nvcc(lead: &Lead, place: &str) -> Option<Finding> {
    let name = lead.name;
    let is_cuda = lead.clue.file().is_some_and(|file| path::has_extension(file, &["cu", "cuh"]));
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // Clang's wording, in a file that HIP builds compile too.
    let is_clangs = lead.clue.entry.mentions("undeclared");
    (is_cuda && !is_clangs && is_word && name.starts_with("__") && is_absent(lead)).then_some(())?;
    let summary = format!("{place} uses {name}, which this GPU compiler lacks, or lacks for one of the GPU targets.");
    let fix = format!(
        "Run `grep -rlw {name}` on the toolkit's include folder. If a header has it, compile only for your own GPU, \
         without the oldest -gencode targets, and include that header. If none does, build with a newer toolkit; \
         `nvcc --version` shows which runs."
    );
    let settle = "See whether the toolkit's headers declare it, and under which __CUDA_ARCH__.";
    Some(Finding::possible(CauseId::ApiMismatch, summary, settle).culprit(name).fix(Fix::new(fix)))
}

/// The compiler finds the very name in another namespace or letter case, as another release of the library has it.
pub(super) fn moved(lead: &Lead, place: &str) -> Option<Finding> {
    let CodeProblem::NoMember { owner, member } = reading::problem_of(lead.clue)? else { return None };
    let offered = reading::offered_name(lead.clue)?;
    let root = owner.split("::").next()?;
    let is_moved = offered.starts_with(&format!("{root}::")) && offered.ends_with(&format!("::{member}"));
    (is_moved || offered.eq_ignore_ascii_case(member)).then_some(())?;
    let summary = format!("{place} uses {owner}::{member}, which the installed release has as {offered}.");
    let fix = format!(
        "Update this code to a release that supports the installed version, or write {offered} there. Otherwise go \
         back to the older version of the library that it was written for."
    );
    Some(Finding::likely(CauseId::ApiMismatch, summary).fix(Fix::new(fix).by(Remedy::SourceEdit { change: None })))
}

/// A built-in function has no header.
pub(super) fn of_compiler(environment: &Environment, lead: &Lead, place: &str) -> Option<Finding> {
    let name = lead.name;
    (name.starts_with("__builtin_") && is_absent(lead) && environment.vendor.is_none()).then_some(())?;
    let fix = match lead.clue.file().is_some_and(is_toolchain_header) {
        true => "The compiler is older than the C++ library or SDK that it is given. Use a newer compiler (on macOS, \
                 the one that came with that SDK), or an older SDK or library."
            .to_owned(),
        false if environment.platform == Some(Platform::Windows) => format!(
            "MSVC has few of the built-ins of GCC and Clang: build with clang-cl or MinGW, or replace {name} by \
             MSVC's intrinsic."
        ),
        false => "Build with a newer compiler, or with the other of GCC and Clang.".to_owned(),
    };
    let summary = format!("{place} uses the built-in {name}, which this compiler does not have.");
    let settle = "Compare the compiler's version with the one that the project or the SDK asks for.";
    Some(Finding::possible(CauseId::VersionMismatch, summary, settle).culprit(name).fix(Fix::new(fix)))
}

/// A published crate compiled once, with other releases of its dependencies, of rustc or of the library that it binds.
pub(super) fn of_crate(lead: &Lead, file: &str) -> Finding {
    let release = published_crate(file).unwrap_or(file);
    let message = match reading::problem_of(lead.clue) {
        Some(CodeProblem::Other { message, .. }) => shorten(message, LONGEST_MESSAGE),
        _ => lead.name.to_owned(),
    };
    let summary = format!("The published crate {release} does not compile with what it is given here: {message}.");
    let settle = "Compare the versions of its dependencies (`cargo tree`) with those in the project's Cargo.lock.";
    Finding::possible(CauseId::ApiMismatch, summary, settle)
        .culprit(release)
        .fix(Fix::new(format!("Pass --locked to `cargo install`, or move off {release} with `cargo update`.")))
        .fix(Fix::new("If it binds a system library, install the version of that library which this release supports."))
}

/// Only the type is known, and not who declares it.
pub(super) fn of_type(lead: &Lead, owner: &str, place: &str, toolkit: Option<&str>) -> Finding {
    let summary = format!("{place} uses {}, which the {} in use lacks.", lead.name, shorten(owner, LONGEST_MESSAGE));
    let settle = format!("Find the header that declares {owner}: if it is the project's own, the source is at fault.");
    let fix = match owner.starts_with("Ui::") {
        true => Fix::new("Qt generates that class from a .ui file: delete the old ui_*.h, and build afresh."),
        false => match_releases(toolkit.unwrap_or(&format!("the library that declares {owner}")), lead),
    };
    Finding::possible(CauseId::ApiMismatch, summary, settle).culprits([lead.name, owner]).fix(fix)
}

/// Bundled code is not installed, and its release is the project's choice.
pub(super) fn of_bundled(lead: &Lead, file: &str, place: &str) -> Finding {
    let (name, owner) = (lead.name, own_folder(file).unwrap_or("code"));
    let summary =
        format!("{place}, in the bundled {owner}, uses {name}, which the headers in use lack or declare otherwise.");
    let fix = format!(
        "Update the project, and run `git submodule update --init --recursive` to get the {owner} that it pins. If it \
         stays, install the version of whatever declares {name} that the project names, or bundle a newer {owner}."
    );
    Finding::possible(CauseId::ApiMismatch, summary, format!("Find the header that declares {name}, and its release."))
        .culprits([name, path::file_name(file), owner])
        .fix(Fix::new(fix))
}

pub(super) fn of_unknown_owner(leads: &[Lead], place: &str, toolkit: Option<&str>) -> Finding {
    let (lead, names) = (&leads[0], listed(reading::names(leads)));
    let summary = format!(
        "{place} uses {names}, which the headers in use lack or declare otherwise; the name may be a dependency's."
    );
    let settle = format!(
        "Search the project for the declaration of {}: if it is the project's own, this is an error in the source.",
        lead.name
    );
    Finding::possible(CauseId::ApiMismatch, summary, settle)
        .culprits([lead.name, lead.clue.file().map_or("", path::file_name)])
        .fix(match_releases(toolkit.unwrap_or(&format!("whatever declares {}", lead.name)), lead))
        .fix(Fix::new("Check that no older copy of its headers comes first on the include path."))
        .fix(repair::fix(
            format!(
                "If the name is the project's own, correct {place} or add the #include that \
            it lacks."
            ),
            leads,
        ))
}

pub(super) fn disagreement(lead: &Lead, header: &str) -> Finding {
    let about = match reading::problem_of(lead.clue) {
        Some(CodeProblem::Other { message, .. }) => {
            format!(": {}", shorten(message.trim_end_matches(['.', ';']), LONGEST_MESSAGE))
        }
        _ if lead.name.is_empty() => format!(" at {}", reading::place(lead.clue)),
        _ => format!(" about {}", lead.name),
    };
    let settle = "Compare the installed release with the one that the project asks for; if they agree, the fault is \
        in the code or its flags.";
    Finding::possible(CauseId::ApiMismatch, format!("The code and the installed {header} disagree{about}."), settle)
        .culprits([lead.name, path::file_name(header)])
}

pub(super) fn stray(file: &str, place: &str) -> Finding {
    let summary =
        format!("{place} does not compile: {file} is read before the system's headers, and clashes with them.");
    let advice = format!("Move {file} aside, with the headers that were installed along with it, and build afresh.");
    Finding::possible(CauseId::MixedInstalls, summary, "Compile with -H, which shows each header that is opened.")
        .culprits([file, "/usr/local/include"])
        .fix(Fix::new(advice))
}

pub(super) fn shadowed(header: &str, place: &str, name: &str) -> Finding {
    let is_c_header = header.ends_with(".h");
    let summary = match is_c_header {
        true => {
            format!("The C++ library ({place}) takes {name} from <{header}>, and the {header} that it got lacks it.")
        }
        false => format!("The file {header} is read as C++: it seems to be taken for the standard header <version>."),
    };
    let move_away = format!(
        "If the project or a dependency has a file named {header}, rename it, or give its folder with -iquote in \
         place of -I. Look for a stray one in /usr/local/include too, and keep other SDKs out of CPATH."
    );
    let older_libc = "If it is the C library's own, that is older than the compiler expects: take both from one \
        sysroot, and keep other system folders out of -I and CPATH.";
    Finding::possible(
        CauseId::ApiMismatch,
        summary,
        "Compile with -H, which shows each header that is opened, and by what.",
    )
    .culprit(header)
    .fix(Fix::new(move_away).by(Remedy::BuildEdit { change: None }))
    .fixes(is_c_header.then(|| Fix::new(older_libc)))
}
