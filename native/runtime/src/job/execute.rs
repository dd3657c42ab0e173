//! The one executor: it takes each step of any plan.

use super::state::{Job, Site};
use super::verify::Check;
use super::work::Work;
use crate::cl::{BufferOffset, HostPointer, Mem, Op, Pixels, Target};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::memory::parallel;
use crate::memory::pool::Staging;
use crate::plan::{At, Lane, Location, MAIN, Move, Pattern, Route, Step};
use crate::protocol::{Action, Kind, Need, Operand, Place, Rect, Span};
use crate::queue::stream::doublings;
use crate::region::Region;
use crate::task;
use crate::thresholds::LEAST_FLUSHED;
use crate::transfer::copy;
use std::sync::Arc;

impl Job {
    /// The end of a batch has no `work`.
    pub async fn execute(&mut self, work: Option<&Work<'_>>, steps: &[Step]) -> Result<()> {
        for step in steps {
            // Only these steps can make a call pending.
            match step {
                Step::Wait(lane) => self.ready(*lane).await,
                Step::Pinned { steps, .. }
                    if steps.iter().any(|it| matches!(it, Step::Launch(_))) =>
                {
                    task::blocking().await
                }
                Step::Detach => self.detach(Need::Detach).await?,
                Step::Check(guards, runs) => {
                    let work = work.expect("only a launch is checked");
                    Box::pin(Check { job: self, work, guards }.run(runs)).await?
                }
                _ => {}
            }
            self.take(work, step)?;
        }
        Ok(())
    }

    pub async fn detach(&mut self, need: Need) -> Result<()> {
        self.has_begun = true;
        self.lane(MAIN)?.lease.queue.flush()?;
        task::pause(need, 0).await;
        Ok(())
    }

    pub fn take(&mut self, work: Option<&Work>, step: &Step) -> Result<()> {
        let action = work.map(|work| &work.command.action);
        let rect = if let Some(Action::Copy { rect }) = action { rect.as_ref() } else { None };
        let launching = || work.expect("only a command has such a step");
        match *step {
            Step::Reserve { site, location, bytes } => self.reserve(site, location, bytes),
            Step::Upload(part) => {
                self.upload(&part, rect, &launching().command.operands[part.operand])
            }
            Step::Fetch(part) => self.fetch(&part, rect),
            Step::Download(part) => self.download(&part),
            Step::Clear { at, bytes, pattern, lane } => match (pattern, action) {
                (Pattern::Given, Some(Action::Fill { pattern })) => {
                    self.clear(at, bytes, pattern, lane)
                }
                (Pattern::Guard(number, size), _) => {
                    self.clear(at, bytes, &number.to_le_bytes()[..size], lane)
                }
                _ => self.clear(at, bytes, &[0], lane),
            },
            Step::Copy { from, to, bytes } => {
                let (from, to) = (self.buffer(from), self.buffer(to));
                self.lane(MAIN)?.submit(from.copy_to(&to, bytes), None)
            }
            Step::Launch(ref run) => self.launch(launching(), run),
            Step::Wait(lane) => self.wait(lane),
            Step::Pinned { pin, ref operands, ref steps, ref otherwise } => {
                self.pinned(work, pin, operands, steps, otherwise)
            }
            Step::Spread { site, bytes, by_host } => self.spread(site, bytes, by_host),
            Step::Span(label) => {
                let queue = self.lanes.iter().flatten().next().map_or(0, |it| it.lease.queue.id);
                match label {
                    Some(label) => self.spans.push(Span::since(label, queue, self.since)),
                    None => self.since = now(),
                }
                Ok(())
            }
            Step::Detach | Step::Check(..) => Ok(()),
        }
    }

    fn reserve(&mut self, site: usize, location: Location, bytes: usize) -> Result<()> {
        let claim = self.claim.as_mut().expect("the plan has been admitted").split(bytes);
        let block = self.context.borrow(location, bytes, claim)?;
        if self.sites.len() <= site {
            self.sites.resize_with(site + 1, Site::default);
        }
        let site = &mut self.sites[site];
        (site.buffer, site.address) = (Some(block.at(0)), block.address());
        (site.is_cached, site.block) =
            (location == Location::Host && !self.context.coherent, Some(block));
        Ok(())
    }

    fn spread(&mut self, site: usize, bytes: usize, by_host: bool) -> Result<()> {
        let (cl, most) = (&self.context.cl, self.context.properties().max_allocation as usize);
        let counted = cl.counters.count(Kind::HostBuffer);
        let (mem, address) = if by_host {
            let pages = memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon();
            let mut pages = pages.map_err(|_| Error::Replan)?;
            let start = pages.as_mut_ptr();
            // SAFETY: the buffer keeps the memory until the driver is done with it.
            let mem = unsafe { Mem::over(cl, start, bytes.min(most), counted) }?;
            (mem.keeping(pages)?, Some(start as usize))
        } else {
            let refused = |it| if matches!(it, Error::Driver { .. }) { Error::Replan } else { it };
            (Mem::on_host(cl, bytes, counted).map_err(refused)?, None)
        };
        self.sites.resize_with(self.sites.len().max(site + 1), Site::default);
        let buffer = Some(BufferOffset::start_of(Arc::new(mem)));
        self.sites[site] = Site { buffer, address, ..Site::default() };
        Ok(())
    }

    fn region(&self, part: &Move) -> Region {
        self.sites[part.operand].region.expect("the site has a region").part(part.start, part.bytes)
    }

    fn address(&self, at: At) -> *mut u8 {
        (self.sites[at.site].address.expect("the site lies on the host") + at.offset) as *mut u8
    }

