//! Pushes a wanted type into a literal, so that nothing is left to convert when the program runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use pulumi_schema::Constant;
use pulumi_value::MAX_INTEGER;

use super::Binder;
use super::inputs::Given;
use crate::*;

/// The value of a scalar literal.
pub(super) fn scalar(expr: &Expr) -> Option<Constant> {
    match (&expr.kind, &expr.ty) {
        (ExprKind::Bool(value), _) => Some(Constant::Boolean(*value)),
        (ExprKind::Int(value), _) => Some(Constant::Integer(*value)),
        (ExprKind::Number(value), _) => Some(Constant::Number(*value)),
        (ExprKind::String(value), _) => Some(Constant::String(value.clone())),
        (ExprKind::EnumValue(index), Type::Enum(it)) => {
            it.get().values.get(*index).map(|it| it.value.clone())
        }
        (ExprKind::Convert(operand), _) => scalar(operand),
        _ => None,
    }
}

fn cast(value: &Constant, to: &Type) -> Option<Constant> {
    let text = match value {
        Constant::Boolean(value) => value.to_string(),
        Constant::Integer(value) => value.to_string(),
        Constant::Number(value) => value.to_string(),
        Constant::String(value) => value.clone(),
    };
    let number = text.parse::<f64>().ok().filter(|it| it.is_finite());
    match to {
        Type::Bool => match (text.as_str(), value) {
            ("true", _) | ("1", Constant::String(_)) => Some(Constant::Boolean(true)),
            ("false", _) | ("0", Constant::String(_)) => Some(Constant::Boolean(false)),
            _ => None,
        },
        Type::Int => number
            .filter(|it| it.fract() == 0.0 && it.abs() <= MAX_INTEGER as f64)
            .map(|it| Constant::Integer(it as i64)),
        Type::Number => number.map(Constant::Number),
        _ => Some(Constant::String(text)),
    }
}

/// Where an enum lists a literal's value.
pub(super) fn enum_index(expr: &Expr, of: &EnumRef) -> Option<usize> {
    let value = cast(&scalar(expr)?, &of.base())?.to_value();
    of.get()
        .values
        .iter()
        .position(|it| it.value.to_value() == value)
}

/// The type that values have in common once each has been converted to `wanted`.
fn common<'e>(values: impl IntoIterator<Item = &'e Expr>, wanted: &Type) -> Type {
    let types: Vec<&Type> = values.into_iter().map(|it| &it.ty).collect();
    match types[..] {
        [first, ..]
            if types.iter().all(|it| *it == first)
                && *first != Type::Null
                && !matches!(wanted, Type::Optional(_) | Type::Union(_)) =>
        {
            first.clone()
        }
        _ => wanted
            .clone()
            .output_if(types.iter().any(|it| it.contains_output())),
    }
}

