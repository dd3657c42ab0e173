//! Runs a kernel between guards, and says what it has touched outside its copies.

use super::state::Job;
use super::work::Work;
use crate::error::{Error, Result};
use crate::plan::{At, Filling, GUARD, Guards, MAIN, Run};
use std::ops::Range;

/// Results that follow the guards through this many more runs do not do so by chance.
const CONFIRMATIONS: u32 = 24;

/// For each launch in turn, what it has left in each operand that it writes.
type Results = Vec<Vec<Vec<u8>>>;

/// An operand, a part of its frame, and a number with its size.
type Edge = (usize, Range<usize>, (u64, usize));

pub(super) struct Check<'a> {
    pub job: &'a mut Job,
    pub work: &'a Work<'a>,
    pub guards: &'a Guards,
}

impl Check<'_> {
    /// Leaves the last launch's results in the frames.
    pub async fn run(&mut self, runs: &[Run]) -> Result<()> {
        self.wait().await?;
        if !self.guards.is_repeatable {
            self.attempt(runs, Filling::Telltale, None).await?;
            return self.look_for_writes(runs);
        }
        let spans = self.job.spans.len();
        let plain = self.attempt(runs, Filling::ZEROS, None).await?;
        for filling in Filling::OTHERS {
            // A profile shows one of the runs.
            self.job.spans.truncate(spans);
            let other = self.attempt(runs, filling, None).await?;
            if filling == Filling::Telltale
                && let Err(error) = self.look_for_writes(runs)
            {
                for run in runs.chunks(1).filter(|_| runs.len() > 1) {
                    self.attempt(run, filling, None).await?;
                    self.look_for_writes(run)?;
                }
                return Err(error);
            }
            for (run, (plain, other)) in runs.chunks(1).zip(plain.iter().zip(&other)) {
                self.look_for_reads(run, filling, [plain, other]).await?;
            }
        }
        Ok(())
    }

    /// With `only`, the guards are zeros but for those bytes of that operand's frame.
    async fn attempt(
        &mut self,
        runs: &[Run],
        filling: Filling,
        only: Option<(usize, Range<usize>)>,
    ) -> Result<Results> {
        let (guards, work, operands) = (self.guards, self.work, &self.work.command.operands);
        let fill = |index: usize, part| guards.fill(index, part, filling.of(&operands[index]));
        let (mut steps, mut results) = (Vec::new(), Results::new());
        for (index, _) in guards.framed() {
            for part in guards.guarded(index, runs) {
                let Some((chosen, bytes)) = &only else {
                    steps.extend(fill(index, part));
                    continue;
                };
                let within = part.start.max(bytes.start)..part.end.min(bytes.end);
                steps.extend(guards.fill(index, part, (0, 1)));
                steps.extend(fill(index, within).filter(|_| index == *chosen));
            }
        }
        for run in runs {
            steps.extend(guards.on_copies(work.command, run));
            let mut near = Vec::new();
            if let Filling::Edge(step) = filling {
                let launch = steps.pop();
                steps.drain(..).try_for_each(|step| self.job.take(Some(work), &step))?;
                self.wait().await?;
                near = self.edges(run, step, only.as_ref())?;
                let fills =
                    near.iter().filter_map(|(i, part, it)| guards.fill(*i, part.clone(), *it));
                steps.extend(fills.chain(launch));
            }
            steps.drain(..).try_for_each(|step| self.job.take(Some(work), &step))?;
            self.wait().await?;
            steps.extend(near.into_iter().filter_map(|(index, part, _)| fill(index, part)));
            let written = guards.framed().filter(|(index, _)| operands[*index].access.writes());
            let read = written.map(|(index, it)| self.job.read(it.at, guards.copy(index, run).0));
            results.push(read.collect::<Result<_>>()?);
            // The next launch must not find these copies.
            steps.extend(guards.framed().filter_map(|(i, _)| fill(i, guards.copy(i, run).0)));
        }
        Ok(results)
    }

    /// The parts of frames beside a launch's inputs, each with the number that carries its edge on.
    fn edges(
        &mut self,
        run: &Run,
        step: u64,
        only: Option<&(usize, Range<usize>)>,
    ) -> Result<Vec<Edge>> {
        let (guards, mut edges) = (self.guards, Vec::new());
        for (index, frame) in guards.framed().filter(|(i, _)| only.is_none_or(|it| it.0 == *i)) {
            let (operand, (copy, _)) =
                (&self.work.command.operands[index], guards.copy(index, run));
            let (_, size) = Filling::Ones.of(operand);
            if !operand.access.reads() || copy.len() < size || (copy.start | copy.end) % size != 0 {
                continue;
            }
            let allowed = only.map_or(0..frame.bytes, |it| it.1.clone());
            let before = copy.start.saturating_sub(GUARD)..copy.start;
            let after = copy.end..copy.end + GUARD;
            for (at, part, step) in
                [(copy.start, before, step.wrapping_neg()), (copy.end - size, after, step)]
            {
                let found = self.job.read(frame.at, at..at + size)?;
                let edge = found.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte));
                let part = part.start.max(allowed.start)..part.end.min(allowed.end);
                edges.push((index, part, (edge.wrapping_add(step), size)));
            }
        }
        Ok(edges)
    }

    async fn wait(&mut self) -> Result<()> {
        self.job.ready(MAIN).await;
        self.job.wait(MAIN)
    }

    fn look_for_writes(&mut self, runs: &[Run]) -> Result<()> {
        let (guards, run) = (self.guards, &runs[runs.len() - 1]);
        for (index, frame) in guards.framed() {
            let (operand, (copy, _)) =
                (&self.work.command.operands[index], guards.copy(index, run));
            let guard = (Filling::Telltale.of(operand).0 as u32).to_le_bytes();
            let outside = |it: Range<usize>| {
                [it.start..it.end.min(copy.start), it.start.max(copy.end)..it.end]
            };
            let parts = guards.guarded(index, runs).into_iter().flat_map(outside);
            for part in parts.filter(|it| !it.is_empty()) {
                let found = self.job.read(frame.at, part.clone())?;
                // If it repeats itself, as it should, its first word speaks for all.
                let word = found.len().min(4);
                let repeats = found[word..] == found[..found.len() - word];
                let mut suspects = part.clone().take(if repeats { word } else { found.len() });
                if let Some(at) = suspects.find(|at| found[at - part.start] != guard[at % 4]) {
                    return Err(self.report(run, index, "wrote outside", "first at", at));
                }
            }
            let input = run.views[index].filter(|_| !operand.access.writes() && !guards.is_trial);
            if let Some(own) = input {
                let before = self.job.read(own.at, 0..own.bytes)?;
                let after = self.job.read(frame.at, copy.clone())?;
                if before != after {
                    let at =
                        copy.start + before.iter().zip(&after).take_while(|(a, b)| a == b).count();
                    return Err(self.report(run, index, "wrote to the input", "first at", at));
                }
            }
        }
        Ok(())
    }

    /// `results` are those of the one launch between zeros, and between the filling.
    async fn look_for_reads(
        &mut self,
        run: &[Run],
        filling: Filling,
        results: [&Vec<Vec<u8>>; 2],
    ) -> Result<()> {
        let mut changed: Vec<_> =
            (0..results[0].len()).filter(|&it| results[0][it] != results[1][it]).collect();
        // Atomics and races change results too, but keep to no such irregular order.
        for turn in (0..CONFIRMATIONS).map(|it| it.count_ones() as usize % 2) {
            if changed.is_empty() {
                break;
            }
            let again = self.attempt(run, [Filling::ZEROS, filling][turn], None).await?;
            changed.retain(|&it| again[0][it] == results[turn][it]);
        }
        let (Some(&output), guards) = (changed.first(), self.guards) else { return Ok(()) };
        let mut matters = async |index: usize, bytes: Range<usize>| {
            let found = self.attempt(run, filling, Some((index, bytes))).await?;
            Ok::<_, Error>(found[0][output] != results[0][output])
        };
        for (index, frame) in guards.framed() {
            let copy = guards.copy(index, &run[0]).0;
            for (is_after, mut far) in [(true, frame.bytes - copy.end), (false, copy.start)] {
                let beyond = |distance: usize| match is_after {
                    true => copy.end + distance..frame.bytes,
                    false => 0..copy.start - distance,
                };
                if !matters(index, beyond(0)).await? {
                    continue;
                }
                let mut near = 0;
                while far - near > 1 {
                    let middle = near.midpoint(far);
                    let is_read = matters(index, beyond(middle)).await?;
                    (near, far) = if is_read { (middle, far) } else { (near, middle) };
                }
                let at = if is_after { copy.end + near } else { copy.start - near - 1 };
                return Err(self.report(&run[0], index, "read outside", "as far as", at));
            }
        }
        let kernel = &self.work.program().kernels[self.work.kernel];
        let operands = guards.framed().map(|(index, _)| &self.work.command.operands[index]);
        let names: Vec<_> = operands.map(|it| kernel.argument(it.argument)).collect();
        Err(self.blame(format!("read outside more than one of {}", names.join(", "))))
    }

    /// `at` counts from the start of the frame.
    fn report(&self, run: &Run, index: usize, deed: &str, how_far: &str, at: usize) -> Error {
        let (operand, (copy, origin)) =
            (&self.work.command.operands[index], self.guards.copy(index, run));
        let stride = operand.stride.max(1);
        let element_at = |at: usize| (at as isize - origin).div_euclid(stride as isize);
        let (length, element) = (operand.bytes / stride, element_at(at));
        let piece = run.steps.as_ref().filter(|_| copy.len() < operand.bytes).map(|steps| {
            format!(
                ". That is in the piece for steps {} to {} of a split call, which is promised only \
                 elements {} to {}; correct its @Split or its halo, or leave it whole",
                steps.start,
                steps.end - 1,
                element_at(copy.start),
                element_at(copy.end) - 1
            )
        });
        self.blame(format!(
            "{deed} {}: {how_far} element {element} (byte offset {}), in an array of {length} \
             element{}{}",
            self.work.program().kernels[self.work.kernel].argument(operand.argument),
            element * stride as isize,
            if length == 1 { "" } else { "s" },
            piece.unwrap_or_default()
        ))
    }

    fn blame(&self, deed: String) -> Error {
        let name = self.work.program().kernels[self.work.kernel].name_in_source();
        Error::Check(format!(
            "the kernel{} {deed}",
            name.map_or(String::new(), |it| format!(" {it}"))
        ))
    }
}

impl Job {
    /// Nothing may be queued.
    fn read(&mut self, from: At, part: Range<usize>) -> Result<Vec<u8>> {
        let (from, bytes, site) = (from.plus(part.start), part.len(), &self.sites[from.site]);
        if let Some(start) = site.address.filter(|_| !site.is_cached) {
            // SAFETY: the part lies within the site, which no command is using.
            let found = unsafe { std::slice::from_raw_parts((start + from.offset) as _, bytes) };
            return Ok(found.to_vec());
        }
        let (mut contents, from) = (vec![0; bytes], self.buffer(from));
        if bytes > 0 {
            // SAFETY: the wait ends the command, whether or not it fails.
            unsafe { self.lane(MAIN)?.submit(from.read(contents.as_mut_ptr(), bytes), None) }?;
        }
        self.wait(MAIN).map(|()| contents)
    }
}
