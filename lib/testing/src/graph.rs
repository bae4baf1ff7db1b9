//! Draws a snapshot as a graph.

use std::collections::BTreeMap;

use crate::resource::{Kind, Record};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy)]
enum Edge {
    Parent,
    Provider,
    Dependency,
}

impl Snapshot {
    /// Returns the resources as a Graphviz graph. An arrow leads from a resource to what it depends
    /// on, and a dashed one to its parent or its provider. It shows names and types, and no values.
    pub fn to_dot(&self) -> String {
        let mut text = String::from("digraph stack {\n  rankdir=RL;\n  node [shape=box];\n");
        for (at, record) in self.0.0.resources.iter().enumerate() {
            let (name, token) = (dot(&record.name), dot(&record.token));
            let style = match record.kind {
                Kind::Managed => "",
                Kind::Read => ", style=dashed",
                Kind::Component => ", style=rounded",
            };
            text += &format!("  r{at} [label=\"{name}\\n{token}\"{style}];\n");
        }
        for (from, edge, to) in self.edges() {
            let style = match edge {
                Edge::Parent => " [style=dashed, label=parent]",
                Edge::Provider => " [style=dashed, label=provider]",
                Edge::Dependency => "",
            };
            text += &format!("  r{from} -> r{to}{style};\n");
        }
        text + "}\n"
    }

    /// Returns the same graph as [`to_dot`](Self::to_dot) gives, as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let mut text = String::from("flowchart RL\n");
        for (at, record) in self.0.0.resources.iter().enumerate() {
            let (name, token) = (mermaid(&record.name), mermaid(&record.token));
            let (open, close) = match record.kind {
                Kind::Managed => ("[", "]"),
                Kind::Read => ("[/", "/]"),
                Kind::Component => ("(", ")"),
            };
            text += &format!("  r{at}{open}\"{name}<br>{token}\"{close}\n");
        }
        for (from, edge, to) in self.edges() {
            let arrow = match edge {
                Edge::Parent => "-. parent .->",
                Edge::Provider => "-. provider .->",
                Edge::Dependency => "-->",
            };
            text += &format!("  r{from} {arrow} r{to}\n");
        }
        text
    }

    fn edges(&self) -> Vec<(usize, Edge, usize)> {
        let resources: &[Record] = &self.0.0.resources;
        let urns = resources.iter().map(|record| record.urn.as_str());
        let positions: BTreeMap<&str, usize> = urns.zip(0..).collect();
        let mut edges = Vec::new();
        for (from, record) in resources.iter().enumerate() {
            let parent = record.parent.iter().map(|urn| (Edge::Parent, &**urn));
            let provider = record.provider.iter().map(|urn| (Edge::Provider, &**urn));
            let others = (record.dependencies.iter()).map(|urn| (Edge::Dependency, &**urn));
            let all = parent.chain(provider).chain(others);
            edges.extend(all.filter_map(|(edge, urn)| Some((from, edge, *positions.get(urn)?))));
        }
        edges
    }
}

/// Escapes a label for Graphviz, which reads both backslash escapes and HTML entities.
fn dot(text: &str) -> String {
    let escape = |character| match character {
        '"' | '\\' => format!("\\{character}"),
        '&' => "&amp;".into(),
        control if control.is_control() => char::REPLACEMENT_CHARACTER.into(),
        plain => plain.into(),
    };
    text.chars().map(escape).collect()
}

/// Escapes a label for Mermaid, which reads HTML, Markdown, directives and icons (`fa:fa-name`).
fn mermaid(text: &str) -> String {
    let escape = |character: char| match character {
        control if control.is_control() => char::REPLACEMENT_CHARACTER.into(),
        plain if !plain.is_ascii_punctuation() || matches!(plain, '-' | '.' | '/') => plain.into(),
        special => format!("#{};", u32::from(special)),
    };
    text.chars().map(escape).collect()
}
