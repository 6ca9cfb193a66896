//! The `wiredrift` command.

/// A contract is a great many small allocations, on which the system's allocator spends a third of a run.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wiredrift::run_command()
}
