//! Why code does not translate, and the limits past which it is not tried.

use crate::ir::Site;

pub type Result<T> = std::result::Result<T, Refusal>;

/// Instructions that are made for one kernel, with those of passes that are done again.
pub const MOST_INSTRUCTIONS: usize = 500_000;
/// Instructions that must be copied from methods with several callers.
pub const MOST_REPEATED: usize = 100_000;
pub const MOST_CALLS_DEEP: usize = 200;
/// The numbers that one immutable object, with all that it holds, is taken apart into.
pub const MOST_PARTS: usize = 1024;
/// The mutable objects and arrays of one item.
pub const MOST_PRIVATE_BYTES: u64 = 16 << 10;

#[derive(Debug)]
pub struct Refusal {
    /// The cause, and then the remedy.
    pub reason: String,
    /// From the cause outwards.
    pub sites: Vec<Site>,
}

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), sites: Vec::new() }
    }

    pub fn damaged(what: impl std::fmt::Display) -> Self {
        Self::new(format!("the class file is damaged: {what}. Compile it again."))
    }

    pub fn too_large() -> Self {
        Self::new(format!(
            "the kernel takes more than the limit of {MOST_INSTRUCTIONS} instructions to \
             translate. Divide it into smaller kernels or methods."
        ))
    }

    pub fn at(mut self, site: Site) -> Self {
        self.sites.push(site);
        self
    }
}

impl From<noak::error::DecodeError> for Refusal {
    fn from(error: noak::error::DecodeError) -> Self {
        Self::damaged(error)
    }
}
