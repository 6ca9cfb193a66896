//! The sent and the received face of Rust types, judged by serde, the compiler and Node.

mod breaking;
mod serde;

use pretty_assertions::assert_eq;
use wiredrift::internals::{emit, read};
use wiredrift_tests::node;
use wiredrift_tests::shapes::contract;

use crate::project::{Project, STRICTEST, notes};

/// A project with both versions of `faces.rs`, and the same frontend beside each.
fn both_versions() -> Project {
    let project = Project::empty();
    for version in ["before", "after"] {
        project.generate(version, &contract(version)).unwrap();
        project.write(&format!("{version}/frontend.ts"), include_str!("frontend.ts"));
    }
    project
}

#[test]
fn an_added_alias_or_default_breaks_no_frontend() {
    let mut script = String::from(
        "import type * as before from './before/index.js';\nimport type * as after from './after/index.js';\n\
         type Fits<A extends B, B> = A;\n",
    );
    let files = emit::typescript::files(&contract("before")).unwrap();
    let of_types = files.iter().filter(|(path, _)| path.starts_with(char::is_uppercase));
    let declared =
        of_types.flat_map(|(_, text)| text.lines()).filter_map(|line| line.strip_prefix("export type "));
    let names: Vec<_> = declared.filter_map(|rest| rest.split([' ', '<']).next()).collect();
    assert!(names.len() > 50, "{names:?}");
    for name in names {
        let (old, new) = (format!("before.{name}"), format!("after.{name}"));
        // Code that builds a value needs the old type to fit the new one, and code that reads one the reverse.
        // Only a catch-all loses a value: the name that has become an alias.
        if name != "CaughtInput" {
            script += &format!("export type Builds{name} = Fits<{old}, {new}>;\n");
        }
        let is_loose = name.trim_end_matches('_').ends_with("Input") && name != "LevelInput";
        if !is_loose && !["Query", "OnlyRead", "ClientRequest"].contains(&name) {
            script += &format!("export type Reads{name} = Fits<{new}, {old}>;\n");
        }
    }
    let project = both_versions();
    project.write("compare.ts", &script);
    project.compile(STRICTEST);
    project.lint();
}

#[test]
fn parsers_and_the_client_fill_in_what_an_older_server_leaves_out() {
    let project = Project::of(&contract("after"));
    project.write("generated/received.ts", include_str!("received.ts"));
    project.compile(STRICTEST);
    assert_eq!(node::run(project.path(), include_str!("received.js")), "done\n");
}

#[test]
fn a_contract_file_gives_the_same_typescript_as_the_crate() {
    for table in ["after", "plain"] {
        let contract = contract(table);
        let read_back = read::from_slice(emit::schema::contract_file(&contract).as_bytes()).unwrap();
        let [ours, theirs] =
            [&contract, &read_back].map(|contract| emit::typescript::files(contract).unwrap());
        assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
        ours.values().zip(theirs.values()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    }
}

#[test]
fn published_schemas_describe_only_the_wire_and_have_one_face() {
    let schemas = emit::schema::files(&contract("after")).unwrap();
    let bundle = &schemas[emit::schema::BUNDLE];
    for keyword in ["x-written-as", "x-absent", "x-drops-null", "x-last-items"] {
        assert!(emit::schema::contract_file(&contract("after")).contains(keyword), "{keyword}");
        assert!(!bundle.contains(keyword), "{keyword}");
    }
    for foreign in [notes(), read::from_slice(bundle.as_bytes()).unwrap()] {
        assert!(
            emit::typescript::files(&foreign).unwrap().values().all(|text| !text.contains("runtime/fill"))
        );
    }
}
