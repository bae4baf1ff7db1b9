use std::sync::{Arc, LazyLock};

use pulumi_pcl::*;
use pulumi_schema::Package;

pub const EVERYTHING: &str = include_str!("fixtures/everything.pp");
pub const SIDE: &str = include_str!("fixtures/side.pp");

pub static SHOP: LazyLock<Packages> = LazyLock::new(|| {
    let mut packages = Packages::default();
    packages.insert(Arc::new(
        Package::parse(include_bytes!("fixtures/shop.json")).unwrap(),
    ));
    packages
});

pub fn bind_files(files: &[(&str, &str)], strictness: Strictness) -> Result<Program, Diagnostics> {
    bind(
        &Source::from_files(files.iter().copied())?,
        &SHOP,
        strictness,
    )
}

#[track_caller]
pub fn program(text: &str) -> Program {
    bind_files(
        &[("main.pp", text), ("side/main.pp", SIDE)],
        Strictness::Strict,
    )
    .unwrap()
}

#[track_caller]
pub fn errors(text: &str) -> String {
    bind_files(&[("main.pp", text)], Strictness::Strict)
        .unwrap_err()
        .to_string()
}

#[track_caller]
pub fn node<'a>(nodes: &'a [Node], name: &str) -> &'a Node {
    nodes.iter().find(|node| node.name == name).unwrap()
}

#[track_caller]
pub fn resource<'a>(program: &'a Program, name: &str) -> &'a Resource {
    match &node(&program.nodes, name).kind {
        NodeKind::Resource(resource) => resource,
        other => panic!("{other:?}"),
    }
}

/// The value of a local that is this expression.
#[track_caller]
pub fn value(expression: &str) -> Expr {
    node(&program(&format!("it = {expression}\n")).nodes, "it").expressions()[0].clone()
}

/// An expression in short, with each conversion as `<type>operand`.
pub fn show(expr: &Expr) -> String {
    let parts = || {
        expr.children()
            .into_iter()
            .map(show)
            .collect::<Vec<_>>()
            .join(" ")
    };
    match &expr.kind {
        ExprKind::Null => "null".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Number(value) => format!("{value:?}"),
        ExprKind::String(value) => format!("{value:?}"),
        ExprKind::EnumValue(index) => format!("#{index}"),
        ExprKind::Node(id) => format!("${}", id.0),
        ExprKind::Variable(variable) => variable.name.clone(),
        ExprKind::List(_) => format!("[{}]", parts()),
        ExprKind::Object(_) => format!("{{{}}}", parts()),
        ExprKind::Property(_, name) => format!("{}.{name}", parts()),
        ExprKind::Convert(_) => format!("<{}>{}", expr.ty, parts()),
        ExprKind::Builtin(function, _) => format!("{}({})", function.name(), parts()),
        ExprKind::Binary(op, ..) => format!("{op:?}({})", parts()),
        other => {
            let name: String = format!("{other:?}")
                .chars()
                .take_while(char::is_ascii_alphabetic)
                .collect();
            format!("{name}({})", parts())
        }
    }
}
