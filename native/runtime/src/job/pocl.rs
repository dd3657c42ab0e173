//! Keeps PoCL from aborting once the process has no memory maps left. It compiles a kernel again for
//! each local size, and never unmaps the result.

use crate::context::programs::Program;
use crate::error::{Error, Result};
use crate::plan::SMALL;
use crate::protocol::Range;
use crate::rank;
use crate::sync::Mutex;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const MAPS_FOR_A_VARIANT: usize = 4;
/// Left for the rest of the process, so that it can report the failure and go on.
const SPARE_MAPS: usize = 192;

struct Variants {
    /// A program's fingerprint, a kernel and its variant. Like the code, each outlives its program.
    known: BTreeSet<(u64, usize, u64)>,
    /// Queued launches have yet to take their maps, so a fresh count would be too high. One count is
    /// kept for a second and reduced for each variant, which also saves the time that counting takes.
    maps_left: Option<(Instant, usize)>,
}

static VARIANTS: Mutex<Variants, rank::PoclVariants> =
    Mutex::new(Variants { known: BTreeSet::new(), maps_left: None });

/// What PoCL tells apart: the local size, whether there is an offset, and whether the range is small.
fn variant_of(grid: &Range) -> u64 {
    let flags = [grid.offset == [0; 3], grid.global.iter().all(|&it| it < SMALL)];
    let local = grid.local.iter().flatten().fold(0, |all, it| all << 20 | it);
    flags.into_iter().fold(local, |all, it| all << 1 | u64::from(it))
}

/// Whether such a launch has been queued before, so that another needs no compiler.
pub(super) fn is_known(program: &Program, kernel: usize, grid: &Range) -> bool {
    let size = variant_of(grid);
    program.stats[kernel].variant.load(Relaxed) == size
        || VARIANTS.lock().known.contains(&(program.fingerprint, kernel, size))
}

/// To be called before each launch.
pub(super) fn admit(program: &Program, kernel: usize, grid: &Range) -> Result<()> {
    let (latest, size) = (&program.stats[kernel].variant, variant_of(grid));
    if latest.load(Relaxed) == size {
        return Ok(());
    }
    let Variants { known, maps_left } = &mut *VARIANTS.lock();
    if !known.contains(&(program.fingerprint, kernel, size)) {
        maps_left.take_if(|(when, _)| when.elapsed() > Duration::from_secs(1));
        let count = || (Instant::now(), kernelbind_process::maps::left().unwrap_or(usize::MAX));
        let (_, left) = maps_left.get_or_insert_with(count);
        if *left < SPARE_MAPS {
            return Err(Error::Exhausted(format!(
                "this process has only {left} memory maps left (vm.max_map_count), and PoCL keeps \
                 {MAPS_FOR_A_VARIANT} for good for each kernel and local size that it runs; use fewer \
                 distinct programs and local sizes, or restart the process"
            )));
        }
        *left -= MAPS_FOR_A_VARIANT;
        known.insert((program.fingerprint, kernel, size));
    }
    latest.store(size, Relaxed);
    Ok(())
}
