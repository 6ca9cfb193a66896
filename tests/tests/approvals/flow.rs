//! Turns on the reference host.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift_approvals::{Client, Policy};
use wiredrift_protocol::v2;
use wiredrift_rpc::peer::Limits;
use wiredrift_rpc::{ErrorObject, transport};

use crate::support::{Talk, client_info, host, soon};

#[tokio::test]
async fn two_programs_get_one_item_id_and_two_approval_ids() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, turn) = talk.run("touch a && touch 'b c'").await;
    let first = talk.question().await;
    assert!(!talk.has_file("a"));
    let first = first.decide("accept");
    let second = talk.question().await.decide("accept");
    assert_eq!(talk.end_of_turn().await["status"], "completed");

    let [item] = talk.completed_commands()[..] else { panic!("the item should complete once") };
    assert_eq!((&item["status"], &item["exitCode"]), (&json!("completed"), &json!(0)));
    assert_ne!(first["approvalId"], second["approvalId"]);
    for (asked, command) in [(first, "touch a"), (second, "touch 'b c'")] {
        assert_eq!([&asked["threadId"], &asked["turnId"], &asked["itemId"]], [&thread, &turn, &item["id"]]);
        assert_ne!(asked["approvalId"], asked["itemId"]);
        assert_eq!((&asked["command"], &asked["cwd"]), (&json!(command), &json!(talk.folder.path())));
        assert!(asked["program"].as_str().unwrap().ends_with("/touch"));
    }
    assert!(talk.has_file("a") && talk.has_file("b c"));

    let statuses = talk.heard("thread/status/changed").map(|params| params["status"].clone());
    let [busy, waiting] = [json!([]), json!(["waitingOnApproval"])]
        .map(|flags| json!({"type": "active", "activeFlags": flags}));
    assert_eq!(Value::from_iter(statuses), json!([busy, waiting, busy, waiting, busy, {"type": "idle"}]));
}

#[tokio::test]
async fn declining_the_second_program_stops_it_and_the_item_completes_once() {
    for (is_v1, yes, no) in [(false, "accept", "decline"), (true, "approved", "denied")] {
        let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
        match is_v1 {
            true => _ = talk.run_v1("touch a && touch b").await,
            false => _ = talk.run("touch a && touch b").await,
        }
        talk.question().await.decide(yes);
        talk.question().await.decide(no);
        assert_eq!(talk.end_of_turn().await["status"], "completed");

        assert!(talk.has_file("a") && !talk.has_file("b"));
        let [item] = talk.completed_commands()[..] else { panic!("the item should complete once") };
        assert_eq!((&item["status"], &item["exitCode"]), (&json!("failed"), &json!(126)));
    }
}

#[tokio::test]
async fn a_v1_client_gets_the_approval_ids_in_call_id_and_in_its_history() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let conversation = talk.run_v1("touch a && touch b").await;
    let mut call_ids = Vec::new();
    for file in ["a", "b"] {
        let question = talk.question().await;
        assert_eq!(question.request.method(), "execCommandApproval");
        assert_eq!(question.params["command"], json!(["touch", file]));
        call_ids.push(question.decide("approved")["callId"].take());
    }
    talk.end_of_turn().await;
    assert_ne!(call_ids[0], call_ids[1]);
    assert!(talk.has_file("a") && talk.has_file("b"));

    for (method, is_copy) in [("resumeConversation", false), ("forkConversation", true)] {
        let result = talk.call(method, json!({"conversationId": conversation})).await;
        assert_eq!(result["conversationId"] != conversation, is_copy);
        assert_eq!(talk.hear("sessionConfigured").await["initialMessages"], result["initialMessages"]);
        let [configured, begin, first, second, end] = &result["initialMessages"].as_array().unwrap()[..]
        else {
            panic!("{result}")
        };
        assert_eq!(configured["session_id"], result["conversationId"]);
        assert_eq!([&first["approval_id"], &second["approval_id"]], [&call_ids[0], &call_ids[1]]);
        assert_eq!([&first["call_id"], &second["call_id"], &end["call_id"]], [&begin["call_id"]; 3]);
    }
}

#[tokio::test]
async fn an_error_reply_and_an_unknown_decision_deny() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    talk.run("touch a; touch b; touch c").await;
    talk.question().await.request.fail(ErrorObject::internal("no"));
    talk.question().await.decide("sure");
    talk.question().await.decide("accept");
    talk.end_of_turn().await;
    assert_eq!(["a", "b", "c"].map(|name| talk.has_file(name)), [false, false, true]);
}

#[tokio::test]
async fn open_approvals_may_be_answered_in_any_order() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    talk.run("touch a & touch b & wait").await;
    talk.accept_script().await;
    let (first, second) = (talk.question().await, talk.question().await);
    let accepted = second.decide("accept");
    first.decide("decline");
    talk.end_of_turn().await;
    assert_eq!(talk.has_file("a"), accepted["command"] == "touch a");
    assert_eq!(talk.has_file("b"), accepted["command"] == "touch b");
}

