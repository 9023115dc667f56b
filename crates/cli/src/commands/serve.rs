//! Running the server.

use std::path::PathBuf;

use clap::Args;
use domesday_client::{Address, Home, Host};
use domesday_server::{Config, Server};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use crate::app::{App, Done};
use crate::failure::Failure;

#[derive(Args)]
pub struct Options {
    /// The folder for the ledgers (default: "server" in your Domesday home)
    #[arg(long, env = "DOMESDAY_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// The address to listen on; port 0 picks a free one
    #[arg(long, env = "DOMESDAY_LISTEN", default_value = "127.0.0.1:7436", value_name = "ADDR")]
    listen: String,
    /// The address to put in invitation links
    #[arg(long, env = "DOMESDAY_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
}

pub async fn run(app: &mut App, options: Options) -> Done {
    let filter = EnvFilter::try_from_env("DOMESDAY_LOG").unwrap_or_else(|_| EnvFilter::new("warn,domesday=info"));
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(anstream::stderr).init();
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let data = options.data.unwrap_or_else(|| app.home.path().join("server"));
    let server =
        open(&app.home, Config { public_url: options.public_url, ..Config::new(data) }, &options.listen).await?;
    app.out.say(&json!({ "url": server.url() }), &format!("listening on {}", server.url()))?;
    app.out.flush()?;
    let stop = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    server.run(stop).await.map_err(failure)
}

/// Opens a server, and leaves its address and host key in `home`.
pub async fn open(home: &Home, config: Config, listen: &str) -> Result<Server, Failure> {
    let unbound = |error| {
        Failure::new(
            format!("cannot listen on {listen}: {error}"),
            "stop whatever is using that port, or choose another with --listen HOST:PORT",
        )
    };
    let server = Server::open(config, TcpListener::bind(listen).await.map_err(unbound)?).map_err(failure)?;
    let (address, engine) = (Address { url: server.url().to_owned() }, server.engine());
    home.set_host(&Host { address, host_key: engine.host_key(), key: *engine.public_key().as_bytes() })?;
    Ok(server)
}

pub fn failure(error: domesday_server::Error) -> Failure {
    Failure::new(error.to_string(), "`domesday serve --help` lists the options")
}
