//! The bridge between Java's `Native` class and the runtime: messages, and access to Java
//! arrays.
//!
//! It holds no reference to any Java object or class of ours between calls, so a class loader that
//! has used it can be collected.

mod heap;
mod natives;

use jni::objects::JThrowable;
use jni::strings::JNIString;
use jni::sys::{JNI_ERR, JNI_VERSION_1_8, jint};
use jni::{Env, JavaVM, jni_sig, jni_str};
use std::ffi::c_void;

/// Java looks for this text in a library that it has been pointed to, before it loads it.
const MARK: &str =
    concat!("kernelbind ", env!("CARGO_PKG_VERSION"), ", protocol ", env!("PROTOCOL_CRC"));

/// # Safety
/// Only the JVM may call this.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn JNI_OnLoad(vm: *mut c_void, _: *mut c_void) -> jint {
    // SAFETY: the JVM has passed itself.
    unsafe { kernelbind_process::stay_loaded::in_lasting_copy(register)(vm) }
}

unsafe extern "system" fn register(vm: *mut c_void) -> jint {
    let registered = std::panic::catch_unwind(|| {
        kernelbind_backend::start_logging();
        log::debug!("loading {}", std::hint::black_box(MARK));
        // SAFETY: this is the pointer that `JNI_OnLoad` was given.
        unsafe { JavaVM::from_raw(vm.cast()) }.attach_current_thread(|env| {
            let name = JNIString::new(native_class_name(env)?);
            let class = env.find_class(name)?;
            // SAFETY: the macro that lists the methods checks each against its signature.
            unsafe { env.register_native_methods(class, &natives::all()) }
        })
    });
    match registered {
        Ok(Ok(())) => JNI_VERSION_1_8,
        Ok(Err(error)) => {
            log::error!("the native methods could not be registered: {error}");
            JNI_ERR
        }
        Err(_) => JNI_ERR,
    }
}

/// A shaded jar has moved the class, so it is looked for beside the one that is loading us.
fn native_class_name(env: &mut Env) -> jni::errors::Result<String> {
    let here = env.new_object(jni_str!("java/lang/Throwable"), jni_sig!("()V"), &[])?;
    let frames = env.cast_local::<JThrowable>(here)?.get_stack_trace(env)?;
    for index in 0..frames.len(env)? {
        let name = env.with_local_frame(4, |env| {
            frames.get_element(env, index)?.get_class_name(env)?.try_to_string(env)
        })?;
        if let Some(package) =
            name.strip_suffix(".NativeLibrary").filter(|it| !it.starts_with("jdk."))
        {
            return Ok(format!("{}/Native", package.replace('.', "/")));
        }
    }
    Ok("io/kernelbind/internal/jni/Native".into())
}
