//! Which member of an archive defines a symbol. A large link asks millions of times, so it stands in this optimised
//! crate.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Archive;

/// A symbol's name as a hash, so that an index of a million names takes little memory.
pub type Key = u64;

pub fn key_of(name: &[u8]) -> Key {
    FxBuildHasher.hash_one(name)
}

/// Where an archive holds a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Offset(u64),
    Nth(usize),
}

#[derive(Default)]
pub struct Members(FxHashMap<Key, Slot>);

impl Members {
    /// As the archive's own index lists them.
    pub fn listed_in(archive: &Archive) -> Self {
        let mut members = Self::default();
        archive.index().into_iter().flatten().for_each(|(name, offset)| members.add(name, Slot::Offset(offset)));
        members
    }

    /// A name's first definition counts.
    pub fn add(&mut self, name: &[u8], slot: Slot) {
        self.0.entry(key_of(name)).or_insert(slot);
    }

    pub fn defining(&self, key: Key) -> Option<Slot> {
        self.0.get(&key).copied()
    }

    pub fn any(&self) -> Option<Slot> {
        self.0.values().next().copied()
    }
}
