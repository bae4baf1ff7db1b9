//! Schemas in, models and faults out.

use pulumi_schema::{
    Constant, Error, ExternalKind, MAX_TYPE_DEPTH, Package, Property, Returns, Type, Version,
};
use serde_json::{Value, json};

fn parse(mut schema: Value) -> Result<Package, Error> {
    if schema.get("name").is_none() {
        schema["name"] = json!("p");
    }
    Package::parse(schema.to_string().as_bytes())
}

fn fault(schema: Value) -> String {
    parse(schema).unwrap_err().to_string()
}

fn with_input(input: Value) -> Value {
    json!({
        "version": "1.0.0",
        "types": {
            "p:a/b:Cat": {"type": "object", "properties": {"kind": {"type": "string", "const": "cat"}}},
            "p:a/b:Dog": {"type": "object"},
            "p:index:Size": {"type": "integer", "enum": [{"value": 1}]},
        },
        "resources": {"p:index:R": {"inputProperties": {"x": input}}},
    })
}

fn input(spec: Value) -> Property {
    parse(with_input(spec)).unwrap().resources["p:index:R"].inputs[0].clone()
}

fn object(token: &str) -> Value {
    json!({"$ref": format!("#/types/{token}")})
}

#[test]
fn a_reference_resolves_however_it_is_escaped() {
    for reference in [
        "#/types/p:a/b:Cat",
        "#/types/p:a%2Fb:Cat",
        "#/types/p%3Aa%2fb%3ACat",
        "/p/v1.0.0/schema.json#/types/p:a/b:Cat",
    ] {
        let ty = input(json!({"$ref": reference, "type": "object"})).ty;
        assert_eq!(ty, Type::Object("p:a/b:Cat".into()), "{reference}");
    }
    let provider = input(json!({"$ref": "#/provider"})).ty;
    assert_eq!(provider, Type::Resource("pulumi:providers:p".into()));
}

#[test]
fn a_reference_to_another_package_takes_its_descriptor_from_the_dependencies() {
    let mut schema = with_input(json!({"$ref": "/q/v2.1.0/schema.json#/provider"}));
    schema["dependencies"] = json!([{
        "name": "bridge", "version": "0.5.0",
        "parameterization": {"name": "q", "version": "2.1.0", "value": "aGk="},
    }]);
    let package = parse(schema).unwrap();
    let Type::External(external) = &package.resources["p:index:R"].inputs[0].ty else {
        panic!("not external");
    };
    assert_eq!(external.token, "pulumi:providers:q");
    assert_eq!(external.kind, ExternalKind::Resource);
    let dependency = package.references()["q"];
    assert_eq!(dependency.name, "bridge");
    assert_eq!(dependency.parameterization.as_ref().unwrap().value, b"hi");
}

#[test]
fn a_dangling_reference_is_a_warning_and_untyped() {
    let package = parse(with_input(object("p:index:Gone"))).unwrap();
    assert_eq!(package.resources["p:index:R"].inputs[0].ty, Type::Any);
    assert_eq!(
        package.warnings[0].to_string(),
        "#/resources/p:index:R/inputProperties/x/$ref: \
         `p:index:Gone` does not exist, so the value is untyped"
    );
}

#[test]
fn a_discriminator_is_completed_from_constants() {
    let ty = input(json!({
        "oneOf": [object("p:a/b:Cat"), object("p:a/b:Dog")],
        "discriminator": {"propertyName": "kind", "mapping": {"dog": "p:a/b:Dog", "eel": "#/types/p:a:Eel"}},
    }));
    let Type::Union(union) = ty.ty else {
        panic!("not a union");
    };
    assert_eq!(
        Vec::from_iter(union.discriminator.unwrap().mapping),
        [
            ("cat".into(), Type::Object("p:a/b:Cat".into())),
            ("dog".into(), Type::Object("p:a/b:Dog".into())),
        ]
    );
}

#[test]
fn a_default_takes_the_type_of_its_property() {
    let default = |spec| input(spec).default.unwrap();
    assert_eq!(
        default(json!({"type": "integer", "default": 60.0})),
        Constant::Integer(60)
    );
    assert_eq!(
        default(json!({"type": "number", "default": 2})),
        Constant::Number(2.0)
    );
    let size = json!({"$ref": "#/types/p:index:Size", "default": 7});
    assert_eq!(default(size), Constant::Integer(7));
    let union = json!({"oneOf": [{"type": "integer"}, {"type": "string"}], "default": ""});
    assert_eq!(default(union), Constant::String(String::new()));
}

