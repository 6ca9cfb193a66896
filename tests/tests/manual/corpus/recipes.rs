//! The page of recipes, with the real crates from the registry.

use std::fs;

use pretty_assertions::assert_eq;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};
use wiredrift_tests::scratch::Scratch;
use wiredrift_tests::{node, repository};

use crate::guide::blocks;

const MANIFEST: &str = r#"
[package]
name = "NAME"
edition = "2024"
[workspace]
[dependencies]
serde = { version = "1", features = ["derive"] }
serde_json = "1"
"#;

const CONFIG: &str = "[protocols.recipes]\ncrate = \".\"\ntypescript = \"web\"\n";

const EXAMPLE: &str = "fn main() -> std::process::ExitCode { wiredrift_rpc::export::main(&[(\"recipes\", recipes::export())]) }";

fn page() -> String {
    fs::read_to_string(repository().join("docs/recipes.md")).unwrap()
}

/// The first block in a language, after a heading.
fn block(heading: &str, language: &str) -> String {
    let page = page();
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1;
    let (_, range) = blocks(section).into_iter().find(|(fence, _)| fence == language).unwrap();
    section[range].to_owned()
}

/// The code in each cell of the table of fields.
fn rows() -> Vec<[String; 4]> {
    let (page, mut rows, mut cells) = (page(), Vec::new(), Vec::<String>::new());
    let events =
        Parser::new_ext(&page, Options::ENABLE_TABLES).skip_while(|e| *e != Event::End(TagEnd::TableHead));
    for event in events.take_while(|event| *event != Event::End(TagEnd::Table)) {
        match event {
            Event::Start(Tag::TableCell) => cells.push(String::new()),
            Event::Code(code) => cells.last_mut().unwrap().push_str(&code),
            Event::End(TagEnd::TableRow) => rows.push(std::mem::take(&mut cells).try_into().unwrap()),
            _ => {}
        }
    }
    rows
}

/// Runs a command that must pass, and gives the rule and the type of each finding.
fn findings(scratch: &Scratch, command: &str) -> Vec<String> {
    let report: Value =
        scratch.expect(0, ".", &format!("wiredrift {command} --format json")).stdout.parse().unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| format!("{} {}", finding["rule"], finding["type"])).collect()
}

