//! Works out a launch's geometry, and holds it against the contract and the device.

use std::fmt::Arguments;

use super::Grid;
use crate::context::{Context, Loaded};
use crate::driver::{Geometry, Limits, Symbol};
use crate::plan::Plan;
use crate::{Error, Result};

const SIZE: &str = "workgroup size";
const COUNT: &str = "workgroup count";
const SHARED: &str = "dynamic workgroup memory";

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
        return Err(refuse(
            $plan,
            $quantity,
            format_args!($actual),
            format_args!($allowed),
        ))
    };
}

/// Fills in `geometry`, and returns whether it has any workgroup. All is written in place: moving these
/// arrays through a `Result` stalls the processor for a third of a launch.
#[inline]
pub(super) fn resolve(
    plan: &Plan,
    symbol: &Symbol,
    limits: &Limits,
    grid: Option<&Grid>,
    packed: &[u8],
    geometry: &mut Geometry,
) -> Result<bool> {
    let Geometry {
        groups,
        workgroup,
        shared_bytes,
    } = geometry;
    *workgroup = *choose_workgroup(
        plan,
        symbol,
        limits,
        grid.and_then(|grid| grid.workgroup.as_ref()),
    )?;
    cover(plan, limits, workgroup, packed, groups)?;
    let declared = declared_groups(plan, packed)?;
    match grid.map(|grid| &grid.groups).or(declared.as_ref()) {
        Some(chosen) => {
            check_chosen(
                plan,
                *chosen,
                declared,
                (!plan.items.is_empty()).then_some(*groups),
            )?;
            *groups = *chosen;
        }
        None if plan.items.is_empty() => {
            refuse!(
                plan,
                COUNT,
                "not given",
                "the kernel declares none; use `launch_with`"
            )
        }
        None => {}
    }
    if groups[0] == 0 || groups[1] == 0 || groups[2] == 0 {
        return Ok(false);
    }
    check_range(plan, COUNT, groups, &plan.contract.groups_range)?;
    let most = &limits.groups;
    let most_items = limits.axis_items;
    for axis in 0..3 {
        if groups[axis] > most[axis]
            || u64::from(groups[axis]) * u64::from(workgroup[axis]) > most_items
        {
            refuse!(
                plan,
                COUNT,
                "{groups:?}",
                "the device allows {most:?}, and {most_items} work-items on an axis"
            );
        }
    }
    let room = limits
        .shared_bytes
        .saturating_sub(symbol.static_shared_bytes);
    let given = grid.map_or(0, |grid| grid.shared_bytes);
    *shared_bytes = choose_shared_bytes(plan, given, room, packed)?;
    Ok(true)
}

/// The workgroup count that a launch has if it is given none.
#[cfg(feature = "emulator")]
pub(super) fn default_groups(
    plan: &Plan,
    limits: &Limits,
    workgroup: &[u32; 3],
    packed: &[u8],
) -> Result<[u32; 3]> {
    let mut covering = [1; 3];
    cover(
        plan,
        limits,
        &workgroup.map(|size| size.max(1)),
        packed,
        &mut covering,
    )?;
    Ok(declared_groups(plan, packed)?.unwrap_or(covering))
}

/// Refuses a cooperative grid whose workgroups cannot all run at once, since they would wait for each other for ever.
pub(super) fn check_cooperative(
    function: &Loaded,
    context: &Context,
    geometry: &Geometry,
) -> Result<()> {
    let Geometry {
        groups,
        workgroup,
        shared_bytes,
    } = *geometry;
    let most = function.occupancy(context, workgroup, shared_bytes)?;
    if groups.into_iter().fold(1, u32::saturating_mul) > most {
        refuse!(
            &function.plan,
            COUNT,
            "{groups:?}",
            "a cooperative grid must run all at once, and the device fits {most} such workgroups"
        );
    }
    Ok(())
}

/// The bytes that the grid gives, or else those that the contract asks for.
#[inline]
fn choose_shared_bytes(plan: &Plan, given: u32, room: u32, packed: &[u8]) -> Result<u32> {
    let mut bytes = i128::from(given);
    if let Some(formula) = &plan.shared_bytes {
        let needed = plan.amount(formula, packed)?;
        if given != 0 && bytes < needed {
            let text = &formula.text;
            refuse!(
                plan,
                SHARED,
                "{given} bytes",
                "the kernel needs {text} = {needed}"
            );
        }
        bytes = bytes.max(needed);
    }
    if bytes > room.into() {
        refuse!(
            plan,
            SHARED,
            "{bytes} bytes",
            "the kernel leaves room for {room}"
        );
    }
    Ok(bytes as u32)
}

