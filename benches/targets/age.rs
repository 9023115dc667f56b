//! What a campaign's age costs: the same work at 1,000 entries and at 1,000,000.
//!
//! `DOMESDAY_BENCH_DIR` names a folder to keep the two campaigns in, so that a later run need not play them again.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use domesday_ledger::{Archive, Entry};
use domesday_proof::tree::{Frontier, leaf_hash};
use prost::Message;

use crate::peers::uma;
use crate::process::{Domesday, Process, command};
use crate::report::{megabytes, millis, quantile, row, seconds};
use crate::{Fallible, campaign};

const YOUNG: u64 = 1000;
const OLD: u64 = 1_000_000;
const TIMINGS: u64 = 25;
const QUICK: Duration = Duration::from_millis(20);

/// Whole commands, as the GM types them. `@` is a character made for the purpose, `N` an entry that differs each time,
/// and `#` a number that does. The first four have a target of their own.
const COMMANDS: &[&str] = &[
    "cast @ Spark --defaults",
    "sheet @",
    "sheet Alice1 --at N",
    "log --last 20",
    "rest @",
    "undo",
    "log --last 20 --character Alice1",
    "log --last 20 --kind dose",
    "log --last 20 --kind found",
    "log --last 20 --search ferry",
    "log --last 20 --search zebra",
    "why @ 'Magic Dice'",
    "why Alice1 Bane",
    "luck",
    "odds cast @ Spark --dice 3",
    "proof N proof.domesday",
    "checkpoint",
    "invite Guest#",
    "character list",
];

/// A campaign of some age, with its server.
struct Aged {
    server: Domesday,
    size: u64,
    character: String,
}

impl Aged {
    async fn open(folder: PathBuf, size: u64) -> Fallible<Self> {
        std::fs::create_dir_all(&folder)?;
        let is_new = !folder.join("data").exists();
        let server = Domesday::start(&folder, 0)?;
        if is_new {
            campaign::play(&server, size).await?;
        }
        let aged = Self { server, size, character: format!("Morwen{}", std::process::id()) };
        aged.time("character create @ --system demons --md 100 --spell Spark", 0)?;
        Ok(aged)
    }

    fn time(&self, line: &str, turn: u64) -> Fallible<Duration> {
        let entry = (50 + (self.size - 50) * turn / TIMINGS).to_string();
        let line =
            line.replace('@', &self.character).replace(" N", &format!(" {entry}")).replace('#', &turn.to_string());
        let mut command = command(&self.server.folder, "GM");
        command.args(shlex::split(&line).ok_or("an open quote")?).stdout(Stdio::null());
        let (start, ran) = (Instant::now(), command.output()?);
        if ran.status.success() {
            Ok(start.elapsed())
        } else {
            Err(format!("{line}: {}", String::from_utf8_lossy(&ran.stderr)).into())
        }
    }
}

/// The median at each age. The two take turns, so that a slow moment falls on both.
fn medians(ages: &[Aged; 2], time: impl Fn(&Aged, u64) -> Fallible<Duration>) -> Fallible<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..TIMINGS {
        for (aged, times) in ages.iter().zip(&mut times) {
            times.push(time(aged, turn)?);
        }
    }
    Ok(times.map(|mut times| quantile(&mut times, 0.5)))
}

fn both([young, old]: [Duration; 2]) -> String {
    format!("{} at 1,000; {} at 1,000,000; {:.2} ×", millis(young), millis(old), old.div_duration_f64(young))
}

pub async fn run() -> Fallible {
    let temporary = tempfile::tempdir()?;
    let folder = std::env::var_os("DOMESDAY_BENCH_DIR").map_or(temporary.path().to_owned(), PathBuf::from);
    let (young, old) = (Aged::open(folder.join("young"), YOUNG).await?, Aged::open(folder.join("old"), OLD).await?);
    let written = old.server.process.peak_memory().ok_or("no memory figure")?;
    let old = restart(old)?;
    let plain_read = uma::read(OLD as usize).await?;
    fetch(&old, plain_read).await?;
    file(&old, plain_read).await?;
    young.time("verify", 0)?;

    let ages = [young, old];
    let [_, replay] = medians(&ages, |aged, turn| aged.time("replay N", turn))?;
    row("`replay N` at 1,000,000 entries", "under 50 ms", &millis(replay), Some(replay < Duration::from_millis(50)));
    for (place, line) in COMMANDS.iter().enumerate() {
        let [young, old] = medians(&ages, |aged, turn| aged.time(line, turn))?;
        let (target, met) = match place {
            ..4 => ("under 20 ms, and within 1.5 ×", young.max(old) < QUICK && old.div_duration_f64(young) <= 1.5),
            _ => ("under 100 ms", young.max(old) < 5 * QUICK),
        };
        row(&format!("`{}`", line.replace('@', "Morwen").replace('#', "")), target, &both([young, old]), Some(met));
    }
    let peak = written.max(ages[1].server.process.peak_memory().ok_or("no memory figure")?);
    row("Server memory at its peak, 1,000,000 entries", "under 200 MB", &megabytes(peak), Some(peak < 200_000_000));
    Ok(())
}

fn restart(Aged { server, size, character }: Aged) -> Fallible<Aged> {
    let folder = server.folder.clone();
    drop(server);
    let start = Instant::now();
    let aged = Aged { server: Domesday::start(&folder, 0)?, size, character };
    aged.time("sheet @", 0)?;
    let took = start.elapsed();
    row(
        "From start to first answer at 1,000,000 entries, after `kill -9`",
        "under 1 s",
        &seconds(took),
        Some(took.as_secs() < 1),
    );
    Ok(aged)
}

fn against(own: Duration, plain_read: Option<Duration>) -> String {
    let peer = plain_read.map(|peer| format!("; {:.2} × UmaDB ({})", peer.div_duration_f64(own), seconds(peer)));
    format!("{}{}", seconds(own), peer.unwrap_or_default())
}

/// Like UmaDB's read, this is the quickest of three.
async fn fetch(aged: &Aged, plain_read: Option<Duration>) -> Fallible {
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

async fn file(aged: &Aged, plain_read: Option<Duration>) -> Fallible {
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
