//! The error of each math function, in ULP, against the table in the manual.
//!
//! `HRX_TEST_SAMPLES` sets how many random arguments each gets, and `--nocapture` shows the worst.

mod reference;
mod wide;

use std::f64::consts::FRAC_PI_2;

use hrx::prelude::*;
use hrx_test_support::Random;

use self::wide::Wide;
use crate::harness::WITH_AMDS_HEADERS;

kernel! { #![compiler("clang")] #![unsafe(trusted)] file = "tests/dialect/math/functions.cpp" }

mod fast {
    hrx::prelude::kernel! { #![compiler("clang")] #![unsafe(trusted)] #![rocm(false)] #![math("fast")] #![define(SOME)] file = "tests/dialect/math/functions.cpp" }
}

const MANUAL: &str = include_str!("../../../docs/kernels.md");

/// For `float`, a GPU's own `exp2` may be 2 ULP off. The emulator's is exact.
const HARDWARE_ULP: f64 = 2.0;

/// AMD's library has bounds of its own, and does not keep the sign of each zero.
const AMDS_ULP: f64 = 8.0;

/// Each function of the manual's table, with its bound for `float` and for `double`.
fn bounds() -> Vec<(&'static str, [f64; 2])> {
    let rows = MANUAL
        .lines()
        .skip_while(|line| !line.starts_with("| function | `float` |"))
        .skip(2);
    let rows = rows
        .take_while(|line| line.starts_with('|'))
        .flat_map(|line| {
            let cells: Vec<_> = line.split('|').map(str::trim).collect();
            let bounds = [2, 3].map(|column| cells[column].parse().unwrap());
            cells[1]
                .split('`')
                .skip(1)
                .step_by(2)
                .map(move |name| (name, bounds))
        });
    rows.collect()
}

fn hash(name: &str) -> u32 {
    name.bytes().rfold(0, |hash, byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    })
}

/// Every pair of the special values, then random ones from the whole range and from where errors gather.
fn arguments(single: bool) -> Vec<f64> {
    let extremes = if single {
        [f32::MAX, f32::MIN_POSITIVE, 1e-45].map(f64::from)
    } else {
        [f64::MAX, f64::MIN_POSITIVE, 5e-324]
    };
    let special = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN]
        .into_iter()
        .chain(extremes);
    let special: Vec<_> = special.flat_map(|x| [x, -x]).collect();
    let mut pairs: Vec<_> = special
        .iter()
        .flat_map(|&x| special.iter().flat_map(move |&y| [x, y]))
        .collect();

    let mut random = Random::new(7);
    let samples = std::env::var("HRX_TEST_SAMPLES").map_or(4096, |text| text.parse().unwrap());
    pairs.extend((0..2 * samples).map(|_| {
        let unit = (random.bits() >> 11) as f64 / (1u64 << 52) as f64 - 1.0;
        let value = match random.below(8) {
            0 | 1 if single => f32::from_bits(random.bits() as u32).into(),
            0 | 1 => f64::from_bits(random.bits()),
            2 => unit * if single { 160.0 } else { 1100.0 },
            3 => 1.0 + unit * 0.5f64.powi(random.below(30) as i32),
            4 => {
                (unit * 2f64.powi(random.below(34) as i32)).round()
                    * *random.pick(&[FRAC_PI_2, 1.0])
            }
            _ => unit * 2f64.powi(random.below(10) as i32 - 3),
        };
        // C leaves signalling NaNs open.
        if value.is_nan() {
            f64::NAN
        } else if single {
            (value as f32).into()
        } else {
            value
        }
    }));
    pairs
}

/// Runs one of the kernels, with arguments and results as `f64`.
macro_rules! evaluate {
    ($device:expr, $kernel:path, $ty:ty, $name:expr, $pairs:expr) => {{
        use $kernel as Chosen;
        let pairs = $device
            .upload(&$pairs.iter().map(|&x| x as $ty).collect::<Vec<_>>())
            .unwrap();
        let mut results = $device.zeros::<$ty>(pairs.len() / 2).unwrap();
        let n = pairs.len() as u32 / 2;
        Chosen {
            function: hash($name),
            pairs: &pairs,
            results: &mut results,
            n,
        }
        .launch($device)
        .unwrap();
        results
            .to_vec()
            .unwrap()
            .into_iter()
            .map(f64::from)
            .collect::<Vec<_>>()
    }};
}

