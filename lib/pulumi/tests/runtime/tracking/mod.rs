//! No graph of operations on outputs reveals a secret or loses a dependency.
//!
//! A random program is built together with a [model](model) of each of its outputs. Each output
//! then goes to the engine in every way, and must arrive as the model says: no less secret, and no
//! more. `PROPTEST_CASES` sets how many programs there are.

mod engine;
mod failures;
mod graph;
mod model;
mod operations;

use std::collections::BTreeSet;

use proptest::prelude::{ProptestConfig, any, prop, proptest};
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use pulumi::internal::{Recording, Request};
use pulumi::prelude::*;

use crate::names;
use graph::{Graph, Operation, SECRET};
use model::Fact;

/// Which operation, and the random numbers that it chooses with.
type Step = (Index, [u8; 8]);

fn operations() -> Vec<Operation> {
    use operations::{CLOSURES, COLLECTIONS, PARTS, TEXT, WRAPPERS};
    let recovered: &[Operation] = &[failures::recovered as Operation; 10];
    let inside = [
        CLOSURES,
        COLLECTIONS,
        PARTS,
        PARTS,
        TEXT,
        WRAPPERS,
        recovered,
    ];
    let outside = [engine::SOURCES, engine::RESOURCES, engine::CALLS];
    [inside.concat(), outside.concat()].concat()
}

fn grow(ctx: Context, steps: &[Step]) -> Graph {
    let mut g = Graph {
        // The graph outlives the run.
        ctx: ctx.detached(),
        nodes: Vec::new(),
        picks: Vec::new(),
        declassified: String::new(),
        shown: Default::default(),
        names: 0,
    };
    let operations = operations();
    let start = [2, 4, 6].map(|source| (engine::SOURCES[source], [0; 8]));
    let steps = steps
        .iter()
        .map(|(it, picks)| (*it.get(&operations), *picks));
    for (operation, picks) in start.into_iter().chain(steps) {
        g.picks = picks.into();
        let node = operation(&mut g);
        g.nodes.push(node);
    }
    g
}

fn send(g: &Graph, n: usize, output: &Output<Value>) {
    let (ctx, nested) = (&g.ctx, pulumi::value!({ "deep": [output] }));
    g.show(&(output, &nested));
    let thing = || Resource::custom("cloud:index:Thing");
    let both = thing().set("it", output).set("nested", &nested);
    both.register(ctx, format!("custom{n}"));
    thing().register_with(ctx, format!("triggered{n}"), |o| {
        o.replacement_trigger(output)
    });
    let remote = Resource::remote_component("cloud:index:Group").set("it", output);
    remote.register(ctx, format!("group{n}"));
    let local = Component::builder("my:index:Group").register(ctx, format!("component{n}"));
    local.register_outputs(map! { "it" => output });
    ctx.export(format!("export{n}"), output);
}

#[track_caller]
fn assert_sent(sent: Option<&Value>, fact: &Fact) {
    let sent = sent.cloned().unwrap_or_default();
    let is_hidden = match &sent {
        Value::Output(output) => matches!(output.value, Value::Secret(_)),
        other => matches!(other, Value::Secret(_)),
    };
    // A null is left out, and so has nothing to hide.
    assert_eq!(is_hidden, fact.secret && fact.value != Value::Null);
    assert_eq!(sent.revealed(), fact.value);
}

fn assert_arrived(run: &Recording, n: usize, fact: &Fact) {
    println!("output {n} should be {fact:?}");
    let needs = Vec::from_iter(fact.needs.iter().map(String::as_str));
    let [custom, triggered, group] =
        ["custom", "triggered", "group"].map(|name| run.resource(&format!("{name}{n}")));
    for resource in [custom, triggered, group] {
        assert_eq!(names(&resource.dependencies), needs);
    }
    for (resource, key) in [(custom, "it"), (custom, "nested"), (group, "it")] {
        let urns = resource.property_dependencies.get(key);
        assert_eq!(names(urns.map_or(&[][..], Vec::as_slice)), needs);
    }
    if let Some(Value::Output(output)) = group.inputs.get("it") {
        assert_eq!(names(&output.dependencies), needs);
    }

    assert_sent(custom.inputs.get("it"), fact);
    let deep = &custom.inputs["nested"].as_object().unwrap()["deep"];
    assert_sent(deep.as_list().unwrap().first(), fact);
    assert_sent(triggered.replacement_trigger.as_ref(), fact);
    assert_sent(group.inputs.get("it"), fact);
    assert_sent(run.exports().get(&format!("export{n}")), fact);
    let component = format!("::component{n}");
    let outputs = run.requests.iter().find_map(|request| match request {
        Request::Outputs(urn, outputs) if urn.ends_with(&component) => Some(outputs),
        _ => None,
    });
    assert_sent(outputs.unwrap().get("it"), fact);
}

fn secrets_in(text: &str) -> BTreeSet<&str> {
    (text
        .split(SECRET)
        .skip(1)
        .filter_map(|rest| rest.split('x').next()))
    .collect()
}

/// `Debug` of the requests has all that the engine is told but what is marked as secret.
fn assert_discreet(run: &Recording, g: &Graph) {
    let text = format!("{}{:?}", g.shown.lock().unwrap(), run.requests);
    let (found, allowed) = (secrets_in(&text), secrets_in(&g.declassified));
    assert!(found.is_subset(&allowed), "{found:?} in {text}");
}

fn steps() -> impl proptest::strategy::Strategy<Value = Vec<Step>> {
    prop::collection::vec(any::<Step>(), 1..16)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_output_arrives_with_its_secrecy_and_its_dependencies(
        steps in steps(),
        (preview, output_values) in any::<(bool, bool)>(),
    ) {
        let mut grown = None;
        let run = engine::recorder(preview, output_values).run(async |ctx| {
            let g = grown.insert(grow(ctx, &steps));
            g.nodes.iter().enumerate().for_each(|(n, node)| send(g, n, &node.0));
            Ok(())
        });
        assert!(run.succeeded, "{:?}", run.errors());
        let g = grown.unwrap();
        g.nodes.iter().enumerate().for_each(|(n, node)| assert_arrived(&run, n, &node.1));
        assert_discreet(&run, &g);
    }

    #[test]
    fn a_failure_fails_the_run_and_shows_no_secret(steps in steps(), picks in any::<[u8; 8]>()) {
        let mut grown = None;
        let run = engine::recorder(false, false).run(async |ctx| {
            let g = grown.insert(grow(ctx, &steps));
            g.picks = picks.into();
            let (failing, _) = failures::failure(g);
            g.ctx.export("it", pulumi::to_json(failing));
            Ok(())
        });
        crate::only_error(&run);
        assert_discreet(&run, &grown.unwrap());
    }
}
