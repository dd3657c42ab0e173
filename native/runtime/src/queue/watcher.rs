//! The one thread that learns when work has ended, for every call that may not block.
//!
//! It polls. A callback from NVIDIA's driver comes up to 20 ms late, and a wait would take a thread
//! for each queue.

use crate::cl::Event;
use crate::clock::now;
use crate::protocol::Need;
use crate::sync::{Condvar, Mutex};
use crate::{rank, task};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Between two looks lies a sixteenth of the time since anything last happened, within these.
const SHORTEST_GAP_NANOS: i64 = 10_000;
const LONGEST_GAP_NANOS: i64 = 1_000_000;
const IDLE: Duration = Duration::from_millis(250);

struct Watch {
    event: Weak<Event>,
    ticket: u64,
    ended: AtomicBool,
}

struct Inbox {
    watches: Vec<Arc<Watch>>,
    running: bool,
}

static INBOX: Mutex<Inbox, rank::Watcher> =
    Mutex::new(Inbox { watches: Vec::new(), running: false });
static ARRIVED: Condvar = Condvar::new();

/// Returns once waiting for the event would not block, or at once if no thread can be started.
pub(crate) async fn ended(event: &Arc<Event>) {
    let (event, ticket) = (Arc::downgrade(event), task::ticket());
    let watch = Arc::new(Watch { event, ticket, ended: false.into() });
    {
        let mut inbox = INBOX.lock();
        let builder = || std::thread::Builder::new().name("kernelbind-watcher".into());
        inbox.running = inbox.running || builder().spawn(run).is_ok();
        if !inbox.running {
            return;
        }
        inbox.watches.push(watch.clone());
    }
    ARRIVED.notify_all();
    while !watch.ended.load(SeqCst) {
        task::pause(Need::Device, task::FOREVER).await;
    }
}

fn run() {
    let (mut watches, mut latest) = (Vec::<Arc<Watch>>::new(), now());
    loop {
        let before = watches.len();
        watches.retain(|watch| {
            let is_running = watch.event.upgrade().is_some_and(|event| event.is_running());
            if !is_running {
                watch.ended.store(true, SeqCst);
                task::wake(watch.ticket);
            }
            is_running
        });
        let mut inbox = INBOX.lock();
        if watches.len() < before || !inbox.watches.is_empty() {
            latest = now();
        }
        let gap = ((now() - latest) / 16).clamp(SHORTEST_GAP_NANOS, LONGEST_GAP_NANOS);
        let gap = if watches.is_empty() { IDLE } else { Duration::from_nanos(gap as u64) };
        if inbox.watches.is_empty() && ARRIVED.wait_until(&mut inbox, Instant::now() + gap) {
            latest = now();
        }
        watches.append(&mut inbox.watches);
        if watches.is_empty() {
            inbox.running = false;
            return;
        }
    }
}
