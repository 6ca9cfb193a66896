//! Gives each variant a struct of its own, for languages whose unions are of classes and have no payloads.
//!
//! The struct then knows its tag or key, so a value can be written without knowing which union it came from.

use std::collections::BTreeMap;

use serde_json::Value;

use super::lowering::{Lowering, Site};
use super::model::{Body, Docs, Enum, Field, ItemId, Role, Struct, Type, Variant, Wire};

impl Lowering<'_> {
    pub(super) fn give_variants_classes(&mut self) {
        let listed: Vec<_> =
            self.modules.iter_mut().map(|module| std::mem::take(&mut module.items)).collect();
        let mut added = BTreeMap::new();
        // An enum that is spelled out in place comes after the one that contains it, and must be done first.
        for id in (0..self.items.len()).rev() {
            let first = self.items.len();
            self.current.module = self.items[id].module;
            self.edit_variants(id, Self::give_class);
            added.insert(id, first..self.items.len());
        }
        for (module, listed) in self.modules.iter_mut().zip(listed) {
            module.items =
                listed.into_iter().flat_map(|id| [id].into_iter().chain(added[&id].clone())).collect();
        }
    }

    /// Calls `edit` with each variant of an enum, the enum's tag, and the site for a class of that variant.
    fn edit_variants(&mut self, id: ItemId, edit: impl Fn(&mut Self, &mut Variant, Option<&str>, &Site)) {
        let Body::Enum(Enum { tag, variants, .. }) = &mut self.items[id].body else { return };
        let (tag, mut edited) = (tag.clone(), std::mem::take(variants));
        for variant in &mut edited {
            let owner = &self.items[id].name;
            let name = format!("{owner}{}", variant.name.trim_end_matches('_'));
            let site = Site::named(name, format!("A variant of [`{owner}`]."));
            edit(self, variant, tag.as_deref(), &site);
        }
        if let Body::Enum(choice) = &mut self.items[id].body {
            choice.variants = edited;
        }
    }

    fn give_class(&mut self, variant: &mut Variant, tag: Option<&str>, site: &Site) {
        let payload = variant.payload.take();
        variant.payload = match (&variant.wire, tag, payload) {
            (Wire::Case(case), Some(tag), payload) => {
                Some(self.with_constant(payload, &(tag.to_owned(), case.as_str().into()), site))
            }
            (Wire::Member(member), _, Some(payload)) => Some(self.under_key(payload, member, site)),
            (.., payload) => payload,
        };
        if let Some(id) = variant.payload.as_ref().and_then(|payload| self.inline(payload)) {
            let docs = &mut self.items[id].docs;
            docs.about = variant.docs.about.clone().or(&docs.about);
            docs.unchecked.extend(variant.docs.unchecked.iter().cloned());
            if self.modules[self.current.module].channel.is_none() {
                docs.summary.clone_from(&site.summary);
            }
        }
    }

    /// The type of an object that has the members of `payload`, and also `constant`.
    fn with_constant(&mut self, payload: Option<Type>, constant: &(String, Value), site: &Site) -> Type {
        let own = payload.as_ref().and_then(|payload| self.inline(payload));
        let takes_objects = |variant: &Variant| !matches!(variant.wire, Wire::Value(_));
        let found = payload.as_ref().and_then(|payload| self.behind_aliases(payload));
        let (id, mut record) = match (found.map(|id| (id, &self.items[id].body)), own) {
            (Some((_, Body::Enum(choice))), Some(id)) if choice.variants.iter().all(takes_objects) => {
                self.edit_variants(id, |this, variant, _, site| {
                    if !matches!(variant.wire, Wire::Unknown | Wire::Other) {
                        variant.payload = Some(this.with_constant(variant.payload.take(), constant, site));
                    }
                });
                return Type::Item(id);
            }
            (Some((found, Body::Struct(record))), _) if !record.is_array && record.key.is_none() => {
                // A named struct has other uses, so the variant gets a copy.
                let (record, docs) = (record.clone(), self.items[found].docs.clone());
                let id = own.unwrap_or_else(|| self.add(site));
                self.items[id].docs = Docs { summary: site.summary.clone(), ..docs };
                (id, record)
            }
            _ => {
                let id = self.add_around(payload.as_ref(), site);
                let rest = payload.map(|ty| Field {
                    label: (!matches!(ty, Type::Map(_))).then(|| "value".to_owned()),
                    docs: Docs { summary: Some("All other members.".to_owned()), ..Docs::default() },
                    ..Field::new(None, ty, Role::Rest)
                });
                (id, Struct { fields: Vec::from_iter(rest), ..Struct::default() })
            }
        };
        record.fields.retain(|field| field.name.as_ref() != Some(&constant.0));
        record.constants.retain(|(name, _)| *name != constant.0);
        record.constants.insert(0, constant.clone());
        self.items[id].body = Body::Struct(record);
        Type::Item(id)
    }

    /// The type of an object whose one member `key` has `payload` as its value.
    fn under_key(&mut self, payload: Type, key: &str, site: &Site) -> Type {
        if let Some(id) = self.inline(&payload)
            && let Body::Struct(record) = &mut self.items[id].body
        {
            record.key = Some(key.to_owned());
            return payload;
        }
        let id = self.add_around(Some(&payload), site);
        let fields = vec![Field::new(Some(key), payload, Role::Required)];
        self.items[id].body = Body::Struct(Struct { fields, ..Struct::default() });
        Type::Item(id)
    }

    /// An item for a class that holds `payload`, which may already have the variant's name.
    fn add_around(&mut self, payload: Option<&Type>, site: &Site) -> ItemId {
        let is_taken = payload.and_then(Type::innermost).is_some_and(|id| self.items[id].name == site.name);
        let name = format!("{}{}", site.name, if is_taken { "Variant" } else { "" });
        self.add(&Site { name, ..site.clone() })
    }

    /// The item of a payload that is spelled out in its variant, and so has no other use.
    fn inline(&self, payload: &Type) -> Option<ItemId> {
        payload.item().filter(|&id| self.items[id].source.is_none())
    }

    fn behind_aliases(&self, ty: &Type) -> Option<ItemId> {
        let mut id = ty.item()?;
        while let Body::Alias(ty) = &self.items[id].body {
            id = ty.item()?;
        }
        Some(id)
    }
}
