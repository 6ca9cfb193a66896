//! The frames that a session has to send, in order. The replies to a batch leave together.

use foldhash::HashMap;
use serde_json::Value;
use wiredrift_rpc::ErrorObject;

/// Numbers the messages of a client, each of which is one frame or a batch.
pub type Exchange = u64;

/// A request that is owed a reply.
#[derive(Clone)]
pub struct Caller {
    pub exchange: Exchange,
    pub id: Value,
}

pub struct Output {
    pub text: String,
    /// The message that it is the whole reply to, if it is a reply.
    pub reply_to: Option<Exchange>,
}

#[derive(Default)]
pub struct Outbox {
    outputs: Vec<Output>,
    batches: HashMap<Exchange, Batch>,
}

struct Batch {
    size: usize,
    replies: Vec<String>,
    /// Where its first reply would be among the outputs, so that it stays ahead of the notifications that followed.
    position: Option<usize>,
}

impl Outbox {
    /// Holds the replies to an exchange until there are `size` of them.
    pub fn expect_batch(&mut self, exchange: Exchange, size: usize) {
        self.batches.insert(exchange, Batch { size, replies: Vec::new(), position: None });
    }

    /// Sends a notification or a request.
    pub fn send(&mut self, text: String) {
        self.outputs.push(Output { text, reply_to: None });
    }

    /// Replies with a result that is already JSON.
    pub fn result(&mut self, caller: &Caller, result: &str) {
        self.outcome(caller, "result", result);
    }

    pub fn error(&mut self, caller: &Caller, error: &ErrorObject) {
        self.outcome(caller, "error", &serde_json::json!(error).to_string());
    }

    fn outcome(&mut self, caller: &Caller, member: &str, json: &str) {
        self.reply(caller.exchange, format!(r#"{{"jsonrpc":"2.0","id":{},"{member}":{json}}}"#, caller.id));
    }

    /// Replies with a whole frame.
    pub fn reply(&mut self, exchange: Exchange, text: String) {
        let Some(batch) = self.batches.get_mut(&exchange) else {
            return self.outputs.push(Output { text, reply_to: Some(exchange) });
        };
        batch.replies.push(text);
        let position = *batch.position.get_or_insert(self.outputs.len());
        if batch.replies.len() == batch.size {
            let text = format!("[{}]", batch.replies.join(","));
            self.batches.remove(&exchange);
            self.outputs.insert(position, Output { text, reply_to: Some(exchange) });
        }
    }

    pub fn take(&mut self) -> Vec<Output> {
        self.batches.values_mut().for_each(|batch| batch.position = None);
        std::mem::take(&mut self.outputs)
    }
}
