//! The RDNA 3.5 instruction set. The one [`table`] drives decoding, printing and execution.

mod decode;
mod instruction;
mod print;
mod registers;
mod table;

pub(crate) use crate::machine::cross_lane::Dpp;
pub(crate) use crate::machine::matrix::Matrix;
pub(crate) use crate::machine::observer::Fence;
pub(crate) use crate::machine::{EXEC, M0, NULL, SCC, VCC};
pub(crate) use decode::decode;
pub(crate) use instruction::{Encoding, Instruction, Operand, Place, Segment};
pub(crate) use registers::Bits;

use crate::machine::memory::Atomic;
use crate::machine::{Handler, Versions};

/// One row of the table.
pub(crate) struct Spec {
    pub opcode: u16,
    /// Memory instructions lack their prefix, which depends on the encoding.
    pub name: &'static str,
    pub result: Type,
    pub sources: &'static [Type],
    pub form: Form,
    pub action: Action,
}

/// How an operand's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    None,
    U16,
    I16,
    /// A half, which handlers see as an `f32`.
    F16,
    /// A half, which handlers see as bits.
    RawF16,
    Bf16,
    PairF16,
    PairBf16,
    B32,
    F32,
    B64,
    I64,
    F64,
    /// One bit per lane, in scalar registers.
    Mask,
    /// A run of registers.
    Words(u8),
    /// The constant inside a SOPK or SOPP instruction.
    Signed16,
    Unsigned16,
}

impl Type {
    pub(crate) fn is_16_bit(self) -> bool {
        matches!(
            self,
            Self::U16 | Self::I16 | Self::F16 | Self::RawF16 | Self::Bf16
        )
    }

    /// How many registers it takes.
    pub(crate) fn words(self, wave64: bool) -> u8 {
        match self {
            Self::None => 0,
            Self::B64 | Self::I64 | Self::F64 => 2,
            Self::Mask => 1 + u8::from(wave64),
            Self::Words(count) => count,
            _ => 1,
        }
    }
}

/// What is unusual about an instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    /// The last source is the destination, and is not written out.
    Accumulate,
    /// The source at this position is the literal.
    Literal(usize),
    /// There is a lane mask as a second result.
    CarryOut,
    /// The last source is VCC, and is not written out.
    ReadsVcc,
    /// The result goes to EXEC.
    WritesExec,
    /// The destination is a scalar register.
    ScalarResult,
    /// Works on both halves of each register.
    Packed,
    /// Each source is an `f32` or either half of a register.
    Mixed,
    /// Each lane's address is four times its number.
    ByLane,
}

/// What an instruction does.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// A hint or a wait, with nothing to do where instructions finish in order.
    Nothing,
    Scalar(Handler),
    /// A scalar comparison of floats; the bits are those of [`Action::Compare`].
    ScalarCompare(Handler, u8),
    Control(Control),
    Lanes(Versions),
    /// Integer arithmetic, and what `clamp` turns it into.
    Saturable(Versions, Handler),
    /// Bits 0 to 3 say whether less, equal, greater and unordered count as true.
    Compare(Versions, u8),
    /// A product that reads its own modifiers.
    Dot(Versions),
    CrossLane(CrossLane),
    Matrix(Matrix),
    Memory(Transfer),
    Fence(Fence),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Branch,
    /// Branches when the register is zero (`true`) or is not (`false`).
    BranchOn(u8, bool),
    GetPc,
    SetPc,
    SwapPc,
    Call,
    Barrier,
    Sleep,
    End,
    Trap,
    /// Sets this many bits of the MODE register, from this one on.
    SetMode(u8, u8),
    GetRegister,
    SetRegister,
    /// A message that has an answer.
    Message,
    Send,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CrossLane {
    ReadFirst,
    Read,
    Write,
    /// `true` reads from the other row of the pair.
    Permute16(bool),
    Permute64,
    Swap,
    /// A move whose source and destination are, or are not, offset by M0.
    Relative(bool, bool),
    Swizzle,
    Push,
    Pull,
}

/// A load, store or atomic operation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub direction: Direction,
    pub bytes: u8,
    pub signed: bool,
    pub part: Part,
    /// For the two-address forms, the unit of their offsets in elements; otherwise zero.
    pub pair_stride: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    Store,
    Atomic(Atomic),
}

/// The part of a register that a narrow transfer uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Low,
    High,
}
