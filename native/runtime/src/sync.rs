//! Locks that each have a place in the lock order. The model checks compile gates, handles and
//! queue pools against another module of this name.

use crate::rank::{Held, Rank};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
pub(crate) use std::sync::atomic::AtomicUsize;
use std::time::Instant;

pub struct Mutex<T, R>(parking_lot::Mutex<T>, PhantomData<R>);

impl<T, R: Rank> Mutex<T, R> {
    pub const fn new(value: T) -> Self {
        Self(parking_lot::Mutex::new(value), PhantomData)
    }

    pub fn lock(&self) -> Guard<'_, T, R> {
        Guard { _rank: Held::acquire(), inner: self.0.lock() }
    }
}

impl<T: Default, R: Rank> Default for Mutex<T, R> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

pub struct Guard<'a, T, R: Rank> {
    inner: parking_lot::MutexGuard<'a, T>,
    _rank: Held<R>,
}

impl<T, R: Rank> Deref for Guard<'_, T, R> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T, R: Rank> DerefMut for Guard<'_, T, R> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

#[derive(Default)]
pub(crate) struct Condvar(parking_lot::Condvar);

impl Condvar {
    pub const fn new() -> Self {
        Self(parking_lot::Condvar::new())
    }

    /// Returns false once the deadline has passed.
    pub fn wait_until<T, R: Rank>(&self, guard: &mut Guard<T, R>, deadline: Instant) -> bool {
        !self.0.wait_until(&mut guard.inner, deadline).timed_out()
    }

    pub fn wait<T, R: Rank>(&self, guard: &mut Guard<T, R>) {
        self.0.wait(&mut guard.inner);
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::{Held, Mutex};
    use crate::rank;

    #[test]
    #[should_panic(expected = "QueuePool is taken while Pin is held")]
    fn a_wrong_order_panics() {
        let _pin = Held::<rank::Pin>::acquire();
        drop(Mutex::<(), rank::QueuePool>::default().lock());
    }

    #[test]
    fn locks_may_be_released_in_any_order() {
        let (pool, kernels) = <(Mutex<(), rank::QueuePool>, Mutex<(), rank::Kernels>)>::default();
        drop((pool.lock(), kernels.lock()));
        drop(pool.lock());
    }
}
