use serde_json::json;

use super::*;

fn examples(description: &str) -> Vec<Example> {
    let text = json!({"type": "string"});
    let schema = json!({"name": "shop", "resources": {"shop:index:Shelf": {
        "description": description,
        "inputProperties": {"name": text},
        "properties": {"name": text, "tags": {"type": "object", "additionalProperties": text}},
    }}});
    let package = Arc::new(Package::parse(schema.to_string().as_bytes()).unwrap());
    convert(&package, &BTreeMap::new())
        .remove("shop:index:Shelf")
        .unwrap_or_default()
}

fn shelf(name: &str) -> String {
    format!(
        "```yaml\nresources:\n  oak:\n    type: shop:Shelf\n    properties:\n      name: {name}\n```\n"
    )
}

#[test]
fn each_example_is_converted_under_its_own_heading() {
    let description = format!(
        "## Example Usage\n{}\n### Two `x`\n```go\nx\n```\n{}",
        shelf("a"),
        shelf("b")
    );
    for description in [description.replace('\n', "\r\n"), description] {
        let found = examples(&description);
        assert_eq!(
            found.iter().map(|it| &it.title).collect::<Vec<_>>(),
            ["", "Two x"]
        );
        assert!(
            found[1].code.contains("Shelf::builder()") && found[1].code.contains(".name(\"b\")")
        );
    }
}

#[test]
fn pcl_is_preferred_to_the_same_example_in_yaml() {
    let found =
        examples(&(shelf("a") + "```pcl\nresource oak \"shop:index:Shelf\" { name = \"b\" }\n```"));
    assert!(
        matches!(&found[..], [only] if only.code.contains(".name(\"b\")")),
        "{found:?}"
    );
}

#[test]
fn what_does_not_convert_whole_is_not_shown() {
    for description in [
        "```hcl\nresource \"shop_shelf\" \"oak\" {}\n```".to_owned(),
        "```yaml\napiVersion: v1\nkind: Pod\n```".to_owned(),
        "```yaml\noutputs: {a: 1}\n```".to_owned(),
        format!("```yaml\n{}a\n```", "- ".repeat(30_000)),
        shelf("${nowhere}"),
        shelf("{fn::unheardOf: 1}"),
        shelf("{fn::invoke: {function: std:abs}}"),
        shelf("a\n      colour: red"),
        shelf("&a b\n    name: *a"),
        shelf("${a} = 1"),
        shelf("[unclosed"),
    ] {
        assert_eq!(examples(&description), [], "{description:.200}");
    }
}

#[test]
fn yaml_means_the_same_as_pcl() {
    for (yaml, pcl) in [
        (
            r#"'a"$$${b}$${c}%{d}\'"#,
            r#""a\u0022\u0024${b}\u0024{c}\u0025{d}\u005c""#,
        ),
        (r#"${a.b[0]["c.d"]}"#, r#""${a["b"][0]["c.d"]}""#),
        ("${pulumi.stack}", r#""${stack()}""#),
        (
            "{fn::select: [1, [1.5, true, null]]}",
            "([1.5, true, null])[1]",
        ),
        ("{Fn::Join: [a, []]}", r#"join("a", [])"#),
        (
            "{fn::invoke: {function: 'a:b', return: c}}",
            r#"invoke("a:b", null, null)["c"]"#,
        ),
    ] {
        assert_eq!(
            yaml::to_pcl(&format!("variables:\n  it: {yaml}")),
            Some(format!("it = {pcl}\n"))
        );
    }
}
