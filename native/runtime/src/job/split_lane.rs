//! One device's part in a split launch. In each round one piece goes up, one runs and one comes down.

use super::command::{Launch, Memory, Operand, Slice, Split, Target};
use super::pieces::{self, Pieces};
use super::state::{Job, Mode};
use crate::cl::Grid;
use crate::error::{Error, Result};
use crate::memory::block::Location;
use crate::memory::parallel;
use crate::memory::pool::Pooled;
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::{Access, Argument, Options, Place, Range, Step};
use crate::transfer::duplex::{self, Move};

pub(super) type Steps = std::ops::Range<u64>;

/// What all the lanes of a launch share.
pub(super) struct Work {
    /// With the arguments that a piece's kernel takes.
    pub launch: Launch,
    pub pieces: Pieces,
    pub steps: u64,
    /// The operands whose memory is page-locked.
    pub locked: Vec<usize>,
    grid: Grid,
    carries_size: bool,
}

impl Work {
    pub fn new(launch: &Launch, split: &Split, grid: Grid, pieces: Pieces) -> Self {
        let launch = Launch {
            binding: launch.binding.clone(),
            operands: launch.operands.clone(),
            arguments: [&launch.arguments[..], &split.layout.extra].concat(),
            epilogue: launch.epilogue.clone(),
            split: None,
            ..*launch
        };
        let (steps, carries_size) = (split.layout.steps, split.layout.carries_size);
        Self { launch, pieces, steps, locked: Vec::new(), grid, carries_size }
    }

    fn range(&self, steps: &Steps, items: u64) -> Range {
        let mut range = self.launch.range;
        let last = range.dimensions - 1;
        let mut end = steps.end * items;
        if std::mem::take(&mut range.rounded_up) {
            range.global = self.grid.global.map(|size| size as u64);
            range.local = self.grid.local.map(|local| local.map(|size| size as u64));
            end = if steps.end == self.steps { range.global[last] } else { end };
        }
        if self.carries_size {
            (range.dimensions, range.offset[(last + 1) % 3]) = (3, range.global[last]);
        }
        (range.offset[last], range.global[last]) = (steps.start * items, end - steps.start * items);
        range
    }
}

pub(super) struct Piece {
    pub steps: Steps,
    /// One for each share.
    pub buffers: Vec<Pooled>,
}

/// Where one operand's part of a piece lies.
struct Window<'a> {
    operand: usize,
    bytes: std::ops::Range<usize>,
    buffer: &'a Pooled,
    /// What the buffer has before the bytes, so that they are as aligned as in the whole operand.
    padding: usize,
}

impl Piece {
    fn windows<'a>(&'a self, work: &'a Work) -> impl Iterator<Item = Window<'a>> {
        work.pieces.shares.iter().zip(&self.buffers).map(|(share, buffer)| {
            let operand = &work.launch.operands[share.operand];
            let bytes = share.window(&self.steps, operand.bytes());
            let padding = bytes.start % work.launch.alignment(operand);
            Window { operand: share.operand, bytes, buffer, padding }
        })
    }
}

pub(super) struct Lane {
    // Dropped first, which waits for the kernel that uses the buffers.
    pub job: Job,
    target: Target,
    pub free: Vec<Vec<Pooled>>,
    uploaded: Option<Piece>,
    running: Option<Piece>,
    pub has_begun: bool,
}

impl Lane {
    pub fn new(target: &Target, work: &Work, options: Options) -> Result<Self> {
        let context = &target.binding.context;
        let location =
            if pieces::shares_memory(context, options) { Location::Host } else { Location::Device };
        let Pieces { shares, steps, depth, .. } = &work.pieces;
        let buffers = |_| {
            shares
                .iter()
                .map(|it| context.borrow(location, it.buffer_bytes(*steps, &work.launch)))
                .collect()
        };
        context.unless_lost(|| {
            let mut job = Job::new(context, target.binding.timed, Mode::Batch, options)?;
            job.stream.watches_all = true;
            let free = (0..*depth).map(buffers).collect::<Result<_>>()?;
            Ok(Self {
                job,
                target: target.clone(),
                free,
                uploaded: None,
                running: None,
                has_begun: false,
            })
        })
    }

    pub fn has_work(&self) -> bool {
        self.uploaded.is_some() || self.running.is_some()
    }

    /// Transfers are outside the job's order, so host arrays have to be ready before the first.
    pub fn await_earlier_jobs(&mut self, host_arrays: &[Slice]) -> Result<()> {
        self.job.context.clone().unless_lost(|| {
            host_arrays.iter().try_for_each(|slice| self.job.use_allocation(slice))?;
            self.job.wait_idle()
        })
    }

