//! The last steps of every reader, which establish a contract's invariants.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::renames::{free_namespaces, free_union_names};
use super::schema::Node;
use crate::contract::{Contract, Conventions, Form, Shape, TypeName};
use crate::{Error, Result};

/// How deep types may be defined as, or as a union of, one another.
const DEEPEST_ALIAS: usize = 128;

pub fn finish(mut contract: Contract, document: &Value) -> Result<Contract> {
    if contract.root.is_none() {
        free_union_names(&mut contract);
    }
    name_payloads(&mut contract);
    free_namespaces(&mut contract);
    contract.build_frame_unions();
    if let Some([twice, _]) =
        contract.methods.windows(2).find(|m| (m[0].channel, &m[0].name) == (m[1].channel, &m[1].name))
    {
        return Err(Error::new(format!(
            "the method `{}` is declared twice in `{}`",
            twice.name, twice.channel
        ))
        .help("declare each method once for each sender"));
    }
    for form in contract.distinct_forms() {
        let mut depths = HashMap::default();
        for name in contract.types.keys() {
            alias_depth(&contract, *form, name, &mut Vec::new(), &mut depths)?;
        }
    }
    contract.tag_conditions();
    contract.index_unions();
    contract.conventions = conventions(&contract, Node::root(document))?;
    Ok(contract)
}

/// The conventions that one of our own files states, or else those that the contract implies.
fn conventions(contract: &Contract, root: Node) -> Result<Conventions> {
    let mut implied = contract.implied_conventions();
    implied.null_results_are_empty = contract.conventions.null_results_are_empty;
    let Some(stated) =
        root.get("x-conventions").or(root.get("conventions").filter(|_| root.has("wiredrift")))
    else {
        return Ok(implied);
    };
    let mut stated = Conventions::deserialize(stated.value)
        .map_err(|cause| stated.error(cause.to_string()).help("generate this file again"))?;
    implied.cancellation.append(&mut stated.cancellation);
    Ok(Conventions { envelopes: implied.envelopes, cancellation: implied.cancellation, ..stated })
}

/// Gives a name to each params and result type that is written inline.
fn name_payloads(contract: &mut Contract) {
    let is_named = |shape: &Shape| matches!(shape, Shape::Ref(_) | Shape::Null | Shape::Any);
    contract.methods.sort_by(|a, b| (a.channel, &a.name).cmp(&(b.channel, &b.name)));
    for method in &mut contract.methods {
        let stem = method.pascal_name();
        for (payload, suffix) in [(&mut method.params, "Params"), (&mut method.result, "Result")] {
            let Some(shape) =
                payload.as_mut().filter(|s| !is_named(s) && !s.non_null().is_some_and(|s| is_named(&s)))
            else {
                continue;
            };
            // A method that both sides send has one type for both.
            let is_taken =
                |name: &TypeName| contract.types.get(name).is_some_and(|other| other.shape != *shape);
            let name = TypeName::root(format!("{stem}{suffix}")).made_unique(is_taken);
            let payload = std::mem::replace(shape, Shape::Ref(name.clone()));
            contract.types.entry(name).or_insert_with(|| payload.into());
        }
    }
}

/// Whether one more reference, such as from the root of a generated file, could make a chain too long.
pub fn has_longest_alias(contract: &Contract) -> bool {
    let mut depths = HashMap::default();
    let mut depth = |name| alias_depth(contract, Form::Published, name, &mut Vec::new(), &mut depths);
    contract.types.keys().any(|name| !matches!(depth(name), Ok(..DEEPEST_ALIAS)))
}

/// The length of the longest chain of references from `name` that enters no object or array.
fn alias_depth<'a>(
    contract: &'a Contract,
    form: Form,
    name: &'a TypeName,
    chain: &mut Vec<&'a TypeName>,
    depths: &mut HashMap<&'a TypeName, usize>,
) -> Result<usize> {
    if let Some(start) = chain.iter().position(|earlier| *earlier == name) {
        let cycle: String = chain[start..].iter().map(|name| format!("{name} -> ")).collect();
        return Err(Error::new(format!("a reference cycle with no content: {cycle}{name}"))
            .at(format_args!("type `{name}`"))
            .help("a type can contain itself only inside an object or an array"));
    }
    if chain.len() + depths.get(name).unwrap_or(&0) > DEEPEST_ALIAS {
        return Err(Error::new(format!(
            "references lead to references more than {DEEPEST_ALIAS} times in a row"
        ))
        .at(format_args!("type `{name}`"))
        .help("refer to the last type of the chain directly"));
    }
    if let Some(&depth) = depths.get(name) {
        return Ok(depth);
    }
    chain.push(name);
    let mut depth = 0;
    let mut pending = vec![contract.shape_of(name, form)];
    while let Some(shape) = pending.pop() {
        match shape {
            Shape::Ref(next) => depth = depth.max(1 + alias_depth(contract, form, next, chain, depths)?),
            Shape::Union(union) => pending.extend(union.variants.iter().map(|variant| &variant.shape)),
            Shape::All(parts) => pending.extend(parts),
            Shape::Not(inner) => pending.push(inner),
            _ => {}
        }
    }
    chain.pop();
    depths.insert(name, depth);
    Ok(depth)
}
