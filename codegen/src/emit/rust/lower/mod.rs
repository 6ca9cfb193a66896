//! Chooses the Rust type of each shape.

mod enums;
mod limits;
mod parts;
mod structs;
mod tags;
mod variant_names;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::docs::code;
use super::ident;
use super::model::{Bindings, Body, Docs, Item, ItemId, Module, ModuleId, Payloads, ROOT, Type};
use crate::contract::{Channel, Contract, Definition, Member, Method, Shape, TypeName, Union};
use crate::emit::names::Scope;
use structs::Constants;

pub fn bindings(contract: &Contract) -> Bindings {
    let types: Vec<_> = contract.types.iter().filter(|(name, _)| !contract.is_frame_union(name)).collect();
    let mut lowering = Lowering::new(contract, &types);
    let payloads = contract.methods.iter().map(|method| lowering.payloads(method)).collect();
    let envelopes = Channel::ALL.into_iter().filter_map(|channel| lowering.envelope(channel)).collect();
    for (name, definition) in types {
        lowering.define(name, definition);
    }
    Bindings { modules: lowering.modules, items: lowering.items, payloads, envelopes }
}

struct Lowering<'c> {
    contract: &'c Contract,
    modules: Vec<Module>,
    /// The names that each module has given out.
    scopes: Vec<Scope>,
    items: Vec<Item>,
    named: HashMap<&'c TypeName, ItemId>,
    /// The members by which unions know the named types among their variants.
    constants: HashMap<&'c TypeName, Constants>,
    /// Types that are some method's params or result.
    payloads: BTreeSet<ItemId>,
    current: Current,
}

/// The state of the one named type that is being lowered.
#[derive(Default)]
struct Current {
    module: ModuleId,
    /// The source's name for it.
    name: String,
    merges: usize,
    merge_depth: usize,
    /// By name, the shapes of members that stand beside a union, with the union's name.
    beside: HashMap<String, Vec<(Shape, String)>>,
    /// Merging copies shapes. The copies share the item that was made first at their kind of place.
    made: HashMap<String, Vec<(Shape, ItemId)>>,
}

/// Where a shape stands, for the item that it may need.
#[derive(Clone, Default)]
struct Place {
    /// The name for such an item.
    name: String,
    /// Its docs.
    summary: Option<String>,
    /// The member that leads here.
    member: Option<String>,
    /// The item of the named type, if the shape is all of it.
    own: Option<ItemId>,
    constants: Constants,
    /// Whether a constraint that is not understood may declare more members.
    is_open: bool,
}

impl Place {
    fn named(name: String, summary: String) -> Self {
        Self { name, summary: Some(summary), ..Self::default() }
    }

    /// The place of the items of a list, or of the values of a map or an `Option`.
    fn inside(&self, suffix: &str) -> Self {
        let summary = match &self.summary {
            Some(summary) => summary.replacen("The ", "Part of the ", 1),
            None => format!("Part of [`{}`].", self.name),
        };
        Self { member: self.member.clone(), ..Self::named(format!("{}{suffix}", self.name), summary) }
    }
}

impl<'c> Lowering<'c> {
    fn new(contract: &'c Contract, types: &[(&'c TypeName, &'c Definition)]) -> Self {
        let mut namespaces: BTreeMap<_, Vec<_>> = BTreeMap::from([(None, Vec::new())]);
        for &(name, _) in types {
            namespaces.entry(name.namespace.as_deref()).or_default().push(name);
        }
        let names = [String::new()].into_iter().chain(ident::modules(namespaces.keys().copied().flatten()));
        let mut lowering = Self {
            contract,
            modules: names.map(|name| Module { name, items: Vec::new() }).collect(),
            scopes: Vec::new(),
            items: Vec::with_capacity(types.len()),
            named: HashMap::default(),
            constants: tags::telling_members(contract, types),
            payloads: BTreeSet::new(),
            current: Current::default(),
        };
        let unions = Channel::ALL.map(|channel| channel.to_string());
        for (module, names) in namespaces.into_values().enumerate() {
            let has_table = module == ROOT && contract.root.is_none();
            let mut scope = Scope::reserving(unions.iter().map(String::as_str).filter(|_| has_table));
            // A name that needs no change is not to lose it to one that does.
            let wanted = names.into_iter().map(|name| {
                let wanted = ident::type_name(&name.name);
                ((wanted != name.name, name), wanted)
            });
            for ((_, source), name) in scope.claim_all(wanted) {
                lowering.named.insert(source, lowering.items.len());
                let docs = Docs::of(&contract.types[source].about);
                lowering.items.push(Item {
                    module,
                    name: ident::free_type(name),
                    docs,
                    body: Body::Alias(Type::Value),
                });
            }
            lowering.scopes.push(scope);
        }
        lowering
    }

