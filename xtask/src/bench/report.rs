//! The figures, the targets, and both as Markdown.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;

use super::language::Language;
use super::measure::Cost;

/// A row of the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    Cold,
    Edit,
    NoEdit,
    Generate,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cold => "preview, cold build",
            Self::Edit => "preview, after a one-line edit",
            Self::NoEdit => "preview, no edit",
            Self::Generate => "generate all of AWS",
        })
    }
}

#[derive(Default)]
pub struct Report {
    runs: BTreeMap<(Case, Language), Vec<Cost>>,
    /// The tools that were measured.
    pub versions: Vec<String>,
}

/// A figure of ours, and the most that it may be.
struct Target {
    what: &'static str,
    figure: Option<f64>,
    limit: f64,
}

impl Target {
    fn is_met(&self) -> bool {
        self.figure.is_some_and(|figure| figure <= self.limit)
    }
}

impl Report {
    pub fn add(&mut self, case: Case, language: Language, cost: Cost) {
        self.runs.entry((case, language)).or_default().push(cost);
    }

    pub fn meets_every_target(&self) -> bool {
        self.targets().iter().all(Target::is_met)
    }

    fn cost(&self, case: Case, language: Language) -> Option<Cost> {
        self.runs.get(&(case, language)).cloned().map(Cost::median)
    }

    /// Our time over that of the fastest of `peers`, all of which must have been measured.
    fn ratio(&self, case: Case, peers: &[Language]) -> Option<f64> {
        let fastest = peers.iter().try_fold(f64::INFINITY, |fastest, &peer| {
            Some(fastest.min(self.cost(case, peer)?.seconds))
        })?;
        Some(self.cost(case, Language::Rust)?.seconds / fastest)
    }

    fn targets(&self) -> [Target; 4] {
        use Language::{Go, Python, Rust, TypeScript};
        [
            Target {
                what: "cold preview, as a share of Go's time",
                figure: self.ratio(Case::Cold, &[Go]),
                limit: 0.25,
            },
            Target {
                what: "cold preview, peak MB",
                figure: self.cost(Case::Cold, Rust).map(Cost::megabytes),
                limit: 600.0,
            },
            Target {
                what: "preview after an edit, as a share of the fastest official language's time",
                figure: self.ratio(Case::Edit, &[Go, TypeScript, Python]),
                limit: 0.5,
            },
            Target {
                what: "generating all of AWS, seconds",
                figure: self.cost(Case::Generate, Rust).map(|cost| cost.seconds),
                limit: 3.0,
            },
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let languages = Language::value_variants();
        let names: Vec<_> = languages.iter().map(Language::to_string).collect();
        writeln!(f, "| seconds / peak MB | {} |", names.join(" | "))?;
        writeln!(f, "|---|{}", "---|".repeat(languages.len()))?;
        for case in [Case::Cold, Case::Edit, Case::NoEdit, Case::Generate] {
            write!(f, "| {case} |")?;
            for &language in languages {
                if let Some(cost) = self.cost(case, language) {
                    write!(f, " {:.2} / {:.0}", cost.seconds, cost.megabytes())?;
                }
                write!(f, " |")?;
            }
            writeln!(f)?;
        }

        writeln!(f, "\n| target | measured | at most | |\n|---|---|---|---|")?;
        for target in self.targets() {
            let Target { what, limit, .. } = target;
            let verdict = if target.is_met() { "met" } else { "MISSED" };
            match target.figure {
                Some(figure) => writeln!(f, "| {what} | {figure:.2} | {limit} | {verdict} |")?,
                None => writeln!(f, "| {what} | | {limit} | not measured |")?,
            }
        }

        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
        let versions = self.versions.join(", ");
        write!(
            f,
            "\nMeasured on {cores} cores ({os}, {arch}) with {versions}."
        )
    }
}

#[cfg(test)]
mod tests {
    use Language::{Go, Python, Rust, TypeScript};

    use super::*;

    const PASSING: [(Case, Language, f64, u64); 7] = [
        (Case::Cold, Rust, 25.0, 500),
        (Case::Cold, Go, 100.0, 4000),
        (Case::Edit, Rust, 2.0, 200),
        (Case::Edit, Go, 6.0, 1000),
        (Case::Edit, TypeScript, 12.0, 700),
        (Case::Edit, Python, 4.0, 100),
        (Case::Generate, Rust, 3.0, 300),
    ];

    fn report(runs: &[(Case, Language, f64, u64)]) -> Report {
        let mut report = Report::default();
        for &(case, language, seconds, megabytes) in runs {
            let bytes = megabytes * 1_000_000;
            report.add(case, language, Cost { seconds, bytes });
        }
        report
    }

    #[test]
    fn each_target_can_be_missed() {
        assert!(report(&PASSING).meets_every_target());
        for (at, seconds, megabytes) in
            [(0, 26.0, 500), (0, 25.0, 601), (5, 3.9, 100), (6, 3.1, 300)]
        {
            let mut runs = PASSING;
            (runs[at].2, runs[at].3) = (seconds, megabytes);
            let report = report(&runs);
            assert!(!report.meets_every_target(), "{report}");
            assert_eq!(report.to_string().matches("MISSED").count(), 1, "{report}");
        }
    }

    #[test]
    fn leaving_out_any_measurement_fails_the_check() {
        for at in 0..PASSING.len() {
            let mut runs = PASSING.to_vec();
            runs.remove(at);
            assert!(!report(&runs).meets_every_target());
        }
    }

    #[test]
    fn a_cell_is_the_median_of_its_runs() {
        let runs = [(9.0, 10), (1.0, 20), (2.0, 90)].map(|(s, mb)| (Case::NoEdit, Go, s, mb));
        let table = report(&runs).to_string();
        assert!(
            table.contains("| preview, no edit | | 2.00 / 20 | | |"),
            "{table}"
        );
    }
}
