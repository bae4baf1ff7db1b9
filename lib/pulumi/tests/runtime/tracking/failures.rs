//! Each way in which an output fails on a value, and what `recover` then gives.

use pulumi::Function;
use pulumi::prelude::*;

use super::engine::REFUSE;
use super::graph::{Graph, Node, Operation, node};

/// Each fails if its fact is known, and is otherwise unknown.
const FAILURES: &[Operation] = &[
    |g| {
        let (a, fact) = g.any();
        let fail = |value| -> Result<bool> { Err(format!("not {value:?}").into()) };
        node(a.try_apply(fail), fact)
    },
    |g| {
        let (a, fact) = g.any();
        let fail = async |value| -> Result<bool> { Err(format!("not {value:#?}").into()) };
        node(a.apply_async(fail), fact)
    },
    |g| {
        let (a, fact) = g.any();
        node(a.apply(|value| -> bool { panic!("{value:?}") }), fact)
    },
    |g| {
        let (a, fact) = g.any();
        node(a.apply(|_| pulumi::all([1]).index(1)), fact)
    },
    |g| {
        let (text, fact) = g.text();
        node(pulumi::format!("x{text}").to_int(), fact)
    },
    |g| {
        let (text, fact) = g.text();
        node(text.cast::<Serde<u8>>().apply(|_| true), fact)
    },
    |g| {
        let (text, fact) = g.text();
        (text.untyped().index(0), fact)
    },
    |g| {
        let (text, fact) = g.text();
        node(Output::<Map<bool>>::new(map! {}).get(text), fact)
    },
    |g| {
        let (a, fact) = g.any();
        node(pulumi::all([1]).index(a.apply(|_| -1)), fact)
    },
    |g| {
        let (a, fact) = g.present();
        let result = Function::new(REFUSE).set("it", a).invoke(&g.ctx);
        (result, fact.invoked(g.ctx.is_preview()))
    },
    |g| {
        let ((text, fact), name) = (g.text(), g.name("remote"));
        let group = Resource::remote_component("cloud:index:Group").register(&g.ctx, &name);
        let result = Function::new(REFUSE).set("it", text).call_on(&group);
        (result.get("it"), fact.needing(&name))
    },
];

/// A failure, after it has passed through one more operation.
pub fn failure(g: &mut Graph) -> Node {
    let (a, fact) = g.pick(FAILURES)(g);
    match g.pick(&[0, 1, 2, 3, 4, 5, 6]) {
        0 => (pulumi::secret(a), fact.secret(true)),
        1 => (a.apply(|value| value), fact),
        2 => (pulumi::all([a]).index(0), fact),
        3 => (a.get("key"), fact),
        4 => node(pulumi::to_json(a), fact),
        5 => node(pulumi::format!("{a:?}"), fact),
        _ => (a, fact),
    }
}

/// That something fails, and the message, are computed from the value that it fails on.
pub fn recovered(g: &mut Graph) -> Node {
    let ((failing, cause), (fallback, fact)) = (failure(g), g.any());
    let shown = g.shown.clone();
    let output = pulumi::recover(failing, move |message| {
        *shown.lock().unwrap() += &message;
        fallback
    });
    (output, cause.then(|_| fact))
}
