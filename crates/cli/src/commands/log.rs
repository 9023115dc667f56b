//! Reading entries, old and new.

use std::time::Duration;

use clap::{Args, ValueEnum};
use domesday_ledger::account::Account;
use domesday_ledger::{Entry, Error, ledger_at, walk};
use domesday_rules::Campaign;
use domesday_schema::pb;

use super::audit::warn_of_mismatches;
use crate::app::{App, Done};
use crate::failure::Failure;
use crate::out::{Out, progress};
use crate::show::{self, document};

const PAGE: u32 = 10_000;

#[derive(Args)]
pub struct Options {
    /// Only the last N
    #[arg(long, short = 'n', value_name = "N")]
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
    /// Write a spreadsheet or a page, with every die and event
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Markdown,
}

pub async fn run(app: &mut App, Options { last, character, kind, search, format }: Options) -> Done {
    if format.is_some() && app.out.json {
        return Err(Failure::usage("--format and --json cannot go together", "leave one out"));
    }
    let client = app.client()?;
    let campaign = client.campaign().await?;
    let filter = pb::EntryFilter {
        character: character.unwrap_or_default(),
        kind: kind.unwrap_or_default(),
        search: search.unwrap_or_default(),
    };
    let start = last.map(|_| campaign.size().saturating_sub(1));
    // Each entry shown is proved to be in the ledger. With no filter, one that is left out shows too.
    let mut due = (filter == pb::EntryFilter::default()).then_some(0..campaign.size());
    let mut next_due = move || due.as_mut().and_then(|due| if last.is_some() { due.next_back() } else { due.next() });
    let left_out = |index| Err(Error::broken(index, "is left out of the log that the host gave").into());
    let mut request = pb::ListEntriesRequest {
        filter: Some(filter),
        newest_first: last.is_some(),
        start,
        page_size: PAGE,
        ..Default::default()
    };
    let (mut newest, mut begun) = (Vec::new(), false);
    while last.is_none_or(|last| newest.len() < last) {
        request.page_size = last.map_or(PAGE, |last| (last - newest.len()).min(PAGE as usize) as u32);
        // Entries that came after the names were fetched are left for next time.
        let page = client.page(&mut request).await?;
        if !std::mem::replace(&mut begun, true) {
            heading(&mut app.out, format, &campaign)?;
        }
        for entry in page.into_iter().filter(|entry| entry.index() < campaign.size()) {
            if let Some(index) = next_due().filter(|&index| index != entry.index()) {
                return left_out(index);
            }
            match last {
                Some(_) => newest.push(entry.stored),
                None => write(&mut app.out, format, &entry, &campaign)?,
            }
        }
        if request.page_token.is_empty() {
            break;
        }
    }
    if let Some(index) = next_due().filter(|_| last.is_none_or(|last| newest.len() < last)) {
        return left_out(index);
    }
    newest.into_iter().rev().try_for_each(|stored| write(&mut app.out, format, &Entry::read_any(stored)?, &campaign))
}

fn heading(out: &mut Out, format: Option<Format>, campaign: &Campaign) -> Done {
    match format {
        Some(Format::Csv) => document::csv_heading(out),
        Some(Format::Markdown) => document::markdown_heading(out, campaign.name()),
        None => Ok(()),
    }
}

fn write(out: &mut Out, format: Option<Format>, entry: &Entry, campaign: &Campaign) -> Done {
    match format {
        Some(Format::Csv) => document::csv(out, &Account::of(entry, campaign)),
        Some(Format::Markdown) => document::markdown(out, &Account::of(entry, campaign)),
        None => show::entry(out, entry, campaign),
    }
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
