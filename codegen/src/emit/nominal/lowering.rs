//! Chooses the type of each shape. `structs`, `enums` and `intersections` add the cases for their shapes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::constraints;
use super::intersections::has_deep_conditions;
use super::model::{Body, Docs, Item, ItemId, Model, Module, ModuleId, Payloads, ROOT, Type};
use super::names::{self, Reserved};
use crate::contract::{
    Channel, Contract, DeclaredError, Definition, Discriminators, Member, Method, Shape, TypeName,
};
use crate::emit::docs::code;
use crate::emit::names::Scope;

/// The kind of language that a model is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Variants have payloads, and integers have at most 64 bits.
    Enums,
    /// Each variant and frame is a struct of its own, and integers have any size.
    Classes,
}

pub fn lower(contract: &Contract, reserved: Reserved, style: Style) -> Model {
    let types: Vec<_> = contract.types.iter().filter(|(name, _)| !contract.is_frame_union(name)).collect();
    let mut lowering = Lowering::new(contract, &types, reserved, style);
    let payloads = contract.methods.iter().map(|method| lowering.payloads(method)).collect();
    let error_data = contract.errors().into_values().filter_map(|error| lowering.error_data(error)).collect();
    let envelopes = Channel::ALL.into_iter().filter_map(|channel| lowering.envelope(channel)).collect();
    for (name, definition) in types {
        lowering.define(name, definition);
    }
    let mut model = Model { payloads, error_data, envelopes, ..Model::default() };
    if style == Style::Classes {
        lowering.add_frames(&mut model);
        lowering.give_variants_classes();
    }
    Model { modules: lowering.modules, items: lowering.items, ..model }
}

pub struct Lowering<'c> {
    pub contract: &'c Contract,
    pub reserved: Reserved,
    style: Style,
    pub modules: Vec<Module>,
    /// The names that each module has given out.
    pub scopes: Vec<Scope>,
    pub items: Vec<Item>,
    named: HashMap<&'c TypeName, ItemId>,
    discriminators: HashMap<&'c TypeName, Discriminators>,
    labels: BTreeMap<&'c TypeName, &'c [String]>,
    /// Types that are some method's params or result.
    pub payloads: BTreeSet<ItemId>,
    pub current: Current,
}

/// The state of the one named type that is being lowered.
#[derive(Default)]
pub struct Current {
    pub module: ModuleId,
    /// The source's name for it.
    pub name: String,
    /// The names of its items, if it has params by position.
    pub labels: Vec<String>,
    pub merges: usize,
    pub merge_depth: usize,
    /// By name, the shapes of the members that are declared next to a union, with the union's name.
    pub beside: HashMap<String, Vec<(Shape, String)>>,
    /// Merging copies a member into each variant. By member name, the items that such copies share.
    shared_items: HashMap<String, Vec<(Shape, ItemId)>>,
}

/// Where a shape occurs. If it needs an item of its own, the name and docs come from here.
#[derive(Clone, Default)]
pub struct Site {
    /// The name for such an item.
    pub name: String,
    pub summary: Option<String>,
    /// The member that leads here.
    pub member: Option<String>,
    /// The item of the named type, if this shape is that type's whole definition.
    pub own: Option<ItemId>,
    pub discriminators: Discriminators,
    /// Whether a constraint that is not understood may declare more members.
    pub is_open: bool,
}

impl Site {
    pub fn named(name: String, summary: String) -> Self {
        Self { name, summary: Some(summary), ..Self::default() }
    }

    /// The site of the items of a list, the values of a map, or the value of a nullable type.
    pub fn inside(&self, suffix: &str) -> Self {
        let summary = match &self.summary {
            Some(summary) => summary.replacen("The ", "Part of the ", 1),
            None => format!("Part of [`{}`].", self.name),
        };
        Self { member: self.member.clone(), ..Self::named(format!("{}{suffix}", self.name), summary) }
    }
}

