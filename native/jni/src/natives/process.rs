//! Starting up, and what concerns the whole process.

use crate::heap;
use jni::errors::Result;
use jni::objects::{JByteArray, JClass};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, native_method};
use kernelbind_backend::isolation;
use kernelbind_runtime::settings::{self, HeapConfig, Pins};
use kernelbind_runtime::{Handles, KeptContext, Message, discover};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Drivers' contexts that are kept beyond our last use, so that other libraries can let go first.
static KEPT: LazyLock<Handles<KeptContext>> = LazyLock::new(|| Handles::new("context"));

pub const METHODS: &[NativeMethod] = &[
    native_method! { static fn start(pins_free: jboolean, registrable: jboolean, signals: jboolean, exit: jboolean) -> jlong },
    native_method! { static raw fn linger(millis: jlong) },
    native_method! { static fn isolate(index: jint, limit_millis: jlong, library: jbyte[]) -> jint },
    native_method! { static fn forget(device: jint) },
    native_method! { static fn take_restart() -> jbyte[] },
    native_method! { static fn keep_context(device: jint, known: jlong) -> jlong },
    native_method! { static fn is_context_in_use(context: jlong) -> jboolean },
    native_method! { static fn release_context(context: jlong) },
];

fn start(
    env: &mut Env,
    _: JClass,
    pins_free: jboolean,
    registrable: jboolean,
    signals: jboolean,
    exit: jboolean,
) -> Result<jlong> {
    static LOADERS: AtomicI64 = AtomicI64::new(0);
    kernelbind_process::guard(kernelbind_process::Guards { signals, exit });
    let pins = if pins_free { Pins::Free } else { Pins::Stall };
    settings::set_heap_config(HeapConfig { pins, pins_copy: heap::pins_copy(env)?, registrable });
    Ok(LOADERS.fetch_add(1, Relaxed))
}

fn linger(_: EnvUnowned, _: JClass, millis: jlong) {
    settings::set_linger(millis.try_into().ok());
}

fn isolate(
    env: &mut Env,
    _: JClass,
    index: jint,
    limit_millis: jlong,
    library: JByteArray,
) -> Result<jint> {
    let limit = Duration::from_millis(limit_millis.max(0) as u64);
    let library = (!library.is_null()).then(|| env.convert_byte_array(&library)).transpose()?;
    Ok(isolation::isolate(index as usize, limit, library).unwrap_or(0) as jint)
}

fn forget(_: &mut Env, _: JClass, device: jint) -> Result<()> {
    isolation::forget(device as usize);
    Ok(())
}

fn take_restart<'l>(env: &mut Env<'l>, _: JClass) -> Result<JByteArray<'l>> {
    let encoded = isolation::take_restart().map(|it| env.byte_array_from_slice(&it.encode()));
    Ok(encoded.transpose()?.unwrap_or_default())
}

fn keep_context(_: &mut Env, _: JClass, device: jint, known: jlong) -> Result<jlong> {
    let is_new = |it: &KeptContext| !KEPT.get(known as u64).is_ok_and(|known| known.is_same(it));
    let context = discover().devices[device as usize].keep_context().filter(is_new);
    Ok(context.map_or(0, |it| KEPT.insert(Arc::new(it)) as jlong))
}

fn is_context_in_use(_: &mut Env, _: JClass, context: jlong) -> Result<jboolean> {
    Ok(KEPT.get(context as u64).is_ok_and(|it| it.is_in_use()))
}

fn release_context(_: &mut Env, _: JClass, context: jlong) -> Result<()> {
    KEPT.remove(context as u64);
    Ok(())
}
