//! Instructions as text that LLVM's assembler reads.

use std::fmt::{self, Display, Formatter};

use super::instruction::{APERTURES, INLINE_FLOATS};
use super::{
    Action, Control, CrossLane, Dpp, EXEC, Encoding, Form, Instruction, M0, NULL, Operand, Place,
    SCC, Segment, Type, VCC, table,
};

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.mnemonic(f)?;
        let operands = self.operands();
        if !operands.is_empty() {
            write!(f, " {}", operands.join(", "))?;
        }
        match self.encoding {
            Encoding::Scalar | Encoding::Short | Encoding::Dual => {}
            Encoding::Long => self.long_modifiers(f)?,
            Encoding::Packed => self.packed_modifiers(f)?,
            _ => self.memory_modifiers(f)?,
        }
        if let Some(dpp) = self.dpp {
            write!(f, " {dpp}")?;
        }
        self.partner
            .as_ref()
            .map_or(Ok(()), |partner| write!(f, " :: {partner}"))
    }
}

impl Instruction {
    fn mnemonic(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let spec = self.spec;
        let prefix = match self.encoding {
            Encoding::Flat(Segment::Any) => "flat_",
            Encoding::Flat(Segment::Scratch) => "scratch_",
            Encoding::Flat(Segment::Global) => "global_",
            Encoding::Buffer => "buffer_",
            _ => "",
        };
        let has_both = spec.opcode < 512 && table::has_long_form(spec) && !spec.sources.is_empty();
        let suffix = match (self.encoding, self.dpp.is_some()) {
            (Encoding::Short, true) => "_dpp",
            (Encoding::Long | Encoding::Packed, true) => "_e64_dpp",
            (Encoding::Short, false) if has_both => "_e32",
            (Encoding::Long, false) if has_both => "_e64",
            _ => "",
        };
        write!(f, "{prefix}{}{suffix}", spec.name)
    }

    fn operands(&self) -> Vec<String> {
        let [first, second, third, fourth] = self.sources;
        let or_off = |operand: Operand| Operand {
            ty: if operand.ty == Type::None {
                Type::B32
            } else {
                operand.ty
            },
            ..operand
        };
        let operands = match (self.encoding, self.spec.action) {
            (_, Action::Fence(_)) if self.encoding == Encoding::Buffer => vec![],
            (_, Action::Control(Control::End)) if first.constant() == Some(0) => vec![],
            (Encoding::Flat(_), _) if self.spec.form == Form::ByLane => {
                vec![self.result, second, or_off(fourth)]
            }
            (Encoding::Flat(Segment::Any), _) => vec![self.result, first, second],
            (Encoding::Flat(_), _) => vec![self.result, or_off(first), second, or_off(fourth)],
            (Encoding::Buffer, _) => vec![self.result, second, or_off(first), third, fourth],
            _ => vec![self.result, self.carry, first, second, third, fourth],
        };
        let shown = operands
            .iter()
            .filter(|operand| operand.ty != Type::None && !operand.implicit);
        shown.map(|operand| self.operand(operand)).collect()
    }

    fn operand(&self, operand: &Operand) -> String {
        let words = operand.ty.words(self.wave64);
        let has_halves = self.encoding != Encoding::Packed && self.spec.form != Form::Packed;
        let text = match operand.place {
            Place::None => "off".into(),
            Place::Scalar(number) => scalar_register(number, words),
            Place::Vector(number) if operand.ty.is_16_bit() && has_halves => {
                format!("v{number}.{}", if operand.high { 'h' } else { 'l' })
            }
            Place::Vector(number) => registers("v", number, words),
            Place::Integer(value) => value.to_string(),
            Place::Float(8) if words != 2 => "0.15915494".into(),
            Place::Float(index) => format!("{:?}", INLINE_FLOATS[usize::from(index)].0),
            Place::Aperture(index) => APERTURES[usize::from(index)].0.into(),
            Place::Literal(bits) => match self.spec.action {
                Action::Control(Control::Branch | Control::BranchOn(..) | Control::Call) => {
                    (bits as i16).to_string()
                }
                _ if operand.ty.is_16_bit() && has_halves && self.encoding != Encoding::Scalar => {
                    format!("{:#x}", bits as u16)
                }
                _ => format!("{bits:#x}"),
            },
        };
        match (operand.negate, operand.absolute) {
            (true, true) => format!("-|{text}|"),
            (false, true) => format!("|{text}|"),
            (true, false) if operand.constant().is_some() => format!("neg({text})"),
            (true, false) => format!("-{text}"),
            (false, false) => text,
        }
    }

