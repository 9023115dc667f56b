//! Times the store alone. `write DIR WRITERS STREAMS RECORDS` ends as a kill would; `read DIR` then starts again.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use domesday_store::{Append, Options, Record, Store, StreamId};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["write", dir, writers, streams, records] => {
            write(dir.as_ref(), writers.parse()?, streams.parse()?, records.parse()?).await
        }
        ["read", dir] => read(dir.as_ref()),
        _ => Err("usage: measure write DIR WRITERS STREAMS RECORDS | measure read DIR".into()),
    }
}

/// Each writer has one record of 350 bytes in flight, and takes the streams in turn with the others.
async fn write(dir: &Path, writers: u64, streams: u64, records: u64) -> Result<(), Box<dyn Error>> {
    let store = Arc::new(Store::open(dir, Options::default())?);
    let record = Record { entry: Bytes::from(vec![1; 318]), private: Bytes::from(vec![2; 32]) };
    let turns = Arc::new(std::sync::atomic::AtomicU64::new(0));
    let started = Instant::now();
    let mut tasks = tokio::task::JoinSet::new();
    for _ in 0..writers {
        let (store, record, turns) = (store.clone(), record.clone(), turns.clone());
        tasks.spawn(async move {
            loop {
                let turn = turns.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                if turn >= records {
                    return Ok(());
                }
                let stream = StreamId(u128::from(turn % streams).to_le_bytes());
                let append = Append { stream, index: turn / streams, record: record.clone(), caches: Vec::new() };
                store.append(append).durable().await?;
            }
        });
    }
    tasks.join_all().await.into_iter().collect::<Result<(), domesday_store::Error>>()?;
    println!("{:.0} durable appends a second; {}", records as f64 / started.elapsed().as_secs_f64(), peak_memory());
    std::process::exit(0)
}

fn read(dir: &Path) -> Result<(), Box<dyn Error>> {
    let started = Instant::now();
    let store = Store::open(dir, Options::default())?;
    println!("opened in {:.0?}; {}", started.elapsed(), peak_memory());
    let (started, mut total) = (Instant::now(), 0);
    for stream in store.streams()? {
        let (mut next, len) = (0, store.len(stream)?);
        while next < len {
            next += store.read(stream, next..len, 1 << 20)?.len() as u64;
        }
        total += len;
    }
    println!("read {total} records in {:.0?}; {}", started.elapsed(), peak_memory());

    let (started, streams) = (Instant::now(), store.streams()?);
    for scatter in (0..10_000).map(|n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15)) {
        let Some(&stream) = streams.get((scatter >> 44) as usize % streams.len().max(1)) else { break };
        let index = scatter % store.len(stream)?;
        store.read(stream, index..index + 1, 0)?;
    }
    println!("read 10,000 scattered records in {:.0?}; {}", started.elapsed(), peak_memory());
    Ok(())
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    format!("peak memory {}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim())
}
