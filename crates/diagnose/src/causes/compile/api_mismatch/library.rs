//! Names that a library of the tables lacks, or declares otherwise.

use buildwhy_knowledge::{Library, LibraryKind, library_for_header};
use buildwhy_model::words::listed;
use buildwhy_model::{CauseId, CodeProblem, Environment, Finding, Fix, Remedy, Vendor};

use super::{RUNTIMES, align, family, installed_version, is_absent};
use crate::Case;
use crate::causes::compile::reading::shapes::is_installed;
use crate::causes::compile::reading::{self, Lead};
use crate::causes::compile::repair;

/// What every release of a GPU library has, after its prefix.
const BASIC_NAMES: &str = "Stream_t Event_t Error_t Success Malloc Free Memcpy DeviceSynchronize GetLastError \
    Handle_t Status_t";

/// For the parts that have no releases of their own.
pub(super) fn toolkit_of(library: &Library) -> Option<&'static str> {
    match library.kind {
        LibraryKind::Rocm if library.name.contains("HIP") => Some("ROCm"),
        LibraryKind::Cuda if library.name.contains("CUDA") => Some("CUDA toolkit"),
        _ => None,
    }
}

/// Projects port their CUDA code name by name, in a header or with hipify, and new code brings new names.
pub(super) fn unported(case: &Case, library: &Library, lead: &Lead) -> Option<Finding> {
    (library.kind == LibraryKind::Cuda && is_absent(lead)).then_some(())?;
    let twin = reading::offered_name(lead.clue).filter(|name| name.to_ascii_lowercase().starts_with("hip"));
    (twin.is_some() || reading::gpu_compiler(case, lead.clue) == Some(Vendor::Amd)).then_some(())?;
    let (name, twin) = (lead.name, twin.unwrap_or("its HIP twin"));
    let place = reading::place(lead.clue);
    let summary = format!("{place} is compiled for HIP, and uses CUDA's {name}, which nothing has ported.");
    let fix = format!(
        "Take the project's latest release or commit, or else the one before that code came, and build in a fresh \
         checkout. Otherwise define {name} as {twin} beside the project's other such names; if HIP has no twin, turn \
         that part off."
    );
    let settle = format!("Search the project for {name}: if it has a HIP name for it, that header is not included.");
    Some(Finding::possible(CauseId::WrongGpuBackend, summary, settle).fix(Fix::new(fix)))
}

/// No release is to blame for a name that all of them have.
pub(super) fn unincluded(lead: &Lead) -> Option<Finding> {
    let (prefix, rest) = lead.name.split_at(lead.name.find(char::is_uppercase).filter(|_| is_absent(lead))?);
    let header = match prefix {
        // <torch/extension.h> leaves PyTorch's CUDA headers out.
        "" if matches!(rest, "CUDAGuard" | "OptionalCUDAGuard") => "c10/cuda/CUDAGuard.h".to_owned(),
        "get" if matches!(rest, "CurrentCUDAStream" | "CurrentDeviceProperties") => {
            "ATen/cuda/CUDAContext.h".to_owned()
        }
        _ if BASIC_NAMES.split(' ').all(|name| name != rest) => return None,
        "cuda" => "cuda_runtime.h".to_owned(),
        "hip" => "hip/hip_runtime.h".to_owned(),
        "cublas" => "cublas_v2.h".to_owned(),
        "cudnn" | "cusparse" | "curand" => format!("{prefix}.h"),
        "hipblas" | "hipsparse" | "miopen" => format!("{prefix}/{prefix}.h"),
        _ => return None,
    };
    let summary = format!("{} uses {} without including <{header}>.", reading::place(lead.clue), lead.name);
    let advice = format!(
        "Add `#include <{header}>`. If an #ifdef leaves it out, this code is compiled for a GPU backend that the \
         build has not turned on or found."
    );
    let fix = Fix::new(advice).by(Remedy::SourceEdit { change: None });
    Some(Finding::likely(CauseId::MissingInclude, summary).culprit(header).fix(fix))
}

