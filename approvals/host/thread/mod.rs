//! One thread. A single task owns all of its state, so clients see its events in one order.

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinHandle;
use wiredrift_approvals::Router;
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::v2;
use wiredrift_rpc::peer::Event;

mod approval;
mod audience;
mod execution;
mod history;
mod order;
mod output;
mod recent;
mod turn;

use audience::{Audience, Reaction};
use execution::Execution;
pub use history::History;
pub use order::{Order, Task};

use crate::registry::Registry;
use crate::shell::Shell;

/// Its length is bounded by the links, which limit the requests in flight.
pub type Mailbox = UnboundedSender<Order>;

struct Thread {
    registry: Registry,
    history: History,
    audience: Audience,
    router: Router,
    /// There from the first turn until the last client leaves.
    shell: Option<Shell>,
    running: Option<Execution>,
    /// What the audience was last told.
    status: v2::ThreadStatus,
}

pub fn spawn(history: History, registry: Registry) -> (Mailbox, JoinHandle<()>) {
    let (mailbox, orders) = mpsc::unbounded_channel();
    let thread = Thread {
        registry,
        router: Router::new(history.id),
        history,
        audience: Audience::default(),
        shell: None,
        running: None,
        status: v2::ThreadStatus::Idle,
    };
    (mailbox, tokio::spawn(thread.run(orders)))
}

impl Thread {
    async fn run(mut self, mut orders: UnboundedReceiver<Order>) {
        loop {
            tokio::select! {
                // A flood of output must not delay an interrupt.
                biased;
                order = orders.recv() => match order {
                    Some(order) => self.obey(order).await,
                    None => return self.abandon().await,
                },
                Some(reaction) = self.audience.next() => match reaction {
                    Reaction::Decided { approval_id, decision } => self.decide(&approval_id, decision).await,
                    Reaction::AllLeft => self.abandon().await,
                },
                Some(event) = async { Some(self.shell.as_mut()?.next().await) } => match event {
                    Some(Event::Request(request)) => self.ask(request).await,
                    Some(Event::Notification(notification)) => self.follow(&notification).await,
                    Some(Event::Fault(fault)) => eprintln!("bad frame from the sidecar: {fault}"),
                    None => self.fail("the sidecar exited during the command".to_owned()).await,
                },
            }
            self.publish_status().await;
        }
    }

    async fn publish_status(&mut self) {
        let waiting = self.router.pending().next().map(|_| v2::ThreadActiveFlag::WaitingOnApproval);
        let status = match self.running {
            Some(_) => v2::ThreadStatus::Active { active_flags: waiting.into_iter().collect() },
            None => v2::ThreadStatus::Idle,
        };
        if status != self.status {
            self.status = status.clone();
            let changed = v2::ThreadStatusChangedNotification { thread_id: self.id(), status };
            self.audience.tell::<server::ThreadStatusChanged>(&changed).await;
        }
    }

    fn id(&self) -> String {
        self.history.id.to_string()
    }
}
