//! Broken programs get an error with a place.

use pulumi_pcl::*;

use crate::support::*;

#[test]
fn each_error_is_named_where_it_is() {
    for (text, error) in [
        (
            "a = [1,\nb = 2",
            "1:5: syntax error: this bracket is never closed",
        ),
        (
            "a = \"b\nc = \"d\"",
            "1:5: syntax error: this string is never closed",
        ),
        (
            "a = <<E\nb",
            "1:5: syntax error: this heredoc is never closed",
        ),
        ("a = (1]", "1:7: syntax error: expected `)`, but found `]`"),
        ("a = 1 2", "1:7: syntax error: expected newline or eof"),
        (
            "a = b\nb = c\nc = b",
            "2:1: `b` depends on itself: b -> c -> b",
        ),
        (
            "a = 1\nconfig a {}",
            "2:1: `a` is already declared at main.pp:1:1",
        ),
        (
            "resource a {}",
            "1:1: this block must start `resource NAME TOKEN`",
        ),
        (
            "resourse a b {}",
            "1:1: unknown kind of block `resourse`; did you mean `resource`?",
        ),
        (
            "resource a \"b\" {}",
            "1:12: `b` is not a token: write `package:module:name`",
        ),
        (
            "resource a \"shop:shelf\" {}",
            "1:12: unknown resource type `shop:shelf`; did you mean `shop:stock/shelf:Shelf`?",
        ),
        (
            "resource a \"shop:other:Aisle\" {}",
            "1:12: unknown resource type `shop:other:Aisle`; did you mean `shop:index/aisle:Aisle`?",
        ),
        (
            "resource a \"shop:stock:Shelf\" {}",
            "1:1: `shop:stock/shelf:Shelf` is missing its required input `size`",
        ),
        (
            "read a \"shop:Aisle\" { id = 1 }",
            "1:8: `shop:Aisle` cannot be read: it is a provider or a component",
        ),
        ("config a \"lst(int)\" {}", "1:10: `lst(int)` is not a type"),
        ("output a {}", "1:1: this `output` block needs `value`"),
        (
            "a = lenght(1)",
            "1:5: unknown function `lenght`; did you mean `length`?",
        ),
        (
            "a = join(1)",
            "1:5: `join` takes 2 arguments, but is given 1",
        ),
        (
            "a = [for b in 1 : b]",
            "1:15: `for` needs a list, a map or an object, but this is `int`",
        ),
        (
            "a = \"b${[1]}\"",
            "1:9: expected `string`, but this is `list(int)`",
        ),
        (
            "package { baseProviderName = 1 }",
            "1:30: `baseProviderName` is not valid",
        ),
    ] {
        let found = errors(text);
        assert!(
            found.starts_with(&format!("main.pp:{error}")),
            "{text}\n{found}"
        );
    }
}

#[test]
fn an_error_in_a_resource_is_named_where_it_is() {
    for (line, error) in [
        (
            "nmae = 1",
            "3:1: `shop:stock/shelf:Shelf` has no input `nmae`; did you mean `name`?",
        ),
        (
            "bins = [{label = 1, wieght = 2}]",
            "3:21: `shop:stock/Bin:Bin` has no input `wieght`; did you mean `weight`?",
        ),
        (
            "bins = [{}]",
            "3:9: `shop:stock/Bin:Bin` is missing its required input `label`",
        ),
        (
            "finish = \"ash\"",
            "3:10: this is not a value of `shop:stock/Finish:Finish`",
        ),
        (
            "name = other.nmae",
            "3:14: `shop:stock/shelf:Shelf` has no property `nmae`; did you mean `name`?",
        ),
        (
            "name = other.bins.label",
            "3:19: `list(shop:stock/Bin:Bin)` has no property `label`; write `[*].label` to read it from each item",
        ),
        (
            "options { protcet = true }",
            "3:11: unknown option `protcet`; did you mean `protect`?",
        ),
        (
            "options { parent = 1 }",
            "3:20: expected a resource, but this is `int`",
        ),
        (
            "options { ignoreChanges = [tagz] }",
            "3:28: `shop:stock/shelf:Shelf` has no property `tagz`; did you mean `tags`?",
        ),
        (
            "options { hooks = {onError = [other]} }",
            "3:31: expected the name of a `hook error` block",
        ),
        (
            "tags {}",
            "3:1: unexpected block `tags`; an input is written `tags = { ... }`",
        ),
    ] {
        let text = format!(
            "resource it \"shop:stock:Shelf\" {{\nsize = 1\n{line}\n}}\nresource other \"shop:stock:Shelf\" {{ size = 1 }}"
        );
        assert_eq!(errors(&text), format!("main.pp:{error}"));
    }
}

