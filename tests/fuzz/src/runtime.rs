//! Fuzzes what the runtime reads: configuration, the engine's replies and calls, and the host's
//! frames.

use std::io::{self, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener};
use std::sync::{Arc, LazyLock, OnceLock, mpsc};

use pulumi::Function;
use pulumi::internal::{Answer, BoxFuture, Incoming, Listener, Pipe, Recorder, Remote, Settings};
use pulumi::internal::{Transport, block_on, execute};
use pulumi::prelude::*;
use pulumi_value::frame::Header;
use pulumi_value::wire::Writer;

use crate::values::{URN, properties};

pub const CONFIGS: &[&str] = &[
    "-8",
    "2.5",
    "true",
    r#"{"a": [1, 2]}"#,
    r#"["\u00e9", null]"#,
];

/// Checks that any configuration can be read as text, and that no error shows a secret.
pub fn config(data: &[u8]) -> bool {
    let text = String::from_utf8_lossy(data);
    let marked = text.replace('a', "hunter2");
    let engine = Recorder::new().config("project:a", &text);
    let mut is_typed = false;
    let run = engine.secret_config("project:b", &marked).run(async |ctx| {
        let config = ctx.config();
        assert_eq!(config.string("a")?, text);
        is_typed = config.int("a").is_ok()
            | config.number("a").is_ok()
            | config.bool("a").is_ok()
            | config.require::<Map<Vec<i64>>>("a").is_ok()
            | config.require::<Vec<Option<String>>>("a").is_ok();
        let errors = [
            config.require_secret::<i64>("b").err(),
            config.require_secret::<Map<Vec<i64>>>("b").err(),
            config.require_secret::<Serde<Map<u8>>>("b").err(),
        ];
        assert!(!format!("{errors:?}").contains("hunter2"), "{errors:?}");
        Ok(())
    });
    assert!(run.succeeded, "{:?}", run.errors());
    is_typed
}

/// The methods whose replies have content.
const METHODS: [&str; 6] = [
    "/RegisterResource",
    "/ReadResource",
    "/Invoke",
    "/Call",
    "/ExistsResource",
    "/GetDeploymentInfo",
];

/// How many callbacks [`program`] has.
const CALLBACKS: u8 = 5;

