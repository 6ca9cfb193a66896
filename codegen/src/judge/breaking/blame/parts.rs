//! The differences between two shapes of which at least one is an intersection.

use std::mem::discriminant;

use foldhash::HashSet;

use super::counterpart::member_names;
use super::{Blame, Difference, Location, READ, WRITTEN, Wrapper};
use crate::contract::Shape;
use crate::judge::breaking::nested::Nested;

impl Blame<'_> {
    /// Pairs parts by position where the two sides are built alike, so that a member beside a union is one
    /// cause and a named part keeps its name. Otherwise folds each side's parts together.
    pub(super) fn parts(&mut self, written: &Shape, read: &Shape, location: &Location) -> Vec<Difference> {
        if let (Shape::All(ours), Shape::All(theirs)) = (written, read)
            && ours.iter().map(discriminant).eq(theirs.iter().map(discriminant))
            && let Some(differences) = self.part_by_part(ours, theirs, [written, read], location)
        {
            return differences;
        }
        let (ours, theirs) = (self.folded(WRITTEN, written), self.folded(READ, read));
        if self.is_out_of_budget() || matches!(*ours, Shape::All(_)) || matches!(*theirs, Shape::All(_)) {
            return Vec::new();
        }
        self.same(&ours, &theirs, location)
    }

    fn part_by_part(
        &mut self,
        ours: &[Shape],
        theirs: &[Shape],
        whole: [&Shape; 2],
        location: &Location,
    ) -> Option<Vec<Difference>> {
        let mut differences = Vec::new();
        for (index, (our, their)) in ours.iter().zip(theirs).enumerate() {
            if self.is_out_of_budget() {
                return None;
            }
            let others = |parts: &[Shape]| Shape::All([&parts[..index], &parts[index + 1..]].concat());
            let beside = self.benign_value(&others(ours), &others(theirs));
            let wrapper = Wrapper::Beside(beside.filter(|beside| beside.value().is_object())?);
            if let Some(witness) = self.difference(our, their).witness() {
                let value = wrapper.around(Nested::Plain(witness));
                if !self.accepts(WRITTEN, whole[0], value.as_json())
                    || self.accepts(READ, whole[1], value.as_json())
                {
                    return None;
                }
            }
            differences.extend(self.pair(our, their, location).map(|pair| Difference::inside(pair, wrapper)));
        }
        // A member that moves from one part to another is neither added nor lost.
        let names = |view, part: &Shape| HashSet::from_iter(member_names(&self.folded(view, part)));
        let read_names: Vec<_> = theirs.iter().map(|part| names(READ, part)).collect();
        let has_moved = |(part, stay): (&Shape, &HashSet<String>)| {
            names(WRITTEN, part)
                .difference(stay)
                .any(|name| read_names.iter().any(|names| names.contains(name)))
        };
        (!ours.iter().zip(&read_names).any(has_moved)).then_some(differences)
    }
}
