//! What the HSA back end costs the calling thread, beside bare HIP on the same GPU.
//!
//! `HRX_VGPU_LIBRARY= .ci/hip cargo bench --bench backends`

use std::ffi::{c_int, c_void};
use std::process::Command;
use std::ptr::null_mut;
use std::{array, env};

use hrx::Kernel;
use hrx::prelude::*;
use libloading::Library;

kernel! {
    #![unsafe(trusted)]
    #![targets("gfx1151")]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void count([[hrx::len(1)]] unsigned* total) { *total += 1; }
}

const BATCH: u32 = 100;
const ROUNDS: u32 = 200;
/// The first launch, and then a batch of launches and a replay in each round.
const TOTAL: u32 = 1 + 2 * ROUNDS * BATCH;

/// Microseconds for the first result, a launch and a replay.
type Costs = [f64; 3];

/// The processor time of this thread, in microseconds.
fn clock() -> f64 {
    unsafe extern "C" {
        safe fn clock_gettime(clock: c_int, time: &mut [i64; 2]) -> c_int;
    }
    const CLOCK_THREAD_CPUTIME_ID: c_int = 3;
    let mut time = [0; 2];
    assert_eq!(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &mut time), 0);
    time[0] as f64 * 1e6 + time[1] as f64 / 1e3
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The cost of `queue`, without that of waiting for its work.
fn cost(mut queue: impl FnMut(), wait: impl Fn()) -> f64 {
    median((0..ROUNDS).map(|_| {
        let start = clock();
        queue();
        let cost = clock() - start;
        wait();
        cost
    }))
}

fn through_hsa() -> hrx::Result<Costs> {
    let start = clock();
    let device = Device::hsa(0)?;
    let mut total = device.zeros(1)?;
    Count { total: &mut total }.launch(&device)?;
    assert_eq!(total.to_vec()?, [1]);
    let first = clock() - start;

    let wait = || device.synchronize().unwrap();
    let mut batch = || (0..BATCH).try_for_each(|_| Count { total: &mut total }.launch(&device));
    let launches = cost(|| batch().unwrap(), wait);
    let graph = device.record(|_| batch())?;
    let replay = cost(|| graph.replay(&device).unwrap(), wait);
    assert_eq!(total.to_vec()?, [TOTAL]);
    Ok([first, launches / f64::from(BATCH), replay])
}

type Pointer = *mut c_void;
const NULL: Pointer = null_mut();

/// Looks up a function of HIP once, and gives a closure that calls it with these arguments.
macro_rules! bound {
    ($hip:ident.$name:ident($($argument:expr),*)) => {{
        let function: unsafe extern "C" fn($(bound!(@infer $argument)),*) -> c_int = *$hip.get(stringify!($name)).unwrap();
        move || assert_eq!(function($($argument),*), 0, stringify!($name))
    }};
    (@infer $argument:expr) => { _ };
}

fn through_bare_hip() -> Costs {
    let start = clock();
    let code = Count::code_object("gfx1151").unwrap().as_ptr();
    let mut handles = [NULL; 6];
    let [module, function, stream, total, graph, executable] =
        handles.each_mut().map(std::ptr::from_mut);
    let mut arguments = [total];
    let arguments = arguments.as_mut_ptr();
    let mut result = 0u32;
    let result = &raw mut result;
    // SAFETY: the arguments have HIP's types, and all that they point to outlives the calls.
    unsafe {
        let path = env::var_os("HRX_HIP_LIBRARY").unwrap_or("libamdhip64.so".into());
        let hip = Box::leak(Box::new(Library::new(path).unwrap()));
        let launch = bound!(
            hip.hipModuleLaunchKernel(*function, 1, 1, 1, 1, 1, 1, 0, *stream, arguments, NULL)
        );
        let replay = bound!(hip.hipGraphLaunch(*executable, *stream));
        let wait = bound!(hip.hipStreamSynchronize(*stream));
        let read = bound!(hip.hipMemcpyDtoHAsync(result, *total, 4usize, *stream));
        bound!(hip.hipModuleLoadData(module, code))();
        bound!(hip.hipModuleGetFunction(function, *module, c"count".as_ptr()))();
        bound!(hip.hipStreamCreateWithFlags(stream, 1))();
        bound!(hip.hipMalloc(total, 4usize))();
        bound!(hip.hipMemsetAsync(*total, 0, 4usize, *stream))();
        let assert_total = |expected| {
            read();
            wait();
            assert_eq!(*result, expected);
        };
        launch();
        assert_total(1);
        let first = clock() - start;

        let batch = || (0..BATCH).for_each(|_| launch());
        let launches = cost(batch, wait);
        bound!(hip.hipStreamBeginCapture(*stream, 0))();
        batch();
        bound!(hip.hipStreamEndCapture(*stream, graph))();
        bound!(hip.hipGraphInstantiate(executable, *graph, NULL, NULL, 0usize))();
        let replay = cost(replay, wait);
        assert_total(TOTAL);
        [first, launches / f64::from(BATCH), replay]
    }
}

/// The medians of five processes.
fn measure(backend: &str) -> Costs {
    let runs: [Vec<f64>; 5] = array::from_fn(|_| {
        let output = Command::new(env::current_exe().unwrap())
            .arg(backend)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let text = String::from_utf8(output.stdout).unwrap();
        text.lines().map(|line| line.parse().unwrap()).collect()
    });
    array::from_fn(|index| median(runs.iter().map(|run| run[index])))
}

fn main() -> hrx::Result<()> {
    let print = |costs: Costs| costs.iter().for_each(|cost| println!("{cost}"));
    match env::args().nth(1).as_deref() {
        Some("hip") => print(through_bare_hip()),
        Some("hsa") => print(through_hsa()?),
        _ => {
            let names = [
                "start to first result",
                "a launch",
                "a replay of 100 kernels",
            ];
            for ((name, hip), hsa) in names.iter().zip(measure("hip")).zip(measure("hsa")) {
                println!(
                    "{name}: {hsa:.2} µs, and {hip:.2} µs on bare HIP: {:.3}x",
                    hsa / hip
                );
            }
        }
    }
    Ok(())
}
