//! Failures that a configured tree is heading for, seen without compiling it.
//!
//! A false alarm costs more than a miss: a prediction that a healthy tree could give is `possible` at most.

use std::cmp::Reverse;

use buildwhy_model::words::counted;
use buildwhy_model::{Finding, Order};
use buildwhy_project::edit;
use buildwhy_project::project::Project;
use buildwhy_project::world::{Scene, World};

use crate::causes::{compile, configure, device, link, machine};
use crate::predict::Configured;
use crate::predict::compiler::Compilers;
use crate::predict::graph::Sources;

/// As many as a report holds.
const MOST_FINDINGS: usize = 20;

/// What a default build of the scene's tree will run into, the surest and earliest first.
pub fn failures<'a>(scene: &'a Scene<'a>) -> Vec<Finding> {
    let (Some(tree), Some(project)) = (scene.tree, Project::of(scene)) else { return Vec::new() };
    let (machine, environment) = (scene.machine, buildwhy_evidence::environment::of_machine(scene));
    let configured = Configured {
        scene,
        machine,
        tree,
        project,
        compilers: Compilers::new(scene),
        sources: Sources::new(machine),
        environment,
    };
    let predictions = [
        configure::stale_build_dir::predict,
        configure::unused_option::predict,
        machine::mixed_installs::predict,
        compile::malformed_command::predict,
        device::predict_refused_targets,
        compile::unsupported_flag::predict,
        link::predict,
        device::gpu_needed_at_build_time::predict,
    ];
    let mut findings: Vec<_> = predictions.iter().flat_map(|predict| predict(&configured)).collect();
    findings.order_by(|finding| Reverse(finding.confidence));
    if findings.len() > MOST_FINDINGS {
        let more = counted(findings.split_off(MOST_FINDINGS).len(), "more predicted failure");
        scene.note(format!("The list stops at {MOST_FINDINGS}; it leaves out {more}."));
    }
    let world = World::Live(scene);
    edit::attach_patches(&mut findings, &world);
    crate::resolve(&mut findings, &configured.environment, &world);
    findings
}
