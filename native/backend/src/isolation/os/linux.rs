//! Linux. Nothing here has a name in a file system, so nothing is left behind.
//!
//! The helper is this process's own program, started again with the library preloaded. The library's
//! constructor then serves, and never lets the program begin. So the helper needs no second file, and
//! no folder from which programs may run.

use super::SHARED_BYTES;
use crate::isolation::server;
use memmap2::{MmapOptions, MmapRaw};
use std::ffi::{CStr, OsStr, OsString};
use std::fs::File;
use std::io::{Error, Result, Write};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

pub const IS_SUPPORTED: bool = true;

const NAME: &CStr = c"kernelbind-helper";
const WORDS: &CStr = c"KERNELBIND_HELPER";

fn memory_file(name: &CStr) -> Result<File> {
    // SAFETY: the name is a C string. glibc has a function for this only from 2.27.
    let descriptor = unsafe {
        libc::syscall(
            libc::SYS_memfd_create,
            name.as_ptr(),
            libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING,
        )
    };
    if descriptor < 0 {
        return Err(Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and so ours alone.
    Ok(unsafe { File::from_raw_fd(descriptor as i32) })
}

/// The path by which a child opens one of our files.
fn path_of(file: &File) -> String {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd())
}

pub struct SharedMemory {
    file: File,
    mapping: Mapping,
}

pub struct Mapping(MmapRaw);

impl Mapping {
    fn of(file: &File, at: usize, bytes: usize) -> Result<Self> {
        let mapping = MmapOptions::new().offset(at as u64).len(bytes).map_raw(file)?;
        // A core dump of the JVM would otherwise touch every page.
        _ = mapping.advise(memmap2::Advice::DontDump);
        Ok(Self(mapping))
    }

    pub fn start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }
}

impl SharedMemory {
    pub fn create() -> Result<Self> {
        let file = memory_file(c"kernelbind-shared")?;
        file.set_len(SHARED_BYTES as u64)?;
        // SAFETY: the descriptor is open. Were the file to shrink, our next access would be fatal.
        unsafe { libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_SHRINK) };
        Ok(Self { mapping: Mapping::of(&file, 0, SHARED_BYTES)?, file })
    }

    pub fn open(name: &str) -> Result<Self> {
        let file = File::options().read(true).write(true).open(name)?;
        Ok(Self { mapping: Mapping::of(&file, 0, SHARED_BYTES)?, file })
    }

    pub fn name(&self) -> String {
        path_of(&self.file)
    }

    pub fn start(&self) -> *mut u8 {
        self.mapping.start()
    }

    pub fn map(&self, at: usize, bytes: usize) -> Result<Mapping> {
        Mapping::of(&self.file, at, bytes)
    }

    /// Makes a range safe to touch, as it always is here.
    pub fn commit(&self, _: Range<usize>) -> Result<()> {
        Ok(())
    }

    pub(super) fn discard(&self, range: Range<usize>) {
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: the descriptor is open, and the range stays mapped.
        unsafe {
            libc::fallocate(self.file.as_raw_fd(), mode, range.start as i64, range.len() as i64)
        };
    }
}

/// Wakes one end of a lane. Here that is a futex on the word that it waits on.
pub struct Bell;

impl Bell {
    pub fn new(_: &SharedMemory, _number: usize) -> Result<Self> {
        Ok(Self)
    }

    /// May return early.
    pub fn wait(&self, word: &AtomicU32, old: u32, patience: Option<Duration>) {
        let time = patience.map(|it| libc::timespec {
            tv_sec: it.as_secs() as i64,
            tv_nsec: it.subsec_nanos().into(),
        });
        let time = time.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the word and the time outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, old, time) };
    }

    pub fn ring(&self, word: &AtomicU32) {
        // SAFETY: the word outlives the call.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
    }
}

/// Also returns what must be kept until the helper has started.
pub fn helper_command(library: &[u8], words: &str) -> Result<(Command, File)> {
    let mut file = memory_file(NAME)?;
    file.write_all(library)?;
    // The first to be preloaded is the last to be initialised.
    let mut preloads = OsString::from(path_of(&file) + ":");
    preloads.extend(std::env::var_os("LD_PRELOAD"));
    let mut command = Command::new("/proc/self/exe");
    // In a group of its own, it does not get the terminal's Ctrl-C.
    command.arg0(OsStr::from_bytes(NAME.to_bytes())).process_group(0);
    command.env("LD_PRELOAD", preloads).env(OsStr::from_bytes(WORDS.to_bytes()), words);
    Ok((command, file))
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = serve_if_helper;

extern "C" fn serve_if_helper() {
    // SAFETY: the strings are C strings. A helper has no other thread yet, so it may change its
    // environment, and it must, lest the driver's own children become helpers.
    unsafe {
        let words = libc::getenv(WORDS.as_ptr());
        if words.is_null() {
            return;
        }
        let words = CStr::from_ptr(words).to_string_lossy().into_owned();
        libc::unsetenv(WORDS.as_ptr());
        let preloads = std::env::var("LD_PRELOAD").unwrap_or_default();
        std::env::set_var("LD_PRELOAD", preloads.split_once(':').map_or("", |(_, others)| others));
        libc::prctl(libc::PR_SET_NAME, NAME.as_ptr());
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        // A terminal may stop a process outside its foreground group that prints.
        libc::signal(libc::SIGTTOU, libc::SIG_IGN);
        server::serve(&words)
    }
}

/// Runs none of the driver's destructors, which may crash or hang under a kernel.
pub fn exit(status: i32) -> ! {
    unsafe extern "C" {
        safe fn quick_exit(status: i32) -> !;
    }
    quick_exit(status)
}