/// Boost seldom drops a name of its top namespace, but its headers often stop including each other.
pub(super) fn of_boost(lead: &Lead, place: &str) -> Option<Finding> {
    let CodeProblem::NoMember { owner, member } = reading::problem_of(lead.clue)? else { return None };
    (owner == "boost" && !lead.clue.file().is_some_and(is_installed)).then_some(())?;
    let summary = format!("{place} uses boost::{member}, which none of the headers that it includes declares.");
    let fix = format!(
        "Add an #include for boost::{member} there: <boost/{member}.hpp> if that exists, or else the header that \
         `grep -rlw {member}` finds in Boost's include folder. If none has it, upgrade Boost."
    );
    let finding = Finding::possible(CauseId::MissingInclude, summary, format!("Search Boost's headers for {member}."));
    Some(finding.fix(Fix::new(fix).by(Remedy::SourceEdit { change: None })))
}

pub(super) fn of_library(environment: &Environment, library: &Library, leads: &[Lead]) -> Finding {
    let (lead, name) = (&leads[0], family(library));
    let version = installed_version(environment, name);
    let installed = version.map_or(name.to_owned(), |version| format!("{name} {version}"));
    let (place, names) = (reading::place(lead.clue), listed(reading::names(leads)));
    let summary = format!("{place} uses {names}, which the {installed} in use lacks or declares otherwise.");
    let toolkit = toolkit_of(library).unwrap_or(name);
    let moves_fast = name == "PyTorch" && !is_absent(lead);
    let may_be_ahead = is_absent(lead) && !RUNTIMES.contains(&name);
    // MPI's names seldom change, and many projects bring a stub of it for builds without.
    let real_mpi = (name == "MPI" && is_absent(lead)).then(|| {
        Fix::new(
            "Turn the project's MPI option on, and compile with mpicc, mpicxx or mpif90, so that no stub of mpi.h is \
             read. If that is so, the name needs a newer MPI, or a release of this code for yours.",
        )
    });
    let finding = Finding::likely(CauseId::ApiMismatch, summary).fixes(real_mpi).fixes(align(toolkit, may_be_ahead));
    if moves_fast && !matches!(reading::problem_of(lead.clue), Some(CodeProblem::Other { .. })) {
        return finding;
    }
    finding.doubted(format!(
        "Search {name}'s installed headers for {}: if it is there, an #include or a macro is missing instead.",
        lead.name
    ))
}

/// A project may give its own functions a library's prefix.
pub(super) fn declare_own(leads: &[Lead]) -> Option<Fix> {
    let is_implicit = matches!(reading::problem_of(leads[0].clue), Some(CodeProblem::LaxC { name: Some(_), .. }));
    is_implicit.then(|| repair::fix(format!("If {} is the project's own, declare it.", leads[0].name), leads))
}

/// An installed library's own header compiled against the release of another that it was made for.
pub(super) fn between_libraries(lead: &Lead, needed: &str) -> Option<Finding> {
    let header = lead.clue.file().filter(|file| is_installed(file))?;
    let user = library_for_header(header).filter(|library| library.kind == LibraryKind::General).map(family)?;
    let is_plain = user != needed && !RUNTIMES.contains(&needed) && !lead.name.starts_with("std::");
    let summary = format!(
        "{}, a header of the installed {user}, uses {}, which the {needed} that it gets lacks or declares otherwise.",
        reading::place(lead.clue),
        lead.name
    );
    let fix = format!(
        "Give {user} the {needed} that it was built with: drop a bundled {needed}, or another version in /usr/local \
         or conda, from the include path. If there is only one, upgrade {user} and {needed} together."
    );
    let settle = format!("Compile with -H, which shows which {needed} is read.");
    is_plain.then(|| Finding::possible(CauseId::ApiMismatch, summary, settle).culprit(user).fix(Fix::new(fix)))
}
