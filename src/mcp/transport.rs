//! The two ways to reach the tools.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::{MethodRouter, any_service};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::runtime::Builder;

use super::{Audience, stdio};
use crate::error::{ErrorKind, Fault};
use crate::run::Served;

/// How long a call that is under way gets to finish after the client has left.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub(crate) enum McpError {
    #[error("the MCP server could not run")]
    Runtime(#[from] io::Error),
    #[error("the client did not open an MCP session: {0}")]
    Handshake(String),
}

impl Fault for McpError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Runtime(_) => (ErrorKind::Failed, "io_error"),
            Self::Handshake(_) => (ErrorKind::Usage, "mcp_handshake"),
        }
    }
}

/// Serves one client, until it closes standard input.
pub(crate) fn over_stdio(project: Served, audience: &Audience) -> Result<(), McpError> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let served =
        runtime.block_on(stdio::connect(async |streams| match audience.server(project).serve(streams).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|panic| io::Error::from(panic).into()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(McpError::Handshake(error.to_string())),
        }));
    runtime.shutdown_timeout(GRACE);
    served
}

/// Streamable HTTP without sessions, since all state is in the project: a client does not notice a restart.
///
/// The caller must guard the route. rmcp's own `Host` check is off because it does not know `--host`.
pub(crate) fn over_http<S: Clone>(project: Served) -> MethodRouter<S> {
    let server = Audience::User.server(project);
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    any_service(StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    ))
}
