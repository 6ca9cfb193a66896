//! Names and docs that try to be more than text.

use serde_json::Value;
use wiredrift_tests::hostile;

use crate::project::Project;

#[test]
fn hostile_names_and_docs_compile_cleanly_and_stay_what_they_are() {
    let names = hostile::names("");
    let contract = hostile::contract(&names);
    let files = wiredrift::internals::emit::rust::files(&contract).unwrap();
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    assert!(
        files.keys().all(|path| path.trim_end_matches(".rs").chars().all(is_plain)),
        "{:?}",
        files.keys()
    );

    let cases = hostile::values(&names).into_iter();
    let cases: Vec<_> = cases.map(|(name, value)| (format!("hostile::{name}"), value.to_string())).collect();
    let project =
        Project::new("hostile", &[("hostile", &contract)], &cases.iter().map(|c| c.0.clone()).collect());
    project.lint();
    project.lint_docs();
    for ((path, text), answer) in cases.iter().zip(project.ask(&cases)) {
        let echo = answer.unwrap_or_else(|error| panic!("{path} refuses {text}: {error}"));
        assert_eq!(echo.json(), serde_json::from_str::<Value>(text).unwrap(), "{path}");
        assert!(!echo.debug.contains("Unknown("), "{path} does not know {text}");
        assert!(!echo.debug.contains(": {\""), "{path} has no field for {text}");
    }
}
