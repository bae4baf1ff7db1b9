//! A quick, seeded run of every target, so that none can rot between real runs.

use std::panic::catch_unwind;

use pulumi_fuzz::{TARGETS, Target};

const MUTANTS: usize = 100;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn mutant(&mut self, seeds: &[Vec<u8>], words: &[&str]) -> Vec<u8> {
        let mut data = seeds[self.below(seeds.len())].clone();
        for _ in 0..=self.below(3) {
            let start = self.below(data.len() + 1);
            let end = data.len().min(start + self.below(4));
            let new = match self.below(4) {
                0 => data[start..end].repeat(self.below(3)),
                1 => words[self.below(words.len())].into(),
                _ => (start..end).map(|_| self.below(256) as u8).collect(),
            };
            data.splice(start..end, new);
        }
        data
    }
}

fn accepts(target: &Target, data: &[u8]) -> bool {
    let accepted = catch_unwind(|| (target.run)(data));
    accepted.unwrap_or_else(|_| panic!("`{}` fails on b\"{}\"", target.name, data.escape_ascii()))
}

#[test]
fn every_target_accepts_its_seeds_and_survives_their_mutants() {
    for target in TARGETS {
        let (name, seeds, mut random) = (target.name, (target.seeds)(), Random(0));
        for (number, seed) in seeds.iter().enumerate() {
            assert!(accepts(target, seed), "`{name}` refuses its seed {number}");
        }
        let mutants = (0..MUTANTS).map(|_| random.mutant(&seeds, target.words));
        let accepted = mutants.filter(|data| accepts(target, data)).count();
        assert!(accepted > 0, "no mutant gets through `{name}`");
    }
}
