use buildwhy_knowledge as knowledge;
use buildwhy_model::{CauseId, CodeProblem, Event, Finding, Fix, Remedy};

use super::reading::{self, Lead, LedBy, Reading};
use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "The code uses an intrinsic or instruction that the compiler's target does not include, or that \
        this compiler or assembler is too old to know. Enable the feature with its -m flag, update the \
        toolchain, or turn off that code path.",
    diagnose,
};

/// Leaves room among the culprits for the flag.
const MOST_NAMES: usize = 5;

fn diagnose(case: &Case) -> Vec<Finding> {
    let Some(((), leads)) =
        reading::grouped(case, |lead| matches!(lead.reading, Reading::CpuFeature).then_some(())).pop()
    else {
        return Vec::new();
    };
    let name = leads[0].name;
    if matches!(leads[0].clue.event, Event::Code(CodeProblem::IllegalInstruction)) {
        return vec![at_run_time().led_by(&leads)];
    }
    if let Some(finding) = of_other_processor(&leads[0]) {
        return vec![finding.led_by(&leads)];
    }
    let (is_disabled, feature) = match leads[0].clue.event {
        Event::Code(CodeProblem::NeedsCpuFeature { feature, .. }) => (true, feature.as_deref()),
        _ => (false, None),
    };
    let flag =
        knowledge::cpu_feature_for(name).map(str::to_owned).or_else(|| feature.map(|feature| format!("-m{feature}")));
    // An assembler that speaks of the selected processor knows the instruction.
    let is_assembler = leads[0].clue.file().is_some_and(|file| file.ends_with(".s") || file.contains("input}"))
        && !leads[0].clue.entry.mentions("selected");
    let enable = match &flag {
        Some(flag) => Fix::new(format!("If the target CPU has it, enable it with {flag}."))
            .by(Remedy::compile_flags(leads[0].compile.language, flag.split(' '))),
        None => Fix::new("If the target CPU has it, enable it with the matching -m or -march flag."),
    };
    let update = Fix::new(format!(
        "Use a newer {}: this one may not know {name}. Where you cannot, turn off the project's native or SIMD option.",
        if is_assembler { "binutils" } else { "compiler" }
    ));
    // A compiler that says what an intrinsic needs is not too old for it.
    let is_known = is_disabled && !is_assembler && flag.is_some() && name.starts_with('_');
    let (fixes, or_unknown) = match (is_known, is_disabled && !is_assembler) {
        (true, _) => (vec![enable], ""),
        (false, true) => (vec![enable, update], " or this toolchain does not know"),
        (false, false) => (vec![update, enable], " or this toolchain does not know"),
    };
    let finding = Finding::likely(
        CauseId::MissingCpuFeature,
        format!("The code uses {name}, a CPU feature that this build does not enable{or_unknown}."),
    )
    .culprits(reading::names(&leads).into_iter().take(MOST_NAMES).chain(flag.as_deref()))
    .led_by(&leads)
    .fixes(fixes)
    .fix(Fix::workaround(
        "If it is for another kind of CPU, turn off the project's native, SIMD or assembly option, and run slower.",
    ));
    match flag {
        Some(_) => vec![finding],
        None => vec![finding.doubted("Look up which CPUs have it: if this kind has not, no flag or upgrade helps.")],
    }
}

/// No flag gives a processor another's intrinsics, or a type that its target lacks.
fn of_other_processor(lead: &Lead) -> Option<Finding> {
    let (summary, fix) = match lead.name {
        "x86" if lead.clue.entry.mentions("meant") => (
            "The code includes x86's intrinsics, and is compiled for another CPU.".to_owned(),
            "Take a release that supports this CPU, or turn off the project's SSE and AVX options. On a Mac, also see \
             that the build is not for both x86_64 and arm64.",
        ),
        name @ ("__int128" | "_Float16" | "__bf16") if lead.clue.entry.mentions("target") => (
            format!("The code uses the type {name}, which this compiler lacks for its target."),
            "If the target is a 32-bit one, build for 64 bits, or take a release that supports it. Otherwise use a \
             newer compiler.",
        ),
        _ => return None,
    };
    Some(Finding::likely(CauseId::MissingCpuFeature, summary).culprit(lead.name).fix(Fix::new(fix)))
}

fn at_run_time() -> Finding {
    Finding::possible(
        CauseId::MissingCpuFeature,
        "A program died of an illegal instruction (SIGILL): it seems to be built for a CPU with more features, such \
         as AVX2 or AVX-512, than this one.",
        "A failed assertion can trap in the same way; in gdb, `x/i $pc` shows the instruction.",
    )
    .culprit("illegal instruction")
    .fix(Fix::new("Build it on this machine, or without -march=native and the project's native or AVX options."))
}
