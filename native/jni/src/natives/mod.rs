//! The native methods of Java's `Native`, which documents them.

mod calls;
mod java;
mod memory;
mod process;
mod text;

pub fn all() -> Vec<jni::NativeMethod<'static>> {
    [process::METHODS, calls::METHODS, java::METHODS, memory::METHODS, text::METHODS].concat()
}
