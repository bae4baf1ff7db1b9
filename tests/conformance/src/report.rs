//! Compares outcomes with the expected failures, and counts them.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::EXPECTED;

/// How much of a failed test's log is printed.
const SHOWN_LINES: usize = 60;
const SHOWN_COLUMNS: usize = 300;

pub enum Outcome {
    Passed { took: Duration },
    Failed { took: Duration, log: String },
    Skipped,
}

/// The tests that are known to fail, each with the reason.
pub struct Expected(BTreeMap<String, String>);

impl Expected {
    pub fn parse(text: &str) -> Result<Expected> {
        let mut entries = BTreeMap::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (test, reason) = (line.split_once(": "))
                .with_context(|| format!("{EXPECTED}:{number}: write `NAME: REASON`"))?;
            let earlier = entries.insert(test.to_owned(), reason.trim().to_owned());
            ensure!(
                earlier.is_none(),
                "{EXPECTED}:{number}: {test} is listed twice"
            );
        }
        Ok(Expected(entries))
    }

    pub fn ensure_among(&self, tests: &[String]) -> Result<()> {
        for test in self.0.keys() {
            ensure!(
                tests.contains(test),
                "{EXPECTED} lists {test}, which the suite does not have"
            );
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    passed: usize,
    failed: usize,
    /// How many of the failed ones are listed.
    expected: usize,
    skipped: usize,
}

pub struct Report {
    expected: Expected,
    levels: BTreeMap<String, Counts>,
    surprises: Vec<String>,
}

impl Report {
    pub fn new(expected: Expected) -> Report {
        Report {
            expected,
            levels: BTreeMap::new(),
            surprises: Vec::new(),
        }
    }

    /// Counts an outcome, and returns what to print about it.
    pub fn record(&mut self, test: &str, outcome: Outcome) -> String {
        let level = test.split('-').next().unwrap_or(test);
        let counts = self.levels.entry(level.to_owned()).or_default();
        match (outcome, self.expected.0.get(test)) {
            (Outcome::Skipped, _) => {
                counts.skipped += 1;
                format!("skipped  {test}: it needs the internet; pass --online")
            }
            (Outcome::Passed { took }, listed) => {
                counts.passed += 1;
                if listed.is_some() {
                    let surprise = format!("{test} passes: remove it from {EXPECTED}");
                    self.surprises.push(surprise);
                }
                format!("ok       {test} ({took:.1?})")
            }
            (Outcome::Failed { .. }, Some(reason)) => {
                counts.failed += 1;
                counts.expected += 1;
                format!("expected {test}: {reason}")
            }
            (Outcome::Failed { took, log }, None) => {
                counts.failed += 1;
                self.surprises.push(format!("{test} failed"));
                let mut text = format!("FAILED   {test} ({took:.1?})");
                for line in log.lines().take(SHOWN_LINES) {
                    let _ = write!(text, "\n    {line:.SHOWN_COLUMNS$}");
                }
                text
            }
        }
    }

    pub fn is_as_expected(&self) -> bool {
        self.surprises.is_empty()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for surprise in &self.surprises {
            writeln!(f, "error: {surprise}")?;
        }
        writeln!(f, "level     passed  failed  (expected)  skipped")?;
        for (level, counts) in &self.levels {
            writeln!(
                f,
                "{level:<8}  {:>6}  {:>6}  {:>10}  {:>7}",
                counts.passed, counts.failed, counts.expected, counts.skipped
            )?;
        }
        let sum = |count: fn(&Counts) -> usize| self.levels.values().map(count).sum::<usize>();
        write!(
            f,
            "{} passed, {} failed, {} skipped",
            sum(|counts| counts.passed),
            sum(|counts| counts.failed),
            sum(|counts| counts.skipped)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(outcomes: &[(&str, Option<bool>)]) -> Report {
        let listed = "\u{feff}# A comment\r\n\r\npolicy-simple: not yet\r\n";
        let mut report = Report::new(Expected::parse(listed).unwrap());
        for (test, passed) in outcomes {
            let (took, log) = (Duration::ZERO, String::new());
            let outcome = match passed {
                Some(true) => Outcome::Passed { took },
                Some(false) => Outcome::Failed { took, log },
                None => Outcome::Skipped,
            };
            report.record(test, outcome);
        }
        report
    }

    #[test]
    fn a_listed_failure_is_counted_as_failed_and_does_not_fail_the_run() {
        let report = report(&[
            ("l1-empty", Some(true)),
            ("l1-main", Some(true)),
            ("l2-remote", None),
            ("policy-simple", Some(false)),
        ]);
        assert!(report.is_as_expected());
        assert_eq!(
            report.to_string(),
            "level     passed  failed  (expected)  skipped\n\
             l1             2       0           0        0\n\
             l2             0       0           0        1\n\
             policy         0       1           1        0\n\
             2 passed, 1 failed, 1 skipped"
        );
    }

    #[test]
    fn an_unlisted_failure_and_a_listed_pass_each_fail_the_run() {
        assert!(!report(&[("l1-empty", Some(false))]).is_as_expected());
        let cured = report(&[("policy-simple", Some(true))]);
        assert!(!cured.is_as_expected());
        assert!(cured.to_string().contains("policy-simple passes: remove"));
    }

    #[test]
    fn an_entry_needs_a_reason_and_one_test_of_the_suite() {
        let error = |text| {
            let checked = Expected::parse(text).and_then(|e| e.ensure_among(&["a".into()]));
            checked.unwrap_err().to_string()
        };
        assert!(error("\na:  \n").ends_with(":2: write `NAME: REASON`"));
        assert!(error("a: x\na: y").ends_with(":2: a is listed twice"));
        assert!(error("b: x").ends_with("lists b, which the suite does not have"));
    }
}
