//! The types of expressions, and the order of nodes.

use crate::support::*;

const CONTEXT: &str = r#"
config "maybe" "string" { default = null }
config "counts" "map(int)" {}
config "person" "object({name = string})" {}
config "anything" {}
resource "shelf" "shop:stock:Shelf" { size = 1 }
resource "aisle" "shop:Aisle" {}
"#;

#[test]
fn every_expression_says_whether_it_is_an_output_or_optional() {
    for (expression, ty) in [
        ("1 + 2 * 3 % 4", "int"),
        ("7 / 2", "number"),
        ("1 + 0.5", "number"),
        ("9007199254740993", "number"),
        ("-shelf.size", "output(int)"),
        ("shelf.name", "output(optional(string))"),
        ("shelf.id", "output(string)"),
        ("\"${shelf.size}\"", "output(int)"),
        ("\"a${shelf.size}\"", "output(string)"),
        ("shelf.bins[0].inner.label", "output(optional(string))"),
        ("shelf.bins[*].label", "output(list(string))"),
        ("shelf.bins.*.label[0]", "output(string)"),
        ("maybe[*]", "list(string)"),
        ("person.name", "optional(string)"),
        ("counts.a", "int"),
        ("counts[shelf.id]", "output(int)"),
        ("anything.a[0]", "any"),
        ("[shelf.id, \"a\"]", "list(output(string))"),
        ("[1, \"a\"]", "list(any)"),
        ("[1, null]", "list(optional(int))"),
        ("[null]", "list(any)"),
        ("[[], [1]]", "list(list(int))"),
        ("[{a = 1}, {b = 2}]", "list(map(int))"),
        (
            "{a = shelf.id, b = 1}",
            "object({a = output(string), b = int})",
        ),
        ("{a = shelf.id, b = 1}.b", "int"),
        ("{(shelf.id) = 1}", "output(map(int))"),
        ("true ? 1 : \"a\"", "string"),
        ("true ? null : 1", "optional(int)"),
        ("shelf.size > 1 ? 1 : 2", "output(int)"),
        ("[for k, v in counts : shelf.id]", "list(output(string))"),
        (
            "[for k, v in counts : k if shelf.size > v]",
            "output(list(string))",
        ),
        ("{for k, v in counts : v => k...}", "map(list(string))"),
        (
            "entries(counts)",
            "list(object({key = string, value = int}))",
        ),
        ("lookup(counts, \"a\", 0.5)", "number"),
        ("length([shelf.id])", "int"),
        ("join(\",\", [shelf.id])", "output(string)"),
        (
            "singleOrNone(shelf.bins)",
            "output(optional(shop:stock/Bin:Bin))",
        ),
        ("max([1, 2.5]...)", "number"),
        ("secret({a = shelf.id})", "output(object({a = string}))"),
        ("try(person.age, 1)", "any"),
        ("recover(shelf.id, error)", "output(string)"),
        (
            "invoke(\"shop:stock:getPrice\", {item = 1}).amount",
            "output(number)",
        ),
        ("invoke(\"shop:index:pad\", \"a\", 2)", "output(string)"),
        ("call(aisle, \"count\", {}).total", "output(int)"),
    ] {
        let program = program(&format!("{CONTEXT}it = {expression}\n"));
        assert_eq!(
            node(&program.nodes, "it").ty.to_string(),
            ty,
            "{expression}"
        );
    }
}

#[test]
fn operators_group_as_in_hcl_and_convert_their_operands() {
    for (expression, bound) in [
        ("10 - 4 - 3 * 2", "Subtract(Subtract(10 4) Multiply(3 2))"),
        ("true || false && 1 < 2", "Or(true And(false Less(1 2)))"),
        ("length(\"a\") / 2", "Divide(<number>length(\"a\") 2.0)"),
        ("\"1\" + 1", "Add(1.0 1.0)"),
        ("1 == \"1\"", "Equal(<any>1 <any>\"1\")"),
    ] {
        assert_eq!(show(&value(expression)), bound);
    }
}

