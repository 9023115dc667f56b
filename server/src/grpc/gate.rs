//! Checks a call's token before its message is read, so that a stranger cannot make the server hold megabytes.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::middleware::Next;
use axum::response::Response;
use domesday_engine::Error;
use http_body_util::Limited;

use super::status;
use crate::Hall;
use crate::allowance::Pass;
use crate::door::MAX_STRANGER_BYTES;

pub(super) async fn check(State(hall): State<Arc<Hall>>, request: Request, next: Next) -> Response {
    match admit(&hall, request).await {
        Ok(request) => {
            let _open_until_answered = request.extensions().get::<Arc<Pass>>().cloned();
            next.run(request).await
        }
        Err(error) => status(error).into_http(),
    }
}

async fn admit(hall: &Arc<Hall>, request: Request) -> Result<Request, Error> {
    let (mut head, mut body) = request.into_parts();
    match head.uri.path().strip_prefix("/domesday.v1.").and_then(|call| call.split_once('/')) {
        None | Some(("LedgerService", "Join" | "Identify")) => body = Body::new(Limited::new(body, MAX_STRANGER_BYTES)),
        Some(("HostService", _)) => hall.engine.authenticate_host(bearer(&head.headers))?,
        Some(_) => {
            let pass = hall.admit(bearer(&head.headers)).await?;
            head.extensions.insert(Arc::new(pass));
        }
    }
    Ok(Request::from_parts(head, body))
}

/// The pass that a seat's call was let in on. A stream keeps it for as long as it runs.
pub(super) fn pass<T>(request: &tonic::Request<T>) -> Result<Arc<Pass>, tonic::Status> {
    request.extensions().get().cloned().ok_or_else(|| status(Error::NoSeat))
}

/// The secret that a call carries, or nothing.
fn bearer(headers: &HeaderMap) -> &str {
    let credentials = headers.get("authorization").and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, secret)| secret.trim())
}
