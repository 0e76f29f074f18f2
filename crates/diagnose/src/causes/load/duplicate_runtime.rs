use buildwhy_evidence::load::{Duplicate, RuntimeCopies, RuntimeCopy};
use buildwhy_model::path::{file_name, link_name};
use buildwhy_model::words::{distinct, listed};
use buildwhy_model::{CauseId, Change, Confidence, Event, Evidence, Finding, Fix, LinkItem, Remedy};

use super::run::{failed_run, quoting};
use crate::Case;
use crate::causes::Cause;
use crate::causes::clues::{after_failed_start, grouped};

pub const CAUSE: Cause = Cause {
    explanation: "Two copies of a runtime such as LLVM, OpenMP or HIP are in one process, and each expects to be \
        alone. It happens when libraries link it statically or bundle their own. Make everything in the \
        process use one shared copy.",
    diagnose,
};

fn diagnose(case: &Case) -> Vec<Finding> {
    let groups = grouped(case, |clue| match clue.event {
        Event::RuntimeLoadedTwice { runtime, .. } => Some(runtime.as_str()),
        _ => None,
    });
    let findings = groups.into_iter().map(|(runtime, clues)| {
        let copies = clues.iter().flat_map(|clue| match clue.event {
            Event::RuntimeLoadedTwice { copies, .. } => copies.as_slice(),
            _ => &[],
        });
        let copies = distinct(copies.map(|copy| file_name(copy)));
        let finding = finding(Confidence::Likely, "The program", runtime, &listed(&copies));
        let finding = finding.culprit(runtime).culprits(&copies).fixes(usual_fixes(runtime));
        finding.causing(after_failed_start(case, &clues)).explaining(clues)
    });
    findings.collect()
}

pub(super) fn prove(case: &Case) -> Option<Finding> {
    let clues = || case.clues().filter(|clue| matches!(clue.event, Event::RuntimeLoadedTwice { .. }));
    let clue = clues().next()?;
    let Event::RuntimeLoadedTwice { runtime, .. } = clue.event else { return None };
    let question = RuntimeCopies { run: failed_run(case, clue, None, None), runtime: runtime.clone() };
    Some(quoting(shown(&case.world.ask(&question)?), clues()))
}

pub(crate) fn shown(duplicate: &Duplicate) -> Finding {
    let Duplicate { runtime, program, copies, .. } = duplicate;
    let describe = |copy: &RuntimeCopy| match copy.embedded {
        true => format!("one linked statically into {}", copy.holder.name()),
        false => format!("{} (for {})", copy.holder.name(), copy.user.name()),
    };
    let confidence = if duplicate.is_guess { Confidence::Likely } else { Confidence::Proven };
    let mut finding = finding(confidence, program.name(), runtime, &listed(copies.iter().map(describe)))
        .culprits(copies.iter().map(|copy| copy.holder.name()));
    for copy in copies {
        let linked: Vec<_> = copy.linked.iter().filter_map(|path| path.to_str()).map(file_name).collect();
        let links = format!("{} links {}", copy.user.name(), listed(&linked));
        let place = copy.place.as_ref().map(|place| place.saying(&links)).or_else(|| copy.user.place(links));
        finding = finding
            .culprits(linked.iter().take(2))
            .evidence([Evidence::file(&copy.holder.shown, None, format!("holds a copy of {runtime}"))])
            .evidence(place.filter(|_| !linked.is_empty()));
    }
    finding.fixes(fixes(duplicate))
}

fn finding(confidence: Confidence, program: &str, runtime: &str, copies: &str) -> Finding {
    let named = if copies.is_empty() { String::new() } else { format!(": {copies}") };
    Finding::new(CauseId::DuplicateRuntime, confidence, format!("{program} loads {runtime} more than once{named}."))
}

fn fixes(duplicate: &Duplicate) -> Vec<Fix> {
    let Duplicate { runtime, copies, shared, .. } = duplicate;
    let shared_name = shared.as_ref().and_then(|item| item.path.as_deref()?.to_str()).map(file_name);
    let shared_name = shared_name.map_or(format!("the shared {runtime} library"), str::to_owned);
    let mut fixes = Vec::new();
    for copy in copies.iter().filter(|copy| copy.embedded) {
        let maker = copy.user.maker();
        let fix = Fix::new(format!("Link {maker} against {shared_name} in place of the static {runtime} libraries."));
        fixes.push(fix.by_any(shared.clone().and_then(|new| replacement(copy, new))));
    }
    match &copies[..] {
        [first, ..] if first.embedded && runtime == "LLVM" => {
            let fix = Fix::workaround(format!(
                "Keep the copy private: link {} with -Wl,--exclude-libs,ALL. No {runtime} object may then cross its \
                 interface.",
                first.user.maker()
            ));
            fixes.push(fix.by_any(first.user.with_link_flag("-Wl,--exclude-libs,ALL")));
        }
        [first, second, ..] if !first.embedded => {
            for (copy, kept) in [(first, second), (second, first)] {
                let (maker, library, other) = (copy.user.maker(), &kept.holder, kept.user.name());
                let new = LinkItem { name: link_name(library.name()).to_owned(), path: Some(library.path.clone()) };
                let fix = Fix::new(format!("Build {maker} against {}, as {other} is.", library.shown));
                fixes.push(fix.by_any(replacement(copy, new)));
            }
        }
        _ => {}
    }
    fixes
}

fn replacement(copy: &RuntimeCopy, new: LinkItem) -> Option<Change> {
    let built = copy.user.built.as_ref().filter(|_| !copy.linked.is_empty())?;
    Some(Change::ReplaceLibraries { output: built.output.clone(), old: copy.linked.clone(), new })
}

fn usual_fixes(runtime: &str) -> Vec<Fix> {
    let find = Fix::new(
        "Find the libraries that bring each copy: `buildwhy inspect` on the program lists those that it links, and \
         LD_DEBUG=files those that it opens later.",
    );
    match runtime {
        "LLVM" => vec![
            Fix::new(
                "If you only run the program, take it and the GPU's libraries, Mesa's and ROCm's, from one source. If \
                 you build it, link every user of LLVM against one shared libLLVM (LLVM_LINK_LLVM_DYLIB=ON), never \
                 against both that and its static components.",
            )
            .by(Remedy::BuildEdit { change: None }),
            Fix::new(
                "If the copies come with two OpenCL or graphics drivers, as Mesa's beside ROCm's, remove one, or name \
                 the other's .icd file alone in OCL_ICD_VENDORS.",
            ),
            find,
        ],
        "OpenMP" => vec![
            Fix::new(
                "Take all the packages that use OpenMP from one source, such as conda-forge alone or pip alone, and \
                 link none of them with it statically.",
            ),
            Fix::workaround("Let both copies run; this can crash or give wrong results.")
                .by(Remedy::variable("KMP_DUPLICATE_LIB_OK", "TRUE")),
        ],
        _ => vec![
            Fix::new(format!(
                "Link everything against one shared copy of {runtime}, and remove bundled or static ones."
            )),
            find,
        ],
    }
}
