//! Every instruction: its opcode, name, operands and behaviour.

mod compare;
mod memory;
mod scalar;
mod vector;

use std::sync::LazyLock;

use super::{Action, CrossLane, Form, Spec, Type};

/// A range of opcodes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Family {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    ScalarMemory,
    /// Numbered as in VOP3: VOPC from 0, VOP2 from 256, VOP1 from 384.
    Vector,
    Packed,
    Dual,
    Shared,
    /// Flat, global, scratch and buffer instructions, which are numbered alike.
    Memory,
}

/// In the order of [`Family`].
static FAMILIES: [(&str, &[&[Spec]]); 11] = [
    ("SOP1", &[scalar::SOP1]),
    ("SOP2", &[scalar::SOP2]),
    (
        "SOPC",
        &[scalar::SOPC, compare::SCALAR[0], compare::SCALAR[1]],
    ),
    ("SOPK", &[scalar::SOPK]),
    ("SOPP", &[scalar::SOPP]),
    ("SMEM", &[memory::SCALAR]),
    ("VOP3", compare::VECTOR),
    ("VOP3P", &[vector::PACKED]),
    ("VOPD", &[vector::DUAL]),
    ("DS", &[memory::SHARED]),
    ("FLAT or MUBUF", &[memory::VECTOR]),
];

impl Family {
    pub(super) fn name(self) -> &'static str {
        FAMILIES[self as usize].0
    }
}

pub(super) fn find(family: Family, opcode: u32) -> Option<&'static Spec> {
    static BY_OPCODE: LazyLock<Vec<Vec<Option<&Spec>>>> = LazyLock::new(|| {
        let mut families = vec![Vec::new(); FAMILIES.len()];
        for (family, rows) in families.iter_mut().enumerate() {
            let arithmetic = if family == Family::Vector as usize {
                vector::VOP3
            } else {
                &[]
            };
            for spec in FAMILIES[family]
                .1
                .iter()
                .copied()
                .flatten()
                .chain(arithmetic)
            {
                let opcode = usize::from(spec.opcode);
                rows.resize(rows.len().max(opcode + 1), None);
                rows[opcode] = Some(spec);
            }
        }
        families
    });
    *BY_OPCODE[family as usize].get(opcode as usize)?
}

/// Whether a row of [`Family::Vector`] can be encoded as VOP3.
pub(super) fn has_long_form(spec: &Spec) -> bool {
    !matches!(spec.form, Form::Literal(_) | Form::Packed)
        && !matches!(
            spec.action,
            Action::CrossLane(CrossLane::ReadFirst | CrossLane::Swap | CrossLane::Permute64)
        )
        && spec.name != "v_dot2acc_f32_f16"
}

const fn row(
    opcode: u16,
    name: &'static str,
    result: Type,
    sources: &'static [Type],
    action: Action,
) -> Spec {
    Spec {
        opcode,
        name,
        result,
        sources,
        form: Form::Plain,
        action,
    }
}

impl Spec {
    const fn with(self, form: Form) -> Self {
        Self { form, ..self }
    }
}
