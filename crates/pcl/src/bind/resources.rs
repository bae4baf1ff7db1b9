//! Resources, components and their ranges.

use super::Binder;
use super::config_type::gives_null_item;
use super::declare::Declaration;
use super::inputs::{Given, Parameter, Signature};
use super::nodes::LOGICAL_NAME;
use crate::packages::Token;
use crate::source::join;
use crate::syntax::{Attribute, Block};
use crate::*;

/// Whether an attribute of a resource or a component is one of its inputs.
pub(super) fn is_input(block: &Block, name: &str) -> bool {
    match (block.kind.as_str(), name) {
        (_, LOGICAL_NAME) | ("read", "id") => false,
        ("component", "token") => block.labels.len() > 1,
        _ => true,
    }
}

fn inputs_of(block: &Block) -> impl Iterator<Item = &Attribute> {
    block.attributes().filter(|it| is_input(block, &it.name))
}

impl Binder<'_> {
    pub(super) fn resource(&mut self, block: &Block) -> (NodeKind, Type) {
        let is_read = block.kind == "read";
        let (token, schema) = self.resource_type(block, is_read);
        let range = self.range(block);
        let read_id = is_read.then(|| {
            let id = self.required(block, "id");
            self.convert(id, &Type::String)
        });
        let signature = schema.as_ref().map(|schema| {
            let properties = match is_read {
                true => schema.get().state_inputs.as_deref().unwrap_or_default(),
                false => &schema.get().inputs,
            };
            self.signature(&schema.package, &schema.token, properties)
        });
        let given = inputs_of(block).map(|it| self.given(it)).collect();
        let inputs = self.inputs(given, signature.as_ref(), &block.location);
        let options = self.options(block, schema.as_ref());
        self.scope.range = None;
        let ty = ranged(Type::Resource(schema.clone()), range.as_ref());
        let resource = Resource {
            token,
            schema,
            read_id,
            inputs,
            range,
            options,
        };
        (NodeKind::Resource(Box::new(resource)), ty)
    }

    fn resource_type(&mut self, block: &Block, is_read: bool) -> (String, Option<ResourceRef>) {
        let (written, location) = &block.labels[1];
        let Some(token) = self.token(written, location) else {
            return (written.clone(), None);
        };
        match self.packages.resource(&token) {
            Ok(schema) => {
                self.uses(&schema.package);
                if is_read && (token.is_provider || schema.get().is_component) {
                    self.error(
                        location,
                        format!("`{written}` cannot be read: it is a provider or a component"),
                    );
                }
                (schema.token.to_string(), Some(schema))
            }
            Err(why) => {
                self.type_error(location, why);
                (token.full(), None)
            }
        }
    }

    pub(super) fn token<'t>(&mut self, written: &'t str, location: &Location) -> Option<Token<'t>> {
        let token = Token::parse(written);
        if token.is_none() {
            self.error(
                location,
                format!("`{written}` is not a token: write `package:module:name`"),
            );
        }
        token
    }

    pub(super) fn component(&mut self, block: &Block, deferred: &[&str]) -> (NodeKind, Type) {
        let path = block
            .labels
            .get(1)
            .map(|(source, _)| join(&self.scope.folder, source));
        let program = self
            .components
            .iter()
            .find(|it| Some(&it.path) == path.as_ref())
            .cloned();
        let token = path
            .is_none()
            .then(|| self.literal_text(block, "token"))
            .flatten();
        if path.is_none() && token.is_none() {
            self.error(
                &block.location,
                "a component needs a folder, or else a `token`",
            );
        }
        let range = self.range(block);
        let given =
            inputs_of(block).map(
                |attribute| match deferred.contains(&attribute.name.as_str()) {
                    // A placeholder, until the component that it refers to has a type.
                    true => Given::new(
                        attribute,
                        Expr::new(ExprKind::Null, Type::Dynamic.output(), &attribute.location),
                    ),
                    false => self.given(attribute),
                },
            );
        let given: Vec<_> = given.collect();
        let signature = program.as_deref().map(signature);
        if let Some(Signature { owner, parameters }) = &signature {
            for Given { name, value, .. } in &given {
                let input = (owner.clone(), name.clone());
                if (parameters.get(name)).is_some_and(|it| gives_null_item(value, &it.ty)) {
                    self.facts.null_inputs.insert(input);
                }
            }
        }
        let inputs = self.inputs(given, signature.as_ref(), &block.location);
        for input in inputs.iter().filter(|it| it.value.ty.contains_output()) {
            let input = path.clone().map(|path| (path, input.name.clone()));
            self.facts.output_inputs.extend(input);
        }
        let options = self.options(block, None);
        self.scope.range = None;
        let single = (program.clone()).map_or(Type::Resource(None), Type::Component);
        let ty = ranged(single, range.as_ref());
        let component = Component {
            program,
            token,
            inputs,
            range,
            options,
        };
        (NodeKind::Component(Box::new(component)), ty)
    }

    /// Binds the inputs that a component's node has placeholders for.
    pub(super) fn deferred_inputs(
        &mut self,
        id: NodeId,
        declaration: &Declaration,
        names: &[&str],
    ) {
        let (NodeKind::Component(component), Some(block)) =
            (&self.scope.nodes[id.0].kind, declaration.block())
        else {
            return;
        };
        self.scope.range = component.range.as_ref().and_then(range_variables);
        let mut inputs = component.inputs.clone();
        for input in inputs
            .iter_mut()
            .filter(|it| names.contains(&it.name.as_str()))
        {
            let Some(written) = block.attribute(&input.name) else {
                continue;
            };
            input.value = self.expr_as(written, input.declared.as_ref().unwrap_or(&Type::Dynamic));
            input.value.walk(&mut |expr| {
                if let ExprKind::Node(target) = expr.kind
                    && target > id
                {
                    input.deferred_until = input.deferred_until.max(Some(target));
                }
            });
        }
        self.scope.range = None;
        if let NodeKind::Component(component) = &mut self.scope.nodes[id.0].kind {
            component.inputs = inputs;
        }
    }

    /// Binds the `range` option, and brings its variable into scope.
    fn range(&mut self, block: &Block) -> Option<Range> {
        let value = self.expr(block.option("range")?);
        let value = self.none_for_null(value);
        let (kind, value) = match value.ty.inner() {
            Type::Bool => (RangeKind::Condition, value),
            Type::Int | Type::Number => (RangeKind::Count, self.convert(value, &Type::Int)),
            _ => {
                let value =
                    self.collection(value, "`range` needs a bool, a number, a list or a map");
                let kind = match value.ty.inner() {
                    Type::List(_) => RangeKind::List,
                    Type::Map(_) => RangeKind::Map,
                    _ => RangeKind::Dynamic,
                };
                (kind, value)
            }
        };
        self.limit_range(std::slice::from_ref(&value));
        let range = Range { kind, value };
        self.scope.range = range_variables(&range);
        Some(range)
    }

    /// An optional value, with `false`, zero or an empty collection in place of null.
    pub(super) fn none_for_null(&mut self, value: Expr) -> Expr {
        let none = match value.ty.inner() {
            _ if !value.ty.is_optional() => return value,
            Type::Bool => ExprKind::Bool(false),
            Type::Int => ExprKind::Int(0),
            Type::Number => ExprKind::Number(0.0),
            Type::List(_) => ExprKind::List(Vec::new()),
            Type::Map(_) => ExprKind::Object(Vec::new()),
            _ => return value,
        };
        let (location, ty) = (value.location.clone(), value.ty.inner().resolved());
        let copy = self.copy(&value);
        let is_null = self.binary(BinaryOp::Equal, copy, Expr::null(&location));
        let (none, some) = (
            Expr::new(none, ty.clone(), &location),
            self.convert(value, &ty),
        );
        self.conditional(is_null, none, some, &location)
    }
}

fn signature(program: &ComponentProgram) -> Signature {
    let parameters = program.nodes.iter().filter_map(|node| {
        let NodeKind::Config(config) = &node.kind else {
            return None;
        };
        let required = config.required;
        let ty = node.ty.resolved().optional_if(!required);
        Some((node.logical_name.clone(), Parameter { ty, required }))
    });
    Signature {
        owner: program.path.clone(),
        parameters: parameters.collect(),
    }
}

fn range_variables(range: &Range) -> Option<(Type, Type)> {
    match range.kind {
        RangeKind::Condition => None,
        RangeKind::Count => Some((Type::Int, Type::Int)),
        _ => Some(super::access::key_and_item(&range.value.ty)),
    }
}

fn ranged(single: Type, range: Option<&Range>) -> Type {
    let Some(range) = range else { return single };
    let ty = match range.kind {
        RangeKind::Condition => single.optional(),
        RangeKind::Map => single.map(),
        RangeKind::Count | RangeKind::List | RangeKind::Dynamic => single.list(),
    };
    ty.output_if(range.value.ty.is_output())
}
