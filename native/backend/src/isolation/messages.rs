//! What crosses a lane. We ask and the helper answers, but first it may ask for the caller's memory.

use crate::call::{Call, Reply};
use kernelbind_runtime::{FailureKind, Message, messages};

messages! {
    pub enum Question {
        Call {
            call: Call,
            /// Inputs that are in the shared memory already.
            inputs: Vec<Part>,
            linger_millis: Option<u64>,
            budget: u64,
        },
        /// Keeps a host array's memory until `LetGo`.
        Hold { allocation: u64 },
        LetGo { held: u64 },
        /// Gives the shared memory that is free back to the system.
        Shrink,
        /// Follows `Read`, `Write`, or a reply that `waits`.
        Done { well: bool },
    }

    pub enum Answer {
        Read { part: Part },
        Write { parts: Vec<Part> },
        /// If it `waits`, the outputs take memory which `Done` frees.
        Reply { reply: Reply, outputs: Vec<Part>, waits: bool },
        Held { held: u64, at: usize },
        Failure { kind: FailureKind, message: String, status: String },
    }

    /// Some bytes of one of the caller's regions, and where they lie in the shared memory.
    #[derive(Clone, Copy)]
    pub struct Part {
        pub region: usize,
        pub offset: usize,
        pub bytes: usize,
        pub at: usize,
    }
}
