//! Generated bindings with the peer, against servers that others wrote. The tests are in `fixtures/real_servers.rs`.

use std::fs;

use wiredrift_tests::succeed;
use wiredrift_tests::{repository, shared, wiredrift};

use crate::project::cargo;

#[test]
fn bindings_call_real_servers_over_stdio_and_http() {
    let folder = repository().join("target/bindings/real-servers");
    fs::create_dir_all(folder.join("src")).unwrap();
    let protocols = [
        (
            "mcp",
            "mcp/2025-11-25/schema.json",
            r#"methods = ["initialize", "notifications/initialized", "notifications/progress", "roots/list", "tasks/result", "tools/call"]"#,
        ),
        ("older", "mcp/2025-06-18/schema.json", r#"methods = ["tools/call"]"#),
        ("stateless", "mcp/2026-07-28/schema.json", r#"methods = ["notifications/progress", "tools/*"]"#),
        ("eth", "metamask/0.15.0.json", r#"params = "by-position""#),
        ("codex", "codex/0.177.4.json", &codex_methods()),
    ];
    let config = protocols.map(|(name, source, more)| {
        format!(
            "[protocols.{name}]\nsource = {:?}\nrust = \"src/{name}\"\n{more}\n",
            shared(&format!("corpus/{source}"))
        )
    });
    let manifest = format!(
        "[package]\nname = \"real-servers\"\nedition = \"2024\"\n[workspace]\n[dependencies]\nserde_json = \"1\"\n\
         reqwest = {{ version = \"0.13\", default-features = false, features = [\"rustls\"] }}\n\
         tokio = {{ version = \"1\", features = [\"full\"] }}\n\
         wiredrift-rpc = {{ path = {:?}, features = [\"http-client\"] }}\n",
        repository().join("rpc")
    );
    fs::write(folder.join("wiredrift.toml"), config.concat()).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/lib.rs"), include_str!("../fixtures/real_servers.rs")).unwrap();
    succeed(wiredrift().arg("generate").current_dir(&folder));
    let printed = succeed(cargo(&folder, "test").arg("--lib").env("PEERS", repository().join("tests/peers")));
    assert!(printed.contains("7 passed"), "{printed}");
}

/// The manual's own list, which does not have `serverRequest/resolved`.
fn codex_methods() -> String {
    let manual = fs::read_to_string(repository().join("docs/foreign.md")).unwrap();
    let list = &manual[manual.find("methods = [\n    \"initialize\"").unwrap()..];
    let list = &list[..=list.find(']').unwrap()];
    assert!(!list.contains("serverRequest/resolved"));
    list.to_owned()
}
