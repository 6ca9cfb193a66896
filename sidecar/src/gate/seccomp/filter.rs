//! The filter that makes every exec wait for the sidecar, and the meaning of the calls that it traps.

use std::mem::offset_of;
use std::os::fd::OwnedFd;

use libc::{seccomp_data, sock_filter};

use super::startup::MARKER_DESCRIPTOR;
use crate::sys;

/// A system call ABI. A process can use any that the kernel has, whatever it was built for.
struct Abi {
    /// Its `AUDIT_ARCH_*` value.
    arch: u32,
    pointer_size: usize,
    execve: u32,
    execveat: u32,
}

/// The ABIs of this architecture, the native one first.
const ABIS: &[Abi] = cfg_select! {
    target_arch = "x86_64" => {
        &[
            Abi { arch: 0xc000_003e, pointer_size: 8, execve: 59, execveat: 322 },
            // x32
            Abi { arch: 0xc000_003e, pointer_size: 4, execve: 0x4000_0208, execveat: 0x4000_0221 },
            // i386
            Abi { arch: 0x4000_0003, pointer_size: 4, execve: 11, execveat: 358 },
        ]
    }
    all(target_arch = "aarch64", target_endian = "little") => {
        &[
            Abi { arch: 0xc000_00b7, pointer_size: 8, execve: 221, execveat: 281 },
            // 32-bit Arm
            Abi { arch: 0x4000_0028, pointer_size: 4, execve: 11, execveat: 387 },
        ]
    }
    _ => { &[] }
};

/// The arguments of an `execve` or `execveat`.
pub struct Exec {
    /// The descriptor that a relative path starts from, or `AT_FDCWD`.
    pub folder: i32,
    /// The address of the path.
    pub path: u64,
    /// The address of the argument pointers.
    pub argv: u64,
    /// Whether an empty path means `folder` itself.
    pub allows_empty_path: bool,
    /// The size of each of those pointers.
    pub pointer_size: usize,
}

impl Exec {
    /// Reads a trapped call. `None` for the startup marker, the only one that is not an exec.
    pub fn of(call: &seccomp_data) -> Option<Self> {
        let number = call.nr.cast_unsigned();
        let abi =
            ABIS.iter().find(|abi| abi.arch == call.arch && [abi.execve, abi.execveat].contains(&number))?;
        let pointer_size = abi.pointer_size;
        // The kernel ignores the upper half of a 32-bit call's registers, so it can hold a decoy.
        let args = call.args.map(|register| register & (u64::MAX >> (64 - 8 * pointer_size)));
        let (folder, path, argv, flags) = if number == abi.execve {
            (libc::AT_FDCWD, args[0], args[1], 0)
        } else {
            (args[0] as i32, args[1], args[2], args[4] as i32)
        };
        Some(Self { folder, path, argv, allows_empty_path: flags & libc::AT_EMPTY_PATH != 0, pointer_size })
    }
}

/// Puts this thread and all that it starts under the filter. Returns the listener, or an error
/// message for the host.
pub fn install_filter() -> Result<OwnedFd, String> {
    let filter = filter().ok_or("the seccomp gate needs an x86-64 or AArch64 processor")?;
    let installed = sys::seccomp::install(&filter).or_else(|error| {
        if error.raw_os_error() != Some(libc::EACCES) {
            return Err(error);
        }
        // Without CAP_SYS_ADMIN, a filter requires `no_new_privs`, which disables setuid.
        rustix::thread::set_no_new_privs(true)?;
        sys::seccomp::install(&filter)
    });
    installed.map_err(|error| {
        let cause = match error.raw_os_error() {
            Some(libc::EBUSY) => "the sidecar is itself under a seccomp listener, and those do not nest",
            _ => "it needs Linux 5.19 or later, with seccomp user notification allowed",
        };
        format!("cannot set up the seccomp gate: {cause}: {error}")
    })
}

fn filter() -> Option<Vec<sock_filter>> {
    const ARCH: usize = offset_of!(seccomp_data, arch);
    const NUMBER: usize = offset_of!(seccomp_data, nr);
    const FIRST_ARGUMENT: usize = offset_of!(seccomp_data, args);
    const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;

    let marker =
        [(ARCH, ABIS.first()?.arch), (NUMBER, libc::SYS_ioctl as u32), (FIRST_ARGUMENT, MARKER_DESCRIPTOR)];
    let mut filter = rule(&marker, NOTIFY);
    for abi in ABIS {
        filter.extend(rule(&[(ARCH, abi.arch), (NUMBER, abi.execve)], NOTIFY));
        filter.extend(rule(&[(ARCH, abi.arch), (NUMBER, abi.execveat)], NOTIFY));
    }
    filter.extend(ABIS.iter().flat_map(|abi| rule(&[(ARCH, abi.arch)], libc::SECCOMP_RET_ALLOW)));
    // In an unknown ABI, any number could be an exec.
    filter.extend(rule(&[], libc::SECCOMP_RET_KILL_PROCESS));
    Some(filter)
}

/// Returns `action` if each word of the call, given by its offset, has its value. Otherwise goes on.
fn rule(words: &[(usize, u32)], action: u32) -> Vec<sock_filter> {
    let instruction = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut rule = Vec::new();
    for (index, &(offset, value)) in words.iter().enumerate() {
        let rest_of_rule = 2 * (words.len() - index) as u8 - 1;
        rule.push(instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0));
        rule.push(instruction(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, value, rest_of_rule));
    }
    rule.push(instruction(libc::BPF_RET | libc::BPF_K, action, 0));
    rule
}
