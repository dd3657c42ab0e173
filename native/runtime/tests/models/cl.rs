//! A driver that counts its queues. Each call to it lets another thread run.

use crate::error::Result;
use crate::sync::AtomicUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Default)]
pub struct Context(Arc<AtomicUsize>);

impl Context {
    pub fn queues(&self) -> usize {
        self.0.load(SeqCst)
    }
}

pub struct Queue(Arc<AtomicUsize>);

impl Queue {
    pub fn new(context: &Context, _timed: bool) -> Result<Self> {
        context.0.fetch_add(1, SeqCst);
        Ok(Self(context.0.clone()))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}
