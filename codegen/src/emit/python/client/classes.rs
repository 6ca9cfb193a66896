//! Prints `AsyncClient`, `Client` and `Batch`, which have the same methods.

use super::calls::{Arguments, Call, Task};
use super::{table, tuple};
use crate::contract::{Channel, Contract};
use crate::emit::docs::code;
use crate::emit::nominal::{Docs, Type};
use crate::emit::python::Imports;
use crate::emit::python::text::{docstring, string};

/// What the clients' own methods, and their arguments, are called.
pub const OWN_NAMES: [&str; 16] = [
    "close",
    "handle",
    "handle_untyped",
    "notifications",
    "notify_untyped",
    "on",
    "on_untyped",
    "open",
    "overload",
    "params",
    "prepare_for",
    "request_untyped",
    "send_batch",
    "timeout",
    "wait_closed",
    "wait_for",
];

/// The longest signature that stays on one line.
const WIDEST_LINE: usize = 110;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Async,
    Blocking,
    Batch,
}

pub fn names(contract: &Contract) -> impl Iterator<Item = &'static str> {
    Class::all(contract).map(Class::name)
}

pub fn definitions(imports: &mut Imports, calls: &[Call]) -> String {
    String::from_iter(Class::all(imports.package.contract).map(|class| class.definition(imports, calls)))
}

impl Class {
    fn all(contract: &Contract) -> impl Iterator<Item = Self> + use<> {
        let batch = (!contract.conventions.no_batches).then_some(Self::Batch);
        [Self::Async, Self::Blocking].into_iter().chain(batch)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Async => "AsyncClient",
            Self::Blocking => "Client",
            Self::Batch => "Batch",
        }
    }

    fn definition(self, imports: &mut Imports, calls: &[Call]) -> String {
        let (module, docs) = match self {
            Self::Async => ("async_client", "A connection to a server of this protocol, for asyncio."),
            Self::Blocking => {
                ("blocking_client", "A connection to a server of this protocol, for any thread.")
            }
            Self::Batch => ("batch", "Requests and notifications that `send_batch` sends as one frame."),
        };
        let (name, has_batches) = (self.name(), !imports.package.contract.conventions.no_batches);
        let base = imports.name(&format!("._rpc.{module}"), &format!("{name}Base"));
        let mut class = format!("\n\nclass {name}({base}):\n    \"\"\"{docs}\"\"\"\n");
        if self != Self::Batch {
            class += &format!("\n    _protocol = {}\n{}", table::NAME, self.handle(imports));
            class.extend(has_batches.then(|| self.send_batch(imports)));
        }
        let calls = calls.iter().filter(|call| self != Self::Batch || call.method.subscription.is_none());
        class.extend(calls.map(|call| self.method(imports, call)));
        class
    }

    fn method(self, imports: &mut Imports, call: &Call) -> String {
        let Arguments { mut declared, value } = call.arguments(imports);
        let mut arguments = vec![string(&call.method.name), value];
        let result = if call.task == Task::Asked { &call.payloads.task } else { &call.payloads.result };
        let (target, returned) =
            match (result, call.method.subscription.as_ref().zip(call.payloads.item.as_ref())) {
                (None, _) => ("notify_untyped", "None".to_owned()),
                (_, Some((subscription, item))) => {
                    let (items, item) =
                        (imports.name("._rpc.subscriptions", "Items"), imports.annotation(item));
                    let [carrier, end] =
                        [&subscription.notification, &subscription.unsubscribe].map(|name| string(name));
                    arguments.push(format!("{items}({carrier}, {end}, {item})"));
                    (
                        "_subscribe",
                        format!("{}Subscription[{item}]", if self == Self::Async { "Async" } else { "" }),
                    )
                }
                (Some(result), None) => {
                    let result = imports.annotation(result);
                    arguments.push(result.clone());
                    ("_call", if self == Self::Batch { format!("Reply[{result}]") } else { result })
                }
            };
        if result.is_some() && self != Self::Batch {
            declared.extend(timeout(imports));
            arguments.push("timeout".to_owned());
        }
        if !call.errors.is_empty() {
            imports.name(".", "errors as _errors");
            arguments.push(tuple(call.errors.iter().map(|class| format!("_errors.{class}"))));
        }
        let docs = if self == Self::Batch { String::new() } else { docs(call) };
        let keyword = if result.is_some() { "return " } else { "" };
        let statement = format!("{keyword}{}self.{target}({})", self.pick("await "), arguments.join(", "));
        format!(
            "\n{}\n{docs}        {statement}\n",
            signature(self.pick("async "), &call.name, &declared, &returned)
        )
    }

    /// `handle`, with an overload for each request of the server.
    fn handle(self, imports: &mut Imports) -> String {
        let package = imports.package;
        let methods = package.contract.methods.iter().zip(&package.model.frames).zip(&package.model.payloads);
        let requests =
            Vec::from_iter(methods.filter(|((method, _), _)| method.channel == Channel::ServerRequest));
        if requests.is_empty() {
            return String::new();
        }
        let (callable, class) = (imports.name("collections.abc", "Callable"), imports.builtin("type"));
        let of = |frame: &str, result: &str| {
            let handler = format!("handler: {callable}[[{frame}, RequestContext], {result}]");
            signature(
                "",
                "handle",
                &[format!("kind: {class}[{frame}]"), handler],
                &format!("{callable}[[], None]"),
            )
        };
        let signatures = requests.into_iter().map(|((_, &frame), payloads)| {
            let results = payloads.result.iter().chain(&payloads.task).map(|ty| imports.annotation(ty));
            let mut result = Vec::from_iter(results).join(" | ");
            if self == Self::Async {
                result = format!("{result} | {}[{result}]", imports.name("collections.abc", "Awaitable"));
            }
            of(&imports.annotation(&Type::Item(frame)), &result)
        });
        let head = match &Vec::from_iter(signatures)[..] {
            [only] => only.clone(),
            signatures => {
                let [overload, any] = ["overload", "Any"].map(|name| imports.name("typing", name));
                String::from_iter(signatures.iter().map(|each| format!("    @{overload}\n{each} ...\n")))
                    + &of(&any, &any)
            }
        };
        let place =
            if self == Self::Async { "An async handler runs as a task" } else { "Each request has a thread" };
        format!(
            "\n{head}\n        \
             \"\"\"Sets the handler of a server request, and gives the function that removes it.\n\n        \
             It returns the result, or raises an `RpcError`. {place}, so one that waits holds up nothing.\n        \
             \"\"\"\n        return self._handle(kind, handler)\n"
        )
    }

    fn send_batch(self, imports: &mut Imports) -> String {
        let parameters = Vec::from_iter(["batch: Batch".to_owned()].into_iter().chain(timeout(imports)));
        format!(
            "\n{}\n        \
             \"\"\"Sends a batch, and waits for its replies. Each call succeeds or fails by itself.\"\"\"\n        \
             {}self._send_batch(batch, timeout)\n",
            signature(self.pick("async "), "send_batch", &parameters, "None"),
            self.pick("await "),
        )
    }

    /// `keyword` in the async client, and nothing in the others.
    fn pick(self, keyword: &'static str) -> &'static str {
        if self == Self::Async { keyword } else { "" }
    }
}

