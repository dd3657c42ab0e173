//! Bounds the machine code that PoCL makes for one kernel.
//!
//! PoCL compiles a kernel again for each local size, and never unmaps the result. Left to choose,
//! it picks a local size to suit each range, so a service that gets images of every size would
//! abort once the process has no memory maps left.

use crate::error::{Error, Result};
use crate::protocol::Properties;
use crate::rank;
use crate::sync::Mutex;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

type Size = [u64; 3];
/// A program's fingerprint and a kernel's index.
type KernelId = (u64, usize);

/// Where no power of two suits a range, PoCL may choose the local size, which costs a variant. This
/// many ranges get one on their first launch.
const FIRST_RANGES: usize = 8;
/// After those, a range must be launched this often to get one, up to a limit.
const POPULAR: u32 = 16;
const MOST_RANGES: usize = 256;
const MOST_COUNTED: usize = 1024;
const MAPS_FOR_A_VARIANT: usize = 4;
/// Left for the rest of the process, so that it can report the failure and go on.
const SPARE_MAPS: usize = 192;

#[derive(Default)]
struct Variants {
    local_sizes: HashSet<Size>,
    /// The global sizes for which PoCL chose the local one.
    ranges: HashSet<Size>,
    launches: HashMap<Size, u32>,
}

/// Like PoCL's machine code, an entry outlives its program.
static KERNELS: LazyLock<Mutex<HashMap<KernelId, Variants>, rank::PoclVariants>> =
    LazyLock::new(Mutex::default);

/// The local size to launch with, or none to let PoCL choose. `limit` is the largest work-group.
pub(super) fn local_size(
    kernel: KernelId,
    global: Size,
    given: Option<Size>,
    limit: u64,
    device: &Properties,
) -> Result<Option<Size>> {
    let local = given.unwrap_or_else(|| power_of_two(global, limit, device));
    let suits = given.is_some() || local[0] >= 8 && local.iter().product::<u64>() >= 32;
    let mut kernels = KERNELS.lock();
    let variants = kernels.entry(kernel).or_default();
    let own = !suits && variants.deserves_its_own(global);
    let (known, size) =
        if own { (&mut variants.ranges, global) } else { (&mut variants.local_sizes, local) };
    if !known.contains(&size) {
        reserve_maps()?;
        known.insert(size);
    }
    Ok((!own).then_some(local))
}

impl Variants {
    fn deserves_its_own(&mut self, global: Size) -> bool {
        if self.ranges.len() < FIRST_RANGES || self.ranges.contains(&global) {
            return true;
        }
        if self.launches.len() == MOST_COUNTED {
            self.launches.clear();
        }
        let launches = self.launches.entry(global).or_default();
        *launches = launches.saturating_add(1);
        *launches >= POPULAR && self.ranges.len() < MOST_RANGES
    }
}

/// The largest powers of two that divide the range and leave work for every core.
fn power_of_two(global: Size, limit: u64, device: &Properties) -> Size {
    let items = global.iter().copied().fold(1, u64::saturating_mul);
    let most = (items / (4 * device.compute_units.max(1))).min(limit).min(512);
    let mut room = 1 << most.max(1).ilog2();
    std::array::from_fn(|d| {
        let widest = 1 << device.max_work_item_sizes[d].max(1).ilog2();
        let size = (1 << global[d].trailing_zeros()).min(widest).min(room);
        room /= size;
        size
    })
}

/// Queued launches have yet to take their maps, so a fresh count would be too high. One count is
/// kept for a second and reduced for each variant, which also saves the time that counting takes.
fn reserve_maps() -> Result<()> {
    static COUNT: Mutex<Option<(Instant, usize)>, rank::PoclMaps> = Mutex::new(None);
    let mut count = COUNT.lock();
    count.take_if(|(when, _)| when.elapsed() > Duration::from_secs(1));
    let (_, left) = count.get_or_insert_with(|| {
        (Instant::now(), kernelbind_process::maps::left().unwrap_or(usize::MAX))
    });
    if *left < SPARE_MAPS {
        return Err(Error::Exhausted(format!(
            "this process has only {left} memory maps left (vm.max_map_count), and PoCL keeps \
             {MAPS_FOR_A_VARIANT} for good for each kernel and local size that it runs; use fewer \
             distinct programs and local sizes, or restart the process"
        )));
    }
    *left -= MAPS_FOR_A_VARIANT;
    Ok(())
}
