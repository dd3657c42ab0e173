//! The commands, and the bytes that they move.

use super::memory::pixel_size;
use super::submission::Command;
use crate::cl::{self, Handle, Opaque, Status};
use crate::ledger::Kind::{Buffer, Image, Kernel};
use crate::state::{Traffic, state};

type Events = *const Handle;
type Sizes = *const usize;

fn moved(bytes: u64, counter: fn(&mut Traffic) -> &mut u64) {
    *counter(&mut state().traffic) += bytes;
}

/// # Safety
/// `region` must be null or point to three sizes.
unsafe fn volume(region: Sizes) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { cl::list(3, region) }.iter().product::<usize>() as u64
}

/// Submits a map, and gives the mapped address or zero.
///
/// # Safety
/// `status_out` must be null or writable.
unsafe fn map(
    command: Command,
    memory: Handle,
    bytes: impl FnOnce() -> u64,
    status_out: *mut Status,
    driver: impl FnOnce(*mut Status) -> usize,
) -> usize {
    let mut pointer = 0;
    let status = command.on(Buffer, &[memory]).unskippable().submit(|| {
        let mut status = cl::SUCCESS;
        pointer = driver(&mut status);
        status
    });
    if status == cl::SUCCESS {
        moved(bytes(), |it| &mut it.mapped);
        let mut state = state();
        let faults = state.faults_ever;
        state.ledger.map(memory, pointer, faults);
    }
    // SAFETY: the caller's promise.
    unsafe { cl::put(status_out, status) };
    pointer
}

