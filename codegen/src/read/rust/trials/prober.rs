//! The state of the trials on one table, and how a value is tried at a location in a message.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde::de::Error as _;
use serde_json::{Map, Value};

use super::facts::Facts;
use crate::Error;
use crate::contract::{Contract, Form, Shape, TypeName, pointer_step};
use crate::read::rust::example::TrialResult;
use crate::read::rust::payload_types::{KnownMembers, PayloadType};
use crate::read::rust::proposals::Proposals;
use crate::read::rust::table::Table;
use crate::values::{Samples, locations};

/// A name that no type has.
pub const UNKNOWN_NAME: &str = "wiredrift-unknown";

pub struct Prober<'a> {
    table: &'a Table,
    /// As schemars declares it. Facts refer to its shapes by address.
    pub contract: &'a Contract,
    pub types: &'a [PayloadType],
    pub samples: Samples<'a>,
    pub facts: Facts,
    /// The index of a payload type, a valid message, and what the type wrote for it.
    pub outputs: Vec<(usize, Rc<Value>, Rc<Value>)>,
    /// Why each type was not tried, or not all of it.
    pub untried: BTreeMap<TypeName, String>,
    /// Named types to visit. Those with a plain site come first.
    pub queue: [VecDeque<(&'a TypeName, Site<'a>)>; 2],
    /// The examples from the config and from `#[schemars(example)]`.
    pub known_values: Vec<Value>,
    /// By the address of a shape: the value that repaired it, or `None` if no candidate did.
    pub repairs: HashMap<usize, Option<Value>>,
    /// Whether a repair may change only the content of strings and numbers, and only within the schema.
    pub changes_only_content: bool,
    /// Where the output must keep what the input has. Otherwise another untagged variant has read the message.
    pub watched: Option<String>,
    pub visited: HashSet<&'a TypeName>,
    pub members: Option<&'a KnownMembers>,
    /// What stopped the trials. After that, every value counts as refused.
    pub failure: Option<Error>,
}

/// A location in a message that the real type reads.
#[derive(Clone)]
pub struct Site<'a> {
    /// An index into [`Prober::types`].
    pub payload: usize,
    pub message: Rc<Value>,
    /// What the type writes for the message.
    pub output: Output,
    pub pointer: String,
    /// The innermost named type.
    pub owner: Option<&'a TypeName>,
    /// For one part of an intersection: the members that belong to the other parts.
    pub beside: Option<Map<String, Value>>,
    /// Whether an untagged variant around it may take a value that this site refuses.
    pub may_fall_back: bool,
}

/// What a type wrote. If it could not: serde's error or, for a type with no `Serialize`, a text that stands for the value.
pub type Output = Result<Rc<Value>, String>;

/// What a real type did with a message.
pub type Reply = Result<Output, Refusal>;

#[derive(Clone, PartialEq)]
pub struct Refusal {
    /// Where, as far as serde can tell: it stops at a flattened struct, or an internally tagged or untagged enum.
    pub pointer: String,
    pub error: String,
}

impl<'a> Prober<'a> {
    /// `read` is the read form of `contract`.
    pub fn new(
        table: &'a Table,
        contract: &'a Contract,
        read: &'a Contract,
        types: &'a [PayloadType],
        known_values: Vec<Value>,
    ) -> Self {
        let (facts, outputs, untried, queue, repairs, watched, visited, members) = Default::default();
        let (samples, changes_only_content, failure) = (Samples::new(read), false, None);
        Self {
            table,
            contract,
            types,
            samples,
            facts,
            outputs,
            untried,
            queue,
            known_values,
            repairs,
            changes_only_content,
            watched,
            visited,
            members,
            failure,
        }
    }

