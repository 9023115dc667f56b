//! Reading entries, old and new.

use std::time::Duration;

use clap::Args;
use domesday_ledger::{Entry, ledger_at, walk};
use domesday_schema::pb;

use super::audit::warn_of_mismatches;
use crate::app::{App, Done};
use crate::out::progress;
use crate::show;

const PAGE: u32 = 10_000;

#[derive(Args)]
pub struct Options {
    /// Only the last N
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Only those that touched this character
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// Only this kind of command or event, such as cast, sacrifice, dose or detox
    #[arg(long)]
    kind: Option<String>,
    /// Only those whose words hold this text
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
}

pub async fn run(app: &mut App, Options { last, character, kind, search }: Options) -> Done {
    let client = app.client()?;
    let campaign = client.campaign().await?;
    let filter = pb::EntryFilter {
        character: character.unwrap_or_default(),
        kind: kind.unwrap_or_default(),
        search: search.unwrap_or_default(),
    };
    let start = last.map(|_| campaign.size() - 1);
    let mut request = pb::ListEntriesRequest {
        filter: Some(filter),
        newest_first: last.is_some(),
        start,
        page_size: PAGE,
        ..Default::default()
    };
    let mut newest = Vec::new();
    while last.is_none_or(|last| newest.len() < last) {
        request.page_size = last.map_or(PAGE, |last| (last - newest.len()).min(PAGE as usize) as u32);
        // Entries that came after the names were fetched are left for next time.
        for entry in client.page(&mut request).await?.into_iter().filter(|entry| entry.index() < campaign.size()) {
            match last {
                Some(_) => newest.push(entry.stored),
                None => show::entry(&mut app.out, &entry, &campaign)?,
            }
        }
        if request.page_token.is_empty() {
            break;
        }
    }
    newest.into_iter().rev().try_for_each(|stored| show::entry(&mut app.out, &Entry::read_any(stored)?, &campaign))
}

/// The stream only says when to look. What is shown comes from the local copy, replayed and signed for.
pub async fn watch(app: &mut App, from: Option<u64>) -> Done {
    let client = app.client()?.with_patience(Duration::MAX);
    let mut copy = client.update(progress("fetching")).await?;
    let mut next = from.unwrap_or(copy.size());
    let mut watcher = client.watch(Some(copy.size()));
    if !app.out.json {
        eprintln!("Watching from entry {next}. Ctrl-C stops.");
    }
    loop {
        let ledger = ledger_at(&copy, copy.size())?;
        walk(&copy, next..copy.size(), |index, stored| {
            show::entry(&mut app.out, &Entry::read(index, stored)?, ledger.campaign())
        })?;
        app.out.flush()?;
        warn_of_mismatches(&copy, next..);
        next = next.max(copy.size());
        // A ledger that has gone back in time ends the stream, and the update then says what happened.
        let woken = watcher.next_stored().await;
        copy = client.update(progress("fetching")).await?;
        woken?;
    }
}
