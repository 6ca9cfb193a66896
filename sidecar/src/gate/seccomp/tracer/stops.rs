//! The tracing thread: what it does at each stop of a traced thread. ptrace(2) names the kinds of stop.
//!
//! A request fails only if its thread has been killed, whose end is then the next thing reported.

use std::collections::HashMap;
use std::sync::mpsc::Receiver;

use rustix::io::{Errno, Result};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

use super::interruption::{Deferred, would_fail_call};
use super::{Expectations, Order, Paused};
use crate::approver::Verdict;
use crate::sys::trace::{self, Request};

/// With `EXITKILL`, a paused program dies with the sidecar instead of running.
const OPTIONS: i32 = libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_EXITKILL;

/// The signal that reports the entry to a system call, or the exit from it.
const SYSCALL_STOP: i32 = libc::SIGTRAP | 0x80;

/// What is under way for a traced thread. Most have nothing, and no entry.
#[derive(Default)]
struct Tracee {
    deferred: Deferred,
    /// A debugger waits to trace it.
    is_released: bool,
    /// The serial number under which it waits for a verdict.
    paused: Option<u64>,
}

pub struct Stops {
    tracees: HashMap<u32, Tracee>,
    expectations: Expectations,
    paused: UnboundedSender<Paused>,
    last_serial: u64,
}

impl Stops {
    pub fn new(expectations: Expectations, paused: UnboundedSender<Paused>) -> Self {
        Self { tracees: HashMap::new(), expectations, paused, last_serial: 0 }
    }

    pub fn attach(launcher: u32) -> Result<()> {
        trace::request(launcher, Request::Seize { options: OPTIONS })
    }

    /// Returns when nothing is traced any more, or when told to.
    pub fn serve(mut self, orders: &Receiver<(Order, oneshot::Sender<bool>)>) {
        // Without `__WNOTHREAD` this would also take the keepers, and other commands' processes.
        let own_tracees = WaitOptions::from_bits_retain((libc::__WALL | libc::__WNOTHREAD).cast_unsigned());
        loop {
            for (order, reply) in orders.try_iter() {
                let result = match order {
                    Order::Release(thread) => self.release(thread),
                    Order::Settle(paused, verdict) => self.settle(paused, verdict),
                    Order::Quit => return,
                };
                let _ = reply.send(result.is_ok());
            }
            match wait(own_tracees) {
                Ok(Some((thread, status))) => {
                    let _ = self.handle(thread.as_raw_pid().cast_unsigned(), status.as_raw());
                }
                Ok(None) | Err(Errno::INTR) => {}
                Err(_) => return,
            }
        }
    }

    fn release(&mut self, thread: u32) -> Result<()> {
        trace::request(thread, Request::Interrupt)?;
        self.tracees.entry(thread).or_default().is_released = true;
        Ok(())
    }

    fn settle(&mut self, Paused { process, serial }: Paused, verdict: Verdict) -> Result<()> {
        let tracee = self.tracees.get_mut(&process).ok_or(Errno::SRCH)?;
        tracee.paused.take_if(|paused| *paused == serial).ok_or(Errno::SRCH)?;
        match verdict {
            Verdict::Run => self.resume(process, 0),
            Verdict::Deny => {
                kill_process(Pid::from_raw(process.cast_signed()).ok_or(Errno::SRCH)?, Signal::KILL)
            }
        }
    }

    fn handle(&mut self, thread: u32, status: i32) -> Result<()> {
        if !libc::WIFSTOPPED(status) {
            self.tracees.remove(&thread);
            self.expectations.lock().map_err(|_| Errno::IO)?.remove(&thread);
            return Ok(());
        }
        match (status >> 16, libc::WSTOPSIG(status)) {
            (0, SYSCALL_STOP) => {
                self.tracees.entry(thread).or_default().deferred.at_syscall_stop(thread)?;
                self.resume(thread, 0)
            }
            (0, signal) => {
                if would_fail_call(thread, signal) {
                    self.tracees.entry(thread).or_default().deferred.add(thread, signal)?;
                }
                self.resume(thread, signal)
            }
            (libc::PTRACE_EVENT_EXEC, _) => self.check_exec(thread),
            // Job control has stopped it, and it must stay so until `SIGCONT`.
            (libc::PTRACE_EVENT_STOP, signal) if signal != libc::SIGTRAP && !self.is_released(thread) => {
                trace::request(thread, Request::Listen)
            }
            _ => self.resume(thread, 0),
        }
    }

    fn check_exec(&mut self, process: u32) -> Result<()> {
        // A thread that calls exec takes over its process's id.
        let caller = trace::former_id(process)?;
        let mut tracee = self.tracees.remove(&caller).unwrap_or_default();
        tracee.deferred.deliver(process)?;
        let expected = self.expectations.lock().map_err(|_| Errno::IO)?.remove(&caller);
        let is_approved = expected.is_some_and(|expected| expected.is_loaded_in(process));
        self.last_serial += 1;
        tracee.paused = (!is_approved).then_some(self.last_serial);
        self.tracees.insert(process, tracee);
        if is_approved {
            return self.resume(process, 0);
        }
        // With nobody to receive this, the command is being killed.
        let _ = self.paused.send(Paused { process, serial: self.last_serial });
        Ok(())
    }

    fn is_released(&self, thread: u32) -> bool {
        self.tracees.get(&thread).is_some_and(|tracee| tracee.is_released)
    }

    /// Lets a stopped thread go on, with `signal` unless that is 0.
    fn resume(&mut self, thread: u32, signal: i32) -> Result<()> {
        let mut tracee = self.tracees.remove(&thread).unwrap_or_default();
        if tracee.is_released {
            tracee.deferred.deliver(thread)?;
            trace::request(thread, Request::Detach { signal })
        } else if tracee.deferred.is_empty() {
            trace::request(thread, Request::Continue { signal })
        } else {
            self.tracees.insert(thread, tracee);
            trace::request(thread, Request::ContinueToSyscall { signal })
        }
    }
}
