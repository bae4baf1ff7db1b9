//! Parses the engine's durations.

use std::time::Duration;

/// Reads a duration as the engine writes one: numbers, each with its unit, as in `1h30m`.
#[inline]
pub fn parse_duration(text: &str) -> Option<Duration> {
    let mut text = text.strip_prefix('+').unwrap_or(text);
    if text == "0" {
        return Some(Duration::ZERO);
    }
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = Duration::ZERO;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(numeric).unwrap_or(rest.len()));
        let seconds = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" | "μs" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        let part = Duration::try_from_secs_f64(number.parse::<f64>().ok()? * seconds).ok()?;
        total = total.checked_add(part)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}
