//! Sets the targets that the figures must meet.

use std::fmt;

use super::report::Language::{Engine, Go, Python, Rust, TypeScript};
use super::report::{Case, Language, Report};
use super::sdks::LARGE_PROVIDERS;
use super::ship;

/// A `Target` is a figure of ours, and the most that it may be.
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
        let result = if self.is_met() { "met" } else { "**missed**" };
        match self.figure {
            Some(figure) => write!(f, "| {what} | {figure:.3} | {limit:.3} | {result} |"),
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

    let second = time(Case::Second, Case::Cold, &[TypeScript]);
    let edit = share(Case::Edit, &official);
    let no_edit = share(Case::NoEdit, &[Engine]);
    let type_error = share(Case::TypeError, &[Go]);
    let generate = share(Case::Generate, &[Engine]);
    let first_test = time(Case::FirstTest, Case::Cold, &[Rust]);
    let editor = time(Case::Editor, Case::EmptyEditor, &[Rust]);
    let editor_memory = megabytes(Case::Editor, Rust).zip(megabytes(Case::EmptyEditor, Rust));
    let growth = time(Case::Wide(100_000), wide, &[Rust]);
    let (fan, third) = (memory(Case::Fan), 1.0 / 3.0);
    let ratios = [
        (
            "cold: time ÷ TypeScript's",
            share(Case::Cold, &[TypeScript]),
            0.9,
        ),
        ("cold: time ÷ Go's", share(Case::Cold, &[Go]), 0.04),
        ("cold: memory ÷ Go's", memory(Case::Cold), 0.125),
        ("second project: time ÷ TypeScript's first", second, 1.0),
        (
            "first `cargo test`: time ÷ the cold preview's",
            first_test,
            0.5,
        ),
        ("edit: time ÷ the fastest official language's", edit, 0.33),
        (
            "edit, with `cargo pulumi preview`: the same",
            time(Case::CargoEdit, Case::Edit, &official),
            0.33,
        ),
        ("no edit: time ÷ the engine's floor", no_edit, 1.25),
        ("type error: time ÷ Go's", type_error, 1.0),
        ("rust-analyzer: time ÷ an empty binary's", editor, 1.5),
        (
            "rust-analyzer: memory ÷ an empty binary's",
            editor_memory.map(|(ours, empty)| ours / empty),
            1.5,
        ),
        ("generating AWS: CPU ÷ the CLI's", generate, 0.1),
        ("10,000 resources: CPU ÷ Go's", share(wide, &[Go]), 0.35),
        ("10,000 resources: memory ÷ Go's", memory(wide), third),
        // Linear growth, with room for the drift between two runs.
        ("100,000 resources: CPU ÷ that of 10,000", growth, 13.0),
        ("four million dependencies: memory ÷ Go's", fan, 1.0),
    ];
    let (first, added) = (Case::Bridged, Case::AddBridged);
    let bridged = [
        (
            "first build: CPU ÷ that on Pulumi's AWS",
            time(first, Case::OwnAws, &[Rust]),
            1.5,
        ),
        ("first build: MB", megabytes(first, Rust), 600.0),
        ("with a web ACL: MB", megabytes(Case::WebAcl, Rust), 2000.0),
        ("add: our CPU seconds", seconds(added, Rust), 5.0),
        ("add: MB on disk", megabytes(added, Rust), 100.0),
        // To read the schema again would take longer, let alone to fetch it.
        (
            "one more group: CPU seconds",
            seconds(Case::OneMoreGroup, Rust),
            0.5,
        ),
    ];
    let bridged =
        bridged.map(|(what, figure, limit)| (format!("bridged AWS, {what}"), figure, limit));
    let ratios = ratios.map(|(what, figure, limit)| (what.to_owned(), figure, limit));
    let builds = LARGE_PROVIDERS.map(|(package, ..)| {
        let gigabytes = megabytes(Case::Build(package), Rust).map(|size| size / 1000.0);
        (format!("{package}: GB to build"), gigabytes, 1.0)
    });
    let target = |(what, figure, limit)| Target {
        what,
        figure,
        limit,
    };
    let all = ratios.into_iter().chain(builds).chain(bridged);
    all.chain(ship::targets(report)).map(target).collect()
}

#[cfg(test)]
mod tests {
    use super::super::measure::Cost;
    use super::*;

    /// Figures that each just meet a target.
    const PASSING: [(Case, Language, f64, u64); 35] = [
        (ship::UNEDITED, Rust, 1.0, 1),
        (ship::EDITED, Rust, 2.0, 1),
        (ship::EDITED, Go, 2.0, 1),
        (ship::LARGE, Rust, 1.0, 200),
        (Case::Cold, Rust, 9.0, 500),
        (Case::Second, Rust, 10.0, 1),
        (Case::FirstTest, Rust, 4.5, 1),
        (Case::Edit, Rust, 0.66, 1),
        (Case::CargoEdit, Rust, 0.66, 1),
        (Case::Editor, Rust, 9.0, 900),
        (Case::EmptyEditor, Rust, 6.0, 600),
        (Case::NoEdit, Rust, 1.25, 1),
        (Case::TypeError, Rust, 0.5, 1),
        (Case::Generate, Rust, 1.5, 1),
        (Case::Wide(10_000), Rust, 0.7, 50),
        (Case::Wide(100_000), Rust, 9.09, 1),
        (Case::Fan, Rust, 1.0, 900),
        (Case::Build(LARGE_PROVIDERS[0].0), Rust, 1.0, 1000),
        (Case::Build(LARGE_PROVIDERS[1].0), Rust, 1.0, 1000),
        (Case::Build(LARGE_PROVIDERS[2].0), Rust, 1.0, 1000),
        (Case::OwnAws, Rust, 20.0, 1),
        (Case::Bridged, Rust, 30.0, 600),
        (Case::WebAcl, Rust, 1.0, 2000),
        (Case::AddBridged, Rust, 5.0, 100),
        (Case::OneMoreGroup, Rust, 0.5, 1),
        (Case::Cold, Go, 225.0, 4000),
        (Case::Cold, TypeScript, 10.0, 1),
        (Case::Edit, Go, 6.0, 1),
        (Case::Edit, TypeScript, 12.0, 1),
        (Case::Edit, Python, 2.0, 1),
        (Case::NoEdit, Engine, 1.0, 1),
        (Case::TypeError, Go, 0.5, 1),
        (Case::Generate, Engine, 15.0, 1),
        (Case::Wide(10_000), Go, 2.0, 150),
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
        let baselines = [Case::OwnAws, Case::EmptyEditor];
        let is_ours = |at: &usize| PASSING[*at].1 == Rust && !baselines.contains(&PASSING[*at].0);
        for at in (0..PASSING.len()).filter(is_ours) {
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
