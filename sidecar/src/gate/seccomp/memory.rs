//! Reading an exec's path, arguments and environment out of the process that waits.

use std::ffi::{CStr, OsString};
use std::os::unix::ffi::OsStringExt;

use rustix::io::{Errno, Result};

use crate::sys::seccomp::read_memory;

/// The smallest page. An aligned read of this size is either all mapped or not at all.
const PAGE: usize = 4096;

const KEPT_PAGES: usize = 16;

/// The most that Linux takes for the arguments and their pointers, whatever the stack limit.
const MAX_ARGUMENTS: usize = 6 << 20;

/// The memory of another process.
pub struct Memory {
    thread: u32,
    /// The latest pages, by address. A shell's variables are scattered over a few, which then cost one read each.
    pages: Vec<(u64, [u8; PAGE])>,
}

impl Memory {
    /// The memory of `thread`. A read that fails gives `EACCES`, which denies the call.
    pub fn new(thread: u32) -> Self {
        Self { thread, pages: Vec::with_capacity(KEPT_PAGES) }
    }

    pub fn path(&mut self, address: u64) -> Result<OsString> {
        self.string(address, libc::PATH_MAX as usize)?.ok_or(Errno::NAMETOOLONG)
    }

    /// The strings of the null-terminated array at `address`.
    pub fn strings(&mut self, address: u64, pointer_size: usize) -> Result<Vec<OsString>> {
        let pointers = self.pointers(address, pointer_size)?;
        let mut room = MAX_ARGUMENTS - pointers.len() * pointer_size;
        let read = |pointer| {
            let argument = self.string(pointer, room)?.ok_or(Errno::TOOBIG)?;
            room -= argument.len() + 1;
            Ok(argument)
        };
        pointers.into_iter().map(read).collect()
    }

    fn pointers(&mut self, mut address: u64, size: usize) -> Result<Vec<u64>> {
        let mut pointers = Vec::new();
        // Linux takes a null array for an empty one.
        while address != 0 {
            let mut bytes = [0; 8];
            for byte in &mut bytes[..size] {
                *byte = self.rest_of_page(address)?[0];
                address += 1;
            }
            match u64::from_le_bytes(bytes) {
                0 => break,
                _ if pointers.len() >= MAX_ARGUMENTS / size => return Err(Errno::TOOBIG),
                pointer => pointers.push(pointer),
            }
        }
        Ok(pointers)
    }

    /// The string at `address`, if with its null it fits in `room`.
    fn string(&mut self, address: u64, room: usize) -> Result<Option<OsString>> {
        let mut string = Vec::new();
        while string.len() < room {
            let bytes = self.rest_of_page(address + string.len() as u64)?;
            if let Ok(end) = CStr::from_bytes_until_nul(bytes) {
                string.extend(end.to_bytes());
                break;
            }
            string.extend(bytes);
        }
        Ok((string.len() < room).then(|| OsString::from_vec(string)))
    }

    fn rest_of_page(&mut self, address: u64) -> Result<&[u8]> {
        let offset = address % PAGE as u64;
        let start = address - offset;
        let index = match self.pages.iter().rposition(|&(known, _)| known == start) {
            Some(index) => index,
            None => {
                if self.pages.len() == KEPT_PAGES {
                    self.pages.clear();
                }
                let mut page = [0; PAGE];
                read_memory(self.thread, start, &mut page).map_err(|_| Errno::ACCESS)?;
                self.pages.push((start, page));
                self.pages.len() - 1
            }
        };
        Ok(&self.pages[index].1[offset as usize..])
    }
}
