//! An argument that reaches a secret input is recorded as a secret.

use pulumi::internal::{Recorder, Request};
use pulumi::prelude::*;

#[derive(pulumi::Object)]
struct DbArgs {
    route: u8,
    password: Output<String>,
    token: String,
    region: Output<String>,
    owner: String,
}

#[derive(pulumi::Object)]
struct Login {
    #[pulumi(default = "changeme")]
    password: Output<String>,
}

#[derive(Component)]
#[pulumi(token = "my:index:Db")]
struct Db {
    url: Output<String>,
    region: Output<String>,
}

impl Construct for Db {
    type Args = DbArgs;

    fn construct(ctx: &Context, args: DbArgs) -> Result<Db> {
        let (password, token) = (args.password.clone(), args.token);
        let input = match args.route {
            0 => password,
            1 => pulumi::json!({ "dsn": pulumi::format!("{password}@db") }).apply(|it| it + "!"),
            2 => Output::new(token),
            3 => Output::new(token.to_uppercase()),
            4 => args.region.apply(move |_| token),
            5 => {
                let inner = Db::builder().route(0).password(token).token("none");
                inner.region("none").owner("none").register(ctx, "inner");
                args.region.clone()
            }
            6 => args.region.to_option().unwrap_or(password),
            7 => Output::<Login>::new(Login::builder().password(password)).password(),
            8 => {
                let inner = Db::builder().route(9).password(password).token("none");
                inner.region("none").owner("none").register(ctx, "inner");
                args.region.clone()
            }
            _ => {
                let inside = ctx.clone();
                ctx.spawn(async move { Ok(inside.stack().to_owned()) })
            }
        };
        let server = Resource::custom("cloud:index:Db").set("region", &args.region);
        let server = server.set("owner", args.owner);
        match args.route {
            0..=4 | 6 | 7 => server.set("password", pulumi::secret(input)),
            _ => server,
        }
        .register(ctx, "db");
        Ok(Db {
            url: pulumi::format!("postgres://{}@db", args.password),
            region: args.region,
        })
    }
}

#[test]
fn a_component_records_as_secret_the_arguments_that_reach_a_secret() {
    let all = "owner password region token";
    let expected = [
        "password",
        "password",
        "token",
        "owner token",
        all,
        "token",
        "password region",
        "password",
        all,
        all,
    ];
    for (route, expected) in expected.into_iter().enumerate() {
        let run = Recorder::new().run(async |ctx| {
            let db = Db::builder()
                .route(route)
                .password("correct-horse")
                .token("battery");
            db.region("north")
                .owner("web-team")
                .register(&ctx, "orders");
            Ok(())
        });
        let inputs = run.resource("orders").inputs.to_map();
        let secret = inputs
            .iter()
            .filter_map(|(key, it)| it.contains_secret().then_some(key.as_str()));
        assert_eq!(
            secret.collect::<Vec<_>>().join(" "),
            expected,
            "route {route}"
        );

        let outputs = run.requests.iter().find_map(|request| match request {
            Request::Outputs(urn, outputs) if urn.ends_with("::orders") => Some(outputs),
            _ => None,
        });
        assert_eq!(
            outputs.unwrap()["url"].contains_secret(),
            [0, 1, 6, 7].contains(&route),
            "route {route}"
        );
    }
}
