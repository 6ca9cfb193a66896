//! Mutates a line of JSON as a tree. Few changes to its bytes would get past the parser.

use fastrand::Rng;
use serde_json::{Value, json};

const NAMES: [&str; 14] = [
    "",
    "a",
    "A",
    "b",
    "type",
    "self",
    "__proto__",
    "../x",
    "*/\"\"\"",
    "a\nb",
    "é",
    "1",
    "Root",
    "ClientRequest",
];

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let random = &mut Rng::with_seed(seed.into());
    match with_mutated_line(&data[..size], random).filter(|text| text.len() <= max_size && random.u8(..4) > 0)
    {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

fn with_mutated_line(bytes: &[u8], random: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = str::from_utf8(bytes).ok()?.lines().map(str::to_owned).collect();
    let line = random.choice(&mut lines)?;
    let mut document: Value = line.parse().ok()?;
    let mut pointers = Vec::new();
    collect_pointers(&document, String::new(), &mut pointers);
    let [target, other] = [(); 2].map(|()| &pointers[random.usize(..pointers.len())]);
    let new = match random.u8(..4) {
        0 => json!({ "$ref": format!("#{other}") }),
        1 => scalar(random),
        _ => document.pointer(other)?.clone(),
    };
    mutate(document.pointer_mut(target)?, new, random)?;
    *line = document.to_string();
    Some(lines.join("\n"))
}

fn mutate(value: &mut Value, new: Value, random: &mut Rng) -> Option<()> {
    match (random.u8(..8), value) {
        (0, Value::Object(members)) => _ = members.remove(&random.choice(members.keys())?.clone()),
        (0, Value::Array(items)) => _ = items.pop(),
        (1, Value::Object(members)) => _ = members.insert(random.choice(NAMES)?.into(), new),
        (2..5, Value::Object(members)) => _ = members.insert(keyword(random)?.into(), new),
        (1..5, Value::Array(items)) => items.push(new),
        (5, value @ Value::Object(_)) => {
            *value = json!({ random.choice(["allOf", "anyOf", "oneOf"])?: [value.take(), new] });
        }
        (6, value @ Value::Object(_)) => *value = new,
        (_, value) => *value = scalar(random),
    }
    Some(())
}

fn scalar(random: &mut Rng) -> Value {
    let numbers = [json!(0), json!(1), json!(2), json!(-1), json!(0.5), json!(1e308), json!(u64::MAX)];
    match random.u8(..4) {
        0 => random.choice([json!(true), json!(false), json!(null), json!({}), json!([])]).into(),
        1 => random.choice(numbers).into(),
        2 => random.choice(["object", "array", "string", "integer", "number", "boolean", "null"]).into(),
        _ => random.choice(NAMES).into(),
    }
}

/// One of the dictionary's names of members.
fn keyword(random: &mut Rng) -> Option<&'static str> {
    let words = include_str!("../words.dict").lines();
    random
        .choice(Vec::from_iter(words.filter_map(|word| word.strip_prefix(r#""\""#)?.strip_suffix(r#"\":""#))))
}

fn collect_pointers(value: &Value, pointer: String, found: &mut Vec<String>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect_pointers(item, format!("{pointer}/{index}"), found);
    }
    for (name, inner) in value.as_object().into_iter().flatten() {
        collect_pointers(inner, format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")), found);
    }
    found.push(pointer);
}
