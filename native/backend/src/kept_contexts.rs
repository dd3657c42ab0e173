//! Keeps a driver's context beyond our last use of it, so that other libraries can let go first.

use kernelbind_runtime::{Handles, KeptContext, discover};
use std::sync::{Arc, LazyLock};

static KEPT: LazyLock<Handles<KeptContext>> = LazyLock::new(|| Handles::new("context"));

/// Gives zero if the device has no context, or `known` keeps it already.
pub fn keep(device: usize, known: u64) -> u64 {
    let is_new = |context: &KeptContext| !KEPT.get(known).is_ok_and(|known| known.is_same(context));
    discover().devices[device]
        .keep_context()
        .filter(is_new)
        .map_or(0, |it| KEPT.insert(Arc::new(it)))
}

pub fn is_in_use(key: u64) -> bool {
    KEPT.get(key).is_ok_and(|context| context.is_in_use())
}

pub fn release(key: u64) {
    KEPT.remove(key);
}