impl<'c> Lowering<'c> {
    fn new(
        contract: &'c Contract,
        types: &[(&'c TypeName, &'c Definition)],
        reserved: Reserved,
        style: Style,
    ) -> Self {
        let mut namespaces: BTreeMap<_, Vec<_>> = BTreeMap::from([(None, Vec::new())]);
        for &(name, _) in types {
            namespaces.entry(name.namespace.as_deref()).or_default().push(name);
        }
        let module =
            |namespace: &Option<&str>| Module { namespace: namespace.map(Into::into), ..Module::default() };
        let mut lowering = Self {
            contract,
            reserved,
            style,
            modules: namespaces.keys().map(module).collect(),
            scopes: Vec::new(),
            items: Vec::with_capacity(types.len()),
            named: HashMap::default(),
            discriminators: contract.discriminators(),
            labels: contract.param_labels(),
            payloads: BTreeSet::new(),
            current: Current::default(),
        };
        let unions = Channel::ALL.map(|channel| channel.to_string());
        for (module, names) in namespaces.into_values().enumerate() {
            let has_table = module == ROOT && contract.root.is_none();
            let mut scope = Scope::reserving(unions.iter().map(String::as_str).filter(|_| has_table));
            // A name that needs no change has priority.
            let wanted = names.into_iter().map(|name| {
                let wanted = names::type_name(&name.name);
                ((wanted != name.name, name), wanted)
            });
            for ((_, source), name) in scope.claim_all(wanted) {
                lowering.named.insert(source, lowering.items.len());
                let docs = Docs { about: contract.types[source].about.clone(), ..Docs::default() };
                lowering.items.push(Item {
                    module,
                    name: names::escaped(name, reserved.types),
                    source: Some(source.clone()),
                    docs,
                    body: Body::Alias(Type::Any),
                });
            }
            lowering.scopes.push(scope);
        }
        lowering
    }

    fn payloads(&mut self, method: &Method) -> Payloads {
        let task = self.contract.task_result(method);
        let mut lower = |shape: &Shape, part: &str| {
            let summary = format!("The {part} of {}.", code(&method.name));
            let site = Site::named(format!("{} {part}", method.name), summary.clone());
            let ty = self.lower(shape, &site, &mut Vec::new());
            if let Type::Item(id) = ty {
                self.items[id].docs.summary.get_or_insert(summary);
                self.payloads.insert(id);
            }
            ty
        };
        let params =
            method.params.as_ref().filter(|shape| **shape != Shape::Null).map(|s| lower(s, "params"));
        let result = method.result.as_ref().map_or(Type::Any, |shape| lower(shape, "result"));
        Payloads {
            params: params.map(|ty| if method.params_required { ty } else { ty.nullable() }),
            result: method.channel.is_request().then_some(result),
            task: task.map(|shape| lower(&shape, "task")),
            // It is a named type, perhaps nullable, and so needs no site.
            item: (method.subscription.as_ref())
                .map(|s| self.lower(&s.item, &Site::default(), &mut Vec::new())),
        }
    }

    fn error_data(&mut self, error: &DeclaredError) -> Option<(String, Type)> {
        let summary = format!("The data of the error {}.", code(&error.name));
        let site = Site::named(format!("{} data", error.name), summary.clone());
        let ty = self.lower(error.checked_data()?, &site, &mut Vec::new());
        if let Type::Item(id) = ty {
            self.items[id].docs.summary.get_or_insert(summary);
        }
        Some((error.name.clone(), ty))
    }

    /// The struct for what a channel's frames declare besides the members of JSON-RPC. None is required, since
    /// a typed call writes none.
    fn envelope(&mut self, channel: Channel) -> Option<(Channel, Type)> {
        let declared = self.contract.envelope(channel).iter();
        let own = declared.filter(|member| !["id", "jsonrpc"].contains(&member.name.as_str()));
        let members: Vec<_> = own.map(|member| Member { required: false, ..member.clone() }).collect();
        let summary = format!("The members of a [`{channel}`] that JSON-RPC itself does not have.");
        let site = Site::named(format!("{channel}Envelope"), summary);
        (!members.is_empty()).then(|| (channel, self.lower(&Shape::object(members), &site, &mut Vec::new())))
    }

