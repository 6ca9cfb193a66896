//! A host that starts a sidecar in a folder of its own, and trades frames with it.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const SIDECAR: &str = env!("CARGO_BIN_EXE_zsh-sidecar");

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);
const NOBODY: u32 = 65534;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum User {
    Current,
    Nobody,
}

pub struct Host {
    pub input: Option<ChildStdin>,
    pub output: Option<BufReader<ChildStdout>>,
    pub is_root: bool,
    sidecar: Child,
    folder: TempDir,
    /// Frames that came while another was awaited.
    buffered: VecDeque<Value>,
    running: HashSet<String>,
    last_id: u64,
}

/// Runs `test` as the current user and, if that is root, as an ordinary one too.
pub fn each_user(test: impl Fn(&mut Host)) {
    each_user_with(&[], test);
}

pub fn each_user_with(options: &[&str], test: impl Fn(&mut Host)) {
    for user in [User::Current].into_iter().chain(geteuid().is_root().then_some(User::Nobody)) {
        println!("as {user:?}");
        test(&mut Host::new(user, options));
    }
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Writes a program. Another process does it, or a test that forks now would keep the file busy.
pub fn install(path: &Path, text: &str) {
    let script = r#"mkdir -p "${1%/*}" && printf %s "$2" > "$1" && chmod 755 "$1""#;
    assert!(Command::new("sh").args(["-c", script, "sh"]).arg(path).arg(text).status().unwrap().success());
}

impl Host {
    /// A host whose sidecar is not root.
    pub fn ordinary() -> Self {
        Self::new(if geteuid().is_root() { User::Nobody } else { User::Current }, &[])
    }

    pub fn new(user: User, options: &[&str]) -> Self {
        // By its descriptor, since another user may have no way into the build folder.
        let program = File::open(SIDECAR).unwrap();
        let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
        Self::spawn(user, command.args(options))
    }

    /// A host whose sidecar starts after the shell command `setup`.
    pub fn after(setup: &str) -> Self {
        Self::spawn(
            User::Current,
            Command::new("bash").args(["-c", &format!("{setup}; exec \"$0\""), SIDECAR]),
        )
    }

    fn spawn(user: User, command: &mut Command) -> Self {
        let folder = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
        command.env("TMPDIR", folder.path()).env("SIDECAR_SECRET", "1").current_dir("/");
        if user == User::Nobody {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let mut sidecar =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self {
            input: sidecar.stdin.take(),
            output: sidecar.stdout.take().map(|output| BufReader::with_capacity(1 << 16, output)),
            is_root: user == User::Current && geteuid().is_root(),
            sidecar,
            folder,
            buffered: VecDeque::new(),
            running: HashSet::new(),
            last_id: 0,
        }
    }

    /// Where commands run. It is also their home, and the sidecar's temporary folder.
    pub fn folder(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn pid(&self) -> u32 {
        self.sidecar.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.sidecar), signal).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, frame: Value) {
        self.send_bytes(format!("{frame}\n").as_bytes());
    }

    /// Sends a request, and gives its id.
    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn reply_to(&mut self, id: u64) -> Value {
        self.take(|frame| frame["id"] == id && frame["method"].is_null())
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.reply_to(id)
    }

    pub fn answer(&mut self, question: &Value, decision: &str) {
        self.send(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"decision": decision}}));
    }

    pub fn question(&mut self) -> Value {
        self.take(|frame| frame["method"] == "zsh/requestApproval")
    }

    pub fn next(&mut self) -> Value {
        self.take(|_| true)
    }

    /// The first frame that is `wanted`. Others are kept for later.
    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.buffered.iter().position(&wanted) {
            return self.buffered.remove(position).unwrap();
        }
        loop {
            match self.read() {
                Some(frame) if wanted(&frame) => return frame,
                Some(frame) => self.buffered.push_back(frame),
                None => panic!("the sidecar ended: {:?}", self.exit()),
            }
        }
    }

    /// The next frame off the wire, or none at its end.
    pub fn read(&mut self) -> Option<Value> {
        let output = self.output.as_mut().unwrap();
        if output.buffer().is_empty() {
            let ready =
                poll(&mut [PollFd::new(output.get_ref(), PollFlags::IN)], Some(&TIMEOUT.try_into().unwrap()));
            assert_ne!(ready, Ok(0), "the sidecar is silent; so far: {:?}", self.buffered);
        }
        let frame: Value = serde_json::from_str(&output.lines().next()?.unwrap()).unwrap();
        self.check_order(&frame);
        Some(frame)
    }

    /// Asserts, in every test, that a command's events come between one start and one exit.
    fn check_order(&mut self, frame: &Value) {
        assert_eq!(frame["jsonrpc"], "2.0");
        let Some(id) = frame["params"]["execId"].as_str() else { return };
        let in_order = match frame["method"].as_str().unwrap() {
            "zsh/event/execStarted" => self.running.insert(id.to_owned()),
            "zsh/event/execExited" => self.running.remove(id),
            _ => self.running.contains(id),
        };
        assert!(in_order, "out of order: {frame}");
    }

    /// Waits for the sidecar to exit, and gives its status and what it said.
    pub fn exit(&mut self) -> (Option<i32>, String) {
        wait_until("the sidecar exits", || self.sidecar.try_wait().unwrap().is_some());
        let mut message = String::new();
        self.sidecar.stderr.as_mut().unwrap().read_to_string(&mut message).unwrap();
        (self.sidecar.wait().unwrap().code(), message)
    }

    /// How many processes are in this host's folder: those of its commands, and their keepers.
    pub fn processes(&self) -> usize {
        let folder = self.folder();
        let all = procfs::process::all_processes().unwrap().flatten();
        all.filter(|process| process.cwd().is_ok_and(|cwd| cwd.starts_with(&folder))).count()
    }

    /// The most memory that the sidecar has ever had, in bytes; 0 once it has exited.
    pub fn peak_memory(&self) -> u64 {
        procfs::process::Process::new(self.pid() as i32).unwrap().status().unwrap().vmhwm.unwrap_or(0) * 1024
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.sidecar.kill();
        let _ = self.sidecar.wait();
    }
}
