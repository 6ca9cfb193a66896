//! The report of `breaking`, and what the config makes it judge.

use serde_json::{Value, json};

use crate::project::{CONFIG, Project, broken_shop, requiring, shop, smaller_shop};

/// Runs `breaking` in a repository, after a change to the source and to the config.
fn verdicts(new: Value, keys: &str, code: i32) -> Vec<String> {
    let project = Project::in_git();
    project.write("shop.json", new).write("wiredrift.toml", format!("{CONFIG}{keys}"));
    project.verdicts("breaking", code)
}

#[test]
fn the_report_says_who_breaks_where_and_on_what() {
    let mut new = requiring(smaller_shop(), "Shipment", "carrier");
    new["definitions"]["v2"]["OrderPlaceParams"]["properties"]["coupon"] = json!({"type": "string"});
    new["definitions"]["v2"]["OrderPlaceResponse"]["properties"]["orderId"]["type"] =
        json!(["string", "null"]);
    let project = Project::new();
    project.write("new.json", new);
    for format in ["text", "json", "github", "markdown"] {
        let run = project.run(&format!("breaking new.json --against shop.json --format {format}")).exits(1);
        insta::assert_snapshot!(format!("breaking_as_{format}"), run.stdout);
    }
    insta::assert_snapshot!(
        "unchanged",
        project.run("breaking shop.json --against shop.json").exits(0).stdout
    );
}

#[test]
fn every_rule_is_explained() {
    let project = Project::empty();
    insta::assert_snapshot!(project.run("breaking --explain required-member-added").exits(0).stdout);
    let list = project.run("breaking --explain").exits(0).stdout;
    assert!(list.contains("protocol-removed"), "{list}");
    for rule in list.lines().filter_map(|line| line.split(' ').next()) {
        assert!(project.run(&format!("breaking --explain {rule}")).exits(0).stdout.starts_with(rule));
    }
    project.run("breaking --explain required-member-add").refuses(&["did you mean `required-member-added`"]);
}

#[test]
fn only_a_protected_side_can_break() {
    assert_eq!(verdicts(broken_shop(), "breaking.protect = \"servers\"", 1), ["break required-member-added"]);
    verdicts(broken_shop(), "breaking.protect = \"clients\"", 0);
    verdicts(requiring(shop(), "OrderPlaceParams", "size"), "breaking.protect = \"clients\"", 1);
    verdicts(requiring(shop(), "OrderPlaceParams", "size"), "breaking.protect = \"servers\"", 0);
    Project::in_git().write("shop.json", broken_shop()).run("breaking --protect clients").exits(0);
}

#[test]
fn a_consumer_hears_only_of_the_methods_that_it_uses() {
    assert_eq!(verdicts(broken_shop(), "methods = [\"order/place\"]", 0), [""; 0]);
    assert_eq!(verdicts(smaller_shop(), "methods = [\"order/cancel\"]", 1), ["break method-removed"]);
    verdicts(shop(), "methods = [\"order/cancle\"]", 2);
    let project = Project::new();
    project
        .write("new.json", broken_shop())
        .run("breaking new.json --against shop.json --method order/place")
        .exits(0);
}

#[test]
fn experimental_methods_are_exempt_unless_the_config_says_otherwise() {
    let experimental = "experimental-methods = [\"order/shipped\"]\nexperimental = true\n";
    assert_eq!(verdicts(broken_shop(), experimental, 0), [""; 0]);
    verdicts(broken_shop(), &format!("{experimental}breaking.experimental = true"), 1);
}

#[test]
fn a_renamed_type_fails_only_if_configured() {
    let renamed: Value = shop().to_string().replace("Shipment", "Parcel").parse().unwrap();
    assert!(verdicts(renamed.clone(), "", 0).iter().any(|verdict| verdict.starts_with("source")));
    verdicts(renamed, "breaking.fail-on-source = true", 1);
}
