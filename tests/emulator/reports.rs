//! Provoking a report, and finding the line that it should name.

use hrx::{Device, EmulatorOptions, Error};

pub(crate) fn emulator(check: bool) -> Device {
    Device::emulator_with(EmulatorOptions::new().check(check)).unwrap()
}

/// What the device says once `launch` has run on it.
#[track_caller]
pub(crate) fn report(device: Device, launch: impl FnOnce(&Device) -> hrx::Result<()>) -> String {
    match launch(&device).and_then(|()| device.synchronize()) {
        Err(Error::DeviceLost { cause, .. }) => cause,
        other => panic!("expected a fault, but got {other:?}"),
    }
}

/// `file:line` of the first line of `file` that holds `code`.
pub(crate) fn place(file: &str, code: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    format!(
        "{file}:{}",
        text.lines().position(|line| line.contains(code)).unwrap() + 1
    )
}
