//! The one shape that outputs publish for a type that writes and reads differently.

use super::{About, Definition, Forms, Shape};

impl Definition {
    /// A type with these two forms.
    pub fn with_forms(written: Shape, read: Shape, about: About) -> Self {
        if written == read {
            return Self { shape: read, forms: None, about };
        }
        let shape = Shape::any_of([read.clone(), written.clone()]);
        Self { shape, forms: Some(Box::new(Forms { written, read })), about }
    }
}
