//! What the macros themselves refuse.

use crate::model::Role;
use crate::{choices, methods, record};

#[track_caller]
fn refused(code: syn::Result<proc_macro2::TokenStream>, expected: &str) {
    let message = code.expect_err(expected).to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

#[test]
fn a_struct_is_refused_with_the_reason() {
    use Role::{Component, Config, Object, Outputs};
    for (role, source, expected) in [
        (
            Component,
            "struct Site {}",
            "token = \"package:index:Site\"",
        ),
        (
            Component,
            "#[pulumi(token = \"Site\")] struct Site;",
            "`package:module:Type`",
        ),
        (
            Component,
            "#[pulumi(token = \"a:b:C$D\")] struct C;",
            "`package:module:Type`",
        ),
        (Component, "struct Site { urn: O }", "has a `urn` already"),
        (Object, "struct A(u8);", "named fields"),
        (Object, "struct A<T> { a: T }", "no generics"),
        (
            Object,
            "struct A { a_b: T, #[pulumi(rename = \"aB\")] c: T }",
            "also named `aB`",
        ),
        (
            Object,
            "struct A { #[pulumi(secrt)] a: T }",
            "`secrt` is not one of",
        ),
        (
            Config,
            "struct A { #[pulumi(default, default = 1)] a: T }",
            "given twice",
        ),
        (
            Outputs,
            "struct A { #[pulumi(default)] a: T }",
            "`default` is not one of",
        ),
    ] {
        refused(
            record::expand(&syn::parse_str(source).unwrap(), role),
            expected,
        );
    }
}

#[test]
fn an_enum_is_refused_with_the_reason() {
    for (source, expected) in [
        ("enum A {}", "needs variants"),
        ("enum A { B(u8) }", "cannot have fields"),
        (
            "enum A { B, #[pulumi(rename = \"b\")] C }",
            "also named `b`",
        ),
    ] {
        refused(choices::expand(&syn::parse_str(source).unwrap()), expected);
    }
}

#[test]
fn a_method_is_refused_with_the_reason() {
    for (source, expected) in [
        ("impl T for A {}", "not on a trait's"),
        ("impl A { pub async fn b(&self) {} }", "ctx.spawn"),
        ("impl A { pub fn b(&mut self) {} }", "takes `&self`"),
        (
            "impl A { pub fn b(&self, c: C, d: D) {} }",
            "one struct of arguments",
        ),
    ] {
        refused(methods::expand(&syn::parse_str(source).unwrap()), expected);
    }
}
