//! Errors that come of the GPU's target, or of the host compiler beside a GPU compiler.

use buildwhy_knowledge as knowledge;
use buildwhy_model::command::tool_name;
use buildwhy_model::{Clue, CodeProblem, Command, Vendor, path};

use super::Reading;
use super::shapes::is_toolchain_header;
use crate::Case;

/// Headers that are known to fail under a GPU compiler which is older than they are.
const CLASHING_HEADERS: [&str; 8] = [
    "mathcalls.h",
    "std_function.h",
    "floatn.h",
    "floatn-common.h",
    "c++config.h",
    "math-vector.h",
    "amxtileintrin.h",
    "type_traits",
];

/// The GPU compiler that the step ran, if it ran one.
pub fn gpu_compiler(case: &Case, clue: Clue) -> Option<Vendor> {
    match clue.step.gpu_target.as_deref() {
        // Clang says so of the host's pass, for either vendor; few compile CUDA with it.
        Some("host") => return case.environment().vendor.or(Some(Vendor::Amd)),
        Some(target) => return Some(buildwhy_evidence::gpu::vendor_of_target(target)),
        None => {}
    }
    if let Some(command) = clue.command() {
        return of_command(command);
    }
    let related = clue.entry.related.iter().map(String::as_str);
    let files: Vec<&str> = clue.file().into_iter().chain(related).chain(clue.step.target.as_deref()).collect();
    let has = |parts: &[&str]| files.iter().any(|file| parts.iter().any(|part| file.contains(part)));
    // HIP builds compile .cu files too, so only HIP's own files outrank the rest of the log.
    let amd = has(&[".hip", "_hip_", "/hip/"]).then_some(Vendor::Amd);
    let by_folder = has(&["rocm", "ROCm"]).then_some(Vendor::Amd).or(has(&[".cu", "/cuda"]).then_some(Vendor::Nvidia));
    amd.or(case.environment().vendor).or(by_folder)
}

fn of_command(command: &Command) -> Option<Vendor> {
    match tool_name(command.program()) {
        Some("nvcc") => Some(Vendor::Nvidia),
        Some("hipcc") => Some(Vendor::Amd),
        _ => command.gpu_targets().iter().any(|target| target.starts_with("gfx")).then_some(Vendor::Amd),
    }
}

pub(super) fn read<'a>(case: &Case, clue: Clue, problem: &CodeProblem, name: &str) -> Option<Reading<'a>> {
    // What only some of NVIDIA's targets have, HIP has for all of its own or for none.
    let is_amds = name.starts_with("__builtin_amdgcn_") || name.starts_with("CK_");
    // nvcc does not use these words of Clang's.
    let may_be_nvidias = || {
        gpu_compiler(case, clue) != Some(Vendor::Amd)
            && !["ambiguous", "matching"].iter().any(|word| clue.entry.mentions(word))
    };
    let feature = target_feature(problem, name).filter(|_| is_amds || may_be_nvidias());
    feature.or_else(|| host_header(case, clue, problem, name))
}

fn target_feature<'a>(problem: &CodeProblem, name: &str) -> Option<Reading<'a>> {
    let is_missing = match problem {
        CodeProblem::NoMember { owner, .. } => owner == "cooperative_groups" || owner == "nvcuda",
        _ => matches!(problem, CodeProblem::Undeclared { .. } | CodeProblem::BadCall { .. }),
    };
    // The reader of operators names them by their type, as in "half arithmetic".
    let varies = knowledge::varies_by_gpu(name) || name.ends_with(" arithmetic");
    // Code that brings its own atomicAdd for old GPUs clashes with the toolkit's on newer ones.
    let is_telling = is_missing && varies || name == "atomicAdd";
    is_telling.then(|| Reading::GpuFeature { floor: knowledge::gpu_feature_floor(name) })
}

/// The C library's own headers and the toolkit's twins of them compile everywhere but in a bad pairing.
fn is_libc_header(file: &str) -> bool {
    let name = path::file_name(file);
    matches!(name, "math_functions.h" | "math_functions.hpp" | "common_functions.h")
        || file.contains("usr/include/") && knowledge::is_c_library_header(name)
}

fn host_header<'a>(case: &Case, clue: Clue, problem: &CodeProblem, name: &str) -> Option<Reading<'a>> {
    let header = path::file_name(clue.file().filter(|file| is_toolchain_header(file) || is_libc_header(file))?);
    let is_known = CLASHING_HEADERS.contains(&header) || name.starts_with("_Float") || name.starts_with("__builtin_");
    let is_told_by_header = matches!(header, "mathcalls.h" | "std_function.h")
        && clue.command().is_none()
        && clue.entry.related.iter().all(|file| !path::is_source(file) || file.ends_with(".cu"));
    let is_told_by_message = matches!(problem, CodeProblem::Other { message, .. } if message.contains("__host__"));
    // A kernel is never the library's own code.
    if matches!(problem, CodeProblem::Other { message, .. } if message.contains("in __global__ function")) {
        return None;
    }
    let is_gpu_build = gpu_compiler(case, clue).is_some() || is_told_by_header || is_told_by_message;
    (is_gpu_build && (is_known || !super::is_misuse(problem))).then_some(Reading::HostCompiler(is_known))
}
