//! The calls by which the page's script gives a command.
//!
//! A form is first composed into a command's bytes. The script keeps those, and only then sends them with its nonce,
//! so that it can hold the entry against the very command that it staked its dice on.

use axum::Json;
use axum::extract::Query;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use domesday_engine::{Error, Written};
use domesday_ledger::{Archive, Entry, Recall};
use domesday_rules::{Scene, decide};
use domesday_schema::pb::{self, amendment};
use domesday_verbs::line::Typed;
use domesday_verbs::{Given, Inputs, read_file};
use maud::{Markup, html};
use prost::Message;
use qrcodegen::{QrCode, QrCodeEcc};
use serde::Deserialize;
use serde_json::{Value, json};

use super::form::takes_lines;
use super::visit::{self, View, Visit};
use super::{Fault, Page, card, chances};

/// A form as it was filled in.
#[derive(Deserialize)]
pub(super) struct Filled {
    verb: String,
    system: Option<String>,
    fields: Vec<(String, String)>,
    /// A file's name and text.
    file: Option<(String, String)>,
}

impl Filled {
    fn command(&self) -> Result<pb::Command, Fault> {
        let verb = domesday_verbs::verb(&self.verb).ok_or(Fault::missing("there is no such command"))?;
        let system = self.system.as_deref();
        let flags = verb.form_for(system)?.flags();
        let mut inputs = Inputs::new();
        for (name, text) in &self.fields {
            let lined = flags.iter().any(|flag| flag.name == *name && takes_lines(flag));
            let values = if lined { text.lines().collect() } else { vec![text.as_str()] };
            let stated = values.into_iter().map(str::trim).filter(|value| !value.is_empty());
            inputs.extend(stated.map(|value| (name.clone(), Given::Text(value.to_owned()))));
        }
        let from_file = self.file.as_ref().map(|(name, text)| read_file(name, text)).transpose()?.unwrap_or_default();
        Ok(Typed::named(verb, inputs).command(system, from_file)?)
    }
}

/// What would come of a form. It writes nothing and sends no nonce.
pub(super) async fn preview(visit: Visit, Json(filled): Json<Filled>) -> Page {
    if filled.verb == "undo" {
        return visit.look(move |view| undoing(view, &filled.command()?)).await;
    }
    let command = Some(visit.look(move |_| filled.command()).await?);
    Ok(chances::odds(&visit.hall.odds(visit.caller.clone(), pb::GetOddsRequest { command }).await?))
}

/// The entry that an undo would take back.
fn undoing(view: &View<'_>, command: &pb::Command) -> Page {
    let campaign = view.campaign;
    let scene = Scene { campaign, actor: view.reader.actor(), history: &Recall(view.reader, campaign) };
    let played = decide(command, &scene)?.play_with_faces(campaign, &[])?;
    Ok(html! {
        @for amendment in played.events.iter().filter_map(pb::Event::amendment) {
            @if let amendment::Kind::Undone(undone) = amendment {
                p.aside { "This takes back:" }
                .entries { (card::brief(view, &view.reader.entry(undone.entry)?)) }
            }
        }
    })
}

pub(super) async fn compose(visit: Visit, Json(filled): Json<Filled>) -> Result<Json<Value>, Fault> {
    let command = visit.look(move |_| filled.command()).await?;
    Ok(Json(json!({ "command": hex::encode(command.encode_to_vec()) })))
}

#[derive(Deserialize)]
pub(super) struct Staked {
    #[serde(with = "hex")]
    command: Vec<u8>,
    counter: u64,
    #[serde(with = "hex")]
    commitment: Vec<u8>,
    #[serde(with = "hex")]
    nonce: Vec<u8>,
}

