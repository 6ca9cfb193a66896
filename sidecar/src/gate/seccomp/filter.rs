//! The filter that makes every exec wait for the sidecar, and the meaning of the calls that it traps.

use std::ffi::OsString;
use std::mem::offset_of;
use std::os::fd::OwnedFd;
use std::path::Path;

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
    ptrace: u32,
}

/// The ABIs of this architecture, the native one first.
const ABIS: &[Abi] = cfg_select! {
    target_arch = "x86_64" => {
        &[
            Abi { arch: 0xc000_003e, pointer_size: 8, execve: 59, execveat: 322, ptrace: 101 },
            // x32
            Abi { arch: 0xc000_003e, pointer_size: 4, execve: 0x4000_0208, execveat: 0x4000_0221, ptrace: 0x4000_0209 },
            // i386
            Abi { arch: 0x4000_0003, pointer_size: 4, execve: 11, execveat: 358, ptrace: 26 },
        ]
    }
    all(target_arch = "aarch64", target_endian = "little") => {
        &[
            Abi { arch: 0xc000_00b7, pointer_size: 8, execve: 221, execveat: 281, ptrace: 117 },
            // 32-bit Arm
            Abi { arch: 0x4000_0028, pointer_size: 4, execve: 11, execveat: 387, ptrace: 26 },
        ]
    }
    _ => { &[] }
};

/// The ptrace requests that begin a trace: `TRACEME`, `ATTACH` and `SEIZE`.
const ATTACHING: [u32; 3] = [TRACEME, 16, 0x4206];
const TRACEME: u32 = 0;

/// A call that the filter traps.
pub enum Call {
    Exec(Exec),
    /// A debugger begins to trace `target`, or the caller itself asks to be traced.
    Trace {
        target: Option<u32>,
    },
    /// The end of zsh's startup files.
    Marker,
}

/// The arguments of an `execve` or `execveat`.
pub struct Exec {
    /// The descriptor that a relative path starts from, or `AT_FDCWD`.
    pub folder: i32,
    /// The address of the path.
    pub path: u64,
    /// The address of the argument pointers.
    pub argv: u64,
    /// The address of the environment pointers.
    pub env: u64,
    /// Whether an empty path means `folder` itself.
    pub allows_empty_path: bool,
    /// The size of each of those pointers.
    pub pointer_size: usize,
}

impl Call {
    pub fn of(call: &seccomp_data) -> Self {
        let number = call.nr.cast_unsigned();
        let has_call =
            |abi: &&Abi| abi.arch == call.arch && [abi.execve, abi.execveat, abi.ptrace].contains(&number);
        let Some(abi) = ABIS.iter().find(has_call) else { return Self::Marker };
        let pointer_size = abi.pointer_size;
        // The kernel ignores the upper half of a 32-bit call's registers, so it can hold a decoy.
        let args = call.args.map(|register| register & (u64::MAX >> (64 - 8 * pointer_size)));
        if number == abi.ptrace {
            return Self::Trace { target: (args[0] as u32 != TRACEME).then_some(args[1] as u32) };
        }
        let (folder, path, argv, env, flags) = if number == abi.execve {
            (libc::AT_FDCWD, args[0], args[1], args[2], 0)
        } else {
            (args[0] as i32, args[1], args[2], args[3], args[4] as i32)
        };
        let allows_empty_path = flags & libc::AT_EMPTY_PATH != 0;
        Self::Exec(Exec { folder, path, argv, env, allows_empty_path, pointer_size })
    }

    /// Whether the filter traps this call of the native ABI.
    pub fn is_trapped(number: u64, first_argument: u64) -> bool {
        trapped().any(|(arch, trapped, argument)| {
            arch == ABIS[0].arch
                && trapped == number as u32
                && argument.is_none_or(|argument| argument == first_argument as u32)
        })
    }
}

impl Exec {
    /// The name under which the kernel hands a script at `path` to its interpreter.
    pub fn path_for_interpreter(&self, path: OsString) -> OsString {
        match self.folder {
            libc::AT_FDCWD => path,
            folder if path.is_empty() => format!("/dev/fd/{folder}").into(),
            folder => Path::new(&format!("/dev/fd/{folder}")).join(path).into(),
        }
    }
}

/// Each trapped call's architecture and number, and its first argument if only one value is trapped.
fn trapped() -> impl Iterator<Item = (u32, u32, Option<u32>)> {
    let marker = ABIS.first().map(|native| (native.arch, libc::SYS_ioctl as u32, Some(MARKER_DESCRIPTOR)));
    let execs = ABIS.iter().flat_map(|abi| [abi.execve, abi.execveat].map(|number| (abi.arch, number, None)));
    let traces = ABIS.iter().flat_map(|abi| ATTACHING.map(|request| (abi.arch, abi.ptrace, Some(request))));
    marker.into_iter().chain(execs).chain(traces)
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

    ABIS.first()?;
    let mut filter = Vec::new();
    for (arch, number, argument) in trapped() {
        let mut words = vec![(ARCH, arch), (NUMBER, number)];
        words.extend(argument.map(|argument| (FIRST_ARGUMENT, argument)));
        filter.extend(rule(&words, libc::SECCOMP_RET_USER_NOTIF));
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
