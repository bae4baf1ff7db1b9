//! Finds the arguments of a component that reach a secret input, so that the component's own record
//! in the state hides them too.

use std::collections::{BTreeSet, HashSet};

use pulumi_value::Value;

use crate::expr::lineage::LINEAGE;
use crate::expr::lineage::Lineage;
use crate::expr::{Expr, Kind};

/// Has the lineage of outputs recorded until it is dropped. Nested components share one record.
pub(super) struct Tracer {
    is_outermost: bool,
    earlier_secrets: usize,
    /// The outputs and the plain strings and numbers in the arguments, each with its argument.
    outputs: Vec<((usize, Option<String>), usize)>,
    constants: Vec<(Value, usize)>,
}

/// The arguments that some values are made from.
#[derive(Default)]
pub(super) struct Reached {
    pub surely: BTreeSet<usize>,
    /// Those that may get there by a way that cannot be followed, such as a closure's captures.
    pub possibly: BTreeSet<usize>,
}

impl Tracer {
    pub(super) fn start<'a>(arguments: impl Iterator<Item = &'a Expr>) -> Tracer {
        let mut tracer = LINEAGE.with_borrow_mut(|lineage| Tracer {
            is_outermost: lineage.is_none(),
            earlier_secrets: lineage.get_or_insert_default().secrets.len(),
            outputs: Vec::new(),
            constants: Vec::new(),
        });
        for (position, argument) in arguments.enumerate() {
            tracer.add(position, argument);
        }
        tracer
    }

    fn add(&mut self, position: usize, argument: &Expr) {
        match &argument.kind {
            Kind::Output(source) if source.resource().is_none() => {
                self.outputs.push((source.origin(), position));
            }
            Kind::Value(value) => {
                let constants = scalars(value).into_iter();
                self.constants.extend(constants.map(|it| (it, position)));
            }
            _ => argument.children().for_each(|it| self.add(position, it)),
        }
    }

    /// The arguments that reach what the component's code has marked secret.
    pub(super) fn secrets(&self) -> Reached {
        self.follow(|lineage| lineage.secrets[self.earlier_secrets..].to_vec())
    }

    /// The arguments that reach this value.
    pub(super) fn sources(&self, value: &Expr) -> Reached {
        self.follow(|_| vec![Some(value.clone())])
    }

    fn follow(&self, start: impl FnOnce(&Lineage) -> Vec<Option<Expr>>) -> Reached {
        let (mut reached, mut seen) = (Reached::default(), HashSet::new());
        let mut has_gap = false;
        LINEAGE.with_borrow(|lineage| {
            let Some(lineage) = lineage else { return };
            let mut pending = start(lineage);
            while let Some(next) = pending.pop() {
                let Some(expr) = next else {
                    has_gap = true;
                    continue;
                };
                match &expr.kind {
                    Kind::Value(value) => self.match_constants(value, &mut reached),
                    Kind::Output(source) if seen.insert(source.origin()) => {
                        let origin = source.origin();
                        let mut same = self.outputs.iter().filter(|it| it.0 == origin).peekable();
                        if same.peek().is_some() {
                            reached.surely.extend(same.map(|(_, argument)| *argument));
                        } else if let Some((_, from)) = lineage.made_from.get(&origin.0) {
                            pending.extend(from.iter().cloned());
                        } else if let Some(value) = source.constant() {
                            self.match_constants(value, &mut reached);
                        }
                    }
                    _ => pending.extend(expr.children().cloned().map(Some)),
                }
            }
        });
        if has_gap {
            let outputs = self.outputs.iter().map(|(_, argument)| *argument);
            reached.possibly.extend(outputs.chain(self.texts()));
        }
        reached
    }

    /// A plain argument leaves no trail, so it is known by its value.
    fn match_constants(&self, value: &Value, reached: &mut Reached) {
        for found in scalars(value) {
            let is_inside = |constant: &Value| match (found.as_str(), constant.as_str()) {
                (Some(text), Some(part)) if part.len() >= 3 => text.contains(part),
                _ => *constant == found,
            };
            let inside = self.constants.iter().filter(|it| is_inside(&it.0));
            reached.surely.extend(inside.map(|(_, argument)| *argument));
            // Text that is no argument may be computed from any, as by an encoding.
            if found.as_str().is_some() && self.constants.iter().all(|it| it.0 != found) {
                reached.possibly.extend(self.texts());
            }
        }
    }

    /// The arguments that have plain text in them.
    fn texts(&self) -> impl Iterator<Item = usize> {
        let texts = self.constants.iter().filter(|it| it.0.as_str().is_some());
        texts.map(|(_, argument)| *argument)
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        if self.is_outermost {
            LINEAGE.take();
        }
    }
}

fn scalars(value: &Value) -> Vec<Value> {
    let mut found = Vec::new();
    value.any(&mut |part| {
        if let Value::String(_) | Value::Number(_) = part {
            found.push(part.clone());
        }
        false
    });
    found
}
