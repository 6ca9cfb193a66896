//! Much output, and many commands.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::{Host, each_user};
use crate::run::{ID, approve, chunk, deny, error_code};

const MEMORY_LIMIT: u64 = 30_000_000;

/// Leaves the sidecar some 40 files. The limit itself stays high, because it also bounds how many files all
/// of a user's processes have in transit.
const FEW_FILES: &str = "ulimit -n 512; for _ in {1..470}; do exec {file}< /dev/null; done";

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
fn more_output_than_the_sidecar_may_buffer_arrives_whole() {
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
fn a_low_limit_on_open_files_binds_commands_but_not_the_sidecar() {
    let mut host = Host::after("ulimit -Sn 40");
    host.start("repeat 50 { /bin/true & }; wait; ulimit -Sn");
    let questions: Vec<_> = (0..50).map(|_| host.question()).collect();
    questions.iter().for_each(|question| host.answer(question, "approved"));
    assert_eq!(host.finish(ID, deny).stdout, "40\n");
}

#[test]
fn a_finished_command_leaves_no_file_open() {
    let mut host = Host::after(FEW_FILES);
    for _ in 0..40 {
        let run = host.run_with("basename a", json!({"pty": {"cols": 9, "rows": 9}}), approve);
        assert_eq!(run.stdout, "a\r\n");
    }
}

#[test]
fn with_no_file_to_spare_a_start_fails_and_the_session_goes_on() {
    let mut host = Host::after(FEW_FILES);
    let start = |number| host.try_start("read", json!({"execId": format!("{number}"), "stdin": true}));
    let refusal = (0..40).map(start).find(|reply| reply["error"].is_object()).unwrap();
    assert_eq!(error_code(&refusal), -32000);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("Too many open files"), "{refusal}");
    assert_eq!(host.call("zsh/shutdown", json!({}))["result"], json!({}));
    assert_eq!((host.exit().0, host.processes()), (Some(0), 0));
}
