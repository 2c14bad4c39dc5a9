//! From machine code to [`Instruction`]s.

use std::fmt;

use super::instruction::Modifiers;
use super::table::{self, Family};
use super::{
    Action, Direction, Dpp, EXEC, Encoding, Form, Instruction, NULL, Operand, Place, SCC, Segment,
    Spec, Type, VCC,
};

/// Words that are no instruction in the table.
pub(crate) struct Unknown {
    words: Vec<u32>,
    family: Option<(Family, u32)>,
}

impl Unknown {
    pub(crate) fn size(&self) -> usize {
        4 * self.words.len()
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.words.is_empty() {
            return f.write_str("(the end of the code)");
        }
        let words: Vec<_> = self
            .words
            .iter()
            .map(|word| format!("{word:#010x}"))
            .collect();
        write!(f, ".long {}", words.join(", "))?;
        self.family.map_or(Ok(()), |(family, opcode)| {
            write!(f, " ; {} opcode {opcode}", family.name())
        })
    }
}

/// Decodes the instruction that `code` starts with.
pub(crate) fn decode(code: &[u8], wave64: bool) -> Result<Instruction, Unknown> {
    let mut decoder = Decoder {
        words: [0; 3],
        length: 1,
        literal: false,
        wave64,
        family: None,
    };
    let available = (code.len() / 4).min(3);
    for (word, bytes) in decoder.words.iter_mut().zip(code.chunks_exact(4)) {
        *word = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
    }
    let decoded = decoder.instruction();
    let length = decoder.length + usize::from(decoder.literal);
    match decoded {
        Some(instruction) if length <= available => Ok(Instruction {
            size: 4 * length as u32,
            ..instruction
        }),
        _ => Err(Unknown {
            words: decoder.words[..length.min(available)].to_vec(),
            family: decoder.family,
        }),
    }
}

struct Decoder {
    words: [u32; 3],
    /// The words used so far, without the literal.
    length: usize,
    literal: bool,
    wave64: bool,
    family: Option<(Family, u32)>,
}

const DPP8: u32 = 233;
const DPP8_FETCH_INACTIVE: u32 = 234;
const DPP16: u32 = 250;
const LITERAL: u32 = 255;
const FIRST_VECTOR: u32 = 256;

impl Decoder {
    /// `count` bits from bit `first` of the instruction.
    fn field(&self, first: usize, count: u32) -> u32 {
        (self.words[first / 32] >> (first % 32)) & ((1 << count) - 1)
    }

    fn signed_field(&self, first: usize, count: u32) -> i32 {
        (self.field(first, count) << (32 - count)) as i32 >> (32 - count)
    }

    fn flag(&self, bit: usize) -> bool {
        self.field(bit, 1) != 0
    }

    fn instruction(&mut self) -> Option<Instruction> {
        match self.field(23, 9) {
            0x17f => self.scalar_immediate(Family::Sopp, self.field(16, 7)),
            0x17e => self.scalar(Family::Sopc, self.field(16, 7)),
            0x17d => self.scalar(Family::Sop1, self.field(8, 8)),
            0x160..=0x17c => self.scalar_immediate(Family::Sopk, self.field(23, 5)),
            0x100..=0x15f => self.scalar(Family::Sop2, self.field(23, 7)),
            0x0fc..=0x0ff => self.short(384 + self.field(9, 8)),
            0x0f8..=0x0fb => self.short(self.field(17, 8)),
            0x000..=0x0f7 => self.short(256 + self.field(25, 6)),
            _ => {
                self.length = 2;
                match self.field(26, 6) {
                    0x32 => self.dual(),
                    0x33 if self.field(24, 2) == 0 => self.packed(),
                    0x35 => self.long(),
                    0x36 => self.shared(),
                    0x37 => self.flat(),
                    0x38 => self.buffer(),
                    0x3d => self.scalar_memory(),
                    _ => None,
                }
            }
        }
    }

