//! Linux limits how many memory maps a process has. PoCL keeps some for each piece of machine code
//! that it makes, and aborts when none is left.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

/// How many more maps this process may make, where there is such a limit.
pub fn left() -> Option<usize> {
    let limit: usize =
        fs::read_to_string("/proc/sys/vm/max_map_count").ok()?.trim().parse().ok()?;
    let maps = BufReader::with_capacity(64 << 10, File::open("/proc/self/maps").ok()?);
    Some(limit.saturating_sub(maps.split(b'\n').map_while(Result::ok).count()))
}
