//! Resources, their inputs and options, and the packages that they need.

use pulumi_pcl::*;

use crate::support::*;

#[test]
fn inputs_take_the_types_of_the_schema() {
    for (input, bound, ty) in [
        ("name = 12", "\"12\"", "string"),
        (
            "name = first.size",
            "<output(string)>$0.size",
            "output(string)",
        ),
        ("name = first.name", "$0.name", "output(optional(string))"),
        ("name = null", "null", "null"),
        ("finish = \"pine\"", "#1", "shop:stock/Finish:Finish"),
        ("paint = \"pine\"", "#1", "shop:stock/Finish:Finish"),
        ("paint = \"teal\"", "\"teal\"", "string"),
        (
            "mount = {kind = \"glued\"}",
            "{\"kind\" \"glued\"}",
            "shop:stock/Glued:Glued",
        ),
        (
            "tags = {a = secret(1), b = 2}",
            "{\"a\" secret(\"1\") \"b\" \"2\"}",
            "map(output(string))",
        ),
        (
            "bins = [{label = first.id}, {label = 1, weight = 2}]",
            "[{\"label\" $0.id} {\"label\" \"1\" \"weight\" 2.0}]",
            "list(shop:stock/Bin:Bin)",
        ),
        (
            "bins = [for n in [1] : {label = n}]",
            "For([1] {\"label\" <string>n})",
            "list(shop:stock/Bin:Bin)",
        ),
        ("extra = [1]", "<any>[1]", "any"),
    ] {
        let block =
            |name, more| format!("resource {name} \"shop:stock:Shelf\" {{\nsize = 1\n{more}\n}}\n");
        let program = program(&(block("first", "") + &block("it", input)));
        let value = &resource(&program, "it").inputs[1].value;
        assert_eq!(
            (show(value).as_str(), value.ty.to_string().as_str()),
            (bound, ty)
        );
    }
}

#[test]
fn inputs_can_be_quoted() {
    let shelf = |body: &str| format!("resource it \"shop:stock:Shelf\" {{\n{body}\n}}\n");
    let quoted = program(&shelf(
        "_ = {\"size\" = 2}\noptions {\nignoreChanges = [_[\"size\"]]\n}",
    ));
    let input = &resource(&quoted, "it").inputs[0];
    assert_eq!(
        (input.name.as_str(), show(&input.value)),
        ("size", "2".into())
    );
    for (body, error) in [
        ("size = 1\n_ = {size = 2}", "3:6: `size` is set twice"),
        ("_ = 1", "2:5: `_` must be an object"),
        ("_ = {(1) = 2}", "2:6: expected the name of an input"),
        (
            "size = 1\noptions {\nignoreChanges = [_]\n}",
            "4:18: expected the path of a property",
        ),
    ] {
        let errors = errors(&shelf(body));
        assert!(errors.contains(error), "{errors}");
    }
}

#[test]
fn every_kind_of_block_binds() {
    let program = program(EVERYTHING);
    assert_eq!(program.warnings, []);
    assert_eq!(
        program
            .packages
            .iter()
            .map(|it| &it.name)
            .collect::<Vec<_>>(),
        ["shop"]
    );
    assert_eq!(node(&program.nodes, "shelf").logical_name, "the shelf");
    assert_eq!(
        node(&program.nodes, "token").ty.to_string(),
        "output(string)"
    );
    assert!(resource(&program, "found").read_id.is_some());

    let shelf = resource(&program, "shelf");
    assert_eq!(shelf.token, "shop:stock/shelf:Shelf");
    let Options {
        values,
        paths,
        hooks,
        ..
    } = &shelf.options;
    let paths = Vec::from_iter(
        paths
            .iter()
            .map(|(option, path)| format!("{option} {path}")),
    );
    assert_eq!(
        paths,
        ["ignoreChanges tags[\"a.b\"]", "ignoreChanges bins[*].label"]
    );
    let hooks = hooks
        .iter()
        .map(|(event, id)| (&**event, &*program.nodes[id.0].name));
    assert_eq!(
        Vec::from_iter(hooks),
        [("beforeCreate", "announce"), ("onError", "retry")]
    );
    let (_, depends_on) = values.iter().find(|(name, _)| name == "dependsOn").unwrap();
    let depends_on = depends_on.children();
    assert_eq!(depends_on[1].ty.to_string(), "map(shop:stock/shelf:Shelf)");
}

