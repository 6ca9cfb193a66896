//! Names and docs that try to be code.

use std::collections::HashSet;

use serde_json::json;
use wiredrift::internals::contract::{
    About, Channel, Contract, Definition, Member, Method, Object, Shape, Text, TypeName,
};
use wiredrift::internals::emit::typescript;
use wiredrift_tests::node;

use crate::project::{Project, Question, STRICTEST, contract, notes};

const WORDS: &str = "__proto__ constructor toString await class default new string undefined value json rule tags key \
    Record Array Error Object Promise RegExp Map index Index methods client Client node runtime rpc con \
    Thing thing THING isThing parseThing Thing2 Thing$v2 MismatchError Parser ClientRequests createClient \
    ../up /root a/b a.d 1st Café 日本 😀 */ ' \" ` ${x} \\";

fn hostile_names() -> Vec<String> {
    let others = ["", " ", "a\nb", "a\u{2028}b", "a\0b"].map(String::from);
    WORDS.split_whitespace().map(String::from).chain(others).chain(["x".repeat(300)]).collect()
}

fn hostile_docs() -> About {
    let docs = "*/ throw 1; /* `${x}` \u{2028} it's\r\n@ts-nocheck\u{a0}\0 */*/\n@ts-expect-error";
    About { docs: Some(docs.into()), ..About::default() }
}

/// Each name as a type at the root and in `v2`, as a namespace, a member, an enum value and a method.
fn hostile_contract() -> Contract {
    let mut contract = notes();
    let mut members = Vec::new();
    for text in hostile_names() {
        let place =
            |namespace: &str, name: &str| TypeName { namespace: Some(namespace.into()), name: name.into() };
        for name in [TypeName::root(&text), place("v2", &text), place(&text, "Thing")] {
            let member =
                Member { about: hostile_docs(), ..Member::new(&text, Shape::constant(&*text), true) };
            let definition = Definition { about: hostile_docs(), ..Shape::object([member]).into() };
            members.push(Member::new(name.to_string(), Shape::Ref(name.clone()), false));
            contract.types.insert(name, definition);
        }
        let payload = Some(Shape::Ref(TypeName::root(&text)));
        for channel in Channel::ALL {
            let result = payload.clone().filter(|_| channel.is_request());
            let method = Method::new(&text, channel);
            contract.methods.push(Method {
                params: payload.clone(),
                result,
                about: hostile_docs(),
                ..method
            });
        }
    }
    contract.methods.sort_by_key(|method| (method.channel, method.name.clone()));
    let everything = Shape::from(Object { members, rest: Some(Text::default().into()), ..Object::default() });
    for namespace in [None, Some("v2".into())] {
        contract.types.insert(TypeName { namespace, name: "Everything".into() }, everything.clone().into());
    }
    contract
}

#[test]
fn names_and_docs_stay_text() {
    let contract = hostile_contract();
    let files = typescript::files(&contract).unwrap();
    let on_disk: HashSet<_> = files.keys().map(|path| path.to_lowercase()).collect();
    assert_eq!(on_disk.len(), files.len());
    assert!(files.keys().all(|path| path.split('/').all(|part| !part.starts_with('.') && !part.is_empty())));
    let guards =
        files.values().filter(|text| text.contains("(value: unknown): value is ") && text.contains("rule."));
    assert_eq!(guards.count(), contract.types.len(), "a type's file was overwritten");

    let project = Project::of(&contract);
    project.compile(STRICTEST);
    project.lint();
    let script = r#"
        import * as root from "./generated/index.js";
        import "./generated/client.js";
        for (const name of ["Record", "Error", "Client", "Parser", "Thing", "THING", "Thing2", "Café"]) {
          console.log(root[`is${name}`]({ [name]: name }) && root.v2[`is${name}`]({ [name]: name }));
        }
    "#;
    assert_eq!(node::run(project.path(), script), "true\n".repeat(8));

    let nested = |name: &str, value| json!({ format!("v2/{name}"): { name: value } });
    let questions =
        hostile_names().into_iter().flat_map(|name| [nested(&name, json!(name)), nested(&name, json!(1))]);
    let questions: Vec<_> = questions.map(|value| Question::new("generated", "Everything", value)).collect();
    let verdicts: Vec<_> = project.ask(&questions).iter().map(|answer| answer.fits).collect();
    assert_eq!(verdicts, [true, false].repeat(hostile_names().len()));
}

#[test]
fn only_own_members_count() {
    let project = Project::empty();
    let mut questions = Vec::new();
    for name in ["__proto__", "toString", "constructor", "__lookupGetter__"] {
        let required = json!({"title": "Root", "type": "object", "required": [name]});
        let optional = json!({"title": "Root", "type": "object", "properties": {name: {"type": "number"}}});
        for (folder, schema) in [(format!("required{name}"), required), (format!("optional{name}"), optional)]
        {
            project.generate(&folder, &contract(&schema)).unwrap();
            questions
                .extend([json!({}), json!({name: ""})].map(|value| Question::new(&folder, "Root", value)));
        }
    }
    project.compile(STRICTEST);
    let verdicts: Vec<_> = project.ask(&questions).iter().map(|answer| answer.fits).collect();
    assert_eq!(verdicts, [false, true, true, false].repeat(4));
}
