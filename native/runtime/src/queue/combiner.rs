//! Lets the calls of many threads share one queue and one wait.
//!
//! A dispatcher thread takes the waiting calls in rounds: it queues them all, and waits once. It is
//! a thread of its own because a wait cannot be cut short, and a caller that waited for a round
//! could be stuck behind another's kernel. As it is, a caller leaves a round that fails or stalls,
//! and makes its call again alone. So a call that comes here must be safe to run twice.

use super::spin;
use crate::clock::now;
use crate::error::Result;
use crate::rank;
use crate::sync::Mutex;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicUsize};
use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

/// A round has stalled if its wait takes longer than this.
const STALL_NANOS: i64 = 4_000_000;
/// The same for queueing its calls, which threads that have left an earlier round slow down.
const QUEUEING_STALL_NANOS: i64 = 50_000_000;
/// After two callers have met, others are expected for this long.
const CONTENDED_NANOS: i64 = 5_000_000;
const SPIN_NANOS: i64 = 200_000;
const DISPATCHER_IDLE: Duration = Duration::from_millis(250);

/// Calls that share one wait. Dropping it waits for them.
pub(crate) trait Round: Sized + 'static {
    type Call: Send + Sync;

    fn open(first: &Self::Call) -> Result<Self>;

    /// An error fails this call alone.
    fn add(&mut self, call: Arc<Self::Call>) -> Result<()>;

    fn finish(self) -> Result<()>;
}

const WAITING: u8 = 0;
const DONE: u8 = 1;
const FAILED: u8 = 2;

struct Ticket<C> {
    /// Weak, so that a caller who leaves before its turn leaves nothing behind.
    call: Weak<C>,
    state: AtomicU8,
    /// When its turn came.
    started: AtomicI64,
    asleep: AtomicBool,
    caller: Thread,
}

struct Line<C> {
    tickets: VecDeque<Arc<Ticket<C>>>,
    dispatcher: Option<Thread>,
}

pub(crate) struct Combiner<R: Round> {
    line: Mutex<Line<R::Call>, rank::Combiner>,
    /// The length of the line, for a dispatcher that spins.
    waiting: AtomicUsize,
    /// Callers whose rounds have ended. They wake each other, which keeps the dispatcher free.
    sleepers: Mutex<VecDeque<Thread>, rank::Combiner>,
    callers: AtomicUsize,
    contended_until: AtomicI64,
    /// When the present round counts as stalled, or the largest number if there is none.
    deadline: AtomicI64,
}