    /// Memory that the lane keeps until it is next waited for.
    fn staging(&mut self, lane: Lane, bytes: usize) -> Result<Arc<Staging>> {
        let claim = self.claim.as_mut().expect("the plan has been admitted").split(0);
        let staging = Arc::new(self.context.staging(bytes, claim)?);
        Ok(self.lane(lane)?.keep(staging, bytes))
    }

    fn upload(&mut self, part: &Move, rect: Option<&Rect>, of: &Operand) -> Result<()> {
        let region = self.region(part);
        let host = match (part.route, region.place()) {
            (Route::Direct, Place::Native { address }) => {
                return self.transfer(part, rect, address as *mut u8, false);
            }
            (Route::Copy, _) => self.address(part.at),
            _ => self.staging(part.lane, part.bytes)?.memory.start(),
        };
        // SAFETY: that memory holds the part's bytes, and the plan lets no queued command use it.
        task::with(|task| unsafe { copy::from_region(task.heap, &region, host) })?;
        if of.is_sparse() {
            let Move { start, bytes, at, .. } = part.written(of);
            let before = self.sites[at.site].before()?.at(at.offset, bytes);
            // SAFETY: both hold these bytes, and nothing is queued that uses them.
            unsafe { copy::bytes(host.add(start - part.start), before, bytes) };
        }
        if part.route == Route::Copy && !self.sites[part.at.site].is_cached {
            return Ok(());
        }
        self.transfer(part, rect, host, false)
    }

    fn fetch(&mut self, part: &Move, rect: Option<&Rect>) -> Result<()> {
        let host = match (part.route, self.region(part).place()) {
            (Route::Direct, Place::Native { address }) => address as *mut u8,
            (Route::Copy, _) if self.sites[part.at.site].is_cached => self.address(part.at),
            (Route::Copy, _) => return Ok(()),
            _ => {
                let staging = self.staging(part.lane, part.bytes)?;
                self.fetched.push((part.operand, part.start, staging.clone()));
                staging.memory.start()
            }
        };
        self.transfer(part, rect, host, true)
    }

    fn download(&mut self, part: &Move) -> Result<()> {
        let found = self.fetched.iter().position(|it| (it.0, it.1) == (part.operand, part.start));
        let staging = found.map(|index| self.fetched.swap_remove(index).2);
        let host = match (part.route, &staging) {
            (Route::Direct, _) => return Ok(()),
            (Route::Copy, _) => self.address(part.at),
            (Route::Staged, staging) => {
                staging.as_ref().expect("it has been fetched").memory.start()
            }
        };
        let before = self.sites[part.at.site].before.as_ref();
        let before = before.map(|it| it.at(part.at.offset, part.bytes).cast_const());
        // SAFETY: that memory holds the part's bytes, and the command that brought them has ended.
        task::with(|task| unsafe { copy::to_region(task.heap, &self.region(part), host, before) })
    }

    /// Has the driver move a part between its buffer and `host`, which the job keeps or has pinned.
    fn transfer(
        &mut self,
        part: &Move,
        rect: Option<&Rect>,
        host: *mut u8,
        down: bool,
    ) -> Result<()> {
        let Site { image, buffer, region, address, .. } = self.sites[part.at.site].clone();
        if let (Some(rect), Some(block), Some(_)) = (rect, address, region) {
            // A host array's buffer is not in use, so the host moves its rows.
            for (at, row) in rect.rows() {
                let (block, row) = ((block + at) as *mut u8, host.wrapping_add(row));
                let (from, to) = if down { (block, row) } else { (row, block) };
                // SAFETY: the planner has checked the rectangle, and has waited for the array.
                unsafe { to.copy_from(from, rect.size[0] as usize) };
            }
            return Ok(());
        }
        // SAFETY: the memory holds the part's bytes until the lane has been waited for.
        let (host, bytes) = (unsafe { HostPointer::new(host) }, part.bytes);
        let buffer = buffer.map(|it| it.plus(part.at.offset));
        let pixels =
            |shape| rect.map_or_else(|| Pixels::all(shape), |rect| Pixels::of(rect, shape));
        let target = match (&image, &buffer, rect) {
            (Some((image, shape)), ..) => Target::Image(image, pixels(shape)),
            (_, Some(buffer), Some(rect)) => Target::Rect(buffer, rect),
            (_, Some(buffer), None) => Target::Bytes(buffer, bytes),
            (None, None, _) => unreachable!("the site has a buffer or an image"),
        };
        let stream = self.lane(part.lane)?;
        stream.submit(Op::Transfer { target, host, down }, part.label)?;
        if part.lane != MAIN || !down && bytes >= LEAST_FLUSHED {
            stream.lease.queue.flush()
        } else {
            Ok(())
        }
    }

    fn clear(&mut self, at: At, bytes: usize, pattern: &[u8], lane: Option<Lane>) -> Result<()> {
        if let Some(lane) = lane.or(self.sites[at.site].is_cached.then_some(MAIN)) {
            let buffer = self.buffer(at);
            return self.lane(lane)?.fill(&buffer, bytes, pattern);
        }
        let start = self.address(at);
        // SAFETY: every step lies within the site, and the plan lets no queued command use it.
        unsafe {
            if pattern == [0] {
                parallel::zero(start, bytes);
            } else {
                start.copy_from(pattern.as_ptr(), pattern.len());
                doublings(pattern.len(), bytes)
                    .for_each(|(done, more)| start.add(done).copy_from(start, more));
            }
        }
        Ok(())
    }
}
