//! The OpenCL types and constants that the witness needs.

use std::ffi::c_void;

/// Any OpenCL object. The witness never looks behind one.
pub type Handle = usize;
pub type Status = i32;
/// A pointer that is only passed on.
pub type Opaque = *mut c_void;

pub const SUCCESS: Status = 0;
pub const DEVICE_NOT_FOUND: Status = -1;
pub const MEM_OBJECT_ALLOCATION_FAILURE: Status = -4;
pub const OUT_OF_HOST_MEMORY: Status = -6;
pub const PROFILING_INFO_NOT_AVAILABLE: Status = -7;
pub const KERNEL_ARG_INFO_NOT_AVAILABLE: Status = -19;
pub const EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: Status = -14;
pub const INVALID_VALUE: Status = -30;
pub const INVALID_CONTEXT: Status = -34;
pub const INVALID_COMMAND_QUEUE: Status = -36;
pub const INVALID_MEM_OBJECT: Status = -38;
pub const INVALID_SAMPLER: Status = -41;
pub const INVALID_PROGRAM: Status = -44;
pub const INVALID_KERNEL: Status = -48;
pub const INVALID_WORK_GROUP_SIZE: Status = -54;
pub const INVALID_EVENT: Status = -58;
pub const INVALID_OPERATION: Status = -59;
pub const INVALID_BUFFER_SIZE: Status = -61;
pub const PLATFORM_NOT_FOUND: Status = -1001;

pub const FP_DENORM: u64 = 1;
pub const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;

pub const PLATFORM_VERSION: u32 = 0x0901;
pub const PLATFORM_NAME: u32 = 0x0902;
pub const DEVICE_TYPE: u32 = 0x1000;
pub const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
pub const DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
pub const DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: u32 = 0x100B;
pub const DEVICE_MAX_MEM_ALLOC_SIZE: u32 = 0x1010;
pub const DEVICE_IMAGE_SUPPORT: u32 = 0x1016;
pub const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101B;
pub const DEVICE_GLOBAL_MEM_SIZE: u32 = 0x101F;
pub const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
pub const DEVICE_NAME: u32 = 0x102B;
pub const DEVICE_VERSION: u32 = 0x102F;
pub const DEVICE_EXTENSIONS: u32 = 0x1030;
pub const DEVICE_DOUBLE_FP_CONFIG: u32 = 0x1032;
pub const DEVICE_HOST_UNIFIED_MEMORY: u32 = 0x1035;
pub const DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: u32 = 0x103B;
pub const DEVICE_OPENCL_C_VERSION: u32 = 0x103D;
pub const MEM_SIZE: u32 = 0x1102;
pub const IMAGE_ELEMENT_SIZE: u32 = 0x1111;
pub const KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;
pub const EVENT_COMMAND_EXECUTION_STATUS: u32 = 0x11D3;
pub const LAYER_API_VERSION: u32 = 0x4240;

pub const DEVICE_TYPE_DEFAULT: u64 = 1;
pub const DEVICE_TYPE_GPU: u64 = 4;
pub const DEVICE_TYPE_ALL: u64 = 0xFFFF_FFFF;
pub const MEM_USE_HOST_PTR: u64 = 8;
pub const MEM_ALLOC_HOST_PTR: u64 = 16;
pub const MEM_COPY_HOST_PTR: u64 = 32;

/// A C array, which may be null.
///
/// # Safety
/// `items` must be null or point to `count` items that outlive the result.
pub unsafe fn list<'a, T>(count: u32, items: *const T) -> &'a [T] {
    if items.is_null() {
        &[]
    } else {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(items, count as usize) }
    }
}

/// Stores an optional result.
///
/// # Safety
/// `to` must be null or writable.
pub unsafe fn put<T>(to: *mut T, value: T) {
    if !to.is_null() {
        // SAFETY: the caller's promise.
        unsafe { to.write_unaligned(value) };
    }
}

/// Answers a `clGet…Info` query.
///
/// # Safety
/// `value` must be null or have room for `size` bytes, and `size_out` be null or writable.
pub unsafe fn answer(bytes: &[u8], size: usize, value: Opaque, size_out: *mut usize) -> Status {
    if !value.is_null() {
        if size < bytes.len() {
            return INVALID_VALUE;
        }
        // SAFETY: there is room, as just checked.
        unsafe { value.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
    }
    // SAFETY: the caller's promise.
    unsafe { put(size_out, bytes.len()) };
    SUCCESS
}