#[test]
fn arguments_that_are_not_a_literal_are_read_one_by_one() {
    let program =
        program("arguments = {item = \"a\"}\nit = invoke(\"shop:stock:getPrice\", arguments)");
    assert_eq!(show(program.nodes[1].expressions()[0]), "Invoke($0.item)");
}

#[test]
fn an_untyped_config_object_may_leave_out_what_an_input_does_not_need() {
    let program =
        program("config all {}\nresource it \"shop:stock:Shelf\" {\nsize = all.a\nname = all.b\n}");
    let values: Vec<_> = resource(&program, "it")
        .inputs
        .iter()
        .map(|it| show(&it.value))
        .collect();
    assert_eq!(
        values,
        ["<int>$0.a", "<optional(string)>try($0.b <any>null)"]
    );
}

#[test]
fn a_program_says_which_packages_it_needs() {
    let text = r#"
        package {
          baseProviderName = "bridge"
          baseProviderVersion = "1.2.3"
          parameterization {
            name = "dns"
            version = "2.0.0"
            value = "aGk="
          }
        }
        resource a "dns:index:Zone" { name = invoke("std:index:abs", {}) }
        resource b "pulumi:providers:shop" {
          options { version = "1.0.0" }
        }
        resource c "pulumi:index:Stash" { input = 1 }
    "#;
    let source = Source::from_files([("main.pp", text)]).unwrap();
    let needed = source.packages();
    let summary = |it: &pulumi_schema::Dependency| {
        (
            it.name.clone(),
            it.package_version().map(ToString::to_string),
        )
    };
    assert_eq!(
        needed.iter().map(summary).collect::<Vec<_>>(),
        [
            ("bridge".into(), Some("2.0.0".into())),
            ("shop".into(), Some("1.0.0".into())),
            ("std".into(), None)
        ]
    );
    assert_eq!(needed[0].parameterization.as_ref().unwrap().value, b"hi");

    let mut packages = SHOP.clone();
    packages.unavailable("dns", "no plugin");
    assert_eq!(packages.missing(&source).unwrap().name, "std");
    packages.provide("std", SHOP.get("shop").unwrap().clone());
    assert_eq!(packages.missing(&source), None);
    assert_eq!(
        bind(&source, &packages, Strictness::Strict)
            .unwrap_err()
            .to_string(),
        "main.pp:11:20: cannot load the package `dns`: no plugin\n\
         main.pp:11:53: cannot load the package `std`: its plugin serves `shop`"
    );
}

#[test]
fn lenient_binding_warns_and_keeps_what_the_schema_lacks() {
    let text = "resource a \"shop:Till\" { x = 1 }\nresource b \"shop:stock:Shelf\" { color = a.y }\nc = nowhere";
    let program = bind_files(&[("main.pp", text)], Strictness::Lenient).unwrap();
    assert_eq!(
        Diagnostics(program.warnings.clone()).to_string(),
        errors(text)
    );
    let (a, b) = (resource(&program, "a"), resource(&program, "b"));
    assert_eq!((a.token.as_str(), &a.schema), ("shop:index:Till", &None));
    assert_eq!(
        (show(&b.inputs[0].value).as_str(), &b.inputs[0].declared),
        ("$0.y", &None)
    );
    assert!(matches!(
        program.nodes[2].expressions()[0].kind,
        ExprKind::Invalid(_)
    ));
}