    fn start(&mut self, family: Family, opcode: u32, encoding: Encoding) -> Option<Instruction> {
        self.family = Some((family, opcode));
        Some(Instruction {
            spec: table::find(family, opcode)?,
            encoding,
            wave64: self.wave64,
            size: 0,
            result: Operand::NONE,
            carry: Operand::NONE,
            sources: [Operand::NONE; 4],
            modifiers: Modifiers::default(),
            dpp: None,
            partner: None,
        })
    }

    fn source(&mut self, code: u32, ty: Type) -> Option<Operand> {
        let place = match code {
            0..=127 => return self.scalar_register(code, ty),
            128..=192 => Place::Integer((code - 128) as i8),
            193..=208 => Place::Integer(-((code - 192) as i8)),
            235..=238 => Place::Aperture((code - 235) as u8),
            240..=248 => Place::Float((code - 240) as u8),
            253 => Place::Scalar(SCC),
            LITERAL => {
                self.literal = true;
                Place::Literal(*self.words.get(self.length)?)
            }
            FIRST_VECTOR.. if ty != Type::Mask => {
                return self.vector_register(code - FIRST_VECTOR, ty);
            }
            _ => return None,
        };
        Some(Operand::new(place, ty))
    }

    fn scalar_register(&self, number: u32, ty: Type) -> Option<Operand> {
        let fits = number + u32::from(ty.words(self.wave64)) <= 128 || number == NULL.into();
        let place = if ty == Type::None {
            Place::None
        } else {
            Place::Scalar(number as u8)
        };
        (fits || ty == Type::None).then_some(Operand::new(place, ty))
    }

    fn vector_register(&self, number: u32, ty: Type) -> Option<Operand> {
        let place = if ty == Type::None {
            Place::None
        } else {
            Place::Vector(number as u8)
        };
        (number + u32::from(ty.words(self.wave64)) <= 256).then_some(Operand::new(place, ty))
    }

    /// Fills in the sources from `codes`, and from what the form implies.
    fn sources(&mut self, instruction: &mut Instruction, codes: &[u32]) -> Option<()> {
        let Spec { sources, form, .. } = *instruction.spec;
        let mut codes = codes.iter();
        for (position, &ty) in sources.iter().enumerate() {
            let last = position + 1 == sources.len();
            instruction.sources[position] = match form {
                Form::Literal(at) if at == position => self.source(LITERAL, ty)?,
                Form::Accumulate if last => Operand {
                    ty,
                    implicit: true,
                    ..instruction.result
                },
                Form::Packed if last && instruction.encoding == Encoding::Short => Operand {
                    implicit: true,
                    ..instruction.result
                },
                Form::ReadsVcc if last => Operand {
                    implicit: true,
                    ..Operand::new(Place::Scalar(VCC), ty)
                },
                _ => self.source(*codes.next()?, ty)?,
            };
        }
        Some(())
    }

    fn scalar(&mut self, family: Family, opcode: u32) -> Option<Instruction> {
        let mut instruction = self.start(family, opcode, Encoding::Scalar)?;
        instruction.result = self.scalar_register(self.field(16, 7), instruction.spec.result)?;
        if instruction.spec.sources == [Type::Unsigned16] {
            instruction.sources[0] =
                Operand::new(Place::Literal(self.field(0, 8)), Type::Unsigned16);
        } else {
            self.sources(&mut instruction, &[self.field(0, 8), self.field(8, 8)])?;
        }
        Some(instruction)
    }

    fn scalar_immediate(&mut self, family: Family, opcode: u32) -> Option<Instruction> {
        let mut instruction = self.start(family, opcode, Encoding::Scalar)?;
        let spec = instruction.spec;
        let register = self.field(16, 7);
        instruction.result = self.scalar_register(register, spec.result)?;
        for (position, &ty) in spec.sources.iter().enumerate() {
            instruction.sources[position] = match ty {
                Type::Signed16 | Type::Unsigned16 => {
                    Operand::new(Place::Literal(self.field(0, 16)), ty)
                }
                _ if spec.form == Form::Literal(position) => self.source(LITERAL, ty)?,
                _ => Operand {
                    implicit: spec.result != Type::None,
                    ..self.scalar_register(register, ty)?
                },
            };
        }
        Some(instruction)
    }

