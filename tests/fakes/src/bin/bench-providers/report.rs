//! The figures and the targets, as Markdown.

use std::fmt::Write;

use crate::RESOURCES;

/// One after another, they would take 200.
const ALL_WITHIN_SECONDS: f64 = 10.0;

/// The medians for one provider.
pub struct Row {
    pub package: &'static str,
    pub ready_ms: f64,
    pub ready_within_ms: f64,
    pub seconds: f64,
    pub peak: f64,
    pub peak_when_held: usize,
}

impl Row {
    pub fn misses(&self) -> Vec<String> {
        let mut misses = Vec::new();
        if self.ready_ms >= self.ready_within_ms {
            misses.push(format!("ready in under {} ms", self.ready_within_ms));
        }
        if self.seconds >= ALL_WITHIN_SECONDS {
            misses.push(format!("all in under {ALL_WITHIN_SECONDS} s"));
        }
        if self.peak_when_held < RESOURCES {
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
        "| provider | ready, ms | `pulumi up` of {RESOURCES}, seconds | most under way at once | if none ends early | targets |\n\
         |---|---|---|---|---|---|\n"
    );
    for row in rows {
        let Row {
            package,
            ready_ms,
            seconds,
            peak,
            peak_when_held: held,
            ..
        } = row;
        let verdict = match &row.misses()[..] {
            [] => "met".to_owned(),
            misses => format!("MISSED: {}", misses.join(", ")),
        };
        let _ = writeln!(
            table,
            "| {package} | {ready_ms:.0} | {seconds:.2} | {peak} | {held} | {verdict} |"
        );
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    format!(
        "{table}\nMedians on {cores} cores ({os}, {arch}), in the `{profile}` profile, \
         with `--parallel={RESOURCES}` and `PULUMI_SKIP_CHECKPOINTS`."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_can_be_missed() {
        let verdict = |ready_ms, seconds, peak_when_held| {
            let row = Row {
                package: "acme",
                ready_ms,
                ready_within_ms: 100.0,
                seconds,
                peak: 150.0,
                peak_when_held,
            };
            table(&[row], "dev")
        };
        assert!(verdict(99.0, 3.0, 200).contains("| acme | 99 | 3.00 | 150 | 200 | met |"));
        assert!(verdict(100.0, 3.0, 200).contains("| MISSED: ready in under 100 ms |"));
        assert!(verdict(99.0, 10.0, 200).contains("| MISSED: all in under 10 s |"));
        assert!(verdict(99.0, 3.0, 199).contains("| MISSED: 200 at once |"));
    }
}
