//! The last steps of every reader, which establish a contract's invariants.

use foldhash::HashMap;
use heck::AsUpperCamelCase;
use serde::Deserialize;
use serde_json::Value;

use super::error_names::name_errors;
use super::renames::{free_namespaces, free_union_names};
use super::schema::Node;
use crate::contract::{Channel, Contract, Conventions, Definition, Form, Method, Pattern, Shape, TypeName};
use crate::{Error, Result};

/// How deep types may be defined as, or as a union of, one another.
const DEEPEST_ALIAS: usize = 128;

pub fn finish(mut contract: Contract, document: &Value) -> Result<Contract> {
    if contract.root.is_none() {
        free_union_names(&mut contract);
    }
    contract.methods.sort_by(|a, b| (a.channel, &a.name).cmp(&(b.channel, &b.name)));
    name_errors(&mut contract.methods);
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
    contract.methods.iter().try_for_each(|method| check_subscription(&contract, method))?;
    for form in contract.distinct_forms() {
        let mut depths = HashMap::default();
        for name in contract.types.keys() {
            alias_depth(&contract, *form, name, &mut Vec::new(), &mut depths)?;
        }
    }
    list_fixed_strings(&mut contract);
    contract.tag_conditions();
    contract.index_unions();
    contract.conventions = conventions(&contract, Node::root(document))?;
    Ok(contract)
}

/// The conventions that one of our own files states, or else those that the contract implies.
fn conventions(contract: &Contract, root: Node) -> Result<Conventions> {
    let mut implied = contract.implied_conventions(&contract.conventions);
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

/// Gives a name to each params, result, item and error data that is written inline.
fn name_payloads(contract: &mut Contract) {
    for method in &mut contract.methods {
        let stem = method.pascal_name();
        let item = method.subscription.as_mut().map(|subscription| &mut subscription.item);
        let own = [(method.params.as_mut(), "Params"), (method.result.as_mut(), "Result"), (item, "Item")];
        let own = own.map(|(payload, suffix)| (payload, format!("{stem}{suffix}")));
        let typed = method.errors.iter_mut().filter(|error| error.checked_data().is_some());
        let data = typed.map(|error| (error.data.as_mut(), format!("{}Data", AsUpperCamelCase(&error.name))));
        for (payload, name) in own.into_iter().chain(data) {
            let Some(shape) = payload.filter(|shape| !shape.is_named()) else {
                continue;
            };
            // A method that both sides send has one type for both, and so has an error of several methods.
            let is_taken =
                |name: &TypeName| contract.types.get(name).is_some_and(|other| other.shape != *shape);
            let name = TypeName::root(name).made_unique(is_taken);
            let payload = std::mem::replace(shape, Shape::Ref(name.clone()));
            contract.types.entry(name).or_insert_with(|| payload.into());
        }
    }
}

/// A pattern that one string matches is that string, and so can be a tag.
fn list_fixed_strings(contract: &mut Contract) {
    for shape in contract.types.values_mut().flat_map(Definition::shapes_mut) {
        shape.edit(&mut |shape| {
            if let Shape::String(text) = shape
                && let Some(only) = text.patterns.iter().find_map(Pattern::only_match)
                && text.test(&only) == Ok(true)
            {
                *shape = Shape::constant(only);
            }
        });
    }
}

fn check_subscription(contract: &Contract, method: &Method) -> Result<()> {
    let fault = match contract.missing_for_subscription(method) {
        Some((channel, name)) => format!("its subscription needs `{name}`, which is not in `{channel}`"),
        None if method.subscription.is_none() || method.channel == Channel::ClientRequest => return Ok(()),
        None => "it has a subscription, but is not a request of the client".to_owned(),
    };
    Err(Error::new(fault).at(format_args!("method `{}`", method.name)).help(
        "a subscription is a client's request, with a server's notification and a request that ends it",
    ))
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
