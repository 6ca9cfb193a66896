//! Finding and reading `wiredrift.toml`, and what its keys select.

use serde_json::json;

use crate::project::{CONFIG, Project, shop};

#[test]
fn with_no_config_the_error_names_init() {
    for command in ["generate", "check", "breaking"] {
        Project::empty().run(command).refuses(&["no wiredrift.toml", "wiredrift init"]);
    }
}

#[test]
fn the_config_is_found_from_a_subfolder_or_named() {
    let project = Project::new();
    project.write("a/b/keep", "").run_in("a/b", "generate").exits(0);
    assert!(project.path("schema/contract.json").exists());
    std::fs::rename(project.path("wiredrift.toml"), project.path("other name.toml")).unwrap();
    project.run_in("a", "check --config '../other name.toml'").exits(0);
}

#[test]
fn a_config_saved_on_windows_means_the_same() {
    let project = Project::new();
    project.run("generate").exits(0);
    let saved = format!("\u{feff}\r\n# café\r\n{}", CONFIG.replace('\n', "\r\n"));
    project.write("wiredrift.toml", &saved).run("check").exits(0);
    project.write("wiredrift.toml", saved + "oops = 1\r\n").run("check").refuses(&["wiredrift.toml:6"]);
    std::fs::write(project.path("wiredrift.toml"), b"\xff\xfe[\0").unwrap();
    project.run("check").refuses(&["UTF-8"]);
}

#[test]
fn a_config_past_the_limit_is_refused() {
    let project = Project::new();
    std::fs::File::create(project.path("wiredrift.toml")).unwrap().set_len(1 << 32).unwrap();
    project.run("check").refuses(&["256 MiB", "wiredrift.toml"]);
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let project = Project::new();
    let mistakes = [
        "typscript = \"web\"",
        "typescript = web",
        "experimental = \"yes\"",
        "crate = \".\"",
        "features = []",
        "methods = []",
        "methods = [\n  \"order/place\",\n  \"order/cancle\",\n]",
        "experimental-methods = [\"refund/*\"]",
        "results = { \"order/place\" = \"Receipt\" }",
        "breaking.protect = \"client\"",
        "[protocols.\"../up\"]",
        "[protocol.other]",
    ];
    let errors = mistakes.map(|mistake| {
        project.write("wiredrift.toml", format!("{CONFIG}{mistake}\n"));
        format!("{mistake}\n{}", project.run("generate").exits(2).stderr)
    });
    insta::assert_snapshot!(errors.join("\n"));
    assert!(!project.path("schema").exists());
    project.write("wiredrift.toml", "").run("generate").refuses(&["names no protocol"]);
}

#[test]
fn methods_limit_the_outputs_to_what_they_reach() {
    let project = Project::new();
    project.write("wiredrift.toml", format!("{CONFIG}methods = [\"order/place\", \"order/s*\"]"));
    project.run("generate").exits(0);
    let has = |name| project.path(&format!("schema/v2/{name}.json")).exists();
    assert!(has("OrderPlaceResponse") && has("Shipment") && !has("OrderCancelParams"));
    project.run("check shop.json --schema schema --method order/place --method order/shipped").exits(0);
}

#[test]
fn experimental_methods_are_in_no_output_unless_asked_for() {
    let project = Project::new();
    let config = format!("{CONFIG}typescript = \"web\"\nexperimental-methods = [\"order/cancel\"]\n");
    let mentions = |keys: &str, command: &str| -> Vec<String> {
        project.write("wiredrift.toml", format!("{config}{keys}")).run(command).exits(0);
        let files = project
            .tree()
            .into_iter()
            .filter(|(path, text)| path.contains('/') && text.contains("order/cancel"));
        files.map(|(path, _)| path).collect()
    };
    assert_eq!(mentions("", "generate"), [""; 0]);
    assert_eq!(mentions("breaking.experimental = true", "generate"), ["schema/contract.json"]);
    let everywhere = mentions("experimental = true", "generate");
    assert!(everywhere.iter().any(|path| path.starts_with("web/")), "{everywhere:?}");
    assert_eq!(mentions("", "generate --experimental"), everywhere);
}

#[test]
fn an_untyped_result_is_a_note_until_the_config_names_it() {
    let mut bundle = shop();
    let types = bundle["definitions"]["v2"].as_object_mut().unwrap();
    types.remove("OrderCancelResponse");
    types.insert("Refund".into(), json!({"type": "object"}));
    let project = Project::new();
    insta::assert_snapshot!(project.write("shop.json", bundle).run("generate").exits(0).stdout);
    project.write(
        "wiredrift.toml",
        format!("{CONFIG}[protocols.shop.results]\n\"order/cancel\" = \"v2/Refund\""),
    );
    assert_eq!(project.verdicts("generate", 0), [""; 0]);
}

#[test]
fn params_can_be_kept_to_one_form() {
    let document = |label: &str| {
        let params = serde_json::json!([{"name": label, "required": true, "schema": {"type": "string"}}]);
        serde_json::json!({"openrpc": "1.3.2", "methods": [{"name": "get", "params": params, "result": {"name": "r", "schema": {}}}]})
    };
    let config = |key: &str| format!("[protocols.node]\nsource = \"node.json\"\ntypescript = \"ts\"\n{key}");
    for (key, declared, verdicts) in [
        ("", "= { block: string } | [block: string];", &["break param-renamed"][..]),
        ("params = \"by-position\"", "= [block: string];", &[]),
        (
            "params = \"by-name\"",
            "= { block: string };",
            &["break required-member-added", "break required-member-removed"],
        ),
    ] {
        let project = Project::empty();
        project
            .write("wiredrift.toml", config(key))
            .write("node.json", document("block"))
            .run("generate")
            .exits(0);
        assert!(project.read("ts/GetParams.ts").contains(declared), "{key}");
        project.write("old.json", document("number"));
        let mut found = project.verdicts("breaking --against old.json", i32::from(!verdicts.is_empty()));
        found.sort();
        assert_eq!(found, verdicts, "{key}");
    }
}
