//! Starting up, and what concerns the whole process.

use crate::errors::guarded;
use crate::heap;
use jni::objects::{JByteArray, JClass};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};
use kernelbind_backend::{isolation, kept_contexts};
use kernelbind_runtime::settings::{self, HeapConfig, Pins};
use kernelbind_runtime::{Message, Restart};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn start(pins_free: jboolean, registrable: jboolean, signals: jboolean, exit: jboolean) -> jlong },
    native_method! { static raw fn linger(millis: jlong) },
    native_method! { static raw fn isolate(index: jint, limit_millis: jlong, library: jbyte[]) -> jint },
    native_method! { static raw fn forget(device: jint) },
    native_method! { static raw fn take_restart() -> jbyte[] },
    native_method! { static raw fn keep_context(device: jint, known: jlong) -> jlong },
    native_method! { static raw fn is_context_in_use(context: jlong) -> jboolean },
    native_method! { static raw fn release_context(context: jlong) },
];

fn start<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    pins_free: jboolean,
    registrable: jboolean,
    signals: jboolean,
    exit: jboolean,
) -> jlong {
    static LOADERS: AtomicI64 = AtomicI64::new(0);
    guarded(env, &class, |env| {
        kernelbind_process::guard(kernelbind_process::Guards { signals, exit });
        settings::set_heap_config(HeapConfig {
            pins: if pins_free { Pins::Free } else { Pins::Stall },
            pins_copy: heap::pins_copy(env)?,
            registrable,
        });
        Ok(LOADERS.fetch_add(1, Relaxed))
    })
}

fn linger<'l>(_: EnvUnowned<'l>, _: JClass<'l>, millis: jlong) {
    settings::set_linger(millis.try_into().ok());
}

fn isolate<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    index: jint,
    limit_millis: jlong,
    library: JByteArray<'l>,
) -> jint {
    guarded(env, &class, |env| {
        let limit = (limit_millis > 0).then(|| Duration::from_millis(limit_millis as u64));
        let library = (!library.is_null()).then(|| env.convert_byte_array(&library)).transpose()?;
        Ok(isolation::isolate(index as usize, limit, library)? as jint)
    })
}

fn forget<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint) {
    guarded(env, &class, |_| {
        isolation::forget(device as usize);
        Ok(())
    })
}

fn take_restart<'l>(env: EnvUnowned<'l>, class: JClass<'l>) -> JByteArray<'l> {
    guarded(env, &class, |env| match isolation::take_restart() {
        Some((device, cause)) => {
            Ok(env.byte_array_from_slice(&Restart { device, cause }.encode())?)
        }
        None => Ok(JByteArray::default()),
    })
}

fn keep_context<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, known: jlong) -> jlong {
    guarded(env, &class, |_| Ok(kept_contexts::keep(device as usize, known as u64) as jlong))
}

fn is_context_in_use<'l>(env: EnvUnowned<'l>, class: JClass<'l>, context: jlong) -> jboolean {
    guarded(env, &class, |_| Ok(kept_contexts::is_in_use(context as u64)))
}

fn release_context<'l>(env: EnvUnowned<'l>, class: JClass<'l>, context: jlong) {
    guarded(env, &class, |_| {
        kept_contexts::release(context as u64);
        Ok(())
    })
}
