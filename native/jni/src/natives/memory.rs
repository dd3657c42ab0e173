//! Allocations, their views, and what lies under Java's buffers.

use super::convert::decode;
use crate::errors::guarded;
use crate::tables::{self, ALLOCATIONS, VIEWED};
use crate::views;
use jni::objects::{JByteArray, JByteBuffer, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::{Allocation, Contents, HostMemory};
use std::sync::Arc;

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn allocate(device: jint, contents: jbyte[]) -> jlong },
    native_method! { static raw fn free(device: jint, allocation: jlong) },
    native_method! { static raw fn host_address(allocation: jlong) -> jlong },
    native_method! { static raw fn hold(allocation: jlong) -> jlong },
    native_method! { static raw fn view(memory: jlong, offset: jlong, bytes: jint) -> JByteBuffer },
    native_method! { static raw fn let_go(memory: jlong) },
    native_method! { static raw fn address(buffer: JObject) -> jlong },
    native_method! { static raw fn hidden_array(view: JObject, is_buffer: jboolean) -> JObject },
    native_method! { static raw fn hidden_field(object: JObject, field: JObject) -> JObject },
    native_method! { static raw fn hidden_offset(buffer: JObject) -> jlong },
];

fn allocate<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    contents: JByteArray<'l>,
) -> jlong {
    guarded(env, &class, |env| {
        let device = tables::device(device);
        let allocation = match decode(env, &contents)? {
            Contents::Array { bytes, on_host, zeroed, way } => {
                Allocation::array(device, bytes, on_host, zeroed, way)
            }
            Contents::Image { shape } => Allocation::image(device, shape),
        };
        Ok(ALLOCATIONS.insert(Arc::new(allocation?)) as jlong)
    })
}

fn free<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, allocation: jlong) {
    guarded(env, &class, |_| {
        ALLOCATIONS.remove(allocation as u64);
        tables::device(device).disposed();
        Ok(())
    })
}

fn host_memory(allocation: jlong) -> kernelbind_runtime::Result<Arc<HostMemory>> {
    Ok(ALLOCATIONS.get(allocation as u64)?.memory().expect("it is a host array").clone())
}

fn host_address<'l>(env: EnvUnowned<'l>, class: JClass<'l>, allocation: jlong) -> jlong {
    guarded(env, &class, |_| Ok(host_memory(allocation)?.at(0, 0) as jlong))
}

fn hold<'l>(env: EnvUnowned<'l>, class: JClass<'l>, allocation: jlong) -> jlong {
    guarded(env, &class, |_| Ok(VIEWED.insert(host_memory(allocation)?) as jlong))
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
