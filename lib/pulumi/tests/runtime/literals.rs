//! What `new!` sends, and when it evaluates its fields.

use std::cell::RefCell;
use std::collections::HashMap;

use pulumi::prelude::*;
use pulumi::sdk as rt;
use serde_json::json;

use crate::cloud::{Cluster, Disk, DiskStatus, Server, ServerBuilder, get_image};
use crate::*;

rt::object! { Tree }
rt::object_builder! { TreeBuilder for Tree, missing: (), complete: (), presets: &[
    rt::Preset { key: "kind", env: &[], kind: rt::Scalar::Text, value: rt::Constant::Text("tree"), secret: false },
] }
rt::union! { Storage {
    Disk(Disk) = rt::Shape::Object { required: &["size"], known: &["size", "label"] },
    String(String) = rt::Shape::Text,
} accepts: [Disk, String] }
rt::union! { Node {
    Disk(Disk) = rt::Shape::Tagged("kind", "disk"),
    Tree(Tree) = rt::Shape::Tagged("kind", "tree"),
} accepts: [Disk, Tree] }
// This must compile, though its object has no builder.
rt::union! { Status {
    DiskStatus(DiskStatus) = rt::Shape::Object { required: &[], known: &[] },
    String(String) = rt::Shape::Text,
} accepts: [DiskStatus, String] }

macro_rules! setters {
    ($($name:ident $key:literal: $ty:ty,)*) => {
        impl<S> TreeBuilder<S> {$(
            fn $name(self, value: impl OptionalInput<$ty>) -> Self {
                Self { inner: self.inner.set($key, value) }
            }
        )*}
    };
}

setters! {
    left "left": Tree,
    size "size": i64,
    flag "flag": bool,
    r#type "type": String,
    storage "storage": Vec<Storage>,
    nodes "nodes": Vec<Node>,
    sizes "sizes": Vec<Vec<i64>>,
}

fn sent(builder: impl FnOnce(&Context) -> ServerBuilder) -> Value {
    let run = up(async |ctx| {
        builder(&ctx).register(&ctx, "it");
        Ok(())
    });
    let mut inputs = run.resource("it").inputs.to_map();
    inputs.retain(|key, _| key != "region" && key != "tier");
    inputs.into()
}

fn exported(tree: impl Input<Value>) -> Value {
    let run = up(async |ctx| {
        ctx.export("it", tree);
        Ok(())
    });
    run.exports()["it"].clone()
}

#[test]
fn objects_lists_and_maps_nest_and_mix_with_builders_and_outputs() {
    let inputs = sent(|ctx| {
        let (other, label, key) = (server(ctx, "other"), "boot", String::from("logs"));
        new!(Server {
            region: "north",
            names: ["a", other.id(), &key],
            disks: [{ size: 1, label }, Disk::builder().size(2), new!(Disk { size: 3 })],
            mounts: { "data": [{ size: Output::<i64>::new(4) }], (&key): [] },
            tags: {},
            extra: { "list": [1, "two", { "id": other.id() }, Value::Null], "empty": {} },
            label: None::<&str>,
        })
        .count(5)
    });
    let expected = json!({
        "names": ["a", "other-id", "logs"],
        "disks": [{ "size": 1, "label": "boot" }, { "size": 2 }, { "size": 3 }],
        "mounts": { "data": [{ "size": 4 }], "logs": [] },
        "tags": {},
        "extra": { "list": [1, "two", { "id": "other-id" }, null], "empty": {} },
        "count": 5,
    });
    assert_eq!(inputs, value(expected));
}

#[test]
fn a_nested_output_keeps_its_secrecy_and_its_dependency() {
    let run = up(async |ctx| {
        let label = pulumi::secret(server(&ctx, "other").id());
        new!(Server { region: "north", mounts: { "data": [{ size: 1, label }] } })
            .register(&ctx, "it");
        Ok(())
    });
    let it = run.resource("it");
    assert!(it.inputs["mounts"].any(&mut |part| matches!(part, Value::Secret(_))));
    assert_eq!(names(&it.dependencies), ["other"]);
}

#[test]
fn a_nested_object_gets_its_presets_and_a_union_its_member() {
    let tree = new!(Tree {
        type: "oak",
        left: {},
        storage: ["tape", { size: 1 }],
        nodes: [_::Disk { size: 2 }, _::Tree { size: 3 }, _::Tree {}],
    });
    let expected = json!({
        "kind": "tree",
        "type": "oak",
        "left": { "kind": "tree" },
        "storage": ["tape", { "size": 1 }],
        "nodes": [{ "size": 2 }, { "kind": "tree", "size": 3 }, { "kind": "tree" }],
    });
    assert_eq!(exported(tree), value(expected));
}

#[test]
fn fields_replace_those_of_a_base_which_can_serve_again() {
    let inputs = sent(|_| {
        let (disk, tags) = (
            new!(Disk {
                size: 1,
                label: "base"
            }),
            [("a", "1"), ("b", "2")],
        );
        let base = Server::builder().region("north").count(1);
        new!(Server {
            disks: [{ label: "own", ..disk }, { ..&disk, size: 2 }, { ..disk }],
            tags: { "b": "own", ..tags },
            extra: { ..None::<Map<i64>>, "c": 3 },
            ..base
        })
    });
    let expected = json!({
        "count": 1,
        "disks": [{ "size": 1, "label": "own" }, { "size": 2, "label": "base" }, { "size": 1, "label": "base" }],
        "tags": { "a": "1", "b": "own" },
        "extra": { "c": 3 },
    });
    assert_eq!(inputs, value(expected));
}

