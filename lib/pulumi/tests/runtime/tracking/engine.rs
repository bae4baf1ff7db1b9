//! Each way in which the engine gives an output, with the rule for its result.

use pulumi::internal::{Recorder, Reply, Request};
use pulumi::prelude::*;
use pulumi::{Function, Stash};

use super::graph::{Operation, SECRET, node};
use super::model::Fact;
use crate::cloud::{Server, get_image};
use crate::server;

pub const ECHO: &str = "cloud:index:echo";

/// A function or a method that quotes its arguments in a complaint, if it knows them.
pub const REFUSE: &str = "cloud:index:refuse";

/// The protocol's numbers for output values in functions and in methods.
const OUTPUT_VALUES: [u8; 2] = [17, 18];

fn pair(first: Value, second: Value) -> Value {
    Fact::of(first).object(&Fact::of(second)).value
}

pub fn recorder(preview: bool, output_values: bool) -> Recorder {
    let answer = move |request: &Request| {
        let mut reply = Reply::default();
        match request {
            Request::Features if output_values => reply.features = OUTPUT_VALUES.into(),
            Request::Read(stack) if stack.token == "pulumi:pulumi:StackReference" => {
                let outputs = pair(Value::from("hushSx").into_secret(), "shared".into());
                reply.properties.insert("outputs".into(), outputs);
            }
            Request::Invoke(call) | Request::Call(call) => {
                let (key, given) = call.arguments.iter().find(|it| it.0 != "__self__")?;
                let plain = given.clone().revealed();
                if call.token == REFUSE && !plain.contains_unknown() {
                    reply.failures.push((key.clone(), format!("{plain:?}")));
                }
                // A function may know nothing of secrets, but a method must.
                let is_method = matches!(request, Request::Call(_));
                let echo = if is_method { given.clone() } else { plain };
                reply.properties.insert(key.clone(), echo);
            }
            _ => return None,
        }
        Some(reply)
    };
    (Recorder::new().preview(preview).reply(answer))
        .config("project:plain", "open")
        .secret_config("project:word", "hushWx")
        .secret_config("project:words", r#"["hushAx", "hushBx"]"#)
}

/// These need no operand, and between them give each kind of one.
pub const SOURCES: &[Operation] = &[
    |g| {
        let text = g.ctx.config().string("plain").unwrap();
        node(text.into_output(), Fact::of("open"))
    },
    |g| {
        g.show(&g.ctx.config().string("word"));
        g.show(&g.ctx.config().require_secret::<Serde<u8>>("word"));
        let word = g.ctx.config().secret("word").unwrap();
        node(word, Fact::of("hushWx").secret(true))
    },
    |g| {
        let words = g.ctx.config().require_secret::<Vec<String>>("words");
        let fact = Fact::of("hushAx").list(&Fact::of("hushBx"));
        node(words.unwrap(), fact.secret(true))
    },
    |g| {
        let text = g.name(SECRET);
        node(pulumi::secret(&text), Fact::of(text).secret(true))
    },
    |g| {
        let text = g.name(SECRET);
        let whole = pair("open".into(), Value::from(&*text).into_secret());
        g.show(&whole);
        let fact = Fact::of("open").object(&Fact::of(text));
        node(whole.into_output(), fact.secret(true))
    },
    |g| {
        let name = g.name("new");
        let fact = g.computed(format!("{name}-id")).needing(&name);
        node(server(&g.ctx, &name).id(), fact)
    },
    |g| {
        let name = g.name("new");
        let fact = Fact::of("north").needing(&name);
        node(server(&g.ctx, &name).region(), fact)
    },
    |g| {
        let name = g.name("new");
        let fact = g.computed(Value::Null).needing(&name);
        node(server(&g.ctx, &name).address().to_option(), fact)
    },
    |g| {
        let (name, text) = (g.name("new"), g.name(SECRET));
        let builder = Server::builder().region("north").password(&text);
        g.show(&builder);
        let fact = Fact::of(text).secret(true).needing(&name);
        node(builder.register(&g.ctx, name).password(), fact)
    },
    |g| {
        let name = g.name("stack");
        let (key, fact) = g.pick(&[
            ("key", Fact::of("hushSx").secret(true)),
            ("label", Fact::of("shared")),
            ("none", Fact::of(Value::Null)),
        ]);
        let stack = StackReference::new(&g.ctx, &name);
        node(stack.output(key).to_option(), fact.needing(&name))
    },
    |g| {
        let stack = StackReference::new(&g.ctx.clone(), g.name("stack"));
        let fetched = g.ctx.spawn(async move { Ok(stack.fetch("key").await?) });
        node(fetched, Fact::of("hushSx").secret(true))
    },
];

pub const RESOURCES: &[Operation] = &[
    |g| {
        let ((a, fact), name) = (g.present(), g.name("new"));
        let builder = Resource::custom("cloud:index:Thing").set("it", a);
        g.show(&builder);
        let thing = builder.register(&g.ctx, &name);
        (thing.output("it"), fact.through(&name))
    },
    |g| {
        let ((a, fact), name) = (g.present(), g.name("new"));
        let thing = (Resource::custom("cloud:index:Thing").set("it", a)).register_with(
            &g.ctx,
            &name,
            |o| o.additional_secret_outputs(|_| "it"),
        );
        (thing.output("it"), fact.through(&name).secret(true))
    },
    |g| {
        let ((a, fact), name) = (g.present(), g.name("old"));
        let builder = Resource::custom("cloud:index:Thing").set("it", a);
        let thing = builder.get(&g.ctx, &name, "id");
        (thing.output("it"), fact.through(&name))
    },
    |g| {
        let ((a, fact), name) = (g.present(), g.name("new"));
        (Stash::new(&g.ctx, &name, a).input(), fact.through(&name))
    },
    |g| {
        let ((a, fact), name) = (g.present(), g.name("remote"));
        let builder = Resource::remote_component("cloud:index:Group").set("it", a);
        let group = builder.register(&g.ctx, &name);
        (group.output("it"), fact.needing(&name))
    },
    // A resource that is itself the value of an output.
    |g| {
        let ((a, fact), name) = (g.any(), g.name("new"));
        let it = server(&g.ctx, &name);
        let expected = fact.then(|_| Fact::of("north").needing(&name));
        node(a.apply(move |_| it).region(), expected)
    },
];

pub const CALLS: &[Operation] = &[
    |g| {
        let (a, fact) = g.present();
        let call = Function::new(ECHO).set("it", a);
        g.show(&call);
        let result = call.invoke(&g.ctx).get("it");
        (result, fact.invoked(g.ctx.is_preview()))
    },
    |g| {
        let (text, fact) = g.text();
        let image = get_image().family(text).invoke(&g.ctx);
        node(image.family(), fact.invoked(g.ctx.is_preview()))
    },
    // A local component stands for its children.
    |g| {
        let ((a, fact), child) = (g.present(), g.name("new"));
        let group = Component::builder("my:index:Group").register(&g.ctx.clone(), g.name("local"));
        server(&group.context(), &child);
        let call = Function::new(ECHO).set("it", a);
        let result = call.invoke_with(&g.ctx, |o| o.depends_on([&group]));
        let fact = fact.needing(&child).invoked(g.ctx.is_preview());
        (result.get("it"), fact)
    },
    |g| {
        let (a, fact) = g.present();
        let builder = Resource::custom("cloud:index:Thing").set("it", a);
        let fact = fact.invoked(g.ctx.is_preview()).map(|_| false);
        node(builder.exists(&g.ctx, "id"), fact)
    },
    |g| {
        let ((a, fact), name) = (g.present(), g.name("remote"));
        let group = Resource::remote_component("cloud:index:Group").register(&g.ctx, &name);
        let result = Function::new(ECHO).set("it", a).call_on(&group);
        (result.get("it"), fact.needing(&name))
    },
];
