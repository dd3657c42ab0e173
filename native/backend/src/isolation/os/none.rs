//! A system on which there are no helpers.

use super::Segment;
use crate::isolation::messages::Spot;
use std::io::{ErrorKind::Unsupported, PipeReader, PipeWriter, Result};
use std::ops::Range;
pub use std::process::{Child, exit};
use std::sync::atomic::AtomicU32;
use std::time::Duration;

pub const IS_SUPPORTED: bool = false;

pub struct Mapping {
    pub address: usize,
}

impl Segment {
    pub fn create(_: usize, _: u32) -> Result<Self> {
        Err(Unsupported.into())
    }

    pub fn open(_: u64, _: Option<u32>) -> Result<Self> {
        Err(Unsupported.into())
    }

    pub fn sweep(_: u32) {}

    pub fn admit(_: u64, _: u32) {}

    pub fn discard(&self, _: Range<usize>) {}
}

pub fn user() -> u32 {
    0
}

pub struct Bell;

impl Bell {
    pub fn new(_: Spot) -> Result<Self> {
        Ok(Self)
    }

    pub fn wait(&self, _: &AtomicU32, _: u32, _: Option<Duration>) {}

    pub fn ring(&self, _: &AtomicU32) {}
}

pub fn spawn(_: &[u8], _: PipeReader, _: PipeWriter) -> Result<Child> {
    Err(Unsupported.into())
}
