//! What each method does, on any transport.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use notes::{Draft, Note, NoteId, Owner, client, errors, server};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Context, Peer, Router};

/// The state of one connection.
pub struct Session {
    pub user: String,
    pub store: Arc<Mutex<Store>>,
}

#[derive(Default)]
pub struct Store {
    notes: BTreeMap<u32, Note>,
    last_id: u32,
    watchers: Vec<Peer>,
}

pub fn router() -> Router<Session> {
    Router::with_state()
        .on_request::<client::Add>(add)
        .on_request::<client::Delete>(delete)
        .on_request::<client::Watch>(watch)
        .wrap(|call, next| async move {
            let (user, start) = (call.context().state.user.clone(), Instant::now());
            let outcome = next.run(call).await;
            tracing::info!(user, ok = outcome.is_ok(), took = ?start.elapsed());
            outcome
        })
}

async fn add(Draft { text, tags }: Draft, context: Context<Session>) -> Result<Note, ErrorObject> {
    let store = &mut *context.state.store.lock().unwrap();
    store.last_id += 1;
    let note = Note { id: store.last_id, owner: context.state.user.clone(), text, tags };
    store.notes.insert(note.id, note.clone());
    // A watcher that has left, or has stopped reading, is forgotten.
    store.watchers.retain(|watcher| watcher.try_notify::<server::Added>(&note).is_ok());
    Ok(note)
}

async fn delete(NoteId { id }: NoteId, context: Context<Session>) -> Result<Note, ErrorObject> {
    let notes = &mut context.state.store.lock().unwrap().notes;
    let note = notes.get(&id).ok_or(errors::NotFound)?.clone();
    if note.owner != context.state.user {
        return Err(errors::Forbidden(Owner { owner: note.owner }).into());
    }
    notes.remove(&id);
    Ok(note)
}

async fn watch((): (), context: Context<Session>) -> Result<(), ErrorObject> {
    if !context.peer.is_two_way() {
        return Err(ErrorObject::new(ErrorObject::INVALID_REQUEST, "watching needs a WebSocket"));
    }
    context.state.store.lock().unwrap().watchers.push(context.peer.clone());
    Ok(())
}
