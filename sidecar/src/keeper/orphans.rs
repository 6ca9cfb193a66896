//! Finding and killing what a command leaves behind, also outside its process group.

pub use platform::{adopt, kill_all};

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::sync::Mutex;

    use procfs::process::{Stat, all_processes};
    use rustix::io::retry_on_intr;
    use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

    /// Makes this process the parent of each of its descendants that loses its own.
    pub fn adopt() -> io::Result<()> {
        Ok(process::set_child_subreaper(Some(process::getpid()))?)
    }

    /// Kills and reaps this process's children in other sessions, then the orphans that it adopts
    /// from them, until none is left. Every process of a command is in another session; no keeper is.
    pub fn kill_all() {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        while has_children() {
            let killed: Vec<Pid> = orphans().iter().filter_map(kill).collect();
            if killed.is_empty() {
                break;
            }
            for child in killed {
                let _ = retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty()));
            }
        }
    }

    fn has_children() -> bool {
        process::waitid(WaitId::All, WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)
            .is_ok()
    }

    fn orphans() -> Vec<Stat> {
        let Ok(own) = procfs::process::Process::myself().and_then(|own| own.stat()) else {
            return Vec::new();
        };
        let all = all_processes().into_iter().flatten().filter_map(|process| process.ok()?.stat().ok());
        all.filter(|stat| stat.ppid == own.pid && stat.session != own.session).collect()
    }

    fn kill(child: &Stat) -> Option<Pid> {
        // The whole group at once, or else a process that forks fast enough would stay one step ahead.
        let _ = process::kill_process_group(Pid::from_raw(child.pgrp)?, Signal::KILL);
        Pid::from_raw(child.pid).filter(|&child| process::kill_process(child, Signal::KILL).is_ok())
    }
}

/// Elsewhere a process cannot adopt orphans, and only a command's process group is killed.
#[cfg(not(target_os = "linux"))]
mod platform {
    /// Does nothing on this platform.
    pub fn adopt() -> std::io::Result<()> {
        Ok(())
    }

    /// Does nothing on this platform.
    pub fn kill_all() {}
}
