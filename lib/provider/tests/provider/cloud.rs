//! A provider that uses every attribute, and the cloud in memory that it manages.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use pulumi_provider::harness::{Harness, Subject};
use pulumi_provider::{
    Asset, Check, Client, Context, Diff, Enum, Error, Function, Listed, Object, Operation, Package,
    Preview, Resource, Result, Secret, Value,
};
use serde_json::json;
use tokio::sync::Notify;

pub const SERVER: &str = "acme:compute/server:Server";
pub const DISK: &str = "acme:index:Disk";

/// What the next create or update does once its work is in the cloud.
#[derive(Clone, Copy)]
pub enum Fault {
    Fail,
    Panic,
    Hang,
    /// Waits for `release` before it knows the id.
    SlowReply,
    /// Fails, and shows its inputs.
    Chatter,
}

#[derive(Default)]
pub struct Cloud {
    pub servers: BTreeMap<String, Server>,
    pub calls: Vec<String>,
    pub fault: Option<Fault>,
    pub stuck: Arc<Notify>,
    pub release: Arc<Notify>,
}

thread_local! {
    // Each test has a thread and a runtime of its own.
    static CLOUD: Arc<Mutex<Cloud>> = Arc::default();
}

/// How to reach the cloud.
#[derive(Debug, Object)]
pub struct Config {
    pub token: Option<Secret<String>>,
    #[pulumi(replace)]
    pub account: Option<String>,
    pub zone: Option<String>,
    #[pulumi(default = 3)]
    pub retries: u32,
    pub insecure: Option<bool>,
    pub labels: Option<BTreeMap<String, i64>>,
    #[pulumi(env = ["ACME_UNSET", "CARGO_PKG_NAME"])]
    pub agent: String,
}

pub struct Api {
    config: Config,
    cloud: Arc<Mutex<Cloud>>,
}

impl Api {
    pub fn cloud(&self) -> MutexGuard<'_, Cloud> {
        self.cloud.lock().unwrap()
    }
}

impl Client for Api {
    type Config = Config;

    async fn connect(_: &Context, config: Config) -> Result<Api> {
        let cloud = CLOUD.with(Arc::clone);
        Ok(Api { config, cloud })
    }
}

pub fn cloud<T>(look: impl FnOnce(&mut Cloud) -> T) -> T {
    CLOUD.with(|cloud| look(&mut cloud.lock().unwrap()))
}

/// How fast.
#[derive(Clone, Copy, Debug, PartialEq, Enum)]
#[pulumi(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Tier {
    /// The usual.
    Standard,
    #[pulumi(rename = "fast:local")]
    Fast,
    #[pulumi(deprecated = "use STANDARD")]
    VeryOld,
}

#[derive(Clone, Debug, Object)]
#[pulumi(token = "acme:compute/ServerRule:ServerRule", check = Rule::ordered)]
pub struct Rule {
    pub port: u16,
    pub to: Option<u16>,
    #[pulumi(default = "tcp")]
    pub protocol: String,
    #[pulumi(replace)]
    pub network: Option<String>,
    pub key: Option<String>,
    #[pulumi(read_only, stable)]
    pub handle: Option<i64>,
    #[pulumi(default)]
    pub except: Vec<Rule>,
}

impl Rule {
    fn ordered(&self) -> Result<(), String> {
        match self.to {
            Some(to) if to < self.port => Err("ends before it begins".into()),
            _ => Ok(()),
        }
    }
}

fn no_spaces(text: &str) -> Result<(), String> {
    match text.contains(' ') {
        true => Err(format!("cannot be {text:?}")),
        false => Ok(()),
    }
}

#[derive(Clone, Debug, Object)]
pub struct ServerArgs {
    /// What it is called.
    ///
    /// No two servers share it.
    #[pulumi(auto_name(max = 14), check = no_spaces)]
    pub name: String,
    #[pulumi(replace)]
    pub image: String,
    #[pulumi(computed, replace)]
    pub zone: Option<String>,
    #[pulumi(default = Tier::Standard)]
    pub tier: Tier,
    #[pulumi(rename = "ramGB")]
    pub ram: Option<i64>,
    #[pulumi(default, unordered)]
    pub tags: Vec<String>,
    #[pulumi(default)]
    pub labels: BTreeMap<String, String>,
    #[pulumi(default)]
    pub rules: Vec<Rule>,
    #[pulumi(write_only, replace)]
    pub password: Option<Secret<String>>,
    #[pulumi(deprecated = "use `labels`")]
    pub note: Option<Value>,
}

/// A machine.
#[derive(Clone, Debug, Object)]
#[pulumi(token = "acme:compute/server:Server")]
pub struct Server {
    #[pulumi(flatten)]
    pub args: ServerArgs,
    #[pulumi(stable)]
    pub address: String,
    pub revision: i64,
    #[pulumi(derived_from = "name")]
    pub name_length: i64,
    pub summary: String,
    pub kind: String,
}

fn build(id: &str, mut args: ServerArgs, revision: i64) -> Server {
    args.zone.get_or_insert("north".into());
    args.tags.sort();
    args.password = None;
    for rule in &mut args.rules {
        rule.handle = Some(rule.port.into());
    }
    Server {
        address: format!("10.0.0.{id}"),
        revision,
        name_length: args.name.len() as i64,
        summary: format!("runs {}", args.image),
        kind: "server".into(),
        args,
    }
}