#[test]
fn a_replaced_entry_of_a_base_is_no_dependency() {
    let run = up(async |ctx| {
        let tags = map! { "owner" => server(&ctx, "other").id() };
        let base = Server::builder().region("north");
        new!(Server { tags: { "owner": "me", ..tags }, ..base }).register(&ctx, "it");
        Ok(())
    });
    assert!(run.resource("it").dependencies.is_empty());
    assert!(run.warnings().is_empty(), "{:?}", run.warnings());
}

#[test]
fn a_list_repeats_an_item_and_methods_follow_braces() {
    let inputs = sent(|_| {
        new!(Server {
            region: "north",
            disks: [
                for (size, label) in [(1, "a"), (2, "b")] => { size, label },
                { label: "c" }.untyped("size", "big").assume_complete(),
            ],
            tags: [("a", "1"), ("b", String::from("2"))],
        })
    });
    let expected = json!({
        "disks": [{ "size": 1, "label": "a" }, { "size": 2, "label": "b" }, { "size": "big", "label": "c" }],
        "tags": { "a": "1", "b": "2" },
    });
    assert_eq!(inputs, value(expected));
}

#[test]
fn each_expression_is_evaluated_once_and_in_order() {
    let order = RefCell::new(Vec::new());
    let note = |step: i64| {
        order.borrow_mut().push(step);
        step
    };
    let _tree = new!(Tree {
        size: note(1),
        left: { left: { size: note(2) }, sizes: [[note(3)], [for n in note(4)..5 => note(n + 1)]] },
        storage: [{ size: note(6) }],
        flag: note(7) > 0,
        ..Tree::builder().size(note(0))
    });
    assert_eq!(*order.borrow(), [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_field_can_await_fail_and_leave_a_loop() {
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    async fn tree(size: &str) -> Result<TreeBuilder> {
        let later = async { 1 };
        Ok(new!(Tree { left: { sizes: [[later.await, size.parse::<i64>()?]] } }))
    }
    let run = up(async |ctx| {
        assert!(tree("big").await.is_err());
        for size in [None, Some("2")] {
            let tree = new!(Tree {
                left: { left: match size { Some(size) => sendable(tree(size)).await?, None => continue } },
            });
            ctx.export("it", tree);
        }
        Ok(())
    });
    let sizes = json!({ "kind": "tree", "left": { "kind": "tree", "sizes": [[1, 2]] } });
    let expected = json!({ "kind": "tree", "left": { "kind": "tree", "left": sizes } });
    assert_eq!(run.exports()["it"], value(expected));
}

#[test]
#[expect(unused_braces, reason = "a block must not be taken for an object")]
fn a_comma_inside_an_expression_does_not_end_its_field() {
    type Number<const A: u8, const B: u8> = i64;
    let (one, two) = (1_i64, 2_i64);
    let fold = |add: fn(i64, i64) -> i64| add(1, 2);
    let tree = new!(Tree {
        flag: one < two,
        left: { flag: two > one || one << 1 < two, size: one | two },
        sizes: [
            [HashMap::<i64, fn(i64) -> i64>::new().len(), <HashMap<i64, i64>>::new().len()],
            [fold(|a, b| a + b), one | 4, two | 4],
            [{ let three = one + two; three * 2 }, { one + two }],
            [7; 2],
            [one, two].map(|n| n * 10),
        ],
        size: 8 as Number<1, 2>,
    });
    let expected = json!({
        "kind": "tree",
        "flag": true,
        "left": { "kind": "tree", "flag": true, "size": 3 },
        "sizes": [[0, 0], [3, 5, 6], [6, 3], [7, 7], [10, 20]],
        "size": 8,
    });
    assert_eq!(exported(tree), value(expected));
}

#[test]
fn a_function_a_method_and_a_lookup_take_literals() {
    let run = up(async |ctx| {
        let family = "debian";
        ctx.export("image", new!(get_image() { family }).invoke(&ctx));
        let cluster = new!(Cluster { names: ["a"] }).register(&ctx, "cluster");
        let _login = new!(cluster.login() { user: "root" }).call();
        new!(Server::state_builder() { region: "south" }).look_up(&ctx, "old", "id");
        Ok(())
    });
    let requests = format!("{:?}", run.requests);
    assert_has(&requests, &["debian", "root", "south"]);
}

/// The test would never compile if either the expansion or its check doubled at each level.
#[test]
fn a_literal_can_nest_deeply_and_come_from_another_macro() {
    macro_rules! nest {
        ([] $inner:tt) => { new!(Tree $inner) };
        ([$level:tt $($rest:tt)*] $inner:tt) => { nest!([$($rest)*] { left: $inner }) };
    }
    let whole = exported(
        nest!([x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x] { size: 1 }),
    );
    let mut tree = &whole;
    let mut depth = 0;
    while let Some(left) = tree.as_object().unwrap().get("left") {
        (tree, depth) = (left, depth + 1);
    }
    assert_eq!(depth, 40);
}
