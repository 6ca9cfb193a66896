//! The limit on what a source may have copied. Without one, a small file could expand to fill the memory.

use serde_json::Value;

use crate::{Error, Result};

const MOST_VALUES: usize = 1_000_000;
/// Long text counts as one more value for each of this many bytes.
const BYTES_PER_VALUE: usize = 64;

/// How many JSON values have been copied so far.
#[derive(Clone, Copy, Default)]
pub struct Copies(usize);

impl Copies {
    /// Counts `size` more values. `cause` names what copies them, in the plural.
    pub fn add(&mut self, size: usize, cause: &str) -> Result<()> {
        self.0 += size;
        if self.0 > MOST_VALUES {
            return Err(Error::new(format!("{cause} expand to more than the limit of {MOST_VALUES} values"))
                .help("make each large schema a named type and refer to that, which copies nothing"));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Extent {
    /// The number of values.
    pub size: usize,
    /// How many collections deep they go.
    pub height: usize,
}

impl Extent {
    pub fn of(value: &Value) -> Self {
        let add = |outer: Self, (key, inner): (&str, &Value)| {
            let inner = Self::of(inner);
            let size = outer.size + key.len() / BYTES_PER_VALUE + inner.size;
            Self { size, height: outer.height.max(inner.height + 1) }
        };
        let empty = Self { size: 1, height: 1 };
        match value {
            Value::Array(items) => items.iter().map(|item| ("", item)).fold(empty, add),
            Value::Object(members) => members.iter().map(|(key, inner)| (&**key, inner)).fold(empty, add),
            Value::String(text) => Self { size: 1 + text.len() / BYTES_PER_VALUE, height: 0 },
            _ => Self { size: 1, height: 0 },
        }
    }
}