async fn misbehave(op: &Operation<Server>, id: &str, inputs: &ServerArgs) -> Result<()> {
    let (fault, stuck, release) = {
        let mut cloud = op.client().cloud();
        (
            cloud.fault.take(),
            cloud.stuck.clone(),
            cloud.release.clone(),
        )
    };
    if let Some(Fault::SlowReply) = fault {
        stuck.notify_one();
        release.notified().await;
    }
    op.created(id);
    match fault {
        None => Ok(()),
        Some(Fault::Fail) => Err(Error::new("it never got ready")),
        Some(Fault::Panic) => panic!("no image like {:.9}", inputs.image),
        Some(Fault::Hang | Fault::SlowReply) => {
            stuck.notify_one();
            std::future::pending().await
        }
        Some(Fault::Chatter) => {
            let token = op.client().config.token.as_ref().map(Secret::reveal);
            op.status(format!("sending {}", inputs.image)).await;
            Err(Error::new(format!(
                "{token:?} may not use {:?}",
                inputs.image
            )))
        }
    }
}

impl Resource for Server {
    type Client = Api;
    type Inputs = ServerArgs;

    async fn create(op: Operation<Self>, inputs: ServerArgs) -> Result<(String, Self)> {
        let (id, server) = {
            let mut cloud = op.client().cloud();
            cloud.calls.push("create".into());
            let id = cloud.calls.len().to_string();
            let server = build(&id, inputs.clone(), 1);
            cloud.servers.insert(id.clone(), server.clone());
            (id, server)
        };
        misbehave(&op, &id, &inputs).await?;
        Ok((id, server))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        let id = op.id().trim_start_matches("servers/");
        op.set_id(id);
        Ok(op.client().cloud().servers.get(id).cloned())
    }

    async fn update(op: Operation<Self>, mut inputs: ServerArgs) -> Result<Self> {
        let old = op.state()?;
        inputs.zone = old.args.zone;
        let server = build(op.id(), inputs.clone(), old.revision + 1);
        {
            let mut cloud = op.client().cloud();
            let paths: Vec<_> = op.changes().iter().map(|c| c.path.to_string()).collect();
            let verb = if op.is_resuming() { "resume" } else { "update" };
            cloud.calls.push(format!("{verb} {paths:?}"));
            cloud.servers.insert(op.id().into(), server.clone());
        }
        misbehave(&op, op.id(), &inputs).await?;
        Ok(server)
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        let mut cloud = op.client().cloud();
        cloud.calls.push(format!("delete {}", op.state()?.address));
        cloud.servers.remove(op.id());
        Ok(())
    }

    async fn list(op: Operation<Self>) -> Result<Vec<Listed>> {
        let cloud = op.client().cloud();
        let servers = cloud.servers.iter();
        Ok(servers
            .map(|(id, s)| Listed::new(id, &s.args.name))
            .collect())
    }

    fn check(api: &Api, check: &mut Check<ServerArgs>) {
        if let (false, Some(zone)) = (check.is_set(ServerArgs::ZONE), &api.config.zone) {
            check.set(ServerArgs::ZONE, zone.clone());
        }
        for at in 0..check.len(ServerArgs::RULES).unwrap_or(0) {
            let port = ServerArgs::RULES.at(at).then(Rule::PORT);
            if check.get(port.clone()) == Some(23) {
                check.fail(port, "is blocked");
            }
        }
    }

    fn diff(diff: &mut Diff<Self>) {
        if diff.state(Server::KIND).is_some_and(|kind| kind == "wreck") {
            diff.recreate(Server::KIND);
        }
        if diff.new(ServerArgs::RAM) < diff.old(ServerArgs::RAM) {
            diff.replace(ServerArgs::RAM);
        }
    }

    fn preview(preview: &mut Preview<Self>) {
        preview.set(Server::KIND, "server".into());
    }
}

#[derive(Object)]
pub struct DiskArgs {
    size: i64,
    content: Option<Asset>,
}

/// It has only a `create`.
#[derive(Object)]
pub struct Disk {
    size: i64,
}

impl Resource for Disk {
    type Client = Api;
    type Inputs = DiskArgs;

    async fn create(op: Operation<Self>, inputs: DiskArgs) -> Result<(String, Self)> {
        op.created(op.idempotency_key());
        if op.client().cloud().fault.take().is_some() {
            return Err(Error::new("it was never formatted"));
        }
        Ok((op.idempotency_key().into(), Disk { size: inputs.size }))
    }
}

/// Tells the configuration.
#[derive(Object)]
pub struct GetConfig {
    prefix: String,
}

#[derive(Object)]
pub struct Told {
    text: String,
}

impl Function for GetConfig {
    type Client = Api;
    type Output = Told;

    async fn invoke(self, context: &Context, api: &Api) -> Result<Told> {
        let parameter = String::from_utf8_lossy(context.parameter().unwrap_or_default());
        let text = format!("{}{parameter}{:?}", self.prefix, api.config);
        Ok(Told { text })
    }
}

pub fn package() -> Package<Api> {
    let package = Package::new("acme", "1.2.3").resource::<Server>();
    package.resource::<Disk>().function::<GetConfig>()
}

pub async fn harness() -> Harness<Package<Api>> {
    Harness::new(package(), json!({})).await.unwrap()
}

pub async fn server() -> Subject<Package<Api>> {
    harness().await.resource(SERVER, "web")
}

/// The last changes, with `!` after each that replaces.
pub fn changes(subject: &Subject<impl pulumi_provider::Provider>) -> Vec<String> {
    let changes = subject.changes().iter();
    let mark = |replace| if replace { "!" } else { "" };
    (changes.map(|c| format!("{:?} {}{}", c.kind, c.path, mark(c.replace)))).collect()
}