impl Binder<'_> {
    /// The expression with the type pushed into it, or else the expression as it was.
    pub(super) fn rewrite(&mut self, expr: Expr, wanted: &Type) -> Result<Expr, Box<Expr>> {
        if let Some(value) = scalar(&expr) {
            return self.rewrite_scalar(expr, &value, wanted.inner());
        }
        let has_fixed_keys = expr.fixed_entries().is_some();
        let Expr { kind, ty, location } = expr;
        let (kind, ty) = match (kind, wanted.inner()) {
            (ExprKind::List(items), Type::List(item)) => {
                let item = allowing_null(item, &items);
                let items: Vec<_> = items
                    .into_iter()
                    .map(|it| self.convert(it, &item))
                    .collect();
                let ty = common(&items, &item).list();
                (ExprKind::List(items), ty)
            }
            (ExprKind::Object(entries), Type::Map(item)) => {
                let item = allowing_null(item, entries.iter().map(|it| &it.value));
                let entries = entries.into_iter().map(|it| Entry {
                    value: self.convert(it.value, &item),
                    ..it
                });
                let entries: Vec<_> = entries.collect();
                let lifted = entries.iter().any(|it| it.key.ty.is_output());
                let ty = common(entries.iter().map(|it| &it.value), &item)
                    .map()
                    .output_if(lifted);
                (ExprKind::Object(entries), ty)
            }
            (ExprKind::Object(entries), Type::Object(object)) if has_fixed_keys => (
                ExprKind::Object(self.arguments(entries, object, &location)),
                Type::Args(object.clone()),
            ),
            (ExprKind::Object(entries), Type::Record(fields)) if has_fixed_keys => {
                self.record(entries, fields, &location)
            }
            (ExprKind::Conditional(condition, yes, no), _) if is_shaped(&yes) || is_shaped(&no) => {
                let branches = [self.convert(*yes, wanted), self.convert(*no, wanted)];
                let may_be_null = branches
                    .iter()
                    .any(|it| it.ty.is_optional() || it.ty == Type::Null);
                let values = branches.iter().filter(|it| it.ty != Type::Null);
                let ty = common(values, wanted.inner())
                    .optional_if(may_be_null)
                    .output_if(condition.ty.is_output());
                let [yes, no] = branches.map(Box::new);
                (ExprKind::Conditional(condition, yes, no), ty)
            }
            (ExprKind::For(mut each), Type::List(item) | Type::Map(item))
                if !each.group && each.key.is_some() == matches!(wanted.inner(), Type::Map(_)) =>
            {
                each.value = self.convert(each.value, item);
                let ty = each.result_type();
                (ExprKind::For(each), ty)
            }
            (ExprKind::Builtin(Builtin::Secret, mut arguments), _)
                if arguments.len() == 1 && is_shaped(&arguments[0]) =>
            {
                let value = self.convert(arguments.remove(0), wanted);
                let ty = value.ty.clone().output();
                (ExprKind::Builtin(Builtin::Secret, vec![value]), ty)
            }
            (kind, _) => return Err(Box::new(Expr { kind, ty, location })),
        };
        Ok(Expr { kind, ty, location })
    }

    /// Whether this is a literal, or the name of one, that can never be converted to `wanted`.
    pub(super) fn is_wrong_literal(&self, expr: &Expr, wanted: &Type) -> bool {
        match expr.kind {
            ExprKind::Node(id) if let NodeKind::Local(value) = &self.scope.nodes[id.0].kind => {
                !self.scope.in_try && self.never_converts(value, wanted)
            }
            _ => self.never_converts(expr, wanted),
        }
    }

    fn never_converts(&self, literal: &Expr, wanted: &Type) -> bool {
        // A large literal whose name is used often must not take quadratic time.
        const MAX_CHECKED: usize = 1_000_000;
        let has_time = || self.checked.replace(self.checked.get() + 1) < MAX_CHECKED;
        let field = |entry: &Entry, of: &Type| match of {
            Type::Map(item) => Some(Type::clone(item)),
            Type::Record(fields) => fields.get(entry.key.as_str()?).cloned(),
            Type::Object(it) => (it.get().property(entry.key.as_str()?))
                .map(|property| self.schema_type(&it.package, &property.ty)),
            _ => None,
        };
        match (&literal.peeled().kind, wanted.inner()) {
            (_, Type::Dynamic) => false,
            (_, Type::Union(members)) => members.iter().all(|it| self.never_converts(literal, it)),
            (ExprKind::List(items), Type::List(item)) => {
                (items.iter().take_while(|_| has_time())).any(|it| self.never_converts(it, item))
            }
            (ExprKind::Object(entries), of) => (entries.iter().take_while(|_| has_time()))
                .any(|it| field(it, of).is_some_and(|ty| self.never_converts(&it.value, &ty))),
            (_, Type::Enum(it)) => self.never_converts(literal, &it.base()),
            (_, to @ (Type::Bool | Type::Int | Type::Number | Type::String)) => {
                scalar(literal).is_some_and(|value| cast(&value, to).is_none())
            }
            _ => scalar(literal).is_some(),
        }
    }

    fn rewrite_scalar(
        &mut self,
        expr: Expr,
        value: &Constant,
        wanted: &Type,
    ) -> Result<Expr, Box<Expr>> {
        let kind = match wanted {
            Type::Enum(it) => enum_index(&expr, it).map(ExprKind::EnumValue),
            Type::Bool | Type::Int | Type::Number | Type::String => {
                cast(value, wanted).map(|value| match value {
                    Constant::Boolean(value) => ExprKind::Bool(value),
                    Constant::Integer(value) => ExprKind::Int(value),
                    Constant::Number(value) => ExprKind::Number(value),
                    Constant::String(value) => ExprKind::String(value),
                })
            }
            _ => return Err(Box::new(expr)),
        };
        match kind {
            Some(kind) => Ok(Expr::new(kind, wanted.clone(), &expr.location)),
            None => {
                // The value is not shown, since it may be a secret.
                self.type_error(
                    &expr.location,
                    format!("this is not a value of {}", wanted.quoted()),
                );
                Err(Box::new(expr))
            }
        }
    }

    fn arguments(
        &mut self,
        entries: Vec<Entry>,
        object: &ObjectRef,
        location: &Location,
    ) -> Vec<Entry> {
        let signature = self.signature(&object.package, &object.token, &object.get().properties);
        let keys: Vec<_> = entries.iter().map(|it| it.key.clone()).collect();
        let inputs = self.inputs(
            entries.into_iter().map(Given::from_entry).collect(),
            Some(&signature),
            location,
        );
        let entry = |(key, input): (Expr, Input)| Entry {
            key,
            value: input.value,
            comments: input.comments,
        };
        keys.into_iter().zip(inputs).map(entry).collect()
    }

    /// A literal with exactly the fields of a record.
    fn record(
        &mut self,
        written: Vec<Entry>,
        fields: &BTreeMap<String, Type>,
        location: &Location,
    ) -> (ExprKind, Type) {
        let mut entries = Vec::new();
        let mut types = BTreeMap::new();
        for entry in written {
            let name = entry.key.as_str().unwrap_or_default().to_owned();
            let Some(wanted) = fields.get(&name) else {
                self.warn(
                    &entry.key.location,
                    format!("`{name}` is left out, since the object's type does not have it"),
                );
                continue;
            };
            let value = self.convert(entry.value, wanted);
            let ty = wanted.clone().output_if(value.ty.contains_output());
            entries.push(Entry {
                value: self.fit(value, &ty),
                ..entry
            });
            types.insert(name, ty);
        }
        for (name, ty) in fields {
            if !types.contains_key(name) {
                if !matches!(ty, Type::Optional(_) | Type::Dynamic | Type::Null) {
                    self.type_error(
                        location,
                        format!("this object is missing its field `{name}`"),
                    );
                }
                let null = if ty.is_optional() {
                    Expr::null(location)
                } else {
                    Expr::null(location).converted(ty.clone())
                };
                entries.push(Entry::named(name, null));
                types.insert(name.clone(), ty.clone());
            }
        }
        (ExprKind::Object(entries), Type::Record(Arc::new(types)))
    }
}

/// The type of a literal's items. Pulumi lets a list or a map of any type hold `null`.
fn allowing_null<'e>(item: &Type, values: impl IntoIterator<Item = &'e Expr>) -> Type {
    let is_null = |it: &Expr| match &it.kind {
        ExprKind::Convert(operand) => operand.ty == Type::Null,
        _ => it.ty == Type::Null,
    };
    item.clone().optional_if(values.into_iter().any(is_null))
}

/// Whether a type could be pushed into this.
fn is_shaped(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::List(_) | ExprKind::Object(_) | ExprKind::For(_) => true,
        ExprKind::Convert(operand) => is_shaped(operand),
        ExprKind::Conditional(_, yes, no) => is_shaped(yes) || is_shaped(no),
        _ => scalar(expr).is_some(),
    }
}
