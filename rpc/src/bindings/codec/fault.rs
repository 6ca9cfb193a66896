//! Why a value could not be read, and where.

use std::fmt;

use super::{Constant, Token};
use crate::error_path;

/// An error quotes at most this many characters of a string.
const MOST_QUOTED: usize = 40;

/// Why a value could not be read, and where.
#[derive(Clone)]
pub struct Fault(Box<Located>);

#[derive(Clone)]
struct Located {
    cause: Cause,
    /// Innermost step first.
    path: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Cause {
    /// The value is not of the kind that was expected.
    Mismatch { expected: String, found: String },
    /// A required member is not there.
    Missing(&'static str),
    /// A member stands twice.
    Repeated(&'static str),
    /// A member that has one value has another.
    NotConstant(&'static str, Constant<'static>),
    /// The deserializer failed. Its own error is the one to report.
    Input,
}

impl Fault {
    #[cold]
    pub(super) fn new(cause: Cause) -> Self {
        Self(Box::new(Located { cause, path: Vec::new() }))
    }

    #[cold]
    pub(super) fn mismatch(expected: impl Into<String>, found: &Token) -> Self {
        let found = match found {
            Token::Null => "null".to_owned(),
            Token::Bool(value) => value.to_string(),
            Token::Number(number) => number.to_string(),
            Token::Str(text) if text.len() <= MOST_QUOTED => format!("{text:?}"),
            Token::Str(_) => "a string".to_owned(),
            Token::Array(_) => "an array".to_owned(),
            Token::Object(_) => "an object".to_owned(),
        };
        Self::new(Cause::Mismatch { expected: expected.into(), found })
    }

    /// The same fault, seen from the array or object around it.
    #[cold]
    pub(super) fn inside(mut self, step: &dyn fmt::Display) -> Self {
        self.0.path.push(step.to_string());
        self
    }

    pub(super) fn cause(&self) -> &Cause {
        &self.0.cause
    }

    pub(super) fn depth(&self) -> usize {
        self.0.path.len()
    }

    pub(super) fn locate(mut self) -> error_path::Located {
        let message = match self.0.cause {
            Cause::Mismatch { expected, found } => format!("expected {expected}, found {found}"),
            Cause::Missing(name) => format!("missing member `{name}`"),
            Cause::Repeated(name) => format!("the member `{name}` stands twice"),
            Cause::NotConstant(name, constant) => {
                self.0.path.insert(0, name.to_owned());
                format!("expected {constant}")
            }
            Cause::Input => "the input is broken".to_owned(),
        };
        error_path::Located { pointer: error_path::pointer(&self.0.path), message }
    }
}

impl fmt::Display for Constant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Str(text) => write!(f, "{text:?}"),
        }
    }
}
