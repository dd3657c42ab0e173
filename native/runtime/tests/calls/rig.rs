//! The first device, and the calls that a bridge would make to it.

use crate::heap::Heap;
use kernelbind_runtime::settings::{self, HeapConfig, Pins};
use kernelbind_runtime::task::{self, Task};
use kernelbind_runtime::*;
use parking_lot::{Mutex, MutexGuard};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const SOURCE: &str = "kernel void add(global const int* in, global int* sum) {
  sum[get_global_id(0)] += in[get_global_id(0)];
}";
/// Enough for more chunks than there are side lanes.
pub const LENGTH: usize = 50 << 10;
pub const BYTES: usize = 4 * LENGTH;
const CLAIMANT: Claimant = Claimant { budget: 1 << 30, patience: 0, thread: 1, reserve: 0 };

/// A call that may be pending. Dropping it abandons it.
pub struct Flight<'a> {
    pub task: Task<'a>,
    call: Pin<Box<dyn Future<Output = Result<Reply>> + 'a>>,
}

impl<'a> Flight<'a> {
    pub fn new(heap: &'a Heap, call: impl Future<Output = Result<Reply>> + 'a) -> Self {
        static TICKETS: AtomicU64 = AtomicU64::new(1);
        let ticket = TICKETS.fetch_add(1, Relaxed);
        Self {
            task: Task { ticket, may_block: true, cancelled: false, heap },
            call: Box::pin(call),
        }
    }

    pub fn under(mut self, ticket: u64) -> Self {
        self.task.ticket = ticket;
        self
    }

    /// Goes on until it has ended, or is pending for this reason.
    fn advance(&mut self, until: Option<Need>) -> Result<Reply> {
        loop {
            match self.task.poll(self.call.as_mut())? {
                Reply::Pending { need, .. } if Some(need) == until => {
                    return Ok(Reply::Pending { need, nanos: 0 });
                }
                Reply::Pending { need: Need::Thread, .. } => self.task.may_block = true,
                Reply::Pending { nanos, .. } => {
                    let patience = Duration::from_nanos(nanos as u64).min(Duration::from_secs(300));
                    let woken = task::next_woken(|it| it == self.task.ticket, patience);
                    assert!(woken.is_some() || nanos != task::FOREVER, "nothing wakes the call");
                }
                reply => return Ok(reply),
            }
        }
    }

    pub fn until(mut self, need: Need) -> Self {
        let reply = self.advance(Some(need));
        assert!(matches!(reply, Ok(Reply::Pending { .. })), "{reply:?} came before {need:?}");
        self
    }

    pub fn end(mut self) -> Result<Reply> {
        self.advance(None)
    }
}

/// One test's sole use of the device, which must hold nothing at the end.
pub struct Rig {
    pub device: &'static Device,
    binding: u64,
    _turn: MutexGuard<'static, ()>,
}

impl Rig {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock();
        settings::set_heap_config(HeapConfig {
            pins: Pins::Free,
            pins_copy: false,
            registrable: true,
        });
        settings::set_linger(Some(3_600_000));
        let found = discover();
        let device = found.devices.first().unwrap_or_else(|| panic!("{:?}", found.left_out));
        let code =
            Code { form: Form::Source, bytes: SOURCE.into(), options: String::new(), alignment: 4 };
        let bind = async {
            let binding = Binding::new(device, &code, true, CLAIMANT).await?;
            Ok(Reply::Key { key: BINDINGS.insert(Gate::new(binding)) })
        };
        let binding = Flight::new(&Heap::of(&[]), bind).end().unwrap().key();
        Self { device, binding, _turn: turn }
    }

    pub fn allocate(&self, contents: Contents) -> Result<u64> {
        let allocate = async {
            let allocation = Allocation::new(self.device, contents, CLAIMANT).await?;
            Ok(Reply::Key { key: ALLOCATIONS.insert(Arc::new(allocation)) })
        };
        Flight::new(&Heap::of(&[]), allocate).end().map(|reply| reply.key())
    }

    pub fn begin<'a>(&self, command: Command, heap: &'a Heap) -> Flight<'a> {
        let device = self.device;
        // SAFETY: the flight borrows the heap in which the regions lie, and each test ends its batch.
        Flight::new(heap, async move { unsafe { submit(device, &command) }.await })
    }

    pub fn run(&self, command: Command, heap: &Heap) -> Result<Reply> {
        self.begin(command, heap).end()
    }

    pub fn add(&self, input: Memory, sum: Memory, options: Options) -> Command {
        let launch = Launch {
            binding: self.binding,
            kernel: 0,
            range: Range { local: Some([64, 1, 1]), ..Range::of(LENGTH as u64) },
            arguments: vec![Argument::Memory { operand: 0 }, Argument::Memory { operand: 1 }],
            epilogue: None,
            split: None,
        };
        command(Action::Run { launch }, &[(input, Access::In), (sum, Access::InOut)], options)
    }

    /// Nothing but what is idle may be left.
    pub fn assert_at_rest(&self, when: &str) {
        self.device.trim();
        let held = self.device.usage().held;
        for kind in [Kind::Buffer, Kind::HostBuffer, Kind::PinnedArray, Kind::Event] {
            assert_eq!(held[kind as usize].objects, 0, "{kind:?}, {when}");
        }
        assert_eq!(self.device.room(&CLAIMANT), CLAIMANT.budget, "{when}");
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_at_rest("at the end");
            BINDINGS.dispose(self.binding);
            self.device.trim();
            let held = self.device.usage().held;
            assert!(held == [Default::default(); _], "{held:?}");
        }
    }
}

/// Each operand has [`BYTES`].
pub fn command(action: Action, operands: &[(Memory, Access)], options: Options) -> Command {
    let operand = |(argument, &(memory, access))| Operand {
        memory,
        bytes: BYTES,
        access,
        argument,
        stride: 4,
        constant: false,
        share: None,
        written: None,
    };
    let operands = operands.iter().enumerate().map(operand).collect();
    Command {
        mode: Mode::Direct,
        options,
        claimant: CLAIMANT,
        number: 0,
        after: vec![],
        operands,
        action,
    }
}
