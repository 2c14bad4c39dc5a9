//! What the macros generate, used as a program would. With `HRX_DEVICE=gpu` it runs on the machine's GPU.
#![warn(clippy::pedantic)]
#![allow(clippy::float_cmp, reason = "the expected values are exact")]

mod attribute;
mod block;
mod constants;
mod contracts;
mod foreign;
mod host_code;
mod judged;
mod pointers;
mod records;
mod scalars;
mod specialized;
mod spellings;
mod stored;
mod targets;
#[cfg(feature = "jit")]
mod tuning;
mod variables;
mod variants;
mod wrappers;

fn device() -> hrx::Device {
    if std::env::var_os("HRX_DEVICE").is_some() {
        hrx::Device::open()
    } else {
        hrx::Device::emulator()
    }
    .unwrap()
}

/// One work-item.
fn single() -> hrx::Grid {
    hrx::Grid::groups(1).workgroup(1)
}

#[track_caller]
fn assert_refused(launch: hrx::Result<()>, words: &str) {
    let message = launch.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
