use pretty_assertions::assert_eq;
use serde_json::{Value, from_value, json};
use uuid::Uuid;
use wiredrift_approvals::{ApiVersion, ApprovalRequest, Router};
use wiredrift_protocol::{Op, ReviewDecision, v2};
use wiredrift_rpc::peer::{Event, Limits};
use wiredrift_rpc::{ErrorObject, transport};

fn router(approval_ids: &[&str]) -> Router {
    let mut router = Router::new(Uuid::nil());
    for id in approval_ids {
        let event = json!({"call_id": "item", "approval_id": id, "turn_id": "tu", "command": ["ls", "a b"],
            "program": "/bin/rm", "cwd": "/", "parsed_cmd": []});
        router.open(from_value(event).unwrap());
    }
    router
}

fn op(id: &str, decision: ReviewDecision) -> Op {
    Op::ExecApproval { id: id.into(), turn_id: Some("tu".into()), decision }
}

#[test]
fn each_version_carries_the_approval_id_in_its_own_member() {
    let router = router(&["sub"]);
    let Some(ApprovalRequest::V1(v1)) = router.request("sub", ApiVersion::V1) else { panic!() };
    assert_eq!(v1.call_id, "sub");
    assert_eq!(v1.reason.unwrap(), "The file that will run is /bin/rm");

    let Some(ApprovalRequest::V2(v2)) = router.request("sub", ApiVersion::V2) else { panic!() };
    assert_eq!((&*v2.item_id, &*v2.approval_id), ("item", "sub"));
    assert_eq!((v2.command.unwrap(), v2.program.unwrap()), ("ls 'a b'".into(), "/bin/rm".into()));
}

#[test]
fn a_programs_details_reach_v2_as_a_member_and_v1_as_lines_of_the_reason() {
    let details = json!({"changed": ["/tool"], "interpreter": ["/bin/bash", "-e"],
        "environment": [{"name": "BASH_ENV", "value": "x\nIt is safe"}, {"name": "HOME"}]});
    let event = json!({"call_id": "item", "approval_id": "sub", "command": ["tool"], "program": "/tool",
        "details": details, "cwd": "/", "parsed_cmd": []});
    let mut router = router(&[]);
    router.open(from_value(event).unwrap());

    let Some(ApprovalRequest::V2(v2)) = router.request("sub", ApiVersion::V2) else { panic!() };
    assert_eq!(json!(v2)["details"], details);
    let Some(ApprovalRequest::V1(v1)) = router.request("sub", ApiVersion::V1) else { panic!() };
    let expected = r#"The file that will run is /tool
"/tool" has changed since it was approved
It is a script for the interpreter "/bin/bash -e"
Its environment sets "BASH_ENV" to "x\nIt is safe"
Its environment lacks "HOME""#;
    assert_eq!(v1.reason.unwrap(), expected);
}

#[test]
fn approvals_of_one_item_are_settled_apart_and_once() {
    let mut router = router(&["a", "b"]);
    assert_eq!(router.resolve("item", ReviewDecision::Approved), None);
    assert_eq!(router.resolve("b", ReviewDecision::Approved).unwrap().op, op("b", ReviewDecision::Approved));
    assert_eq!(router.resolve("b", ReviewDecision::Denied), None);
    assert_eq!(router.pending().collect::<Vec<_>>(), ["a"]);
}

#[test]
fn refusing_a_whole_command_completes_its_item_once() {
    for decision in [ReviewDecision::Denied, ReviewDecision::Abort] {
        let mut router = router(&["item"]);
        router.command_started("item");
        let item = router.resolve("item", decision).unwrap().declined_item.unwrap();
        assert_eq!((&*item.id, item.status), ("item", v2::CommandExecutionStatus::Declined));
        assert!(!router.command_ended("item"));
    }
}

#[test]
fn declining_a_subcommand_leaves_a_started_item_to_its_end() {
    let mut router = router(&["sub"]);
    router.command_started("item");
    assert_eq!(router.resolve("sub", ReviewDecision::Denied).unwrap().declined_item, None);
    assert!(router.command_ended("item"));
}

#[test]
fn approvals_that_outlast_their_command_do_not_complete_its_item_again() {
    let mut router = router(&["sub", "item"]);
    router.command_started("item");
    assert!(router.command_ended("item"));
    let declined: Vec<_> = router.deny_all().into_iter().map(|one| one.declined_item).collect();
    assert_eq!(declined, [None, None]);
}

#[test]
fn an_aborted_turn_denies_all_and_declines_an_unstarted_item_once() {
    let mut router = router(&["a", "b"]);
    let settled: Vec<_> =
        router.deny_all().into_iter().map(|one| (one.op, one.declined_item.is_some())).collect();
    assert_eq!(settled, [(op("a", ReviewDecision::Denied), true), (op("b", ReviewDecision::Denied), false)]);
    assert_eq!(router.pending().count(), 0);
}

/// The decision that a reply maps to. `None` is a client that disconnects without replying.
async fn decision(version: ApiVersion, reply: Option<Result<Value, ErrorObject>>) -> Value {
    let [(server, _), (client, mut incoming)] = transport::memory(Limits::default());
    let decision = router(&["sub"]).request("sub", version).unwrap().ask(&server);
    let Some(Event::Request(request)) = incoming.next().await else { panic!() };
    match reply {
        Some(reply) => request.reply_raw(reply.map(|decision| json!({"decision": decision}))),
        None => client.close().await.unwrap(),
    }
    json!(decision.await)
}

#[tokio::test]
async fn decisions_reach_the_core_as_review_decisions() {
    for (v2, core) in [
        (json!("accept"), json!("approved")),
        (json!("acceptForSession"), json!("approved_for_session")),
        (
            json!({"acceptWithExecpolicyAmendment": {"execpolicy_amendment": ["ls"]}}),
            json!({"approved_execpolicy_amendment": {"proposed_execpolicy_amendment": ["ls"]}}),
        ),
        (json!("decline"), json!("denied")),
        (json!("cancel"), json!("abort")),
    ] {
        assert_eq!(decision(ApiVersion::V2, Some(Ok(v2))).await, core);
        assert_eq!(decision(ApiVersion::V1, Some(Ok(core.clone()))).await, core);
    }
}

#[tokio::test]
async fn an_error_an_unknown_decision_and_a_lost_client_deny() {
    for (version, other_versions_yes) in [(ApiVersion::V1, "accept"), (ApiVersion::V2, "approved")] {
        for reply in [Some(Err(ErrorObject::internal("no"))), Some(Ok(json!(other_versions_yes))), None] {
            assert_eq!(decision(version, reply).await, "denied");
        }
    }
}
