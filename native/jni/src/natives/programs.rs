//! Bindings, which are built programs.

use super::convert::{decode, encode};
use crate::errors::guarded;
use crate::tables::{self, BINDINGS};
use jni::objects::{JByteArray, JClass, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::{Binding, Gate, ProgramInfo};

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn bind(device: jint, code: jbyte[], timed: jboolean) -> jlong },
    native_method! { static raw fn kernels(binding: jlong) -> jbyte[] },
    native_method! { static raw fn build_log(binding: jlong) -> JString },
    native_method! { static raw fn binary(binding: jlong) -> jbyte[] },
    native_method! { static raw fn release(binding: jlong, identity: jlong) },
    native_method! { static raw fn unbind(device: jint, binding: jlong) },
];

fn bind<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    code: JByteArray<'l>,
    timed: jboolean,
) -> jlong {
    guarded(env, &class, |env| {
        let binding = Binding::new(tables::device(device), &decode(env, &code)?, timed)?;
        Ok(BINDINGS.insert(Gate::new(binding)) as jlong)
    })
}

fn kernels<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        encode(env, &ProgramInfo { kernels: tables::binding(binding)?.kernels().to_vec() })
    })
}

fn build_log<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong) -> JString<'l> {
    guarded(env, &class, |env| match &tables::binding(binding)?.build_log {
        Some(log) => Ok(env.new_string(log)?),
        None => Ok(JString::default()),
    })
}

fn binary<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong) -> JByteArray<'l> {
    guarded(env, &class, |env| Ok(env.byte_array_from_slice(&tables::binding(binding)?.binary()?)?))
}

fn release<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong, identity: jlong) {
    guarded(env, &class, |_| {
        tables::binding(binding)?.release(identity as u64);
        Ok(())
    })
}

fn unbind<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, binding: jlong) {
    guarded(env, &class, |_| {
        BINDINGS.dispose(binding as u64);
        tables::device(device).disposed();
        Ok(())
    })
}