hooks! {
    48 fn clEnqueueReadBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize, host: Opaque,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, buffer, blocking, offset, size, host, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[buffer])
            .blocking(blocking)
            .submit_then(driver, || moved(size as u64, |it| &mut it.down))
    }

    49 fn clEnqueueWriteBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize, host: Opaque,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, buffer, blocking, offset, size, host, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[buffer])
            .blocking(blocking)
            .submit_then(driver, || moved(size as u64, |it| &mut it.up))
    }

    86 fn clEnqueueReadBufferRect(
        queue: Handle, buffer: Handle, blocking: u32, origin: Sizes, host_origin: Sizes,
        region: Sizes, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(
            queue, buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
            host, count, list, event,
        );
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[buffer])
            .blocking(blocking)
            .submit_then(driver, || moved(volume(region), |it| &mut it.down))
    }

    87 fn clEnqueueWriteBufferRect(
        queue: Handle, buffer: Handle, blocking: u32, origin: Sizes, host_origin: Sizes,
        region: Sizes, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(
            queue, buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
            host, count, list, event,
        );
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[buffer])
            .blocking(blocking)
            .submit_then(driver, || moved(volume(region), |it| &mut it.up))
    }

    51 fn clEnqueueReadImage(
        queue: Handle, image: Handle, blocking: u32, origin: Sizes, region: Sizes, row: usize,
        slice: usize, host: Opaque, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(
            queue, image, blocking, origin, region, row, slice, host, count, list, event,
        );
        Command::new(NAME, queue, count, list, event)
            .on(Image, &[image])
            .blocking(blocking)
            .submit_then(driver, || moved(volume(region) * pixel_size(image), |it| &mut it.down))
    }

    52 fn clEnqueueWriteImage(
        queue: Handle, image: Handle, blocking: u32, origin: Sizes, region: Sizes, row: usize,
        slice: usize, host: Opaque, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(
            queue, image, blocking, origin, region, row, slice, host, count, list, event,
        );
        Command::new(NAME, queue, count, list, event)
            .on(Image, &[image])
            .blocking(blocking)
            .submit_then(driver, || moved(volume(region) * pixel_size(image), |it| &mut it.up))
    }

    50 fn clEnqueueCopyBuffer(
        queue: Handle, from: Handle, to: Handle, from_at: usize, to_at: usize, size: usize,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, from, to, from_at, to_at, size, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[from, to])
            .submit_then(driver, || moved(size as u64, |it| &mut it.copied))
    }

    88 fn clEnqueueCopyBufferRect(
        queue: Handle, from: Handle, to: Handle, from_at: Sizes, to_at: Sizes, region: Sizes,
        from_row: usize, from_slice: usize, to_row: usize, to_slice: usize, count: u32,
        list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(
            queue, from, to, from_at, to_at, region, from_row, from_slice, to_row, to_slice, count,
            list, event,
        );
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[from, to])
            .submit_then(driver, || moved(volume(region), |it| &mut it.copied))
    }

    53 fn clEnqueueCopyImage(
        queue: Handle, from: Handle, to: Handle, from_at: Sizes, to_at: Sizes, region: Sizes,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, from, to, from_at, to_at, region, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Image, &[from, to])
            .submit_then(driver, || moved(volume(region) * pixel_size(to), |it| &mut it.copied))
    }

    54 fn clEnqueueCopyImageToBuffer(
        queue: Handle, from: Handle, to: Handle, from_at: Sizes, region: Sizes, to_at: usize,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, from, to, from_at, region, to_at, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[from, to])
            .submit_then(driver, || moved(volume(region) * pixel_size(from), |it| &mut it.copied))
    }

    55 fn clEnqueueCopyBufferToImage(
        queue: Handle, from: Handle, to: Handle, from_at: usize, to_at: Sizes, region: Sizes,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, from, to, from_at, to_at, region, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[from, to])
            .submit_then(driver, || moved(volume(region) * pixel_size(to), |it| &mut it.copied))
    }

    102 fn clEnqueueFillBuffer(
        queue: Handle, buffer: Handle, pattern: Opaque, pattern_size: usize, offset: usize,
        size: usize, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(
            queue, buffer, pattern, pattern_size, offset, size, count, list, event,
        );
        Command::new(NAME, queue, count, list, event).on(Buffer, &[buffer]).submit(driver)
    }

    103 fn clEnqueueFillImage(
        queue: Handle, image: Handle, colour: Opaque, origin: Sizes, region: Sizes, count: u32,
        list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, image, colour, origin, region, count, list, event);
        Command::new(NAME, queue, count, list, event).on(Image, &[image]).submit(driver)
    }

    104 fn clEnqueueMigrateMemObjects(
        queue: Handle, length: u32, objects: *const Handle, flags: u64, count: u32, list: Events,
        event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, length, objects, flags, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, cl::list(length, objects))
            .submit(driver)
    }

    56 fn clEnqueueMapBuffer(
        queue: Handle, buffer: Handle, blocking: u32, flags: u64, offset: usize, size: usize,
        count: u32, list: Events, event: *mut Handle, status: *mut Status,
    ) -> usize {
        let driver = |status| next(
            queue, buffer, blocking, flags, offset, size, count, list, event, status,
        );
        let command = Command::new(NAME, queue, count, list, event).blocking(blocking);
        map(command, buffer, || size as u64, status, driver)
    }

    57 fn clEnqueueMapImage(
        queue: Handle, image: Handle, blocking: u32, flags: u64, origin: Sizes, region: Sizes,
        row: Opaque, slice: Opaque, count: u32, list: Events, event: *mut Handle,
        status: *mut Status,
    ) -> usize {
        let driver = |status| next(
            queue, image, blocking, flags, origin, region, row, slice, count, list, event, status,
        );
        let command = Command::new(NAME, queue, count, list, event).blocking(blocking);
        map(command, image, || volume(region) * pixel_size(image), status, driver)
    }

    58 fn clEnqueueUnmapMemObject(
        queue: Handle, memory: Handle, pointer: usize, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, memory, pointer, count, list, event);
        Command::new(NAME, queue, count, list, event)
            .on(Buffer, &[memory])
            .unskippable()
            .submit_then(driver, || state().ledger.unmap(memory, pointer))
    }

    59 fn clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, dimensions: u32, offset: Sizes, global: Sizes, local: Sizes,
        count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, kernel, dimensions, offset, global, local, count, list, event);
        Command::new(NAME, queue, count, list, event).on(Kernel, &[kernel]).submit(|| {
            let items = cl::list(dimensions, local).iter().product::<usize>() as u64;
            let limit = state().disguise.everywhere().and_then(|it| it.launch_limit());
            if limit.is_some_and(|limit| items > limit) {
                return cl::INVALID_WORK_GROUP_SIZE;
            }
            driver()
        })
    }

    60 fn clEnqueueTask(
        queue: Handle, kernel: Handle, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, kernel, count, list, event);
        Command::new(NAME, queue, count, list, event).on(Kernel, &[kernel]).submit(driver)
    }

    105 fn clEnqueueMarkerWithWaitList(
        queue: Handle, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, count, list, event);
        Command::new(NAME, queue, count, list, event).submit(driver)
    }

    106 fn clEnqueueBarrierWithWaitList(
        queue: Handle, count: u32, list: Events, event: *mut Handle,
    ) -> Status {
        let driver = || next(queue, count, list, event);
        Command::new(NAME, queue, count, list, event).unskippable().submit(driver)
    }
}
