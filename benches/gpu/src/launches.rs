//! Launches each second of one small saxpy: the same PTX through the bare driver, hrx and cudarc.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::time::Instant;

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg, result};
use hrx::{Device, Kernel};

use crate::saxpy::Saxpy;
use crate::{Result, median};

const COUNT: usize = 20_000;

type Round<'a> = &'a mut dyn FnMut() -> Result;
type Pointer = *mut c_void;
type Launch = unsafe extern "C" fn(
    Pointer,
    u32,
    u32,
    u32,
    u32,
    u32,
    u32,
    u32,
    Pointer,
    *mut Pointer,
    Pointer,
) -> i32;

/// A round of launches through cudarc's safe layer, which by default records events to order them.
fn through_cudarc(ptx: &str, tracking: bool) -> Result<impl FnMut() -> Result + use<>> {
    let context = CudaContext::new(0)?;
    if !tracking {
        // SAFETY: the buffers are used on one stream only.
        unsafe { context.disable_event_tracking() };
    }
    let stream = context.new_stream()?;
    let function = context.load_module(ptx.into())?.load_function("saxpy")?;
    let x = stream.alloc_zeros::<f32>(256)?;
    let mut y = stream.alloc_zeros::<f32>(256)?;
    let grid = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (256, 1, 1),
        shared_mem_bytes: 0,
    };
    Ok(move || {
        for _ in 0..COUNT {
            // SAFETY: the arguments are the kernel's, and it touches only x[..n] and y[..n].
            unsafe {
                stream
                    .launch_builder(&function)
                    .arg(&2f32)
                    .arg(&x)
                    .arg(&mut y)
                    .arg(&256u32)
                    .launch(grid)?
            };
        }
        Ok(())
    })
}

pub(crate) fn compare(device: &Device) -> Result {
    let ptx = CStr::from_bytes_with_nul(Saxpy::code_object("sm_90").ok_or("no PTX")?)?;
    let x = device.zeros::<f32>(256)?;
    let mut y = device.zeros::<f32>(256)?;
    // SAFETY: this is the driver's library and its signature, and hrx has made the GPU current.
    let (launch, _driver, function) = unsafe {
        let driver = libloading::Library::new("libcuda.so.1")?;
        let function = result::module::get_function(
            result::module::load_data(ptx.as_ptr().cast())?,
            c"saxpy".into(),
        )?;
        (
            *driver.get::<Launch>("cuLaunchKernel")?,
            driver,
            function.cast(),
        )
    };
    let stream = device.default_stream().as_raw();
    let mut values = (2f32, x.as_raw(), y.as_raw(), 256u32);
    let mut bare = || {
        for _ in 0..COUNT {
            let a = &raw mut values.0;
            let x = &raw mut values.1;
            let y = &raw mut values.2;
            let n = &raw mut values.3;
            let mut list: [Pointer; 4] = [a.cast(), x.cast(), y.cast(), n.cast()];
            // SAFETY: the arguments are the kernel's, and each round ends with a wait for the device.
            assert_eq!(
                unsafe {
                    launch(
                        function,
                        1,
                        1,
                        1,
                        256,
                        1,
                        1,
                        0,
                        stream,
                        list.as_mut_ptr(),
                        null_mut(),
                    )
                },
                0
            );
        }
        Ok(())
    };
    // SAFETY: the kernel touches only x[..n] and y[..n].
    let mut ours = || {
        Ok((0..COUNT).try_for_each(|_| unsafe {
            Saxpy {
                a: 2.0,
                x: &x,
                y: &mut y,
                n: 256,
            }
            .launch(device)
        })?)
    };
    let mut tracked = through_cudarc(ptx.to_str()?, true)?;
    let mut untracked = through_cudarc(ptx.to_str()?, false)?;
    let mut ways: [(&str, Round<'_>, Vec<f64>); 4] = [
        ("the bare driver", &mut bare, Vec::new()),
        ("hrx", &mut ours, Vec::new()),
        ("cudarc", &mut tracked, Vec::new()),
        ("cudarc without event tracking", &mut untracked, Vec::new()),
    ];
    for turn in 0..80 {
        // Each way follows each other one equally often.
        for index in [[0, 1, 3, 2], [1, 2, 0, 3], [2, 3, 1, 0], [3, 0, 2, 1]][turn % 4] {
            let (_, round, rates) = &mut ways[index];
            let start = Instant::now();
            round()?;
            device.synchronize()?;
            rates.push(COUNT as f64 / start.elapsed().as_secs_f64());
        }
    }
    let rates = ways.map(|(name, _, rates)| (name, median(rates)));
    rates.iter().for_each(|(name, rate)| {
        println!(
            "launches through {name}: {rate:.0} a second, {:.3}x",
            rate / rates[0].1
        )
    });
    Ok(())
}
