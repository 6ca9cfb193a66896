//! `wiredrift mock`: stands in for a server.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::ValueHint;

use super::flags::{SourceFlags, source_help};
use super::report::Report;
use crate::mock::{Mock, Script, listen, stdio};
use crate::{Error, Result};

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    #[arg(help = source_help("The protocol of the server"), value_hint = ValueHint::AnyPath)]
    source: PathBuf,

    /// Play this recording, instead of answering with examples
    #[arg(long, value_name = "RECORDING", value_hint = ValueHint::FilePath)]
    replay: Option<PathBuf>,

    /// Serve WebSocket and HTTP on this loopback address or port, instead of stdio
    #[arg(long, value_name = "ADDRESS", value_parser = listen::parse_address)]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    reading: SourceFlags,
}

pub fn run(args: Args, report: &mut Report) -> Result<()> {
    // Standard output is the client's, whatever the format of reports.
    report.document("");
    let contract = args.reading.source(&args.source).read()?;
    if contract.root.is_some() {
        return Err(Error::new("the schema has no methods, so there is no server to stand in for")
            .at(args.source.display())
            .help("name a protocol: a contract file, a bundle, or an OpenRPC, MCP, ACP or LSP document"));
    }
    // Both last as long as the process, and the tasks of a listener share them.
    let contract = &**Box::leak(Box::new(Box::leak(Box::new(contract)).with_params_as_read(false)));
    let script = args.replay.map(|path| Script::read(&path, contract)).transpose()?;
    let mock = &*Box::leak(Box::new(Mock::new(contract, script)));
    match args.listen {
        Some(address) => listen::serve(mock, address, |address| {
            report.document(&format!("listening on ws://{address} and http://{address}\n"));
            report.flush();
        }),
        None if stdio::serve(mock)? => Ok(()),
        None => std::process::exit(1),
    }
}
