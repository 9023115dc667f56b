//! The limit: tonic doing nothing, with one open stream for each client.

use std::convert::Infallible;
use std::process::Command;

use prost::bytes::Bytes;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::codegen::http;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::service_fn;

use super::{EVENT_BYTES, connect};
use crate::Fallible;
use crate::load::{Load, Writer, measure};
use crate::process::{Process, free_port};

/// Answers each message of a stream with itself.
pub async fn serve(port: u16) -> Fallible {
    let echo =
        service_fn(async |request: Request<Streaming<Bytes>>| Ok::<_, Status>(Response::new(request.into_inner())));
    let service = service_fn(move |request: http::Request<Body>| async move {
        Ok::<_, Infallible>(tonic::server::Grpc::new(ProstCodec::default()).streaming(echo, request).await)
    });
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], port).into())?.with_nodelay(Some(true));
    Ok(tonic::transport::Server::builder().serve_with_incoming(service, incoming).await?)
}

struct Echo(mpsc::Sender<Bytes>, Streaming<Bytes>);

impl Writer for Echo {
    async fn write(&mut self) -> Fallible<bool> {
        self.0.send(Bytes::from_static(&[7; EVENT_BYTES])).await?;
        Ok(self.1.message().await?.is_some())
    }
}

pub async fn calls(clients: usize) -> Fallible<Option<Load>> {
    let port = free_port()?;
    let _server =
        Process::listening(Command::new(std::env::current_exe()?).args(["serve-nothing", &port.to_string()]), port)?;
    let mut echoes = Vec::new();
    for _ in 0..clients {
        let ((sender, receiver), mut grpc) = (mpsc::channel(1), connect(port).await?);
        grpc.ready().await?;
        let answers = grpc
            .streaming(Request::new(ReceiverStream::new(receiver)), "/nothing/Echo".parse()?, ProstCodec::default())
            .await?;
        echoes.push(Echo(sender, answers.into_inner()));
    }
    measure(echoes).await.map(Some)
}
