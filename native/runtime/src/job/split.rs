//! Schedules the pieces of a split launch, which each device takes as fast as it can.

use super::state::{Job, Site};
use super::work::{BINDINGS, Work};
use crate::clock::now;
use crate::context::programs::Program;
use crate::error::{Error, Result};
use crate::ledger::Use;
use crate::memory::host::HostMemory;
use crate::plan::{self, Avoid, Facts, Home, Pieces, Stages};
use crate::protocol::{Mode, Need, Place, Span};
use crate::region::Region;
use crate::task;
use std::cell::Cell;
use std::task::Poll;

/// The same work on each other device that can share it.
pub(super) fn peers<'a>(work: &Work<'a>) -> Result<Vec<Work<'a>>> {
    let (command, mut peers) = (work.command, Vec::new());
    let Some((launch, split)) = command.launch().and_then(|it| Some((it, it.split.as_ref()?)))
    else {
        return Ok(peers);
    };
    let can_be_shared = |(index, home): (usize, &Home)| {
        let operand = &command.operands[index];
        matches!(home, Home::Caller | Home::Scratch | Home::Nowhere)
            && (operand.share.is_some() || !operand.access.writes() || !launch.names(index))
    };
    for peer in split.peers.iter().filter(|_| work.homes.iter().enumerate().all(can_be_shared)) {
        let binding = BINDINGS.enter(peer.binding)?;
        let (context, own) = (binding.context.clone(), work.context.properties());
        // Devices that differ may round differently, and a reduction's bits must not depend on timing.
        let is_alike = (&context.properties().name, &context.properties().driver_version)
            == (&own.name, &own.driver_version);
        let group = |program: &Program, kernel: usize| program.kernels[kernel].required_local;
        let has_same_groups =
            group(&binding.program, peer.kernel) == group(work.program(), work.kernel);
        if has_same_groups && (is_alike || launch.epilogue.is_none()) {
            peers.push(Work {
                command,
                context,
                binding: Some(binding),
                kernel: peer.kernel,
                homes: work.homes.clone(),
            });
        }
    }
    Ok(peers)
}

/// Runs the pieces and what follows them, once `job` has taken the steps before them.
pub(super) async fn run(
    job: &mut Job,
    work: &Work<'_>,
    facts: &Facts<'_>,
    pieces: &Pieces,
    peers: &[Work<'_>],
) -> Result<()> {
    let (start, next) = (now(), Cell::new(0));
    // A reduction's partial values come together in host memory, which is always staged.
    let mut partials = Vec::new();
    for index in (0..work.homes.len()).filter(|&index| work.homes[index] == Home::Scratch) {
        let bytes = work.command.operands[index].bytes;
        partials.push(HostMemory::new(bytes)?);
        let place = Place::Native { address: partials[partials.len() - 1].start().addr() };
        // SAFETY: only the host reaches the region, and only until this returns.
        job.sites[index].region = Some(unsafe { Region::new(place, bytes) });
    }
    let burst = match pieces.in_a_burst {
        true => job.execute(Some(work), &Stages::new(work.command, facts, pieces).burst()?).await,
        false => Err(Error::Replan),
    };
    if matches!(burst, Err(Error::Replan)) {
        let regions: Vec<_> = job.sites[..work.homes.len()].iter().map(|it| it.region).collect();
        job.takes_turns = !peers.is_empty();
        job.has_begun |= job.takes_turns;
        let mut helping: Vec<_> = peers
            .iter()
            .map(|peer| Box::pin(help(peer, &regions, pieces, facts.devices, &next)))
            .collect();
        let (mut spans, mut own) =
            (Vec::new(), Some(Box::pin(rounds(job, work, facts, pieces, &next))));
        std::future::poll_fn(|context| {
            if let Some(Poll::Ready(outcome)) = own.as_mut().map(|it| it.as_mut().poll(context)) {
                own = outcome.map(|()| None)?;
            }
            for index in (0..helping.len()).rev() {
                if let Poll::Ready(outcome) = helping[index].as_mut().poll(context) {
                    spans.extend(outcome?);
                    drop(helping.swap_remove(index));
                }
            }
            if own.is_none() && helping.is_empty() {
                Poll::Ready(Ok::<_, Error>(()))
            } else {
                Poll::Pending
            }
        })
        .await?;
        drop(own);
        job.spans.extend(spans);
        job.takes_turns = false;
    } else {
        burst?;
    }
    job.execute(Some(work), &pieces.ending).await?;
    work.program().stats[work.kernel].record((now() - start) as u64, false);
    Ok(())
}

/// `next` is the number of the first piece that no device has taken.
async fn rounds(
    job: &mut Job,
    work: &Work<'_>,
    facts: &Facts<'_>,
    pieces: &Pieces,
    next: &Cell<u64>,
) -> Result<()> {
    let mut stages = Stages::new(work.command, facts, pieces);
    while let Some(steps) = stages.next(|| next.replace(next.get() + 1))? {
        if task::with(|task| task.cancelled) {
            return Err(Error::Cancelled);
        }
        job.execute(Some(work), &steps).await?;
        if pieces.detaches && task::may_block() {
            // Only a new poll can bring the news that the call has been cancelled.
            task::wake(task::ticket());
            task::pause(Need::Device, task::FOREVER).await;
        }
    }
    Ok(())
}

/// Takes pieces on another device, if that can give them the same view and has room at once. To
/// wait for it while holding memory here could deadlock.
async fn help(
    work: &Work<'_>,
    regions: &[Option<Region>],
    pieces: &Pieces,
    devices: usize,
    next: &Cell<u64>,
) -> Result<Vec<Span>> {
    let facts = Facts { helps_with: Some(pieces.each), ..work.facts(Avoid::default(), devices) };
    let mut job = Job::new(&work.context, Mode::Direct, work.is_timed());
    job.takes_turns = true;
    job.sites = regions.iter().map(|&region| Site { region, ..Site::default() }).collect();
    work.context.alive()?;
    let Ok(plan) = plan::plan(work.command, &facts) else { return Ok(Vec::new()) };
    let is_alike = |own: &&Pieces| own.has_groups_of(pieces, &facts, work.command);
    let Some(own) = plan.pieces.as_deref().filter(is_alike) else { return Ok(Vec::new()) };
    if job.wrap(work, &plan).await?.is_err() {
        return Ok(Vec::new());
    }
    job.claim = work
        .context
        .memory()
        .request(work.command.claimant, Use::Passing)
        .try_take(plan.bytes())
        .ok();
    if job.claim.is_some() {
        let outcome = match job.execute(Some(work), &plan.steps).await {
            Ok(()) => rounds(&mut job, work, &facts, own, next).await,
            Err(error) => error.into_shortage().map(drop),
        };
        work.context.noting(outcome)?;
    }
    Ok(std::mem::take(&mut job.spans))
}
