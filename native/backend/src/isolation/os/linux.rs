//! Linux. Nothing here has a name in a file system, so nothing is left behind.
//!
//! The shared memory is System V's. Unlike a file in memory, it is not held to `ulimit -f`, and under
//! strict overcommit it is refused as it is made, and not by a signal at its first touch.
//!
//! The helper is the dynamic loader, running this library as its program. So it needs no second
//! file and no folder from which programs may run, and no code of the application's is in it.

use super::Segment;
use crate::isolation::messages::Spot;
use crate::isolation::server;
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{Error, ErrorKind, PipeReader, PipeWriter, Result, Write};
use std::mem::zeroed;
use std::ops::Range;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
pub use std::process::Child;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU32;
use std::time::Duration;

const NAME: &CStr = c"kernelbind-helper";

/// What a whole service or job is sent, and what a failed write brings. The JVM answers for both
/// processes. They are blocked and not ignored, since compilers install handlers of their own.
const BLOCKED: [i32; 9] = {
    use libc::*;
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ, SIGTTOU]
};

fn checked<T: From<i8> + PartialEq>(result: T) -> Result<T> {
    if result == T::from(-1) { Err(Error::last_os_error()) } else { Ok(result) }
}

pub struct Mapping {
    pub address: usize,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        unsafe { libc::shmdt(std::ptr::with_exposed_provenance(self.address)) };
    }
}

fn status_of(id: i32) -> Result<libc::shmid_ds> {
    // SAFETY: the status is plain data, which the call fills in.
    unsafe {
        let mut status = zeroed();
        checked(libc::shmctl(id, libc::IPC_STAT, &mut status)).map(|_| status)
    }
}

/// Frees the segment's key at once, and the segment when nobody has it mapped.
fn remove(id: i32) {
    // SAFETY: this command takes no buffer.
    unsafe { libc::shmctl(id, libc::IPC_RMID, null_mut()) };
}

impl Segment {
    /// Until this returns, the segment would outlast its maker. For that long it goes by `key`,
    /// unless that is zero, so that [`Self::sweep`] can find it.
    pub fn create(bytes: usize, key: u32) -> Result<Self> {
        let flags = libc::IPC_CREAT | libc::IPC_EXCL | 0o600;
        // SAFETY: it takes only numbers.
        let id = checked(unsafe { libc::shmget(key as i32, bytes, flags) })?;
        let segment = Self::open(id as u64, None);
        remove(id);
        segment
    }

    /// Ids are small numbers, so a damaged one could be another program's but for `maker`.
    pub fn open(id: u64, maker: Option<u32>) -> Result<Self> {
        let status = status_of(id as i32)?;
        if maker.is_some_and(|process| process != status.shm_cpid as u32) {
            return Err(ErrorKind::NotFound.into());
        }
        // SAFETY: the system chooses a free address, and the advice is for that mapping alone.
        unsafe {
            let start = libc::shmat(id as i32, null(), 0);
            let address = checked(start.expose_provenance() as isize)? as usize;
            // A core dump of the JVM would otherwise touch every page.
            libc::madvise(start, status.shm_segsz, libc::MADV_DONTDUMP);
            Ok(Self { id, bytes: status.shm_segsz, mapping: Mapping { address } })
        }
    }

    /// Removes the segment that a process was making when it was killed, if it was.
    pub fn sweep(key: u32) {
        // SAFETY: it takes only numbers.
        _ = checked(unsafe { libc::shmget(key as i32, 0, 0) }).map(remove);
    }

    /// Lets another user open a segment.
    pub fn admit(id: u64, user: u32) {
        if let Ok(mut status) = status_of(id as i32) {
            status.shm_perm.uid = user;
            // SAFETY: the status outlives the call.
            unsafe { libc::shmctl(id as i32, libc::IPC_SET, &mut status) };
        }
    }

    /// Gives back the pages of a range that nobody uses.
    pub fn discard(&self, range: Range<usize>) {
        // SAFETY: the range stays mapped.
        unsafe {
            libc::madvise(self.start().add(range.start).cast(), range.len(), libc::MADV_REMOVE)
        };
    }
}

pub fn user() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::geteuid() }
}

/// Wakes one end of a lane. Here that is a futex on the word that it waits on.
pub struct Bell;

impl Bell {
    pub fn new(_: Spot) -> Result<Self> {
        Ok(Self)
    }

    /// May return early.
    pub fn wait(&self, word: &AtomicU32, old: u32, patience: Option<Duration>) {
        let time = patience.map(|it| libc::timespec {
            tv_sec: it.as_secs() as i64,
            tv_nsec: it.subsec_nanos().into(),
        });
        let time = time.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: the word and the time outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, old, time) };
    }

    pub fn ring(&self, word: &AtomicU32) {
        // SAFETY: the word outlives the call.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE, i32::MAX) };
    }
}

/// Starts a helper. Nothing runs between its birth and its program, since that would need a `fork`,
/// for which a large JVM may lack the memory.
pub fn spawn(library: &[u8], input: PipeReader, errors: PipeWriter) -> Result<Child> {
    // SAFETY: the name is a C string. glibc has a function for this only from 2.27.
    let number = checked(unsafe { libc::syscall(libc::SYS_memfd_create, NAME.as_ptr(), 0) })?;
    // SAFETY: the descriptor is new, and so ours alone. The helper inherits it.
    let mut program = unsafe { File::from_raw_fd(number as i32) };
    program.write_all(library)?;
    let mut command = kernelbind_process::loader::command()?;
    command.arg(format!("/proc/self/fd/{number}")).stdin(input).stderr(errors);
    // In a group of its own, it is not stopped or killed with a terminal's job.
    command.arg0(OsStr::from_bytes(NAME.to_bytes())).process_group(0);
    // SAFETY: the sets are plain data. The child inherits this thread's mask, which is then put back.
    unsafe {
        let (mut blocked, mut before) = (zeroed(), zeroed());
        BLOCKED.into_iter().for_each(|signal| _ = libc::sigaddset(&mut blocked, signal));
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let child = command.spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        child
    }
}

/// The library's entry point, which the loader jumps to. A function expects its stack as a call
/// leaves it.
#[cfg(target_arch = "x86_64")]
#[unsafe(no_mangle)]
#[unsafe(naked)]
extern "C" fn kernelbind_helper() -> ! {
    std::arch::naked_asm!("call {}", sym run_helper)
}

#[cfg_attr(not(target_arch = "x86_64"), unsafe(export_name = "kernelbind_helper"))]
extern "C" fn run_helper() -> ! {
    let files = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let files = files.filter_map(|file| file.file_name().to_str()?.parse().ok());
    // SAFETY: nothing in this process owns a descriptor that it has inherited, and only those lack
    // the flag that would have closed them. The other calls take a C string and plain data.
    unsafe {
        for file in files.filter(|&it| it > 2 && libc::fcntl(it, libc::F_GETFD) == 0) {
            libc::close(file);
        }
        libc::prctl(libc::PR_SET_NAME, NAME.as_ptr());
        // A limit on a core's size would not keep it from a crash reporter.
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
        // A driver's own children are dumpable again.
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    server::serve(std::io::stdin())
}

/// Runs none of the driver's destructors, which may crash or hang under a kernel.
pub fn exit(status: i32) -> ! {
    unsafe extern "C" {
        safe fn quick_exit(status: i32) -> !;
    }
    quick_exit(status)
}