#[test]
fn a_fault_in_a_type_names_its_place() {
    for (spec, expected) in [
        (
            json!({"type": "integer", "default": "3"}),
            "x/default: expected an integer",
        ),
        (
            json!({"type": "integer", "const": 2.5}),
            "x/const: expected an integer",
        ),
        (
            json!({"type": "integer", "const": 9007199254740993_i64}),
            "x/const: expected",
        ),
        (json!({"type": "array"}), "x: an array needs `items`"),
        (
            json!({"type": "array", "items": {"type": "text"}}),
            "x/items: `text` is not",
        ),
        (json!({}), "x: a type needs"),
        (json!({"oneOf": []}), "x/oneOf: a union needs members"),
        (json!({"$ref": "Cat"}), "x/$ref: `Cat` is not a reference"),
        (
            json!({"$ref": "/../v1/schema.json#/provider"}),
            "`..` is not a package name",
        ),
        (
            json!({"type": 5}),
            "x/type: invalid type: integer `5`, expected a string at line 1",
        ),
    ] {
        let message = fault(with_input(spec));
        assert!(message.contains(expected), "{message}");
        assert!(
            message.contains("#/resources/p:index:R/inputProperties/x"),
            "{message}"
        );
    }
}

#[test]
fn a_fault_in_the_package_names_its_place() {
    let positional = |order| {
        let inputs = json!({"properties": {"a": {"type": "string"}}});
        json!({"functions": {"p:index:f": {"inputs": inputs, "multiArgumentInputs": order}}})
    };
    for (schema, expected) in [
        (
            json!({"name": "a/b"}),
            "#/name: `a/b` is not a package name",
        ),
        (json!({"name": "a\u{1b}[2J"}), "`a\\u{1b}[2J`"),
        (json!({"version": "one"}), "#/version: `one` is not"),
        (
            json!({"meta": {"moduleFormat": "("}}),
            "#/meta/moduleFormat: not a regular",
        ),
        (
            json!({"resources": {"p:R": {}}}),
            "#/resources/p:R: a token has three parts",
        ),
        (
            json!({"resources": {"q:index:R": {}}}),
            "must start with `p`",
        ),
        (
            json!({"resources": {"p::provider": {}}}),
            "the package's own provider",
        ),
        (
            json!({"provider": {"requiredInputs": ["a"]}}),
            "#/provider/requiredInputs: `a` is",
        ),
        (
            json!({"provider": {"methods": {"m": "p:index:f"}}}),
            "methods/m: `p:index:f` is not",
        ),
        (
            json!({"types": {"p:index:T": {"type": "array"}}}),
            "#/types/p:index:T/type: a named",
        ),
        (
            positional(["b"]),
            "multiArgumentInputs: `b` is not an input",
        ),
        (
            positional(["b"]),
            "multiArgumentInputs: the input `a` is not listed",
        ),
        (
            json!({"functions": {"p:index:f": {"outputs": {"properties": {"a": 1}}}}}),
            "#/functions/p:index:f/outputs/properties/a: invalid type",
        ),
    ] {
        let message = fault(schema);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_byte_order_mark_line_ends_and_nulls_change_nothing() {
    let text = "\u{feff}{\r\n\"types\": null, \"config\": {\"variables\": null},\r\n\"name\": \"p\", \"version\": \"v1.2\"}";
    let package = Package::parse(text.as_bytes()).unwrap();
    assert_eq!(package.version, Some(Version::new(1, 2, 0)));
    let error = Package::parse(b"{\n\"name\": \"p").unwrap_err().to_string();
    assert!(error.contains("line 2 column 10"), "{error}");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| {
        let wrap = |inner, _| json!({"type": "array", "items": inner});
        with_input((0..depth).fold(json!({"type": "string"}), wrap))
    };
    assert!(parse(nested(MAX_TYPE_DEPTH)).is_ok());
    assert!(fault(nested(MAX_TYPE_DEPTH + 1)).contains("nest more than 32 deep"));
    assert!(fault(nested(200)).contains("recursion limit"));
}

/// Types `T0` to `T{length}`, each of which requires the next one twice.
fn chain(length: usize, last: Value) -> Value {
    let mut types = json!({format!("p:index:T{length}"): last});
    for index in 0..length {
        let next = object(&format!("p:index:T{}", index + 1));
        types[format!("p:index:T{index}")] =
            json!({"properties": {"a": next, "b": next}, "required": ["a", "b"]});
    }
    let resource = json!({"properties": {"root": object("p:index:T0")}});
    json!({"types": types, "resources": {"p:index:R": resource}})
}

#[test]
fn only_required_properties_make_a_cycle() {
    let back = |required| json!({"properties": {"a": object("p:index:T1")}, "required": required});
    assert!(parse(chain(5_000, back(json!([])))).is_ok());
    let message = fault(chain(2, back(json!(["a"]))));
    assert!(
        message.contains("p:index:T1 -> p:index:T2 -> p:index:T1"),
        "{message}"
    );
}

#[test]
fn replace_on_changes_reaches_through_objects_lists_and_maps() {
    let flagged = json!({"type": "string", "replaceOnChanges": true});
    let package = parse(json!({
        "types": {"p:index:T": {"properties": {"a.b": flagged, "next": object("p:index:T")}}},
        "resources": {"p:index:R": {"properties": {
            "list": {"type": "array", "items": object("p:index:T")},
            "name": flagged,
            "other": {"type": "string"},
        }}},
    }));
    let paths = &package.unwrap().resources["p:index:R"].replace_on_changes;
    assert_eq!(paths, &["list[*][\"a.b\"]", "name"]);
    let exponential = chain(60, json!({"properties": {"a": flagged}}));
    assert!(fault(exponential).contains("flag a property above them"));
}

#[test]
fn functions_have_every_shape() {
    let text = json!({"type": "string"});
    let package = parse(json!({
        "resources": {"p:index:R": {"methods": {"m": "p:index:R/m"}, "aliases": ["p:a:R", {"type": "p:b:R"}]}},
        "functions": {
            "p:index:none": {"outputs": {}},
            "p:index:scalar": {
                "inputs": {"properties": {"a": text, "b": text}},
                "multiArgumentInputs": ["b", "a"],
                "returnType": text,
            },
            "p:index:R/m": {
                "inputs": {"properties": {"__self__": {"$ref": "#/resources/p:index:R"}, "A": text}},
                "outputs": {"properties": {}, "plain": true},
            },
        },
    }))
    .unwrap();
    assert_eq!(package.resources["p:index:R"].aliases, ["p:a:R", "p:b:R"]);
    assert_eq!(package.functions["p:index:none"].returns, Returns::Nothing);
    let scalar = &package.functions["p:index:scalar"];
    assert_eq!(scalar.returns, Returns::Value(Type::String));
    assert_eq!(
        Vec::from_iter(scalar.inputs.iter().map(|i| &i.name)),
        ["b", "a"]
    );
    let method = &package.functions["p:index:R/m"];
    assert_eq!(method.method_of.as_deref(), Some("p:index:R"));
    assert_eq!(method.inputs.len(), 1);
    assert!(matches!(method.returns, Returns::Object(_)));
}

#[test]
fn the_module_format_picks_the_module() {
    let package = parse(json!({"meta": {"moduleFormat": "(.*)(?:/[^/]*)"}})).unwrap();
    assert_eq!(package.module_of("p:a/v1/thing:Thing"), "a/v1");
    assert_eq!(package.module_of("p:index/thing:Thing"), "");
    assert_eq!(package.module_of("p:unmatched:Thing"), "");
}

#[test]
fn an_extension_has_no_provider_and_may_extend_a_parameterized_one() {
    let package = parse(json!({
        "version": "1.0.0",
        "extensionParameterization": {"parameter": "eA==", "baseProvider": {
            "name": "base", "version": "2.0.0",
            "parameterization": {"basePlugin": {"name": "bridge", "version": "3.0.0"}, "parameter": "eQ=="},
        }},
        "resources": {"base:index:R": {}},
    }))
    .unwrap();
    assert!(package.provider.is_none());
    let extension = package.parameterization.unwrap();
    assert!(extension.extension);
    assert_eq!(extension.parameter, b"x");
    assert_eq!(extension.base_parameterization.unwrap().base.name, "bridge");
}
