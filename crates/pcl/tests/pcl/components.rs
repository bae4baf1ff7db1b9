//! Local components.

use pulumi_pcl::*;

use crate::support::*;

fn strict(files: &[(&str, &str)]) -> Result<Program, Diagnostics> {
    bind_files(files, Strictness::Strict)
}

#[test]
fn components_that_feed_each_other_defer_one_input() {
    let program = program(
        "component a \"./side\" { input = b.result }\ncomponent b \"side/\" { input = a.result }",
    );
    let deferred = |index: usize| match &program.nodes[index].kind {
        NodeKind::Component(it) => (show(&it.inputs[0].value), it.inputs[0].deferred_until),
        other => panic!("{other:?}"),
    };
    assert_eq!(deferred(0), ("$1.result".into(), Some(NodeId(1))));
    assert_eq!(deferred(1), ("$0.result".into(), None));
    assert_eq!(program.components.len(), 1);
}

#[test]
fn a_component_comes_after_its_parent_even_if_it_feeds_it() {
    let program = program(
        "component child \"./side\" {\ninput = true\noptions { parent = parent }\n}\n\
         component parent \"./side\" { input = child.result }",
    );
    assert_eq!(program.nodes[0].name, "parent");
}

#[test]
fn an_input_is_an_output_only_if_one_reaches_it() {
    let outer = "config x bool {}\ncomponent inner \"../side\" { input = x }";
    for (argument, ty) in [("true", "bool"), ("secret(true)", "output(bool)")] {
        let main = format!("component it \"./outer\" {{ x = {argument} }}");
        let program = strict(&[
            ("main.pp", &main),
            ("outer/a.pp", outer),
            ("side/a.pp", SIDE),
        ])
        .unwrap();
        assert_eq!(
            node(&program.components[0].nodes, "input").ty.to_string(),
            ty
        );
    }
}

#[test]
fn an_error_in_a_component_names_its_file() {
    let main = ("main.pp", "component it \"./a\" {}");
    for (files, error) in [
        (&[main][..], "main.pp:1:14: the folder `a` has no .pp file"),
        (&[main, ("a/x.pp", "y = z")], "a/x.pp:1:5: unknown name `z`"),
        (
            &[main, ("a/x.pp", SIDE)],
            "main.pp:1:1: `a` is missing its required input `input`",
        ),
        (
            &[main, ("a/x.pp", "component up \"..\" {}")],
            "a/x.pp:1:14: the component in `.` would contain itself",
        ),
    ] {
        assert_eq!(strict(files).unwrap_err().to_string(), error);
    }
}

#[test]
fn components_nest_only_so_deep() {
    let paths: Vec<_> = (0..40)
        .map(|depth| "a/".repeat(depth) + "main.pp")
        .collect();
    let files: Vec<_> = paths
        .iter()
        .map(|path| (path.as_str(), "component it \"a\" {}"))
        .collect();
    assert!(
        strict(&files)
            .unwrap_err()
            .to_string()
            .ends_with("main.pp:1:14: components nest more than 32 deep")
    );
}
