//! A scratch TypeScript project that holds generated folders.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::TempDir;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::{emit, read};
use wiredrift_tests::{node, repository};

/// Every check that a user's project may have turned on.
pub const STRICTEST: &[&str] = &[
    "--noUnusedLocals",
    "--noUnusedParameters",
    "--verbatimModuleSyntax",
    "--exactOptionalPropertyTypes",
    "--erasableSyntaxOnly",
    "--noUncheckedIndexedAccess",
    "--noPropertyAccessFromIndexSignature",
    "--noImplicitOverride",
    "--noImplicitReturns",
    "--noFallthroughCasesInSwitch",
    "--allowUnreachableCode",
    "false",
    "--declaration",
    "--isolatedDeclarations",
];

pub fn contract(source: &Value) -> Contract {
    read::from_value(source).unwrap_or_else(|error| panic!("{error}"))
}

/// A small protocol with a namespace, a catch-all variant and both of serde's ways to tag.
pub fn notes() -> Contract {
    read::from_slice(include_bytes!("fixtures/notes.json")).unwrap()
}

/// A value to hold against a type.
#[derive(Debug, Serialize)]
pub struct Question {
    /// The generated folder, or a namespace's folder in it.
    pub folder: String,
    pub name: String,
    pub value: Value,
}

impl Question {
    pub fn new(folder: &str, name: &str, value: Value) -> Self {
        Self { folder: folder.into(), name: name.into(), value }
    }
}

/// What the guard says, and the message of what the parser throws in each mode.
#[derive(Debug, Deserialize)]
pub struct Answer {
    pub fits: bool,
    pub exact: Option<String>,
    pub lenient: Option<String>,
}

const ASK: &str = r#"
import { readFileSync } from "node:fs";
const answers = [];
for (const { folder, name, value } of JSON.parse(readFileSync("questions.json", "utf8"))) {
  const module = await import(`./${folder}/index.js`);
  const thrown = (options) => {
    try {
      return Object.is(module[`parse${name}`](value, options), value) ? null : "another value";
    } catch (error) {
      if (error.name !== "MismatchError") throw error;
      return error.message;
    }
  };
  answers.push({ fits: module[`is${name}`](value), exact: thrown(), lenient: thrown({ lenient: true }) });
}
console.log(JSON.stringify(answers));
"#;

pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project with one contract, in `generated/`.
    pub fn of(contract: &Contract) -> Self {
        let project = Self::empty();
        project.generate("generated", contract).unwrap_or_else(|error| panic!("{error}"));
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn generate(&self, folder: &str, contract: &Contract) -> wiredrift::Result<()> {
        for (path, text) in emit::typescript::files(contract)? {
            self.write(&format!("{folder}/{path}"), &text);
        }
        Ok(())
    }

    pub fn write(&self, path: &str, text: &str) {
        wiredrift_tests::write_file(&self.path().join(path), text);
    }

    pub fn compile(&self, flags: &[&str]) {
        node::tsc(self.path(), flags).unwrap_or_else(|printed| panic!("{printed}"));
    }

    /// Runs the project's linter, which also refuses `any`.
    pub fn lint(&self) {
        let output = node::tool("oxlint")
            .args(["--deny-warnings", "--ignore-pattern", "*.js", "--ignore-pattern", "*.d.ts", "--config"])
            .arg(repository().join("typescript/oxlint.json"))
            .current_dir(self.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }

    /// Asks the compiled project, and holds that the guard and both modes of the parser agree.
    pub fn ask(&self, questions: &[Question]) -> Vec<Answer> {
        self.write("questions.json", &serde_json::to_string(questions).unwrap());
        let answers: Vec<Answer> = serde_json::from_str(&node::run(self.path(), ASK)).unwrap();
        assert_eq!(answers.len(), questions.len());
        for (question, answer) in questions.iter().zip(&answers) {
            // Only a parser refuses a valid integer that may be rounded.
            let is_valid =
                |thrown: &Option<String>| thrown.as_ref().is_none_or(|m| m.contains("within ±(2^53 - 1)"));
            assert_eq!(answer.fits, is_valid(&answer.exact), "{question:?}: {answer:?}");
            assert!(!answer.fits || is_valid(&answer.lenient), "{question:?}: {answer:?}");
        }
        answers
    }
}
