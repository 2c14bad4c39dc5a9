//! Floating-point numbers, as C's `%f`, `%e`, `%g` and `%a` print them.

const DEFAULT_PRECISION: usize = 6;
const FRACTION_BITS: usize = 52;
const FRACTION_DIGITS: usize = FRACTION_BITS / 4;
const EXPONENT_BIAS: i32 = 1023;

struct Number {
    mantissa: String,
    /// With its letter, or empty.
    exponent: String,
}

/// `value` is not negative. With `keeps_point`, neither the point nor zeros after it are left out.
pub(super) fn format(value: f64, style: u8, precision: Option<usize>, keeps_point: bool) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let digits = precision.unwrap_or(DEFAULT_PRECISION);
    let Number {
        mut mantissa,
        exponent,
    } = match style {
        b'f' => fixed(value, digits),
        b'e' => scientific(value, digits),
        b'g' => general(value, digits.max(1)),
        _ => hexadecimal(value, precision.unwrap_or(FRACTION_DIGITS)),
    };
    if !mantissa.contains('.') {
        mantissa.push('.');
    }
    let mut mantissa = mantissa.as_str();
    if (style == b'g' && !keeps_point) || (style == b'a' && precision.is_none()) {
        mantissa = mantissa.trim_end_matches('0');
    }
    if !keeps_point {
        mantissa = mantissa.trim_end_matches('.');
    }
    format!("{mantissa}{exponent}")
}

fn fixed(value: f64, digits: usize) -> Number {
    Number {
        mantissa: format!("{value:.digits$}"),
        exponent: String::new(),
    }
}

/// The mantissa and the power of ten of `value`, rounded to `digits` after the point.
fn decimal_parts(value: f64, digits: usize) -> (String, i32) {
    let text = format!("{value:.digits$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

fn scientific(value: f64, digits: usize) -> Number {
    let (mantissa, exponent) = decimal_parts(value, digits);
    Number {
        mantissa,
        exponent: format!("e{exponent:+03}"),
    }
}

fn general(value: f64, significant: usize) -> Number {
    let (_, exponent) = decimal_parts(value, significant - 1);
    if (-4..significant as i32).contains(&exponent) {
        fixed(value, (significant as i32 - 1 - exponent) as usize)
    } else {
        scientific(value, significant - 1)
    }
}

fn hexadecimal(value: f64, digits: usize) -> Number {
    let biased = (value.to_bits() >> FRACTION_BITS) as i32;
    let fraction = value.to_bits() & ((1 << FRACTION_BITS) - 1);
    let exponent = if value == 0.0 {
        0
    } else {
        biased.max(1) - EXPONENT_BIAS
    };
    let significand = u64::from(biased != 0) << FRACTION_BITS | fraction;
    let kept = digits.min(FRACTION_DIGITS);
    let dropped_scale = 1u64 << (4 * (FRACTION_DIGITS - kept));
    let rounded = (significand as f64 / dropped_scale as f64).round_ties_even() as u64;
    let text = format!("{rounded:00$x}", kept + 1);
    let (whole, fraction) = text.split_at(1);
    Number {
        mantissa: format!("{whole}.{fraction:0<digits$}"),
        exponent: format!("p{exponent:+}"),
    }
}
