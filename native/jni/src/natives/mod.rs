//! The native methods of Java's `Native`, which documents them.

mod convert;
mod devices;
mod jobs;
mod memory;
mod programs;

pub fn all() -> Vec<jni::NativeMethod<'static>> {
    [devices::METHODS, programs::METHODS, memory::METHODS, jobs::METHODS].concat()
}
