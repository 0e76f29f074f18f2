//! Name look-up over string blobs. A blob costs one relocation at start, however many names it has.

pub(crate) struct Strings {
    pub blob: &'static str,
    /// String `n` lies between bounds `n` and `n + 1`.
    pub bounds: &'static [u32],
}

impl Strings {
    pub fn get(&self, position: usize) -> &'static str {
        &self.blob[self.bounds[position] as usize..self.bounds[position + 1] as usize]
    }
}

/// Sorted ASCII names. Each is stored as 128 plus the length that it keeps of the name before, and then its tail.
pub(crate) struct Sorted {
    pub names: &'static [u8],
    /// The names that keep nothing, so that a search can start there: one in every `run`.
    pub starts: &'static [u32],
    pub run: usize,
    pub rows: &'static [u16],
}

impl Sorted {
    fn tail(&self, at: usize) -> &'static [u8] {
        let rest = &self.names[at + 1..];
        &rest[..rest.iter().position(|byte| !byte.is_ascii()).unwrap_or(rest.len())]
    }

    /// Whether the tail at `at` is not above `name`. The first bytes mostly settle it, wherever the tail ends.
    fn is_at_most(&self, at: usize, name: &[u8]) -> bool {
        let mut shared = 0;
        loop {
            match (self.names.get(at + 1 + shared), name.get(shared)) {
                (None | Some(128..), _) => return true,
                (own, other) if own != other => return own < other,
                _ => shared += 1,
            }
        }
    }

    /// Of the greatest name that is not above `name`: its length, how much of it begins `name`, and its row.
    fn floor(&self, name: &[u8]) -> Option<(usize, usize, usize)> {
        let start = self.starts.partition_point(|&at| self.is_at_most(at as usize, name)).checked_sub(1)?;
        let (mut at, mut shared, mut found) = (self.starts[start] as usize, 0, None);
        for &row in &self.rows[start * self.run..] {
            let (kept, tail) = (usize::from(self.names[at] - 128), self.tail(at));
            if kept < shared || kept == shared && tail > &name[shared..] {
                break;
            }
            // One that keeps more differs from `name` where the one before it did.
            if kept == shared {
                shared += tail.iter().zip(&name[shared..]).take_while(|(a, b)| a == b).count();
            }
            found = Some((kept + tail.len(), shared, row.into()));
            at += 1 + tail.len();
        }
        found
    }

    /// The length and row of the longest prefix of `name` whose length `fits`.
    fn longest_prefix(&self, name: &str, fits: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        let mut rest = name.as_bytes();
        loop {
            let (length, shared, row) = self.floor(rest)?;
            if shared == length && fits(shared) {
                return Some((shared, row));
            }
            rest = &rest[..shared.min(length.checked_sub(1)?)];
        }
    }
}

pub(crate) struct Index {
    pub exact: Sorted,
    pub prefixes: Sorted,
    /// Prefixes that count only before a capital or a digit: `hip` fits `hipFree`, not `hippo`.
    pub word_prefixes: Sorted,
}

impl Index {
    /// The row that has exactly this name, or else its longest prefix.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exact(name).or_else(|| self.find_by_prefix(name, 0))
    }

    pub fn find_exact(&self, name: &str) -> Option<usize> {
        let (length, shared, row) = self.exact.floor(name.as_bytes())?;
        (shared == length && length == name.len()).then_some(row)
    }

    /// The row of the longest prefix, if that has at least `shortest` bytes.
    pub fn find_by_prefix(&self, name: &str, shortest: usize) -> Option<usize> {
        let starts_word = |at: usize| {
            let next = name.as_bytes().get(at);
            next.is_some_and(|next| next.is_ascii_uppercase() || next.is_ascii_digit())
        };
        let plain = self.prefixes.longest_prefix(name, |_| true);
        let word = self.word_prefixes.longest_prefix(name, starts_word);
        plain.max(word).and_then(|(length, row)| (length >= shortest).then_some(row))
    }
}

/// Names that each lead to a short text.
pub(crate) struct Labels {
    pub index: &'static Index,
    pub labels: Strings,
}

impl Labels {
    pub fn find(&self, name: &str) -> Option<&'static str> {
        self.index.find(name).map(|row| self.labels.get(row))
    }
}
