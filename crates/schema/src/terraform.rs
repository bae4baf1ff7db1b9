//! Recovers what Pulumi's Terraform bridge loses when it writes the schema of a Terraform provider.

use std::collections::{BTreeMap, BTreeSet};

use crate::{ObjectType, Package, Property, Resource, Type, name_of};

/// The name of the plugin that serves any Terraform provider as a Pulumi package.
pub const TERRAFORM_BRIDGE: &str = "terraform-provider";

impl Package {
    /// Returns the input that stands for Terraform's `id` in a resource of a bridged provider.
    ///
    /// Terraform's older plugin SDK declares `id` as an optional input of every resource, and
    /// refuses a value for it. The bridge renames it, since `id` is Pulumi's own.
    pub fn terraform_id<'a>(&self, resource: &'a Resource) -> Option<&'a Property> {
        if !is_bridged(self) {
            return None;
        }
        let (package, name) = (self.name.replace(['-', '_'], ""), name_of(&resource.token));
        // The bridge takes the first of these that the resource does not have already.
        let candidates = [name, &format!("{package}{name}"), "resource", &package];
        let output = |prefix: &&str| {
            let name = format!("{prefix}Id");
            (resource.outputs.iter()).find(|output| output.name.eq_ignore_ascii_case(&name))
        };
        (candidates.iter().map_while(output))
            .filter_map(|output| computed_input(resource, output))
            .filter(|input| input.ty == Type::String && input.description.is_empty())
            .last()
    }
}

/// Lets a program leave out the fields that the bridge marks as required without knowing.
///
/// Terraform describes a nested block field by field, but an attribute that holds objects only by
/// its type, and the bridge marks all the fields of such an object as required. A block is never
/// computed, so a computed input whose fields are all required and undescribed is such an attribute.
pub(crate) fn relax_attribute_fields(package: &mut Package) {
    if !is_bridged(package) {
        return;
    }
    let of_resources = package.resources.values().flat_map(|resource| {
        (resource.outputs.iter()).filter_map(|output| computed_input(resource, output))
    });
    let fields = package.objects.values().flat_map(|it| &it.properties);
    let mut tokens = BTreeSet::new();
    for property in of_resources.chain(fields.filter(|field| field.computed)) {
        let objects = attribute_objects(&package.objects, &property.ty);
        tokens.extend(objects.into_iter().flatten().map(str::to_owned));
    }
    for token in tokens {
        let object = package.objects.get_mut(&token);
        for field in object.into_iter().flat_map(|it| &mut it.properties) {
            field.omittable = true;
        }
    }
}

fn is_bridged(package: &Package) -> bool {
    (package.parameterization.as_ref()).is_some_and(|it| it.base.name == TERRAFORM_BRIDGE)
}

/// Returns the input of the same name as an output, if the provider computes it when it is not set.
fn computed_input<'a>(resource: &'a Resource, output: &Property) -> Option<&'a Property> {
    let inputs = &resource.inputs;
    let found = inputs.binary_search_by(|input| input.name.cmp(&output.name));
    Some(&inputs[found.ok()?]).filter(|input| output.required && !input.required)
}

/// Returns the tokens of the objects in a type at any depth, unless the schema says more of one of
/// their fields than a type could.
fn attribute_objects<'a>(
    objects: &'a BTreeMap<String, ObjectType>,
    ty: &'a Type,
) -> Option<BTreeSet<&'a str>> {
    let (mut tokens, mut queue) = (BTreeSet::new(), vec![ty]);
    while let Some(ty) = queue.pop() {
        match ty {
            Type::Array(element) | Type::Map(element) => queue.push(element),
            Type::Object(token) if tokens.insert(token.as_str()) => {
                for field in &objects.get(token)?.properties {
                    let is_described = field.secret
                        || field.deprecation.is_some()
                        || !field.description.is_empty();
                    if is_described || !field.required {
                        return None;
                    }
                    queue.push(&field.ty);
                }
            }
            _ => {}
        }
    }
    Some(tokens)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn package(plugin: &str, resource: Value, types: Value) -> Package {
        let base = json!({"name": plugin, "version": "1.0.0"});
        let schema = json!({
            "name": "my-cloud",
            "version": "1.0.0",
            "parameterization": {"baseProvider": base, "parameter": "e30="},
            "resources": {"my-cloud:index:DnsZone": resource},
            "types": types,
        });
        Package::parse(schema.to_string().as_bytes()).unwrap()
    }

    fn list_of(name: &str) -> Value {
        json!({"type": "array", "items": {"$ref": format!("#/types/my-cloud:index:{name}")}})
    }

    /// An object whose only field is required.
    fn holding(field: Value) -> Value {
        json!({"type": "object", "properties": {"it": field}, "required": ["it"]})
    }

    #[test]
    fn only_the_undescribed_fields_of_a_computed_input_may_be_left_out() {
        let text = json!({"type": "string"});
        let inputs = json!({
            "attributes": list_of("Attribute"),
            "blocks": list_of("Block"),
            "described": list_of("Described"),
            "mandatory": list_of("Mandatory"),
            "outer": list_of("Outer"),
        });
        let resource = json!({
            "inputProperties": inputs,
            "requiredInputs": ["mandatory"],
            "properties": inputs,
            "required": ["attributes", "described", "mandatory"],
        });
        let types = json!({
            "my-cloud:index:Attribute": holding(list_of("InAttribute")),
            "my-cloud:index:InAttribute": holding(list_of("Attribute")),
            "my-cloud:index:Block": holding(text.clone()),
            "my-cloud:index:Described": holding(json!({"type": "string", "description": "It."})),
            "my-cloud:index:Mandatory": holding(text.clone()),
            "my-cloud:index:Outer": {
                "type": "object",
                "properties": {"it": list_of("InBlock")},
                "language": {"nodejs": {"requiredOutputs": ["it"]}},
            },
            "my-cloud:index:InBlock": holding(text),
        });
        let relaxed = |plugin| {
            let objects = package(plugin, resource.clone(), types.clone()).objects;
            let relaxed = objects.values().filter(|it| it.properties[0].omittable);
            Vec::from_iter(relaxed.map(|it| name_of(&it.token).to_owned()))
        };
        let expected = ["Attribute", "InAttribute", "InBlock"];
        assert_eq!(relaxed(TERRAFORM_BRIDGE), expected);
        assert_eq!(relaxed("another"), [""; 0]);
    }

    #[test]
    fn the_id_is_told_from_a_real_input_of_a_like_name() {
        let id = |plugin, computed: &[&str], description: &str| {
            let text = json!({"type": "string", "description": description});
            let all = computed.iter().map(|name| (name.to_string(), text.clone()));
            let all = serde_json::Map::from_iter(all);
            let resource = json!({"inputProperties": all, "properties": all, "required": computed});
            let package = package(plugin, resource, json!({}));
            let id = package.terraform_id(&package.resources["my-cloud:index:DnsZone"]);
            id.map_or(String::new(), |id| id.name.clone())
        };
        for (computed, expected) in [
            (&["dnsZoneId"][..], "dnsZoneId"),
            (&["dnsZoneId", "resourceId"], "dnsZoneId"),
            (&["dnsZoneId", "myCloudDnsZoneId"], "myCloudDnsZoneId"),
            (&["resourceId"], ""),
        ] {
            assert_eq!(id(TERRAFORM_BRIDGE, computed, ""), expected);
        }
        assert_eq!(id(TERRAFORM_BRIDGE, &["dnsZoneId"], "Choose one."), "");
        assert_eq!(id("another", &["dnsZoneId"], ""), "");
    }
}
