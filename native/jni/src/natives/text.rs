//! Source files as text.

use jni::errors::Result;
use jni::objects::{JByteArray, JClass, JString};
use jni::{Env, NativeMethod, native_method};

pub const METHODS: &[NativeMethod] =
    &[native_method! { static fn decode(bytes: jbyte[]) -> JString }];

fn decode<'l>(env: &mut Env<'l>, _: JClass, bytes: JByteArray) -> Result<JString<'l>> {
    let bytes = env.convert_byte_array(&bytes)?;
    env.new_string(encoding_rs::UTF_8.decode(&bytes).0)
}
