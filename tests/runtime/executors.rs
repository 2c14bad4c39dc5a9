//! The devices that a test runs on.

use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, thread};

use hrx::{Device, EmulatorOptions, HostBuffer, Queue};

use crate::kernels::Spin;

pub(crate) fn on_real_gpu() -> bool {
    env::var("HRX_DEVICE").is_ok_and(|device| !matches!(&*device, "" | "emulator"))
}

pub(crate) fn each(test: impl Fn(&Device) -> hrx::Result<()>) {
    if on_real_gpu() {
        // A test that holds the GPU up would stall another that waits for all of it.
        static ALONE: Mutex<()> = Mutex::new(());
        let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
        return test(&Device::open().unwrap()).unwrap();
    }
    test(&Device::emulator_with(EmulatorOptions::new().check(false).budget(u64::MAX)).unwrap())
        .expect("on the emulator");
}

/// A command that runs the calling test again, in a process of its own. `None` in that process.
pub(crate) fn own_process() -> Option<Command> {
    if env::var_os("HRX_TEST_CHILD").is_some() {
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]);
    child.env("HRX_TEST_CHILD", "1");
    Some(child)
}

/// Has the calling test pass in a process of its own, with `variables`. True in that process.
pub(crate) fn in_own_process(variables: &[(&str, &str)]) -> bool {
    let Some(mut child) = own_process() else {
        return true;
    };
    assert!(hrx_test_support::run(child.envs(variables.iter().copied())).contains("1 passed"));
    false
}

/// Holds a stream up until it is dropped, so that a test needs no clock to know that work is pending.
pub(crate) struct Gate(HostBuffer<u32>);

impl Gate {
    pub(crate) fn close(device: &Device, on: &impl Queue) -> hrx::Result<Self> {
        let flag = device.mapped(1)?;
        Spin { flag: &flag }.launch(on).map(|()| Self(flag))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // SAFETY: mapped memory has one address for host and device, and the kernel only polls it.
        unsafe { self.0.as_raw().write_volatile(1) }
    }
}

#[track_caller]
pub(crate) fn message<T>(result: hrx::Result<T>) -> String {
    result.err().expect("the call should fail").to_string()
}