    fn long_modifiers(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let explicit = |source: &&Operand| !matches!(source.ty, Type::None | Type::Mask);
        let count = self.sources.iter().filter(explicit).count();
        let op_sel = self.modifiers.op_sel;
        if let Action::CrossLane(CrossLane::Permute16(_)) = self.spec.action {
            bit_list(f, "op_sel", op_sel, 2, 0)?;
        } else {
            let sources = self
                .sources
                .iter()
                .enumerate()
                .map(|(at, source)| u8::from(source.high) << at);
            let result = u8::from(self.result.high) | op_sel >> 3;
            bit_list(
                f,
                "op_sel",
                sources.sum::<u8>() | op_sel & !(7 << count) & 7 | result << count,
                count + 1,
                0,
            )?;
        }
        flag(f, "clamp", self.modifiers.clamp)?;
        f.write_str(["", " mul:2", " mul:4", " div:2"][usize::from(self.modifiers.output)])
    }

    fn packed_modifiers(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let modifiers = self.modifiers;
        let count = self.spec.sources.len();
        let mixed = self.spec.form == Form::Mixed;
        bit_list(f, "op_sel", modifiers.op_sel, count, 0)?;
        bit_list(
            f,
            "op_sel_hi",
            modifiers.op_sel_hi,
            count,
            if mixed { 0 } else { 7 },
        )?;
        if !mixed {
            bit_list(f, "neg_lo", modifiers.neg_lo, count, 0)?;
            bit_list(f, "neg_hi", modifiers.neg_hi, count, 0)?;
        }
        flag(f, "clamp", modifiers.clamp)
    }

    fn memory_modifiers(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let modifiers = self.modifiers;
        let number = |f: &mut Formatter<'_>, name, value| match value {
            0 => Ok(()),
            _ => write!(f, " {name}:{value}"),
        };
        flag(f, "idxen", modifiers.idxen)?;
        flag(f, "offen", modifiers.offen)?;
        if matches!(self.spec.action, Action::Memory(transfer) if transfer.pair_stride != 0) {
            number(f, "offset0", modifiers.offset & 0xff)?;
            number(f, "offset1", modifiers.offset >> 8)?;
        } else {
            number(f, "offset", modifiers.offset)?;
        }
        flag(f, "glc", modifiers.glc)?;
        flag(f, "slc", modifiers.slc)?;
        flag(f, "dlc", modifiers.dlc)
    }
}

impl Display for Dpp {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Eights {
                selectors,
                fetch_inactive,
            } => {
                write!(f, "dpp8:{}", list(selectors, 8, 3))?;
                flag(f, "fi:1", fetch_inactive)
            }
            Self::Rows {
                control,
                row_mask,
                bank_mask,
                bound_control,
                fetch_inactive,
            } => {
                match (control >> 4, control & 15) {
                    (0x10, amount) => write!(f, "row_shl:{amount}"),
                    (0x11, amount) => write!(f, "row_shr:{amount}"),
                    (0x12, amount) => write!(f, "row_ror:{amount}"),
                    (0x14, 0) => write!(f, "row_mirror"),
                    (0x14, _) => write!(f, "row_half_mirror"),
                    (0x15, lane) => write!(f, "row_share:{lane}"),
                    (0x16, mask) => write!(f, "row_xmask:{mask}"),
                    _ => write!(f, "quad_perm:{}", list(control.into(), 4, 2)),
                }?;
                write!(f, " row_mask:{row_mask:#x} bank_mask:{bank_mask:#x}")?;
                flag(f, "bound_ctrl:1", bound_control)?;
                flag(f, "fi:1", fetch_inactive)
            }
        }
    }
}

fn flag(f: &mut Formatter<'_>, name: &str, set: bool) -> fmt::Result {
    if set { write!(f, " {name}") } else { Ok(()) }
}

/// The first `count` fields of `bits`, each `width` bits wide.
fn list(bits: u32, count: usize, width: usize) -> String {
    let fields: Vec<_> = (0..count)
        .map(|at| (bits >> (at * width) & ((1 << width) - 1)).to_string())
        .collect();
    format!("[{}]", fields.join(","))
}

fn bit_list(f: &mut Formatter<'_>, name: &str, bits: u8, count: usize, default: u8) -> fmt::Result {
    if (bits ^ default) & ((1 << count) - 1) == 0 {
        return Ok(());
    }
    write!(f, " {name}:{}", list(bits.into(), count, 1))
}

fn registers(file: &str, first: u8, count: u8) -> String {
    match count {
        1 => format!("{file}{first}"),
        _ => format!("{file}[{first}:{}]", first + (count - 1)),
    }
}

fn scalar_register(number: u8, words: u8) -> String {
    match (number, words) {
        (NULL, _) => "null",
        (M0, _) => "m0",
        (SCC, _) => "src_scc",
        (VCC, 1) => "vcc_lo",
        (VCC, _) => "vcc",
        (107, _) => "vcc_hi",
        (EXEC, 1) => "exec_lo",
        (EXEC, _) => "exec",
        (127, _) => "exec_hi",
        (108.., _) => return registers("ttmp", number - 108, words),
        _ => return registers("s", number, words),
    }
    .into()
}
