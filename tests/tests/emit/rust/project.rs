//! A cargo workspace around generated bindings.
//!
//! Its package `private` is a program of edition 2021 that keeps them to itself, and `public` a library of
//! edition 2024, since lints treat those differently. The program of `public` decodes for the tests.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;

use serde::Deserialize;
use serde_json::Value;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::emit;
use wiredrift_tests::succeed;
use wiredrift_tests::{outside_ci, repository, scratch_target};

pub struct Project {
    name: String,
    folder: PathBuf,
    built: Once,
}

/// A value that was decoded.
#[derive(Debug, Deserialize)]
pub struct Echo {
    /// How Rust shows it.
    pub debug: String,
    /// What it writes back.
    pub text: String,
}

impl Echo {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap()
    }
}

/// Cargo in a workspace of its own, with the versions that the repository locks.
pub fn cargo(folder: &Path, subcommand: &str) -> Command {
    if !folder.join("Cargo.lock").exists() {
        fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    }
    let mut command = outside_ci(env!("CARGO"));
    command.args([subcommand, "--quiet"]).current_dir(folder).env("CARGO_INCREMENTAL", "0");
    command
}

impl Project {
    /// `types` are the paths, such as `tasks::v2::Task`, that [`Self::ask`] is to know. The library holds
    /// only the modules that they name.
    pub fn new(name: &str, modules: &[(&str, &Contract)], types: &BTreeSet<String>) -> Self {
        let folder = repository().join("target/bindings").join(name);
        let project = Self { name: name.to_owned(), folder, built: Once::new() };
        let (mut private, mut public) = (String::new(), String::new());
        for (module, contract) in modules {
            for (path, text) in emit::rust::files(contract).unwrap() {
                project.write(&format!("generated/{module}/{path}"), &text);
            }
            let path = format!("#[path = \"../../generated/{module}/mod.rs\"]");
            private += &format!("{path}\nmod {module};\n");
            if types.iter().any(|path| path.split("::").next() == Some(module)) {
                public += &format!("{path}\npub mod {module};\n");
            }
        }
        let arms = types.iter().map(|path| format!("{path:?} => crate::echo::<bindings::{path}>(text),\n"));
        let arms: String = arms.collect();
        let echo = "pub fn echo(path: &str, text: &str) -> serde_json::Value";
        project.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"private\", \"public\"]\n");
        project.write("private/Cargo.toml", &project.manifest("private", 2021));
        project.write("private/src/main.rs", &(private + "fn main() {}\n"));
        project
            .write("public/Cargo.toml", &(project.manifest("public", 2024) + "[lib]\nname = \"bindings\"\n"));
        project.write("public/src/lib.rs", &public);
        project.write("public/src/main.rs", include_str!("fixtures/driver.rs"));
        project.write(
            "public/src/types.rs",
            &format!("{echo} {{ match path {{\n{arms}_ => panic!(\"{{path}}\") }} }}"),
        );
        project
    }

    fn manifest(&self, package: &str, edition: u16) -> String {
        let (name, rpc) = (&self.name, repository().join("rpc"));
        format!(
            "[package]\nname = \"{name}-{package}\"\nedition = \"{edition}\"\n\n[dependencies]\n\
             serde = \"1\"\nserde_json = {{ version = \"1\", features = [\"float_roundtrip\"] }}\n\
             wiredrift-rpc = {{ path = {rpc:?} }}\n"
        )
    }

    /// Leaves a file alone if it is right already, so that cargo does not build it again.
    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            wiredrift_tests::write_file(&path, text);
        }
    }

    pub fn cargo(&self, subcommand: &str) -> Command {
        cargo(&self.folder, subcommand)
    }

    /// Holds that rustc, clippy and rustfmt find nothing in either edition.
    pub fn lint(&self) {
        succeed(self.cargo("clippy").args(["--workspace", "--", "--deny=warnings"]));
        let configs = [repository().join("rustfmt.toml"), self.folder.join("rustfmt.toml")];
        self.write("rustfmt.toml", "");
        for module in fs::read_dir(self.folder.join("generated")).unwrap() {
            let root = module.unwrap().path().join("mod.rs");
            for (edition, config) in ["2024", "2021"].into_iter().zip(&configs) {
                let flags = ["--check", "--edition", edition, "--config-path"];
                succeed(Command::new("rustfmt").args(flags).args([config, &root]));
            }
        }
    }

    /// Holds that rustdoc has no warning for the library, and finds no test in it.
    pub fn lint_docs(&self) {
        let package = format!("--package={}-public", self.name);
        succeed(
            self.cargo("doc").args([&package, "--lib", "--no-deps"]).env("RUSTDOCFLAGS", "--deny=warnings"),
        );
        let tests = succeed(self.cargo("test").args([&package, "--doc", "--", "--list"]));
        assert!(!tests.contains(": test"), "{tests}");
    }

    /// Decodes each text as the type at its path.
    pub fn ask<P: AsRef<str>, T: AsRef<str>>(&self, questions: &[(P, T)]) -> Vec<Result<Echo, String>> {
        let lines = questions.iter().map(|(path, text)| format!("{}\t{}\n", path.as_ref(), text.as_ref()));
        let input = tempfile::NamedTempFile::new().unwrap();
        fs::write(&input, String::from_iter(lines)).unwrap();
        let name = format!("{}-public", self.name);
        self.built.call_once(|| _ = succeed(self.cargo("build").args(["--bin", &name])));
        let mut program = Command::new(scratch_target().join("debug").join(name));
        program.stdin(Stdio::from(input.reopen().unwrap()));
        let answers: Vec<_> =
            succeed(&mut program).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(answers.len(), questions.len());
        answers
    }
}
