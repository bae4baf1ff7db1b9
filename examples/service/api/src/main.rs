//! An HTTP service that greets whoever has its key.

use std::error::Error;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Router, routing::get};
use settings::Settings;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let settings = Settings::from_env()?;
    let listener = tokio::net::TcpListener::bind(settings.listen).await?;
    println!("listening on http://{}", listener.local_addr()?);
    let app = Router::new().route("/", get(greet));
    let server = axum::serve(listener, app.with_state(Arc::new(settings)));
    Ok(server.with_graceful_shutdown(stop_signal()?).await?)
}

async fn greet(settings: State<Arc<Settings>>, headers: HeaderMap) -> Result<String, StatusCode> {
    match headers.get("x-api-key") {
        Some(key) if key == settings.api_key.reveal() => Ok(settings.greeting.clone()),
        _ => Err(StatusCode::FORBIDDEN),
    }
}

/// Kubernetes stops a pod with `SIGTERM`, which a container's first process ignores by default.
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut signal = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        signal.recv().await;
    })
}
