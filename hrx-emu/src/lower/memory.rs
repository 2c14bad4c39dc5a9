//! Loads, stores and atomic operations.

use super::{Destination, Lowering, scalar_result, scalar_source};
use crate::isa::{
    Direction, Encoding, Form, Instruction, M0, Part, Place, Segment, Transfer, Type,
};
use crate::machine::memory::{self, Access, Space};
use crate::machine::{Handler, slot, steps};

/// What an address is made of.
#[derive(Clone, Copy)]
struct Address {
    space: Space,
    row: u16,
    base: u16,
    offset: i32,
    exec: u8,
}

impl Lowering {
    pub(super) fn scalar_load(&mut self, instruction: &Instruction) {
        let words = instruction.result.ty.words(false);
        let used_words = self.used_words;
        let op = self.push(match (instruction.sources[0].ty, words) {
            (Type::Words(_), _) => memory::scalar_buffer_load,
            (_, 1) => memory::scalar_load::<1>,
            (_, 2) => memory::scalar_load::<2>,
            (_, 4) => memory::scalar_load::<4>,
            (_, 8) => memory::scalar_load::<8>,
            _ => memory::scalar_load::<16>,
        });
        for position in 0..2 {
            op.sources[position] = scalar_source(&instruction.sources[position])
                .unwrap_or_default()
                .0;
        }
        op.result = scalar_result(&instruction.result).into();
        op.constants = [
            i64::from(instruction.modifiers.offset) as u64,
            used_words,
            0,
        ];
        op.access = Access {
            bytes: 4 * words,
            coherent: instruction.modifiers.glc,
            register: op.result as u8,
            ..Access::NONE
        };
    }

    pub(super) fn transfer(&mut self, instruction: &Instruction, transfer: Transfer) -> Option<()> {
        let [first, _, _, base] = &instruction.sources;
        let space = match instruction.encoding {
            Encoding::Buffer => return self.buffer(instruction, transfer),
            Encoding::Flat(Segment::Any) => Space::Flat,
            Encoding::Flat(Segment::Scratch) => Space::Private,
            Encoding::Flat(_) if first.ty == Type::B64 => Space::Global,
            Encoding::Flat(_) => Space::Offset,
            _ => Space::Shared,
        };
        let row = match instruction.spec.form {
            Form::ByLane => {
                let start = if space == Space::Shared {
                    M0
                } else {
                    slot::ZERO
                };
                self.step(steps::LANE_ADDRESSES, &[start.into()], [0; 3])
            }
            _ => self.raw(first)?,
        };
        let offset = instruction.modifiers.offset;
        let mut address = Address {
            space,
            row,
            base: scalar_source(base)?.0,
            offset,
            exec: self.exec(),
        };
        if transfer.pair_stride == 0 {
            return self.access(instruction, transfer, address, 0, 1);
        }
        // The first access must not overwrite what the second reads.
        if instruction.result.covers(first.place, false) {
            address.row = self.step(steps::MOVE, &[row], [0; 3]);
        }
        if matches!(transfer.direction, Direction::Atomic(_)) {
            let Place::Vector(data) = instruction.sources[2].place else {
                return None;
            };
            if (data..=data + (transfer.bytes / 4 - 1))
                .any(|number| instruction.result.covers(Place::Vector(number), false))
            {
                return None;
            }
        }
        let unit = i32::from(transfer.bytes) * i32::from(transfer.pair_stride);
        self.access(
            instruction,
            transfer,
            Address {
                offset: (offset & 255) * unit,
                ..address
            },
            0,
            1,
        )?;
        self.access(
            instruction,
            transfer,
            Address {
                offset: (offset >> 8) * unit,
                ..address
            },
            transfer.bytes / 4,
            2,
        )
    }

