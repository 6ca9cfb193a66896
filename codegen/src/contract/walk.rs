//! Visiting the shapes inside a shape.

use std::collections::{BTreeMap, BTreeSet};

use super::{Contract, Definition, Method, Opaque, Shape, TypeName};

/// The size up to which a shape may be copied. Copies of copies would double with each level of nesting.
const LARGEST_COPY: usize = 128;

impl Shape {
    /// Calls `visit` on this shape and every shape inside it, outermost first. References are not followed.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Shape)) {
        visit(self);
        match self {
            Self::Array(array) => array.prefix.iter().chain([&array.items]).for_each(|item| item.walk(visit)),
            Self::Object(object) => {
                object.members.iter().for_each(|member| member.shape.walk(visit));
                object.patterns.iter().for_each(|(_, shape)| shape.walk(visit));
                object.rest.iter().for_each(|rest| rest.walk(visit));
                object.keys.walk(visit);
            }
            Self::Union(union) => union.variants.iter().for_each(|variant| variant.shape.walk(visit)),
            Self::All(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Not(inner) => inner.walk(visit),
            _ => {}
        }
    }

    /// Calls `edit` on every shape inside this one and then on this one. References are not followed.
    pub fn edit(&mut self, edit: &mut impl FnMut(&mut Shape)) {
        self.edit_children(&mut |inner| inner.edit(edit));
        edit(self);
    }

    /// Calls `edit` on the shapes directly inside this one.
    pub fn edit_children(&mut self, edit: &mut dyn FnMut(&mut Shape)) {
        match self {
            Self::Array(array) => array.prefix.iter_mut().chain([&mut array.items]).for_each(edit),
            Self::Object(object) => {
                let members = object.members.iter_mut().map(|member| &mut member.shape);
                let patterns = object.patterns.iter_mut().map(|(_, shape)| shape);
                members.chain(patterns).chain(&mut object.rest).chain([&mut object.keys]).for_each(edit);
            }
            Self::Union(union) => union.variants.iter_mut().for_each(|variant| edit(&mut variant.shape)),
            Self::All(parts) => parts.iter_mut().for_each(edit),
            Self::Not(inner) => edit(inner),
            _ => {}
        }
    }

    /// How many shapes and listed values this one is made of. References are not followed.
    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |shape| size += if let Self::Enum(choices) = shape { choices.len() } else { 1 });
        size
    }

    /// Whether it may be copied into several places.
    pub(crate) fn is_small(&self) -> bool {
        self.size() <= LARGEST_COPY
    }

    /// The types that this shape names directly.
    pub fn references(&self) -> BTreeSet<&TypeName> {
        let mut names = BTreeSet::new();
        self.walk(&mut |shape| {
            if let Self::Ref(name) = shape {
                names.insert(name);
            }
        });
        names
    }
}

impl Contract {
    /// The given types and every type that they reach, in any form.
    pub fn reachable<'a>(&'a self, from: impl IntoIterator<Item = &'a TypeName>) -> BTreeSet<&'a TypeName> {
        let mut seen = BTreeSet::new();
        let mut pending: Vec<_> = from.into_iter().collect();
        while let Some(name) = pending.pop() {
            if seen.insert(name) {
                let shapes = self.types.get(name).into_iter().flat_map(|definition| definition.shapes());
                pending.extend(shapes.flat_map(Shape::references));
            }
        }
        seen
    }

    /// Gives types other names, which must be free, wherever they are used.
    pub(crate) fn rename(&mut self, renames: &BTreeMap<TypeName, TypeName>) {
        for (from, to) in renames {
            if let Some(definition) = self.types.remove(from) {
                self.types.insert(to.clone(), definition);
            }
            if self.standalone.remove(from) {
                self.standalone.insert(to.clone());
            }
            if self.root.as_ref() == Some(from) {
                self.root = Some(to.clone());
            }
        }
        let payloads = self.methods.iter_mut().flat_map(Method::shapes_mut);
        let envelopes = self.conventions.envelopes.values_mut().flatten().map(|member| &mut member.shape);
        for shape in self.types.values_mut().flat_map(Definition::shapes_mut).chain(payloads).chain(envelopes)
        {
            shape.edit(&mut |shape| match shape {
                Shape::Ref(name) if let Some(to) = renames.get(name) => *name = to.clone(),
                _ => {}
            });
        }
    }

    /// The first constraint that the model cannot represent, and the type that has it.
    pub fn first_opaque(&self) -> Option<(&TypeName, &Opaque)> {
        self.types.iter().find_map(|(name, definition)| {
            let mut found = None;
            definition.shape.walk(&mut |shape| {
                if let Shape::Opaque(opaque) = shape {
                    found.get_or_insert((name, &**opaque));
                }
            });
            found
        })
    }
}

/// The types whose shape `is_chosen`, and those that reach one.
pub fn with_users<'a, 's>(
    shapes: impl IntoIterator<Item = (&'a TypeName, &'s Shape)>,
    is_chosen: impl Fn(&Shape) -> bool,
) -> BTreeSet<&'a TypeName> {
    let (mut users, mut pending) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (user, shape) in shapes {
        shape.references().into_iter().for_each(|used| users.entry(used).or_default().push(user));
        pending.extend(is_chosen(shape).then_some(user));
    }
    let mut found = BTreeSet::new();
    while let Some(name) = pending.pop() {
        found.insert(name);
        pending.extend(users.remove(name).into_iter().flatten());
    }
    found
}
