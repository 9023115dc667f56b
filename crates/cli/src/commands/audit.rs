//! Checking the ledger on this machine: `replay`, `verify` and `export`.

use std::fs::File;
use std::ops::RangeFrom;
use std::path::Path;

use domesday_client::{Client, Error, LocalCopy};
use domesday_ledger::export::Export;
use domesday_ledger::replay::Replay;
use domesday_ledger::{Audit, Findings, Rulebook, Verdict};
use domesday_rules::words::count;
use serde_json::json;

use crate::app::{App, Done};
use crate::failure::Failure;
use crate::out::{BAD, GOOD, plain, progress, warn};
use crate::show;

pub async fn replay(app: &mut App, index: u64, from: Option<&Path>) -> Done {
    let within = |size: u64| match size.checked_sub(1) {
        Some(last) if index <= last => Ok(()),
        last => Err(Failure::new(
            format!("there is no entry {index}; the last is {}", last.unwrap_or(0)),
            "`log` lists the entries",
        )),
    };
    let replay = match from {
        Some(path) => {
            let export = open(path)?;
            within(export.size())?;
            export.replay(index, &Rulebook::CURRENT).map_err(|error| unsound(path, &error))?
        }
        None => {
            let client = app.client()?;
            let copy = fresh_or_kept(&client).await?;
            within(copy.size())?;
            if let Some(earlier) = copy.mismatches().keys().find(|&&earlier| earlier != index) {
                warn(&format!("entry {earlier} of this ledger does not match; `verify` says more"));
            }
            client.replay(&copy, index)?
        }
    };
    show::replay(&mut app.out, &replay)?;
    conclude(&replay)
}

fn conclude(replay: &Replay) -> Done {
    let index = replay.entry.index();
    match &replay.verdict {
        Verdict::Matches | Verdict::MatchesOldRule(_) => Ok(()),
        Verdict::Differs(_) => Err(Failure::new(
            format!("entry {index} does not match"),
            "`export FILE` keeps the host's signature on it, to show the table",
        )),
        Verdict::CannotTell(why) => Err(Failure::new(
            format!("entry {index} cannot be checked: {why}"),
            format!("if it is sealed, the GM can `reveal {index}`"),
        )),
    }
}

pub async fn verify(app: &mut App, file: Option<&Path>) -> Done {
    let (audit, note) = match file {
        Some(path) => {
            let (export, mut progress) = (open(path)?, progress("checking"));
            let audit =
                export.audit(|entry| progress(entry.index(), export.size())).map_err(|error| unsound(path, &error))?;
            (audit, export.head.checkpoint)
        }
        None => {
            let client = app.client()?;
            let copy = client.update(progress("fetching")).await?;
            (client.audit(&copy, progress("checking"))?, copy.note().to_owned())
        }
    };
    report(app, &audit, &note)?;
    Ok(audit.findings.require_match()?)
}

fn report(app: &mut App, Audit { ledger, findings, .. }: &Audit, note: &str) -> Done {
    let Findings { verified_dice, server_dice, table_dice, mismatches, under_old_rules, undecided, unseen } = findings;
    let (name, key) = (ledger.campaign().name(), ledger.key().map(|key| key.verifier_key(ledger.origin())));
    if app.out.json {
        let mismatches: Vec<_> =
            mismatches.iter().map(|(index, difference)| json!({ "index": index, "difference": difference })).collect();
        return app.out.object(&json!({
            "ok": mismatches.is_empty(), "campaign": name, "entries": ledger.size(), "mismatches": mismatches,
            "verified_dice": verified_dice, "server_dice": server_dice, "table_dice": table_dice,
            "unseen": unseen.len(), "undecided": undecided, "under_old_rules": under_old_rules, "checkpoint": note, "key": key,
        }));
    }
    let (style, verdict) = if mismatches.is_empty() { (GOOD, "checks out") } else { (BAD, "does not check out") };
    let entries = if ledger.size() == 1 { "1 entry".to_owned() } else { format!("{} entries", ledger.size()) };
    app.out.line(format_args!(
        "{} {style}{verdict}{style:#}: {entries}, replayed on this machine and signed by the host.",
        plain(name)
    ))?;
    app.out
        .line(format_args!("  Dice: {verified_dice} verified, {server_dice} server dice, {table_dice} table dice."))?;
    let asides = [
        (unseen.len() as u64, "sealed part", "could not be seen, and so not checked"),
        (*undecided, "command", "could not be replayed: `replay` says why"),
        (*under_old_rules, "command", "matched under a rule since fixed"),
    ];
    for (number, noun, remark) in asides.into_iter().filter(|&(number, ..)| number > 0) {
        app.out.line(format_args!("  {} {remark}.", count(number, noun)))?;
    }
    mismatches.iter().try_for_each(|(index, difference)| {
        app.out.line(format_args!("  Entry {index} {BAD}does not match{BAD:#}: {}", plain(difference)))
    })
}

pub async fn export(app: &mut App, path: &Path) -> Done {
    let client = app.client()?;
    let copy = fresh_or_kept(&client).await?;
    copy.export(client.membership().member, path)?;
    warn_of_mismatches(&copy, 0..);
    app.out.say(
        &json!({ "file": path, "entries": copy.size() }),
        &format!("Wrote {} entries to {}.", copy.size(), path.display()),
    )
}

/// The local copy, up to date if the server can be had and is in order, and otherwise as it was last kept.
pub async fn fresh_or_kept(client: &Client) -> Result<LocalCopy, Failure> {
    match (client.update(progress("fetching")).await, client.copy()?) {
        (Ok(fresh), _) => Ok(fresh),
        (Err(error @ Error::File { .. }), _) => Err(error.into()),
        (Err(error), kept) if kept.size() == 0 => Err(error.into()),
        (Err(error), kept) => {
            warn(&format!("{error}; using the copy on this machine, which ends at entry {}", kept.size() - 1));
            Ok(kept)
        }
    }
}

pub fn warn_of_mismatches(copy: &LocalCopy, among: RangeFrom<u64>) {
    copy.mismatches()
        .range(among)
        .for_each(|(index, difference)| warn(&format!("entry {index} does not match: {difference}")));
}

fn open(path: &Path) -> Result<Export<File>, Failure> {
    Export::open(File::open(path).map_err(|error| Failure::file(path, &error))?).map_err(|error| unsound(path, &error))
}

fn unsound(path: &Path, error: &domesday_ledger::Error) -> Failure {
    Failure::new(
        format!("{} does not check out: {error}", path.display()),
        "do not rely on this file; ask for a fresh export",
    )
}
