//! Kernels that a program compiles while it runs. No build file or flag of the user's reaches that compiler.

use buildwhy_model::{CauseId, Clue, Event, Finding, Fix, Vendor, path};

use crate::Case;
use crate::causes::clues::{Reach, around, is_vague};
use crate::causes::compile::reading::{self, Reading};
use crate::rank::with_quote;

/// What gives each compiler away. Comgr, which ROCm's others call, works in a temporary folder of that name.
const SIGNS: [(&str, &str, Option<Vendor>); 11] = [
    ("HIPRTC_ERROR_COMPILATION", "hipRTC", Some(Vendor::Amd)),
    ("hiprtcLinkComplete", "hipRTC", Some(Vendor::Amd)),
    ("NVRTC_ERROR_COMPILATION", "NVRTC", Some(Vendor::Nvidia)),
    ("(from CL or HIP source", "Comgr", Some(Vendor::Amd)),
    ("AMD_COMGR_ACTION_", "Comgr", Some(Vendor::Amd)),
    ("/input/CompileSource", "Comgr", Some(Vendor::Amd)),
    ("/tmp/comgr-", "Comgr", Some(Vendor::Amd)),
    ("CL_BUILD_PROGRAM_FAILURE", "OpenCL", None),
    ("CL_COMPILE_PROGRAM_FAILURE", "OpenCL", None),
    ("opencl_build_program", "OpenCL", None),
    ("clBuildProgram", "OpenCL", None),
];

fn sign(clue: Clue) -> Option<usize> {
    let in_text = |text: &String| SIGNS.iter().position(|(words, ..)| text.contains(words));
    clue.entry.related.iter().filter_map(in_text).chain(in_text(&clue.entry.quote)).min()
}

/// The cause of a compiler's error, unless its usual reading helps here too.
fn cause_of(case: &Case, clue: Clue) -> Option<CauseId> {
    use Reading::*;
    match clue.event {
        // A library's headers and the C++ library's can be installed.
        Event::HeaderNotFound { header, .. } => {
            let is_installable = !header.contains('.') || buildwhy_knowledge::library_for_header(header).is_some();
            (!is_installable).then_some(CauseId::MissingHeader)
        }
        Event::FlagRejected { .. } => Some(CauseId::ToolchainMismatch),
        Event::UndefinedSymbol { .. } => Some(CauseId::MissingDefinition),
        Event::Code(_) => match reading::leads(case).iter().find(|lead| lead.clue.index == clue.index)?.reading {
            Own => Some(CauseId::SourceError),
            Include { .. } => Some(CauseId::MissingInclude),
            UnknownApi | Foreign(_) => Some(CauseId::ApiMismatch),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn diagnose(case: &Case) -> Option<Finding> {
    let marked: Vec<Clue> = case.clues().filter(|clue| sign(*clue).is_some()).collect();
    let (_, compiler, vendor) = SIGNS[marked.iter().filter_map(|clue| sign(*clue)).min()?];
    let errors = around(case, &marked, Reach::NEARBY, |_| true);
    let (chief, cause) = match errors.iter().find(|clue| !is_vague(clue.event)) {
        Some(error) => (*error, cause_of(case, *error)?),
        None => (marked[0], CauseId::GpuRuntimeFault),
    };
    let name = match chief.event {
        Event::HeaderNotFound { header, .. } => Some(path::file_name(header)),
        Event::FlagRejected { flag, .. } => Some(flag.as_str()),
        Event::UndefinedSymbol { symbol, .. } => Some(symbol.name.as_str()),
        _ => reading::problem_of(chief).and_then(|problem| problem.name()),
    };
    let parts = match vendor {
        Some(Vendor::Amd) => {
            "take Comgr, the device libraries and the HIP or OpenCL runtime from one ROCm release, whose root \
             ROCM_PATH names"
        }
        Some(Vendor::Nvidia) => "take NVRTC and CUDA's headers from one release, one that knows this GPU",
        None => "the GPU's OpenCL driver; for an AMD GPU, use ROCm's in place of Mesa's Clover",
    };
    let summary = format!("The program compiles GPU kernels while it runs, with {compiler}, and one does not compile.");
    let settle = "See whether another program can compile kernels on this machine; if so, the fault is this one's.";
    let finding = Finding::possible(cause, summary, settle)
        .culprits(name.into_iter().chain([compiler]))
        .source("The guides to hipRTC, NVRTC and OpenCL")
        .fix(Fix::new(format!(
            "Update the program to its latest release, and {parts}. If you wrote the kernel, correct it, or the \
             options that you compile it with."
        )))
        .fix(Fix::new("If an update of the GPU's runtime brought this on, go back to its earlier release."));
    Some(with_quote(finding, &chief.entry.quote).explaining([chief]).causing(errors))
}
