//! Each way to make an output from others inside the program, with the rule for its result.

use std::collections::{BTreeMap, HashMap};

use pulumi::prelude::*;

use super::graph::{Graph, Node, Operation, node};
use super::model::Fact;
use crate::cloud::Disk;

/// Gives the value back unchanged, and does not look at it.
fn passes(g: &mut Graph, make: fn(&Context, Output<Value>) -> Output<Value>) -> Node {
    let (output, fact) = g.any();
    (make(&g.ctx, output), fact)
}

/// Gives the value back unchanged, once all of it is known.
fn reads(g: &mut Graph, make: fn(&Context, Output<Value>) -> Output<Value>) -> Node {
    let (output, fact) = passes(g, make);
    (output, fact.map(Value::clone))
}

fn joins<T: pulumi::Type>(
    g: &mut Graph,
    rule: fn(&Fact, &Fact) -> Fact,
    make: fn(Output<Value>, Output<Value>) -> Output<T>,
) -> Node {
    let ((a, first), (b, second)) = (g.any(), g.any());
    node(make(a, b), rule(&first, &second))
}

fn flat(outer: &Fact, inner: &Fact) -> Fact {
    outer.then(|_| inner.clone())
}

fn item(list: &Fact, index: usize) -> Fact {
    list.part(|list| (list.as_list().unwrap().get(index).cloned()).unwrap_or_default())
}

fn field(object: &Fact, key: &str) -> Fact {
    object.part(|object| (object.as_object().unwrap().get(key).cloned()).unwrap_or_default())
}

/// What is found by a key that comes from an output.
fn keyed(found: Fact, key: &Fact) -> Fact {
    key.then(|_| found.clone()).and(&found)
}

