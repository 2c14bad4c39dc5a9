//! What buffers hold, and the constants that are no integers.

use super::random::Random;
use crate::Layout;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Zeros,
    Counting,
    /// Small integers, which are often equal.
    Small,
    /// Floats between -2 and 2.
    Ordinary,
    /// The largest and smallest integers, which as floats are zeros and NaNs, and infinities.
    Extreme,
    Ones,
    Random,
}

impl Contents {
    /// From the plainest to the wildest.
    pub(super) const ALL: [Self; 7] = [
        Self::Zeros,
        Self::Counting,
        Self::Small,
        Self::Ordinary,
        Self::Extreme,
        Self::Ones,
        Self::Random,
    ];

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Zeros => "zeros",
            Self::Counting => "the integers 0, 1, 2 and so on",
            Self::Small => "small integers",
            Self::Ordinary => "floats between -2 and 2",
            Self::Extreme => "the extremes of each type",
            Self::Ones => "bytes of 0xff",
            Self::Random => "random bytes",
        }
    }

    pub(super) fn fill(self, bytes: &mut [u8], layout: &Layout, random: &mut Random) {
        let width = layout.align.clamp(1, 8) as usize;
        // A type of 16 bytes or more is a vector of narrower numbers.
        let width = if layout.align > 8 { 4 } else { width };
        let top = 1u64 << (8 * width - 1);
        let (one, infinity): (u64, u64) = match width {
            2 => (0x3c00, 0x7c00),
            4 => (0x3f80_0000, 0x7f80_0000),
            8 => (0x3ff << 52, 0x7ff << 52),
            _ => (1, 0x7c),
        };
        for (index, number) in bytes.chunks_mut(width).enumerate() {
            let value = match self {
                Self::Zeros => 0,
                Self::Counting => index as u64,
                Self::Small => random.bits() % 4,
                Self::Ordinary => one - (random.bits() % (one / 32 + 1)) + (random.bits() & top),
                Self::Extreme => {
                    random.pick(&[0, 1, top - 1, top, u64::MAX, infinity, infinity | top])
                }
                Self::Ones => u64::MAX,
                Self::Random => random.bits(),
            };
            number.copy_from_slice(&value.to_le_bytes()[..number.len()]);
        }
        // Safe Rust cannot pass any other `bool`.
        if layout
            .name
            .split(|letter: char| !letter.is_alphanumeric())
            .any(|word| word == "bool")
        {
            bytes.iter_mut().for_each(|byte| *byte &= 1);
        }
    }
}
