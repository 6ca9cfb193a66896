//! The wrapper gate under the patched zsh that ships with Codex. `scripts/test-sidecar` installs it.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::{Host, install};
use crate::run::{ID, approve, deny, deny_only};
use crate::wrapper::{gate_folders, with_shell};

fn with_patched_zsh(test: impl FnOnce(&mut Host)) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/patched-zsh/zsh");
    with_shell(&std::fs::read_to_string(path).expect("scripts/test-sidecar installs the patched zsh"), test);
}

#[test]
fn each_program_of_the_shell_is_asked_about() {
    with_patched_zsh(|host| {
        let run = host.run("print $(basename a) && ARGV0=zsh touch ran", deny_only("touch"));
        assert_eq!(
            (run.programs(), run.stdout.as_str(), run.code()),
            (vec!["basename", "touch"], "a\n", 126)
        );
        assert_eq!(run.asked[1]["command"], json!(["zsh", "ran"]));
        assert_eq!((host.has("ran"), gate_folders(host)), (false, vec![]));
    });
}

#[test]
fn the_search_along_the_path_asks_once() {
    with_patched_zsh(|host| {
        install(&host.path("plain"), "echo no hash-bang");
        let run = host.run("path=(. /missing $path); basename a; plain; no-such-program", approve);
        assert_eq!((run.programs(), run.code()), (vec!["basename", "plain"], 127));
        assert_eq!(run.stdout, "a\nno hash-bang\n");
    });
}

#[test]
fn startup_files_are_asked_about_even_when_trusted() {
    with_patched_zsh(|host| {
        host.write(".zshenv", "touch ran");
        let run =
            host.run_with("", json!({"command": ["zsh", "-dc", "true"], "trustStartupFiles": true}), deny);
        assert_eq!((run.programs(), host.has("ran")), (vec!["touch"], false));
    });
}

#[test]
fn the_session_is_remembered_and_an_abort_ends_the_command() {
    with_patched_zsh(|host| {
        assert_eq!(host.run("basename a; basename a", |_| "approved_for_session").asked.len(), 1);
        let run = host.run("touch ran; print > went-on", |_| "abort");
        assert_eq!((&run.exit["signal"], host.has("went-on"), host.processes()), (&json!("9"), false, 0));
    });
}

#[test]
fn a_terminal_works() {
    with_patched_zsh(|host| {
        host.start_with("stty size", json!({"pty": {"cols": 80, "rows": 24}}));
        assert_eq!(host.finish(ID, approve).stdout, "24 80\r\n");
    });
}
