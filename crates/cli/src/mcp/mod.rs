//! `pixel-duet mcp`: the Studio's tools over stdio, on the files under one folder.
//!
//! This is the native shell of the core's [`Workspace`]. It implements the ports, passes calls on, and polls for
//! what other programs have changed.

mod links;
mod transport;

use crate::PackedSite;
use crate::root::Root;
use crate::shell::{self, NativeCodecs};
use crate::sqlite_host::SqliteHost;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use links::{AllowedSites, Loopback, NativeNetwork};
use pixel_duet_core::agent::studio::DEFINITIONS;
use pixel_duet_core::agent::{Capability, Definition};
use pixel_duet_core::workspace::{LazyFeatures, Ports, ToolCall, ToolReply, Workspace};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::oneshot;
use tokio::task::spawn_local;
use transport::CallQueue;

const CAPABILITIES: &[Capability] =
    &[Capability::Pictures, Capability::Folder, Capability::Files, Capability::Links];
/// How often it looks at the files, and for other programs' changes to the library.
const POLL_EVERY: Duration = Duration::from_millis(150);
/// For clients that load a server's tools only when these words say that they are needed.
const INSTRUCTIONS: &str = "Pixel Duet draws, edits, animates and exports pixel art: sprites, tiles, tilemaps, icons and \
    sprite sheets, in .aseprite and PNG files under one folder. document list finds them, and view with a glob shows their style. \
    Give file on every call: each step is saved there and can be undone. A glob in file draws in or exports many at once. \
    read_canvas with help:true has the grammar. document link lets a person join.";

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

/// A call on its way from the protocol's thread to the workspace's.
pub struct QueuedCall {
    tool: String,
    input: Value,
    is_cancelled: Box<dyn Fn() -> bool + Send>,
    reply: oneshot::Sender<ToolReply>,
}

/// A client assumes the worst of a hint that is left out. Any step can be undone, and only an export can replace a file for
/// good. No tool reaches beyond the root and the relays that the person has allowed.
fn listing(definition: &Definition) -> Value {
    let mut tool = definition.listing(CAPABILITIES);
    tool["annotations"] = json!({
        "readOnlyHint": definition.read_only || definition.name == "view",
        "destructiveHint": definition.name == "export_pixel_art",
        "openWorldHint": false,
    });
    tool
}

/// Hands each call to the workspace, whose documents stay on one thread.
struct Server;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("pixel-duet", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(DEFINITIONS.into_iter().map(listing).collect())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (reply, replied) = oneshot::channel();
        let token = context.ct.clone();
        let call = QueuedCall {
            tool: request.name.into(),
            input: request.arguments.unwrap_or_default().into(),
            is_cancelled: Box::new(move || token.is_cancelled()),
            reply,
        };
        if let Some(slot) = context.extensions.get::<transport::QueueSlot>() {
            slot.0.try_send(call).ok();
        }
        let replied = context.ct.run_until_cancelled(replied).await.and_then(Result::ok);
        let ToolReply { result, picture } =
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

pub fn run(options: McpOptions, site: PackedSite) -> Result<(), String> {
    shell::run(async {
        let stop = super::stop_signal()?;
        let (stdio, calls) = transport::open();
        let serving = tokio::spawn(async move { Server.serve(stdio).await.ok()?.waiting().await.ok() });
        let result = work(options, site, calls, stop).await;
        // The last replies are still on their way out.
        tokio::time::timeout(Duration::from_secs(1), serving).await.ok();
        result
    })
}

/// Answers calls until stdin closes or `stop` comes, and in between follows what others do. It fails if work is then still
/// not saved.
async fn work(
    options: McpOptions,
    site: PackedSite,
    mut calls: CallQueue,
    stop: impl Future<Output = ()>,
) -> Result<(), String> {
    let root = Root::open(options.root.as_deref())?;
    let data = crate::data_folder(options.data)?;
    let host = Rc::new(SqliteHost::open(&data, &root)?);
    let (client_id, _client_lock) = host.take_client_id(&data);
    let loopback =
        Rc::new(Loopback { host: host.clone(), data, port: options.port, site, lock: Default::default() });
    let ports = Ports {
        capabilities: CAPABILITIES,
        spawn: Box::new(|task| drop(spawn_local(task))),
        host: host.clone(),
        settings: host.clone(),
        codecs: Box::new(NativeCodecs),
        lazy_features: Box::new(LazyFeatures::at_once),
        relay: Some((host.clone(), Rc::new(NativeNetwork::Own(loopback.clone())))),
        files: Some(Box::new(root)),
        sites: Some(Box::new(AllowedSites { loopback, relays: options.relay })),
        folder: None,
    };
    let workspace = Workspace::start(ports, async { client_id }, Default::default()).await;
    shell::keep_polling(workspace.clone(), host, POLL_EVERY);
    let mut stop = std::pin::pin!(stop);
    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            call = calls.next() => {
                let Some(QueuedCall { tool, input, is_cancelled, reply }) = call else { break };
                let answer = workspace.call(ToolCall { tool, input: Ok(input), is_cancelled });
                spawn_local(async { reply.send(answer.await).ok() });
            }
        }
    }
    shell::close(&workspace).await
}
