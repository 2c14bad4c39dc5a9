//! The HSA back end's own kernels, and its packets beside HIP's.

use std::collections::BTreeMap;
use std::{env, fs};

use hrx::Kernel;
use hrx::prelude::*;
use hrx_object::{ArgumentKind, CodeObject};
use hrx_test_support::{checkout, run};

use crate::executors::own_process;

mod transfer {
    hrx::prelude::kernel! {
        #![compiler("clang")]
        #![targets("gfx11-generic")]
        file = "hrx-runtime/src/driver/hsa/transfer.cpp"
    }
}

#[test]
fn the_embedded_copy_and_fill_are_what_their_source_builds() {
    let built = transfer::Fill::code_object("gfx11-generic").unwrap();
    let path = checkout().join("hrx-runtime/src/driver/hsa/transfer.co");
    if env::var_os("HRX_TEST_REWRITE").is_some() {
        fs::write(&path, built).unwrap();
    }
    let stored = fs::read(path).unwrap();
    let [built, stored] = [built, &stored].map(|bytes| CodeObject::parse(bytes).unwrap());
    assert_eq!(
        built.kernels(),
        stored.kernels(),
        "HRX_TEST_REWRITE=1 stores the new object"
    );
    assert!(
        built.elf().section_data(".text") == stored.elf().section_data(".text"),
        "HRX_TEST_REWRITE=1 stores the new object"
    );
}

kernel! {
    #![compiler("clang")]
    #![targets("gfx1151")]
    #include <hip/hip_runtime.h>

    __attribute__((noinline)) unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    __global__ void probe(char small, unsigned* out, double real) {
        __shared__ volatile unsigned fixed[100];
        extern __shared__ unsigned more[];
        fixed[threadIdx.x] = more[threadIdx.x] = gridDim.x + gridDim.y + gridDim.z + blockDim.x + blockDim.y + blockDim.z;
        *out = fibonacci(small) + fixed[0] + more[0] + real;
    }
}

fn send_probes() -> hrx::Result<()> {
    let device = Device::open()?;
    let mut out = device.mapped(1)?;
    let mut probe = |on: &dyn hrx::Queue, grid: Grid| {
        // SAFETY: it writes one value, and has a word of workgroup memory for each lane.
        unsafe {
            Probe {
                small: 5,
                out: &mut out,
                real: 1.5,
            }
            .launch_with(&on, grid.shared_bytes(400))
        }
    };
    probe(&device, Grid::groups(3).workgroup(64))?;
    probe(&device, Grid::groups([2, 3, 4]).workgroup([5, 6, 7]))?;
    let graph = device.record(|recorder| probe(recorder, Grid::groups([1, 2]).workgroup(33)))?;
    graph.replay_with(&device, &[out.lend()])?;
    device.synchronize()
}

/// No emulator shows a wrong fence, or a hidden argument that only the hardware reads. HIP's are taken as right.
#[test]
fn its_packets_and_arguments_are_those_that_hip_sends() {
    // Only the virtual GPU can list them.
    if env::var_os("HSA_MODEL_LIB").is_none() {
        return;
    }
    let Some(mut child) = own_process() else {
        return send_probes().unwrap();
    };
    let folder = tempfile::tempdir().unwrap();
    let [hip, hsa] = ["hip", "hsa"].map(|backend| {
        let trace = folder.path().join(backend);
        run(child
            .env("HRX_DEVICE", backend)
            .env("HRX_VGPU_TRACE", &trace));
        let trace = fs::read_to_string(trace).unwrap();
        trace
            .lines()
            .filter(|line| line.starts_with("probe\t"))
            .map(fields)
            .collect::<Vec<_>>()
    });
    assert_eq!((hip.len(), hsa.len()), (3, 3));
    for (theirs, ours) in hip.iter().zip(&hsa) {
        for (name, value) in theirs {
            match name.as_str() {
                "acquire" | "release" => assert!(ours[name] >= *value, "{name}: {ours:?}"),
                _ => assert_eq!(ours[name], *value, "{name}"),
            }
        }
    }
}

/// A line of the trace, with a field for each argument. An address is only null or not.
fn fields(line: &str) -> BTreeMap<String, String> {
    let pairs = line.split('\t').filter_map(|field| field.split_once('='));
    let mut fields: BTreeMap<String, String> = pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let digits = fields.remove("arguments").unwrap();
    let object = CodeObject::parse(Probe::code_object("gfx1151").unwrap()).unwrap();
    for argument in &object.kernel("probe").unwrap().arguments {
        let value = &digits[2 * argument.offset as usize..][..2 * argument.size as usize];
        let value = match argument.kind {
            ArgumentKind::Buffer => value.contains(|digit| digit != '0').to_string(),
            _ => value.into(),
        };
        fields.insert(format!("{:?} at {}", argument.kind, argument.offset), value);
    }
    fields
}
