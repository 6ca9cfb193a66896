//! `$ref`s to other files.

use std::fs;
use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use tempfile::TempDir;
use wiredrift::Result;
use wiredrift::internals::contract::{Contract, Form, Shape};
use wiredrift::internals::read::{self, Source};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

struct Tree(TempDir);

impl Tree {
    /// Writes each member as a file. A string is the file's text.
    fn of(files: Value) -> Self {
        let tree = Self(tempfile::Builder::new().prefix("my café #1 100% ").tempdir().unwrap());
        for (name, content) in files.as_object().unwrap() {
            let path = tree.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content.as_str().map_or_else(|| content.to_string(), Into::into)).unwrap();
        }
        tree
    }

    fn read_from(&self, source: &str, ref_base: Option<&str>) -> Result<Contract> {
        let path = |name| self.0.path().join(name);
        Source { ref_base: ref_base.map(path), ..Source::at(path(source)) }.read()
    }

    #[track_caller]
    fn read(&self, source: &str) -> Contract {
        self.read_from(source, None).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn refuses(&self, source: &str, parts: &[&str]) {
        let error = self.read_from(source, None).unwrap_err().to_string();
        assert!(parts.iter().all(|part| error.contains(part)) && error.contains("help:"), "{error}");
    }
}

fn to(address: &str) -> Value {
    json!({"$ref": address})
}

fn names(contract: &Contract) -> Vec<String> {
    contract.types.keys().map(ToString::to_string).collect()
}

fn accepts(contract: &Contract, value: Value) -> bool {
    contract.accepts(&Shape::Ref(contract.root.clone().unwrap()), Form::Published, &value)
}

#[test]
fn a_schema_in_two_files_is_the_same_as_in_one() {
    let definitions = json!({"B": {"items": to("#/definitions/C")}, "C": {"type": "string"}});
    let whole = read::from_value(&json!({"$ref": "#/definitions/B", "definitions": definitions})).unwrap();
    let tree =
        Tree::of(json!({"a.json": to("./b.json#/definitions/B"), "b.json": {"definitions": definitions}}));
    assert_eq!(tree.read("a.json"), whole);
}

#[test]
fn only_what_a_reference_reaches_is_read() {
    let tree = Tree::of(json!({
        "a.json": {"items": to("b.json#/$defs/Used"), "examples": [to("missing.json")]},
        "b.json": {"$defs": {"Used": true, "Unused": to("missing.json")}},
    }));
    assert_eq!(names(&tree.read("a.json")), ["Root", "Used"]);
}

#[test]
fn files_may_refer_to_each_other_by_any_spelling_of_their_paths() {
    let tree = Tree::of(json!({
        "a.json": {"title": "A", "type": "array", "items": {"anyOf": [to("sub/b.yaml"), to("link.yaml")]}},
        "sub/b.yaml": "type: object\nproperties: {a: {$ref: ../a.json}, b: {$ref: ../sub/./b.yaml}}",
        "loop.json": {"$defs": {"L": to("pool.json#/$defs/L")}},
        "pool.json": {"$defs": {"L": to("loop.json#/$defs/L")}},
    }));
    symlink("sub/b.yaml", tree.0.path().join("link.yaml")).unwrap();
    let contract = tree.read("a.json");
    assert_eq!(names(&contract), ["A", "B"]);
    assert!(accepts(&contract, json!([{"b": {"a": []}}])) && !accepts(&contract, json!([{"b": {"a": 1}}])));
    tree.refuses("loop.json", &["cycle with no content", "L -> PoolL -> L"]);
}

#[test]
fn odd_paths_are_found() {
    for (file, written) in [
        ("my types/é.json", "my%20types/%C3%A9.json"),
        ("my types/é.json", "my types/é.json"),
        ("a#b.json", "a%23b.json"),
        ("100%.json", "100%.json"),
        ("a%20b.json", "a%20b.json"),
        ("[id].json", "[id].json"),
        ("sub/b.json", ".\\sub\\b.json"),
        ("b.json", "b.json?raw=1"),
        ("b.yml", "b"),
    ] {
        let content = json!({"$defs": {"a/b c": {"const": 1}}});
        let contract = Tree::of(json!({"a.json": to(&format!("{written}#/$defs/a~1b%20c")), file: content}))
            .read("a.json");
        assert!(accepts(&contract, json!(1)) && !accepts(&contract, json!(2)), "{written}");
    }
}