    pub fn proposals(&self) -> &'a Proposals {
        &self.table.example().proposals
    }

    pub fn run(&mut self, payload: usize, message: &Value) -> Reply {
        let ty = &self.types[payload];
        let result = match &self.failure {
            None => self.table.try_value(ty.index, message, false),
            Some(failure) => Err(failure.clone()),
        };
        match result {
            Ok(TrialResult::Written { written } | TrialResult::NotReadBack { written, .. }) => {
                let output = serde_json::from_str(&written).map(Rc::new).map_err(|error| error.to_string());
                match (&self.watched, &output) {
                    (Some(at), Ok(output)) if !keeps_at(message, output, at) => {
                        Err(Refusal { pointer: String::new(), error: "another variant reads it".into() })
                    }
                    _ => Ok(output),
                }
            }
            Ok(TrialResult::NotWritten { error } | TrialResult::OnlyRead { shown: error }) => Ok(Err(error)),
            Ok(TrialResult::Refused { path, error }) => Err(Refusal { pointer: path, error }),
            Ok(TrialResult::Panicked { error }) => Err(Refusal { pointer: String::new(), error }),
            Err(failure) => {
                self.failure.get_or_insert(failure);
                Err(Refusal { pointer: String::new(), error: String::new() })
            }
        }
    }

    /// Runs `trials` so that a value which falls to another variant counts as refused.
    pub fn watching<T>(&mut self, site: &Site<'a>, trials: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.watched, site.may_fall_back.then(|| site.pointer.clone()));
        let result = trials(self);
        self.watched = outer;
        result
    }

    /// Tries `value` at the site. The result is the site in the changed message.
    pub fn probe(&mut self, site: &Site<'a>, value: Value) -> Result<Site<'a>, Refusal> {
        let message = site.message_with(value);
        Ok(Site { output: self.run(site.payload, &message)?, message: Rc::new(message), ..site.clone() })
    }

    /// Like `probe`, for a value that the schema allows. What the type then writes must fit the schema too.
    pub fn try_valid(&mut self, site: &Site<'a>, value: Value) -> Result<Site<'a>, Refusal> {
        self.probe(site, value).inspect(|site| self.keep_output(site))
    }

    /// Puts `value`, made for `shape`, at the site, repaired if need be. What the type then writes must fit the schema.
    pub fn enter(&mut self, site: &Site<'a>, shape: &'a Shape, value: Value) -> Result<Site<'a>, Refusal> {
        let own = site.may_fall_back.then(|| self.enter_own(site, shape, value.clone()).ok());
        // Falls back, because a type may read a field that it does not write back.
        own.flatten().map_or_else(|| self.enter_any(site, shape, value), Ok)
    }

    /// Like `enter`, but fails if another untagged variant reads the value.
    pub fn enter_own(
        &mut self,
        site: &Site<'a>,
        shape: &'a Shape,
        value: Value,
    ) -> Result<Site<'a>, Refusal> {
        self.watching(site, |this| this.enter_any(site, shape, value))
    }

    fn enter_any(&mut self, site: &Site<'a>, shape: &'a Shape, value: Value) -> Result<Site<'a>, Refusal> {
        let (message, output) =
            self.repaired(site.payload, site.message_with(value), &site.pointer, shape)?;
        let site = Site { message: Rc::new(message), output, ..site.clone() };
        self.keep_output(&site);
        Ok(site)
    }

    pub fn keep_output(&mut self, site: &Site<'a>) {
        self.outputs.extend(
            site.output.iter().map(|output| (site.payload, Rc::clone(&site.message), Rc::clone(output))),
        );
    }

    /// The shapes of the written form that describe the site's output, without references, unions and intersections.
    pub fn written_shapes(&self, site: &Site<'a>) -> Vec<&'a Shape> {
        let Ok(output) = &site.output else { return Vec::new() };
        locations::opened_at(
            self.contract,
            &self.types[site.payload].shape,
            Form::Written,
            output,
            &site.pointer,
        )
    }

    pub fn allows(&self, shape: &Shape, value: &Value) -> bool {
        self.contract.accepts(shape, Form::Read, value)
    }

    /// Notes that a part of the site's type was not tried.
    pub fn skip(&mut self, site: &Site<'a>, why: impl FnOnce() -> String) {
        if let Some(owner) = site.owner {
            self.untried.entry(owner.clone()).or_insert_with(why);
        }
    }
}

/// A type may skip an empty string, so the members beside it tell which variant has read it.
fn keeps_at(input: &Value, output: &Value, pointer: &str) -> bool {
    let outer = pointer.rsplit_once('/').map_or("", |(outer, _)| outer);
    match (input.pointer(pointer), input.pointer(outer), output.pointer(outer)) {
        (Some(value), Some(Value::Object(members)), Some(written)) if value == "" && members.len() > 1 => {
            let mut others = members.iter().filter(|(_, other)| !std::ptr::eq(*other, value));
            others.all(|(name, other)| keeps(Some(other), written.get(name)))
        }
        (value, ..) => keeps(value, output.pointer(pointer)),
    }
}

