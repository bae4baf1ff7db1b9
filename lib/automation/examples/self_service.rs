//! A self-service server: each site is a stack, and each request streams the engine's progress.
//!
//! ```sh
//! cargo run --example self_service 8080
//! curl -N -X PUT localhost:8080/sites/blog -d 'Hello'     # creates or updates a stack
//! curl -N -X DELETE localhost:8080/sites/blog             # destroys and removes it
//! curl -N -X POST localhost:8080/trials/try-1 -d 'Hello'  # does both
//! curl localhost:8080/sites
//! ```
//!
//! It uses the backend and the passphrase that `pulumi` would. It asks nobody to log in, so it
//! listens only on loopback.

use std::convert::Infallible;
use std::net::Ipv4Addr;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use pulumi::prelude::*;
use pulumi_automation::{Error, ErrorKind, EventKind, Running, Stack, Workspace};
use serde_json::json;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

/// A `Stash` needs no cloud. A real site would be a bucket and its files, from a provider's SDK.
fn site(ctx: &Context, content: &str) -> Result<()> {
    let page = pulumi::Stash::new(ctx, "page", content);
    ctx.export("content", page.input());
    ctx.export("url", format!("https://{}.example.com/", ctx.stack()));
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let port = std::env::args().nth(1).map_or(Ok(0), |port| port.parse())?;
    let sites = Workspace::inline("sites").open().await?;
    let app = Router::new()
        .route("/sites", get(list))
        .route("/sites/{name}", put(publish).delete(withdraw))
        .route("/trials/{name}", post(trial))
        .with_state(sites.clone());
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    println!("http://{}", listener.local_addr()?);
    tokio::select! {
        served = axum::serve(listener, app) => served?,
        interrupted = tokio::signal::ctrl_c() => interrupted?,
    }
    sites.stop().await;
    Ok(())
}

type Reply<T> = Result<T, (StatusCode, String)>;

async fn list(State(sites): State<Workspace>) -> Reply<Json<Vec<String>>> {
    let stacks = sites.list_stacks().await.map_err(refuse)?;
    Ok(Json(stacks.into_iter().map(|stack| stack.name).collect()))
}

async fn publish(sites: State<Workspace>, name: Path<String>, content: String) -> Reply<Body> {
    let stack = sites.create_or_select_stack(&name).await.map_err(refuse)?;
    Ok(stream(async move |lines| {
        deploy(stack, content, &lines).await
    }))
}

async fn withdraw(sites: State<Workspace>, name: Path<String>) -> Reply<Body> {
    let stack = sites.select_stack(&name).await.map_err(refuse)?;
    Ok(stream(async move |lines| {
        tear_down(&sites, stack, &lines).await
    }))
}

async fn trial(sites: State<Workspace>, name: Path<String>, content: String) -> Reply<Body> {
    let stack = sites.create_stack(&name).await.map_err(refuse)?;
    Ok(stream(async move |lines| {
        let deployed = deploy(stack.clone(), content, &lines).await;
        deployed.and(tear_down(&sites, stack, &lines).await)
    }))
}

async fn deploy(stack: Stack, content: String, lines: &Lines) -> Result<(), Error> {
    let stack = stack.with_program(async move |ctx| site(&ctx, &content));
    follow(stack.up().start(), lines).await?;
    let url: String = stack.outputs().await?.get("url")?;
    lines.say(json!({ "url": url }));
    Ok(())
}

async fn tear_down(sites: &Workspace, stack: Stack, lines: &Lines) -> Result<(), Error> {
    follow(stack.destroy().start(), lines).await?;
    sites.remove_stack(stack.name()).await
}

async fn follow(mut running: Running, lines: &Lines) -> Result<(), Error> {
    while let Some(event) = running.next_event().await {
        if let EventKind::StepFinished(step) = event.kind
            && !step.is_default_provider()
        {
            lines.say(json!({ "op": step.op, "resource": step.name() }));
        }
    }
    running.await.map(drop)
}

/// A response's body: a line of JSON for each piece of news.
#[derive(Clone)]
struct Lines(mpsc::UnboundedSender<String>);

impl Lines {
    fn say(&self, news: serde_json::Value) {
        // If the client has hung up, the work goes on, so that no trial is left behind.
        let _ = self.0.send(format!("{news}\n"));
    }
}

fn stream<F>(work: impl FnOnce(Lines) -> F) -> Body
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    let (sender, receiver) = mpsc::unbounded_channel();
    let lines = Lines(sender);
    let work = work(lines.clone());
    tokio::spawn(async move {
        lines.say(match work.await {
            Ok(()) => json!({ "done": true }),
            Err(error) => json!({ "error": error.to_string() }),
        });
    });
    Body::from_stream(UnboundedReceiverStream::new(receiver).map(Ok::<_, Infallible>))
}

fn refuse(error: Error) -> (StatusCode, String) {
    let status = match error.kind() {
        ErrorKind::InvalidInput => StatusCode::BAD_REQUEST,
        ErrorKind::StackNotFound => StatusCode::NOT_FOUND,
        ErrorKind::StackExists | ErrorKind::ConcurrentUpdate => StatusCode::CONFLICT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, error.to_string())
}
