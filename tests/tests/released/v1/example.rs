fn main() -> std::process::ExitCode {
    wiredrift_rpc::export::main(&[("notes", notes::export())])
}
