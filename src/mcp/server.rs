//! A set of tools on one project.

use std::sync::Arc;

use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, tool_handler};

use crate::run::Served;

#[derive(Clone)]
pub(super) struct Server {
    pub project: Served,
    instructions: &'static str,
    tools: Arc<ToolRouter<Self>>,
}

impl Server {
    pub(super) fn new(project: Served, instructions: &'static str, tools: Vec<ToolRoute<Self>>) -> Self {
        let tools = tools.into_iter().fold(ToolRouter::new(), ToolRouter::with_route);
        Self { project, instructions, tools: Arc::new(tools) }
    }
}

#[tool_handler(router = self.tools)]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("planwave", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions)
    }
}
