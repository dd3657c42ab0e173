//! The native methods that make a [`Call`] on a device, and that tell when one may go on.

use crate::errors::guarded;
use crate::heap::Heap;
use jni::objects::{JByteArray, JClass, JLongArray, JObjectArray};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::task::{self, Task};
use kernelbind_runtime::{Call, Message, NoHeap, Reply};
use std::time::Duration;

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn call(device: jint, ticket: jlong, may_block: jboolean, cancelled: jboolean, encoded: jbyte[], arrays: JObject[], key: jlong[]) -> jbyte[] },
    native_method! { static raw fn next_woken(loader: jlong, millis: jlong) -> jlong },
    native_method! { static raw fn unbind(device: jint, binding: jlong) },
    native_method! { static raw fn free(device: jint, allocation: jlong) },
    native_method! { static raw fn abandon(device: jint, ticket: jlong) },
];

#[expect(clippy::too_many_arguments, reason = "an object for them would cost more than they do")]
fn call<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    ticket: jlong,
    may_block: jboolean,
    cancelled: jboolean,
    encoded: JByteArray<'l>,
    arrays: JObjectArray<'l>,
    key: JLongArray<'l>,
) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        // SAFETY: Java's `Region` describes only memory that exists, and Java keeps its owner among
        // the arrays until the job has ended.
        let reply = unsafe {
            let heap = Heap::new(env, &class, &arrays);
            let call = heap.with_bytes(&encoded, Call::decode).expect("Java encodes a call");
            let task = Task { ticket: ticket as u64, may_block, cancelled, heap: &heap };
            kernelbind_backend::call(device as usize, call, &task)?
        };
        match reply {
            Reply::Nothing {} => {}
            Reply::Key { key: made } => key.set_region(env, 0, &[made as jlong])?,
            other => return Ok(env.byte_array_from_slice(&other.encode())?),
        }
        Ok(JByteArray::default())
    })
}

fn next_woken<'l>(_: EnvUnowned<'l>, _: JClass<'l>, loader: jlong, millis: jlong) -> jlong {
    let wanted = |ticket: u64| ticket >> 48 == loader as u64 >> 48;
    task::next_woken(wanted, Duration::from_millis(millis as u64)).unwrap_or(0) as jlong
}

fn release<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, ticket: jlong, call: Call) {
    guarded(env, &class, |_| {
        let task = Task { ticket: ticket as u64, may_block: true, cancelled: false, heap: &NoHeap };
        // SAFETY: these calls have no regions.
        _ = unsafe { kernelbind_backend::call(device as usize, call, &task) };
        Ok(())
    })
}

fn unbind<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, key: jlong) {
    release(env, class, device, 0, Call::Unbind { binding: key as u64 });
}

fn free<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, key: jlong) {
    release(env, class, device, 0, Call::Free { allocation: key as u64 });
}

fn abandon<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, ticket: jlong) {
    release(env, class, device, ticket, Call::Abandon {});
}
