//! Writes what Java asks about, in the order in which Java's `Reply` and `Spans` read it.

use kernelbind_runtime::{Discovery, KernelInfo, Span, Usage, now};

/// Little-endian numbers of eight bytes, and UTF-8 texts behind their lengths.
#[derive(Default)]
struct Reply(Vec<u8>);

impl Reply {
    fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) {
        self.0.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
    }

    fn text(&mut self, text: &str) {
        self.numbers([text.len() as u64]);
        self.0.extend(text.as_bytes());
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.numbers([items.len() as u64]);
        items.iter().for_each(|item| write(self, item));
    }
}

pub fn devices(found: &Discovery) -> Vec<u8> {
    let mut reply = Reply::default();
    reply.list(&found.devices, |reply, device| {
        let it = &device.properties;
        for text in [
            &it.name,
            &it.vendor,
            &it.version,
            &it.driver_version,
            &it.platform,
            &it.platform_vendor,
            &it.platform_version,
            &it.extensions,
        ] {
            reply.text(text);
        }
        reply.numbers([it.kind, it.compute_units, it.max_work_group_size]);
        reply.numbers(it.max_work_item_sizes);
        reply.numbers([
            it.global_memory,
            it.local_memory,
            it.constant_memory,
            it.max_allocation,
            it.alignment,
        ]);
        let packed =
            |address: [u32; 4]| address.iter().fold(0, |all, &part| all << 12 | u64::from(part));
        reply.numbers([
            it.images.into(),
            it.unified_memory.into(),
            it.pci_address.map_or(u64::MAX, packed),
        ]);
    });
    reply.list(&found.left_out, |reply, reason| reply.text(reason));
    reply.0
}

pub fn kernels(kernels: &[KernelInfo]) -> Vec<u8> {
    let mut reply = Reply::default();
    reply.list(kernels, |reply, kernel| {
        reply.text(&kernel.name);
        reply.list(&kernel.arguments, |reply, argument| {
            reply.text(&argument.name);
            reply.text(&argument.type_name);
            reply.numbers([argument.address.into(), argument.access.into(), argument.qualifiers]);
        });
        reply.numbers([kernel.max_work_group_size, kernel.local_memory]);
        reply.numbers(kernel.required_local);
    });
    reply.0
}

/// The peak, and then for each kind the objects and bytes that are held, and those that are idle.
pub fn usage(usage: &Usage) -> Vec<i64> {
    let kinds = usage.held.iter().zip(&usage.idle);
    let tallies =
        kinds.flat_map(|(held, idle)| [held.objects, held.bytes, idle.objects, idle.bytes]);
    std::iter::once(usage.peak_bytes).chain(tallies).map(|number| number as i64).collect()
}

/// Nine numbers for each span. Its times are nanoseconds from now, since Java has another clock.
pub fn spans(spans: &[Span]) -> Vec<i64> {
    let now = now();
    let numbers = |&Span { label, queue, times }: &Span| {
        let head =
            [label.call, label.step as u64, label.argument as u64, label.bytes as u64, queue];
        head.map(|number| number as i64).into_iter().chain(times.map(|time| time.wrapping_sub(now)))
    };
    spans.iter().flat_map(numbers).collect()
}
