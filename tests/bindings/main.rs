//! What the macros generate, used as a program would. With `HRX_DEVICE=gpu` it runs on the machine's GPU.
#![warn(clippy::pedantic)]
#![allow(clippy::float_cmp, reason = "the expected values are exact")]

mod attribute;
mod block;
mod records;
mod scalars;
mod spellings;
mod targets;
mod variants;

fn device() -> hrx::Device {
    if std::env::var_os("HRX_DEVICE").is_some() {
        hrx::Device::open()
    } else {
        hrx::Device::emulator()
    }
    .unwrap()
}
