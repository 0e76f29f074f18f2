//! Causes of a compiler's errors.

pub(super) mod api_mismatch;
pub(super) mod compiler_crash;
pub(super) mod device_libs_missing;
pub(super) mod gpu_arch_unsupported;
pub(super) mod host_compiler_unsupported;
pub(super) mod language_standard;
pub(crate) mod malformed_command;
pub(super) mod missing_cpu_feature;
pub(super) mod missing_cxx_stdlib;
pub(super) mod missing_header;
pub(super) mod missing_include;
pub(crate) mod origin;
pub(super) mod reading;
pub(super) mod repair;
pub(super) mod source_error;
pub(crate) mod unsupported_flag;
pub(super) mod warning_as_error;

/// How many different questions one cause asks about a log.
const MAX_QUESTIONS: usize = 8;
