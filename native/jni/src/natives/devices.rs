//! Starting up, and what concerns a whole device.

use super::convert::encode;
use crate::errors::guarded;
use crate::{heap, tables};
use jni::objects::{JByteArray, JClass};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::settings::{self, HeapConfig, Pins};
use kernelbind_runtime::{DeviceList, discover};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn start(pins_free: jboolean, registrable: jboolean, signals: jboolean, exit: jboolean) -> jlong },
    native_method! { static raw fn limit(linger_millis: jlong, budget: jlong) },
    native_method! { static raw fn devices() -> jbyte[] },
    native_method! { static raw fn usage(device: jint) -> jbyte[] },
    native_method! { static raw fn trim(device: jint) },
    native_method! { static raw fn drop_idle_memory(device: jint) },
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

fn limit<'l>(_: EnvUnowned<'l>, _: JClass<'l>, linger_millis: jlong, budget: jlong) {
    settings::limit(linger_millis.try_into().ok(), budget as u64);
}

fn devices<'l>(env: EnvUnowned<'l>, class: JClass<'l>) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        let found = discover();
        let devices = found.devices.iter().map(|device| device.properties.clone()).collect();
        encode(env, &DeviceList { devices, skipped: found.left_out.clone() })
    })
}

fn usage<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint) -> JByteArray<'l> {
    guarded(env, &class, |env| encode(env, &tables::device(device).usage()))
}

fn trim<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint) {
    guarded(env, &class, |_| {
        tables::device(device).trim();
        Ok(())
    })
}

fn drop_idle_memory<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint) {
    guarded(env, &class, |_| {
        tables::device(device).drop_idle_memory();
        Ok(())
    })
}
