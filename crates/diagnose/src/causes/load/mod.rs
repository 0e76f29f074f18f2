//! Causes of a program that does not start, or a module that does not import.

mod consequences;
pub(super) mod duplicate_runtime;
pub(super) mod loader_refused;
pub(super) mod not_a_shared_object;
pub(crate) mod origin;
mod proof;
mod run;
mod search_path;
pub(super) mod shared_library_not_found;
mod symbol_version;
pub(super) mod unresolved_at_load;
mod wheel;
mod windows;

pub(crate) use duplicate_runtime::shown as duplicate_finding;
pub(crate) use proof::{finding, prove};
pub(crate) use run::{failed_run, quoting};
pub(crate) use shared_library_not_found::supplier_name;
pub(crate) use symbol_version::diagnose as version_finding;
pub(crate) use wheel::findings as wheel_findings;
pub(crate) use windows::findings as dll_findings;
