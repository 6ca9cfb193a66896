//! Code that a user of a foreign protocol expects to compile.

use serde_json::{Value, json};

use crate::project::{Project, STRICTEST, contract};

const HELPERS: &str = "
export type Has<T, Literal> = [Extract<T, Literal>] extends [never] ? false : true;
export const take = <T>(value: T): T => value;
";

fn compiles(source: &Value, code: &str) -> Project {
    let project = Project::of(&contract(source));
    project.write("use.ts", &format!("import type * as g from \"./generated/index.js\";{HELPERS}{code}"));
    project.compile(STRICTEST);
    project
}

fn object(required: &[&str], members: Value) -> Value {
    json!({"type": "object", "required": required, "properties": members})
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

#[test]
fn a_union_narrows_though_a_variant_has_no_tag_or_a_pattern_for_one() {
    let text = json!({"type": "string"});
    let tagged = |tag: Value, own: &str| object(&["type", own], json!({"type": tag, own: text}));
    let pattern = |source: &str| json!({"type": "string", "pattern": source});
    let source = json!({"$defs": {
        "Stdio": object(&["command"], json!({"command": text})),
        "Server": {"anyOf": [tagged(json!({"const": "http"}), "url"), to("Stdio")]},
        "Tx": {"oneOf": [
            tagged(pattern("^0x[0-9a-f]$"), "blobs"), tagged(pattern("^0x2$"), "fee"), tagged(pattern(r"^1\.0$"), "price"),
        ]},
        "Loose": object(&["a", "b"], json!({"a": pattern("^0x2"), "b": pattern("^1.0$")})),
    }});
    compiles(
        &source,
        r#"
        export const address = (s: g.Server): string => (s.type === undefined ? s.command : s.url);
        export const widen = (s: g.Stdio): g.Server => s;
        export const cost = (tx: g.Tx): string => (tx.type === "0x2" ? tx.fee : tx.type === "1.0" ? tx.price : tx.blobs);
        take<g.Tx>({ type: "0x3", blobs: "" });
        take<g.Loose>({ a: "0x2f", b: "1-0" });
        // @ts-expect-error It has the other variant's members.
        take<g.Server>({ type: "http", command: "ls" });"#,
    );
}

#[test]
fn listed_strings_stay_beside_a_named_string() {
    let source = json!({"$defs": {
        "Hex": {"type": "string", "pattern": "^0x"},
        "MaybeText": {"type": ["string", "null"]},
        "Tag": {"enum": ["latest", "pending"]},
        "Block": {"anyOf": [to("Hex"), to("Tag")]},
        "Wider": {"anyOf": [to("Block"), {"type": "string"}, {"type": "integer"}]},
        "Nullable": {"anyOf": [to("MaybeText"), to("Tag")]},
    }});
    compiles(
        &source,
        r#"
        take<[Has<g.Block, "latest">, Has<g.Wider, "pending">]>([true, true]);
        take<[g.Block, g.Wider, g.Nullable, g.Nullable]>(["0x1", 1, null, "any"]);"#,
    );
}

#[test]
fn a_literal_may_add_members_only_where_they_are_meant_to_go() {
    let text = json!({"type": "string"});
    let source = json!({"$defs": {
        "Meta": object(&[], json!({"token": text})),
        "Tool": object(&[], json!({
            "name": text,
            "inputSchema": object(&["type"], json!({"type": {"const": "object"}, "properties": {"type": "object"}})),
            "_meta": {"anyOf": [to("Meta"), {"type": "null"}]},
            "inner": object(&[], json!({"_meta": object(&[], json!({"token": text}))})),
        })),
    }});
    compiles(
        &source,
        r#"
        take<g.Tool>({ inputSchema: { type: "object", additionalProperties: false }, _meta: { "a/b": 1 }, inner: { _meta: { c: 2 } } });
        // @ts-expect-error A typo is still caught.
        take<g.Tool>({ nmae: "" });
        // @ts-expect-error A listed member keeps its type.
        take<g.Meta>({ token: 1 });"#,
    );
}

#[test]
fn params_by_position_have_labels_and_named_types() {
    let param = |name: &str, required: bool, schema: Value| json!({"name": name, "required": required, "schema": schema});
    let pair = json!({"type": "array", "items": [{"type": "string"}, {"type": "string"}], "minItems": 2, "maxItems": 2});
    let method = |name: &str, params: Value| json!({"name": name, "params": params, "result": {"name": "r", "schema": {}}});
    let source = json!({"openrpc": "1.3.2", "methods": [
        method("eth_send", json!([
            param("Signed transaction", true, object(&["to"], json!({"to": {"type": "string"}}))),
            param("new", false, pair),
        ])),
        method("odd", json!([param("1st", true, json!({"type": "string"})), param("b */", true, json!({}))])),
    ]});
    let project = compiles(
        &source,
        r#"
        const transaction: g.EthSendSignedTransaction = { to: "a" };
        take<g.EthSendParams[]>([[transaction], [transaction, ["a", "b"]], { "Signed transaction": transaction }]);
        take<g.OddParams>(["a", 1]);"#,
    );
    let text = std::fs::read_to_string(project.path().join("generated/EthSendParams.ts")).unwrap();
    assert!(text.contains("[signedTransaction: EthSendSignedTransaction, new?: EthSendNew]"), "{text}");

    let rust = &wiredrift::internals::emit::rust::files(&contract(&source)).unwrap()["mod.rs"];
    assert_eq!(rust.matches("pub signed_transaction: EthSendSignedTransaction,").count(), 2, "{rust}");
}

#[cfg(feature = "corpus")]
#[test]
fn corpus_protocols_read_as_their_users_write_them() {
    let source =
        |path| serde_json::from_slice(&std::fs::read(wiredrift_tests::shared(path)).unwrap()).unwrap();
    compiles(
        &source("corpus/metamask/0.15.0.json"),
        r#"
        export const price = (tx: g.TransactionInfo): string => (tx.type === "0x0" ? tx.gasPrice : tx.type === "0x2" ? tx.maxFeePerGas : "");
        take<Has<g.BlockNumberOrTagOrHash, "latest">>(true);"#,
    );
    compiles(
        &source("corpus/acp/1.21.0/schema.json"),
        r#"export const address = (s: g.McpServer): string => (s.type === "http" || s.type === "sse" ? s.url : s.command);"#,
    );
    for version in [
        "corpus/mcp/2025-06-18/schema.json",
        "corpus/mcp/2025-11-25/schema.json",
        "corpus/mcp/2026-07-28/schema.json",
    ] {
        compiles(
            &source(version),
            r#"take<g.Tool>({ name: "t", inputSchema: { type: "object", additionalProperties: false }, _meta: { "a/b": 1 } });"#,
        );
    }
}
