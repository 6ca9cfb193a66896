//! The variants of a union through all its levels, each with what identifies it in another version.

use std::hash::Hash;

use foldhash::HashMap;

use super::Blame;
use crate::contract::{Choice, Contract, Member, Object, Shape, TypeName, Union, UnionKind, Variant};
use crate::values::search::{ContractIndex, Id};

/// A variant that is not itself a union. Each value of an enum is one.
pub struct Leaf {
    pub shape: Shape,
    pub node: Id,
    pub identity: Identity,
    pub is_catch_all: bool,
    /// For `#[serde(other)]`: the name of the variant that it gives.
    pub gives: Option<String>,
    /// The innermost named union that has it, if that is not the outermost one.
    pub owner: Option<TypeName>,
    selector: Selector,
}

#[derive(Clone, Default, PartialEq)]
pub struct Identity {
    /// The tags, key or value that select it.
    wire_names: Vec<String>,
    /// Its title and its type's name.
    labels: Vec<String>,
    /// For a Rust variant with no name, such as an inline `Option`: which it is, and of how many.
    position: Option<(usize, usize)>,
}

/// What picks a variant. Two variants with different names under one selector share no value.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Selector {
    Tag(String),
    /// Its only member's name, or its value.
    External,
    Shape,
}

/// The leaves of a union, in order, with indexes into them.
pub struct Leaves {
    pub all: Vec<Leaf>,
    by_selector: HashMap<Selector, Vec<usize>>,
    by_wire_name: HashMap<String, Vec<usize>>,
    by_label: HashMap<String, Vec<usize>>,
    by_position: HashMap<(usize, usize), Vec<usize>>,
}

impl Identity {
    pub fn name(&self) -> Option<&str> {
        self.wire_names.first().or(self.labels.first()).map(String::as_str)
    }

    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

impl Leaves {
    fn new(all: Vec<Leaf>) -> Self {
        Self {
            by_selector: index(&all, |leaf| [leaf.selector.clone()]),
            by_wire_name: index(&all, |leaf| leaf.identity.wire_names.clone()),
            by_label: index(&all, |leaf| leaf.identity.labels.clone()),
            by_position: index(&all, |leaf| leaf.identity.position),
            all,
        }
    }

    /// Whether a value may fit two of them.
    pub fn may_overlap(&self) -> bool {
        self.by_selector.len() > 1 || self.by_selector.contains_key(&Selector::Shape)
    }

    /// The leaves with this identity, in order. Names on the wire outrank labels.
    pub fn identified_by(&self, identity: &Identity) -> Vec<usize> {
        let Identity { wire_names, labels, position } = identity;
        let on_wire = wire_names.iter().filter_map(|name| self.by_wire_name.get(name)).flatten();
        let labelled = labels.iter().filter_map(|label| self.by_label.get(label)).flatten();
        let labelled =
            labelled.filter(|at| wire_names.is_empty() || self.all[**at].identity.wire_names.is_empty());
        let placed = position.and_then(|position| self.by_position.get(&position)).into_iter().flatten();
        let mut same: Vec<_> = on_wire.chain(labelled).chain(placed).copied().collect();
        same.sort_unstable();
        same
    }

    /// The leaves, other than those in `same`, that may accept a value of `leaf`, in order.
    pub fn rivals(&self, leaf: &Leaf, same: &[usize]) -> Vec<usize> {
        let may_overlap = |selector: &Selector| *selector == Selector::Shape || *selector != leaf.selector;
        let groups = self.by_selector.iter().filter(|(selector, _)| may_overlap(selector));
        let mut rivals: Vec<_> = groups.flat_map(|(_, group)| group).copied().collect();
        rivals.retain(|at| same.binary_search(at).is_err());
        rivals.sort_unstable();
        rivals
    }

    /// The read form of a `written` leaf of the same union. A float has no title where it is written.
    pub fn read_form_of(&self, written: &Leaf) -> Option<usize> {
        let equal = || self.all.iter().position(|leaf| leaf.node == written.node);
        let named = || self.identified_by(&written.identity).first().copied();
        if written.identity.name().is_some() { named() } else { equal().or_else(named) }
    }

