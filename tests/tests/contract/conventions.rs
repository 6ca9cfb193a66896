use serde_json::json;
use wiredrift::Side;
use wiredrift::internals::{emit, read};
use wiredrift_tests::repository;

#[test]
fn a_list_of_methods_turns_no_convention_off() {
    let mut contract = read::from_path(&repository().join("schema/app-server")).unwrap();
    contract.retain_methods(|method| method.name == "turn/start");
    assert_eq!(contract.conventions.cancellation[&Side::Server].method, "serverRequest/resolved");
    assert!(emit::typescript::files(&contract).unwrap()["client-protocol.ts"].contains("peerCancellation"));
    for file in [emit::schema::contract_file(&contract), emit::openrpc::file(&contract).unwrap()] {
        assert_eq!(read::from_slice(file.as_bytes()).unwrap().conventions, contract.conventions);
    }
}

#[test]
fn a_stated_cancellation_stays_text() {
    let cancellation = json!({"client": {"method": "\"+x+\"", "member": "id", "needsReply": true}});
    let contract =
        read::from_value(&json!({"wiredrift": 1, "conventions": {"cancellation": cancellation}})).unwrap();
    assert!(
        emit::typescript::files(&contract).unwrap()["client-protocol.ts"].contains(r#"method: "\"+x+\"""#)
    );
}
