//! Faults of kernels, and failures of the driver.

use hrx::{Argument, Device, Error, Kernel, Module, Stream};
use hrx_test_support::aborted_by_hip;

use crate::executors::{each, message, on_real_gpu, own_process};
use crate::kernels::{Add, Poke, Step};
use crate::stand_in::StandIn;

fn line_of_poke() -> String {
    let mut lines = include_str!("kernels.rs").lines();
    let index = lines
        .position(|line| line.contains("y[index] = 1u"))
        .unwrap();
    format!("tests/runtime/kernels.rs:{}", index + 1)
}

#[test]
fn after_an_access_to_an_unmapped_page_every_call_says_so() {
    fault_at(|address| address.wrapping_neg() / 4);
}

#[test]
fn after_an_access_beyond_all_addresses_every_call_says_so() {
    fault_at(|_| 1 << 46);
}

/// `index` is given the address of the buffer.
fn fault_at(index: fn(u64) -> u64) {
    // A real GPU is lost for the whole process.
    if on_real_gpu()
        && let Some(mut child) = own_process()
    {
        let output = child.output().unwrap();
        assert!(
            output.status.success()
                || Device::open().unwrap().info().backend == "hip" && aborted_by_hip(&output),
            "{output:?}"
        );
        let is_virtual = std::env::var_os("HSA_MODEL_LIB").is_some();
        assert!(
            !is_virtual || String::from_utf8_lossy(&output.stderr).contains(&line_of_poke()),
            "{output:?}"
        );
        return;
    }
    each(|device| {
        let stream = device.stream()?;
        let mut y = device.zeros(4)?;
        // SAFETY: none; the address is far from all memory, so the device faults.
        unsafe {
            Poke {
                index: index(y.as_raw() as u64),
                y: &mut y,
            }
            .launch(device)?
        };
        let lost = device.synchronize().unwrap_err();
        assert!(matches!(lost, Error::DeviceLost { .. }), "{lost}");
        let later = [
            y.to_vec().err(),
            device.zeros::<u8>(1).err(),
            stream.event().err(),
            Step { y: &mut y, n: 0 }.launch(&stream).err(),
        ];
        assert_eq!(later, [(); 4].map(|()| Some(lost.clone())));
        Ok(())
    });
}

#[test]
fn the_emulator_names_the_kernel_argument_and_line() {
    let device = Device::emulator().unwrap();
    let mut y = device.zeros(8).unwrap();
    // SAFETY: the emulator stops an access outside the view.
    unsafe {
        Poke {
            y: &mut y.slice_mut(..4),
            index: 4,
        }
        .launch(&device)
        .unwrap()
    };
    let fault = message(y.to_vec());
    for part in ["poke", "y[4]", &line_of_poke()] {
        assert!(fault.contains(part), "{part} is not in: {fault}");
    }
}

/// Uses every part of the driver, and leaves work queued.
fn workout(hip: &StandIn) -> hrx::Result<()> {
    let device = hip.open()?;
    let stream = device.stream()?;
    let x = device.upload(&[1; 64])?;
    let mut y = device.zeros(64)?;
    let mut host = device.mapped(64)?;
    let start = stream.event()?;
    Add {
        amount: 1,
        x: &x,
        y: &mut y,
        n: 64,
    }
    .launch(&stream)?;
    let mut work = |recorder: &hrx::Recorder, n| {
        recorder.fill(&mut y, 1)?;
        recorder.copy(&mut y, &x)?;
        recorder.copy_2d(&mut y, 8, &x, 4, [2, 3])?;
        Step { y: &mut y, n }.launch(recorder)
    };
    let mut graph = device.record(|recorder| work(recorder, 64))?;
    graph.replay(&device)?;
    graph.update(|recorder| work(recorder, 32))?;
    stream.copy(&mut host, &y)?;
    host.read()?;
    // SAFETY: our own build made the object, and nothing else uses `y`.
    unsafe {
        let module = Module::load(&device, Step::code_object("gfx1151").unwrap())?;
        let step = module.function("step", Step::contract())?;
        step.occupancy(64, 0)?;
        // The stand-in finds a variable under any name.
        module.variable("any")?.set(&stream, 1u32)?;
        step.launch(&stream, &[Argument::buffer(&y), Argument::value(&64u32)])?;
    }
    stream.copy_2d(&mut y, 8, &device.wrap(vec![1u32; 64])?, 4, [2, 3])?;
    drop(x);
    stream.fill(&mut host.cast_mut()?, [1u32, 2])?;
    let owner = device.stream()?;
    // SAFETY: the owner outlives it.
    let borrowed = unsafe { Stream::from_raw(&device, owner.as_raw()) };
    Step { y: &mut y, n: 64 }.launch(&borrowed)?;
    let end = borrowed.event()?;
    drop(borrowed);
    drop(owner);
    end.elapsed_since(&start)?;
    y.to_vec()?;
    device.trim()?;
    device.free_memory()?;
    graph.replay(&stream)
}

#[test]
fn any_failing_call_leaves_no_leak_and_no_use_after_free() {
    if on_real_gpu() {
        return;
    }
    let hip = StandIn::new("gfx1151");
    workout(&hip).unwrap();
    hip.assert_clean("with no failure");
    let calls = hip.report().calls;
    let mut reported = 0;
    // An ordinary failure, no memory, and the loss of the device.
    for status in [1, 2, 719] {
        for call in 0..calls {
            hip.fail(call, status);
            reported += i64::from(workout(&hip).is_err());
            hip.fail(-1, 0);
            hip.assert_clean(&format!("after call {call} failed with {status}"));
        }
    }
    assert!(
        reported > calls,
        "only {reported} of {} failures were reported",
        3 * calls
    );
}

#[test]
fn an_unknown_error_of_the_driver_loses_the_device() {
    let hip = StandIn::new("gfx1151");
    let device = hip.open().unwrap();
    hip.fail(1, 999);
    let lost = device.synchronize().unwrap_err();
    assert!(matches!(lost, Error::DeviceLost { .. }), "{lost}");
    assert_eq!(device.synchronize(), Err(lost));
}
