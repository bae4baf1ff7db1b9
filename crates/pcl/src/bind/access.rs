//! Reading from values: properties, indexes, splats and `for`.

use super::unify::item_type;
use super::{Binder, suggestion};
use crate::syntax;
use crate::*;

/// The name that a splat's variable has in scope, which no program can write.
pub(super) const SPLAT_ITEM: &str = "*";

/// The types of the keys and the items of what [`Binder::collection`] gives.
pub(super) fn key_and_item(collection: &Type) -> (Type, Type) {
    let item = |item: &Type| {
        if *item == Type::Null {
            Type::Dynamic
        } else {
            item.clone()
        }
    };
    match collection.inner() {
        Type::List(it) => (Type::Int, item(it)),
        Type::Map(it) => (Type::String, item(it)),
        _ => (Type::Dynamic, Type::Dynamic),
    }
}

impl For {
    pub(super) fn result_type(&self) -> Type {
        let item = item_type([&self.value.ty]);
        let ty = match (&self.key, self.group) {
            (None, _) => item.list(),
            (Some(_), false) => item.map(),
            (Some(_), true) => item.list().map(),
        };
        let mut deciding = [&self.collection]
            .into_iter()
            .chain(&self.key)
            .chain(&self.condition);
        ty.output_if(deciding.any(|it| it.ty.is_output()))
    }
}

/// The type of a part of a value: an optional or an output if the value is.
fn part_of(whole: &Type, part: Type) -> Type {
    part.optional_if(whole.is_optional())
        .output_if(whole.is_output())
}

