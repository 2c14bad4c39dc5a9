//! C's conversion specifications.

use super::arguments::Arguments;
use super::real;

/// Wider fields and longer precisions are cut to this.
const MAX_DIGITS: usize = 4096;

/// A specification that is unknown or has no argument is printed as it is written.
pub(super) fn print(mut format: &[u8], arguments: &mut Arguments<'_>, text: &mut Vec<u8>) {
    while let Some(&byte) = format.split_off_first() {
        let mut rest = format;
        if byte == b'%'
            && let Some(converted) = convert(&mut rest, arguments)
        {
            text.extend(converted);
            format = rest;
        } else {
            text.push(byte);
        }
    }
}

/// What follows a `%`.
struct Specification<'a> {
    flags: &'a [u8],
    /// A negative one aligns to the left.
    width: i32,
    precision: Option<usize>,
    /// How many of an integer argument's 64 bits its type lacks.
    unused_bits: u32,
    kind: u8,
}

/// A converted value, before it is padded to its width.
struct Field {
    /// The sign and the base, which zeros come after.
    prefix: String,
    body: Vec<u8>,
    takes_zeros: bool,
}

impl Field {
    fn text(body: Vec<u8>) -> Self {
        Self {
            prefix: String::new(),
            body,
            takes_zeros: false,
        }
    }
}

fn convert(format: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<Vec<u8>> {
    let specification = Specification::parse(format, arguments)?;
    let field = match specification.kind.to_ascii_lowercase() {
        b'%' => return Some(vec![b'%']),
        b'c' => Field::text(vec![arguments.word()? as u8]),
        b's' => {
            let mut string = arguments.string()?.to_vec();
            string.truncate(specification.precision.unwrap_or(usize::MAX));
            Field::text(string)
        }
        b'p' => Field::text(format!("{:#x}", arguments.word()?).into()),
        b'd' | b'i' => specification.signed(arguments.word()?),
        base @ (b'u' | b'o' | b'x') => specification.unsigned(arguments.word()?, base),
        style @ (b'f' | b'e' | b'g' | b'a') => {
            specification.real(f64::from_bits(arguments.word()?), style)
        }
        _ => return None,
    };
    let mut text = specification.pad(field);
    if b"XFEGA".contains(&specification.kind) {
        text.make_ascii_uppercase();
    }
    Some(text)
}

impl<'a> Specification<'a> {
    fn parse(format: &mut &'a [u8], arguments: &mut Arguments<'_>) -> Option<Self> {
        let flags = take(format, b"-+ #0");
        let width = number(format, arguments)?;
        let mut precision = None;
        // A negative precision counts as none.
        if !take(format, b".").is_empty()
            && let Ok(digits) = usize::try_from(number(format, arguments)?)
        {
            precision = Some(digits.min(MAX_DIGITS));
        }
        let unused_bits = match take(format, b"hljztL") {
            b"hh" => 56,
            b"h" => 48,
            b"" => 32,
            _ => 0,
        };
        let kind = *format.split_off_first()?;
        Some(Self {
            flags,
            width,
            precision,
            unused_bits,
            kind,
        })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        if is_negative {
            "-"
        } else if self.has(b'+') {
            "+"
        } else if self.has(b' ') {
            " "
        } else {
            ""
        }
    }

    fn integer(&self, prefix: &str, digits: &str) -> Field {
        let body = match self.precision {
            Some(0) if digits == "0" => String::new(),
            precision => format!("{digits:0>0$}", precision.unwrap_or(0)),
        };
        Field {
            prefix: prefix.into(),
            body: body.into(),
            takes_zeros: self.precision.is_none(),
        }
    }

    fn signed(&self, word: u64) -> Field {
        let value = (word as i64) << self.unused_bits >> self.unused_bits;
        self.integer(self.sign(value < 0), &value.unsigned_abs().to_string())
    }

    fn unsigned(&self, word: u64, base: u8) -> Field {
        let value = word << self.unused_bits >> self.unused_bits;
        let digits = match base {
            b'u' => value.to_string(),
            b'x' => format!("{value:x}"),
            _ => format!("{value:o}"),
        };
        let mut field = self.integer("", &digits);
        if self.has(b'#') {
            match base {
                b'x' if value != 0 => field.prefix.push_str("0x"),
                b'o' if !field.body.starts_with(b"0") => field.prefix.push('0'),
                _ => {}
            }
        }
        field
    }

    fn real(&self, value: f64, style: u8) -> Field {
        let mut prefix = self.sign(value.is_sign_negative()).to_owned();
        if style == b'a' && value.is_finite() {
            prefix.push_str("0x");
        }
        let body = real::format(value.abs(), style, self.precision, self.has(b'#'));
        Field {
            prefix,
            body: body.into(),
            takes_zeros: value.is_finite(),
        }
    }

    fn pad(&self, field: Field) -> Vec<u8> {
        let prefix = field.prefix.into_bytes();
        let width = (self.width.unsigned_abs() as usize).min(MAX_DIGITS);
        let room = width.saturating_sub(prefix.len() + field.body.len());
        let parts = if self.has(b'-') || self.width < 0 {
            [prefix, field.body, vec![b' '; room]]
        } else if self.has(b'0') && field.takes_zeros {
            [prefix, vec![b'0'; room], field.body]
        } else {
            [vec![b' '; room], prefix, field.body]
        };
        parts.concat()
    }
}

/// Takes the bytes that `format` starts with and that are among `set`.
fn take<'a>(format: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let length = format.iter().take_while(|byte| set.contains(byte)).count();
    let (taken, rest) = format.split_at(length);
    *format = rest;
    taken
}

/// Digits, or a `*` that stands for the next argument.
fn number(format: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<i32> {
    if !take(format, b"*").is_empty() {
        return Some(arguments.word()? as i32);
    }
    let mut value = 0i32;
    for digit in take(format, b"0123456789") {
        value = value
            .saturating_mul(10)
            .saturating_add((digit - b'0').into());
    }
    Some(value)
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    use std::ffi::{CString, c_char, c_int};

    use hrx_test_support::Random;

    use super::*;

    unsafe extern "C" {
        fn snprintf(text: *mut c_char, room: usize, format: *const c_char, ...) -> c_int;
    }

    #[test]
    fn numbers_print_as_the_c_library_prints_them() {
        let mut random = Random::new(1);
        for _ in 0..20_000 {
            let flags = "-+ #0"
                .chars()
                .filter(|_| random.below(4) == 0)
                .collect::<String>();
            let width = *random.pick(&["", "1", "9", "24"]);
            let precision = *random.pick(&["", ".", ".1", ".3", ".17"]);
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
            let mut ours = Vec::new();
            let mut theirs = [0u8; 512];
            print(
                format.as_bytes(),
                &mut Arguments(&word.to_le_bytes()),
                &mut ours,
            );
            // SAFETY: the format takes one argument of this class, and the room is given.
            let length = unsafe {
                let text = theirs.as_mut_ptr().cast();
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
