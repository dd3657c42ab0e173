//! An isolated device. The caller's keys are its own, so they stay the same from one helper to the
//! next: a binding is built again in each, and an array or a job knows the one that it belongs to. So
//! does a binding with global variables.

use super::helper::{CallMemory, Helper, Regions};
use super::messages::Question;
use super::supervisor::{Anchor, Supervisor};
use crate::call::{Call, Reply};
use kernelbind_runtime::{
    Action, Code, Contents, Error, Gate, Handles, HostMemory, ManagedHeap, MemoryRef, Message,
    Place, ProgramInfo, Region, RegionRef, Request, Result, SliceRef, Usage, settings,
};
use parking_lot::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

/// The numbers of the regions that have no slot.
const TRANSFERRED: usize = usize::MAX;
const STOP_FLAG: usize = usize::MAX - 1;

const NO_LOANS: &str =
    "an isolated device's handles are in another process; borrow from one that is not isolated";
const LOST_ARRAY: &str = "it is given an array or image of an earlier helper, whose device arrays are \
    lost; dispose of it, and make it again";
const LOST_GLOBALS: &str = "its program may have global variables, whose values are lost with an \
    earlier helper; dispose of this binding, and bind again";

struct Binding {
    code: Code,
    timed: bool,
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
        let key =
            helper.call(Call::Bind { code: self.code.clone(), timed: self.timed }, None)?.key();
        built.push((Arc::downgrade(helper), key));
        Ok(key)
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        for (helper, binding) in self.built.get_mut().drain(..) {
            _ = helper.upgrade().map(|helper| helper.call(Call::Unbind { binding }, None));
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
        _ = self.helper.call(Call::Free { allocation: self.key }, None);
    }
}

/// What a call or a job has told its helper of.
struct Work {
    helper: Arc<Helper>,
    regions: Regions,
    kernels: Vec<Arc<str>>,
}

impl Work {
    fn call(&self, call: Call, inputs: &[usize], heap: &dyn ManagedHeap) -> Result<Reply> {
        self.helper.call(call, Some(CallMemory { regions: &self.regions, inputs, heap }))
    }

    fn note_kernel(&mut self, name: &Arc<str>) {
        if !self.kernels.contains(name) {
            self.kernels.push(name.clone());
            self.helper.process.kernels.lock().push(name.clone());
        }
    }