pub(super) async fn execute(
    visit: Visit,
    headers: HeaderMap,
    Json(staked): Json<Staked>,
) -> Result<impl IntoResponse, Fault> {
    let Staked { command, counter, commitment, nonce } = staked;
    let command = pb::Command::decode(&command[..]).map_err(|_| Error::Invalid("that is not a command".to_owned()))?;
    let stake = pb::Stake { counter, commitment: commitment.into(), nonce: nonce.into() };
    let request = pb::ExecuteRequest { command: Some(command), stake: Some(stake), raw: true, ..Default::default() };
    let written = visit.hall.execute(&visit.caller, &request).await;
    let written = written.map_err(|error| Fault::from(error).within(visit.caller.campaign()))?;
    let Written { entry, invitation, .. } = written.expect("only validate_only gives no entry");
    let (link, bytes) = (invitation.map(|invitation| visit.hall.link(&invitation)), stored(&entry.stored));
    // The entry may have closed this very seat, and is written all the same.
    let shown = visit.look(move |view| Ok(outcome(view, &entry, link.as_deref()))).await.unwrap_or_default();
    let token = visit::tokens(&headers).find(|token| token.campaign() == visit.caller.campaign());
    Ok((token.map(|token| visit::cookie(&token, &headers)), Json(json!({ "entry": bytes, "html": shown.0 }))))
}

#[derive(Deserialize)]
pub(super) struct Counted {
    counter: Option<u64>,
}

/// One of the seat's own entries, or its latest.
pub(super) async fn seat_entry(visit: Visit, Query(Counted { counter }): Query<Counted>) -> Result<Json<Value>, Fault> {
    visit
        .look(move |view| {
            let entry = view.reader.entry(view.reader.seat_entry(counter)?)?;
            Ok(Json(json!({ "entry": stored(&entry.stored), "html": card::brief(view, &entry).0 })))
        })
        .await
}

pub(super) async fn reopen(visit: Visit) -> Result<Json<Value>, Fault> {
    Ok(Json(json!({ "entry": stored(&visit.hall.engine.reopen(&visit.caller).await?) })))
}

/// An entry's own bytes, for the script to check.
pub(super) fn stored(entry: &pb::Entry) -> String {
    hex::encode(entry.encode_to_vec())
}

fn outcome(view: &View<'_>, entry: &Entry, link: Option<&str>) -> Markup {
    let made =
        entry.events().iter().find(|event| matches!(event.change(), Some(pb::change::Kind::CharacterCreated(_))));
    html! {
        .entries { (card::brief(view, entry)) }
        @if let Some(made) = made.and_then(|event| view.campaign.character(event.subject()?)) {
            p { a.button.main href=(view.sheet_of(made)) { "Open " (made.name) "'s sheet" } }
        }
        @if let Some(link) = link { (invitation(link)) }
    }
}

fn invitation(link: &str) -> Markup {
    let host =
        link.parse::<axum::http::Uri>().ok().and_then(|url| Some(url.host()?.trim_matches(['[', ']']).to_owned()));
    let is_local =
        host.is_some_and(|host| host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback()));
    html! {
        .invitation {
            @if let Ok(code) = QrCode::encode_text(link, QrCodeEcc::Medium) { (squares(&code)) }
            div {
                label.field { span { "The link, which works once" } textarea readonly rows="4" { (link) } }
                p { button type="button" data-copy=(link) { "Copy the link" } }
                @if is_local {
                    p.aside { "It works on this machine only. For phones, start " code { "domesday serve" } " with " code { "--listen" } " and " code { "--public-url" } "." }
                }
            }
        }
    }
}

fn squares(code: &QrCode) -> Markup {
    const QUIET: i32 = 4;
    let cells = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let dark =
        cells.filter(|&(x, y)| code.get_module(x, y)).map(|(x, y)| format!("M{} {}h1v1h-1z", x + QUIET, y + QUIET));
    let side = code.size() + 2 * QUIET;
    html! {
        svg.qr viewBox={ "0 0 " (side) " " (side) } role="img" aria-label="The link as a QR code" { path d=(dark.collect::<String>()) {} }
    }
}
