//! Tests what the macros themselves refuse.

use crate::model::Role;
use crate::{Code, any_enum, methods, structure};

/// Each line of `cases` is some source, `=>`, what the error underlines, `<-`, and its start.
#[track_caller]
fn assert_refused<T: syn::parse::Parse>(expand: impl Fn(&T) -> Code, cases: &str) {
    for case in cases.trim().lines() {
        let (source, expected) = case.split_once(" => ").unwrap();
        let error = expand(&syn::parse_str(source).unwrap()).expect_err(case);
        let said = format!("{} <- {error}", error.span().source_text().unwrap());
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn both_libraries_show_a_mistake_where_it_is() {
    let structs = r#"
        struct A(u8); => A <- this derive needs a struct with named fields
        struct A<T> { a: T } => <T> <- a schema has no generics
        #[pulumi(token = "A")] struct A; => "A" <- a token is `package:module:Type`
        #[pulumi(token = "a:b:C$D")] struct A; => "a:b:C$D" <- a token is
        struct A { #[pulumi(secert)] a: u8 } => secert <- `secert` is not one of `rename`, `secret`
        struct A { #[pulumi(secret = true)] a: u8 } => secret <- `secret` takes no value
        struct A { #[pulumi(default, default = 1)] a: u8 } => default <- `default` is given twice
        struct A { #[pulumi(flatten, secret)] a: B } => secret <- `secret` has no effect beside `flatten`
        struct A { a_b: u8, #[pulumi(rename = "aB")] c: u8 } => "aB" <- another is also `aB`"#;
    let enums = r#"
        struct A; => A <- `Enum` is for enums
        enum A {} => A <- an enum needs a listed value
        enum A { B, #[pulumi(other)] C } => C <- `other` is for one variant
        enum A { B(u8, u8) } => (u8, u8) <- a variant holds one value
        enum A { B(#[pulumi(secret)] u8) } => #[pulumi(secret)] <- this has no effect here
        enum A { B { a: u8 }, C { b: u8 } } => C <- `B` and `C` look the same on the wire
        enum A { B(u8), C(i64) } => C <- `B` and `C` look the same on the wire
        enum A { B(u8), C(Output<String>) } => Output<String> <- without a `tag`
        enum A { #[pulumi(rename = "c")] B(u8) } => rename <- `rename` has no effect
        #[pulumi(token = "a:B")] enum A { B(u8) } => token <- `token` has no effect
        #[pulumi(rename_all = "camelCase")] enum A { B(u8) } => rename_all <- `rename_all` has no effect
        #[pulumi(tag = "")] enum A { B } => "" <- a tag is not empty
        #[pulumi(tag = "kind")] enum A { B { kind: u8 } } => kind <- another is also `kind`
        #[pulumi(tag = "kind")] enum A { B, #[pulumi(other)] C(String) } => other <- `other` is not one of
        #[pulumi(rename_all = "snake_case")] enum A { B, #[pulumi(rename = "b")] C } => "b" <- another is also `b`
        #[pulumi(rename_all = "x")] enum A { B } => "x" <- use `camelCase`"#;
    for role in [Role::Object, Role::Provider] {
        assert_refused(|input| structure(input, role), structs);
        assert_refused(|input| any_enum(input, role), enums);
    }
}

#[test]
fn a_component_refuses_what_it_cannot_use() {
    let cases = r#"
        struct Site {} => Site <- a component needs `#[pulumi(token = "package:index:Site")]`
        #[pulumi(token = "index:Site")] struct Site; => "index:Site" <- a token is
        struct Site { #[pulumi(rename = "urn")] a: O } => "urn" <- every component has a `urn`
        struct Site { #[pulumi(default)] a: O } => default <- `default` is not one of
        struct Site { #[pulumi(replace)] a: O } => replace <- `replace` is not one of"#;
    assert_refused(|input| structure(input, Role::Component), cases);
}

#[test]
fn a_provider_refuses_attributes_that_cannot_hold() {
    let cases = r#"
        struct A { #[pulumi(read_only)] a: u8 } => read_only <- inputs lack
        struct A { #[pulumi(default, computed)] a: u8 } => computed <- a field cannot have both
        struct A { #[pulumi(auto_name(max = 8))] a: u8 } => 8 <- a name needs at least 9
        struct A { #[pulumi(rename = "__a")] a: u8 } => "__a" <- a property's name"#;
    assert_refused(|input| structure(input, Role::Provider), cases);
}

#[test]
fn a_method_is_refused_with_the_reason() {
    let cases = "
        impl T for A {} => T <- `#[pulumi::methods]` goes on a component's own `impl`
        impl A { pub async fn b(&self) {} } => async <- a method returns outputs at once
        impl A { pub fn b(&mut self) {} } => fn b(&mut self) <- a method takes `&self`
        impl A { pub fn b(&self, c: C, d: D) {} } => fn b(&self, c: C, d: D) <- a method takes";
    assert_refused(methods::expand, cases);
}

#[test]
fn settings_refuse_what_no_environment_can_hold() {
    let cases = r#"
        struct A(u8); => A <- this derive needs a struct with named fields
        struct A<T> { a: T } => <T> <- settings have no generics
        struct A { #[pulumi(secret)] a: String } => secret <- `secret` is not one of `rename`, `default`
        struct A { #[pulumi(rename = "A=B")] a: u8 } => "A=B" <- "A=B" cannot name an environment
        struct A { #[pulumi(rename = "A\0")] a: u8 } => "A\0" <- "A\0" cannot name an environment
        struct A { #[pulumi(rename = "")] a: u8 } => "" <- "" cannot name an environment
        struct A { _a: u8 } => _a <- "_A" cannot name an environment
        #[pulumi(prefix = "my-")] struct A { a: u8 } => "my-" <- "my-" cannot name an environment
        struct A { a: u8, #[pulumi(rename = "a")] b: u8 } => "a" <- `a` has the variable `A` too
        #[pulumi(prefix = "P_")] struct A { #[pulumi(rename = "P_B")] a: u8, b: u8 } => b <- `a` has the variable `P_B`
        struct A { a: Vec<Secret<String>> } => Vec<Secret<String>> <- write these in the order
        struct A { a: Secret<Option<u8>> } => Secret<Option<u8>> <- write these in the order
        struct A { #[pulumi(default)] a: Option<u8> } => default <- a field with a default is never
        struct A { register: u8 } => register <- the builder has a method"#;
    assert_refused(crate::settings::expand, cases);
}
