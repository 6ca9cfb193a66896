//! Opens a file in a language server, and prints its first diagnostics and the hover at a position.
//!
//! With `metaModel.json` of LSP 3.18:
//!
//! ```sh
//! wiredrift generate metaModel.json --rust src/bindings
//! cargo run -- main.c c 1 5 clangd
//! ```

use std::error::Error;

use tokio::process::Command;
use tokio::sync::mpsc;
use url::Url;
use wiredrift_rpc::peer::{Limits, Router};

mod bindings;

use bindings::*;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let words = Vec::from_iter(std::env::args());
    let [_, file, language, line, character, program, rest @ ..] = words.as_slice() else {
        return Err("usage: lsp-client FILE LANGUAGE LINE CHARACTER SERVER...".into());
    };
    let (peer, incoming, mut process) = FRAMING.child(Command::new(program).args(rest), Limits::default())?;
    let (sender, mut published) = mpsc::unbounded_channel();
    let router = Router::new().on_notification::<server::TextDocumentPublishDiagnostics>(move |params, _| {
        if !params.diagnostics.is_empty() {
            _ = sender.send(params.diagnostics);
        }
        async {}
    });
    tokio::spawn(async move { router.serve(incoming).await });

    let documents = TextDocumentClientCapabilities::new()
        .with_publish_diagnostics(PublishDiagnosticsClientCapabilities::new());
    let capabilities = ClientCapabilities::new().with_text_document(documents);
    peer.call::<client::Initialize>(&InitializeParams::new(None, None, capabilities)).await?;
    peer.notify::<client::Initialized>(&InitializedParams::default()).await?;

    let uri = Url::from_file_path(std::path::absolute(file)?).map_err(|()| "the path has no URL")?;
    let text = std::fs::read_to_string(file)?;
    let document = TextDocumentItem::new(uri.as_str(), language.as_str().into(), 1, text);
    peer.notify::<client::TextDocumentDidOpen>(&DidOpenTextDocumentParams::new(document)).await?;
    for diagnostic in published.recv().await.ok_or("the server has ended")? {
        if let (Some(DiagnosticSeverity::Error), DiagnosticMessage::String(message)) =
            (diagnostic.severity, diagnostic.message)
        {
            println!("error in line {}: {message}", diagnostic.range.start.line);
        }
    }

    let position = Position::new(line.parse()?, character.parse()?);
    let place = HoverParams::new(TextDocumentIdentifier::new(uri), position);
    match peer.call::<client::TextDocumentHover>(&place).await?.map(|hover| hover.contents) {
        Some(HoverContents::MarkupContent(markup)) => println!("{}", markup.value),
        other => println!("{}", serde_json::to_string(&other)?),
    }

    peer.call::<client::Shutdown>(&()).await?;
    peer.notify::<client::Exit>(&()).await?;
    peer.close().await?;
    process.wait().await?;
    Ok(())
}
