//! The types of the nominal model.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::contract::{About, Channel, TypeName, Width};

pub type ItemId = usize;

pub type ModuleId = usize;

/// The module of the types that have no namespace.
pub const ROOT: ModuleId = 0;

#[derive(Default)]
pub struct Model {
    pub modules: Vec<Module>,
    pub items: Vec<Item>,
    /// The params and the result of each of the contract's methods.
    pub payloads: Vec<Payloads>,
    /// By the name of each declared error whose `data` has a type, that type.
    pub error_data: BTreeMap<String, Type>,
    /// The struct of each channel whose frames have more members than JSON-RPC's.
    pub envelopes: BTreeMap<Channel, Type>,
    /// In a model of classes, the struct of a whole frame for each of the contract's methods.
    pub frames: Vec<ItemId>,
    /// In a model of classes, the union of each channel's frames.
    pub frame_unions: BTreeMap<Channel, ItemId>,
}

#[derive(Default)]
pub struct Module {
    pub namespace: Option<String>,
    /// Set for the module of a channel's frames. Such modules come last.
    pub channel: Option<Channel>,
    /// Each named type, followed by the inline types that it contains.
    pub items: Vec<ItemId>,
}

pub struct Payloads {
    pub params: Option<Type>,
    pub result: Option<Type>,
    /// The result of a call that asks to run as a task.
    pub task: Option<Type>,
    /// The item of a subscription.
    pub item: Option<Type>,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Any,
    Null,
    Boolean,
    Integer(Width),
    Float,
    /// An integer or a float, whichever was read.
    Number,
    String,
    Item(ItemId),
    /// An item that leads back to this type with no list or map in between. A sized type needs a pointer here.
    Cycle(ItemId),
    List(Box<Type>),
    /// With strings for keys.
    Map(Box<Type>),
    Nullable(Box<Type>),
}

impl Type {
    pub fn nullable(self) -> Self {
        match self {
            Self::Any | Self::Nullable(_) => self,
            ty => Self::Nullable(Box::new(ty)),
        }
    }

    /// The item that this is, or that it contains.
    pub fn innermost(&self) -> Option<ItemId> {
        match self {
            Self::List(inner) | Self::Map(inner) | Self::Nullable(inner) => inner.innermost(),
            ty => ty.item(),
        }
    }

    pub fn item(&self) -> Option<ItemId> {
        if let Self::Item(id) | Self::Cycle(id) = self { Some(*id) } else { None }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(
            self,
            Self::Null | Self::Boolean | Self::Integer(_) | Self::Float | Self::Number | Self::String
        )
    }
}

pub struct Item {
    pub module: ModuleId,
    /// In PascalCase, and unique in its module.
    pub name: String,
    /// The source's name for it. A type that is spelled out in place has none.
    pub source: Option<TypeName>,
    pub docs: Docs,
    pub body: Body,
}

#[derive(Clone, Default)]
pub struct Docs {
    /// What the source says.
    pub about: About,
    /// Markdown to show if the source has no docs.
    pub summary: Option<String>,
    /// Constraints that the type does not enforce, each a phrase in Markdown.
    pub unchecked: Vec<String>,
}

pub enum Body {
    Alias(Type),
    /// An alias that contains itself, such as a list of its own type.
    RecursiveAlias(Type),
    Struct(Struct),
    Enum(Enum),
}

#[derive(Clone, Default)]
pub struct Struct {
    /// Whether the fields are the items of an array.
    pub is_array: bool,
    /// If set, the struct is the value of this one member of an object. Only a variant's class has one.
    pub key: Option<String>,
    /// Discriminators: members that have one value, and so need no field.
    pub constants: Vec<(String, Value)>,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    /// The member's name. An item of an array has none, and neither has the field for the rest.
    pub name: Option<String>,
    /// The name of a param by position.
    pub label: Option<String>,
    /// The type of the value when it is present.
    pub ty: Type,
    pub role: Role,
    /// What an absent member means or, for a required one, what to write unless the program gives a value.
    pub default: Option<Value>,
    pub docs: Docs,
}

impl Field {
    pub fn new(name: Option<&str>, ty: Type, role: Role) -> Self {
        Self { name: name.map(Into::into), label: None, ty, role, default: None, docs: Docs::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Required,
    Optional,
    /// Collects all other members or items.
    Rest,
}

pub struct Enum {
    pub tag: Option<String>,
    /// Whether a value that names a variant can also be valid as an untagged one.
    pub overlapping: bool,
    /// Whether its [`Wire::Other`] variant stands for the strings that are not listed.
    pub has_other_strings: bool,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    /// In PascalCase, and unique in its enum.
    pub name: String,
    pub wire: Wire,
    pub payload: Option<Type>,
    pub docs: Docs,
}

/// How a variant looks on the wire. In a model of classes, every payload is the whole value.
#[derive(PartialEq)]
pub enum Wire {
    Value(Value),
    /// An object with this tag. The payload has the other members.
    Case(String),
    /// An object with one of these tags. The payload is the whole object.
    Holding(Vec<String>),
    /// An object with only this member. The payload is its value.
    Member(String),
    /// Whatever the payload accepts.
    Untagged,
    /// Any other value, which the source does not allow.
    Unknown,
    /// Any other value, which the source allows.
    Other,
}
