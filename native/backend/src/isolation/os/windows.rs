//! Windows. The shared memory and the events have names, which go with their last handle.
//!
//! The helper is the system's `rundll32`, which loads the file that this process has loaded.

use super::Segment;
use crate::isolation::messages::Spot;
use crate::isolation::server;
use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::hash::{BuildHasher, RandomState};
use std::io::{Error, PipeReader, PipeWriter, Result};
use std::mem::zeroed;
use std::ops::Range;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::process::ExitStatus;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU32;
use std::time::Duration;
use windows_sys::Win32::Foundation::{self as base, HANDLE};
use windows_sys::Win32::System::Diagnostics::Debug as debug;
use windows_sys::Win32::System::{LibraryLoader as loader, Memory as memory, Threading as threads};
use windows_sys::Win32::UI::WindowsAndMessaging as window;

/// The lowest level of an application. Windows ends the higher ones first.
const ENDS_LAST: u32 = 0x100;

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

fn checked(succeeded: i32) -> Result<()> {
    if succeeded == 0 { Err(Error::last_os_error()) } else { Ok(()) }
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

pub struct Mapping {
    pub address: usize,
    _section: OwnedHandle,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let start = std::ptr::with_exposed_provenance_mut(self.address);
        // SAFETY: the view is this value's own.
        unsafe { memory::UnmapViewOfFile(memory::MEMORY_MAPPED_VIEW_ADDRESS { Value: start }) };
    }
}

fn name_of(id: u64) -> String {
    format!("Local\\kernelbind-{id:x}")
}

impl Segment {
    pub fn create(bytes: usize, _key: u32) -> Result<Self> {
        let (id, high) = (RandomState::new().hash_one(0), (bytes >> 32) as u32);
        // SAFETY: the name ends in a NUL.
        Self::view(id, unsafe {
            own(memory::CreateFileMappingW(
                base::INVALID_HANDLE_VALUE,
                null(),
                memory::PAGE_READWRITE,
                high,
                bytes as u32,
                wide(name_of(id)).as_ptr(),
            ))?
        })
    }

    /// Ids are random, so a damaged one names nothing.
    pub fn open(id: u64, _maker: Option<u32>) -> Result<Self> {
        // SAFETY: the name ends in a NUL.
        Self::view(id, unsafe {
            own(memory::OpenFileMappingW(memory::FILE_MAP_WRITE, 0, wide(name_of(id)).as_ptr()))?
        })
    }

    fn view(id: u64, section: OwnedHandle) -> Result<Self> {
        // SAFETY: the handle is open, and the description is plain data of the size that is given.
        unsafe {
            let view =
                memory::MapViewOfFile(section.as_raw_handle(), memory::FILE_MAP_WRITE, 0, 0, 0);
            checked((!view.Value.is_null()).into())?;
            let mut region: memory::MEMORY_BASIC_INFORMATION = zeroed();
            memory::VirtualQuery(view.Value, &mut region, size_of_val(&region));
            let mapping = Mapping { address: view.Value.expose_provenance(), _section: section };
            Ok(Self { id, bytes: region.RegionSize, mapping })
        }
    }

    /// No section outlasts its handles.
    pub fn sweep(_key: u32) {}

    /// A process never changes its user.
    pub fn admit(_id: u64, _user: u32) {}

    /// A section's pages stay committed until it ends.
    pub fn discard(&self, _: Range<usize>) {}
}

pub fn user() -> u32 {
    0
}

/// Wakes one end of a lane. Here that is an event, which stays set until it has woken somebody.
pub struct Bell(OwnedHandle);

