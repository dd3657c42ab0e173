//! The disposal protocol: a value that many use at once, and that closing waits for and drops.

use crate::rank;
use crate::sync::{Condvar, Mutex};
use std::ops::Deref;
use std::sync::Arc;

pub struct Gate<T> {
    state: Mutex<State<T>, rank::Gate>,
    changed: Condvar,
}

struct State<T> {
    /// Taken by the first to close.
    value: Option<Arc<T>>,
    users: usize,
    /// The value has been dropped.
    gone: bool,
}

impl<T> Gate<T> {
    pub fn new(value: T) -> Arc<Self> {
        let state = State { value: Some(Arc::new(value)), users: 0, gone: false };
        Arc::new(Self { state: Mutex::new(state), changed: Condvar::default() })
    }

    /// Gives the use of the value, unless closing has begun.
    pub fn enter(self: Arc<Self>) -> Option<Permit<T>> {
        let mut state = self.state.lock();
        let value = state.value.clone()?;
        state.users += 1;
        drop(state);
        Some(Permit { value, _user: User(self) })
    }

    /// Refuses new users, waits for those inside and drops the value. However many threads close
    /// at once, none returns before the value is gone.
    pub fn close(&self) {
        let mut state = self.state.lock();
        let Some(value) = state.value.take() else {
            while !state.gone {
                self.changed.wait(&mut state);
            }
            return;
        };
        while state.users > 0 {
            self.changed.wait(&mut state);
        }
        drop(state);
        let _announce = Gone(self);
        drop(value);
    }
}

/// Wakes the other closers, even if dropping the value panics.
struct Gone<'a, T>(&'a Gate<T>);

impl<T> Drop for Gone<'_, T> {
    fn drop(&mut self) {
        self.0.state.lock().gone = true;
        self.0.changed.notify_all();
    }
}

/// The use of a gate's value. Closing waits for it.
pub struct Permit<T> {
    // Dropped before the user is counted out, so that the closer holds the last reference.
    value: Arc<T>,
    _user: User<T>,
}

impl<T> Clone for Permit<T> {
    fn clone(&self) -> Self {
        let gate = self._user.0.clone();
        gate.state.lock().users += 1;
        Self { value: self.value.clone(), _user: User(gate) }
    }
}

impl<T> Deref for Permit<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

struct User<T>(Arc<Gate<T>>);

impl<T> Drop for User<T> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.users -= 1;
        if state.users == 0 && state.value.is_none() {
            self.0.changed.notify_all();
        }
    }
}
