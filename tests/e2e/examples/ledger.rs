//! The provider of the tests that kill processes. Its cloud is the test itself, which so learns of
//! each operation before the engine does.

use std::io::{Read, Write};
use std::net::TcpStream;

use pulumi_provider::{
    Change, ChangeKind, CheckRequest, CheckResponse, Context, CreateRequest, CreateResponse,
    DeleteRequest, DiffRequest, DiffResponse, Error, Properties, PropertyPath, Provider, Result,
    Segment, UpdateRequest, UpdateResponse,
};

struct Ledger {
    cloud: String,
}

fn text<'a>(properties: &'a Properties, key: &str) -> &'a str {
    let value = properties.get(key);
    value.and_then(|it| it.unwrapped().as_str()).unwrap_or("")
}

impl Ledger {
    /// Returns once the cloud hangs up.
    fn ask(&self, operation: &str, id: &str, inputs: &Properties) -> Result<()> {
        let (me, content) = (std::process::id(), text(inputs, "content"));
        let call = || {
            let mut cloud = TcpStream::connect(&self.cloud)?;
            writeln!(cloud, "provider {me} {operation} {id} {content}")?;
            cloud.read_to_end(&mut Vec::new())
        };
        tokio::task::block_in_place(call).map_err(Error::new)?;
        Ok(())
    }
}

impl Provider for Ledger {
    fn version(&self) -> &str {
        "1.0.0"
    }

    async fn check(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        self.ask("check", &request.target.name, &request.inputs)?;
        Ok(CheckResponse::new(request.inputs))
    }

    async fn diff(&self, _: &Context, request: DiffRequest) -> Result<DiffResponse> {
        let changes = ["zone", "content"]
            .into_iter()
            .filter(|key| text(&request.inputs, key) != text(&request.old_inputs, key))
            .map(|key| {
                let path = PropertyPath(vec![Segment::Key(key.into())]);
                Change::new(path, ChangeKind::Update).with_replace(key == "zone")
            });
        Ok(DiffResponse::new(changes.collect()))
    }

    /// The id follows from the inputs, so a second try finds what a first has made.
    async fn create(&self, _: &Context, request: CreateRequest) -> Result<CreateResponse> {
        let id = format!("{}@{}", request.target.name, text(&request.inputs, "zone"));
        self.ask("create", &id, &request.inputs)?;
        Ok(CreateResponse::new(id, request.inputs))
    }

    async fn update(&self, _: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        self.ask("update", &request.id, &request.inputs)?;
        Ok(UpdateResponse::new(request.inputs))
    }

    async fn delete(&self, _: &Context, request: DeleteRequest) -> Result<()> {
        self.ask("delete", &request.id, &request.inputs)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cloud = std::env::var("LEDGER_CLOUD")?;
    Ok(pulumi_provider::serve(Ledger { cloud })?)
}
