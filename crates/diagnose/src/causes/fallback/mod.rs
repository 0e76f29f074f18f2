//! What is left to say when the log shows no deeper cause.

mod crash;
pub(crate) mod demand;
pub(super) mod log_incomplete;
pub(super) mod step_failed;
