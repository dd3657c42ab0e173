//! A device, and the life of its one context.

use crate::cl::{self, DeviceId, PlatformId};
use crate::context::Context;
use crate::ledger::{Kind, Ledger, Usage};
use crate::{Properties, Result, reaper, settings};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::time::Instant;

pub struct Device {
    pub properties: Properties,
    platform: PlatformId,
    pub(crate) id: DeviceId,
    ledger: Ledger,
    /// Whether kernels see host memory as it is. The first context finds out.
    coherent: std::sync::OnceLock<bool>,
    slot: Mutex<Slot>,
    /// Held by whoever looks at the context without using it. When `trim` returns, no such look
    /// is keeping the context alive.
    cleaning: Mutex<()>,
}

#[derive(Default)]
struct Slot {
    /// Alive for as long as anything uses it.
    context: Weak<Context>,
    /// Keeps it alive beyond that, with when it was last seen in use.
    lingering: Option<(Arc<Context>, Instant)>,
}

impl Device {
    pub(crate) fn new(platform: PlatformId, id: DeviceId, properties: Properties) -> Self {
        let (ledger, coherent, slot, cleaning) = Default::default();
        Self { properties, platform, id, ledger, coherent, slot, cleaning }
    }

    /// The working context, made anew if there is none or it is lost.
    pub(crate) fn context(&'static self) -> Result<Arc<Context>> {
        let mut slot = self.slot.lock();
        let context = match slot.context.upgrade() {
            Some(context) if context.alive().is_ok() => context,
            lost => {
                // No later sweep reaches it, and its idle memory counts against the budget.
                if let Some(lost) = lost {
                    lost.sweep(None);
                }
                *slot = Slot::default();
                if self.properties.is_oclgrind() {
                    cl::take_turns();
                }
                let il = self.properties.create_program_with_il;
                let create = || cl::Context::new(self.platform, self.id, il, &self.ledger);
                let cl = kernelbind_process::starting_driver(create)
                    .map_err(|error| self.properties.explain(error))?;
                let coherent = match self.coherent.get() {
                    Some(&known) => known,
                    None => self.properties.is_cpu() && crate::coherence::probe(&cl)?,
                };
                Arc::new(Context::new(self, cl, *self.coherent.get_or_init(|| coherent)))
            }
        };
        slot.context = Arc::downgrade(&context);
        let lingers = !settings::linger().is_zero();
        slot.lingering = lingers.then(|| (context.clone(), Instant::now()));
        drop(slot);
        reaper::ensure_running();
        Ok(context)
    }

    /// Releases everything that is idle.
    pub fn trim(&self) {
        self.sweep(None);
    }

    /// To be called after each disposal: with no lingering, it leaves nothing idle.
    pub fn disposed(&self) {
        if settings::linger().is_zero() {
            self.trim();
        }
    }

    /// Releases what has been idle since `before`, or all that is idle.
    pub(crate) fn sweep(&self, before: Option<Instant>) {
        let _cleaning = self.cleaning.lock();
        let mut slot = self.slot.lock();
        let in_use = slot.context.strong_count() > 1;
        if let Some((_, used)) = slot.lingering.as_mut().filter(|_| in_use) {
            *used = Instant::now();
        }
        let context = slot.context.upgrade();
        slot.lingering.take_if(|(_, used)| !in_use && before.is_none_or(|before| *used <= before));
        drop(slot);
        if let Some(context) = context {
            context.sweep(before);
        }
    }

    pub(crate) fn has_context(&self) -> bool {
        self.slot.lock().context.strong_count() > 0
    }

    pub fn usage(&self) -> Usage {
        let _cleaning = self.cleaning.lock();
        let mut usage = self.ledger.usage();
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
}