    /// Each word is checked against the buffer's range on its own. Outside it, loads give zero and stores
    /// are dropped.
    fn buffer(&mut self, instruction: &Instruction, transfer: Transfer) -> Option<()> {
        let ([vector, _, descriptor, start], modifiers) =
            (&instruction.sources, instruction.modifiers);
        let mut rows = [self.constant(0); 2];
        let mut next = self.register(vector);
        for (row, present) in rows.iter_mut().zip([modifiers.idxen, modifiers.offen]) {
            if present {
                *row = self.step(steps::MOVE, &[next?], [0; 3]);
                next = Some(next? + 1);
            }
        }
        let start = scalar_source(start)?;
        let descriptor = scalar_source(descriptor)?.0;
        let bytes = if let Direction::Atomic(_) = transfer.direction {
            transfer.bytes
        } else {
            transfer.bytes.min(4)
        };
        let to = Destination {
            row: self.temporary(2),
            exec: self.exec(),
        };
        for word in 0..transfer.bytes / bytes {
            let op = self.emit(
                memory::BUFFER_ADDRESSES,
                &[start.0, rows[0], rows[1], descriptor],
                to,
            );
            op.constants = [start.1, (modifiers.offset + 4 * i32::from(word)) as u64, 0];
            op.access.bytes = bytes;
            let address = Address {
                space: Space::Global,
                row: to.row,
                base: slot::ZERO.into(),
                offset: 0,
                exec: slot::NARROWED,
            };
            self.access(
                instruction,
                Transfer { bytes, ..transfer },
                address,
                word,
                1,
            )?;
        }
        Some(())
    }

    /// One access, `word` registers into the result, or with the data of source `data`.
    fn access(
        &mut self,
        instruction: &Instruction,
        transfer: Transfer,
        address: Address,
        word: u8,
        data: usize,
    ) -> Option<()> {
        let modifiers = instruction.modifiers;
        let words = transfer.bytes.div_ceil(4);
        let is_buffer = instruction.encoding == Encoding::Buffer;
        let result = self
            .destination(&instruction.result)
            .map(|to| to.plus(word.into()));
        let mut first = self.register(&instruction.sources[data]).unwrap_or(0)
            + if is_buffer { word.into() } else { 0 };
        if transfer.direction == Direction::Store && transfer.part == Part::High {
            first = self.step(steps::EXTRACT, &[first], [16, 0xffff, 0]);
        }
        let second = match instruction.encoding {
            Encoding::Shared => self.register(&instruction.sources[2]).unwrap_or(first),
            _ if instruction.sources[1].ty.words(false) > words => first + u16::from(words),
            _ => first,
        };
        let direct =
            result.filter(|_| !transfer.signed && transfer.part == Part::Whole && !is_buffer);
        let row = direct.map_or_else(|| self.temporary(words), |to| to.row);
        for word in 0..if is_buffer && result.is_some() {
            words.into()
        } else {
            0
        } {
            self.emit(
                steps::SPLAT,
                &[slot::ZERO.into()],
                Destination::whole(row + word),
            );
        }
        let mut access = Access {
            space: address.space,
            bytes: transfer.bytes,
            coherent: modifiers.glc,
            volatile: modifiers.dlc,
            ..Access::NONE
        };
        let versions = match transfer.direction {
            Direction::Load => memory::loader(transfer.bytes),
            Direction::Store => memory::storer(transfer.bytes),
            Direction::Atomic(operation) => {
                (access.operation, access.coherent) = (operation, result.is_some());
                [memory::atomic as Handler; 3]
            }
        };
        let (operand, skipped) = match transfer.direction {
            Direction::Store if !is_buffer => (&instruction.sources[data], 0),
            Direction::Store => (&instruction.sources[data], word),
            _ => (&instruction.result, word),
        };
        if let Place::Vector(number) = operand.place {
            access.register = number + skipped;
        }
        access.first_byte = if transfer.part == Part::High { 2 } else { 0 };
        let op = self.emit(
            versions,
            &[address.row, first, second, address.base],
            Destination {
                row,
                exec: address.exec,
            },
        );
        (op.access, op.constants) = (access, [i64::from(address.offset) as u64, 0, 0]);
        if let (None, Some(to)) = (direct, result) {
            self.finish_load(transfer, row, to);
        }
        Some(())
    }

    fn finish_load(&mut self, transfer: Transfer, row: u16, to: Destination) {
        let unused = if transfer.signed {
            32 - 8 * u64::from(transfer.bytes)
        } else {
            0
        };
        if transfer.part == Part::Whole {
            for word in 0..transfer.bytes.div_ceil(4).into() {
                self.emit(steps::EXTEND, &[row + word], to.plus(word))
                    .constants = [unused, unused, 0];
            }
        } else {
            let row = if transfer.signed {
                self.step(steps::EXTEND, &[row], [unused, unused, 0])
            } else {
                row
            };
            self.emit(steps::MERGE, &[row, to.row], to).constants[0] =
                if transfer.part == Part::High { 16 } else { 0 };
        }
    }
}