    fn define(&mut self, name: &TypeName, definition: &Definition) {
        let id = self.named[name];
        let module = self.items[id].module;
        let labels = self.labels.get(name).map_or(Vec::new(), |labels| labels.to_vec());
        self.current = Current { module, name: name.name.clone(), labels, ..Current::default() };
        self.modules[module].items.push(id);
        let discriminators = self.discriminators.get(name).cloned().unwrap_or_default();
        let site =
            Site { name: self.items[id].name.clone(), own: Some(id), discriminators, ..Site::default() };
        let mut unchecked = Vec::new();
        let ty = self.lower(&definition.shape, &site, &mut unchecked);
        self.items[id].docs.unchecked.append(&mut unchecked);
        if ty != Type::Item(id) {
            self.items[id].body = Body::Alias(ty);
        }
    }

    /// The type of `shape`. Constraints that it does not enforce go to `unchecked`, or to the docs of a new item.
    pub fn lower(&mut self, shape: &Shape, site: &Site, unchecked: &mut Vec<String>) -> Type {
        match shape {
            Shape::Any => Type::Any,
            Shape::Null => Type::Null,
            Shape::Boolean => Type::Boolean,
            Shape::Number(number) => constraints::number(number, self.style, unchecked),
            Shape::String(text) => {
                constraints::text(text, unchecked);
                Type::String
            }
            Shape::Enum(choices) => self.choices(shape, choices, site, unchecked),
            Shape::Array(array) => self.array(shape, array, site, unchecked),
            Shape::Object(object) => self.object(shape, object, site, unchecked),
            // The unions of frames are not items.
            Shape::Ref(name) => self.named.get(name).map_or(Type::Any, |&id| Type::Item(id)),
            Shape::Union(_) if has_deep_conditions(self.contract, shape) => {
                unchecked.push(constraints::NESTED_IFS.to_owned());
                Type::Any
            }
            Shape::Union(union) => self.union(shape, union, site, unchecked),
            Shape::All(parts) => self.intersection(parts, site, unchecked),
            Shape::Never | Shape::Not(_) | Shape::Opaque(_) => {
                unchecked.push(constraints::condition(shape));
                Type::Any
            }
        }
    }

    /// The item for `shape`. Unless a copy of the shape has one, `build` gets the new item's name and makes its body.
    pub fn item(
        &mut self,
        shape: &Shape,
        site: &Site,
        build: impl FnOnce(&mut Self, &str, &mut Vec<String>) -> Body,
    ) -> Type {
        let copied = site.member.as_ref().filter(|_| self.current.merge_depth > 0);
        let shared = copied.and_then(|member| self.current.shared_items.get(member));
        if let Some((_, id)) = shared.into_iter().flatten().find(|(known, _)| known == shape) {
            return Type::Item(*id);
        }
        let id = site.own.unwrap_or_else(|| self.add(site));
        if let Some(member) = copied {
            self.current.shared_items.entry(member.clone()).or_default().push((shape.clone(), id));
        }
        let (name, mut unchecked) = (self.items[id].name.clone(), Vec::new());
        self.items[id].body = build(self, &name, &mut unchecked);
        self.items[id].docs.unchecked = unchecked;
        Type::Item(id)
    }

    /// A new item in the current module, with no body yet.
    pub fn add(&mut self, site: &Site) -> ItemId {
        let (id, module) = (self.items.len(), self.current.module);
        let name =
            names::escaped(self.scopes[module].claim(&names::type_name(&site.name)), self.reserved.types);
        let docs = Docs { summary: site.summary.clone(), ..Docs::default() };
        self.items.push(Item { module, name, source: None, docs, body: Body::Alias(Type::Any) });
        self.modules[module].items.push(id);
        id
    }
}
