//! `cargo run --release`, on a machine with an NVIDIA GPU and libnvrtc on the loader's path.

mod bandwidth;
mod first_result;
mod launches;
#[allow(dead_code)]
#[path = "../../../examples/reduction.rs"]
mod reduction;
#[allow(dead_code)]
#[path = "../../../examples/saxpy.rs"]
mod saxpy;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result {
    match std::env::args().nth(1).as_deref() {
        Some("hrx") => first_result::with_hrx(),
        Some("nvrtc") => first_result::with_nvrtc(),
        _ => {
            // First, so that no other process holds the GPU open.
            first_result::compare()?;
            let device = hrx::Device::gpu(0)?;
            println!("on {}", device.info().name);
            launches::compare(&device)?;
            bandwidth::compare(&device)
        }
    }
}
