//! What every report says of its coverage, the summary of a long one, and Markdown.

use serde_json::{Value, json};

use crate::project::{CONFIG, Project, broken_shop, requiring, shop};

/// The shop, in which clients must send `more` new members, and servers two.
fn demanding(more: usize) -> Value {
    let start = requiring(broken_shop(), "OrderPlaceResponse", "price");
    (0..more).fold(start, |bundle, n| requiring(bundle, "OrderPlaceParams", &format!("m{n}")))
}

fn compared(new: Value, flags: &str) -> String {
    let project = Project::new();
    project
        .write("new.json", new)
        .run(&format!("breaking new.json --against shop.json {flags}"))
        .exits(1)
        .stdout
}

#[test]
fn a_long_report_leads_with_who_breaks_and_which_methods() {
    let report = compared(demanding(12), "");
    insta::assert_snapshot!(report.split("\n\n").next().unwrap());
    let annotations = compared(demanding(12), "--format github");
    let first = annotations.lines().next().unwrap();
    assert!(first.starts_with("::error title=summary::") && first.contains("order/place"), "{first}");
    assert!(compared(demanding(1), "").starts_with("break["));
}

#[test]
fn a_removed_notification_harms_the_side_that_is_protected() {
    let mut new = shop();
    new["definitions"].as_object_mut().unwrap().remove("ServerNotification");
    assert!(
        compared(new.clone(), "--format markdown").contains("| old servers, with a new client | 1 | 1 |")
    );
    let for_clients = compared(new, "--format markdown --protect clients");
    assert!(for_clients.contains("| old clients, with a new server | 1 | 1 |"), "{for_clients}");
}

#[test]
fn markdown_fits_in_a_comment_and_counts_what_it_leaves_out() {
    let mut new = shop();
    for n in 0..300 {
        new = requiring(new, "Shipment", &format!("{n}{}", "é".repeat(100)));
    }
    let report = compared(new, "--format markdown");
    assert!((60_000..=65_536).contains(&report.len()), "{}", report.len());
    let left_out = 300 - report.matches("- **required-member-added**").count();
    let last = report.lines().last().unwrap();
    assert!(last.starts_with(&format!("Left out for length: {left_out} findings")), "{last}");
}

#[test]
fn every_command_speaks_markdown_even_when_it_cannot_run() {
    let project = Project::new();
    let markdown = |command, code| project.run(&format!("{command} --format markdown")).exits(code).stdout;
    assert!(markdown("check", 1).starts_with("### out of date"));
    assert!(markdown("generate", 0).starts_with("### up to date"));
    assert!(markdown("breaking --explain", 0).contains("- **undecided**: "));
    for command in ["breaking", "roundtrip", "validate shop.json gone"] {
        assert!(markdown(command, 2).contains("**could-not-run**"));
    }
}

#[test]
fn each_command_counts_what_it_covered_and_what_it_did_not() {
    let (project, mut source) = (Project::in_git(), shop());
    let types = source["definitions"]["v2"].as_object_mut().unwrap();
    types.remove("OrderCancelResponse");
    types.insert("Unused".into(), json!({"type": "string"}));
    types["OrderPlaceParams"]["properties"]["gift"] = json!({"x-experimental": true});
    project.write("shop.json", source).commit().git("commit --allow-empty -m next");
    let mut shown = String::new();
    for keys in
        ["", "methods = [\"order/place\", \"order/shipped\"]\nexperimental-methods = [\"order/shipped\"]"]
    {
        project.write("wiredrift.toml", format!("{CONFIG}{keys}"));
        for command in ["generate", "check", "breaking --against HEAD~1"] {
            let run = project.run(command).exits(0);
            let coverage = run.stdout.lines().nth_back(1).unwrap();
            let not_covered = run.last_line().split_once("; ").unwrap().1;
            let data = &project.run(&format!("{command} --format json")).json()["coverage"];
            shown += &format!("{command}\n{coverage}\n{not_covered}\n{data}\n\n");
        }
    }
    insta::assert_snapshot!(shown);

    project
        .write("new.json", shop())
        .write("wiredrift.toml", format!("{CONFIG}[protocols.new]\nsource = \"new.json\""));
    assert!(
        project.run("breaking --against HEAD~1").exits(0).last_line().contains("1 protocol with no baseline")
    );
}

#[test]
fn a_number_that_was_rounded_is_counted() {
    let project = Project::empty();
    project.write("old.json", r#"{"type": "integer", "maximum": 18446744073709551617}"#);
    project.write("new.json", r#"{"type": "integer", "maximum": 18446744073709551616}"#);
    let run = project.run("breaking new.json --against old.json").exits(0);
    assert!(
        run.last_line().ends_with("not covered: 1 number beyond 64 bits that is rounded"),
        "{}",
        run.stdout
    );
}
