//! The one definition of the data that crosses between Java and Rust.
//!
//! The macro derives Rust's encoding, which `encoding.rs` describes. Gradle reads this file to write
//! Java's `Protocol`, so keep to the forms that are used here.

use crate::encoding::{Message, messages};

messages! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Access {
        In,
        /// The kernel finds zeros.
        Out,
        InOut,
        /// The kernel writes every byte and reads none, so nothing is done to prepare them.
        Overwrite,
    }

    #[derive(Clone, Copy, Debug, Default)]
    pub struct Options {
        /// The way to move memory wherever it is safe, in place of the runtime's choice.
        pub way: Option<Way>,
        /// Look for accesses out of bounds.
        pub checked: bool,
        /// Report a span for each step.
        pub traced: bool,
    }

    /// Who asks for memory, and on what terms.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Claimant {
        /// The most that may be held on the device.
        pub budget: usize,
        /// The nanoseconds for which it waits, once it is first in line, for others to dispose.
        pub patience: i64,
        /// The same for all the steps of one task.
        pub thread: u64,
        /// The reserve that it draws on, or zero.
        pub reserve: u64,
    }

    /// The element type of a managed array.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Element {
        Boolean,
        Byte,
        Char,
        Short,
        Int,
        Long,
        Float,
        Double,
    }

    /// A way to move the caller's memory to the device and back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Way {
        InPlace,
        Shared,
        Mapped,
        Staged,
        Chunked,
        Registered,
    }

    /// Dimensions beyond `dimensions` have size 1 and offset 0.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Range {
        pub dimensions: usize,
        pub global: [u64; 3],
        pub local: Option<[u64; 3]>,
        pub offset: [u64; 3],
        /// The global size may grow to a multiple of the local size.
        pub rounded_up: bool,
    }

    /// A sampler's settings, in OpenCL's own constants.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SamplerMode {
        pub normalized: bool,
        pub addressing: u32,
        pub filter: u32,
    }

    /// An image's geometry and format, in OpenCL's own constants. Unused sizes are 1.
    #[derive(Clone, Copy, Debug)]
    pub struct ImageShape {
        pub kind: u32,
        pub order: u32,
        pub channel: u32,
        pub pixel_bytes: usize,
        pub width: usize,
        pub height: usize,
        /// The depth of a 3D image, or the number of layers in an array.
        pub depth: usize,
    }

    /// What a program's bytes are.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Form {
        Source,
        Binary,
        Spirv,
    }

    /// All that decides what a build gives.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Code {
        pub form: Form,
        pub bytes: Vec<u8>,
        pub options: String,
        /// What the kernels may assume of a pointer argument's address.
        pub alignment: usize,
    }

    #[derive(Clone, Debug)]
    pub struct KernelInfo {
        pub name: String,
        pub arguments: Vec<ArgumentInfo>,
        pub max_work_group_size: u64,
        /// Bytes of local memory that the kernel takes before any argument.
        pub local_memory: u64,
        /// Bytes of private memory that each item takes at least.
        pub private_memory: u64,
        /// Work-groups run best in multiples of this many items.
        pub preferred_multiple: u64,
        /// The kernel's `reqd_work_group_size`, or zeros.
        pub required_local: [u64; 3],
        /// Whether its program may have global variables, which each build has its own of.
        pub has_globals: bool,
    }

    /// The raw `CL_KERNEL_ARG_*` values. All are empty where the driver has none.
    #[derive(Clone, Debug, Default)]
    pub struct ArgumentInfo {
        pub name: String,
        pub type_name: String,
        pub address: u32,
        pub access: u32,
        pub qualifiers: u64,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum DeviceKind {
        Cpu,
        Gpu,
        Accelerator,
        Other,
    }

    /// A way in which some drivers differ from the rest. `quirks.rs` says which have it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Quirk {
        /// A range's offset is kept in 32 signed bits, and the size that a kernel is told in 32.
        NarrowRanges,
        /// A kernel for a range of under 65,535 each way is compiled as if its offsets were too.
        AssumesSmallOffsets,
        /// Work-groups are numbered in 32 bits, and the wrong ones run beyond that.
        NarrowGroupIds,
        /// Kernels run with larger work-groups than their stated limit.
        UnderstatesKernelGroups,
        /// The device's limit on work-groups is only the size that it prefers.
        UnderstatesDeviceGroups,
        /// A kernel is compiled again for each local size, and the result is never unmapped.
        CompilesEachLocalSize,
        /// A kernel that another one calls may declare local variables. OpenCL leaves that open.
        CalledKernelsHaveLocals,
        /// `clFinish` reports a failed command, which other drivers do only through its event.
        FinishReportsFailures,
        /// A fill with a pattern of one byte is five times faster than with one of four.
        FillsBytesFaster,
        /// A buffer over host memory is that memory, even while it is mapped.
        NeverCachesHostMemory,
        /// A buffer over host memory page-locks it, and takes no memory of the device.
        LocksHostMemory,
        /// After a kernel's bad access, no context can be made for the rest of the process.
        LossIsPermanent,
        /// Events' times are in the ticks of `mach_absolute_time`.
        MachTicks,
        /// A simulator, which finds an access past an array's end only if the buffer ends there.
        ChecksBounds,
        NotThreadSafe,
        /// A question about a kernel's status is answered only once the kernel has ended.
        StatusBlocks,
        /// A program's binary is PTX, which alone tells whether it has global variables.
        BinaryIsPtx,
        /// Source is OpenCL C 3.0 unless an option says otherwise.
        DefaultsToC3,
        /// An image or a sampler is known only by the name that its type is declared with.
        NeedsPlainImageNames,
        /// For doubles, `fma` and the remainders are not exact, and a constant zero loses its sign.
        RoughDoubles,
        /// The compiler ends the process at an `int` that is given only constants and bytes.
        DiesOfByteVariables,
        /// After some loops, the first item of a group has another's global id, and the rest go its way.
        LosesGlobalIds,
        /// The compiler may end the process where a kernel starts by returning for all ids but one.
        DiesOfEarlyExits,
        /// If a loop swaps two pointers to private memory, both may end up with the same value.
        LosesSwappedPointers,
        /// It takes a switch's impossible case for an exit, and adds a barrier that only some reach.
        MisplacesBarriers,
        /// Its compiler gathers `x[id + 1]` element by element, and packs the floats of a loop that
        /// cannot run side by side into one vector. Both take longer than no vectors would.
        MisusesVectors,
        /// Its `exp` and `log` of a double take twice as long as the JVM's.
        SlowExponentials,
        /// The compiler ends the process if a kernel uses an array with no elements.
        DiesOfEmptyArrays,
        /// It keeps no log of a build that succeeds.
        LogsOnlyFailures,
        /// One build's `-w` or `-Werror` holds for every later build of the process.
        KeepsWarningOptions,
        /// The assembler may drop a negation that it joins to another step, as in `max(max(-a, b), c)`
        /// or the count of a loop that it unrolls.
        LosesSigns,
        /// It may carry out a division that no item reaches. On Windows a zero then ends the process.
        DividesUnasked,
    }

    #[derive(Clone, Debug)]
    pub struct Properties {
        pub name: String,
        pub vendor: String,
        pub version: String,
        pub driver_version: String,
        pub platform: String,
        pub platform_vendor: String,
        pub platform_version: String,
        pub extensions: String,
        pub kind: DeviceKind,
        pub compute_units: u64,
        pub max_work_group_size: u64,
        pub max_work_item_sizes: [u64; 3],
        pub global_memory: u64,
        pub local_memory: u64,
        pub constant_memory: u64,
        pub max_allocation: u64,
        /// Bytes to which the start of a sub-buffer must be aligned.
        pub alignment: u64,
        pub images: bool,
        pub unified_memory: bool,
        /// Whether floats keep their smallest values, and can be divided with exact rounding.
        pub subnormals: bool,
        pub exact_division: bool,
        /// Domain, bus, device and function, in twelve bits each; or all ones.
        pub pci_address: u64,
        pub quirks: Vec<Quirk>,
    }

    /// A kind of driver object.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Kind {
        Context,
        Queue,
        Program,
        Kernel,
        Buffer,
        HostBuffer,
        PinnedArray,
        Image,
        Sampler,
        Event,
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Tally {
        pub objects: u64,
        pub bytes: u64,
    }

    /// A snapshot, indexed by [`Kind`]. What is idle is part of what is held.
    #[derive(Clone, Debug, Default)]
    pub struct Usage {
        pub held: [Tally; KINDS],
        pub idle: [Tally; KINDS],
        pub peak_bytes: u64,
    }

    /// A step of a call, as a profile shows it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Step {
        Upload,
        Kernel,
        Download,
        /// The call waits for its turn. This is reported whether the call is traced or not.
        Wait,
    }

    /// Which step of which call something is.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Label {
        /// The number that the caller gave the launch.
        pub call: u64,
        pub step: Step,
        /// The index of the argument that is moved.
        pub argument: usize,
        pub bytes: usize,
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Span {
        pub label: Label,
        pub queue: u64,
        /// Queued, submitted, started and ended.
        pub times: [i64; 4],
    }

    /// The steps of a job.
    pub struct Timeline {
        /// The present, on the clock of the spans.
        pub now: i64,
        pub spans: Vec<Span>,
    }

    pub struct DeviceList {
        pub devices: Vec<Properties>,
        /// One sentence for each library, platform or device that could not be used.
        pub skipped: Vec<String>,
    }

    pub struct ProgramInfo {
        pub kernels: Vec<KernelInfo>,
    }

    /// What an allocation is to hold.
    #[derive(Clone, Copy)]
    pub enum Contents {
        /// Unless it is `zeroed`, the next command must write all of it.
        Array { bytes: usize, on_host: bool, zeroed: bool, way: Option<Way> },
        Image { shape: ImageShape },
        /// Room in the budget, on which claimants with this `number` draw. One for a turn soon
        /// ends, and makes do with what there is.
        Reserve { bytes: usize, number: u64, is_turn: bool },
    }

    /// Where the caller's memory lies.
    #[derive(Clone, Copy, Debug)]
    pub enum Place {
        /// Memory that stays where it is.
        Native { address: usize },
        /// Part of an array that a collector may move.
        Managed {
            /// Which of the call's arrays.
            index: usize,
            element: Element,
            /// In bytes, from the array's first element.
            offset: usize,
            /// Whether the region is the entire array.
            whole: bool,
            /// The same for every use of one array and for no other; zero if that is not tracked.
            identity: u64,
            /// It is no array, but an object that copies its own bytes when it is asked.
            indirect: bool,
        },
    }

    #[derive(Clone, Debug)]
    pub enum Argument {
        /// A number, in the low `size` bytes.
        Scalar { bits: u64, size: usize },
        Bytes { bytes: Vec<u8> },
        Local { bytes: usize },
        /// An index into the launch's operands.
        Memory { operand: usize },
        Sampler { mode: SamplerMode },
        /// A null pointer.
        Null {},
        /// How many of an operand's bytes come before its buffer, as a `long`. Only in a piece of a
        /// split launch is that more than zero.
        Shift { operand: usize },
        /// How many tiles come before the first of this launch, likewise.
        Start {},
        /// Where the bytes of an operand that this launch has start, or else how many they are.
        Window { operand: usize, is_start: bool },
    }

    /// When a command's steps are carried out.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Mode {
        /// All of them before its caller goes on.
        Direct,
        /// The caller goes on once the inputs have been taken.
        Background,
        /// They join a job, which waits and downloads when it is finished.
        Batch,
    }

    pub struct Command {
        pub mode: Mode,
        pub options: Options,
        pub claimant: Claimant,
        /// Its place in its batch, which marks its spans.
        pub number: u64,
        /// The jobs whose queued commands must come first. Those that have ended do not count.
        pub after: Vec<u64>,
        /// Each piece of memory once, however many arguments name it.
        pub operands: Vec<Operand>,
        pub action: Action,
    }

    pub enum Action {
        Run { launch: Launch },
        /// From the first operand to the second. A rectangle lies in the one that is an allocation.
        Copy { rect: Option<Rect> },
        Fill { pattern: Vec<u8> },
        /// Gives another library the job's queue and the operands, as a [`Loan`].
        Lend {},
    }

    pub struct Launch {
        pub binding: u64,
        pub kernel: usize,
        pub range: Range,
        pub arguments: Vec<Argument>,
        pub epilogue: Option<Epilogue>,
        pub split: Option<Split>,
    }

    /// Says that a launch may run in pieces along its last dimension.
    pub struct Split {
        /// For a generated kernel, the number of its work-groups, each of which is one step. For a
        /// user's it is zero, and a step is one index of the last dimension.
        pub tiles: u64,
        /// Whether the kernel is known to keep to its shares, so that they need no trial.
        pub is_safe: bool,
        /// Whether the user has asked for it, and so knows that a background call reads its inputs late.
        pub is_marked: bool,
        /// About how many operations a step takes at most, or zero if that is not known.
        pub step_cost: u64,
        /// The same kernel on the binding's other devices.
        pub peers: Vec<Peer>,
    }

    pub struct Peer {
        pub binding: u64,
        pub kernel: usize,
    }

    /// What one step of a split launch touches of an operand.
    #[derive(Clone, Copy, Debug)]
    pub struct Share {
        /// The last step may have fewer.
        pub bytes: usize,
        /// How many shares a step may read to each side of its own.
        pub halo: u64,
        /// How many shares come before the first step's own. No more follow the last step's.
        pub margin: u64,
        /// If it is not negative, the margin stays where it is. So does all but this many shares
        /// after the last step's halo.
        pub tail: i64,
    }

    /// A second kernel, of which one work-group of its required size runs after a launch.
    #[derive(Clone, Debug)]
    pub struct Epilogue {
        pub kernel: usize,
        /// They name the launch's operands.
        pub arguments: Vec<Argument>,
    }

    /// Part of a block of rows and planes. The first dimension is counted in bytes.
    #[derive(Clone, Copy, Debug)]
    pub struct Rect {
        pub origin: [u64; 3],
        pub size: [u64; 3],
        /// The size of the whole block.
        pub within: [u64; 3],
    }

    #[derive(Clone, Copy)]
    pub struct Operand {
        pub memory: Memory,
        pub bytes: usize,
        pub access: Access,
        /// The first argument that names it.
        pub argument: usize,
        /// The size of an element.
        pub stride: usize,
        /// Whether the kernel takes it as `constant`, which a driver need say only of a source.
        pub constant: bool,
        pub share: Option<Share>,
        /// For the caller's memory, of which others may write the rest meanwhile.
        pub written: Option<Written>,
    }

    /// The only bytes of an operand that a kernel can write, and so the only ones that come back.
    #[derive(Clone, Copy, Debug)]
    pub struct Written {
        pub start: usize,
        pub end: usize,
        /// Whether it may leave some of those alone, so that only what has changed comes back.
        pub is_sparse: bool,
    }

    #[derive(Clone, Copy)]
    pub enum Memory {
        /// Within one job, the same `slot` means the same region, and its copy on the device is shared.
        Caller { slot: usize, place: Place },
        Allocation { key: u64, offset: usize },
        /// Memory on the device that lasts for this launch alone.
        Scratch {},
    }

    /// The handles, which are valid until the job ends.
    pub struct Loan {
        pub platform: u64,
        pub device: u64,
        pub context: u64,
        pub queue: u64,
        /// For each operand, the buffer of its whole allocation. Zero if that is empty.
        pub buffers: Vec<u64>,
    }

    /// What can be asked of a device. Objects go by keys, which are never zero, and a stale one is an
    /// error. A job goes by the ticket of the calls that work on it.
    #[expect(clippy::large_enum_variant, reason = "the largest is the usual one")]
    pub enum Call {
        /// Gives a [`DeviceList`].
        Devices {},
        /// Gives a [`Usage`].
        Measure {},
        /// Gives, as a key, the bytes that the claimant could have at once.
        Room { claimant: Claimant },
        Trim {},
        /// Builds the code, or shares an earlier build. Gives the binding.
        Bind { code: Code, timed: bool, claimant: Claimant },
        /// Gives a [`ProgramInfo`].
        Kernels { binding: u64 },
        /// Gives what the compiler said, unless the binding shares an earlier build.
        BuildLog { binding: u64 },
        Binary { binding: u64 },
        /// Frees what is held for the managed array with this identity.
        Release { binding: u64, identity: u64 },
        /// Waits for the binding's calls, and for any other thread that is unbinding it.
        Unbind { binding: u64 },
        Allocate { contents: Contents, claimant: Claimant },
        /// Jobs that use the allocation keep its memory until they have done with it.
        Free { allocation: u64 },
        /// Gives a [`Timeline`] if there are steps to report, or a [`Loan`] if one is asked for, or else
        /// as a key the nanoseconds that it has waited.
        Submit { command: Command },
        /// Waits for what a batch has queued. If it holds this slot, that is written and leaves it.
        Deliver { slot: usize },
        /// Ends a job, even if it fails, and writes all its slots.
        Finish {},
        /// Ends a job or a pending call, if there is one, and writes nothing more.
        Abandon {},
        /// Goes on with the call that is pending under this ticket.
        Resume {},
        /// Waits briefly for tickets to be woken, and gives them. Only a helper is asked for this.
        Wakeups {},
        /// Makes the context ahead of its use, if it would linger until then.
        Prepare {},
    }

    #[derive(Clone, Debug)]
    pub enum Reply {
        Nothing {},
        Key { key: u64 },
        Bytes { bytes: Vec<u8> },
        /// The call is to be resumed when its ticket is woken, and after `nanos` at the latest.
        Pending { need: Need, nanos: i64 },
        /// The status is OpenCL's, by name, or empty.
        Failure { kind: FailureKind, message: String, status: String },
    }

    /// Why a call is pending.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Need {
        /// The device has work to end.
        Device,
        /// It is in line for memory.
        Room,
        /// The same, and what has been dropped undisposed is to be reclaimed first.
        Collection,
        /// It is to go on with a thread that may block.
        Thread,
        /// A background call has taken its inputs.
        Detach,
        /// A background call is about to run in pieces, for which it goes on reading its inputs.
        DetachPieces,
    }

    /// A helper process has replaced another.
    pub struct Restart {
        pub device: usize,
        pub cause: String,
    }

    /// What decides the exception for an error.
    #[derive(Clone, Copy, Debug)]
    pub enum FailureKind {
        Invalid,
        Disposed,
        Build,
        Driver,
        Lost,
        /// Memory ran out before any kernel ran.
        Shortage,
        Cancelled,
        Check,
        Internal,
    }
}