impl Bell {
    pub fn new(spot: Spot) -> Result<Self> {
        let name = wide(format!("{}-{}", name_of(spot.segment), spot.at));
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

/// The standard library's `Child` would inherit every handle that can be inherited.
pub struct Child(OwnedHandle);

impl Child {
    pub fn id(&self) -> u32 {
        // SAFETY: the handle is open.
        unsafe { threads::GetProcessId(self.0.as_raw_handle()) }
    }

    pub fn kill(&mut self) -> Result<()> {
        // SAFETY: the handle is open.
        checked(unsafe { threads::TerminateProcess(self.0.as_raw_handle(), 1) })
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        let mut status = 0;
        // SAFETY: the handle is open.
        unsafe {
            threads::WaitForSingleObject(self.0.as_raw_handle(), threads::INFINITE);
            checked(threads::GetExitCodeProcess(self.0.as_raw_handle(), &mut status))?;
        }
        Ok(ExitStatus::from_raw(status))
    }
}

/// The command line of a helper that reads from `input`.
fn command_line(input: HANDLE) -> Vec<u16> {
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
    let mut line = OsString::from("\"");
    line.push(std::env::var_os("SystemRoot").unwrap_or("C:\\Windows".into()));
    line.push("\\System32\\rundll32.exe\" \"");
    line.push(OsString::from_wide(&path[..length as usize]));
    line.push(format!("\",kernelbind_helper {}", input.addr()));
    wide(line)
}

/// Starts a helper. Windows keeps a loaded library's file, so its bytes are not needed.
///
/// `input` is not its standard input. A read blocks every other use of its handle, and a driver's C
/// library looks at the standard ones as it loads.
pub fn spawn(_: &[u8], input: PipeReader, errors: PipeWriter) -> Result<Child> {
    // A JVM may have no standard output.
    let output = std::io::stdout().as_handle().try_clone_to_owned().ok();
    let output = output.as_ref().map(AsRawHandle::as_raw_handle).filter(|it| !it.is_null());
    let handles: Vec<_> =
        [input.as_raw_handle(), errors.as_raw_handle()].into_iter().chain(output).collect();
    let mut list = [0usize; 32];
    // SAFETY: the structures are plain data. All that they point to outlives the calls, and the list
    // is as long as it is said to be.
    unsafe {
        for &handle in &handles {
            checked(base::SetHandleInformation(handle, base::HANDLE_FLAG_INHERIT, !0))?;
        }
        let (mut start, mut started): (threads::STARTUPINFOEXW, _) = (zeroed(), zeroed());
        start.StartupInfo.cb = size_of_val(&start) as u32;
        start.StartupInfo.dwFlags =
            threads::STARTF_USESTDHANDLES | threads::STARTF_FORCEOFFFEEDBACK;
        start.StartupInfo.hStdOutput = output.unwrap_or_default();
        start.StartupInfo.hStdError = errors.as_raw_handle();
        let (mut bytes, list) = (size_of_val(&list), list.as_mut_ptr().cast());
        checked(threads::InitializeProcThreadAttributeList(list, 1, 0, &mut bytes))?;
        start.lpAttributeList = list;
        let created = checked(threads::UpdateProcThreadAttribute(
            list,
            0,
            threads::PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
            handles.as_ptr().cast(),
            size_of_val(&*handles),
            null_mut(),
            null(),
        ))
        .and_then(|()| {
            checked(threads::CreateProcessW(
                null(),
                command_line(input.as_raw_handle()).as_mut_ptr(),
                null(),
                null(),
                1,
                // In a group of its own, it does not get the console's Ctrl-C.
                threads::CREATE_NEW_PROCESS_GROUP | threads::EXTENDED_STARTUPINFO_PRESENT,
                null(),
                null(),
                &start.StartupInfo,
                &mut started,
            ))
        });
        threads::DeleteProcThreadAttributeList(list);
        created?;
        drop(own(started.hThread));
        own(started.hProcess).map(Child)
    }
}

/// What `rundll32` calls, with the rest of its command line. It has made a window on this thread,
/// and whoever sends a message to all windows waits until that is answered.
#[unsafe(no_mangle)]
unsafe extern "system" fn kernelbind_helper(
    _: *mut c_void,
    _: *mut c_void,
    rest: *const c_char,
    _: i32,
) {
    // SAFETY: `rest` is a C string, in which `spawn` has named a handle that is ours alone. A message
    // is plain data.
    unsafe {
        // A crash opens no window, and starts no error report.
        debug::SetErrorMode(debug::SEM_FAILCRITICALERRORS | debug::SEM_NOGPFAULTERRORBOX);
        threads::SetProcessShutdownParameters(ENDS_LAST, 0);
        let Ok(handle) = CStr::from_ptr(rest).to_string_lossy().trim().parse() else { exit(1) };
        let input = PipeReader::from_raw_handle(std::ptr::without_provenance_mut(handle));
        std::thread::spawn(|| server::serve(input));
        let mut message = zeroed();
        // Only the JVM ends a helper, so a request to quit is passed over.
        loop {
            window::GetMessageW(&mut message, null_mut(), 0, 0);
            window::DispatchMessageW(&message);
        }
    }
}

/// Runs none of the driver's destructors, which may crash or hang under a kernel.
pub fn exit(status: i32) -> ! {
    // SAFETY: the handle stands for this process.
    unsafe { threads::TerminateProcess(threads::GetCurrentProcess(), status as u32) };
    std::process::abort()
}