#[test]
fn every_row_generates_round_trips_and_has_the_stated_json_and_typescript() {
    let rows = rows();
    assert!(rows.len() > 30);
    let (mut library, mut methods, mut program) = (block("Fields", "rust"), String::new(), String::new());
    let mut checks = "import * as web from './web/index.js';\n\
                      type Same<A, B> = [A, B] extends [B, A] ? true : false;\n"
        .to_owned();
    for (index, [ty, attributes, json, typescript]) in rows.iter().enumerate() {
        let (name, message) = (format!("Row{index}"), format!(r#"{{"value":{json}}}"#));
        library += &format!(
            "#[serde_as] #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]\n\
             pub struct {name} {{ {attributes} pub value: {ty} }}\n"
        );
        methods += &format!("{name} = \"{name}\" ({name});\n");
        program += &format!(
            "let read: recipes::{name} = serde_json::from_str({message:?}).unwrap();\n\
             assert_eq!(serde_json::to_string(&read).unwrap(), {message:?});\n"
        );
        checks += &format!(
            "true satisfies Same<Required<web.{name}>['value'], {typescript}>; web.parse{name}({message}); // {}\n",
            json!([ty, attributes])
        );
    }
    library += &format!(
        "use serde_with::*;\nwiredrift_rpc::protocol! {{ export; client notifications {{ {methods} }} }}"
    );

    let scratch = Scratch::new();
    let rpc = format!(
        "wiredrift-rpc = {{ path = {}, features = [\"export\"] }}\n",
        json!(repository().join("rpc"))
    );
    scratch.write(
        "Cargo.toml",
        &[&MANIFEST.replace("NAME", "recipes"), &*rpc, &block("Dependencies", "toml")].concat(),
    );
    scratch.copy("Cargo.lock");
    scratch.write("wiredrift.toml", CONFIG);
    scratch.write("src/lib.rs", &library);
    scratch.write("src/main.rs", &format!("fn main() {{\n{program}}}"));
    scratch.write("examples/wiredrift.rs", EXAMPLE);
    scratch.write("checks.ts", &checks);
    scratch.expect(0, ".", "cargo run --quiet");
    assert_eq!(findings(&scratch, "generate"), [""; 0]);
    findings(&scratch, "roundtrip").iter().for_each(|note| assert!(note.contains("reads-invalid"), "{note}"));
    node::tsc(&scratch.path("."), &[]).unwrap_or_else(|printed| panic!("{printed}\n{checks}"));
    node::run(&scratch.path("."), "import './checks.js';");
}

/// It compiles with either release of schemars.
const SHOP: &str = r#"
use std::collections::BTreeMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! derive { ($($item:item)*) => {$(#[derive(Serialize, Deserialize, JsonSchema)] $item)*} }
derive! {
    /// What to buy.
    #[serde(rename_all = "camelCase")]
    pub struct Order {
        #[serde(alias = "items")] pub line_items: Page<v2::Item>,
        pub old: Option<Box<Page<Page<Item>>>>,
        #[serde(default, skip_serializing)] pub secret: String,
        #[serde(flatten)] pub delivery: Delivery,
    }
    pub struct Receipt {
        pub total: (u8, f64),
        #[serde(skip_serializing_if = "Option::is_none")] pub next: Option<Box<Receipt>>,
        #[serde(skip_deserializing)] pub printed: bool,
        pub wait: std::time::Duration,
        pub by_day: BTreeMap<u8, Size>,
    }
    pub struct Page<T> { pub data: Vec<T> }
    pub struct Item { pub name: String }
    #[serde(tag = "type")] pub enum Delivery { Pickup, Post { to: std::net::IpAddr }, #[serde(other)] Other }
    pub enum Size { Small, /** In grams. */ Weight(u32) }
}
pub mod v2 {
    use super::*;
    derive! { pub struct Item { pub id: u64 } }
}
"#;

/// A crate called `shop`, set up as the page says.
fn shop(scratch: &Scratch) {
    let rpc = format!("path = {}", json!(repository().join("rpc")));
    let dependencies = block("schemars 0.8", "toml").replace("version = \"0.1\"", &rpc);
    let manifest = MANIFEST.replace("NAME", "shop") + dependencies.strip_prefix("[dependencies]").unwrap();
    scratch.write("Cargo.toml", &manifest);
    scratch.copy("Cargo.lock");
    scratch.write("wiredrift.toml", "[protocols.shop]\ncrate = \".\"\nschema = \"schema\"\n");
    scratch.write("src/lib.rs", SHOP);
    scratch.write("examples/wiredrift.rs", &block("schemars 0.8", "rust"));
}

#[test]
fn a_crate_on_schemars_08_is_judged_by_trials_and_keeps_its_schemas_on_1() {
    let scratch = Scratch::new();
    shop(&scratch);
    assert_eq!(findings(&scratch, "generate"), [""; 0]);
    findings(&scratch, "roundtrip");
    let order = jsonschema::validator_for(&scratch.read("schema/Order.json").parse().unwrap()).unwrap();
    assert!(order.is_valid(&json!({"items": {"data": [{"id": 1}]}, "type": "a newer one"})));
    assert!(!order.is_valid(&json!({"items": {"data": [{"name": "of the other Item"}]}, "type": "Pickup"})));

    scratch.write("src/lib.rs", &SHOP.replace("pub id: u64", "#[schemars(with = \"String\")] pub id: u64"));
    assert!(scratch.expect(1, ".", "wiredrift generate").stdout.contains("writes-invalid"));

    scratch.write("src/lib.rs", SHOP);
    scratch
        .write("Cargo.toml", &scratch.read("Cargo.toml").replace("schemars = \"0.8\"", "schemars = \"1\""));
    scratch.expect(0, ".", "cp schema/contract.json old.json && wiredrift generate");
    assert_eq!(findings(&scratch, "breaking schema/contract.json --against old.json"), [""; 0]);
}

#[test]
fn init_sets_up_a_crate_on_schemars_08() {
    let scratch = Scratch::new();
    shop(&scratch);
    scratch.write("Cargo.toml", &scratch.read("Cargo.toml").replace("\"export\", \"schemars08\"", ""));
    let derive = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]";
    scratch.write("src/lib.rs", &format!("pub mod v2 {{ {derive} pub struct Item {{}} }}"));
    scratch.expect(0, ".", "rm -r wiredrift.toml examples && wiredrift init && wiredrift generate");
    assert!(scratch.path("schema/v2/Item.json").exists());
}

#[test]
fn a_crate_on_schemars_1_exports_the_types_of_a_dependency_on_08() {
    let scratch = Scratch::new();
    shop(&scratch);
    let rpc = json!(repository().join("rpc"));
    let dependencies = format!(
        "schemars = \"1\"\nshop = {{ path = \"..\" }}\nwiredrift-rpc = {{ path = {rpc}, features = [\"export\", \"schemars08\"] }}"
    );
    scratch.write("app/Cargo.toml", &(MANIFEST.replace("NAME", "recipes") + &dependencies));
    scratch.write("app/Cargo.lock", &scratch.read("Cargo.lock"));
    let library = block("A dependency on 0.8, in a crate on 1", "rust");
    scratch.write("app/src/lib.rs", &(library + "wiredrift_rpc::protocol! { export; types { Refund } }"));
    scratch.write("app/examples/wiredrift.rs", EXAMPLE);
    scratch.write("wiredrift.toml", "[protocols.recipes]\ncrate = \"app\"\nschema = \"schema\"\n");
    assert_eq!(findings(&scratch, "generate"), [""; 0]);
    findings(&scratch, "roundtrip");
    let refund = jsonschema::validator_for(&scratch.read("schema/Refund.json").parse().unwrap()).unwrap();
    assert!(refund.is_valid(&json!({"order": {"items": {"data": []}, "type": "Pickup"}})));
    assert!(!refund.is_valid(&json!({"order": {"items": {"data": []}, "type": "Post"}})));
}