/// An infinity, a NaN or a sign of zero that differs is an infinite error.
fn ulp(found: f64, exact: Wide, least_scale: f64, single: bool, zeros_have_signs: bool) -> f64 {
    let rounded = if single {
        (exact.rounded() as f32).into()
    } else {
        exact.rounded()
    };
    if !rounded.is_finite() || !found.is_finite() || (rounded == 0.0 && found == 0.0) {
        let is_same =
            found == rounded && (!zeros_have_signs || found.to_bits() == rounded.to_bits());
        return if is_same || found.is_nan() && rounded.is_nan() {
            0.0
        } else {
            f64::INFINITY
        };
    }
    let (epsilon, least) = if single {
        (f32::EPSILON.into(), f32::MIN_POSITIVE.into())
    } else {
        (f64::EPSILON, f64::MIN_POSITIVE)
    };
    let octave =
        f64::from_bits(exact.rounded().abs().max(least).max(least_scale).to_bits() >> 52 << 52);
    ((exact - found) / octave / epsilon).rounded().abs()
}

fn check(single: bool, only: &[&str], evaluate: impl Fn(&Device, &str, &[f64]) -> Vec<f64>) {
    let device = Device::open().unwrap();
    let pairs = arguments(single);
    let mut failures = Vec::new();
    let bounds: Vec<_> = bounds()
        .into_iter()
        .filter(|row| only.is_empty() || only.contains(&row.0))
        .collect();
    assert_eq!(bounds.len(), if only.is_empty() { 53 } else { only.len() });
    for (name, bounds) in bounds {
        let reference = reference::of(name);
        let mut worst = (0.0, [0.0; 3]);
        for (pair, found) in pairs.chunks(2).zip(evaluate(&device, name, &pairs)) {
            // AMD's rounds |x| + 3, which costs it up to 70 ULP, and it gives 0 too early.
            if WITH_AMDS_HEADERS && single && name == "tgamma" && pair[0] < 0.0 {
                continue;
            }
            let least_scale = if name == "lgamma" && pair[0] < 0.0 {
                1.0
            } else {
                0.0
            };
            let zeros_have_signs =
                only.is_empty() && !WITH_AMDS_HEADERS && !matches!(name, "fmin" | "fmax");
            let error = ulp(
                found,
                reference(pair[0], pair[1], found),
                least_scale,
                single,
                zeros_have_signs,
            );
            worst = if error > worst.0 {
                (error, [pair[0], pair[1], found])
            } else {
                worst
            };
        }
        let report = format!(
            "{name}: {:.2} ULP, where {:?} and {:?} give {:?}",
            worst.0, worst.1[0], worst.1[1], worst.1[2]
        );
        let bound = bounds[usize::from(!single)];
        let slack = if bound > 0.5 && WITH_AMDS_HEADERS {
            AMDS_ULP
        } else if single && bound > 0.5 && !device.is_emulator() {
            HARDWARE_ULP
        } else {
            0.0
        };
        println!("{} {report}", if single { "float" } else { "double" });
        // The reference has an error of its own.
        failures.extend((worst.0 > bound * 1.002 + slack).then_some(report));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn float_functions_keep_their_bounds() {
    check(true, &[], |device, name, pairs| {
        evaluate!(device, Floats, f32, name, pairs)
    });
}

#[test]
fn double_functions_keep_their_bounds() {
    check(false, &[], |device, name, pairs| {
        evaluate!(device, Doubles, f64, name, pairs)
    });
}

#[test]
fn the_fast_mode_does_not_reorder_within_the_functions() {
    let names = ["exp", "log", "log1p", "sin", "pow"];
    check(true, &names, |device, name, pairs| {
        evaluate!(device, fast::Floats, f32, name, pairs)
    });
    check(false, &names, |device, name, pairs| {
        evaluate!(device, fast::Doubles, f64, name, pairs)
    });
}

#[test]
fn the_fast_intrinsics_are_near_for_ordinary_arguments() {
    type Function = fn(f64, f64) -> f64;
    let device = Device::open().unwrap();
    let mut random = Random::new(1);
    let pairs: Vec<_> = (0..2048)
        .map(|_| f64::from(1.6 + 1.5 * random.signed_unit()))
        .collect();
    let functions: [(&str, Function); 8] = [
        ("__expf", |x, _| x.exp()),
        ("__exp10f", |x, _| 10f64.powf(x)),
        ("__logf", |x, _| x.ln()),
        ("__log10f", |x, _| x.log10()),
        ("__powf", f64::powf),
        ("__sinf", |x, _| x.sin()),
        ("__cosf", |x, _| x.cos()),
        ("__fdividef", |x, y| x / y),
    ];
    for (name, exact) in functions {
        for (pair, found) in pairs
            .chunks(2)
            .zip(evaluate!(&device, Floats, f32, name, pairs))
        {
            let exact = exact(pair[0], pair[1]);
            assert!(
                (found - exact).abs() <= 2e-6 * exact.abs().max(1.0),
                "{name}{pair:?} is {found}, not {exact}"
            );
        }
    }
}