#[tokio::test]
async fn accepting_for_the_session_holds_in_that_thread_alone() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, _) = talk.run("touch a").await;
    talk.question().await.decide("acceptForSession");
    talk.end_of_turn().await;
    talk.start_turn(&thread, "touch a").await;
    assert_eq!(talk.end_of_turn().await["items"][1]["exitCode"], 0);
    talk.run("touch a").await;
    assert_eq!(talk.question().await.params["command"], "touch a");
}

#[tokio::test]
async fn cancelling_or_interrupting_denies_and_ends_the_whole_script() {
    for is_cancel in [true, false] {
        let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
        let (thread, turn) = talk.run("touch a; echo > b").await;
        talk.accept_script().await;
        let question = talk.question().await;
        let id = json!(question.request.id());
        match is_cancel {
            true => _ = question.decide("cancel"),
            false => _ = talk.call("turn/interrupt", json!({"threadId": thread, "turnId": turn})).await,
        }
        assert_eq!(talk.hear("serverRequest/resolved").await["requestId"], id);
        assert_eq!(talk.end_of_turn().await["status"], "interrupted");
        assert!(!talk.has_file("a") && !talk.has_file("b"));
        assert_eq!(talk.completed_commands().len(), 1);

        talk.start_turn(&thread, "echo again").await;
        talk.accept_script().await;
        assert_eq!(talk.end_of_turn().await["items"][1]["aggregatedOutput"], "again\n");
    }
}

#[tokio::test]
async fn an_interrupt_stops_a_flood_of_output() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, turn) = talk.run("yes").await;
    talk.question().await.decide("accept");
    talk.hear("item/commandExecution/outputDelta").await;
    talk.call("turn/interrupt", json!({"threadId": thread, "turnId": turn})).await;
    assert_eq!(talk.end_of_turn().await["status"], "interrupted");
}

#[tokio::test]
async fn output_streams_and_a_split_character_arrives_whole() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    talk.run(r"printf 'a\xe2\x82'; sleep 0; printf '\xacb\xff'").await;
    talk.accept_script().await;
    let pause = talk.question().await;
    if talk.output().is_empty() {
        talk.hear("item/commandExecution/outputDelta").await;
    }
    assert_eq!(talk.output(), "a");
    pause.decide("accept");
    assert_eq!(talk.end_of_turn().await["items"][1]["aggregatedOutput"], "a€b\u{fffd}");
    assert_eq!(talk.output(), "a€b\u{fffd}");
}

#[tokio::test]
async fn long_output_is_whole_in_the_deltas() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    talk.run("yes '€' | head -n 600000").await;
    talk.question().await.decide("accept");
    talk.question().await.decide("accept");
    let turn = talk.end_of_turn().await;
    assert!(talk.output() == "€\n".repeat(600_000));
    assert!(turn["items"][1]["aggregatedOutput"].as_str().unwrap().starts_with("[1351424 earlier bytes"));
}

#[tokio::test]
async fn resuming_sends_an_open_approval_again_with_its_id() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, turn) = talk.run("touch a").await;
    let first = talk.question().await;
    let resumed = talk.call("thread/resume", json!({"threadId": thread})).await;
    assert_eq!(resumed["thread"]["turns"][0]["id"], turn);
    let again = talk.question().await;
    assert_eq!((again.request.id(), &again.params), (first.request.id(), &first.params));
    again.decide("accept");
    assert_eq!(talk.end_of_turn().await["items"][1]["exitCode"], 0);
}

#[tokio::test]
async fn a_client_can_opt_out_of_notifications() {
    let (mut talk, _host) = Talk::spawn(&mut host());
    let capabilities = json!({"optOutNotificationMethods": ["item/commandExecution/outputDelta"]});
    talk.call("initialize", json!({"clientInfo": client_info(), "capabilities": capabilities})).await;
    talk.run("echo quiet").await;
    talk.accept_script().await;
    assert_eq!(talk.end_of_turn().await["items"][1]["aggregatedOutput"], "quiet\n");
    assert_eq!(talk.output(), "");
}

#[tokio::test]
async fn the_client_runs_a_turn_with_each_policy() {
    for (policy, runs) in [(Policy::DenyAll, false), (Policy::ReadOnly, false), (Policy::AllowAll, true)] {
        let folder = tempfile::tempdir().unwrap();
        let (peer, incoming, _host) =
            transport::child(host().current_dir(&folder), Limits::default()).unwrap();
        let client = Client::connect_with((peer, incoming), client_info(), policy).await.unwrap();
        let thread = client.start_thread(&v2::ThreadStartParams::default()).await.unwrap();
        let turn = soon(client.run_turn(&thread.id, "touch a")).await.unwrap();
        assert_eq!((turn.status, turn.items.len()), (v2::TurnStatus::Completed, 2));
        assert_eq!(folder.path().join("a").exists(), runs);
    }
}
