//! The table in a browser. Pages are rendered here, from the same descriptors and words as the command line's; the
//! scripts in `assets/` keep them live, and hold the browser's share of the dice.

mod assets;
mod card;
mod chances;
mod commands;
mod door;
mod fault;
mod feed;
mod form;
mod guard;
mod host;
mod layout;
mod play;
mod plot;
mod replay;
mod rules;
mod sheet;
mod stream;
mod suggest;
mod table;
mod visit;
mod wording;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use domesday_rules::MAX_COMMAND_BYTES;
use fault::Fault;
use maud::Markup;

use crate::Hall;
use crate::door::MAX_STRANGER_BYTES;

type Page = Result<Markup, Fault>;

/// Adds the page to the gRPC services, so that one port serves both.
pub(crate) fn beside(grpc: Router, hall: &Arc<Hall>) -> Router {
    let pages = Router::new()
        .route("/", get(door::home))
        .route("/join", get(door::invitation).post(door::join).layer(DefaultBodyLimit::max(MAX_STRANGER_BYTES)))
        .route("/host", get(host::page).post(host::act).layer(DefaultBodyLimit::max(MAX_STRANGER_BYTES)))
        .route("/assets/{name}", get(assets::serve))
        .route("/rules", get(rules::index))
        .route("/rules/{id}", get(rules::rule))
        .route("/c/{campaign}", get(feed::page))
        .route("/c/{campaign}/stream", get(stream::follow))
        .route("/c/{campaign}/entries/{index}", get(replay::page))
        .route("/c/{campaign}/characters/{character}", get(sheet::page))
        .route("/c/{campaign}/commands", get(commands::index))
        .route("/c/{campaign}/commands/{verb}", get(commands::page))
        .route("/c/{campaign}/luck", get(chances::luck))
        .route("/c/{campaign}/table", get(table::page))
        .route("/c/{campaign}/tables", get(table::random))
        .route("/c/{campaign}/export", get(table::export))
        .route("/c/{campaign}/preview", post(play::preview))
        .route("/c/{campaign}/compose", post(play::compose))
        .route("/c/{campaign}/execute", post(play::execute))
        .route("/c/{campaign}/seat", get(play::seat_entry).post(play::reopen))
        .route_layer(middleware::from_fn_with_state(Arc::clone(hall), guard::admit))
        // A command doubles in hex. Allowing more lets the rules refuse a large one by name.
        .layer(DefaultBodyLimit::max(4 * MAX_COMMAND_BYTES))
        .with_state(Arc::clone(hall));
    grpc.merge(pages).fallback(unknown)
}

/// gRPC only ever posts, so anything else is a browser that has lost its way.
async fn unknown(method: Method) -> Response {
    if method == Method::POST {
        tonic::Status::unimplemented("there is no such call").into_http()
    } else {
        guard::harden(Fault::missing("there is no such page").into_response())
    }
}
