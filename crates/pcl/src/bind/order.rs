//! Puts declarations in an order in which each comes after those that it refers to.

use std::collections::{BTreeSet, HashMap};

use super::declare::{Declaration, Form};
use super::paths::PATH_OPTIONS;
use crate::Diagnostic;
use crate::syntax::{Expr, Kind};

pub(super) struct Step<'s> {
    /// Its index in the source.
    pub declaration: usize,
    /// The inputs of a component that refer to a later one.
    pub deferred: Vec<&'s str>,
}

/// What a declaration refers to, as indexes in the source.
#[derive(Default)]
struct References<'s> {
    /// From each input of a component.
    inputs: Vec<(&'s str, BTreeSet<usize>)>,
    /// From anywhere else.
    fixed: BTreeSet<usize>,
    all: BTreeSet<usize>,
}

pub(super) fn order<'s>(declarations: &[Declaration<'s>]) -> Result<Vec<Step<'s>>, Diagnostic> {
    let named = declarations
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_named());
    let names: HashMap<&str, usize> = named.map(|(index, it)| (it.name, index)).collect();
    let references: Vec<_> = declarations
        .iter()
        .map(|it| references(it, &names))
        .collect();

    // Of two components that feed each other the first goes first, unless it needs the second
    // for more than an input.
    let defers = |from: usize, to: usize| {
        matches!(declarations[to].form, Form::Component(_))
            && references[to].all.contains(&from)
            && !references[from].fixed.contains(&to)
            && (from < to || references[to].fixed.contains(&from))
    };
    let mut edges = Vec::new();
    let mut deferred = Vec::new();
    for (from, it) in references.iter().enumerate() {
        edges.push(
            it.all
                .iter()
                .copied()
                .filter(|to| !defers(from, *to))
                .collect(),
        );
        let late = it
            .inputs
            .iter()
            .filter(|(_, targets)| targets.iter().any(|to| defers(from, *to)));
        deferred.push(late.map(|(name, _)| *name).collect());
    }
    let sorted = sort(&edges).map_err(|cycle| cycle_error(declarations, &cycle))?;
    let step = |declaration| Step {
        declaration,
        deferred: std::mem::take(&mut deferred[declaration]),
    };
    Ok(sorted.into_iter().map(step).collect())
}

/// A depth-first sort with its own stack, since a chain may be as long as the program.
/// The error is a cycle.
fn sort(edges: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let mut sorted = Vec::new();
    let (mut entered, mut done) = (vec![false; edges.len()], vec![false; edges.len()]);
    for root in 0..edges.len() {
        if std::mem::replace(&mut entered[root], true) {
            continue;
        }
        let mut path = vec![(root, edges[root].iter())];
        while let Some((node, targets)) = path.last_mut() {
            match targets.next() {
                Some(&next) if done[next] => {}
                Some(&next) if entered[next] => {
                    return Err(path
                        .iter()
                        .map(|(node, _)| *node)
                        .skip_while(|it| *it != next)
                        .collect());
                }
                Some(&next) => {
                    entered[next] = true;
                    path.push((next, edges[next].iter()));
                }
                None => {
                    done[*node] = true;
                    sorted.push(*node);
                    path.pop();
                }
            }
        }
    }
    Ok(sorted)
}

fn cycle_error(declarations: &[Declaration], cycle: &[usize]) -> Diagnostic {
    const SHOWN: usize = 10;
    let first = &declarations[cycle[0]];
    let mut names: Vec<_> = cycle
        .iter()
        .take(SHOWN)
        .map(|it| declarations[*it].name)
        .collect();
    names.extend((cycle.len() > SHOWN).then_some("..."));
    let message = format!(
        "`{0}` depends on itself: {1} -> {0}",
        first.name,
        names.join(" -> ")
    );
    Diagnostic::new(first.location, message)
}

fn references<'s>(declaration: &Declaration<'s>, names: &HashMap<&str, usize>) -> References<'s> {
    let targets = |expr: &'s Expr, hidden: Option<&'s str>| {
        let mut found = BTreeSet::new();
        free_names(expr, &mut Vec::from_iter(hidden), &mut |name| {
            found.extend(names.get(name))
        });
        found
    };
    let mut found = References::default();
    if let Form::Local(local) = declaration.form {
        found.fixed = targets(&local.value, None);
    }
    if let Some(block) = declaration.block() {
        let range = block.option("range").map(|_| "range");
        for attribute in block.attributes() {
            let (name, value) = (attribute.name.as_str(), &attribute.value);
            match declaration.form {
                Form::Component(_) => found.inputs.push((name, targets(value, range))),
                Form::Hook(..) if name == "command" => {
                    found.fixed.extend(targets(value, Some("args")))
                }
                _ => found.fixed.extend(targets(value, range)),
            }
        }
        for option in block.block("options").iter().flat_map(|it| it.attributes()) {
            if !PATH_OPTIONS.contains(&option.name.as_str()) {
                found.fixed.extend(targets(
                    &option.value,
                    range.filter(|_| option.name != "range"),
                ));
            }
        }
    }
    found.all = found
        .inputs
        .iter()
        .flat_map(|(_, targets)| targets)
        .chain(&found.fixed)
        .copied()
        .collect();
    found
}

/// Visits the names in an expression that no variable hides.
fn free_names<'s>(expr: &'s Expr, hidden: &mut Vec<&'s str>, visit: &mut impl FnMut(&str)) {
    let outer = hidden.len();
    let inside = match &expr.kind {
        Kind::Name(name) if !hidden.contains(&name.as_str()) => return visit(name),
        Kind::For(each) => {
            free_names(&each.collection, hidden, visit);
            hidden.extend(each.key_name.as_deref());
            hidden.push(&each.value_name);
            each.body().collect()
        }
        Kind::Call(name, arguments) if name == "recover" && arguments.len() == 2 => {
            free_names(&arguments[0], hidden, visit);
            hidden.push("error");
            vec![&arguments[1]]
        }
        _ => expr.children(),
    };
    for child in inside {
        free_names(child, hidden, visit);
    }
    hidden.truncate(outer);
}
