//! Much output, and many commands.

use pretty_assertions::assert_eq;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use crate::host::{Host, User, each_user};
use crate::run::{approve, chunk, deny};

const MEMORY_LIMIT: u64 = 30_000_000;

/// The line's length is prime, so a chunk that is lost, repeated or moved shifts the pattern.
fn assert_output_is_whole(bytes: usize) {
    const LINE: &str = "abcdefghijklmnopqrstuvwxyz0123\n";
    let pattern = LINE.repeat(10_000);
    let mut host = Host::ordinary();
    host.start(&format!("yes {} | head -c {bytes}", LINE.trim()));
    let mut received = 0;
    loop {
        let frame = host.next();
        match frame["method"].as_str().unwrap() {
            "zsh/requestApproval" => host.answer(&frame, "approved"),
            "zsh/event/execStdout" => {
                let chunk = chunk(&frame);
                assert!(pattern.as_bytes()[received % LINE.len()..].starts_with(&chunk), "at {received}");
                received += chunk.len();
            }
            "zsh/event/execExited" => break,
            _ => {}
        }
    }
    assert_eq!(received, bytes);
    println!("peak memory: {} bytes", host.peak_memory());
    assert!(host.peak_memory() < MEMORY_LIMIT);
}

#[test]
fn more_output_than_the_sidecar_may_hold_arrives_whole() {
    assert_output_is_whole(40_000_000);
}

#[cfg(feature = "corpus")]
#[test]
fn a_gigabyte_of_output_arrives_whole() {
    assert_output_is_whole(1 << 30);
}

#[test]
fn a_hundred_commands_run_at_once() {
    each_user(|host| {
        let start = |number| {
            host.params(&format!("basename {number}"), json!({"execId": format!("{number}"), "stdin": true}))
        };
        for params in (0..100).map(start).collect::<Vec<_>>() {
            host.request("zsh/execStart", params);
        }
        // None is answered until all have asked.
        let questions: Vec<_> = (0..100).map(|_| host.question()).collect();
        questions.iter().rev().for_each(|question| host.answer(question, "approved"));
        for number in 0..100 {
            assert_eq!(host.finish(&number.to_string(), deny).stdout, format!("{number}\n"));
        }
        assert!(host.peak_memory() < MEMORY_LIMIT && host.processes() == 0);
    });
}

#[test]
fn a_hundred_programs_of_one_command_ask_at_once() {
    each_user(|host| {
        let run = host.run("for number in {1..100}; do basename $number & done; wait", approve);
        assert_eq!((run.asked.len(), run.stdout.lines().count(), run.stderr.as_str()), (100, 100, ""));
    });
}

#[test]
fn a_finished_command_leaves_no_file_open() {
    let mut host = Host::new(User::Current, &[]);
    let limit = Rlimit { current: Some(40), maximum: Some(40) };
    host.run("true", deny);
    prlimit(Pid::from_raw(host.pid() as i32), Resource::Nofile, limit).unwrap();
    for _ in 0..40 {
        assert_eq!(
            host.run_with("basename a", json!({"pty": {"cols": 9, "rows": 9}}), approve).stdout,
            "a\r\n"
        );
    }
}
