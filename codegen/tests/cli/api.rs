//! The library's API gives what the command gives.

use serde_json::json;
use wiredrift::{Generated, Protocol};

use crate::project::{Project, shop};

fn file(protocol: &Protocol, output: &str) -> String {
    let Ok(Generated::File(text)) = protocol.generate(output) else { panic!("`{output}` is not a file") };
    text
}

#[test]
fn a_selection_of_stable_methods_is_the_same_as_with_flags() {
    let project = Project::new();
    project.run("generate shop.json --method order/place --markdown shop.md").exits(0);
    let whole = Protocol::from_slice(shop().to_string().as_bytes()).unwrap();
    let selected = file(&whole.clone().with_methods(|name| name == "order/place").stable(), "markdown");
    assert_eq!(selected, project.read("shop.md"));
    assert!(file(&whole, "markdown").contains("order/cancel") && !selected.contains("order/cancel"));
}

#[test]
fn references_lead_from_the_given_folder() {
    let project = Project::empty();
    let note = json!({"title": "Note", "type": "object", "properties": {"id": {"$ref": "./id.json"}}});
    project.write("api/note.json", note).write("id.json", json!({"title": "NoteId", "type": "integer"}));
    project.run("generate api/note.json --ref-base . --contract note.contract.json").exits(0);
    assert!(Protocol::from_path(project.path("api/note.json")).is_err());
    let protocol =
        Protocol::from_path_with_ref_base(project.path("api/note.json"), project.path("")).unwrap();
    assert_eq!(file(&protocol, "contract"), project.read("note.contract.json"));
}
