//! Lends a queue and some arrays to another library, as a job whose commands are that library's.

use super::allocation::Storage;
use super::command::Slice;
use super::state::{Job, JobQueue, Mode};
use crate::cl;
use crate::context::device::Device;
use crate::error::{Error, Result};
use crate::protocol::{Loan, Options};
use crate::queue::launch_lock::InFlight;

impl Job {
    /// Returns once the jobs that it must follow are done with the arrays. Ending the job waits for
    /// its queue.
    pub fn lend(
        device: &'static Device,
        slices: &[Slice],
        after: &[JobQueue],
    ) -> Result<(Self, Loan)> {
        let context = device.context()?;
        for slice in slices {
            context.check_same(&slice.allocation.context)?;
            if matches!(slice.allocation.storage, Storage::Host(_)) {
                let fault = "on this device a host array has no buffer that kernels use";
                return Err(Error::Invalid(format!("{fault}; borrow a DeviceArray")));
            }
        }
        context.unless_lost(|| {
            let mut job = Self::new(&context, false, Mode::Batch, Options::default())?;
            job.after = after.to_vec();
            slices.iter().try_for_each(|slice| job.use_allocation(slice))?;
            job.wait_idle()?;
            job.in_flight = InFlight::on(&context.launch_lock);
            job.stream.expect_foreign_commands();
            let buffers: Vec<_> =
                slices.iter().map(|slice| slice.on_device().map(|it| it.mem)).collect();
            let loan = cl::lend(&context.cl, &job.stream.lease.queue, &buffers);
            Ok((job, loan))
        })
    }
}
