//! The layer that logs requests and makes them meet their faults.

use std::sync::Arc;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};

use crate::kit::server::HangUp;
use crate::kit::{Control, Exchange, Fate, Fault};

const LARGEST_BODY: usize = 16 << 20;

type Refuse = Arc<dyn Fn(StatusCode) -> Response + Send + Sync>;

impl Control {
    /// Puts `router` under this control. `refuse` makes the vendor's reply for a [`Fault::Status`].
    pub fn watch(
        &self,
        router: Router,
        refuse: impl Fn(StatusCode) -> Response + Send + Sync + 'static,
    ) -> Router {
        let (control, refuse): (_, Refuse) = (self.clone(), Arc::new(refuse));
        router.layer(from_fn(move |request, next| {
            // In a task, since a cloud finishes the work even if its client has gone.
            let work = tokio::spawn(answer(control.clone(), refuse.clone(), request, next));
            let control = control.clone();
            async move {
                work.await.unwrap_or_else(|panic| {
                    control.violation(format!("the stand-in failed: {panic}"));
                    StatusCode::INTERNAL_SERVER_ERROR.into_response()
                })
            }
        }))
    }
}

async fn answer(control: Control, refuse: Refuse, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let Ok(mut body) = to_bytes(body, LARGEST_BODY).await else {
        return refuse(StatusCode::BAD_REQUEST);
    };
    let mut exchange = Exchange {
        method: head.method.to_string(),
        path: head.uri.path().to_owned(),
        query: head.uri.query().unwrap_or_default().to_owned(),
        headers: head.headers.clone(),
        body: body.clone(),
        status: None,
    };

    let fault = control.take_fault(&exchange);
    if fault == Some(Fault::CutRequest) {
        body.truncate(body.len() / 2);
    }
    let mut reply = if let Some(Fault::Status(status)) = fault {
        refuse(StatusCode::from_u16(status).expect("a test injects a valid status"))
    } else {
        let control = control.clone();
        head.extensions.insert(Fate { control, fault });
        next.run(Request::from_parts(head, body.into())).await
    };

    if fault == Some(Fault::Oversized) {
        reply = Response::new(vec![b' '; 65 << 20].into());
    }
    if matches!(fault, Some(Fault::CutRequest | Fault::DropReply)) {
        reply.extensions_mut().insert(HangUp);
    } else {
        exchange.status = Some(reply.status().as_u16());
    }
    control.record(exchange);
    reply
}