pub(crate) const KINDS: usize = Kind::Event as usize + 1;

impl Reply {
    pub const NOTHING: Self = Self::Nothing {};

    pub fn of(message: &impl Message) -> Self {
        Self::Bytes { bytes: message.encode() }
    }

    /// What [`Self::of`] was given.
    pub fn decode<T: Message>(&self) -> Option<T> {
        if let Self::Bytes { bytes } = self { T::decode(bytes) } else { None }
    }

    /// Zero if it has none.
    pub fn key(&self) -> u64 {
        if let Self::Key { key } = self { *key } else { 0 }
    }
}

impl Command {
    pub fn launch(&self) -> Option<&Launch> {
        if let Action::Run { launch } = &self.action { Some(launch) } else { None }
    }

    pub(crate) fn label(&self, step: Step, argument: usize, bytes: usize) -> Option<Label> {
        self.options.traced.then_some(Label { call: self.number, step, argument, bytes })
    }
}

impl Code {
    /// False only if the program is certain to hold none of these, not even as part of a name.
    pub(crate) fn may_name(&self, words: &[&str]) -> bool {
        let text = [&String::from_utf8_lossy(&self.bytes), " ", &self.options].concat();
        let spliced: String = text.split('\\').map(str::trim_start).collect();
        // These let a name be put together, or bring in text that is not here.
        let unseen = ["##", "%:", "??", "-include", "-imacros"];
        self.form != Form::Source || words.iter().chain(&unseen).any(|it| spliced.contains(it))
    }
}

