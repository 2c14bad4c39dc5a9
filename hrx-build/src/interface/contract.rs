//! A kernel as the [`Contract`] that the runtime checks and that tools read.

use std::collections::BTreeSet;

use hrx_contract::expression::Expression;
use hrx_contract::{Access, Contract, Layout, parameter};

use super::kernel::{Buffer, Kernel, Parameter};
use super::leaves::{self, Leaf};
use super::types::{Scalar, Type};

/// Where an object takes one parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot {
    /// `None` if the compiler dropped it.
    pub(crate) offset: Option<u32>,
    /// It is a constant of one or two bytes, and taken as four with the sign extended.
    pub(crate) widened: bool,
    /// It is an integer, and taken as these bytes in place of its own.
    pub(crate) passed_as: Option<u32>,
}

/// `name` is what messages call the kernel. `slots` has one for each parameter.
pub(crate) fn of_kernel(kernel: &Kernel, name: &str, slots: &[Slot], trusted: bool) -> Contract {
    let mut contract = Contract::new(name).symbol(&kernel.symbol);
    let variables: BTreeSet<&String> = kernel
        .expressions()
        .flat_map(Expression::variables)
        .collect();
    for Leaf {
        parameter,
        index,
        offset,
        ..
    } in &leaves::of(&kernel.parameters)
    {
        let mut slot = slots[*index];
        slot.offset = slot
            .offset
            .map(|start| start.saturating_add(*offset as u32));
        let described = match &parameter.buffer {
            Some(buffer) => of_buffer(parameter, buffer, slot),
            None => of_constant(parameter, slot, &variables),
        };
        contract = contract.parameter(if *offset > 0 {
            described.continuing()
        } else {
            described
        });
    }
    for condition in &kernel.requires {
        contract = contract.require(&condition.to_string());
    }

    let geometry = &kernel.geometry;
    contract.workgroup = geometry.workgroup;
    contract.groups = geometry.groups;
    contract.workgroup_range = geometry.workgroup_range;
    contract.groups_range = geometry.groups_range;
    contract = with_axes(contract, &geometry.items, Contract::items);
    contract = with_axes(contract, &geometry.group_counts, Contract::group_counts);
    if let Some(bytes) = &geometry.shared_bytes {
        contract = contract.shared_bytes(&bytes.to_string());
    }
    if geometry.any_grid {
        contract = contract.any_grid();
    } else if trusted && !geometry.items.is_empty() {
        // Safe code picks the grid, and the author vouched only for the one that `items` gives.
        contract = contract.exact_grid();
    }
    contract
}

fn with_axes(
    contract: Contract,
    axes: &[Expression],
    set: fn(Contract, &[&str]) -> Contract,
) -> Contract {
    if axes.is_empty() {
        return contract;
    }
    let texts: Vec<String> = axes.iter().map(Expression::to_string).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    set(contract, &texts)
}

fn of_buffer(parameter: &Parameter, buffer: &Buffer, slot: Slot) -> hrx_contract::Parameter {
    let access = match (buffer.constant, buffer.write_only) {
        (true, _) => Access::Read,
        (_, true) => Access::Write,
        _ => Access::ReadWrite,
    };
    let element = layout(&parameter.ty);
    let align = element.align.max(buffer.align.unwrap_or(1));
    let mut described = if parameter.ty.holds_pointer() {
        hrx_contract::Parameter::table(&parameter.name, slot.offset, element)
    } else {
        hrx_contract::Parameter::buffer(&parameter.name, slot.offset, element, access).align(align)
    };
    if let Some(len) = &buffer.len {
        described = described.extent(&len.to_string());
    }
    if buffer.optional {
        described = described.optional();
    }
    described
}

fn of_constant(
    parameter: &Parameter,
    slot: Slot,
    variables: &BTreeSet<&String>,
) -> hrx_contract::Parameter {
    let mut described =
        hrx_contract::Parameter::constant(&parameter.name, slot.offset, layout(&parameter.ty));
    described.widened = slot.widened;
    described.passed_as = slot.passed_as;
    if matches!(parameter.ty, Type::Scalar(_)) {
        return described;
    }
    for variable in variables {
        if let Some((offset, scalar)) = find_field(parameter, variable) {
            described = described.field(variable, offset as u32, layout(&Type::Scalar(scalar)));
        }
    }
    described
}

/// The offset and type of `variable`, such as `shape.dims[1]`, if it lies within `parameter`.
fn find_field(parameter: &Parameter, variable: &str) -> Option<(u64, Scalar)> {
    let mut steps = variable.strip_prefix(&parameter.name)?.split(['.', '[']);
    if !steps.next()?.is_empty() {
        return None;
    }
    let mut offset = 0;
    let mut ty = parameter.ty.clone();
    for step in steps {
        let (inner_offset, inner) = match step.strip_suffix(']') {
            Some(index) => ty.element(index.parse().ok()?)?,
            None => ty.field(step)?,
        };
        offset += inner_offset;
        ty = inner;
    }
    Some((offset, Scalar::of_integer(ty.integer()?)))
}

fn layout(ty: &Type) -> Layout {
    parameter::layout(element_name(ty), ty.size() as u32, ty.align() as u32)
}

/// As `Element::NAME`.
fn element_name(ty: &Type) -> String {
    match ty {
        Type::Array(element, _) => element_name(element),
        Type::Vector { element, .. } => element.to_string(),
        other => other.to_string(),
    }
}