fn parsed<T: pulumi::Type>(
    g: &mut Graph,
    (text, value): (&'static str, Value),
    parse: fn(&Output<String>) -> Output<T>,
) -> Node {
    let (a, fact) = g.any();
    node(parse(&a.apply(move |_| text)), fact.map(|_| value))
}

pub const CLOSURES: &[Operation] = &[
    |g| reads(g, |_, a| a.apply(|value| value)),
    |g| reads(g, |_, a| a.try_apply(Ok)),
    |g| reads(g, |_, a| a.apply_async(async |value| Ok(value))),
    |g| reads(g, |_, a| a.apply(Output::<Value>::new)),
    |g| reads(g, |_, a| pulumi::all((1, &a)).apply(|(_, value)| value)),
    |g| reads(g, |_, a| pulumi::all([a]).apply(|mut all| all.remove(0))),
    |g| {
        reads(g, |_, a| {
            let typed = a.cast::<Serde<serde_json::Value>>();
            typed.apply(|json| json).untyped()
        })
    },
    |g| {
        reads(g, |ctx, a| {
            let ctx = ctx.clone();
            a.apply(move |value| {
                ctx.info(format!("{value:?}"));
                ctx.warn(format!("{value:#?}"));
                ctx.debug(value.as_str().unwrap_or_default());
                value
            })
        })
    },
    |g| joins(g, flat, |a, b| a.apply(move |_| b)),
    |g| joins(g, flat, |a, b| a.try_apply(move |_| Ok(b))),
    |g| joins(g, flat, |a, b| a.apply_async(async move |_| Ok(b))),
    |g| {
        let rule = |a: &Fact, b: &Fact| flat(a, &a.list(b));
        joins(g, rule, |a, b| {
            a.apply(|a| Output::<Vec<Value>>::new(list![a, b]))
        })
    },
    |g| {
        let (a, fact) = g.any();
        let hidden = fact.then(|value| Fact::of(value.clone()).secret(true));
        (a.apply(pulumi::secret), hidden)
    },
    |g| {
        let (a, fact) = g.any();
        node(a.apply(|_| None::<String>), fact.map(|_| Value::Null))
    },
    |g| passes(g, |ctx, a| ctx.spawn(async { Ok(a) })),
    |g| {
        passes(g, |ctx, a| {
            let (later, resolver) = ctx.deferred();
            resolver.resolve(a);
            later
        })
    },
    |g| passes(g, |_, a| pulumi::recover(a, |message| message)),
];

pub const WRAPPERS: &[Operation] = &[
    |g| passes(g, |_, a| Output::new(&a)),
    |g| passes(g, |_, a| a.cast::<bool>().clone().untyped()),
    |g| passes(g, |_, a| Some(a).into_output().untyped()),
    |g| passes(g, |_, a| pulumi::value!(a).into_output()),
    |g| passes(g, |_, a| a.to_option().untyped()),
    |g| {
        let (a, fact) = g.any();
        (pulumi::secret(a), fact.secret(true))
    },
    |g| {
        let (a, fact) = g.any();
        g.declassified += &format!("{:?}", fact.value);
        (pulumi::unsecret(a), fact.secret(false))
    },
    |g| {
        let rule =
            |a: &Fact, b: &Fact| a.then(|value| if *value == Value::Null { b } else { a }.clone());
        joins(g, rule, |a, b| a.to_option().unwrap_or(b))
    },
];

pub const COLLECTIONS: &[Operation] = &[
    |g| joins(g, Fact::list, |a, b| pulumi::all((a, &b))),
    |g| joins(g, Fact::list, |a, b| pulumi::all(vec![a, b])),
    |g| joins(g, Fact::list, |a, b| pulumi::all(&[a, b][..])),
    |g| joins::<Vec<Value>>(g, Fact::list, |a, b| Output::new(list![a, b])),
    |g| joins(g, Fact::list, |a, b| list::<Value>([a, b]).into_output()),
    |g| joins(g, Fact::list, |a, b| pulumi::all(pulumi::value!([a, b]))),
    |g| {
        joins(g, Fact::object, |a, b| {
            pulumi::all(BTreeMap::from([("key", a), ("label", b)]))
        })
    },
    |g| {
        joins(g, Fact::object, |a, b| {
            pulumi::all(HashMap::from([("key", a), ("label", b)]))
        })
    },
    |g| {
        joins::<Map<Value>>(g, Fact::object, |a, b| {
            Output::new(map! { "key" => a, "label" => b })
        })
    },
    |g| {
        joins::<Map<Value>>(g, Fact::object, |a, b| {
            Output::new([("key", a), ("label", b)])
        })
    },
    |g| {
        let ((a, key), (b, label)) = (g.present(), g.text());
        let disk = Disk::builder().untyped("key", a).label(b).assume_complete();
        g.show(&disk);
        node(disk.into_output(), key.object(&label))
    },
];

pub const PARTS: &[Operation] = &[
    |g| {
        let ((list, fact), index) = (g.list(), g.pick(&[0, 1, 2]));
        node(list.index(index).to_option(), item(&fact, index))
    },
    |g| {
        let ((list, fact), (by, key), index) = (g.list(), g.any(), g.pick(&[0, 1, 2]));
        let found = list.untyped().index(by.apply(move |_| index));
        node(found.to_option(), keyed(item(&fact, index), &key))
    },
    |g| {
        let ((object, fact), name) = (g.object(), g.pick(&["key", "label", "none"]));
        node(object.untyped().get(name).to_option(), field(&fact, name))
    },
    |g| {
        let ((object, fact), (by, key)) = (g.object(), g.any());
        let name = g.pick(&["key", "label", "none"]);
        let found = object.get(by.apply(move |_| name));
        node(found.to_option(), keyed(field(&fact, name), &key))
    },
    |g| {
        let (object, fact) = g.object();
        let label = object.cast::<Disk>().label();
        node(label.to_option(), field(&fact, "label"))
    },
    |g| {
        let (text, fact) = g.text();
        let disk = Disk::builder().size(1).label(text).into_output();
        node(disk.apply(|disk| disk.label()), fact)
    },
    |g| {
        let (object, fact) = g.object();
        let key = object.apply(|mut fields| fields.remove("key"));
        node(key, flat(&fact, &field(&fact, "key")))
    },
];

pub const TEXT: &[Operation] = &[
    |g| {
        let ((a, first), (b, second)) = (g.text(), g.any());
        let expected = first.list(&second).map(|_| {
            let (a, b) = (first.value.as_str().unwrap(), &second.value);
            format!("{a}/{b:?}")
        });
        node(pulumi::format!("{a}/{:?}", b), expected)
    },
    |g| {
        let (a, fact) = g.any();
        node(pulumi::to_json(a), fact.json())
    },
    |g| {
        joins(
            g,
            |a, b| a.object(b).json(),
            |a, b| pulumi::json!({ "key": a, "label": b }),
        )
    },
    |g| reads(g, |_, a| pulumi::json!([a]).parse_json().index(0)),
    |g| parsed(g, ("7", 7.into()), Output::to_int),
    |g| parsed(g, ("0.5", 0.5.into()), Output::to_number),
    |g| parsed(g, ("true", true.into()), Output::to_bool),
];
