//! The server's end of `mirror.js`, which runs a committed client in Node.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use wiredrift_tests::{node, repository};

pub struct Mirror {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    /// The id of the `mirror` request that waits for the next step.
    waiting: Value,
    _folder: TempDir,
}

impl Mirror {
    pub fn start(protocol: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("mirror.mjs");
        let bundled = node::tool("esbuild")
            .args(["--bundle", "--format=esm", "--target=es2022"])
            .stdin(
                std::fs::File::open(repository().join("tests/tests/emit/typescript_client/mirror.js"))
                    .unwrap(),
            )
            .stdout(std::fs::File::create(&script).unwrap())
            .current_dir(repository().join("typescript/src").join(protocol))
            .status();
        assert!(bundled.unwrap().success());

        let mut node = Command::new("node");
        let mut child = node.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut mirror = Self { child, output, waiting: Value::Null, _folder: folder };
        mirror.handed_back();
        mirror
    }

    pub fn write(&mut self, frame: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{frame}").unwrap();
    }

    pub fn read(&mut self) -> Value {
        serde_json::from_str(&self.output.next().expect("the client is running").unwrap()).unwrap()
    }

    /// Tells the client its next step.
    pub fn order(&mut self, step: Value) {
        let id = self.waiting.take();
        self.write(&json!({"id": id, "result": step}));
    }

    /// The payload that the client's last step gave it.
    pub fn handed_back(&mut self) -> Value {
        let mut request = self.read();
        assert_eq!(request["method"], "mirror", "{request}");
        self.waiting = request["id"].take();
        request["params"]["payload"].take()
    }

    pub fn finish(mut self) {
        self.order(Value::Null);
        assert!(self.child.wait().unwrap().success());
    }
}
