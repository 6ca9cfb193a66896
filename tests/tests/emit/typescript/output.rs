//! The text that is generated, and what tools make of it.

use serde_json::json;
use wiredrift::internals::emit::{MARKER, typescript};
use wiredrift_tests::node;

use crate::project::{Project, STRICTEST, contract, notes};

#[test]
fn files_of_a_protocol() {
    let files = typescript::files(&notes()).unwrap();
    assert!(files.values().all(|text| text.lines().next().unwrap().contains(MARKER)));
    let is_shown =
        |path: &str| !["runtime/", "rpc/", "client", "server", "node.ts"].iter().any(|p| path.starts_with(p));
    let shown =
        files.iter().filter(|(path, _)| is_shown(path)).map(|(path, text)| format!("== {path}\n{text}"));
    insta::assert_snapshot!(shown.collect::<Vec<_>>().join("\n"));
}

#[test]
fn compiles_under_both_resolutions_and_lints() {
    let project = Project::of(&notes());
    project.compile(&["--noEmit", "--module", "preserve", "--moduleResolution", "bundler"]);
    project.compile(STRICTEST);
    project.lint();
}

#[test]
fn a_bundle_holds_only_what_is_used() {
    let project = Project::of(&notes());
    project.write("main.ts", r#"export { isFailure } from "./generated/index.js";"#);
    let output =
        node::tool("esbuild").args(["main.ts", "--bundle"]).current_dir(project.path()).output().unwrap();
    let bundle = String::from_utf8(output.stdout).unwrap();
    assert!(bundle.contains("function isFailure"), "{}", String::from_utf8_lossy(&output.stderr));
    for unused in ["isNote", "parseFailure", "MismatchError", "isMultiple", "leaf"] {
        assert!(!bundle.contains(unused), "{unused} is in {bundle}");
    }
}

#[test]
fn a_keyword_that_no_guard_checks_is_refused_by_name() {
    let source = json!({"title": "Tree", "type": "object", "properties": {"next": {"$dynamicRef": "#node"}}});
    let error = typescript::files(&contract(&source)).unwrap_err().to_string();
    assert!(error.contains("`$dynamicRef`") && error.contains("type Tree"), "{error}");
}
