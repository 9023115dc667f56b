//! Taking connections, and bounding what they cost before anyone has shown a token.
//!
//! tonic's own server offers only HTTP/2 over TLS and counts no connections, so hyper is driven from here.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::{Hall, Tls};

const MAX_CONNECTIONS: usize = 10_000;
const MAX_FROM_ONE_ADDRESS: usize = 256;
const MAX_CALLS_ON_A_CONNECTION: u32 = 1024;
/// The most that a request with no token may send.
pub(crate) const MAX_STRANGER_BYTES: usize = 16 << 10;
/// How long a new connection has for its handshake, and then for its first request.
const GREETING: Duration = Duration::from_secs(10);
const KEEPALIVE: Duration = Duration::from_secs(30);

/// Serves until the hall stops and the last connection has closed. Dropping it cuts them all off.
pub(crate) async fn serve(hall: &Arc<Hall>, listener: TcpListener, router: Router) {
    let (mut connections, mut crowd) = (JoinSet::new(), Crowd::default());
    loop {
        tokio::select! {
            biased;
            () = hall.stopping.cancelled() => break,
            Some(ended) = connections.join_next_with_id() => {
                crowd.leave(&ended.map_or_else(|fault| fault.id(), |(id, ())| id));
            }
            accepted = listener.accept() => match accepted {
                Ok((stream, peer)) => {
                    let source = source(peer.ip()).filter(|_| hall.front.tls != Tls::BehindProxy);
                    if crowd.has_room(source) {
                        crowd.enter(connections.spawn(greet(Arc::clone(hall), stream, router.clone())).id(), source);
                    } else {
                        hall.metrics.turned_away.inc();
                    }
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot take a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            },
        }
        hall.metrics.connections.set(connections.len() as i64);
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn greet(hall: Arc<Hall>, stream: TcpStream, router: Router) {
    let served = async {
        stream.set_nodelay(true)?;
        match &hall.front.acceptor {
            Some(tls) => converse(&hall, timeout(GREETING, tls.accept(stream)).await??, router).await,
            None => converse(&hall, stream, router).await,
        }
    };
    if let Err(error) = served.await {
        tracing::debug!(%error, "a connection broke");
    }
}

async fn converse(
    hall: &Hall,
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    router: Router,
) -> Result<(), axum::BoxError> {
    let mut http = auto::Builder::new(TokioExecutor::new());
    http.http1().timer(TokioTimer::new()).header_read_timeout(KEEPALIVE).max_buf_size(64 << 10);
    http.http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(KEEPALIVE)
        .max_concurrent_streams(MAX_CALLS_ON_A_CONNECTION);
    let (asked, router) = (AtomicBool::new(false), TowerToHyperService::new(router));
    let service = service_fn(|request| {
        asked.store(true, Ordering::Relaxed);
        router.call(request)
    });
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
    let silent = async {
        sleep(GREETING).await;
        if asked.load(Ordering::Relaxed) {
            std::future::pending().await
        }
    };
    // A token of its own, so that connections do not contend for one lock each time that they are polled.
    let stopping = hall.stopping.child_token();
    tokio::select! {
        biased;
        ended = &mut connection => return ended,
        () = silent => return Ok(()),
        () = stopping.cancelled() => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}

/// Whom a connection is counted against. One IPv6 user has a whole /64, and the host's own machine is not limited.
fn source(peer: IpAddr) -> Option<IpAddr> {
    match peer.to_canonical() {
        ip if ip.is_loopback() => None,
        IpAddr::V6(ip) => Some(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()),
        ip => Some(ip),
    }
}

/// The open connections, and how many each source has.
struct Crowd<Id> {
    sources: HashMap<Id, Option<IpAddr>>,
    counts: HashMap<IpAddr, usize>,
}

impl<Id> Default for Crowd<Id> {
    fn default() -> Self {
        Self { sources: HashMap::new(), counts: HashMap::new() }
    }
}

impl<Id: Eq + std::hash::Hash> Crowd<Id> {
    fn has_room(&self, source: Option<IpAddr>) -> bool {
        let own = source.and_then(|source| self.counts.get(&source));
        self.sources.len() < MAX_CONNECTIONS && own.is_none_or(|&count| count < MAX_FROM_ONE_ADDRESS)
    }

    fn enter(&mut self, id: Id, source: Option<IpAddr>) {
        self.sources.insert(id, source);
        if let Some(source) = source {
            *self.counts.entry(source).or_default() += 1;
        }
    }

    fn leave(&mut self, id: &Id) {
        if let Some(source) = self.sources.remove(id).flatten()
            && let Some(count @ 2..) = self.counts.remove(&source)
        {
            self.counts.insert(source, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_source_cannot_take_every_connection() {
        let (mut crowd, from) = (Crowd::default(), |ip: &str| source(ip.parse().unwrap()));
        for id in 0..256 {
            let source = from(&format!("2001:db8::{id:x}"));
            assert!(crowd.has_room(source));
            crowd.enter(id, source);
        }
        assert!(!crowd.has_room(from("2001:db8::ffff")));
        assert!(crowd.has_room(from("2001:db8:0:1::1")));
        crowd.leave(&0);
        assert!(crowd.has_room(from("2001:db8::ffff")));
        for id in 256..10_001 {
            assert!(crowd.has_room(from("::ffff:127.0.0.1")));
            crowd.enter(id, None);
        }
        assert!(!crowd.has_room(None));
    }
}