/// `Faulty` is an engine that is sound, but for one method's reply or one call of a callback.
#[derive(Default)]
struct Faulty {
    reply: Option<(&'static str, Vec<u8>)>,
    call: Option<(u8, Vec<u8>, mpsc::Sender<Answer>)>,
    listener: OnceLock<Listener>,
}

fn message(write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut message = Writer::default();
    write(&mut message);
    message.into_bytes()
}

impl Transport for Faulty {
    fn call(&self, method: &'static str, _: Vec<u8>) -> BoxFuture<'static, Answer> {
        let reply = match &self.reply {
            Some((faulty, reply)) if method.ends_with(faulty) => reply.clone(),
            _ => match METHODS.iter().position(|name| method.ends_with(name)) {
                Some(position) => replies().swap_remove(position).split_off(1),
                None => Vec::new(),
            },
        };
        // The program's one read comes after it has offered every callback.
        let call = self.call.clone().filter(|_| method.ends_with(METHODS[1]));
        let listener = self.listener.get().cloned();
        Box::pin(async move {
            if let Some(((token, request, answers), listener)) = call.zip(listener) {
                listener(Incoming {
                    token: token.to_string(),
                    request,
                    answer: Box::new(move |answer| drop(answers.send(answer))),
                });
            }
            Ok(reply)
        })
    }

    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>> {
        self.listener.get_or_init(|| listener);
        Box::pin(async { Ok("nowhere".into()) })
    }
}

async fn program(ctx: Context) -> Result<()> {
    ctx.invoke_transform(|call| {
        call.set("b", call.get("a"));
        Ok(())
    });
    let hook = Hook::builder("hook").register(&ctx, async |_| Ok(()));
    let first = Resource::custom("a:b:C").register_with(&ctx, "first", |o| {
        let o = o.after_create(&hook).state_migration(|_| Ok(()));
        o.transform(|resource| {
            resource.set("b", resource.get("a"));
            resource.options(|o| o.protect(true));
            Ok(())
        })
    });
    let second = Resource::custom("a:b:C").set("a", first.output("a"));
    let second = second.register(&ctx, "second");
    let read = Resource::custom("a:b:C").set("a", second.urn());
    ctx.export("read", read.get(&ctx, "read", "id").output("a"));
    ctx.export("exists", Resource::custom("a:b:C").exists(&ctx, "id"));
    ctx.export("invoked", Function::new("a:b:d").invoke(&ctx));
    ctx.export("called", Function::new("a:b:C/e").call_on(&first));
    Ok(())
}

/// Returns whether the program succeeds. The runtime turns panics into errors, so it searches
/// those.
fn run(engine: impl Transport + 'static, settings: Settings) -> bool {
    let engine = Arc::new(Remote(Box::new(engine)));
    let outcome = block_on(execute(settings, engine, program));
    let outcome = outcome.expect("the runtime starts");
    outcome.errors.iter().for_each(|it| assert_no_panic(it));
    outcome.succeeded
}

fn assert_no_panic(error: &str) {
    assert!(!error.starts_with("panicked"), "{error}");
}

/// Gives the input as the reply of the method that its first byte picks.
pub fn reply(data: &[u8]) -> bool {
    let [method, reply @ ..] = data else {
        return false;
    };
    run(
        Faulty {
            reply: Some((METHODS[usize::from(*method) % METHODS.len()], reply.into())),
            ..Faulty::default()
        },
        Settings::default(),
    )
}

pub fn replies() -> Vec<Vec<u8>> {
    let dependencies = message(|entry| {
        entry.string(1, "a");
        entry.message(2, |urns| urns.string(1, URN));
    });
    let (urn, values) = (URN.as_bytes(), &properties()[..]);
    let all: [&[(u32, &[u8])]; METHODS.len()] = [
        &[(1, urn), (2, b"id"), (3, values), (6, &dependencies)],
        &[(1, urn), (2, values)],
        &[(1, values)],
        &[(1, values), (2, &dependencies)],
        &[],
        &[(8, &[1, 16, 17, 18])],
    ];
    (0..).zip(all).map(|(n, fields)| seed(n, fields)).collect()
}

fn seed(first: u8, fields: &[(u32, &[u8])]) -> Vec<u8> {
    let rest = message(|out| fields.iter().for_each(|(n, bytes)| out.bytes(*n, bytes)));
    [vec![first], rest].concat()
}

/// Sends the input to the callback that its first byte picks, which must answer.
pub fn callback(data: &[u8]) -> bool {
    let [token, request @ ..] = data else {
        return false;
    };
    let (sender, answers) = mpsc::channel();
    run(
        Faulty {
            call: Some((token % CALLBACKS, request.into(), sender)),
            ..Faulty::default()
        },
        Settings::default(),
    );
    let answer = answers.try_recv().expect("the callback answers");
    answer.inspect_err(|error| assert_no_panic(error)).is_ok()
}

pub fn callbacks() -> Vec<Vec<u8>> {
    let (urn, values) = (URN.as_bytes(), &properties()[..]);
    vec![
        seed(0, &[(1, b"a:b:d"), (2, values)]),
        seed(1, &[(1, urn), (5, values), (7, values)]),
        seed(2, &[(1, urn), (2, b"[{}]")]),
        seed(3, &[(1, b"a:b:C"), (2, b"name"), (4, urn), (5, values)]),
    ]
}

/// Plays a host that says just the input. The run must end, at the latest when the host hangs up.
pub fn frames(data: &[u8]) -> bool {
    static HOST: LazyLock<TcpListener> =
        LazyLock::new(|| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback is there"));
    let address = HOST.local_addr().expect("it is bound").to_string();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let (mut program, _) = HOST.accept()?;
            program.write_all(data)?;
            program.shutdown(Shutdown::Write)?;
            io::copy(&mut program, &mut io::sink())
        });
        let Ok((pipe, settings)) = Pipe::connect(&address, "token") else {
            return false;
        };
        run(pipe, settings);
        true
    })
}

pub fn conversations() -> Vec<Vec<u8>> {
    let frame = |id, tag, body: &[u8]| {
        let length = body.len() as u32;
        [&Header { id, tag, length }.to_bytes()[..], body].concat()
    };
    let pair = seed(0, &[(1, b"a:b"), (2, b"c")]).split_off(1);
    let settings = seed(0, &[(1, b"web"), (6, &pair), (11, b"a:b"), (14, &pair)]).split_off(1);
    let frames = [
        frame(0, 0, &settings),
        frame(0, 7, &pair),
        frame(2, 13, b"failed"),
        frame(1, 0, b""),
    ];
    vec![frames.concat()]
}
