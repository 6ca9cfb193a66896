//! Every engine for patterns, against Node's `RegExp`.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use wiredrift::internals::contract::Pattern;
use wiredrift::internals::contract::pattern::Automaton;
use wiredrift::internals::emit::typescript;
use wiredrift_tests::node;

use crate::project::{Project, Question, STRICTEST, contract};

const LETTERS: [char; 10] = ['a', 'a', 'a', 'b', 'b', '1', ' ', '\n', 'é', '😀'];

fn random_pattern(rng: &mut Rng, depth: u8) -> String {
    let mut pattern = String::new();
    for _ in 0..rng.u8(1..4) {
        let pick =
            |rng: &mut Rng, pieces: &'static str| rng.choice(Vec::from_iter(pieces.split(' '))).unwrap();
        let atom = match rng.u8(..if depth == 0 { 6 } else { 12 }) {
            0 => {
                pattern += pick(rng, r"^ $ \b \B |");
                continue;
            }
            1..=5 => pick(rng, r"a a b . \w \W \s \d [ab] [^a] [^] [] \p{L} \u{1F600} \u00e9 [\d-] \1 \2")
                .to_owned(),
            6 | 7 => {
                pattern += &format!("({}{})", pick(rng, "?= ?! ?<= ?<!"), random_pattern(rng, depth - 1));
                continue;
            }
            8 => format!("(?:{}|{})", random_pattern(rng, depth - 1), random_pattern(rng, depth - 1)),
            _ => format!("({})", random_pattern(rng, depth - 1)),
        };
        pattern += &atom;
        if rng.bool() {
            pattern += pick(rng, "* + ? *? +? {2} {0,2} {2,} {1,9}?");
        }
    }
    pattern
}

fn with_patterns<'a>(sources: impl IntoIterator<Item = &'a str>) -> Value {
    let definition = |(index, source)| (format!("P{index}"), json!({"type": "string", "pattern": source}));
    json!({"definitions": Map::from_iter(sources.into_iter().enumerate().map(definition))})
}

#[test]
fn all_engines_agree_with_regexp() {
    let rounds = std::env::var("WIREDRIFT_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut rng = Rng::with_seed(1);
    let mut cases = Vec::new();
    while cases.len() < rounds {
        let source = random_pattern(&mut rng, 2);
        let source = if rng.bool() { format!("^(?:{source})$") } else { source };
        let text = |_| String::from_iter((0..rng.u8(..7)).filter_map(|_| rng.choice(LETTERS)));
        let texts = Vec::from_iter((0..25).map(text));
        // ECMAScript refuses a reference to a missing group.
        let pattern = Pattern::new(&source).ok().filter(|pattern| pattern.ecmascript().unwrap() == source);
        cases.extend(pattern.map(|pattern| (pattern, texts)));
    }
    let project = Project::of(&contract(&with_patterns(cases.iter().map(|(pattern, _)| pattern.source()))));
    project.compile(STRICTEST);
    project.lint();
    project.write(
        "cases.json",
        &Value::from_iter(cases.iter().map(|(p, texts)| json!([p.source(), texts]))).to_string(),
    );
    // Against the standard, V8 also starts in the middle of a surrogate pair. The prefix `^[^]*?` prevents that.
    let script = r#"
        import { readFileSync } from "node:fs";
        import * as guards from "./generated/index.js";
        const verdicts = JSON.parse(readFileSync("cases.json", "utf8")).map(([source, texts], index) =>
          texts.map((text) => [
            new RegExp(`^[^]*?(?:${source})`, "u").test(text),
            new RegExp(source, "u").test(text),
            guards[`isP${index}`](text),
          ]));
        console.log(JSON.stringify(verdicts));"#;
    let verdicts: Vec<Vec<[bool; 3]>> = serde_json::from_str(&node::run(project.path(), script)).unwrap();
    let mut matching = 0;
    for ((pattern, texts), verdicts) in cases.iter().zip(verdicts) {
        let mut automaton = pattern.automaton().unwrap();
        for (text, [expected, native, guard]) in texts.iter().zip(verdicts) {
            let case = format!("{} on {text:?}", pattern.source());
            assert_eq!(pattern.test(text), Some(expected), "{case}");
            assert!(guard == expected || guard == native, "{case}");
            let end = text.chars().try_fold(Automaton::START, |state, c| automaton.next(state, c)).unwrap();
            let is_match = automaton.matches(end).unwrap() && !automaton.is_dead(end);
            assert!(is_match == expected || (is_match && pattern.has_back_reference()), "{case}");
            matching += usize::from(expected);
        }
    }
    let risky = cases.iter().filter(|(pattern, _)| pattern.is_risky()).count();
    assert!(matching > 4 * rounds && (rounds / 5..rounds * 4 / 5).contains(&risky), "{matching}, {risky}");
}

#[test]
fn guards_answer_where_regexp_would_hang_or_throw() {
    let long = "word".repeat(20_000);
    let cases = [
        (r"^(\w+\s?)*$", long.clone(), format!("{long}!")),
        (r"^(?!\s)(?=(\w+\s?)*$)", long.clone(), format!("{long}!")),
        (r"^(\w+\s?)*\1$", "aa".into(), format!("{long}!")),
        (r"^\w*\w*\w*\w*\w*$", long.clone(), format!("{long}!")),
        (r"^(\w{1,9999999})+$", long.clone(), format!("{long}!")),
        (r"\A[[:alpha:]]+\z", "ab".into(), "Aa1z".into()),
        ("(?i)^abc$", "aBC".into(), "ab".into()),
    ];
    let project = Project::of(&contract(&with_patterns(cases.iter().map(|case| case.0))));
    project.compile(STRICTEST);
    for (index, (source, matching, other)) in cases.into_iter().enumerate() {
        let questions =
            [matching, other].map(|text| Question::new("generated", &format!("P{index}"), text.into()));
        assert_eq!(
            Vec::from_iter(project.ask(&questions).iter().map(|answer| answer.fits)),
            [true, false],
            "{source}"
        );
    }
}

#[test]
fn a_guard_refuses_nothing_for_a_pattern_that_is_not_understood() {
    let odd = json!({"$ref": "#/definitions/Odd"});
    let project = Project::of(&contract(&json!({"definitions": {
        "Odd": {"type": "string", "pattern": "\\G"},
        "Negated": {"not": odd},
        "One": {"oneOf": [odd, {"type": "string"}]},
        "Keyed": {"patternProperties": {"\\G": false}, "additionalProperties": false},
    }})));
    project.compile(STRICTEST);
    let cases =
        [("Odd", json!("a")), ("Negated", json!("a")), ("One", json!("a")), ("Keyed", json!({"a": 1}))];
    let answers = project.ask(&cases.map(|(name, value)| Question::new("generated", name, value)));
    assert!(answers.iter().all(|answer| answer.fits), "{answers:?}");
}

#[test]
fn ordinary_patterns_bring_no_matcher() {
    let files = typescript::files(&contract(&with_patterns(["^[a-z]+$", "(?i)^(?!x)[a-z]+$"]))).unwrap();
    assert!(files.values().all(|text| !text.contains("linearPattern")));
}
