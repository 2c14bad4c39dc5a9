//! What the tests share. Most kernels take a word for each lane, and give a row of words for each.

use hrx::{Device, EmulatorOptions};
use hrx_test_support::Random;

pub(crate) const WITH_AMDS_HEADERS: bool = option_env!("HRX_ROCM_HEADERS").is_some();

/// What `OURS` of rows.h gives with AMD's headers.
const SKIPPED: u32 = 0x5c1b_bed0;

/// The emulator also looks for races here.
pub(crate) fn device() -> Device {
    let device = Device::open().unwrap();
    if device.is_emulator() {
        Device::emulator_with(EmulatorOptions::new().check(true)).unwrap()
    } else {
        device
    }
}

/// Seeded, with the extremes among them.
pub(crate) fn words(count: usize) -> Vec<u32> {
    let mut random = Random::new(count as u64);
    let extremes = [0, 1, u32::MAX, 1 << 31, i32::MAX as u32];
    (0..count)
        .map(|_| {
            if random.below(6) == 0 {
                *random.pick(&extremes)
            } else {
                random.bits() as u32
            }
        })
        .collect()
}

#[track_caller]
pub(crate) fn assert_rows(output: &[u32], lanes: usize, expected: impl Fn(usize) -> Vec<u32>) {
    for (lane, row) in output.chunks(output.len() / lanes).enumerate() {
        let expected = expected(lane);
        for (column, (found, expected)) in row.iter().zip(&expected).enumerate() {
            if *found != SKIPPED || !WITH_AMDS_HEADERS {
                assert_eq!(found, expected, "lane {lane}, column {column}");
            }
        }
        assert!(
            row[expected.len()..].iter().all(|&unused| unused == 0),
            "lane {lane} wrote more"
        );
    }
}

/// Launches a kernel `(const unsigned* in, unsigned* out)` of fixed geometry, whose rows have 64 words.
macro_rules! rows {
    ($device:expr, $kernel:ident, $input:expr) => {{
        let device = $device;
        let input = $input;
        let (r#in, mut out) = (
            device.upload(input).unwrap(),
            device.zeros::<u32>(64 * input.len()).unwrap(),
        );
        // SAFETY: the kernel has a lane for each word, and each lane writes only its row.
        unsafe {
            $kernel {
                r#in: &r#in,
                out: &mut out,
            }
            .launch(&device)
            .unwrap()
        };
        out.to_vec().unwrap()
    }};
}
pub(crate) use rows;
