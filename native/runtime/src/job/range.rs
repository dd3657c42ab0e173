//! Turns the range that was asked for into one that the driver can run, or says why it cannot.

use super::pocl;
use crate::cl::Grid;
use crate::error::{Error, Result};
use crate::protocol::{KernelInfo, Properties, Quirk, Range};
use opencl_sys::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};

impl Grid {
    /// Puts the driver's refusal of a launch in the user's terms, if the work-group explains it.
    pub fn explain(&self, error: Error, kernel: &KernelInfo) -> Error {
        let (items, limit) = (self.group_items(), kernel.max_work_group_size);
        match error {
            Error::Driver { status: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. }
                if items > limit =>
            {
                Error::Invalid(format!(
                    "the local size makes work-groups of {items} items, and this kernel runs {limit} at most"
                ))
            }
            other => other,
        }
    }

    pub fn group_items(&self) -> u64 {
        self.local.map_or(0, |local| local.iter().product::<usize>() as u64)
    }

    pub fn items(&self) -> usize {
        self.global.iter().fold(1, |items: usize, &size| items.saturating_mul(size))
    }
}

impl Range {
    /// Gives no grid for an empty range. `id` is the program's fingerprint and the kernel's index.
    pub(super) fn resolve(
        &self,
        kernel: &KernelInfo,
        id: (u64, usize),
        device: &Properties,
    ) -> Result<Option<Grid>> {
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
            None => {}
        }
        if device.has(Quirk::CompilesEachLocalSize) {
            local = pocl::local_size(id, global, local, limit, device)?;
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
        let sizes = |sizes: [u64; 3]| sizes.map(|size| size as usize);
        let used = global.iter().rposition(|&size| size > 1).map_or(0, |last| last + 1);
        Ok(Some(Grid {
            dimensions: self.dimensions.max(used) as u32,
            global: sizes(global),
            local: local.map(sizes),
            offset: sizes(self.offset),
        }))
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
