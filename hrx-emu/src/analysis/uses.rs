//! Follows a loaded value through the code after its load.

use std::collections::BTreeSet;

use super::{Analysis, SEARCH_LIMIT};
use crate::isa::{Action, Bits, Control, Direction, Encoding, Fence, Instruction, Place, Segment};
use crate::machine::memory::Atomic;

/// What becomes of the value that a load or an atomic operation returns.
#[derive(Default)]
pub(crate) struct Uses {
    /// The bits of each of its registers that some instruction reads.
    read: Vec<Bits>,
    /// It may decide a branch or an address, so the wave can wait for it.
    pub decides: bool,
    /// It is what a compare-and-swap expects or stores.
    pub feeds_swap: bool,
    /// It goes where it cannot be followed: to private or workgroup memory, or to a call.
    pub escapes: bool,
    /// The stores whose data is computed from it.
    pub stores: BTreeSet<u32>,
    /// An acquire fence follows, or a loop reads the same place again and again. So it reads a flag.
    pub synchronises: bool,
    /// It is a compare-and-swap.
    pub swaps: bool,
    /// It is an atomic operation that takes a lock or polls a flag.
    pub locks: bool,
}

impl Uses {
    pub(super) fn of(analysis: &Analysis, address: u32) -> Self {
        let mut uses = Self::default();
        let Some(instruction) = analysis.decode(address) else {
            return uses;
        };
        uses.follow(analysis, address, &instruction);
        for bits in instruction.result_bits() {
            let mask = analysis.read_bits(address, bits.register);
            uses.read.push(Bits { mask, ..bits });
        }
        let polls = analysis.polls(address, &instruction);
        uses.synchronises = polls || analysis.is_acquired(address);
        uses.swaps = is_swap(&instruction);
        let exchanges = uses.swaps || operation(&instruction) == Some(Atomic::Swap);
        // A loop that feeds the old value back computes an update, as for a `double`.
        uses.locks = !uses.feeds_swap && (polls || exchanges && uses.synchronises);
        uses
    }

    /// Whether any instruction reads this byte of what was loaded, counted from `register`.
    pub(crate) fn reads_byte(&self, register: Place, byte: u8) -> bool {
        let register = register.plus(byte / 4);
        let found = self.read.iter().find(|bits| bits.register == register);
        found.is_none_or(|bits| bits.mask >> (byte % 4 * 8) & 0xff != 0)
    }

    fn follow(&mut self, analysis: &Analysis, start: u32, load: &Instruction) {
        let next = start.wrapping_add(load.size);
        let mut pending: Vec<_> = load
            .result_bits()
            .map(|bits| (next, bits.register))
            .collect();
        let mut seen = BTreeSet::new();
        while let Some((address, register)) = pending.pop() {
            if !seen.insert((address, register)) {
                continue;
            }
            if seen.len() > SEARCH_LIMIT {
                self.escape();
                return;
            }
            let Some(instruction) = analysis.decode(address) else {
                continue;
            };
            let written = instruction.writes();
            let mut holders = Vec::new();
            if !written.iter().any(|bits| bits.register == register) {
                holders.push(register);
            }
            if is_call(&instruction) {
                self.escape();
            } else if instruction
                .reads()
                .iter()
                .any(|bits| bits.register == register)
            {
                if instruction.transfer().is_some() {
                    self.reach_memory(address, &instruction, register);
                } else {
                    self.decides |= instruction.compares() || instruction.control().is_some();
                    holders.extend(written.iter().map(|bits| bits.register));
                }
            }
            for next in instruction.successors(address) {
                pending.extend(holders.iter().map(|&holder| (next, holder)));
            }
        }
    }

    fn escape(&mut self) {
        self.escapes = true;
        self.decides = true;
    }

    fn reach_memory(&mut self, address: u32, instruction: &Instruction, register: Place) {
        let is_data = |position| {
            instruction
                .source_bits(position)
                .any(|bits| bits.register == register)
        };
        if instruction.encoding == Encoding::ScalarMemory || !(is_data(1) || is_data(2)) {
            self.decides = true;
        } else if is_swap(instruction) {
            self.feeds_swap = true;
            self.decides = true;
        } else {
            self.stores.insert(address);
            match instruction.encoding {
                Encoding::Flat(Segment::Any | Segment::Scratch) => self.escape(),
                Encoding::Shared => self.decides = true,
                _ => {}
            }
        }
    }
}

