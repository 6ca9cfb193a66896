//! Arrays and objects.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::layout::{Layout, MemberSet};
use super::mismatch::Doubt;
use super::{At, CheckResult, Closeness, Json, Matcher, Problem, ValuePath, each};
use crate::contract::{Array, Object, Shape, first_repeat, is_count_within, same};

impl<'a> Matcher<'a> {
    #[inline(never)]
    pub(super) fn array<J: Json>(
        &mut self,
        shape: &'a Shape,
        array: &'a Array,
        value: J,
        count: usize,
        at: At,
    ) -> CheckResult {
        let path = |index| at.map(|outer| ValuePath::Item(outer, index));
        let whole = if !is_count_within(count, array.min_items, array.max_items) {
            self.refuse(Problem::Wrong, shape, Some(value), at)
        } else if let Some((index, item)) = array.unique.then(|| first_repeat(value, count)).flatten() {
            self.refuse(Problem::Repeat, shape, Some(item), path(index).as_ref())
        } else {
            Ok(())
        };
        whole.and(each(value.items().enumerate(), at, |(index, item)| {
            self.check(array.item(index), item, path(index).as_ref()).map_err(Closeness::inside)
        }))
    }

    #[inline(never)]
    pub(super) fn object<J: Json>(
        &mut self,
        shape: &'a Shape,
        object: &'a Object,
        value: J,
        count: usize,
        at: At,
    ) -> CheckResult {
        if at.is_some() && count > 0 {
            self.applied.add(value, object);
        }
        let layout = match self.index.wants_tables() {
            true => self.layouts.of(object, self.contract, self.form),
            false => Layout::NONE,
        };
        let (mut verdict, mut previous, mut present) = (Ok(()), layout.start, MemberSet::default());
        for (name, inner) in value.members() {
            let position = if let Some(predicted) = self.layouts.predict(previous, name, inner) {
                let position = predicted.entry - layout.start - 1;
                previous = predicted.entry;
                present.insert(position);
                if predicted.is_valid {
                    continue;
                }
                Some(position)
            } else if let Some(position) = self.position(object, name) {
                previous = self.layouts.remember(layout, previous, position);
                present.insert(position);
                Some(position)
            } else {
                if at.is_some() && object.rest.is_none() {
                    self.last_with_undeclared = self.last_with_undeclared.max(value.number());
                }
                None
            };
            verdict = verdict.and(self.member(object, position, name, inner, at).map_err(Closeness::inside));
            if verdict.is_err() && at.is_none() {
                break;
            }
        }
        if !present.includes(layout.required) && (verdict.is_ok() || at.is_some()) {
            verdict = verdict.and(self.required_members(object, value, present, at));
        }
        if !is_count_within(count, object.min_members, object.max_members) {
            verdict = verdict.and(self.refuse(Problem::Wrong, shape, Some(value), at));
        }
        verdict.map_err(|closeness| Closeness { known: self.known_members(object, value), ..closeness })
    }

    /// Refuses each required member that `value` lacks.
    #[inline(never)]
    fn required_members<J: Json>(
        &mut self,
        object: &'a Object,
        value: J,
        present: MemberSet,
        at: At,
    ) -> CheckResult {
        let names = LazyCell::new(|| value.members().map(|(name, _)| name).collect::<HashSet<_>>());
        let missing = object.members.iter().enumerate().filter(|(position, member)| {
            member.required && !present.contains(*position).unwrap_or_else(|| names.contains(&*member.name))
        });
        each(missing, at, |(_, member)| {
            let path = at.map(|outer| ValuePath::Member(outer, &member.name));
            self.refuse(Problem::Missing, &member.shape, None::<J>, path.as_ref()).map_err(Closeness::inside)
        })
    }

    /// Which of an object's named members this is.
    #[inline(never)]
    pub(super) fn position(&mut self, object: &'a Object, name: &str) -> Option<usize> {
        self.index.position(&object.members, |member| [Some(member.name.as_str())], Some(name))
    }

    /// Not inlined, so that the loop over members keeps its state in registers.
    #[inline(never)]
    fn member(
        &mut self,
        object: &'a Object,
        position: Option<usize>,
        name: &str,
        value: impl Json,
        at: At,
    ) -> CheckResult {
        let path = at.map(|outer| match position.is_some() || object.is_struct() {
            true => ValuePath::Member(outer, name),
            false => ValuePath::Entry(outer, name),
        });
        let at = path.as_ref();

        if !matches!(object.keys, Shape::Any) {
            self.member_name(&object.keys, name, at)?;
        }
        let named = position.map(|position| &object.members[position].shape);
        let mut verdict = named.map_or(Ok(()), |shape| self.check(shape, value, at));
        let mut is_declared = named.is_some();
        for (pattern, shape) in &object.patterns {
            verdict = verdict.and(match pattern.test(name) {
                Some(true) => self.check(shape, value, at),
                Some(false) => continue,
                None => self.leave_unchecked(Doubt::Pattern(pattern), shape, at),
            });
            is_declared = true;
        }
        match &object.rest {
            _ if is_declared => verdict,
            Some(rest) => self.check(rest, value, at),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn member_name(&mut self, keys: &'a Shape, name: &str, at: At) -> CheckResult {
        // Results are cached by the identity of a value, and a name has none, so a fresh matcher checks it.
        match Matcher::new(self.contract, self.form).probe(keys, name) {
            Ok(None) => Ok(()),
            Ok(Some(doubt)) => self.leave_unchecked(doubt, keys, at),
            Err(_) => self.refuse(Problem::Name, keys, Some(name), at),
        }
    }

    /// How many of the value's members `object` declares; 0 if one of them differs from a constant, such as a tag.
    #[inline(never)]
    fn known_members(&mut self, object: &'a Object, value: impl Json) -> u32 {
        let mut known = 0;
        for (name, inner) in value.members() {
            match self.position(object, name).map(|position| &object.members[position].shape) {
                Some(Shape::Enum(only)) if only.len() == 1 && !same(&only[0].value, inner) => return 0,
                Some(_) => known += 1,
                None => {}
            }
        }
        known
    }
}
