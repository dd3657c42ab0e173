//! The native methods that make a [`Call`] on a device, and that tell when one may go on.

use crate::heap::Heap;
use jni::errors::Result;
use jni::objects::{JByteArray, JClass, JLongArray, JObjectArray};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::task::{self, Task};
use kernelbind_runtime::{Call, Message, NoHeap, Reply};
use std::time::Duration;

pub const METHODS: &[NativeMethod] = &[
    native_method! { static fn call(device: jint, ticket: jlong, may_block: jboolean, cancelled: jboolean, encoded: jbyte[], arrays: JObject[], key: jlong[]) -> jbyte[] },
    native_method! { static raw fn next_woken(loader: jlong, millis: jlong) -> jlong },
    native_method! { static raw fn unbind(device: jint, binding: jlong) },
    native_method! { static raw fn free(device: jint, allocation: jlong) },
    native_method! { static raw fn abandon(device: jint, ticket: jlong) },
];

#[expect(clippy::too_many_arguments, reason = "an object for them would cost more than they do")]
fn call<'l>(
    env: &mut Env<'l>,
    class: JClass<'l>,
    device: jint,
    ticket: jlong,
    may_block: jboolean,
    cancelled: jboolean,
    encoded: JByteArray<'l>,
    arrays: JObjectArray<'l>,
    key: JLongArray<'l>,
) -> Result<JByteArray<'l>> {
    // SAFETY: Java's `Region` describes only memory that exists, and Java keeps its owner among the
    // arrays until the job has ended.
    let reply = unsafe {
        let heap = Heap::new(env, &class, &arrays);
        let call = heap.with_bytes(&encoded, Call::decode).expect("Java encodes a call");
        let task = Task { ticket: ticket as u64, may_block, cancelled, heap: &heap };
        kernelbind_backend::call(device as usize, call, &task)
    };
    match reply {
        Reply::Nothing {} => {}
        Reply::Key { key: made } => key.set_region(env, 0, &[made as jlong])?,
        // An exception that is pending already, such as `OutOfMemoryError`, is the one that stands.
        _ if env.exception_check() => {}
        other => return env.byte_array_from_slice(&other.encode()),
    }
    Ok(JByteArray::default())
}

fn next_woken<'l>(_: EnvUnowned<'l>, _: JClass<'l>, loader: jlong, millis: jlong) -> jlong {
    let wanted = |ticket: u64| ticket >> 48 == loader as u64 >> 48;
    task::next_woken(wanted, Duration::from_millis(millis as u64)).unwrap_or(0) as jlong
}

fn release(device: jint, ticket: jlong, call: Call) {
    let task = Task { ticket: ticket as u64, may_block: true, cancelled: false, heap: &NoHeap };
    // SAFETY: these calls have no regions.
    unsafe { kernelbind_backend::call(device as usize, call, &task) };
}

fn unbind(_: EnvUnowned, _: JClass, device: jint, key: jlong) {
    release(device, 0, Call::Unbind { binding: key as u64 });
}

fn free(_: EnvUnowned, _: JClass, device: jint, key: jlong) {
    release(device, 0, Call::Free { allocation: key as u64 });
}

fn abandon(_: EnvUnowned, _: JClass, device: jint, ticket: jlong) {
    release(device, ticket, Call::Abandon {});
}
