//! The exact value of each function, near enough.

use std::f64::consts::PI;

use super::wide::Wide;

/// Takes the arguments, and the result to be judged, from which an inverse starts.
pub(super) type Reference = Box<dyn Fn(f64, f64, f64) -> Wide>;

fn unary(name: &str) -> impl Fn(Wide) -> Wide + use<> {
    let function = Wide::function(name);
    move |x| function(x, x)
}

pub(super) fn of(name: &str) -> Reference {
    let one = Wide::from(1.0);
    let pi = Wide::from(PI) + 1.2246467991473532e-16;
    let [sqrt, exp, erf, erfc, sin] = ["sqrt", "exp", "erf", "erfc", "sin"].map(unary);
    let root_pi = sqrt(pi);
    let root_2 = sqrt(2.0.into());
    // One of Newton's steps from `x` to where the error function is `y`, and its complement `tail`.
    let inverse = move |x: Wide, y: Wide, tail: Wide| match tail.rounded() {
        0.0 => Wide::from(f64::INFINITY.copysign(y.rounded())),
        ..0.0 => f64::NAN.into(),
        // No step leads from there, and a NaN must not confirm itself.
        0.0.. if !x.rounded().is_finite() => one,
        _ if y.rounded().abs() < 0.5 => x - (erf(x) - y) * exp(x * x) * root_pi / 2.0,
        _ => {
            x + (unary("erfc")(x * y.rounded().signum()) - tail) * exp(x * x) * root_pi / 2.0
                * y.rounded().signum()
        }
    };
    match name {
        "rsqrt" => Box::new(move |x, _, _| one / sqrt(x.into())),
        "rcbrt" | "rhypot" => {
            let plain = of(&name[1..]);
            Box::new(move |x, y, _| one / plain(x, y, 0.0))
        }
        "sinpi" | "cospi" => {
            let is_sine = name == "sinpi";
            Box::new(move |x, _, _| {
                let turn = x.abs() % 2.0;
                let whole = turn.round();
                let rest = if is_sine {
                    Wide::from(turn - whole)
                } else {
                    Wide::from(0.5) - (turn - whole).abs()
                };
                (sin(pi * rest) * if whole == 1.0 { -1.0 } else { 1.0 } + 0.0)
                    * if is_sine { x.signum() } else { 1.0 }
            })
        }
        "erfcx" => {
            let exp = unary("exp");
            Box::new(move |x, _, _| match Wide::from(x) {
                wide if x < 8.0 => exp(wide * x) * erfc(wide),
                // Laplace's continued fraction.
                wide => {
                    one / root_pi
                        / (1..40)
                            .rev()
                            .fold(wide, |rest, k| wide + Wide::from(f64::from(k) / 2.0) / rest)
                }
            })
        }
        "normcdf" => Box::new(move |x, _, _| erfc(Wide::from(-x) / root_2) / 2.0),
        "erfinv" => Box::new(move |y, _, x| inverse(x.into(), y.into(), one - y.abs())),
        "erfcinv" => Box::new(move |y, _, x| inverse(x.into(), one - y, y.min(2.0 - y).into())),
        "normcdfinv" => Box::new(move |p, _, x| {
            inverse(
                Wide::from(x) / root_2,
                Wide::from(p) * 2.0 - one,
                Wide::from(p.min(1.0 - p)) * 2.0,
            ) * root_2
        }),
        _ => {
            let function = Wide::function(name);
            Box::new(move |x, y, _| function(x.into(), y.into()))
        }
    }
}
