//! Shuttle's locks, with the interface of `parking_lot`.

pub use shuttle::sync::atomic::AtomicUsize;
use std::ops::{Deref, DerefMut};

/// The rank is ignored, since shuttle runs all its threads on one.
#[derive(Default)]
pub struct Mutex<T, Rank>(shuttle::sync::Mutex<T>, std::marker::PhantomData<Rank>);

impl<T, Rank> Mutex<T, Rank> {
    pub fn new(value: T) -> Self {
        Self(shuttle::sync::Mutex::new(value), std::marker::PhantomData)
    }

    pub fn lock(&self) -> Guard<'_, T> {
        Guard(Some(self.0.lock().unwrap()))
    }
}

/// Empty only during a wait.
pub struct Guard<'a, T>(Option<shuttle::sync::MutexGuard<'a, T>>);

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().unwrap()
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap()
    }
}

impl<T> Drop for Guard<'_, T> {
    /// Shuttle does not see an `Arc`, so let others run before one is dropped after an unlock.
    fn drop(&mut self) {
        self.0 = None;
        if !std::thread::panicking() {
            shuttle::thread::sleep(std::time::Duration::ZERO);
        }
    }
}

#[derive(Default)]
pub struct Condvar(shuttle::sync::Condvar);

impl Condvar {
    pub fn wait<T>(&self, guard: &mut Guard<T>) {
        guard.0 = guard.0.take().map(|held| self.0.wait(held).unwrap());
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}