    /// Reads the DPP word if `code` announces one, and returns the true first source.
    fn dpp(&mut self, instruction: &mut Instruction, code: u32) -> Option<u32> {
        if !matches!(code, DPP8 | DPP8_FETCH_INACTIVE | DPP16) {
            return Some(code);
        }
        let spec = instruction.spec;
        let narrow = spec.sources.first()?.words(false) == 1;
        if !narrow || matches!(spec.action, Action::CrossLane(_) | Action::Matrix(_)) {
            return None;
        }
        let at = 32 * self.length;
        self.length += 1;
        instruction.dpp = Some(if code == DPP16 {
            let control = self.field(at + 8, 9) as u16;
            if !matches!(control, 0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 | 0x150..=0x16f)
            {
                return None;
            }
            Dpp::Rows {
                control,
                fetch_inactive: self.flag(at + 18),
                bound_control: self.flag(at + 19),
                bank_mask: self.field(at + 24, 4) as u8,
                row_mask: self.field(at + 28, 4) as u8,
            }
        } else {
            Dpp::Eights {
                selectors: self.field(at + 8, 24),
                fetch_inactive: code == DPP8_FETCH_INACTIVE,
            }
        });
        Some(FIRST_VECTOR + self.field(at, 8))
    }

    fn vector_result(&self, spec: &Spec, number: u32) -> Option<Operand> {
        match (spec.form, spec.result) {
            (Form::WritesExec, ty) => Some(Operand {
                implicit: true,
                ..Operand::new(Place::Scalar(EXEC), ty)
            }),
            (Form::ScalarResult, ty) | (_, ty @ Type::Mask) => self.scalar_register(number, ty),
            (_, ty) => self.vector_register(number, ty),
        }
    }

    fn short(&mut self, opcode: u32) -> Option<Instruction> {
        if opcode >= 512 {
            return None;
        }
        let mut instruction = self.start(Family::Vector, opcode, Encoding::Short)?;
        let spec = instruction.spec;
        let number = if spec.result == Type::Mask {
            VCC.into()
        } else {
            self.field(17, 8)
        };
        instruction.result = self.vector_result(spec, number)?;
        if spec.form == Form::CarryOut {
            instruction.carry = Operand::new(Place::Scalar(VCC), Type::Mask);
        }
        let first = self.dpp(&mut instruction, self.field(0, 9))?;
        self.sources(
            &mut instruction,
            &[first, FIRST_VECTOR + self.field(9, 8), VCC.into()],
        )?;
        if let Some(Dpp::Rows { .. }) = instruction.dpp {
            for position in 0..2 {
                instruction.sources[position].negate = self.flag(52 + 2 * position);
                instruction.sources[position].absolute = self.flag(53 + 2 * position);
            }
        }
        if spec.form == Form::Packed {
            instruction.modifiers.op_sel_hi = 7;
            return Some(instruction);
        }
        // Here the top bit of a 16-bit operand's register number picks the half.
        for operand in instruction
            .sources
            .iter_mut()
            .chain([&mut instruction.result])
        {
            if let (Place::Vector(number), true) = (operand.place, operand.ty.is_16_bit()) {
                (operand.place, operand.high) = (Place::Vector(number & 127), number >= 128);
            }
        }
        Some(instruction)
    }

    fn three_sources(&mut self, instruction: &mut Instruction) -> Option<()> {
        let first = self.dpp(instruction, self.field(32, 9))?;
        self.sources(instruction, &[first, self.field(41, 9), self.field(50, 9)])
    }

    fn long(&mut self) -> Option<Instruction> {
        let mut instruction = self.start(Family::Vector, self.field(16, 10), Encoding::Long)?;
        let spec = instruction.spec;
        if !table::has_long_form(spec) {
            return None;
        }
        instruction.result = self.vector_result(spec, self.field(0, 8))?;
        let mut absolute = self.field(8, 3);
        let mut op_sel = self.field(11, 4);
        if spec.form == Form::CarryOut {
            instruction.carry = self.scalar_register(self.field(8, 7), Type::Mask)?;
            (absolute, op_sel) = (0, 0);
        }
        instruction.result.high = spec.result.is_16_bit() && op_sel & 8 != 0;
        self.three_sources(&mut instruction)?;
        for (position, source) in instruction.sources[..3].iter_mut().enumerate() {
            if !source.implicit && source.ty != Type::Mask {
                source.negate = self.flag(61 + position);
                source.absolute = absolute >> position & 1 != 0;
                source.high = source.ty.is_16_bit() && op_sel >> position & 1 != 0;
            }
        }
        instruction.modifiers.op_sel = op_sel as u8;
        instruction.modifiers.clamp = self.flag(15);
        instruction.modifiers.output = self.field(59, 2) as u8;
        Some(instruction)
    }

