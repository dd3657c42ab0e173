//! The native methods of `io.kernelbind.testing.Witness`, which mirror [`crate::control`].

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use jni_sys::{JNIEnv, jclass, jlong, jstring};

use crate::hub;

/// # Safety
/// `env` must be this thread's, and `string` a live reference to a string.
unsafe fn read(env: *mut JNIEnv, string: jstring) -> String {
    // SAFETY: the caller's promise. The characters are copied before they are released.
    unsafe {
        let characters = ((**env).v1_1.GetStringUTFChars)(env, string, null_mut());
        if characters.is_null() {
            return String::new();
        }
        let text = CStr::from_ptr(characters).to_string_lossy().into_owned();
        ((**env).v1_1.ReleaseStringUTFChars)(env, string, characters);
        text
    }
}

/// # Safety
/// `env` must be this thread's.
unsafe fn write(env: *mut JNIEnv, text: Option<String>) -> jstring {
    let text = text.and_then(|it| CString::new(it).ok());
    // SAFETY: the caller's promise, and the text is a C string.
    text.map_or(null_mut(), |it| unsafe { ((**env).v1_1.NewStringUTF)(env, it.as_ptr()) })
}

/// Returns what is wrong with the settings, or null.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_kernelbind_testing_Witness_nativeSet(
    env: *mut JNIEnv,
    _: jclass,
    settings: jstring,
) -> jstring {
    // SAFETY: the JVM passes this thread's environment and a string.
    unsafe {
        let settings = read(env, settings);
        let problem = hub::configure(&settings).err();
        write(env, problem)
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_kernelbind_testing_Witness_nativeCount(
    env: *mut JNIEnv,
    _: jclass,
    counter: jstring,
) -> jlong {
    // SAFETY: the JVM passes this thread's environment and a string.
    let counter = unsafe { read(env, counter) };
    hub::count(&counter).map_or(-1, |count| count as jlong)
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_io_kernelbind_testing_Witness_nativeText(
    env: *mut JNIEnv,
    _: jclass,
    topic: jstring,
) -> jstring {
    // SAFETY: the JVM passes this thread's environment and a string.
    unsafe {
        let topic = read(env, topic);
        let text = hub::text(&topic);
        write(env, text)
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernelbind_testing_Witness_nativeFollowHelpers(
    _: *mut JNIEnv,
    _: jclass,
) {
    hub::listen();
}
