use buildwhy_model::{CauseId, Event, Finding, Fix, Setting, Vendor, path};

use super::shared::{BUILD_EDIT, flags, rebuild};
use crate::Case;
use crate::causes::Cause;

pub const CAUSE: Cause = Cause {
    explanation: "Parts of the output lie further apart than its instructions can reach, usually 2 GiB. Code for \
        many GPU targets, large static arrays and debug information are the common reasons. Build for \
        fewer targets, split the library, or use a larger code model.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let clues: Vec<_> = case.clues().filter(|clue| matches!(clue.event, Event::RelocationOverflow { .. })).collect();
    let Some(Event::RelocationOverflow { relocation, symbol, .. }) = clues.first().map(|clue| clue.event) else {
        return Vec::new();
    };
    let objects = || {
        clues.iter().filter_map(|clue| {
            if let Event::RelocationOverflow { object, .. } = clue.event { object.as_ref() } else { None }
        })
    };
    let target = clues[0]
        .step
        .target
        .as_deref()
        .map(path::file_name)
        .or_else(|| objects().find_map(|object| path::cmake_target(&object.file)));
    let environment = case.environment();
    let quotes = |mark: &str| clues.iter().any(|clue| clue.entry.quote.contains(mark));
    let amd = (quotes(".hip") || quotes("_hip")).then_some(Vendor::Amd);
    let vendor = environment.vendor.or(amd).or((quotes("cuda") || quotes(".nv_fatbin")).then_some(Vendor::Nvidia));
    let fewer_targets = vendor.map(|vendor| {
        let is_target = |name: &&String| name.starts_with(if vendor == Vendor::Amd { "gfx" } else { "sm_" });
        let targets: Vec<String> = environment.gpus.iter().filter(is_target).cloned().collect();
        let (setting, compress) = match vendor {
            Vendor::Amd => ("GPU_TARGETS, --offload-arch", "--offload-compress"),
            Vendor::Nvidia => ("CMAKE_CUDA_ARCHITECTURES, TORCH_CUDA_ARCH_LIST, -gencode", "-Xfatbin -compress-all"),
        };
        match targets.is_empty() {
            true => Fix::new(format!(
                "Build for fewer GPU targets ({setting}), or compress the GPU code with {compress}. A larger code \
                 model does not help there."
            )),
            false => Fix::workaround(format!("Build for {} alone; it then runs on no other GPU.", targets.join(", ")))
                .by(Setting::GpuTargets { vendor, targets }),
        }
    });
    let larger_model = Fix::new("If large static arrays fill it, compile with -mcmodel=medium, or allocate them.")
        .by(flags(environment, &["-mcmodel=medium"], &[]))
        .by_any(rebuild(environment));
    let split = Fix::new(
        "Drop debug information, build for fewer GPU targets if it holds GPU code, or split it into several shared \
         libraries.",
    )
    .by(BUILD_EDIT);
    let finding = Finding::likely(
        CauseId::RelocationOverflow,
        format!(
            "{} is too large for its code model: {relocation} cannot reach {}.",
            target.unwrap_or("The output"),
            symbol.as_deref().unwrap_or("its target")
        ),
    )
    .culprits(
        target
            .into_iter()
            .chain(symbol.as_deref())
            .chain([relocation.as_str()])
            .chain(objects().map(|object| object.file_name())),
    )
    .explaining(clues.iter().copied());
    vec![finding.fixes(fewer_targets).fixes([larger_model, split])]
}
