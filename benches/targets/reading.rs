//! Reading a whole campaign: from the server, and from an export.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use domesday_ledger::{Archive, Entry};
use domesday_proof::tree::{Frontier, leaf_hash};
use prost::Message;

use crate::Fallible;
use crate::age::Aged;
use crate::process::{Process, command};
use crate::report::{megabytes, row, seconds};

fn against(own: Duration, plain_read: Option<Duration>) -> String {
    let peer = plain_read.map(|peer| format!("; {:.2} × UmaDB ({})", peer.div_duration_f64(own), seconds(peer)));
    format!("{}{}", seconds(own), peer.unwrap_or_default())
}

/// Like UmaDB's read, this is the quickest of three.
pub async fn fetch(aged: &Aged, plain_read: Option<Duration>) -> Fallible {
    let (client, mut quickest) = (aged.server.home("GM").client(None)?, Duration::MAX);
    for _ in 0..3 {
        let (start, head) = (Instant::now(), client.checkpoint().await?.head);
        let (mut watcher, mut tree) = (client.watch(Some(0)), Frontier::default());
        while tree.size() < head.size {
            for stored in watcher.next_stored().await? {
                Entry::check_hashes(tree.size(), &stored)?;
                tree.push(leaf_hash(&stored.header), |_, _| {});
            }
        }
        quickest = quickest.min(start.elapsed());
        assert_eq!(tree.root(), head.root);
    }
    row(
        "Fetching 1,000,000 entries, hashes checked",
        "2 × UmaDB's plain read",
        &against(quickest, plain_read),
        plain_read.map(|peer| quickest * 2 <= peer),
    );
    Ok(())
}

pub async fn file(aged: &Aged, plain_read: Option<Duration>) -> Fallible {
    let folder = &aged.server.folder;
    aged.time("export all.domesday", 0)?;
    let (mut quickest, mut peak) = (Duration::MAX, 0);
    for _ in 0..3 {
        let start = Instant::now();
        let mut verify =
            Process(command(folder, "Stranger").args(["verify", "all.domesday"]).stdout(Stdio::null()).spawn()?);
        while verify.0.try_wait()?.is_none() {
            peak = peak.max(verify.peak_memory().unwrap_or(0));
            std::thread::sleep(Duration::from_millis(10));
        }
        quickest = quickest.min(start.elapsed());
        assert!(verify.0.wait()?.success());
    }
    let (work, measured) =
        ("`verify FILE` of 1,000,000 entries: every hash, die and rule", against(quickest, plain_read));
    row(work, "as fast as UmaDB's plain read", &measured, plain_read.map(|peer| quickest <= peer));
    row("The same, memory", "under 100 MB", &megabytes(peak), Some(peak < 100_000_000));

    let (disk, export) = (weigh(&folder.join("data"))?, weigh(&folder.join("all.domesday"))?);
    let measured =
        format!("{}; {:.2} × the export ({})", megabytes(disk), disk as f64 / export as f64, megabytes(export));
    row("Disk, journal and sled together", "under 5 × the export", &measured, Some(disk < 5 * export));
    let copy = aged.server.home("GM").client(None)?.copy()?;
    let entries = (0..aged.size).step_by(97).map(|index| copy.entry(index)).collect::<Result<Vec<_>, _>>()?;
    let casts = entries.iter().filter(|entry| entry.command().is_some_and(|command| command.name() == "cast"));
    let mut sizes: Vec<_> = casts.map(|entry| 4 + entry.stored.encoded_len()).collect();
    sizes.sort_unstable();
    let usual = sizes[sizes.len() / 2];
    row("The median cast in the export", "under 500 bytes", &format!("{usual} bytes"), Some(usual < 500));
    Ok(())
}

fn weigh(path: &Path) -> Fallible<u64> {
    if path.is_dir() { path.read_dir()?.map(|file| weigh(&file?.path())).sum() } else { Ok(path.metadata()?.len()) }
}
