//! A device's one queue for memory: its [`Ledger`], with a lock, a clock and a way to wait.

use crate::clock::now;
use crate::error::{Error, Result};
use crate::ledger::{Grant, Ledger, Use, Verdict, Wish};
use crate::protocol::{Claimant, Need};
use crate::sync::Mutex;
use crate::{rank, task};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct MemoryQueue {
    ledger: Mutex<Ledger, rank::Ledger>,
    /// The latest claimant's.
    budget: AtomicUsize,
}

impl MemoryQueue {
    pub fn budget(&self) -> usize {
        self.budget.load(Relaxed)
    }

    /// As [`Ledger::room`].
    pub fn room(&self, claimant: &Claimant) -> (usize, usize) {
        self.ledger.lock().room(claimant)
    }

    pub fn request(&'static self, claimant: Claimant, kind: Use) -> Request {
        if self.budget() != claimant.budget {
            self.budget.store(claimant.budget, Relaxed);
        }
        let mut wish = Wish::default();
        (wish.claimant, wish.kind) = (claimant, kind);
        Request { queue: self, wish, has_waited: false, refusal: None }
    }

    fn change(&self, change: impl FnOnce(&mut Ledger)) {
        let mut ledger = self.ledger.lock();
        change(&mut ledger);
        ledger.next_in_line().for_each(task::wake);
    }
}

/// One command's need of memory, through all its tries.
pub(crate) struct Request {
    queue: &'static MemoryQueue,
    wish: Wish,
    has_waited: bool,
    /// What the driver last said, if it has had no room.
    refusal: Option<Error>,
}

impl Request {
    /// Takes the bytes if nothing stands in the way now. Otherwise it is in line for them.
    pub fn try_take(&mut self, bytes: usize) -> std::result::Result<Claim, Verdict> {
        let mut claim = Claim { queue: self.queue, grant: Grant::default() };
        claim.grant.kind = self.wish.kind;
        if bytes == 0 && !self.wish.turned_down {
            return Ok(claim);
        }
        (self.wish.bytes, self.wish.ticket) = (bytes, task::ticket());
        let mut ledger = self.queue.ledger.lock();
        let verdict = ledger.ask(&mut self.wish, now);
        let Verdict::Granted(grant) = verdict else {
            self.has_waited = true;
            return Err(verdict);
        };
        if self.has_waited {
            ledger.next_in_line().for_each(task::wake);
        }
        claim.grant = grant;
        Ok(claim)
    }

    /// Waits in line for the bytes, and has its caller `make_room` after each try that fails.
    pub async fn take(
        &mut self,
        bytes: usize,
        mut make_room: impl AsyncFnMut() -> Result<()>,
    ) -> Result<Claim> {
        loop {
            let verdict = match self.try_take(bytes) {
                Ok(claim) => return Ok(claim),
                Err(verdict) => verdict,
            };
            make_room().await?;
            match verdict {
                Verdict::Wait(nanos) => task::pause(Need::Room, nanos).await,
                Verdict::Collect => task::pause(Need::Collection, 0).await,
                _ => return Err(self.refusal.take().unwrap_or_else(|| self.over_budget(bytes))),
            }
        }
    }

    pub fn over_budget(&self, bytes: usize) -> Error {
        Error::over_budget(bytes, self.queue.ledger.lock().taken(), self.wish.claimant.budget)
    }

    /// Notes that the driver had no room for what was granted, and passes on any other error. The
    /// first time, idle memory may have been all that was in the way.
    pub fn turned_down(&mut self, error: Error) -> Result<()> {
        self.wish.turned_down = self.refusal.replace(error.into_shortage()?).is_some();
        Ok(())
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        if self.has_waited {
            self.queue.change(|ledger| _ = ledger.forget(&mut self.wish));
        }
    }
}

/// Memory that is its holder's until this is dropped.
pub(crate) struct Claim {
    queue: &'static MemoryQueue,
    grant: Grant,
}

impl Claim {
    pub fn split(&mut self, bytes: usize) -> Self {
        Self { queue: self.queue, grant: self.grant.split(bytes) }
    }

    /// As [`Ledger::grow`].
    pub fn grow(&mut self, bytes: usize) -> bool {
        bytes == 0 || self.queue.ledger.lock().grow(&mut self.grant, bytes, self.queue.budget())
    }

    /// As [`Ledger::pass`].
    pub fn pass(&mut self) {
        self.queue.change(|ledger| ledger.pass(&mut self.grant));
    }

    pub fn into_reserve(self, number: u64) -> Reserve {
        self.queue.ledger.lock().open_reserve(number, &self.grant);
        Reserve { claim: self, number }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.grant.bytes > 0 {
            self.queue.change(|ledger| ledger.give_back(&self.grant));
        }
    }
}

/// A claim that others draw on.
pub(crate) struct Reserve {
    claim: Claim,
    number: u64,
}

impl Drop for Reserve {
    fn drop(&mut self) {
        self.claim.queue.ledger.lock().close_reserve(self.number, &mut self.claim.grant);
    }
}
