use pulumi::prelude::*;
use pulumi_builtins as builtins;
use pulumi_shop as shop;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let stack = ctx.stack();
    let count = config.int_or("count", 2)?;
    let owner = config.optional_string("owner")?;
    let backup = config.bool_or("backup", true)?;
    let timeout = config.string_or("timeout", "1h30m")?;

    let common = Map::from([
        ("team".to_owned(), "web".to_owned()),
        ("stage".to_owned(), stack.to_owned()),
    ]);

    let ssh = SshData { note: "ssh", port: 22 };

    // The first server.
    let main = {
        let delete_timeout = builtins::duration(&timeout)?;
        new!(shop::net::Server {
            // shown in the console
            label: "main",
            tier: shop::types::Tier::Paid,
            rule: { note: ssh.note, port: ssh.port },
            rules: [{ port: 80, sources: ["0.0.0.0/0"] }, { port: 443 }],
            tags: &common,
            target: 8080,
            files: Archive::of([
                ("a.txt", pulumi::AssetOrArchive::from(Asset::text("a"))),
                ("more", Archive::of(Map::<Asset>::new()).into()),
            ]),
            extra: pulumi::value!({
                "list": [1, "two", null],
                "ssh": { "note": ssh.note, "port": ssh.port },
            }),
        })
        .register_with(&ctx, "main", |o| {
            o.create_timeout(std::time::Duration::from_mins(5))
                .delete_timeout(delete_timeout)
                .ignore_changes(|p| p.tags().get("stage"))
                .ignore_changes(|p| p.rules().index(0).port())
        })
    };

    let mut workers = Vec::new();
    for index in 0..count {
        workers.push(new!(shop::net::Server {
            label: format!("worker-{index}"),
            size: index + 1,
            gate: { port: 22 },
            rules: [
                for port in [80_i64, 443, 0].iter().filter(|&port| *port > 0) => { port: *port + index },
            ],
            checks: {
                "open": _::Rule { port: 80 },
                (format!("up-{stack}")): _::Probe { type: "http", rule: { port: 81 } },
            },
        })
        .register_with(&ctx, format!("workers-{index}"), |o| o.depends_on(&main)));
    }

    let mut named = Map::new();
    for (key, value) in Map::from([("small".to_owned(), 1_i64), ("large".to_owned(), 8)]).iter() {
        named.insert(
            key.to_owned(),
            shop::net::Server::builder()
                .label(key)
                .size(value)
                .register_with(&ctx, format!("named-{key}"), |o| o.parent(&main)),
        );
    }

    let spare = if backup {
        Some(
            shop::net::Server::builder()
                .label(named["large"].label())
                .tags(Map::from([
                    (
                        "owner".to_owned(),
                        owner.as_ref().map(Output::<String>::new),
                    ),
                    ("main".to_owned(), Some(main.label())),
                ])
                    .into_iter()
                    .filter_map(|(key, value)| Some((key, value?)))
                    .collect::<Map<_>>())
                .register_with(
                    &ctx,
                    "spare",
                    |o| o.depends_on(&workers).alias(Alias::new().name("old")),
                ),
        )
    } else {
        None
    };

    ctx.export(
        "workers",
        workers.iter().map(|item| item.label()).collect::<Vec<_>>(),
    );

    ctx.export(
        "sizes",
        named.iter()
            .map(|(k, s)| (k.to_owned(), s.size()))
            .collect::<Map<_>>(),
    );

    ctx.export("spare", spare.as_ref().map(|value| value.label()));

    Ok(())
}

#[derive(Clone)]
pub struct SshData {
    pub note: &'static str,
    pub port: i64,
}
