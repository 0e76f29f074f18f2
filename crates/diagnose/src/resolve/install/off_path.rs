//! Where only the log is known, the advice to look for a toolkit comes before the advice to install a part of it.

use buildwhy_knowledge::library_named;
use buildwhy_model::{CauseId, Confidence, Environment, Finding, Fix, Platform, Remedy, Vendor, Wanted, Wrapper};

use crate::toolkit::{in_wheels, is_off_path, may_be_off_path, vendor_of};

const CUDA_PROGRAMS: &[&str] = &["nvcc", "ptxas", "nvlink", "cuobjdump"];
const ROCM_PROGRAMS: &[&str] =
    &["hipcc", "hipconfig", "amdclang++", "rocminfo", "rocm_agent_enumerator", "hipify-perl"];

/// That advice, for a finding whose first fix is such an install. Proofs and rules know better.
pub fn look_first(environment: &Environment, finding: &Finding) -> Option<Fix> {
    let Remedy::Install { wanted } = &finding.fixes.first()?.remedy else { return None };
    let is_general = finding.confidence != Confidence::Proven && finding.source.is_none();
    (is_general && may_be_off_path(environment) && environment.platform != Some(Platform::MacOs)).then_some(())?;
    let (vendor, variable, folder) = match (wanted, finding.cause) {
        (Wanted::Tool(tool), _) if CUDA_PROGRAMS.contains(&tool.as_str()) => (Vendor::Nvidia, "PATH", "bin"),
        (Wanted::Tool(tool), _) if ROCM_PROGRAMS.contains(&tool.as_str()) => (Vendor::Amd, "PATH", "bin"),
        (Wanted::Library(name), cause @ (CauseId::MissingHeader | CauseId::LibraryNotFound)) => {
            let library = library_named(name).filter(|library| is_off_path(environment, library))?;
            match (cause, vendor_of(library)?) {
                (CauseId::LibraryNotFound, vendor) => (vendor, "LIBRARY_PATH", vendor.library_folder()),
                _ if library.name == "CCCL" && !environment.has("cuda", "<13") => return Some(cccl(environment)),
                (_, vendor) => (vendor, "CPATH", "include"),
            }
        }
        _ => return None,
    };
    if let Some(advice) = in_wheels(environment, vendor) {
        return Some(Fix::new(advice));
    }
    (environment.platform != Some(Platform::Windows)).then_some(())?;
    let (toolkit, root) = (vendor.toolkit(), environment.toolkit_root(vendor));
    let sudo = if variable == "PATH" { " (sudo resets it)" } else { "" };
    let from_pip = match vendor == Vendor::Amd && environment.under(Wrapper::Pip) {
        true => " If ROCm came from pip, install rocm[devel], and set ROCM_HOME to what `rocm-sdk path --root` prints.",
        false => "",
    };
    let platform = if (vendor, variable) == (Vendor::Amd, "CPATH") {
        ", and give any compiler but hipcc -D__HIP_PLATFORM_AMD__"
    } else {
        ""
    };
    let summary = format!(
        "If {toolkit} is installed in {root}, where builds do not look, put its {folder} folder in \
         {variable}{sudo}{platform}.{from_pip} Only if there is none, install the {toolkit} toolkit; the driver and \
         PyTorch's wheels do not bring it."
    );
    Some(Fix::new(summary).by(Remedy::search_path(variable, format!("{root}/{folder}"))))
}

/// Only nvcc finds these by itself.
fn cccl(environment: &Environment) -> Fix {
    let root = environment.toolkit_root(Vendor::Nvidia);
    let summary = "Thrust, CUB and libcu++ come with the CUDA toolkit, and CUDA 13 moved them to include/cccl: give \
                   the host compiler that folder, or in CMake link CCCL::CCCL.";
    let search = Remedy::search_path("CPATH", format!("{root}/include/cccl:{root}/include"));
    Fix::new(summary).by_any((environment.platform != Some(Platform::Windows)).then_some(search))
}
