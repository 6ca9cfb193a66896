//! The server's requests, from their arrival until no answer is wanted.

use std::collections::HashMap;
use std::pin::Pin;

use tokio::task::{AbortHandle, JoinSet};
use wiredrift_protocol::app_server::ServerRequest;
use wiredrift_rpc::peer::IncomingRequest;
use wiredrift_rpc::{ErrorObject, RawRequest, RequestId};

use super::decode::decode_server_request;
use super::handler::{Answer, handler_failed};

pub type BoxedHandler = Box<dyn Fn(ServerRequest) -> Pin<Box<dyn Future<Output = Answer> + Send>> + Send>;

pub struct Requests {
    handler: BoxedHandler,
    entries: HashMap<RequestId, Entry>,
    handling: JoinSet<Answer>,
}

struct Entry {
    request: ServerRequest,
    scope: Scope,
    state: State,
}

enum State {
    Asking(IncomingRequest, AbortHandle),
    /// Kept because a repeat of the request can cross the answer on the wire.
    Answered(Answer),
}

/// The thread and turn that a request belongs to.
struct Scope {
    thread_id: Option<String>,
    turn_id: Option<String>,
}

impl Requests {
    pub fn new(handler: BoxedHandler) -> Self {
        Self { handler, entries: HashMap::new(), handling: JoinSet::new() }
    }

    /// Hands a request to the handler, unless the handler has seen it.
    pub fn receive(&mut self, incoming: IncomingRequest) {
        let (request, scope) = match read(&incoming) {
            Ok(read) => read,
            Err(error) => {
                log::warn!("refused a request from the server: {}", error.message);
                return incoming.fail(error);
            }
        };
        let id = incoming.id().clone();
        match self.entries.get(&id).filter(|seen| seen.request == request).map(|seen| &seen.state) {
            Some(State::Asking(..)) => incoming.dismiss(),
            Some(State::Answered(answer)) => incoming.reply_raw(answer.clone()),
            None => {
                // An answer to an older request with this id would be mistaken for the answer to this one.
                self.cancel(&id);
                let task = self.handling.spawn((self.handler)(request.clone()));
                self.entries.insert(id, Entry { request, scope, state: State::Asking(incoming, task) });
            }
        }
    }

    /// Waits for the handler's next answer, and sends it. `None` at once if it has no work.
    pub async fn send_next_answer(&mut self) -> Option<()> {
        let (task_id, answer) = match self.handling.join_next_with_id().await? {
            Ok(finished) => finished,
            Err(error) => (error.id(), Err(handler_failed())),
        };
        let is_waiting =
            |_: &_, entry: &mut Entry| matches!(&entry.state, State::Asking(_, task) if task.id() == task_id);
        let waiting = self.entries.extract_if(is_waiting).next();
        if let Some((id, Entry { request, scope, state: State::Asking(incoming, _) })) = waiting {
            incoming.reply_raw(answer.clone());
            if scope.turn_id.is_some() {
                self.entries.insert(id, Entry { request, scope, state: State::Answered(answer) });
            }
        }
        Some(())
    }

    /// Stops asking about one request, and sends no answer.
    pub fn cancel(&mut self, id: &RequestId) {
        if let Some(entry) = self.entries.remove(id) {
            entry.cancel();
        }
    }

    /// Cancels a turn's requests. A v1 request names no turn, so any turn of its thread counts.
    pub fn cancel_turn(&mut self, thread_id: &str, turn_id: &str) {
        let has_ended = |_: &_, Entry { request, scope, .. }: &mut Entry| {
            let is_v1 = matches!(
                request,
                ServerRequest::ExecCommandApproval { .. } | ServerRequest::ApplyPatchApproval { .. }
            );
            scope.thread_id.as_deref() == Some(thread_id)
                && (is_v1 || scope.turn_id.as_deref() == Some(turn_id))
        };
        self.entries.extract_if(has_ended).for_each(|(_, entry)| entry.cancel());
    }
}

impl Entry {
    fn cancel(self) {
        if let State::Asking(incoming, task) = self.state {
            task.abort();
            incoming.dismiss();
        }
    }
}

fn read(incoming: &IncomingRequest) -> Result<(ServerRequest, Scope), ErrorObject> {
    let method = incoming.method();
    if !ServerRequest::METHODS.contains(&method) {
        return Err(ErrorObject::method_not_found(method));
    }
    let params: Option<serde_json::Value> =
        incoming.raw_params().map(serde_json::from_str).transpose().map_err(ErrorObject::invalid_params)?;
    let text = |name| Some(params.as_ref()?[name].as_str()?.to_owned());
    let scope =
        Scope { thread_id: text("threadId").or_else(|| text("conversationId")), turn_id: text("turnId") };
    let request = RawRequest { id: incoming.id().clone(), method: method.to_owned(), params };
    Ok((decode_server_request(request)?, scope))
}
