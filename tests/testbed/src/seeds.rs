//! Which cases a random test takes.

use std::ops::Range;

use anyhow::{Context, Result};

const SEEDS: &str = "PULUMI_RUST_TEST_SEEDS";

/// The first few seeds, or else those that `PULUMI_RUST_TEST_SEEDS` names, as in `100..300`.
pub fn seeds(few: u64) -> Result<Range<u64>> {
    let Ok(range) = std::env::var(SEEDS) else {
        return Ok(0..few);
    };
    (range.split_once(".."))
        .and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?))
        .filter(|seeds| !seeds.is_empty())
        .with_context(|| format!("{SEEDS} is `{range}`: give a range, such as `0..100`"))
}
