//! What lengths, conditions and geometry mean, in Rust and in C++.

use hrx::prelude::*;

use crate::{assert_refused, device};

#[test]
fn a_contract_in_rust_has_rusts_operators() {
    #[hrx::kernel(workgroup = 64, items = (n + 63) & !63, require = n & 1 == 0, unsafe(trusted))]
    fn padded(#[len((n + 63) & !63)] y: &mut [u32], n: u32) {
        "y[blockIdx.x * 64 + threadIdx.x] = 1;"
    }
    let device = device();
    let launch = |length, n| {
        let mut y = device.zeros(length)?;
        Padded { y: &mut y, n }.launch(&device)?;
        assert_eq!(y.to_vec()?.iter().sum::<u32>(), 128);
        Ok(())
    };
    launch(128, 100).unwrap();
    assert_refused(launch(127, 100), "= 128");
    assert_refused(launch(128, 101), "requires (n & 1) == 0");
    // The kernel's `n + 63` wraps to 61, and the length keeps its carry.
    assert_refused(launch(128, u32::MAX - 1), "= 4294967296");
}

#[test]
fn a_contract_in_rust_has_rusts_casts_literals_and_methods() {
    #[hrx::kernel(workgroup = 1, groups = 1, require = (at as u32) < n, unsafe(trusted))]
    #[allow(clippy::zero_prefixed_literal)]
    fn poke(#[len(n.div_ceil(4).max(010))] y: &mut [u8], n: u32, at: i32) {
        "y[at / 4] = 1;"
    }
    let device = device();
    let launch = |length, n, at| {
        let y = &mut device.zeros(length)?;
        Poke { y, n, at }.launch(&device)
    };
    launch(10, 4, 3).unwrap();
    assert_refused(launch(8, 4, 3), "= 10");
    assert_refused(launch(10, 41, 3), "= 11");
    assert_refused(launch(10, 4, -5), "requires u32(at) < n");
}

#[test]
fn a_contract_in_cpp_has_its_conversions() {
    kernel! {
        #![unsafe(trusted)]
        #define ONE [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        ONE [[hrx::require(at < n)]] void mixed([[hrx::len(n)]] int* y, unsigned n, int at) { y[at] = 1; }
        ONE [[hrx::require(at - 1 < n)]] void before([[hrx::len(n)]] int* y, unsigned n, unsigned at) { y[at - 1] = 1; }
        ONE void square([[hrx::len(n * n)]] int* y, unsigned n) {}
    }
    let device = device();
    let y = &mut device.zeros(4).unwrap();
    Mixed { y, n: 4, at: 3 }.launch(&device).unwrap();
    assert_refused(Mixed { y, n: 4, at: -5 }.launch(&device), "u32(at) < n");
    Before { y, n: 4, at: 4 }.launch(&device).unwrap();
    assert_refused(Before { y, n: 4, at: 0 }.launch(&device), "u32(at - 1) < n");
    assert_refused(Square { y, n: 1 << 16 }.launch(&device), "= 4294967296");
}

kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>
    struct Shape { unsigned rows; int sides[2]; };

    __global__ [[loom::workgroup_size(4, 1, 1), hrx::groups(shape.rows), hrx::shared_bytes(4 * sizeof(int) + spare)]]
    void mirror([[hrx::len(shape.rows * 4 + shape.sides[1])]] int* y, Shape shape, unsigned spare) {
        extern __shared__ int row[];
        row[threadIdx.x] = y[blockIdx.x * 4 + threadIdx.x];
        __syncthreads();
        y[blockIdx.x * 4 + threadIdx.x] = row[3 - threadIdx.x];
    }
}

#[test]
fn groups_shared_bytes_and_fields_make_the_launch() {
    let device = device();
    let y = &mut device.upload(&[1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
    let shape = Shape {
        rows: 2,
        sides: [9, 0],
    };
    Mirror { y, shape, spare: 0 }.launch(&device).unwrap();
    assert_eq!(y.to_vec().unwrap(), [4, 3, 2, 1, 8, 7, 6, 5]);

    let grid = |groups, bytes| Grid::groups(groups).shared_bytes(bytes);
    let mut launch = |shape, grid| Mirror { y, shape, spare: 8 }.launch_with(&device, grid);
    launch(shape, grid(2, 32)).unwrap();
    assert_refused(launch(shape, grid(3, 32)), "declares [2, 1, 1]");
    assert_refused(launch(shape, grid(2, 16)), "24");
    let longer = Shape {
        sides: [0, 1],
        ..shape
    };
    assert_refused(launch(longer, grid(2, 32)), "= 9");
}

/// What version 2 wrote must open in every later release.
#[cfg(feature = "serde")]
#[test]
fn version_2_goes_to_and_from_json() {
    use hrx::{Contract, Kernel};

    let stored: Contract =
        serde_json::from_str(include_str!("../formats/contract-2.json")).unwrap();
    assert_eq!(stored, *Mirror::contract());
    let written = serde_json::to_string(&stored).unwrap();
    assert_eq!(written, hrx_contract::json::contract(&stored));
}

#[test]
fn a_kernel_that_strides_takes_any_grid() {
    #[hrx::kernel(workgroup = 32, items = n, any_grid, unsafe(trusted))]
    fn count(#[len(n)] y: &mut [u32], n: u32) {
        "for (unsigned long i = blockIdx.x * 32ul + threadIdx.x; i < n; i += gridDim.x * 32ul) y[i]++;"
    }
    let device = device();
    let y = &mut device.zeros(100).unwrap();
    let n = 100;
    Count { y, n }.launch(&device).unwrap();
    for groups in [1, 9] {
        let grid = Grid::groups(groups);
        Count { y, n }.launch_with(&device, grid).unwrap();
    }
    assert_eq!(y.to_vec().unwrap(), [3; 100]);
}

#[test]
fn the_attribute_takes_the_same_contracts() {
    #[hrx::kernel(
        header = "tests/bindings/kernels/extent.h",
        workgroup = 1,
        groups = (size.width, size.height / 2),
        shared_bytes = size.width * 4,
        unsafe(trusted)
    )]
    fn mark(#[len(size.width * size.height)] y: &mut [u32], size: Extent) {
        "extern __shared__ unsigned s[]; s[blockIdx.x] = 1; y[blockIdx.y * size.width + blockIdx.x] = s[blockIdx.x];"
    }
    let device = device();
    let y = &mut device.zeros(8).unwrap();
    let size = Extent {
        width: 2,
        height: 4,
    };
    Mark { y, size }.launch(&device).unwrap();
    assert_eq!(y.to_vec().unwrap(), [1, 1, 1, 1, 0, 0, 0, 0]);
}

#[test]
fn a_contract_in_rust_may_mix_types_and_use_cpps_spellings() {
    #[hrx::kernel(workgroup = 1, groups = 1, require = !(rows % 2) && columns, unsafe(trusted))]
    fn mixed(
        #[len(rows * columns + (rows > 2 ? sizeof(unsigned short) : 0))] y: &mut [u8],
        rows: u32,
        columns: i64,
    ) {
        ""
    }
    let device = device();
    let launch = |length, rows, columns| {
        let y = &mut device.zeros(length)?;
        Mixed { y, rows, columns }.launch(&device)
    };
    launch(14, 4, 3).unwrap();
    assert_refused(launch(13, 4, 3), "= 14");
    assert_refused(launch(99, 3, 3), "requires");
    assert_refused(launch(99, 4, 0), "requires");
}
