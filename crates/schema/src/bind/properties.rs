//! Binds properties, objects, enums and the constants in them.

use pulumi_value::MAX_INTEGER;
use serde_json::Value;

use super::references::primitive;
use super::{Binder, check_length, non_empty};
use crate::error::Place;
use crate::spec::{ObjectSpec, Properties, PropertySpec, Required};
use crate::{Constant, EnumType, EnumValue, ObjectType, Property, Type};

/// Marks the properties that the section `language` says are always there when they are read.
pub(super) fn mark_computed(properties: &mut [Property], language: Option<Value>) {
    let language = language.unwrap_or_default();
    let present = language["nodejs"]["requiredOutputs"].as_array();
    for name in present.into_iter().flatten().filter_map(Value::as_str) {
        if let Ok(index) = properties.binary_search_by(|p| p.name.as_str().cmp(name)) {
            properties[index].computed = !properties[index].required;
        }
    }
}

impl Binder {
    pub(super) fn object(&mut self, place: &Place, token: &str, spec: ObjectSpec) -> ObjectType {
        let mut properties = self.properties(
            place,
            ("properties", spec.properties),
            ("required", spec.required),
        );
        mark_computed(&mut properties, spec.language);
        ObjectType {
            token: token.into(),
            description: spec.description.unwrap_or_default(),
            properties,
            is_overlay: spec.is_overlay.unwrap_or_default(),
        }
    }

    pub(super) fn enumeration(&mut self, place: &Place, token: &str, spec: ObjectSpec) -> EnumType {
        let element = spec.kind.as_deref().and_then(primitive).unwrap_or_else(|| {
            let message =
                "a named type is an object, or an enum of string, integer, number or boolean";
            self.error(&place.at("type"), message);
            Type::Any
        });
        let mut values = Vec::new();
        for (index, spec) in spec.values.into_iter().flatten().enumerate() {
            let key = format!("enum/{index}/value");
            let value = self.constant(&place.at(&key), &spec.value.unwrap_or_default(), &element);
            values.extend(value.map(|value| EnumValue {
                name: non_empty(spec.name),
                value,
                description: spec.description.unwrap_or_default(),
                deprecation: non_empty(spec.deprecation_message),
            }));
        }
        EnumType {
            token: token.into(),
            description: spec.description.unwrap_or_default(),
            element,
            values,
            is_overlay: spec.is_overlay.unwrap_or_default(),
        }
    }

    /// Binds a map of properties and its list of required names, each given with its key.
    pub(super) fn properties(
        &mut self,
        owner: &Place,
        (key, specs): (&str, Properties),
        (required_key, required): (&str, Required),
    ) -> Vec<Property> {
        let place = owner.at(key);
        let mut properties: Vec<Property> = (specs.unwrap_or_default().0.into_iter())
            .map(|(name, spec)| self.property(&place, name, spec))
            .collect();
        for name in required.iter().flatten().map(|name| &**name) {
            match properties.binary_search_by(|property| property.name.as_str().cmp(name)) {
                Ok(index) => properties[index].required = true,
                Err(_) => self.error(
                    &owner.at(required_key),
                    format!("`{name}` is required, but it is not in `{key}`"),
                ),
            }
        }
        properties
    }

    fn property(&mut self, owner: &Place, name: String, spec: PropertySpec) -> Property {
        let place = &owner.at(&name);
        if let Err(message) = check_length(&name) {
            self.error(place, message);
        }
        let ty = self.ty(place, &spec, 0);
        let mut constant =
            |key, value: &Option<Box<Value>>| self.constant(&place.at(key), value.as_deref()?, &ty);
        Property {
            constant: constant("const", &spec.constant),
            default: constant("default", &spec.default),
            name,
            ty,
            required: false,
            computed: false,
            omittable: false,
            plain: spec.plain.unwrap_or_default(),
            description: spec.description.unwrap_or_default(),
            deprecation: non_empty(spec.deprecation_message),
            environment: (spec.default_info.and_then(|info| info.environment)).unwrap_or_default(),
            secret: spec.secret.unwrap_or_default(),
            replace_on_changes: spec.replace_on_changes.unwrap_or_default(),
            will_replace_on_changes: spec.will_replace_on_changes.unwrap_or_default(),
        }
    }

    fn constant(&mut self, place: &Place, value: &Value, ty: &Type) -> Option<Constant> {
        let constant = self.convert(value, ty);
        if constant.is_none() {
            let expected = match self.underlying(ty) {
                Type::Boolean => "a boolean",
                Type::Integer => "an integer between -2^53 and 2^53",
                Type::Number => "a number",
                Type::String => "a string",
                _ => "a boolean, number or string of the property's type",
            };
            self.error(place, format!("expected {expected}, found {value}"));
        }
        constant
    }

    fn underlying<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match ty {
            Type::Enum(token) => self.enums.get(token).map_or(ty, |e| &e.element),
            _ => ty,
        }
    }

    fn convert(&self, value: &Value, ty: &Type) -> Option<Constant> {
        // What another package's enum holds is not known here, so it is treated like `Any`.
        let ty = self.underlying(ty);
        let open = matches!(ty, Type::Any | Type::Json | Type::External(_));
        match (ty, value) {
            (Type::Union(union), _) => (union.default_type.iter().chain(&union.members))
                .find_map(|member| self.convert(value, member)),
            (_, Value::Bool(value)) if open || *ty == Type::Boolean => {
                Some(Constant::Boolean(*value))
            }
            (_, Value::String(value)) if open || *ty == Type::String => {
                Some(Constant::String(value.clone()))
            }
            (_, Value::Number(value)) if open || *ty == Type::Number => {
                value.as_f64().map(Constant::Number)
            }
            (Type::Integer, Value::Number(value)) => {
                let whole = value.as_f64().filter(|n| n.fract() == 0.0)?;
                let whole = value.as_i64().unwrap_or(whole as i64);
                (whole.unsigned_abs() <= MAX_INTEGER.unsigned_abs())
                    .then_some(Constant::Integer(whole))
            }
            _ => None,
        }
    }
}
