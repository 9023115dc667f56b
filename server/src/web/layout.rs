//! What every page has around it.

use domesday_rules::words;
use maud::{DOCTYPE, Markup, html};

use super::visit::View;
use super::{assets, stream};

/// The parts of a campaign's book.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Ledger,
    Sheet,
    Commands,
    Luck,
    Table,
}

/// A page for someone who has no seat, or needs none.
pub(super) fn outside(title: &str, content: Markup) -> Markup {
    let body = html! {
        body.outside {
            header.masthead { a.title href="/" { "Domesday" } }
            main { h1 { (title) } (content) }
            (colophon())
        }
    };
    document(title, body)
}

/// A page of a campaign. `content` brings its own `h1`.
pub(super) fn inside(view: &View<'_>, tab: Tab, title: &str, content: Markup) -> Markup {
    let (campaign, base) = (view.campaign, &view.base);
    let own = campaign.characters().filter(|own| own.owner == view.member() && own.is_alive()).last();
    let whose = own.filter(|_| !view.is_gm()).map(|own| format!("?character={}", own.id)).unwrap_or_default();
    let tabs = [
        Some((Tab::Ledger, "Ledger", base.clone())),
        own.map(|own| (Tab::Sheet, "Sheet", view.sheet_of(own))),
        view.plays().then(|| (Tab::Commands, "Commands", format!("{base}/commands{whose}"))),
        Some((Tab::Luck, "Luck", format!("{base}/luck"))),
        Some((Tab::Table, "Table", format!("{base}/table"))),
    ];
    let body = html! {
        body data-base=(base) data-seat=(view.seat) data-size=(campaign.size()) data-head=[stream::head(view, campaign.size())] {
            a.skip href="#main" { "Skip to the page" }
            header.masthead {
                a.title href=(base) { (campaign.name()) }
                nav #tabs data-live aria-label="Campaign" {
                    @for (own, name, href) in tabs.into_iter().flatten() {
                        a href=(href) aria-current=[(own == tab).then_some("page")] { (name) }
                    }
                }
                p.who {
                    span #pulse role="status" {}
                    span { (campaign.member_name(view.member())) }
                    @if campaign.member_name(view.member()) != words::role(view.role()) { i { (words::role(view.role())) } }
                }
            }
            main #main { #notices role="alert" {} (content) }
            (colophon())
        }
    };
    document(&format!("{title} · {}", campaign.name()), body)
}

fn document(title: &str, body: Markup) -> Markup {
    let named = |ending| assets::ALL.iter().map(|(name, ..)| name).filter(move |name| name.ends_with(ending));
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) }
                link rel="icon" href="/assets/icon.svg";
                @for name in named(".css") { link rel="stylesheet" href={ "/assets/" (name) }; }
                @for name in named(".js") { script type="module" src={ "/assets/" (name) } {} }
            }
            (body)
        }
    }
}

fn colophon() -> Markup {
    html! {
        footer {
            noscript { p { strong { "Joining and playing need JavaScript." } } }
            p {
                "This page checks your dice, but its code comes from the host. The check that owes the host nothing is "
                code { "domesday verify" } ", on your own machine. " a href="/rules" { "The rules" }
            }
        }
    }
}