    fn payloads(&mut self, method: &Method) -> Payloads {
        let mut lower = |shape: &Shape, part: &str| {
            let summary = format!("The {part} of {}.", code(&method.name));
            let place = Place::named(format!("{} {part}", method.name), summary.clone());
            let ty = self.lower(shape, &place, &mut Vec::new());
            if let Type::Item(id) = ty {
                self.items[id].docs.summary.get_or_insert(summary);
                self.payloads.insert(id);
            }
            ty
        };
        let params =
            method.params.as_ref().filter(|shape| **shape != Shape::Null).map(|s| lower(s, "params"));
        let result = method.result.as_ref().map_or(Type::Value, |shape| lower(shape, "result"));
        Payloads {
            params: params.map(|ty| if method.params_required { ty } else { ty.nullable() }),
            result: method.channel.is_request().then_some(result),
        }
    }

    /// The struct for what a channel's frames declare besides the members of JSON-RPC. None is required, since
    /// a typed call writes none.
    fn envelope(&mut self, channel: Channel) -> Option<(Channel, Type)> {
        let declared = self.contract.envelope(channel).iter();
        let own = declared.filter(|member| !["id", "jsonrpc"].contains(&member.name.as_str()));
        let members: Vec<_> = own.map(|member| Member { required: false, ..member.clone() }).collect();
        let summary = format!("The members of a [`{channel}`] that JSON-RPC itself does not have.");
        let place = Place::named(format!("{channel}Envelope"), summary);
        (!members.is_empty()).then(|| (channel, self.lower(&Shape::object(members), &place, &mut Vec::new())))
    }

    fn define(&mut self, name: &TypeName, definition: &Definition) {
        let id = self.named[name];
        let module = self.items[id].module;
        self.current = Current { module, name: name.name.clone(), ..Current::default() };
        self.modules[module].items.push(id);
        let constants = self.constants.get(name).cloned().unwrap_or_default();
        let place = Place { name: self.items[id].name.clone(), own: Some(id), constants, ..Place::default() };
        let mut unchecked = Vec::new();
        let ty = self.lower(&definition.shape, &place, &mut unchecked);
        self.items[id].docs.unchecked.append(&mut unchecked);
        if ty != Type::Item(id) {
            self.items[id].body = Body::Alias(ty);
        }
    }

    /// The type of `shape`. What that does not hold of it goes to `unchecked`, or to the docs of a new item.
    fn lower(&mut self, shape: &Shape, place: &Place, unchecked: &mut Vec<String>) -> Type {
        match shape {
            Shape::Any => Type::Value,
            Shape::Null => Type::Plain("()"),
            Shape::Boolean => Type::Plain("bool"),
            Shape::Number(number) => limits::number(number, unchecked),
            Shape::String(text) => {
                limits::text(text, unchecked);
                Type::STRING
            }
            Shape::Enum(choices) if enums::are_variants(choices) => {
                let union = Union { variants: vec![shape.clone().into()], ..Union::default() };
                self.enumeration(shape, &union, place)
            }
            Shape::Enum(choices) => limits::choices(choices, unchecked),
            Shape::Array(array) => self.array(shape, array, place, unchecked),
            Shape::Object(object) => self.object(shape, object, place, unchecked),
            // The table's enums cannot stand inside other types.
            Shape::Ref(name) => self.named.get(name).map_or(Type::Value, |&id| Type::Item(id)),
            Shape::Union(union) => self.union(shape, union, place, unchecked),
            Shape::All(parts) => self.intersection(parts, place, unchecked),
            Shape::Never | Shape::Not(_) | Shape::Opaque(_) => {
                unchecked.push(limits::condition(shape));
                Type::Value
            }
        }
    }

    /// The item for `shape`, whose body `build` makes from the item's name unless an equal shape has one.
    fn item(
        &mut self,
        shape: &Shape,
        place: &Place,
        build: impl FnOnce(&mut Self, &str, &mut Vec<String>) -> Body,
    ) -> Type {
        let copied = place.member.as_ref().filter(|_| self.current.merge_depth > 0);
        let made = copied.and_then(|member| self.current.made.get(member));
        if let Some((_, id)) = made.into_iter().flatten().find(|(made, _)| made == shape) {
            return Type::Item(*id);
        }
        let id = place.own.unwrap_or_else(|| self.add(place));
        if let Some(member) = copied {
            self.current.made.entry(member.clone()).or_default().push((shape.clone(), id));
        }
        let (name, mut unchecked) = (self.items[id].name.clone(), Vec::new());
        self.items[id].body = build(self, &name, &mut unchecked);
        self.items[id].docs.unchecked = unchecked;
        Type::Item(id)
    }

    fn add(&mut self, place: &Place) -> ItemId {
        let (id, module) = (self.items.len(), self.current.module);
        let name = ident::free_type(self.scopes[module].claim(&ident::type_name(&place.name)));
        let docs = Docs { summary: place.summary.clone(), ..Docs::default() };
        self.items.push(Item { module, name, docs, body: Body::Alias(Type::Value) });
        self.modules[module].items.push(id);
        id
    }
}