#[inline]
fn choose_workgroup<'a>(
    plan: &'a Plan,
    symbol: &Symbol,
    limits: &Limits,
    chosen: Option<&'a [u32; 3]>,
) -> Result<&'a [u32; 3]> {
    let size = match (chosen, &plan.contract.workgroup) {
        (Some(size), Some(declared)) if size != declared => {
            refuse!(plan, SIZE, "{size:?}", "the kernel declares {declared:?}")
        }
        (Some(size), _) | (None, Some(size)) => size,
        (None, None) => {
            refuse!(
                plan,
                SIZE,
                "not given",
                "the kernel declares none; add `.workgroup(..)` to the grid"
            )
        }
    };
    let most = &limits.workgroup;
    let most_items = limits.workgroup_items.min(symbol.workgroup_items);
    if (0..3).any(|axis| size[axis].wrapping_sub(1) >= most[axis])
        || u64::from(size[0]) * u64::from(size[1]) * u64::from(size[2]) > u64::from(most_items)
    {
        refuse!(
            plan,
            SIZE,
            "{size:?}",
            "it must have 1 to {most_items} work-items, within {most:?}"
        );
    }
    check_range(plan, SIZE, size, &plan.contract.workgroup_range)?;
    Ok(size)
}

#[inline]
fn check_range(
    plan: &Plan,
    quantity: &str,
    actual: &[u32; 3],
    range: &Option<[[u32; 2]; 3]>,
) -> Result<()> {
    let Some(range) = range else { return Ok(()) };
    for ((axis, value), [least, greatest]) in ["x", "y", "z"].into_iter().zip(actual).zip(range) {
        if value < least || value > greatest {
            refuse!(
                plan,
                quantity,
                "{actual:?}",
                "the kernel declares {least} to {greatest} on {axis}"
            );
        }
    }
    Ok(())
}

/// Sets `groups` to the fewest that cover the contract's items.
#[inline]
fn cover(
    plan: &Plan,
    limits: &Limits,
    workgroup: &[u32; 3],
    packed: &[u8],
    groups: &mut [u32; 3],
) -> Result<()> {
    *groups = [1; 3];
    for (axis, formula) in plan.items.iter().enumerate().take(3) {
        let mut items = plan.amount(formula, packed)?;
        if plan.contract.any_grid {
            // The kernel strides over what the largest grid does not reach.
            let size = u64::from(workgroup[axis]);
            let most_groups =
                (limits.axis_items.min(u32::MAX.into()) / size).min(limits.groups[axis].into());
            items = items.min((most_groups * size).into());
        }
        let Ok(items) = u32::try_from(items) else {
            let text = &formula.text;
            refuse!(
                plan,
                "number of work-items",
                "{text} = {items}",
                "an axis holds at most 4294967295"
            );
        };
        groups[axis] = items.div_ceil(workgroup[axis]);
    }
    Ok(())
}

/// The one workgroup count that the contract allows for these arguments, if it has one.
#[inline]
fn declared_groups(plan: &Plan, packed: &[u8]) -> Result<Option<[u32; 3]>> {
    if plan.group_counts.is_empty() {
        return Ok(plan.contract.groups);
    }
    let mut groups = [1; 3];
    for (axis, formula) in groups.iter_mut().zip(&plan.group_counts) {
        let count = plan.amount(formula, packed)?;
        let Ok(count) = u32::try_from(count) else {
            let text = &formula.text;
            refuse!(
                plan,
                COUNT,
                "{text} = {count}",
                "an axis holds at most 4294967295"
            );
        };
        *axis = count;
    }
    match plan.contract.groups {
        Some(fixed) if fixed != groups => {
            refuse!(plan, COUNT, "{groups:?}", "the kernel declares {fixed:?}")
        }
        _ => Ok(Some(groups)),
    }
}

/// Holds `groups` against the count that the contract declares, and the one that its items need.
fn check_chosen(
    plan: &Plan,
    groups: [u32; 3],
    declared: Option<[u32; 3]>,
    needed: Option<[u32; 3]>,
) -> Result<()> {
    if let Some(declared) = declared.filter(|&declared| declared != groups) {
        refuse!(
            plan,
            COUNT,
            "{groups:?}",
            "the kernel declares {declared:?}"
        );
    }
    let Some(needed) = needed.filter(|needed| !(needed.contains(&0) && groups.contains(&0))) else {
        return Ok(());
    };
    let items = || plan.contract.items.join(", ");
    if plan.contract.any_grid {
        let (strided, others) = groups.split_at(plan.items.len());
        if strided.contains(&0) || others.iter().any(|&count| count != 1) {
            let items = items();
            refuse!(
                plan,
                COUNT,
                "{groups:?}",
                "the kernel's items({items}) take at least 1 on each of their axes, and 1 on any other"
            );
        }
    } else if plan.contract.exact_grid && groups != needed
        || (0..3).any(|axis| groups[axis] < needed[axis])
    {
        let items = items();
        refuse!(
            plan,
            COUNT,
            "{groups:?}",
            "the kernel's items({items}) take {needed:?}"
        );
    }
    Ok(())
}
