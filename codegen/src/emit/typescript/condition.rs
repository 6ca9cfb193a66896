//! Boolean expressions, and how they are laid out.

use std::fmt;

use super::syntax::{drop_repeats, fits_a_line, indented};

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// A comparison or a negation.
    Plain(String),
    /// A function and its arguments.
    Call(String, String),
    /// All are true.
    All(Vec<Condition>),
    /// At least one is true.
    Any(Vec<Condition>),
}

impl Condition {
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        let flat =
            conditions.into_iter().flat_map(|c| if let Self::All(inner) = c { inner } else { vec![c] });
        Self::joined(flat.collect(), Self::All)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        let flat =
            conditions.into_iter().flat_map(|c| if let Self::Any(inner) = c { inner } else { vec![c] });
        Self::joined(flat.collect(), Self::Any)
    }

    fn joined(mut conditions: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        drop_repeats(&mut conditions, |condition| condition);
        if conditions.len() == 1 { conditions.remove(0) } else { join(conditions) }
    }

    /// The statement that returns it.
    pub fn returned(&self) -> String {
        let text = self.to_string();
        if self.is_joined() && text.contains('\n') {
            format!("return (\n  {}\n);", indented(&text))
        } else {
            format!("return {text};")
        }
    }

    fn is_joined(&self) -> bool {
        matches!(self, Self::All(_) | Self::Any(_))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operands, operator, if_empty) = match self {
            Self::Plain(text) => return f.write_str(text),
            Self::Call(function, arguments) => return write!(f, "{function}({arguments})"),
            Self::All(operands) => (operands, "&&", "true"),
            Self::Any(operands) => (operands, "||", "false"),
        };
        let operand = |operand: &Self| match operand.to_string() {
            text if operand.is_joined() => format!("({})", indented(&text)),
            text => text,
        };
        let operands: Vec<_> = operands.iter().map(operand).collect();
        let gap = if fits_a_line(&operands) { ' ' } else { '\n' };
        f.write_str(&if operands.is_empty() {
            if_empty.into()
        } else {
            operands.join(&format!(" {operator}{gap}"))
        })
    }
}
