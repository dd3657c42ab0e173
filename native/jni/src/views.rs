//! Finds the array under a heap buffer or segment that will not show it, so that two views of one
//! array are known for one piece of memory. It reads members that are the JDK's own, and gives
//! nothing where they are not as expected.

use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};

pub fn array<'l>(env: &mut Env<'l>, view: &JObject, is_buffer: bool) -> JObject<'l> {
    let method = if is_buffer { jni_str!("base") } else { jni_str!("unsafeGetBase") };
    let found = env.call_method(view, method, jni_sig!("()Ljava/lang/Object;"), &[]);
    or_nothing(env, found.and_then(|array| array.l()))
}

/// Where a heap buffer starts, from the start of its array's header.
pub fn offset(env: &mut Env, buffer: &JObject) -> i64 {
    let found = env.get_field(buffer, jni_str!("address"), jni_sig!("J"));
    or_nothing(env, found.and_then(|offset| offset.j()))
}

fn or_nothing<T: Default>(env: &mut Env, found: jni::errors::Result<T>) -> T {
    found.unwrap_or_else(|error| {
        log::debug!("cannot see under a view: {error}");
        env.exception_clear();
        T::default()
    })
}
