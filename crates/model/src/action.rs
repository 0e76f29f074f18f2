//! A remedy made concrete for one command on one machine.

use std::collections::BTreeMap;

/// What a fix's `commands` print, in the form that `buildwhy fix` tries: set the variables, run each line of
/// `setup`, then run the command.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Action {
    /// `None` unsets.
    pub variables: BTreeMap<String, Option<String>>,
    /// Shell lines.
    pub setup: Vec<String>,
    /// The lines of `setup` that write the build's own scripts. When one fails, its error is the build's.
    pub generators: Vec<String>,
    /// The whole command, where it differs from the one that failed.
    pub command: Option<Vec<String>>,
    /// `setup` calls a package manager.
    pub installs: bool,
}
