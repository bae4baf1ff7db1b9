//! Enums, unions, collections and the results of functions.

use pulumi::prelude::*;
use serde_json::json;

use crate::wire::{answering, assert_round_trip, called, exports, received, run, run_on, sent};

#[test]
fn enums_are_open_and_their_values_distinct() {
    use pulumi_numenums::types::{Level, Port, Ratio};
    use pulumi_strenums::types::{Aliased, Status};
    assert_round_trip(Status::Unlisted("new".into()), r#""new""#);
    assert_round_trip(Level::Unlisted(5), "5");
    assert!(matches!(Status::from("Other"), Status::Other));
    assert!(matches!(Aliased::from("s"), Aliased::Small));
    assert_ne!(Level::Minus1, Level::_1);
    assert_ne!(Ratio::_1_5, Ratio::_15);
    assert_eq!(Port::Web, Port::Http);
}

#[test]
fn a_recursive_value_is_built_and_read_three_levels_deep() {
    use pulumi_recur::types::{Node, Wrapper};
    use pulumi_recur::unions::WrapperInner;
    let run = run(|ctx| {
        let node = |label| Node::builder().label(label).children(list![]);
        let root = node("a").next(node("b").children([node("c").named([("k", node("d"))])]));
        let wrapper =
            Wrapper::builder().inner(Wrapper::builder().inner(Wrapper::builder().inner("w")));
        let graph = pulumi_recur::Graph::builder()
            .root(root)
            .wrapper(wrapper)
            .register(ctx, "graph");
        ctx.export(
            "label",
            graph
                .root()
                .next()
                .children()
                .index(0)
                .named()
                .get("k")
                .label(),
        );
        let depth = graph.wrapper().apply(|outer| {
            let inner = |wrapper: &Wrapper| match wrapper.inner() {
                WrapperInner::Wrapper(inner) => Some(inner),
                _ => None,
            };
            std::iter::successors(Some(outer), inner).count()
        });
        ctx.export("depth", depth);
    });
    assert_eq!(exports(&run), json!({"label": "d", "depth": 3}));
}

#[test]
fn a_tag_is_filled_in_and_alone_picks_the_member() {
    use pulumi_tagged::types::{Bucket, Git, Nothing, Svn};
    use pulumi_tagged::unions::{PipelineSource as Source, PipelineUnmapped as Unmapped};
    let run = run(|ctx| {
        let pipeline = pulumi_tagged::Pipeline::builder().source(Nothing::builder());
        let pipeline = pipeline.mirrors(list![Git::builder().url("g"), Svn::builder()]);
        pipeline
            .unmapped(Bucket::builder())
            .register(ctx, "pipeline");
        let svn = received::<Source>(json!({"kind": "svn", "url": "u"}));
        let bucket = received::<Unmapped>(json!({"kind": "s3-bucket", "url": "u"}));
        let other = received::<Source>(json!({"kind": "hg", "url": "u"}));
        let picked = list![
            svn.apply(|s| matches!(s, Source::Svn(_))),
            bucket.apply(|s| matches!(s, Unmapped::Bucket(_))),
            other.apply(|s| matches!(s, Source::Unlisted(_))),
        ];
        ctx.export("picked", picked);
    });
    let mirrors = json!([{"kind": "git", "url": "g"}, {"kind": "svn"}]);
    let expected =
        json!({"source": {"kind": "none"}, "mirrors": mirrors, "unmapped": {"kind": "s3-bucket"}});
    assert_eq!(sent(&run, "pipeline"), expected);
    assert_eq!(exports(&run)["picked"], json!([true, true, true]));
}

#[test]
fn every_member_of_a_plain_union_can_be_passed() {
    use pulumi_untagged::Setting;
    use pulumi_untagged::types::{ByName, ByPath, Size};
    let run = run(|ctx| {
        let first = Setting::builder()
            .port(80)
            .flipped("f")
            .amount(1)
            .one_or_many("one")
            .lists(["a"]);
        let first = first
            .size("odd")
            .target(ByName::builder().name("n"))
            .nested(true)
            .anything(5);
        let first = first
            .mixed_list(list!["a", true, 0.5])
            .content(Asset::text("a"))
            .register(ctx, "first");
        let second = Setting::builder()
            .port("http")
            .flipped(first.port())
            .amount(1.5)
            .one_or_many(["a", "b"]);
        let second = second
            .lists([1])
            .size(Size::Large)
            .target(ByPath::builder().path("p"))
            .nested(2);
        second
            .content(Archive::remote("file:///a.zip"))
            .register(ctx, "second");
        Setting::builder()
            .port(first.id())
            .target(map! { "k" => "v" })
            .nested("s")
            .register(ctx, "third");
    });
    let first = json!({
        "port": 80, "flipped": "f", "amount": 1, "oneOrMany": "one", "lists": ["a"], "size": "odd",
        "target": {"name": "n"}, "nested": true, "anything": 5, "mixedList": ["a", true, 0.5], "content": "$asset",
    });
    let second = json!({
        "port": "http", "flipped": 80, "amount": 1.5, "oneOrMany": ["a", "b"], "lists": [1], "size": "large",
        "target": {"path": "p"}, "nested": 2, "content": "$archive",
    });
    assert_eq!((sent(&run, "first"), sent(&run, "second")), (first, second));
    assert_eq!(
        sent(&run, "third"),
        json!({"port": "first-id", "target": {"k": "v"}, "nested": "s"})
    );
}

#[test]
fn reading_a_plain_union_loses_no_field() {
    use pulumi_untagged::unions::SettingTarget as Target;
    for (value, expected) in [
        (json!({"name": "n"}), "ByName"),
        (json!({"name": "n", "path": "p"}), "ByPath"),
        (json!({"name": "n", "other": "o"}), "StringMap"),
        (json!({"name": "n", "other": 1}), "ByName"),
    ] {
        let run = run(|ctx| {
            let target = received::<Target>(value.clone());
            ctx.export("same", target.apply(|target| target));
            ctx.export("member", target.apply(|target| format!("{target:?}")));
        });
        assert_eq!(exports(&run)["same"], value);
        assert!(
            exports(&run)["member"]
                .as_str()
                .unwrap()
                .starts_with(expected),
            "{value}"
        );
    }
}

#[test]
fn nested_collections_round_trip() {
    use pulumi_nesting::types::{Cell, Shade};
    let run = run(|ctx| {
        let grid = pulumi_nesting::Grid::builder()
            .cube([[[Cell::builder().score(0.5)]]])
            .lookup([("a", [("b", [[("c", 1)]])])])
            .shades([("s", [Shade::Dark])])
            .document(json!({"a": [1, null]}))
            .secrets([("k", ["v"])])
            .register(ctx, "grid");
        ctx.export("score", grid.cube().apply(|cube| cube[0][0][0].score()));
        ctx.export("count", grid.lookup().get("a").get("b").index(0).get("c"));
        ctx.export(
            "dark",
            grid.shades().apply(|shades| shades["s"] == [Shade::Dark]),
        );
        ctx.export("document", grid.document());
    });
    assert_eq!(
        sent(&run, "grid")["secrets"],
        json!({"$secret": {"k": ["v"]}})
    );
    assert_eq!(
        exports(&run),
        json!({"score": 0.5, "count": 1, "dark": true, "document": {"a": [1, null]}})
    );
}

#[test]
fn an_empty_object_differs_from_unset() {
    let run = run(|ctx| {
        let switch =
            pulumi_empties::Switch::builder().enabled(pulumi_empties::types::Marker::builder());
        switch.register(ctx, "switch");
        ctx.export("orphan", pulumi_empties::unused::types::Orphan::builder());
    });
    assert_eq!(sent(&run, "switch"), json!({"enabled": {}}));
    assert_eq!(exports(&run), json!({"orphan": {}}));
}

#[test]
fn functions_of_every_shape_give_their_results() {
    use pulumi_fnshapes::*;
    let engine = answering(json!({
        "fnshapes:index:whoAmI": {"user": "me"},
        "fnshapes:index:count": {"result": 2},
        "fnshapes:index:listRows": {"result": [{"label": "l"}]},
        "fnshapes:index:firstRow": {"label": "f"},
        "fnshapes:index:mood": {"result": "calm"},
        "fnshapes:index:decode": {"result": {"a": 1}},
        "fnshapes:index:pad": {"result": "..a"},
    }));
    let run = run_on(engine, |ctx| {
        let _: Output<()> = ping().invoke(ctx);
        ctx.export("user", who_am_i().invoke(ctx).user());
        ctx.export("count", count().invoke(ctx));
        ctx.export("row", list_rows().invoke(ctx).index(0).label());
        ctx.export("first", first_row().invoke(ctx).label());
        ctx.export(
            "calm",
            mood().invoke(ctx).apply(|mood| mood == types::Mood::Calm),
        );
        ctx.export("any", decode().invoke(ctx));
        ctx.export("padded", pad("a", 3, ".").invoke(ctx));
        let _ = between(1, None::<&str>, 2.5).invoke(ctx);
    });
    let expected = json!({"user": "me", "count": 2, "row": "l", "first": "f", "calm": true, "any": {"a": 1}, "padded": "..a"});
    assert_eq!(exports(&run), expected);
    assert_eq!(called(&run, "fnshapes:index:ping"), json!({}));
    assert_eq!(
        called(&run, "fnshapes:index:pad"),
        json!({"text": "a", "width": 3, "fill": "."})
    );
    assert_eq!(
        called(&run, "fnshapes:index:between"),
        json!({"self": 1, "in": 2.5})
    );
}
