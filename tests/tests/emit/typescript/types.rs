//! Which literals the types take, and how they narrow.

use serde_json::{Value, json};

use crate::project::{Project, STRICTEST, contract, notes};

#[test]
fn literals_that_compile_and_that_do_not() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
    let object = |members: Value| json!({"type": "object", "properties": members});
    let cases = [
        (
            json!({"type": "object", "required": ["n"], "properties": {"n": number}, "additionalProperties": text}),
            vec![r#"{ n: 1, k: "v" }"#, "{ n: 1 }"],
            vec![r#"{ n: "1" }"#, "{ n: 1, k: true }"],
        ),
        (
            json!({"type": "object", "properties": {"n": number}, "oneOf": [
                {"type": "object", "required": ["A"], "properties": {"A": number}},
                {"type": "object", "required": ["U"], "properties": {"U": {"type": "null"}}},
            ]}),
            vec!["{ n: 1, A: 2 }", "{ n: 1, U: null }"],
            vec!["{ n: 1 }"],
        ),
        (
            json!({"type": "array", "items": [text, {"type": ["number", "null"]}], "minItems": 1, "maxItems": 2}),
            vec![r#"["a"]"#, r#"["a", null]"#],
            vec!["[]", r#"["a", 1, 2]"#],
        ),
        (
            json!({"type": "object", "patternProperties": {"^\\d+$": text}, "additionalProperties": false}),
            vec![r#"{ 1: "a", "22": "b" }"#, "{}"],
            vec!["{ 1: 1 }"],
        ),
        (
            json!({"type": "object", "propertyNames": {"enum": ["a", "b"]}, "additionalProperties": number}),
            vec!["{ a: 1 }", "{}"],
            vec!["{ c: 1 }"],
        ),
        (json!({"type": "object"}), vec!["{}", "{ a: 1 }"], vec!["5", "null", "[]"]),
        (json!({"type": "object", "additionalProperties": false}), vec!["{}"], vec!["{ a: 1 }", "5"]),
        (
            json!({"anyOf": [number, {"type": "array", "items": {"$ref": "#"}},
                {"type": "object", "additionalProperties": {"$ref": "#"}}]}),
            vec!["[1, { a: [[]] }]"],
            vec![r#"[{ a: "" }]"#],
        ),
        (object(json!({"toString": text})), vec!["{}", r#"{ toString: "" }"#], vec!["{ toString: 1 }"]),
        (object(json!({"a": {"type": ["string", "null"]}})), vec!["{}", "{ a: null }"], vec!["{ b: 1 }"]),
    ];
    let project = Project::empty();
    for (index, (mut schema, taken, refused)) in cases.into_iter().enumerate() {
        schema["title"] = "Root".into();
        project.generate(&format!("case{index}"), &contract(&schema)).unwrap();
        let refused: String =
            refused.iter().map(|literal| format!("// @ts-expect-error\n{literal},\n")).collect();
        let uses = format!(
            "import type {{ Root }} from './case{index}/index.js';\nexport const all: Root[] = [{},\n{refused}];",
            taken.join(",\n")
        );
        project.write(&format!("uses{index}.ts"), &uses);
    }
    project.compile(&["--noEmit"]);
    project.compile(STRICTEST);
}

#[test]
fn a_catch_all_takes_other_tags_and_does_not_stop_narrowing() {
    let project = Project::of(&notes());
    let uses = r#"
        import type { v2 } from "./generated/index.js";
        export const others: v2.Widget[] = [{ type: "map", zoom: 1 }, { type: "clo" }, { type: "clocks" }, { type: "" }];
        // @ts-expect-error
        export const broken: v2.Widget = { type: "clock" };
        export const ticks = (widget: v2.Widget): boolean => (widget.type === "clock" ? widget.ticks : widget.type === "map");
    "#;
    project.write("uses.ts", uses);
    project.compile(STRICTEST);
}

#[test]
fn a_catch_all_beside_many_tags_does_not_stop_narrowing() {
    let tags: Vec<_> = (0..200).map(|n| format!("event_{n}_happened")).collect();
    let variant = |tag: Value| json!({"type": "object", "required": ["type"], "properties": {"type": tag}});
    let mut variants: Vec<_> = tags.iter().map(|tag| variant(json!({"const": tag}))).collect();
    variants[7]["properties"]["at"] = json!({"type": "number"});
    let mut other = variant(json!({"type": "string"}));
    other["not"] = variant(json!({"enum": tags}));
    variants.push(other);
    let project = Project::of(&contract(&json!({"title": "Event", "anyOf": variants})));
    let uses = r#"
        import type { Event } from "./generated/index.js";
        export const other: Event = { type: "other" };
        export const at = (event: Event): number | undefined => (event.type === "event_7_happened" ? event.at : 0);
    "#;
    project.write("uses.ts", uses);
    project.compile(STRICTEST);
}

#[test]
fn a_method_leads_to_its_params_and_result() {
    let project = Project::of(&notes());
    let uses = r#"
        import type { ClientRequests, ServerNotification } from "./generated/index.js";
        export const add: ClientRequests["note/add"] = { params: { title: "a" }, result: { note: { id: 1, blocks: [] } } };
        // @ts-expect-error
        export const params: ClientRequests["note/add"]["params"] = { title: 1 };
        // @ts-expect-error
        export const result: ClientRequests["note/add"]["result"] = { title: "a" };
        export const id = (frame: ServerNotification): number => (frame.method === "note/added" ? frame.params.id : 0);
    "#;
    project.write("uses.ts", uses);
    project.compile(STRICTEST);
}
