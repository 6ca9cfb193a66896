//! The model, with what Python adds to it: the names of modules, and the form that each item takes.

use serde_json::Value;

use super::ident;
use crate::contract::Contract;
use crate::emit::nominal::{self, Body, Enum, ItemId, Model, Role, Struct, Style, Type, Wire};

pub struct Package<'a> {
    pub contract: &'a Contract,
    pub model: Model,
    /// The name of each of the model's modules.
    pub modules: Vec<String>,
    /// Whether an item is the type of a field or is in a container, and is not only a variant of unions.
    stands_alone: Vec<bool>,
}

/// How an item is spelled.
pub enum Form<'a> {
    /// A `msgspec.Struct`, which msgspec reads and writes by itself.
    Struct(&'a Struct),
    /// A class that only the runtime can read and write.
    Record(&'a Struct),
    /// An `enum` of strings or of integers.
    Listed(&'a Enum),
    /// Scalars, or containers of them, which can be defined anywhere in a module.
    Plain(Vec<&'a Type>),
    /// An alias that names another item, and so must follow it.
    Alias(&'a Type),
    Union(&'a Enum),
    /// An alias that contains itself. At run time it is a union of one variant, since those are resolved late.
    Recursive(&'a Type),
}

impl<'a> Package<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let model = nominal::model(contract, ident::RESERVED, Style::Classes);
        let mut stands_alone = vec![false; model.items.len()];
        for item in &model.items {
            let used: Vec<_> = match &item.body {
                Body::Alias(ty) | Body::RecursiveAlias(ty) => vec![ty],
                Body::Struct(record) => record.fields.iter().map(|field| &field.ty).collect(),
                Body::Enum(choice) => payloads(choice).filter(|ty| ty.item().is_none()).collect(),
            };
            used.into_iter().filter_map(Type::innermost).for_each(|id| stands_alone[id] = true);
        }
        Self { contract, modules: ident::modules(&model.modules), model, stands_alone }
    }

    pub fn form(&self, id: ItemId) -> Form<'_> {
        match &self.model.items[id].body {
            Body::Struct(record) if is_native(record, self.stands_alone[id]) => Form::Struct(record),
            Body::Struct(record) => Form::Record(record),
            Body::Enum(choice) if is_listed(choice) => Form::Listed(choice),
            Body::Enum(choice) if is_of_scalars(choice) => Form::Plain(payloads(choice).collect()),
            Body::Enum(choice) => Form::Union(choice),
            Body::Alias(ty) if ty.innermost().is_none() => Form::Plain(vec![ty]),
            Body::Alias(ty) => Form::Alias(ty),
            Body::RecursiveAlias(ty) => Form::Recursive(ty),
        }
    }

    /// Whether `ty` is `None`, perhaps behind aliases. `None | None` is an error at run time.
    pub fn is_null<'t>(&'t self, mut ty: &'t Type) -> bool {
        loop {
            ty = match (ty, ty.item().map(|id| &self.model.items[id].body)) {
                (Type::Nullable(inner), _) => inner,
                (_, Some(Body::Alias(inner))) => inner,
                _ => return *ty == Type::Null,
            };
        }
    }
}

pub fn payloads(choice: &Enum) -> impl Iterator<Item = &Type> {
    choice.variants.iter().filter_map(|variant| variant.payload.as_ref())
}

/// Whether msgspec reads and writes a struct as the source means it. It has one constant, the tag, and outside a union
/// lets that be absent. It refuses names that JSON must escape.
fn is_native(record: &Struct, stands_alone: bool) -> bool {
    let is_plain =
        |name: &str| !name.is_empty() && !name.contains(|c| matches!(c, '\0'..='\x1f' | '"' | '\\'));
    let has_native_tag = match &record.constants[..] {
        [] => true,
        [(name, Value::String(_))] => is_plain(name) && !stands_alone,
        _ => false,
    };
    let mut fields = record.fields.iter();
    has_native_tag
        && !record.is_array
        && record.key.is_none()
        && fields.all(|field| field.role != Role::Rest && field.name.as_deref().is_some_and(is_plain))
}

fn is_listed(choice: &Enum) -> bool {
    matches!(&choice.variants[..], [_, .., last]
        if matches!(last.wire, Wire::Unknown | Wire::Other) && last.payload != Some(Type::Any))
}

/// Whether each variant is a scalar of a Python type of its own, which msgspec tells apart by itself.
fn is_of_scalars(choice: &Enum) -> bool {
    let count = |is: fn(&Type) -> bool| payloads(choice).filter(|ty| is(ty)).count();
    let of_each_type = [
        count(|ty| matches!(ty, Type::Integer(_) | Type::Number)),
        count(|ty| matches!(ty, Type::Float | Type::Number)),
        count(|ty| *ty == Type::String),
        count(|ty| *ty == Type::Boolean),
    ];
    choice.variants.iter().all(|variant| variant.wire == Wire::Untagged)
        && payloads(choice).all(|ty| ty.is_scalar() && *ty != Type::Null)
        && of_each_type.iter().all(|&count| count <= 1)
}
