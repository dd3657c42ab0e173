//! Learns of the faults that Oclgrind finds in kernels, which it only prints.
//!
//! All its messages pass through its logger, whose method is replaced here. Its log file would not
//! serve: each new context empties that, and it falls silent after 1,000 errors.

use parking_lot::{Mutex, MutexGuard};

/// The first error since the latest watch began.
static FIRST: Mutex<Option<String>> = Mutex::new(None);

/// A message does not say whose launch it is about, so there is one watch at a time. It must last
/// from before a kernel is queued until that has ended.
pub struct Watch {
    _turn: MutexGuard<'static, ()>,
}

impl Watch {
    pub fn begin() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let watch = Self { _turn: TURN.lock() };
        FIRST.lock().take();
        watch
    }

    pub fn fault(self) -> Option<String> {
        FIRST.lock().take().map(|text| format!("Oclgrind found a fault: {}", text.trim()))
    }
}

/// Does nothing unless `library` is Oclgrind's core.
#[cfg(target_os = "linux")]
pub(crate) fn listen(library: &crate::library::Pinned) {
    use std::ffi::{CStr, c_char, c_int};

    type Log = unsafe extern "C" fn(usize, c_int, *const c_char);
    const ERROR: c_int = 3;
    static REAL: std::sync::OnceLock<Log> = std::sync::OnceLock::new();

    unsafe extern "C" fn stub(logger: usize, kind: c_int, message: *const c_char) {
        // SAFETY: these are the caller's own arguments, and the message is a C string.
        unsafe {
            if kind == ERROR {
                let text = || CStr::from_ptr(message).to_string_lossy().into_owned();
                FIRST.lock().get_or_insert_with(text);
            }
            REAL.wait()(logger, kind, message);
        }
    }

    let own = |name| library.symbol(name).filter(|&address| library.contains(address));
    let (Some(methods), Some(log)) =
        (own(c"_ZTVN8oclgrind6LoggerE"), own(c"_ZN8oclgrind6Logger3logENS_11MessageTypeEPKc"))
    else {
        return;
    };
    // SAFETY: the table of virtual methods has over 16 words, and the library is pinned. The
    // method's name gives its signature, which the stub shares.
    unsafe {
        let mut slots = (0..16).map(|index| (methods as *mut usize).add(index));
        match slots.find(|slot| slot.read() == log) {
            Some(slot) if REAL.set(std::mem::transmute::<usize, Log>(log)).is_ok() => {
                library.while_writable(slot as usize, || slot.write(stub as Log as usize));
            }
            _ => log::warn!("the faults that {} finds are only printed", library.path().display()),
        }
    }
}
