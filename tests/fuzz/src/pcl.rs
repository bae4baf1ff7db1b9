//! Fuzzes PCL, which must be refused with a place, or else bound soundly and written as Rust.

use std::sync::{Arc, LazyLock};

use pulumi_pcl::*;
use pulumi_schema::Package;

use crate::{assert_rust, grammar};

const EVERYTHING: &str = include_str!("../../../crates/pcl/tests/pcl/fixtures/everything.pp");
const SIDE: &str = include_str!("../../../crates/pcl/tests/pcl/fixtures/side.pp");

static SHOP: LazyLock<Packages> = LazyLock::new(|| {
    let shop = Package::parse(include_bytes!(
        "../../../crates/pcl/tests/pcl/fixtures/shop.json"
    ));
    let mut packages = Packages::default();
    packages.insert(Arc::new(shop.expect("the fixture is valid")));
    packages
});

pub const SEEDS: &[&str] = &[
    EVERYTHING,
    include_str!("../../../crates/programgen/tests/programs/values/main.pp"),
    "a = <<-E\n  b ${1 + 2}\n  %{ for n in [1] ~}${n}%{ endfor }\n  E\noutput c { value = a }",
    "config n int { default = 2 } // Why.\noutput m { value = {for i in range(n) : \"${i}\" => -i} }",
];

#[rustfmt::skip]
pub const WORDS: &[&str] = &[
    "\"", "${", "%{", "}", "{", "[", "]", "(", ")", "\n", "\r", "\\", "<<E\n", "<<-E\n", "\nE\n", "~", "...", "[*]",
    ".*", ".0", "?", ":", ",", "=", "=>", "-", "!", "#", "/*", "*/", "é", "\u{feff}", "\0", "\u{a0}", "1e308", "::",
    "18446744073709551615", "\\u", "for ", " in ", " if ", "resource ", "config ", "output ", "component ", "options {",
    "range", "null", "true", "secret(", "try(", "invoke(", "%{ if ", "%{ endif }", "%{ for ", "%{ endfor }",
];

pub fn text(data: &[u8]) -> bool {
    convert(&String::from_utf8_lossy(data))
}

pub fn well_formed(data: &[u8]) -> bool {
    convert(&grammar::program(data))
}

pub fn convert(text: &str) -> bool {
    let converted = || {
        let source = Source::from_files([("main.pp", text), ("side/main.pp", SIDE)])?;
        let program = bind(&source, &SHOP, Strictness::Lenient)?;
        check_places(text, &program.warnings);
        check_nodes(&program.nodes);
        (program.components.iter()).for_each(|it| check_nodes(&it.nodes));
        pulumi_programgen::generate(&program)
    };
    // The stack that the host gives a conversion.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    std::thread::scope(|scope| {
        let checked = thread.spawn_scoped(scope, || match converted() {
            Ok(generated) => {
                generated.files.values().for_each(|code| assert_rust(code));
                true
            }
            Err(Diagnostics(errors)) => {
                let is_ours = errors.iter().any(|it| it.message.contains("please report"));
                assert!(!errors.is_empty() && !is_ours, "{errors:?} for:\n{text}");
                check_places(text, &errors);
                false
            }
        });
        let checked = checked.expect("a thread starts").join();
        checked.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn check_places(text: &str, diagnostics: &[Diagnostic]) {
    let places = diagnostics.iter().map(|it| &it.location);
    for location in places.filter(|it| &*it.file == "main.pp") {
        let line = text.split('\n').nth(location.line as usize - 1);
        let width = line.expect("the line exists").chars().count();
        assert!(location.column as usize <= width + 1, "{location:?}");
    }
}

fn check_type(ty: &Type) {
    match ty {
        Type::Output(value) => assert!(!value.contains_output(), "{ty}"),
        Type::Optional(value) => assert!(
            !matches!(
                **value,
                Type::Output(_) | Type::Optional(_) | Type::Null | Type::Dynamic
            ),
            "{ty}"
        ),
        _ => {}
    }
    match ty {
        Type::List(inner) | Type::Map(inner) | Type::Optional(inner) | Type::Output(inner) => {
            check_type(inner)
        }
        Type::Record(fields) => fields.values().for_each(check_type),
        _ => {}
    }
}

fn check_nodes(nodes: &[Node]) {
    for (index, node) in nodes.iter().enumerate() {
        let mut last = index;
        if let NodeKind::Component(component) = &node.kind {
            let deferred = component
                .inputs
                .iter()
                .filter_map(|input| input.deferred_until);
            last = deferred.max().map_or(index, |id| id.0 + 1);
        }
        for expr in node.expressions() {
            expr.walk(&mut |expr| {
                check_type(&expr.ty);
                match &expr.kind {
                    ExprKind::Node(id) => assert!(id.0 < last && nodes[id.0].ty == expr.ty),
                    // An output that went unnoticed would be a lost dependency or secret.
                    ExprKind::Template(_)
                    | ExprKind::Binary(..)
                    | ExprKind::Unary(..)
                    | ExprKind::Convert(_)
                    | ExprKind::Index(..)
                    | ExprKind::Conditional(..)
                    | ExprKind::List(_)
                    | ExprKind::For(_) => {
                        let has_output = expr.children().iter().any(|child| child.ty.is_output());
                        assert!(!has_output || expr.ty.contains_output(), "{expr:?}");
                    }
                    _ => {}
                }
            });
        }
    }
}
