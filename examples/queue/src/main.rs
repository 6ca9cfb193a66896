//! Serves the queue on standard input and output.

use std::sync::Mutex;

use queue::{AddParams, State, TakeParams, Task, client, server};
use wiredrift_rpc::peer::{Closed, Limits, Router};
use wiredrift_rpc::transport;

static TASKS: Mutex<Vec<Task>> = Mutex::new(Vec::new());

fn add(params: AddParams) -> Task {
    let mut tasks = TASKS.lock().unwrap();
    let state = State::Waiting;
    let task = Task { title: params.title, state };
    tasks.push(task.clone());
    task
}

fn take(_: TakeParams) -> Option<Task> {
    let mut tasks = TASKS.lock().unwrap();
    let task = tasks.iter_mut().find(|task| task.state == State::Waiting)?;
    task.state = State::Running;
    Some(task.clone())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Closed> {
    let router = Router::new()
        .on_request::<client::Add>(|params, context| async move {
            let task = add(params);
            context.peer.notify::<server::Changed>(&task).await?;
            Ok(task)
        })
        .on_request::<client::Take>(|params, context| async move {
            let task = take(params);
            if let Some(task) = &task {
                context.peer.notify::<server::Changed>(task).await?;
            }
            Ok(task)
        });
    let (_, incoming) = transport::stdio(Limits::default());
    router.serve(incoming).await
}