fn timeout(imports: &mut Imports) -> [String; 2] {
    ["*".to_owned(), format!("timeout: {} | None = None", imports.builtin("float"))]
}

fn signature(keyword: &str, name: &str, parameters: &[String], returned: &str) -> String {
    let parameters = Vec::from_iter(["self"].into_iter().chain(parameters.iter().map(String::as_str)));
    let line = format!("    {keyword}def {name}({}) -> {returned}:", parameters.join(", "));
    if line.len() <= WIDEST_LINE {
        return line;
    }
    format!("    {keyword}def {name}(\n        {},\n    ) -> {returned}:", parameters.join(",\n        "))
}

fn docs(call: &Call) -> String {
    let method = code(&call.method.name);
    let mut said = match (&call.task, &call.method.subscription) {
        _ if !call.method.channel.is_request() => format!("Sends the notification {method}."),
        (Task::Asked, _) => format!("Starts {method} as a task, and gives the task's handle."),
        (_, Some(_)) => format!("Subscribes with {method}."),
        _ => format!("Calls {method}."),
    };
    if !call.errors.is_empty() {
        let classes = Vec::from_iter(call.errors.iter().map(|class| format!("`errors.{class}`")));
        said += &format!(" It declares {}.", classes.join(", "));
    }
    docstring(&Docs { about: call.method.about.clone(), ..Docs::default() }, Some(said), 2)
}
