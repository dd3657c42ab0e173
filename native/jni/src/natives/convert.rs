//! The protocol's messages as Java's byte arrays.

use crate::errors::Result;
use jni::Env;
use jni::objects::JByteArray;
use kernelbind_runtime::Message;

pub fn decode<T: Message>(env: &Env, bytes: &JByteArray) -> Result<T> {
    Ok(T::read(&mut env.convert_byte_array(bytes)?.as_slice()))
}

pub fn encode<'l>(env: &mut Env<'l>, message: &impl Message) -> Result<JByteArray<'l>> {
    Ok(env.byte_array_from_slice(&message.encode())?)
}
