//! From the start of a process to its first result: with embedded PTX, and compiling with NVRTC.

use std::io::{BufRead, BufReader};
use std::process::{self, Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

use crate::saxpy::Saxpy;
use crate::{Result, median};

const SOURCE: &str = r#"extern "C" __global__ void saxpy(float a, const float* x, float* y, unsigned n) {
    unsigned i = blockIdx.x * 256u + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}"#;

pub(crate) fn with_hrx() -> Result {
    let device = hrx::Device::gpu(0)?;
    let x = device.upload(&[1.0f32, 2.0, 3.0])?;
    let mut y = device.zeros(3)?;
    let ready = Instant::now();
    // SAFETY: the kernel touches only x[..n] and y[..n].
    unsafe {
        Saxpy {
            a: 2.0,
            x: &x,
            y: &mut y,
            n: 3,
        }
        .launch(&device)?
    };
    report(&y.to_vec()?, ready)
}

pub(crate) fn with_nvrtc() -> Result {
    let context = CudaContext::new(0)?;
    let stream = context.default_stream();
    let x = stream.clone_htod(&[1.0f32, 2.0, 3.0])?;
    let mut y = stream.alloc_zeros::<f32>(3)?;
    let ready = Instant::now();
    let function = context
        .load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?
        .load_function("saxpy")?;
    let grid = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (256, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: the arguments are the kernel's, and it touches only x[..n] and y[..n].
    unsafe {
        stream
            .launch_builder(&function)
            .arg(&2f32)
            .arg(&x)
            .arg(&mut y)
            .arg(&3u32)
            .launch(grid)?
    };
    report(&stream.clone_dtoh(&y)?, ready)
}

fn report(y: &[f32], ready: Instant) -> Result {
    assert_eq!(y, [2.0, 4.0, 6.0]);
    println!("{}", ready.elapsed().as_secs_f64() * 1e3);
    Ok(())
}

pub(crate) fn compare() -> Result {
    let cache = env::temp_dir().join(format!("gpu-bench-{}", process::id()));
    let mut times = [const { [const { (Vec::new(), Vec::new()) }; 2] }; 2];
    for _ in 0..5 {
        for (way, times) in ["hrx", "nvrtc"].into_iter().zip(&mut times) {
            fs::create_dir(&cache)?;
            for (whole, after_opening) in times {
                let start = Instant::now();
                let mut line = String::new();
                let mut command = Command::new(env::current_exe()?);
                let mut child = command
                    .arg(way)
                    .env("CUDA_CACHE_PATH", &cache)
                    .stdout(Stdio::piped())
                    .spawn()?;
                BufReader::new(child.stdout.take().ok_or("no pipe")?).read_line(&mut line)?;
                whole.push(start.elapsed().as_secs_f64() * 1e3);
                child.wait()?;
                after_opening.push(line.trim().parse()?);
            }
            fs::remove_dir_all(&cache)?;
        }
    }
    for (way, times) in ["hrx", "NVRTC"].into_iter().zip(times) {
        for (state, (whole, after_opening)) in ["cold", "warm"].into_iter().zip(times) {
            let whole = median(whole);
            let after = median(after_opening);
            println!(
                "first result with {way}, driver's cache {state}: {whole:.0} ms, {after:.1} of them after opening the GPU"
            );
        }
    }
    Ok(())
}
