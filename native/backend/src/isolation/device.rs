//! An isolated device. The caller's keys are its own, so they stay the same from one helper to the
//! next: a binding is built again in each, and an array or a job knows the one that it belongs to. So
//! does a binding with global variables.

use super::helper::{Helper, Regions};
use super::messages::Question;
use super::supervisor::{Anchor, Supervisor};
use crate::local::lets_go;
use kernelbind_runtime::{
    Action, Call, Claimant, Code, Command, Contents, Error, Gate, Handles, HostMemory, Memory,
    Mode, Place, ProgramInfo, Region, Reply, Result, Usage, settings, task,
};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

const NO_LOANS: &str =
    "an isolated device's handles are in another process; borrow from one that is not isolated";
const LOST_ARRAY: &str = "it is given an array or image of an earlier helper, whose device arrays are \
    lost; dispose of it, and make it again";
const LOST_GLOBALS: &str = "its program may have global variables, whose values are lost with an \
    earlier helper; dispose of this binding, and bind again";

const LOST_RESERVE: &str = "the bytes of its thread's scope are lost with an earlier helper; close \
    the scope, and open another";

struct Binding {
    code: Code,
    timed: bool,
    claimant: Claimant,
    kernels: Reply,
    names: Vec<Arc<str>>,
    build_log: Reply,
    /// Its key in each helper that has built it.
    built: Mutex<Vec<(Weak<Helper>, u64)>>,
    /// The helper that holds its program's global variables, if that may have any.
    globals: Option<Anchor>,
}

impl Binding {
    fn key_in(&self, helper: &Arc<Helper>) -> Result<u64> {
        let mut built = self.built.lock();
        built.retain(|(known, _)| known.strong_count() > 0);
        if let Some(&(_, key)) =
            built.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(helper))
        {
            return Ok(key);
        }
        let key = helper
            .call(Call::Bind {
                code: self.code.clone(),
                timed: self.timed,
                claimant: self.claimant,
            })?
            .key();
        built.push((Arc::downgrade(helper), key));
        Ok(key)
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        for (helper, binding) in self.built.get_mut().drain(..) {
            _ = helper.upgrade().map(|helper| helper.call(Call::Unbind { binding }));
        }
    }
}

struct Allocation {
    memory: Option<Arc<HostMemory>>,
    key: u64,
    helper: Anchor,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.memory = None;
        _ = self.helper.call(Call::Free { allocation: self.key });
    }
}

/// What a call or a job has told its helper of.
struct Work {
    helper: Arc<Helper>,
    regions: Regions,
    kernels: Vec<Arc<str>>,
    /// A plain call anchors nothing, so its helper may be replaced meanwhile.
    _anchor: Option<Anchor>,
}

impl Work {
    fn note_kernel(&mut self, name: &Arc<str>) {
        if !self.kernels.contains(name) {
            self.kernels.push(name.clone());
            self.helper.process.kernels.lock().push(name.clone());
        }
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let mut running = self.helper.process.kernels.lock();
        for name in &self.kernels {
            running.iter().position(|it| it == name).map(|index| running.swap_remove(index));
        }
    }
}

pub struct Isolated {
    supervisor: Arc<Supervisor>,
    bindings: Handles<Gate<Binding>>,
    allocations: Handles<Allocation>,
    /// By ticket, the batches that no call is working on.
    batches: Mutex<BTreeMap<u64, Work>>,
    /// By number.
    reserves: Mutex<BTreeMap<u64, Weak<Allocation>>>,
}

impl Isolated {
    pub fn new(index: usize, limit: Duration) -> Arc<Self> {
        Arc::new(Self {
            supervisor: Supervisor::new(index, limit),
            bindings: Handles::new("binding"),
            allocations: Handles::new("array or image"),
            batches: Mutex::default(),
            reserves: Mutex::default(),
        })
    }

    pub fn host_memory(&self, allocation: u64) -> Result<Arc<HostMemory>> {
        Ok(self.allocations.get(allocation)?.memory.clone().expect("it is a host array"))
    }

