//! The native methods of Java's `Native`, which documents them.

use crate::errors::{Result, guarded};

use crate::heap::{self, Heap};
use crate::tables::{self, ALLOCATIONS, BINDINGS, VIEWED};
use crate::{decode, describe};
use jni::objects::{JByteArray, JByteBuffer, JClass, JLongArray, JObject, JObjectArray};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, native_method};
use kernelbind_runtime::settings::{self, HeapConfig, Pins};
use kernelbind_runtime::{
    Allocation, Binding, Code, Command, Error, Form, Gate, ImageShape, Job, Options, Span, discover,
};
use std::sync::Arc;

pub const METHODS: &[NativeMethod] = &[
    native_method! { static raw fn start(pins_free: jboolean, registrable: jboolean, signals: jboolean, exit: jboolean) -> jlong },
    native_method! { static raw fn limit(linger_millis: jlong, budget: jlong) },
    native_method! { static raw fn devices() -> jbyte[] },
    native_method! { static raw fn usage(device: jint) -> jlong[] },
    native_method! { static raw fn trim(device: jint) },
    native_method! { static raw fn bind(device: jint, form: jint, code: jbyte[], options: jbyte[], alignment: jint, timed: jboolean) -> jlong },
    native_method! { static raw fn kernels(binding: jlong) -> jbyte[] },
    native_method! { static raw fn build_log(binding: jlong) -> jbyte[] },
    native_method! { static raw fn binary(binding: jlong) -> jbyte[] },
    native_method! { static raw fn release(binding: jlong, identity: jlong) },
    native_method! { static raw fn unbind(device: jint, binding: jlong) },
    native_method! { static raw fn allocate(device: jint, bytes: jlong, on_host: jboolean, way: jint) -> jlong },
    native_method! { static raw fn allocate_image(device: jint, shape: jlong[]) -> jlong },
    native_method! { static raw fn free(device: jint, allocation: jlong) },
    native_method! { static raw fn hold(allocation: jlong) -> jlong },
    native_method! { static raw fn view(memory: jlong, offset: jlong, bytes: jint) -> JByteBuffer },
    native_method! { static raw fn let_go(memory: jlong) },
    native_method! { static raw fn address(buffer: JObject) -> jlong },
    native_method! { static raw fn hidden_array(view: JObject, is_buffer: jboolean) -> JObject },
    native_method! { static raw fn hidden_field(object: JObject, field: JObject) -> JObject },
    native_method! { static raw fn hidden_offset(buffer: JObject) -> jlong },
    native_method! { static raw fn run(words: jlong[], count: jint, objects: JObject[]) -> jlong[] },
    native_method! { static raw fn begin(words: jlong[], count: jint, objects: JObject[]) -> jlong },
    native_method! { static raw fn queue(job: jlong, words: jlong[], count: jint, objects: JObject[]) -> jlong },
    native_method! { static raw fn deliver_early(job: jlong, slot: jint, objects: JObject[]) },
    native_method! { static raw fn finish(job: jlong, objects: JObject[]) -> jlong[] },
    native_method! { static raw fn abandon(job: jlong) },
];

fn start<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    pins_free: jboolean,
    registrable: jboolean,
    signals: jboolean,
    exit: jboolean,
) -> jlong {
    static LOADERS: std::sync::atomic::AtomicI64 = std::sync::atomic::AtomicI64::new(0);
    guarded(env, &class, |env| {
        kernelbind_process::guard(kernelbind_process::Guards { signals, exit });
        settings::set_heap_config(HeapConfig {
            pins: if pins_free { Pins::Free } else { Pins::Stall },
            pins_copy: heap::pins_copy(env)?,
            registrable,
        });
        Ok(LOADERS.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
    })
}

fn limit<'l>(_: EnvUnowned<'l>, _: JClass<'l>, linger_millis: jlong, budget: jlong) {
    settings::limit(linger_millis as u64, budget as u64);
}

fn devices<'l>(env: EnvUnowned<'l>, class: JClass<'l>) -> JByteArray<'l> {
    guarded(env, &class, |env| Ok(env.byte_array_from_slice(&describe::devices(discover()))?))
}

fn usage<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint) -> JLongArray<'l> {
    guarded(env, &class, |env| long_array(env, &describe::usage(&tables::device(device).usage())))
}

fn trim<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint) {
    guarded(env, &class, |_| {
        tables::device(device).trim();
        Ok(())
    })
}

