//! Two crates with one target folder and one name for their export example.

use crate::crates::{manifest, new_crate};

/// Cargo starts the example through this, after it has dropped its own lock.
const SLOW_RUNNER: &str =
    "[target.'cfg(all())']\nrunner = ['sh', '-c', 'touch built; sleep 2; exec \"$0\" \"$@\"']\n";

#[test]
fn runs_at_the_same_time_each_get_their_own_export() {
    let library = |name| {
        format!("#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)] pub struct {name};")
    };
    let scratch = new_crate("first", &library("First"));
    scratch.write("second/Cargo.toml", &manifest("second"));
    scratch.write("second/Cargo.lock", &scratch.read("Cargo.lock"));
    scratch.write("second/src/lib.rs", &library("Second"));
    scratch.expect(0, "second", "wiredrift init; wiredrift generate");
    scratch.expect(0, ".", "wiredrift init; wiredrift generate");
    scratch.write(".cargo/config.toml", SLOW_RUNNER);
    let second = "(while ! test -e built; do sleep 0.05; done; cd second; wiredrift check) & other=$!";
    scratch.expect(0, ".", &format!("trap 'touch built' EXIT; {second}; wiredrift check; wait $other"));
}