    /// # Safety
    /// As for [`crate::call`].
    pub async unsafe fn call(&self, call: Call) -> Result<Reply> {
        let ends_helper =
            matches!(call, Call::Trim {}) || lets_go(&call) && settings::linger().is_zero();
        // SAFETY: passed on to the caller.
        let reply = unsafe { self.forward(call) }.await;
        if ends_helper {
            self.supervisor.end_if_unused();
        }
        reply
    }

    async unsafe fn forward(&self, call: Call) -> Result<Reply> {
        let if_running = |call| self.supervisor.running().and_then(|it| it.call(call).ok());
        if matches!(call, Call::Bind { .. } | Call::Unbind { .. }) {
            task::blocking().await;
        }
        match call {
            Call::Devices {} => return self.supervisor.helper()?.call(call),
            Call::Measure {} => {
                return Ok(if_running(call).unwrap_or_else(|| Reply::of(&Usage::default())));
            }
            Call::Room { claimant } => {
                return Ok(if_running(call).unwrap_or(Reply::Key { key: claimant.budget as u64 }));
            }
            Call::Trim {} => {
                if_running(call);
                self.supervisor.running().map(|it| it.tell(Question::Shrink));
            }
            Call::Bind { code, timed, claimant } => return self.bind(code, timed, claimant),
            Call::Kernels { binding } => return Ok(self.bindings.enter(binding)?.kernels.clone()),
            Call::BuildLog { binding } => {
                return Ok(self.bindings.enter(binding)?.build_log.clone());
            }
            Call::Binary { binding } => {
                let (binding, helper) = (self.bindings.enter(binding)?, self.supervisor.helper()?);
                return helper.call(Call::Binary { binding: binding.key_in(&helper.helper)? });
            }
            // A helper registers no array, and is not started for a context alone.
            Call::Release { .. } | Call::Prepare {} | Call::Resume {} | Call::Wakeups {} => {}
            Call::Unbind { binding } => {
                if self.bindings.dispose(binding) {
                    self.supervisor.bindings.fetch_sub(1, Relaxed);
                }
            }
            Call::Allocate { contents, claimant } => {
                return self.allocate(contents, claimant).await;
            }
            Call::Free { allocation } => drop(self.allocations.remove(allocation)),
            Call::Submit { command } => {
                let is_batch = command.mode == Mode::Batch;
                let open = is_batch.then(|| self.batches.lock().remove(&task::ticket())).flatten();
                let mut work = open.map_or_else(|| self.work(command.mode), Ok)?;
                // SAFETY: passed on to the caller.
                let reply = unsafe { self.submit(&mut work, command) }.await;
                if is_batch {
                    self.batches.lock().insert(task::ticket(), work);
                }
                return reply;
            }
            Call::Deliver { .. } | Call::Finish {} => {
                let work =
                    self.batches.lock().remove(&task::ticket()).ok_or(Error::Disposed("batch"))?;
                let goes_on = matches!(call, Call::Deliver { .. });
                let reply = work.helper.forward(call, &work.regions).await;
                if goes_on {
                    self.batches.lock().insert(task::ticket(), work);
                }
                return reply;
            }
            Call::Abandon {} => {
                let work = self.batches.lock().remove(&task::ticket());
                if let Some(helper) =
                    work.as_ref().map(|it| it.helper.clone()).or_else(|| self.supervisor.running())
                {
                    return helper.forward(call, &Regions::new()).await;
                }
            }
        }
        Ok(Reply::NOTHING)
    }

    fn work(&self, mode: Mode) -> Result<Work> {
        let anchor = self.supervisor.helper()?;
        let (helper, _anchor) =
            (anchor.helper.clone(), Some(anchor).filter(|_| mode != Mode::Direct));
        Ok(Work { helper, regions: Regions::new(), kernels: Vec::new(), _anchor })
    }

