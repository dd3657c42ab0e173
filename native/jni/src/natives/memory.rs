//! The views of host arrays, and what lies under Java's buffers.

use crate::errors::guarded;
use crate::views;
use jni::objects::{JByteBuffer, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};
use kernelbind_backend::host_memory;
use kernelbind_runtime::{Handles, HostMemory};
use std::sync::LazyLock;

/// Host memory that Java has views of.
static VIEWED: LazyLock<Handles<HostMemory>> = LazyLock::new(|| Handles::new("array"));

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn host_address(device: jint, allocation: jlong) -> jlong },
    native_method! { static raw fn hold(device: jint, allocation: jlong) -> jlong },
    native_method! { static raw fn view(memory: jlong, offset: jlong, bytes: jint) -> JByteBuffer },
    native_method! { static raw fn let_go(memory: jlong) },
    native_method! { static raw fn address(buffer: JObject) -> jlong },
    native_method! { static raw fn hidden_array(view: JObject, is_buffer: jboolean) -> JObject },
    native_method! { static raw fn hidden_field(object: JObject, field: JObject) -> JObject },
    native_method! { static raw fn hidden_offset(buffer: JObject) -> jlong },
];

fn host_address<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    allocation: jlong,
) -> jlong {
    guarded(env, &class, |_| Ok(host_memory(device as usize, allocation as u64)?.at(0, 0) as jlong))
}

fn hold<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, allocation: jlong) -> jlong {
    guarded(env, &class, |_| {
        Ok(VIEWED.insert(host_memory(device as usize, allocation as u64)?) as jlong)
    })
}

fn view<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    memory: jlong,
    offset: jlong,
    bytes: jint,
) -> JByteBuffer<'l> {
    guarded(env, &class, |env| {
        let start = VIEWED.get(memory as u64)?.at(offset as usize, bytes as usize);
        // SAFETY: the range lies within the memory, whose key Java keeps while the view is reachable.
        Ok(unsafe { env.new_direct_byte_buffer(start, bytes as usize) }?)
    })
}

fn let_go<'l>(env: EnvUnowned<'l>, class: JClass<'l>, memory: jlong) {
    guarded(env, &class, |_| {
        VIEWED.remove(memory as u64);
        Ok(())
    })
}

fn address<'l>(env: EnvUnowned<'l>, _: JClass<'l>, buffer: JObject<'l>) -> jlong {
    let env = env.as_raw();
    // SAFETY: the environment is this thread's, and Java passes a buffer.
    unsafe { ((**env).v1_4.GetDirectBufferAddress)(env, buffer.as_raw()) as jlong }
}

fn hidden_array<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    view: JObject<'l>,
    is_buffer: jboolean,
) -> JObject<'l> {
    guarded(env, &class, |env| Ok(views::array(env, &view, is_buffer)))
}

fn hidden_field<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    object: JObject<'l>,
    field: JObject<'l>,
) -> JObject<'l> {
    guarded(env, &class, |env| {
        let raw = env.get_raw();
        // SAFETY: Java passes a field of the object's class that holds a reference.
        Ok(unsafe {
            let id = ((**raw).v1_2.FromReflectedField)(raw, field.as_raw());
            JObject::from_raw(env, ((**raw).v1_1.GetObjectField)(raw, object.as_raw(), id))
        })
    })
}

fn hidden_offset<'l>(env: EnvUnowned<'l>, class: JClass<'l>, buffer: JObject<'l>) -> jlong {
    guarded(env, &class, |env| Ok(views::offset(env, &buffer)))
}
