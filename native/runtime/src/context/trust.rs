//! Remembers for which calls of a kernel its marks have been tried, and with what outcome.

use crate::plan::{Doubt, Home};
use crate::protocol::{Argument, Command};
use crate::rank;
use crate::sync::Mutex;
use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MOST_KEPT: usize = 64;
/// A number that has changed this often among the latest calls is taken to change all the time.
const CHANGES: usize = 6;
const LATEST: usize = 8;

/// A call's key, and why it is not trusted.
type Call = (Vec<u64>, Option<Doubt>);

/// The latest call comes first.
#[derive(Default)]
pub(crate) struct Trust(Mutex<VecDeque<Call>, rank::Kernels>);

impl Trust {
    /// All that a kernel's reach can depend on, but for the contents of memory.
    pub fn key(command: &Command, homes: &[Home]) -> Vec<u64> {
        let (launch, hasher) =
            (command.launch().expect("it is a launch"), BuildHasherDefault::<DefaultHasher>::new());
        let range = &launch.range;
        let shape = [range.dimensions as u64, range.rounded_up.into(), 0];
        let mut key = [range.global, range.offset, range.local.unwrap_or([0; 3]), shape].concat();
        key.extend(launch.arguments.iter().map(|argument| match *argument {
            Argument::Scalar { bits, .. } => bits,
            Argument::Bytes { ref bytes } => hasher.hash_one(bytes),
            Argument::Local { bytes } => bytes as u64,
            Argument::Memory { operand } => {
                let (it, moves) = (&command.operands[operand], homes[operand].is_on_the_host());
                let share = it.share.filter(|_| moves).map(|it| (it.bytes, it.halo, it.margin));
                hasher.hash_one((operand, it.bytes, it.access as u8, share))
            }
            _ => 0,
        }));
        key
    }

    pub fn doubt(&self, key: &[u64]) -> Option<Doubt> {
        let mut calls = self.0.lock();
        if let Some((_, doubt)) = calls.iter().find(|it| it.0 == key) {
            return doubt.clone();
        }
        let changes = |at: usize| {
            let pairs = calls.iter().zip(calls.iter().skip(1)).take(LATEST);
            pairs.filter(|(a, b)| a.0[at] != b.0[at]).count()
        };
        let is_fickle = calls.iter().all(|it| !matches!(it.1, Some(Doubt::Broken(_))))
            && (0..key.len()).all(|at| {
                calls.front().is_some_and(|it| it.0[at] == key[at]) || changes(at) >= CHANGES
            });
        calls.truncate(MOST_KEPT - 1);
        calls.push_front((key.to_vec(), Some(Doubt::Untried)));
        Some(if is_fickle { Doubt::Fickle } else { Doubt::Untried })
    }

    pub fn note(&self, key: &[u64], doubt: Option<Doubt>) {
        if let Some(call) = self.0.lock().iter_mut().find(|it| it.0 == key) {
            call.1 = doubt;
        }
    }
}
