//! Links within the reference.

use std::collections::BTreeMap;

use foldhash::HashSet;
use heck::ToKebabCase;

use crate::contract::{Channel, Contract, Method, TypeName, free_number};
use crate::emit::docs::code;

/// The id of each section. Names that differ only in case or punctuation get different ones.
pub struct Anchors<'a> {
    pub methods: BTreeMap<(Channel, &'a str), String>,
    pub types: BTreeMap<&'a TypeName, String>,
}

impl<'a> Anchors<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let mut taken = HashSet::default();
        let mut anchor = |words: String| {
            let mut id = words.to_kebab_case();
            if taken.contains(&id) {
                id = format!("{id}-{}", free_number(|number| taken.contains(&format!("{id}-{number}"))));
            }
            taken.insert(id.clone());
            id
        };
        let methods = contract.methods.iter().map(|method| {
            (
                (method.channel, method.name.as_str()),
                anchor(format!("{} {}", method.channel.sender(), method.name)),
            )
        });
        let methods = methods.collect();
        let types = contract.types.keys().filter(|name| !contract.is_frame_union(name));
        Self { methods, types: types.map(|name| (name, anchor(format!("type {name}")))).collect() }
    }

    pub fn link_to_method(&self, method: &Method) -> String {
        format!("[{}](#{})", code(&method.name), self.methods[&(method.channel, method.name.as_str())])
    }

    /// A union of whole frames has no section, so it gets no link.
    pub fn link_to_type(&self, name: &TypeName) -> String {
        let label = code(&name.to_string());
        self.types.get(name).map_or(label.clone(), |anchor| format!("[{label}](#{anchor})"))
    }
}
