//! From syntax to a typed program.

mod access;
mod builtins;
mod config_type;
mod convert;
mod declare;
mod expr;
mod inputs;
mod invoke;
mod literals;
mod nodes;
mod options;
mod order;
mod paths;
mod resources;
mod schema;
mod type_syntax;
mod unify;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use pulumi_schema::Package;

use crate::limits::on_large_stack;
use crate::packages::ENGINE;
use crate::syntax::Body;
use crate::*;

/// What to do about a program that does not agree with its schemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Refuse it.
    Strict,
    /// Warn, and bind what can be bound, as `pulumi convert` does without `--strict`. A cycle or
    /// a malformed block is still an error.
    Lenient,
}

/// Resolves the names in a program, and gives every expression a type.
pub fn bind(
    source: &Source,
    packages: &Packages,
    strictness: Strictness,
) -> Result<Program, Diagnostics> {
    on_large_stack(|| {
        // The type of a config variable depends on its users, which are bound after it. Each round
        // carries what they show one level of components further in.
        let mut facts = Facts::default();
        loop {
            let known = facts.clone();
            let mut binder = Binder {
                packages,
                strictness,
                facts: &mut facts,
                components: Vec::new(),
                used: BTreeMap::new(),
                errors: Vec::new(),
                warnings: Vec::new(),
                variables: 0,
                copied: 0,
                checked: Cell::new(0),
                scope: Scope::default(),
            };
            let mut nodes = Vec::new();
            for (path, body) in &source.folders {
                nodes = binder.folder(path, body);
                if !path.is_empty() {
                    let (path, nodes) = (path.clone(), std::mem::take(&mut nodes));
                    binder
                        .components
                        .push(Arc::new(ComponentProgram { path, nodes }));
                }
            }
            if *binder.facts == known {
                return binder.finish(nodes);
            }
        }
    })
}

/// What one round of binding learns for the next.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    /// The folder and the name of each input of a component that is given an output.
    output_inputs: BTreeSet<(String, String)>,
    /// The same for each input that may be given null in a list or a map.
    null_inputs: BTreeSet<(String, String)>,
    /// The type of each item that is compared with null.
    null_tests: BTreeSet<String>,
}

/// The state of one round of binding.
struct Binder<'a> {
    packages: &'a Packages,
    strictness: Strictness,
    facts: &'a mut Facts,
    components: Vec<Arc<ComponentProgram>>,
    used: BTreeMap<String, Arc<Package>>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    variables: usize,
    /// How many expressions have been copied, which must not multiply without bound.
    copied: usize,
    /// How many parts of literals have been checked where their names are used.
    checked: Cell<usize>,
    scope: Scope,
}

/// What names mean at the place being bound.
#[derive(Default)]
struct Scope {
    folder: String,
    nodes: Vec<Node>,
    names: HashMap<String, NodeId>,
    /// The variables in scope by name, innermost last.
    variables: Vec<(String, Variable)>,
    /// The types of `range.key` and `range.value`.
    range: Option<(Type, Type)>,
    hook: Option<HookKind>,
    /// Whether this is inside `try` or `can`, where a missing property is not an error.
    in_try: bool,
}

