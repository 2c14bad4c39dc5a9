//! The arguments of one message.

const WORD: usize = 8;

/// The bytes that are not read yet.
pub(super) struct Arguments<'a>(pub(super) &'a [u8]);

impl<'a> Arguments<'a> {
    pub(super) fn word(&mut self) -> Option<u64> {
        let bytes = self.0.split_off(..WORD)?;
        Some(u64::from_le_bytes(*bytes.first_chunk()?))
    }

    pub(super) fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.0.iter().position(|&byte| byte == 0)?;
        let padded = self.0.split_off(..(length + 1).next_multiple_of(WORD))?;
        Some(&padded[..length])
    }
}
