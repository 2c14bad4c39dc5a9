//! What a checked launch costs over the bare driver call, whether memory stays flat, and how operations scale.

#[allow(dead_code)]
#[path = "../tests/runtime/stand_in.rs"]
mod stand_in;

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use hrx::prelude::*;

use crate::stand_in::StandIn;

kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(32, 1, 1), hrx::items(n)]]
    void saxpy(float a, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y, unsigned n) {
        unsigned i = blockIdx.x * 32u + threadIdx.x;
        if (i < n) y[i] = a * x[i] + y[i];
    }
}

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it passes every call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
    Pointer,
    *mut Pointer,
) -> i32;

/// Nanoseconds for one call, in the fastest of many short runs.
fn fastest(mut call: impl FnMut()) -> f64 {
    let runs = (0..200).map(|_| {
        let start = Instant::now();
        (0..10_000).for_each(|_| call());
        start.elapsed().as_secs_f64() * 1e9 / 10_000.0
    });
    runs.fold(f64::INFINITY, f64::min)
}

fn cost() -> hrx::Result<()> {
    let hip = StandIn::new("gfx1151");
    let device = hip.open()?;
    let x = device.zeros(32)?;
    let mut y = device.zeros(32)?;
    Saxpy {
        a: 1.0,
        x: &x,
        y: &mut y,
        n: 32,
    }
    .launch(&device)?;
    // SAFETY: these are the stand-in's signatures.
    let (idle, launch) = unsafe {
        let idle = hip
            .library
            .get::<extern "C" fn(bool)>("stand_in_idle")
            .unwrap();
        (
            *idle,
            *hip.library.get::<Launch>("hipModuleLaunchKernel").unwrap(),
        )
    };
    let mut wide = device.upload(&[0.0; 64])?;
    idle(true);
    let bare = fastest(|| {
        let mut arguments = [1, x.as_raw() as u64, y.as_raw() as u64, black_box(32)];
        let mut size = 28usize;
        let mut extra = [
            1 as Pointer,
            arguments.as_mut_ptr().cast(),
            2 as _,
            (&raw mut size).cast(),
            3 as _,
        ];
        // SAFETY: an idle stand-in reads nothing.
        let status = unsafe {
            launch(
                null_mut(),
                1,
                1,
                1,
                32,
                1,
                1,
                0,
                null_mut(),
                null_mut(),
                extra.as_mut_ptr(),
            )
        };
        assert_eq!(status, 0);
    });
    let before = ALLOCATIONS.load(Relaxed);
    let checked = fastest(|| {
        Saxpy {
            a: 1.0,
            x: &x,
            y: &mut y,
            n: black_box(32),
        }
        .launch(&device)
        .unwrap()
    });
    let mut half = wide.slice_mut(..32);
    let on_a_part = fastest(|| {
        Saxpy {
            a: 1.0,
            x: &x,
            y: &mut half,
            n: black_box(32),
        }
        .launch(&device)
        .unwrap()
    });
    let allocations = ALLOCATIONS.load(Relaxed) - before;
    idle(false);
    println!(
        "on an idle HIP stand-in: bare {bare:.1} ns, checked {checked:.1} ns, added {:.1} ns",
        checked - bare
    );
    println!(
        "with a view of part of a buffer: added {:.1} ns",
        on_a_part - bare
    );
    println!("allocations in 4,000,000 checked launches: {allocations}");
    Ok(())
}

fn resident_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kilobytes = status
        .split_once("VmRSS:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap();
    kilobytes.parse::<f64>().unwrap() / 1000.0
}

/// Prints resident memory after each fifth of `count` steps. Nothing waits for the device in between.
fn growth(
    name: &str,
    count: usize,
    mut step: impl FnMut(usize) -> hrx::Result<()>,
) -> hrx::Result<()> {
    let mut sizes = Vec::new();
    for fifth in 0..5 {
        (fifth * count / 5..(fifth + 1) * count / 5).try_for_each(&mut step)?;
        sizes.push(resident_megabytes());
    }
    println!(
        "{count} {name}: {sizes:.1?} MB resident; last over first {:.2}x",
        sizes[4] / sizes[0]
    );
    Ok(())
}

