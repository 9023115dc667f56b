//! Clients that each keep one write in flight.

use std::time::{Duration, Instant};

use crate::Fallible;
use crate::report::quantile;

pub const WARM_UP: Duration = Duration::from_millis(500);
pub const RUN: Duration = Duration::from_secs(4);

/// One client, with a connection of its own.
pub trait Writer: Send + 'static {
    /// Makes one durable write, and tells whether it is of the kind that is being counted.
    fn write(&mut self) -> impl Future<Output = Fallible<bool>> + Send;
}

#[derive(Clone, Copy)]
pub struct Load {
    pub per_second: f64,
    pub p99: Duration,
}

pub async fn measure(writers: Vec<impl Writer>) -> Fallible<Load> {
    let from = Instant::now() + WARM_UP;
    let clients: Vec<_> = writers.into_iter().map(|writer| tokio::spawn(keep_writing(writer, from))).collect();
    let mut times = Vec::new();
    for client in clients {
        times.extend(client.await??);
    }
    Ok(Load { per_second: times.len() as f64 / RUN.as_secs_f64(), p99: quantile(&mut times, 0.99) })
}

async fn keep_writing(mut writer: impl Writer, from: Instant) -> Fallible<Vec<Duration>> {
    let (mut times, mut start) = (Vec::new(), Instant::now());
    while start < from + RUN {
        let counted = writer.write().await?;
        let end = Instant::now();
        times.extend((counted && start >= from).then(|| end - start));
        start = end;
    }
    Ok(times)
}
