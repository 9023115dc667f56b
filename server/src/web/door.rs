//! The way in: the tables that a browser sits at, and taking a seat by an invitation.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use domesday_engine::{Credential, Error, NewSeat};
use domesday_ledger::CampaignId;
use domesday_rules::words;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::visit::{self, Visit};
use super::{Fault, card, layout, play};
use crate::Hall;

pub(super) async fn home(State(hall): State<Arc<Hall>>, headers: HeaderMap) -> Markup {
    let mut tables = Vec::new();
    for campaign in visit::tokens(&headers).map(|token| token.campaign()).collect::<Vec<_>>() {
        let Ok(visit) = Visit::to(campaign, &hall, &headers).await else { continue };
        let line = visit.look(|view| {
            let (name, role) = (view.campaign.member_name(view.member()), words::role(view.role()));
            Ok(html! { li { a href=(view.base) { (view.campaign.name()) } span { (name) ", " (role) } } })
        });
        tables.extend(line.await);
    }
    let content = html! {
        @if tables.is_empty() {
            p.lead { "This browser has no seat yet. Open the invitation that your GM sent you." }
            p { "If you are the host, open the link that " code { "domesday serve" } " printed, and begin a campaign." }
        } @else {
            ul.index { @for table in &tables { (table) } }
        }
    };
    layout::outside("Your tables", content)
}

/// Opening a link does nothing by itself, so a chat's preview cannot use it up.
pub(super) async fn invitation() -> Markup {
    let content = html! {
        p.roll aria-hidden="true" { @for (sides, face) in [(6, 5), (20, 20), (8, 3)] { (card::die(sides, face, sides == 20)) } }
        p.lead { "You have been invited to a campaign. Its ledger keeps every cast, and every die can be checked." }
        form data-door="/join" {
            button.main { "Take your seat" }
            .result role="status" {}
        }
        p.aside { "The link works once, and seats this browser. For another device, ask your GM for another link." }
    };
    layout::outside("A seat at the table", content)
}

#[derive(Deserialize)]
pub(super) struct Knock {
    secret: String,
    request_id: String,
}

pub(super) async fn join(
    State(hall): State<Arc<Hall>>,
    headers: HeaderMap,
    Json(knock): Json<Knock>,
) -> Result<Response, Fault> {
    let campaign = Credential::parse_invitation(&knock.secret).ok_or(Error::NoInvitation)?.campaign();
    if let Some(seated) = already_seated(campaign, &hall, &headers).await {
        return Ok(seated);
    }
    Ok(seat(&hall.join(&knock.secret, &knock.request_id).await?, &headers))
}

/// A browser holds one seat in a campaign, and a GM who tries a player's link must not lose their own.
pub(super) async fn already_seated(campaign: CampaignId, hall: &Arc<Hall>, headers: &HeaderMap) -> Option<Response> {
    let visit = Visit::to(campaign, hall, headers).await.ok()?;
    let told = visit.look(|view| {
        Ok(html! {
            p { "This browser already has " (view.campaign.member_name(view.member())) "'s seat, so no new one was taken." }
            p { a.button href=(view.base) { "Go to " (view.campaign.name()) } }
        })
    });
    Some(Json(json!({ "html": told.await.ok()?.0 })).into_response())
}

/// Gives the browser a new seat's token, and the entry that holds its first commitment.
pub(super) fn seat(seat: &NewSeat, headers: &HeaderMap) -> Response {
    let answer = json!({ "base": visit::address(seat.token.campaign()), "entry": play::stored(&seat.entry) });
    (visit::cookie(&seat.token, headers), Json(answer)).into_response()
}
