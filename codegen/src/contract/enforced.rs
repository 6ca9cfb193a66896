//! What a Rust type enforces beyond its schema, as trials on the real type found it.
//!
//! These facts are close to the truth, but not exact: a URL's grammar is more than a pattern. So they serve
//! `breaking` and `roundtrip`, and no output publishes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use strum_macros::{Display, EnumString};

use super::combine::both_texts;
use super::{Array, Contract, Definition, Form, Member, Number, Shape, Text};

/// What a reader does with a member that it cannot read, where it does not fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum OnError {
    /// It uses a default, as serde_with's `DefaultOnError` does.
    Default,
    /// It leaves out the wrong items of a list or entries of a map, as `VecSkipError` does.
    Skip,
}

/// The members of a flattened `Option` are read together. If one is wrong or missing, all are read as absent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// The name of one of its members, which is the same for all.
    pub of: String,
    /// Whether the group needs this member.
    pub required: bool,
}

impl Shape {
    /// Whether it has any of these facts.
    pub fn has_enforced(&self) -> bool {
        let mut found = false;
        self.walk(&mut |shape| {
            found |= match shape {
                Self::String(text) => !text.syntaxes.is_empty() || text.enforced.is_some(),
                Self::Number(number) => number.enforced.is_some(),
                Self::Object(object) => {
                    object.members.iter().any(|member| member.on_error.is_some() || member.group.is_some())
                }
                _ => false,
            }
        });
        found
    }

    /// Removes them.
    pub fn drop_enforced(&mut self) {
        match self {
            Self::String(text) => (text.syntaxes, text.enforced) = (Vec::new(), None),
            Self::Number(number) => number.enforced = None,
            Self::Object(object) => {
                object.members.iter_mut().for_each(|member| (member.on_error, member.group) = (None, None));
                if object.keys.has_enforced() {
                    object.keys = Self::Any;
                }
            }
            _ => {}
        }
        self.edit_children(&mut Self::drop_enforced);
    }

    /// Turns syntaxes, ranges and groups into ordinary constraints, which the matcher and the search understand.
    pub(super) fn apply_enforced(&mut self) {
        self.edit(&mut |shape| match shape {
            Self::String(text) => {
                if let Some(check) = text.enforced.take() {
                    **text = both_texts(Text::clone(text), *check);
                }
                if text.syntaxes.is_empty() {
                    return;
                }
                let syntaxes = std::mem::take(&mut text.syntaxes);
                let variants = syntaxes.iter().map(|syntax| {
                    let patterns = text.patterns.iter().cloned().chain([syntax.pattern()]).collect();
                    Self::from(Text { patterns, ..Text::clone(text) })
                });
                *shape = Self::any_of(variants.collect::<Vec<_>>());
            }
            Self::Number(number) => {
                if let Some(range) = number.enforced.take() {
                    **number = Number::clone(number).and(*range);
                }
            }
            Self::Object(object) if object.members.iter().any(|member| member.group.is_some()) => {
                let mut groups = BTreeMap::<_, Vec<_>>::new();
                for mut member in object.members.extract_if(.., |member| member.group.is_some()) {
                    let Some(group) = member.group.take() else { continue };
                    groups.entry(group.of).or_default().push(Member { required: group.required, ..member });
                }
                let or_none = |members| Self::any_of([Self::object(members), Self::object([])]);
                *shape = Self::All(
                    [std::mem::take(shape)].into_iter().chain(groups.into_values().map(or_none)).collect(),
                );
            }
            _ => {}
        });
    }
}

impl Contract {
    /// Whether any type has one of these facts.
    pub fn has_enforced(&self) -> bool {
        self.types.values().any(|definition| definition.shapes().any(Shape::has_enforced))
    }

    /// This contract with a read form that also has all that a reader drops without an error, if there is any such.
    pub fn with_errors_dropped(&self) -> Option<Self> {
        let mut drops_errors = false;
        for forms in self.types.values().filter_map(|definition| definition.forms.as_ref()) {
            forms.read.walk(&mut |shape| {
                drops_errors |=
                    matches!(shape, Shape::Object(o) if o.members.iter().any(|m| m.on_error.is_some()));
            });
        }
        let mut tolerant = drops_errors.then(|| self.clone())?;
        for definition in tolerant.types.values_mut() {
            let Some(mut forms) = definition.forms.take() else { continue };
            forms.read.edit(&mut |shape| {
                let Shape::Object(object) = shape else { return };
                for member in &mut object.members {
                    let Some(on_error) = member.on_error else { continue };
                    let own = std::mem::take(&mut member.shape);
                    member.shape = match on_error {
                        OnError::Default => Shape::Any,
                        OnError::Skip if self.accepts(&own, Form::Read, &json!([])) => {
                            Shape::any_of([own, Array::default().into()])
                        }
                        OnError::Skip => Shape::any_of([own, Shape::object([])]),
                    };
                }
            });
            *definition = Definition::with_forms(forms.written, forms.read, definition.about.clone());
        }
        tolerant.index_unions();
        Some(tolerant)
    }

    /// Removes them from every type.
    pub fn drop_enforced(&mut self) {
        self.types.values_mut().flat_map(Definition::shapes_mut).for_each(Shape::drop_enforced);
    }
}
