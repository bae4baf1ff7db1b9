//! Binds resources, functions and methods.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Binder, non_empty};
use crate::error::Place;
use crate::spec::{self, AliasSpec, FunctionSpec, ObjectSpec, ResourceSpec};
use crate::{Function, Property, Resource, Returns};

impl Binder {
    pub(super) fn resource(
        &mut self,
        place: &Place,
        token: &str,
        spec: ResourceSpec,
        functions: &mut BTreeMap<String, Function>,
    ) -> Resource {
        let methods = spec.methods.unwrap_or_default();
        for (name, function) in &methods {
            if let Err(message) = make_method(token, function, functions) {
                self.error(&place.at("methods").at(name), message);
            }
        }
        let aliases = spec.aliases.into_iter().flatten();
        let aliases = aliases.filter_map(|alias| match alias {
            AliasSpec::Token(token) => non_empty(Some(token)),
            AliasSpec::Object { r#type } => non_empty(r#type),
        });
        let mut resource = Resource {
            token: token.into(),
            description: spec.description.unwrap_or_default(),
            deprecation: non_empty(spec.deprecation_message),
            inputs: self.properties(
                place,
                ("inputProperties", spec.input_properties),
                ("requiredInputs", spec.required_inputs),
            ),
            outputs: self.properties(
                place,
                ("properties", spec.properties),
                ("required", spec.required),
            ),
            state_inputs: (spec.state_inputs)
                .map(|spec| self.object_properties(&place.at("stateInputs"), spec)),
            aliases: aliases.collect(),
            methods,
            replace_on_changes: Vec::new(),
            is_component: spec.is_component.unwrap_or_default(),
            is_provider: token.starts_with("pulumi:providers:"),
            is_overlay: spec.is_overlay.unwrap_or_default(),
        };
        super::properties::mark_computed(&mut resource.outputs, spec.language);
        resource
    }

    fn object_properties(&mut self, place: &Place, spec: ObjectSpec) -> Vec<Property> {
        self.object(place, "", spec).properties
    }

    pub(super) fn function(&mut self, place: &Place, token: &str, spec: FunctionSpec) -> Function {
        let mut inputs =
            self.object_properties(&place.at("inputs"), spec.inputs.unwrap_or_default());
        let order = spec.multi_argument_inputs.unwrap_or_default();
        if !order.is_empty() {
            self.order_inputs(&place.at("multiArgumentInputs"), &mut inputs, &order);
        }
        let (key, result) = match (spec.outputs, spec.return_type) {
            (Some(outputs), _) if !outputs.is_empty() => ("outputs", outputs),
            (_, other) => ("returnType", other.unwrap_or_default()),
        };
        Function {
            token: token.into(),
            description: spec.description.unwrap_or_default(),
            deprecation: non_empty(spec.deprecation_message),
            inputs,
            positional: !order.is_empty(),
            returns: (self.returns(&place.at(key), token, result)).unwrap_or(Returns::Nothing),
            method_of: None,
            is_overlay: spec.is_overlay.unwrap_or_default(),
        }
    }

    fn order_inputs(&mut self, place: &Place, inputs: &mut [Property], order: &[String]) {
        let mut positions = HashMap::new();
        for (position, name) in order.iter().enumerate() {
            if inputs.binary_search_by(|i| i.name.cmp(name)).is_err() {
                self.error(place, format!("`{name}` is not an input"));
            } else if positions.insert(name, position).is_some() {
                self.error(place, format!("`{name}` is listed twice"));
            }
        }
        for input in inputs.iter() {
            if input.name != SELF && !positions.contains_key(&input.name) {
                self.error(place, format!("the input `{}` is not listed", input.name));
            }
        }
        inputs.sort_by_key(|input| positions.get(&input.name).copied());
    }

    fn returns(&mut self, place: &Place, token: &str, spec: Map<String, Value>) -> Option<Returns> {
        let has = |key| spec.get(key).is_some_and(|value| !value.is_null());
        if has("properties") {
            let spec = self.reparse(place, spec)?;
            Some(Returns::Object(self.object(place, token, spec)))
        } else if has("type") || has("$ref") || has("oneOf") {
            let spec = self.reparse(place, spec)?;
            Some(Returns::Value(self.ty(place, &spec, 0)))
        } else {
            None
        }
    }

    fn reparse<'a, T: Deserialize<'a>>(
        &mut self,
        place: &Place,
        spec: Map<String, Value>,
    ) -> Option<T> {
        let parsed = spec::reparse(Value::Object(spec)).map_err(|(keys, message)| {
            let mut error = place.diagnostic(message);
            error.place.push_str(&keys);
            self.errors.push(error);
        });
        parsed.ok()
    }
}

const SELF: &str = "__self__";

/// Makes a function a method of `resource`.
fn make_method(
    resource: &str,
    token: &str,
    functions: &mut BTreeMap<String, Function>,
) -> Result<(), String> {
    let function = functions
        .get_mut(token)
        .ok_or_else(|| format!("`{token}` is not in `functions`"))?;
    if let Some(owner) = &function.method_of {
        return Err(format!("`{token}` is already a method of `{owner}`"));
    }
    let receiver = (function.inputs.iter().position(|input| input.name == SELF))
        .ok_or_else(|| format!("`{token}` needs an input named `{SELF}` to be a method"))?;
    function.inputs.remove(receiver);
    function.method_of = Some(resource.into());
    Ok(())
}
