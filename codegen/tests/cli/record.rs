//! `record` between the test and shell scripts that stand for servers.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use pretty_assertions::assert_eq;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::project::{Project, Run};

/// Fails the test, rather than hanging it, if `work` never ends.
fn soon<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(Duration::from_secs(60)).unwrap()
}

struct Session(Child);

impl Session {
    fn start(project: &Project, script: &str) -> Self {
        let mut command = project.wiredrift("", "record --force log -- sh -c");
        Self(command.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
        self
    }

    /// Waits for exactly these bytes or, given none, for the end of the output.
    fn expect(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let (mut output, count) = (self.0.stdout.take().unwrap(), bytes.as_ref().len().max(1));
        let (output, received) = soon(move || {
            let mut received = Vec::new();
            (&mut output).take(count as u64).read_to_end(&mut received).unwrap();
            (output, received)
        });
        assert_eq!(received, bytes.as_ref());
        self.0.stdout = Some(output);
        self
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// Waits for the recorder, with its input left as it is.
    fn status(mut self) -> ExitStatus {
        let _input = self.0.stdin.take();
        soon(move || self.0.wait().unwrap())
    }
}

fn lines(project: &Project) -> Vec<Value> {
    project.read("log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn frames_are_kept_byte_for_byte_and_in_order_through_a_kill() {
    let project = Project::empty();
    let mut session = Session::start(&project, "cat");
    let frame = r#" {"z": 1.50e0, "a":"\u00e9é", "z" :123456789012345678901234567890}"#;
    session.send(&frame[..9]).expect(&frame[..9]);
    let rest = format!("{}\r\n\n", &frame[9..]);
    session.send(&rest).expect(&rest).signal(Signal::KILL);
    assert_eq!(session.status().signal(), Some(9));
    let line = |from| format!("{{\"from\":\"{from}\",\"message\":{frame}}}\n");
    assert_eq!(project.read("log"), line("client") + &line("server"));
}

#[test]
fn a_request_with_no_line_end_still_comes_before_its_reply() {
    let project = Project::empty();
    let mut session = Session::start(&project, "head -c 8 >/dev/null; echo '[2]'; read end; printf '[3]'");
    session.send(r#"{"id":1}"#).expect("[2]\n").send("\n").expect("[3]");
    assert!(session.status().success());
    let messages: Vec<_> = lines(&project).iter().map(|line| line["message"].to_string()).collect();
    assert_eq!(messages, [r#"{"id":1}"#, "[2]", "[3]"]);
}

#[test]
fn what_is_not_json_passes_and_validate_reports_it() {
    let project = Project::new();
    let mut session = Session::start(&project, "cat");
    for noise in [&b"1,\"from\":\"server\"\n"[..], b"\"\xff\0\"\n", b"{\"cut\": "] {
        session.send(noise).expect(noise);
    }
    session.0.stdin = None;
    assert!(session.status().success());
    let senders: Vec<_> = lines(&project).iter().map(|line| line["from"].clone()).collect();
    assert_eq!(senders, ["client", "server"].repeat(3));
    assert_eq!(project.verdicts("validate shop.json log", 1), ["error unreadable-line"; 6]);
}

#[test]
fn a_byte_order_mark_before_a_frame_is_dropped() {
    let project = Project::empty();
    let mut session = Session::start(&project, "cat >/dev/null");
    session.send("\u{feff}{\"id\":1}\r\n").0.stdin = None;
    assert!(session.status().success());
    assert_eq!(project.read("log"), "{\"from\":\"client\",\"message\":{\"id\":1}}\n");
}

#[test]
fn output_that_ends_after_its_headers_is_recorded_as_unreadable() {
    let project = Project::new();
    let mut session = Session::start(&project, "cat >/dev/null");
    session.send("Content-Length: 7\r\n\r\n").0.stdin = None;
    assert!(session.status().success());
    assert_eq!(lines(&project)[0]["message"], "Content-Length: 7");
    assert_eq!(project.verdicts("validate shop.json log", 1), ["error unreadable-line"]);
}

#[test]
fn a_line_past_the_limit_passes_and_is_named() {
    let project = Project::new();
    let mut command =
        project.wiredrift("", "record log -- sh -c 'head -c 135000000 /dev/zero; echo; echo {}'");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(std::io::copy(child.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap(), 135_000_004);
    assert!(child.wait().unwrap().success());
    let report = project.run("validate shop.json log").exits(1).stdout;
    assert!(report.contains("larger than 128 MiB") && report.contains("log:2"), "{report}");
}

#[test]
fn much_traffic_both_ways_loses_nothing() {
    let project = Project::empty();
    let sent: String = (0..30_000).map(|n| format!("{{\"id\":{n}}}\n")).collect();
    let input = fs::File::open(project.write("input", &sent).path("input")).unwrap();
    assert!(Run::of(project.wiredrift("", "record log -- cat").stdin(input)).exits(0).stdout == sent);
    let mut counts = [0, 0];
    for line in lines(&project) {
        let side = usize::from(line["from"] == "server");
        assert_eq!(line["message"]["id"], counts[side]);
        counts[side] += 1;
        assert!(counts[1] <= counts[0]);
    }
    assert_eq!(counts, [30_000; 2]);
}

#[test]
fn the_server_keeps_its_errors_and_its_status() {
    let project = Project::empty();
    let run = project.run("record log --format json -- sh -c 'echo oops >&2; echo 1; exit 7'").exits(7);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("1\n", "oops\n"));
    for (name, number) in [("TERM", 15), ("KILL", 9), ("PIPE", 13), ("SEGV", 11)] {
        let script = format!("ulimit -c 0; kill -{name} $$");
        assert_eq!(Session::start(&project, &script).status().signal(), Some(number), "{name}");
    }
}

#[test]
fn a_signal_reaches_the_server_and_its_last_words_the_client() {
    let project = Project::empty();
    let script = "trap 'echo 2; exit 5' TERM USR1; echo 1; while :; do sleep 0.05; done";
    for signal in [Signal::TERM, Signal::USR1] {
        let mut session = Session::start(&project, script);
        session.expect("1\n").signal(signal);
        session.expect("2\n");
        assert_eq!(session.status().code(), Some(5));
        assert_eq!(lines(&project).len(), 2);
    }
}

#[test]
fn it_ends_with_the_server_though_both_pipes_stay_open() {
    let project = Project::empty();
    // What the server leaves behind holds its output open until the test opens the gate.
    let mut session = Session::start(&project, "mkfifo gate; cat gate & echo 1; exit 3");
    session.expect("1\n").expect("");
    assert_eq!(session.status().code(), Some(3));
    fs::write(project.path("gate"), "").unwrap();
}

#[test]
fn a_closed_pipe_closes_the_next() {
    let project = Project::empty();
    let mut session = Session::start(&project, "exec >&-; read line; exit 4");
    session.expect("").send("\n");
    assert_eq!(session.status().code(), Some(4));

    let mut session = Session::start(&project, "exec yes 1");
    session.expect("1\n").0.stdout = None;
    assert_eq!(session.status().signal(), Some(13));

    let mut session = Session::start(&project, "exec <&-; exec sleep 100");
    let mut input = session.0.stdin.take().unwrap();
    soon(move || while input.write_all(b"\n").is_ok() {});
    session.signal(Signal::TERM);
    assert_eq!(session.status().signal(), Some(15));
}

#[test]
fn the_recording_is_private_and_replaces_nothing_unasked() {
    let project = Project::empty();
    let mode = |path| fs::metadata(project.path(path)).unwrap().permissions().mode() & 0o777;
    project.write("old", "kept").run("record old -- touch ran").refuses(&["exists", "--force"]);
    project.run("record --force old -- ./no-such-server").refuses(&["cannot start", "no-such-server"]);
    project.run("record new -- ./no-such-server").exits(2);
    project.run("record gone/new -- touch ran").refuses(&["gone/new"]);
    assert_eq!(project.tree().into_values().collect::<Vec<_>>(), ["", "kept"]);

    symlink("old", project.path("link")).unwrap();
    symlink("target", project.path("dangling")).unwrap();
    for arguments in ["link", "--force link", "dangling", "--force dangling"] {
        project.run(&format!("record {arguments} -- echo 1")).refuses(&["a link"]);
    }
    assert!(!project.path("target").exists());

    fs::hard_link(project.path("old"), project.path("twin")).unwrap();
    project.run("record --force twin -- echo 1").exits(0);
    project.run("record new -- echo 1").exits(0);
    assert_eq!((project.read("old").as_str(), mode("twin"), mode("new")), ("kept", 0o600, 0o600));
}

#[test]
fn a_recording_that_cannot_grow_fails_but_lets_the_traffic_through() {
    let project = Project::empty();
    let mut shell = project.command("sh", "", r#"-c 'ulimit -f 1; exec "$0" record log -- seq 1000'"#);
    let run = Run::of(shell.arg(env!("CARGO_BIN_EXE_wiredrift")));
    assert_eq!(run.stdout.lines().count(), 1000);
    run.refuses(&["cannot write the recording", "cut short"]);
}

#[test]
fn frames_after_headers_are_recorded_with_no_option() {
    let (plain, pretty) = (r#"{"a":"é😀"}"#, "{\r\n\"b\": [\n1]\n}");
    let input = format!(
        "Content-Length: {}\r\n\r\n{plain}a banner\nX: y\r\ncontent-length:{}\r\n\r\n{pretty}\r\n\
         Content-Length: 0\r\n\r\nContent-Length: 2\r\n\r\nno{plain}\nContent-Length: 9\r\n\r\n[",
        plain.len(),
        pretty.len()
    );
    for size in [1, 5, input.len()] {
        let project = Project::empty();
        let mut session = Session::start(&project, &format!("dd bs=1 count={} 2>/dev/null", input.len()));
        input.as_bytes().chunks(size).for_each(|chunk| _ = session.send(chunk).expect(chunk));
        assert!(session.status().success());
        for side in ["client", "server"] {
            let sent = lines(&project).into_iter().filter(|line| line["from"] == side);
            let expected = serde_json::json!([{"a": "é😀"}, "a banner", {"b": [1]}, "no", {"a": "é😀"}, "["]);
            assert_eq!(Value::from_iter(sent.map(|line| line["message"].clone())), expected);
        }
    }
}
