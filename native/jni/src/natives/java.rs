//! The compiler for kernels in Java, and what reflection alone does not let Java do for it.

use jni::errors::Result;
use jni::objects::{JByteArray, JClass, JLongArray, JObject, JString};
use jni::sys::jvalue;
use jni::{Env, JValue, NativeMethod, jni_sig, jni_str, native_method};
use kernelbind_compiler::protocol::{Answer, Question, Request};
use kernelbind_compiler::{Host, guard};
use kernelbind_runtime::Message;

pub const METHODS: &[NativeMethod] = &[
    native_method! { static fn translate(request: jbyte[], host: JObject) -> jbyte[] },
    native_method! { static fn judge(guard: jbyte[], numbers: jlong[]) -> jlong[] },
    native_method! { static fn unlock(member: JObject) },
    native_method! { static fn throwable(of: JClass, message: JString) -> JObject },
];

struct JavaHost<'a, 'l> {
    env: &'a mut Env<'l>,
    native: &'a JClass<'l>,
    host: &'a JObject<'l>,
}

impl Host for JavaHost<'_, '_> {
    /// An exception stays pending, and is what the translation ends with.
    fn answer(&mut self, question: &Question) -> Answer {
        let ask = |env: &mut Env| -> Result<_> {
            let question = env.byte_array_from_slice(&question.encode())?;
            let arguments = [JValue::Object(self.host), JValue::Object(&question)];
            let signature = jni_sig!("(Ljava/lang/Object;[B)[B");
            let answer =
                env.call_static_method(self.native, jni_str!("answer"), signature, &arguments)?;
            let answer = env.cast_local::<JByteArray>(answer.l()?)?;
            Ok(Answer::decode(&env.convert_byte_array(&answer)?))
        };
        let answer = (!self.env.exception_check()).then(|| self.env.with_local_frame(4, ask).ok());
        answer.flatten().flatten().unwrap_or(Answer::Unknown { reason: "Java has thrown".into() })
    }
}

fn translate<'l>(
    env: &mut Env<'l>,
    native: JClass<'l>,
    request: JByteArray<'l>,
    host: JObject<'l>,
) -> Result<JByteArray<'l>> {
    let request =
        Request::decode(&env.convert_byte_array(&request)?).expect("Java encodes a request");
    let outcome = kernelbind_compiler::translate(
        &mut JavaHost { env, native: &native, host: &host },
        &request,
    );
    if env.exception_check() {
        Ok(JByteArray::default())
    } else {
        env.byte_array_from_slice(&outcome.encode())
    }
}

fn judge<'l>(
    env: &mut Env<'l>,
    _: JClass,
    guard: JByteArray,
    numbers: JLongArray,
) -> Result<JLongArray<'l>> {
    let mut given = vec![0; numbers.len(env)?];
    numbers.get_region(env, 0, &mut given)?;
    let verdict = guard::judge(&env.convert_byte_array(&guard)?, &given);
    let array = JLongArray::new(env, verdict.len())?;
    array.set_region(env, 0, &verdict)?;
    Ok(array)
}

fn unlock(env: &mut Env, _: JClass, member: JObject) -> Result<()> {
    env.set_field(member, jni_str!("override"), jni_sig!("Z"), JValue::Bool(true))
}

fn throwable<'l>(
    env: &mut Env<'l>,
    _: JClass,
    class: JClass,
    message: JString,
) -> Result<JObject<'l>> {
    let base = env.find_class(jni_str!("java/lang/Throwable"))?;
    let constructor =
        env.get_method_id(&base, jni_str!("<init>"), jni_sig!("(Ljava/lang/String;)V"))?;
    let (made, raw) = (env.alloc_object(&class)?, env.get_raw());
    // SAFETY: Java passes a class of throwables, and that constructor takes one string.
    unsafe {
        let arguments = [jvalue { l: message.as_raw() }];
        let (object, method) = (made.as_raw(), constructor.into_raw());
        ((**raw).v1_1.CallNonvirtualVoidMethodA)(
            raw,
            object,
            base.as_raw(),
            method,
            arguments.as_ptr(),
        );
    }
    Ok(if env.exception_check() { JObject::null() } else { made })
}
