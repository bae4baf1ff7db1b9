//! Counts and prints the outcomes of the tests.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::time::Duration;

/// How much of a failed test's log is printed.
const SHOWN_LINES: usize = 60;
const SHOWN_COLUMNS: usize = 300;

pub enum Outcome {
    Passed { took: Duration },
    Failed { took: Duration, log: String },
    Skipped,
}

#[derive(Default)]
pub struct Report {
    /// For each level, how many tests passed, failed and were skipped.
    levels: BTreeMap<String, [usize; 3]>,
    failed: Vec<String>,
}

impl Report {
    /// Counts an outcome, and returns what to print about it.
    pub fn record(&mut self, test: &str, outcome: Outcome) -> String {
        let level = test.split('-').next().unwrap_or(test);
        let [passed, failed, skipped] = self.levels.entry(level.to_owned()).or_default();
        match outcome {
            Outcome::Skipped => {
                *skipped += 1;
                format!("skipped  {test}: it needs the internet; pass --online")
            }
            Outcome::Passed { took } => {
                *passed += 1;
                format!("ok       {test} ({took:.1?})")
            }
            Outcome::Failed { took, log } => {
                *failed += 1;
                self.failed.push(test.to_owned());
                let mut text = format!("FAILED   {test} ({took:.1?})");
                for line in log.lines().take(SHOWN_LINES) {
                    let _ = write!(text, "\n    {line:.SHOWN_COLUMNS$}");
                }
                text
            }
        }
    }

    pub fn is_success(&self) -> bool {
        self.failed.is_empty()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for test in &self.failed {
            writeln!(f, "error: {test} failed")?;
        }
        writeln!(f, "level     passed  failed  skipped")?;
        for (level, [passed, failed, skipped]) in &self.levels {
            writeln!(f, "{level:<8}  {passed:>6}  {failed:>6}  {skipped:>7}")?;
        }
        let sum = |at: usize| self.levels.values().map(|counts| counts[at]).sum::<usize>();
        let [passed, failed, skipped] = [0, 1, 2].map(sum);
        write!(f, "{passed} passed, {failed} failed, {skipped} skipped")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_are_counted_by_level_and_one_failure_fails_the_run() {
        let (mut report, took, log) = (Report::default(), Duration::ZERO, String::new());
        report.record("l1-empty", Outcome::Passed { took });
        report.record("l1-main", Outcome::Passed { took });
        report.record("l2-remote", Outcome::Skipped);
        assert!(report.is_success());
        report.record("policy-simple", Outcome::Failed { took, log });
        assert!(!report.is_success());
        assert_eq!(
            report.to_string(),
            "error: policy-simple failed\n\
             level     passed  failed  skipped\n\
             l1             2       0        0\n\
             l2             0       0        1\n\
             policy         0       1        0\n\
             2 passed, 1 failed, 1 skipped"
        );
    }
}
