//! New crates outside the repository, from `init` on.

use serde_json::json;
use wiredrift_tests::{node, repository};

use wiredrift_tests::scratch::Scratch;

const NOTE: &str = "
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Note { pub text: String }
";

const TABLE: &str =
    "wiredrift_rpc::protocol! { export; server notifications { Due = \"due\" (crate::Note); } }\n";

fn manifest(name: &str) -> String {
    let rpc = json!(repository().join("rpc"));
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2021\"\n\n[dependencies]\nschemars = \"1\"\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\nwiredrift-rpc = {{ path = {rpc} }}\n"
    )
}

fn new_crate(name: &str, library: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("Cargo.lock");
    scratch.write("Cargo.toml", &manifest(name));
    scratch.write("src/lib.rs", library);
    scratch
}

/// Runs the page's `sh` blocks, writes each `file=` block, and looks for each `shows=` block in its file.
#[test]
fn the_getting_started_page_works() {
    let scratch = Scratch::new();
    let page = include_str!("../../../../docs/getting-started.md").replace("\r\n", "\n");
    let mut folder = ".";
    for block in page.split("```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        match label.split_once(' ').and_then(|(_, role)| role.split_once('=')) {
            Some(("file", path)) => scratch.write(&format!("notes/{path}"), text),
            Some(("shows", path)) => assert!(scratch.read(&format!("notes/{path}")).contains(text), "{path}"),
            _ => {
                assert_eq!(label, "sh");
                scratch.expect(0, folder, &text.replace("--git URL", "--path \"$RPC\""));
                folder = "notes";
            }
        }
    }
    node::tsc(&scratch.path("notes"), &["--noEmit"]).unwrap();

    scratch.write("notes/src/lib.rs", &scratch.read("notes/src/lib.rs").replace("due_at", "due"));
    assert!(scratch.expect(1, "notes", "wiredrift check").stdout.contains("schema/AddParams.json"));
}

#[test]
fn a_crate_with_no_table_exports_its_public_types() {
    let scratch = new_crate(
        "untabled",
        "mod all;\nmod some;\nmod hidden;\npub use all::*;\npub use self::some::{Shown};\n",
    );
    scratch.write("src/all/mod.rs", &format!("{NOTE}pub struct NotSerde;\npub mod v2 {{ {NOTE} }}"));
    scratch.write("src/some.rs", &(NOTE.replace("Note", "Shown") + &NOTE.replace("Note", "Unshown")));
    scratch.write("src/hidden.rs", &NOTE.replace("Note", "Hidden"));
    insta::assert_snapshot!(
        scratch.expect(0, "src", "wiredrift init").stdout + "\n" + &scratch.read("examples/wiredrift.rs")
    );

    scratch.expect(0, ".", "wiredrift generate; ls schema/Note.json schema/v2/Note.json schema/Shown.json");
}

#[test]
fn members_of_a_workspace_get_examples_of_their_own() {
    let scratch = Scratch::new();
    scratch.copy("Cargo.lock");
    scratch.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"crates/*\"]\n");
    scratch.write("crates/first one/Cargo.toml", &manifest("first-member"));
    scratch.write(
        "crates/first one/src/lib.rs",
        &format!("{NOTE}pub mod web_api {{ {TABLE} }}\npub mod admin;"),
    );
    scratch.write("crates/first one/src/admin.rs", TABLE);
    scratch.write("crates/second/Cargo.toml", &manifest("second-member"));
    scratch.write("crates/second/src/lib.rs", &format!("{NOTE}{TABLE}"));

    assert!(scratch.expect(2, ".", "wiredrift init").stderr.contains("first-member, second-member"));
    scratch.expect(0, ".", "wiredrift init 'crates/first one' --config wiredrift.toml; wiredrift generate");
    scratch.expect(0, ".", "ls schema/web-api/Note.json typescript/admin/Note.ts");
    scratch.expect(
        0,
        "crates/second",
        "wiredrift init; wiredrift generate; ls examples/wiredrift-second-member.rs schema/Note.json",
    );
}

#[test]
fn nothing_is_overwritten() {
    let scratch = new_crate("kept", &format!("{NOTE}{TABLE}"));
    scratch.write("wiredrift.toml", "# mine");
    scratch.write("examples/wiredrift.rs", "// mine");
    scratch.expect(0, ".", "wiredrift init");
    assert_eq!(
        [scratch.read("wiredrift.toml"), scratch.read("examples/wiredrift.rs")],
        ["# mine", "// mine"]
    );
}

#[test]
fn a_crate_that_is_not_ready_is_told_what_to_do() {
    let scratch = new_crate("unready", "");
    let refusal = |library: &str| {
        scratch.write("src/lib.rs", library);
        let stderr = scratch.expect(2, ".", "wiredrift init").stderr;
        assert!(!scratch.path("wiredrift.toml").exists() && !scratch.path("examples").exists());
        stderr
    };
    assert!(refusal(&TABLE.replace("export;", "")).contains("add `export;`"));
    assert!(refusal(&format!("mod private {{ {TABLE} }}")).contains("make its module `pub`"));
    assert!(refusal("pub struct {").contains("not valid Rust"));
    scratch.write("Cargo.toml", "[package]\nname = \"unready\"\nedition = \"2021\"\n");
    assert!(refusal("").contains("cargo add wiredrift-rpc"));
}

#[test]
fn a_crate_that_does_not_compile_gives_rustcs_message() {
    let scratch = new_crate("broken", &format!("{NOTE}{TABLE}"));
    scratch.expect(0, ".", "wiredrift init");
    let failure = |library: String| {
        scratch.write("src/lib.rs", &library);
        let stderr = scratch.expect(2, ".", "wiredrift generate").stderr;
        assert!(!scratch.path("schema").exists());
        stderr
    };
    let stderr = failure(NOTE.replace("String", "Strung") + TABLE);
    assert!(stderr.contains("cannot find type `Strung`") && stderr.contains("src/lib.rs:3"), "{stderr}");

    let stderr = failure(NOTE.replace(", schemars::JsonSchema", "") + TABLE);
    assert!(stderr.contains("`Note` cannot be exported") && stderr.contains("add `#[derive("), "{stderr}");

    let stderr = failure(NOTE.replace("pub struct", "#[wiredrift_rpc::wire] pub struct") + TABLE);
    assert!(stderr.contains("put `#[wire]` above"), "{stderr}");

    let stderr = failure(format!("#[wiredrift_rpc::wire(unstable)]{NOTE}{TABLE}"));
    assert!(stderr.contains("expected `experimental`"), "{stderr}");

    let stderr = failure(format!(
        "{NOTE}pub mod old {{ {NOTE} }}\nwiredrift_rpc::protocol! {{ export; types {{ Note, old::Note }} }}"
    ));
    assert!(stderr.contains("`broken::Note` and `broken::old::Note`"), "{stderr}");
}

#[test]
fn a_crate_that_does_not_export_needs_no_schemars() {
    let library = "#[wiredrift_rpc::wire] #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Note { #[serde(alias = \"a\")] #[wire(experimental)] A, #[serde(other)] B }";
    let scratch = new_crate("light", &format!("{library}{TABLE}"));
    scratch.write("Cargo.toml", &manifest("light").replace("schemars = \"1\"\n", ""));
    let tree = scratch.expect(0, ".", "cargo check; cargo tree").stdout;
    assert!(tree.contains("serde_json") && !tree.contains("schemars") && !tree.contains("tokio"), "{tree}");
}
