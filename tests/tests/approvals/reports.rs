//! What the host tells its clients of approvals and output, so that they need keep no state of their own.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Talk, client_info, host};

fn summary(approvals: &Value) -> Value {
    let entries = approvals.as_array().unwrap().iter();
    entries.map(|entry| json!([entry["request"]["command"], entry["outcome"], entry["times"]])).collect()
}

#[tokio::test]
async fn each_outcome_is_announced_and_stays_in_the_item() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, _) = talk.run("touch a; touch b; touch c; touch c; touch c; touch d").await;
    for decision in ["accept", "decline", "acceptForSession"] {
        talk.question().await.decide(decision);
    }
    talk.question().await.decide("cancel");
    let approvals = talk.end_of_turn().await["items"][1]["approvals"].take();
    let expected = json!([
        ["touch a", "accepted", 1],
        ["touch b", "declined", 1],
        ["touch c", "acceptedForSession", 1],
        ["touch c", "coveredBySession", 2],
        ["touch d", "cancelled", 1],
    ]);
    assert_eq!(summary(&approvals), expected);

    let heard = talk.heard("item/commandExecution/approvalSettled").map(|params| params["approval"].clone());
    let mut heard: Vec<_> = heard.collect();
    assert_eq!(heard.remove(3)["request"], approvals[3]["request"]);
    assert_eq!(json!(heard), approvals);
    let resumed = talk.call("thread/resume", json!({"threadId": thread})).await;
    assert_eq!(resumed["thread"]["turns"][0]["items"][1]["approvals"], approvals);
}

#[tokio::test]
async fn a_session_approval_does_not_cover_another_environment_or_a_changed_file() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let tool = talk.folder.path().canonicalize().unwrap().join("tool");
    fs::write(&tool, "#!/bin/sh\necho old").unwrap();
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    let (thread, _) = talk.run("./tool").await;
    talk.answer_all("acceptForSession").await;

    talk.start_turn(&thread, "MODE=1 ./tool").await;
    talk.accept_script().await;
    let details = talk.question().await.decide("decline")["details"].take();
    assert_eq!(details["environment"], json!([{"name": "MODE", "value": "1"}]));
    assert_eq!(details["changed"], Value::Null);
    talk.end_of_turn().await;

    fs::write(&tool, "#!/bin/sh\necho new").unwrap();
    talk.start_turn(&thread, "./tool").await;
    assert_eq!(talk.question().await.params["details"]["changed"], json!([tool]));
}

#[tokio::test]
async fn exactly_the_files_that_changed_since_an_earlier_turn_are_named() {
    for decision in ["accept", "acceptForSession"] {
        let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
        let folder = talk.folder.path().canonicalize().unwrap();
        let [tool, interpreter] = ["tool", "interpreter"].map(|name| folder.join(name));
        let write = |file: &std::path::PathBuf, version: usize| {
            let first_line = if file == &tool { "#!./interpreter" } else { "#!/bin/sh" };
            fs::write(file, format!("{first_line}\n# {version}")).unwrap();
            fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
        };
        let thread = talk.start_thread().await;
        let both = vec![&tool, &interpreter];
        for (turn, files) in [both.clone(), vec![&interpreter], vec![&tool], both].into_iter().enumerate() {
            files.iter().for_each(|&file| write(file, turn));
            talk.start_turn(&thread, "./tool").await;
            let changed = talk.question().await.decide(decision)["details"]["changed"].take();
            assert_eq!(changed, json!((turn > 0).then_some(files)), "{decision}");
            talk.end_of_turn().await;
        }
    }
}

#[tokio::test]
async fn coalesced_output_and_the_item_have_whole_lines_and_count_the_rest() {
    let (mut talk, _host) = Talk::spawn(&mut host());
    let capabilities = json!({"coalesceOutput": true});
    talk.call("initialize", json!({"clientInfo": client_info(), "capabilities": capabilities})).await;
    talk.run("seq 400000").await;
    let item = talk.answer_all("accept").await["items"][1].take();

    let mut all: String = (1..=400_000).map(|number| format!("{number}\n")).collect();
    let after = |text: &str, lines: &Value| -> String {
        text.split_inclusive('\n').skip(lines.as_u64().unwrap_or(0) as usize).collect()
    };
    let (_note, kept) = item["aggregatedOutput"].as_str().unwrap().split_once('\n').unwrap();
    assert!(kept.len() > 1_000_000 && kept == after(&all, &item["omittedLines"]));

    for params in talk.heard("item/commandExecution/outputDelta") {
        let delta = params["delta"].as_str().unwrap();
        assert!(delta.len() <= 128 << 10);
        all = after(&all, &params["omittedLines"]).strip_prefix(delta).expect("the next lines").to_owned();
    }
    assert_eq!(all, "");
}
