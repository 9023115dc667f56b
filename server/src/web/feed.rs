//! The ledger's own page: the latest entries, newest first, beside the party.

use axum::extract::Query;
use domesday_ledger::{Entry, Filter};
use domesday_rules::words;
use domesday_schema::pb::{self, Character};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::form::Blank;
use super::layout::{self, Tab};
use super::visit::{View, Visit};
use super::{Fault, Page, card, sheet};

const ENTRIES: usize = 25;
/// A page ends before its entries' markup passes this, so that a slow phone gets it at once.
const MARKUP_BYTES: usize = 28 << 10;
/// The Table page lists the rest.
const PARTY: usize = 8;
const KINDS: [&str; 7] = ["cast", "roll", "note", "sacrifice", "dose", "detox", "undo"];

/// Which entries are wanted.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Wanted {
    character: String,
    kind: String,
    search: String,
    /// The entry to start at: backwards for a page, forwards for the stream.
    pub from: Option<u64>,
}

impl Wanted {
    pub fn filter(&self, view: &View<'_>) -> Result<Filter, Fault> {
        let Self { character, kind, search, .. } = self.clone();
        Ok(Filter::new(&pb::EntryFilter { character, kind, search }, view.campaign)?)
    }

    fn query(&self, from: Option<u64>) -> String {
        serde_urlencoded::to_string(Self { from, ..self.clone() }).expect("its fields are plain")
    }
}

pub(super) async fn page(visit: Visit, Query(wanted): Query<Wanted>) -> Page {
    visit
        .look(move |view| {
            let entries = entries(view, &wanted, ENTRIES).unwrap_or_else(|fault| html! { (fault) });
            let content = html! {
                .spread.ledger {
                    aside.party aria-label="The party" {
                        (party(view))
                        @if view.plays() { (quick(view)) }
                    }
                    section aria-labelledby="heading" {
                        .heading { h1 #heading { "The ledger" } (filters(view, &wanted)) }
                        (entries)
                    }
                }
            };
            Ok(layout::inside(view, Tab::Ledger, "The ledger", content))
        })
        .await
}

/// Entries, newest first. The stream adds to them unless they start in the past.
pub(super) fn entries(view: &View<'_>, wanted: &Wanted, count: usize) -> Page {
    let mut page = view.reader.list(wanted.from, true, count, &wanted.filter(view)?, 1 << 20)?;
    let mut cards = String::new();
    for stored in page.entries {
        let entry = Entry::read_any(stored)?;
        let card = card::brief(view, &entry).0;
        if !cards.is_empty() && cards.len() + card.len() > MARKUP_BYTES {
            page.next = Some(entry.index());
            break;
        }
        cards += &card;
    }
    Ok(html! {
        #feed.entries role="log" aria-label="Entries" data-query=[wanted.from.is_none().then(|| wanted.query(None))] {
            (maud::PreEscaped(&cards))
        }
        p #older {
            @match page.next {
                Some(next) => {
                    @if cards.is_empty() { "Nothing like that since entry " (next) ". " }
                    a.button href={ (view.base) "?" (wanted.query(Some(next))) } { "Older entries" }
                },
                None if cards.is_empty() && wanted.from.is_none() => "No entry is like that.",
                None => "Here the ledger begins.",
            }
        }
    })
}

fn filters(view: &View<'_>, wanted: &Wanted) -> Markup {
    let filtered = !(wanted.character.is_empty() && wanted.kind.is_empty() && wanted.search.is_empty());
    html! {
        details.filters open[filtered] {
            summary { "Search" }
            form role="search" action=(view.base) {
                label.field { span { "Words" } input type="search" name="search" value=(wanted.search); }
                label.field { span { "Character" } input name="character" value=(wanted.character) list="names"; }
                label.field { span { "Kind" } input name="kind" value=(wanted.kind) list="kinds"; }
                datalist #names { @for own in company(view).take(PARTY) { option value=(own.name) {} } }
                datalist #kinds { @for kind in KINDS { option value=(kind) {} } }
                button { "Find" }
                @if filtered { a href=(view.base) { "Show all" } }
            }
        }
    }
}

/// The living characters, the visitor's own first.
fn company<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Character> {
    let (living, member) = (view.campaign.characters().filter(|own| own.is_alive()), view.member());
    living.clone().filter(move |own| own.owner == member).chain(living.filter(move |own| own.owner != member))
}

fn party(view: &View<'_>) -> Markup {
    let others = company(view).count().saturating_sub(PARTY);
    html! {
        #party data-live {
            h2 { "The party" }
            ul {
                @for character in company(view).take(PARTY) {
                    li { a href=(view.sheet_of(character)) {
                        strong { (character.name) } " " i { (view.campaign.member_name(character.owner)) }
                        (sheet::vitals(character))
                    } }
                }
                @if others > 0 { li { a href={ (view.base) "/table" } { "and " (words::count(others, "other")) } } }
                @if view.plays() { li.new { a href=(view.form_for("character create")) { "New character" } } }
                @if view.is_gm() { li.new { a href=(view.form_for("invite")) { "Invite someone" } } }
            }
            @for character in company(view).take(PARTY) { (sheet::choice(view, character)) }
        }
    }
}

fn quick(view: &View<'_>) -> Markup {
    let verbs = [("roll", true), ("note", true), ("advance", view.is_gm()), ("undo", view.undoes())];
    html! {
        .shortcuts {
            @for (verb, _) in verbs.into_iter().filter(|&(_, offered)| offered) {
                @if let Some(blank) = Blank::of(view, verb, None) { (blank.shortcut(&[], false)) }
            }
        }
    }
}
