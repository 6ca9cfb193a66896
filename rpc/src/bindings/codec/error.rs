//! Why a value could not be read, and where.

use std::fmt;

use super::view::Constant;
use crate::error_path;

/// Why a value could not be read, and where.
#[derive(Clone)]
pub struct ReadError(Box<Details>);

#[derive(Clone)]
struct Details {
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
    /// A member appears twice.
    Repeated(&'static str),
    /// A constant member has another value.
    NotConstant(&'static str, Constant<'static>),
    /// The deserializer failed. Its own error is the one to report.
    Input,
}

impl ReadError {
    #[cold]
    pub(super) fn new(cause: Cause) -> Self {
        Self(Box::new(Details { cause, path: Vec::new() }))
    }

    /// Prepends a key or index to the path.
    #[cold]
    pub(super) fn inside(mut self, step: &dyn fmt::Display) -> Self {
        self.0.path.push(step.to_string());
        self
    }

    pub(super) fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// Innermost step first.
    pub(super) fn path(&self) -> &[String] {
        &self.0.path
    }

    pub(super) fn depth(&self) -> usize {
        self.0.path.len()
    }

    pub(super) fn locate(mut self) -> error_path::Located {
        let message = match self.0.cause {
            Cause::Mismatch { expected, found } => format!("expected {expected}, found {found}"),
            Cause::Missing(name) => format!("missing member `{name}`"),
            Cause::Repeated(name) => format!("duplicate member `{name}`"),
            Cause::NotConstant(name, constant) => {
                self.0.path.insert(0, name.to_owned());
                format!("expected {constant}")
            }
            Cause::Input => "the input is broken".to_owned(),
        };
        error_path::Located { pointer: error_path::pointer(&self.0.path), message }
    }
}
