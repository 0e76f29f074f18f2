//! Causes that stop a build before it compiles anything.

mod at_hand;
pub(super) mod broken_package_config;
pub(super) mod build_file_error;
pub(super) mod build_race;
pub(super) mod compiler_broken;
mod failed_probe;
mod fault;
pub(super) mod given;
pub(super) mod invalid_option;
pub(super) mod missing_source;
mod no_package;
pub(super) mod package_not_found;
pub(super) mod patch_rejected;
pub(crate) mod stale_build_dir;
pub(crate) mod step_name;
pub(super) mod tool_missing;
pub(super) mod unsatisfiable_requirements;
pub(super) mod unsupported_platform;
pub(crate) mod unused_option;
pub(super) mod version_mismatch;

use buildwhy_model::Finding;
use buildwhy_model::machine::Machine;
use buildwhy_project::project::shown;
use buildwhy_project::tree::Tree;
use serde::{Deserialize, Serialize};

use crate::Case;
use crate::advice::is_packaged;

/// How many different questions one proof asks of a log.
const MAX_QUESTIONS: usize = 8;

pub(crate) fn prove(case: &Case) -> Vec<Finding> {
    if case.clues().next().is_none() {
        return Vec::new();
    }
    let proofs = [
        unused_option::prove,
        stale_build_dir::prove,
        package_not_found::prove,
        failed_probe::prove,
        build_race::prove,
    ];
    proofs.iter().flat_map(|prove| prove(case)).collect()
}

/// A tree's folder as the user would type it.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Folders {
    build: String,
}

impl Folders {
    fn of(machine: &dyn Machine, tree: &Tree) -> Self {
        Self { build: shown(&tree.build_dir, &machine.current_dir()) }
    }

    fn cache_file(&self) -> String {
        if self.build.is_empty() { "CMakeCache.txt".into() } else { format!("{}/CMakeCache.txt", self.build) }
    }
}
