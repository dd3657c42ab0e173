//! Built programs, shared between bindings and kept for a while after the last.

use super::kernel_stats::KernelStats;
use super::trust::Trust;
use crate::error::Result;
use crate::protocol::{Code, KernelInfo, Kind, Usage};
use crate::queue::watchdog;
use crate::sync::Mutex;
use crate::{cl, rank};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Instant;

const MOST_IDLE: usize = 64;

pub(crate) struct Program {
    /// For each kernel, the objects that no launch is using. They are released before the program.
    idle_kernels: Mutex<Vec<Vec<cl::Kernel>>, rank::Kernels>,
    pub cl: cl::Program,
    pub kernels: Vec<KernelInfo>,
    /// One for each kernel.
    pub stats: Vec<KernelStats>,
    pub trust: Vec<Trust>,
    pub code: Code,
    /// Whether a kernel may depend on its work-group, and whether on the size of its range.
    pub may_use_groups: bool,
    pub may_ask_size: bool,
    pub may_print: bool,
    pub has_globals: bool,
    /// The same for every build of the same code.
    pub fingerprint: u64,
}

impl Program {
    fn new(context: &cl::Context, code: &Code, cl: cl::Program) -> Result<Self> {
        let (has_globals, may_print) = cl.effects(context, code)?;
        let describe = |name: String| {
            cl::Kernel::new(context, &cl, &name)?.describe(context, name, has_globals)
        };
        let kernels = cl.kernel_names()?.into_iter().map(describe).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            idle_kernels: Mutex::new(kernels.iter().map(|_| Vec::new()).collect()),
            cl,
            stats: kernels.iter().map(|_| KernelStats::default()).collect(),
            trust: kernels.iter().map(|_| Trust::default()).collect(),
            kernels,
            code: code.clone(),
            may_use_groups: code.may_name(&["local", "group", "barrier", "asm"]),
            may_ask_size: code.may_name(&["global_size"]),
            fingerprint: BuildHasherDefault::<DefaultHasher>::new().hash_one(code),
            may_print,
            has_globals,
        })
    }

    /// Lends a kernel object, which has to be one thread's from setting its arguments to queueing it.
    pub fn with_kernel<T>(
        &self,
        context: &cl::Context,
        index: usize,
        work: impl FnOnce(&mut cl::Kernel) -> Result<T>,
    ) -> Result<T> {
        let idle = self.idle_kernels.lock()[index].pop();
        let create = || cl::Kernel::new(context, &self.cl, &self.kernels[index].name);
        let mut kernel = idle.map_or_else(create, Ok)?;
        let result = work(&mut kernel);
        self.idle_kernels.lock()[index].push(kernel);
        result
    }
}

/// Locked during the build, so that threads that ask for one program at once build it once.
type Slot = Mutex<Option<Arc<Program>>, rank::ProgramBuild>;

struct Cached {
    slot: Arc<Slot>,
    used: Instant,
}

impl Cached {
    /// Call it with the cache locked. Nobody else can then reach an unshared slot, so locking the
    /// slot never waits for a build.
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.slot) == 1
            && self.slot.lock().as_ref().is_none_or(|program| Arc::strong_count(program) == 1)
    }

    /// As [`Self::is_idle`], it never waits for a build.
    fn drop_idle_kernels(&self) {
        if Arc::strong_count(&self.slot) == 1
            && let Some(program) = &*self.slot.lock()
        {
            program.idle_kernels.lock().iter_mut().for_each(Vec::clear);
        }
    }
}

#[derive(Default)]
pub(crate) struct Programs {
    cache: Mutex<HashMap<Code, Cached>, rank::ProgramCache>,
}

impl Programs {
    /// The program, with the compiler's log if it had to be built. One with global variables is
    /// never shared.
    pub fn get(
        &self,
        context: &cl::Context,
        code: &Code,
    ) -> Result<(Arc<Program>, Option<String>)> {
        let slot = self.slot(code);
        let mut built = slot.lock();
        if let Some(program) = &*built {
            return Ok((program.clone(), None));
        }
        let _timed = watchdog::watch_build();
        let (program, log) = cl::on_compiler_stack(|| {
            let (cl, log) = cl::Program::build(context, code)?;
            Ok((Arc::new(Program::new(context, code, cl)?), log))
        })?;
        *built = (!program.has_globals).then(|| program.clone());
        Ok((program, Some(log)))
    }

    fn slot(&self, code: &Code) -> Arc<Slot> {
        let mut cache = self.cache.lock();
        if let Some(cached) = cache.get_mut(code) {
            cached.used = Instant::now();
            return cached.slot.clone();
        }
        let mut idle: Vec<_> = cache.values().filter(|it| it.is_idle()).map(|it| it.used).collect();
        idle.sort_by(|a, b| b.cmp(a));
        let too_old = idle.get(MOST_IDLE - 1).copied();
        let evicted: Vec<_> =
            cache.extract_if(|_, it| Some(it.used) <= too_old && it.is_idle()).collect();
        let slot = Arc::new(Slot::default());
        cache.insert(code.clone(), Cached { slot: slot.clone(), used: Instant::now() });
        drop(cache);
        drop(evicted);
        slot
    }

    pub fn sweep(&self, before: Option<Instant>) {
        let expired = |_: &Code, cached: &mut Cached| {
            if before.is_none() {
                cached.drop_idle_kernels();
            }
            let idle = cached.is_idle();
            if !idle {
                cached.used = Instant::now();
            }
            idle && before.is_none_or(|before| cached.used <= before)
        };
        let evicted: Vec<_> = self.cache.lock().extract_if(expired).collect();
        drop(evicted);
    }

    pub fn count_idle(&self, usage: &mut Usage) {
        for cached in self.cache.lock().values() {
            if cached.is_idle()
                && let Some(program) = &*cached.slot.lock()
            {
                usage.add_idle(Kind::Program, 0);
                program
                    .idle_kernels
                    .lock()
                    .iter()
                    .flatten()
                    .for_each(|_| usage.add_idle(Kind::Kernel, 0));
            }
        }
    }
}
