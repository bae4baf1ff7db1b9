//! Prints the figures as Markdown tables and a chart.

use std::collections::BTreeMap;
use std::fmt;

use super::measure::Cost;
use super::targets;

/// A `Language` is a column of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Language {
    Rust,
    Go,
    #[value(name = "typescript")]
    TypeScript,
    Python,
    /// What the `pulumi` CLI costs by itself.
    #[value(skip)]
    Engine,
}

const COLUMNS: [Language; 5] = {
    use Language::{Engine, Go, Python, Rust, TypeScript};
    [Rust, Go, TypeScript, Python, Engine]
};

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A `Case` is a row of the report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    Cold,
    ColdModules,
    Second,
    FirstTest,
    Edit,
    CargoEdit,
    NoEdit,
    TypeError,
    Editor,
    EmptyEditor,
    Ship(&'static str),
    Build(&'static str),
    Generate,
    Wide(usize),
    Optimized,
    Chain,
    Fan,
    Large,
    OwnAws,
    Bridged,
    WebAcl,
    AddBridged,
    OneMoreGroup,
}

impl Case {
    fn clock(self) -> &'static str {
        if self < Case::Generate { "wall" } else { "CPU" }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cold => "web, first preview, cold",
            Self::ColdModules => "web, the same with its four modules on whole",
            Self::Second => "web, first preview of a second project",
            Self::FirstTest => "web, first `cargo test` after a preview",
            Self::Edit => "web, preview after an edit",
            Self::CargoEdit => "web, `cargo pulumi preview` after an edit",
            Self::NoEdit => "web, preview with no edit",
            Self::TypeError => "web, a type error after an edit",
            Self::Editor => "web, rust-analyzer's first completion",
            Self::EmptyEditor => "an empty binary, rust-analyzer's first completion",
            Self::Ship(row) => row,
            Self::Build(package) => return write!(f, "build a program on {package}"),
            Self::Generate => "generate all of AWS",
            Self::Wide(size) => return write!(f, "{},000 resources", size / 1000),
            Self::Optimized => "10,000 resources, with the runtime optimized",
            Self::Chain => "a chain of 10,000 outputs",
            Self::Fan => "2,000 resources depend on a component of 2,000",
            Self::Large => "a 100 MB property",
            Self::OwnAws => "first build of six services, on Pulumi's AWS",
            Self::Bridged => "the same on bridged AWS",
            Self::WebAcl => "the same with a web ACL",
            Self::AddBridged => "add bridged AWS, without the CLI (MB on disk)",
            Self::OneMoreGroup => "turn on one more group",
        })
    }
}

#[derive(Default)]
pub struct Report {
    /// A run that was stopped at its limit took infinitely long.
    runs: BTreeMap<(Case, Language), Vec<Cost>>,
    /// The tools that were measured.
    pub versions: Vec<String>,
}

impl Report {
    pub fn add(&mut self, case: Case, language: Language, cost: Cost) {
        eprintln!("{language}, {case}: {}", cell(cost));
        self.runs.entry((case, language)).or_default().push(cost);
    }

    pub fn cost(&self, case: Case, language: Language) -> Option<Cost> {
        self.runs.get(&(case, language)).cloned().map(Cost::median)
    }

    fn tables(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cases: Vec<Case> = self.runs.keys().map(|(case, _)| *case).collect();
        cases.dedup();
        for table in cases.chunk_by(|a, b| a.clock() == b.clock()) {
            let names = COLUMNS.map(|language| language.to_string()).join(" | ");
            writeln!(f, "| {} seconds / peak MB | {names} |", table[0].clock())?;
            writeln!(f, "|---|{}", "---|".repeat(COLUMNS.len()))?;
            for &case in table {
                let cells = COLUMNS.map(|column| self.cost(case, column).map(cell));
                let cells = cells.map(|cell| cell.map_or(" |".into(), |text| format!(" {text} |")));
                writeln!(f, "| {case} |{}", cells.concat())?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn chart(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bar = |language: &Language| {
            let seconds = self.cost(Case::Edit, *language)?.seconds;
            Some((language.to_string(), format!("{seconds:.2}")))
        };
        let (names, bars): (Vec<_>, Vec<_>) = COLUMNS.iter().filter_map(bar).unzip();
        if names.is_empty() {
            return Ok(());
        }
        writeln!(f, "```mermaid\nxychart-beta horizontal")?;
        writeln!(f, "    title \"Seconds from an edit to its preview\"")?;
        writeln!(f, "    x-axis [{}]", names.join(", "))?;
        writeln!(f, "    y-axis 0 --> {}", self.longest_edit().ceil())?;
        writeln!(f, "    bar [{}]\n```\n", bars.join(", "))
    }

    fn longest_edit(&self) -> f64 {
        let costs = COLUMNS.iter().filter_map(|it| self.cost(Case::Edit, *it));
        costs.map(|cost| cost.seconds).fold(0.0, f64::max)
    }
}

fn cell(cost: Cost) -> String {
    match cost.seconds.is_finite() {
        true if cost.bytes == 0 => format!("{:.2}", cost.seconds),
        true => format!("{:.2} / {:.0}", cost.seconds, cost.megabytes()),
        false => format!("over {} s", super::scale::LIMIT),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.chart(f)?;
        self.tables(f)?;
        writeln!(f, "| target | measured | at most | |\n|---|---|---|---|")?;
        for target in targets::of(self) {
            writeln!(f, "{target}")?;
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
    use super::*;

    #[test]
    fn a_cell_is_the_median_of_its_runs() {
        let mut report = Report::default();
        for (seconds, bytes) in [(9.0, 10_000_000), (1.0, 20_000_000), (2.0, 90_000_000)] {
            report.add(Case::NoEdit, Language::Go, Cost { seconds, bytes });
        }
        let table = report.to_string();
        assert!(table.contains("no edit | | 2.00 / 20 | | | |"), "{table}");
    }
}
