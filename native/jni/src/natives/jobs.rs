//! Commands: as calls, as background calls and in batches.

use super::convert::{decode, encode};
use crate::errors::{Result, guarded};
use crate::heap::Heap;
use crate::{resolve, tables};
use jni::objects::{JByteArray, JClass, JObjectArray};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::{Command, Error, Job, JobQueue, Options, Request, Span, Timeline, now};

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn run(request: jbyte[], arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn try_run(request: jbyte[], arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn begin(request: jbyte[], arrays: JObject[]) -> jlong },
    native_method! { static raw fn queue(job: jlong, request: jbyte[], arrays: JObject[]) -> jlong },
    native_method! { static raw fn deliver_early(job: jlong, slot: jint, arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn finish(job: jlong, arrays: JObject[]) -> jbyte[] },
    native_method! { static raw fn abandon(job: jlong) },
];

fn run<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    request: JByteArray<'l>,
    arrays: JObjectArray<'l>,
) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        let spans =
            with_command(env, &class, &request, &arrays, |command, options, after, heap| {
                Job::run(&command, options, after, heap)
            })?;
        timeline(env, spans)
    })
}

fn try_run<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    request: JByteArray<'l>,
    arrays: JObjectArray<'l>,
) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        let spans =
            with_command(env, &class, &request, &arrays, |command, options, after, heap| {
                Job::try_run(&command, options, after, heap)
            })?;
        timeline(env, spans.unwrap_or_default())
    })
}

fn begin<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    request: JByteArray<'l>,
    arrays: JObjectArray<'l>,
) -> jlong {
    guarded(env, &class, |env| {
        with_command(env, &class, &request, &arrays, |command, options, after, heap| {
            Job::begin(command, options, after, heap).map(tables::insert_job)
        })
    })
}

fn queue<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    job: jlong,
    request: JByteArray<'l>,
    arrays: JObjectArray<'l>,
) -> jlong {
    guarded(env, &class, |env| {
        with_command(env, &class, &request, &arrays, |command, options, after, heap| {
            let add = |batch: &mut Job| batch.queue(&command, options, after, heap);
            if job != 0 {
                return tables::with_job(job, add).map(|()| job);
            }
            let mut batch = Job::batch(&command, options)?;
            add(&mut batch).map(|()| tables::insert_job(batch))
        })
    })
}

fn deliver_early<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    job: jlong,
    slot: jint,
    arrays: JObjectArray<'l>,
) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        // SAFETY: Java passes the arrays that the job's commands came with.
        let heap = unsafe { Heap::new(env, &class, &arrays) };
        let spans = tables::with_job(job, |batch| batch.deliver_early(slot as usize, &heap))?;
        timeline(env, spans)
    })
}

fn finish<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    job: jlong,
    arrays: JObjectArray<'l>,
) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        // SAFETY: Java passes the arrays that the job's commands came with.
        let heap = unsafe { Heap::new(env, &class, &arrays) };
        let spans = tables::end_job(job, |job| job.finish(&heap)).ok_or(Error::Disposed("job"))?;
        timeline(env, spans?)
    })
}

fn abandon<'l>(env: EnvUnowned<'l>, class: JClass<'l>, job: jlong) {
    guarded(env, &class, |_| {
        tables::end_job(job, drop);
        Ok(())
    })
}

fn with_command<T>(
    env: &Env,
    class: &JClass,
    request: &JByteArray,
    arrays: &JObjectArray,
    work: impl FnOnce(Command, Options, &[JobQueue], &Heap) -> kernelbind_runtime::Result<T>,
) -> Result<T> {
    let Request { options, after, action } = decode(env, request)?;
    let after: Vec<_> = after.into_iter().filter_map(tables::queue_of_job).collect();
    // SAFETY: Java's `Region` describes only memory that exists, and Java keeps its owner among the
    // arrays until the job has ended.
    let (command, heap) = unsafe { (resolve::command(action)?, Heap::new(env, class, arrays)) };
    Ok(work(command, options, &after, &heap)?)
}

/// Null if there are no spans, so that an ordinary call allocates nothing.
fn timeline<'l>(env: &mut Env<'l>, spans: Vec<Span>) -> Result<JByteArray<'l>> {
    if spans.is_empty() {
        Ok(JByteArray::default())
    } else {
        encode(env, &Timeline { now: now(), spans })
    }
}
