//! Where in a contract a difference is.

use std::fmt;

use crate::contract::{Shape, TypeName, pointer_step};

/// A type, a variant of it, and a path in its values.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// `None` is the frame itself.
    pub type_name: Option<TypeName>,
    /// A JSON pointer, in which `*` is any item or entry.
    pub path: String,
    pub variant: Option<String>,
}

impl Place {
    /// The type that the new shape names, or this place if it names none.
    pub fn entering(&self, [new, old]: [&Shape; 2]) -> Self {
        match (new, old) {
            (Shape::Ref(name), _) => Self { type_name: Some(name.clone()), ..Self::default() },
            // A recursive type of the old version must not lead to ever longer paths.
            (_, Shape::Ref(name)) if self.path.len() > 256 => {
                Self { type_name: Some(name.clone()), ..Self::default() }
            }
            _ => self.clone(),
        }
    }

    pub fn member(&self, name: &str) -> Self {
        Self { path: format!("{}/{}", self.path, pointer_step(name)), ..self.clone() }
    }

    pub fn in_variant(&self, label: Option<&str>) -> Self {
        Self { variant: label.map(str::to_owned).or_else(|| self.variant.clone()), ..self.clone() }
    }
}

/// `` `approvalId` in the variant `exec` of `v2/Event` ``
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path.strip_prefix('/') {
            write!(f, "`{path}` in ")?;
        }
        if let Some(variant) = &self.variant {
            write!(f, "the variant `{variant}` of ")?;
        }
        match &self.type_name {
            Some(name) => write!(f, "`{name}`"),
            None => f.write_str("the frame"),
        }
    }
}
