//! The one way of every command: plan it, wait for its memory, and take its steps.

use super::batch;
use super::ready::COMBINERS;
use super::split;
use super::state::{Job, Site};
use super::work::Work;
use crate::admission::{Claim, Request};
use crate::context::device::Device;
use crate::context::trust::Trust;
use crate::error::{Error, Result};
use crate::ledger::Use;
use crate::plan::{self, Avoid, Doubt, Facts, Home, Plan};
use crate::protocol::{Command, Mode, Need, Reply};

/// # Safety
/// The command's regions must satisfy `Region::new`, on the heap of every poll.
pub async unsafe fn submit(device: &'static Device, command: &Command) -> Result<Reply> {
    if command.mode == Mode::Batch {
        // SAFETY: passed on to the caller.
        return unsafe { Box::pin(batch::add(device, command)) }.await;
    }
    // SAFETY: as above.
    let (work, sites) = unsafe { Work::of(device, command, drop) }?;
    let mut job = Job::new(&work.context, command.mode, work.is_timed());
    job.sites = sites;
    if let Err(error) = job.carry_out(&work, 0).await {
        _ = job.settle().await;
        return Err(error);
    }
    Ok(job.timeline())
}

impl Work<'_> {
    fn trust(&self) -> &Trust {
        &self.program().trust[self.kernel]
    }

    pub fn is_timed(&self) -> bool {
        self.binding.as_ref().is_some_and(|binding| binding.timed)
    }
}

impl Job {
    /// `held` is the memory that the job keeps in any case. Returns the plan that it has followed.
    pub async fn carry_out(&mut self, work: &Work<'_>, held: usize) -> Result<Plan> {
        let (command, context, peers) = (work.command, &work.context, split::peers(work)?);
        let kind = if command.mode == Mode::Batch { Use::Lasting } else { Use::Passing };
        let (mut request, mut avoid) =
            (context.memory().request(command.claimant, kind), Avoid::default());
        let mut is_trusted = false;
        self.has_begun = false;
        loop {
            context.alive()?;
            let facts = work.facts(avoid, 1 + peers.len());
            let plan = plan::plan(command, &facts)?;
            if plan.needs_trust
                && !is_trusted
                && let doubt @ Some(_) = work.trust().doubt(&Trust::key(command, &work.homes))
            {
                avoid = Avoid { doubt, ..facts.avoid };
                continue;
            }
            if let Err(reason) = self.wrap(work, &plan).await? {
                avoid = Avoid { wrapper: Some(reason), ..facts.avoid };
                continue;
            }
            self.claim = Some(self.admit(&mut request, &plan, held, command).await?);
            let mut outcome = self.follow_plan(work, &facts, &plan, &peers).await;
            if plan.is_trial {
                avoid = facts.avoid.clone();
                outcome = Box::pin(self.end_trial(work, outcome, &mut avoid)).await;
                if outcome.is_ok() {
                    is_trusted = avoid.doubt.is_none();
                    continue;
                }
            }
            let Err(error) = context.noting(outcome) else { return Ok(plan) };
            if self.has_begun {
                return Err(error.midway());
            }
            // A step that failed before the kernel ran has left nothing that a second try minds.
            if matches!(error, Error::Invalid(_)) {
                plan.undo.iter().try_for_each(|step| self.take(Some(work), step))?;
            }
            avoid = facts.avoid;
            if matches!(error, Error::Replan) {
                avoid.in_place.append(&mut self.not_in_place);
                avoid.combining = true;
            } else {
                request.turned_down(error)?;
                avoid.bytes = Some(plan.bytes());
            }
            self.settle().await.map_err(Error::midway)?;
            self.release(work);
            if avoid.bytes.is_some() {
                context.drop_idle_memory();
            }
        }
    }

    /// Notes what a trial has shown, and leaves the job as it was before.
    async fn end_trial(
        &mut self,
        work: &Work<'_>,
        outcome: Result<()>,
        avoid: &mut Avoid,
    ) -> Result<()> {
        self.has_begun = false;
        match outcome {
            Ok(()) => avoid.doubt = None,
            Err(Error::Check(report)) => avoid.doubt = Some(Doubt::Broken(report)),
            Err(Error::Replan) => {
                avoid.doubt = Some(Doubt::Untried);
                avoid.wrapper = Some(
                    "trying its marks takes host memory as long as each split array, and there is \
                     none that kernels reach; make several calls on parts of the data",
                );
            }
            Err(error) => return Err(error),
        }
        work.trust().note(&Trust::key(work.command, &work.homes), avoid.doubt.clone());
        self.settle().await?;
        self.release(work);
        Ok(())
    }

    /// Finds the kernel's wrapper if the plan needs it, or else why there is none.
    pub async fn wrap(
        &mut self,
        work: &Work<'_>,
        plan: &Plan,
    ) -> Result<std::result::Result<(), &'static str>> {
        self.wrapper = None;
        let Some((binding, variant)) = work.binding.as_ref().zip(plan.wrapper) else {
            return Ok(Ok(()));
        };
        let found = Box::pin(binding.wrapper(work.kernel, variant)).await;
        Ok(work.context.noting(found)?.map(|wrapper| self.wrapper = Some(wrapper)))
    }

    async fn admit(
        &mut self,
        request: &mut Request,
        plan: &Plan,
        held: usize,
        command: &Command,
    ) -> Result<Claim> {
        let bytes = plan.bytes();
        let claim = if bytes.saturating_add(held) > command.claimant.budget && bytes > 0 {
            Err(request.over_budget(bytes))
        } else {
            // What only a batch's queued commands keep may be all that is in the way.
            request.take(bytes, async || self.settle().await.map_err(Error::midway)).await
        };
        claim.map_err(|error| match (error, plan.obstacle) {
            (Error::Shortage { message, status }, Some(reason)) => Error::Shortage {
                message: format!("{message}. It is not split, since {reason}"),
                status,
            },
            (other, _) => other,
        })
    }

    async fn follow_plan(
        &mut self,
        work: &Work<'_>,
        facts: &Facts<'_>,
        plan: &Plan,
        peers: &[Work<'_>],
    ) -> Result<()> {
        self.follow(&work.command.after)?;
        if plan.is_small {
            let caller = self
                .caller
                .take()
                .map_or_else(|| COMBINERS[work.context.device_index].enter(), |it| it.0);
            // A lone thread is faster on its own, if it may wait for the device itself.
            let shares = (caller.has_company() || !facts.may_block)
                && plan.may_combine
                && !caller.is_stalled();
            self.caller = Some((caller, shares));
        } else {
            self.caller = None;
        }
        self.execute(Some(work), &plan.steps).await?;
        let Some(pieces) = &plan.pieces else { return Ok(()) };
        if pieces.detaches {
            self.detach(Need::DetachPieces).await?;
        }
        Box::pin(split::run(self, work, facts, pieces, peers)).await
    }

    /// Gives up what a plan has reserved, once nothing is queued.
    fn release(&mut self, work: &Work) {
        self.sites.truncate(work.homes.len());
        for (site, home) in self.sites.iter_mut().zip(&work.homes) {
            if matches!(home, Home::Caller | Home::Scratch) {
                *site = Site { region: site.region, ..Site::default() };
            }
        }
        self.fetched.clear();
        self.spans
            .retain(|span| self.mode == Mode::Batch && span.label.call != work.command.number);
        self.claim = None;
    }
}
