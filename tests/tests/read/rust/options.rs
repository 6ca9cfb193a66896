//! The arguments of `#[wire]`, and what the rows of a table say.

use serde_json::json;
use wiredrift::internals::contract::Channel;
use wiredrift::internals::emit;

use wiredrift_tests::shapes::{contract, is_valid, type_check};

const EXPERIMENTAL: [&str; 9] =
    ["peek", "Preview", "sandbox", "\"box\"", "Sandbox", "Turbo", "Voice", "clip", "Draft"];

#[test]
fn what_is_experimental_is_in_no_output_unless_asked_for() {
    let whole = contract("options");
    let mut stable = whole.clone();
    stable.drop_experimental();
    for (contract, is_expected) in [(whole, true), (stable, false)] {
        let mut outputs = vec![emit::schema::contract_file(&contract)];
        outputs.extend(
            [emit::schema::files(&contract), emit::typescript::files(&contract)]
                .map(|files| files.unwrap().into_values().collect()),
        );
        for (text, word) in outputs.iter().flat_map(|text| EXPERIMENTAL.map(|word| (text, word))) {
            assert_eq!(text.contains(word), is_expected, "{word}");
        }
    }
}

#[test]
fn a_namespace_is_not_inherited_from_a_flattened_type() {
    let contract = contract("options");
    assert!(contract.type_named("admin/Audit").is_some());
    assert!(contract.type_named("Settings").is_some());
}

#[test]
fn a_float_may_be_null_unless_it_is_finite() {
    let contract = contract("options");
    assert!(is_valid(&emit::schema::files(&contract).unwrap(), "PeekResult", &json!([1.5, null])));
    type_check(&contract, "export const weights = (settings: t.Settings): number[] => settings.weights;")
        .unwrap();
}

#[test]
fn a_row_gives_its_docs_its_status_and_whether_params_may_be_absent() {
    let contract = contract("options");
    let method = |name| contract.method(Channel::ClientRequest, name).unwrap();
    assert_eq!(method("configure").about.docs.as_deref(), Some("Changes the settings.\n\nAll at once."));
    assert!(method("ping").about.deprecated && method("ping").params.is_none());
    assert!(method("configure").params_required && !method("look").params_required);
}
