//! Machine code for every opcode of every compute encoding, with random operands.

use hrx_test_support::Random;

/// A field's first bit, and what it may hold besides zero.
#[derive(Clone, Copy)]
enum Field {
    Bits(u32, u32),
    /// A source of this many bits: a register, a constant, a literal or a mark of DPP.
    Source(u32, u32),
    /// A scalar register, or `null`.
    Scalar(u32),
    /// Seldom set, as most opcodes refuse it.
    Modifier(u32, u32),
    /// Has this value where its operand is absent.
    Usually(u32, u32, u64),
}

use Field::*;

/// The fixed bits, the opcode's first bit, how many opcodes there are, and the other fields.
type Encoding = (u32, u32, u32, &'static [Field]);

const FLAT: &[Field] = &[
    Bits(0, 13),
    Bits(13, 3),
    Bits(32, 8),
    Bits(40, 8),
    Usually(48, 7, 124),
    Modifier(55, 1),
    Bits(56, 8),
];

#[rustfmt::skip]
const ENCODINGS: [Encoding; 17] = [
    (0xbe80_0000, 8, 128, &[Source(0, 8), Scalar(16)]),
    (0x8000_0000, 23, 96, &[Source(0, 8), Source(8, 8), Scalar(16)]),
    (0xbf00_0000, 16, 128, &[Source(0, 8), Source(8, 8)]),
    (0xb000_0000, 23, 29, &[Bits(0, 16), Scalar(16)]),
    (0xbf80_0000, 16, 128, &[Bits(0, 16)]),
    (0xf400_0000, 18, 64, &[Bits(0, 5), Scalar(6), Modifier(13, 2), Bits(32, 21), Scalar(57)]),
    (0x7e00_0000, 9, 128, &[Source(0, 9), Bits(17, 8)]),
    (0x0000_0000, 25, 62, &[Source(0, 9), Bits(9, 8), Bits(17, 8)]),
    (0x7c00_0000, 17, 256, &[Source(0, 9), Bits(9, 8)]),
    (0xd400_0000, 16, 1024, &[Scalar(0), Modifier(8, 3), Modifier(11, 4), Modifier(15, 1), Source(32, 9), Source(41, 9), Source(50, 9), Modifier(59, 2), Modifier(61, 3)]),
    (0xcc00_0000, 16, 128, &[Bits(0, 8), Modifier(8, 3), Modifier(11, 3), Usually(14, 1, 1), Modifier(15, 1), Source(32, 9), Source(41, 9), Source(50, 9), Usually(59, 2, 3), Modifier(61, 3)]),
    (0xc800_0000, 17, 512, &[Source(0, 9), Bits(9, 8), Source(32, 9), Bits(41, 8), Bits(49, 7), Bits(56, 8)]),
    (0xd800_0000, 18, 256, &[Bits(0, 16), Modifier(17, 1), Bits(32, 8), Bits(40, 8), Bits(48, 8), Bits(56, 8)]),
    (0xdc00_0000, 18, 128, FLAT),
    (0xdc01_0000, 18, 128, FLAT),
    (0xdc02_0000, 18, 128, FLAT),
    (0xe000_0000, 18, 128, &[Bits(0, 12), Bits(12, 3), Bits(32, 8), Bits(40, 8), Bits(48, 4), Bits(54, 2), Source(56, 8)]),
];

impl Field {
    /// A `tame` value is one that most opcodes take, if they have the operand.
    fn choose(self, random: &mut Random, tame: bool) -> u64 {
        let bits = random.bits();
        let (first, width, value) = match self {
            Modifier(first, _) if tame => (first, 0, 0),
            Source(first, 9) if tame => (first, 9, 256 + bits % 120),
            Usually(first, width, usual) => (
                first,
                width,
                if tame {
                    usual
                } else {
                    *random.pick(&[usual, bits])
                },
            ),
            Bits(first, width) => (first, width, *random.pick(&[bits, bits, u64::MAX, 0])),
            Modifier(first, width) => (first, width, if random.below(6) == 0 { bits } else { 0 }),
            Scalar(first) => (
                first,
                7,
                *random.pick(&[(bits % 24) * 4, bits, 106, 124, 124, 126, 0]),
            ),
            Source(first, width) => {
                let vector = 256 + bits % 256;
                let special = *random.pick(&[
                    106, 124, 125, 126, 233, 234, 235, 237, 250, 250, 253, 255, 255,
                ]);
                (
                    first,
                    width,
                    *random.pick(&[
                        vector,
                        vector,
                        vector,
                        bits % 104,
                        128 + bits % 81,
                        240 + bits % 9,
                        special,
                        special,
                        0,
                    ]),
                )
            }
        };
        (value & ((1 << width) - 1)) << first
    }
}

/// `variants` attempts at each opcode, each as three words. Many are no instruction, and most end sooner.
pub(crate) fn candidates(seed: u64, variants: usize) -> Vec<[u32; 3]> {
    let mut random = Random::new(seed);
    let mut found = Vec::new();
    for (fixed, first, count, fields) in ENCODINGS {
        for attempt in 0..count as usize * variants {
            // An opcode with few operands needs the other fields to be zero.
            let tame = attempt % 2 == 0;
            let dropped = if attempt % variants == 0 {
                u64::MAX
            } else if attempt % 4 > 1 {
                random.bits()
            } else {
                0
            };
            let kept = fields
                .iter()
                .enumerate()
                .filter(|(index, field)| dropped >> index & 1 == 0 || matches!(field, Usually(..)));
            let bits = kept.fold(0, |bits, (_, field)| bits | field.choose(&mut random, tame));
            let opcode = (attempt / variants) as u32;
            // It serves as a literal or as the word of DPP, whose control is seldom valid by chance.
            let extra =
                random.bits() as u32 & random.pick(&[u32::MAX, 0xff0d_7fff, 0xff0c_ffff, 0xffff]);
            let is_long = fixed >> 30 == 3;
            found.push([
                fixed | opcode << first | bits as u32,
                if is_long { (bits >> 32) as u32 } else { extra },
                extra,
            ]);
        }
    }
    found
}
