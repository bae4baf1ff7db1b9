//! The figures and the targets, as Markdown.

use std::fmt::Write;

use crate::RESOURCES;

/// The medians for one provider.
pub struct Row {
    pub package: &'static str,
    pub ready_ms: f64,
    pub ready_within_ms: f64,
    pub seconds: f64,
    pub peak: f64,
}

impl Row {
    pub fn misses(&self) -> Vec<String> {
        let mut misses = Vec::new();
        if self.ready_ms >= self.ready_within_ms {
            misses.push(format!("ready in under {} ms", self.ready_within_ms));
        }
        if self.peak < RESOURCES as f64 {
            misses.push(format!("{RESOURCES} at once"));
        }
        misses
    }
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

pub fn table(rows: &[Row], profile: &str) -> String {
    let mut table = format!(
        "| provider | ready, ms | `pulumi up` of {RESOURCES}, seconds | most under way at once | targets |\n\
         |---|---|---|---|---|\n"
    );
    for row in rows {
        let Row {
            package,
            ready_ms,
            seconds,
            peak,
            ..
        } = row;
        let verdict = match &row.misses()[..] {
            [] => "met".to_owned(),
            misses => format!("MISSED: {}", misses.join(", ")),
        };
        let _ = writeln!(
            table,
            "| {package} | {ready_ms:.0} | {seconds:.2} | {peak} | {verdict} |"
        );
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    format!("{table}\nMedians on {cores} cores ({os}, {arch}), in the `{profile}` profile.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_can_be_missed() {
        let verdict = |ready_ms, peak| {
            let row = Row {
                package: "acme",
                ready_ms,
                ready_within_ms: 100.0,
                seconds: 3.0,
                peak,
            };
            table(&[row], "dev")
        };
        assert!(verdict(99.0, 200.0).contains("| acme | 99 | 3.00 | 200 | met |"));
        assert!(verdict(100.0, 200.0).contains("| MISSED: ready in under 100 ms |"));
        assert!(verdict(99.0, 199.0).contains("| MISSED: 200 at once |"));
    }
}
