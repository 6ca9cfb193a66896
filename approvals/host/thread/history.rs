//! What has happened in a thread, in the form of each API.

use std::time::UNIX_EPOCH;

use uuid::Uuid;
use wiredrift_protocol::{EventMsg, SessionConfiguredEvent, v2};

use super::recent::Recent;

/// Reported as the model's name, since this host has no model.
pub const MODEL: &str = "zsh";

pub struct History {
    pub id: Uuid,
    pub cwd: String,
    created_at: i64,
    /// The first script.
    pub preview: Option<String>,
    /// The turns that have ended.
    pub turns: Recent<v2::Turn>,
    /// What has happened since the session was configured.
    pub events: Recent<EventMsg>,
}

impl History {
    pub fn new(cwd: String) -> Self {
        Self {
            id: Uuid::new_v4(),
            cwd,
            created_at: UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed(),
            preview: None,
            turns: Recent::new(),
            events: Recent::new(),
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.turns.bytes() + self.events.bytes()
    }

    /// A new thread that begins with the turns that have ended here.
    pub fn fork(&self) -> Self {
        let mut copy =
            Self { preview: self.preview.clone(), turns: self.turns.clone(), ..Self::new(self.cwd.clone()) };
        let last_end = self.events.iter().rposition(|event| matches!(event, EventMsg::ExecCommandEnd(_)));
        for event in self.events.iter().take(last_end.map_or(0, |index| index + 1)) {
            copy.events.push(event.clone());
        }
        copy
    }

    /// The history in the form that a v1 client gets.
    pub fn initial_messages(&self) -> Vec<EventMsg> {
        let configured = SessionConfiguredEvent {
            session_id: self.id,
            model: MODEL.to_owned(),
            cwd: self.cwd.clone().into(),
        };
        [EventMsg::SessionConfigured(configured)].into_iter().chain(self.events.iter().cloned()).collect()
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
