//! What Domesday is measured beside. Each syncs before it acknowledges, and gives `None` if it is not on the path.

pub mod nothing;
pub mod postgres;
pub mod uma;
pub mod valkey;

use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};

use crate::Fallible;

/// The size of a peer's event, a little over that of a usual cast.
const EVENT_BYTES: usize = 400;

async fn connect(port: u16) -> Fallible<Grpc<Channel>> {
    let endpoint = Endpoint::from_shared(format!("http://127.0.0.1:{port}"))?;
    Ok(Grpc::new(endpoint.connect().await?).max_decoding_message_size(64 << 20))
}