    fn packed(&mut self) -> Option<Instruction> {
        let mut instruction = self.start(Family::Packed, self.field(16, 7), Encoding::Packed)?;
        let spec = instruction.spec;
        let modifiers = Modifiers {
            clamp: self.flag(15),
            neg_hi: self.field(8, 3) as u8,
            op_sel: self.field(11, 3) as u8,
            op_sel_hi: (self.field(59, 2) | self.field(14, 1) << 2) as u8,
            neg_lo: self.field(61, 3) as u8,
            ..Modifiers::default()
        };
        instruction.modifiers = modifiers;
        if let Action::Matrix(_) = spec.action {
            // A wave of 64 holds the 16 x 16 sums in half as many registers.
            let sums = Type::Words(if self.wave64 { 4 } else { 8 });
            instruction.result = self.vector_register(self.field(0, 8), sums)?;
            for (position, ty) in [spec.sources[0], spec.sources[1], sums]
                .into_iter()
                .enumerate()
            {
                instruction.sources[position] =
                    self.source(self.field(32 + 9 * position, 9), ty)?;
            }
            return Some(instruction);
        }
        instruction.result = self.vector_register(self.field(0, 8), spec.result)?;
        self.three_sources(&mut instruction)?;
        if spec.form == Form::Mixed {
            instruction.result.high = spec.name.contains("mixhi");
            for (position, source) in instruction.sources[..3].iter_mut().enumerate() {
                let set = |bits: u8| bits >> position & 1 != 0;
                (source.negate, source.absolute) = (set(modifiers.neg_lo), set(modifiers.neg_hi));
                if set(modifiers.op_sel_hi) {
                    (source.ty, source.high) = (Type::F16, set(modifiers.op_sel));
                }
            }
        }
        Some(instruction)
    }

    fn dual(&mut self) -> Option<Instruction> {
        let first_result = self.field(56, 8);
        let second_result = self.field(49, 7) << 1 | (!first_result & 1);
        let mut first = self.dual_half(self.field(22, 4), first_result, 0)?;
        first.partner = Some(Box::new(self.dual_half(
            self.field(17, 5),
            second_result,
            32,
        )?));
        (!self.wave64).then_some(first)
    }

    fn dual_half(&mut self, opcode: u32, result: u32, at: usize) -> Option<Instruction> {
        let mut half = self.start(Family::Dual, opcode, Encoding::Dual)?;
        half.result = self.vector_register(result, half.spec.result)?;
        self.sources(
            &mut half,
            &[
                self.field(at, 9),
                FIRST_VECTOR + self.field(at + 9, 8),
                VCC.into(),
            ],
        )?;
        half.sources[2].implicit |= half.sources[2].ty == Type::Mask;
        Some(half)
    }

    fn scalar_memory(&mut self) -> Option<Instruction> {
        let mut instruction = self.start(
            Family::ScalarMemory,
            self.field(18, 8),
            Encoding::ScalarMemory,
        )?;
        if let [base] = *instruction.spec.sources {
            instruction.result = self.scalar_register(self.field(6, 7), instruction.spec.result)?;
            instruction.sources[0] = self.scalar_register(self.field(0, 6) * 2, base)?;
            instruction.sources[1] = self.scalar_register(self.field(57, 7), Type::B32)?;
            instruction.modifiers.offset = self.signed_field(32, 21);
            (instruction.modifiers.dlc, instruction.modifiers.glc) = (self.flag(13), self.flag(14));
        }
        Some(instruction)
    }

