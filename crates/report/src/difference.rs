//! One thing that differs between two builds.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Difference {
    pub kind: DifferenceKind,
    pub name: String,
    /// Null where that build lacks it.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    Version,
    Option,
    Flag,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => write!(out, "{name} {before} → {after}"),
            (None, Some(after)) if self.kind == DifferenceKind::Option => write!(out, "{name} is new ({after})"),
            (None, _) => write!(out, "{name} is new"),
            (Some(_), None) => write!(out, "{name} is gone"),
        }
    }
}
