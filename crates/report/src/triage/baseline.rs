//! What is new, gone and changed since an earlier run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use buildwhy_model::{CauseId, Order};
use serde::{Deserialize, Serialize};

use super::outcome::kind;
use super::{Group, Triage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Changes {
    /// Groups that the baseline lacks.
    pub new: Vec<GroupChange>,
    /// Groups that only the baseline has.
    pub gone: Vec<GroupChange>,
    /// Groups that gained or lost logs.
    pub changed: Vec<GroupChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GroupChange {
    pub cause: CauseId,
    pub culprit: String,
    /// How many logs it had in the baseline.
    pub before: usize,
    pub after: usize,
    pub added: Vec<String>,
    /// As the baseline names them.
    pub removed: Vec<String>,
}

impl Changes {
    pub fn between(old: &Triage, new: &Triage) -> Self {
        // Two runs usually lie in two folders, where a log is known by its path below the folder.
        let old_paths: HashSet<_> = paths(old).collect();
        let is_same_folder = paths(new).any(|path| old_paths.contains(path));
        let (old_folder, new_folder) = if is_same_folder { (0, 0) } else { (common_folder(old), common_folder(new)) };
        let kind_of = |group: &Group| group.evidence.first().and_then(|sighting| kind(group.cause, sighting));
        let mut groups: BTreeMap<_, (CauseId, &[String], &[String])> = BTreeMap::new();
        for group in &old.groups {
            groups.insert((kind_of(group), &group.culprit), (group.cause, &group.logs, &[]));
        }
        for group in &new.groups {
            groups.entry((kind_of(group), &group.culprit)).or_insert((group.cause, &[], &[])).2 = &group.logs;
        }
        let mut changes = Self::default();
        for ((_, culprit), (cause, before, after)) in groups {
            let added = only_in((after, new_folder), (before, old_folder));
            let removed = only_in((before, old_folder), (after, new_folder));
            let list = match (before, after) {
                _ if added.is_empty() && removed.is_empty() => continue,
                ([], _) => &mut changes.new,
                (_, []) => &mut changes.gone,
                _ => &mut changes.changed,
            };
            let (before, after) = (before.len(), after.len());
            list.push(GroupChange { cause, culprit: culprit.clone(), before, after, added, removed });
        }
        for list in [&mut changes.new, &mut changes.gone, &mut changes.changed] {
            list.order_by(|change| Reverse(change.added.len() + change.removed.len()));
        }
        changes
    }

    pub(super) fn lists(&self) -> [(&'static str, &[GroupChange]); 3] {
        [("new", &self.new), ("gone", &self.gone), ("changed", &self.changed)]
    }

    pub(super) fn headline(&self) -> String {
        let counts = self.lists().map(|(name, list)| format!("{} {name}", list.len()));
        format!("Groups since the baseline: {}.", counts.join(", "))
    }
}

impl GroupChange {
    pub(super) fn counts(&self) -> String {
        let counts = format!("{} → {}", self.before, self.after);
        match (self.added.len(), self.removed.len()) {
            (0, _) | (_, 0) => counts,
            (added, removed) => format!("{counts} ({added} joined, {removed} left)"),
        }
    }
}

fn paths(triage: &Triage) -> impl Iterator<Item = &str> {
    let failed = triage.groups.iter().flat_map(|group| &group.logs);
    failed.chain(&triage.clean).chain(triage.unreadable.iter().map(|log| &log.path)).map(String::as_str)
}

/// The length of the folder that holds every log.
fn common_folder(triage: &Triage) -> usize {
    let (least, greatest) = (paths(triage).min().unwrap_or_default(), paths(triage).max().unwrap_or_default());
    let shared = least.bytes().zip(greatest.bytes()).take_while(|(a, b)| a == b).count();
    least.as_bytes()[..shared].iter().rposition(|byte| b"/\\".contains(byte)).map_or(0, |at| at + 1)
}

fn only_in((these, folder): (&[String], usize), (others, other_folder): (&[String], usize)) -> Vec<String> {
    let others: HashSet<_> = others.iter().map(|path| &path[other_folder..]).collect();
    these.iter().filter(|path| !others.contains(&path[folder..])).cloned().collect()
}
