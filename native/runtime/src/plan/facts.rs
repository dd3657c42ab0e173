//! All that a plan depends on, apart from its command.

use crate::protocol::{KernelInfo, Properties, Way};
use crate::settings::HeapConfig;

#[derive(Clone)]
pub struct Facts<'a> {
    pub device: &'a Properties,
    /// Whether kernels see host memory as it is.
    pub coherent: bool,
    /// Whether they may use a buffer while it is mapped, which OpenCL leaves undefined.
    pub maps: bool,
    pub heap: HeapConfig,
    /// Whether the caller's thread may block.
    pub may_block: bool,
    /// For a launch that is marked: the bytes that are free, and those that calls in flight hold.
    pub room: (usize, usize),
    /// For each operand.
    pub homes: &'a [Home],
    pub kernel: Option<KernelFacts<'a>>,
    /// How many devices would share the pieces.
    pub devices: usize,
    /// For a device that only helps another: how many steps that has put in a piece.
    pub helps_with: Option<u64>,
    pub avoid: Avoid,
}

/// Where an operand lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// It has no bytes.
    Nowhere,
    Caller,
    /// In the caller's memory, of which its batch has a copy on the device.
    Held(Way),
    /// In a buffer that kernels use as it is, and that the host may reach too.
    Device {
        on_host: bool,
    },
    /// In page-locked memory, from which each launch moves it.
    Host,
    Image,
    Scratch,
}

#[derive(Clone, Copy)]
pub struct KernelFacts<'a> {
    pub info: &'a KernelInfo,
    /// The work-group of the launch's epilogue, or zero.
    pub epilogue_group: u64,
    /// What it may assume of a pointer argument's address.
    pub alignment: usize,
    /// Whether it can change nothing but its arguments, and so is safe to run twice.
    pub is_pure: bool,
    pub may_use_groups: bool,
    pub may_ask_size: bool,
    /// How long its latest call took, and what that and earlier ones have shown.
    pub latest_nanos: u64,
    /// How many operations it has lately done in a millisecond under a pin, or zero.
    pub pinned_pace: u64,
    pub suits_mapped_memory: bool,
    pub suits_combining: bool,
    /// The largest work-group that the driver has accepted.
    pub largest_group: u64,
}

/// What an earlier plan for the same command has run into.
#[derive(Clone, Default)]
pub struct Avoid {
    /// The operands that could not be used in place.
    pub in_place: Vec<usize>,
    pub combining: bool,
    /// Why the kernel has no wrapper.
    pub wrapper: Option<&'static str>,
    /// The driver has had no room for this many bytes.
    pub bytes: Option<usize>,
    pub doubt: Option<Doubt>,
}

/// Why a user's marks are not trusted for a call.
#[derive(Clone, PartialEq)]
pub enum Doubt {
    Untried,
    /// The same, but it differs from earlier calls only in numbers that keep changing. Its
    /// trial, if it must have one, may be brief.
    Fickle {
        is_brief: bool,
    },
    /// What the kernel has touched in a trial.
    Broken(String),
}

impl Home {
    /// Whether a launch moves it, and so can do that in pieces.
    pub(crate) fn is_on_the_host(self) -> bool {
        matches!(self, Self::Caller | Self::Host)
    }
}

impl Facts<'_> {
    /// Whether kernels are to work on host memory that is also the device's.
    pub(super) fn shares_memory(&self, forced: Option<Way>) -> bool {
        self.coherent && forced.is_none_or(Way::shares_memory)
    }

    /// On a GPU with unified memory, moving host memory to its own buffer copies nothing.
    pub(super) fn is_integrated(&self) -> bool {
        self.device.unified_memory && !self.device.is_cpu()
    }
}