/// Counts a thread among those that are making a call which could be combined.
pub(crate) struct Caller<R: Round>(&'static Combiner<R>);

impl<R: Round> Drop for Caller<R> {
    fn drop(&mut self) {
        self.0.callers.fetch_sub(1, Relaxed);
    }
}

impl<R: Round> Caller<R> {
    /// How many threads are making such a call, this one included.
    pub fn competitors(&self) -> usize {
        self.0.callers.load(Relaxed).max(1 + usize::from(self.has_company()))
    }

    /// A lone thread is faster on its own.
    pub fn has_company(&self) -> bool {
        let combiner = self.0;
        let until = combiner.contended_until.load(Relaxed);
        let met = combiner.callers.load(Relaxed) > 1;
        // Zero spares a lone thread the clock.
        let time = if met || until > 0 { now() } else { 0 };
        if met && until < time + CONTENDED_NANOS / 2 {
            combiner.contended_until.store(time + CONTENDED_NANOS, Relaxed);
        } else if time > until {
            combiner.contended_until.store(0, Relaxed);
        }
        met || time < until
    }

    pub fn is_stalled(&self) -> bool {
        self.0.deadline.load(Relaxed) < now()
    }

    /// Returns when the call's turn came, once the call has ended well. Otherwise the call may or
    /// may not have run, or run yet.
    pub fn run(&self, call: &Arc<R::Call>) -> Option<i64> {
        let combiner = self.0;
        let ticket = Arc::new(Ticket {
            call: Arc::downgrade(call),
            state: WAITING.into(),
            started: 0.into(),
            asleep: false.into(),
            caller: thread::current(),
        });
        let ahead = combiner.join(&ticket)?;
        let ended = || ticket.state.load(SeqCst) != WAITING;
        if !spin::until(ended, SPIN_NANOS, combiner.callers.load(Relaxed) + 1) {
            ticket.asleep.store(true, SeqCst);
            let patience = Duration::from_nanos(STALL_NANOS as u64 + 20_000 * ahead as u64);
            while !ended() && !self.is_stalled() {
                thread::park_timeout(patience);
            }
        }
        // A ticket that is marked as failed is never put among the sleepers, who must each wake two.
        let outcome = ticket.state.compare_exchange(WAITING, FAILED, SeqCst, Acquire);
        combiner.wake(2);
        (outcome == Err(DONE)).then(|| ticket.started.load(Relaxed))
    }
}

impl<R: Round> Combiner<R> {
    pub const fn new() -> Self {
        Self {
            line: Mutex::new(Line { tickets: VecDeque::new(), dispatcher: None }),
            waiting: AtomicUsize::new(0),
            sleepers: Mutex::new(VecDeque::new()),
            callers: AtomicUsize::new(0),
            contended_until: AtomicI64::new(0),
            deadline: AtomicI64::new(i64::MAX),
        }
    }

    pub fn enter(&'static self) -> Caller<R> {
        self.callers.fetch_add(1, Relaxed);
        Caller(self)
    }

    /// Returns how many are ahead in the line, unless no dispatcher can be started.
    fn join(&'static self, ticket: &Arc<Ticket<R::Call>>) -> Option<usize> {
        let mut line = self.line.lock();
        if line.dispatcher.is_none() {
            let builder = thread::Builder::new().name("kernelbind-dispatcher".into());
            line.dispatcher = Some(builder.spawn(|| self.dispatch()).ok()?.thread().clone());
        }
        line.tickets.push_back(ticket.clone());
        let ahead = self.waiting.fetch_add(1, Relaxed);
        let dispatcher = line.dispatcher.clone().filter(|_| ahead == 0);
        drop(line);
        dispatcher.inspect(Thread::unpark);
        Some(ahead)
    }

    fn next(&self) -> Option<Arc<Ticket<R::Call>>> {
        let mut line = self.line.lock();
        line.tickets.pop_front().inspect(|_| _ = self.waiting.fetch_sub(1, Relaxed))
    }

    fn dispatch(&self) {
        let mut tickets = Vec::new();
        while self.await_calls() {
            self.deadline.store(now() + QUEUEING_STALL_NANOS, Relaxed);
            let ended = catch_unwind(AssertUnwindSafe(|| self.run_round(&mut tickets)));
            self.deadline.store(i64::MAX, Relaxed);
            self.announce(tickets.drain(..), if ended.unwrap_or(false) { DONE } else { FAILED });
        }
    }

    /// Returns false if the dispatcher has been idle for so long that it is to end.
    fn await_calls(&self) -> bool {
        let any = || self.waiting.load(Relaxed) > 0;
        if spin::until(any, SPIN_NANOS, self.callers.load(Relaxed) + 1) {
            return true;
        }
        let end = now() + DISPATCHER_IDLE.as_nanos() as i64;
        while !any() && now() < end {
            thread::park_timeout(DISPATCHER_IDLE);
        }
        let mut line = self.line.lock();
        if line.tickets.is_empty() {
            line.dispatcher = None;
        }
        line.dispatcher.is_some()
    }

    /// Takes half of the callers at most, so that the others prepare their calls meanwhile.
    fn run_round(&self, tickets: &mut Vec<Arc<Ticket<R::Call>>>) -> bool {
        let most = (self.callers.load(Relaxed) / 2).clamp(2, 32);
        let mut round = None;
        while tickets.len() < most
            && let Some(ticket) = self.next()
        {
            let Some(call) = ticket.call.upgrade() else { continue };
            ticket.started.store(now(), Relaxed);
            tickets.push(ticket);
            round = round.or_else(|| R::open(&call).ok());
            if round.as_mut().is_none_or(|round| round.add(call).is_err()) {
                self.announce(tickets.pop().into_iter(), FAILED);
            }
        }
        self.deadline.store(now() + STALL_NANOS, Relaxed);
        round.is_some_and(|round| round.finish().is_ok())
    }

    fn announce(&self, tickets: impl Iterator<Item = Arc<Ticket<R::Call>>>, state: u8) {
        let mut sleepers = self.sleepers.lock();
        let mut one_is_awake = false;
        for ticket in tickets {
            if ticket.state.compare_exchange(WAITING, state, SeqCst, Relaxed).is_ok() {
                if ticket.asleep.load(SeqCst) {
                    sleepers.push_back(ticket.caller.clone());
                } else {
                    one_is_awake = true;
                }
            }
        }
        drop(sleepers);
        if !one_is_awake {
            self.wake(1);
        }
    }

    fn wake(&self, count: usize) {
        for _ in 0..count {
            let Some(sleeper) = self.sleepers.lock().pop_front() else { return };
            sleeper.unpark();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[derive(Default)]
    struct Call {
        refused: bool,
        /// The round's wait lasts for as long as this is set.
        endless: AtomicBool,
        runs: AtomicUsize,
    }

    struct Calls(Vec<Arc<Call>>);

    impl Round for Calls {
        type Call = Call;

        fn open(_: &Call) -> Result<Self> {
            Ok(Self(Vec::new()))
        }

        fn add(&mut self, call: Arc<Call>) -> Result<()> {
            if call.refused {
                return Err(Error::Invalid("refused".into()));
            }
            self.0.push(call);
            Ok(())
        }

        fn finish(self) -> Result<()> {
            for call in self.0 {
                while call.endless.load(SeqCst) {
                    thread::sleep(Duration::from_millis(1));
                }
                call.runs.fetch_add(1, SeqCst);
            }
            Ok(())
        }
    }

    #[test]
    fn a_call_that_ends_well_has_run_once_whatever_fails_beside_it() {
        static COMBINER: Combiner<Calls> = Combiner::new();
        let combined = AtomicUsize::new(0);
        let work = |refused| {
            for _ in 0..500 {
                let call = Arc::new(Call { refused, ..Call::default() });
                if COMBINER.enter().run(&call).is_some() {
                    assert_eq!((call.runs.load(SeqCst), Arc::strong_count(&call)), (1, 1));
                    combined.fetch_add(1, Relaxed);
                }
            }
        };
        thread::scope(|scope| (0..8).for_each(|index| _ = scope.spawn(move || work(index == 0))));
        assert!(combined.into_inner() > 0);
    }

    #[test]
    fn callers_leave_a_round_that_stalls() {
        static COMBINER: Combiner<Calls> = Combiner::new();
        let long = Arc::new(Call { endless: true.into(), ..Call::default() });
        assert_eq!(COMBINER.enter().run(&long), None);
        let short = Arc::new(Call::default());
        while Arc::strong_count(&long) == 1 {
            thread::yield_now();
        }
        assert_eq!(COMBINER.enter().run(&short), None);
        assert_eq!(Arc::strong_count(&short), 1);
        long.endless.store(false, SeqCst);
        while COMBINER.enter().run(&short).is_none() {}
    }
}
