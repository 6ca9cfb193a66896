//! The `wiredrift` command.

fn main() -> std::process::ExitCode {
    wiredrift::cli::main()
}
