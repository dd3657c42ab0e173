//! The mapped way: the kernel reaches across the bus to a small buffer that stays mapped, so the
//! launch is the call's only command. The copying is that of [`super::shared`].

use super::Situation;

const MOST_BYTES: usize = 64 << 10;

/// OpenCL leaves a kernel's use of a mapped buffer undefined. It is coherent where the buffer is
/// known to lie in host memory.
pub(super) fn is_safe(situation: &Situation) -> bool {
    let device = situation.context.properties();
    situation.waited_for
        && (device.create_buffer_nv.is_some() || device.is_pocl() && situation.context.coherent)
}

/// Every access crosses the bus, so a table that many items read must not go this way.
pub(super) fn pays(situation: &Situation, bytes: usize) -> bool {
    bytes <= MOST_BYTES
        && situation.items <= 4 * bytes.max(1024)
        && situation.pace.suits_mapped_memory()
}
