//! Types far larger than usual, which strain the compiler's limits.

use serde_json::{Value, json};

use crate::project::{Project, Question, STRICTEST, contract};

const COUNT: usize = 3000;

#[test]
fn wide_structs_enums_and_unions_compile_and_judge() {
    let names: Vec<_> = (0..COUNT).map(|n| format!("{}{n}", ["", "é", "😀"][n % 3])).collect();
    let members: Value = names.iter().map(|name| (name, json!({"type": ["string", "null"]}))).collect();
    let variant = |name: &String| {
        let properties = json!({"kind": {"const": name}, name: {"type": "number"}});
        json!({"type": "object", "required": ["kind", name], "properties": properties})
    };
    let project = Project::of(&contract(&json!({"definitions": {
        "Struct": {"type": "object", "properties": members},
        "Enum": {"enum": names},
        "Union": {"oneOf": names.iter().step_by(10).map(variant).collect::<Value>()},
    }, "$ref": "#/definitions/Struct"})));
    project.compile(STRICTEST);

    let mut questions = Vec::new();
    for name in names.iter().step_by(COUNT / 10 + 10) {
        for (of, valid, invalid) in [
            ("Struct", json!({name: ""}), json!({name: 1})),
            ("Enum", json!(name), json!(format!("x{name}"))),
            ("Union", json!({"kind": name, name: 1}), json!({"kind": name})),
        ] {
            questions.extend([valid, invalid].map(|value| Question::new("generated", of, value)));
        }
    }
    let verdicts: Vec<_> = project.ask(&questions).iter().map(|answer| answer.fits).collect();
    assert_eq!(verdicts, [true, false].repeat(30));
}
