//! What is worked out once for an object's shape, so that most members are decided without looking at their own.

use foldhash::HashMap;

use super::index::{address, get_or_build};
use crate::contract::{Contract, Form, Json, Object, Shape, View};

/// How many references and unions are followed to find the scalars that a shape accepts. This also ends a cycle.
const DEEPEST_SEARCH: usize = 4;
/// Wider unions are left to the walk, so that building a layout takes constant time for each member.
const MOST_VARIANTS: usize = 4;

/// A set of the JSON types `null`, boolean and string.
#[derive(Clone, Copy)]
struct Scalars(u8);

impl Scalars {
    const NONE: Self = Self(0);
    const NULL: Self = Self(1);
    const BOOLEAN: Self = Self(2);
    const STRING: Self = Self(4);
    const ALL: Self = Self(7);

    #[inline(always)]
    fn of(view: &View) -> Self {
        match view {
            View::Null => Self::NULL,
            View::Boolean(_) => Self::BOOLEAN,
            View::String(_) => Self::STRING,
            _ => Self::NONE,
        }
    }

    /// Types of which `shape` accepts every value. Leaving one out is safe: its values are then checked in full.
    fn accepted_by(shape: &Shape, contract: &Contract, form: Form, depth: usize) -> Self {
        let inside = |shape| Self::accepted_by(shape, contract, form, depth + 1);
        match shape {
            Shape::Any => Self::ALL,
            Shape::Null => Self::NULL,
            Shape::Boolean => Self::BOOLEAN,
            Shape::String(text) if text.is_unconstrained() => Self::STRING,
            _ if depth == DEEPEST_SEARCH => Self::NONE,
            Shape::Ref(name) => inside(contract.shape_of(name, form)),
            Shape::Union(union) if !union.exclusive && union.variants.len() <= MOST_VARIANTS => {
                let untagged = union.variants.iter().filter(|variant| variant.tags.is_empty());
                Self(untagged.fold(0, |all, variant| all | inside(&variant.shape).0))
            }
            _ => Self::NONE,
        }
    }
}

/// A set of an object's named members. It has room for the first 63, and the last bit stands for all others.
#[derive(Clone, Copy, Default)]
pub struct MemberSet(u64);

impl MemberSet {
    const OTHERS: usize = 63;

    #[inline(always)]
    pub fn insert(&mut self, position: usize) {
        self.0 |= 1 << position.min(Self::OTHERS);
    }

    /// `None` if the set has no room to tell.
    pub fn contains(self, position: usize) -> Option<bool> {
        (position < Self::OTHERS).then(|| self.0 >> position & 1 == 1)
    }

    /// Whether it is certain to have all of `other`.
    #[inline(always)]
    pub fn includes(self, other: Self) -> bool {
        other.0 & !(self.0 & !(1 << Self::OTHERS)) == 0
    }
}

/// The layouts of the object shapes that were used so far.
#[derive(Default)]
pub struct Layouts<'a> {
    by_address: HashMap<usize, Layout>,
    /// For each shape, an entry that stands for the start of an object, and then one for each named member.
    entries: Vec<Entry<'a>>,
}

/// One shape's place in [`Layouts`].
#[derive(Clone, Copy)]
pub struct Layout {
    /// The index of its first entry.
    pub start: usize,
    pub required: MemberSet,
}

impl Layout {
    /// Stands in for a layout that is not worth building. It predicts nothing, and may require any member.
    pub const NONE: Self = Self { start: usize::MAX, required: MemberSet(u64::MAX) };
}

struct Entry<'a> {
    name: &'a str,
    always_valid: Scalars,
    /// The entry of the member that followed this one in the last value. A peer writes members in the same order each
    /// time, which need not be the order of the schema.
    next: Option<u32>,
}

/// A member that came where its layout expected it.
pub struct Predicted {
    pub entry: usize,
    /// Whether its JSON type alone shows that it is valid.
    pub is_valid: bool,
}

impl<'a> Layouts<'a> {
    #[inline]
    pub fn of(&mut self, object: &'a Object, contract: &Contract, form: Form) -> Layout {
        get_or_build(&mut self.by_address, address(object), || {
            // A pattern, or a constraint on names, applies to named members too.
            let has_only_own_shapes = object.patterns.is_empty() && matches!(object.keys, Shape::Any);
            let mut layout = Layout { start: self.entries.len(), required: MemberSet::default() };
            self.entries.push(Entry { name: "", always_valid: Scalars::NONE, next: None });
            for (position, member) in object.members.iter().enumerate() {
                let always_valid = match has_only_own_shapes {
                    true => Scalars::accepted_by(&member.shape, contract, form, 0),
                    false => Scalars::NONE,
                };
                self.entries.push(Entry { name: &member.name, always_valid, next: None });
                if member.required {
                    layout.required.insert(position);
                }
            }
            layout
        })
    }

    /// Finds the member `name` if it also followed the entry `previous` last time.
    #[inline(always)]
    pub fn predict(&self, previous: usize, name: &str, value: impl Json) -> Option<Predicted> {
        let entry = self.entries.get(previous)?.next? as usize;
        let likely = self.entries.get(entry).filter(|likely| likely.name == name)?;
        Some(Predicted { entry, is_valid: likely.always_valid.0 & Scalars::of(&value.view()).0 != 0 })
    }

    /// Notes that the member at `position` followed the entry `previous`, and returns its own entry.
    pub fn remember(&mut self, layout: Layout, previous: usize, position: usize) -> usize {
        let entry = layout.start.saturating_add(position + 1);
        if let Some(previous) = self.entries.get_mut(previous) {
            previous.next = entry.try_into().ok();
        }
        entry
    }
}
