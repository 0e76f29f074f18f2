//! Finds the rows of some tables that a line could match, without visiting the others.

use super::Row;
use crate::line::{Probe, Trigrams};

const BUCKETS: usize = 512;

/// Files each pattern under one of its trigrams.
pub struct Index<Entries: ?Sized> {
    keys: Trigrams,
    /// Counted from 1, like `Entry::next`; 0 ends a chain.
    first: [u16; BUCKETS],
    entries: Entries,
}

#[derive(Clone, Copy)]
pub struct Entry {
    probe: Probe,
    /// The table's number, and the row's in it.
    place: [u8; 2],
    next: u16,
}

pub const fn count_patterns<T>(tables: &[&[Row<T>]]) -> usize {
    let (mut count, mut table) = (0, 0);
    while table < tables.len() {
        let mut row = 0;
        while row < tables[table].len() {
            count += tables[table][row].patterns.len();
            row += 1;
        }
        table += 1;
    }
    count
}

impl<const N: usize> Index<[Entry; N]> {
    pub const fn of<T>(tables: &[&[Row<T>]]) -> Self {
        let blank = Entry { probe: tables[0][0].patterns[0].probe, place: [0; 2], next: 0 };
        let mut index = Self { keys: Trigrams::EMPTY, first: [0; BUCKETS], entries: [blank; N] };
        let (mut filled, mut table, mut row, mut pattern) = (0, 0, 0, 0);
        while filled < N {
            assert!(row <= u8::MAX as usize, "split this table");
            let patterns = tables[table][row].patterns;
            let probe = patterns[pattern].probe;
            let bucket = probe.key() as usize % BUCKETS;
            index.keys.insert(probe.key());
            index.entries[filled] = Entry { probe, place: [table as u8, row as u8], next: index.first[bucket] };
            filled += 1;
            index.first[bucket] = filled as u16;
            (table, row, pattern) = match () {
                () if pattern + 1 < patterns.len() => (table, row, pattern + 1),
                () if row + 1 < tables[table].len() => (table, row + 1, 0),
                () => (table + 1, 0, 0),
            };
        }
        index
    }
}

impl Index<[Entry]> {
    /// Each as its table's number and its own, in their order.
    pub fn rows_for(&self, line: &Trigrams) -> Vec<[u8; 2]> {
        let mut rows = Vec::new();
        line.for_each_shared(&self.keys, |key| {
            let mut next = self.first[usize::from(key) % BUCKETS];
            while let Some(entry) = self.entries.get(usize::from(next).wrapping_sub(1)) {
                if line.may_hold(entry.probe)
                    && let Err(position) = rows.binary_search(&entry.place)
                {
                    rows.insert(position, entry.place);
                }
                next = entry.next;
            }
        });
        rows
    }
}
