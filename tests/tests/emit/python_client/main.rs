//! The generated Python client. Its tests are the Python files beside this one, which generate the packages they use.

use std::env;
use std::path::Path;
use std::process::Command;

use wiredrift_tests::{program, python, repository};

/// Runs modules of Python tests with `python`, and gives the folder of the packages and programs that they wrote.
fn unittest(mut python: Command, modules: &[&str]) -> tempfile::TempDir {
    let packages = tempfile::tempdir().unwrap();
    python.args(["-B", "-W", "error", "-m", "unittest"]).args(modules);
    python.current_dir(repository().join("tests/tests/emit/python_client"));
    python.env("PACKAGES", packages.path()).env("WIREDRIFT", program("wiredrift"));
    let output = python.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    // An exception in a thread or a finalizer is only printed.
    assert!(output.status.success() && !report.contains("Traceback"), "{report}");
    assert!(!report.contains("Ran 0 tests"), "{report}");
    packages
}

/// Python, with the reference host and its sidecar on the path.
fn python_with_host() -> Command {
    let programs = [program("zsh-sidecar"), program("wiredrift-host")];
    let folders = programs.iter().filter_map(|program| program.parent().map(Path::to_owned));
    let mut python = python::tool("python");
    let inherited = env::var_os("PATH").unwrap_or_default();
    python.env("PATH", env::join_paths(folders.chain(env::split_paths(&inherited))).unwrap());
    python
}

#[test]
fn calls_notifications_and_handlers() {
    unittest(python::tool("python"), &["test_calls", "test_notifications", "test_handlers"]);
}

#[test]
fn transports() {
    unittest(python::tool("python"), &["test_transports", "test_interrupts", "test_framing", "test_http"]);
}

#[test]
fn breaking_finds_what_the_client_really_sends_and_refuses() {
    unittest(python::tool("python"), &["test_breaking"]);
}

#[test]
fn turns_on_the_reference_host() {
    unittest(python_with_host(), &["test_host"]);
}

#[test]
fn the_manual_prints_what_it_shows_and_type_checkers_see_the_types() {
    python::lint(unittest(python_with_host(), &["test_manual"]).path());
}

#[cfg(feature = "corpus")]
mod corpus {
    use super::*;

    #[test]
    fn the_oldest_python_with_only_msgspec() {
        let transports = ["ChildProcess", "ChildProcessBlocking", "Interrupts", "Streams", "StreamsBlocking"];
        let transports = transports.map(|case| format!("test_transports.{case}"));
        let modules = ["test_calls", "test_notifications", "test_handlers", "test_interrupts"];
        unittest(python::oldest(), &[&modules[..], &transports.each_ref().map(String::as_str)].concat());
    }

    #[test]
    fn turns_on_real_codex_and_the_example() {
        python::lint(unittest(python::tool("python"), &["corpus_codex.Outside"]).path());
    }

    #[test]
    fn servers_that_others_wrote() {
        unittest(python::tool("python"), &["corpus_servers"]);
    }
}
