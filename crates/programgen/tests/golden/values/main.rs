use pulumi::prelude::*;
use pulumi_builtins as builtins;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    // Who is paged.
    let owner = config.get::<pulumi::Serde<OwnerData>>("owner")?.map(|read| read.0);

    let limits = config.get::<pulumi::Serde<Map<LimitsData>>>("limits")?.map(|read| read.0).unwrap_or(Map::from([("web".to_owned(), LimitsData { max: Some(3) })]));

    // How many to run.
    let replicas = config.int_or("replicas", 2)?;

    let settings = config.get::<Value>("settings")?.unwrap_or(Value::Object(Map::from([
        ("mode".to_owned(), Value::from("fast")),
        (
            "ports".to_owned(),
            Value::List(vec![Value::from(80), Value::from(443)]),
        ),
    ])));

    // As Terraform's converter writes types.
    let gates = config.object::<Vec<GatesData>>("gates")?;

    let shelves = config.require::<Map<Value>>("shelves")?;

    let services = [
        ServicesData { name: "web".to_owned(), port: 80, public: true },
        ServicesData { name: format!("db-{replicas}"), port: 5432, public: false },
    ];

    let by_name = services.iter()
        .map(|s| (s.name.clone(), s.clone()))
        .collect::<Map<_>>();

    let words = "a,b,a".split(",").map(String::from).collect::<Vec<_>>();
    let script = format!(r#"echo "{replicas}"
cat {{x}}
exit
"#);

    ctx.export(
        "public",
        services.iter()
            .filter(|&s| s.public)
            .map(|s| format!("{}:{}", s.name, s.port))
            .collect::<Vec<_>>(),
    );

    ctx.export(
        "services",
        services.iter()
            .map(|item| Map::from([
                ("name".to_owned(), Value::from(item.name.clone())),
                ("port".to_owned(), builtins::to_value(&item.port)),
                ("public".to_owned(), Value::from(item.public)),
            ]))
            .collect::<Vec<_>>(),
    );

    ctx.export("web", by_name["web"].port * replicas);

    ctx.export("grouped", {
        let mut items = Map::<Vec<_>>::new();
        for (i, w) in words.iter().enumerate() {
            items.entry(w.to_owned()).or_default().push(i);
        }
        items
    });

    ctx.export("owner", if owner.is_none() {
        Some("nobody".to_owned())
    } else {
        owner.as_ref().and_then(|value| value.full_name.clone())
    });

    ctx.export("phone", builtins::attempt(|| {
        Ok(builtins::required(builtins::required(builtins::required(owner.as_ref())?.phones.as_ref())?.first())?.to_owned())
    }).ok().unwrap_or("none".to_owned()));

    ctx.export(
        "limits",
        limits.iter()
            .map(|(k, v)| Ok((k.to_owned(), builtins::required(v.max)? + 1)))
            .collect::<Result<Map<_>>>()?,
    );

    ctx.export("ports", {
        let mut items = Vec::new();
        for (_, p) in builtins::entries(builtins::get(&settings, "ports")?)?.iter() {
            if builtins::convert::<f64>(p)? > 100.0 {
                items.push(builtins::convert::<f64>(p)? + 1.0);
            }
        }
        items
    });

    ctx.export(
        "mode",
        builtins::get(&settings, "mode").ok().cloned().unwrap_or(Value::from("slow")) == Value::from("fast"),
    );

    ctx.export("script", &script);

    ctx.export(
        "large",
        list![2000000000_i64 + 2000000000, (replicas as f64) / 4.0],
    );

    ctx.export("encoded", pulumi::json!({
        "a": [builtins::sha1("abc"), builtins::element(&words, 4)?],
        "z": {
            "name": services[0].name,
            "port": services[0].port,
            "public": services[0].public,
        },
    }));

    ctx.export("empty", (words.len() as i64) == 0 || replicas <= 1);

    ctx.export("directives", format!(
        "{}{}",
        words.iter().map(|w| format!("<{w}>")).collect::<Vec<_>>().join(""),
        if replicas > 1 { "!" } else { "" },
    ));

    ctx.export(
        "notes",
        gates.iter()
            .map(|g| {
                Ok(if g.note.is_some() {
                    Some(format!(
                        "{}: {}",
                        builtins::required(g.name.as_ref())?,
                        builtins::required(g.note.as_ref())?,
                    ))
                } else {
                    g.name.clone()
                })
            })
            .collect::<Result<Vec<_>>>()?,
    );

    ctx.export(
        "gatePorts",
        gates.iter()
            .filter(|&g| g.ports.is_some())
            .map(|g| Ok(builtins::required(g.ports.as_ref())?[0] + 1.0))
            .collect::<Result<Vec<_>>>()?,
    );

    ctx.export(
        "extras",
        shelves.iter()
            .map(|(k, v)| Ok((
                k.to_owned(),
                if builtins::get(v, "extra").cloned().unwrap_or_default() == Value::Null {
                    builtins::convert::<Option<String>>(&builtins::get(v, "title").cloned().unwrap_or_default())?
                } else {
                    Some("extra".to_owned())
                },
            )))
            .collect::<Result<Map<_>>>()?,
    );

    Ok(())
}

#[derive(Clone, serde::Deserialize)]
pub struct OwnerData {
    #[serde(rename = "fullName")]
    pub full_name: Option<String>,
    pub phones: Option<Vec<String>>,
}

#[derive(Clone, serde::Deserialize)]
pub struct LimitsData {
    pub max: Option<i64>,
}

#[derive(Clone, serde::Deserialize)]
pub struct GatesData {
    pub name: Option<String>,
    pub note: Option<String>,
    pub ports: Option<Vec<f64>>,
}

#[derive(Clone)]
pub struct ServicesData {
    pub name: String,
    pub port: i64,
    pub public: bool,
}
