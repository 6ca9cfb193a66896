use std::collections::BTreeSet;

use wiredrift::internals::emit::schema;
use wiredrift::internals::judge::breaking::{Options, compare};
use wiredrift::internals::read;
use wiredrift::{Finding, Level};
use wiredrift_tests::{corpus_sources, program, read_corpus, shared};

pub fn between(old: &str, new: &str) -> Vec<Finding> {
    let [old, new] = [old, new].map(|source| read::from_path(&shared(&format!("corpus/{source}"))).unwrap());
    compare(&old, &new, &Options::default())
}

fn removed_methods(findings: &[Finding]) -> Vec<&str> {
    let removed = findings.iter().filter(|finding| finding.rule == "method-removed");
    removed
        .flat_map(|finding| finding.affects.iter().flatten())
        .map(|affected| affected.method.as_str())
        .collect()
}

#[test]
fn the_labelled_cases_and_releases_are_all_decided_rightly() {
    for what in ["cases", "releases"] {
        let mut scorer = wiredrift_tests::python::tool("python");
        scorer.arg(shared("tools/score_breaking.py")).arg(program("wiredrift")).arg(what);
        let output = scorer.output().unwrap();
        let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("{what}: {report}");
        let summary = report.lines().last().unwrap();
        let right = summary.strip_suffix(" right, 0 missed, 0 false alarm, 0 bad example, 0 undecided");
        assert!(output.status.success() && right.is_some_and(|count| count != "0"), "{summary}");
    }
}

#[test]
fn a_source_is_the_same_as_itself_its_bundle_and_its_contract_file() {
    for path in corpus_sources() {
        let source = read_corpus(&path).unwrap();
        let emitted =
            [schema::files(&source).unwrap().remove(schema::BUNDLE).unwrap(), schema::contract_file(&source)];
        for other in emitted.map(|text| read::from_slice(text.as_bytes()).unwrap()).iter().chain([&source]) {
            assert_eq!(compare(&source, other, &Options::default()), [], "{}", path.display());
        }
    }
}

#[test]
fn the_mcp_erratum_is_two_changes_from_integer_to_number() {
    let findings = between("mcp/2025-06-18-pre-erratum", "mcp/2025-06-18");
    let breaks: Vec<_> = findings.into_iter().filter(|finding| finding.level <= Level::Lossy).collect();
    assert_eq!(
        crate::outline(&breaks),
        ["type-changed NumberSchema/maximum new", "type-changed NumberSchema/minimum new"]
    );
}

#[test]
fn removed_mcp_and_acp_methods_are_counted_by_sender() {
    let mcp = between("mcp/2025-11-25", "mcp/2026-07-28");
    let acp = between("acp/1.21.0", "acp/2.0.0-alpha.3");
    let new = read::from_path(&shared("corpus/mcp/2026-07-28")).unwrap();
    let is_gone = |name: &&str| new.methods.iter().all(|method| method.name != *name);
    assert_eq!(removed_methods(&mcp).len(), 23);
    assert_eq!(removed_methods(&mcp).into_iter().filter(is_gone).collect::<BTreeSet<_>>().len(), 16);
    assert_eq!(removed_methods(&acp).len(), 11);
    assert!(mcp.iter().chain(&acp).all(|finding| finding.level != Level::Unknown));
}

/// Each of these is a difference between the two files, and they have no other that narrows or widens a message.
#[test]
fn lsp_3_18_breaks_what_the_two_files_show() {
    let findings = between("lsp/3.17.5.json", "lsp/3.18.2.json");
    let at_level = |level| Vec::from_iter(findings.iter().filter(|finding| finding.level == level).cloned());
    assert_eq!(
        crate::outline(&at_level(Level::Break)),
        [
            "type-changed Diagnostic/message new",
            // These two were only proposed in 3.17.
            "enum-value-removed InlineCompletionTriggerKind old",
            "enum-value-added InlineCompletionTriggerKind new",
            "type-changed NotebookDocumentFilterNotebookType/pattern new",
            "type-changed NotebookDocumentFilterPattern/pattern new",
            "type-changed NotebookDocumentFilterScheme/pattern new",
            "null-added SignatureHelp/activeParameter new",
            "null-added SignatureInformation/activeParameter new",
            "variant-added TextDocumentEdit/edits/* new",
        ]
    );
    // With a relative pattern in its selector, a provider's registration options fit only its plain options.
    let providers = "callHierarchy color declaration diagnostic foldingRange implementation inlayHint inlineValue \
                     linkedEditingRange moniker selectionRange semanticTokens typeDefinition typeHierarchy";
    let lost = providers.split(' ').map(|name| format!("variant-lost ServerCapabilities/{name}Provider new"));
    assert_eq!(crate::outline(&at_level(Level::Lossy)), Vec::from_iter(lost));
    assert_eq!(crate::outline(&at_level(Level::Source)), ["type-renamed TraceValues"]);
    assert_eq!(at_level(Level::Unknown), []);
}
