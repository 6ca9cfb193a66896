//! Answers each request with an example of its result.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};
use wiredrift_rpc::ErrorObject;

use super::calls::params_by_name;
use super::outbox::{Caller, Outbox};
use crate::contract::{Channel, Contract, ExampleCall, Form, Method, Shape, Side, same_value};
use crate::values::examples::Examples;

/// In MCP and ACP, the client's version of the protocol, which the reply to `initialize` confirms.
const VERSION: &str = "protocolVersion";
/// The same from MCP 2026-07-28 on, in the `_meta` of every request.
const VERSION_IN_META: &str = "/params/_meta/io.modelcontextprotocol~1protocolVersion";
const SUBSCRIPTION_IN_META: &str = "io.modelcontextprotocol/subscriptionId";
/// What MCP sends first for a request that stays open to carry notifications.
const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

/// The answers that all sessions share.
pub struct Results {
    examples: Examples<'static>,
    /// By the position of a method, its usual result as JSON, once it has been asked for.
    texts: Vec<OnceLock<Option<String>>>,
    /// By the name of each request that ends subscriptions, the positions of the requests that start them.
    ended_by: HashMap<String, Vec<usize>>,
}

impl Results {
    pub fn of(contract: &Contract) -> Self {
        let mut ended_by: HashMap<_, Vec<_>> = HashMap::default();
        for (position, method) in contract.methods.iter().enumerate() {
            if let Some(subscription) = &method.subscription {
                ended_by.entry(subscription.unsubscribe.clone()).or_default().push(position);
            }
        }
        // The same types as in generated code, so that a result equals its fixture.
        let examples = Examples::of(&contract.for_code().without_unchecked_patterns()).into_owned();
        Self { examples, texts: contract.methods.iter().map(|_| OnceLock::new()).collect(), ended_by }
    }
}

/// The state of one session.
pub struct Answerer<'c> {
    contract: &'c Contract,
    results: &'c Results,
    /// The position of the request that started each open subscription, and its id as JSON.
    subscriptions: HashSet<(usize, String)>,
    started: u64,
}

impl<'c> Answerer<'c> {
    pub fn new(contract: &'c Contract, results: &'c Results) -> Self {
        Self { contract, results, subscriptions: HashSet::default(), started: 0 }
    }

    /// Answers a valid request for the method at `position`.
    pub fn answer(&mut self, position: usize, frame: &Value, caller: &Caller, outbox: &mut Outbox) {
        let method = &self.contract.methods[position];
        if self.stays_open(method) {
            let meta = json!({ SUBSCRIPTION_IN_META: caller.id });
            let params = json!({ "_meta": meta, "notifications": frame["params"]["notifications"] });
            return outbox.send(notification(ACKNOWLEDGED, params));
        }
        if method.subscription.is_some() {
            return self.subscribe(position, caller, outbox);
        }
        if let Some(result) = self.result_for_params(method, frame) {
            return outbox.result(caller, &result_text(self.contract, result));
        }
        match self.results.texts[position]
            .get_or_init(|| Some(result_text(self.contract, self.usual_result(method)?)))
        {
            Some(text) => outbox.result(caller, text),
            None => outbox.error(caller, &no_example(method)),
        }
    }

    /// Whether it is MCP's `subscriptions/listen`, which ends only when it is cancelled.
    fn stays_open(&self, method: &Method) -> bool {
        let cancellation = self.contract.conventions.cancellation.get(&Side::Server);
        cancellation.is_some_and(|cancellation| cancellation.revokes.as_ref() == Some(&method.name))
            && self.contract.method(Channel::ServerNotification, ACKNOWLEDGED).is_some()
    }

    fn fits(&self, method: &Method, result: &Value) -> bool {
        method.result.as_ref().is_none_or(|shape| self.contract.may_accept(shape, Form::Published, result))
    }

    fn usual_result(&self, method: &Method) -> Option<Value> {
        let mut given = method.examples.iter().filter_map(|call| call.result.as_ref());
        let given = given.find(|result| self.fits(method, result)).cloned();
        given.or_else(|| self.results.examples.of_payload(method.result.as_ref().unwrap_or(&Shape::Any)))
    }

    /// The result, if it depends on the params.
    fn result_for_params(&mut self, method: &Method, frame: &Value) -> Option<Value> {
        let params = &frame["params"];
        if self.contract.conventions.tasks.as_ref().is_some_and(|tasks| params.get(&tasks.member).is_some())
            && let Some(task) = self.contract.task_result(method)
        {
            return self.results.examples.of_payload(&task);
        }
        let result = if let Some(starts) = self.results.ended_by.get(&method.name) {
            let id = params.get(0).or_else(|| params.as_object()?.values().next())?.to_string();
            starts.iter().any(|start| self.subscriptions.remove(&(*start, id.clone()))).into()
        } else if method.name == "initialize" {
            self.usual_result_with(method, VERSION, params.get(VERSION)?.clone())?
        } else if method.name == "server/discover" {
            self.usual_result_with(method, "supportedVersions", json!([frame.pointer(VERSION_IN_META)?]))?
        } else {
            let is_this = |call: &&ExampleCall| {
                same_value(&call.params.clone().into(), &params_by_name(Some(method), frame))
            };
            method.examples.iter().find(is_this)?.result.clone()?
        };
        self.fits(method, &result).then_some(result)
    }

    fn usual_result_with(&self, method: &Method, member: &str, value: Value) -> Option<Value> {
        let mut result = self.usual_result(method)?;
        *result.get_mut(member)? = value;
        Some(result)
    }

    /// Gives a subscription an id of its own, and sends one item.
    fn subscribe(&mut self, position: usize, caller: &Caller, outbox: &mut Outbox) {
        let method = &self.contract.methods[position];
        self.started += 1;
        let ids =
            [json!(self.started), json!(self.started.to_string()), json!(format!("{:#x}", self.started))];
        let id = ids.into_iter().find(|id| self.fits(method, id)).or_else(|| self.usual_result(method));
        let Some((id, subscription)) = id.zip(method.subscription.as_ref()) else {
            return outbox.error(caller, &no_example(method));
        };
        self.subscriptions.insert((position, id.to_string()));
        outbox.result(caller, &id.to_string());
        if let Some(item) = self.results.examples.of_payload(&subscription.item) {
            let params = json!({ "subscription": id, "result": item });
            outbox.send(notification(&subscription.notification, params));
        }
    }
}

/// A result as JSON, with the members that a server must write though a reader does not need them.
pub fn result_text(contract: &Contract, mut result: Value) -> String {
    if let Value::Object(members) = &mut result {
        for (name, default) in &contract.conventions.result_defaults {
            members.entry(name).or_insert_with(|| default.as_str().into());
        }
    }
    result.to_string()
}

fn notification(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}

fn no_example(method: &Method) -> ErrorObject {
    let advice = "if its type has any value, give one as an example in the source";
    ErrorObject::internal(format!("the mock found no valid result for `{}`; {advice}", method.name))
}
