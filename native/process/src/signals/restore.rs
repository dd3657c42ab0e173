//! The fallback: puts back the handlers that a driver has replaced.

use parking_lot::Mutex;

use super::action::{self, GUARDED};

/// Overlapping guards share what the first one saw, since a later one might see a driver's handlers.
struct Saved {
    guards: usize,
    actions: [libc::sigaction; GUARDED.len()],
}

static SAVED: Mutex<Option<Saved>> = Mutex::new(None);

/// Restores the handlers when it is dropped.
pub struct Restore(());

impl Restore {
    pub fn new() -> Self {
        let fresh = || Saved { guards: 0, actions: GUARDED.map(action::get) };
        SAVED.lock().get_or_insert_with(fresh).guards += 1;
        Self(())
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        let mut shared = SAVED.lock();
        let Some(saved) = shared.as_mut() else { return };
        for (&signal, before) in GUARDED.iter().zip(&mut saved.actions) {
            let now = action::get(signal);
            if now.sa_sigaction == before.sa_sigaction {
                continue;
            }
            if !is_foreign(&now) {
                *before = now;
                continue;
            }
            log::debug!("a driver took signal {signal}; restoring its handler");
            // SAFETY: this action was in force a moment ago.
            unsafe { action::set(signal, before) };
            #[cfg(target_os = "linux")]
            if signal == libc::SIGFPE {
                super::division::offer(&now);
            }
        }
        saved.guards -= 1;
        if saved.guards == 0 {
            *shared = None;
        }
    }
}

/// The application may set handlers through the JVM meanwhile, and those must stay.
fn is_foreign(action: &libc::sigaction) -> bool {
    #[cfg(target_os = "linux")]
    if super::division::is_dispatcher(action) {
        return false;
    }
    action::is_function(action) && !action::is_jvms(action)
}