#[expect(clippy::too_many_arguments, reason = "JNI adds two")]
fn bind<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    form: jint,
    code: JByteArray<'l>,
    options: JByteArray<'l>,
    alignment: jint,
    timed: jboolean,
) -> jlong {
    guarded(env, &class, |env| {
        let code = Code {
            form: [Form::Source, Form::Binary, Form::Spirv][form as usize],
            bytes: env.convert_byte_array(code)?,
            options: String::from_utf8_lossy(&env.convert_byte_array(options)?).into_owned(),
            alignment: alignment.max(1) as usize,
        };
        let binding = Binding::new(tables::device(device), &code, timed)?;
        Ok(BINDINGS.insert(Gate::new(binding)) as jlong)
    })
}

fn kernels<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong) -> JByteArray<'l> {
    guarded(env, &class, |env| {
        Ok(env.byte_array_from_slice(&describe::kernels(tables::binding(binding)?.kernels()))?)
    })
}

fn build_log<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong) -> JByteArray<'l> {
    guarded(env, &class, |env| match &tables::binding(binding)?.build_log {
        Some(log) => Ok(env.byte_array_from_slice(log.as_bytes())?),
        None => Ok(JByteArray::default()),
    })
}

fn binary<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong) -> JByteArray<'l> {
    guarded(env, &class, |env| Ok(env.byte_array_from_slice(&tables::binding(binding)?.binary()?)?))
}

fn release<'l>(env: EnvUnowned<'l>, class: JClass<'l>, binding: jlong, identity: jlong) {
    guarded(env, &class, |_| {
        tables::binding(binding)?.release(identity as u64);
        Ok(())
    })
}

fn unbind<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, binding: jlong) {
    guarded(env, &class, |_| {
        BINDINGS.dispose(binding as u64);
        tables::device(device).disposed();
        Ok(())
    })
}

fn allocate<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    bytes: jlong,
    on_host: jboolean,
    way: jint,
) -> jlong {
    guarded(env, &class, |_| {
        let array = Allocation::array(
            tables::device(device),
            bytes as usize,
            on_host,
            decode::way(way.into()),
        )?;
        Ok(ALLOCATIONS.insert(Arc::new(array)) as jlong)
    })
}

fn allocate_image<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    device: jint,
    shape: JLongArray<'l>,
) -> jlong {
    guarded(env, &class, |env| {
        let mut numbers = [0; 7];
        shape.get_region(env, 0, &mut numbers)?;
        let [kind, order, channel, pixel_bytes, width, height, depth] =
            numbers.map(|it| it as usize);
        let shape = ImageShape {
            kind: kind as u32,
            order: order as u32,
            channel: channel as u32,
            pixel_bytes,
            width,
            height,
            depth,
        };
        Ok(ALLOCATIONS.insert(Arc::new(Allocation::image(tables::device(device), shape)?)) as jlong)
    })
}

fn free<'l>(env: EnvUnowned<'l>, class: JClass<'l>, device: jint, allocation: jlong) {
    guarded(env, &class, |_| {
        ALLOCATIONS.remove(allocation as u64);
        tables::device(device).disposed();
        Ok(())
    })
}

fn hold<'l>(env: EnvUnowned<'l>, class: JClass<'l>, allocation: jlong) -> jlong {
    guarded(env, &class, |_| {
        let memory = ALLOCATIONS.get(allocation as u64)?.memory().cloned();
        Ok(VIEWED.insert(memory.expect("only host arrays have views")) as jlong)
    })
}

fn view<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    memory: jlong,
    offset: jlong,
    bytes: jint,
) -> JByteBuffer<'l> {
    guarded(env, &class, |env| {
        let start = VIEWED.get(memory as u64)?.at(offset as usize, bytes as usize);
        // SAFETY: the range lies within the memory, whose key Java keeps while the view is reachable.
        Ok(unsafe { env.new_direct_byte_buffer(start, bytes as usize) }?)
    })
}

fn let_go<'l>(env: EnvUnowned<'l>, class: JClass<'l>, memory: jlong) {
    guarded(env, &class, |_| {
        VIEWED.remove(memory as u64);
        Ok(())
    })
}

fn address<'l>(env: EnvUnowned<'l>, _: JClass<'l>, buffer: JObject<'l>) -> jlong {
    let env = env.as_raw();
    // SAFETY: the environment is this thread's, and Java passes a buffer.
    unsafe { ((**env).v1_4.GetDirectBufferAddress)(env, buffer.as_raw()) as jlong }
}

fn hidden_array<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    view: JObject<'l>,
    is_buffer: jboolean,
) -> JObject<'l> {
    guarded(env, &class, |env| Ok(crate::views::array(env, &view, is_buffer)))
}

