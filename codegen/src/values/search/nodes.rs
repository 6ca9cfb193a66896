//! Turns shapes into nodes. Equal shapes get the same id, whichever contract they come from.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::node::{ANY, ArrayNode, ContractIndex, Id, MemberNode, NEVER, ObjectNode, SearchNode, UnionNode};
use crate::contract::{Contract, Number, Opaque, Shape, TypeName};

/// Used in place of a contract's index when references are compared by name only.
const NO_VIEW: ContractIndex = ContractIndex::MAX;

/// The nodes of several contracts, built as the search reaches them.
pub struct Nodes<'a> {
    views: Vec<&'a Contract>,
    /// For each contract, the node of each type. A type that is unchanged from an earlier contract, along with every
    /// type that it refers to, shares that contract's node.
    named: Vec<Rc<HashMap<&'a TypeName, Id>>>,
    /// For comparing two contracts: nodes that represent a type's name, without its shape.
    bare_names: HashMap<TypeName, Id>,
    nodes: Vec<Rc<SearchNode>>,
    ids: HashMap<Rc<SearchNode>, Id>,
    unopened: HashMap<Id, (ContractIndex, &'a Shape)>,
    opened: HashMap<Id, Id>,
    /// The node of each shape inside an opened type, by its address. The contracts are borrowed, so no other shape can
    /// have such an address.
    compiled: HashMap<(ContractIndex, *const Shape), Id>,
}

impl<'a> Nodes<'a> {
    pub fn new(views: Vec<&'a Contract>) -> Self {
        let (named, bare_names, nodes, ids, unopened, opened, compiled) = Default::default();
        let mut this = Self { views, named, bare_names, nodes, ids, unopened, opened, compiled };
        this.intern(SearchNode::Any);
        this.intern(SearchNode::Never);
        for view in 0..this.views.len() {
            let named =
                this.named.get(this.canonical(view)).cloned().unwrap_or_else(|| this.name_types(view).into());
            this.named.push(named);
        }
        this
    }

    /// The first index at which the same contract appears.
    fn canonical(&self, view: ContractIndex) -> ContractIndex {
        self.views.iter().position(|other| std::ptr::eq(self.views[view], *other)).unwrap_or(view)
    }

