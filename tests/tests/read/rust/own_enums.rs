//! A crate's own enums as its method table, with their real `Deserialize` as the judge.

use serde_json::{Value, json};
use wiredrift_tests::node;
use wiredrift_tests::scratch::Scratch;

use crate::crates::{breaks_for_old_clients, export_modules, manifest, new_crate};

const TYPES: &str = "
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Note { pub text: String }
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Page { pub cursor: Option<String> }
";

const ENUMS: &str = r#"
wiredrift_rpc::protocol! { errors { Full = 507 "full" (u32); } }

#[wiredrift_rpc::wire]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "method", content = "params", rename_all = "camelCase")]
pub enum ClientRequest {
    /// Stores a note.
    #[serde(rename = "notes/add", alias = "addNote")]
    #[wire(result = u32, throws(errors::Full))]
    Add(Note),
    ListNotes(Option<Page>),
    Rename { from: String, #[serde(default, alias = "new")] to: String },
    Swap(u8, u8),
    #[cfg(feature = "off")]
    #[wire(result = Missing)]
    Off,
    #[wire(experimental)]
    Later,
    #[serde(skip)]
    Internal,
    Ping,
    #[serde(other)]
    Unknown,
}

macro_rules! server_requests {
    ($($name:ident: $params:ty),*) => {
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "method")]
        pub enum ServerRequest { $($name { #[serde(rename = "id")] request_id: i64, params: $params }),* }
    };
}
server_requests!(Confirm: Note);

#[derive(Serialize, JsonSchema)]
#[serde(tag = "method", content = "params")]
pub enum ServerEvent { #[serde(rename(serialize = "due"))] Due(Note), Idle }

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "method")]
pub enum Message { Other }
"#;

fn adopted(name: &str) -> (Scratch, String) {
    let scratch = new_crate(name, &format!("{TYPES}{ENUMS}"));
    let said = scratch.expect(0, ".", "wiredrift init").stdout;
    (scratch, said)
}

/// Puts `rows` into the first section of the example.
fn name_results(scratch: &Scratch, example: &str, rows: &str) {
    scratch.write("examples/wiredrift.rs", &example.replacen("// \"method\" -> ResultType;", rows, 1));
}

#[test]
fn init_finds_the_enums_and_each_variant_is_a_method() {
    let (scratch, said) = adopted("own");
    let example = scratch.read("examples/wiredrift.rs");
    name_results(
        &scratch,
        &example,
        r#""listNotes" -> Vec<own::Note>; "ping" -> () throws own::errors::Full;"#,
    );
    let generated = scratch.expect(0, ".", "wiredrift generate; wiredrift roundtrip --brief").stdout;

    let contract: Value = serde_json::from_str(&scratch.read("schema/contract.json")).unwrap();
    let methods = contract["methods"].as_array().unwrap().iter().map(Value::to_string);
    let types = Vec::from_iter(contract["definitions"].as_object().unwrap().keys().cloned()).join(" ");
    insta::assert_snapshot!([said, example, generated, Vec::from_iter(methods).join("\n"), types].join("\n"));

    scratch.write(
        "use.ts",
        r#"import type { Client } from "./typescript/client.js";
        export async function use(client: Client): Promise<string[]> {
          const id: number = await client.request("notes/add", { text: "a" });
          await client.request("ping");
          await client.request("swap", [id, 2]);
          // @ts-expect-error A unit variant refuses an object.
          await client.request("ping", {});
          // @ts-expect-error The catch-all is no method.
          await client.request("unknown");
          return (await client.request("listNotes")).map((note) => note.text);
        }"#,
    );
    node::tsc(&scratch.path("."), &["--noEmit"]).unwrap();
}

#[test]
fn a_name_that_fits_no_variant_is_an_error() {
    let (scratch, _) = adopted("misnamed");
    let example = scratch.read("examples/wiredrift.rs");
    for (rows, expected) in [
        (
            r#""listnotes" -> ();"#,
            "no variant is the method `listnotes`\n  --> enum `misnamed::ClientRequest`",
        ),
        (r#""listnotes" -> ();"#, "did you mean `listNotes`?"),
        (r#""unknown" -> ();"#, "no variant is the method `unknown`"),
        (r#""notes/add" -> ();"#, "the result of `notes/add` is named twice"),
        ("Ping -> ();", "expected a method's name on the wire"),
    ] {
        name_results(&scratch, &example, rows);
        for command in ["generate", "roundtrip"] {
            let stderr = scratch.expect(2, ".", &format!("wiredrift {command}")).stderr;
            assert!(stderr.contains(expected), "{rows}: {stderr}");
        }
    }
}

#[test]
fn an_enum_that_is_no_frame_or_that_lies_is_refused() {
    let scratch = new_crate("odd", "");
    let table = "wiredrift_rpc::protocol! { export; client notifications from Own; }";
    for (code, attribute, variants, expected) in [
        (2, "untagged", "A(Note)", "the variant `A` has no member `method`"),
        (2, r#"tag = "method""#, "A(Note)", "`A` has the member `text` beside `method`"),
        (2, r#"tag = "method", content = "data""#, "A(Note)", "`A` has the member `data`"),
        (
            1,
            r#"tag = "method", content = "params""#,
            r#"A { #[serde(serialize_with = "as_text")] n: u8 }"#,
            "ClientNotification at /params/n",
        ),
    ] {
        let library = format!(
            "{TYPES} #[derive(Serialize, Deserialize, JsonSchema)] #[serde({attribute})] pub enum Own {{ {variants} }}
            pub fn as_text<S: serde::Serializer>(n: &u8, s: S) -> Result<S::Ok, S::Error> {{ s.collect_str(n) }}
            {table}"
        );
        scratch.write("src/lib.rs", &library);
        let outcome = scratch.expect(code, ".", "wiredrift init; wiredrift generate");
        let said = outcome.stdout + &outcome.stderr;
        assert!(said.contains(expected), "{attribute}: {said}");
    }
}

/// Variants called `A`. Each is a version of one method.
const VERSIONS: [&str; 9] = [
    "A",
    "A(Page)",
    "A(Option<Page>)",
    "A(Note)",
    "A { text: String }",
    "A { #[serde(default)] text: String }",
    "A { #[serde(alias = \"text\")] body: String }",
    "#[serde(alias = \"A\")] B(Note)",
    "B(Note)",
];

/// Reads a version and a frame from each line, and prints whether that version takes the frame.
fn server(modules: &[String]) -> String {
    let arms = modules
        .iter()
        .map(|name| format!("{name:?} => serde_json::from_str::<versions::{name}::Own>(frame).is_ok(),"));
    format!(
        "fn main() {{ for line in std::io::stdin().lines() {{
            let line = line.unwrap();
            let (version, frame) = line.split_once(' ').unwrap();
            println!(\"{{}}\", match version {{ {} _ => unreachable!() }});
        }} }}",
        String::from_iter(arms)
    )
}

/// The enums have no `Serialize`, so a client may send all that its version reads.
#[test]
fn breaking_gives_the_verdict_of_the_real_enum() {
    let modules = Vec::from_iter((0..VERSIONS.len()).map(|index| format!("m{index}")));
    let module = |(name, variant)| {
        format!(
            "pub mod {name} {{ use super::*;
                #[derive(Debug, Deserialize, JsonSchema)] #[serde(tag = \"method\", content = \"params\")]
                pub enum Own {{ {variant}, Other }}
                wiredrift_rpc::protocol! {{ export; client notifications from Own; }} }}"
        )
    };
    let scratch = new_crate(
        "versions",
        &(TYPES.to_owned() + &String::from_iter(modules.iter().zip(VERSIONS).map(module))),
    );
    scratch.write("Cargo.toml", &(manifest("versions") + "serde_json = \"1\"\n"));
    scratch.write("src/main.rs", &server(&modules));
    export_modules(&scratch, "versions", "export", &modules);
    let takes = |version: &str, frames: &[Value]| -> Vec<bool> {
        scratch
            .write("frames", &String::from_iter(frames.iter().map(|frame| format!("{version} {frame}\n"))));
        scratch
            .expect(0, ".", "$CARGO_TARGET_DIR/debug/versions < frames")
            .stdout
            .lines()
            .map(|line| line == "true")
            .collect()
    };
    scratch.expect(0, ".", "cargo build");

    let params = [json!(null), json!({}), json!({ "text": "x" }), json!({ "body": "x" })];
    let frames = ["A", "B"].iter().flat_map(|method| {
        let with = |params| json!({ "method": method, "params": params });
        params.iter().map(with).chain([json!({ "method": method })]).collect::<Vec<_>>()
    });
    let frames: Vec<_> = frames.collect();
    let taken: Vec<_> = modules.iter().map(|name| takes(name, &frames)).collect();
    for (old, new) in (0..VERSIONS.len()).flat_map(|old| (0..VERSIONS.len()).map(move |new| (old, new))) {
        let findings = breaks_for_old_clients(&scratch, &modules[old], &modules[new]);
        let breaks: Vec<_> = findings.iter().filter(|finding| finding["level"] == "break").collect();
        let change = format!("from {} to {}: {findings:#?}", VERSIONS[old], VERSIONS[new]);
        let really_breaks = taken[old].iter().zip(&taken[new]).any(|(before, after)| *before && !after);
        assert_eq!(!breaks.is_empty(), really_breaks, "{change}");

        let examples: Vec<_> = breaks.iter().filter_map(|finding| finding.get("example").cloned()).collect();
        assert!(!takes(&modules[old], &examples).contains(&false), "{change}");
        assert!(!takes(&modules[new], &examples).contains(&true), "{change}");
    }
}
