//! `validate` and `record` against real recordings, a real server and another validator.

#![cfg(unix)]

#[cfg(feature = "corpus")]
mod corpus;
#[cfg(feature = "corpus")]
mod corpus_rules;
mod declared;
mod docs;
mod properties;

use std::path::{Path, PathBuf};

use serde_json::Value;

/// The findings of `validate`.
fn findings(source: &Path, recordings: &[PathBuf]) -> Vec<Value> {
    let mut command = wiredrift_tests::wiredrift();
    let output = command.args(["validate", "--format=json"]).arg(source).args(recordings).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["findings"].as_array().unwrap().clone()
}
