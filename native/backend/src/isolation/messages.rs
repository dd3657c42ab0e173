//! What crosses a lane. We ask and the helper answers, but first it may ask for the caller's memory.

use kernelbind_runtime::{Call, Reply, messages};

messages! {
    #[expect(clippy::large_enum_variant, reason = "a box would cost each call an allocation")]
    pub enum Question {
        Call {
            call: Call,
            /// Inputs that are in the shared memory already.
            inputs: Vec<Part>,
            linger_millis: Option<u64>,
            /// As the `Task` has them.
            ticket: u64,
            may_block: bool,
            cancelled: bool,
        },
        /// Keeps a host array's memory until `LetGo`. Gives a [`Held`].
        Hold { allocation: u64 },
        LetGo { held: u64 },
        /// Gives the shared memory that is free back to the system.
        Shrink,
        /// Lets us open a segment, though we have become another user since the helper started.
        Admit { segment: u64, user: u32 },
        /// Has a lane to itself, and so is answered at once. Gives the key 1 if the helper is in a
        /// call to the driver, while no kernel or build is being timed.
        Pulse,
        /// Follows `Read`, `Write`, or a reply that `waits`.
        Done { well: bool },
    }

    pub enum Answer {
        Read { part: Part },
        Write { parts: Vec<Part> },
        /// If it `waits`, the outputs take memory which `Done` frees.
        Reply { reply: Reply, outputs: Vec<Part>, waits: bool },
    }

    pub struct Held {
        pub key: u64,
        pub spot: Spot,
    }

    /// Some bytes of one of the caller's regions, and where they lie in the shared memory.
    #[derive(Clone, Copy)]
    pub struct Part {
        pub region: usize,
        pub offset: usize,
        pub bytes: usize,
        pub spot: Spot,
        /// Whether what they were before follows them there, and only the changes are to be written.
        pub has_before: bool,
    }

    /// A place in the shared memory. Each new lane's goes through the helper's input.
    #[derive(Clone, Copy, Default)]
    pub struct Spot {
        pub segment: u64,
        pub at: usize,
    }

    /// What comes first through the helper's input.
    pub struct Setup {
        pub device: usize,
        /// Zero for none.
        pub limit_millis: u64,
        /// For making segments.
        pub key: u32,
    }
}
