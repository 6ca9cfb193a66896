//! A folder of generated packages.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::emit;
use wiredrift_tests::{python, shapes};

pub struct Project(TempDir);

/// A value that was decoded.
#[derive(Debug, Deserialize)]
pub struct Echo {
    /// Its `repr`.
    pub shown: String,
    /// What it writes back.
    pub text: String,
    /// Whether it holds an unknown value, variant or method.
    pub has_unknown: bool,
}

impl Echo {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap()
    }
}

impl Project {
    /// Each contract becomes the package of that name.
    pub fn new<'a>(packages: impl IntoIterator<Item = (&'a str, &'a Contract)>) -> Self {
        let folder = tempfile::Builder::new().prefix("my café ").tempdir().unwrap();
        for (name, contract) in packages {
            shapes::write(&folder.path().join(name), &emit::python::files(contract));
        }
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Decodes each text as the type at a path such as `tasks.v2.Step`. An error is the text of a `DecodeError`.
    pub fn ask(&self, questions: &[(impl AsRef<str>, impl AsRef<str>)]) -> Vec<Result<Echo, String>> {
        self.ask_with(python::tool("python"), questions)
    }

    pub fn ask_with(
        &self,
        interpreter: Command,
        questions: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Vec<Result<Echo, String>> {
        let questions =
            Value::from_iter(questions.iter().map(|(path, text)| json!([path.as_ref(), text.as_ref()])));
        std::fs::write(self.path().join("questions.json"), questions.to_string()).unwrap();
        serde_json::from_str(&python::run_with(interpreter, self.path(), include_str!("driver.py"))).unwrap()
    }
}
