//! Streamable HTTP: accepting connections, and stopping without losing a request.

mod accept;
mod connections;
mod endpoint;
mod origins;
mod protocol;
mod replies;
mod routes;
mod sessions;
mod tokens;

pub(super) use accept::Format;
pub(super) use connections::Slot;
pub use endpoint::Endpoint;
pub use tokens::TOKEN_VARIABLE;
pub(super) use tokens::Token;

use super::Server;
use anyhow::Result;
use connections::{MAX_CONNECTIONS, Slots};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use routes::Routes;
use std::{convert::Infallible, sync::Arc, time::Duration};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;
use tokio_util::task::TaskTracker;

/// For a request's head to arrive, and again for its body. An idle connection lasts this long.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// At a stop, for a request that is on its way over a connection that looks idle.
const TIME_IN_TRANSIT: Duration = Duration::from_millis(500);
/// At a stop, for slow clients to finish sending or reading once no call is running.
const TIME_TO_LINGER: Duration = Duration::from_secs(10);

pub async fn serve(server: Server, Endpoint { listener, origins, tokens }: Endpoint) -> Result<()> {
    let listener = TcpListener::from_std(listener)?;
    let routes = Arc::new(Routes::new(server.clone(), origins, tokens));
    tracing::info!("listening on http://{}/mcp", listener.local_addr()?);

    let connections = GracefulShutdown::new();
    let start = |stream: TcpStream, slot: Slot| {
        let _ = stream.set_nodelay(true);
        let (routes, slot) = (routes.clone(), Arc::new(slot));
        let service = service_fn(move |request| {
            let (routes, slot) = (routes.clone(), slot.clone());
            async move { Ok::<_, Infallible>(routes.answer(request, &slot).await) }
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(SEND_TIMEOUT);
        let connection = connections.watch(builder.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(connection);
    };

    let slots = Slots::new();
    let accept = || async { (slots.acquire().await, listener.accept().await) };
    while let Some((slot, accepted)) = server.closing.run_until_cancelled(accept()).await {
        match accepted {
            Ok((stream, _)) => start(stream, slot),
            // Out of descriptors, most likely. Trying again at once would spin.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }

    // Closing the port would reset those in the kernel's queue, whose clients think them open.
    let listener = listener.into_std()?;
    let queued = Vec::from_iter(listener.incoming().map_while(Result::ok).take(MAX_CONNECTIONS));
    drop(listener);
    for stream in queued {
        let stream = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream));
        stream.into_iter().for_each(|stream| start(stream, slots.uncounted()));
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
