//! Generational keys for objects that a foreign caller refers to.

use crate::error::{Error, Result};
use crate::gate::{Gate, Permit};
use crate::rank;
use crate::sync::Mutex;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};
use std::sync::Arc;

/// A table in which a stale key is an error, and a lookup keeps its object alive.
pub struct Handles<T> {
    what: &'static str,
    slots: Mutex<SlotMap<DefaultKey, Arc<T>>, rank::Handles>,
}

impl<T> Handles<T> {
    /// `what` names the objects in the error for a stale key.
    pub fn new(what: &'static str) -> Self {
        Self { what, slots: Mutex::new(SlotMap::new()) }
    }

    /// Returns the object's key, which is never zero.
    pub fn insert(&self, object: Arc<T>) -> u64 {
        self.slots.lock().insert(object).data().as_ffi()
    }

    pub fn get(&self, key: u64) -> Result<Arc<T>> {
        let object = self.slots.lock().get(KeyData::from_ffi(key).into()).cloned();
        object.ok_or(Error::Disposed(self.what))
    }

    /// Returns the object, so that it is dropped outside the table's lock.
    pub fn remove(&self, key: u64) -> Option<Arc<T>> {
        self.slots.lock().remove(KeyData::from_ffi(key).into())
    }
}

impl<T> Handles<Gate<T>> {
    /// The use of an object, unless its disposal has begun.
    pub fn enter(&self, key: u64) -> Result<Permit<T>> {
        self.get(key)?.enter().ok_or(Error::Disposed(self.what))
    }

    /// Waits for an object's users and drops it. The key stays until then, so that a second
    /// disposer also waits. Returns true to one of them.
    pub fn dispose(&self, key: u64) -> bool {
        self.get(key).is_ok_and(|gate| {
            gate.close();
            self.remove(key).is_some()
        })
    }
}
