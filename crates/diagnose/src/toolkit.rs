//! A GPU toolkit that may be installed where no build looks.
//!
//! That is how both vendors install theirs, and a distribution's older copy beside one does harm.

use buildwhy_knowledge::{Library, LibraryKind};
use buildwhy_model::{Environment, Installer, Vendor, Wrapper};

use crate::advice::is_at_hand;

/// Every install of the toolkit has these, so a build that lacks one has not found the toolkit.
const CORE: &[&str] =
    &["HIP", "HSA runtime", "Comgr", "ROCm device libraries", "ROCm CMake modules", "CUDA runtime", "CCCL"];
/// These bring a toolkit of their own.
const PACKAGERS: &[Wrapper] = &[Wrapper::Nix, Wrapper::Dpkg, Wrapper::Rpmbuild, Wrapper::Spack, Wrapper::Portage];

/// The usual downloads are for CUDA, and a log that misses CUDA seldom shows which GPU the machine has.
pub const WITHOUT_NVIDIA: &str = "Without an NVIDIA GPU, take the program's ROCm or CPU build instead.";

/// Whose toolkit the library is part of.
pub fn vendor_of(library: &Library) -> Option<Vendor> {
    match library.kind {
        LibraryKind::Rocm => Some(Vendor::Amd),
        LibraryKind::Cuda => Some(Vendor::Nvidia),
        _ => None,
    }
}

/// NVIDIA's libraries give all their symbols one version, their own name. So do a few others, such as Jansson.
pub fn is_version_of_cuda(version: &str) -> bool {
    let library = buildwhy_knowledge::library_for_link_name(buildwhy_model::path::link_name(version));
    version.contains(".so.") && library.and_then(vendor_of) == Some(Vendor::Nvidia)
}

/// With the machine at hand, the proofs have looked.
pub fn may_be_off_path(environment: &Environment) -> bool {
    !is_at_hand(environment) && !PACKAGERS.iter().any(|wrapper| environment.under(*wrapper))
}

pub fn is_off_path(environment: &Environment, library: &Library) -> bool {
    CORE.contains(&library.name) && may_be_off_path(environment)
}

/// The advice for a ROCm from pip, which has no fixed folder.
pub fn in_wheels(environment: &Environment, vendor: Vendor) -> Option<&'static str> {
    (vendor == Vendor::Amd && environment.toolkit(vendor)?.installed_by == Some(Installer::Wheel)).then_some(
        "This ROCm comes from pip: with rocm[devel] installed, set ROCM_PATH, HIP_PATH and CMAKE_PREFIX_PATH to what \
         `rocm-sdk path --root` prints, put its bin on PATH, and configure afresh.",
    )
}
