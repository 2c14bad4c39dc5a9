//! The profile for other programs.

use hrx_emu::{Counts, KernelProfile};
use serde_json::{Value, json};

use super::{Profile, advice};

const VERSION: u32 = 1;

pub(crate) fn render(profile: &Profile) -> serde_json::Result<String> {
    let kernels: Vec<_> = profile.kernels.iter().map(kernel).collect();
    Ok(serde_json::to_string_pretty(&json!({"version": VERSION, "kernels": kernels}))? + "\n")
}

fn counts(counts: &Counts) -> Value {
    counts.named().collect()
}

fn kernel(kernel: &KernelProfile) -> Value {
    let footprint = &kernel.footprint;
    let lines = kernel.lines.iter().map(|line| {
        json!({"file": line.file, "line": line.line, "counts": counts(&line.counts), "advice": advice::for_line(kernel, &line.counts)})
    });
    json!({
        "name": kernel.name,
        "launches": kernel.launches,
        "workgroup_lanes": footprint.workgroup_lanes,
        "wave_size": footprint.wave_size,
        "vector_registers": footprint.vector_registers,
        "shared_bytes": footprint.shared_bytes,
        "private_bytes": footprint.private_bytes,
        "occupancy": {"waves_per_simd": footprint.occupancy().waves_per_simd, "limit": advice::limit(kernel)},
        "total": counts(&kernel.total),
        "lines": lines.collect::<Value>(),
    })
}