    /// Makes a region one that the helper must ask for by this number.
    ///
    /// # Safety
    /// As for `Region::new`.
    unsafe fn offer(&mut self, region: &mut RegionRef, number: usize, writes: bool) {
        // SAFETY: passed on to the caller.
        let own = unsafe { Region::new(region.place, region.bytes) };
        let was_written = number < STOP_FLAG
            && self
                .regions
                .get(&number)
                .is_some_and(|&(known, written)| written && known.bytes() == own.bytes());
        self.regions.insert(number, (own, writes || was_written));
        region.place = Place::indirect(number);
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

struct Job {
    work: Mutex<Work>,
    key: u64,
    helper: Anchor,
}

pub struct Isolated {
    supervisor: Arc<Supervisor>,
    bindings: Handles<Gate<Binding>>,
    allocations: Handles<Allocation>,
    jobs: Handles<Job>,
}

impl Isolated {
    pub fn new(index: usize, limit: Option<Duration>) -> Arc<Self> {
        Arc::new(Self {
            supervisor: Supervisor::new(index, limit),
            bindings: Handles::new("binding"),
            allocations: Handles::new("array or image"),
            jobs: Handles::new("job"),
        })
    }

    pub fn host_memory(&self, allocation: u64) -> Result<Arc<HostMemory>> {
        Ok(self.allocations.get(allocation)?.memory.clone().expect("it is a host array"))
    }

    /// # Safety
    /// As for [`crate::call`].
    pub unsafe fn call(&self, call: Call, heap: &dyn ManagedHeap) -> Result<Reply> {
        let disposes = matches!(
            call,
            Call::Unbind { .. } | Call::Free { .. } | Call::Finish { .. } | Call::Abandon { .. }
        );
        let ends_helper = matches!(call, Call::Trim) || disposes && settings::linger().is_zero();
        // SAFETY: passed on to the caller.
        let reply = unsafe { self.forward(call, heap) };
        if ends_helper {
            self.supervisor.end_if_unused();
        }
        reply
    }

    unsafe fn forward(&self, call: Call, heap: &dyn ManagedHeap) -> Result<Reply> {
        let if_running = |call| self.supervisor.running().and_then(|it| it.call(call, None).ok());
        match call {
            Call::Devices => return self.supervisor.helper()?.call(call, None),
            Call::Usage => {
                return Ok(if_running(call).unwrap_or_else(|| Reply::of(&Usage::default())));
            }
            Call::Trim | Call::DropIdleMemory => {
                if_running(call);
                self.supervisor.running().map(|it| it.tell(Question::Shrink));
            }
            Call::Bind { code, timed } => return self.bind(code, timed),
            Call::Kernels { binding } => return Ok(self.bindings.enter(binding)?.kernels.clone()),
            Call::BuildLog { binding } => {
                return Ok(self.bindings.enter(binding)?.build_log.clone());
            }
            Call::Binary { binding } => {
                let (binding, helper) = (self.bindings.enter(binding)?, self.supervisor.helper()?);
                return helper
                    .call(Call::Binary { binding: binding.key_in(&helper.helper)? }, None);
            }
            // A helper registers no array, and nothing promises that a call to it is brief.
            Call::Release { .. } | Call::TryRun { .. } => {}
            Call::Unbind { binding } => {
                if self.bindings.dispose(binding) {
                    self.supervisor.bindings.fetch_sub(1, Relaxed);
                }
            }
            Call::Allocate { contents } => return self.allocate(contents),
            Call::Free { allocation } => drop(self.allocations.remove(allocation)),
            Call::Run { request } => {
                let mut work = work_on(&self.supervisor.helper()?);
                // SAFETY: passed on to the caller.
                return unsafe {
                    self.submit(&mut work, request, heap, |request| Call::Run { request })
                };
            }
            Call::Begin { request } => {
                // SAFETY: as above.
                return unsafe { self.begin(request, heap, |request| Call::Begin { request }) };
            }
            Call::Queue { job: 0, request } => {
                let first = |request| Call::Queue { job: 0, request };
                // SAFETY: as above.
                return unsafe { self.begin(request, heap, first) };
            }
            Call::Queue { job: key, request } => {
                let job = self.jobs.get(key)?;
                let next = |request| Call::Queue { job: job.key, request };
                // SAFETY: as above.
                unsafe { self.submit(&mut job.work.lock(), request, heap, next) }?;
                return Ok(Reply::Key { key });
            }
            Call::DeliverEarly { job, slot } => {
                let job = self.jobs.get(job)?;
                return job.work.lock().call(Call::DeliverEarly { job: job.key, slot }, &[], heap);
            }
            Call::Finish { job: key } => {
                let job = self.jobs.get(key)?;
                let reply = job.work.lock().call(Call::Finish { job: job.key }, &[], heap);
                self.jobs.remove(key);
                return reply;
            }
            Call::Abandon { job: key } => {
                _ = self
                    .jobs
                    .get(key)
                    .and_then(|job| job.helper.call(Call::Abandon { job: job.key }, None));
                self.jobs.remove(key);
            }
            Call::Borrow { .. } => return Err(Error::Invalid(NO_LOANS.into())),
        }
        Ok(Reply::Nothing)
    }

    fn bind(&self, code: Code, timed: bool) -> Result<Reply> {
        let helper = self.supervisor.helper()?.helper;
        let (kernels, build_log) = (Reply::Nothing, Reply::Nothing);
        let (names, built, globals) = Default::default();
        let mut binding = Binding { code, timed, kernels, names, build_log, built, globals };
        let key = binding.key_in(&helper)?;
        binding.kernels = helper.call(Call::Kernels { binding: key }, None)?;
        binding.build_log = helper.call(Call::BuildLog { binding: key }, None)?;
        if let Reply::Bytes { bytes } = &binding.kernels {
            let ProgramInfo { kernels } = ProgramInfo::read(&mut bytes.as_slice());
            let names = kernels.iter().map(|it| it.name_in_source().unwrap_or("an expression"));
            binding.names = names.map(Arc::from).collect();
            if kernels.iter().any(|it| it.has_globals) {
                // Should this be a newer helper, no kernel has changed them yet.
                binding.globals = Some(self.supervisor.helper()?);
            }
        }
        helper.builds.fetch_add(usize::from(!matches!(binding.build_log, Reply::Nothing)), Relaxed);
        self.supervisor.bindings.fetch_add(1, Relaxed);
        Ok(Reply::Key { key: self.bindings.insert(Gate::new(binding)) })
    }

    fn allocate(&self, contents: Contents) -> Result<Reply> {
        let viewed =
            if let Contents::Array { bytes, on_host: true, .. } = contents { bytes } else { 0 };
        let helper = self.supervisor.helper()?;
        let key = helper.call(Call::Allocate { contents }, None)?.key();
        let mut allocation = Allocation { memory: None, key, helper };
        if viewed > 0 {
            allocation.memory = Some(Arc::new(allocation.helper.helper.map(key, viewed)?));
        }
        Ok(Reply::Key { key: self.allocations.insert(Arc::new(allocation)) })
    }

    unsafe fn begin(
        &self,
        request: Request,
        heap: &dyn ManagedHeap,
        call: impl FnOnce(Request) -> Call,
    ) -> Result<Reply> {
        let helper = self.supervisor.helper()?;
        let mut work = work_on(&helper);
        // SAFETY: passed on to the caller.
        let key = unsafe { self.submit(&mut work, request, heap, call) }?.key();
        Ok(Reply::Key {
            key: self.jobs.insert(Arc::new(Job { work: Mutex::new(work), key, helper })),
        })
    }

    /// Puts a request in the helper's terms, and sends it.
    unsafe fn submit(
        &self,
        work: &mut Work,
        mut request: Request,
        heap: &dyn ManagedHeap,
        call: impl FnOnce(Request) -> Call,
    ) -> Result<Reply> {
        let (helper, mut inputs, mut permits, mut arrays) =
            (work.helper.clone(), Vec::new(), Vec::new(), Vec::new());
        helper.check_alive()?;
        let job_key = |key: &u64| {
            self.jobs
                .get(*key)
                .ok()
                .filter(|it| Arc::ptr_eq(&it.helper.helper, &helper))
                .map(|it| it.key)
        };
        request.after = request.after.iter().filter_map(job_key).collect();
        let mut slice = |slice: &mut SliceRef| {
            let allocation = self.allocations.get(slice.allocation)?;
            allocation.helper.check_kept(LOST_ARRAY)?;
            slice.allocation = allocation.key;
            arrays.push(allocation);
            helper.check_alive()
        };
        // SAFETY: passed on to the caller.
        unsafe {
            match &mut request.action {
                Action::Launch { binding, kernel, operands, split, .. } => {
                    for operand in operands {
                        match &mut operand.memory {
                            MemoryRef::Host { slot, region } => {
                                work.offer(region, *slot, operand.access.writes());
                                inputs.extend(operand.access.reads().then_some(*slot));
                            }
                            MemoryRef::Device { slice: it } => slice(it)?,
                            MemoryRef::Scratch { .. } => {}
                        }
                    }
                    split
                        .iter_mut()
                        .flat_map(|it| &mut it.stop)
                        .for_each(|flag| work.offer(flag, STOP_FLAG, false));
                    let targets =
                        split.iter_mut().flat_map(|it| &mut it.targets).map(|it| &mut it.binding);
                    for key in std::iter::once(binding).chain(targets) {
                        let permit = self.bindings.enter(*key)?;
                        permit.globals.iter().try_for_each(|it| it.check_kept(LOST_GLOBALS))?;
                        *key = permit.key_in(&helper)?;
                        permits.push(permit);
                    }
                    work.note_kernel(&permits[0].names[*kernel]);
                }
                Action::Write { to, from } | Action::WriteRect { to, from, .. } => {
                    work.offer(from, TRANSFERRED, false);
                    inputs.push(TRANSFERRED);
                    slice(to)?;
                }
                Action::Read { from, to } | Action::ReadRect { from, to, .. } => {
                    work.offer(to, TRANSFERRED, true);
                    slice(from)?;
                }
                Action::Fill { to, .. } => slice(to)?,
                Action::Copy { from, to } => slice(from).and_then(|()| slice(to))?,
            }
        }
        let reply = work.call(call(request), &inputs, heap);
        work.regions.remove(&TRANSFERRED);
        reply
    }
}

/// A plain call anchors nothing, so its helper may be replaced meanwhile.
fn work_on(anchor: &Anchor) -> Work {
    Work { helper: anchor.helper.clone(), regions: Regions::new(), kernels: Vec::new() }
}
