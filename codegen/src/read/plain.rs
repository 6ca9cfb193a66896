//! A plain JSON Schema: one root type, no methods.

use serde_json::Value;

use super::schema::{Dialect, Node, Schemas};
use crate::Result;
use crate::contract::{Contract, Shape, TypeName};

pub fn read(document: &Value) -> Result<Contract> {
    let root = Node::root(document);
    let title = root.text("title").filter(|title| !title.is_empty());
    let mut schemas = Schemas::new(document, Dialect::of(document));
    let mut name = schemas.define(TypeName::root(title.unwrap_or("Root")), root);
    let mut contract = schemas.into_contract(|_| false)?;

    // A bundle's root only points at the definition of the same name.
    if let Some(Shape::Ref(target)) = contract.types.get(&name).map(|definition| definition.shape.clone())
        && title == Some(&target.name)
        && !contract.reachable([&target]).contains(&name)
        && contract.types.values().all(|other| !other.shape.references().contains(&name))
    {
        contract.types.remove(&name);
        name = target;
    }
    contract.standalone.insert(name.clone());
    Ok(Contract { name: name.name.clone(), root: Some(name), ..contract })
}
