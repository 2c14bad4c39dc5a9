//! The README's blur through AMD's HIP on the virtual GPU, beside the emulator alone, and what an idle one costs.
//!
//! `HRX_VGPU_LIBRARY= .ci/hip cargo bench --bench virtual_gpu`

#[allow(dead_code, unused_imports)]
#[path = "../examples/blur/src/main.rs"]
mod example;

use std::ffi::c_long;
use std::thread;
use std::time::{Duration, Instant};

use hrx::Device;

use crate::example::blur;
use crate::example::picture::Picture;

unsafe extern "C" {
    /// The processor time of all threads, in microseconds on POSIX systems.
    safe fn clock() -> c_long;
}

fn main() -> hrx::Result<()> {
    let devices = [Device::emulator()?, Device::gpu(0)?];
    let picture = Picture::draw(1920, 1080);
    assert!(
        blur(&devices[0], &picture)?.pixels == blur(&devices[1], &picture)?.pixels,
        "the pictures differ"
    );

    // They take turns, so that both meet the same noise.
    let mut least = [Duration::MAX; 2];
    for _ in 0..30 {
        for (device, least) in devices.iter().zip(&mut least) {
            let start = Instant::now();
            blur(device, &picture)?;
            *least = start.elapsed().min(*least);
        }
    }
    let [direct, through_hip] = least;
    println!(
        "upload, blur and read back: {direct:.1?} on the emulator, {through_hip:.1?} on {}: {:.2}x",
        devices[1].info().name,
        through_hip.div_duration_f64(direct)
    );

    thread::sleep(Duration::from_secs(10));
    let before = clock();
    thread::sleep(Duration::from_secs(10));
    println!("idle for 10 s: {} µs of processor time", clock() - before);
    Ok(())
}
