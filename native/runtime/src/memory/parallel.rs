//! Threads that share a large copy, since one thread moves a sixth of what the bus does.

use crate::rank;
use crate::sync::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::{hint, slice};

const PIECE: usize = 128 << 10;
/// Less than this is copied before a sleeping thread has woken.
const LEAST_SHARE: usize = 256 << 10;
/// While the data fits a cache, one helper loses more by moving it between cores than it gains.
const LEAST_FOR_TWO: usize = 16 << 20;
const MOST_THREADS: usize = 12;

static THREADS: Mutex<Option<Arc<ThreadPool>>, rank::CopyThreads> = Mutex::new(None);
/// The copies under way, among which the threads are shared out.
static COPIES: AtomicUsize = AtomicUsize::new(0);

/// How many threads can work on one copy, its own included.
pub(crate) fn size() -> usize {
    static SIZE: LazyLock<usize> = LazyLock::new(|| {
        std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
    });
    *SIZE
}

/// Ends the threads. The next large copy starts new ones.
pub(crate) fn stop_threads() {
    let pool = THREADS.lock().take();
    drop(pool);
}

/// Copies on several threads, if there is enough.
///
/// # Safety
/// As for [`std::ptr::copy`].
pub unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
    if bytes == 0 {
        return;
    }
    let (from, to) = (from as usize, to as usize);
    // SAFETY: each piece lies within the caller's ranges.
    let piece = move |at, bytes| unsafe {
        ((to + at) as *mut u8).copy_from((from + at) as *const u8, bytes)
    };
    if from.abs_diff(to) < bytes { piece(0, bytes) } else { share(bytes, piece) }
}

/// Copies the elements of `unit` bytes that differ from `before`, and touches no others.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`], and `before` must hold as many bytes.
pub(crate) unsafe fn copy_changes(
    from: *const u8,
    before: *const u8,
    to: *mut u8,
    bytes: usize,
    unit: usize,
) {
    let changes = match unit {
        8 => changes::<8>,
        4 => changes::<4>,
        2 => changes::<2>,
        _ => changes::<1>,
    };
    let (from, before, to) = (from as usize, before as usize, to as usize);
    // SAFETY: each piece lies within the caller's ranges.
    share(bytes, move |at, bytes| unsafe {
        let [from, before] = [from, before].map(|it| slice::from_raw_parts((it + at) as _, bytes));
        changes(from, before, (to + at) as *mut u8)
    });
}

/// # Safety
/// `to` must have room for `from`.
unsafe fn changes<const UNIT: usize>(from: &[u8], before: &[u8], to: *mut u8) {
    const LINE: usize = 256;
    let mut ignored = [0; UNIT];
    let lines = from.chunks(LINE).zip(before.chunks(LINE)).enumerate();
    for (line, (from, before)) in lines.filter(|(_, (from, before))| from != before) {
        let pairs = from.as_chunks::<UNIT>().0.iter().zip(before.as_chunks::<UNIT>().0);
        let to = to.wrapping_add(line * LINE).cast::<[u8; UNIT]>();
        // SAFETY: each element lies within `to`.
        unsafe {
            if pairs.clone().fold(true, |all, (new, old)| all & (new != old)) {
                to.cast::<u8>().copy_from_nonoverlapping(from.as_ptr(), from.len());
                continue;
            }
            for (index, (new, old)) in pairs.enumerate() {
                hint::select_unpredictable(new != old, to.add(index), &raw mut ignored).write(*new);
            }
        }
    }
}

/// # Safety
/// As for [`std::ptr::write_bytes`].
pub(crate) unsafe fn zero(to: *mut u8, bytes: usize) {
    let to = to as usize;
    // SAFETY: each piece lies within the caller's range.
    share(bytes, move |at, bytes| unsafe { ((to + at) as *mut u8).write_bytes(0, bytes) });
}

struct Work<F> {
    piece: F,
    bytes: usize,
    claimed: AtomicUsize,
    done: AtomicUsize,
}

impl<F: Fn(usize, usize)> Work<F> {
    fn help(&self) {
        loop {
            let at = self.claimed.fetch_add(PIECE, Ordering::Relaxed);
            if at >= self.bytes {
                return;
            }
            let bytes = PIECE.min(self.bytes - at);
            (self.piece)(at, bytes);
            self.done.fetch_add(bytes, Ordering::Release);
        }
    }
}

/// Runs `piece` over `0..bytes`. It waits only for pieces that have been begun, never for a helper
/// to arrive; one that comes late finds nothing left.
fn share(bytes: usize, piece: impl Fn(usize, usize) + Send + Sync + 'static) {
    if size() == 1 || bytes < if size() == 2 { LEAST_FOR_TWO } else { 2 * LEAST_SHARE } {
        return piece(0, bytes);
    }
    let work = Arc::new(Work { piece, bytes, claimed: 0.into(), done: 0.into() });
    let copies = COPIES.fetch_add(1, Ordering::Relaxed) + 1;
    let helpers = (size() / copies).min(bytes / LEAST_SHARE).saturating_sub(1);
    if let Some(pool) = (helpers > 0).then(thread_pool).flatten() {
        for work in std::iter::repeat_n(work.clone(), helpers) {
            pool.spawn(move || work.help());
        }
    }
    work.help();
    while work.done.load(Ordering::Acquire) < bytes {
        std::thread::yield_now();
    }
    COPIES.fetch_sub(1, Ordering::Relaxed);
}

fn thread_pool() -> Option<Arc<ThreadPool>> {
    let mut pool = THREADS.lock();
    if pool.is_none() {
        let builder = ThreadPoolBuilder::new().num_threads(size() - 1).stack_size(256 << 10);
        *pool = builder.thread_name(|_| "kernelbind-copy".into()).build().ok().map(Arc::new);
    }
    pool.clone()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shared_copy_moves_every_byte_and_no_more() {
        let from: Vec<u8> = (0..17_000_001u32).map(|index| (index % 251) as u8 + 1).collect();
        let mut to = vec![0; from.len() + 1];
        // SAFETY: both vectors hold this many bytes.
        unsafe { super::copy(from.as_ptr(), to.as_mut_ptr(), from.len()) };
        assert!(to[..from.len()] == from && to[from.len()] == 0);
        super::stop_threads();
    }

    #[test]
    fn only_changed_elements_are_copied() {
        let is_changed = |element: usize| element % 700 < 300 || element % 7 == 1 && element > 900;
        for unit in [1, 2, 4, 8] {
            let before = vec![1; 2001 * unit];
            let from: Vec<u8> = (0..before.len())
                .map(|at| 1 + u8::from(at % unit == 0 && is_changed(at / unit)))
                .collect();
            let mut to = vec![9; from.len() + 1];
            // SAFETY: all three hold this many bytes.
            unsafe {
                super::copy_changes(
                    from.as_ptr(),
                    before.as_ptr(),
                    to.as_mut_ptr(),
                    from.len(),
                    unit,
                )
            };
            let wanted = |at: usize| *from.get(at).filter(|_| is_changed(at / unit)).unwrap_or(&9);
            assert!(to.iter().copied().eq((0..to.len()).map(wanted)), "{unit}");
        }
    }
}
