//! DWARF's numbers and texts.

use hrx_object::elf::Elf;

/// The offset of each unit of a section, and its bytes after its length.
pub(super) fn each_unit<'a>(
    elf: &Elf<'a>,
    section: &str,
) -> impl Iterator<Item = (u64, Reader<'a>)> + use<'a> {
    let bytes = elf.section_data(section).unwrap_or_default();
    let mut rest = Reader(bytes);
    std::iter::from_fn(move || {
        let offset = (bytes.len() - rest.0.len()) as u64;
        let length = rest.integer(4)?;
        Some((offset, Reader(rest.take(length)?)))
    })
}

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The bytes of a section, from `offset` on.
    pub(super) fn at(elf: &Elf<'a>, section: &str, offset: u64) -> Option<Self> {
        elf.section_data(section)?
            .get(usize::try_from(offset).ok()?..)
            .map(Self)
    }

    pub(super) fn take(&mut self, count: u64) -> Option<&'a [u8]> {
        let (taken, rest) = self.0.split_at_checked(count.try_into().ok()?)?;
        self.0 = rest;
        Some(taken)
    }

    pub(super) fn integer(&mut self, bytes: u64) -> Option<u64> {
        Some(
            self.take(bytes)?
                .iter()
                .rev()
                .fold(0, |value, &byte| value << 8 | u64::from(byte)),
        )
    }

    /// A LEB128 number, and how many bits it has.
    fn variable(&mut self) -> Option<(u64, u32)> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.integer(1)?;
            value |= (byte & 127) << shift;
            if byte < 128 {
                return Some((value, (shift + 7).min(64)));
            }
        }
        None
    }

    pub(super) fn unsigned(&mut self) -> Option<u64> {
        Some(self.variable()?.0)
    }

    pub(super) fn signed(&mut self) -> Option<i64> {
        let (value, bits) = self.variable()?;
        Some((value << (64 - bits)) as i64 >> (64 - bits))
    }

    pub(super) fn text(&mut self) -> Option<String> {
        const LONGEST_PATH: usize = 4096;
        let length = self
            .0
            .iter()
            .take(LONGEST_PATH)
            .position(|&byte| byte == 0)?;
        Some(String::from_utf8_lossy(&self.take(length as u64 + 1)?[..length]).into_owned())
    }
}
