//! Running a script through a [`Host`], and collecting the result.

use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::host::Host;

/// The id of a command that has no other.
pub const ID: &str = "e";

#[derive(Debug, Default)]
pub struct Run {
    /// The params of each question.
    pub asked: Vec<Value>,
    pub stdout: String,
    pub stderr: String,
    /// The params of the exit.
    pub exit: Value,
}

pub fn approve(_: &Value) -> &'static str {
    "approved"
}

pub fn for_session(_: &Value) -> &'static str {
    "approved_for_session"
}

pub fn deny(_: &Value) -> &'static str {
    "denied"
}

/// Denies the program whose file is called `name`, and approves the others.
pub fn deny_only(name: &str) -> impl Fn(&Value) -> &'static str {
    move |question| if file_name(question) == name { "denied" } else { "approved" }
}

pub fn file_name(question: &Value) -> &str {
    question["program"].as_str().unwrap().rsplit('/').next().unwrap()
}

pub fn chunk(frame: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(frame["params"]["chunkBase64"].as_str().unwrap()).unwrap()
}

pub fn error_code(reply: &Value) -> i64 {
    reply["error"]["code"].as_i64().unwrap_or_else(|| panic!("not an error: {reply}"))
}

/// The real file of a program on `PATH`.
pub fn file_of(name: &str) -> String {
    which::which_in(name, Some("/usr/bin:/bin"), "/").unwrap().canonicalize().unwrap().display().to_string()
}

impl Run {
    /// The file names of the programs that were asked about.
    pub fn programs(&self) -> Vec<&str> {
        self.asked.iter().map(file_name).collect()
    }

    pub fn code(&self) -> i64 {
        self.exit["exitCode"].as_i64().unwrap()
    }
}

impl Host {
    /// The params that run `script`, with `changes` on top.
    pub fn params(&self, script: &str, changes: Value) -> Value {
        let env = json!({"PATH": "/usr/bin:/bin", "HOME": self.folder()});
        let mut params =
            json!({"execId": ID, "command": ["zsh", "-fc", script], "cwd": self.folder(), "env": env});
        params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        params
    }

    pub fn try_start(&mut self, script: &str, changes: Value) -> Value {
        self.call("zsh/execStart", self.params(script, changes))
    }

    pub fn start_with(&mut self, script: &str, changes: Value) {
        let reply = self.try_start(script, changes);
        assert_eq!(reply["result"], json!({}), "{reply}");
    }

    pub fn start(&mut self, script: &str) {
        self.start_with(script, json!({}));
    }

    /// Starts a script that first leaves jobs in its group, in another session and two sessions deep, all
    /// ignoring catchable signals. Returns once they run.
    pub fn start_with_strays(&mut self, rest: &str, changes: Value) {
        let strays = "sleep 777 & setsid -f sleep 777; setsid sh -c 'setsid sleep 777 & wait' &";
        self.start_with(&format!("trap '' INT TERM HUP; {strays} {rest}"), changes);
        let mut sleeping = 0;
        while sleeping < 3 {
            let question = self.take(|frame| frame["params"]["command"].to_string().contains("777"));
            self.answer(&question, "approved");
            sleeping += usize::from(file_name(&question["params"]) == "sleep");
        }
        assert!(self.processes() >= 6);
    }

    pub fn run_with(&mut self, script: &str, changes: Value, decide: impl Fn(&Value) -> &'static str) -> Run {
        self.start_with(script, changes);
        self.finish(ID, decide)
    }

    pub fn run(&mut self, script: &str, decide: impl Fn(&Value) -> &'static str) -> Run {
        self.run_with(script, json!({}), decide)
    }

    /// Follows the command `id` to its exit.
    pub fn finish(&mut self, id: &str, decide: impl Fn(&Value) -> &'static str) -> Run {
        self.follow(id, decide, |run| !run.exit.is_null())
    }

    /// Follows the command, approving all, until it has printed `text`.
    pub fn expect_output(&mut self, text: &str) {
        self.follow(ID, approve, |run| run.stdout.contains(text));
    }

    fn follow(
        &mut self,
        id: &str,
        decide: impl Fn(&Value) -> &'static str,
        done: impl Fn(&Run) -> bool,
    ) -> Run {
        let mut run = Run::default();
        while !done(&run) {
            assert!(run.exit.is_null(), "ended too soon: {run:?}");
            let frame = self.take(|frame| frame["params"]["execId"] == id);
            match frame["method"].as_str().unwrap() {
                "zsh/requestApproval" => {
                    self.answer(&frame, decide(&frame["params"]));
                    run.asked.push(frame["params"].clone());
                }
                "zsh/event/execStdout" => run.stdout += &String::from_utf8_lossy(&chunk(&frame)),
                "zsh/event/execStderr" => run.stderr += &String::from_utf8_lossy(&chunk(&frame)),
                "zsh/event/execExited" => run.exit = frame["params"].clone(),
                method => assert_eq!(method, "zsh/event/execStarted"),
            }
        }
        run
    }

    /// Sends input to the command, and gives the request's id.
    pub fn send_input(&mut self, text: &str, close: bool) -> u64 {
        self.request(
            "zsh/execStdin",
            json!({"execId": ID, "chunkBase64": BASE64_STANDARD.encode(text), "close": close}),
        )
    }

    /// Builds `launch.c`, statically, as `./launch`.
    pub fn build_launcher(&self) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sidecar/launch.c");
        let mut compiler = Command::new("cc");
        compiler.args(["-static", "-no-pie", "-pthread", "-o"]).arg(self.path("launch")).arg(source);
        assert!(compiler.status().unwrap().success());
    }
}
