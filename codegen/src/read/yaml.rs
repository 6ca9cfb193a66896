//! YAML 1.2 as JSON. The library parses the syntax, and this file applies the core schema and expands aliases.

use foldhash::HashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};
use serde_json::{Map, Number, Value};

use super::copies::{Copies, Extent};
use super::file::{DEEPEST_JSON, empty_file};
use crate::{Error, Result};

const ALIASES: &str = "YAML aliases";

struct Composer<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// Where the latest event starts.
    position: Marker,
    anchors: HashMap<usize, Anchored>,
    copies: &'a mut Copies,
}

struct Anchored {
    value: Value,
    extent: Extent,
}

/// Reads the one document of `text`, and adds the values that it copies to `copies`.
pub fn parse(text: &str, copies: &mut Copies) -> Result<Value> {
    let (position, anchors) = Default::default();
    let mut composer = Composer { events: Parser::new_from_str(text), position, anchors, copies };
    composer.only_document().map_err(|error| {
        error.at(format_args!("line {} column {}", composer.position.line(), composer.position.col() + 1))
    })
}

impl<'a> Composer<'a> {
    fn next(&mut self) -> Result<Event<'a>> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                self.position = span.start;
                Ok(event)
            }
            Some(Err(cause)) => {
                self.position = *cause.marker();
                // The parser looks ahead in `[` and `{`, and so can reach its own limit first.
                Err(match cause.info() {
                    "recursion limit exceeded" => too_deep(),
                    cause => invalid(cause).help("fix the file at that line"),
                })
            }
            None => Ok(Event::StreamEnd),
        }
    }

    /// Skips empty documents, such as the one after a final `---`.
    fn only_document(&mut self) -> Result<Value> {
        let mut document = None;
        loop {
            match self.next()? {
                Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
                Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() => {}
                Event::StreamEnd => {
                    return document.ok_or_else(empty_file);
                }
                _ if document.is_some() => {
                    return Err(Error::new("the file has more than one YAML document")
                        .help("give each document a file of its own, and join them with `$ref`"));
                }
                first => document = Some(self.value(first, 0)?),
            }
        }
    }

    /// The value that starts with `event`, inside `depth` collections.
    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<Value> {
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => (scalar(&text, style, tag.as_deref())?, anchor),
            Event::SequenceStart(anchor, tag) => {
                check_collection(tag.as_deref(), "seq", depth)?;
                (self.sequence(depth + 1)?, anchor)
            }
            Event::MappingStart(anchor, tag) => {
                check_collection(tag.as_deref(), "map", depth)?;
                (self.mapping(depth + 1)?, anchor)
            }
            Event::Alias(anchor) => {
                let anchored = self.anchors.get(&anchor).ok_or_else(|| {
                    Error::new("this YAML alias is inside its own anchor")
                        .help("use `$ref` for a type that contains itself")
                })?;
                check_depth(depth + anchored.extent.height)?;
                self.copies.add(anchored.extent.size, ALIASES)?;
                return Ok(anchored.value.clone());
            }
            _ => return Err(invalid("expected a value").help("fix the file at that line")),
        };
        if anchor != 0 {
            let extent = Extent::of(&value);
            self.copies.add(extent.size, ALIASES)?;
            self.anchors.insert(anchor, Anchored { value: value.clone(), extent });
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(items.into()),
                event => items.push(self.value(event, depth)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value> {
        let (mut members, mut merged) = (Map::new(), Vec::new());
        loop {
            let key = match self.next()? {
                Event::MappingEnd => break,
                // Merge keys are not in the core schema, but as a member `<<` would drop keywords in silence.
                Event::Scalar(text, ScalarStyle::Plain, _, None) if text == "<<" => {
                    merged.push((members.len(), self.merged_members(depth)?));
                    continue;
                }
                // A key is text as it is written, so `200` and `1.10` are "200" and "1.10".
                Event::Scalar(text, _, anchor, _) => {
                    if anchor != 0 {
                        self.value(
                            Event::Scalar(text.clone(), ScalarStyle::DoubleQuoted, anchor, None),
                            depth,
                        )?;
                    }
                    text.into_owned()
                }
                event => match self.value(event, depth)? {
                    Value::String(text) => text,
                    Value::Array(_) | Value::Object(_) => {
                        return Err(Error::new(
                            "this YAML key is a list or a mapping, which JSON cannot hold",
                        )
                        .help("put the key in quotes"));
                    }
                    other => other.to_string(),
                },
            };
            if members.contains_key(&key) {
                return Err(invalid(&format!("the key `{key}` is repeated")).help("keep one of the two"));
            }
            let event = self.next()?;
            members.insert(key, self.value(event, depth)?);
        }
        Ok(if merged.is_empty() { members } else { merge(members, merged) }.into())
    }

    /// The members that the value of a `<<` key brings.
    fn merged_members(&mut self, depth: usize) -> Result<Vec<(String, Value)>> {
        let event = self.next()?;
        let mappings = match self.value(event, depth)? {
            Value::Array(mappings) => mappings,
            mapping => vec![mapping],
        };
        let mut members = Vec::new();
        for mapping in mappings {
            let Value::Object(mapping) = mapping else {
                return Err(
                    invalid("`<<` can only merge mappings").help("write `\"<<\"` for a key of that name")
                );
            };
            members.extend(mapping);
        }
        Ok(members)
    }
}

/// Puts each list of merged members at its position among `own`. Own members win, and then earlier ones.
fn merge(own: Map<String, Value>, merged: Vec<(usize, Vec<(String, Value)>)>) -> Map<String, Value> {
    let (mut all, mut own, mut done) = (Map::new(), own.into_iter(), 0);
    for (position, members) in merged {
        all.extend(own.by_ref().take(position - done));
        done = position;
        for (key, value) in members {
            all.entry(key).or_insert(value);
        }
    }
    all.extend(own);
    all
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value> {
    let Some(tag) = tag else {
        return if style == ScalarStyle::Plain { plain_scalar(text) } else { Ok(text.into()) };
    };
    let fits: fn(&Value) -> bool = match tag_name(tag).as_str() {
        "!" | "!!str" | "!!binary" | "!!timestamp" => return Ok(text.into()),
        "!!null" => Value::is_null,
        "!!bool" => Value::is_boolean,
        "!!int" | "!!float" => Value::is_number,
        _ => return Err(unknown_tag(tag)),
    };
    Some(plain_scalar(text)?)
        .filter(fits)
        .ok_or_else(|| invalid(&format!("this value is no `{}`", tag_name(tag))).help("remove the tag"))
}

/// An unquoted scalar in the core schema, where `no`, `on` and dates are strings.
fn plain_scalar(text: &str) -> Result<Value> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let float = match text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Value::Null),
        "true" | "True" | "TRUE" => return Ok(true.into()),
        "false" | "False" | "FALSE" => return Ok(false.into()),
        ".nan" | ".NaN" | ".NAN" => f64::NAN,
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => f64::INFINITY,
        _ if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            return Ok(text.into());
        }
        _ if let Ok(integer) = text.parse::<u64>() => return Ok(integer.into()),
        _ if let Ok(integer) = text.parse::<i64>() => return Ok(integer.into()),
        _ if let Some((digits, radix)) = with_radix(text) => match u64::from_str_radix(digits, radix) {
            Ok(integer) => return Ok(integer.into()),
            Err(_) => digits
                .chars()
                .filter_map(|digit| digit.to_digit(radix))
                .fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)),
        },
        _ if let Ok(float) = text.parse() => float,
        _ => return Ok(text.into()),
    };
    Number::from_f64(float).map(Value::Number).ok_or_else(|| {
        Error::new("JSON cannot hold this YAML number")
            .help("put it in quotes if it is text, or leave out a bound that is infinite")
    })
}

