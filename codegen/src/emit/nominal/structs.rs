//! Objects and arrays: structs, maps and lists.

use serde_json::Value;

use super::constraints;
use super::lowering::{Lowering, Site};
use super::model::{Body, Docs, Field, Role, Struct, Type};
use super::names::pascal;
use crate::contract::{Array, Discriminators, Form, Member, Object, Shape};
use crate::emit::docs::code;

impl Lowering<'_> {
    pub(super) fn object(
        &mut self,
        shape: &Shape,
        object: &Object,
        site: &Site,
        unchecked: &mut Vec<String>,
    ) -> Type {
        let rest = rest_of(object, site);
        // An empty payload is a struct, so that code which makes one still compiles when it gains a member.
        let is_payload = site.own.is_some_and(|id| self.payloads.contains(&id)) && object.rest.is_none();
        if let Some(rest) = rest.filter(|_| object.members.is_empty() && !is_payload) {
            constraints::object(object, unchecked);
            return Type::Map(self.contents(rest, &site.inside("Value"), "value", unchecked));
        }
        self.item(shape, site, |this, name, unchecked| {
            constraints::object(object, unchecked);
            Body::Struct(this.members(object, rest, name, &site.discriminators))
        })
    }

    pub(super) fn array(
        &mut self,
        shape: &Shape,
        array: &Array,
        site: &Site,
        unchecked: &mut Vec<String>,
    ) -> Type {
        if array.prefix.is_empty() {
            constraints::array(array, (0, None), unchecked);
            return Type::List(self.contents(&array.items, &site.inside("Item"), "item", unchecked));
        }
        self.item(shape, site, |this, name, unchecked| Body::Struct(this.positions(array, name, unchecked)))
    }

    fn contents(&mut self, shape: &Shape, site: &Site, part: &str, unchecked: &mut Vec<String>) -> Box<Type> {
        let mut of_contents = Vec::new();
        let ty = self.lower(shape, site, &mut of_contents);
        unchecked.extend(constraints::of_each(part, &of_contents));
        Box::new(ty)
    }

    fn members(
        &mut self,
        object: &Object,
        rest: Option<&Shape>,
        owner: &str,
        discriminators: &Discriminators,
    ) -> Struct {
        let (mut constants, mut members) = (Vec::new(), Vec::new());
        for member in object.members.iter().filter(|member| member.required || member.shape != Shape::Never) {
            match self.contract.constant(member).filter(|_| discriminators.include(&member.name)) {
                Some(value) => constants.push((member.name.clone(), value.clone())),
                None => members.push(member),
            }
        }
        let mut fields: Vec<_> = members.into_iter().map(|member| self.member(member, owner)).collect();
        fields.extend(rest.map(|rest| self.rest(rest, owner, "member", Type::Map)));
        Struct { constants, fields, ..Struct::default() }
    }

    fn member(&mut self, member: &Member, owner: &str) -> Field {
        let same_named = self.current.beside.get(&member.name).into_iter().flatten();
        let beside = same_named.rev().find(|(shape, _)| *shape == member.shape);
        let name = format!("{}{}", beside.map_or(owner, |(_, union)| union), pascal(&member.name));
        let summary = format!("The member {} of [`{owner}`].", code(&member.name));
        let site = Site { member: Some(member.name.clone()), ..Site::named(name, summary) };
        let fits = |default: &&Value| {
            !member.required
                && !default.is_null()
                && has_only_exact_numbers(default)
                && self.contract.accepts(&member.shape, Form::Published, default)
        };
        let default = member.default.as_ref().filter(fits).cloned();
        let mut field = self.field(&member.shape, member.required, &site);
        field.docs.about = member.about.clone();
        Field { name: Some(member.name.clone()), default, ..field }
    }

    fn positions(&mut self, array: &Array, owner: &str, unchecked: &mut Vec<String>) -> Struct {
        let count = array.prefix.len() as u64;
        let has_rest = array.items != Shape::Never && array.max_items.is_none_or(|most| most > count);
        constraints::array(array, (array.min_items.min(count), (!has_rest).then_some(count)), unchecked);
        // The list of params comes before any list inside it.
        let mut labels = std::mem::take(&mut self.current.labels).into_iter();
        let fields = array.prefix.iter().zip(0..).map(|(shape, index)| {
            let site =
                Site::named(format!("{owner}Item{index}"), format!("The item {index} of [`{owner}`]."));
            Field { label: labels.next(), ..self.field(shape, index < array.min_items, &site) }
        });
        let mut fields: Vec<_> = fields.collect();
        if has_rest {
            fields.push(self.rest(&array.items, owner, "item", Type::List));
        }
        Struct { is_array: true, fields, ..Struct::default() }
    }

    fn field(&mut self, shape: &Shape, required: bool, site: &Site) -> Field {
        let mut docs = Docs::default();
        let ty = self.lower(shape, site, &mut docs.unchecked);
        let role = if required { Role::Required } else { Role::Optional };
        Field { docs, ..Field::new(None, ty, role) }
    }

    fn rest(&mut self, shape: &Shape, owner: &str, part: &str, all: fn(Box<Type>) -> Type) -> Field {
        let site = Site::named(format!("{owner}Extra"), format!("Any other {part} of [`{owner}`]."));
        let mut docs = Docs { summary: Some(format!("All other {part}s.")), ..Docs::default() };
        let ty = all(self.contents(shape, &site, part, &mut docs.unchecked));
        Field { docs, ..Field::new(None, ty, Role::Rest) }
    }
}

/// A shape for all members that have no name in the source, if they are to be kept.
fn rest_of<'a>(object: &'a Object, site: &Site) -> Option<&'a Shape> {
    let mut shapes = object.entry_shapes().filter(|shape| **shape != Shape::Never);
    match (shapes.next(), &object.rest) {
        (Some(first), Some(_)) if shapes.all(|shape| shape == first) => Some(first),
        (Some(_), _) => Some(&Shape::Any),
        // An object that declares no member means any object.
        (None, None) if object.members.is_empty() || site.is_open => Some(&Shape::Any),
        (None, _) => None,
    }
}

/// Whether every integer in `value` fits 64 bits.
fn has_only_exact_numbers(value: &Value) -> bool {
    match value {
        Value::Number(number) => !number.is_f64() || number.as_f64().map(f64::abs) < Some(i64::MAX as f64),
        Value::Array(items) => items.iter().all(has_only_exact_numbers),
        Value::Object(members) => members.values().all(has_only_exact_numbers),
        _ => true,
    }
}
