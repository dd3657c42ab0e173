//! The native methods that are one [`Call`] on a device.

use crate::errors::{Result, guarded};
use crate::heap::Heap;
use jni::objects::{JByteArray, JClass, JObjectArray};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, native_method};
use kernelbind_backend::{Call, Reply};
use kernelbind_runtime::{Message, NoHeap};

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn devices(device: jint) -> jbyte[] },
    native_method! { static raw fn usage(device: jint) -> jbyte[] },
    native_method! { static raw fn trim(device: jint) },
    native_method! { static raw fn drop_idle_memory(device: jint) },
    native_method! { static raw fn bind(device: jint, code: jbyte[], timed: jboolean) -> jlong },
    native_method! { static raw fn kernels(device: jint, binding: jlong) -> jbyte[] },
    native_method! { static raw fn build_log(device: jint, binding: jlong) -> jbyte[] },
    native_method! { static raw fn binary(device: jint, binding: jlong) -> jbyte[] },
    native_method! { static raw fn release(device: jint, binding: jlong, identity: jlong) },
    native_method! { static raw fn unbind(device: jint, binding: jlong) },
    native_method! { static raw fn allocate(device: jint, contents: jbyte[]) -> jlong },
    native_method! { static raw fn free(device: jint, allocation: jlong) },
    native_method! { static raw fn run(device: jint, request: jbyte[], arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn try_run(device: jint, request: jbyte[], arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn begin(device: jint, request: jbyte[], arrays: JObject[]) -> jlong },
    native_method! { static raw fn queue(device: jint, job: jlong, request: jbyte[], arrays: JObject[]) -> jlong },
    native_method! { static raw fn deliver_early(device: jint, job: jlong, slot: jint, arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn finish(device: jint, job: jlong, arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn abandon(device: jint, job: jlong) },
    native_method! { static raw fn borrow(device: jint, request: jbyte[]) -> jbyte[] },
];

/// Defines native methods, each as its parameters after the device, its result, and its call. One
/// that names its `arrays` last may have regions.
macro_rules! calls {
    ($env:ident, $lifetime:lifetime; $($name:ident($($parameter:ident: $type:ty),* $(; $arrays:ident)?) -> $result:ty = $call:expr;)*) => {$(
        fn $name<$lifetime>(
            env: EnvUnowned<$lifetime>,
            class: JClass<$lifetime>,
            device: jint,
            $($parameter: $type,)*
            $($arrays: JObjectArray<$lifetime>,)?
        ) -> $result {
            guarded(env, &class, |$env| {
                let (call, _heap) = ($call, NoHeap);
                // SAFETY: Java's `Region` describes only memory that exists, and Java keeps its
                // owner among the arrays until the job has ended.
                let reply = unsafe {
                    $(let _heap = Heap::new($env, &class, &$arrays);)?
                    kernelbind_backend::call(device as usize, call, &_heap)
                };
                FromReply::from($env, reply?)
            })
        }
    )*};
}

calls! {
    env, 'l;
    devices() -> JByteArray<'l> = Call::Devices;
    usage() -> JByteArray<'l> = Call::Usage;
    trim() -> () = Call::Trim;
    drop_idle_memory() -> () = Call::DropIdleMemory;
    bind(code: JByteArray<'l>, timed: jboolean) -> jlong = Call::Bind { code: decode(env, &code)?, timed };
    kernels(key: jlong) -> JByteArray<'l> = Call::Kernels { binding: key as u64 };
    build_log(key: jlong) -> JByteArray<'l> = Call::BuildLog { binding: key as u64 };
    binary(key: jlong) -> JByteArray<'l> = Call::Binary { binding: key as u64 };
    release(key: jlong, array: jlong) -> () = Call::Release { binding: key as u64, identity: array as u64 };
    unbind(key: jlong) -> () = Call::Unbind { binding: key as u64 };
    allocate(contents: JByteArray<'l>) -> jlong = Call::Allocate { contents: decode(env, &contents)? };
    free(key: jlong) -> () = Call::Free { allocation: key as u64 };
    run(request: JByteArray<'l>; arrays) -> JByteArray<'l> = Call::Run { request: decode(env, &request)? };
    try_run(request: JByteArray<'l>; arrays) -> JByteArray<'l> = Call::TryRun { request: decode(env, &request)? };
    begin(request: JByteArray<'l>; arrays) -> jlong = Call::Begin { request: decode(env, &request)? };
    queue(job: jlong, request: JByteArray<'l>; arrays) -> jlong = Call::Queue { job: job as u64, request: decode(env, &request)? };
    deliver_early(job: jlong, slot: jint; arrays) -> JByteArray<'l> = Call::DeliverEarly { job: job as u64, slot: slot as usize };
    finish(job: jlong; arrays) -> JByteArray<'l> = Call::Finish { job: job as u64 };
    abandon(job: jlong) -> () = Call::Abandon { job: job as u64 };
    borrow(request: JByteArray<'l>) -> JByteArray<'l> = Call::Borrow { request: decode(env, &request)? };
}

fn decode<T: Message>(env: &Env, bytes: &JByteArray) -> Result<T> {
    Ok(T::read(&mut env.convert_byte_array(bytes)?.as_slice()))
}

trait FromReply<'l>: Sized {
    fn from(env: &mut Env<'l>, reply: Reply) -> Result<Self>;
}

impl FromReply<'_> for () {
    fn from(_: &mut Env, _: Reply) -> Result<Self> {
        Ok(())
    }
}

impl FromReply<'_> for jlong {
    fn from(_: &mut Env, reply: Reply) -> Result<Self> {
        Ok(reply.key() as Self)
    }
}

impl<'l> FromReply<'l> for JByteArray<'l> {
    fn from(env: &mut Env<'l>, reply: Reply) -> Result<Self> {
        Ok(if let Reply::Bytes { bytes } = reply {
            env.byte_array_from_slice(&bytes)?
        } else {
            Self::default()
        })
    }
}