#[test]
fn a_name_that_several_files_have_gets_the_files_name_in_any_order() {
    let mut addresses = [
        "user.json#/$defs/Id",
        "v1/order.json#/$defs/Id",
        "v2/order.json#anchored",
        "user.json#/$defs/Name",
        "user.json#/$defs/Own",
        "user.json#/$defs/Shared",
        "line-item.schema.json",
    ];
    let mut contracts = Vec::new();
    for _ in 0..addresses.len() {
        addresses.rotate_left(1);
        let tree = Tree::of(json!({
            "a.json": {
                "anyOf": Value::from_iter(addresses.iter().map(|address| to(address))),
                "$defs": {"Own": {"const": 0}, "Shared": to("user.json#/$defs/Shared")},
            },
            "user.json": {"$defs": {"Id": {"const": 1}, "Name": {"const": 4}, "Own": {"const": 5}, "Shared": {"const": 6}}},
            "v1/order.json": {"$defs": {"Id": {"const": 2}}},
            "v2/order.json": {"$defs": {"Id": {"$anchor": "anchored", "const": 3}}},
            "line-item.schema.json": {"const": 7},
        }));
        let mut contract = tree.read("a.json");
        assert!((1..=7).all(|number| accepts(&contract, json!(number))));
        contract.types.retain(|name, _| name.name != "Root");
        contracts.push(contract);
    }
    let expected = ["LineItem", "Name", "Own", "Shared", "UserId", "UserOwn", "V1OrderId", "V2OrderId"];
    assert_eq!(names(&contracts[0]), expected);
    assert!(contracts.iter().all(|contract| contract.types == contracts[0].types));
}

#[test]
fn each_file_has_its_own_dialect() {
    let limited =
        |draft: Value| json!({"$schema": draft, "$ref": "#/$defs/N", "maximum": 1, "$defs": {"N": true}});
    let tree = Tree::of(json!({
        "old.json": limited(DRAFT_7.into()),
        "new.json": limited("https://json-schema.org/draft/2020-12/schema".into()),
        "to-old.json": to("old.json"),
        "to-new.json": {"$schema": DRAFT_7, "$ref": "new.json"},
    }));
    assert!(accepts(&tree.read("to-old.json"), json!(2)) && !accepts(&tree.read("to-new.json"), json!(2)));
}

#[test]
fn an_address_is_found_by_its_id_its_path_or_its_copy() {
    let one = |id: &str| json!({"$id": id, "const": 1});
    for (written, others) in [
        ("urn:example:b", json!({"deep/er/x.json": one("urn:example:b"), "broken.json": "{"})),
        ("https://example.org/b", json!({"x.yaml": "$defs: {B: {$id: 'https://example.org/b', const: 1}}"})),
        (
            "https://example.org/b",
            json!({"x.json": {"$schema": DRAFT_4, "id": "https://example.org/b#", "enum": [1]}}),
        ),
        (
            "https://example.org/b",
            json!({"x.json": one("https://example.org/b"), "old/x.json": {"$id": "https://example.org/b"}}),
        ),
        ("https://example.org/v1/b.json", json!({"example.org/v1/b.json": {"const": 1}})),
        ("https://example.com/api/sub/b.json", json!({"sub/b.json": {"const": 1}})),
        ("/api/b", json!({"b.json": {"const": 1}})),
        (
            "/api/b",
            json!({"b.json": {"$id": "https://example.com/c"}, "c.json": one("https://example.com/api/b")}),
        ),
        ("b", json!({"other.schema.json": one("https://example.com/api/b")})),
    ] {
        let mut files = others;
        files["a.json"] = json!({"$id": "https://example.com/api/a.json", "allOf": [to(written)]});
        let contract = Tree::of(files.clone()).read("a.json");
        assert!(accepts(&contract, json!(1)) && !accepts(&contract, json!(2)), "{files}");
    }
    let twice = json!({"a.json": to("urn:b"), "x.json": one("urn:b"), "y.json": {"$id": "urn:b"}});
    Tree::of(twice).refuses("a.json", &["x.json and", "y.json"]);
}

#[test]
fn draft_4_declares_addresses_with_id() {
    let contract = read::from_value(&json!({
        "$schema": DRAFT_4,
        "id": "http://example.com/a.json",
        "properties": {"a": to("http://example.com/a.json#/definitions/A"), "b": to("#b"), "c": to("c")},
        "definitions": {
            "A": {"type": "string"},
            "B": {"id": "#b", "type": "integer"},
            "C": {"id": "c", "items": to("#definitions/A")},
        },
    }))
    .unwrap();
    assert!(accepts(&contract, json!({"a": "", "b": 1, "c": [""]})));
    assert!(
        [json!({"a": 1}), json!({"b": ""}), json!({"c": [1]})]
            .into_iter()
            .all(|value| !accepts(&contract, value))
    );
}

#[test]
fn openrpc_takes_methods_params_results_and_errors_from_other_files() {
    let error = json!({"code": 7, "message": "gone", "data": {"type": "string"}});
    let param = json!({"name": "id", "required": true, "schema": {"type": "integer"}});
    let document = |method: Value, errors: Value| json!({"openrpc": "1.3.2", "methods": [method], "components": {"errors": errors}});
    let whole = json!({"name": "get", "params": [param], "result": param, "errors": [to("#/components/errors/Gone")]});
    let tree = Tree::of(json!({
        "api.json": document(to("methods/get.json"), json!({"Gone": to("shared.json#/errors/Gone")})),
        "methods/get.json": {
            "name": "get",
            "params": to("../shared.json#/params"),
            "result": to("../shared.json#/params/0"),
            "errors": [to("../api.json#/components/errors/Gone")],
        },
        "shared.json": {"params": [to("#/id")], "id": param, "errors": {"Gone": error}},
        "lacking.json": document(json!({"name": "get", "result": param, "errors": [to("missing.json#/Gone")]}), json!({})),
    }));
    assert_eq!(tree.read("api.json"), read::from_value(&document(whole, json!({"Gone": error}))).unwrap());
    tree.refuses("lacking.json", &["missing", "#/methods/0/errors/0"]);
}