impl Binder<'_> {
    /// Reads a property, whose name is written `at` some place.
    pub(super) fn property(&mut self, operand: Expr, name: &str, at: &Location) -> Expr {
        // This is how `range.value` and `args.name` become expressions of their own.
        if let Some(entries) = operand.fixed_entries()
            && let Some(entry) = entries.iter().find(|it| it.key.as_str() == Some(name))
            && matches!(
                entry.value.kind,
                ExprKind::RangeKey | ExprKind::RangeValue | ExprKind::HookArgument(_)
            )
        {
            return entry.value.clone();
        }
        let found = match operand.ty.inner() {
            Type::Dynamic => Some(Type::Dynamic),
            Type::Map(_) => return self.index(operand, Expr::string(name, at)),
            Type::Union(_) => return self.property(operand.converted(Type::Dynamic), name, at),
            ty => self.property_type(ty, name),
        };
        let location = operand.location.clone();
        let Some(ty) = found else {
            let owner = operand.ty.inner();
            let hint = match owner {
                Type::List(_) => format!("; write `[*].{name}` to read it from each item"),
                _ => suggestion(name, property_names(owner)),
            };
            let message = format!("{} has no property `{name}`{hint}", owner.quoted());
            if !self.scope.in_try {
                self.type_error(at, &message);
            }
            // A provider may well give more than its schema says.
            return match owner {
                Type::Object(_) => self.property(operand.converted(Type::Dynamic), name, at),
                Type::Resource(_) => Expr::new(
                    ExprKind::Property(Box::new(operand), name.to_owned()),
                    Type::Dynamic.output(),
                    &location,
                ),
                _ => Expr::new(ExprKind::Invalid(message), Type::Dynamic, &location),
            };
        };
        let ty = part_of(&operand.ty, ty);
        Expr::new(
            ExprKind::Property(Box::new(operand), name.to_owned()),
            ty,
            &location,
        )
    }

    fn property_type(&self, owner: &Type, name: &str) -> Option<Type> {
        let identity = matches!(name, "id" | "urn").then_some(Type::String);
        match owner {
            Type::Record(fields) => fields.get(name).cloned(),
            Type::Object(it) => it
                .get()
                .property(name)
                .map(|property| self.read_type(&it.package, property)),
            Type::Resource(None) => Some(identity.unwrap_or(Type::Dynamic).output()),
            Type::Resource(Some(it)) => {
                let property = it
                    .get()
                    .outputs
                    .iter()
                    .find(|property| property.name == name);
                let declared = property.map(|property| self.read_type(&it.package, property));
                // A custom resource's id and URN come from the engine, whatever its schema lists.
                match it.get().is_component && name == "id" {
                    true => declared.or(identity),
                    false => identity.or(declared),
                }
                .map(Type::output)
            }
            Type::Component(it) => {
                let declared = it.output(name).map(|node| node.ty.clone());
                declared
                    .or(identity.filter(|_| name == "urn"))
                    .map(Type::output)
            }
            _ => None,
        }
    }

    pub(super) fn index(&mut self, operand: Expr, index: Expr) -> Expr {
        let has_properties = matches!(
            operand.ty.inner(),
            Type::Record(_) | Type::Object(_) | Type::Resource(_) | Type::Component(_)
        );
        if let (true, Some(name)) = (has_properties, index.as_str()) {
            return self.property(operand, name, &index.location);
        }
        let operand =
            self.optional_collection(operand, "only a list, a map or an object can be indexed");
        let (key, item) = key_and_item(&operand.ty);
        let key = match (key, index.ty.inner()) {
            (Type::Dynamic, Type::Int | Type::Number) => Type::Int,
            (Type::Dynamic, Type::String) => Type::String,
            (key, _) => key,
        };
        let index = self.convert(index, &key);
        let (ty, location) = (
            part_of(&operand.ty, item).output_if(index.ty.is_output()),
            operand.location.clone(),
        );
        Expr::new(
            ExprKind::Index(Box::new(operand), Box::new(index)),
            ty,
            &location,
        )
    }

    /// A value as a list, a map or a dynamic value. If it can be none, `needs` starts the error.
    pub(super) fn collection(&mut self, value: Expr, needs: &str) -> Expr {
        let value = self.optional_collection(value, needs);
        match value.ty.is_optional() {
            true => {
                let wanted = value.ty.inner().resolved();
                self.convert(value, &wanted)
            }
            false => value,
        }
    }

    fn optional_collection(&mut self, value: Expr, needs: &str) -> Expr {
        let wanted = match value.ty.inner() {
            Type::List(_) | Type::Map(_) | Type::Dynamic => return value,
            Type::Record(fields) if fields.is_empty() => Type::Dynamic.map(),
            Type::Record(fields) => item_type(fields.values()).resolved().map(),
            Type::Object(_) => Type::Dynamic.map(),
            Type::Union(_) => Type::Dynamic,
            other => {
                self.type_error(
                    &value.location,
                    format!("{needs}, but this is {}", other.quoted()),
                );
                Type::Dynamic
            }
        };
        let wanted = wanted.optional_if(value.ty.is_optional());
        self.convert(value, &wanted)
    }

    pub(super) fn splat(&mut self, source: &syntax::Expr, each: &syntax::Expr) -> Expr {
        let location = &source.location;
        let source = self.expr(source);
        let collection = match source.ty.inner() {
            Type::List(_) => self.none_for_null(source),
            Type::Dynamic | Type::Union(_) => self.convert(source, &Type::Dynamic.list()),
            _ => self.list_of_one(source),
        };
        let value_variable = self.variable("item", key_and_item(&collection.ty).1);
        let value = self.with_variable(SPLAT_ITEM, &value_variable, |binder| binder.expr(each));
        let each = For {
            key_variable: None,
            value_variable,
            collection,
            key: None,
            value,
            condition: None,
            group: false,
        };
        let ty = each.result_type();
        Expr::new(ExprKind::For(Box::new(each)), ty, location)
    }

    /// What a splat makes of a single value: a list of it, which is empty if it is null.
    fn list_of_one(&mut self, value: Expr) -> Expr {
        let location = value.location.clone();
        if !value.ty.is_optional() {
            let items = if value.ty == Type::Null {
                Vec::new()
            } else {
                vec![value]
            };
            return self.list(items, &location);
        }
        let copy = self.copy(&value);
        let is_null = self.binary(BinaryOp::Equal, copy, Expr::null(&location));
        let inner = value.ty.inner().resolved();
        let (none, one) = (
            self.list(Vec::new(), &location),
            self.list(vec![value.converted(inner)], &location),
        );
        self.conditional(is_null, none, one, &location)
    }

    pub(super) fn for_each(&mut self, written: &syntax::For, location: &Location) -> Expr {
        let collection = self.expr(&written.collection);
        let collection = self.collection(collection, "`for` needs a list, a map or an object");
        let (key, item) = key_and_item(&collection.ty);
        let key_variable = written
            .key_name
            .as_ref()
            .map(|name| self.variable(name, key));
        let value_variable = self.variable(&written.value_name, item);
        let outer = self.scope.variables.len();
        let variables = key_variable.iter().chain([&value_variable]);
        self.scope
            .variables
            .extend(variables.map(|it| (it.name.clone(), it.clone())));
        let condition = written
            .condition
            .as_ref()
            .map(|it| self.expr_as(it, &Type::Bool));
        let key = written
            .key
            .as_ref()
            .map(|it| self.expr_as(it, &Type::String));
        let value = self.expr(&written.value);
        self.scope.variables.truncate(outer);
        let item = item_type([&value.ty]);
        let value = self.fit(value, &item);
        let each = For {
            key_variable,
            value_variable,
            collection,
            key,
            value,
            condition,
            group: written.group,
        };
        let ty = each.result_type();
        Expr::new(ExprKind::For(Box::new(each)), ty, location)
    }
}

pub(super) fn property_names(owner: &Type) -> Vec<&str> {
    match owner {
        Type::Record(fields) => fields.keys().map(String::as_str).collect(),
        Type::Object(it) => it
            .get()
            .properties
            .iter()
            .map(|it| it.name.as_str())
            .collect(),
        Type::Resource(Some(it)) => it.get().outputs.iter().map(|it| it.name.as_str()).collect(),
        Type::Component(it) => {
            let outputs = it
                .nodes
                .iter()
                .filter(|node| matches!(node.kind, NodeKind::Output(_)));
            outputs.map(|node| node.logical_name.as_str()).collect()
        }
        _ => Vec::new(),
    }
}
