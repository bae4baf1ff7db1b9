//! A hash map for the runtime's own tables.
//!
//! Unoptimized, the standard hasher costs 3,000 instructions for a URN. What it guards against is
//! keys that an attacker picks, and these come from the program and its engine.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type QuickMap<K, V> = HashMap<K, V, BuildHasherDefault<QuickHasher>>;

/// 2⁶⁴ divided by the golden ratio, an odd number whose bits are well spread.
const FACTOR: u128 = 0x9e37_79b9_7f4a_7c15;

/// Mixes eight bytes at a time into its state, by one multiplication.
#[derive(Default)]
pub(crate) struct QuickHasher(u64);

impl Hasher for QuickHasher {
    fn write_u64(&mut self, word: u64) {
        let product = ((self.0 ^ word) as u128).wrapping_mul(FACTOR);
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn write(&mut self, mut bytes: &[u8]) {
        while let [a, b, c, d, e, f, g, h, ref rest @ ..] = *bytes {
            self.write_u64(u64::from_le_bytes([a, b, c, d, e, f, g, h]));
            bytes = rest;
        }
        let mut last = 1;
        while let [byte, ref rest @ ..] = *bytes {
            last = last << 8 | byte as u64;
            bytes = rest;
        }
        self.write_u64(last);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::hash::BuildHasher;

    use super::*;

    #[test]
    fn names_that_differ_in_one_number_fill_a_table_evenly() {
        let hasher = BuildHasherDefault::<QuickHasher>::default();
        for length in 0..16 {
            let (before, after) = ("a".repeat(length), "z".repeat(length / 2));
            let bucket = |n| hasher.hash_one(format!("{before}{n}{after}")) % 4096;
            // Random numbers would fill 2,589.
            let filled = (0..4096).map(bucket).collect::<BTreeSet<_>>().len();
            assert!(filled > 2400, "{filled} after {length} bytes");
        }
    }
}
