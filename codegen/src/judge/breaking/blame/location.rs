//! Where in a contract a difference is.

use std::fmt;

use crate::contract::{Shape, TypeName, pointer_step};

/// A type, a variant of it, and a path in its values.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// `None` is the frame itself.
    pub type_name: Option<TypeName>,
    /// With no type, the code of the error object that it is in.
    error: Option<i64>,
    /// A JSON pointer, in which `*` is any item or entry.
    pub path: String,
    /// The innermost variant along the path: the length of the path that leads to it, and its name.
    variant: Option<(usize, String)>,
    /// Whether the path leads through a member that now has another type.
    is_retyped: bool,
    /// Whether the writer has one shape here, and it is compared with only one of the reader's variants.
    pub is_in_closest_variant: bool,
}

impl Location {
    pub fn of_type(name: &TypeName) -> Self {
        Self { type_name: Some(name.clone()), ..Self::default() }
    }

    pub fn of_error(code: i64) -> Self {
        Self { error: Some(code), ..Self::default() }
    }

    /// The start of the type that the new shape refers to, or this location if it is not a reference.
    pub fn entering(&self, [new, old]: [&Shape; 2]) -> Self {
        match (new, old) {
            (Shape::Ref(name), _) => Self::of_type(name),
            // A recursive type of the old version must not lead to ever longer paths.
            (_, Shape::Ref(name)) if self.path.len() > 256 => Self::of_type(name),
            _ => self.clone(),
        }
    }

    /// This location, marked as a member whose type was replaced by another. A path can be marked only once, so that
    /// recursive types terminate.
    pub fn retyped(&self) -> Option<Self> {
        (self.type_name.is_some() && !self.is_retyped).then(|| Self { is_retyped: true, ..self.clone() })
    }

    /// Whether both are at the same path of the same type, in whichever variant.
    pub fn is_same_place(&self, other: &Self) -> bool {
        (&self.type_name, &self.path) == (&other.type_name, &other.path)
    }

    pub fn is_retyped(&self) -> bool {
        self.is_retyped
    }

    pub fn variant_name(&self) -> Option<&str> {
        self.variant.as_ref().map(|(_, name)| name.as_str())
    }

    pub fn at(self, path: String) -> Self {
        Self { path, variant: None, ..self }
    }

    pub fn member(&self, name: &str) -> Self {
        Self { path: format!("{}/{}", self.path, pointer_step(name)), ..self.clone() }
    }

    pub fn in_closest_variant(&self) -> Self {
        Self { is_in_closest_variant: true, ..self.clone() }
    }

    /// This location inside a variant. Where unions are nested at one path, the outer variant's name is kept.
    pub fn in_variant(&self, label: Option<&str>) -> Self {
        let label = label.filter(|_| self.variant.as_ref().is_none_or(|(at, _)| *at < self.path.len()));
        Self {
            variant: label.map(|label| (self.path.len(), label.to_owned())).or_else(|| self.variant.clone()),
            ..self.clone()
        }
    }
}

/// `` `approvalId` in the variant `exec` of `v2/Event` ``
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (outer, inner) = self.path.split_at(self.variant.as_ref().map_or(0, |(at, _)| *at));
        let path = |f: &mut fmt::Formatter<'_>, path: &str| {
            path.strip_prefix('/').map_or(Ok(()), |path| write!(f, "`{path}` in "))
        };
        // The path into an externally tagged variant starts with its name.
        let content = self.variant_name().and_then(|name| inner.strip_prefix('/')?.strip_prefix(name));
        path(f, content.filter(|rest| rest.starts_with('/')).unwrap_or(inner))?;
        if let Some((_, variant)) = &self.variant {
            write!(f, "the variant `{variant}` of ")?;
        }
        path(f, outer)?;
        match (&self.type_name, self.error) {
            (Some(name), _) => write!(f, "`{name}`"),
            (_, Some(code)) => write!(f, "the error {code}"),
            _ => f.write_str("the frame"),
        }
    }
}
