//! What reaches a kernel: its geometry and its arguments.

use std::thread;

use hrx::prelude::*;

use crate::executors::each;
use crate::kernels::{Add, Step};

kernel! {
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(64, 1, 1), loom::workgroup_count(256, 1, 1)]]
    void pattern(unsigned* out) {
        unsigned i = blockIdx.x * 64u + threadIdx.x;
        out[i] = i ^ 97u;
    }

    __global__ void geometry(unsigned* out) {
        if (threadIdx.x + threadIdx.y + threadIdx.z != 0u || blockIdx.z + 1u != gridDim.z || blockIdx.x + blockIdx.y != 0u) return;
        unsigned seen[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
        for (int i = 0; i < 6; ++i) out[i] = seen[i];
    }

    __global__ void spill(unsigned* y, unsigned stride) {
        volatile unsigned table[300];
        for (unsigned i = 0; i < 300u; ++i) table[i] = i * threadIdx.x;
        y[threadIdx.x] = table[threadIdx.x * stride % 300u];
    }

    __global__ void short_tail(int* out, short last) { *out = last; }
    __global__ void nothing() {}
}

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void reverse(unsigned* y) {
        extern __shared__ unsigned staged[];
        staged[threadIdx.x] = y[threadIdx.x];
        __syncthreads();
        y[threadIdx.x] = staged[blockDim.x - 1u - threadIdx.x];
    }

    struct alignas(16) Wide { int a, b; };
    struct alignas(32) Wider { int a; long long b; };
    __global__ void aligned(char first, Wide wide, char second, Wider wider, long long* out, char third) {
        long long seen[] = {first, wide.a, wide.b, second, wider.a, wider.b, third};
        for (int i = 0; i < 7; ++i) out[i] = seen[i];
    }

    __attribute__((noinline)) unsigned descend(unsigned depth) {
        volatile unsigned frame[16];
        for (unsigned i = 0; i < 16; ++i) frame[i] = depth;
        return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 16];
    }
    __global__ void recurse(unsigned* out, unsigned depth) { *out = descend(depth); }

    __device__ unsigned calls = 40;
    __global__ void count_calls(unsigned* out) { *out = ++calls; }

    struct Table { unsigned values[600]; };
    __global__ void large(Table table, unsigned* out) { *out = table.values[0] + table.values[599]; }
}

fn single() -> Grid {
    Grid::groups(1).workgroup(1)
}

#[test]
fn a_declared_grid_reaches_every_index() {
    each(|device| {
        let mut out = device.zeros(16384)?;
        // SAFETY: the grid has one work-item for each element.
        unsafe { Pattern { out: &mut out }.launch(device)? };
        assert_eq!(
            out.to_vec()?,
            (0..16384).map(|i| i ^ 97).collect::<Vec<_>>()
        );
        Ok(())
    });
}

#[test]
fn hidden_arguments_give_the_geometry() {
    each(|device| {
        let mut out = device.zeros(6)?;
        // SAFETY: it writes six values.
        unsafe {
            Geometry { out: &mut out }
                .launch_with(device, Grid::groups([2, 3, 4]).workgroup([5, 6, 7]))?
        };
        assert_eq!(out.to_vec()?, [2, 3, 4, 5, 6, 7]);
        Ok(())
    });
}

#[test]
fn dynamic_workgroup_memory_and_scratch_work() {
    each(|device| {
        let mut y = device.upload(&(0..100).collect::<Vec<_>>())?;
        // SAFETY: each work-item has an element, and four bytes of workgroup memory.
        unsafe {
            Reverse { y: &mut y }
                .launch_with(device, Grid::groups(1).workgroup(100).shared_bytes(400))?
        };
        assert_eq!(y.to_vec()?, (0..100).rev().collect::<Vec<_>>());
        // SAFETY: each work-item has an element.
        unsafe {
            Spill {
                y: &mut y,
                stride: 7,
            }
            .launch_with(device, Grid::groups(1).workgroup(100))?
        };
        assert_eq!(
            y.to_vec()?,
            (0..100).map(|i| i * 7 % 300 * i).collect::<Vec<_>>()
        );
        Ok(())
    });
}

