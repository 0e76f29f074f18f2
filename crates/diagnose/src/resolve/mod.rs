//! Turns each fix's remedies into the one concrete action for this environment.
//!
//! What is printed as `commands` is what `buildwhy fix` tries as the `action`, so every trial also tests the advice.

mod chain;
mod flags;
mod front;
mod gpu_targets;
mod install;
mod linux_phrases;
mod other_toolkit;
mod plan;
mod python_build;
mod settings;
mod shell;
mod submodules;
#[cfg(test)]
mod tests;
mod windows;

use buildwhy_model::words::distinct;
use buildwhy_model::{Environment, Finding, Fix, Platform, Remedy, Versioned, Wrapper};
use buildwhy_project::world::World;

use install::{Installer, Order, Refusal};
use plan::Plan;

use crate::Case;

/// As ComfyUI's portable archive has it, spelling and all.
const EMBEDDED_PYTHON: &str = r".\python_embeded\python.exe";

/// Why a remedy cannot help in this environment, as a sentence for the reader.
struct RuledOut(String);

enum Dropped {
    RuledOut(String),
    /// What the package records said is worth a note even where other fixes remain.
    ByRecords(String),
}

/// [`resolve`] for a log's findings, whose failed steps also tell which toolkit was in use.
pub(crate) fn resolve_for(case: &Case, findings: &mut [Finding]) {
    for finding in findings.iter_mut() {
        other_toolkit::offer(case, finding);
        submodules::revise(case, finding);
    }
    resolve(findings, case.environment(), case.world);
}

/// Spells out every fix, and drops those that the environment rules out. Call it once, on finished findings.
pub fn resolve(findings: &mut [Finding], environment: &Environment, world: &World) {
    let installer = Installer::new(findings, environment, world);
    for finding in findings {
        let (mut reasons, mut news) = (Vec::new(), Vec::new());
        if environment.platform == Some(Platform::Windows) {
            linux_phrases::replace(finding);
            finding.fixes.retain_mut(|fix| windows::adapt(fix).map_err(|RuledOut(why)| reasons.push(why)).is_ok());
        }
        let mut order = installer.revise(finding);
        let mut is_last_kept = false;
        for mut fix in std::mem::take(&mut finding.fixes) {
            let kept = finding.fixes.len();
            if let Some(install) = finding.fixes.last_mut().filter(|_| is_last_kept && fix.follows_install) {
                install.summary = format!("{} {}", install.summary, fix.summary);
                if matches!(fix.remedy, Remedy::Manual | Remedy::BuildEdit { change: None }) {
                    continue;
                }
                fix.summary = "Only point the build at the installed copy.".to_owned();
            }
            match resolved(fix, order.take(), finding, environment, &installer) {
                Ok(fix) if finding.fixes.iter().any(|better| does_the_same(better, &fix)) => {}
                Ok(fix) => finding.fixes.push(fix),
                Err(Dropped::RuledOut(reason)) => reasons.push(reason),
                Err(Dropped::ByRecords(reason)) => news.push(reason),
            }
            is_last_kept = finding.fixes.len() > kept;
        }
        if environment.under(Wrapper::EmbeddedPython) {
            let note =
                format!("This program has its own Python: in its folder, write `{EMBEDDED_PYTHON} -m pip` for pip.");
            finding.notes.push(note);
        }
        if !finding.fixes.is_empty() {
            finding.notes.extend(distinct(news));
        } else if !reasons.is_empty() || !news.is_empty() {
            let reasons = distinct(news.into_iter().chain(reasons)).join(" ");
            finding.fixes.push(Fix::new(format!("No remedy that buildwhy knows fits this set-up. {reasons}")));
        }
    }
}

fn does_the_same(one: &Fix, other: &Fix) -> bool {
    one.action.is_some() && one.action == other.action && one.patch == other.patch
}

fn resolved(
    fix: Fix,
    order: Option<Order>,
    finding: &Finding,
    environment: &Environment,
    installer: &Installer,
) -> Result<Fix, Dropped> {
    let mut plan = Plan::new(environment);
    match installer.plan(&mut plan, &fix, order, finding) {
        Err(Refusal::Instead(other)) => return resolved(*other, None, finding, environment, installer),
        Err(Refusal::Because(reason)) => return Err(Dropped::ByRecords(reason)),
        Ok(()) => {}
    }
    let applied = fix.remedies().try_for_each(|remedy| apply(&mut plan, remedy));
    applied.and_then(|()| plan.spell_out(fix)).map_err(|RuledOut(reason)| Dropped::RuledOut(reason))
}

fn apply(plan: &mut Plan, remedy: &Remedy) -> Result<(), RuledOut> {
    match remedy {
        Remedy::BuildEdit { .. } | Remedy::SourceEdit { .. } | Remedy::Manual => {}
        Remedy::Option { settings } => return settings.iter().try_for_each(|setting| settings::apply(plan, setting)),
        Remedy::Variable { set, prepend } => {
            set.iter().for_each(|(name, value)| plan.set_variable(name, value.as_deref()));
            prepend.iter().for_each(|(name, folder)| plan.prepend_to_variable(name, folder));
        }
        Remedy::Flags(flags) => flags::apply(plan, flags),
        Remedy::Version { name, constraint, of: Versioned::PythonBuild } => python_build::pin(plan, name, constraint),
        // The installer has planned these.
        Remedy::Install { .. } | Remedy::Version { .. } => {}
        Remedy::Clean => plan.start_afresh(),
        Remedy::Command { run } => run.iter().for_each(|words| plan.run(words)),
    }
    Ok(())
}
