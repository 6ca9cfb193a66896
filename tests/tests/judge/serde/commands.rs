//! The commands on a user's crate whose types need trials.

use wiredrift_tests::scratch::Scratch;

const MANIFEST: &str = r#"cat > Cargo.toml <<END
[package]
name = "notes"
edition = "2024"
[workspace]
members = ["shared"]
[dependencies]
schemars = "1"
serde = { version = "1", features = ["derive"] }
shared = { path = "shared" }
wiredrift-rpc = { path = "$RPC", features = ["export"] }
END
{ printf '[package]\nname = "shared"\nedition = "2024"\n'; grep -A2 dependencies Cargo.toml; } > shared/Cargo.toml"#;

const DERIVE: &str = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]";
const AS_TEXT: &str =
    "fn as_text<S: serde::Serializer>(n: &u8, s: S) -> Result<S::Ok, S::Error> { s.collect_str(n) }";

/// A crate whose one method takes `Note`, declared by `item`. Its dependency has `Tag`, with an alias.
fn project(item: &str) -> Scratch {
    let scratch = Scratch::new();
    let main = r#"fn main() -> std::process::ExitCode { wiredrift_rpc::export::main(&[("notes", notes::export())]) }"#;
    scratch.write("examples/wiredrift.rs", main);
    let tag = r#"pub struct Tag { #[serde(alias = "label")] pub name: String }"#;
    scratch.write("shared/src/lib.rs", &format!("{DERIVE} {tag}"));
    scratch.write(
        "wiredrift.toml",
        "[protocols.notes]\ncrate = \".\"\nschema = \"schema\"\ntypescript = \"ts\"\n",
    );
    declare(&scratch, item);
    scratch.expect(0, "", MANIFEST);
    scratch
}

fn declare(scratch: &Scratch, item: &str) {
    let table = r#"wiredrift_rpc::protocol! { export; client requests { Put = "put" (Note) -> (); } }"#;
    scratch.write("src/lib.rs", &format!("#![allow(dead_code)]\n{DERIVE} {item}\n{AS_TEXT}\n{table}"));
}

#[test]
fn a_schema_that_lies_is_never_written_checked_or_compared() {
    let scratch = project("pub struct Note { id: u8 }");
    scratch.expect(0, "", "wiredrift generate; cp schema/contract.json old.json");
    declare(&scratch, r#"pub struct Note { #[serde(serialize_with = "as_text")] id: u8, more: Option<u8> }"#);
    for command in ["generate", "check", "breaking --against old.json"] {
        let report = scratch.expect(1, "", &format!("wiredrift {command}")).stdout;
        assert!(
            report.contains("Note at /id") && report.contains("#[schemars(with = \"String\")]"),
            "{report}"
        );
    }
    assert_eq!(scratch.read("schema/contract.json"), scratch.read("old.json"));
}

#[test]
fn a_type_that_refuses_made_up_values_fails_nothing_but_roundtrip() {
    let check = r#"fn secret<'d, D: serde::Deserializer<'d>>(d: D) -> Result<String, D::Error> {
        let text = <String as serde::Deserialize>::deserialize(d)?;
        if text == "open sesame" { Ok(text) } else { Err(serde::de::Error::custom("wrong")) }
    }"#;
    let scratch = project(&format!(
        r#"pub struct Note {{ #[serde(deserialize_with = "secret")] key: String }} {check}"#
    ));
    let report = scratch.expect(0, "", "wiredrift generate").stdout;
    assert!(report.ends_with("not covered: 1 type that was not fully tried\n"), "{report}");

    let report = scratch.expect(1, "", "wiredrift roundtrip --brief").stdout;
    assert!(
        report.starts_with("error[refuses-valid]: Note at /key: serde refuses") && !report.contains("help"),
        "{report}"
    );
    let report = scratch
        .expect(0, "", "wiredrift roundtrip --accept 'It is a secret.'; wiredrift roundtrip --brief")
        .stdout;
    assert!(report.ends_with("no errors, 1 accepted\n"), "{report}");
}

#[test]
fn an_alias_in_a_dependency_counts() {
    let scratch = project("pub struct Note { tag: shared::Tag }");
    scratch.expect(0, "", "wiredrift generate");
    scratch.write("shared/src/lib.rs", &format!("{DERIVE} pub struct Tag {{ pub name: String }}"));
    let report = scratch.expect(1, "", "wiredrift breaking --against schema/contract.json").stdout;
    assert!(report.contains(r#"{"label":"#), "{report}");
}

#[test]
fn what_only_trials_find_is_not_held_against_a_file_from_before_trials() {
    // schemars describes the first two alike, and so did version 1 of the contract file.
    let scratch = project("pub enum Note { A(u8), B { from: std::net::IpAddr } }");
    scratch.expect(
        0,
        "",
        r#"wiredrift generate; sed 's/"wiredrift": 2/"wiredrift": 1/' schema/contract.json >v1.json"#,
    );
    declare(&scratch, "pub enum Note { A(#[serde(skip)] u8), B { from: std::net::IpAddr } }");
    scratch.expect(1, "", "wiredrift breaking --against schema/contract.json");
    scratch.expect(0, "", "wiredrift breaking --against v1.json");
    declare(&scratch, "pub enum Note { A(#[serde(skip)] u8), B { from: std::net::IpAddr, id: u8 } }");
    assert!(scratch.expect(1, "", "wiredrift breaking --against v1.json").stdout.contains("`id`"));
}

#[test]
fn check_leaves_the_lock_file_as_it_is() {
    let scratch = project("pub struct Note { id: u8 }");
    scratch.expect(
        0,
        "",
        "wiredrift generate; mv Cargo.lock kept.lock; wiredrift check; test ! -e Cargo.lock",
    );
    let outdated = scratch
        .read("kept.lock")
        .replace("name = \"shared\"\nversion = \"0.0.0\"", "name = \"shared\"\nversion = \"0.0.1\"");
    scratch.write("Cargo.lock", &outdated);
    assert!(scratch.expect(2, "", "wiredrift check").stderr.contains("`check` never changes Cargo.lock"));
    assert_eq!(scratch.read("Cargo.lock"), outdated);
}

#[test]
fn a_transparent_type_that_contains_itself_is_named() {
    let scratch = project("#[serde(transparent)] pub struct Note(Vec<Note>);");
    let error = scratch.expect(2, "", "wiredrift generate").stderr;
    assert!(error.contains("`Note` is transparent and contains itself"), "{error}");
}
