//! A device, and the life of its one context.

use super::state::Context;
use crate::accounting::Counters;
use crate::cl::{self, DeviceInfo};
use crate::error::Result;
use crate::memory::{coherence, parallel};
use crate::protocol::{Claimant, Kind, Properties, Quirk, Usage};
use crate::sync::Mutex;
use crate::{rank, settings};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const BETWEEN_SWEEPS: Duration = Duration::from_millis(250);
/// Even with no lingering, an open binding keeps its memory this long between calls.
const SHORTEST_IDLE: Duration = Duration::from_millis(250);
const GAPS_KEPT: u32 = 4;
/// Beyond this, what a context holds costs more than what the driver leaks for a new one.
const LONGEST_LEARNED: Duration = Duration::from_secs(600);

/// How much longer to linger, after a gap in which the context ended. A gap that no allowed linger
/// would have bridged teaches nothing.
fn learn(learned: Duration, gap: Duration) -> Duration {
    if gap > LONGEST_LEARNED {
        Duration::ZERO
    } else {
        learned.max(GAPS_KEPT * gap).min(LONGEST_LEARNED)
    }
}

pub struct Device {
    pub properties: Properties,
    index: usize,
    pub(crate) info: DeviceInfo,
    counters: Counters,
    /// Whether kernels see host memory as it is. The first context finds out.
    coherent: std::sync::OnceLock<bool>,
    slot: Mutex<Slot, rank::DeviceContext>,
    /// A sweep or a count of usage holds a brief reference to the context. They run one at a time,
    /// so that no such reference keeps the context alive when `trim` returns.
    cleaning: Mutex<(), rank::DeviceCleanup>,
}

#[derive(Default)]
struct Slot {
    /// Alive for as long as anything uses it.
    context: Weak<Context>,
    /// Keeps it alive beyond that, with when it was last seen in use.
    lingering: Option<(Arc<Context>, Instant)>,
    /// When the context was last in use, if it has since been released for being idle.
    expired: Option<Instant>,
    /// How much longer than the default the context lingers. Drivers leak for each context, so one
    /// that had to be made again is kept well beyond the gap that ended the last.
    learned: Duration,
    /// Whether a thread runs [`Device::reap`].
    is_reaped: bool,
}

/// Keeps the driver's context, and nothing that we have made in it.
pub struct KeptContext {
    cl: Arc<cl::Context>,
    ours: Weak<Context>,
}

impl KeptContext {
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.cl, &other.cl)
    }

    pub fn is_in_use(&self) -> bool {
        self.ours.strong_count() > 0
    }
}

impl Device {
    pub(crate) fn new(index: usize, info: DeviceInfo, properties: Properties) -> Self {
        let (counters, coherent, slot, cleaning) = Default::default();
        Self { properties, index, info, counters, coherent, slot, cleaning }
    }

    /// The working context, made anew if there is none or it is lost.
    pub(crate) fn context(&'static self) -> Result<Arc<Context>> {
        let mut slot = self.slot.lock();
        let context = match slot.context.upgrade() {
            Some(context) if context.alive().is_ok() => context,
            lost => {
                // Sweep a lost context now: no later sweep will, and its memory counts in the
                // budget.
                if let Some(lost) = lost {
                    lost.sweep(None);
                }
                let gap = slot.expired.map_or(Duration::ZERO, |used| used.elapsed());
                *slot = Slot {
                    learned: learn(slot.learned, gap),
                    is_reaped: slot.is_reaped,
                    ..Slot::default()
                };
                if self.properties.has(Quirk::NotThreadSafe) {
                    cl::serialize_calls();
                }
                let create = || cl::Context::new(&self.info, &self.properties, &self.counters);
                let cl = kernelbind_process::starting_driver(create)
                    .map_err(|error| error.on(&self.properties))?;
                let coherent = match self.coherent.get() {
                    Some(&known) => known,
                    None => self.properties.is_cpu() && coherence::probe(&cl)?,
                };
                Arc::new(Context::new(self.index, cl, *self.coherent.get_or_init(|| coherent)))
            }
        };
        slot.context = Arc::downgrade(&context);
        let lingers = !settings::linger().is_zero();
        slot.lingering = lingers.then(|| (context.clone(), Instant::now()));
        if !slot.is_reaped {
            let thread = std::thread::Builder::new().name("kernelbind-reaper".into());
            let started = thread.spawn(|| self.reap());
            slot.is_reaped = started.inspect_err(|error| log::warn!("no reaper: {error}")).is_ok();
        }
        Ok(context)
    }