impl Analysis {
    /// The bits that the load at `address` puts in `register`, and that are read before they are replaced.
    pub(crate) fn read_bits(&self, address: u32, register: Place) -> u32 {
        let mut mask = 0;
        let reads_all = self.reaches(address, |_, instruction| {
            if is_call(instruction) || instruction.is_relative() {
                return Some(true);
            }
            for half in instruction.halves() {
                for bits in (0..4)
                    .flat_map(|position| half.source_bits(position))
                    .filter(|bits| bits.register == register)
                {
                    mask |= bits.mask & selected_bits(half);
                }
            }
            let replaced = Bits {
                register,
                mask: u32::MAX,
            };
            if mask == u32::MAX {
                Some(true)
            } else {
                instruction.writes().contains(&replaced).then_some(false)
            }
        });
        if reads_all { u32::MAX } else { mask }
    }

    /// Whether the next thing that the wave does with shared or global memory is an acquire fence.
    fn is_acquired(&self, address: u32) -> bool {
        self.reaches(address, |_, instruction| match instruction.spec.action {
            Action::Fence(Fence::AcquireWorkgroup | Fence::AcquireDevice) => Some(true),
            Action::Memory(_) if !is_local(instruction) => Some(false),
            Action::Control(Control::Barrier | Control::SwapPc) => Some(false),
            _ => None,
        })
    }

    /// Whether a loop that stores nothing comes back to `load` with the same address.
    fn polls(&self, start: u32, load: &Instruction) -> bool {
        let pointer: Vec<_> = load
            .source_bits(0)
            .chain(load.source_bits(3))
            .map(|bits| bits.register)
            .collect();
        self.reaches(start, |address, instruction| {
            if address == start {
                return Some(true);
            }
            let stores = instruction
                .transfer()
                .is_some_and(|transfer| transfer.direction != Direction::Load);
            let moves = instruction
                .writes()
                .iter()
                .any(|bits| pointer.contains(&bits.register));
            (stores || moves || instruction.control() == Some(Control::Barrier)).then_some(false)
        })
    }
}

/// The bits of its one register that an instruction picks out by constants, or else all.
fn selected_bits(instruction: &Instruction) -> u32 {
    let constant = |position: usize| {
        instruction.sources[position]
            .constant()
            .map(|bits| bits as u32)
    };
    let field = |at: u32, width: u32| !u32::MAX.checked_shl(width).unwrap_or(0) << (at & 31);
    let selected = match instruction.spec.name {
        "s_and_b32" | "v_and_b32" | "v_dual_and_b32" => constant(0).or(constant(1)),
        "s_lshr_b32" | "s_ashr_i32" => constant(1).map(|by| field(by, 32)),
        "v_lshrrev_b32" | "v_ashrrev_i32" => constant(0).map(|by| field(by, 32)),
        "s_bfe_u32" | "s_bfe_i32" => constant(1).map(|bits| field(bits, bits >> 16 & 127)),
        "v_bfe_u32" | "v_bfe_i32" => constant(1)
            .zip(constant(2))
            .map(|(at, width)| field(at, width & 31)),
        "s_sext_i32_i8" => Some(0xff),
        "s_sext_i32_i16" => Some(0xffff),
        _ => None,
    };
    selected.unwrap_or(u32::MAX)
}

fn operation(instruction: &Instruction) -> Option<Atomic> {
    match instruction.transfer()?.direction {
        Direction::Atomic(operation) => Some(operation),
        _ => None,
    }
}

fn is_swap(instruction: &Instruction) -> bool {
    matches!(
        operation(instruction),
        Some(Atomic::CompareSwap | Atomic::CompareSwapFloat)
    )
}

fn is_call(instruction: &Instruction) -> bool {
    matches!(
        instruction.control(),
        Some(Control::SetPc | Control::SwapPc)
    )
}

/// Whether it reaches only memory that no other wave writes.
fn is_local(instruction: &Instruction) -> bool {
    matches!(
        instruction.encoding,
        Encoding::Flat(Segment::Scratch) | Encoding::ScalarMemory
    )
}
