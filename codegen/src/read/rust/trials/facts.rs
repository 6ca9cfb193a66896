//! Corrections to a contract, collected while it is borrowed and applied afterwards.

use std::ptr;

use foldhash::HashMap;

use crate::contract::{Contract, Definition, Member, Object, Shape, Union};

type Edit = Box<dyn FnOnce(&mut Shape)>;

/// The edits to each shape, by its address in the contract.
#[derive(Default)]
pub struct Facts(HashMap<usize, Vec<Edit>>);

impl Facts {
    pub fn edit(&mut self, shape: &Shape, edit: impl FnOnce(&mut Shape) + 'static) {
        self.0.entry(ptr::from_ref(shape).addr()).or_default().push(Box::new(edit));
    }

    pub fn edit_object(&mut self, shape: &Shape, edit: impl FnOnce(&mut Object) + 'static) {
        self.edit(shape, |shape| {
            if let Some(object) = first_object(shape) {
                edit(object);
            }
        });
    }

    /// Also keeps the order of members: the required ones as they are declared, then the others by name.
    pub fn edit_member(&mut self, shape: &Shape, name: &str, edit: impl FnOnce(&mut Member) + 'static) {
        self.note_member(shape, name, edit);
        self.edit_object(shape, |object| {
            object.members.sort_by_cached_key(|member| (!member.required).then(|| member.name.clone()));
        });
    }

    /// Like `edit_member`, for a fact that has no bearing on the order.
    pub fn note_member(&mut self, shape: &Shape, name: &str, edit: impl FnOnce(&mut Member) + 'static) {
        let name = name.to_owned();
        self.edit_object(shape, move |object| {
            if let Some(member) = object.members.iter_mut().find(|member| member.name == name) {
                edit(member);
            }
        });
    }

    pub fn edit_union(&mut self, shape: &Shape, edit: impl FnOnce(&mut Union) + 'static) {
        self.edit(shape, |shape| {
            if let Shape::Union(union) = shape {
                edit(union);
            }
        });
    }

    /// `contract` must be the one that the shapes were borrowed from, with [`Contract::split_forms`] done.
    pub fn apply(mut self, contract: &mut Contract) {
        for definition in contract.types.values_mut() {
            let Some(mut forms) = definition.forms.take() else { continue };
            for form in [&mut forms.written, &mut forms.read] {
                // Inner shapes come first, so none has moved when its turn comes.
                form.edit(&mut |shape| {
                    let edits = self.0.remove(&ptr::from_ref(shape).addr()).unwrap_or_default();
                    edits.into_iter().for_each(|edit| edit(shape));
                    if let Shape::All(parts) = shape {
                        *parts = parts.drain(..).flat_map(Shape::into_parts).collect();
                    }
                });
            }
            *definition =
                Definition::with_forms(forms.written, forms.read, std::mem::take(&mut definition.about));
        }
        contract.index_unions();
    }
}

/// The object that `shape` is, or that it has as its first part.
pub fn first_object(shape: &mut Shape) -> Option<&mut Object> {
    match shape {
        Shape::Object(object) => Some(object),
        Shape::All(parts) => first_object(parts.first_mut()?),
        _ => None,
    }
}

pub fn alias_docs(name: &str) -> Option<String> {
    Some(format!("Another name for `{name}`, which is read but never written."))
}
