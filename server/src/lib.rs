//! The server: Domesday's gRPC services over one engine.
//!
//! [`Server::open`] and [`Server::run`] are the whole interface, so the binary, the demo and the tests all start it in
//! the same way.

mod grpc;
mod hall;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use domesday_engine::Engine;
use domesday_store::Store;
use hall::Hall;
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;

/// How long calls in flight get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

/// How to run a server.
pub struct Config {
    /// The data folder.
    pub data: PathBuf,
    /// The address that invitation links carry, if it is not the one listened on.
    pub public_url: Option<String>,
    /// The store's seams.
    pub store: domesday_store::Options,
    /// The engine's seams.
    pub engine: domesday_engine::Config,
}

impl Config {
    /// The defaults, on this data folder.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), public_url: None, store: Default::default(), engine: Default::default() }
    }
}

/// Why a server could not start or go on.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each cause speaks for itself")]
pub enum Error {
    #[error(transparent)]
    Store(#[from] domesday_store::Error),
    #[error(transparent)]
    Engine(#[from] domesday_engine::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Transport(#[from] tonic::transport::Error),
}

/// A server with its folder open and its port bound.
pub struct Server {
    hall: Arc<Hall>,
    listener: TcpListener,
    url: String,
}

impl Server {
    /// Opens the data folder, to serve it on `listener`.
    pub fn open(config: Config, listener: TcpListener) -> Result<Self, Error> {
        let engine = Engine::open(Store::open(&config.data, config.store)?, config.engine)?;
        let url = format!("http://{}", listener.local_addr()?);
        let hall = Hall::new(engine, config.data, config.public_url.unwrap_or_else(|| url.clone()));
        Ok(Self { hall: Arc::new(hall), listener, url })
    }

    /// Where this machine reaches it.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its engine, which has the host key and the public key.
    pub fn engine(&self) -> &Engine {
        &self.hall.engine
    }

    /// Serves until `shutdown`, then ends the open streams, lets other calls finish and closes the store.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        let Self { hall, listener, url } = self;
        tracing::info!(url, "serving");
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        let serving = tonic::transport::Server::builder()
            .http2_keepalive_interval(Some(Duration::from_secs(30)))
            .max_concurrent_streams(1024)
            .add_routes(grpc::routes(&hall).await)
            .serve_with_incoming_shutdown(incoming, hall.stopping.cancelled());
        let deadline = async {
            shutdown.await;
            hall.stopping.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = serving => served?,
            () = deadline => tracing::warn!("some clients did not let go, and were cut off"),
        }
        hall.engine.store().close();
        tracing::info!("stopped");
        Ok(())
    }
}