    pub fn nodes(&self, chosen: &[usize]) -> Vec<Id> {
        chosen.iter().map(|at| self.all[*at].node).collect()
    }
}

fn index<K: Hash + Eq, I: IntoIterator<Item = K>>(
    all: &[Leaf],
    keys: impl Fn(&Leaf) -> I,
) -> HashMap<K, Vec<usize>> {
    let mut index = HashMap::<_, Vec<_>>::default();
    for (at, leaf) in all.iter().enumerate() {
        keys(leaf).into_iter().for_each(|key| index.entry(key).or_default().push(at));
    }
    index
}

impl Blame<'_> {
    pub(super) fn leaves(&mut self, view: ContractIndex, union: &Union) -> Leaves {
        let mut all = Vec::new();
        self.collect_leaves(view, union, None, &mut all);
        // The values that a string stands beside may be in a named enum.
        let has_values = all.iter().any(|leaf| matches!(leaf.shape, Shape::Enum(_)));
        for leaf in &mut all {
            leaf.is_catch_all |=
                has_values && matches!(self.views[view].resolve(&leaf.shape), Shape::String(_));
        }
        let is_unnamed =
            |leaf: &Leaf| self.first_variant_wins && leaf.identity.is_none() && !leaf.is_catch_all;
        let count = all.iter().filter(|leaf| is_unnamed(leaf)).count();
        for (at, leaf) in all.iter_mut().filter(|leaf| is_unnamed(leaf)).enumerate() {
            leaf.identity.position = Some((at, count));
        }
        Leaves::new(all)
    }

    fn collect_leaves(
        &mut self,
        view: ContractIndex,
        union: &Union,
        owner: Option<&TypeName>,
        all: &mut Vec<Leaf>,
    ) {
        let contract = self.views[view];
        let kind = contract.union_kind(union, false);
        for (index, variant) in union.variants.iter().enumerate() {
            if self.is_out_of_budget() {
                self.skipped_pairs += 1;
                return;
            }
            self.spend_effort(if matches!(contract.resolve(&variant.shape), Shape::All(_)) { 20 } else { 1 });
            let name = variant.shape.type_name();
            let labels: Vec<_> = variant.title.iter().chain(name.map(|name| &name.name)).cloned().collect();
            let (tag, tags) = match &kind {
                UnionKind::SharedTag(tag, tags) => (Some(tag), &tags[index]),
                _ => (union.tag.as_ref(), &variant.tags),
            };
            let opened = contract.opened(&variant.shape);
            // A flattened, externally tagged variant allows other members.
            let flattened_key = opened.only_member().filter(|_| self.first_variant_wins && labels.is_empty());
            let whole = |selector, names| (vec![(variant.shape.clone(), selector, names)], owner);
            let (leaves, owner) = match (&*opened, tag, opened.key().or(flattened_key)) {
                (Shape::Null, ..) => continue,
                (Shape::Union(inner), ..) => {
                    self.collect_leaves(view, inner, name.or(owner), all);
                    continue;
                }
                (Shape::Enum(choices), ..) => {
                    let leaves = choices.iter().map(|choice| {
                        (Shape::constant(choice.value.clone()), Selector::External, vec![as_name(choice)])
                    });
                    (leaves.collect(), name.or(owner))
                }
                (_, Some(tag), _) if !tags.is_empty() => whole(Selector::Tag(tag.clone()), tags.clone()),
                (.., Some(key)) => whole(Selector::External, vec![key.name.clone()]),
                (Shape::Object(object), ..) if labels.is_empty() && !self.first_variant_wins => {
                    whole(Selector::Shape, loose_tags(object))
                }
                _ => whole(Selector::Shape, Vec::new()),
            };
            all.extend(leaves.into_iter().map(|(shape, selector, wire_names)| Leaf {
                node: self.search.node(view, &shape),
                is_catch_all: selector == Selector::Shape && is_catch_all(contract, union, variant),
                identity: Identity { wire_names, labels: labels.clone(), position: None },
                gives: variant.about.written_as.clone(),
                owner: owner.cloned(),
                shape,
                selector,
            }));
        }
    }
}

/// What stands for a tag in an object that has none: the values or the pattern of its first member that has such.
fn loose_tags(object: &Object) -> Vec<String> {
    let names = |member: &Member| match &member.shape {
        Shape::Enum(choices) => Some(choices.iter().map(as_name).collect()),
        Shape::String(text) => Some(vec![text.patterns.first()?.source().to_owned()]),
        _ => None,
    };
    object.members.iter().find_map(names).unwrap_or_default()
}

fn as_name(choice: &Choice) -> String {
    choice.value.as_str().map_or_else(|| choice.value.to_string(), Into::into)
}

/// Also counts a variant that takes any value wherever it stands, and a flattened `None`.
fn is_catch_all(contract: &Contract, union: &Union, variant: &Variant) -> bool {
    *contract.resolve(&variant.shape) == Shape::Any
        || (variant.title.is_none() && is_absence(&variant.shape))
        || contract.is_catch_all(union, variant)
}

/// Whether it is the empty object that stands for a flattened `None`.
pub fn is_absence(shape: &Shape) -> bool {
    *shape == Shape::object([])
}