impl Binder<'_> {
    fn folder(&mut self, path: &str, body: &Body) -> Vec<Node> {
        self.scope = Scope {
            folder: path.to_owned(),
            ..Scope::default()
        };
        let declarations = self.declare(body);
        let ordered = match order::order(&declarations) {
            Ok(ordered) => ordered,
            Err(cycle) => {
                self.errors.push(cycle);
                return Vec::new();
            }
        };
        for step in &ordered {
            let declaration = &declarations[step.declaration];
            let node = self.node(declaration, &step.deferred);
            if declaration.is_named() {
                self.scope
                    .names
                    .insert(node.name.clone(), NodeId(self.scope.nodes.len()));
            }
            self.scope.nodes.push(node);
        }
        for (index, step) in ordered.iter().enumerate() {
            if !step.deferred.is_empty() {
                self.deferred_inputs(
                    NodeId(index),
                    &declarations[step.declaration],
                    &step.deferred,
                );
            }
        }
        std::mem::take(&mut self.scope.nodes)
    }

    fn finish(mut self, nodes: Vec<Node>) -> Result<Program, Diagnostics> {
        if !self.errors.is_empty() {
            return Err(Diagnostics::new(self.errors));
        }
        self.used.remove(ENGINE);
        self.warnings.sort();
        self.warnings.dedup();
        Ok(Program {
            nodes,
            components: self.components,
            packages: self.used.into_values().collect(),
            warnings: self.warnings,
        })
    }

    /// Reports an error that stops even a lenient binding.
    fn error(&mut self, location: &Location, message: impl Into<String>) {
        self.errors.push(Diagnostic::new(location, message));
    }

    /// Reports an error that a lenient binding turns into a warning.
    fn type_error(&mut self, location: &Location, message: impl Into<String>) {
        match self.strictness {
            Strictness::Strict => self.error(location, message),
            Strictness::Lenient => self.warn(location, message),
        }
    }

    fn warn(&mut self, location: &Location, message: impl Into<String>) {
        self.warnings.push(Diagnostic::new(location, message));
    }

    /// Reports an error, and gives an expression to stand for the invalid one.
    fn invalid(&mut self, location: &Location, message: impl Into<String>) -> Expr {
        let message = message.into();
        self.type_error(location, &message);
        Expr::new(ExprKind::Invalid(message), Type::Dynamic, location)
    }

    fn uses(&mut self, package: &Arc<Package>) {
        self.used.insert(package.name.clone(), package.clone());
    }

    /// Binds something that sees a new variable.
    fn with_variable<T>(
        &mut self,
        name: &str,
        variable: &Variable,
        bind: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scope
            .variables
            .push((name.to_owned(), variable.clone()));
        let bound = bind(self);
        self.scope.variables.pop();
        bound
    }

    fn variable(&mut self, name: &str, ty: Type) -> Variable {
        self.variables += 1;
        Variable {
            id: self.variables,
            name: name.to_owned(),
            ty,
        }
    }

    /// Another copy of an expression that is needed twice.
    fn copy(&mut self, expr: &Expr) -> Expr {
        const MAX_COPIED: usize = 200_000;
        if self.copied <= MAX_COPIED {
            expr.walk(&mut |_| self.copied += 1);
            return expr.clone();
        }
        self.error(
            &expr.location,
            "this expression would be repeated too often; give it a name",
        );
        Expr::new(ExprKind::Null, Type::Dynamic, &expr.location)
    }
}

impl Expr {
    fn new(kind: ExprKind, ty: Type, location: &Location) -> Expr {
        Expr {
            kind,
            ty,
            location: location.clone(),
        }
    }

    fn string(text: impl Into<String>, location: &Location) -> Expr {
        Expr::new(ExprKind::String(text.into()), Type::String, location)
    }

    fn null(location: &Location) -> Expr {
        Expr::new(ExprKind::Null, Type::Null, location)
    }
}

impl Entry {
    fn named(name: &str, value: Expr) -> Entry {
        Entry {
            key: Expr::string(name, &value.location),
            value,
            comments: Vec::new(),
        }
    }
}

impl Type {
    /// This type, or an output of it.
    fn output_if(self, lifted: bool) -> Type {
        if lifted { self.output() } else { self }
    }

    /// This type, or an optional of it.
    fn optional_if(self, optional: bool) -> Type {
        if optional { self.optional() } else { self }
    }

    /// The type for a message, cut short if it is long.
    fn quoted(&self) -> String {
        let text = self.to_string();
        match text.char_indices().nth(120) {
            Some((end, _)) => format!("`{}...`", &text[..end]),
            None => format!("`{text}`"),
        }
    }
}

/// The end of a message about an unknown name: the known one that it is most like, if any.
fn suggestion<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    let close = known
        .into_iter()
        .take(2000)
        .filter(|it| it.len().abs_diff(name.len()) <= 2 && it.len() <= 100);
    let scored = close.map(|it| {
        (
            strsim::osa_distance(&it.to_lowercase(), &name.to_lowercase()),
            it,
        )
    });
    match scored.min() {
        Some((distance, similar)) if distance <= 2 && distance * 3 <= name.len() => {
            format!("; did you mean `{similar}`?")
        }
        _ => String::new(),
    }
}
