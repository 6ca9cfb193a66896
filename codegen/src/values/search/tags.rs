//! Which variants of a tagged union a value can be in, given the objects that it must match.

use super::node::{Id, ObjectNode, SearchNode, UnionNode};
use super::{Demand, Search};

impl Search<'_> {
    /// The variants that remain possible. `None` if the objects say nothing about the tag.
    pub(super) fn variants_by_tag<'o>(
        &mut self,
        objects: impl Iterator<Item = &'o ObjectNode>,
        union: &UnionNode,
    ) -> Option<Vec<Id>> {
        let tag = union.tag.as_ref()?;
        let tags: Vec<_> =
            objects.filter_map(|object| Some(self.nodes.open(object.member(tag)?.value))).collect();
        let nodes: Vec<_> = tags.iter().map(|id| self.nodes.get(*id)).collect();
        let lists = nodes
            .iter()
            .filter_map(|node| if let SearchNode::Scalars(values) = &**node { Some(values) } else { None });
        let mut found: Vec<_> = match lists.min_by_key(|values| values.len()) {
            Some(values) => {
                let find = |tag| union.tagged.binary_search_by(|(known, _)| known.as_str().cmp(tag)).ok();
                values.iter().filter_map(|value| Some(union.tagged[find(value.as_str()?)?].1)).collect()
            }
            None if tags.is_empty() => return None,
            None => {
                // A catch-all rules out the known tags, and so does a variant that has no tag.
                let known = Vec::from_iter(union.tagged.iter().map(|(known, _)| known.as_str().into()));
                let known = self.nodes.listed(&known);
                self.solve(tags.into_iter().chain([known]).map(Demand::Fits).collect())
                    .is_empty()
                    .then(Vec::new)?
            }
        };
        found.sort_unstable();
        found.dedup();
        Some([found, union.fallbacks.clone()].concat())
    }
}
