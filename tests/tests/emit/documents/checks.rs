//! What holds for the documents of any contract.

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::Value;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::emit::{markdown, openrpc, schema};
use wiredrift::internals::judge::breaking;
use wiredrift::internals::read;

/// The OpenRPC document, once it is known to read back with no findings.
pub fn faithful_openrpc(contract: &Contract) -> Value {
    let text = openrpc::file(contract).unwrap();
    let again = read::from_slice(text.as_bytes()).unwrap();
    assert_eq!(breaking::compare(contract, &again, &breaking::Options::default()), []);
    assert!(again.methods == contract.methods && again.conventions == contract.conventions);
    assert!(again.types.keys().eq(contract.types.keys()) && again.standalone == contract.standalone);

    // The specification asks for these, but its meta-schema cannot.
    let document: Value = text.parse().unwrap();
    let methods = document["methods"].as_array().unwrap();
    let has_distinct_names =
        |list: &[Value]| list.iter().map(|e| &e["name"]).collect::<HashSet<_>>().len() == list.len();
    assert!(has_distinct_names(methods));
    for method in methods.iter().filter(|method| method["paramStructure"] != "either") {
        let params = method["params"].as_array().unwrap();
        assert!(has_distinct_names(params) && params.is_sorted_by_key(|param| param["required"] != true));
    }
    for key in
        document["components"].as_object().unwrap().values().flat_map(|kind| kind.as_object().unwrap().keys())
    {
        assert!(key.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)), "{key}");
    }
    document
}

/// The reference, once it is known to have a section for everything, live links, no markup of the source's
/// making, and for each method an example that an independent validator accepts.
pub fn sound_markdown(contract: &Contract) -> String {
    let page = markdown::file(contract);
    let (mut anchors, mut links, mut sections, mut examples) = (HashSet::new(), Vec::new(), 0, Vec::new());
    let (_, body) = page.split_once("<!-- prettier-ignore-start -->").unwrap();
    let body = body.strip_suffix("<!-- prettier-ignore-end -->\n").unwrap();
    let mut events = Parser::new_ext(body, Options::ENABLE_TABLES);
    while let Some(event) = events.next() {
        match event {
            Event::InlineHtml(html) if &*html == "</a>" => {}
            Event::InlineHtml(html) => {
                let id = html.strip_prefix("<a id=\"").and_then(|rest| rest.strip_suffix("\">")).unwrap();
                assert!(anchors.insert(format!("#{id}")), "{id} stands twice");
            }
            Event::Html(_) | Event::Start(Tag::Image { .. }) => panic!("{event:?}"),
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.starts_with("http") => links.push(dest_url),
            Event::Start(Tag::Heading { level, .. }) if level as usize == 3 => sections += 1,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if &*language == "json" => {
                let Some(Event::Text(text)) = events.next() else { panic!("an example is empty") };
                examples.push(text.parse::<Value>().unwrap());
            }
            _ => {}
        }
    }
    let types = contract.types.keys().filter(|name| !contract.is_frame_union(name)).count();
    assert_eq!(
        (sections, anchors.len()),
        (contract.methods.len() + contract.errors().len() + types, sections)
    );
    assert_eq!(links.iter().find(|link| !anchors.contains(&***link)), None);

    examples.retain(|frame| frame.get("method").is_some());
    assert_eq!(examples.len(), contract.methods.len());
    let files = schema::files(contract).unwrap();
    let mut examples = examples.iter();
    for methods in contract.methods.chunk_by(|a, b| a.channel == b.channel) {
        let union = files[&format!("{}.json", methods[0].channel)].parse().unwrap();
        let validator = jsonschema::validator_for(&union).unwrap();
        for (method, frame) in methods.iter().zip(&mut examples) {
            assert!(frame["method"] == method.name && validator.is_valid(frame), "{frame}");
        }
    }
    page
}
