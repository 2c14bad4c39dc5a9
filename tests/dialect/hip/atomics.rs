//! Atomics, from many lanes at once.

use hrx::f16;
use hrx::prelude::*;

use crate::harness::{device, words};

kernel! {
    #![compiler("clang")]
    #include <hip/hip_fp16.h>
    #include <hip/hip_runtime.h>

    struct Totals {
        unsigned sum, difference, all, any, parity, most, cycle, swapped, exchanged, local;
        int least;
        float real;
        unsigned long long wide;
        double precise;
        __half narrow[2];
    };

    __global__ [[loom::workgroup_size(64, 1, 1), loom::workgroup_count(4, 1, 1)]]
    void accumulate(const unsigned* in, Totals* t, unsigned* taken) {
        __shared__ unsigned local;
        if (threadIdx.x == 0) local = 0;
        __syncthreads();
        unsigned i = blockIdx.x * 64 + threadIdx.x, v = in[i];
        atomicAdd(&t->sum, v);
        atomicSub_system(&t->difference, v);
        atomicAnd(&t->all, v | 0xf0f0);
        atomicOr(&t->any, v & 0xf0f0);
        atomicXor(&t->parity, v);
        atomicMax(&t->most, v / 3);
        atomicMin(&t->least, int(v) / 3);
        atomicDec(&t->cycle, 9);
        for (unsigned seen = 0, old; (old = atomicCAS(&t->swapped, seen, seen + 2)) != seen;) seen = old;
        taken[i] = atomicExch(&t->exchanged, i + 1);
        atomicAdd(&t->real, v % 8);
        atomicAdd(&t->wide, v);
        unsafeAtomicAdd(&t->precise, v);
        #ifdef __HRX_ROCM__
        if (i < 2) t->narrow[i] = 128;
        atomicAdd(&local, v % 16);
        #else
        atomicAdd(&t->narrow[i % 2], 1);
        atomicAdd_block(&local, v % 16);
        #endif
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(&t->local, local);
    }
}

#[test]
fn no_update_is_lost() {
    let device = device();
    let input = words(256);
    let zero = device.zeros::<Totals>(1).unwrap().to_vec().unwrap()[0];
    let (r#in, mut totals) = (
        device.upload(&input).unwrap(),
        device.upload(&[Totals { all: !0, ..zero }]).unwrap(),
    );
    let mut taken = device.zeros::<u32>(256).unwrap();
    // SAFETY: there is a word for each lane.
    unsafe {
        Accumulate {
            r#in: &r#in,
            t: &mut totals,
            taken: &mut taken,
        }
        .launch(&device)
        .unwrap()
    };
    let found = totals.to_vec().unwrap()[0];
    let mut taken = taken.to_vec().unwrap();
    let wide: u64 = input.iter().copied().map(u64::from).sum();
    let expected = Totals {
        sum: wide as u32,
        difference: (wide as u32).wrapping_neg(),
        all: 0xf0f0,
        any: 0xf0f0,
        parity: input.iter().fold(0, |parity, v| parity ^ v),
        most: u32::MAX / 3,
        cycle: 4,
        swapped: 512,
        exchanged: found.exchanged,
        local: input.iter().map(|v| v % 16).sum(),
        least: i32::MIN / 3,
        real: input.iter().map(|v| (v % 8) as f32).sum(),
        wide,
        precise: wide as f64,
        narrow: [f16::from_f32(128.0); 2],
    };
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
    taken.push(found.exchanged);
    taken.sort_unstable();
    assert_eq!(taken, (0..=256).collect::<Vec<_>>());
}

kernel! {
    // HIP 6.2 does not yet tell clang which memory its atomics are for.
    #![rocm(false)]
    #![compiler("clang")]
    #![targets("gfx1151")]
    #include <hip/hip_runtime.h>

    __global__ void anywhere(float* real, int* whole) {
        atomicAdd(real, 1);
        safeAtomicAdd(real + 1, 1);
        atomicMax(real + 2, 1);
        atomicOr_system(whole, 1);
        atomicMin_system(whole + 1, 1);
    }

    __global__ void on_the_device(float* real, int* whole) {
        unsafeAtomicAdd(real, 1);
        atomicOr(whole, 1);
    }
}

/// No emulator shows that the others do nothing on mapped memory, so this reads the instructions.
#[test]
fn only_atomics_that_work_on_any_memory_are_used_where_amd_uses_them() {
    let listing =
        hrx_emu::disassemble(<Anywhere as hrx::Kernel>::code_object("gfx1151").unwrap()).unwrap();
    let (anywhere, on_the_device) = listing.split_once("on_the_device").unwrap();
    let atomics = |text: &str| -> Vec<String> {
        let words = text
            .split_whitespace()
            .filter_map(|word| word.strip_prefix("global_atomic_"));
        words.map(String::from).collect()
    };
    assert_eq!(atomics(anywhere), ["cmpswap_b32"; 5]);
    assert_eq!(atomics(on_the_device), ["add_f32", "or_b32"]);
}
