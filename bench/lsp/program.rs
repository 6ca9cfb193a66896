//! The same program for either library. It reads lines of `METHOD PART JSON`, where the part is `params` or `result`.
//!
//! `check` prints whether each line decodes. `time` prints the nanoseconds that all take, in the best of many rounds.

use std::hint::black_box;
use std::{env, io};

#[cfg(feature = "peer")]
use lsp_types::{notification::Notification as Method, request::Request};
#[cfg(not(feature = "peer"))]
use wiredrift_rpc::{Method, Request};

#[path = "../timing.rs"]
mod timing;

type Decoder = fn(&str) -> bool;

fn decodes<T: serde::de::DeserializeOwned>(text: &str) -> bool {
    black_box(serde_json::from_str::<T>(black_box(text))).is_ok()
}

#[cfg(feature = "peer")]
macro_rules! part {
    ($name:tt, $ours:ty, Method) => {
        <lsp_types::lsp_notification!($name) as Method>::Params
    };
    ($name:tt, $ours:ty, $part:ident) => {
        <lsp_types::lsp_request!($name) as Request>::$part
    };
}

#[cfg(not(feature = "peer"))]
macro_rules! part {
    ($name:tt, $ours:ty, Result) => {
        <$ours as Request>::Result
    };
    ($name:tt, $ours:ty, $part:ident) => {
        <$ours as Method>::Params
    };
}

macro_rules! decoders {
    (requests { $($request:tt $r:ty,)* } notifications { $($notification:tt $n:ty,)* }) => {
        fn decoder(method: &str, part: &str) -> Decoder {
            #[cfg(not(feature = "peer"))]
            use bindings::{client, server};
            match (method, part) {
                $(($request, "params") => decodes::<part!($request, $r, Params)>,)*
                $(($request, "result") => decodes::<part!($request, $r, Result)>,)*
                $(($notification, _) => decodes::<part!($notification, $n, Method)>,)*
                _ => |_| false,
            }
        }
    };
}

decoders! {
    requests {
        "initialize" client::Initialize,
        "textDocument/codeAction" client::TextDocumentCodeAction,
        "textDocument/completion" client::TextDocumentCompletion,
        "textDocument/definition" client::TextDocumentDefinition,
        "textDocument/documentHighlight" client::TextDocumentDocumentHighlight,
        "textDocument/documentSymbol" client::TextDocumentDocumentSymbol,
        "textDocument/foldingRange" client::TextDocumentFoldingRange,
        "textDocument/hover" client::TextDocumentHover,
        "textDocument/references" client::TextDocumentReferences,
        "textDocument/semanticTokens/full" client::TextDocumentSemanticTokensFull,
        "textDocument/signatureHelp" client::TextDocumentSignatureHelp,
    }
    notifications {
        "initialized" client::Initialized,
        "textDocument/didChange" client::TextDocumentDidChange,
        "textDocument/didOpen" client::TextDocumentDidOpen,
        "textDocument/publishDiagnostics" server::TextDocumentPublishDiagnostics,
        "window/logMessage" server::WindowLogMessage,
    }
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let payloads = Vec::from_iter(input.lines().filter_map(|line| {
        let (method, rest) = line.split_once(' ')?;
        let (part, text) = rest.split_once(' ')?;
        Some((decoder(method, part), text))
    }));
    if env::args().any(|argument| argument == "check") {
        payloads.iter().for_each(|(decodes, text)| println!("{}", decodes(text)));
        return Ok(());
    }
    println!("{}", timing::best_round(|| assert!(payloads.iter().all(|(decodes, text)| decodes(text)))));
    Ok(())
}
