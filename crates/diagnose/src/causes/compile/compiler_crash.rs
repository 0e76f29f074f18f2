use buildwhy_model::{CauseId, Clue, CodeProblem, Event, Finding, Fix, Remedy, Vendor, path};

use super::reading::{Compile, gpu_compiler};
use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The compiler or linker stopped on a fault of its own rather than an error in the code. That is a \
        bug in the tool if it repeats, and points to memory or hardware if it does not. Try another \
        release or less optimisation for that file, and report it to the tool's makers.",
    diagnose,
};

const NVCCS_STAGES: [&str; 5] = ["ptxas", "cicc", "cudafe", "nvlink", "fatbinary"];

fn diagnose(case: &Case) -> Vec<Finding> {
    let clues: Vec<_> = case.clues().filter(|clue| matches!(clue.event, Event::ToolCrashed { .. })).collect();
    let Some(&first) = clues.first() else { return Vec::new() };
    let named = clues
        .iter()
        .find_map(|clue| if let Event::ToolCrashed { tool, .. } = clue.event { tool.as_deref() } else { None });
    let is_linkers = first.entry.mentions("binutils") || named.is_some_and(|tool| tool.starts_with("ld"));
    let tool =
        named.or(is_linkers.then_some("The linker")).or_else(|| first.command().map(|command| command.program()));
    let source = first.command().and_then(|command| command.sources().next());
    let input = source.or(first.file()).or(first.step.target.as_deref()).map(path::file_name);
    let on = input.map(|input| format!(" on {input}")).unwrap_or_default();
    // GCC may be the host compiler of a GPU build.
    let is_gccs = matches!(first.event, Event::ToolCrashed { is_gccs: true, .. });
    // Without the command, a GPU vendor in the log does not say which compiler ran.
    let toolchain = match first.command().and_then(|_| gpu_compiler(case, first)) {
        _ if is_gccs => "compiler",
        None if first.entry.mentions("triton") => "Triton, with its torch, or go back to the one before",
        None if is_linkers => "linker (binutils, or LLVM for ld.lld)",
        None if named.is_some_and(|tool| NVCCS_STAGES.iter().any(|stage| tool.starts_with(stage))) => "CUDA toolkit",
        None if first.entry.mentions("rustc") => "Rust (`rustup update`)",
        Some(Vendor::Amd) => "ROCm",
        Some(Vendor::Nvidia) => "CUDA toolkit",
        None => "compiler",
    };
    // A code generator reports what it cannot do as an error at the function, and then gives up.
    let is_from_back_end = |clue: &Clue| matches!(clue.event, Event::Code(CodeProblem::Other { .. }));
    let lower = Remedy::compile_flags(Compile::of(case, first, 0).language, ["-O1"]);
    let finding = Finding::likely(CauseId::CompilerCrash, format!("{} crashed{on}.", tool.unwrap_or("The compiler")))
        .culprits(tool.into_iter().chain(input))
        .explaining(clues.iter().copied())
        .causing(case.beside(first).filter(is_from_back_end))
        .fix(Fix::new(format!(
            "If it crashes the same way each time, it is a bug of the tool: upgrade to a newer {toolchain}. If you \
             have the newest, go back to the one before, and report it with the preprocessed source."
        )))
        .fix(Fix::new(
            "If the step passes when run again, or crashes elsewhere, suspect memory, a full disk or the \
            hardware, and lower -j.",
        ))
        .fix(Fix::workaround("A lower -O level, or no LTO, often avoids the bug; the code is then slower.").by(lower));
    // Any program can die in a build step, or speak of an internal error.
    match tool.is_some() || is_gccs {
        true => vec![finding],
        false => vec![finding.doubted("Run that step by itself, to see whether the program that dies is a compiler.")],
    }
}
