//! jsonrpsee traits, with the real server as the judge.

use serde_json::{Value, json};
use wiredrift_tests::scratch::Scratch;

use crate::crates::{breaks_for_old_clients, export_modules, manifest, new_crate};

const DEPENDENCIES: &str = r#"jsonrpsee = { version = "0.26", features = ["macros", "server"] }
tokio = { version = "1", features = ["macros", "rt"] }
"#;

fn jsonrpsee_crate(name: &str, library: &str) -> Scratch {
    let imports = "pub use jsonrpsee::{core::{RpcResult, SubscriptionResult}, proc_macros::rpc};";
    let scratch = new_crate(name, &format!("{imports}\n{library}"));
    scratch.write("Cargo.toml", &(manifest(name) + DEPENDENCIES));
    scratch
}

const TRAITS: &str = r#"
#[derive(Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Note { pub text: String }
pub type ApiResult<T> = Result<T, jsonrpsee::types::ErrorObjectOwned>;
wiredrift_rpc::protocol! { errors { NotFound = 404 "not found" (u32); Down = -32001 "down"; } }

#[wiredrift_rpc::wire(throws(errors::Down))]
#[rpc(server, namespace = "notes")]
pub trait NotesApi {
    /// Stores a note.
    #[method(name = "add", aliases = ["addNote"])]
    async fn add(&self, text: std::borrow::Cow<'_, str>, due: Option<u64>) -> RpcResult<Note>;
    #[wire(throws(errors::NotFound))]
    #[method(name = "get", param_kind = map, with_extensions)]
    fn get(&self, #[argument(rename = "type")] kind: String, r#in: u32) -> ApiResult<Option<Note>>;
    #[method(name = "version", blocking)]
    fn version(&self) -> &'static str { "1" }
    #[wire(experimental)]
    #[method(name = "poke")]
    fn poke(&self);
    #[subscription(name = "subscribeAll" => "note", unsubscribe_aliases = ["stop"], item = Note, param_kind = array)]
    async fn all(&self, from: Option<u32>) -> SubscriptionResult;
    #[subscription(name = "ticks", unsubscribe = "unticks", item = std::collections::HashMap<String, u8>)]
    async fn ticks(&self) -> SubscriptionResult;
}

pub mod chain {
    #[cfg_attr(all(), wiredrift_rpc::wire)]
    #[super::rpc(server, namespace = "chain", namespace_separator = ".")]
    pub trait Chain<Hash> where Hash: Clone {
        #[method(name = "head")]
        async fn head(&self, at: Option<Hash>) -> jsonrpsee::ResponsePayload<'static, Vec<Hash>>;
    }

    #[super::rpc(server)]
    pub trait Admin {
        #[method(name = "quit")]
        fn quit(&self);
    }
}
"#;

#[test]
fn init_finds_the_traits_and_each_form_of_method_is_read() {
    let scratch = jsonrpsee_crate("traits", TRAITS);
    let said = scratch.expect(0, ".", "wiredrift init").stdout;
    let example = scratch.read("examples/wiredrift.rs");
    scratch.write("examples/wiredrift.rs", &example.replace("/* the trait's type arguments */", "String"));
    let generated = scratch.expect(0, ".", "wiredrift generate; wiredrift roundtrip").stdout;
    wiredrift_tests::node::tsc(&scratch.path("."), &["--noEmit"]).unwrap();

    let contract: Value = serde_json::from_str(&scratch.read("schema/contract.json")).unwrap();
    let methods = contract["methods"].as_array().unwrap().iter().map(Value::to_string);
    let types =
        contract["definitions"].as_object().unwrap().iter().map(|(name, schema)| format!("{name}: {schema}"));
    insta::assert_snapshot!(
        [said, example, generated].into_iter().chain(methods).chain(types).collect::<Vec<_>>().join("\n")
    );
}

/// The attribute and the params of versions of one method.
const VERSIONS: [(&str, &str); 15] = [
    (r#"name = "m""#, ""),
    (r#"name = "m""#, "first_one: u8"),
    (r#"name = "m""#, "first_one: String"),
    (r#"name = "m""#, "first_one: Option<u8>"),
    (r#"name = "m""#, "renamed: u8"),
    (r#"name = "m""#, r#"#[argument(rename = "firstOne")] first_one: u8"#),
    (r#"name = "m""#, "first_one: u8, text: Option<String>"),
    (r#"name = "m""#, "first_one: u8, text: String"),
    (r#"name = "m""#, "text: Option<String>, first_one: u8"),
    (r#"name = "m", param_kind = array"#, "first_one: u8"),
    (r#"name = "m", param_kind = array"#, "renamed: u8"),
    (r#"name = "m", param_kind = map"#, "first_one: u8, text: String"),
    (r#"name = "m", param_kind = map"#, "text: String, first_one: u8"),
    (r#"name = "n", aliases = ["api_m"]"#, "first_one: u8"),
    (r#"name = "n", aliases = ["m"]"#, "first_one: u8"),
];

/// Has each version of the real server answer the frames in its arguments, and prints which it takes.
fn server(modules: &[String]) -> String {
    let arms = modules.iter().map(|name| format!("{name:?} => versions::{name}::ApiServer::into_rpc(()),"));
    format!(
        "#[tokio::main(flavor = \"current_thread\")] async fn main() {{
            let module = match std::env::args().nth(1).unwrap().as_str() {{ {} _ => unreachable!() }};
            for frame in std::io::stdin().lines() {{
                let (reply, _) = module.raw_json_request(&frame.unwrap(), 1).await.unwrap();
                println!(\"{{}}\", reply.get().contains(\"result\"));
            }}
        }}",
        String::from_iter(arms)
    )
}

#[test]
fn breaking_and_validate_agree_with_the_real_server() {
    let modules = Vec::from_iter((0..VERSIONS.len()).map(|index| format!("m{index}")));
    let module = |(name, (attribute, params))| {
        format!(
            "pub mod {name} {{ #![allow(unused_variables)]
                #[wiredrift_rpc::wire] #[super::rpc(server, namespace = \"api\")]
                pub trait Api {{ #[method({attribute})] fn m(&self, {params}) {{}} }}
                impl ApiServer for () {{}} }}"
        )
    };
    let scratch = jsonrpsee_crate("versions", &String::from_iter(modules.iter().zip(VERSIONS).map(module)));
    scratch.write("src/main.rs", &server(&modules));
    export_modules(&scratch, "versions", "export_api", &modules);
    scratch.expect(0, ".", "cargo build");
    let takes = |version: usize, frames: &[Value]| -> Vec<bool> {
        scratch.write("frames", &String::from_iter(frames.iter().map(|frame| format!("{frame}\n"))));
        let said =
            scratch.expect(0, ".", &format!("$CARGO_TARGET_DIR/debug/versions m{version} < frames")).stdout;
        said.lines().map(|line| line == "true").collect()
    };

    let params = json!([
        [], [1], ["x"], [null], [1, "x"], [1, null], ["x", 1], [null, 1], [1, "x", true], {},
        { "first_one": 1 }, { "firstOne": 1 }, { "first_one": "x" }, { "first_one": null }, { "renamed": 1 },
        { "first_one": 1, "text": "x" }, { "first_one": 1, "text": null }, { "text": "x" }
    ]);
    let frame = |(id, params)| json!({ "jsonrpc": "2.0", "id": id, "method": "api_m", "params": params });
    let mut frames: Vec<_> = params.as_array().unwrap().iter().enumerate().map(frame).collect();
    frames.push(json!({ "jsonrpc": "2.0", "id": 99, "method": "api_m" }));
    // The last has no `api_m`.
    for (version, declared) in VERSIONS[..VERSIONS.len() - 1].iter().enumerate() {
        for (frame, is_taken) in frames.iter().zip(takes(version, &frames)) {
            scratch.write("one.jsonl", &json!({ "from": "client", "message": frame }).to_string());
            let outcome = scratch.run(".", &format!("wiredrift validate m{version}.json one.jsonl"));
            assert_eq!(
                outcome.code,
                Some(i32::from(!is_taken)),
                "{declared:?} {frame}: {}{}",
                outcome.stdout,
                outcome.stderr
            );
        }
    }

    // What a client of each version is told that it may send.
    let calls = |version: usize| -> Vec<Value> {
        let contract =
            wiredrift::internals::read::from_path(&scratch.path(&format!("m{version}.json"))).unwrap();
        let mut samples = wiredrift::internals::values::Samples::new(&contract);
        let calls = contract.methods.iter().flat_map(|method| {
            let frames = samples.covering(&contract.frame(method)).into_iter();
            frames.map(|frame| contract.example_call(method, frame)).collect::<Vec<_>>()
        });
        calls.collect()
    };
    for old in 0..VERSIONS.len() {
        let calls = calls(old);
        assert!(!takes(old, &calls).contains(&false), "{:?}: {calls:?}", VERSIONS[old]);
        for new in 0..VERSIONS.len() {
            let findings = breaks_for_old_clients(&scratch, &modules[old], &modules[new]);
            let change = format!("from {:?} to {:?}: {findings:#?}", VERSIONS[old], VERSIONS[new]);
            // A param that moves is misread even where its type still fits.
            let (moves, breaks): (Vec<_>, Vec<_>) = findings
                .iter()
                .filter(|finding| finding["level"] == "break")
                .partition(|finding| finding["rule"] == "param-moved");
            if moves.is_empty() {
                assert_eq!(!breaks.is_empty(), takes(new, &calls).contains(&false), "{change}");
            }
            let examples: Vec<_> =
                breaks.iter().filter_map(|finding| finding.get("example").cloned()).collect();
            assert!(
                !takes(old, &examples).contains(&false) && !takes(new, &examples).contains(&true),
                "{change}"
            );
        }
    }
}

#[test]
fn bigint_on_a_method_marks_its_params_result_and_items() {
    let library = r#"
#[wiredrift_rpc::wire]
#[rpc(server)]
pub trait Chain {
    #[wire(bigint)]
    #[method(name = "next", aliases = ["after"])]
    fn next(&self, height: u64, step: Option<u8>) -> RpcResult<u64>;
    #[method(name = "count")]
    fn count(&self, from: u64) -> RpcResult<u64>;
    #[wire(bigint)]
    #[subscription(name = "watch" => "height", unsubscribe = "unwatch", item = Vec<i64>)]
    async fn watch(&self) -> SubscriptionResult;
}"#;
    let scratch = jsonrpsee_crate("heights", library);
    scratch.expect(0, ".", "wiredrift init; wiredrift generate");
    let contract = wiredrift::internals::read::from_path(&scratch.path("schema/contract.json")).unwrap();
    let holders = contract.bigints().holders;
    let marked = contract.methods.iter().filter(|method| {
        method.shapes().flat_map(|shape| shape.references()).any(|name| holders.contains(name))
    });
    let marked = std::collections::BTreeSet::from_iter(marked.map(|method| method.name.as_str()));
    assert_eq!(Vec::from_iter(marked), ["after", "height", "next", "watch"]);
    wiredrift_tests::node::tsc(&scratch.path("."), &["--noEmit"]).unwrap();
}
