//! Evaluates `cfg` and `cfg_attr` as the build of the export example will.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

/// The options that are set, as `rustc --print cfg` spells them: `unix`, `feature="std"`.
pub struct Conditions(pub BTreeSet<String>);

impl Conditions {
    /// The attributes that apply to an item, or `None` if it is not compiled.
    pub fn attributes(&self, attributes: &[Attribute]) -> Option<Vec<Meta>> {
        let all: Vec<_> =
            attributes.iter().flat_map(|attribute| self.expanded(attribute.meta.clone())).collect();
        let mut conditions = all.iter().filter(|meta| meta.path().is_ident("cfg"));
        conditions
            .all(|meta| arguments(meta).first().is_some_and(|condition| self.holds(condition)))
            .then_some(all)
    }

    fn expanded(&self, meta: Meta) -> Vec<Meta> {
        if !meta.path().is_ident("cfg_attr") {
            return vec![meta];
        }
        let mut parts = arguments(&meta).into_iter();
        let is_on = parts.next().is_some_and(|condition| self.holds(&condition));
        parts.filter(|_| is_on).flat_map(|inner| self.expanded(inner)).collect()
    }

    fn holds(&self, condition: &Meta) -> bool {
        let name = name(condition);
        let mut inner = arguments(condition).into_iter().map(|inner| self.holds(&inner));
        match (condition, name.as_str()) {
            (Meta::List(_), "all") => inner.all(|holds| holds),
            (Meta::List(_), "any") => inner.any(|holds| holds),
            (Meta::List(_), "not") => inner.all(|holds| !holds),
            _ => {
                self.0.contains(&string(condition).map_or(name.clone(), |value| format!("{name}={value:?}")))
            }
        }
    }
}

/// The last segment of an attribute's path.
pub fn name(meta: &Meta) -> String {
    meta.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// The `a` and `b` of `name(a, b)`.
pub fn arguments(meta: &Meta) -> Vec<Meta> {
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    meta.require_list().and_then(|list| list.parse_args_with(parser)).into_iter().flatten().collect()
}

/// The text of `name = "text"`.
pub fn string(meta: &Meta) -> Option<String> {
    let Expr::Lit(literal) = &meta.require_name_value().ok()?.value else { return None };
    if let Lit::Str(text) = &literal.lit { Some(text.value()) } else { None }
}
