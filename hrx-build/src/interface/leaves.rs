//! A struct that holds pointers is passed as its parts, so that each pointer is a buffer like any other: checked,
//! ordered between streams, and known to the emulator.

use super::kernel::{Buffer, Parameter};
use super::types::Type;

/// A parameter, or a part of one that holds a pointer.
pub(crate) struct Leaf {
    /// Its name is the way to it, such as `tensor.strides`.
    pub(crate) parameter: Parameter,
    /// The number of the kernel's parameter.
    pub(crate) index: usize,
    /// From the start of that parameter.
    pub(crate) offset: u64,
    /// `None` for the padding at a struct's end.
    pub(crate) steps: Option<Vec<Step>>,
}

#[derive(Clone)]
pub(crate) enum Step {
    Field(String),
    Element(u64),
}

pub(crate) fn of(parameters: &[Parameter]) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for (index, parameter) in parameters.iter().enumerate() {
        let whole = Leaf {
            parameter: parameter.clone(),
            index,
            offset: 0,
            steps: Some(vec![Step::Field(parameter.name.clone())]),
        };
        if parameter.buffer.is_some() || !parameter.ty.holds_pointer() {
            leaves.push(whole);
            continue;
        }
        let mut padding = whole.part(Step::Field("__padding".into()), &Type::Void, 0);
        split(whole, false, &mut leaves);
        padding.offset = leaves
            .last()
            .map_or(0, |last| last.offset + last.parameter.size());
        if padding.offset < parameter.size() {
            padding.parameter.ty =
                Type::Array(Box::new(Type::Byte), parameter.size() - padding.offset);
            padding.steps = None;
            leaves.push(padding);
        }
    }
    leaves
}

/// How many leaves a parameter of this type has, but for its padding.
pub(crate) fn count(ty: &Type) -> u64 {
    match ty {
        _ if !ty.holds_pointer() => 1,
        Type::Record(record) => record.fields.iter().map(|field| count(&field.ty)).sum(),
        Type::Array(element, length) => count(element) * length,
        _ => 1,
    }
}

fn split(mut leaf: Leaf, optional: bool, leaves: &mut Vec<Leaf>) {
    match leaf.parameter.ty.clone() {
        Type::Pointer { to, constant } => {
            leaf.parameter.ty = *to;
            leaf.parameter.buffer = Some(Buffer {
                constant,
                optional,
                ..Buffer::default()
            });
            leaves.push(leaf);
        }
        Type::Record(record) if record.holds_pointer => {
            for field in &record.fields {
                let part = leaf.part(Step::Field(field.name.clone()), &field.ty, field.offset);
                split(part, field.optional, leaves);
            }
        }
        Type::Array(element, length) if element.holds_pointer() => {
            for position in 0..length {
                let part = leaf.part(Step::Element(position), &element, position * element.size());
                split(part, optional, leaves);
            }
        }
        _ => leaves.push(leaf),
    }
}

impl Leaf {
    fn part(&self, step: Step, ty: &Type, offset: u64) -> Self {
        let outer = &self.parameter.name;
        let name = match &step {
            Step::Field(name) => format!("{outer}.{name}"),
            Step::Element(position) => format!("{outer}[{position}]"),
        };
        Self {
            parameter: Parameter {
                name,
                ty: ty.clone(),
                ..self.parameter.clone()
            },
            index: self.index,
            offset: self.offset + offset,
            steps: self
                .steps
                .as_ref()
                .map(|steps| [&steps[..], &[step]].concat()),
        }
    }

    /// Whether it is a pointer to pointers, or to structs that hold some.
    pub(crate) fn is_table(&self) -> bool {
        self.parameter.buffer.is_some() && self.parameter.ty.holds_pointer()
    }
}
