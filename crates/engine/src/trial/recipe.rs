//! Everything that a trial changes: files, variables, lines to run first, and the command.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use buildwhy_model::words::{distinct, quoted};
use buildwhy_project::project::relative;

use super::patch::{Patch, digest};
use super::step::Step;
use super::task::{Task, Variables};

/// From this many on, all of a folder's objects are written as a pattern.
const FEWEST_FOR_A_PATTERN: usize = 4;
const MOST_FILES_IN_A_LINE: usize = 200;

#[derive(Clone, Default)]
pub struct Recipe {
    pub patch: Patch,
    /// `None` unsets.
    pub variables: BTreeMap<String, Option<String>>,
    /// Shell lines that call a package manager.
    pub installs: Vec<String>,
    /// The remedies' other shell lines.
    pub setup: Vec<String>,
    /// Those of them that write the build's own scripts.
    pub generators: Vec<String>,
    /// Where it differs from the user's.
    pub command: Option<Vec<String>>,
    pub refresh: Refresh,
}

/// What must go of the results of the user's earlier runs, which would hide a remedy.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Refresh {
    pub files: BTreeSet<PathBuf>,
    /// Shell lines.
    pub lines: Vec<String>,
}

impl Recipe {
    pub fn then(&self, step: &Step) -> Self {
        let mut next = Self { patch: self.patch.then(&step.edits), ..self.clone() };
        let action = &step.action;
        next.variables.extend(action.variables.clone());
        let lines = if action.installs { &mut next.installs } else { &mut next.setup };
        *lines = distinct(lines.iter().chain(&action.setup).cloned());
        next.generators.extend_from_slice(&action.generators);
        next.command = action.command.clone().or(next.command);
        next.refresh.files.extend(step.stale.iter().cloned());
        next
    }

    pub fn with(&self, refresh: &Refresh) -> Self {
        let mut next = self.clone();
        next.refresh.files.extend(refresh.files.iter().cloned());
        next.refresh.lines = distinct(self.refresh.lines.iter().chain(&refresh.lines).cloned());
        next
    }

    /// With a step undone that was taken from `earlier`, unless a later step built on it.
    pub fn without(&self, step: &Step, earlier: &Self, task: &Task) -> Option<Self> {
        let mut rest = Self { patch: self.patch.without(&step.edits)?, ..self.clone() };
        rest.installs.retain(|line| !step.action.setup.contains(line));
        rest.setup.retain(|line| !step.action.setup.contains(line));
        for (name, value) in &step.action.variables {
            let original = task.variable(name).map(str::to_owned);
            let before = earlier.variables.get(name).cloned().unwrap_or(original.clone());
            let undone = match (value, self.variables.get(name)?) {
                (value, now) if value == now => before,
                (Some(value), Some(now)) => Some(without_addition(&before.unwrap_or_default(), value, now)?),
                _ => return None,
            };
            rest.variables.remove(name);
            rest.variables.extend((undone != original).then(|| (name.clone(), undone)));
        }
        if let Some(command) = &step.action.command {
            let [before, after, now] = [earlier.words(task), command.clone(), self.words(task)].map(|it| it.join("\0"));
            let undone = if after == now { before } else { without_addition(&before, &after, &now)? };
            rest.command = Some(undone.split('\0').map(str::to_owned).collect()).filter(|words| *words != task.words());
        }
        Some(rest)
    }

    /// Whether the user must do more than patch.
    pub fn has_action(&self) -> bool {
        self.command.is_some() || !self.variables.is_empty() || !self.setup.is_empty() || !self.installs.is_empty()
    }

    /// Equal for recipes that try the same remedies.
    pub fn identity(&self) -> u64 {
        let files: BTreeMap<_, _> = self.patch.0.iter().map(|file| (&file.path, &file.after)).collect();
        digest((files, &self.variables, &self.installs, &self.setup, &self.command))
    }

    pub fn words(&self, task: &Task) -> Vec<String> {
        self.command.clone().unwrap_or_else(|| task.words())
    }

    pub fn command(&self, task: &Task) -> Vec<OsString> {
        self.command.as_ref().map_or_else(|| task.command.clone(), |words| words.iter().map(OsString::from).collect())
    }

    pub fn all_variables(&self, task: &Task) -> Variables {
        let mut all = task.variables.clone();
        for (name, value) in &self.variables {
            all.remove(&OsString::from(name));
            all.extend(value.iter().map(|value| (name.into(), value.into())));
        }
        all
    }

    /// The shell lines to run in `folder` before the command.
    pub fn lines(&self, folder: &Path) -> Vec<String> {
        [self.installs.clone(), self.refresh.all_lines(folder), self.setup.clone()].concat()
    }
}

impl Refresh {
    pub fn by(line: String) -> Self {
        Self { files: BTreeSet::new(), lines: vec![line] }
    }

    pub fn all_lines(&self, folder: &Path) -> Vec<String> {
        let mut groups: BTreeMap<_, Vec<&PathBuf>> = BTreeMap::new();
        self.files.iter().for_each(|file| groups.entry((file.parent(), file.extension())).or_default().push(file));
        let mut words = Vec::new();
        for ((parent, extension), files) in groups {
            let entries = parent.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
            let is_all = entries.filter(|entry| entry.path().extension() == extension).count() == files.len();
            match parent.zip(extension).filter(|_| is_all && files.len() >= FEWEST_FOR_A_PATTERN) {
                Some((parent, end)) => {
                    words.push(format!("{}/*.{}", word(parent, folder), quoted(&end.to_string_lossy())))
                }
                None => words.extend(files.iter().map(|file| word(file, folder))),
            }
        }
        let removals = words.chunks(MOST_FILES_IN_A_LINE).map(|words| format!("rm -f {}", words.join(" ")));
        removals.chain(self.lines.iter().cloned()).collect()
    }
}

/// A path as a word of a shell line that runs in `folder`.
pub fn word(path: &Path, folder: &Path) -> String {
    match relative(path, folder).to_string_lossy().as_ref() {
        "" => ".".to_owned(),
        name if name.starts_with('-') => quoted(&format!("./{name}")),
        name => quoted(name),
    }
}

/// `now` without the one piece that was inserted into `before` to give `after`.
fn without_addition(before: &str, after: &str, now: &str) -> Option<String> {
    let start: usize = before.chars().zip(after.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let added = after[start..].strip_suffix(&before[start..])?;
    let (head, tail) = now.split_once(added)?;
    // Where a whole word was added and has grown since, its rest would join the word before.
    (!added.starts_with('\0') || tail.is_empty() || tail.starts_with('\0')).then_some(())?;
    Some(format!("{head}{tail}").trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_addition_can_be_taken_out() {
        assert_eq!(without_addition("-O2", "-O2 -a", "-O2 -a -b").as_deref(), Some("-O2 -b"));
        assert_eq!(without_addition("", "-a", "-a -b").as_deref(), Some("-b"));
        assert_eq!(without_addition("-x", "-y", "-y -b"), None);
        assert_eq!(without_addition("make", "make\0X=-a", "make\0X=-a -b"), None);
    }
}
