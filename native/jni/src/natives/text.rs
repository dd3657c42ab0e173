//! Source files as text.

use crate::errors::guarded;
use jni::objects::{JByteArray, JClass, JString};
use jni::{EnvUnowned, NativeMethod, native_method};

pub const METHODS: &[NativeMethod] =
    &[native_method! { static raw fn decode(bytes: jbyte[]) -> JString }];

fn decode<'l>(env: EnvUnowned<'l>, class: JClass<'l>, bytes: JByteArray<'l>) -> JString<'l> {
    guarded(env, &class, |env| {
        let bytes = env.convert_byte_array(&bytes)?;
        Ok(env.new_string(encoding_rs::UTF_8.decode(&bytes).0)?)
    })
}
