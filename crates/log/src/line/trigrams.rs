//! A sketch of a line that rules out most substrings without searching for them.

const BITS: u32 = 12;

pub struct Trigrams([u64; 1 << (BITS - 6)]);

/// Three trigrams that any text which holds some substring has.
#[derive(Clone, Copy)]
pub struct Probe([u16; 3]);

impl Trigrams {
    pub const EMPTY: Self = Self([0; _]);

    pub fn of(text: &str) -> Self {
        let (mut trigrams, mut packed) = (Self::EMPTY, 0);
        for byte in text.bytes() {
            packed = packed << 8 | u32::from(byte);
            trigrams.insert(hash(packed));
        }
        trigrams
    }

    pub const fn insert(&mut self, bit: u16) {
        self.0[bit as usize >> 6] |= 1 << (bit & 63);
    }

    fn has(&self, bit: u16) -> bool {
        self.0[usize::from(bit >> 6) % self.0.len()] >> (bit & 63) & 1 == 1
    }

    #[inline]
    pub fn may_hold(&self, probe: Probe) -> bool {
        probe.0.iter().fold(true, |all, bit| all & self.has(*bit))
    }

    /// The same for a substring that has no [`Probe`] ready. Its last trigram nearly always settles it.
    #[inline]
    pub fn may_hold_text(&self, text: &[u8]) -> bool {
        let has = |three: &[u8; 3]| self.has(trigram(three, 0));
        text.last_chunk().is_none_or(has) && text.array_windows().all(has)
    }

    pub fn for_each_shared(&self, other: &Self, mut visit: impl FnMut(u16)) {
        // Which words share a bit cannot be predicted, so they are found without a branch.
        let both = |word: usize| self.0[word] & other.0[word];
        let mut words = (0..self.0.len()).fold(0_u64, |words, word| words | u64::from(both(word) != 0) << word);
        while words != 0 {
            let word = words.trailing_zeros();
            let mut shared = both(word as usize);
            while shared != 0 {
                visit((64 * word + shared.trailing_zeros()) as u16);
                shared &= shared - 1;
            }
            words &= words - 1;
        }
    }
}

impl Probe {
    /// For the substring at `start`, which has at least three bytes. Its rarest trigram is the key.
    pub const fn keyed(bytes: &[u8], start: usize, length: usize) -> Self {
        // The compiler interprets this for every byte of every pattern, so the loop calls nothing.
        let (ranks, last_start) = (RANKS, start + length - 3);
        let (mut best, mut best_rarity, mut at) = (start, 0, start);
        while at <= last_start {
            // Words are shared with other messages more often than the gap between two words is.
            let rarity = ranks[bytes[at] as usize]
                + ranks[bytes[at + 1] as usize]
                + ranks[bytes[at + 2] as usize]
                + if bytes[at + 1] == b' ' { 20 } else { 0 };
            if rarity > best_rarity {
                (best, best_rarity) = (at, rarity);
            }
            at += 1;
        }
        let (first, last) = (trigram(bytes, start), trigram(bytes, last_start));
        let middle = trigram(bytes, start + (length - 3) / 2);
        let key = trigram(bytes, best);
        Self([if key == last { middle } else { last }, if key == first { middle } else { first }, key])
    }

    pub const fn key(self) -> u16 {
        self.0[2]
    }
}

/// How rare each byte is in logs.
const RANKS: &[u8; 256] = &{
    const COMMON_FIRST: &[u8] = b"e/otri nlcsadu.-mpf:b_'hg";
    let (mut ranks, mut rank) = ([COMMON_FIRST.len() as u8; 256], 0);
    while rank < COMMON_FIRST.len() {
        ranks[COMMON_FIRST[rank] as usize] = rank as u8;
        rank += 1;
    }
    ranks
};

const fn trigram(bytes: &[u8], at: usize) -> u16 {
    hash(u32::from_be_bytes([0, bytes[at], bytes[at + 1], bytes[at + 2]]))
}

/// The multiplier's low zero byte pushes out all but the last three bytes.
const fn hash(packed: u32) -> u16 {
    (packed.wrapping_mul(0x9E37_7900) >> (32 - BITS)) as u16
}
