mod prediction;
pub(super) mod proof;
mod symver;

use buildwhy_model::words::{distinct, quoted};
use buildwhy_model::{
    CauseId, Clue, Environment, Event, Finding, Fix, Linker, Remedy, Standing, Unreadable, Wrapper, path,
};
pub(super) use prediction::predict;
pub(super) use proof::prove;

use super::shared::{BUILD_EDIT, flags, rebuild};
use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "An input comes from a compiler whose format this linker or its plugin does not understand. \
        Link-time optimisation needs the same release at both ends, and newer compilers write sections \
        that older linkers predate. Link with the toolchain that compiled it, or turn that feature off.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    unreadable(case).into_iter().chain(symver::diagnose(case)).collect()
}

fn unreadable(case: &Case) -> Option<Finding> {
    let matters = |clue: &Clue| {
        clue.entry.standing > Standing::Warning || (clue.entry.standing == Standing::Warning && clue.step.failed)
    };
    let clues: Vec<_> =
        case.all_clues().filter(|clue| matches!(clue.event, Event::UnreadableObject { .. })).filter(matters).collect();
    let named = clues.iter().find(|clue| matches!(clue.event, Event::UnreadableObject { file: Some(_), .. }));
    let clue = *named.or(clues.first())?;
    let Event::UnreadableObject { file, reason } = clue.event else { return None };
    let file = file.as_deref().map(path::file_name);
    let mut finding = word(clue, file.unwrap_or("an input"), reason, case.environment());
    let others = std::mem::take(&mut finding.culprits);
    let steps = distinct(clues.iter().map(|clue| clue.entry.step));
    let follows = |clue: &Clue| {
        let is_link_error = matches!(clue.event, Event::UndefinedSymbol { .. } | Event::LibraryNotFound { .. });
        steps.contains(&clue.entry.step)
            && (is_link_error || matches!(clue.event, Event::WrongArchitecture { .. } | Event::Code(_)))
    };
    Some(
        finding.culprits(file).culprits(others).explaining(clues.iter().copied()).causing(case.clues().filter(follows)),
    )
}

fn word(clue: Clue, name: &str, reason: &Unreadable, environment: &Environment) -> Finding {
    let likely = |summary: String| Finding::likely(CauseId::ToolchainMismatch, summary);
    match reason {
        Unreadable::Version { producer, reader } => other_release(clue, name, [producer, reader], environment),
        Unreadable::NoPlugin => {
            let advice = "Pass -flto when linking too, and archive with the compiler's own tools (gcc-ar or llvm-ar); \
                with clang, link with -fuse-ld=lld.";
            likely(format!("{name} holds LTO code, and the linker or archiver has no plugin to read it."))
                .fixes([Fix::new(advice).by(BUILD_EDIT), without_lto(environment)])
        }
        Unreadable::Feature(feature) if clue.entry.mentions("nvlink") => {
            let advice = "Link with the CUDA toolkit that the prebuilt GPU libraries were made with, or a newer one. \
                Or take builds of them for your toolkit, or a release of the project that does not link them.";
            likely(format!("nvlink is too old for an input, which has {feature}."))
                .culprit("nvlink")
                .fix(Fix::new(advice))
        }
        Unreadable::Feature(feature) => {
            let advice = match environment.under(Wrapper::Conda) {
                true => "Conda's compiler_compat/ld is in use: update ld_impl_linux-64, or use conda's own compilers.",
                false if clue.entry.quote.contains("lld") => "Use a newer lld, or link every part with one linker.",
                false => "Use a newer binutils, or -fuse-ld=lld; check that no older ld comes first on PATH.",
            };
            let summary = format!("The linker is too old for {name}, which uses {feature}.");
            likely(summary).culprit(feature).fix(Fix::new(advice))
        }
        Unreadable::NoIndex => {
            let advice = "Make it with the ar and ranlib of the compiler's own toolchain (gcc-ar or llvm-ar for LTO).";
            likely(format!("{name} has no symbol index, as when an archiver could not read its objects."))
                .fix(Fix::new(advice).by(BUILD_EDIT))
        }
        // A shared library is never bitcode.
        Unreadable::UnknownFormat if path::is_shared_library(name) => Finding::possible(
            CauseId::WrongArchitecture,
            format!("The linker cannot read {name}; it seems to be for another CPU or system."),
            "`file` on it tells whether it is for another target, cut short, or text such as a Git LFS pointer.",
        )
        .fix(Fix::new(format!("Link a build of {name} for the compiler's target."))),
        Unreadable::UnknownFormat => {
            let settle = format!(
                "`file {}` tells whether it is LTO bitcode, for another system, cut short, or text such as a Git LFS \
                 pointer.",
                quoted(name)
            );
            let advice = "Build it again with this toolchain; if it is LTO bitcode, pass -flto when linking too.";
            likely(format!("The linker cannot read {name}.")).doubted(settle).fix(Fix::new(advice).by(Remedy::Clean))
        }
    }
}

fn other_release(
    clue: Clue,
    name: &str,
    [producer, reader]: [&Option<String>; 2],
    environment: &Environment,
) -> Finding {
    let is_cuda = clue.step.linker == Some(Linker::Nvlink);
    let made = match producer {
        Some(producer) if is_cuda => format!("CUDA release {producer}"),
        Some(producer) => producer.clone(),
        None => "another compiler release".to_owned(),
    };
    let read_by = reader.as_deref().unwrap_or("a tool that does not know that format");
    let summary = format!("{name} was made by {made}, and is read by {read_by}.");
    let finding = Finding::likely(CauseId::ToolchainMismatch, summary).culprits(producer.iter().chain(reader));
    if name.ends_with(".mod") {
        let advice = "Fortran modules belong to one compiler and version: rebuild that library with this one, from a \
            clean tree if it is the project's own.";
        return finding.fix(Fix::new(advice).by(Remedy::Clean));
    }
    if is_cuda {
        let advice = "Use one CUDA toolkit: the nvcc on PATH and the libraries under CUDA_HOME are of different ones.";
        return finding.fix(Fix::new(advice));
    }
    if read_by.starts_with("ptxas") {
        let advice = "Take ptxas from the toolkit of whatever wrote the PTX, or a newer one: put that toolkit's bin \
            folder first in PATH. In conda or pip, give all of the compiler's packages one release.";
        return finding.fix(Fix::new(advice));
    }
    if clue.entry.quote.contains("amdgcn/bitcode") {
        let advice = "Compile with the Clang of the ROCm that these device libraries belong to: put that ROCm's bin \
            folder first on PATH. Or give your Clang those of its own LLVM release: unset ROCM_PATH, or pass \
            --rocm-device-lib-path.";
        return finding.fix(Fix::new(advice));
    }
    // Relocatable device code is bitcode with or without -flto.
    let is_device_code = clue.command().is_some_and(|command| !command.gpu_targets().is_empty());
    let advice = "Compile and link with one toolchain release (for clang, its own lld), and rebuild objects that an \
        earlier one left.";
    finding.fix(Fix::new(advice)).fixes((!is_device_code).then(|| without_lto(environment)))
}

fn without_lto(environment: &Environment) -> Fix {
    Fix::workaround("Build without LTO (drop -flto, or add -fno-lto), at some cost in speed.")
        .by(flags(environment, &["-fno-lto"], &["-fno-lto"]))
        .by_any(rebuild(environment))
}