#[test]
fn ref_base_goes_before_the_files_own_folder() {
    let tree = Tree::of(json!({
        "api/a.json": {"anyOf": [to("./api/b.json"), to("c.json"), to("/d.json")]},
        "api/b.json": {"const": 1},
        "api/api/b.json": {"const": 0},
        "api/c.json": {"const": 2},
        "d.json": {"const": 3},
    }));
    let contract = tree.read_from("api/a.json", Some(".")).unwrap();
    assert_eq!([0, 1, 2, 3].map(|number| accepts(&contract, json!(number))), [false, true, true, true]);
    assert!(tree.read_from("api/a.json", Some("typo")).unwrap_err().message.contains("not a folder"));
}

#[test]
fn a_missing_file_says_where_to_put_a_copy_and_a_broken_one_is_named() {
    let tree = Tree::of(json!({
        "path.json": {"items": to("sub/b.json#/B")},
        "web.json": to("https://example.com/v1/b.json"),
        "urn.json": to("urn:example:b"),
        "syntax.json": to("bad.yaml"),
        "bad.yaml": "a: 1\na: 2",
        "keyword.json": to("odd.json"),
        "odd.json": {"minLength": -1},
        "dangling.json": to("odd.json#/B"),
    }));
    tree.refuses("path.json", &["put a copy at", "/sub/b.json, or", "--ref-base", "path.json, #/items"]);
    tree.refuses("web.json", &["none is ever fetched", "/example.com/v1/b.json, or anywhere", "`$id`"]);
    tree.refuses("urn.json", &["put a copy anywhere", "could not read", "bad.yaml"]);
    tree.refuses("syntax.json", &["bad.yaml, line 2"]);
    tree.refuses("keyword.json", &["odd.json#/minLength"]);
    tree.refuses("dangling.json", &["dangling", "odd.json#/B"]);
}

#[test]
fn nothing_outside_the_repository_and_the_named_folders_is_read() {
    let tree = Tree::of(json!({
        "private.json": {"$id": "urn:private"},
        "repo/.git/own.json": {},
        "repo/common.json": {},
        "repo/api/inside.json": to("../common.json"),
        "loose/a.json": to("../private.json"),
    }));
    let root = tree.0.path().canonicalize().unwrap();
    symlink("../../private.json", root.join("repo/api/link.json")).unwrap();
    symlink("../..", root.join("repo/api/up")).unwrap();
    tree.read("repo/api/inside.json");
    let absolute = root.join("private.json").display().to_string().replace('%', "%25").replace('#', "%23");
    let url = format!("file://{absolute}");
    let outside = ["../../private.json", "%2e%2e/%2e%2e/private.json", "link.json", "up/private.json"];
    for written in outside.into_iter().chain(["../../none.json", "../.git/own.json", &absolute, &url]) {
        fs::write(root.join("repo/api/a.json"), to(written).to_string()).unwrap();
        tree.refuses("repo/api/a.json", &["outside the repository", "--ref-base"]);
    }
    fs::write(root.join("repo/api/a.json"), to("urn:private").to_string()).unwrap();
    tree.refuses("repo/api/a.json", &["missing"]);
    tree.refuses("loose/a.json", &["outside the repository"]);
    tree.read_from("loose/a.json", Some(".")).unwrap();
}

#[test]
fn the_number_and_size_of_files_are_bounded() {
    let link =
        |number: usize| (format!("{number}.json"), json!({"items": to(&format!("{}.json", number + 1))}));
    let mut files = Value::from_iter((0..=read::MOST_FILES).map(link));
    files[format!("{}.json", read::MOST_FILES + 1)] = json!(true);
    files["by-id.json"] = to("urn:none");
    files["large.json"] = json!({"anyOf": [to(&format!("{}.json", read::MOST_FILES + 1)), to("zeros.json")]});
    let tree = Tree::of(files);
    assert_eq!(tree.read("1.json").types.len(), read::MOST_FILES + 1);
    tree.refuses("0.json", &["limit of 4096 files"]);
    tree.refuses("by-id.json", &["stopped at its limit"]);
    fs::File::create(tree.0.path().join("zeros.json")).unwrap().set_len(read::LARGEST_SOURCE).unwrap();
    tree.refuses("large.json", &["limit of 256 MiB of files"]);
}

#[test]
fn an_error_in_another_file_has_its_line_there() {
    let tree =
        Tree::of(json!({"a.json": {"items": to("b%20%231.yaml")}, "b #1.yaml": "title: B\n\nminLength: a"}));
    tree.refuses("a.json", &["b #1.yaml#/minLength, line 3"]);
}
