//! The text for a `bigint`: its guard and its constants.

use serde_json::Value;

use super::condition::Condition;
use super::module::{Runtime, TsModule};
use super::syntax::{self, string};
use crate::contract::number::float;
use crate::contract::{Bound, Number, Width, is_long_integer};

impl TsModule<'_> {
    /// The name of a function of `runtime/bigint.ts`.
    pub fn big(&mut self, function: &str) -> String {
        self.uses(Runtime::Bigint);
        format!("big.{function}")
    }

    /// The condition that `subject` is in the range of `number`.
    pub fn bigint_range(&mut self, number: &Number, subject: &str) -> Condition {
        // JSON Schema leaves these out, since no other reader could take them.
        let (least, most) = match number.width {
            Some(Width::Int128) => (Some(i128::MIN.to_string()), Some(i128::MAX.to_string())),
            Some(Width::Uint128) => (None, Some(u128::MAX.to_string())),
            _ => (None, None),
        };
        let least = number.minimum.as_ref().map(|bound| last_inside(bound, 1)).or(least);
        let most = number.maximum.as_ref().map(|bound| last_inside(bound, -1)).or(most);
        let [least, most] = [least, most].map(|digits| digits.map(|digits| self.bound(&digits)));
        let range = match (least, most) {
            (least, Some(most)) => vec![least.unwrap_or("undefined".into()), most],
            (least, None) => Vec::from_iter(least),
        };
        Condition::Call(self.big("isBigint"), [vec![subject.to_owned()], range].concat().join(", "))
    }

    fn bound(&mut self, digits: &str) -> String {
        if digits.parse::<i32>().is_ok() {
            return digits.into();
        }
        let constant = format!(" = /* @__PURE__ */ {}({});", self.big("of"), string(digits));
        self.local("const", "bound".into(), constant)
    }

    /// A JSON value as an expression, in which a long integer is a `bigint`.
    pub fn exact_literal(&mut self, value: &Value) -> String {
        syntax::literal_with(value, &mut |part| {
            let long = part.as_number().filter(|n| is_long_integer(n))?;
            Some(format!("{}(\"{long}\")", self.big("of")))
        })
    }
}

/// The digits of the last integer that `bound` allows. `inward` is 1 for a minimum, and -1 for a maximum.
fn last_inside(bound: &Bound, inward: i128) -> String {
    let exact = float(&bound.value);
    let whole = if inward > 0 { exact.ceil() } else { exact.floor() };
    let step = if bound.exclusive && whole == exact { inward } else { 0 };
    let digits = bound.value.as_i128().map_or_else(|| format!("{whole:.0}"), |whole| whole.to_string());
    digits.parse::<i128>().map_or(digits, |whole| whole.saturating_add(step).to_string())
}
