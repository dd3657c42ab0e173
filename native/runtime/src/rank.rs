//! The lock order. A thread may take a lock only if it holds none that is listed at or after it.
//! Debug builds check this and panic; release builds pay nothing.
//!
//! Pinning a managed array counts as a lock, since a thread that needs a collection may have to
//! wait for the pin to end. Only the locks after [`Pin`] are taken while an array is pinned. Their
//! holders never touch the managed heap, so they never wait for a collection, and there is no
//! deadlock.

use std::marker::PhantomData;

pub trait Rank {
    const INDEX: u32;
}

macro_rules! ranks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        enum Index { $($name),* }
        #[cfg(debug_assertions)]
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        $(
            $(#[$doc])*
            pub enum $name {}
            impl Rank for $name {
                const INDEX: u32 = Index::$name as u32;
            }
        )*
    };
}

ranks! {
    DeviceCleanup,
    DeviceContext,
    ProgramCache,
    ProgramBuild,
    Handles,
    Gate,
    /// The tables of jobs and of pending calls.
    Jobs,
    /// A binding's kernels for pieces.
    Wrappers,
    Registrations,
    Combiner,
    QueuePool,
    /// A pause in a context's launches, or the wait for one to end.
    LaunchPause,
    /// One or more managed arrays are pinned.
    Pin,
    /// A program's idle kernel objects.
    Kernels,
    CopyThreads,
    PoclVariants,
    BlockPool,
    Ledger,
    Watcher,
    Wakeups,
    Watchdog,
    /// One call into the driver. It is a real lock only where a driver is not thread-safe.
    Driver,
    /// Taken at exit, and by the driver's callbacks, so these two come last.
    AllQueues,
    LockedExtents,
}

#[cfg(debug_assertions)]
thread_local! {
    /// One bit for each rank that this thread holds.
    static HELD: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// Says that this thread holds a rank, until it is dropped. It cannot move to another thread.
pub(crate) struct Held<R: Rank>(PhantomData<*const R>);

impl<R: Rank> Held<R> {
    pub fn acquire() -> Self {
        #[cfg(debug_assertions)]
        {
            if let Some(last) = HELD.get().checked_ilog2().filter(|&last| last >= R::INDEX) {
                let (wanted, held) = (NAMES[R::INDEX as usize], NAMES[last as usize]);
                panic!("wrong lock order: {wanted} is taken while {held} is held");
            }
            HELD.set(HELD.get() | 1 << R::INDEX);
        }
        Self(PhantomData)
    }
}

#[cfg(debug_assertions)]
impl<R: Rank> Drop for Held<R> {
    fn drop(&mut self) {
        HELD.set(HELD.get() & !(1 << R::INDEX));
    }
}
