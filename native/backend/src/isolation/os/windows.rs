//! Windows. The shared memory and the events have names, which go with their last handle.
//!
//! The helper is the system's `rundll32`, which loads the file that this process has loaded.

use super::SHARED_BYTES;
use crate::isolation::server;
use std::ffi::{OsString, c_void};
use std::hash::{BuildHasher, RandomState};
use std::io::{Error, Result};
use std::ops::Range;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU32;
use std::time::Duration;
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::Debug as debug;
use windows_sys::Win32::System::{LibraryLoader as loader, Memory as memory, Threading as threads};

pub const IS_SUPPORTED: bool = true;

const WORDS: &str = "KERNELBIND_HELPER";

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// # Safety
/// The handle must be new, or null after a failure.
unsafe fn own(handle: HANDLE) -> Result<OwnedHandle> {
    if handle.is_null() {
        return Err(Error::last_os_error());
    }
    // SAFETY: the caller says so.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

pub struct SharedMemory {
    name: String,
    section: OwnedHandle,
    mapping: Mapping,
}

/// The address of a view.
pub struct Mapping(usize);

impl Mapping {
    fn of(section: &OwnedHandle, at: usize, bytes: usize) -> Result<Self> {
        let (section, access) = (section.as_raw_handle(), memory::FILE_MAP_WRITE);
        // SAFETY: the handle is open.
        let view =
            unsafe { memory::MapViewOfFile(section, access, (at >> 32) as u32, at as u32, bytes) };
        if view.Value.is_null() {
            return Err(Error::last_os_error());
        }
        Ok(Self(view.Value.expose_provenance()))
    }

    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    fn commit(&self, range: Range<usize>) -> Result<()> {
        let start = self.start().wrapping_add(range.start).cast();
        // SAFETY: committing changes no byte, and fails outside a reserved range.
        let done = unsafe {
            memory::VirtualAlloc(start, range.len(), memory::MEM_COMMIT, memory::PAGE_READWRITE)
        };
        if done.is_null() && !range.is_empty() { Err(Error::last_os_error()) } else { Ok(()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let view = memory::MEMORY_MAPPED_VIEW_ADDRESS { Value: self.start().cast() };
        // SAFETY: the view is this value's own.
        unsafe { memory::UnmapViewOfFile(view) };
    }
}

impl SharedMemory {
    pub fn create() -> Result<Self> {
        let unique = RandomState::new().hash_one(0);
        Self::open(&format!("Local\\kernelbind-{}-{unique:x}", std::process::id()))
    }

    pub fn open(name: &str) -> Result<Self> {
        // SAFETY: the name ends in a NUL. The call opens the section if there is one.
        let section = unsafe {
            own(memory::CreateFileMappingW(
                INVALID_HANDLE_VALUE,
                null(),
                memory::PAGE_READWRITE | memory::SEC_RESERVE,
                (SHARED_BYTES >> 32) as u32,
                0,
                wide(name).as_ptr(),
            ))?
        };
        Ok(Self { name: name.into(), mapping: Mapping::of(&section, 0, SHARED_BYTES)?, section })
    }

    pub fn name(&self) -> String {
        self.name.clone()
    }

    pub fn start(&self) -> *mut u8 {
        self.mapping.start()
    }

    pub fn map(&self, at: usize, bytes: usize) -> Result<Mapping> {
        let mapping = Mapping::of(&self.section, at, bytes)?;
        mapping.commit(0..bytes)?;
        Ok(mapping)
    }

    /// Makes a range safe to touch.
    pub fn commit(&self, range: Range<usize>) -> Result<()> {
        self.mapping.commit(range)
    }

    /// A section's pages stay committed until it ends, with its helper.
    pub(super) fn discard(&self, _: Range<usize>) {}
}

/// Wakes one end of a lane. Here that is an event, which stays set until it has woken somebody.
pub struct Bell(OwnedHandle);

impl Bell {
    pub fn new(memory: &SharedMemory, number: usize) -> Result<Self> {
        let name = wide(&format!("{}-{number}", memory.name));
        // SAFETY: the name ends in a NUL. The call opens the event if there is one.
        unsafe { own(threads::CreateEventW(null(), 0, 0, name.as_ptr())).map(Self) }
    }

    /// May return early.
    pub fn wait(&self, _: &AtomicU32, _: u32, patience: Option<Duration>) {
        let millis = patience.map_or(threads::INFINITE, |it| it.as_millis() as u32);
        // SAFETY: the handle is open.
        unsafe { threads::WaitForSingleObject(self.0.as_raw_handle(), millis) };
    }

    pub fn ring(&self, _: &AtomicU32) {
        // SAFETY: the handle is open.
        unsafe { threads::SetEvent(self.0.as_raw_handle()) };
    }
}

/// Windows keeps a loaded library's file, so its bytes are not needed.
pub fn helper_command(_: &[u8], words: &str) -> Result<(Command, ())> {
    let (mut module, mut path) = (null_mut(), vec![0; 1 << 15]);
    // SAFETY: the address is only compared with the modules' ranges, and the buffer is that long.
    let length = unsafe {
        let here = kernelbind_helper as *const u16;
        loader::GetModuleHandleExW(
            loader::GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
            here,
            &mut module,
        );
        loader::GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    let mut entry = OsString::from("\"");
    entry.push(OsString::from_wide(&path[..length as usize]));
    entry.push("\",kernelbind_helper");
    let system = PathBuf::from(std::env::var_os("SystemRoot").unwrap_or("C:\\Windows".into()));
    let mut command = Command::new(system.join("System32\\rundll32.exe"));
    // In a group of its own, it does not get the console's Ctrl-C.
    command.raw_arg(entry).env(WORDS, words).creation_flags(threads::CREATE_NEW_PROCESS_GROUP);
    Ok((command, ()))
}

/// What `rundll32` calls.
#[unsafe(no_mangle)]
extern "system" fn kernelbind_helper(_: *mut c_void, _: *mut c_void, _: *mut c_void, _: i32) {
    // SAFETY: this only keeps a crash from opening a window.
    unsafe { debug::SetErrorMode(debug::SEM_FAILCRITICALERRORS | debug::SEM_NOGPFAULTERRORBOX) };
    server::serve(&std::env::var(WORDS).unwrap_or_default())
}

/// Runs none of the driver's destructors, which may crash or hang under a kernel.
pub fn exit(status: i32) -> ! {
    // SAFETY: the handle stands for this process.
    unsafe { threads::TerminateProcess(threads::GetCurrentProcess(), status as u32) };
    std::process::abort()
}
