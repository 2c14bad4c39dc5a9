//! clang's buffered `printf`, as HIP's runtime serves it: a buffer for the kernel, printed when it ends.
//!
//! The buffer starts with the bytes in use and the bytes that it has. Each message is a control word, its
//! format or the hash of one in the object's metadata, and its arguments. An argument takes eight bytes; a
//! string is copied in, and padded to a multiple of eight.

mod conversion;

use std::collections::HashMap;

use hrx_object::CodeObject;

use crate::machine::memory::Area;

const CAPACITY: u32 = 1 << 20;
const HEADER: usize = 8;
/// In the control word, whose bits from the third on are the message's size.
const FORMAT_IS_HASHED: u32 = 2;

/// In words, since the kernel updates the first one atomically.
pub(crate) struct Buffer(Vec<u64>);

impl Buffer {
    pub(crate) fn new() -> Self {
        let mut words = vec![0; (HEADER + CAPACITY as usize) / 8];
        words[0] = (u64::from(CAPACITY) << 32).to_le();
        Self(words)
    }

    pub(crate) fn area(&mut self) -> Area<'_> {
        let area = Area::internal(
            "printf's buffer",
            0,
            self.0.as_mut_ptr().cast(),
            size_of_val(&*self.0),
        );
        Area {
            writable: true,
            changes: true,
            ..area
        }
    }

    /// What the kernel of `object` printed, and whether messages may have been dropped.
    pub(crate) fn text(&self, object: &[u8]) -> (String, bool) {
        let used = (u64::from_le(self.0[0]) as u32).min(CAPACITY) as usize;
        let bytes = Vec::from_iter(
            self.0[1..][..used.div_ceil(8)]
                .iter()
                .flat_map(|word| word.to_ne_bytes()),
        );
        let object = (used > 0).then(|| CodeObject::parse(object).ok()).flatten();
        let formats = object
            .iter()
            .flat_map(CodeObject::printf_formats)
            .filter_map(|entry| {
                let (hash, format) = entry.strip_prefix("0:0:")?.split_once(',')?;
                Some((u64::from_str_radix(hash, 16).ok()?, format.as_bytes()))
            });
        let (formats, mut rest, mut text) = (formats.collect(), &bytes[..used], Vec::new());
        let (mut longest, mut left) = (0, used);
        while print_next(&mut rest, &formats, &mut text).is_some() {
            (longest, left) = (longest.max(left - rest.len()), rest.len());
        }
        (
            String::from_utf8_lossy(&text).into_owned(),
            HEADER + used + longest > CAPACITY as usize,
        )
    }
}

/// `None` at the end, and at a message that a fault left unfinished.
fn print_next(rest: &mut &[u8], formats: &HashMap<u64, &[u8]>, text: &mut Vec<u8>) -> Option<()> {
    let control = u32::from_le_bytes(*rest.first_chunk()?);
    let mut arguments = Arguments(rest.split_off(..control as usize >> 2)?.get(4..)?);
    let format = if control & FORMAT_IS_HASHED != 0 {
        formats.get(&arguments.word()?)?
    } else {
        arguments.string()?
    };
    conversion::print(format, &mut arguments, text);
    Some(())
}

struct Arguments<'a>(&'a [u8]);

impl<'a> Arguments<'a> {
    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.0.split_off(..8)?.first_chunk()?))
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.0.iter().position(|&byte| byte == 0)?;
        Some(&self.0.split_off(..(length + 1).next_multiple_of(8))?[..length])
    }
}