#[test]
fn nesting_past_a_limit_is_refused() {
    let wrapped = |open: &str, inside: &str, close: &str, times| {
        format!("a = {}{inside}{}", open.repeat(times), close.repeat(times))
    };
    let chained = |first: &str, next: &str| {
        (1..100).fold(format!("a0 = {first}\n"), |text, n| {
            format!(
                "{text}a{n} = {}\n",
                next.replace('@', &format!("a{}", n - 1))
            )
        })
    };
    for (text, error) in [
        (
            wrapped("[", "", "]", 100_000),
            "1:69: this nests more than 64 deep",
        ),
        (
            wrapped("\"${", "1", "}\"", 100_000),
            "this nests more than 64 deep",
        ),
        (
            "a {\n".repeat(100_000),
            "65:3: this nests more than 64 deep",
        ),
        (
            wrapped("!", "true", "", 100_000),
            "at most 64 nested levels",
        ),
        (
            wrapped("true ? 1 : ", "1", "", 100_000),
            "at most 64 nested levels",
        ),
        (
            format!("a = \"{}\"", "%{ if true }".repeat(100_000)),
            "at most 64 nested levels",
        ),
        (
            wrapped("1 + ", "1", "", 100_000),
            "at most 128 chained binary operators",
        ),
        (
            wrapped("", "b", ".c", 100_000),
            "1:5: this expression is more than 256 operations deep",
        ),
        (
            wrapped("1 + 1 + (", "1 & 1", ")", 60),
            "chains of operators nest more than 10 deep",
        ),
        (
            wrapped("1 + 1 + a::b(", "1 & 1", ")", 60),
            "chains of operators nest",
        ),
        (
            wrapped("1e1-1e1-(", "1 & 1", ")", 60),
            "chains of operators nest",
        ),
        (
            format!("a = {{{}}}", "b = 1\n".repeat(100_000)),
            "1:5: this has more than 10000 entries",
        ),
        (chained("1", "[@]"), "this value nests more than 64 deep"),
        (
            chained("1", "{x = @, y = @}"),
            "its type has more than 50000 parts",
        ),
        (
            wrapped("invoke(\"shop:stock:getPrice\", [1, ", "1", "][0])", 30),
            "repeated too often",
        ),
    ] {
        let found = errors(&text);
        assert!(found.contains(error), "{error}\n{found:.300}");
    }
}

#[test]
fn nesting_within_the_limits_binds() {
    assert_eq!(
        value(&format!(
            "{}1{}",
            "[".repeat(MAX_NESTING),
            "]".repeat(MAX_NESTING)
        ))
        .children()
        .len(),
        1
    );
    assert_eq!(
        value(&"1 + ".repeat(128).chars().chain(['1']).collect::<String>()).ty,
        Type::Int
    );
    assert_eq!(
        value(&format!("notImplemented(\"\"){}", ".a".repeat(250))).ty,
        Type::Dynamic
    );
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let text: String = (0..1000).map(|n| format!("a{n} = b\n")).collect();
    assert_eq!(errors(&text).lines().count(), MAX_ERRORS);
}

#[test]
fn a_number_past_64_bits_keeps_its_sign_and_size() {
    assert_eq!(
        show(&value("-18446744073709551615")),
        "-1.8446744073709552e19"
    );
    assert_eq!(
        show(&value("-9223372036854775808")),
        "-9.223372036854776e18"
    );
    assert_eq!(show(&value("1e30")), "1e30");
    assert_eq!(show(&value("1e-30")), "1e-30");
    assert!(errors("a = 1e999").starts_with("main.pp:1:"));
}
