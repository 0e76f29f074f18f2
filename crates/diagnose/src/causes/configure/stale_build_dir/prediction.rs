//! Cache entries of an earlier configure, in a tree that has not been built.

use std::path::Path;

use buildwhy_model::{Confidence, Finding, Order};
use rustc_hash::FxHashSet;

use super::cache::{self, Stale};
use crate::causes::configure::Folders;
use crate::predict::Configured;
use crate::predict::graph::may_be_made;

pub(crate) fn predict(configured: &Configured) -> Vec<Finding> {
    let entries = cache::entries(configured.scene);
    if entries.is_empty() {
        return Vec::new();
    }
    let words = configured.jobs().flat_map(|job| job.commands()).flat_map(|command| &command.words);
    let used: FxHashSet<&Path> = words.map(|word| Path::new(word.trim_start_matches("-I"))).collect();
    let is_used = |entry: &&Stale| {
        let is_package = entry.name.ends_with("_DIR")
            && configured.tree.build_files.iter().any(|file| file.parent() == Some(&entry.cached));
        is_package || used.contains(entry.cached.as_path())
    };
    let mut chief: Vec<_> = entries.iter().filter(is_used).collect();
    chief.order_by(|entry| entry.name.contains("INCLUDE"));
    let (folders, mut prefixes) = (Folders::of(configured.machine, configured.tree), FxHashSet::default());
    let word = |entry: &Stale| {
        let finding = entry.finding(&entries, Confidence::Likely, "", &folders);
        if entry.is_gone && entry.name.contains("INCLUDE") {
            finding.doubted("It is harmless if no source needs a header from that folder.")
        } else {
            finding
        }
    };
    let is_awaited = |entry: &Stale| entry.is_gone && may_be_made(configured, &entry.cached);
    chief
        .into_iter()
        .filter(|entry| !is_awaited(entry) && prefixes.insert(entry.prefix().unwrap_or(&entry.cached)))
        .map(word)
        .collect()
}
