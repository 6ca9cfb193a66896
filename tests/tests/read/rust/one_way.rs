//! Results that are only `Serialize`, and params that are only `Deserialize`.

use serde_json::Value;

use crate::crates::{breaks_for_old_clients, export_modules, new_crate};

const SERVER: &str = r#"
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub struct Find<'a> { #[serde(alias = "q")] pub text: &'a str, #[serde(default)] pub limit: u8, pub tag: Option<Tag>, pub near: Option<Near> }

#[derive(Deserialize, JsonSchema)]
pub enum Near { #[serde(alias = "row")] Line(u32), Word(String) }

#[derive(Serialize, JsonSchema)]
pub struct Found { pub kind: &'static str, #[serde(skip_serializing)] pub secret: String, pub hits: Vec<Hit> }

#[derive(Serialize, JsonSchema)]
pub struct Hit { pub line: u32 }

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tag { pub name: u8 }

pub fn as_text<S: serde::Serializer>(n: &u8, s: S) -> Result<S::Ok, S::Error> { s.collect_str(n) }

wiredrift_rpc::protocol! {
    export;
    client requests { A = "find" (Find<'static>) -> Found; B = "tag" -> Tag; }
}
"#;

#[test]
fn what_cannot_be_tried_is_counted_and_the_rest_is_tried() {
    let scratch = new_crate("oneway", SERVER);
    let said = scratch.expect(0, ".", "wiredrift init; wiredrift generate").stdout;
    assert!(said.ends_with("not covered: 2 types not tried for lack of `Deserialize`\n"), "{said}");
    assert!(!said.contains("note["), "{said}");
    let said = scratch.expect(0, ".", "wiredrift roundtrip").stdout;
    assert!(said.contains("what `Hit` writes") && said.ends_with("2 types not fully tried\n"), "{said}");

    let members = |name: &str| {
        let schema: Value = serde_json::from_str(&scratch.read(&format!("schema/{name}.json"))).unwrap();
        Vec::from_iter(schema["properties"].as_object().unwrap().keys().cloned())
    };
    assert_eq!(members("Found"), ["kind", "hits"]);
    assert!(members("Find").contains(&"q".to_owned()));
    assert!(scratch.read("schema/Find.json").contains("\"row\""));

    // `Tag` is first met in params that show no output.
    scratch
        .write("src/lib.rs", &SERVER.replace("pub name", "#[serde(serialize_with = \"as_text\")] pub name"));
    assert!(scratch.expect(1, ".", "wiredrift generate").stdout.contains("Tag at /name"));

    scratch.write(
        "src/lib.rs",
        &SERVER.replace("Serialize, JsonSchema)]\npub struct Found", "JsonSchema)]\npub struct Found"),
    );
    assert!(
        scratch
            .expect(2, ".", "wiredrift generate")
            .stderr
            .contains("is neither `Serialize` nor `Deserialize`")
    );
}

#[test]
fn a_client_may_send_all_that_the_params_read_and_rely_on_all_that_the_result_writes() {
    let changes = [
        ("", "", None),
        ("#[serde(default)] ", "", Some("member-made-required")),
        ("#[serde(alias = \"q\")] ", "", Some("member-made-required")),
        ("pub line: u32", "pub line: Option<u32>", Some("null-added")),
        ("pub line: u32", "", Some("required-member-removed")),
        ("pub line: u32", "pub line: u32, pub column: Option<u32>", None),
        ("pub secret: String", "pub secret: u8", None),
    ];
    let modules = Vec::from_iter((0..changes.len()).map(|index| format!("m{index}")));
    let module = |(name, (old, new, _)): (_, (&str, &str, _))| {
        format!("pub mod {name} {{ {} }}", SERVER.replacen(old, new, 1))
    };
    let scratch = new_crate("changed", &String::from_iter(modules.iter().zip(changes).map(module)));
    export_modules(&scratch, "changed", "export", &modules);
    for (name, (old, new, rule)) in modules.iter().zip(changes) {
        let findings = breaks_for_old_clients(&scratch, "m0", name);
        assert_eq!(
            findings.first().and_then(|finding| finding["rule"].as_str()),
            rule,
            "{old} to {new}: {findings:#?}"
        );
    }
    // A new client copes with an old server that lacks an `Option`.
    scratch.expect(0, ".", "wiredrift breaking m5.json --against m0.json");
}
