//! The releases of schemars in the registry.

use wiredrift_tests::scratch::Scratch;

use crate::crates::new_crate;

const LIBRARY: &str = "
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Item {}
pub mod v2 {
    #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    pub struct Item {}
}
wiredrift_rpc::protocol! { export; types { Item, v2::Item } }
";

/// The newest is tried with our upper bound lifted, so that a pass shows that the bound can be raised.
#[test]
fn the_oldest_and_the_newest_schemars_show_their_type_ids() {
    for wanted in ["=1.2.0", "1"] {
        let scratch = Scratch::new();
        ["rpc", "Cargo.toml", "README.md"].into_iter().for_each(|path| scratch.copy(path));
        let manifest = scratch.read("Cargo.toml");
        let line = |line: &str| match line.split_once(" = ") {
            Some(("members", _)) => "members = [\"rpc\", \"app\"]\n".to_owned(),
            Some(("schemars", _)) => format!("schemars = \"{wanted}\"\n"),
            _ => format!("{line}\n"),
        };
        scratch.write("Cargo.toml", &manifest.lines().map(line).collect::<String>());
        scratch.write("app/Cargo.toml", "[package]\nname = \"app\"\nedition = \"2024\"\n");
        scratch.write("app/src/lib.rs", LIBRARY);
        scratch.expect(0, "app", "cargo add wiredrift-rpc && wiredrift init && wiredrift generate");
        assert!(scratch.path("app/schema/v2/Item.json").exists(), "schemars {wanted}");
    }
}

/// All that schemars 0.8 gets wrong and 1 gets right.
const MISDESCRIBED: &str = r#"
use std::collections::BTreeMap;
macro_rules! derive { ($($item:item)*) => {$(#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)] $item)*} }
derive! {
    pub struct Point { pub x: u8, pub label: Option<String> }
    pub enum Keyed {
        A, B(u8),
        #[serde(untagged)] Text(String), #[serde(untagged)] Count { n: u8 }, #[serde(untagged)] At(Point), #[serde(untagged)] Nothing,
    }
    pub enum Names { A, #[serde(untagged)] Nothing }
    #[serde(tag = "t")] pub enum Internal {
        A, B { x: u8 },
        #[serde(untagged)] Text(String), #[serde(untagged)] Count { n: u8 }, #[serde(untagged)] List(Vec<u8>),
    }
    #[serde(tag = "t")] pub enum Open { A, #[serde(untagged)] Rest(serde_json::Value) }
    #[serde(tag = "t", content = "c")] pub enum Adjacent { A, B(u8), #[serde(untagged)] Text(String), #[serde(untagged)] Nothing }
    #[serde(tag = "t")] pub enum Kind { A, B { x: u8 } }
    #[serde(rename_all_fields = "camelCase")] pub enum Renamed { A { foo_bar: u8, more_of_it: Option<u8> } }
    pub struct MaybeKind { pub id: u8, #[serde(flatten)] pub kind: Option<Kind> }
    pub struct Counts { pub id: String, #[serde(flatten)] pub counts: BTreeMap<String, u8> }
}
wiredrift_rpc::protocol! { export; types { Keyed, Names, Internal, Open, Adjacent, Renamed, MaybeKind, Counts } }
"#;

#[test]
fn a_crate_on_schemars_08_gets_the_contract_that_it_gets_on_1() {
    let scratch = new_crate("earlier", MISDESCRIBED);
    let generate = "cargo add serde_json --offline; wiredrift init; wiredrift generate; cp schema/contract.json one.json";
    scratch.expect(0, ".", generate);
    let downgrade =
        "cargo add schemars@0.8 --offline; cargo add wiredrift-rpc --features schemars08 --offline";
    let said =
        scratch.expect(0, ".", &format!("{downgrade}; wiredrift generate; wiredrift roundtrip")).stdout;
    assert!(!said.contains("type-not-tried"), "{said}");
    let said = scratch.expect(0, ".", "wiredrift breaking schema --against one.json").stdout;
    assert!(said.contains("no findings"), "{said}");

    let lost = [
        ("Option<Kind> }", "Kind, #[serde(flatten)] pub more: Renamed }"),
        ("<String, u8>", "<String, Point>"),
    ];
    for (old, new) in lost {
        scratch.write("src/lib.rs", &MISDESCRIBED.replace(old, new));
        assert!(
            scratch.expect(2, ".", "wiredrift generate").stderr.contains("schemars 0.8 does not describe")
        );
    }
}
