//! Mends the program that `pulumi import` makes for a resource of a bridged Terraform provider.

use pulumi_pcl::{Expr, ExprKind, NodeKind, Program, Type};

/// Removes the inputs that the provider would refuse, or that would change the resource.
pub fn remove_wrong_inputs(program: &mut Program) {
    for node in &mut program.nodes {
        let NodeKind::Resource(resource) = &mut node.kind else {
            continue;
        };
        let schema = resource.schema.as_ref();
        if let Some(id) = schema.and_then(|it| it.package.terraform_id(it.get())) {
            resource.inputs.retain(|input| input.name != id.name);
        }
        let mut removed = Vec::new();
        (resource.inputs).retain_mut(|it| prune(&it.name, &mut it.value, &mut removed));
        for name in removed {
            node.comments.extend([
                format!("`{name}` is left out, because the Terraform bridge cannot import it."),
                "Until you set it, the provider keeps what is there.".into(),
            ]);
        }
    }
}

/// Removes the placeholders inside a property's value, and notes their names. Returns false if the
/// value is one itself.
fn prune(name: &str, value: &mut Expr, removed: &mut Vec<String>) -> bool {
    if is_placeholder(value) {
        if !removed.iter().any(|other| other == name) {
            removed.push(name.to_owned());
        }
        return false;
    }
    match &mut value.kind {
        ExprKind::List(items) => items.retain_mut(|item| prune(name, item, removed)),
        ExprKind::Object(entries) => entries.retain_mut(|entry| match &entry.key.kind {
            ExprKind::String(key) => prune(key, &mut entry.value, removed),
            _ => true,
        }),
        _ => {}
    }
    true
}

/// Returns whether a value only stands in for a computed attribute that holds objects.
///
/// The bridge imports each such object as `{}`, and the engine fills in zeros for its fields. An
/// update with those would replace a security group's rules, for one, by empty rules.
fn is_placeholder(value: &Expr) -> bool {
    match (&value.kind, value.ty.inner()) {
        (ExprKind::Object(_), Type::Args(object)) => {
            object.get().properties.iter().any(|it| it.omittable) && is_zero(value)
        }
        (ExprKind::Object(all), _) => {
            !all.is_empty() && all.iter().all(|entry| is_placeholder(&entry.value))
        }
        (ExprKind::List(all), _) => !all.is_empty() && all.iter().all(is_placeholder),
        _ => false,
    }
}

fn is_zero(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Null | ExprKind::Bool(false) | ExprKind::Int(0) => true,
        ExprKind::Number(number) => *number == 0.0,
        ExprKind::String(text) => text.is_empty(),
        ExprKind::List(items) => items.is_empty(),
        ExprKind::Object(entries) => entries.iter().all(|entry| is_zero(&entry.value)),
        ExprKind::Convert(inner) => is_zero(inner),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use pulumi_pcl::{Packages, Source, Strictness};
    use pulumi_schema::{Package, TERRAFORM_BRIDGE};
    use serde_json::json;

    use super::*;

    /// Converts a `Firewall` with these inputs, and returns the code without its spaces.
    fn imported(inputs: &str) -> String {
        let list_of =
            |name| json!({"type": "array", "items": {"$ref": format!("#/types/net:index:{name}")}});
        let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
        let all = json!({"firewallId": text, "rules": list_of("Rule"), "zones": list_of("Zone")});
        let base = json!({"name": TERRAFORM_BRIDGE, "version": "1.0.0"});
        let schema = json!({
            "name": "net",
            "version": "1.0.0",
            "parameterization": {"baseProvider": base, "parameter": "e30="},
            "resources": {"net:index:Firewall": {
                "inputProperties": all,
                "properties": all,
                "required": ["firewallId", "rules"],
            }},
            "types": {
                "net:index:Rule": {
                    "type": "object",
                    "properties": {"port": number, "protocol": text},
                    "required": ["port", "protocol"],
                },
                "net:index:Zone": {
                    "type": "object",
                    "properties": {"size": number, "rules": list_of("Rule")},
                    "language": {"nodejs": {"requiredOutputs": ["rules"]}},
                },
            },
        });
        let mut packages = Packages::default();
        let package = Package::parse(schema.to_string().as_bytes()).unwrap();
        packages.provide("net", Arc::new(package));
        let text = format!("resource old \"net:index:Firewall\" {{\n{inputs}\n}}\n");
        let source = Source::from_files([("import.pp", &*text)]).unwrap();
        let mut program = pulumi_pcl::bind(&source, &packages, Strictness::Strict).unwrap();
        remove_wrong_inputs(&mut program);
        let files = pulumi_programgen::generate(&program).unwrap().files;
        let code = String::from_iter(files.into_values());
        code.split_whitespace().collect()
    }

    #[test]
    fn the_id_and_the_placeholders_go_and_real_values_stay() {
        let zeros = "rules = [{ port = 0, protocol = \"\" }]";
        let code = imported(&format!("firewallId = \"f-1\"\n{zeros}"));
        assert!(code.contains("Firewall::builder().register("), "{code}");
        assert!(code.contains("//`rules`isleftout"), "{code}");

        let code = imported(&format!("zones = [{{ size = 0, {zeros} }}]"));
        assert!(code.contains("size") && !code.contains("port("), "{code}");
        assert!(code.contains("//`rules`isleftout"), "{code}");

        let code = imported("rules = [{ port = 22 }]");
        assert!(code.contains("22") && !code.contains("leftout"), "{code}");
    }
}
