//! A decoded instruction.

use super::{Action, Control, Dpp, Spec, Type};

pub(crate) struct Instruction {
    pub spec: &'static Spec,
    pub encoding: Encoding,
    pub wave64: bool,
    /// In bytes.
    pub size: u32,
    pub result: Operand,
    pub carry: Operand,
    /// For vector memory: the address, the data, more data or the buffer, and the scalar address.
    pub sources: [Operand; 4],
    pub modifiers: Modifiers,
    pub dpp: Option<Dpp>,
    /// The second half of a dual-issue pair.
    pub partner: Option<Box<Instruction>>,
}

impl Instruction {
    pub(crate) fn control(&self) -> Option<Control> {
        if let Action::Control(control) = self.spec.action {
            Some(control)
        } else {
            None
        }
    }

    /// Where it may branch to, if it lies at `address`.
    pub(crate) fn branch_target(&self, address: u32) -> Option<u32> {
        let (Control::Branch | Control::BranchOn(..) | Control::Call) = self.control()? else {
            return None;
        };
        Some(
            address
                .wrapping_add(4)
                .wrapping_add((self.sources[0].constant()? as u32) << 2),
        )
    }

    /// The addresses of the instructions that can run next, if it lies at `address`.
    pub(crate) fn successors(&self, address: u32) -> impl Iterator<Item = u32> + use<> {
        let next = self.continues().then(|| address.wrapping_add(self.size));
        [self.branch_target(address), next].into_iter().flatten()
    }

    /// Whether the instruction after it can run next, or when a call returns.
    pub(crate) fn continues(&self) -> bool {
        !matches!(
            self.control(),
            Some(Control::Branch | Control::SetPc | Control::End | Control::Trap)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Scalar,
    ScalarMemory,
    /// VOP1, VOP2 and VOPC.
    Short,
    /// VOP3.
    Long,
    /// VOP3P.
    Packed,
    Dual,
    Shared,
    Flat(Segment),
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segment {
    Any,
    Scratch,
    Global,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Modifiers {
    pub clamp: bool,
    /// 1, 2 and 3 multiply the result by 2, 4 and 0.5.
    pub output: u8,
    pub op_sel: u8,
    pub op_sel_hi: u8,
    pub neg_lo: u8,
    pub neg_hi: u8,
    pub offset: i32,
    pub glc: bool,
    pub slc: bool,
    pub dlc: bool,
    pub idxen: bool,
    pub offen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand {
    pub place: Place,
    pub ty: Type,
    pub negate: bool,
    pub absolute: bool,
    /// A 16-bit operand lies in the upper half of its register.
    pub high: bool,
    /// Left out of the assembly text.
    pub implicit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    None,
    Scalar(u8),
    Vector(u8),
    Integer(i8),
    /// An index into [`INLINE_FLOATS`].
    Float(u8),
    /// An index into [`APERTURES`].
    Aperture(u8),
    Literal(u32),
}

/// The constants that need no literal, each with its bits as a half.
pub(super) const INLINE_FLOATS: [(f64, u16); 9] = [
    (0.5, 0x3800),
    (-0.5, 0xb800),
    (1.0, 0x3c00),
    (-1.0, 0xbc00),
    (2.0, 0x4000),
    (-2.0, 0xc000),
    (4.0, 0x4400),
    (-4.0, 0xc400),
    (f64::from_bits(0x3fc4_5f30_6dc9_c882), 0x3118),
];

pub(super) const APERTURES: [(&str, u64); 4] = {
    use crate::machine::memory::{PRIVATE_BASE, SHARED_BASE};
    [
        ("src_shared_base", SHARED_BASE),
        ("src_shared_limit", SHARED_BASE | 0xffff_ffff),
        ("src_private_base", PRIVATE_BASE),
        ("src_private_limit", PRIVATE_BASE | 0xffff_ffff),
    ]
};

impl Operand {
    pub(crate) const NONE: Self = Self::new(Place::None, Type::None);

    pub(crate) const fn new(place: Place, ty: Type) -> Self {
        Self {
            place,
            ty,
            negate: false,
            absolute: false,
            high: false,
            implicit: false,
        }
    }

    /// The bits of an operand that is no register, before modifiers.
    pub(crate) fn constant(&self) -> Option<u64> {
        Some(match self.place {
            Place::None | Place::Scalar(_) | Place::Vector(_) => return None,
            Place::Integer(value) => i64::from(value) as u64,
            Place::Aperture(index) => APERTURES[usize::from(index)].1,
            Place::Float(index) => {
                let (value, half) = INLINE_FLOATS[usize::from(index)];
                match self.ty {
                    Type::F16 | Type::RawF16 | Type::PairF16 => half.into(),
                    Type::Bf16 | Type::PairBf16 => ((value as f32).to_bits() >> 16).into(),
                    Type::B64 | Type::I64 | Type::F64 => value.to_bits(),
                    _ => (value as f32).to_bits().into(),
                }
            }
            Place::Literal(bits) => match self.ty {
                Type::F64 => u64::from(bits) << 32,
                Type::I64 => i64::from(bits as i32) as u64,
                Type::Signed16 => i64::from(bits as i16) as u64,
                _ => bits.into(),
            },
        })
    }

    /// Whether `register` is among those that it names.
    pub(crate) fn covers(&self, register: Place, wave64: bool) -> bool {
        match (self.place, register) {
            (Place::Scalar(first), Place::Scalar(number))
            | (Place::Vector(first), Place::Vector(number)) => {
                number >= first && number - first < self.ty.words(wave64)
            }
            _ => false,
        }
    }
}
