//! Reaches the Java arrays of one native call.
//!
//! It uses the raw function table, since no other JNI call may be made while an array is pinned.

use jni::Env;
use jni::objects::{JByteArray, JClass, JObjectArray};
use jni::sys::{JNI_ABORT, JNIEnv, jclass, jmethodID, jobject, jobjectArray, jsize, jvalue};
use kernelbind_runtime::{Element, Error, ManagedHeap, Place, Region, Result};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

/// Calls a JNI function.
macro_rules! jni {
    ($env:expr, $name:ident($($argument:expr),*)) => {
        ((**$env).v1_2.$name)($env $(, $argument)*)
    };
}

pub struct Heap<'call> {
    env: *mut JNIEnv,
    class: jclass,
    arrays: jobjectArray,
    counter: OnceCell<jmethodID>,
    _call: PhantomData<&'call ()>,
}

/// A local reference to a buffer or to one of the arrays, and its address while it is pinned.
struct Array {
    env: *mut JNIEnv,
    object: jobject,
    pinned: *mut u8,
    written: bool,
}

impl Array {
    fn pin(&mut self) -> Result<*mut u8> {
        // SAFETY: the reference is to a primitive array, and belongs to this thread.
        self.pinned =
            unsafe { jni!(self.env, GetPrimitiveArrayCritical(self.object, null_mut())) }.cast();
        if self.pinned.is_null() { Err(Error::HeapAccess) } else { Ok(self.pinned) }
    }

    fn unpin(&mut self) {
        let address = std::mem::replace(&mut self.pinned, null_mut());
        if !address.is_null() {
            let mode = if self.written { 0 } else { JNI_ABORT };
            // SAFETY: this thread pinned the array at this address.
            unsafe {
                jni!(self.env, ReleasePrimitiveArrayCritical(self.object, address.cast(), mode))
            };
        }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: the reference is this thread's own, and nothing is pinned any more.
        unsafe { jni!(self.env, DeleteLocalRef(self.object)) };
    }
}

/// So many references need no allocation, and the JVM always has room for them.
const FEW: usize = 4;

/// Unpins every array before any reference is deleted, during a panic too.
struct Pins(SmallVec<[Array; FEW]>);

impl Drop for Pins {
    fn drop(&mut self) {
        self.0.iter_mut().rev().for_each(Array::unpin);
    }
}

impl<'call> Heap<'call> {
    /// # Safety
    /// Each managed region given to this heap must lie within the primitive array of its element
    /// type that `arrays` holds at its index.
    pub unsafe fn new(env: &Env, class: &'call JClass, arrays: &'call JObjectArray) -> Self {
        Self {
            env: env.get_raw(),
            class: class.as_raw(),
            arrays: arrays.as_raw(),
            counter: OnceCell::new(),
            _call: PhantomData,
        }
    }

    /// Lends a copy of an array's bytes, which for a short one takes no allocation.
    pub fn with_bytes<T>(&self, array: &JByteArray, read: impl FnOnce(&[u8]) -> T) -> T {
        let (mut short, mut long) = ([0; 384], Vec::new());
        // SAFETY: the reference is to a byte array, and as many bytes are copied as it has.
        unsafe {
            let length = jni!(self.env, GetArrayLength(array.as_raw()));
            let bytes = short.get_mut(..length as usize).unwrap_or_else(|| {
                long.resize(length as usize, 0);
                &mut long
            });
            jni!(
                self.env,
                GetByteArrayRegion(array.as_raw(), 0, length, bytes.as_mut_ptr().cast())
            );
            read(bytes)
        }
    }

    fn checked(&self) -> Result<()> {
        // SAFETY: the environment is this thread's.
        if unsafe { jni!(self.env, ExceptionCheck()) } { Err(Error::HeapAccess) } else { Ok(()) }
    }

    /// The region's array, with its element type and its offset in bytes.
    fn array(&self, region: &Region, written: bool) -> Result<(Array, Element, usize)> {
        let Place::Managed { index, element, offset, .. } = region.place() else {
            unreachable!("native memory is not on the heap")
        };
        // SAFETY: the reference is alive for the call, and a bad index only throws.
        let object = unsafe { jni!(self.env, GetObjectArrayElement(self.arrays, index as jsize)) };
        if object.is_null() {
            self.checked()?;
            panic!("slot {index} holds no array");
        }
        Ok((Array { env: self.env, object, pinned: null_mut(), written }, element, offset))
    }

    /// Has Java copy a region's bytes to or from `ours`, but for the elements that equal `before`'s.
    ///
    /// # Safety
    /// `ours` and `before` must hold as many bytes as the region.
    unsafe fn ask(
        &self,
        region: &Region,
        ours: *mut u8,
        before: Option<*const u8>,
        inward: bool,
    ) -> Result<()> {
        let (env, (object, _, offset)) = (self.env, self.array(region, false)?);
        // SAFETY: the method has this signature, and keeps no reference to the buffers.
        unsafe {
            let signature = c"(Ljava/lang/Object;JLjava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Z)V";
            let method =
                jni!(env, GetStaticMethodID(self.class, c"move".as_ptr(), signature.as_ptr()));
            self.checked()?;
            let view = |start: *const u8| {
                let bytes = region.bytes() as i64;
                let object = ((**env).v1_4.NewDirectByteBuffer)(env, start as *mut _, bytes);
                self.checked().map(|()| Array { env, object, pinned: null_mut(), written: false })
            };
            let (window, before) = (view(ours)?, before.map(view).transpose()?);
            let arguments = [
                jvalue { l: object.object },
                jvalue { j: offset as i64 },
                jvalue { l: window.object },
                jvalue { l: before.as_ref().map_or(null_mut(), |it| it.object) },
                jvalue { z: inward },
            ];
            jni!(env, CallStaticVoidMethodA(self.class, method, arguments.as_ptr()));
            self.checked()
        }
    }

