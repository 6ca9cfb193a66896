//! Reads the attributes of one type, variant or field, also those inside `cfg_attr`.

use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token, parse_quote};

type Metas = Punctuated<Meta, Token![,]>;

/// The items of every attribute of one name, such as all that `#[serde(..)]` says.
pub struct Items(Vec<Meta>);

impl Items {
    /// Malformed attributes are passed over: the macro that they are meant for reports them.
    pub fn of(name: &str, attributes: &[Attribute]) -> Self {
        Self(named(name, attributes).iter().flat_map(arguments).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether there is an item of this name, under any path.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|meta| is_named(meta, name))
    }
}

/// An attribute, and the conditions of the `cfg_attr`s around it.
pub struct Conditional {
    pub meta: Meta,
    pub conditions: Vec<Meta>,
}

impl From<Meta> for Conditional {
    fn from(meta: Meta) -> Self {
        Self { meta, conditions: Vec::new() }
    }
}

/// Every attribute of this name, under any path, whether or not its `cfg_attr` is on.
pub fn named(name: &str, attributes: &[Attribute]) -> Vec<Meta> {
    with_conditions(name, attributes).into_iter().map(|attribute| attribute.meta).collect()
}

pub fn with_conditions(name: &str, attributes: &[Attribute]) -> Vec<Conditional> {
    let all = attributes.iter().flat_map(|attribute| unwrapped(&attribute.meta));
    all.filter(|attribute| is_named(&attribute.meta, name)).collect()
}

fn is_named(meta: &Meta, name: &str) -> bool {
    meta.path().segments.last().is_some_and(|last| last.ident == name)
}

/// Removes every `#[wire(..)]`, which the compiler would not know, and returns them.
pub fn take_wire(attributes: &mut Vec<Attribute>) -> Vec<Conditional> {
    let taken = with_conditions("wire", attributes);
    attributes.retain_mut(|attribute| remove_wire(&mut attribute.meta));
    taken
}

/// Says whether anything is left.
fn remove_wire(meta: &mut Meta) -> bool {
    if let Some((condition, mut inner)) = conditional(meta) {
        inner.retain_mut(remove_wire);
        *meta = parse_quote!(cfg_attr(#condition, #(#inner),*));
        return !inner.is_empty();
    }
    !is_named(meta, "wire")
}

/// The attribute itself, or those in a `cfg_attr`.
fn unwrapped(meta: &Meta) -> Vec<Conditional> {
    let Some((condition, inner)) = conditional(meta) else { return vec![meta.clone().into()] };
    let mut inner = Vec::from_iter(inner.iter().flat_map(unwrapped));
    inner.iter_mut().for_each(|attribute| attribute.conditions.push(condition.clone()));
    inner
}

fn conditional(meta: &Meta) -> Option<(Meta, Vec<Meta>)> {
    let mut parts = meta.path().is_ident("cfg_attr").then(|| arguments(meta))?.into_iter();
    Some((parts.next()?, parts.collect()))
}

fn arguments(meta: &Meta) -> Vec<Meta> {
    let parsed = meta.require_list().and_then(|list| list.parse_args_with(Metas::parse_terminated));
    parsed.into_iter().flatten().collect()
}
