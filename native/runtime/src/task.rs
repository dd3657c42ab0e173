//! A call is a future, which its caller polls. Where it would wait and may not block, it returns
//! [`Reply::Pending`], and whatever it waits for later wakes its ticket.

use crate::error::Result;
use crate::protocol::{Need, Reply};
use crate::rank;
use crate::region::ManagedHeap;
use crate::sync::{Condvar, Mutex};
use std::cell::Cell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// For a pause that only a wakeup ends.
pub const FOREVER: i64 = i64::MAX;

/// What holds for one poll of a call.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// The caller's number for the call, and for its job. It is never zero.
    pub ticket: u64,
    /// Whether this thread may wait for the device itself, which is the quickest way.
    pub may_block: bool,
    pub cancelled: bool,
    pub heap: &'a dyn ManagedHeap,
}

thread_local! {
    static CURRENT: Cell<*const Task<'static>> = const { Cell::new(std::ptr::null()) };
    static NEED: Cell<(Need, i64)> = const { Cell::new((Need::Device, FOREVER)) };
}

/// Puts back the task that was current, during a panic too.
struct Restore(*const Task<'static>);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

impl Task<'_> {
    pub fn poll(&self, call: Pin<&mut dyn Future<Output = Result<Reply>>>) -> Result<Reply> {
        let _restore = Restore(CURRENT.replace(std::ptr::from_ref(self).cast()));
        match call.poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(reply) => reply,
            Poll::Pending => Ok(Reply::Pending { need: NEED.get().0, nanos: NEED.get().1 }),
        }
    }
}

/// Lends the task that is being polled.
pub fn with<T>(work: impl FnOnce(&Task) -> T) -> T {
    // SAFETY: `poll` keeps the task alive for as long as it is current, and the loan ends here.
    work(unsafe { CURRENT.get().as_ref() }.expect("a call is being polled"))
}

pub fn ticket() -> u64 {
    with(|task| task.ticket)
}

pub fn may_block() -> bool {
    with(|task| task.may_block)
}

/// Returns at the next poll, whatever has caused that.
pub async fn pause(need: Need, nanos: i64) {
    NEED.set((need, nanos));
    let mut first = true;
    let poll =
        |_: &mut Context| if std::mem::take(&mut first) { Poll::Pending } else { Poll::Ready(()) };
    std::future::poll_fn(poll).await;
}

/// Returns on a thread that may block.
pub async fn blocking() {
    while !may_block() {
        pause(Need::Thread, 0).await;
    }
}

static WOKEN: Mutex<VecDeque<u64>, rank::Wakeups> = Mutex::new(VecDeque::new());
static ARRIVED: Condvar = Condvar::new();

/// Has the call with this ticket polled again. That may be needless, and does no harm.
pub fn wake(ticket: u64) {
    WOKEN.lock().push_back(ticket);
    ARRIVED.notify_all();
}

/// The oldest of the woken tickets that are `wanted`, once there is one.
pub fn next_woken(wanted: impl Fn(u64) -> bool, patience: Duration) -> Option<u64> {
    let (mut woken, deadline) = (WOKEN.lock(), Instant::now() + patience);
    loop {
        if let Some(index) = woken.iter().position(|&ticket| wanted(ticket)) {
            return woken.remove(index);
        }
        if !ARRIVED.wait_until(&mut woken, deadline) {
            return None;
        }
    }
}
