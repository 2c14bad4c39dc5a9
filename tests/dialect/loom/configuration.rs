//! Kernels whose geometry a configuration function gives.

use hrx::prelude::*;
use hrx::{Error, Kernel};

use crate::harness::device;

kernel! {
    #![unsafe(trusted), config("rows" = 3)]
    #include <loomcxx/kernel.h>
    #include <loomcxx/target.h>

    using namespace loom::kernel;
    [[loom::config("rows")]] extern const unsigned rows;

    static unsigned parts(unsigned total, unsigned each) { return (total + each - 1) / each; }

    static configuration by_rows(unsigned width) {
        const unsigned lanes = loom::target::subgroup::size(), items = 2 * lanes;
        return {{parts(width, items), rows, 1}, {items, 1, 1}};
    }
    [[loom::kernel(by_rows)]] void number([[hrx::len(rows * width)]] unsigned* out, unsigned width) {
        unsigned x = workgroup::id.x * workgroup::size.x + workitem::id.x, y = workgroup::id.y;
        if (x < width) out[y * width + x] = 1000 * y + x;
    }

    static configuration by_tokens(unsigned tokens) {
        return configuration{.workgroup_count = {tokens, 1, 1}, .workgroup_size = {8, 2, 1}};
    }
    [[loom::kernel(by_tokens)]] void count([[hrx::len(1)]] unsigned* out) {
        if (workgroup::id.x + workitem::id.x + workitem::id.y == 0) *out = workgroup::count.x;
    }
}

#[test]
fn a_workload_that_the_kernel_takes_gives_the_grid() {
    let device = device();
    let mut out = device.zeros(3 * 130).unwrap();
    Number {
        out: &mut out,
        width: 130,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(
        out.to_vec().unwrap(),
        (0..390)
            .map(|i| i / 130 * 1000 + i % 130)
            .collect::<Vec<_>>()
    );
    assert_eq!(Number::contract().workgroup, Some([64, 1, 1]));
}

#[test]
fn any_other_workload_is_left_to_the_grid_and_the_constants_hold() {
    let device = device();
    let mut out = device.zeros(1).unwrap();
    let mut launch = |grid| Count { out: &mut out }.launch_with(&device, grid);
    launch(Grid::groups(5)).unwrap();
    for wrong in [Grid::groups([5, 2]), Grid::groups(5).workgroup(16)] {
        assert!(matches!(launch(wrong), Err(Error::Geometry { .. })));
    }
    assert_eq!(out.to_vec().unwrap(), [5]);
}
