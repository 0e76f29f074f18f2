//! How surely a finding is about what stopped the build.

use buildwhy_model::{Confidence, Entry, Finding, Role, Standing};

use super::{entries, is_fallback};
use crate::Case;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// It rests on warnings, or on no line at all.
    Aside,
    Doubtful,
    Error,
    FailedStep,
}

impl Weight {
    pub fn of(case: &Case, finding: &Finding) -> Self {
        let without_lines = match finding.cause.role() {
            Role::Unseen | Role::Unknown => Self::Doubtful,
            _ if finding.confidence == Confidence::Proven => Self::FailedStep,
            _ => Self::Aside,
        };
        entries(case, finding).map(|entry| Self::of_entry(case, entry)).max().unwrap_or(without_lines)
    }

    /// A compile or link error stops its step, whether or not the log goes on to say so. An unknown error
    /// never outweighs a known one.
    pub fn for_order(case: &Case, finding: &Finding) -> Self {
        let is_toolchains = |entry: &Entry| entry.at.is_some() || case.log.steps[entry.step].linker.is_some();
        match Self::of(case, finding) {
            weight if is_fallback(case, finding) => weight.min(Self::Error),
            Self::Error if entries(case, finding).any(is_toolchains) => Self::FailedStep,
            weight => weight,
        }
    }

    fn of_entry(case: &Case, entry: &Entry) -> Self {
        match entry.standing {
            Standing::Fatal if case.log.steps[entry.step].failed => Self::FailedStep,
            Standing::Fatal => Self::Error,
            Standing::Doubtful => Self::Doubtful,
            Standing::Warning | Standing::Survived => Self::Aside,
        }
    }
}
