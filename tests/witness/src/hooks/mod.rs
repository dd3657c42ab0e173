//! The OpenCL functions that the witness stands in front of.
#![allow(clippy::too_many_arguments, reason = "OpenCL fixes the signatures")]

use crate::cl::{self, Handle, Status};
use crate::ledger::{Kind, Use};
use crate::state::state;

pub struct Hook {
    /// Its place in the loader's dispatch table.
    pub index: usize,
    pub name: &'static str,
    pub function: *const (),
}

/// Defines hooks, each as `INDEX fn name(arguments) -> Result { body }`, and lists them in `HOOKS`.
///
/// In a body, `NAME` is the function's name and `next` the driver's function. Elsewhere that is
/// `name::next`. A body is an unsafe context, and may trust its arguments as a driver would.
macro_rules! hooks {
    ($($index:literal fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty $body:block)*) => {
        pub const HOOKS: &[super::Hook] = &[
            $(super::Hook { index: $index, name: stringify!($name), function: $name as *const () }),*
        ];
        $(
            pub mod $name {
                use super::*;

                /// # Safety
                /// The arguments must be what OpenCL specifies.
                pub unsafe fn next($($argument: $type),*) -> $result {
                    type Function = unsafe extern "C" fn($($type),*) -> $result;
                    // SAFETY: this entry of the table has this signature.
                    unsafe { std::mem::transmute::<usize, Function>(crate::layer::next($index))($($argument),*) }
                }
            }

            unsafe extern "C" fn $name($($argument: $type),*) -> $result {
                use $name::next;
                const NAME: &str = stringify!($name);
                // SAFETY: the application passes what OpenCL specifies, and the body reads and
                // writes through those pointers only as the driver would.
                unsafe { $body }
            }
        )*
    };
}

mod commands;
mod devices;
mod events;
mod memory;
mod objects;
mod programs;
mod submission;

pub fn all() -> impl Iterator<Item = &'static Hook> {
    [commands::HOOKS, devices::HOOKS, events::HOOKS, memory::HOOKS, objects::HOOKS, programs::HOOKS]
        .into_iter()
        .flatten()
}

/// The name of a function, if the witness sees it.
pub fn named(name: &str) -> Option<&'static str> {
    all()
        .map(|hook| hook.name)
        .chain([memory::CREATE_BUFFER_NV, programs::CREATE_WITH_IL_KHR])
        .find(|&known| known == name)
}

/// A call that makes nothing and does not wait.
fn call(name: &'static str, uses: &[Use], driver: impl FnOnce() -> Status) -> Status {
    let admitted = state().admit(name, uses);
    admitted.map_or_else(|refusal| refusal.status, |()| driver())
}

/// A call that makes an object from `parent`.
///
/// # Safety
/// `status` must be null or writable.
unsafe fn create(
    name: &'static str,
    kind: Kind,
    parent: Option<Use>,
    status: *mut Status,
    driver: impl FnOnce() -> Handle,
) -> Handle {
    let admitted = state().admit(name, parent.as_slice());
    if let Err(refusal) = admitted {
        // SAFETY: the caller's promise.
        unsafe { cl::put(status, refusal.status) };
        return 0;
    }
    let handle = driver();
    if handle != 0 {
        state().ledger.add(name, kind, handle, parent.map_or(0, |it| it.1));
    }
    handle
}