/// Prints the time of `work` on a fresh emulator, at `size` and at ten times that.
fn scaling(
    name: &str,
    size: usize,
    work: impl Fn(&Device, usize) -> hrx::Result<()>,
) -> hrx::Result<()> {
    let mut least = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (size, least) in [size, 10 * size].into_iter().zip(&mut least) {
            let device = Device::emulator()?;
            let start = Instant::now();
            work(&device, size)?;
            device.synchronize()?;
            *least = least.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    let [usual, tenfold] = least;
    println!(
        "{size} {name}: {usual:.1} ms; ten times as many: {tenfold:.1} ms, {:.1}x",
        tenfold / usual
    );
    Ok(())
}

fn every_scaling() -> hrx::Result<()> {
    let buffers = |device: &Device, count, len| -> hrx::Result<Vec<hrx::Buffer<f32>>> {
        (0..count).map(|_| device.zeros(len)).collect()
    };
    let step = |on: &dyn hrx::Queue, x: &hrx::Buffer<f32>, y: &mut hrx::DeviceSlice<f32>| {
        Saxpy {
            a: 1.0,
            x,
            y,
            n: 32,
        }
        .launch(&on)
    };
    scaling("buffers of each of two sizes", 2000, |device, count| {
        [32, 1000]
            .into_iter()
            .try_for_each(|len| buffers(device, count, len).map(drop))
    })?;
    scaling("live buffers, each used and read", 2000, |device, count| {
        let x = device.zeros(32)?;
        buffers(device, count, 32)?
            .iter_mut()
            .try_for_each(|y| step(device, &x, y).and_then(|()| y.to_vec().map(drop)))
    })?;
    scaling("streams, each used and dropped", 200, |device, count| {
        let x = device.zeros(32)?;
        buffers(device, count, 32)?
            .iter_mut()
            .try_for_each(|y| step(&device.stream()?, &x, y))
    })?;
    scaling("live events", 2000, |device, count| {
        let events: hrx::Result<Vec<_>> = (0..count)
            .map(|_| device.default_stream().event())
            .collect();
        events.map(drop)
    })?;
    scaling(
        "launches on a buffer each, recorded and replayed",
        1000,
        |device, count| {
            let x = device.zeros(32)?;
            let mut ys = buffers(device, count, 32)?;
            device
                .record(|recorder| ys.iter_mut().try_for_each(|y| step(recorder, &x, y)))?
                .replay(device)
        },
    )?;
    scaling(
        "launches on scattered parts of one buffer",
        2000,
        |device, count| {
            let x = device.zeros(32)?;
            let mut y = device.zeros(64 * count)?;
            let streams = [device.stream()?, device.stream()?];
            (0..count).try_for_each(|part| {
                step(
                    &streams[part % 2],
                    &x,
                    &mut y.slice_mut(64 * part..64 * part + 32),
                )
            })
        },
    )?;
    scaling("those, recorded side by side", 1000, |device, count| {
        let x = device.zeros(32)?;
        let mut y = device.zeros(64 * count)?;
        let mut steps = |on: &hrx::Recorder| {
            (0..count)
                .try_for_each(|part| step(on, &x, &mut y.slice_mut(64 * part..64 * part + 32)))
        };
        device
            .record(|recorder| recorder.side_by_side(|| steps(recorder)))?
            .replay(device)
    })?;
    scaling("live wrapped buffers", 2000, |device, count| {
        let buffers: hrx::Result<Vec<_>> = (0..count).map(|_| device.wrap([0u32; 32])).collect();
        buffers.map(drop)
    })?;
    scaling(
        "launches on a buffer each, side by side",
        1000,
        |device, count| {
            let x = device.zeros(32)?;
            let mut ys = buffers(device, count, 32)?;
            let mut steps = |on: &hrx::Recorder| ys.iter_mut().try_for_each(|y| step(on, &x, y));
            device
                .record(|recorder| recorder.side_by_side(|| steps(recorder)))?
                .replay(device)
        },
    )
}

fn main() -> hrx::Result<()> {
    cost()?;
    every_scaling()?;
    let device = Device::open()?;
    let x = device.zeros(32)?;
    let mut y = device.zeros(32)?;
    println!("on {}:", device.info().name);
    growth("launches", 1_000_000, |_| {
        Saxpy {
            a: 1.0,
            x: &x,
            y: &mut y,
            n: 32,
        }
        .launch(&device)
    })?;
    growth("buffers made, used and dropped", 100_000, |step| {
        Saxpy {
            a: 1.0,
            x: &x,
            y: &mut device.zeros(32 + step % 10_000)?,
            n: 32,
        }
        .launch(&device)
    })?;
    device.synchronize()
}
