//! The names of variables, modules and structs.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;

/// Rust's keywords, `null`, which `value!` would read as a literal, and names that clippy refuses.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield null foo baz quux";

/// Names that must differ from each other.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    taken: HashSet<String>,
    /// The last number that each name was given, so that many namesakes cost no more than one.
    numbers: HashMap<String, usize>,
}

impl Scope {
    pub(crate) fn with(taken: &[&str]) -> Scope {
        Scope {
            taken: taken.iter().map(|name| name.to_string()).collect(),
            numbers: HashMap::new(),
        }
    }

    /// A new identifier in snake case that is as close to `wanted` as it can be.
    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|c: char| !c.is_ascii(), "").to_snake_case();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem = format!("value_{stem}").trim_end_matches('_').into();
        }
        let mut name = stem.clone();
        if RESERVED.split_whitespace().any(|word| word == stem) {
            name.push('_');
        }
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    pub(crate) fn release(&mut self, name: &str) {
        self.taken.remove(name);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        self.numbers.remove(stem.trim_end_matches('_'));
    }
}