impl KernelInfo {
    /// None for a generated kernel. PoCL puts a prefix on a name that a built-in function has.
    pub fn name_in_source(&self) -> Option<&str> {
        let name = self.name.strip_prefix("_cl_").unwrap_or(&self.name);
        (!name.starts_with("kernelbind_")).then_some(name)
    }

    /// What messages call an argument.
    pub(crate) fn argument(&self, index: usize) -> String {
        match self.arguments.get(index).map_or("", |it| &it.name) {
            "" => format!("argument {}", index + 1),
            name => format!("'{name}'"),
        }
    }
}

impl Access {
    pub fn reads(self) -> bool {
        matches!(self, Self::In | Self::InOut)
    }

    pub fn writes(self) -> bool {
        self != Self::In
    }
}

impl Operand {
    pub(crate) fn is_sparse(&self) -> bool {
        self.written.is_some_and(|it| it.is_sparse)
    }
}

impl Place {
    /// All of the memory that a heap knows by this number, and copies when it is asked.
    pub fn indirect(index: usize) -> Self {
        Self::Managed {
            index,
            element: Element::Byte,
            offset: 0,
            whole: true,
            identity: 0,
            indirect: true,
        }
    }
}

impl Label {
    pub(crate) const WAIT: Self = Self { call: 0, step: Step::Wait, argument: 0, bytes: 0 };
}

