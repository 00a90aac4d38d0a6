//! An MCP client of another enclos process, for the demo.

use anyhow::{Context, Result};
use rmcp::model::CallToolRequestParams;
use rmcp::service::{RunningService, ServiceError};
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use std::process::Stdio;
use tokio::process::{Child, Command};

pub struct Client {
    service: RunningService<RoleClient, ()>,
    server: Child,
}

impl Client {
    pub async fn start(mut command: Command) -> Result<Self> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes =
            server.stdout.take().zip(server.stdin.take()).context("the server has no pipes")?;
        Ok(Self { service: ().serve(pipes).await.context("the server did not start")?, server })
    }

    pub async fn tool_names(&self) -> Result<Vec<String>> {
        Ok(self.service.list_all_tools().await?.into_iter().map(|tool| tool.name.into()).collect())
    }

    /// The text of the answer, or of the server's refusal.
    pub async fn call(&self, tool: &str, arguments: &Value) -> Result<Result<String, String>> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        match self
            .service
            .call_tool(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments))
            .await
        {
            Ok(result) => {
                let text = Vec::from_iter(
                    result.content.iter().filter_map(|block| Some(&*block.as_text()?.text)),
                )
                .join("\n");
                Ok(if result.is_error == Some(true) { Err(text) } else { Ok(text) })
            }
            Err(ServiceError::McpError(error)) => Ok(Err(error.message.into())),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn close(mut self) -> Result<()> {
        self.service.cancel().await?;
        self.server.wait().await?;
        Ok(())
    }
}
