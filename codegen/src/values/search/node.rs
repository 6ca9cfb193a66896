//! A shape as the search sees it: without docs, and with numbers in place of the shapes inside.

use serde_json::Value;

use crate::contract::{Number, Opaque, Pattern, Text};

/// The number of a node.
pub type Id = u32;

/// The position of a contract among those that are searched together.
pub type ContractIndex = usize;

pub const ANY: Id = 0;
pub const NEVER: Id = 1;

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum SearchNode {
    Any,
    Never,
    /// Listed values that are neither arrays nor objects.
    Scalars(Vec<Value>),
    Number(Number),
    Text(Text),
    Array(ArrayNode),
    Object(ObjectNode),
    /// A named type, which `Nodes::open` looks into.
    Named,
    Union(UnionNode),
    All(Vec<Id>),
    Not(Id),
    Opaque(Opaque, ContractIndex),
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct ArrayNode {
    pub prefix: Vec<Id>,
    pub items: Id,
    pub least: u64,
    pub most: Option<u64>,
    pub unique: bool,
}

impl ArrayNode {
    pub fn item(&self, index: usize) -> Id {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectNode {
    /// Ordered by name.
    pub members: Vec<MemberNode>,
    pub patterns: Vec<(Pattern, Id)>,
    pub rest: Option<Id>,
    pub keys: Id,
    pub least: u64,
    pub most: Option<u64>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct MemberNode {
    pub name: String,
    pub value: Id,
    pub required: bool,
}

impl ObjectNode {
    pub fn member(&self, name: &str) -> Option<&MemberNode> {
        self.members
            .binary_search_by(|member| member.name.as_str().cmp(name))
            .ok()
            .map(|at| &self.members[at])
    }

    /// What the value of a member called `name` must be; nothing if the object does not declare it.
    pub fn values_for(&self, name: &str) -> impl Iterator<Item = Id> {
        let matched =
            self.patterns.iter().filter(|(pattern, _)| pattern.matches(name)).map(|(_, value)| *value);
        let mut values = self.member(name).map(|member| member.value).into_iter().chain(matched);
        values.next().or(self.rest).into_iter().chain(values)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.values_for(name).next().is_some()
    }
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct UnionNode {
    pub variants: Vec<Id>,
    pub exclusive: bool,
    pub tag: Option<String>,
    /// The variant of each tag, ordered by tag.
    pub tagged: Vec<(String, Id)>,
    pub fallbacks: Vec<Id>,
    /// The variants that are a struct of one required member, ordered by its name.
    pub keyed: Vec<(String, Id)>,
    /// The other variants, if any is keyed.
    pub unkeyed: Vec<Id>,
}