    fn bind(&self, code: Code, timed: bool, claimant: Claimant) -> Result<Reply> {
        let helper = self.supervisor.helper()?.helper;
        let (kernels, build_log) = (Reply::NOTHING, Reply::NOTHING);
        let (names, built, globals) = Default::default();
        let mut binding =
            Binding { code, timed, claimant, kernels, names, build_log, built, globals };
        let key = binding.key_in(&helper)?;
        binding.kernels = helper.call(Call::Kernels { binding: key })?;
        binding.build_log = helper.call(Call::BuildLog { binding: key })?;
        if let Some(ProgramInfo { kernels }) = binding.kernels.decode() {
            let names = kernels.iter().map(|it| it.name_in_source().unwrap_or("an expression"));
            binding.names = names.map(Arc::from).collect();
            if kernels.iter().any(|it| it.has_globals) {
                // Should this be a newer helper, no kernel has changed them yet.
                binding.globals = Some(self.supervisor.helper()?);
            }
        }
        helper
            .builds
            .fetch_add(usize::from(!matches!(binding.build_log, Reply::Nothing {})), Relaxed);
        self.supervisor.bindings.fetch_add(1, Relaxed);
        Ok(Reply::Key { key: self.bindings.insert(Gate::new(binding)) })
    }

    async fn allocate(&self, contents: Contents, claimant: Claimant) -> Result<Reply> {
        let viewed =
            if let Contents::Array { bytes, on_host: true, .. } = contents { bytes } else { 0 };
        self.check_reserve(&claimant)?;
        let helper = self.supervisor.helper()?;
        let key = helper
            .helper
            .forward(Call::Allocate { contents, claimant }, &Regions::new())
            .await?
            .key();
        let mut allocation = Allocation { memory: None, key, helper };
        if viewed > 0 {
            allocation.memory = Some(Arc::new(allocation.helper.helper.map(key, viewed)?));
        }
        let allocation = Arc::new(allocation);
        if let Contents::Reserve { number, .. } = contents {
            let mut reserves = self.reserves.lock();
            reserves.retain(|_, it| it.strong_count() > 0);
            reserves.insert(number, Arc::downgrade(&allocation));
        }
        Ok(Reply::Key { key: self.allocations.insert(allocation) })
    }

    fn check_reserve(&self, claimant: &Claimant) -> Result<()> {
        let find = || self.reserves.lock().get(&claimant.reserve).and_then(Weak::upgrade);
        let reserve = (claimant.reserve != 0).then(find).flatten();
        reserve.map_or(Ok(()), |it| it.helper.check_kept(LOST_RESERVE))
    }

    /// Puts a command in the helper's terms, and sends it.
    async unsafe fn submit(&self, work: &mut Work, mut command: Command) -> Result<Reply> {
        self.check_reserve(&command.claimant)?;
        let (mut arrays, mut permit) = (Vec::new(), None);
        for operand in &mut command.operands {
            match &mut operand.memory {
                Memory::Caller { slot, place } => {
                    // SAFETY: passed on to the caller.
                    let region = unsafe { Region::new(*place, operand.bytes) };
                    let was_written = work
                        .regions
                        .get(slot)
                        .is_some_and(|(known, written)| *written && known.bytes() == operand.bytes);
                    work.regions.insert(*slot, (region, operand.access.writes() || was_written));
                    *place = Place::indirect(*slot);
                }
                Memory::Allocation { key, .. } => {
                    let allocation = self.allocations.get(*key)?;
                    allocation.helper.check_kept(LOST_ARRAY)?;
                    *key = allocation.key;
                    arrays.push(allocation);
                }
                Memory::Scratch {} => {}
            }
        }
        let mut passing = None;
        match &mut command.action {
            Action::Run { launch } => {
                let binding = permit.insert(self.bindings.enter(launch.binding)?);
                binding.globals.iter().try_for_each(|it| it.check_kept(LOST_GLOBALS))?;
                launch.binding = binding.key_in(&work.helper)?;
                work.note_kernel(&binding.names[launch.kernel]);
            }
            Action::Lend {} => return Err(Error::Invalid(NO_LOANS.into())),
            // A batch holds only what its kernels are given.
            _ => {
                passing = command.operands.iter().find_map(|it| {
                    if let Memory::Caller { slot, .. } = it.memory { Some(slot) } else { None }
                })
            }
        }
        let reply = work.helper.forward(Call::Submit { command }, &work.regions).await;
        passing.map(|slot| work.regions.remove(&slot));
        reply
    }
}
