//! What the figures must come to.

use std::fmt;

use super::report::Language::{Engine, Go, Python, Rust, TypeScript};
use super::report::{Case, Language, Report};
use super::sdks::GIANTS;

/// A figure of ours, and the most that it may be.
pub struct Target {
    what: String,
    figure: Option<f64>,
    limit: f64,
}

impl Target {
    pub fn is_met(&self) -> bool {
        self.figure.is_some_and(|figure| figure <= self.limit)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Target { what, limit, .. } = self;
        let verdict = if self.is_met() { "met" } else { "**missed**" };
        match self.figure {
            Some(figure) => write!(f, "| {what} | {figure:.3} | {limit:.3} | {verdict} |"),
            None => write!(f, "| {what} | | {limit:.3} | not measured |"),
        }
    }
}

pub fn of(report: &Report) -> Vec<Target> {
    let seconds = |case, language| Some(report.cost(case, language)?.seconds);
    let megabytes = |case, language| Some(report.cost(case, language)?.megabytes());
    // Ours over that of the fastest of `peers`, all of which must have been measured.
    let time = |ours, theirs, peers: &[Language]| {
        let fastest = (peers.iter()).try_fold(f64::MAX, |best, peer| {
            Some(best.min(seconds(theirs, *peer)?))
        });
        Some(seconds(ours, Rust)? / fastest?)
    };
    let share = |case, peers: &[Language]| time(case, case, peers);
    let memory = |case| Some(megabytes(case, Rust)? / megabytes(case, Go)?);
    let (wide, official) = (Case::Wide(10_000), [Go, TypeScript, Python]);

    let mut targets = Vec::new();
    let mut add = |what: &str, figure, limit| {
        let what = what.to_owned();
        targets.push(Target {
            what,
            figure,
            limit,
        });
    };
    add("cold: time ÷ Go's", share(Case::Cold, &[Go]), 0.1);
    add("cold: memory ÷ Go's", memory(Case::Cold), 0.125);
    add(
        "second project: time ÷ TypeScript's first",
        time(Case::Second, Case::Cold, &[TypeScript]),
        1.0,
    );
    add(
        "edit: time ÷ the fastest official language's",
        share(Case::Edit, &official),
        1.0 / 3.0,
    );
    add(
        "no edit: time ÷ the engine's floor",
        share(Case::NoEdit, &[Engine]),
        1.25,
    );
    add(
        "type error: time ÷ Go's",
        share(Case::TypeError, &[Go]),
        1.0,
    );
    add(
        "generating AWS: CPU ÷ the CLI's",
        share(Case::Generate, &[Engine]),
        0.1,
    );
    add("10,000 resources: CPU ÷ Go's", share(wide, &[Go]), 0.5);
    add("10,000 resources: memory ÷ Go's", memory(wide), 1.0 / 3.0);
    add(
        "1,000 resources: `cargo pulumi preview` ÷ plain preview in Go",
        time(Case::Unsaved, Case::Checkpointed, &[Go]),
        0.1,
    );
    // Linear growth, with room for the drift between two runs.
    add(
        "100,000 resources: CPU ÷ that of 10,000",
        time(Case::Wide(100_000), wide, &[Rust]),
        13.0,
    );
    add(
        "four million dependencies: memory ÷ Go's",
        memory(Case::Fan),
        1.0,
    );
    for (package, ..) in GIANTS {
        let gigabytes = megabytes(Case::Build(package), Rust).map(|size| size / 1000.0);
        add(&format!("{package}: GB to build"), gigabytes, 1.0);
    }
    targets
}

#[cfg(test)]
mod tests {
    use super::super::measure::Cost;
    use super::*;

    /// Figures that each just meet a target.
    const PASSING: [(Case, Language, f64, u64); 24] = [
        (Case::Cold, Rust, 10.0, 500),
        (Case::Second, Rust, 9.0, 1),
        (Case::Edit, Rust, 1.0, 1),
        (Case::NoEdit, Rust, 1.25, 1),
        (Case::TypeError, Rust, 0.5, 1),
        (Case::Generate, Rust, 1.5, 1),
        (Case::Wide(10_000), Rust, 1.0, 50),
        (Case::Wide(100_000), Rust, 13.0, 1),
        (Case::Unsaved, Rust, 2.5, 1),
        (Case::Fan, Rust, 1.0, 900),
        (Case::Build(GIANTS[0].0), Rust, 1.0, 1000),
        (Case::Build(GIANTS[1].0), Rust, 1.0, 1000),
        (Case::Build(GIANTS[2].0), Rust, 1.0, 1000),
        (Case::Cold, Go, 100.0, 4000),
        (Case::Cold, TypeScript, 9.0, 1),
        (Case::Edit, Go, 6.0, 1),
        (Case::Edit, TypeScript, 12.0, 1),
        (Case::Edit, Python, 3.0, 1),
        (Case::NoEdit, Engine, 1.0, 1),
        (Case::TypeError, Go, 0.5, 1),
        (Case::Generate, Engine, 15.0, 1),
        (Case::Wide(10_000), Go, 2.0, 150),
        (Case::Checkpointed, Go, 25.0, 1),
        (Case::Fan, Go, 1.0, 900),
    ];

    fn all_met(runs: &[(Case, Language, f64, u64)]) -> bool {
        let mut report = Report::default();
        for &(case, language, seconds, megabytes) in runs {
            let bytes = megabytes * 1_000_000;
            report.add(case, language, Cost { seconds, bytes });
        }
        of(&report).iter().all(Target::is_met)
    }

    #[test]
    fn each_of_our_figures_can_miss_a_target() {
        assert!(all_met(&PASSING));
        for at in (0..PASSING.len()).filter(|at| PASSING[*at].1 == Rust) {
            let mut runs = PASSING;
            (runs[at].2, runs[at].3) = (runs[at].2 * 1.01, runs[at].3 + 1);
            assert!(!all_met(&runs), "{}", runs[at].0);
        }
    }

    #[test]
    fn leaving_out_any_measurement_fails_the_check() {
        for (at, (case, ..)) in PASSING.iter().enumerate() {
            let mut runs = PASSING.to_vec();
            runs.remove(at);
            assert!(!all_met(&runs), "{case}");
        }
    }
}
