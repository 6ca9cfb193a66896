//! `breaking` on real Rust types, with serde as the judge of each example.

use pretty_assertions::assert_eq;
use wiredrift::internals::judge::breaking::{Options, compare};
use wiredrift::internals::read::rust::TrialResult;
use wiredrift::{Finding, Level, Version};

use wiredrift_tests::shapes::{contract, table};

fn failures() -> Vec<Finding> {
    let mut findings = compare(&contract("old"), &contract("new"), &Options::default());
    findings.retain(|finding| finding.level <= Level::Lossy);
    findings
}

#[test]
fn each_cause_is_named_once_where_it_is() {
    let change =
        |finding: &Finding| format!("{}: {}", finding.rule, finding.message.split(':').next().unwrap());
    let expected = [
        "required-member-added: `cwd` in `Empty` was added as required",
        "variant-added: the variant `C` of `Flat` was added",
        "unknown-member-denied: `counts/C` in `Keyed` was added",
        "required-member-added: `cwd` in `Legacy` was added as required",
        "required-member-removed: `dir` in `Legacy` was required, and is no longer written",
        "variant-added: the variant `B` of `Name` was added",
        "required-member-added: `kind` in `Retagged` is now the tag, in place of `type`",
        "required-member-removed: `type` in `Retagged` was the tag, which is now `kind`",
        "required-member-added: `at/text` in `Retyped` was added as required",
        "required-member-removed: `at/x` in `Retyped` was required, and is no longer written",
        "variant-lost: the variant `Gone` of `Caught` was removed, and is read as the catch-all",
        "member-removed: `*` in `Extras` stood for all other members, which are no longer kept",
        "member-removed: `n` in the variant `A` of `Fallback` was removed",
        "member-removed: `n` in the variant `A` of `Open` was removed",
        "member-not-written: `n` in the variant `A` of `Renamed` is no longer written",
    ];
    assert_eq!(failures().iter().map(change).collect::<Vec<_>>(), expected);
}

#[test]
fn serde_refuses_the_example_of_a_break_and_takes_that_of_a_loss() {
    let findings = failures();
    for (name, version) in [("old", Version::Old), ("new", Version::New)] {
        for finding in &findings {
            let rust_name = format!("shapes::changes::{name}::{}", finding.type_name.as_ref().unwrap());
            let example = finding.example.as_ref().unwrap();
            let (index, value) = (table(name).index_of(&rust_name).unwrap(), example.get("params"));
            let outcome = table(name).try_value(index, value.unwrap_or(example), false).unwrap();
            let must_refuse = finding.level == Level::Break && finding.writer != Some(version);
            assert_eq!(
                matches!(outcome, TrialResult::Refused { .. }),
                must_refuse,
                "{name}: {}",
                finding.message
            );
        }
    }
}
