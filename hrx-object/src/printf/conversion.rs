//! C's conversion specifications.

use super::Arguments;

/// Wider fields and longer precisions are cut to this.
const MAX_DIGITS: usize = 4096;

/// A specification that is unknown or has no argument is printed as it is written.
pub(super) fn print(mut format: &[u8], arguments: &mut Arguments<'_>, text: &mut Vec<u8>) {
    while let Some(&byte) = format.split_off_first() {
        let mut rest = format;
        match (byte == b'%')
            .then(|| convert(&mut rest, arguments))
            .flatten()
        {
            Some(converted) => {
                text.extend(converted);
                format = rest;
            }
            None => text.push(byte),
        }
    }
}

/// Takes the bytes that `format` starts with and that are among `set`.
fn take<'a>(format: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *format) = format.split_at(format.iter().take_while(|byte| set.contains(byte)).count());
    taken
}

fn number(format: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<i32> {
    if !take(format, b"*").is_empty() {
        return Some(arguments.word()? as i32);
    }
    let digits = take(format, b"0123456789").iter();
    Some(digits.fold(0i32, |value, digit| {
        value
            .saturating_mul(10)
            .saturating_add((digit - b'0').into())
    }))
}

fn convert(format: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<Vec<u8>> {
    let (flags, width) = (take(format, b"-+ #0"), number(format, arguments)?);
    let precision = if take(format, b".").is_empty() {
        -1
    } else {
        number(format, arguments)?
    };
    let precision = usize::try_from(precision)
        .ok()
        .map(|digits| digits.min(MAX_DIGITS));
    let unused_bits = match take(format, b"hljztL") {
        b"hh" => 56,
        b"h" => 48,
        b"" => 32,
        _ => 0,
    };
    let (kind, has) = (*format.split_off_first()?, |flag| flags.contains(&flag));
    let sign = |negative| {
        ["-", "+", " ", ""][[negative, has(b'+'), has(b' '), true]
            .iter()
            .take_while(|it| !**it)
            .count()]
    };
    let digits = |digits: String| match precision {
        Some(0) if digits == "0" => String::new(),
        _ => format!("{digits:0>0$}", precision.unwrap_or(0)),
    };
    let (prefix, body, takes_zeros): (String, Vec<u8>, bool) = match kind.to_ascii_lowercase() {
        b'%' => return Some(vec![b'%']),
        b'c' => (String::new(), vec![arguments.word()? as u8], false),
        b's' => (
            String::new(),
            arguments
                .string()?
                .iter()
                .take(precision.unwrap_or(usize::MAX))
                .copied()
                .collect(),
            false,
        ),
        b'p' => (
            String::new(),
            format!("{:#x}", arguments.word()?).into(),
            false,
        ),
        b'd' | b'i' => {
            let value = (arguments.word()? as i64) << unused_bits >> unused_bits;
            (
                sign(value < 0).into(),
                digits(value.unsigned_abs().to_string()).into(),
                precision.is_none(),
            )
        }
        base @ (b'u' | b'o' | b'x') => {
            let value = arguments.word()? << unused_bits >> unused_bits;
            let (prefix, body) = match base {
                b'u' => ("", digits(value.to_string())),
                b'x' => (
                    if value == 0 { "" } else { "0x" },
                    digits(format!("{value:x}")),
                ),
                _ => ("0", digits(format!("{value:o}"))),
            };
            let marked = has(b'#') && !(base == b'o' && body.starts_with('0'));
            (
                if marked { prefix } else { "" }.into(),
                body.into(),
                precision.is_none(),
            )
        }
        style @ (b'f' | b'e' | b'g' | b'a') => {
            let value = f64::from_bits(arguments.word()?);
            let base = if style == b'a' && value.is_finite() {
                "0x"
            } else {
                ""
            };
            let body = real(value.abs(), style, precision, has(b'#'));
            (
                format!("{}{base}", sign(value.is_sign_negative())),
                body.into(),
                value.is_finite(),
            )
        }
        _ => return None,
    };
    let room = (width.unsigned_abs() as usize)
        .min(MAX_DIGITS)
        .saturating_sub(prefix.len() + body.len());
    let (prefix, spaces) = (prefix.into_bytes(), vec![b' '; room]);
    let field = if has(b'-') || width < 0 {
        [prefix, body, spaces]
    } else if has(b'0') && takes_zeros {
        [prefix, vec![b'0'; room], body]
    } else {
        [spaces, prefix, body]
    };
    Some(if b"XFEGA".contains(&kind) {
        field.concat().to_ascii_uppercase()
    } else {
        field.concat()
    })
}

/// `value` is not negative. With `keeps_point`, neither the point nor zeros after it are left out.
fn real(value: f64, style: u8, precision: Option<usize>, keeps_point: bool) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let scientific = |digits: usize| {
        let text = format!("{value:.digits$e}");
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        (mantissa.to_owned(), exponent.parse::<i32>().unwrap_or(0))
    };
    let with_exponent = |(mantissa, exponent)| (mantissa, format!("e{exponent:+03}"));
    let digits = precision.unwrap_or(6);
    let (mut mantissa, exponent) = match style {
        b'f' => (format!("{value:.digits$}"), String::new()),
        b'e' => with_exponent(scientific(digits)),
        b'g' => match scientific(digits.max(1) - 1) {
            (_, exponent) if (-4..digits.max(1) as i32).contains(&exponent) => (
                format!(
                    "{value:.0$}",
                    (digits.max(1) as i32 - 1 - exponent) as usize
                ),
                String::new(),
            ),
            other => with_exponent(other),
        },
        _ => hexadecimal(value, precision),
    };
    if !mantissa.contains('.') {
        mantissa.push('.');
    }
    let drops_zeros = style == b'g' && !keeps_point || style == b'a' && precision.is_none();
    let mantissa = if drops_zeros {
        mantissa.trim_end_matches('0')
    } else {
        &mantissa
    };
    format!(
        "{}{exponent}",
        if keeps_point {
            mantissa
        } else {
            mantissa.trim_end_matches('.')
        }
    )
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    let (biased, fraction) = (
        (value.to_bits() >> 52) as i32,
        value.to_bits() & ((1 << 52) - 1),
    );
    let (digits, exponent) = (
        precision.unwrap_or(13),
        if value == 0.0 {
            0
        } else {
            biased.max(1) - 1023
        },
    );
    let kept = digits.min(13);
    let significand =
        (u64::from(biased != 0) << 52 | fraction) as f64 / (1u64 << (4 * (13 - kept))) as f64;
    let text = format!("{:01$x}", significand.round_ties_even() as u64, kept + 1);
    (
        format!("{}.{:0<digits$}", &text[..1], &text[1..]),
        format!("p{exponent:+}"),
    )
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    use std::ffi::{CStr, CString, c_char, c_int};

    use hrx_test_support::Random;

    use super::*;

    unsafe extern "C" {
        fn snprintf(text: *mut c_char, room: usize, format: *const c_char, ...) -> c_int;
    }

    #[test]
    fn numbers_print_as_the_c_library_prints_them() {
        let mut random = Random::new(1);
        for _ in 0..20_000 {
            let flags = String::from_iter("-+ #0".chars().filter(|_| random.below(4) == 0));
            let (width, precision) = (
                *random.pick(&["", "1", "9", "24"]),
                *random.pick(&["", ".", ".1", ".3", ".17"]),
            );
            let kind = *random.pick(&[
                "d", "hhd", "lld", "u", "hu", "zu", "o", "x", "lX", "c", "f", "e", "E", "g", "a",
            ]);
            let is_real = "feEga".contains(kind);
            let word = match (random.below(3), is_real) {
                (0, _) => random.bits() >> random.below(64),
                (_, false) => *random.pick(&[0, 1, 65, u64::MAX, 1 << 31, 1 << 63]),
                (1, true) => (f64::from(random.signed_unit())
                    * 10f64.powi(random.below(14) as i32 - 6))
                .to_bits(),
                (_, true) => random
                    .pick(&[0.0, -0.0, 0.5, 2.5, 1.0, 1e5, 1e-4, f64::INFINITY, f64::NAN])
                    .to_bits(),
            };
            let format = CString::new(format!("[%{flags}{width}{precision}{kind}%%]")).unwrap();
            let (mut ours, mut theirs) = (Vec::new(), [0u8; 512]);
            print(
                format.as_bytes(),
                &mut Arguments(&word.to_le_bytes()),
                &mut ours,
            );
            // SAFETY: the format takes one argument of this class, and the room is given.
            let length = unsafe {
                let (text, format): (_, &CStr) = (theirs.as_mut_ptr().cast(), &format);
                if is_real {
                    snprintf(text, 512, format.as_ptr(), f64::from_bits(word))
                } else {
                    snprintf(text, 512, format.as_ptr(), word)
                }
            };
            let [ours, theirs] = [&ours, &theirs[..length as usize]].map(String::from_utf8_lossy);
            assert_eq!(ours, theirs, "{format:?} of {word:#x}");
        }
    }

    #[test]
    fn what_cannot_be_converted_is_printed_as_written() {
        let mut text = Vec::new();
        print(b"%n %q %d %", &mut Arguments(&[]), &mut text);
        assert_eq!(text, b"%n %q %d %");
    }
}
