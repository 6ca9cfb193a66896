//! Links within the reference.

use std::collections::BTreeMap;

use foldhash::HashSet;
use heck::ToKebabCase;

use crate::contract::{Channel, Contract, TypeName, free_number};
use crate::emit::docs::code;

/// The id of each section. Names that differ only in case or punctuation get different ones.
pub struct Anchors<'a> {
    pub methods: BTreeMap<(Channel, &'a str), String>,
    pub types: BTreeMap<&'a TypeName, String>,
    pub errors: BTreeMap<&'a str, String>,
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
        let types = types.map(|name| (name, anchor(format!("type {name}")))).collect();
        let errors =
            contract.errors().into_keys().map(|name| (name, anchor(format!("error {name}")))).collect();
        Self { methods, types, errors }
    }

    pub fn link_to_method(&self, (channel, name): (Channel, &str)) -> String {
        format!("[{}](#{})", code(name), self.methods[&(channel, name)])
    }

    pub fn link_to_error(&self, name: &str) -> String {
        format!("[{}](#{})", code(name), self.errors[name])
    }

    /// A union of whole frames has no section, so it gets no link.
    pub fn link_to_type(&self, name: &TypeName) -> String {
        let label = code(&name.to_string());
        self.types.get(name).map_or(label.clone(), |anchor| format!("[{label}](#{anchor})"))
    }
}
