//! Carries out calls in this process.

use crate::call::{Call, Reply};
use crate::resolve;
use crate::tables::{self, ALLOCATIONS, BINDINGS};
use kernelbind_runtime::{
    Allocation, Binding, Contents, DeviceList, Error, Gate, HostMemory, Job, JobQueue, LoanRequest,
    ManagedHeap, ProgramInfo, Request, Result, Span, Timeline, discover, now,
};
use std::sync::Arc;

/// # Safety
/// As for [`crate::call`].
pub unsafe fn call(index: usize, call: Call, heap: &dyn ManagedHeap) -> Result<Reply> {
    let device = || tables::device(index);
    let resolve = |Request { options, after, action }| {
        // SAFETY: passed on to the caller.
        unsafe { resolve::command(action) }.map(|command| (command, options, queues_of(after)))
    };
    Ok(match call {
        Call::Devices => {
            let devices = discover().devices.iter().map(|it| it.properties.clone()).collect();
            Reply::of(&DeviceList { devices, skipped: discover().left_out.clone() })
        }
        Call::Usage => Reply::of(&device().usage()),
        Call::Trim => after(|| device().trim()),
        Call::DropIdleMemory => after(|| device().drop_idle_memory()),
        Call::Bind { code, timed } => {
            Reply::Key { key: BINDINGS.insert(Gate::new(Binding::new(device(), &code, timed)?)) }
        }
        Call::Kernels { binding } => {
            Reply::of(&ProgramInfo { kernels: tables::binding(binding)?.kernels().to_vec() })
        }
        Call::BuildLog { binding } => match &tables::binding(binding)?.build_log {
            Some(log) => Reply::Bytes { bytes: log.clone().into_bytes() },
            None => Reply::Nothing,
        },
        Call::Binary { binding } => Reply::Bytes { bytes: tables::binding(binding)?.binary()? },
        Call::Release { binding, identity } => {
            tables::binding(binding).map(|binding| after(|| binding.release(identity)))?
        }
        Call::Unbind { binding } => {
            BINDINGS.dispose(binding);
            after(|| device().disposed())
        }
        Call::Allocate { contents } => {
            let allocation = match contents {
                Contents::Array { bytes, on_host, zeroed, way } => {
                    Allocation::array(device(), bytes, on_host, zeroed, way)
                }
                Contents::Image { shape } => Allocation::image(device(), shape),
            };
            Reply::Key { key: ALLOCATIONS.insert(Arc::new(allocation?)) }
        }
        Call::Free { allocation } => {
            ALLOCATIONS.remove(allocation);
            after(|| device().disposed())
        }
        Call::Run { request } => {
            let (command, options, after) = resolve(request)?;
            timeline(Job::run(&command, options, &after, heap)?)
        }
        Call::TryRun { request } => {
            let (command, options, after) = resolve(request)?;
            timeline(Job::try_run(&command, options, &after, heap)?.unwrap_or_default())
        }
        Call::Begin { request } => {
            let (command, options, after) = resolve(request)?;
            Reply::Key { key: tables::insert_job(Job::begin(command, options, &after, heap)?) }
        }
        Call::Queue { job, request } => {
            let (command, options, after) = resolve(request)?;
            let add = |batch: &mut Job| batch.queue(&command, options, &after, heap);
            if job != 0 {
                return tables::with_job(job, add).map(|()| Reply::Key { key: job });
            }
            let mut batch = Job::batch(&command, options)?;
            add(&mut batch)?;
            Reply::Key { key: tables::insert_job(batch) }
        }
        Call::DeliverEarly { job, slot } => {
            timeline(tables::with_job(job, |batch| batch.deliver_early(slot, heap))?)
        }
        Call::Finish { job } => {
            timeline(tables::end_job(job, |job| job.finish(heap)).ok_or(Error::Disposed("job"))??)
        }
        Call::Abandon { job } => after(|| _ = tables::end_job(job, drop)),
        Call::Borrow { request: LoanRequest { after, slices } } => {
            let slices = slices.into_iter().map(resolve::slice).collect::<Result<Vec<_>>>()?;
            let (job, mut loan) = Job::lend(device(), &slices, &queues_of(after))?;
            loan.job = tables::insert_job(job);
            Reply::of(&loan)
        }
    })
}

pub fn host_memory(allocation: u64) -> Result<Arc<HostMemory>> {
    Ok(ALLOCATIONS.get(allocation)?.memory().expect("it is a host array").clone())
}

fn queues_of(jobs: Vec<u64>) -> Vec<JobQueue> {
    jobs.into_iter().filter_map(tables::queue_of_job).collect()
}

fn after(work: impl FnOnce()) -> Reply {
    work();
    Reply::Nothing
}

/// Nothing if there are no spans, so that an ordinary call allocates no Java array.
fn timeline(spans: Vec<Span>) -> Reply {
    if spans.is_empty() { Reply::Nothing } else { Reply::of(&Timeline { now: now(), spans }) }
}
