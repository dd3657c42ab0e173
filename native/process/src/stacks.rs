//! Gives PoCL's threads stacks that hold the private memory of a whole work-group.
//!
//! PoCL keeps every item's private arrays on the stack of the thread that runs the group, and does
//! not report how much that is. It starts those threads with the default size, so the default is
//! raised while it starts up. Pages that no kernel touches cost only address space.

use std::ffi::{CStr, c_int, c_void};
use std::mem::{MaybeUninit, transmute};
use std::ptr::null_mut;

use parking_lot::{Mutex, MutexGuard};

use crate::library::Library;

/// 256 KiB an item in the largest work-group, and 2 MiB in the largest that the runtime chooses.
const WANTED: usize = 1 << 30;

/// Puts the default back when it is dropped.
pub struct Enlarged {
    before: usize,
    _alone: MutexGuard<'static, ()>,
}

impl Enlarged {
    /// Does nothing unless PoCL is loaded and has yet to load a device.
    pub fn for_pocl() -> Option<Self> {
        static ALONE: Mutex<()> = Mutex::new(());
        let loaded = |name| !Library::matching(|library| library.is_named(name)).is_empty();
        if !loaded("libpocl.so") || loaded("libpocl-devices") {
            return None;
        }
        let alone = ALONE.lock();
        let before = replace_default(|before| {
            let sizes = std::iter::successors(Some(WANTED), |size| Some(size / 2));
            sizes.take_while(|&size| size > before).find(|&size| fits(size)).unwrap_or(before)
        })?;
        Some(Self { before, _alone: alone })
    }
}

impl Drop for Enlarged {
    fn drop(&mut self) {
        replace_default(|_| self.before);
    }
}

/// PoCL aborts if it cannot start a thread, so this tries for twice the stacks that it will need.
fn fits(size: usize) -> bool {
    // SAFETY: `sysconf` has no preconditions.
    let cores = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_CONF) }.max(1) as usize;
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: these are new maps that nobody else knows of, and each is unmapped once.
    unsafe {
        let maps: Vec<_> = (0..2 * cores)
            .map(|_| libc::mmap(null_mut(), size, access, kind, -1, 0))
            .take_while(|&map| map != libc::MAP_FAILED)
            .collect();
        maps.iter().for_each(|&map| _ = libc::munmap(map, size));
        maps.len() == 2 * cores
    }
}

/// Changes the stack size of threads that ask for none, and returns what it was.
fn replace_default(change: impl FnOnce(usize) -> usize) -> Option<usize> {
    type Function = unsafe extern "C" fn(*mut libc::pthread_attr_t) -> c_int;
    // They came with glibc 2.18, and a release links against 2.17.
    let find = |name: &CStr| {
        // SAFETY: both functions have this signature.
        unsafe {
            transmute::<*mut c_void, Option<Function>>(libc::dlsym(
                libc::RTLD_DEFAULT,
                name.as_ptr(),
            ))
        }
    };
    let (get, set) = (find(c"pthread_getattr_default_np")?, find(c"pthread_setattr_default_np")?);
    let (mut attributes, mut before) = (MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are used only once `get` has filled them in.
    unsafe {
        if get(attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut before);
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), change(before));
        set(attributes.as_mut_ptr());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(before)
}