#[test]
fn a_range_makes_a_list_a_map_or_an_optional() {
    for (range, ty) in [
        ("true", "optional(shop:stock/shelf:Shelf)"),
        ("3", "list(shop:stock/shelf:Shelf)"),
        ("{a = 1}", "map(shop:stock/shelf:Shelf)"),
        ("shelf.tags", "output(map(shop:stock/shelf:Shelf))"),
    ] {
        let block = format!(
            "resource it \"shop:stock:Shelf\" {{\nsize = 1\noptions {{ range = {range} }}\n}}"
        );
        let program = program(&format!("{CONTEXT}{block}"));
        assert_eq!(node(&program.nodes, "it").ty.to_string(), ty);
        assert!(
            !resource(&program, "it")
                .range
                .as_ref()
                .unwrap()
                .value
                .ty
                .is_optional()
        );
    }
}

#[test]
fn nodes_keep_their_order_unless_one_needs_a_later_one() {
    let program = program("a = c\nb = [for d in [1] : d]\nc = 1\noutput c { value = c }\nd = b\n");
    let names: Vec<_> = program
        .nodes
        .iter()
        .map(|node| node.name.as_str())
        .collect();
    assert_eq!(names, ["c", "a", "b", "c", "d"]);
}

#[test]
fn a_chain_of_locals_may_be_as_long_as_the_program() {
    let text: String = (0..20_000)
        .map(|n| format!("a{n} = a{}\n", n + 1))
        .collect();
    assert_eq!(
        program(&(text + "a20000 = 1")).nodes.last().unwrap().name,
        "a0"
    );
}

#[test]
fn any_attribute_of_a_config_object_may_be_null_and_an_item_only_if_the_program_says_so() {
    let (plain, optional) = ("list(string)", "list(optional(string))");
    for (declared, rest, ty) in [
        (
            "list(optional(object({a = map(optional(object({b = int})))})))",
            "{ default = [{a = null}, {}] }",
            "list(object({a = optional(map(object({b = optional(int)})))}))",
        ),
        (
            "optional(object({a = int}))",
            "{}",
            "optional(object({a = optional(int)}))",
        ),
        (optional, "{ default = [] }", plain),
        (optional, "{}\nconfig a string {}\nb = a == null", plain),
        (optional, "{ default = [null, \"a\"] }", optional),
        (optional, "{ default = [null] }", optional),
        (optional, "{}\na = [for b in it : b if b != null]", optional),
        (
            "map(optional(int))",
            "{ default = {a = null} }",
            "map(optional(int))",
        ),
        (
            "map(optional(int))",
            "{}\na = null == it.b",
            "map(optional(int))",
        ),
    ] {
        let text = format!("config it \"{declared}\" {rest}\n");
        assert_eq!(
            node(&program(&text).nodes, "it").ty.to_string(),
            ty,
            "{text}"
        );
    }
    for (argument, ty) in [("[\"a\"]", plain), ("[\"a\", null]", optional)] {
        let main = format!("component a \"./part\" {{ it = {argument} }}");
        let part = format!("config it \"{optional}\" {{}}");
        let files = [("main.pp", &*main), ("part/main.pp", &*part)];
        let program = bind_files(&files, pulumi_pcl::Strictness::Strict).unwrap();
        assert_eq!(node(&program.components[0].nodes, "it").ty.to_string(), ty);
    }
}

#[test]
fn a_literal_that_can_never_convert_is_reported() {
    let default = "config a \"list(optional(object({b = bool})))\" {\ndefault = [{b = 2}]\n}";
    assert_eq!(
        errors(default),
        "main.pp:2:17: this is not a value of `bool`"
    );
    let warnings = |text| Vec::from_iter(program(text).warnings.iter().map(|it| it.to_string()));
    assert_eq!(
        warnings("a = \"many\"\nb = a + 1"),
        ["main.pp:2:5: this is not a value of `number`"]
    );
    assert_eq!(
        warnings("a = { b = [\"1\", \"x\"] }\noutput c \"map(list(int))\" { value = a }"),
        ["main.pp:2:37: this is not a value of `map(list(int))`"]
    );
    assert!(warnings("a = \"many\"\nb = try(a + 1, 0)\nc = \"1\"\nd = c + 1\ne = !c").is_empty());
}
