//! Members that no shape declares.
//!
//! One object can be validated against several shapes, each of which declares some of its members. So undeclared
//! members are known only after the whole value has been walked.

use foldhash::HashMap;

use super::index::{address, get_or_build};
use super::{Json, Matcher, ValuePath, View};
use crate::contract::Object;

/// The lists of shapes that are kept from one value for the next.
const MOST_KEPT_LISTS: usize = 1 << 16;

/// The shapes that each object of a value was validated against. Objects share their lists, so each takes 4 bytes.
#[derive(Default)]
pub struct Applied<'a> {
    /// The list of each object, by its number. List 0 is empty.
    list_of: Vec<u32>,
    /// Each other list, as a shorter list and one more shape.
    lists: Vec<(u32, &'a Object)>,
    known: HashMap<(u32, usize), u32>,
}

impl<'a> Applied<'a> {
    pub fn add(&mut self, value: impl Json, shape: &'a Object) {
        let Some(number) = value.number() else { return };
        if self.list_of.len() <= number {
            self.list_of.resize(number + 1, 0);
        }
        let list = &mut self.list_of[number];
        *list = get_or_build(&mut self.known, (*list, address(shape)), || {
            self.lists.push((*list, shape));
            self.lists.len() as u32
        });
    }

    pub fn clear(&mut self) {
        self.list_of.clear();
        if self.lists.len() > MOST_KEPT_LISTS {
            *self = Self::default();
        }
    }

    fn shapes(&self, value: impl Json) -> impl Iterator<Item = &'a Object> + Clone {
        let last = |list: u32| self.lists.get(list.checked_sub(1)? as usize);
        let list = value.number().and_then(|number| self.list_of.get(number));
        std::iter::successors(list.copied().and_then(last), move |(rest, _)| last(*rest))
            .map(|(_, shape)| *shape)
    }
}

impl<'a> Matcher<'a> {
    /// Calls `found` with each undeclared member of the value that [`mismatches`](Self::mismatches) last saw. It must
    /// be [numbered](Json::number).
    pub fn undeclared(&mut self, value: impl Json, path: &ValuePath, found: &mut impl FnMut(&ValuePath)) {
        if self.last_with_undeclared.is_some() {
            let applied = std::mem::take(&mut self.applied);
            self.find_undeclared(&applied, value, path, found);
            self.applied = applied;
        }
    }

    fn find_undeclared(
        &mut self,
        applied: &Applied<'a>,
        value: impl Json,
        path: &ValuePath,
        found: &mut impl FnMut(&ValuePath),
    ) {
        // The parts of a value have higher numbers than the value.
        if value.number() > self.last_with_undeclared {
            return;
        }
        for (index, item) in value.items().enumerate() {
            self.find_undeclared(applied, item, &ValuePath::Item(path, index), found);
        }
        let shapes = applied.shapes(value);
        if !matches!(value.view(), View::Object(_)) || shapes.clone().next().is_none() {
            return;
        }
        // The names in an object that declares none are more likely keys than members.
        let has_names = shapes.clone().any(|object| !object.members.is_empty());
        for (name, inner) in value.members() {
            let has_entry = |object: &Object| {
                object.rest.is_some()
                    || object.patterns.iter().any(|(pattern, _)| pattern.test(name) != Some(false))
            };
            if shapes.clone().any(|object| self.position(object, name).is_some()) {
                self.find_undeclared(applied, inner, &ValuePath::Member(path, name), found);
            } else if shapes.clone().any(has_entry) {
                self.find_undeclared(applied, inner, &ValuePath::Entry(path, name), found);
            } else {
                found(&if has_names { ValuePath::Member(path, name) } else { ValuePath::Entry(path, name) });
            }
        }
    }
}
