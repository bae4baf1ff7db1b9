use syn::{DeriveInput, Result};

use crate::{enumeration, object};

/// The source that the error underlines, and its message.
fn refusal(derive: fn(&DeriveInput) -> Result<proc_macro2::TokenStream>, source: &str) -> String {
    let error = derive(&syn::parse_str(source).unwrap()).unwrap_err();
    format!("{} <- {error}", error.span().source_text().unwrap())
}

#[test]
fn a_mistake_in_an_object_is_shown_where_it_is() {
    for (source, start) in [
        (
            "struct A(u8);",
            "A <- `Object` is for structs with named fields",
        ),
        (
            "struct A<T> { a: T }",
            "<T> <- a schema has no generic types",
        ),
        (
            "#[pulumi(token = \"A\")] struct A;",
            "\"A\" <- a token is `package:module:Name`",
        ),
        (
            "struct A { #[pulumi(secert)] a: u8 }",
            "secert <- unknown attribute; here there are `rename`, `secret`",
        ),
        (
            "struct A { #[pulumi(secret = true)] a: u8 }",
            "secret <- `secret` takes no value",
        ),
        (
            "struct A { #[pulumi(read_only)] a: u8 }",
            "read_only <- inputs lack",
        ),
        (
            "struct A { #[pulumi(stable, stable)] a: u8 }",
            "stable <- `stable` is given twice",
        ),
        (
            "struct A { #[pulumi(default, computed)] a: u8 }",
            "computed <- a field cannot have both",
        ),
        (
            "struct A { #[pulumi(flatten, replace)] a: B }",
            "replace <- `replace` has no effect beside `flatten`",
        ),
        (
            "struct A { #[pulumi(auto_name(max = 8))] a: u8 }",
            "8 <- a name needs at least 9",
        ),
        (
            "struct A { a_b: u8, #[pulumi(rename = \"aB\")] c: u8 }",
            "\"aB\" <- two fields are named `aB`",
        ),
        (
            "struct A { #[pulumi(rename = \"__a\")] a: u8 }",
            "\"__a\" <- a property's name",
        ),
    ] {
        let said = refusal(object::derive, source);
        assert!(said.starts_with(start), "{said}");
    }
}

#[test]
fn a_mistake_in_an_enum_is_shown_where_it_is() {
    for (source, start) in [
        ("struct A;", "A <- `Enum` is for enums"),
        ("enum A {}", "A <- an enum needs a listed value"),
        ("enum A { B(String) }", "B <- a variant has no fields"),
        (
            "enum A { B, #[pulumi(rename = \"B\")] C }",
            "\"B\" <- two variants have the value `B`",
        ),
        (
            "#[pulumi(rename_all = \"x\")] enum A { B }",
            "\"x\" <- use `snake_case`",
        ),
    ] {
        let said = refusal(enumeration::derive, source);
        assert!(said.starts_with(start), "{said}");
    }
}
