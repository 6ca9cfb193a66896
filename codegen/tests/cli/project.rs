//! A project in a temporary folder, and a small protocol to change.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const CONFIG: &str = "[protocols.shop]\nsource = \"shop.json\"\nschema = \"schema\"\n";

/// A bundle with two requests of the client and one notification of the server.
pub fn shop() -> Value {
    let frame = |method: &str, params: &str, required: &[&str]| {
        let params = json!({"$ref": format!("#/definitions/v2/{params}")});
        let mut members = json!({"method": {"enum": [method]}, "params": params});
        if required.contains(&"id") {
            members["id"] = json!({"type": "integer"});
        }
        json!({"type": "object", "required": required, "properties": members})
    };
    let request = |method, params| frame(method, params, &["id", "method", "params"]);
    let object =
        |name: &str| json!({"type": "object", "required": [name], "properties": {name: {"type": "string"}}});
    json!({"title": "Shop", "definitions": {
        "ClientRequest": {"oneOf": [request("order/place", "OrderPlaceParams"), request("order/cancel", "OrderCancelParams")]},
        "ServerNotification": {"oneOf": [frame("order/shipped", "Shipment", &["method", "params"])]},
        "v2": {
            "OrderPlaceParams": object("item"),
            "OrderPlaceResponse": object("orderId"),
            "OrderCancelParams": object("orderId"),
            "OrderCancelResponse": {"type": "object"},
            "Shipment": object("orderId"),
        },
    }})
}

/// `bundle`, with one more required member in a type.
pub fn requiring(mut bundle: Value, type_name: &str, member: &str) -> Value {
    let definition = &mut bundle["definitions"]["v2"][type_name];
    definition["properties"][member] = json!({"type": "string"});
    definition["required"].as_array_mut().unwrap().push(member.into());
    bundle
}

/// The shop after a change that breaks old servers.
pub fn broken_shop() -> Value {
    requiring(shop(), "Shipment", "carrier")
}

/// The shop without `order/cancel`.
pub fn smaller_shop() -> Value {
    let mut bundle = shop();
    bundle["definitions"]["ClientRequest"]["oneOf"].as_array_mut().unwrap().pop();
    bundle
}

pub struct Project(TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("my café ").tempdir().unwrap())
    }

    /// The shop and its config.
    pub fn new() -> Self {
        let project = Self::empty();
        project.write("shop.json", shop()).write("wiredrift.toml", CONFIG);
        project
    }

    /// The shop, committed on `main`, with the branch `change` checked out.
    pub fn in_git() -> Self {
        let project = Self::new();
        project.git("init -b main").commit().git("switch -c change");
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: impl ToString) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text.to_string()).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file's text and every folder, by path.
    pub fn tree(&self) -> BTreeMap<String, String> {
        let entries =
            walkdir::WalkDir::new(self.0.path()).into_iter().map(|entry| entry.unwrap().into_path());
        let name = |path: &PathBuf| path.strip_prefix(self.0.path()).unwrap().display().to_string();
        entries.map(|path| (name(&path), fs::read_to_string(&path).unwrap_or_default())).collect()
    }

    pub fn command(&self, program: &str, folder: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.path(folder));
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CEILING_DIRECTORIES", std::env::temp_dir());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.env_remove("GITHUB_BASE_REF").env_remove("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
        command
    }

    pub fn git(&self, arguments: &str) -> &Self {
        let arguments = format!(
            "-c user.name=test -c user.email=test@example.invalid -c protocol.file.allow=always {arguments}"
        );
        Run::of(&mut self.command("git", "", &arguments)).exits(0);
        self
    }

    pub fn commit(&self) -> &Self {
        self.git("add --all").git("commit --allow-empty -m change")
    }

    pub fn wiredrift(&self, folder: &str, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_wiredrift"), folder, arguments)
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_in("", arguments)
    }

    pub fn run_in(&self, folder: &str, arguments: &str) -> Run {
        Run::of(&mut self.wiredrift(folder, arguments))
    }

    /// The level and rule of each finding.
    #[track_caller]
    pub fn verdicts(&self, arguments: &str, code: i32) -> Vec<String> {
        let findings = self.run(&format!("{arguments} --format json")).exits(code).findings();
        findings
            .iter()
            .map(|f| format!("{} {}", f["level"].as_str().unwrap(), f["rule"].as_str().unwrap()))
            .collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the command could not run, and that its error has each of `words`.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) {
        let stderr = self.exits(2).stderr;
        assert!(words.iter().all(|words| stderr.contains(words)), "{words:?} are not all in:\n{stderr}");
    }

    pub fn last_line(&self) -> &str {
        self.stdout.lines().last().unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }
}
