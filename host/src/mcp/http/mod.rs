//! Streamable HTTP: accepting connections, and stopping without losing a request.

mod endpoint;
mod routes;

pub use endpoint::Endpoint;

use super::Server;
use anyhow::Result;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use routes::Routes;
use std::{sync::Arc, time::Duration};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::sleep;
use tokio_util::task::TaskTracker;

/// Further ones wait in the kernel's queue.
const MOST_CONNECTIONS: usize = 256;
/// For a request's head to arrive, and again for its body. An idle connection lasts this long.
const TIME_TO_SEND: Duration = Duration::from_secs(30);
/// At a stop, for a request that is on its way over a connection that looks idle.
const TIME_IN_TRANSIT: Duration = Duration::from_millis(500);
/// At a stop, for slow clients to finish sending or reading once no call is running.
const TIME_TO_LINGER: Duration = Duration::from_secs(10);

pub async fn serve(server: Server, Endpoint { listener, hosts, token }: Endpoint) -> Result<()> {
    let listener = TcpListener::from_std(listener)?;
    let routes = Arc::new(Routes::new(server.clone(), hosts, token));
    tracing::info!("listening on http://{}/mcp", listener.local_addr()?);

    let connections = GracefulShutdown::new();
    let start = |stream: TcpStream, permit: Option<OwnedSemaphorePermit>| {
        let _ = stream.set_nodelay(true);
        let routes = routes.clone();
        let service = service_fn(move |request| routes.clone().answer(request));
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(TIME_TO_SEND);
        let connection = connections.watch(builder.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move { (connection.await, drop(permit)) });
    };

    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    let accept = || async { (room.clone().acquire_owned().await, listener.accept().await) };
    while let Some((permit, accepted)) = server.closing.run_until_cancelled(accept()).await {
        match accepted {
            Ok((stream, _)) => start(stream, permit.ok()),
            // Out of descriptors, most likely. Trying again at once would spin.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }

    // Closing the port would reset those in the kernel's queue, whose clients think them open.
    let listener = listener.into_std()?;
    let queued = Vec::from_iter(listener.incoming().map_while(Result::ok).take(MOST_CONNECTIONS));
    drop(listener);
    for stream in queued {
        let stream = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream));
        stream.into_iter().for_each(|stream| start(stream, None));
    }
    sleep(TIME_IN_TRANSIT).await;

    server.busy.close();
    tokio::select! { () = connections.shutdown() => {}, () = long_idle(&server.busy) => {} }
    server.busy.wait().await;
    Ok(())
}

async fn long_idle(busy: &TaskTracker) {
    loop {
        busy.wait().await;
        sleep(TIME_TO_LINGER).await;
        if busy.is_empty() {
            return;
        }
    }
}
