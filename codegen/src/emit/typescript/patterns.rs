//! Tests for patterns: JavaScript's `RegExp` where that is safe, and else the matcher of `runtime/pattern.ts`.

use serde_json::{Value, json};

use super::module::{Runtime, TsModule};
use super::syntax;
use crate::contract::pattern::Expr;
use crate::contract::{Contract, Pattern, Shape};

impl TsModule<'_> {
    /// The name of a function that tests whether a string matches.
    pub fn pattern(&mut self, pattern: &Pattern) -> String {
        let source = syntax::string(&pattern.ecmascript().unwrap_or_default());
        let test = match pattern.is_risky().then(|| pattern.widened()).flatten() {
            None => format!("{}({source}, \"u\")", self.json("pattern")),
            Some(expr) => {
                self.uses(Runtime::Pattern);
                let confirm =
                    if pattern.has_back_reference() { format!(", {source}") } else { String::new() };
                format!("linearPattern({}{confirm})", tree(&expr))
            }
        };
        self.local("const", "matchesPattern".into(), format!(" = /* @__PURE__ */ {test};"))
    }
}

/// Whether any guard needs `runtime/pattern.ts`.
pub fn has_risky_pattern(contract: &Contract) -> bool {
    let mut is_found = false;
    for definition in contract.types.values() {
        definition.shape.walk(&mut |shape| match shape {
            Shape::String(text) => is_found |= text.patterns.iter().any(Pattern::is_risky),
            Shape::Object(object) => {
                is_found |= object.patterns.iter().any(|(pattern, _)| pattern.is_risky())
            }
            _ => {}
        });
    }
    is_found
}

/// The expression as the runtime's `Tree`.
fn tree(expr: &Expr) -> Value {
    let trees = |parts: &[Expr]| Value::from_iter(parts.iter().map(tree));
    match expr {
        Expr::Class(class) => {
            json!([
                "class",
                Vec::from_iter(class.iter().map(|range| [range.start(), range.end()].map(u32::from)))
            ])
        }
        Expr::Start => json!(["start"]),
        Expr::End => json!(["end"]),
        Expr::Sequence(parts) => json!(["sequence", trees(parts)]),
        Expr::Either(options) => json!(["either", trees(options)]),
        Expr::Repeat { inner, least, most, .. } => json!(["repeat", tree(inner), least, most]),
        Expr::Look { inner, is_behind, is_negated } => {
            json!([if *is_behind { "behind" } else { "ahead" }, tree(inner), !is_negated])
        }
        Expr::Group(_, inner) => tree(inner),
        // A widened expression has none.
        Expr::BackReference(_) => json!(["class", []]),
    }
}