    fn shared(&mut self) -> Option<Instruction> {
        let mut instruction = self.start(Family::Shared, self.field(18, 8), Encoding::Shared)?;
        let spec = instruction.spec;
        instruction.result = self.vector_register(self.field(56, 8), spec.result)?;
        for (position, &ty) in spec.sources.iter().enumerate() {
            instruction.sources[position] =
                self.vector_register(self.field(32 + 8 * position, 8), ty)?;
        }
        instruction.modifiers.offset = self.field(0, 16) as i32;
        let global_data_share = self.flag(17);
        (!global_data_share).then_some(instruction)
    }

    /// What flat and buffer instructions share: the cache bits, the data and the result.
    fn vector_memory(&self, instruction: &mut Instruction, result: u32, slc: usize) -> Option<()> {
        let spec = instruction.spec;
        let modifiers = &mut instruction.modifiers;
        (modifiers.dlc, modifiers.glc, modifiers.slc) =
            (self.flag(13), self.flag(14), self.flag(slc));
        if !is_atomic(spec) || modifiers.glc {
            instruction.result = self.vector_register(result, spec.result)?;
        }
        if let [data] = *spec.sources {
            instruction.sources[1] = self.vector_register(self.field(40, 8), data)?;
        }
        Some(())
    }

    fn flat(&mut self) -> Option<Instruction> {
        let segment =
            *[Segment::Any, Segment::Scratch, Segment::Global].get(self.field(16, 2) as usize)?;
        let mut instruction =
            self.start(Family::Memory, self.field(18, 7), Encoding::Flat(segment))?;
        let spec = instruction.spec;
        if !matches!(spec.action, Action::Memory(_))
            || segment == Segment::Scratch && is_atomic(spec)
        {
            return None;
        }
        if segment == Segment::Any && spec.name == "atomic_csub_u32" {
            return None;
        }
        self.vector_memory(&mut instruction, self.field(56, 8), 15)?;
        let base = self.field(48, 7);
        let (address, base_type) = match (segment, base != NULL.into()) {
            (Segment::Global, has_base) if spec.form == Form::ByLane => {
                (Type::None, if has_base { Type::B64 } else { Type::None })
            }
            _ if spec.form == Form::ByLane => return None,
            (Segment::Any, _) | (Segment::Global, false) => (Type::B64, Type::None),
            (Segment::Global, true) => (Type::B32, Type::B64),
            (Segment::Scratch, has_base) => {
                let present = |is| if is { Type::B32 } else { Type::None };
                (present(self.flag(55)), present(has_base))
            }
        };
        instruction.sources[0] = self.vector_register(self.field(32, 8), address)?;
        instruction.sources[3] = self.scalar_register(base, base_type)?;
        instruction.modifiers.offset = if segment == Segment::Any {
            self.field(0, 13) as i32
        } else {
            self.signed_field(0, 13)
        };
        Some(instruction)
    }

    fn buffer(&mut self) -> Option<Instruction> {
        let mut instruction = self.start(Family::Memory, self.field(18, 8), Encoding::Buffer)?;
        if let Action::Fence(_) = instruction.spec.action {
            return Some(instruction);
        }
        self.vector_memory(&mut instruction, self.field(40, 8), 12)?;
        instruction.result.implicit = is_atomic(instruction.spec);
        let offen = self.flag(54);
        let idxen = self.flag(55);
        let address = [Type::None, Type::B32, Type::B64][usize::from(offen) + usize::from(idxen)];
        instruction.sources[0] = self.vector_register(self.field(32, 8), address)?;
        instruction.sources[2] = self.scalar_register(self.field(48, 5) * 4, Type::Words(4))?;
        instruction.sources[3] = self.source(self.field(56, 8), Type::B32)?;
        instruction.modifiers = Modifiers {
            offset: self.field(0, 12) as i32,
            offen,
            idxen,
            ..instruction.modifiers
        };
        let texture_fail = self.flag(53);
        (!texture_fail && !self.literal && instruction.spec.form != Form::ByLane)
            .then_some(instruction)
    }
}

fn is_atomic(spec: &Spec) -> bool {
    matches!(spec.action, Action::Memory(transfer) if matches!(transfer.direction, Direction::Atomic(_)))
}
