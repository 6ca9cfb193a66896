//! Other people's protocol crates as dependencies, from `init` to `tsc`.

use wiredrift_tests::node;
use wiredrift_tests::scratch::Scratch;

/// A new crate with `dependency`, whose example has `table` in place of the one that `init` writes.
fn adopt(name: &str, dependency: &str, table: &str) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.expect(0, ".", &format!("cargo init --lib --vcs none --name {name}"));
    scratch.copy("Cargo.lock");
    scratch.expect(
        0,
        ".",
        &format!("cargo add {dependency}; cargo add wiredrift-rpc --dev --path \"$RPC\"; wiredrift init"),
    );
    let example = scratch.read("examples/wiredrift.rs");
    scratch
        .write("examples/wiredrift.rs", &(table.to_owned() + &example[example.find("fn main").unwrap()..]));
    let said = scratch.expect(0, ".", "wiredrift generate").stdout;
    node::tsc(&scratch.path("."), &["--noEmit"]).unwrap();
    (scratch, said)
}

#[test]
fn acp_passes() {
    let (scratch, said) = adopt("acp", "agent-client-protocol-schema@=1.20.0", include_str!("tables/acp.rs"));
    assert!(said.contains("26 methods and 194 types generated\n"), "{said}");
    scratch.expect(0, ".", "wiredrift roundtrip");
}

#[test]
fn rmcp_passes_once_the_checks_that_its_schema_lacks_are_accepted() {
    let dependency = "rmcp@=3.17.1 --no-default-features --features schemars,server";
    let (scratch, said) = adopt("mcp", dependency, include_str!("tables/rmcp.rs"));
    assert!(said.contains("38 methods") && !said.contains("no typed result"), "{said}");
    assert!(scratch.read("schema/contract.json").contains(r#""method": "notifications/cancelled""#));

    let said = scratch.expect(1, ".", "wiredrift roundtrip --brief").stdout;
    let errors =
        said.lines().filter_map(|line| line.strip_prefix("error[refuses-valid]: ")?.split(':').next());
    assert_eq!(
        Vec::from_iter(errors),
        ["GetTaskResult", "CallToolResult", "CallToolResult", "ServerNotification"]
    );
    scratch.expect(
        0,
        ".",
        "wiredrift roundtrip --accept 'rmcp checks these members together'; wiredrift roundtrip",
    );
}

#[test]
fn codexs_own_enums_are_its_table() {
    let table = "use codex_app_server_protocol::*;
        wiredrift_rpc::protocol! {
            export;
            client requests from ClientRequest { \"initialize\" -> InitializeResponse; }
            server requests from ServerRequest;
            client notifications from ClientNotification;
            server notifications from ServerNotification;
        }";
    let (_scratch, said) = adopt("codex", "codex-app-server-protocol@=0.63.0", table);
    assert!(said.contains("62 methods") && said.contains("41 methods with no typed result"), "{said}");
}
