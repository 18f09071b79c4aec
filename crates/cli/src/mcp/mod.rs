//! `pixel-duet mcp`: the Studio's tools over stdio, on the files under one folder.

mod binding;
mod calls;
mod exporting;
mod library;
mod links;
mod open_document;
mod people;
mod picture;
mod root;
mod tools;
mod transport;
mod workshop;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use include_dir::Dir;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use std::path::PathBuf;
use tokio::sync::oneshot;
use workshop::Workshop;

#[derive(clap::Args)]
pub struct McpOptions {
    /// No path can leave this folder [default: the working directory, unless that is or holds your home folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The port of a link for a person [default: the last one, if it is free]
    #[arg(long)]
    port: Option<u16>,
    /// Where the library and its history are kept [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A relay whose links may be opened, besides any on this machine
    #[arg(long, value_name = "URL")]
    relay: Vec<url::Url>,
}

/// A result, and perhaps a PNG.
type Reply = (Value, Option<Vec<u8>>);

/// It is cancelled once nobody waits for its reply.
pub struct Job {
    tool: String,
    input: Value,
    reply: oneshot::Sender<Reply>,
}

/// Hands each call to the workspace, whose documents stay on one thread.
struct Server;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pixel-duet", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(tools::listing())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (reply, replied) = oneshot::channel();
        let job =
            Job { tool: request.name.into(), input: request.arguments.unwrap_or_default().into(), reply };
        let place = context.extensions.get::<transport::QueueSlot>();
        place.and_then(|place| place.0.try_send(job).ok());
        let replied = context.ct.run_until_cancelled(replied).await.and_then(Result::ok);
        let (result, picture) =
            replied.ok_or_else(|| ErrorData::internal_error("The call was cancelled.", None))?;
        let picture = picture.map(|bytes| ContentBlock::image(BASE64_STANDARD.encode(bytes), "image/png"));
        let content = [ContentBlock::text(result.to_string())].into_iter().chain(picture).collect();
        Ok(if result["ok"] == true {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        }
        .into())
    }
}

pub fn run(options: McpOptions, site: &'static Dir) -> Result<(), String> {
    // The protocol and the relay have a thread of their own, so that long work here holds neither up.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(|error| format!("cannot start: {error}"))?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, async {
        let stop = super::stop_signal().map_err(|error| format!("cannot listen for signals: {error}"))?;
        let (stdio, calls) = transport::open();
        let serving = tokio::spawn(async move { Server.serve(stdio).await.ok()?.waiting().await.ok() });
        let result = Workshop::start(options, site).await?.work(calls, stop).await;
        // The last replies are still on their way out.
        tokio::time::timeout(std::time::Duration::from_secs(1), serving).await.ok();
        result
    });
    // A read of stdin cannot be interrupted.
    runtime.shutdown_background();
    result
}
