//! Keeping a signal from failing a trapped call.
//!
//! A signal that the tracer blocks at its delivery goes back into the queue. No handler runs, so the kernel
//! restarts the call. The signal is unblocked when that is over, as if it had come a moment later.

use rustix::io::Result;

use super::super::caller::{Caller, signal_bit};
use super::super::filter::Call;
use crate::sys::trace;

/// The signals that the tracer has blocked for one thread.
#[derive(Default)]
pub struct Deferred {
    signals: u64,
    /// Whether the restarted call has begun.
    is_in_call: bool,
}

impl Deferred {
    pub fn is_empty(&self) -> bool {
        self.signals == 0
    }

    pub fn add(&mut self, thread: u32, signal: i32) -> Result<()> {
        self.signals |= signal_bit(signal);
        trace::change_blocked_signals(thread, |blocked| blocked | self.signals)
    }

    /// The first such stop is the entry to the restarted call, and the second is the exit.
    pub fn at_syscall_stop(&mut self, thread: u32) -> Result<()> {
        if std::mem::replace(&mut self.is_in_call, true) { self.deliver(thread) } else { Ok(()) }
    }

    pub fn deliver(&mut self, thread: u32) -> Result<()> {
        match std::mem::take(self).signals {
            0 => Ok(()),
            signals => trace::change_blocked_signals(thread, |blocked| blocked & !signals),
        }
    }
}

/// Whether `signal`, which `thread` is about to get, has interrupted a trapped call and has a handler.
pub fn would_fail_call(thread: u32, signal: i32) -> bool {
    interrupted_call(thread).is_some_and(|(number, first_argument)| Call::is_trapped(number, first_argument))
        && Caller::new(thread).is_ok_and(|caller| caller.handles(signal))
}

/// The number and first argument of the system call that a 64-bit thread was interrupted in.
fn interrupted_call(thread: u32) -> Option<(u64, u64)> {
    cfg_select! {
        target_arch = "x86_64" => {
            const ERESTARTSYS: i64 = 512;
            let registers = trace::registers::<27>(thread)?;
            let [result, first_argument, number] =
                [libc::RAX, libc::RDI, libc::ORIG_RAX].map(|index| registers[index as usize]);
            (result.cast_signed() == -ERESTARTSYS).then_some((number, first_argument))
        }
        target_arch = "aarch64" => {
            // The kernel has already put the thread back at its `svc #0`.
            const SVC: [u8; 4] = 0xd400_0001_u32.to_le_bytes();
            let registers = trace::registers::<34>(thread)?;
            let (first_argument, number, counter) = (registers[0], registers[8], registers[32]);
            let mut instruction = [0; 4];
            crate::sys::seccomp::read_memory(thread, counter, &mut instruction).ok()?;
            (instruction == SVC).then_some((number, first_argument))
        }
        _ => None,
    }
}
