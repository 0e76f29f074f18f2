//! Where a fix asks for another release of a GPU toolkit, the machine may have one.

use buildwhy_evidence::host::Toolkit;
use buildwhy_model::{CauseId, Finding, Fix, Remedy, Vendor};

use crate::Case;
use crate::causes::device::toolkits::{is_cmake, setup, use_toolkit, with_compiler};

/// Builds with it before all advice that takes a person.
pub fn offer(case: &Case, finding: &mut Finding) -> Option<()> {
    // These causes weigh the machine's toolkits themselves.
    (!matches!(finding.cause, CauseId::GpuArchUnsupported | CauseId::HostCompilerUnsupported)).then_some(())?;
    let (vendor, constraint) = finding.fixes.iter().find_map(|fix| match &fix.remedy {
        Remedy::Version { name, constraint, .. } if name == "cuda" => Some((Vendor::Nvidia, constraint)),
        Remedy::Version { name, constraint, .. } if name == "rocm" => Some((Vendor::Amd, constraint)),
        _ => None,
    })?;
    let setup = setup(case, case.clues().find(|clue| finding.explains.contains(&clue.index))?);
    let fits = |toolkit: &Toolkit| toolkit.version.as_ref().is_some_and(|release| release.is(constraint));
    let mut toolkits = with_compiler(&setup, vendor);
    toolkits.next().filter(|in_use| !fits(in_use))?;
    let mut fixes = use_toolkit(case.environment(), &setup, toolkits.find(|it| fits(it))?, ", which suits this code");
    // Outside CMake, only the widest way is sure to change the compiler too.
    if !is_cmake(case.environment()) {
        fixes.reverse();
    }
    let takes_a_person =
        |fix: &Fix| matches!(fix.remedy, Remedy::Manual | Remedy::SourceEdit { change: None } | Remedy::Version { .. });
    let place = finding.fixes.iter().position(takes_a_person)?;
    finding.fixes.splice(place..place, fixes);
    Some(())
}
