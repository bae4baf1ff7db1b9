//! Literals, names, operators, conditionals and templates.

use std::collections::HashMap;
use std::sync::Arc;

use super::unify::{is_within_limits, item_type, unify};
use super::{Binder, suggestion};
use crate::syntax::{self, Kind};
use crate::*;

impl Binder<'_> {
    pub(super) fn expr(&mut self, written: &syntax::Expr) -> Expr {
        let expr = self.unchecked_expr(written);
        // Only these make a type that is larger than their operands'.
        let may_grow = matches!(
            expr.kind,
            ExprKind::List(_)
                | ExprKind::Object(_)
                | ExprKind::For(_)
                | ExprKind::Builtin(..)
                | ExprKind::Conditional(..)
        );
        if may_grow && !is_within_limits(&expr.ty) {
            self.error(&written.location, format!(
                "this value nests more than {MAX_NESTING} deep, or its type has more than {MAX_TYPE_SIZE} parts"
            ));
            return Expr::new(ExprKind::Null, Type::Dynamic, &written.location);
        }
        expr
    }

    fn unchecked_expr(&mut self, written: &syntax::Expr) -> Expr {
        let location = &written.location;
        match &written.kind {
            Kind::Null => Expr::null(location),
            Kind::Bool(value) => Expr::new(ExprKind::Bool(*value), Type::Bool, location),
            Kind::Int(value) => Expr::new(ExprKind::Int(*value), Type::Int, location),
            Kind::Number(value) => Expr::new(ExprKind::Number(*value), Type::Number, location),
            Kind::String(text) => Expr::string(text, location),
            Kind::Template(parts) => self.template(parts, location),
            Kind::Concat(strings) => {
                let strings = self.expr(strings);
                self.builtin(
                    Builtin::Join,
                    vec![Expr::string("", location), strings],
                    location,
                )
            }
            Kind::List(items) => {
                let items = items.iter().map(|item| self.expr(item)).collect();
                self.list(items, location)
            }
            Kind::Object(entries) => {
                let entries = entries.iter().map(|it| Entry {
                    key: self.expr_as(&it.key, &Type::String),
                    value: self.expr(&it.value),
                    comments: it.comments.clone(),
                });
                let entries = entries.collect();
                self.object(entries, location)
            }
            Kind::Name(name) => self.name(name, location),
            Kind::SplatItem => self.name(super::access::SPLAT_ITEM, location),
            Kind::Property(operand, name, at) => {
                let operand = self.expr(operand);
                self.property(operand, name, at)
            }
            Kind::Index(operand, index) => {
                let (operand, index) = (self.expr(operand), self.expr(index));
                self.index(operand, index)
            }
            Kind::Splat(source, each) => self.splat(source, each),
            Kind::For(each) => self.for_each(each, location),
            Kind::Unary(op, operand) => {
                let operand = self.expr(operand);
                let wanted = match op {
                    UnaryOp::Not => Type::Bool,
                    UnaryOp::Negate => numeric([&operand]),
                };
                let operand = self.convert(operand, &wanted);
                let ty = operand.ty.clone();
                Expr::new(ExprKind::Unary(*op, Box::new(operand)), ty, location)
            }
            Kind::Binary(op, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.binary(*op, left, right)
            }
            Kind::Conditional(condition, yes, no) => {
                let (condition, yes, no) = (
                    self.expr_as(condition, &Type::Bool),
                    self.expr(yes),
                    self.expr(no),
                );
                self.conditional(condition, yes, no, location)
            }
            Kind::Call(name, arguments) => self.call(name, arguments, location),
        }
    }

    fn name(&mut self, name: &str, location: &Location) -> Expr {
        let here = |kind, ty: &Type| Expr::new(kind, ty.clone(), location);
        if let Some((_, variable)) = self.scope.variables.iter().rfind(|(it, _)| it == name) {
            return here(ExprKind::Variable(variable.clone()), &variable.ty);
        }
        if let ("range", Some((key, value))) = (name, &self.scope.range) {
            let fields = vec![
                Entry::named("key", here(ExprKind::RangeKey, key)),
                Entry::named("value", here(ExprKind::RangeValue, value)),
            ];
            return self.object(fields, location);
        }
        if let ("args", Some(kind)) = (name, self.scope.hook) {
            let texts = ["urn", "id", "name", "type"].map(|name| (name, Type::String));
            let maps = ["newInputs", "oldInputs", "oldOutputs", "newOutputs"];
            let fields = (texts
                .into_iter()
                .chain(maps.map(|name| (name, Type::Dynamic.map()))))
            .filter(|(name, _)| kind == HookKind::Resource || *name != "newOutputs")
            .map(|(name, ty)| Entry::named(name, here(ExprKind::HookArgument(name), &ty)));
            return self.object(fields.collect(), location);
        }
        let found = self.scope.names.get(name).copied();
        match found.map(|id| (id, &self.scope.nodes[id.0])) {
            Some((_, node)) if matches!(node.kind, NodeKind::Hook(_)) => {
                let message = format!("the hook `{name}` can only be used in the `hooks` option");
                self.invalid(location, message)
            }
            Some((id, node)) => here(ExprKind::Node(id), &node.ty),
            None => {
                // Looking for a similar name takes time, which a flood of errors must not multiply.
                let is_early = self.errors.len() + self.warnings.len() < MAX_ERRORS;
                let known = self.scope.nodes.iter().take_while(|_| is_early);
                let hint = suggestion(name, known.map(|it| &*it.name).filter(|it| *it != name));
                self.invalid(location, format!("unknown name `{name}`{hint}"))
            }
        }
    }

    fn template(&mut self, written: &[syntax::Expr], location: &Location) -> Expr {
        let mut parts: Vec<Expr> = Vec::new();
        for part in written {
            let part = self.expr_as(part, &Type::String);
            match (parts.last_mut().map(|last| &mut last.kind), part.as_str()) {
                (_, Some("")) => {}
                (Some(ExprKind::String(text)), Some(more)) => text.push_str(more),
                _ => parts.push(part),
            }
        }
        if let Some(text) = parts.iter().map(Expr::as_str).collect::<Option<String>>() {
            return Expr::string(text, location);
        }
        let ty = Type::String.output_if(parts.iter().any(|part| part.ty.is_output()));
        Expr::new(ExprKind::Template(parts), ty, location)
    }

    pub(super) fn list(&mut self, items: Vec<Expr>, location: &Location) -> Expr {
        let item = item_type(items.iter().map(|it| &it.ty));
        let items = items.into_iter().map(|it| self.fit(it, &item)).collect();
        Expr::new(ExprKind::List(items), item.list(), location)
    }

    fn object(&mut self, mut entries: Vec<Entry>, location: &Location) -> Expr {
        // Of entries with one key, the last counts.
        let keys = entries
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((it.key.as_str()?.to_owned(), index)));
        let last: HashMap<String, usize> = keys.collect();
        let mut indexes = 0..;
        entries.retain(|it| {
            let index = indexes.next();
            it.key
                .as_str()
                .is_none_or(|key| last.get(key).copied() == index)
        });
        if last.len() == entries.len() {
            let fields = entries
                .iter()
                .filter_map(|it| Some((it.key.as_str()?.to_owned(), it.value.ty.clone())));
            let ty = Type::Record(Arc::new(fields.collect()));
            return Expr::new(ExprKind::Object(entries), ty, location);
        }
        let item = item_type(entries.iter().map(|it| &it.value.ty));
        let lifted = entries.iter().any(|it| it.key.ty.is_output());
        let entries = entries
            .into_iter()
            .map(|it| Entry {
                value: self.fit(it.value, &item),
                ..it
            })
            .collect();
        Expr::new(
            ExprKind::Object(entries),
            item.map().output_if(lifted),
            location,
        )
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        use BinaryOp::*;
        let number = numeric([&left, &right]);
        let (operand, result) = match op {
            Add | Subtract | Multiply | Remainder => (Some(number.clone()), number),
            Divide => (Some(Type::Number), Type::Number),
            Less | LessOrEqual | Greater | GreaterOrEqual => (Some(number), Type::Bool),
            And | Or => (Some(Type::Bool), Type::Bool),
            Equal | NotEqual
                if matches!(left.kind, ExprKind::Null) || matches!(right.kind, ExprKind::Null) =>
            {
                self.note_null_test(&left);
                self.note_null_test(&right);
                (None, Type::Bool)
            }
            Equal | NotEqual => (
                Some(unify(&left.ty.resolved(), &right.ty.resolved())),
                Type::Bool,
            ),
        };
        let location = left.location.clone();
        let [left, right] = [left, right].map(|side| {
            let Some(wanted) = &operand else {
                return Box::new(side);
            };
            let side = self.convert(side, wanted);
            Box::new(if side.ty.resolved() == *wanted {
                side
            } else {
                side.converted(wanted.clone())
            })
        });
        let ty = result.output_if(left.ty.contains_output() || right.ty.contains_output());
        Expr::new(ExprKind::Binary(op, left, right), ty, &location)
    }

    pub(super) fn conditional(
        &mut self,
        condition: Expr,
        yes: Expr,
        no: Expr,
        location: &Location,
    ) -> Expr {
        let ty = match (yes.ty.inner(), no.ty.inner()) {
            // HCL makes text of a scalar when the other branch is text.
            (Type::String, Type::Bool | Type::Int | Type::Number)
            | (Type::Bool | Type::Int | Type::Number, Type::String) => {
                let optional = yes.ty.is_optional() || no.ty.is_optional();
                Type::String
                    .optional_if(optional)
                    .output_if(yes.ty.is_output() || no.ty.is_output())
            }
            _ => unify(&yes.ty, &no.ty),
        };
        let ty = ty.output_if(condition.ty.is_output());
        let [yes, no] = [yes, no].map(|branch| Box::new(self.fit(branch, &ty)));
        Expr::new(
            ExprKind::Conditional(Box::new(condition), yes, no),
            ty,
            location,
        )
    }
}

/// The type to do arithmetic on these in.
pub(super) fn numeric<'e>(operands: impl IntoIterator<Item = &'e Expr>) -> Type {
    let is_int = |it: &Expr| unify(it.ty.inner(), &Type::Int) == Type::Int;
    if operands.into_iter().all(is_int) {
        Type::Int
    } else {
        Type::Number
    }
}
