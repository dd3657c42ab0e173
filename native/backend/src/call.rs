//! What can be asked of a device. Java's `Native` documents each call.

use kernelbind_runtime::{Code, Contents, LoanRequest, Message, Request, messages};

messages! {
    pub enum Call {
        Devices,
        Usage,
        Trim,
        DropIdleMemory,
        Bind { code: Code, timed: bool },
        Kernels { binding: u64 },
        BuildLog { binding: u64 },
        Binary { binding: u64 },
        Release { binding: u64, identity: u64 },
        Unbind { binding: u64 },
        Allocate { contents: Contents },
        Free { allocation: u64 },
        Run { request: Request },
        TryRun { request: Request },
        Begin { request: Request },
        Queue { job: u64, request: Request },
        DeliverEarly { job: u64, slot: usize },
        Finish { job: u64 },
        Abandon { job: u64 },
        Borrow { request: LoanRequest },
    }

    #[derive(Clone)]
    pub enum Reply {
        Nothing,
        Key { key: u64 },
        Bytes { bytes: Vec<u8> },
    }
}

impl Reply {
    pub(crate) fn of(message: &impl Message) -> Self {
        Self::Bytes { bytes: message.encode() }
    }

    /// Zero if it has none.
    pub fn key(&self) -> u64 {
        if let Self::Key { key } = self { *key } else { 0 }
    }
}
