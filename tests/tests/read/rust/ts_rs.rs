//! The `ts-rs` output and its agreement file.

use wiredrift::internals::emit;
use wiredrift_tests::node;

use wiredrift_tests::shapes::{contract, table, write};

fn compile(name: &str) -> Result<(), String> {
    let (contract, folder) = (contract(name), tempfile::tempdir().unwrap());
    write(&folder.path().join("types"), &emit::typescript::files(&contract).unwrap());
    let files = emit::ts_rs::files(&contract, Some(table(name)), Some("../types".as_ref())).unwrap();
    write(&folder.path().join("ts-rs"), &files);
    node::tsc(folder.path(), &["--noEmit"])
}

#[test]
fn ts_rs_agrees_with_every_type_of_the_bundled_protocol() {
    compile("app-server").unwrap_or_else(|errors| panic!("{errors}"));

    let contract = contract("app-server");
    let declarations = table("app-server").ts_rs().unwrap();
    for name in contract.types.keys().filter(|name| !contract.is_frame_union(name)) {
        assert!(declarations.values().any(|d| d.twin.as_ref() == Some(name)), "{name} is not compared");
    }
}

#[test]
fn a_wrong_type_or_name_stops_tsc() {
    let errors = compile("second-opinion").unwrap_err();
    let errors: Vec<_> = errors.lines().filter(|line| !line.starts_with(' ')).collect();
    assert!(
        errors.iter().all(|error| error.starts_with("ts-rs/agreement.ts") && !error.contains("Right")),
        "{errors:?}"
    );
    assert!(errors.iter().any(|error| error.contains("WrongType")), "{errors:?}");
    assert!(errors.iter().any(|error| error.contains("\"other\"")), "{errors:?}");
}

#[test]
fn a_payload_without_the_derive_is_named() {
    assert!(table("reported").ts_rs().unwrap_err().message.contains("reported::Usage"));
}
