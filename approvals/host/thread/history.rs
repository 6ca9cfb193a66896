//! What has happened in a thread, in the form of each API.

use std::time::UNIX_EPOCH;

use uuid::Uuid;
use wiredrift_protocol::{EventMsg, SessionConfiguredEvent, v2};

/// What stands in for a model's name.
pub const MODEL: &str = "zsh";

pub struct History {
    pub id: Uuid,
    pub cwd: String,
    created_at: i64,
    /// The first script.
    pub preview: Option<String>,
    /// The turns that have ended.
    pub turns: Vec<v2::Turn>,
    pub events: Vec<EventMsg>,
}

impl History {
    pub fn new(cwd: String) -> Self {
        let id = Uuid::new_v4();
        let configured =
            SessionConfiguredEvent { session_id: id, model: MODEL.to_owned(), cwd: cwd.clone().into() };
        Self {
            id,
            cwd,
            created_at: UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed(),
            preview: None,
            turns: Vec::new(),
            events: vec![EventMsg::SessionConfigured(configured)],
        }
    }

    /// A new thread that begins with the turns that have ended here.
    pub fn fork(&self) -> Self {
        let mut copy =
            Self { preview: self.preview.clone(), turns: self.turns.clone(), ..Self::new(self.cwd.clone()) };
        let last_end = self.events.iter().rposition(|event| matches!(event, EventMsg::ExecCommandEnd(_)));
        copy.events.extend_from_slice(&self.events[1..=last_end.unwrap_or(0)]);
        copy
    }

    pub fn describe(&self, status: v2::ThreadStatus, running: Option<v2::Turn>) -> v2::Thread {
        v2::Thread {
            id: self.id.to_string(),
            preview: self.preview.clone().unwrap_or_default(),
            cwd: self.cwd.clone().into(),
            created_at: self.created_at,
            status: Some(status),
            turns: self.turns.iter().cloned().chain(running).collect(),
        }
    }
}
