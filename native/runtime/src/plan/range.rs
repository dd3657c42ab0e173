//! Turns the range that was asked for into one that the driver can run, or says why it cannot.

use crate::error::{Error, Result};
use crate::protocol::{KernelInfo, Properties, Quirk, Range};

impl Range {
    /// Gives none for an empty range. With `fixes_groups` it leaves no local size to the driver.
    pub(super) fn resolve(
        &self,
        kernel: &KernelInfo,
        device: &Properties,
        fixes_groups: bool,
    ) -> Result<Option<Self>> {
        if self.global.contains(&0) {
            return Ok(None);
        }
        let limit = kernel.max_work_group_size.min(device.max_work_group_size);
        let required = Some(kernel.required_local).filter(|size| size[0] != 0);
        if let Some((asked, required)) = self.local.zip(required).filter(|(a, b)| a != b) {
            return Err(Error::Invalid(format!(
                "the local size is {}, but the kernel requires {}; leave it out",
                self.show(asked),
                show(&required)
            )));
        }
        if device.has(Quirk::NarrowRanges) && self.offset.iter().any(|&it| it > i32::MAX as u64) {
            return Err(Error::Invalid(format!(
                "the range's offset is {}, and {} keeps {} at most; pass the offset as an argument",
                self.show(self.offset),
                device.name,
                i32::MAX
            )));
        }
        let mut global = self.global;
        let mut local = self.local.or(required);
        if self.rounded_up {
            let unit = *local.get_or_insert_with(|| self.rounding(limit, device));
            global = std::array::from_fn(|d| global[d].next_multiple_of(unit[d]));
        }
        match local {
            Some(local) if device.has(Quirk::UnderstatesKernelGroups) => {
                self.check(global, local, device.max_work_group_size, device)?
            }
            Some(local) if device.has(Quirk::UnderstatesDeviceGroups) => {
                self.check(global, local, kernel.max_work_group_size, device)?
            }
            Some(local) => self.check(global, local, limit, device)?,
            None if device.has(Quirk::CompilesEachLocalSize) => {
                local = Some(self.one_of_few(limit, device))
            }
            // This is what NVIDIA's driver chooses.
            None if fixes_groups => local = Some([self.divisor(limit.min(256), device), 1, 1]),
            None => {}
        }
        let groups = (0..3).map(|d| global[d] / local.map_or(1, |local| local[d]));
        let groups = groups.fold(1, u64::saturating_mul);
        if device.has(Quirk::NarrowGroupIds) && groups > u32::MAX.into() {
            return Err(Error::Invalid(format!(
                "the range has {groups} work-groups, and {} runs {} at most; split it",
                device.name,
                u32::MAX
            )));
        }
        let used = global.iter().rposition(|&size| size > 1).map_or(0, |last| last + 1);
        let dimensions = self.dimensions.max(used);
        Ok(Some(Self { dimensions, global, local, offset: self.offset, rounded_up: false }))
    }

    /// The largest local size in the first dimension that divides the range.
    fn divisor(&self, most: u64, device: &Properties) -> u64 {
        let most = most.min(device.max_work_item_sizes[0]);
        (1..=most).rfind(|&size| self.global[0].is_multiple_of(size)).unwrap_or(1)
    }

    /// A local size that leaves work for every core, from so few that ranges of every size need
    /// little machine code: powers of two, or in the first dimension a small divisor.
    fn one_of_few(&self, limit: u64, device: &Properties) -> [u64; 3] {
        let most =
            (self.items() as u64 / (4 * device.compute_units.max(1))).min(limit).clamp(1, 512);
        let mut room = 1 << most.ilog2();
        let powers: [u64; 3] = std::array::from_fn(|d| {
            let widest = 1 << device.max_work_item_sizes[d].max(1).ilog2();
            let size = (1 << self.global[d].trailing_zeros()).min(widest).min(room);
            room /= size;
            size
        });
        // In a small range, a better size would never win back the time that it takes to compile.
        if powers[0] >= 8 || self.items() < 1 << 14 {
            powers
        } else {
            [self.divisor(most.min(32), device), 1, 1]
        }
    }

    fn check(
        &self,
        global: [u64; 3],
        local: [u64; 3],
        limit: u64,
        device: &Properties,
    ) -> Result<()> {
        let items = local.iter().copied().fold(1, u64::saturating_mul);
        let too_wide = (0..3).find(|&d| local[d] > device.max_work_item_sizes[d]);
        let fault = if items > limit {
            format!(
                "the local size {} makes work-groups of {items} items, and this kernel runs \
                 {limit} at most on {}",
                self.show(local),
                device.name
            )
        } else if let Some(d) = too_wide {
            format!(
                "the local size is {} in dimension {d}, and {} allows {} there",
                local[d], device.name, device.max_work_item_sizes[d]
            )
        } else if (0..3).any(|d| !global[d].is_multiple_of(local[d])) {
            format!(
                "the global size {} is no multiple of the local size {}; change one, or use \
                 roundedUp() and have the kernel skip the extra items",
                self.show(global),
                self.show(local)
            )
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }

    /// The work-group for a range that may be rounded up and names none.
    fn rounding(&self, limit: u64, device: &Properties) -> [u64; 3] {
        let wanted = if self.dimensions == 1 { [64, 1, 1] } else { [16, 8, 1] };
        let mut room = limit;
        std::array::from_fn(|d| {
            let size = wanted[d].min(room).min(device.max_work_item_sizes[d]).max(1);
            room /= size;
            size
        })
    }

    fn show(&self, sizes: [u64; 3]) -> String {
        let used = sizes.iter().rposition(|&size| size > 1).map_or(0, |last| last + 1);
        show(&sizes[..self.dimensions.max(used)])
    }
}

fn show(sizes: &[u64]) -> String {
    sizes.iter().map(u64::to_string).collect::<Vec<_>>().join("x")
}
