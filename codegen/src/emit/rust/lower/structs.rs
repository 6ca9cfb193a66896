//! Objects and arrays: structs, maps and lists.

use foldhash::HashSet;
use serde_json::Value;

use super::{Lowering, Place, limits, tags};
use crate::contract::{Array, Form, Member, Object, Shape};
use crate::emit::rust::docs::code;
use crate::emit::rust::ident;
use crate::emit::rust::model::{Body, Docs, Field, Role, Struct, Type};

/// Which of a struct's one-valued members tell it from a union's other variants. Those get no field, and
/// another value in them is an error. Any others are enums of one, which a later release may add to.
#[derive(Clone, Default, PartialEq)]
pub enum Constants {
    #[default]
    None,
    Tag(String),
    All,
}

impl Lowering<'_> {
    pub(super) fn object(
        &mut self,
        shape: &Shape,
        object: &Object,
        place: &Place,
        unchecked: &mut Vec<String>,
    ) -> Type {
        let rest = rest_of(object, place);
        // An empty payload is a struct, so that code which makes one still compiles when it gains a member.
        let is_payload = place.own.is_some_and(|id| self.payloads.contains(&id)) && object.rest.is_none();
        if let Some(rest) = rest.filter(|_| object.members.is_empty() && !is_payload) {
            limits::object(object, unchecked);
            return Type::Map(self.contents(rest, &place.inside("Value"), "value", unchecked));
        }
        self.item(shape, place, |this, name, unchecked| {
            limits::object(object, unchecked);
            Body::Struct(this.members(object, rest, name, &place.constants))
        })
    }

    pub(super) fn array(
        &mut self,
        shape: &Shape,
        array: &Array,
        place: &Place,
        unchecked: &mut Vec<String>,
    ) -> Type {
        if array.prefix.is_empty() {
            limits::array(array, (0, None), unchecked);
            return Type::Vec(self.contents(&array.items, &place.inside("Item"), "item", unchecked));
        }
        self.item(shape, place, |this, name, unchecked| Body::Struct(this.positions(array, name, unchecked)))
    }

    fn contents(
        &mut self,
        shape: &Shape,
        place: &Place,
        part: &str,
        unchecked: &mut Vec<String>,
    ) -> Box<Type> {
        let mut of_contents = Vec::new();
        let ty = self.lower(shape, place, &mut of_contents);
        unchecked.extend(limits::of_each(part, &of_contents));
        Box::new(ty)
    }

    fn members(&mut self, object: &Object, rest: Option<&Shape>, owner: &str, telling: &Constants) -> Struct {
        let (mut constants, mut members) = (Vec::new(), Vec::new());
        for member in object.members.iter().filter(|member| member.required || member.shape != Shape::Never) {
            let is_telling = matches!(telling, Constants::Tag(tag) if *tag == member.name);
            match tags::constant(self.contract, member).filter(|_| is_telling || *telling == Constants::All) {
                Some(value) => constants.push((member.name.clone(), value.clone())),
                None => members.push(member),
            }
        }
        let names = members.iter().map(|member| member.name.as_str());
        let mut idents = ident::fields(names.chain(rest.map(|_| "Extra")));
        let rest_ident = rest.and_then(|_| idents.pop());
        let fields = members.into_iter().zip(idents).map(|(member, ident)| self.member(member, ident, owner));
        let mut fields: Vec<_> = fields.collect();
        drop_clashing_defaults(&mut fields);
        if let Some((rest, ident)) = rest.zip(rest_ident) {
            fields.push(self.rest(rest, ident, owner, "member", Type::Map));
        }
        Struct { is_array: false, constants, fields }
    }

    fn member(&mut self, member: &Member, ident: String, owner: &str) -> Field {
        let namesakes = self.current.beside.get(&member.name).into_iter().flatten();
        let beside = namesakes.rev().find(|(shape, _)| *shape == member.shape);
        let name = format!("{}{}", beside.map_or(owner, |(_, union)| union), ident::pascal(&member.name));
        let summary = format!("The member {} of [`{owner}`].", code(&member.name));
        let place = Place { member: Some(member.name.clone()), ..Place::named(name, summary) };
        let fits = |default: &&Value| {
            !member.required
                && !default.is_null()
                && has_only_exact_numbers(default)
                && self.contract.accepts(&member.shape, Form::Published, default)
        };
        let default = member.default.as_ref().filter(fits).cloned();
        let mut field = self.field(ident, &member.shape, member.required, &place);
        field.docs.about = member.about.clone();
        Field { name: Some(member.name.clone()), default, ..field }
    }

    fn positions(&mut self, array: &Array, owner: &str, unchecked: &mut Vec<String>) -> Struct {
        let count = array.prefix.len() as u64;
        let has_rest = array.items != Shape::Never && array.max_items.is_none_or(|most| most > count);
        limits::array(array, (array.min_items.min(count), (!has_rest).then_some(count)), unchecked);
        let fields = array.prefix.iter().zip(0..).map(|(shape, index)| {
            let place =
                Place::named(format!("{owner}Item{index}"), format!("The item {index} of [`{owner}`]."));
            self.field(format!("item_{index}"), shape, index < array.min_items, &place)
        });
        let mut fields: Vec<_> = fields.collect();
        if has_rest {
            fields.push(self.rest(&array.items, "extra".to_owned(), owner, "item", Type::Vec));
        }
        Struct { is_array: true, constants: Vec::new(), fields }
    }

    fn field(&mut self, ident: String, shape: &Shape, required: bool, place: &Place) -> Field {
        let mut docs = Docs::default();
        let ty = self.lower(shape, place, &mut docs.unchecked);
        let (ty, role) = if required { (ty, Role::Required) } else { (ty.optional(), Role::Optional) };
        Field { ident, name: None, ty, role, default: None, docs }
    }

    fn rest(
        &mut self,
        shape: &Shape,
        ident: String,
        owner: &str,
        part: &str,
        all: fn(Box<Type>) -> Type,
    ) -> Field {
        let place = Place::named(format!("{owner}Extra"), format!("Any other {part} of [`{owner}`]."));
        let mut docs = Docs { summary: Some(format!("All other {part}s.")), ..Docs::default() };
        let ty = all(self.contents(shape, &place, part, &mut docs.unchecked));
        Field { ident, name: None, ty, role: Role::Rest, default: None, docs }
    }
}

