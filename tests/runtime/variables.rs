//! `__device__` and `__constant__` variables.

use std::sync::LazyLock;

use hrx::__private::{Image, Object, Origin, Pages, Wrapper};
use hrx::{Argument, Device, Kernel, Module, Variable};

use crate::executors::{Gate, each, message};
use crate::modules::object;
use crate::ordering::BRIEF;

hrx::prelude::kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __attribute__((used, visibility("protected"))) __device__ unsigned tally = 7;
    __attribute__((used, visibility("protected"))) __constant__ unsigned weights[3];

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void weigh(unsigned index) { tally += weights[index]; }
}

fn module(device: &Device) -> hrx::Result<Module> {
    // SAFETY: our own build made the object.
    unsafe { Module::load(device, object::<Weigh>(device)) }
}

fn weigh(function: &hrx::Function, on: &impl hrx::Queue, index: u32) -> hrx::Result<()> {
    // SAFETY: every index here is below 3.
    unsafe { function.launch(on, &[Argument::value(&index)]) }
}

#[test]
fn variables_are_set_and_read_in_order_on_any_stream() {
    each(|device| {
        let module = module(device)?;
        let function = module.function("weigh", Weigh::contract())?;
        let tally = module.variable::<u32>("tally")?;
        let weights = module.array::<u32>("weights", 3)?;
        let slow = device.stream()?;
        let other = device.stream()?;
        assert_eq!(tally.get(device)?, 7);
        weights.copy_from(device, &[1, 10, 100])?;
        let graph = device.record(|on| weigh(&function, on, 2))?;

        for replays in [false, true] {
            tally.set(device, 0)?;
            weights.copy_from(device, &[1, 10, 100])?;
            device.synchronize()?;
            let gate = Gate::close(device, &slow)?;
            if replays {
                graph.replay(&slow)?
            } else {
                weigh(&function, &slow, 2)?
            }
            weights.copy_from(&other, &[2, 20, 200])?;
            assert!(
                !other.wait_timeout(BRIEF)?,
                "the write waits for the kernel"
            );
            weigh(&function, device, 0)?;
            drop(gate);
            assert_eq!(tally.get(&slow)?, 102);
        }
        assert_eq!(weights.to_vec(device)?, [2, 20, 200]);

        let graph = device.record(|on| {
            assert!(message(tally.get(on)).contains("cannot be recorded"));
            on.side_by_side(|| {
                tally.set(on, 1000)?;
                weigh(&function, on, 1)
            })
        })?;
        assert_eq!(tally.get(device)?, 102);
        graph.replay(&slow)?;
        graph.replay(&other)?;
        assert_eq!(tally.get(device)?, 1020);
        Ok(())
    });
}

#[test]
fn a_variable_that_is_misdescribed_is_refused() {
    each(|device| {
        let module = module(device)?;
        assert_eq!(
            message(module.variable::<u64>("tally")),
            "the variable `tally` has 4 bytes on the device, but 8 in Rust"
        );
        assert_eq!(
            message(module.variable::<u32>("absent")),
            "the module exports no variable `absent`"
        );
        let weights = module.array::<u32>("weights", 3)?;
        assert_eq!(
            message(weights.copy_from(device, &[1])),
            "cannot copy 1 elements into a slice of 3"
        );
        assert!(message(weights.to_vec(&Device::emulator()?)).contains("another device"));
        Ok(())
    });
}

/// An image as generated code embeds one.
static IMAGE: LazyLock<Image> = LazyLock::new(|| {
    static OBJECTS: [Object; 1] = [Object::new("gfx1151", "")];
    let bundle = hrx_object::bundle::write(&[("gfx1151", Weigh::code_object("gfx1151").unwrap())]);
    let pages = Box::leak(Box::new(Pages([0; 1 << 15])));
    pages.0[..bundle.len()].copy_from_slice(&bundle);
    let wrapper = Box::leak(Box::new(Wrapper::new(pages)));
    let origin = Origin {
        staged: "",
        file: "",
        line: 0,
    };
    // SAFETY: the pages hold a bundle of that object.
    unsafe { Image::new(wrapper, bundle.len(), &OBJECTS, origin) }.with_variables()
});

#[test]
fn each_device_has_its_own_static_variable() -> hrx::Result<()> {
    // SAFETY: it is an `unsigned` of the image.
    static TALLY: Variable<u32> = unsafe { Variable::new(|| Some(&IMAGE), "tally", 1) };
    let first = Device::emulator()?;
    let second = Device::emulator()?;
    TALLY.set(&first, 8)?;
    assert_eq!([TALLY.get(&first)?, TALLY.get(&second)?], [8, 7]);
    Ok(())
}
