//! Holding kernels to their contracts: in a checked run, and in launches that are drawn from the contract.

use hrx::prelude::*;
use hrx::{ContractCheck, Kernel};

use crate::reports::{emulator, place, report};

kernel! {
    #![compiler("clang")]
    #include <cassert>
    #include <hip/hip_runtime.h>
    #define LINEAR [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    #define I (blockIdx.x * 64 + threadIdx.x)

    struct Shape { unsigned rows, columns; };

    __global__ LINEAR void strided([[hrx::len(n)]] float* y, unsigned n) { if (I < n) y[2 * I] = 1; }
    __global__ LINEAR void adds([[hrx::len(n), hrx::write_only]] float* y, unsigned n) { if (I < n) y[I] += 1; }
    __global__ LINEAR void reads_back([[hrx::len(n), hrx::write_only]] float* y, unsigned n) {
        if (I < n) y[I] = 1;
        __syncthreads();
        if (I < n && I % 64 == 1) y[I] += y[I - 1];
    }
    __global__ LINEAR void gather([[hrx::len(n)]] const unsigned* at, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y, unsigned n) {
        if (I < n) y[I] = x[at[I]];
    }
    __global__ LINEAR void guarded([[hrx::len(n)]] const unsigned* at, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y, unsigned n) {
        if (I < n) { assert(at[I] < n); y[I] = x[at[I]]; }
    }
    __global__ LINEAR void below([[hrx::len(n)]] float* y, unsigned n, int first) { if (I == 0 && first < (int)n) y[first] = 1; }
    __global__ LINEAR void one_tile([[hrx::len(n)]] float* y, unsigned n) { if (I < n && I >= 199) y[I + 1] = 1; }
    __global__ LINEAR void forgets_null([[hrx::len(n), hrx::optional]] float* y, unsigned n) { if (I < n) y[I] = 1; }
    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(shape.rows * shape.columns)]]
    [[hrx::require(shape.columns % 48 == 0), hrx::require(total == shape.rows * shape.columns + 7)]]
    void picky([[hrx::len(total)]] float* y, Shape shape, unsigned total) { if (I + 7 < total) y[I + 7] = 1; }
    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n), hrx::require(n * n == 2)]]
    void impossible([[hrx::len(n)]] float* y, unsigned n) { y[I] = 1; }
    __global__ LINEAR void no_length(float* y, unsigned n) { y[I] = n; }
}

mod other_target {
    hrx::prelude::kernel! {
        #![compiler("clang"), targets("gfx1100")]
        #include <hip/hip_runtime.h>
        __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]] void seven(unsigned* y) { *y = 7; }
    }
}

#[test]
fn the_emulator_runs_code_for_other_rdna_3_targets() -> hrx::Result<()> {
    let device = emulator(true);
    let mut y = device.zeros(1)?;
    // SAFETY: it touches only `y[0]`.
    unsafe { other_target::Seven { y: &mut y }.launch(&device)? };
    assert_eq!(y.to_vec()?, [7]);
    Ok(())
}

#[test]
fn a_checked_run_holds_a_kernel_to_its_contract() {
    // SAFETY: the buffer is twice as long as the contract says, which is enough.
    let strided = |on: &Device| unsafe {
        Strided {
            y: &mut on.zeros(128)?,
            n: 64,
        }
        .launch(on)
    };
    let unchecked = emulator(false);
    strided(&unchecked)
        .and_then(|()| unchecked.synchronize())
        .unwrap();
    let text = report(emulator(true), strided);
    assert!(
        text.contains("`y[64]` is out of bounds: the contract's `len` gives `y` 64 elements"),
        "{text}"
    );
    // SAFETY: it keeps to its length.
    let text = report(emulator(true), |on| unsafe {
        Adds {
            y: &mut on.zeros(64)?,
            n: 64,
        }
        .launch(on)
    });
    assert!(
        text.contains(
            "read of `y[0]` comes before any write to it, but the contract says `write_only`"
        ),
        "{text}"
    );
}

#[track_caller]
fn assert_fails<K: Kernel>(parts: &[&str]) {
    let text = K::check_contract().unwrap_err().to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_broken_contract_is_shrunk_to_its_smallest_launch() {
    assert_fails::<Strided>(&[
        "fails: n = 2, [1, 1, 1] workgroups",
        "with zeros\n",
        &place(file!(), "y[2 * I]"),
    ]);
    assert_fails::<Adds>(&["fails: n = 1,", "`write_only`"]);
    assert_fails::<Gather>(&["fails: n = 1,", "a read of `x["]);
    assert_fails::<Below>(&["fails: n = 1, first = -1,", "`y[-1]`"]);
    assert_fails::<ForgetsNull>(&["fails: n = 1,", "optional buffers null"]);
    assert_fails::<OneTile>(&["fails: n = 200,"]);
}

#[test]
fn a_kept_contract_says_what_was_not_covered() -> hrx::Result<()> {
    assert_eq!(ReadsBack::check_contract()?.launches, 64);
    assert_eq!(Picky::check_contract()?.launches, 64);
    let guarded = Guarded::check_contract()?;
    assert!(
        guarded
            .to_string()
            .contains("launches that stopped early, the first because the kernel trapped"),
        "{guarded}"
    );
    assert_eq!(Guarded::check_contract()?, guarded);
    assert_ne!(
        Guarded::check_contract_with(ContractCheck::new().seed(1))?,
        guarded
    );
    assert_fails::<NoLength>(&["cannot check its contract: `y` has no `len`"]);
    assert_fails::<Impossible>(&["found no arguments that it allows"]);
    Ok(())
}
