//! New crates outside the repository, from `init` on.

use wiredrift_tests::node;
use wiredrift_tests::scratch::Scratch;

use crate::crates::{manifest, new_crate};

const NOTE: &str = "
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Note { pub text: String }
";

const TABLE: &str =
    "wiredrift_rpc::protocol! { export; server notifications { Due = \"due\" (crate::Note); } }\n";

/// Runs the page's `sh` blocks, and writes each `file=` block.
#[test]
fn a_new_server_is_set_up_as_the_page_shows() {
    let scratch = Scratch::new();
    let page = include_str!("../../../../docs/new-server.md").replace("\r\n", "\n");
    let mut folder = ".";
    for block in page.split("```").skip(1).step_by(2) {
        let (label, text) = block.split_once('\n').unwrap();
        match label.split_once(' ').and_then(|(_, role)| role.split_once('=')) {
            Some(("file", path)) => scratch.write(&format!("notes/{path}"), text),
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

const GATED: &str = r#"
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct NAME { pub text: String }
"#;

/// The names of the types that the example lists.
fn listed(scratch: &Scratch) -> Vec<String> {
    let example = scratch.read("examples/wiredrift.rs");
    example.lines().filter_map(|line| line.trim().strip_suffix(',')).map(str::to_owned).collect()
}

#[test]
fn conditions_and_reexports_are_followed() {
    let ty = |name| GATED.replace("NAME", name);
    let library = format!(
        r#"{}
        #[cfg(all(feature = "implied", not(any(test, feature = "off"))))] pub mod on {{ {} }}
        #[cfg(feature = "off")] pub mod off {{ {} }}
        #[cfg(any(unix, windows))] {}
        #[cfg(target_arch = "wasm32")] {}
        #[cfg_attr(feature = "schema", path = "other file.rs")] pub mod moved;
        pub mod inner_off;
        mod deep {{ pub(crate) mod er {{ {} {} }} pub use self::er::Renamed as Better; }}
        pub use crate::deep::{{er::Nested, *}};
        #[cfg(feature = "off")] pub use deep::er::*;"#,
        ty("Gated"),
        ty("On"),
        ty("Off"),
        ty("Host"),
        ty("Wasm"),
        ty("Nested"),
        ty("Renamed"),
    );
    let scratch = new_crate("gated", &library);
    scratch.write("src/other file.rs", &format!("\u{feff}{}", ty("Moved").replace('\n', "\r\n")));
    scratch.write("src/inner_off.rs", &format!("#![cfg(feature = \"off\")]{}", ty("InnerOff")));
    let features = "[features]\ndefault = ['schema']\nschema = ['implied']\nimplied = []\noff = []\n";
    scratch.write("Cargo.toml", &(manifest("gated") + features));
    scratch.expect(0, ".", "wiredrift init; wiredrift generate");
    let expected = ["Gated", "on::On", "Host", "moved::Moved", "Nested", "Better"];
    assert_eq!(listed(&scratch), expected.map(|path| format!("gated::{path}")));
}

#[test]
fn an_optional_schemars_is_turned_on_for_the_export_alone() {
    let library = format!(
        "{}#[cfg(feature = \"more\")]{}",
        GATED.replace("NAME", "Gated"),
        GATED.replace("NAME", "More")
    );
    let scratch = new_crate("optional", &library);
    let manifest = manifest("optional")
        .replace("schemars = \"1\"", "schemars = { version = \"1\", optional = true } # why")
        + "[features]\nall = ['schema', 'more']\nschema = ['dep:schemars']\nmore = []\n";
    scratch.write("Cargo.toml", &manifest.replace('\n', "\r\n"));
    assert!(scratch.expect(2, ".", "wiredrift init --features moer").stderr.contains("did you mean `more`?"));
    scratch.expect(0, ".", "wiredrift init --features more; wiredrift generate; cargo check --all-targets");
    assert_eq!(listed(&scratch), ["optional::Gated", "optional::More"]);
    assert!(scratch.read("wiredrift.toml").contains(r#"features = ["more", "schema"]"#));

    let edited = scratch.read("Cargo.toml");
    assert!(edited.contains("# why\r\n") && !edited.replace("\r\n", "").contains('\n'), "{edited}");
    assert!(!scratch.expect(0, ".", "cargo tree --edges normal").stdout.contains("schemars"));
}

#[test]
fn a_crate_with_only_a_dev_dependency_still_publishes() {
    let scratch = new_crate("published", NOTE);
    let manifest = manifest("published").replace("wiredrift-rpc =", "\n[dev-dependencies]\nwiredrift-rpc =");
    scratch.write("Cargo.toml", &manifest.replace("edition", "version = \"1.0.0\"\nedition"));
    scratch.expect(0, ".", "wiredrift init; wiredrift generate; wiredrift roundtrip; cargo package --quiet");
    assert!(!scratch.expect(0, ".", "cargo tree --edges normal").stdout.contains("wiredrift"));
}

#[test]
fn the_export_runs_on_the_host_when_the_default_target_is_wasm() {
    let scratch = new_crate("web", &format!("{NOTE}{TABLE}"));
    scratch.write(".cargo/config.toml", "[build]\ntarget = \"wasm32-unknown-unknown\"\n");
    scratch.write("Cargo.toml", &(manifest("web") + "[lib]\ncrate-type = [\"cdylib\"]\n"));
    assert!(scratch.expect(2, ".", "wiredrift init").stderr.contains("add \"rlib\""));
    scratch.write("Cargo.toml", &scratch.read("Cargo.toml").replace("\"cdylib\"", "\"cdylib\", \"rlib\""));
    scratch.expect(0, ".", "wiredrift init; wiredrift generate; ls schema/Note.json; rm .cargo/config.toml");
    scratch.expect(0, ".", "CARGO_BUILD_TARGET=wasm32-wasip1 wiredrift check");
}

#[test]
fn a_range_whose_end_serde_json_reads_inexactly_is_no_fault() {
    let member = "#[schemars(range(min = -51.248178375505404, max = 51.248178375505404))] pub level: f64";
    let scratch = new_crate("inexact", &NOTE.replace("pub text: String", member));
    scratch.expect(0, ".", "wiredrift init; wiredrift generate; wiredrift roundtrip");
}
