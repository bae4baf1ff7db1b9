use pulumi::prelude::*;
use pulumi_builtins as builtins;
use pulumi_shop as shop;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let project = ctx.project();
    let token = config.get_secret::<String>("token")?.unwrap_or(pulumi::secret(Output::<String>::new("hunter2")));

    let prefix = format!("p-{project}");
    let zones = shop::get_zones().region("north").invoke(&ctx);

    let first = new!(shop::net::Server {
        label: "first",
        size: 4,
        rules: [{ port: 80 }, { port: 443, note: "tls" }],
        tags: { "a": "1" },
        extra: pulumi::value!({ "depth": 2 }),
    })
    .register(&ctx, "first");

    let rules = first.rules();
    let per_rule = rules.apply({
        let ctx = ctx.clone();
        let prefix = prefix.clone();
        let rules = rules.clone();
        move |items| {
            let mut per_rule = Vec::new();
            for index in 0..items.len() {
                per_rule.push(
                    shop::net::Server::builder()
                        .label(pulumi::format!("{prefix}-{}", rules.index(index).port()))
                        .rule(rules.index(index))
                        .register(&ctx, format!("perRule-{index}")),
                );
            }
            per_rule
        }
    });

    for (index, item) in [token.clone()].iter().enumerate() {
        shop::net::Server::builder()
            .label(item)
            .register(&ctx, format!("perToken-{index}"));
    }

    let if_large = first.size().apply({
        let ctx = ctx.clone();
        let prefix = prefix.clone();
        move |size| {
            if size > 2 {
                Some(
                    shop::net::Server::builder()
                        .label(&prefix)
                        .register(&ctx, "ifLarge"),
                )
            } else {
                None
            }
        }
    });

    let second = shop::net::Server::builder()
        .label(first.size().apply({
            let first = first.clone();
            let prefix = prefix.clone();
            move |size| {
                if size > 2 {
                    Output::<String>::new(format!("{prefix}-large"))
                } else {
                    first.label()
                }
            }
        }))
        .size(pulumi::all((first.size(), first.rules())).apply(|(size_2, rules_2)| i64::max(size_2, rules_2.len() as i64) * 2))
        .tier(first.tier())
        .rules(first.rules().apply({
            let first = first.clone();
            move |rules_3| {
                rules_3.iter()
                    .filter(|&r| r.port() != 80)
                    .map(|r| {
                        shop::types::Rule::builder()
                            .port(first.size().apply({
                                let r = r.clone();
                                move |size_3| {
                                    let r = &r;
                                    r.port() + size_3
                                }
                            }))
                            .note(r.note())
                    })
                    .collect::<Vec<_>>()
            }
        }))
        .tags(pulumi::format!("for-{}", first.label()).apply({
            let first = first.clone();
            let token = token.clone();
            move |value| Map::from([
                (value, token.clone()),
                (
                    "note".to_owned(),
                    first.note().to_option().unwrap_or("none"),
                ),
            ])
        }))
        .extra(first.rule().note().to_option())
        .register_with(&ctx, "second", |o| o.depends_on(&per_rule));

    let servers = [first.clone(), second];

    let summary = SummaryData {
        fixed: true,
        name: first.label(),
        zones: zones.names().apply(|names| names.len()),
    };

    ctx.export("large", pulumi::all(
        servers.iter()
            .map(|s| (s.label(), s.size().apply(|size| size > 4)))
            .collect::<Vec<_>>(),
    ).apply(|rows| {
        rows.iter()
            .filter(|&row| row.1)
            .map(|row| row.0.clone())
            .collect::<Vec<_>>()
    }));

    ctx.export("byLabel", pulumi::all(
        servers.iter()
            .map(|s| (s.size(), s.label()))
            .collect::<Vec<_>>(),
    ).apply(|rows| {
        rows.iter()
            .map(|row| (row.1.clone(), row.0))
            .collect::<Map<_>>()
    }));

    ctx.export(
        "labels",
        per_rule.apply(|value| value.iter().map(|item| item.label()).collect::<Vec<_>>()).apply(|value_2| value_2.join(",")),
    );

    ctx.export("joined", pulumi::format!("{}/x/{prefix}", first.label()));

    ctx.export("summary", pulumi::json!({
        "fixed": summary.fixed,
        "name": summary.name,
        "zones": summary.zones,
    }));

    ctx.export(
        "guarded",
        pulumi::all((first.rule().to_option(), first.rule().port().to_option())).apply(|(rule, port)| rule.is_some() && port == Some(22)),
    );

    ctx.export("fallback", first.tags().get("b").to_option().apply({
        let first = first.clone();
        move |b| {
            match b {
                Some(value) => Output::<Value>::new(&value),
                None => first.extra().apply(|extra| {
                    builtins::get(&extra, "missing").ok().cloned().unwrap_or(Value::from("neither"))
                }),
            }
        }
    }));

    ctx.export(
        "depth",
        first.extra().get("depth").try_apply(|value| Ok(builtins::convert::<f64>(&value)? + 1.0)),
    );

    ctx.export(
        "paid",
        pulumi::all((first.tier(), first.note().to_option())).apply(|(tier, note)| tier.to_string() == "paid" || note.as_deref() == Some("x")),
    );

    ctx.export("conditional", if_large.label().to_option());

    ctx.export(
        "encoded",
        pulumi::format!("{token}:{}", first.label()).apply(|value| builtins::to_base64(&value)),
    );

    ctx.export("zonesByRule", first.rules().apply({
        let ctx = ctx.detached();
        move |rules_2| {
            rules_2.iter()
                .map(|r| {
                    shop::get_zones()
                        .region(format!("r{}", r.port()))
                        .invoke(&ctx).names()
                })
                .collect::<Vec<_>>()
        }
    }));

    Ok(())
}

#[derive(Clone)]
pub struct SummaryData {
    pub fixed: bool,
    pub name: Output<String>,
    pub zones: Output<i64>,
}
