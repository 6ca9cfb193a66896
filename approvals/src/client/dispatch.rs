//! The task that reads all that the server sends, in order.

use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use wiredrift_protocol::app_server::{ServerNotification, server};
use wiredrift_protocol::v2;
use wiredrift_rpc::Method;
use wiredrift_rpc::peer::{Error, Event, Incoming, IncomingNotification};

use super::requests::Requests;

/// A receiver of notifications.
pub enum Listener {
    All(Box<dyn FnMut(&ServerNotification) + Send>),
    Thread(String, UnboundedSender<(TurnId, Progress)>),
}

pub type TurnId = String;

#[derive(Clone)]
pub enum Progress {
    ItemCompleted(v2::ThreadItem),
    Ended(Result<v2::Turn, Error>),
}

struct Dispatcher {
    requests: Requests,
    listeners: Vec<Listener>,
}

/// Runs until the link closes or the client is dropped.
pub async fn run(mut incoming: Incoming, requests: Requests, mut new_listeners: UnboundedReceiver<Listener>) {
    let mut dispatcher = Dispatcher { requests, listeners: Vec::new() };
    loop {
        tokio::select! {
            listener = new_listeners.recv() => match listener {
                Some(listener) => dispatcher.listeners.push(listener),
                None => return,
            },
            Some(()) = dispatcher.requests.send_next_answer() => {}
            event = incoming.next() => match event {
                Some(Event::Request(request)) => dispatcher.requests.receive(request),
                Some(Event::Notification(notification)) => {
                    // A listener that was added before a call must get every notification that the call causes.
                    while let Ok(listener) = new_listeners.try_recv() {
                        dispatcher.listeners.push(listener);
                    }
                    dispatcher.receive(&notification);
                }
                Some(Event::Fault(fault)) => log::warn!("bad frame on the link to the server: {fault}"),
                None => return,
            },
        }
    }
}

impl Dispatcher {
    fn receive(&mut self, incoming: &IncomingNotification) {
        let notification = match incoming.decode() {
            Ok(notification) => notification,
            Err(error) => return self.receive_unreadable(incoming, error.message),
        };
        for listener in &mut self.listeners {
            if let Listener::All(listener) = listener {
                listener(&notification);
            }
        }
        match notification {
            ServerNotification::ServerRequestResolved(resolved) => {
                self.requests.cancel(&resolved.request_id.into())
            }
            ServerNotification::ItemCompleted(completed) => {
                self.report(
                    &completed.thread_id,
                    &completed.turn_id,
                    &Progress::ItemCompleted(completed.item),
                );
            }
            ServerNotification::TurnCompleted(v2::TurnCompletedNotification { thread_id, turn }) => {
                self.end_turn(&thread_id, &turn.id.clone(), Ok(turn));
            }
            _ => {}
        }
    }

    /// A `turn/completed` that cannot be decoded still ends its turn, or `run_turn` would wait for ever.
    fn receive_unreadable(&mut self, incoming: &IncomingNotification, problem: String) {
        log::warn!("skipped a notification from the server: {problem}");
        if incoming.method() == server::TurnCompleted::NAME
            && let Some(Ok(params)) = incoming.raw_params().map(serde_json::from_str::<Value>)
            && let Some((thread_id, turn_id)) = params["threadId"].as_str().zip(params["turn"]["id"].as_str())
        {
            self.end_turn(thread_id, turn_id, Err(Error::InvalidReply(problem)));
        }
    }

    fn end_turn(&mut self, thread_id: &str, turn_id: &str, turn: Result<v2::Turn, Error>) {
        self.requests.cancel_turn(thread_id, turn_id);
        self.report(thread_id, turn_id, &Progress::Ended(turn));
    }

    fn report(&mut self, thread_id: &str, turn_id: &str, progress: &Progress) {
        self.listeners.retain(|listener| match listener {
            Listener::Thread(id, sender) if id == thread_id => {
                sender.send((turn_id.to_owned(), progress.clone())).is_ok()
            }
            Listener::Thread(_, sender) => !sender.is_closed(),
            Listener::All(_) => true,
        });
    }
}