    fn name_types(&mut self, view: ContractIndex) -> HashMap<&'a TypeName, Id> {
        let mut named = HashMap::default();
        for earlier in (0..view).rev() {
            if self.canonical(earlier) == earlier {
                named.extend(
                    self.unchanged(earlier, view).into_iter().map(|name| (name, self.named[earlier][name])),
                );
            }
        }
        for (name, definition) in &self.views[view].types {
            named.entry(name).or_insert_with(|| {
                let id = self.add(SearchNode::Named);
                self.unopened.insert(id, (view, &definition.shape));
                id
            });
        }
        named
    }

    fn unchanged(&mut self, a: ContractIndex, b: ContractIndex) -> HashSet<&'a TypeName> {
        let (a, b) = (self.views[a], self.views[b]);
        let mut users: HashMap<&TypeName, Vec<&TypeName>> = HashMap::default();
        let (mut changed, mut hide_references) = (Vec::new(), Vec::new());
        for (name, definition) in &b.types {
            let is_same = a.types.get(name).is_some_and(|earlier| {
                let (before, after) = (&earlier.shape, &definition.shape);
                // Nodes leave out docs and the order of members. Most real changes show in the size, at less cost.
                before == after
                    || (before.size() == after.size()
                        && self.compile_in(NO_VIEW, before) == self.compile_in(NO_VIEW, after))
            });
            if !is_same {
                changed.push(name);
                continue;
            }
            definition.shape.walk(&mut |shape| match shape {
                Shape::Ref(used) => users.entry(used).or_default().push(name),
                Shape::Opaque(opaque) if has_references(opaque) => hide_references.push(name),
                _ => {}
            });
        }
        if !changed.is_empty() {
            changed.append(&mut hide_references);
        }
        let mut unchanged: HashSet<_> = b.types.keys().collect();
        while let Some(name) = changed.pop() {
            if unchanged.remove(name) {
                changed.extend(users.remove(name).unwrap_or_default());
            }
        }
        unchanged
    }

    pub fn get(&self, id: Id) -> Rc<SearchNode> {
        self.nodes[id as usize].clone()
    }

    pub fn intern(&mut self, node: SearchNode) -> Id {
        *self.ids.entry(Rc::new(node)).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() as Id - 1
        })
    }

    /// Gives a node a number of its own.
    fn add(&mut self, node: SearchNode) -> Id {
        self.nodes.push(Rc::new(node));
        self.nodes.len() as Id - 1
    }

    /// Resolves `id` to a node that is not `Named`.
    pub fn open(&mut self, id: Id) -> Id {
        if !matches!(*self.nodes[id as usize], SearchNode::Named) {
            return id;
        }
        match self.unopened.remove(&id) {
            Some((view, shape)) => {
                let body = self.compile_lasting(view, shape);
                let body = self.open(body);
                self.opened.insert(id, body);
                body
            }
            None => self.opened.get(&id).copied().unwrap_or(id),
        }
    }

    /// The node of a shape whose references are resolved in the contract `view`.
    pub fn compile(&mut self, view: ContractIndex, shape: &Shape) -> Id {
        self.compile_in(self.canonical(view), shape)
    }

    fn compile_in(&mut self, view: ContractIndex, shape: &Shape) -> Id {
        let known = self.compiled.get(&(view, std::ptr::from_ref(shape))).copied();
        known.unwrap_or_else(|| self.build(view, shape, Self::compile_in))
    }

    /// The same for a part of a contract, whose node is remembered.
    fn compile_lasting(&mut self, view: ContractIndex, shape: &'a Shape) -> Id {
        let id = self.build(view, shape, Self::compile_lasting);
        if id != ANY {
            self.compiled.insert((view, std::ptr::from_ref(shape)), id);
        }
        id
    }

    /// Makes the node of a shape. `compile` gives those of the shapes inside it.
    fn build<'s>(
        &mut self,
        view: ContractIndex,
        shape: &'s Shape,
        compile: fn(&mut Self, ContractIndex, &'s Shape) -> Id,
    ) -> Id {
        let contract = self.views.get(view).copied();
        let mut inner = |shape: &'s Shape| compile(self, view, shape);
        let node = match shape {
            Shape::Any => return ANY,
            Shape::Never => return NEVER,
            Shape::Null => SearchNode::Scalars(vec![Value::Null]),
            Shape::Boolean => SearchNode::Scalars(vec![false.into(), true.into()]),
            Shape::Number(number) => SearchNode::Number(Number { width: None, ..(**number).clone() }),
            Shape::String(text) => SearchNode::Text((**text).clone()),
            Shape::Enum(choices) => return self.listed(choices.iter().map(|choice| &choice.value)),
            Shape::Array(array) => SearchNode::Array(ArrayNode {
                prefix: array.prefix.iter().map(&mut inner).collect(),
                items: inner(&array.items),
                least: array.min_items,
                most: array.max_items,
                unique: array.unique,
            }),
            Shape::Object(object) => SearchNode::Object(ObjectNode {
                members: by_name(object.members.iter().map(|m| (&m.name, inner(&m.shape), m.required))),
                patterns: object
                    .patterns
                    .iter()
                    .map(|(pattern, shape)| (pattern.clone(), inner(shape)))
                    .collect(),
                rest: object.rest.as_ref().map(&mut inner),
                keys: inner(&object.keys),
                least: object.min_members,
                most: object.max_members,
            }),
            Shape::Ref(name) if view == NO_VIEW => {
                return self.bare_names.get(name).copied().unwrap_or_else(|| {
                    let id = self.add(SearchNode::Named);
                    self.bare_names.insert(name.clone(), id);
                    id
                });
            }
            Shape::Ref(name) => return self.named[view].get(name).copied().unwrap_or(NEVER),
            Shape::Union(union) => {
                let mut node =
                    UnionNode { exclusive: union.exclusive, tag: union.tag.clone(), ..Default::default() };
                for variant in &union.variants {
                    let id = inner(&variant.shape);
                    node.variants.push(id);
                    node.tagged.extend(variant.tags.iter().map(|tag| (tag.clone(), id)));
                    node.fallbacks.extend(variant.tags.is_empty().then_some(id));
                    match contract.and_then(|contract| contract.resolve(&variant.shape).only_member()) {
                        Some(key) => node.keyed.push((key.name.clone(), id)),
                        None => node.unkeyed.push(id),
                    }
                }
                node.tagged.sort();
                node.keyed.sort();
                SearchNode::Union(node)
            }
            Shape::All(parts) => SearchNode::All(parts.iter().map(inner).collect()),
            Shape::Not(negated) => SearchNode::Not(inner(negated)),
            Shape::Opaque(opaque) => {
                SearchNode::Opaque((**opaque).clone(), if has_references(opaque) { view } else { NO_VIEW })
            }
        };
        self.intern(node)
    }

    /// The node of exactly these values. An array or object among them becomes a closed shape of constants.
    pub fn listed<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Id {
        let (mut scalars, mut variants) = (Vec::new(), Vec::new());
        for value in values {
            let node = match value {
                Value::Array(items) => SearchNode::Array(ArrayNode {
                    prefix: items.iter().map(|item| self.listed([item])).collect(),
                    items: NEVER,
                    least: items.len() as u64,
                    ..ArrayNode::default()
                }),
                Value::Object(members) => SearchNode::Object(ObjectNode {
                    members: by_name(members.iter().map(|(name, value)| (name, self.listed([value]), true))),
                    rest: Some(NEVER),
                    ..ObjectNode::default()
                }),
                scalar => {
                    scalars.push(scalar.clone());
                    continue;
                }
            };
            variants.push(self.intern(node));
        }
        if !scalars.is_empty() {
            variants.insert(0, self.intern(SearchNode::Scalars(scalars)));
        }
        self.any_of(variants)
    }

    pub fn any_of(&mut self, variants: Vec<Id>) -> Id {
        match variants[..] {
            [] => NEVER,
            [only] => only,
            _ => self.intern(SearchNode::Union(UnionNode { variants, ..UnionNode::default() })),
        }
    }
}

fn by_name<'n>(members: impl Iterator<Item = (&'n String, Id, bool)>) -> Vec<MemberNode> {
    let mut members: Vec<_> =
        members.map(|(name, value, required)| MemberNode { name: name.clone(), value, required }).collect();
    members.sort_by(|a, b| a.name.cmp(&b.name));
    members
}

/// An opaque constraint with a reference can change its meaning while its text stays the same.
fn has_references(opaque: &Opaque) -> bool {
    let text = opaque.value.to_string();
    ["\"$ref\"", "\"$dynamicRef\"", "\"$recursiveRef\""].iter().any(|keyword| text.contains(keyword))
}
