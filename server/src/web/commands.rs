//! Every command: a list of them, and a page with the form of each.

use axum::extract::{Path, Query};
use domesday_rules::SystemId;
use domesday_schema::CharacterId;
use domesday_schema::pb::Character;
use domesday_verbs::{Form, Verb, verbs};
use maud::{Markup, html};
use serde::Deserialize;

use super::form::Blank;
use super::layout::{self, Tab};
use super::visit::{View, Visit};
use super::wording::{label, sentence};
use super::{Fault, Page};

#[derive(Deserialize)]
pub(super) struct Subject {
    character: Option<u32>,
    /// For a character that is still to be made.
    system: Option<String>,
}

impl Subject {
    fn character<'a>(&self, view: &View<'a>) -> Result<Option<&'a Character>, Fault> {
        let find = |id| view.campaign.character(CharacterId(id)).ok_or(Fault::missing("there is no such character"));
        self.character.map(find).transpose()
    }
}

pub(super) async fn index(visit: Visit, Query(subject): Query<Subject>) -> Page {
    visit
        .look(move |view| {
            let character = subject.character(view)?;
            let title = character.map_or("Commands".to_owned(), |own| format!("Commands for {}", own.name));
            let content = html! {
                h1 { (title) }
                nav.picker aria-label="Whose commands" {
                    a href={ (view.base) "/commands" } aria-current=[character.is_none().then_some("page")] { "The campaign" }
                    @for own in view.campaign.characters().filter(|own| view.commands(own)) {
                        a href={ "?character=" (own.id) } aria-current=[(subject.character == Some(own.id)).then_some("page")] { (own.name) }
                    }
                }
                @match character.map(SystemId::of) {
                    None => (list(view, "At the table", None, |verb| verb.forms.first().filter(|form| !is_personal(form)))),
                    Some(system) => {
                        @let personal = |verb: &'static Verb| verb.form_for(Some(system.name())).ok().filter(|form| is_personal(form));
                        @let own = |form: &&Form| form.system.as_deref() == Some(system.name());
                        (list(view, system.title(), character, |verb| personal(verb).filter(own)))
                        (list(view, "In any system", character, |verb| personal(verb).filter(|form| form.system.is_none())))
                        (list(view, "With other systems' items", character, |verb| personal(verb).filter(|form| form.options.anyone && !own(form))))
                    },
                }
            };
            Ok(layout::inside(view, Tab::Commands, &title, content))
        })
        .await
}

/// Whether the command needs a character.
fn is_personal(form: &Form) -> bool {
    form.positional().next() == Some(("character", true))
}

fn list(
    view: &View<'_>,
    title: &str,
    character: Option<&Character>,
    pick: impl Fn(&'static Verb) -> Option<&'static Form>,
) -> Markup {
    let mut forms: Vec<_> = verbs().iter().filter_map(pick).collect();
    forms.retain(|form| view.is_gm() || !form.about().contains("(GM)"));
    forms.sort_by_key(|form| &form.options.name);
    html! {
        h2 { (title) }
        ul.index.columns {
            @for form in forms {
                li {
                    a href={ (view.form_for(&form.options.name)) @if let Some(own) = character { "?character=" (own.id) } } {
                        (label(&form.options.name))
                    }
                    span { @if form.options.name == "character create" { "Make a character, in any system." } @else { (sentence(form.about())) } }
                }
            }
        }
    }
}

pub(super) async fn page(
    visit: Visit,
    Path((_, name)): Path<(String, String)>,
    Query(subject): Query<Subject>,
) -> Page {
    let verb = domesday_verbs::verb(&name.replace('-', " ")).ok_or(Fault::missing("there is no such command"))?;
    visit
        .look(move |view| {
            let character = subject.character(view)?.or_else(|| only_one(view).filter(|_| is_personal(&verb.forms[0])));
            let system = character.map(|own| SystemId::of(own).name()).or(subject.system.as_deref());
            let content = html! {
                .narrow {
                    h1 { (label(&verb.name)) @if let Some(own) = character { ": " a href=(view.sheet_of(own)) { (own.name) } } }
                    @if system.is_none() && (verb.forms.len() > 1 || is_personal(&verb.forms[0])) {
                        (chooser(view, verb))
                    } @else {
                        @let form = verb.form_for(system)?;
                        p.lead {
                            @if let Some(own) = SystemId::ALL.iter().find(|own| form.system.as_deref() == Some(own.name())) { (own.title()) ". " }
                            @if verb.takes_system() { "Only the name is needed: what you leave empty gets a plain value." }
                            @else { (sentence(form.about())) }
                        }
                        (Blank { view, form, character }.whole())
                    }
                }
            };
            Ok(layout::inside(view, Tab::Commands, &label(&verb.name), content))
        })
        .await
}

/// A player with one living character need not be asked for whom.
fn only_one<'a>(view: &View<'a>) -> Option<&'a Character> {
    let mut living = view.campaign.characters().filter(|own| own.is_alive() && view.commands(own));
    living.next().filter(|_| !view.is_gm() && living.next().is_none())
}

/// The form depends on the system, so that comes first.
fn chooser(view: &View<'_>, verb: &Verb) -> Markup {
    html! {
        p.lead { @if verb.takes_system() { "In which system?" } @else { "For whom?" } }
        ul.index {
            @if verb.takes_system() {
                @for system in SystemId::ALL {
                    li { a href={ "?system=" (system.name()) } { (system.title()) } }
                }
            } @else {
                @for own in view.campaign.characters().filter(|own| view.commands(own)) {
                    li { a href={ "?character=" (own.id) } { (own.name) } span { (SystemId::of(own).title()) } }
                }
            }
        }
    }
}
