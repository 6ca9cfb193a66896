//! Each method's frames, ready to look up by name. `jsonrpc` is optional in them, since real peers leave it out.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::contract::{Channel, Contract, DeclaredError, Form, Member, Method, Shape, Side, Subscription};

/// The shape of every frame that a contract allows.
pub struct Frames<'c> {
    pub contract: &'c Contract,
    /// In the order of the contract's methods.
    pub methods: Vec<MethodFrames<'c>>,
    pub failure: Shape,
    pub any_reply: Shape,
    /// Every message of a plain schema, which has no methods.
    pub root: Option<Shape>,
    positions: HashMap<(Channel, &'c str), usize>,
}

pub struct MethodFrames<'c> {
    pub method: &'c Method,
    pub call: Shape,
    pub reply: Shape,
    /// The reply to a call that asks to run as a task. A receiver without tasks may answer as usual.
    pub task_reply: Option<Shape>,
    /// The reply with each of its declared errors.
    pub failures: Vec<Shape>,
    /// The notification with an item, if it starts a subscription.
    pub item: Option<Shape>,
}

impl<'c> Frames<'c> {
    pub fn of(contract: &'c Contract) -> Self {
        let failure = |error: &DeclaredError| match error.checked_data() {
            Some(data) => {
                Shape::error_reply_with(data.clone(), !contract.accepts(data, Form::Published, &Value::Null))
            }
            None => Shape::error_reply(),
        };
        let item = |subscription: &Subscription| {
            let members = [("subscription", Shape::Any), ("result", subscription.item.clone())];
            let params = Some(Shape::object(members.map(|(name, shape)| Member::new(name, shape, true))));
            call(
                contract,
                &Method { params, ..Method::new(&subscription.notification, Channel::ServerNotification) },
            )
        };
        let frames = |method: &'c Method| {
            let mut result = method.result.clone().unwrap_or_default();
            if contract.conventions.null_results_are_empty
                && contract.accepts(&result, Form::Published, &json!({}))
            {
                result = Shape::any_of([result, Shape::Null]);
            }
            let task = contract.task_result(method);
            MethodFrames {
                method,
                task_reply: task.map(|task| Shape::reply(Shape::any_of([task, result.clone()]))),
                call: call(contract, method),
                reply: Shape::reply(result),
                failures: method.errors.iter().map(failure).collect(),
                item: method.subscription.as_ref().map(item),
            }
        };
        let keys = contract.methods.iter().map(|method| (method.channel, method.name.as_str()));
        Self {
            contract,
            methods: contract.methods.iter().map(frames).collect(),
            failure: Shape::error_reply(),
            any_reply: Shape::reply(Shape::Any),
            root: contract.root.clone().map(Shape::Ref),
            positions: keys.zip(0..).collect(),
        }
    }

    /// Where a method is in `methods`.
    pub fn position(&self, sender: Side, is_request: bool, name: &str) -> Option<usize> {
        self.positions.get(&(Channel::new(sender, is_request), name)).copied()
    }
}

fn call(contract: &Contract, method: &Method) -> Shape {
    let mut call = contract.frame(method);
    if let Shape::Object(frame) = &mut call {
        frame.members.iter_mut().filter(|m| m.name == "jsonrpc").for_each(|m| m.required = false);
    }
    call
}