    /// Makes the context ahead of its use, if it would linger until then.
    pub fn prepare(&'static self) -> Result<()> {
        if settings::linger().is_zero() { Ok(()) } else { self.context().map(drop) }
    }

    pub fn keep_context(&self) -> Option<KeptContext> {
        let _cleaning = self.cleaning.lock();
        let context = self.slot.lock().context.upgrade()?;
        Some(KeptContext { cl: context.cl.clone(), ours: Arc::downgrade(&context) })
    }

    /// Releases everything that is idle.
    pub fn trim(&self) {
        self.sweep(None);
    }

    /// The bytes that a claimant could have at once.
    pub fn room(&self, claimant: &Claimant) -> usize {
        self.counters.memory.room(claimant).0
    }

    /// To be called after each disposal. If idle objects are not to be kept, it releases them.
    pub fn disposed(&self) {
        if settings::linger().is_zero() {
            self.trim();
        }
    }

    pub fn usage(&self) -> Usage {
        let _cleaning = self.cleaning.lock();
        let mut usage = self.counters.usage();
        let slot = self.slot.lock();
        if slot.lingering.is_some() && slot.context.strong_count() == 1 {
            usage.idle = usage.held;
            // Objects of a lost context may still be open beside the idle one.
            if usage.held[Kind::Context as usize].objects == 1 {
                return usage;
            }
            usage.idle = Default::default();
            usage.add_idle(Kind::Context, 0);
        }
        let context = slot.context.upgrade();
        drop(slot);
        if let Some(context) = context {
            context.count_idle(&mut usage);
        }
        usage
    }

    /// Releases idle objects for as long as there is a context.
    fn reap(&self) {
        loop {
            std::thread::sleep(BETWEEN_SWEEPS);
            if let Some(before) = Instant::now().checked_sub(settings::linger().max(SHORTEST_IDLE))
            {
                self.sweep(Some(before));
            }
            let mut slot = self.slot.lock();
            if slot.context.strong_count() == 0 {
                slot.is_reaped = false;
                return parallel::stop_threads();
            }
        }
    }

    /// Releases what has been idle since `before`, or all that is idle.
    fn sweep(&self, before: Option<Instant>) {
        let _cleaning = self.cleaning.lock();
        let mut slot = self.slot.lock();
        let in_use = slot.context.strong_count() > 1;
        if let Some((_, used)) = slot.lingering.as_mut().filter(|_| in_use) {
            *used = Instant::now();
        }
        let context = slot.context.upgrade();
        if before.is_none() || settings::linger_millis().is_some() {
            (slot.expired, slot.learned) = Default::default();
        }
        // Memory costs little to take again, so only the rest lingers for longer.
        let long_before = before.map(|before| before.checked_sub(slot.learned));
        let is_due = |used: Instant| long_before.is_none_or(|at| at.is_some_and(|at| used <= at));
        if let Some((_, used)) = slot.lingering.take_if(|(_, used)| !in_use && is_due(*used)) {
            slot.expired =
                (before.is_some() && settings::linger_millis().is_none()).then_some(used);
        }
        drop(slot);
        if let Some(context) = context {
            context.sweep_memory(before);
            if long_before != Some(None) {
                context.sweep(long_before.flatten());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, learn};

    #[test]
    fn the_learned_linger_is_bounded_and_a_nightly_job_learns_none() {
        let after = |gap| learn(Duration::from_secs(20), Duration::from_secs(gap)).as_secs();
        assert_eq!([4, 10, 500, 86_400].map(after), [20, 40, 600, 0]);
    }
}
