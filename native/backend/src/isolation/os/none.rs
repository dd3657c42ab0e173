//! A system on which there are no helpers.

use std::io::{ErrorKind::Unsupported, Result};
use std::ops::Range;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

pub const IS_SUPPORTED: bool = false;

pub enum SharedMemory {}

impl SharedMemory {
    pub fn create() -> Result<Self> {
        Err(Unsupported.into())
    }

    pub fn open(_: &str) -> Result<Self> {
        Self::create()
    }

    pub fn name(&self) -> String {
        match *self {}
    }

    pub fn start(&self) -> *mut u8 {
        match *self {}
    }

    pub fn map(&self, _: usize, _: usize) -> Result<Self> {
        match *self {}
    }

    pub fn commit(&self, _: Range<usize>) -> Result<()> {
        match *self {}
    }

    pub(super) fn discard(&self, _: Range<usize>) {}
}

pub struct Bell;

impl Bell {
    pub fn new(_: &SharedMemory, _: usize) -> Result<Self> {
        Ok(Self)
    }

    pub fn wait(&self, _: &AtomicU32, _: u32, _: Option<Duration>) {}

    pub fn ring(&self, _: &AtomicU32) {}
}

pub fn helper_command(_: &[u8], _: &str) -> Result<(Command, ())> {
    Err(Unsupported.into())
}

pub fn exit(status: i32) -> ! {
    std::process::exit(status)
}
