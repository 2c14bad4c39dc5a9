//! Which bits of which registers an instruction reads and writes.

use super::{
    Action, Control, CrossLane, Direction, EXEC, Encoding, Form, Instruction, NULL, Operand, Part,
    Place, SCC, Transfer,
};

/// Some bits of one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub register: Place,
    pub mask: u32,
}

const LOW: u32 = 0xffff;
const HIGH: u32 = 0xffff_0000;

/// The scalar instructions that leave SCC alone, by how their names start. So do those on floats.
const KEEP_SCC: [&str; 13] = [
    "s_mov",
    "s_cmov",
    "s_cselect",
    "s_mul",
    "s_pack",
    "s_brev",
    "s_sext",
    "s_bitset",
    "s_bitrep",
    "s_ctz",
    "s_clz",
    "s_cls",
    "s_bfm",
];
const READ_SCC: [&str; 4] = ["s_cmov", "s_cselect", "s_addc", "s_subb"];

impl Place {
    /// The register this many after it.
    pub(crate) fn plus(self, count: u8) -> Self {
        match self {
            Self::Scalar(number) => Self::Scalar(number.wrapping_add(count)),
            Self::Vector(number) => Self::Vector(number.wrapping_add(count)),
            other => other,
        }
    }
}

fn whole(register: u8) -> Bits {
    Bits {
        register: Place::Scalar(register),
        mask: u32::MAX,
    }
}

impl Instruction {
    pub(crate) fn transfer(&self) -> Option<Transfer> {
        match self.spec.action {
            Action::Memory(transfer) => Some(transfer),
            _ => None,
        }
    }

    /// Itself, and the second half of a dual issue.
    pub(crate) fn halves(&self) -> impl Iterator<Item = &Self> {
        [Some(self), self.partner.as_deref()].into_iter().flatten()
    }

    fn named(&self, prefixes: &[&str]) -> bool {
        prefixes
            .iter()
            .any(|prefix| self.spec.name.starts_with(prefix))
    }

    fn bits_of(&self, operand: &Operand, mask: u32) -> impl Iterator<Item = Bits> + use<> {
        let first = operand.place;
        let count = match first {
            Place::Scalar(NULL) => 0,
            Place::Scalar(_) | Place::Vector(_) => operand.ty.words(self.wave64),
            _ => 0,
        };
        (0..count).map(move |word| Bits {
            register: first.plus(word),
            mask,
        })
    }

    /// What it reads through the source at `position`.
    pub(crate) fn source_bits(&self, position: usize) -> impl Iterator<Item = Bits> + use<> {
        let source = &self.sources[position];
        let half = |high: bool| if high { HIGH } else { LOW };
        let picked = |selectors: u8| half(selectors >> position & 1 != 0);
        let mask = match self.transfer() {
            Some(transfer)
                if position == 1
                    && transfer.direction == Direction::Store
                    && transfer.bytes < 4 =>
            {
                half(transfer.part == Part::High)
            }
            _ if !source.ty.is_16_bit() => u32::MAX,
            _ if self.spec.form == Form::Packed => {
                picked(self.modifiers.op_sel) | picked(self.modifiers.op_sel_hi)
            }
            _ => half(source.high),
        };
        self.bits_of(source, mask)
    }

    /// What it writes through its result.
    pub(crate) fn result_bits(&self) -> impl Iterator<Item = Bits> + use<> {
        let is_half = self.result.ty.is_16_bit()
            && self.spec.form != Form::Packed
            && self.encoding != Encoding::Scalar;
        let mask = match self.transfer().map(|transfer| transfer.part) {
            Some(Part::Low) => LOW,
            Some(Part::High) => HIGH,
            None if is_half && self.result.high => HIGH,
            None if is_half => LOW,
            _ => u32::MAX,
        };
        self.bits_of(&self.result, mask)
    }

    /// All that it reads, but for EXEC as the mask of its lanes.
    pub(crate) fn reads(&self) -> Vec<Bits> {
        let mut bits = Vec::new();
        for half in self.halves() {
            bits.extend((0..4).flat_map(|position| half.source_bits(position)));
        }
        match self.spec.action {
            Action::Control(Control::BranchOn(register, _)) => {
                bits.push(whole(register));
                if self.wave64 && register != SCC {
                    bits.push(whole(register + 1));
                }
            }
            Action::CrossLane(CrossLane::Swap) => bits.extend(self.result_bits()),
            Action::Scalar(_) if self.named(&READ_SCC) => bits.push(whole(SCC)),
            _ => {}
        }
        bits
    }

    /// All that it writes.
    pub(crate) fn writes(&self) -> Vec<Bits> {
        let mut bits: Vec<_> = self.halves().flat_map(Self::result_bits).collect();
        bits.extend(self.bits_of(&self.carry, u32::MAX));
        let name = self.spec.name;
        match self.spec.action {
            Action::CrossLane(CrossLane::Swap) => bits.extend(self.source_bits(0)),
            Action::ScalarCompare(..) => bits.push(whole(SCC)),
            Action::Scalar(_)
                if !self.named(&KEEP_SCC) && !name.contains("_f32") && !name.contains("_f16") =>
            {
                bits.push(whole(SCC));
                if name.contains("exec") {
                    bits.extend([whole(EXEC), whole(EXEC + 1)]);
                }
            }
            _ => {}
        }
        bits
    }

    /// Whether it compares its sources.
    pub(crate) fn compares(&self) -> bool {
        self.named(&["v_cmp", "s_cmp"])
    }

    /// Whether it only moves bits about to fill `register`, as the copy of a struct may.
    pub(crate) fn moves_bits(&self, register: Place) -> bool {
        const MOVES: [&str; 11] = [
            "mov", "cndmask", "perm", "pack", "and", "or", "lshl", "lshr", "bfi", "alignbit",
            "lane",
        ];
        self.halves()
            .filter(|half| half.result.covers(register, self.wave64))
            .any(|half| MOVES.iter().any(|part| half.spec.name.contains(part)))
    }

    /// Whether M0 chooses one of its registers, so that its operands do not tell which it uses.
    pub(crate) fn is_relative(&self) -> bool {
        self.named(&["v_movrel", "s_movrel"])
    }

    /// The most operations that it leaves under way: loads from global memory, then the other kinds.
    pub(crate) fn waits(&self) -> [Option<u8>; 2] {
        const NO_WAIT: u64 = 63;
        let count = |bits: Option<u64>| {
            bits.map(|bits| bits & 63)
                .filter(|&count| count != NO_WAIT)
                .map(|count| count as u8)
        };
        let [first, second, ..] = &self.sources;
        match self.spec.name {
            "s_waitcnt" => [10, 4].map(|at| count(first.constant().map(|bits| bits >> at))),
            "s_waitcnt_vmcnt" => [count(second.constant()), None],
            "s_waitcnt_lgkmcnt" => [None, count(second.constant())],
            "s_wait_idle" => [Some(0); 2],
            _ => [None; 2],
        }
    }
}
