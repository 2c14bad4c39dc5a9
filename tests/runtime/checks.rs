//! What is refused before a launch, and in which words.

use hrx::prelude::*;

use crate::executors::{each, message};
use crate::kernels::Add;

kernel! {
    #![unsafe(trusted)]

    [[loom::kernel, loom::workgroup_size(32, 1, 1), hrx::items(rows), hrx::require(rows % 4 == 0)]]
    void strict([[hrx::len(rows * columns), loom::assume_aligned(16)]] float* y, int rows, long long columns) {}

    [[loom::kernel, loom::workgroup_size_range(2, 8, 1, 1, 1, 1), loom::workgroup_count_range(1, 100, 1, 1, 1, 1)]]
    void ranged() {}

    [[loom::kernel]] void open() {}
}

#[test]
fn arguments_are_held_to_the_contract() {
    each(|device| {
        let mut y = device.zeros::<f32>(100)?;
        let mut launch = |from, rows, columns| {
            Strict {
                y: &mut y.slice_mut(from..),
                rows,
                columns,
            }
            .launch(device)
        };
        launch(4, 4, 24)?;
        assert_eq!(
            message(launch(0, 8, 16)),
            "strict: `y` has 100 elements, but the kernel needs rows * columns = 128"
        );
        assert_eq!(
            message(launch(1, 4, 1)),
            "strict: `y` is aligned to 4 bytes, but the kernel needs 16"
        );
        assert_eq!(
            message(launch(0, 5, 1)),
            "strict: the kernel requires rows % 4 == 0, but rows = 5"
        );
        assert!(
            message(launch(0, 4, -1))
                .contains("is negative, overflows or divides by zero for rows = 4, columns = -1")
        );
        assert!(
            message(launch(0, 4, 1 << 62)).contains("= 18446744073709551616"),
            "the product must not wrap to 0"
        );
        assert!(message(launch(0, -4, 0)).starts_with("strict: rows is negative"));
        Ok(())
    });
}

#[test]
fn grids_are_held_to_the_source_and_the_device() {
    each(|device| {
        let x = device.zeros(200)?;
        let mut y = device.zeros(200)?;
        let mut add = |grid| {
            Add {
                amount: 0,
                x: &x,
                y: &mut y,
                n: 200,
            }
            .launch_with(device, grid)
        };
        add(Grid::groups(4))?;
        assert_eq!(
            message(add(Grid::groups(3))),
            "add: the workgroup count is [3, 1, 1], but the kernel's items(n) take [4, 1, 1]"
        );
        assert!(
            message(add(Grid::groups(4).workgroup(32)))
                .ends_with("[32, 1, 1], but the kernel declares [64, 1, 1]")
        );

        Ranged.launch_with(device, Grid::groups(100).workgroup(8))?;
        assert!(
            message(Ranged.launch_with(device, Grid::groups(101).workgroup(8)))
                .ends_with("declares 1 to 100 on x")
        );
        assert!(
            message(Ranged.launch_with(device, Grid::groups(1).workgroup(1)))
                .ends_with("declares 2 to 8 on x")
        );
        for (grid, complaint) in [
            (Grid::groups(1), "add `.workgroup(..)`"),
            (Grid::groups(1).workgroup([32, 33]), "1 to 1024 work-items"),
            (Grid::groups(1).workgroup(0), "1 to 1024 work-items"),
            (Grid::groups([1, 70000]).workgroup(1), "the device allows"),
            (Grid::groups(1 << 30).workgroup(4), "the device allows"),
            (
                Grid::groups(1).workgroup(1).shared_bytes(1 << 20),
                "leaves room for",
            ),
        ] {
            assert!(
                message(Open.launch_with(device, grid)).contains(complaint),
                "{grid:?}"
            );
        }
        device.synchronize()
    });
}

#[test]
fn nothing_of_another_device_is_taken() {
    each(|device| {
        let other = Device::emulator()?;
        let x = other.zeros(1)?;
        let mut y = device.zeros(1)?;
        assert!(
            message(
                Add {
                    amount: 0,
                    x: &x,
                    y: &mut y,
                    n: 1
                }
                .launch(device)
            )
            .starts_with("add: `x` belongs to another device")
        );
        assert!(message(device.default_stream().copy(&mut y, &x)).contains("another device"));
        assert!(
            message(
                device
                    .default_stream()
                    .wait_for(&other.default_stream().event()?)
            )
            .contains("another device")
        );
        assert!(message(other.record(|_| Ok(()))?.replay(device)).contains("another device"));
        Ok(())
    });
}