    /// Copies a region to `ours`, or if `inward` from there.
    ///
    /// # Safety
    /// `ours` must hold as many bytes as the region, which for a boolean must be 0 or 1.
    unsafe fn exchange(&self, region: &Region, ours: *mut u8, inward: bool) -> Result<()> {
        if region.is_indirect() {
            // SAFETY: passed on to the caller.
            return unsafe { self.ask(region, ours, None, inward) };
        }
        let (array, element, offset) = self.array(region, false)?;
        let [at, length] = [offset, region.bytes()].map(|it| (it / element.bytes()) as jsize);
        macro_rules! copy {
            ($get:ident, $set:ident) => {
                if inward {
                    jni!(self.env, $set(array.object, at, length, ours.cast()))
                } else {
                    jni!(self.env, $get(array.object, at, length, ours.cast()))
                }
            };
        }
        // SAFETY: the array is of this type, the JVM checks the range, and `ours` holds that much.
        unsafe {
            match element {
                Element::Boolean => copy!(GetBooleanArrayRegion, SetBooleanArrayRegion),
                Element::Byte => copy!(GetByteArrayRegion, SetByteArrayRegion),
                Element::Char => copy!(GetCharArrayRegion, SetCharArrayRegion),
                Element::Short => copy!(GetShortArrayRegion, SetShortArrayRegion),
                Element::Int => copy!(GetIntArrayRegion, SetIntArrayRegion),
                Element::Long => copy!(GetLongArrayRegion, SetLongArrayRegion),
                Element::Float => copy!(GetFloatArrayRegion, SetFloatArrayRegion),
                Element::Double => copy!(GetDoubleArrayRegion, SetDoubleArrayRegion),
            }
        }
        self.checked()
    }
}

impl ManagedHeap for Heap<'_> {
    unsafe fn read(&self, region: &Region, to: *mut u8) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.exchange(region, to, false) }
    }

    unsafe fn write(
        &self,
        region: &Region,
        from: *const u8,
        before: Option<*const u8>,
    ) -> Result<()> {
        // SAFETY: passed on to the caller; `from` is only read.
        unsafe {
            if before.is_some() {
                return self.ask(region, from.cast_mut(), before, true);
            }
            if let Place::Managed { element: Element::Boolean, .. } = region.place() {
                let bytes = std::slice::from_raw_parts(from, region.bytes());
                let mut truths: Vec<u8> = bytes.iter().map(|&byte| byte.min(1)).collect();
                return self.exchange(region, truths.as_mut_ptr(), true);
            }
            self.exchange(region, from.cast_mut(), true)
        }
    }

    fn pinned(&self, regions: &[(Region, bool)], work: &mut dyn FnMut(&[*mut u8])) -> Result<()> {
        if regions.len() > FEW {
            // SAFETY: the environment is this thread's. A failure leaves an exception, seen below.
            unsafe { jni!(self.env, EnsureLocalCapacity(regions.len() as jsize)) };
            self.checked()?;
        }
        let mut pins = Pins(SmallVec::new());
        for (region, written) in regions {
            if matches!(region.place(), Place::Managed { .. }) {
                pins.0.push(self.array(region, *written)?.0);
            }
        }
        let mut arrays = pins.0.iter_mut();
        let address = |(region, _): &(Region, bool)| match region.place() {
            Place::Native { address } => Ok(address as *mut u8),
            Place::Managed { offset, .. } => {
                let array = arrays.next().expect("one for each managed region");
                Ok(array.pin()?.wrapping_add(offset))
            }
        };
        work(&regions.iter().map(address).collect::<Result<SmallVec<[_; FEW]>>>()?);
        Ok(())
    }

    fn collections(&self) -> Option<u64> {
        let (env, class) = (self.env, self.class);
        // SAFETY: the class is alive for the call, and its method takes nothing and returns a long.
        unsafe {
            let find =
                || jni!(env, GetStaticMethodID(class, c"collections".as_ptr(), c"()J".as_ptr()));
            let counter = *self.counter.get_or_init(find);
            let count = (!counter.is_null())
                .then(|| jni!(env, CallStaticLongMethodA(class, counter, null())));
            if self.checked().is_err() {
                jni!(env, ExceptionClear());
                return None;
            }
            count?.try_into().ok()
        }
    }
}

/// Whether a pin gives a copy, as under `-Xcheck:jni`: then two pins of one array differ.
pub fn pins_copy(env: &mut Env) -> jni::errors::Result<bool> {
    let (sample, raw) = (env.byte_array_from_slice(&[0])?, env.get_raw());
    let references = [env.new_local_ref(&sample)?, sample];
    let array = |it: JByteArray| Array {
        env: raw,
        object: it.into_raw(),
        pinned: null_mut(),
        written: false,
    };
    let mut pins = Pins(references.into_iter().map(array).collect());
    Ok(pins.0[0].pin().ok() != pins.0[1].pin().ok())
}
