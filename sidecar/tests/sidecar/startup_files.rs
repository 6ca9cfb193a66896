//! zsh's startup files, which are asked about unless the host trusts them.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::host::each_user;
use crate::run::{approve, deny};

/// `-d` leaves out the machine's own startup files.
fn login(script: &str, trust: bool) -> Value {
    json!({"command": ["zsh", "-dlc", script, "name", "first"], "trustStartupFiles": trust})
}

#[test]
fn a_command_cannot_plant_a_program_in_them() {
    each_user(|host| {
        host.run("print touch ran > ~/.zshenv", deny);
        let run = host.run_with("", login("true", false), deny);
        assert_eq!((run.programs(), host.has("ran")), (vec!["touch"], false));
    });
}

#[test]
fn trust_covers_them_and_not_the_script() {
    each_user(|host| {
        host.write(".zshenv", "basename env");
        host.write(".zprofile", "sh -c 'basename profile'");
        let run = host.run_with("", login("print $? $0 $1; dirname a/b", true), approve);
        assert_eq!(
            (run.programs(), run.stdout.as_str()),
            (vec!["dirname"], "env\nprofile\n0 name first\na\n")
        );
        assert_eq!(run.asked[0]["origin"], "user_command");
    });
}

#[test]
fn the_script_cannot_get_the_trust_back() {
    each_user(|host| {
        let scripts = [
            "[[ -t 2147483646 ]]; touch ran",
            "zshexit() touch ran; exit",
            "print touch ran > ~/.zshrc; zsh -dic true",
            "CODEX_ZSH_SIDECAR_WRAPPER_ORIGIN=2 touch ran",
        ];
        for script in scripts {
            let run = host.run_with("", login(script, true), crate::run::deny_only("touch"));
            assert!(run.programs().contains(&"touch") && !host.has("ran"), "{script}: {run:?}");
        }
        for script in ["& touch ran", "|| touch ran", "; touch ran", "$(touch ran) )"] {
            host.run_with("", login(script, true), deny);
            assert!(!host.has("ran"), "{script}");
        }
    });
}

#[test]
fn trust_has_no_effect_where_the_script_cannot_be_marked() {
    each_user(|host| {
        host.write("file", "touch ran");
        for command in [json!(["zsh", "-f", "file"]), json!(["sh", "-c", "touch ran"])] {
            let run = host.run_with("", json!({"command": command, "trustStartupFiles": true}), deny);
            assert_eq!((run.programs(), host.has("ran")), (vec!["touch"], false));
        }
    });
}