impl Span {
    /// For what the host has carried out or waited for since `start`.
    pub(crate) fn since(label: Label, queue: u64, start: i64) -> Self {
        Self { label, queue, times: [start, start, start, crate::clock::now()] }
    }
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }
}

impl Way {
    /// Whether the kernel works on host memory that is also the device's.
    pub(crate) fn shares_memory(self) -> bool {
        matches!(self, Self::InPlace | Self::Shared)
    }
}

impl Range {
    pub fn of(items: u64) -> Self {
        Self {
            dimensions: 1,
            global: [items, 1, 1],
            local: None,
            offset: [0; 3],
            rounded_up: false,
        }
    }

    pub(crate) fn items(&self) -> usize {
        self.global.iter().fold(1, |items: usize, &size| items.saturating_mul(size as usize))
    }

    /// Zero if the driver is to choose.
    pub(crate) fn group_items(&self) -> u64 {
        self.local.map_or(0, |local| local.iter().copied().fold(1, u64::saturating_mul))
    }
}

impl ImageShape {
    pub(crate) fn bytes(&self) -> usize {
        self.pixel_bytes * self.width * self.height * self.depth
    }
}

impl Usage {
    pub(crate) fn add_idle(&mut self, kind: Kind, bytes: usize) {
        self.idle[kind as usize].objects += 1;
        self.idle[kind as usize].bytes += bytes as u64;
    }
}
