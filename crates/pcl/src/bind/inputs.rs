//! Matches named values with the inputs of a resource, a component, a function or an object.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pulumi_schema::{Package, Property};

use super::{Binder, suggestion};
use crate::syntax::Attribute;
use crate::*;

pub(super) struct Signature {
    /// What the inputs belong to, for messages.
    pub owner: String,
    pub parameters: BTreeMap<String, Parameter>,
}

pub(super) struct Parameter {
    pub ty: Type,
    /// Whether it must be given, which one with a default need not be.
    pub required: bool,
}

pub(super) struct Given {
    pub name: String,
    /// Where the name is.
    pub location: Location,
    pub value: Expr,
    pub comments: Vec<String>,
}

impl Given {
    pub fn new(attribute: &Attribute, value: Expr) -> Given {
        Given {
            name: attribute.name.clone(),
            location: attribute.location.clone(),
            value,
            comments: attribute.comments.clone(),
        }
    }

    /// A value that is not written beside its name.
    pub fn named(name: &str, value: Expr) -> Given {
        Given {
            name: name.to_owned(),
            location: value.location.clone(),
            value,
            comments: Vec::new(),
        }
    }

    /// An entry whose key is a literal.
    pub fn from_entry(entry: Entry) -> Given {
        Given {
            name: entry.key.as_str().unwrap_or_default().to_owned(),
            location: entry.key.location,
            value: entry.value,
            comments: entry.comments,
        }
    }
}

impl Binder<'_> {
    pub(super) fn given(&mut self, attribute: &Attribute) -> Given {
        Given::new(attribute, self.expr(&attribute.value))
    }

    pub(super) fn signature(
        &self,
        package: &Arc<Package>,
        owner: &str,
        properties: &[Property],
    ) -> Signature {
        let parameters = properties.iter().map(|property| {
            let required = must_be_given(property);
            let ty = self
                .schema_type(package, &property.ty)
                .optional_if(!required);
            (property.name.clone(), Parameter { ty, required })
        });
        Signature {
            owner: owner.to_owned(),
            parameters: parameters.collect(),
        }
    }

    /// Converts each value to the type of its input. Without a signature, anything goes.
    pub(super) fn inputs(
        &mut self,
        given: Vec<Given>,
        signature: Option<&Signature>,
        location: &Location,
    ) -> Vec<Input> {
        if let Some(signature) = signature {
            self.check_names(&given, signature, location);
        }
        let inputs = given.into_iter().map(|given| {
            let declared =
                signature.and_then(|it| Some(it.parameters.get(&given.name)?.ty.clone()));
            let value = match declared.as_ref().is_some_and(Type::is_optional) {
                true => self.null_if_unset(given.value),
                false => given.value,
            };
            Input {
                name: given.name,
                value: self.convert(value, declared.as_ref().unwrap_or(&Type::Dynamic)),
                declared,
                deferred_until: None,
                comments: given.comments,
            }
        });
        inputs.collect()
    }

    /// Lets a field of an untyped config object be left out, where it feeds an optional input.
    /// Pulumi's YAML converter relies on that: for `properties: ${settings}` it reads every input.
    fn null_if_unset(&mut self, value: Expr) -> Expr {
        if let ExprKind::Property(object, _) = &value.kind
            && let (ExprKind::Node(id), Type::Dynamic) = (&object.kind, &object.ty)
            && matches!(self.scope.nodes[id.0].kind, NodeKind::Config(_))
        {
            let location = value.location.clone();
            return self.builtin(Builtin::Try, vec![value, Expr::null(&location)], &location);
        }
        value
    }

    fn check_names(&mut self, given: &[Given], signature: &Signature, location: &Location) {
        let Signature { owner, parameters } = signature;
        for Given { name, location, .. } in given {
            if !parameters.contains_key(name) {
                let hint = suggestion(name, parameters.keys().map(String::as_str));
                self.type_error(location, format!("`{owner}` has no input `{name}`{hint}"));
            }
        }
        let names: BTreeSet<&String> = given.iter().map(|it| &it.name).collect();
        for (name, _) in parameters
            .iter()
            .filter(|(name, it)| it.required && !names.contains(name))
        {
            self.type_error(
                location,
                format!("`{owner}` is missing its required input `{name}`"),
            );
        }
    }
}
