//! The steps that a plan is made of.
//!
//! They name memory by *site*. The first sites are the command's operands, each with its region in
//! the caller's memory or its allocation. A site may also be given a buffer for the command.

use super::guards::Guards;
use crate::protocol::{Kind, Label, Operand, Range};

/// A queue of the job's. Commands on different lanes are in no order.
pub type Lane = usize;

/// The job's own lane, which other jobs can follow.
pub const MAIN: Lane = 0;
/// These are never given a kernel, so that a wait for one is always short.
pub const SIDE: [Lane; 3] = [1, 2, 3];
/// The pieces of a burst take turns on these.
pub const BURST: [Lane; 4] = [4, 5, 6, 7];

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Reserve {
        site: usize,
        location: Location,
        bytes: usize,
    },
    /// Takes bytes of the caller's, and has them move to a buffer.
    Upload(Move),
    /// Has bytes of a buffer move to the host.
    Fetch(Move),
    /// Gives the caller what has been fetched, once its lane has been waited for.
    Download(Move),
    /// With no lane the host does it at once, so no queued command may use the bytes.
    Clear {
        at: At,
        bytes: usize,
        pattern: Pattern,
        lane: Option<Lane>,
    },
    Copy {
        from: At,
        to: At,
        bytes: usize,
    },
    Launch(Run),
    Wait(Lane),
    /// Carries out `steps` while some operands stay where they are. If that cannot be, or turns out
    /// not to have been, it carries out `otherwise`.
    Pinned {
        pin: Pin,
        operands: Vec<usize>,
        steps: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// Lets the caller of a background call go on.
    Detach,
    /// Runs launches on copies between guards, and refuses a kernel that reaches outside those or
    /// writes an input.
    Check(Box<Guards>, Vec<Run>),
    /// Gives a site host memory that kernels reach, outside the budget. Without that, the plan is
    /// void. With `by_host` it may be longer than a buffer, so only the host can fill it.
    Spread {
        site: usize,
        bytes: usize,
        by_host: bool,
    },
    /// Reports the time since the latest step without a label.
    Span(Option<Label>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In the device's memory.
    Device,
    /// In our own host memory, which a GPU's driver page-locks and a CPU's uses as it is.
    Host,
    /// In the driver's host memory, which kernels reach across the bus. It stays mapped.
    Mapped,
}

/// A place in a site's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    pub site: usize,
    pub offset: usize,
}

/// Some bytes of an operand's region, and their place in a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub operand: usize,
    pub start: usize,
    pub bytes: usize,
    pub at: At,
    pub route: Route,
    pub lane: Lane,
    pub label: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The buffer lies in host memory, and the host copies.
    Copy,
    /// The host copies to or from staging memory, and the driver does the rest.
    Staged,
    /// The region stays where it is, and the driver reaches it there.
    Direct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Zeros,
    /// The command's own.
    Given,
    /// A number of so many bytes.
    Guard(u64, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    /// Each operand's site gets a buffer over the region itself.
    InPlace,
    /// The driver has page-locked each operand.
    Registered,
}

/// One launch of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub is_epilogue: bool,
    pub grid: Range,
    /// Where the kernel finds each operand. None for a null pointer.
    pub views: Vec<Option<View>>,
    /// The steps of the whole call that it runs, if it is a piece.
    pub steps: Option<std::ops::Range<u64>>,
    pub lane: Lane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub at: At,
    pub bytes: usize,
    /// How many of the operand's bytes come before these.
    pub shift: usize,
}

impl Location {
    pub(crate) fn kind(self) -> Kind {
        if self == Self::Device { Kind::Buffer } else { Kind::HostBuffer }
    }
}

impl At {
    pub fn start_of(site: usize) -> Self {
        Self { site, offset: 0 }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl Move {
    /// The part of it that a kernel can write, which may be empty.
    pub(crate) fn written(self, of: &Operand) -> Self {
        let Some(written) = of.written else { return self };
        let within = |at: usize| at.clamp(self.start, self.start + self.bytes);
        let (start, bytes) = (within(written.start), within(written.end) - within(written.start));
        let label = self.label.map(|it| Label { bytes, ..it });
        Self { start, bytes, at: self.at.plus(start - self.start), label, ..self }
    }

    pub(super) fn by(self, route: Route, lane: Lane) -> Self {
        Self { route, lane, ..self }
    }
}
