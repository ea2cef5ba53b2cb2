//! Listening, and stopping.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use super::error::ServeError;
use super::guard::OwnNames;
use super::{Token, router};
use crate::process::{ExitRequest, ExitRequests};
use crate::run::Served;

/// How long requests under way get to finish. An event stream would otherwise hold the server for a whole run.
const GRACE: Duration = Duration::from_millis(500);

/// A server that already takes connections and signals, and answers them once it is run.
pub(crate) struct Server {
    runtime: Runtime,
    listener: TcpListener,
    exit_requests: ExitRequests,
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
        let exit_requests = runtime.block_on(async { ExitRequests::listen() })?;
        let address = listener.local_addr()?;
        Ok(Self { runtime, listener, exit_requests, host: host.to_owned(), address, token })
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
        let Self { runtime, listener, mut exit_requests, host, address, token } = self;
        let ending = runtime.block_on(async {
            let app = router::app(project, token, OwnNames { given: host, bound: address.ip() });
            let (stop, stopped) = oneshot::channel::<()>();
            let serving = axum::serve(listener, app).with_graceful_shutdown(async { _ = stopped.await });
            let serving = tokio::spawn(serving.into_future());
            let ending = match exit_requests.next().await {
                ExitRequest::Interrupt => Ending::Interrupted,
                ExitRequest::Terminate => Ending::Terminated,
            };
            drop(stop);
            let _ = tokio::time::timeout(GRACE, serving).await;
            ending
        });
        runtime.shutdown_background();
        ending
    }
}
