//! Each library's client calls its own server with the same typed params and result, and default settings.
//! Client and server have a multi-threaded runtime each, as two programs would. The libraries take turns,
//! and each figure is the median of the rounds. With one call in flight, ours also takes turns with a bare echo.

use std::time::Instant;

use bench_peer::{Answer, Question, ROUND, ROUNDS, Round, answer, medians, question};
use cpu_time::ProcessTime;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

mod echo;
mod ours;
mod theirs;

const METHOD: &str = "item/commandExecution/requestApproval";

trait Client: Clone + Send + Sync + 'static {
    /// Gives the `approval_id` of the answer.
    fn ask(&self, question: &Question) -> impl Future<Output = u64> + Send;
}

async fn call_until(client: impl Client, end: Instant) -> u64 {
    let mut question = question();
    while Instant::now() < end {
        question.approval_id += 1;
        assert_eq!(client.ask(&question).await, question.approval_id);
    }
    question.approval_id
}

async fn round(client: &impl Client, in_flight: usize) -> Round {
    let (start, cpu) = (Instant::now(), ProcessTime::now());
    let callers: JoinSet<_> = (0..in_flight).map(|_| call_until(client.clone(), start + ROUND)).collect();
    let calls = callers.join_all().await.iter().sum::<u64>() as f64;
    Round {
        calls_a_second: calls / start.elapsed().as_secs_f64(),
        cpu_microseconds_a_call: cpu.elapsed().as_secs_f64() * 1e6 / calls,
    }
}

fn report(in_flight: usize, peer: &str, rounds: &[[Round; 2]], goal: f64) {
    let what = format!("WebSocket calls, {in_flight} in flight");
    let [ours, theirs] = medians(rounds, |round| round.calls_a_second);
    println!("{what} | {ours:.0}/s | {peer} {theirs:.0}/s | {:.2}x | {goal}x", ours / theirs);
    let [ours, theirs] = medians(rounds, |round| round.cpu_microseconds_a_call);
    println!("{what}, CPU a call | {ours:.1} µs | {peer} {theirs:.1} µs | {:.2}x | none", theirs / ours);
}

async fn take_turns(ours: &impl Client, theirs: &impl Client, in_flight: usize) -> Vec<[Round; 2]> {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push([round(ours, in_flight).await, round(theirs, in_flight).await]);
    }
    rounds
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (servers, clients) = (Runtime::new()?, Runtime::new()?);
    let ours = clients.block_on(ours::connect(servers.block_on(ours::listen())?))?;
    let theirs = clients.block_on(theirs::connect(servers.block_on(theirs::listen())?))?;
    let echo = clients.block_on(echo::connect(servers.block_on(echo::listen())?))?;
    report(64, "jsonrpsee", &clients.block_on(take_turns(&ours, &theirs, 64)), 2.0);
    report(1, "jsonrpsee", &clients.block_on(take_turns(&ours, &theirs, 1)), 1.0);
    report(1, "a bare echo", &clients.block_on(take_turns(&ours, &echo, 1)), 0.85);
    Ok(())
}
