//! The views of host arrays, and what lies under Java's buffers.
//!
//! A heap buffer or segment may not show its array, which is needed to know two views of one array
//! for one piece of memory. So members are read that are the JDK's own, and nothing is given where
//! they are not as expected.

use jni::errors::Result;
use jni::objects::{JByteBuffer, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, jni_sig, jni_str, native_method};
use kernelbind_backend::host_memory;
use kernelbind_runtime::{Handles, HostMemory};
use std::sync::LazyLock;

/// Host memory that Java has views of.
static VIEWED: LazyLock<Handles<HostMemory>> = LazyLock::new(|| Handles::new("array"));

pub const METHODS: &[NativeMethod] = &[
    native_method! { static fn host_address(device: jint, allocation: jlong) -> jlong },
    native_method! { static fn hold(device: jint, allocation: jlong) -> jlong },
    native_method! { static fn view(memory: jlong, offset: jlong, bytes: jint) -> JByteBuffer },
    native_method! { static fn let_go(memory: jlong) },
    native_method! { static raw fn address(buffer: JObject) -> jlong },
    native_method! { static fn hidden_array(view: JObject, is_buffer: jboolean) -> JObject },
    native_method! { static fn hidden_offset(buffer: JObject) -> jlong },
];

fn host_address(_: &mut Env, _: JClass, device: jint, allocation: jlong) -> Result<jlong> {
    let memory = host_memory(device as usize, allocation as u64).expect("it has just been made");
    Ok(memory.at(0, 0) as jlong)
}

fn hold(_: &mut Env, _: JClass, device: jint, allocation: jlong) -> Result<jlong> {
    Ok(host_memory(device as usize, allocation as u64).map_or(0, |it| VIEWED.insert(it) as jlong))
}

fn view<'l>(
    env: &mut Env<'l>,
    _: JClass,
    memory: jlong,
    offset: jlong,
    bytes: jint,
) -> Result<JByteBuffer<'l>> {
    let start = VIEWED.get(memory as u64).expect("it is held").at(offset as usize, bytes as usize);
    // SAFETY: the range lies within the memory, whose key Java keeps while the view is reachable.
    unsafe { env.new_direct_byte_buffer(start, bytes as usize) }
}

fn let_go(_: &mut Env, _: JClass, memory: jlong) -> Result<()> {
    VIEWED.remove(memory as u64);
    Ok(())
}

fn address(env: EnvUnowned, _: JClass, buffer: JObject) -> jlong {
    let env = env.as_raw();
    // SAFETY: the environment is this thread's, and Java passes a buffer.
    unsafe { ((**env).v1_4.GetDirectBufferAddress)(env, buffer.as_raw()) as jlong }
}

fn hidden_array<'l>(
    env: &mut Env<'l>,
    _: JClass,
    view: JObject,
    is_buffer: jboolean,
) -> Result<JObject<'l>> {
    let method = if is_buffer { jni_str!("base") } else { jni_str!("unsafeGetBase") };
    let found = env.call_method(view, method, jni_sig!("()Ljava/lang/Object;"), &[]);
    Ok(or_nothing(env, found.and_then(|array| array.l())))
}

fn hidden_offset(env: &mut Env, _: JClass, buffer: JObject) -> Result<jlong> {
    let found = env.get_field(buffer, jni_str!("address"), jni_sig!("J"));
    Ok(or_nothing(env, found.and_then(|offset| offset.j())))
}

fn or_nothing<T: Default>(env: &mut Env, found: Result<T>) -> T {
    found.unwrap_or_else(|error| {
        log::debug!("cannot see under a view: {error}");
        env.exception_clear();
        T::default()
    })
}
