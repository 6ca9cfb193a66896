//! Lists the tools of an MCP server, and calls one.
//!
//! With `schema.json` of the protocol's revision 2025-11-25:
//!
//! ```sh
//! wiredrift generate schema.json --rust src/bindings
//! cargo run -- add '{"a": 2, "b": 3}' node server.js
//! ```

use std::error::Error;

use tokio::process::Command;
use wiredrift_rpc::peer::{Limits, Peer};
use wiredrift_rpc::transport;

mod bindings;

use bindings::{
    CallToolRequestParams, ClientCapabilities, ContentBlock, Implementation, InitializeRequestParams,
    PaginatedRequestParams, client,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const REVISION: &str = "2025-11-25";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args());
    let [_, tool, arguments, program, rest @ ..] = words.as_slice() else {
        return Err("usage: mcp-client TOOL ARGUMENTS SERVER...".into());
    };
    // This client wants no events. The peer answers the server's pings by itself.
    let (peer, _, _server) = transport::child(Command::new(program).args(rest), Limits::default())?;

    let this = Implementation::new("mcp-client", env!("CARGO_PKG_VERSION"));
    let hello = InitializeRequestParams::new(ClientCapabilities::new(), this, REVISION);
    let welcome = peer.call::<client::Initialize>(&hello).await?;
    peer.notify::<client::NotificationsInitialized>(&None).await?;
    println!("The tools of {}:", welcome.server_info.name);
    list_tools(&peer).await?;

    let call = CallToolRequestParams::new(tool).with_arguments(serde_json::from_str(arguments)?);
    let result = peer.call::<client::ToolsCall>(&call).await?;
    for block in &result.content {
        match block {
            ContentBlock::Text(content) => println!("{}", content.text),
            other => println!("{}", serde_json::to_string(other)?),
        }
    }
    peer.close().await?;
    if result.is_error == Some(true) { Err(format!("the tool `{tool}` failed").into()) } else { Ok(()) }
}

async fn list_tools(peer: &Peer) -> Result<()> {
    let mut next = None;
    loop {
        let page = peer.call::<client::ToolsList>(&next).await?;
        for tool in page.tools {
            println!("- {}: {}", tool.name, tool.description.unwrap_or_default());
        }
        let Some(cursor) = page.next_cursor else { return Ok(()) };
        next = Some(PaginatedRequestParams::new().with_cursor(cursor));
    }
}
