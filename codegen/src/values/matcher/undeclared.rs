//! Members that no shape declares.
//!
//! One object can be validated against several shapes, each of which declares some of its members. So undeclared
//! members are known only after the whole value has been walked.

use super::index::address;
use super::{Json, Matcher, ValuePath, View};

impl Matcher<'_> {
    /// Calls `found` with each undeclared member of the value that [`mismatches`](Self::mismatches) last saw.
    pub fn undeclared<J: Json>(&mut self, value: &J, path: &ValuePath, found: &mut impl FnMut(&ValuePath)) {
        if self.has_undeclared_member {
            self.applied.sort_unstable_by_key(|(object, _)| *object);
            self.find_undeclared(value, path, found);
        }
    }

    fn find_undeclared<J: Json>(&mut self, value: &J, path: &ValuePath, found: &mut impl FnMut(&ValuePath)) {
        match value.view() {
            View::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.find_undeclared(item, &ValuePath::Item(path, index), found);
                }
            }
            View::Object(_) => self.undeclared_members(value, path, found),
            _ => {}
        }
    }

    fn undeclared_members<J: Json>(
        &mut self,
        value: &J,
        path: &ValuePath,
        found: &mut impl FnMut(&ValuePath),
    ) {
        let start = self.applied.partition_point(|(object, _)| *object < address(value));
        let end = self.applied.partition_point(|(object, _)| *object <= address(value));
        if start == end {
            return;
        }
        // The names in an object that declares none are more likely keys than members.
        let has_names = self.applied[start..end].iter().any(|(_, object)| !object.members.is_empty());
        for (name, inner) in value.members() {
            let is_entry = self.applied[start..end].iter().any(|(_, object)| {
                object.rest.is_some()
                    || object.patterns.iter().any(|(pattern, _)| pattern.test(name) != Some(false))
            });
            if (start..end).any(|index| self.position(self.applied[index].1, name).is_some()) {
                self.find_undeclared(inner, &ValuePath::Member(path, name), found);
            } else if is_entry {
                self.find_undeclared(inner, &ValuePath::Entry(path, name), found);
            } else {
                found(&if has_names { ValuePath::Member(path, name) } else { ValuePath::Entry(path, name) });
            }
        }
    }
}
