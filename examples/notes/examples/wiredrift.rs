//! Hands this crate's protocols to the `wiredrift` command.

fn main() -> std::process::ExitCode {
    wiredrift_rpc::export::main(&[("notes", notes::export())])
}