#[test]
fn arguments_of_awkward_layout_arrive() {
    each(|device| {
        let mut tail = device.zeros(1)?;
        let mut seen = device.zeros(7)?;
        let mut sum = device.zeros(1)?;
        let wide = Wide { a: 2, b: 3 };
        let wider = Wider { a: 5, b: 6 };
        let table = Table {
            values: std::array::from_fn(|i| i as u32 + 1),
        };
        // SAFETY: each kernel writes its whole buffer, and no more.
        unsafe {
            ShortTail {
                out: &mut tail,
                last: -9,
            }
            .launch_with(device, single())?;
            Aligned {
                first: 1,
                wide,
                second: 4,
                wider,
                out: &mut seen,
                third: 7,
            }
            .launch_with(device, single())?;
            Large {
                table,
                out: &mut sum,
            }
            .launch_with(device, single())?;
            Nothing.launch_with(device, single())?;
        }
        assert_eq!(
            (tail.to_vec()?, seen.to_vec()?, sum.to_vec()?),
            (vec![-9], vec![1, 2, 3, 4, 5, 6, 7], vec![601])
        );
        device.synchronize()
    });
}

#[test]
fn an_empty_launch_does_nothing() {
    each(|device| {
        let empty = device.zeros(0)?;
        let mut y = device.upload(&[5])?;
        Add {
            amount: 1,
            x: &empty,
            y: &mut y,
            n: 0,
        }
        .launch(device)?;
        // SAFETY: no workgroup runs.
        unsafe { Geometry { out: &mut y }.launch_with(device, Grid::groups([4, 0]).workgroup(1))? };
        assert_eq!((y.to_vec()?, empty.to_vec()?), (vec![5], vec![]));
        Ok(())
    });
}

#[test]
fn threads_race_to_the_first_launch() {
    each(|device| {
        let work = |start| {
            let stream = device.stream()?;
            let mut y = device.upload(&[start; 70])?;
            (0..4).try_for_each(|_| Step { y: &mut y, n: 70 }.launch(&stream))?;
            assert_eq!(y.to_vec()?, [start * 81 + 40; 70]);
            Ok(())
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..8)
                .map(|start| scope.spawn(move || work(start)))
                .collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap())
        })
    });
}

#[test]
fn recursion_has_the_same_stack_on_amd_and_on_the_emulator() {
    each(|device| {
        let mut out = device.zeros(1)?;
        // Frames of about 80 bytes come to 12 KiB. NVIDIA gives a lane 1 KiB.
        let depth = if device.info().target.starts_with("gfx") {
            150
        } else {
            5
        };
        // SAFETY: it writes one value, and the stack suffices.
        unsafe {
            Recurse {
                out: &mut out,
                depth,
            }
            .launch_with(device, single())?
        };
        assert_eq!(out.to_vec()?, [depth * (depth + 1) / 2]);
        Ok(())
    });
}

#[test]
fn a_module_keeps_its_variables_between_launches() {
    each(|device| {
        let mut out = device.zeros(1)?;
        for _ in 0..2 {
            // SAFETY: it writes one value.
            unsafe { CountCalls { out: &mut out }.launch_with(device, single())? };
        }
        assert_eq!(out.to_vec()?, [42]);
        Ok(())
    });
}

#[test]
fn more_launches_than_a_queue_holds_keep_their_arguments() {
    each(|device| {
        let mut x = device.zeros(1)?;
        let mut y = device.zeros(1)?;
        let mut there_and_back = |on: &dyn hrx::Queue, amount| {
            Add {
                amount,
                x: &x,
                y: &mut y,
                n: 1,
            }
            .launch(&on)?;
            Add {
                amount,
                x: &y,
                y: &mut x,
                n: 1,
            }
            .launch(&on)
        };
        (0..5000).try_for_each(|amount| there_and_back(device, amount))?;
        device
            .record(|recorder| (0..2500).try_for_each(|_| there_and_back(recorder, 1)))?
            .replay(device)?;
        assert_eq!(x.to_vec()?, [4999 * 5000 + 5000]);
        Ok(())
    });
}

#[test]
fn every_back_end_describes_a_strix_halo_alike() {
    each(|device| {
        let info = device.info();
        assert!(
            info.compute_units > 0 && info.shared_bytes >= 32 << 10 && info.wave_size >= 32,
            "{info:?}"
        );
        if device.is_emulator() || info.name == "hrx virtual gfx1151" {
            assert_eq!(
                (info.compute_units, info.shared_bytes, info.wave_size),
                (40, 65536, 32)
            );
        }
        Ok(())
    });
}
