//! Which items and members an example has. A *rich* one has more than its shape requires.

use super::maker::Maker;
use super::value::{Example, LARGEST};
use super::words::Hint;
use crate::contract::{Array, Json, Member, Object, Shape, Text, View};

/// The size up to which an optional member is shown in an object that requires none.
const LARGEST_OPTIONAL: usize = 16;

impl Maker<'_> {
    /// A rich array has one item, or all those that have positions.
    pub fn array(&mut self, array: &Array, hint: Hint, is_rich: bool) -> Option<Example> {
        let required = usize::try_from(array.min_items).ok().filter(|count| *count < LARGEST)?;
        let most = array.max_items.map_or(usize::MAX, |most| usize::try_from(most).unwrap_or(usize::MAX));
        let extra = if is_rich && !hint.is_best_absent() { array.prefix.len().max(1).min(most) } else { 0 };
        let mut items: Vec<Example> = Vec::new();
        for index in 0..required.max(extra) {
            let item = match items.last() {
                Some(last) if index > array.prefix.len() && !array.unique => Some(last.clone()),
                _ => self.make(array.item(index), hint.of_item(if array.unique { index } else { 0 })),
            };
            match item {
                Some(item) if index < required || item.is_small() => items.push(item),
                _ if index < required => return None,
                _ => break,
            }
        }
        Example::array(items).filter(|_| required <= most)
    }

    /// A rich object has the optional members that the source has a value for. If it requires none it has the other
    /// small ones too, or an entry if it is a map, since `{}` would show nothing.
    pub fn object(&mut self, object: &Object, hint: Hint, is_rich: bool) -> Option<Example> {
        let requires_none = object.members.iter().all(|member| !member.required);
        let mut members = Vec::new();
        for member in &object.members {
            let value = if member.required {
                Some(self.member(member, hint)?)
            } else if (members.len() as u64) < object.min_members {
                self.member(member, hint)
            } else if is_rich && is_worth_showing(member) {
                match self.given(&member.shape, member.about.examples.iter().chain(&member.default)) {
                    None if requires_none && !hint.of_member(&member.name).is_best_absent() => {
                        self.member(member, hint).filter(|value| value.size <= LARGEST_OPTIONAL)
                    }
                    given => given,
                }
                .filter(|value| !matches!(Json::view(&value), View::Null))
            } else {
                None
            };
            members.extend(value.map(|value| (member.name.clone(), value)));
        }
        let is_map =
            object.members.is_empty() && object.rest.as_ref().is_some_and(|rest| *rest != Shape::Any);
        let shows_entry = is_rich && (is_map || (object.members.is_empty() && !object.patterns.is_empty()));
        let wanted = object.min_members.max(u64::from(shows_entry && !hint.is_best_absent()));
        for repeat in 0..wanted.saturating_sub(members.len() as u64).min(LARGEST as u64) as usize {
            match self.entry(object, hint, repeat) {
                Some((key, value)) if value.is_small() && members.iter().all(|(name, _)| *name != key) => {
                    members.push((key, value));
                }
                _ => break,
            }
        }
        Example::object(members)
    }

    /// The value of a member of the object that `outer` is about.
    pub fn member(&mut self, member: &Member, outer: Hint) -> Option<Example> {
        self.given(&member.shape, member.about.examples.iter().chain(&member.default))
            .or_else(|| self.make(&member.shape, outer.of_member(&member.name)))
    }

    fn entry(&mut self, object: &Object, outer: Hint, repeat: usize) -> Option<(String, Example)> {
        let patterns = Vec::from_iter(object.patterns.first().map(|(pattern, _)| pattern.clone()));
        let keys = Shape::from(Text { patterns, ..Text::default() }).and(object.keys.clone());
        let key = self.make(&keys, Hint { repeat, ..Hint::of_type("key") })?;
        let key = Json::text(&&key)?.to_owned();
        let shape = object.shapes_for(&key).first().copied().unwrap_or(&Shape::Any);
        Some((key, self.make(shape, outer.of_member("value"))?))
    }
}

fn is_worth_showing(member: &Member) -> bool {
    let is_alias = member.about.written_as.is_some();
    !(is_alias || member.about.deprecated || member.about.experimental || member.group.is_some())
}
