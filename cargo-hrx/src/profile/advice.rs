//! Which lines are the worst, and what to try.

use std::cmp::Reverse;

use hrx_emu::{Counts, KernelProfile, LineProfile, OccupancyLimit};

/// Below this share of a kernel's [`weight`], in percent, waste earns no advice.
const NOTABLE: u64 = 2;

fn needless_lines(counts: &Counts) -> u64 {
    counts.cache_lines.saturating_sub(counts.least_cache_lines)
}

/// Ranks lines: one for each instruction, and for each pass, cache line and atomic that one can take on top.
pub(super) fn weight(counts: &Counts) -> u64 {
    let parts = [
        counts.instructions,
        counts.bank_conflicts,
        counts.cache_lines,
        counts.private_bytes / 128,
        counts.atomics,
    ];
    parts.into_iter().fold(0, u64::saturating_add)
}

pub(super) fn worst_first(kernel: &KernelProfile) -> Vec<&LineProfile> {
    let mut lines: Vec<_> = kernel.lines.iter().collect();
    lines.sort_by_key(|line| Reverse(weight(&line.counts)));
    lines
}

pub(super) fn place(line: &LineProfile) -> String {
    if line.file.is_empty() {
        "(no line)".into()
    } else {
        format!("{}:{}", line.file, line.line)
    }
}

pub(super) fn active_lanes(counts: &Counts) -> String {
    match counts.available_lanes {
        0 => "-".into(),
        all => format!("{:.0}%", 100.0 * counts.active_lanes as f64 / all as f64),
    }
}

pub(super) fn bytes_moved(counts: &Counts) -> u64 {
    let parts = [
        counts.global_bytes_read,
        counts.global_bytes_written,
        counts.shared_bytes,
        counts.private_bytes,
    ];
    parts.into_iter().fold(0, u64::saturating_add)
}

pub(super) fn for_line(kernel: &KernelProfile, counts: &Counts) -> Vec<String> {
    let is_notable = |waste: u64| {
        waste > 0 && waste.saturating_mul(100) >= NOTABLE.saturating_mul(weight(&kernel.total))
    };
    let mut advice = Vec::new();
    if is_notable(counts.bank_conflicts) && counts.atomics == 0 {
        advice.push(format!(
            "bank conflicts: lanes of a wave meet in one of the 32 banks of workgroup memory, which takes {} more \
             passes. Pad each row by one element, or swizzle the index",
            counts.bank_conflicts
        ));
    }
    // An access that only straddles two lines is not worth a word.
    if is_notable(needless_lines(counts)) && needless_lines(counts) > counts.least_cache_lines {
        advice.push(format!(
            "uncoalesced: it touches {} cache lines where {} would do. Let neighbouring lanes touch neighbouring \
             addresses, or pass the data through workgroup memory",
            counts.cache_lines, counts.least_cache_lines
        ));
    }
    if is_notable(counts.private_instructions + counts.private_bytes / 128) {
        advice.push(format!(
            "private memory: it moves {} bytes of spills or of a local array. Index local arrays by constants, keep \
             fewer values live, or declare a smaller workgroup",
            counts.private_bytes
        ));
    }
    if counts.atomics > kernel.total.instructions / 4 && is_notable(counts.atomics) {
        advice.push(format!(
            "atomics: it makes {}. Combine values within the wave or the workgroup first",
            counts.atomics
        ));
    }
    let idle = counts.available_lanes.saturating_sub(counts.active_lanes);
    if idle > counts.active_lanes
        && is_notable(idle / u64::from(kernel.footprint.wave_size.max(1)) / 4)
    {
        advice.push(format!(
            "divergence: only {} of the lanes are active. Give whole waves the same path and the same number of rounds",
            active_lanes(counts)
        ));
    }
    advice
}

pub(super) fn limit(kernel: &KernelProfile) -> &'static str {
    match kernel.footprint.occupancy().limit {
        OccupancyLimit::Registers => "vector registers",
        OccupancyLimit::SharedMemory => "workgroup memory",
        OccupancyLimit::WorkgroupSize => "workgroup size",
        _ => "nothing",
    }
}

/// What a kernel takes, and its occupancy.
pub(super) fn summary(kernel: &KernelProfile) -> [String; 2] {
    let it = &kernel.footprint;
    let launches = if kernel.launches == 1 {
        "launch"
    } else {
        "launches"
    };
    [
        format!(
            "{} {launches}; workgroups of {} lanes, {} vector registers, {} bytes of workgroup memory, {} of private memory",
            kernel.launches,
            it.workgroup_lanes,
            it.vector_registers,
            it.shared_bytes,
            it.private_bytes
        ),
        format!(
            "occupancy: {} of 16 waves for each SIMD, limited by {}",
            it.occupancy().waves_per_simd,
            limit(kernel)
        ),
    ]
}

pub(super) const COLUMNS: [&str; 7] = [
    "instructions",
    "active lanes",
    "bytes",
    "cache lines/least",
    "bank conflicts",
    "atomics",
    "barriers",
];

/// The cells under [`COLUMNS`].
pub(super) fn cells(counts: &Counts) -> [String; 7] {
    let number = |count: u64| {
        if count == 0 {
            "-".into()
        } else {
            count.to_string()
        }
    };
    let cache_lines = match counts.cache_lines {
        0 => "-".into(),
        lines => format!("{lines}/{}", counts.least_cache_lines),
    };
    [
        number(counts.instructions),
        active_lanes(counts),
        number(bytes_moved(counts)),
        cache_lines,
        number(counts.bank_conflicts),
        number(counts.atomics),
        number(counts.barriers),
    ]
}

/// The instructions by kind, as `12 vector, 3 scalar`.
pub(super) fn kinds(counts: &Counts) -> String {
    let kinds = counts.named().filter(|&(_, count)| count > 0);
    let kinds: Vec<_> = kinds
        .filter_map(|(name, count)| {
            Some(format!("{count} {}", name.strip_suffix("_instructions")?))
        })
        .collect();
    kinds.join(", ")
}
