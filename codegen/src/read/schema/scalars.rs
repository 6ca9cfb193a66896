//! The keywords for strings, numbers and listed values.

use serde_json::Value;

use super::Node;
use crate::Result;
use crate::contract::{Bound, Number, Shape, Syntax, Text};

pub fn text(schema: &Node) -> Result<Text> {
    let pattern = schema.get("pattern").map(|node| node.pattern(node.string()?)).transpose()?;
    Ok(Text {
        min_length: schema.count("minLength")?.unwrap_or(0),
        max_length: schema.count("maxLength")?,
        patterns: pattern.into_iter().collect(),
        format: schema.text("format").map(str::to_owned),
        syntaxes: schema.list("x-syntaxes")?.iter().map(syntax).collect::<Result<_>>()?,
        enforced: schema.get("x-checked").map(|check| own_check(&check)).transpose()?,
    })
}

fn own_check(check: &Node) -> Result<Box<Text>> {
    let patterns =
        check.list("patterns")?.iter().map(|node| node.pattern(node.string()?)).collect::<Result<_>>()?;
    Ok(Box::new(Text { patterns, ..text(check)? }))
}

fn syntax(name: &Node) -> Result<&'static Syntax> {
    Syntax::named(name.string()?)
        .ok_or_else(|| name.error("this wiredrift does not know this syntax").help("upgrade wiredrift"))
}

pub fn number(schema: &Node) -> Result<Number> {
    let width = schema.text("format").and_then(|format| format.parse().ok());
    let mut number = width.map(Number::of_width).unwrap_or_default();
    let given = |keyword| {
        let number = |node: Node| node.value.as_number().cloned().ok_or_else(|| node.malformed("a number"));
        schema.get(keyword).filter(|node| !node.value.is_boolean()).map(number).transpose()
    };
    // Draft-04 makes a bound exclusive with a flag beside it.
    let bound = |keyword, exclusive| Ok(given(keyword)?.map(|value| Bound { value, exclusive }));
    for (minimum, maximum) in [
        (
            bound("minimum", schema.flag("exclusiveMinimum"))?,
            bound("maximum", schema.flag("exclusiveMaximum"))?,
        ),
        (bound("exclusiveMinimum", true)?, bound("exclusiveMaximum", true)?),
    ] {
        number = number.and(Number { minimum, maximum, ..Number::default() });
    }
    for keyword in ["multipleOf", "divisibleBy"] {
        let Some(divisor) = given(keyword)? else { continue };
        if divisor.as_f64().is_none_or(|divisor| divisor <= 0.0) {
            return Err(schema.need(keyword)?.malformed("a number above 0"));
        }
        number.multiple_of.push(divisor);
    }
    number.enforced = schema.get("x-enforced").map(|range| self::number(&range).map(Box::new)).transpose()?;
    Ok(number)
}

/// What `enum` and `const` allow, if either is there.
pub fn listed_values(schema: &Node) -> Result<Option<Shape>> {
    let constant = |node: Node| Shape::constant(Value::clone(node.value));
    let listed = match schema.get("enum").map(|_| schema.list("enum")).transpose()?.as_deref() {
        Some([only]) => Some(constant(*only)),
        values => values.map(|values| Shape::any_of(values.iter().copied().map(constant))),
    };
    Ok(listed.into_iter().chain(schema.get("const").map(constant)).reduce(Shape::and))
}
