//! Sorting that is compiled once. Each call of the standard library's sort adds kilobytes of code of its own.

use std::cmp::Ordering;

pub trait Order<T> {
    /// A stable sort that computes each key once.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            arrange(keys.len(), &|one, other| keys[one].cmp(&keys[other]), &mut |one, other| self.swap(one, other));
        }
    }
}

fn arrange(length: usize, compare: &dyn Fn(usize, usize) -> Ordering, swap: &mut dyn FnMut(usize, usize)) {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|one, other| compare(*one, *other));
    for start in 0..length {
        let mut place = start;
        // Follows one cycle of the permutation, and marks each place on it as done.
        while let source = std::mem::replace(&mut sources[place], place)
            && source != start
            && source != place
        {
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Order;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_the_standard_stable_sort(mut items: Vec<(u8, u8)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0 % 5);
            items.order_by(|item| item.0 % 5);
            prop_assert_eq!(items, expected);
        }
    }
}
