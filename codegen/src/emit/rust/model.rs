//! The Rust that is to be written.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::contract::{About, Channel};

/// An index into [`Bindings::items`].
pub type ItemId = usize;

/// An index into [`Bindings::modules`].
pub type ModuleId = usize;

pub const ROOT: ModuleId = 0;

pub struct Bindings {
    pub modules: Vec<Module>,
    pub items: Vec<Item>,
    /// The params and the result of each of the contract's methods.
    pub payloads: Vec<Payloads>,
    /// The struct of each channel whose frames have more members than JSON-RPC's.
    pub envelopes: BTreeMap<Channel, Type>,
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    /// In the order of writing: each named type, and then those that it spells out in place.
    pub items: Vec<ItemId>,
}

pub struct Payloads {
    pub params: Option<Type>,
    pub result: Option<Type>,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A primitive, or `String`.
    Plain(&'static str),
    Number,
    Value,
    Item(ItemId),
    Vec(Box<Type>),
    /// With strings for keys.
    Map(Box<Type>),
    Option(Box<Type>),
    Maybe(Box<Type>),
    Box(Box<Type>),
}

impl Type {
    pub const STRING: Self = Self::Plain("String");

    /// This type or `null`.
    pub fn nullable(self) -> Self {
        match self {
            Self::Value | Self::Option(_) => self,
            ty => Self::Option(Box::new(ty)),
        }
    }

    /// The type of a member that need not be there.
    pub fn optional(self) -> Self {
        match self {
            Self::Option(inner) => Self::Maybe(inner),
            ty => Self::Option(Box::new(ty)),
        }
    }
}

pub struct Item {
    pub module: ModuleId,
    pub name: String,
    pub docs: Docs,
    pub body: Body,
}

#[derive(Default)]
pub struct Docs {
    /// What the source says.
    pub about: About,
    /// Markdown that stands in where the source says nothing.
    pub summary: Option<String>,
    /// Constraints that the Rust type does not hold, each a phrase in Markdown.
    pub unchecked: Vec<String>,
}

impl Docs {
    pub fn of(about: &About) -> Self {
        Self { about: about.clone(), ..Self::default() }
    }
}

pub enum Body {
    Alias(Type),
    /// What an alias becomes if it holds itself.
    Newtype(Type),
    Struct(Struct),
    Enum(Enum),
}

#[derive(Default)]
pub struct Struct {
    /// Whether the fields are the items of an array.
    pub is_array: bool,
    /// Members that have one value and no field.
    pub constants: Vec<(String, Value)>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub ident: String,
    /// The name on the wire, if it has one.
    pub name: Option<String>,
    pub ty: Type,
    pub role: Role,
    pub default: Option<Value>,
    pub docs: Docs,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Required,
    Optional,
    /// Holds all other members or items.
    Rest,
}

#[derive(Default)]
pub struct Enum {
    pub tag: Option<String>,
    /// Whether a value that names a variant can also be valid as an untagged one.
    pub overlapping: bool,
    pub variants: Vec<Variant>,
    /// The members that every known variant has.
    pub shared: Vec<Shared>,
}

pub struct Variant {
    pub ident: String,
    pub wire: Wire,
    pub payload: Option<Type>,
    pub docs: Docs,
}

/// How a variant looks on the wire; see the attributes of `wiredrift_rpc::bindings::Json`.
#[derive(PartialEq)]
pub enum Wire {
    Value(Value),
    Case(String),
    Holding(Vec<String>),
    Member(String),
    Untagged,
    Unknown,
    Other,
}

impl Variant {
    pub fn is_known(&self) -> bool {
        !matches!(self.wire, Wire::Unknown | Wire::Other)
    }
}

#[derive(Clone, PartialEq)]
pub struct Shared {
    pub ident: String,
    pub name: String,
    pub ty: Type,
}
