//! New entries as server-sent events. Like `Watch`, a stream is a cursor: it names where it has got to, so a browser
//! that comes back, after a restart too, goes on with no gap.

use std::convert::Infallible;

use axum::extract::Query;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use domesday_ledger::{Archive, Entry, Filter};
use domesday_schema::pb::{self, amendment::Kind};
use serde::{Deserialize, Serialize};

use super::feed::Wanted;
use super::visit::{View, Visit};
use super::{Fault, card};

/// A browser further behind than this loads the page afresh, which costs less.
const FAR: u64 = 1000;
const BATCH: usize = 50;

#[derive(Default, Serialize)]
struct News {
    next: u64,
    head: Option<String>,
    /// The wanted entries, oldest first.
    fresh: String,
    /// Earlier entries that these undid or revealed.
    changed: String,
    #[serde(skip)]
    caught_up: bool,
}

#[derive(Deserialize)]
pub(super) struct Seen {
    head: Option<String>,
}

/// Names the last of the first `size` entries. After a restore, another entry may have its number.
pub(super) fn head(view: &View<'_>, size: u64) -> Option<String> {
    Some(mark(&view.reader.entry(size.checked_sub(1)?).ok()?))
}

fn mark(entry: &Entry) -> String {
    hex::encode(&entry.leaf()[..8])
}

pub(super) async fn follow(
    visit: Visit,
    Query(wanted): Query<Wanted>,
    Query(mut seen): Query<Seen>,
) -> impl IntoResponse {
    let events = async_stream::stream! {
        let (mut moved, mut wanted) = (visit.caller.subscribe(), wanted);
        loop {
            moved.mark_unchanged();
            let (asked, seen) = (wanted.clone(), seen.head.take());
            // Each look checks the seat, so revoking it ends the stream.
            let Ok(news) = visit.look(move |view| news(view, &asked, seen)).await else { break };
            let Some(news) = news else {
                yield Ok::<_, Infallible>(Event::default().event("reload").data("reload"));
                break;
            };
            wanted.from = Some(news.next);
            yield Ok(Event::default().json_data(&news).expect("its fields are plain"));
            tokio::select! {
                biased;
                () = visit.hall.stopping.cancelled() => break,
                _ = moved.changed(), if news.caught_up => {}
                () = tokio::task::yield_now(), if !news.caught_up => {}
            }
        }
    };
    // The header keeps nginx from holding events back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
}

/// What follows on from the browser's page, if anything can.
fn news(view: &View<'_>, wanted: &Wanted, seen: Option<String>) -> Result<Option<News>, Fault> {
    let size = view.campaign.size();
    let start = wanted.from.filter(|&from| from <= size && size - from <= FAR);
    let start = start.filter(|&start| seen.is_none() || seen == head(view, start));
    let (Some(start), Ok(filter)) = (start, wanted.filter(view)) else { return Ok(None) };
    let mut news = News { next: start, ..News::default() };
    for stored in view.reader.list(Some(start), false, BATCH, &Filter::default(), 1 << 20)?.entries {
        let entry = Entry::read(news.next, stored)?;
        if filter.admits(&entry, view.campaign) {
            news.fresh += &card::brief(view, &entry).0;
        }
        for amendment in entry.open.events.iter().filter_map(pb::Event::amendment) {
            if let Kind::Undone(pb::Undone { entry }) | Kind::Revealed(pb::Revealed { entry }) = amendment {
                news.changed += &card::brief(view, &view.reader.entry(*entry)?).0;
            }
        }
        (news.next, news.head) = (news.next + 1, Some(mark(&entry)));
    }
    Ok(Some(News { caught_up: news.next == size, ..news }))
}
