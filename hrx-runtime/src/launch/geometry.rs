//! Works out a launch's geometry, and holds it against the contract and the device.

use std::fmt::Arguments;

use super::{Grid, Plan};
use crate::driver::{Geometry, Limits, Symbol};
use crate::{Error, Result};

const SIZE: &str = "workgroup size";
const COUNT: &str = "workgroup count";

#[cold]
#[inline(never)]
fn refuse(plan: &Plan, quantity: &str, actual: Arguments<'_>, allowed: Arguments<'_>) -> Error {
    let kernel = plan.contract.name.clone();
    Error::Geometry {
        kernel,
        quantity: quantity.into(),
        actual: actual.to_string(),
        allowed: allowed.to_string(),
    }
}

macro_rules! refuse {
    ($plan:expr, $quantity:expr, $actual:literal, $allowed:literal) => {
        return Err(refuse($plan, $quantity, format_args!($actual), format_args!($allowed)))
    };
}

/// The geometry, or `None` for a launch with no workgroup.
#[inline]
pub(super) fn resolve(
    plan: &Plan,
    symbol: &Symbol,
    limits: &Limits,
    grid: Option<&Grid>,
    packed: &[u8],
) -> Result<Option<Geometry>> {
    let workgroup = workgroup(plan, symbol, limits, grid.and_then(|grid| grid.workgroup))?;
    let groups = match (grid, plan.contract.groups, covering(plan, workgroup, packed)?) {
        (Some(grid), declared, needed) => {
            check_chosen(plan, grid.groups, declared, needed).map(|()| grid.groups)?
        }
        (None, Some(declared), needed) => check_chosen(plan, declared, None, needed).map(|()| declared)?,
        (None, None, Some(needed)) => needed,
        (None, None, None) => {
            refuse!(plan, COUNT, "not given", "the kernel declares none; use `launch_with`")
        }
    };
    if groups[0] == 0 || groups[1] == 0 || groups[2] == 0 {
        return Ok(None);
    }
    check_range(plan, COUNT, groups, plan.contract.groups_range)?;
    let (most, most_items) = (limits.groups, limits.axis_items);
    for axis in 0..3 {
        if groups[axis] > most[axis] || u64::from(groups[axis]) * u64::from(workgroup[axis]) > most_items {
            refuse!(
                plan,
                COUNT,
                "{groups:?}",
                "the device allows {most:?}, and {most_items} work-items on an axis"
            );
        }
    }
    let shared_bytes = grid.map_or(0, |grid| grid.shared_bytes);
    let room = limits.shared_bytes.saturating_sub(symbol.static_shared_bytes);
    if shared_bytes > room {
        refuse!(
            plan,
            "dynamic workgroup memory",
            "{shared_bytes} bytes",
            "the kernel leaves room for {room}"
        );
    }
    Ok(Some(Geometry { groups, workgroup, shared_bytes }))
}

#[inline]
fn workgroup(plan: &Plan, symbol: &Symbol, limits: &Limits, chosen: Option<[u32; 3]>) -> Result<[u32; 3]> {
    let size = match (chosen, plan.contract.workgroup) {
        (Some(size), Some(declared)) if size != declared => {
            refuse!(plan, SIZE, "{size:?}", "the kernel declares {declared:?}")
        }
        (Some(size), _) | (None, Some(size)) => size,
        (None, None) => {
            refuse!(plan, SIZE, "not given", "the kernel declares none; add `.workgroup(..)` to the grid")
        }
    };
    let (most, most_items) = (limits.workgroup, limits.workgroup_items.min(symbol.workgroup_items));
    if (0..3).any(|axis| size[axis].wrapping_sub(1) >= most[axis])
        || u64::from(size[0]) * u64::from(size[1]) * u64::from(size[2]) > u64::from(most_items)
    {
        refuse!(plan, SIZE, "{size:?}", "it must have 1 to {most_items} work-items, within {most:?}");
    }
    check_range(plan, SIZE, size, plan.contract.workgroup_range).map(|()| size)
}

#[inline]
fn check_range(plan: &Plan, quantity: &str, actual: [u32; 3], range: Option<[[u32; 2]; 3]>) -> Result<()> {
    let Some(range) = range else { return Ok(()) };
    for ((axis, value), [least, greatest]) in ["x", "y", "z"].into_iter().zip(actual).zip(range) {
        if value < least || value > greatest {
            refuse!(plan, quantity, "{actual:?}", "the kernel declares {least} to {greatest} on {axis}");
        }
    }
    Ok(())
}

/// The fewest workgroups that cover the contract's items.
#[inline]
fn covering(plan: &Plan, workgroup: [u32; 3], packed: &[u8]) -> Result<Option<[u32; 3]>> {
    let mut groups = [1; 3];
    for (axis, expression) in plan.items.iter().enumerate().take(3) {
        let Some(items) = expression.evaluate(packed).filter(|&items| items >= 0) else {
            return Err(plan.arithmetic_error(&plan.contract.items[axis], packed));
        };
        let Ok(items) = u32::try_from(items) else {
            let text = &plan.contract.items[axis];
            refuse!(plan, "number of work-items", "{text} = {items}", "an axis holds at most 4294967295");
        };
        groups[axis] = items.div_ceil(workgroup[axis]);
    }
    Ok((!plan.items.is_empty()).then_some(groups))
}

fn check_chosen(
    plan: &Plan,
    groups: [u32; 3],
    declared: Option<[u32; 3]>,
    needed: Option<[u32; 3]>,
) -> Result<()> {
    if let Some(declared) = declared.filter(|&declared| declared != groups) {
        refuse!(plan, COUNT, "{groups:?}", "the kernel declares {declared:?}");
    }
    let Some(needed) = needed.filter(|needed| !(needed.contains(&0) && groups.contains(&0))) else {
        return Ok(());
    };
    if plan.contract.exact_grid && groups != needed || (0..3).any(|axis| groups[axis] < needed[axis]) {
        let items = plan.contract.items.join(", ");
        refuse!(plan, COUNT, "{groups:?}", "the kernel's items({items}) take {needed:?}");
    }
    Ok(())
}
