//! Why a value could not be read, and where.

use std::fmt;

use super::{Constant, Token};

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
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut steps: Vec<_> = self.0.path.iter().rev().map(String::as_str).collect();
        if let Cause::NotConstant(name, _) = self.cause() {
            steps.push(name);
        }
        if !steps.is_empty() {
            f.write_str("at ")?;
            steps.iter().try_for_each(|step| write!(f, "/{}", step.replace('~', "~0").replace('/', "~1")))?;
            f.write_str(": ")?;
        }
        match self.cause() {
            Cause::Mismatch { expected, found } => write!(f, "expected {expected}, found {found}"),
            Cause::Missing(name) => write!(f, "missing member `{name}`"),
            Cause::Repeated(name) => write!(f, "the member `{name}` stands twice"),
            Cause::NotConstant(_, constant) => write!(f, "expected {constant}"),
            Cause::Input => f.write_str("the input is broken"),
        }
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
