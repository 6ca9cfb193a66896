//! Names and docs that try to be more than text.

use serde_json::{Value, json};
use wiredrift::internals::read;
use wiredrift_tests::{hostile, python};

use crate::project::Project;

/// Keywords, builtins, names that generated code uses, dunder names, and names that clash in snake_case.
const NAMES: &str = "class def from import in is lambda case True False list dict int float object print cls mro \
    name value field Any Literal ClassVar TypeAlias UNSET UnsetType TYPE_CHECKING Struct Record Enum Exception \
    DecodeError UnknownMethod annotations builtins typing msgspec json root wire _root _wire _rpc space text frame \
    decode encode convert to_json server_requests decode_server_request method params id jsonrpc is_known \
    __init__ __class__ __dict__ __slots__ __struct_fields__ __layout__ __debug__ __private _sunder_ \
    from_ fromX from_x userID userId user_id l O ſ ﬁ fi";

#[test]
fn hostile_names_and_docs_pass_every_tool_and_stay_what_they_are() {
    let names = hostile::names(NAMES);
    let project = Project::new([("hostile", &hostile::contract(&names))]);
    python::lint(project.path());
    let values = hostile::values(&names);
    let cases: Vec<_> =
        values.iter().map(|(name, value)| (format!("hostile.{name}"), value.to_string())).collect();
    for ((path, text), answer) in cases.iter().zip(project.ask(&cases)) {
        let echo = answer.unwrap_or_else(|error| panic!("{path} refuses {text}: {error}"));
        assert_eq!(echo.json(), serde_json::from_str::<Value>(text).unwrap(), "{path}");
        assert!(!echo.has_unknown, "{path} does not know {text}");
        assert!(!echo.shown.contains("={'"), "{path} has no field for {text}");
    }
    let script = "import doctest, inspect, hostile\n\
        for module in hostile, *filter(inspect.ismodule, vars(hostile).values()):\n    \
            assert doctest.testmod(module).attempted == 0\n\
        print(hostile.__doc__)";
    let docs = python::run(project.path(), script);
    assert!(
        docs.contains(r#""""; raise SystemExit(1); """""#) && docs.contains(r"\N{ \x \u12 ends in \"),
        "{docs}"
    );
}

#[test]
fn a_field_hides_no_type_from_the_other_fields_of_its_class() {
    let (text, inner) = (json!({"type": "string"}), json!({"$ref": "#/definitions/v2/Inner"}));
    let members = json!({
        "str": text, "list": {"type": "array", "items": text}, "int": {"type": "integer"}, "v2": inner,
        "float": {"type": "number"}, "bool": {"type": "boolean"}, "field": text, "lastOne": inner,
        "dict": {"type": "object", "additionalProperties": text},
    });
    let source = json!({"definitions": {
        "ClientRequest": {"oneOf": [{"properties": {"method": {"enum": ["a"]}, "id": true}, "required": ["method", "id"]}]},
        "ServerNotification": {"oneOf": [{"properties": {"method": {"enum": ["b"]}}, "required": ["method"]}]},
        "Closed": {"type": "object", "properties": members},
        "Open": {"type": "object", "properties": members, "additionalProperties": text},
        "Outward": {"type": "array", "items": inner},
        "v2": {
            "Inner": {"type": "object", "properties": {"closed": {"$ref": "#/definitions/Closed"}}},
            "Inward": {"$ref": "#/definitions/Outward"},
        },
    }});
    let project = Project::new([("hidden", &read::from_value(&source).unwrap())]);
    let program = "import hidden\n\n\
        value = hidden.Closed(str='a', list=['b'], int=1, v2=hidden.v2.Inner(), last_one=hidden.v2.Inner())\n\
        both: hidden.v2.Inward = [hidden.v2.Inner(closed=value)]\n";
    std::fs::write(project.path().join("program.py"), program).unwrap();
    python::lint(project.path());
    let text = r#"{"str":"a","list":["b"],"int":1,"v2":{},"float":0.5,"bool":true,"field":"c","lastOne":{},"dict":{}}"#;
    let questions = [("hidden.Closed", text), ("hidden.Open", text), ("hidden.v2.Inward", "[{}]")];
    for ((_, text), answer) in questions.iter().zip(project.ask(&questions)) {
        assert_eq!(answer.unwrap().json(), serde_json::from_str::<Value>(text).unwrap());
    }
}
