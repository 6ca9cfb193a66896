//! Hands this crate's protocols to the `wiredrift` command.

use wiredrift_protocol::{app_server, sidecar};

fn main() -> std::process::ExitCode {
    wiredrift_rpc::export::main(&[("app-server", app_server::export()), ("sidecar", sidecar::export())])
}
