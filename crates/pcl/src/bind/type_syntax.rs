//! Types as a label spells them: `list(object({name = string}))`.

use std::sync::Arc;

use super::Binder;
use crate::Type;
use crate::syntax::{self, Block, Expr, Item, Kind};

impl Binder<'_> {
    /// The type in a block's second label, if it has one.
    pub(super) fn labelled_type(&mut self, block: &Block) -> Option<Type> {
        let (text, location) = block.labels.get(1)?;
        let parsed = syntax::parse("", &format!("type = ({text})")).ok();
        let ty = parsed.and_then(|body| match &body[..] {
            [Item::Attribute(only)] => read(&only.value),
            _ => None,
        });
        if ty.is_none() {
            self.type_error(location, format!(
                "`{text}` is not a type; there are string, number, int, bool, any, list(T), set(T), \
                 map(T), optional(T), tuple([T]) and object({{name = T}})"
            ));
        }
        ty
    }
}

fn read(expr: &Expr) -> Option<Type> {
    let tuple = |items: &[Expr]| {
        let items: Vec<_> = items.iter().map(read).collect::<Option<_>>()?;
        Some(super::unify::unify_all(&items).list())
    };
    match &expr.kind {
        Kind::Name(name) => match name.as_str() {
            "string" => Some(Type::String),
            "number" => Some(Type::Number),
            "int" => Some(Type::Int),
            "bool" => Some(Type::Bool),
            "any" => Some(Type::Dynamic),
            _ => None,
        },
        Kind::Call(name, arguments) => match (name.as_str(), &arguments[..]) {
            ("list" | "set", [item]) => read(item).map(Type::list),
            ("map", [item]) => read(item).map(Type::map),
            ("optional", [value]) => read(value).map(Type::optional),
            ("tuple", [only]) if let Kind::List(items) = &only.kind => tuple(items),
            ("tuple", items) => tuple(items),
            ("object", [only]) if let Kind::Object(entries) = &only.kind => {
                let fields = entries
                    .iter()
                    .map(|it| Some((it.key.as_str()?.to_owned(), read(&it.value)?)));
                Some(Type::Record(Arc::new(fields.collect::<Option<_>>()?)))
            }
            _ => None,
        },
        _ => None,
    }
}
