//! Listening, and stopping.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::oneshot;

use super::error::ServeError;
use super::guard::OwnNames;
use super::{Token, router};
use crate::run::Served;

/// How long requests under way get to finish. An event stream would otherwise hold the server for a whole run.
const GRACE: Duration = Duration::from_millis(500);

/// A server that already takes connections and signals, and answers them once it is run.
pub(crate) struct Server {
    runtime: Runtime,
    listener: TcpListener,
    interrupt: Signal,
    terminate: Signal,
    host: String,
    pub address: SocketAddr,
    pub token: Token,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Ending {
    Interrupted,
    Terminated,
}

impl Server {
    pub(crate) fn bind(host: &str, port: u16, token: Token) -> Result<Self, ServeError> {
        let runtime = Runtime::new()?;
        let listener = runtime.block_on(TcpListener::bind((host, port)));
        let listener = listener.map_err(|source| ServeError::Listen { host: host.to_owned(), port, source })?;
        let catch = |kind| runtime.block_on(async { signal(kind) });
        let (interrupt, terminate) = (catch(SignalKind::interrupt())?, catch(SignalKind::terminate())?);
        let address = listener.local_addr()?;
        Ok(Self { runtime, listener, interrupt, terminate, host: host.to_owned(), address, token })
    }

    /// The token is in the fragment, which a browser sends to no server.
    pub(crate) fn dashboard_url(&self) -> String {
        let ip = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        format!("http://{}/#token={}", SocketAddr::new(ip, self.address.port()), self.token.for_url())
    }

    /// Serves until a signal comes. Runs and sessions are processes of their own, and go on.
    pub(crate) fn run(self, project: Served) -> Ending {
        let Self { runtime, listener, mut interrupt, mut terminate, host, address, token } = self;
        let ending = runtime.block_on(async {
            let app = router::app(project, token, OwnNames { given: host, bound: address.ip() });
            let (stop, stopped) = oneshot::channel::<()>();
            let serving = axum::serve(listener, app).with_graceful_shutdown(async { _ = stopped.await });
            let serving = tokio::spawn(serving.into_future());
            let ending = tokio::select! {
                _ = interrupt.recv() => Ending::Interrupted,
                _ = terminate.recv() => Ending::Terminated,
            };
            drop(stop);
            let _ = tokio::time::timeout(GRACE, serving).await;
            ending
        });
        runtime.shutdown_background();
        ending
    }
}
