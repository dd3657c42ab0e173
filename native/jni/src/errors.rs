//! Turns errors and panics into Java exceptions.

use jni::errors::ErrorPolicy;
use jni::objects::{JClass, JValue};
use jni::{Env, EnvUnowned, jni_sig, jni_str};
use kernelbind_runtime::{Error, FailureKind as Kind};
use std::any::Any;

pub enum Failure {
    Runtime(Error),
    Jni(jni::errors::Error),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Runtime(error)
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Self::Jni(error)
    }
}

/// Runs the body of a native method of `class`. No error or panic gets past it but as an exception.
pub fn guarded<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    class: &JClass<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(body).resolve_with::<Throw, _>(|| class)
}

struct Throw;

impl<T: Default> ErrorPolicy<T, Failure> for Throw {
    type Captures<'local: 'method, 'method> = &'method JClass<'local>;

    fn on_error<'local: 'method, 'method>(
        env: &mut Env<'local>,
        class: &mut Self::Captures<'local, 'method>,
        failure: Failure,
    ) -> jni::errors::Result<T> {
        let error = match failure {
            Failure::Runtime(error) => error,
            Failure::Jni(error) => {
                return throw(env, class, Kind::Internal, &error.to_string(), "");
            }
        };
        throw(env, class, error.kind(), &error.to_string(), &error.status().unwrap_or_default())
    }

    fn on_panic<'local: 'method, 'method>(
        env: &mut Env<'local>,
        class: &mut Self::Captures<'local, 'method>,
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        throw(env, class, Kind::Internal, &kernelbind_backend::describe_panic(&*payload), "")
    }
}

/// An exception that is pending already, such as `OutOfMemoryError`, is the one that stands.
fn throw<T: Default>(
    env: &mut Env,
    class: &JClass,
    kind: Kind,
    message: &str,
    status: &str,
) -> jni::errors::Result<T> {
    if !env.exception_check() {
        let (message, status) = (env.new_string(message)?, env.new_string(status)?);
        let arguments = [JValue::Int(kind as i32), (&message).into(), (&status).into()];
        let signature = jni_sig!("(ILjava/lang/String;Ljava/lang/String;)V");
        match env.call_static_method(class, jni_str!("fail"), signature, &arguments) {
            Ok(_) | Err(jni::errors::Error::JavaException) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(T::default())
}