    /// Waits for the running piece, and moves every piece on by one stage.
    pub fn advance(
        &mut self,
        work: &Work,
        pieces: &mut impl Iterator<Item = Steps>,
        heap: &dyn ManagedHeap,
    ) -> Result<()> {
        self.job.context.clone().unless_lost(|| {
            self.job.wait_idle()?;
            let done = std::mem::replace(&mut self.running, self.uploaded.take());
            self.launch_running(work, heap)?;
            let steps = if self.free.is_empty() { None } else { pieces.next() };
            let next =
                steps.map(|steps| Piece { steps, buffers: self.free.pop().unwrap_or_default() });
            let mut moves = self.moves(work, done.as_ref(), Step::Download);
            moves.extend(self.moves(work, next.as_ref(), Step::Upload));
            let way = self.job.options.way;
            if self.job.in_flight.is_some()
                && moves.iter().any(|it| it.may_be_registered(&self.job.context, way))
            {
                // Here a pin stalls the collector, so none is taken beside a kernel.
                self.job.wait_idle()?;
            }
            duplex::exchange(&mut self.job.transfers(heap).0, way, work.launch.binding.id, moves)?;
            self.free.extend(done.map(|piece| piece.buffers));
            self.uploaded = next;
            Ok(())
        })
    }

    pub fn moves(&self, work: &Work, piece: Option<&Piece>, step: Step) -> Vec<Move> {
        let down = step == Step::Download;
        let own_device = self.job.context.device_index == work.launch.binding.context.device_index;
        let transfer = |window: Window| {
            let Operand { memory: Memory::Region { region, .. }, access, argument, .. } =
                work.launch.operands[window.operand]
            else {
                unreachable!("whatever moves in pieces is a region")
            };
            (if down { access.writes() } else { access.reads() }).then(|| Move {
                label: self.job.label(work.launch.number, step, argument, window.bytes.len()),
                whole: region,
                part: window.bytes,
                buffer: window.buffer.at(window.padding),
                buffer_on_host: window
                    .buffer
                    .memory()
                    .map(|it| it.start().wrapping_add(window.padding)),
                locked: own_device && work.locked.contains(&window.operand),
                down,
            })
        };
        piece.into_iter().flat_map(|piece| piece.windows(work)).filter_map(transfer).collect()
    }

    pub fn launch_of(&self, work: &Work, piece: &Piece) -> Launch {
        let range = work.range(&piece.steps, self.target.items);
        let mut launch = self.derive(work, self.target.kernel, range, &work.launch.arguments);
        for Window { operand, bytes, buffer, padding } in piece.windows(work) {
            launch.operands[operand] = Operand {
                memory: Memory::Placed { buffer: buffer.at(0), bytes: padding + bytes.len() },
                ..work.launch.operands[operand]
            };
            for argument in &mut launch.arguments {
                if matches!(*argument, Argument::Shift { operand: shifted } if shifted == operand) {
                    *argument = Argument::Scalar { bits: (bytes.start - padding) as u64, size: 8 };
                }
            }
        }
        launch
    }

    fn launch_running(&mut self, work: &Work, heap: &dyn ManagedHeap) -> Result<()> {
        let Some(piece) = &self.running else { return Ok(()) };
        let mut launch = self.launch_of(work, piece);
        for Window { operand, bytes, buffer, padding } in piece.windows(work) {
            // One command fewer wakes a CPU driver's threads once less.
            if let (Access::Out, Some(memory)) = (launch.operands[operand].access, buffer.memory())
            {
                // SAFETY: the buffer holds these bytes, and no queued command uses it.
                unsafe { parallel::zero(memory.start(), padding + bytes.len()) };
                launch.operands[operand].access = Access::Overwrite;
            }
        }
        let Steps { start, end } = piece.steps;
        self.job.launch(&launch, heap).map_err(|error| match error {
            Error::Check(fault) => Error::Check(format!(
                "{fault}. That is in the piece for steps {start} to {} of a split call, whose \
                 split arguments hold only those steps' shares",
                end - 1
            )),
            other => other,
        })?;
        self.has_begun = true;
        self.job.stream.lease.queue.flush()
    }

    /// Runs the epilogue on all that the pieces have written.
    pub fn run_epilogue(&mut self, work: &Work, heap: &dyn ManagedHeap) -> Result<()> {
        let Some(epilogue) = &work.launch.epilogue else { return Ok(()) };
        let group = self.target.binding.program.kernels[epilogue.kernel].required_local[0];
        let mut launch = self.derive(work, epilogue.kernel, Range::of(group), &epilogue.arguments);
        for (index, operand) in launch.operands.iter_mut().enumerate() {
            let gathered = work.pieces.shares.iter().any(|share| share.operand == index);
            operand.access = if gathered { Access::In } else { work.launch.operands[index].access };
        }
        self.job.context.clone().unless_lost(|| self.job.launch(&launch, heap))
    }

    /// A launch on this device, in which the operands that it does not name are empty.
    fn derive(&self, work: &Work, kernel: usize, range: Range, arguments: &[Argument]) -> Launch {
        let mut operands = work.launch.operands.clone();
        for (index, operand) in operands.iter_mut().enumerate() {
            if !arguments
                .iter()
                .any(|it| matches!(*it, Argument::Memory { operand } if operand == index))
            {
                // SAFETY: it has no bytes.
                let region = unsafe { Region::new(Place::Native { address: 0 }, 0) };
                operand.memory = Memory::Region { slot: usize::MAX, region };
            } else if self.has_begun && !operand.access.reads() {
                // A whole output keeps what earlier pieces have written.
                operand.access = Access::InOut;
            }
        }
        Launch {
            binding: self.target.binding.clone(),
            kernel,
            number: work.launch.number,
            range,
            operands,
            arguments: arguments.to_vec(),
            epilogue: None,
            split: None,
        }
    }
}