/// The digits and the base of an integer such as `0x1f` or `0o17`.
fn with_radix(text: &str) -> Option<(&str, u32)> {
    let (digits, radix) = text.strip_prefix("0x").zip(Some(16)).or(text.strip_prefix("0o").zip(Some(8)))?;
    (!digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))).then_some((digits, radix))
}

fn tag_name(tag: &Tag) -> String {
    format!("{}{}", tag.handle, tag.suffix).replace("tag:yaml.org,2002:", "!!")
}

fn unknown_tag(tag: &Tag) -> Error {
    Error::new(format!("the YAML tag `{}` has no meaning in JSON", tag_name(tag)))
        .help("remove the tag; `$ref` includes another file")
}

fn check_collection(tag: Option<&Tag>, kind: &str, depth: usize) -> Result<()> {
    match tag.filter(|tag| ![format!("!!{kind}"), "!".into()].contains(&tag_name(tag))) {
        Some(tag) => Err(unknown_tag(tag)),
        None => check_depth(depth + 1),
    }
}

fn check_depth(depth: usize) -> Result<()> {
    if depth > DEEPEST_JSON { Err(too_deep()) } else { Ok(()) }
}

fn too_deep() -> Error {
    Error::new(format!("YAML may nest {DEEPEST_JSON} levels deep"))
        .help("move inner schemas to `definitions`")
}

fn invalid(cause: &str) -> Error {
    Error::new(format!("invalid YAML: {cause}"))
}
