//! Which driver has which [`Quirk`]. Nothing else tests for a vendor. The sizes and times that
//! suit drivers are in `thresholds.rs`.

use crate::protocol::Quirk::{self, *};
use crate::protocol::{DeviceKind, Properties};

pub(crate) fn of(device: &Properties) -> Vec<Quirk> {
    let known: &[Quirk] = match device.platform.as_str() {
        "NVIDIA CUDA" => &[
            UnderstatesKernelGroups,
            CalledKernelsHaveLocals,
            FinishReportsFailures,
            LocksHostMemory,
            LossIsPermanent,
            BinaryIsPtx,
            KeepsWarningOptions,
            LosesSigns,
        ],
        "Portable Computing Language" => &[
            AssumesSmallOffsets,
            NarrowGroupIds,
            CompilesEachLocalSize,
            FillsBytesFaster,
            NeverCachesHostMemory,
            DefaultsToC3,
            NeedsPlainImageNames,
            MisplacesBarriers,
        ],
        "Intel(R) OpenCL" => &[DiesOfEarlyExits, DividesUnasked],
        "AMD Accelerated Parallel Processing" => &[UnderstatesDeviceGroups],
        "Apple" if device.name.starts_with("Apple M") => &[MachTicks],
        "Oclgrind" => &[ChecksBounds, NotThreadSafe],
        "rusticl" => &[
            DiesOfByteVariables,
            DiesOfEmptyArrays,
            LogsOnlyFailures,
            LosesSwappedPointers,
            NarrowRanges,
            RoughDoubles,
            StatusBlocks,
        ],
        _ => &[],
    };
    let version = device.driver_version.split('.').next().and_then(|it| it.parse::<u32>().ok());
    let is_pocl = device.platform == "Portable Computing Language";
    let known = known.iter().copied();
    let known = known.chain((is_pocl && version >= Some(7)).then_some(LosesGlobalIds));
    let slow =
        [MisusesVectors, SlowExponentials].into_iter().filter(|_| is_pocl && device.is_cpu());
    let known = known.chain(slow);
    // NVIDIA's and Intel's GPUs have this one, and no GPU is known to be free of it.
    known.chain((!device.is_cpu()).then_some(NarrowRanges)).collect()
}

impl Properties {
    pub(crate) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    pub(crate) fn is_cpu(&self) -> bool {
        self.kind == DeviceKind::Cpu
    }

    pub(crate) fn offers(&self, extension: &str) -> bool {
        self.extensions.split_whitespace().any(|name| name == extension)
    }
}