/// A shape for all members that have no name in the source, if they are to be kept.
fn rest_of<'a>(object: &'a Object, place: &Place) -> Option<&'a Shape> {
    let patterns = object.patterns.iter().map(|(_, shape)| shape);
    let mut shapes = patterns.chain(&object.rest).filter(|shape| **shape != Shape::Never);
    match (shapes.next(), &object.rest) {
        (Some(first), Some(_)) if shapes.all(|shape| shape == first) => Some(first),
        (Some(_), _) => Some(&Shape::Any),
        // An object that names no member stands for any object.
        (None, None) if object.members.is_empty() || place.is_open || is_a_schema(object) => {
            Some(&Shape::Any)
        }
        (None, _) => None,
    }
}

/// Whether the object is itself a JSON Schema. A source lists only some keywords, and the others matter too.
fn is_a_schema(object: &Object) -> bool {
    object.member("type").is_some() && object.member("properties").is_some()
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

/// The getter of `with_a` would be `with_a_or_default`, which is also the setter of `a_or_default`.
fn drop_clashing_defaults(fields: &mut [Field]) {
    let stems = fields.iter().filter_map(|field| field.ident.strip_suffix("_or_default"));
    let clashing: HashSet<_> = stems.map(|stem| format!("with_{stem}")).collect();
    for field in fields.iter_mut().filter(|field| clashing.contains(ident::stem(&field.ident))) {
        field.default = None;
    }
}