fn hidden_field<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    object: JObject<'l>,
    field: JObject<'l>,
) -> JObject<'l> {
    guarded(env, &class, |env| {
        let raw = env.get_raw();
        // SAFETY: Java passes a field of the object's class that holds a reference.
        Ok(unsafe {
            let id = ((**raw).v1_2.FromReflectedField)(raw, field.as_raw());
            JObject::from_raw(env, ((**raw).v1_1.GetObjectField)(raw, object.as_raw(), id))
        })
    })
}

fn hidden_offset<'l>(env: EnvUnowned<'l>, class: JClass<'l>, buffer: JObject<'l>) -> jlong {
    guarded(env, &class, |env| Ok(crate::views::offset(env, &buffer)))
}

fn run<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    words: JLongArray<'l>,
    count: jint,
    objects: JObjectArray<'l>,
) -> JLongArray<'l> {
    guarded(env, &class, |env| {
        let spans =
            with_command(env, &class, &words, count, &objects, |command, options, heap| {
                Job::run(&command, options, heap)
            })?;
        span_array(env, &spans)
    })
}

fn begin<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    words: JLongArray<'l>,
    count: jint,
    objects: JObjectArray<'l>,
) -> jlong {
    guarded(env, &class, |env| {
        with_command(env, &class, &words, count, &objects, |command, options, heap| {
            Job::begin(command, options, heap).map(tables::insert_job)
        })
    })
}

fn queue<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    job: jlong,
    words: JLongArray<'l>,
    count: jint,
    objects: JObjectArray<'l>,
) -> jlong {
    guarded(env, &class, |env| {
        with_command(env, &class, &words, count, &objects, |command, options, heap| {
            if job != 0 {
                return tables::with_job(job, |batch| batch.queue(&command, options, heap))
                    .map(|()| job);
            }
            let mut batch = Job::batch(&command, options)?;
            batch.queue(&command, options, heap).map(|()| tables::insert_job(batch))
        })
    })
}

fn deliver_early<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    job: jlong,
    slot: jint,
    objects: JObjectArray<'l>,
) {
    guarded(env, &class, |env| {
        // SAFETY: Java passes the objects that the job's commands came with.
        let heap = unsafe { Heap::new(env, &class, &objects) };
        Ok(tables::with_job(job, |batch| batch.deliver_early(slot as usize, &heap))?)
    })
}

fn finish<'l>(
    env: EnvUnowned<'l>,
    class: JClass<'l>,
    job: jlong,
    objects: JObjectArray<'l>,
) -> JLongArray<'l> {
    guarded(env, &class, |env| {
        let job = tables::take_job(job).ok_or(Error::Disposed("job"))?;
        let device = job.device();
        // SAFETY: Java passes the objects that the job's commands came with.
        let spans = job.finish(&unsafe { Heap::new(env, &class, &objects) });
        device.disposed();
        span_array(env, &spans?)
    })
}

fn abandon<'l>(env: EnvUnowned<'l>, class: JClass<'l>, job: jlong) {
    guarded(env, &class, |_| {
        if let Some(device) = tables::take_job(job).map(|job| job.device()) {
            device.disposed();
        }
        Ok(())
    })
}

fn with_command<T>(
    env: &Env,
    class: &JClass,
    words: &JLongArray,
    count: jint,
    objects: &JObjectArray,
    work: impl FnOnce(Command, Options, &Heap) -> kernelbind_runtime::Result<T>,
) -> Result<T> {
    let mut copy = vec![0; count as usize];
    words.get_region(env, 0, &mut copy)?;
    // SAFETY: Java's `Region` describes only memory that exists, and Java keeps its owner among the
    // objects until the job has ended.
    let ((command, options), heap) =
        unsafe { (decode::command(&copy)?, Heap::new(env, class, objects)) };
    Ok(work(command, options, &heap)?)
}

/// Null if there are none, so that an ordinary call allocates nothing.
fn span_array<'l>(env: &mut Env<'l>, spans: &[Span]) -> Result<JLongArray<'l>> {
    if spans.is_empty() {
        Ok(JLongArray::default())
    } else {
        long_array(env, &describe::spans(spans))
    }
}

fn long_array<'l>(env: &mut Env<'l>, numbers: &[i64]) -> Result<JLongArray<'l>> {
    let array = JLongArray::new(env, numbers.len())?;
    array.set_region(env, 0, numbers)?;
    Ok(array)
}
