//! Lays out the example of a finding.

use serde_json::Value;

/// The columns that one line may fill.
const WIDTH: usize = 96;

/// JSON in which each part that fits on the rest of its line stays on one line.
pub fn wrapped(example: &Value) -> String {
    let mut text = String::new();
    write(&mut text, example, 0, 0);
    text
}

/// Appends `value` to a line that has `indent` spaces and then a label of `label_width`.
fn write(text: &mut String, value: &Value, indent: usize, label_width: usize) {
    // Writing stops when the room is full, so a large value is not serialized again at each level.
    let room = WIDTH.saturating_sub(indent + label_width);
    let fits = serde_json::to_writer(&mut [0_u8; WIDTH][..room], value).is_ok();
    let (open, parts, close): (_, Vec<_>, _) = match value {
        // The indentation stops growing where nothing would fit after it.
        _ if fits || indent >= WIDTH => {
            return *text += &value.to_string();
        }
        Value::Array(items) if !items.is_empty() => {
            ('[', items.iter().map(|item| (String::new(), item)).collect(), ']')
        }
        Value::Object(members) if !members.is_empty() => {
            let label = |name: &str| format!("{}: ", Value::from(name));
            ('{', members.iter().map(|(name, value)| (label(name), value)).collect(), '}')
        }
        _ => return *text += &value.to_string(),
    };
    let inner = indent + 2;
    for (index, (label, part)) in parts.into_iter().enumerate() {
        *text += &format!("{}\n{:inner$}{label}", if index == 0 { open } else { ',' }, "");
        write(text, part, inner, label.len());
    }
    *text += &format!("\n{:indent$}{close}", "");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::escape::for_log;

    #[test]
    fn an_example_stays_the_same_json_when_wrapped_and_escaped() {
        let example = json!({"a\u{1b}[2J": ["\u{9b}\u{202e}##[error]", "x".repeat(120), {}], "b": {"c": []}});
        let shown: String = wrapped(&example).lines().map(for_log).collect();
        assert!(shown.is_ascii() && !shown.contains("##[") && !shown.contains('\u{1b}'), "{shown}");
        assert_eq!(serde_json::from_str::<Value>(&shown).unwrap(), example);
    }

    #[test]
    fn a_deep_example_is_indented_only_as_far_as_a_line_is_wide() {
        let example = (0..120).fold(json!(0), |inner, _| json!([inner]));
        let shown = wrapped(&example);
        assert_eq!(shown.lines().count(), WIDTH + 1);
        assert_eq!(serde_json::from_str::<Value>(&shown).unwrap(), example);
    }
}
