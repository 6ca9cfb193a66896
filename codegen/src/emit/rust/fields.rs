//! The fields of each struct in Rust's terms, and those that all variants of an enum have in common.

use foldhash::{HashMap, HashSet};

use super::ident;
use crate::emit::nominal::{Body, Enum, Field, ItemId, Model, Role, Struct, Type, Wire};

/// Methods whose names start like this would hide a trait's, or mislead.
const AWKWARD_NAMES: [&str; 7] = ["clone", "from_", "into", "len", "new", "serialize", "to_"];

#[derive(Clone, PartialEq)]
pub struct RustField {
    pub ident: String,
    pub name: Option<String>,
    /// `Nullable` stands for `Option`, also where that means absent.
    pub ty: Type,
    /// Whether `ty` is wrapped in `Maybe`, which tells absent from `null`.
    pub is_maybe: bool,
}

fn of_struct(record: &Struct) -> Vec<RustField> {
    let field = |(field, ident): (&Field, String)| {
        let (ty, is_maybe) = match (field.role, field.ty.clone()) {
            (Role::Optional, Type::Nullable(inner)) => (*inner, true),
            (Role::Optional, ty) => (Type::Nullable(Box::new(ty)), false),
            (_, ty) => (ty, false),
        };
        RustField { ident, name: field.name.clone(), ty, is_maybe }
    };
    record.fields.iter().zip(ident::fields(record)).map(field).collect()
}

/// The fields that can have no default: the getter of `with_a` would be `with_a_or_default`, which is also the
/// setter of `a_or_default`.
pub fn clashing_defaults(fields: &[RustField]) -> HashSet<String> {
    let stems = fields.iter().filter_map(|field| field.ident.strip_suffix("_or_default"));
    stems.map(|stem| format!("with_{stem}")).collect()
}

/// For each item: the fields of a struct, or those that every known variant of an enum has. An enum gets a getter
/// for each of the latter.
pub fn of_items(model: &Model) -> Vec<Vec<RustField>> {
    let mut found = vec![None; model.items.len()];
    (0..model.items.len()).for_each(|id| find(model, id, &mut found));
    found.into_iter().flatten().collect()
}

fn find(model: &Model, id: ItemId, found: &mut [Option<Vec<RustField>>]) {
    if found[id].is_none() {
        found[id] = Some(Vec::new());
        found[id] = Some(match &model.items[id].body {
            Body::Struct(record) => of_struct(record),
            Body::Enum(choice) => in_common(model, choice, found).unwrap_or_default(),
            _ => Vec::new(),
        });
    }
}

fn in_common(model: &Model, choice: &Enum, found: &mut [Option<Vec<RustField>>]) -> Option<Vec<RustField>> {
    let known = choice.variants.iter().filter(|variant| !matches!(variant.wire, Wire::Unknown | Wire::Other));
    let payloads = known.map(|variant| match (&variant.wire, &variant.payload) {
        (Wire::Member(_), _) => None,
        (_, Some(Type::Item(payload))) => Some(*payload),
        _ => None,
    });
    let payloads = payloads.collect::<Option<Vec<_>>>().filter(|payloads| payloads.len() > 1)?;
    payloads.iter().for_each(|&payload| find(model, payload, found));
    let mut common = found[payloads[0]].clone()?;
    common.retain(|field| {
        field.name.is_some() && !AWKWARD_NAMES.iter().any(|start| field.ident.starts_with(start))
    });
    for &payload in &payloads[1..] {
        let theirs: HashMap<_, _> =
            found[payload].iter().flatten().map(|field| (&field.ident, field)).collect();
        common.retain(|field| theirs.get(&field.ident) == Some(&field));
    }
    Some(common)
}