/// Whether `output` has every part of `input`, apart from those that a type may skip for being empty.
fn keeps(input: Option<&Value>, output: Option<&Value>) -> bool {
    match input {
        None | Some(Value::Null) => true,
        Some(Value::Object(members)) => {
            members.iter().all(|(name, member)| keeps(Some(member), output.and_then(|o| o.get(name))))
        }
        Some(Value::Array(items)) if items.is_empty() => true,
        Some(_) => output.is_some(),
    }
}

impl Site<'_> {
    pub fn value(&self) -> &Value {
        self.message.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    /// The same location in the output.
    pub fn written(&self) -> Option<&Value> {
        self.output.as_ref().ok()?.pointer(&self.pointer)
    }

    pub fn written_member(&self, name: &str) -> Option<&Value> {
        self.written()?.get(name)
    }

    /// Whether `members` has the member `name` of this site's type.
    pub fn has_member_in(&self, members: &BTreeSet<(TypeName, String)>, name: &str) -> bool {
        self.owner.is_some_and(|owner| members.contains(&(owner.clone(), name.to_owned())))
    }

    /// The site of a member or item.
    pub fn inside(&self, step: &str) -> Self {
        Self { pointer: format!("{}/{}", self.pointer, pointer_step(step)), beside: None, ..self.clone() }
    }

    /// The value here, which is an object, after `edit`.
    pub fn edited(&self, edit: impl FnOnce(&mut Map<String, Value>)) -> Value {
        let mut members = self.value().as_object().cloned().unwrap_or_default();
        edit(&mut members);
        members.into()
    }

    /// The object here, with `value` as its member `name`.
    pub fn with_member(&self, name: &str, value: Value) -> Value {
        self.edited(|members| _ = members.insert(name.to_owned(), value))
    }

    /// The object here, without its member `name`.
    pub fn without_member(&self, name: &str) -> Value {
        self.edited(|members| _ = members.shift_remove(name))
    }

    /// The site of the member `name`, in a message that has `value` there and has not been tried yet.
    pub fn with_slot(&self, name: &str, value: Value) -> Self {
        Self { message: Rc::new(self.message_with(self.with_member(name, value))), ..self.inside(name) }
    }

    pub fn message_with(&self, mut value: Value) -> Value {
        if let (Value::Object(members), Some(beside)) = (&mut value, &self.beside) {
            beside.iter().for_each(|(name, other)| _ = members.entry(name).or_insert_with(|| other.clone()));
        }
        let mut message = Value::clone(&self.message);
        if let Some(slot) = message.pointer_mut(&self.pointer) {
            *slot = value;
        }
        message
    }

    /// Whether `changed`, a probe of this site, was read by the same variants as this message.
    pub fn is_read_like(&self, changed: &Result<Self, Refusal>) -> bool {
        changed.as_ref().is_ok_and(|changed| !self.may_fall_back || changed.output == self.output)
    }
}

impl Refusal {
    /// The names that serde quotes, such as the variants that it expected. They are only proposals.
    pub fn quoted(&self) -> impl Iterator<Item = &str> {
        self.error.split('`').skip(1).step_by(2)
    }

    /// The names that serde offers in place of [`UNKNOWN_NAME`], if it does.
    pub fn expected_names(&self) -> Option<Vec<String>> {
        let names: Vec<_> =
            self.quoted().skip_while(|name| *name != UNKNOWN_NAME).skip(1).map(str::to_owned).collect();
        Some(names).filter(|names| !names.is_empty())
    }

    /// Whether all that is there was read, and only a member is missing.
    pub fn is_incomplete(&self) -> bool {
        self.is_like(&serde_json::Error::missing_field("\0"))
    }

    /// Whether the type wanted something other than an object.
    pub fn wants_no_object(&self) -> bool {
        self.is_like(&serde_json::Error::invalid_type(serde::de::Unexpected::Map, &"\0"))
    }

    /// An error crosses serde's traits as text, so it is compared with one of its kind, up to the NUL in that.
    fn is_like(&self, model: &serde_json::Error) -> bool {
        model.to_string().split_once('\0').is_some_and(|(start, _)| self.error.starts_with(start))
    }
}
