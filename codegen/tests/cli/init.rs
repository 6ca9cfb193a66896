//! `init` on a schema file. The tests of `init` on a crate are with those of the Rust reader.

use serde_json::json;

use crate::project::{Project, broken_shop, shop, smaller_shop};

fn with_shop() -> Project {
    let project = Project::empty();
    project.write("shop.json", shop());
    project
}

/// The settings of the one protocol, without the comments.
fn settings(project: &Project) -> Vec<String> {
    let config = project.read("wiredrift.toml");
    config.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(Into::into).collect()
}

#[test]
fn the_config_takes_a_consumer_from_a_schema_to_a_caught_break() {
    let project = with_shop();
    let said = project.run("init shop.json").exits(0).stdout;
    insta::assert_snapshot!(said + "\n" + &project.read("wiredrift.toml"));
    project.run("generate").exits(0);
    project.run("check").exits(0);
    project.git("init -b main").run("breaking").refuses(&["no commit yet", "commit the schema"]);
    project.commit().write("shop.json", smaller_shop());
    assert!(project.verdicts("breaking", 1).contains(&"break method-removed".into()));
    // A client is not harmed by a member that the server now always sends.
    project.write("shop.json", broken_shop()).run("breaking").exits(0);
}

#[test]
fn the_outputs_follow_the_files_of_the_project() {
    let typescript = r#"typescript = "generated/shop""#;
    let (python, rust) = (r#"python = "shop_protocol""#, r#"rust = "src/shop_protocol""#);
    let bare = r#"import-extension = "none""#;
    let pyproject = ("pyproject.toml", "\u{feff}[project]\r\nname = \"My-App\"\r\n");
    let check = |files: &[(&str, &str)], outputs: &[&str]| {
        let project = with_shop();
        for (path, text) in files {
            project.write(path, text);
        }
        project.run("init shop.json").exits(0);
        let settings = settings(&project);
        assert_eq!(settings[2..settings.len() - 1], *outputs, "{files:?}");
    };
    check(&[], &[typescript]);
    check(&[("package.json", "not JSON")], &[typescript]);
    check(&[("package.json", "{}"), ("src/a.ts", "")], &[r#"typescript = "src/generated/shop""#]);
    check(&[("package.json", r#"{"dependencies": {"next": "1"}}"#)], &[typescript, bare]);
    check(&[("package.json", r#"{"devDependencies": {"jest": "1"}}"#)], &[typescript, bare]);
    check(&[("package.json", r#"{"type": "module", "devDependencies": {"jest": "1"}}"#)], &[typescript]);
    check(&[("requirements.txt", "")], &[python]);
    check(&[(".venv/pyvenv.cfg", "")], &[python]);
    check(&[pyproject], &[python]);
    check(&[pyproject, ("src/my_app/__init__.py", "")], &[r#"python = "src/my_app/shop_protocol""#]);
    check(&[("Cargo.toml", "[package]")], &[rust]);
    check(&[("Cargo.toml", "[workspace]"), pyproject], &[python]);
    check(&[("Cargo.toml", "[package]"), ("package.json", "{}"), pyproject], &[typescript, python, rust]);
}

#[test]
fn the_name_comes_from_the_file_or_else_the_title() {
    let plain = json!({"type": "object", "properties": {"id": {"type": "string"}}});
    for (file, source, name) in [
        ("My Store.openrpc.json", shop(), "my-store"),
        ("codex_app_server_protocol.schemas.json", shop(), "codex-app-server"),
        ("0.177.4-experimental.json", shop(), "shop"),
        ("v2.json", shop(), "shop"),
        ("é\"].json", shop(), "shop"),
        ("schema.json", plain, "api"),
    ] {
        let project = Project::empty();
        project.write(file, source).run(&format!("init '{file}'")).exits(0);
        assert_eq!(settings(&project)[0], format!("[protocols.{name}]"));
        project.run("generate").exits(0);
    }
}

#[test]
fn the_config_means_what_the_same_flags_mean_to_generate() {
    let flags = "--typescript 'web/my shop' --schema schema --kind codex --ref-base . --method 'order/p*' \
                 --bigint --import-extension ts --experimental";
    let project = with_shop();
    project.write("pyproject.toml", "");
    project.run(&format!("init shop.json {flags} --consumer server --config api/wiredrift.toml")).exits(0);
    insta::assert_snapshot!(project.read("api/wiredrift.toml"));
    let fix = project.run(&format!("check shop.json {flags}")).exits(1).stdout;
    assert!(fix.contains(" --ref-base . --kind codex "), "{fix}");
    project.run_in("api", "generate").exits(0);
    project.run(&format!("check shop.json {flags}")).exits(0);
}

#[test]
fn a_source_that_is_never_committed_gets_a_contract_file_as_its_baseline() {
    let project = Project::empty();
    project
        .git("init -b main")
        .write(".gitignore", "node_modules")
        .write("node_modules/.store/1/shop.json", shop());
    std::os::unix::fs::symlink(".store/1", project.path("node_modules/shop")).unwrap();
    project.run("init node_modules/shop/shop.json").exits(0);
    assert_eq!(settings(&project)[1], r#"source = "node_modules/shop/shop.json""#);
    project.run("generate").exits(0);
    project.commit().write("node_modules/shop/shop.json", smaller_shop());
    assert!(project.verdicts("breaking", 1).contains(&"break method-removed".into()));

    let tracked = with_shop();
    tracked.git("init -b main").run("init shop.json").exits(0);
    assert!(!tracked.read("wiredrift.toml").contains("contract"));
}

#[test]
fn an_existing_config_is_kept() {
    let project = Project::new();
    let before = project.write("store.json", shop()).tree();
    assert!(!project.run("init ./shop.json").exits(0).stdout.contains("add these lines"));
    let said = project.run("init store.json").exits(0).stdout;
    assert!(said.contains("kept wiredrift.toml") && said.contains("  [protocols.store]\n"), "{said}");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_mistake_is_refused_before_anything_is_written() {
    let project = with_shop();
    let before = project.write("package.json", r#"{"name": "a"}"#).write("app/Cargo.toml", "").tree();
    project.run("init").refuses(&["no crate here", "init SCHEMA-FILE"]);
    project.run("init shpo.json").refuses(&["cannot read the source", "shpo.json"]);
    project.run("init package.json").refuses(&["not a source"]);
    project.run("init shop.json --method order/plaec").refuses(&["did you mean `order/place`"]);
    project.run("init shop.json --features a").refuses(&["`--features` needs a crate"]);
    project.run("init app --python a").refuses(&["`--python` needs a schema file"]);
    assert_eq!(project.tree(), before);
}
