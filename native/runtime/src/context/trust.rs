//! Remembers for which calls of a kernel its marks have been tried, and with what outcome.

use crate::plan::{Doubt, Home};
use crate::protocol::{Argument, Command};
use crate::rank;
use crate::sync::Mutex;
use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MOST_KEPT: usize = 64;
/// How often a number must have changed among the latest calls for the next to count as fickle, and
/// for its trial to be brief.
const FICKLE: usize = 2;
const BRIEF: usize = 6;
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
            Argument::Memory { operand } => operand as u64 + 1,
            _ => 0,
        }));
        for (operand, home) in command.operands.iter().zip(homes) {
            let share = operand.share.filter(|_| home.is_on_the_host());
            let share = share.map(|it| (it.bytes, it.halo, it.margin));
            key.extend([operand.bytes as u64, operand.access as u64, hasher.hash_one(share)]);
        }
        key
    }

    pub fn doubt(&self, key: &[u64]) -> Option<Doubt> {
        let mut calls = self.0.lock();
        if let Some((_, doubt)) = calls.iter().find(|it| it.0 == key) {
            return doubt.clone();
        }
        let changes = |at: usize| {
            let pairs = calls.iter().zip(calls.iter().skip(1)).take(LATEST);
            pairs.filter(|(a, b)| a.0.get(at) != b.0.get(at)).count()
        };
        let differs = |at: &usize| calls.front().and_then(|it| it.0.get(*at)) != key.get(*at);
        let fewest = (0..key.len()).filter(differs).map(changes).min().unwrap_or(0);
        let is_brief =
            fewest >= BRIEF && !calls.iter().any(|it| matches!(it.1, Some(Doubt::Broken(_))));
        calls.truncate(MOST_KEPT - 1);
        calls.push_front((key.to_vec(), Some(Doubt::Untried)));
        Some(if fewest >= FICKLE { Doubt::Fickle { is_brief } } else { Doubt::Untried })
    }

    pub fn note(&self, key: &[u64], doubt: Option<Doubt>) {
        if let Some(call) = self.0.lock().iter_mut().find(|it| it.0 == key) {
            call.1 = doubt;
        }
    }
}
